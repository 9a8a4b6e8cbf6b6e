//! Container logs that could not be read.

use super::container_id::ContainerId;
use super::skipped::Gaps;

/// Says which logs are missing, and why.
#[derive(Clone, Debug)]
pub struct MissingLog {
    /// None if it applies to all logs of the application.
    pub container: Option<ContainerId>,
    /// None if it applies to all files of the container.
    pub file: Option<String>,
    /// An ACL does not let the caller read the logs.
    pub is_forbidden: bool,
    /// A whole sentence for the user.
    pub message: String,
}

impl MissingLog {
    pub fn of_application(message: String) -> Self {
        Self { container: None, file: None, is_forbidden: false, message }
    }

    pub fn of_container(container: ContainerId, message: String) -> Self {
        Self { container: Some(container), ..Self::of_application(message) }
    }

    pub fn of_file(container: ContainerId, file: &str, message: String) -> Self {
        Self { file: Some(file.to_owned()), ..Self::of_container(container, message) }
    }
}

impl Gaps {
    pub fn add_missing_log(&mut self, missing: &MissingLog) {
        if missing.is_forbidden {
            self.add_forbidden(missing.message.clone());
        } else {
            self.add(missing.message.clone());
        }
    }
}
