//! Finds the event logs that a path stands for, and the files of a rolling log in their order.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use yarn_error::{Error, Result};
use yarn_model::Order;
use yarn_sizing::sources::spark::Application;

use super::reader::{Reader, WHERE_LOGS_ARE};

const ROLLING_DIRECTORY_PREFIX: &str = "eventlog_v2_";
const PART_PREFIX: &str = "events_";
const STATUS_PREFIX: &str = "appstatus_";
const COMPACTED_SUFFIX: &str = ".compact";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EventLog {
    Stdin,
    File(PathBuf),
    /// A directory with the numbered files of one log.
    Rolling(PathBuf),
}

impl EventLog {
    /// Returns the log at a path, or all logs in a directory such as `spark.eventLog.dir`.
    pub fn find(path: &Path) -> Result<Vec<Self>> {
        if let Some(log) = Self::at(path) {
            return Ok(vec![log]);
        }
        let logs: Vec<_> = entries(path)?.iter().filter_map(|entry| Self::at(entry)).collect();
        if logs.is_empty() {
            return Err(Error::new(format!("the directory {} has no event logs", path.display())).help(WHERE_LOGS_ARE));
        }
        Ok(logs)
    }

    /// Returns None for a directory that is not a rolling log. A file of a rolling log stands for the whole log.
    fn at(path: &Path) -> Option<Self> {
        if path.is_dir() {
            let has_parts = entries(path).is_ok_and(|files| files.iter().any(|file| part_number(file).is_some()));
            let is_rolling = file_name(path).starts_with(ROLLING_DIRECTORY_PREFIX) || has_parts;
            return is_rolling.then(|| Self::Rolling(path.to_owned()));
        }
        if part_number(path).is_none() && !file_name(path).starts_with(STATUS_PREFIX) {
            return Some(Self::File(path.to_owned()));
        }
        let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Some(Self::Rolling(directory.to_owned()))
    }

    pub fn name(&self) -> String {
        match self {
            Self::Stdin => "standard input".to_owned(),
            Self::File(path) | Self::Rolling(path) => path.display().to_string(),
        }
    }

    /// Returns each application in the log. There are several only if logs were joined.
    pub fn read(&self) -> Result<Vec<Application>> {
        let name = self.name();
        let mut reader = Reader::new(&name);
        match self {
            Self::Stdin if io::stdin().is_terminal() => {
                return Err(Error::new("- reads standard input, which is the terminal")
                    .help("pipe an event log into it, as in: hdfs dfs -cat LOG | yarn-size -"));
            }
            Self::Stdin => reader.read(io::stdin().lock(), &name)?,
            Self::File(path) => read_file(&mut reader, path)?,
            Self::Rolling(directory) => read_rolling(&mut reader, directory)?,
        }
        reader.finish()
    }
}

fn read_file(reader: &mut Reader, path: &Path) -> Result<()> {
    reader.read(File::open(path).map_err(|cause| unreadable(path, &cause))?, &path.display().to_string())
}

fn read_rolling(reader: &mut Reader, directory: &Path) -> Result<()> {
    let mut parts: Vec<_> =
        entries(directory)?.into_iter().filter_map(|file| Some((part_number(&file)?, file))).collect();
    // The files of several applications may have been copied into one directory.
    parts.order_by_key(|(number, file)| (application_of(file), *number, file.clone()));
    let mut previous_number = 0;
    for (number, file) in parts {
        if file_name(&file).ends_with(COMPACTED_SUFFIX) {
            let file = file.display();
            reader.note_loss(format!("The History Server has compacted {file}, which removed its finished tasks."));
        } else if number != 1 && number != previous_number + 1 {
            let directory = directory.display();
            reader.note_loss(format!("{directory} lacks the file before events_{number}. Copy the directory again."));
        }
        previous_number = number;
        match read_file(reader, &file) {
            Err(error) if reader.has_events() => reader.note_loss(format!("A file was left out: {}.", error.message)),
            result => result?,
        }
    }
    Ok(())
}

/// Returns N of a file named `events_N_APPLICATION`.
fn part_number(file: &Path) -> Option<u64> {
    let number: u32 = file_name(file).strip_prefix(PART_PREFIX)?.split_once('_')?.0.parse().ok()?;
    Some(number.into())
}

fn application_of(file: &Path) -> String {
    file_name(file).splitn(3, '_').nth(2).and_then(|rest| rest.split('.').next()).unwrap_or_default().to_owned()
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Leaves out hidden files, such as Hadoop's checksums.
fn entries(directory: &Path) -> Result<Vec<PathBuf>> {
    let listing = directory.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|cause| unreadable(directory, &cause))?;
    paths.retain(|path| !file_name(path).starts_with('.'));
    paths.order();
    Ok(paths)
}

fn unreadable(path: &Path, cause: &io::Error) -> Error {
    Error::new(format!("cannot read {}: {cause}", path.display())).help("check the path and its permissions")
}
