//! Decides whether each argument of `yarn-size` is an application ID or an event log.

use std::collections::BTreeSet;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use yarn_error::{Error, Result};
use yarn_logs::event_logs::EventLog;
use yarn_model::AppId;

use super::flags::SizeFlags;
use crate::steps::ids;

#[derive(Default)]
pub struct Inputs {
    pub apps: Vec<AppId>,
    pub logs: Vec<EventLog>,
}

/// Returns None if filters select the applications. A bad argument is added to `errors`.
pub fn from_flags(flags: &SizeFlags, errors: &mut Vec<(String, Error)>) -> Result<Option<Inputs>> {
    let mut inputs = Inputs::default();
    if flags.given.is_empty() && !flags.past.ids {
        if !reads_stdin_by_default(flags) {
            return Ok(None);
        }
        inputs.logs.push(EventLog::Stdin);
    }
    for argument in &flags.given {
        if let Err(error) = add_argument(&mut inputs, argument) {
            errors.push((argument.clone(), error));
        }
    }
    if flags.past.ids {
        inputs.apps.extend(ids::read_from_stdin()?);
    }
    let mut seen_apps = BTreeSet::new();
    inputs.apps.retain(|&id| seen_apps.insert(id));
    let mut seen_logs = BTreeSet::new();
    inputs.logs.retain(|log| seen_logs.insert(log.clone()));
    Ok(Some(inputs))
}

fn reads_stdin_by_default(flags: &SizeFlags) -> bool {
    let options = flags.common.source();
    let names_cluster = options.is_recording() || options.rm.is_some() || options.user.is_some();
    let has_data = std::fs::metadata("/dev/stdin").is_ok_and(|stdin| stdin.file_type().is_fifo() || stdin.len() > 0);
    has_data && !names_cluster && !flags.past.selection.is_given() && flags.by.is_none()
}

fn add_argument(inputs: &mut Inputs, argument: &str) -> Result<()> {
    let path = Path::new(argument);
    let ids: Vec<_> = AppId::find_all(argument).collect();
    // `yarn logs -out` creates a directory with the application's ID as its name. That argument still means the ID.
    let is_logs_directory = path.is_dir() && ids.iter().any(|id| id.to_string() == argument);
    let is_web_address = argument.starts_with("http://") || argument.starts_with("https://");
    if argument == "-" {
        inputs.logs.push(EventLog::Stdin);
    } else if path.exists() && !is_logs_directory {
        inputs.logs.extend(EventLog::find(path)?);
    } else if let Some(local) = argument.strip_prefix("file://").or(argument.strip_prefix("file:")) {
        return add_argument(inputs, local);
    } else if !is_web_address && let Some((scheme, _)) = argument.split_once(":/") {
        return Err(remote_file_error(argument, scheme));
    } else if !is_web_address && (argument.contains('/') || argument.contains('.')) {
        return Err(Error::new(format!("there is no file {argument}"))
            .help("check the path; for a file in HDFS, use: hdfs dfs -cat PATH | yarn-size -"));
    } else if ids.is_empty() {
        return Err(Error::new(format!("'{argument}' is not an application ID or a file"))
            .help("an ID looks like application_1798203825652_0042; to select a job by its name, use --name"));
    } else {
        inputs.apps.extend(ids);
    }
    Ok(())
}

fn remote_file_error(url: &str, scheme: &str) -> Error {
    let name = url.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let [remote, local] = [url, name].map(|word| shlex::try_quote(word).unwrap_or_default());
    // In a pipe, events_10 of a rolling log would come before events_1.
    let help = match (name.starts_with("eventlog_v2_"), scheme == "s3") {
        (false, false) => format!("pipe it in: hdfs dfs -cat {remote} | yarn-size -"),
        (false, true) => format!("pipe it in: aws s3 cp {remote} - | yarn-size -"),
        (true, false) => format!("copy it here: hdfs dfs -get {remote} && yarn-size {local}"),
        (true, true) => format!("copy it here: aws s3 cp --recursive {remote} {local} && yarn-size {local}"),
    };
    Error::new(format!("{url} is not a local file")).help(help)
}
