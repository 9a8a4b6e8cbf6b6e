//! Decides what each argument of `yarn-exit` is: an ID, an exit code or a file.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use yarn_error::{Error, Result};
use yarn_model::{AppId, AttemptId, ContainerId};

use super::flags::ExitFlags;
use crate::steps::ids;

/// The file name that means standard input.
pub const STDIN: &str = "-";
const LOG_EXTENSIONS: [&str; 8] = [".log", ".txt", ".gz", ".bz2", ".xz", ".zst", ".out", ".err"];

pub enum Input {
    App(AppQuery),
    ExitCode(i32),
    File(String),
}

/// An application to look up on the cluster.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct AppQuery {
    pub id: AppId,
    /// Set if the user gave the ID of an attempt or of a container.
    pub attempt_number: Option<u32>,
}

impl From<AppId> for AppQuery {
    fn from(id: AppId) -> Self {
        Self { id, attempt_number: None }
    }
}

/// Returns the inputs in order, or None if filters select the applications. A bad argument is added to `errors`.
pub fn from_flags(flags: &ExitFlags, errors: &mut Vec<(String, Error)>) -> Result<Option<Vec<Input>>> {
    if flags.given.is_empty() && !flags.past.ids {
        return Ok(reads_stdin_by_default(flags).then(|| vec![Input::File(STDIN.to_owned())]));
    }
    let mut inputs = Vec::new();
    for argument in &flags.given {
        match parse_argument(argument) {
            Ok(parsed) => inputs.extend(parsed),
            Err(error) => errors.push((argument.clone(), error)),
        }
    }
    if flags.past.ids {
        inputs.extend(ids::read_from_stdin()?.into_iter().map(|id| Input::App(id.into())));
    }
    let mut seen = BTreeSet::new();
    inputs.retain(|input| match input {
        Input::App(query) => seen.insert(*query),
        _ => true,
    });
    Ok(Some(inputs))
}

fn reads_stdin_by_default(flags: &ExitFlags) -> bool {
    if flags.past.selection.is_given() || std::io::stdin().is_terminal() {
        return false;
    }
    let options = flags.common.source();
    let names_cluster = options.is_recording() || options.rm.is_some() || options.user.is_some();
    flags.follow || !names_cluster
}

/// Returns whether standard input is a pipe or a file that is not empty.
pub fn stdin_has_data() -> bool {
    std::fs::metadata("/dev/stdin").is_ok_and(|stdin| stdin.file_type().is_fifo() || stdin.len() > 0)
}

fn parse_argument(argument: &str) -> Result<Vec<Input>> {
    if let Ok(code) = argument.trim().parse() {
        return Ok(vec![Input::ExitCode(code)]);
    }
    // `yarn logs -out` creates a directory with the application's ID as its name. That argument still means the ID.
    let path = Path::new(argument);
    let is_logs_directory = path.is_dir() && AppId::find_all(argument).any(|id| id.to_string() == argument);
    if argument == STDIN || (path.exists() && !is_logs_directory) {
        return Ok(vec![Input::File(argument.to_owned())]);
    }
    if looks_like_file_name(argument) {
        return Err(Error::new(format!("there is no file {argument}")).help("check the path"));
    }

    let container = ContainerId::find_all(argument).next();
    let attempt = container.map(|container| container.attempt).or_else(|| AttemptId::find(argument));
    let attempt_number = attempt.map(|attempt| attempt.number);
    let apps: Vec<Input> = AppId::find_all(argument).map(|id| Input::App(AppQuery { id, attempt_number })).collect();
    if apps.is_empty() {
        return Err(Error::new(format!("'{argument}' is not an application ID, an exit code or a file"))
            .help("an ID looks like application_1798203825652_0042; to explain a text, pipe it into 'yarn-exit -'"));
    }
    Ok(apps)
}

fn looks_like_file_name(argument: &str) -> bool {
    let is_url = argument.contains(':');
    let has_log_extension = LOG_EXTENSIONS.iter().any(|extension| argument.ends_with(extension));
    !is_url && (argument.starts_with(['/', '.']) || has_log_extension)
}
