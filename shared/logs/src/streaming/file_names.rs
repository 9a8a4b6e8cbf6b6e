//! Selects a container's log files by name.

use regex::Regex;

pub const LAUNCH_SCRIPT: &str = "launch_container.sh";
/// The frameworks name their logs differently: `stderr`, `AppMaster.stdout`, `syslog_dag_1`, `jobmanager.log`.
const MAIN_LOG_WORDS: [&str; 3] = ["stdout", "stderr", "syslog"];
const MAIN_LOG_EXTENSIONS: [&str; 3] = [".out", ".err", ".log"];
const BINARY_EXTENSIONS: [&str; 4] = [".hprof", ".gz", ".jfr", ".zip"];

pub enum FileSelection {
    /// The current files to which the program prints and logs.
    MainLogs,
    /// All files that may have an error message.
    AllLogs,
    All,
    Named(Regex),
}

impl FileSelection {
    /// In each name, `*` stands for any text.
    pub fn named(names: &[String]) -> Result<Self, regex::Error> {
        let patterns: Vec<_> = names.iter().map(|name| regex::escape(name).replace(r"\*", ".*")).collect();
        Regex::new(&format!("(?s)^(?:{})$", patterns.join("|"))).map(Self::Named)
    }

    pub fn includes(&self, name: &str) -> bool {
        match self {
            Self::MainLogs => is_main_log(name),
            Self::AllLogs => !yarn_failure::is_setup_file(name) && !is_binary(name),
            Self::All => true,
            Self::Named(pattern) => pattern.is_match(name),
        }
    }
}

fn is_binary(name: &str) -> bool {
    BINARY_EXTENSIONS.iter().any(|extension| name.ends_with(extension))
}

/// Returns whether this is a current file to which the program prints or logs. A garbage collector's log is not.
pub fn is_main_log(name: &str) -> bool {
    let has_log_name = MAIN_LOG_WORDS.iter().any(|word| name.contains(word))
        || MAIN_LOG_EXTENSIONS.iter().any(|extension| name.ends_with(extension));
    let is_other_file = yarn_failure::is_setup_file(name) || name.starts_with("gc") || is_binary(name);
    has_log_name && !is_other_file && split_rotated(name).is_none()
}

/// Splits the name of a rotated file, such as `syslog.2`. A higher number is an older file.
pub fn split_rotated(name: &str) -> Option<(&str, u32)> {
    let (current, number) = name.rsplit_once('.')?;
    Some((current, number.parse().ok()?))
}
