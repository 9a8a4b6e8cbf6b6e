//! What `spark-submit` would find on this host: Spark's release, its configuration files and the environment.

use std::collections::BTreeMap;

use super::env_script::{Assignment, last_assignment};

/// The major and minor version of a Spark release.
pub type SparkVersion = (u32, u32);

#[derive(Clone, Debug)]
pub struct TextFile {
    pub path: String,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Installation {
    pub release: Option<SparkVersion>,
    /// True if Spark or its configuration directory was found, even if the directory is empty.
    pub is_found: bool,
    /// `spark-defaults.conf`.
    pub defaults: Option<TextFile>,
    /// The file of `--properties-file`.
    pub properties_file: Option<TextFile>,
    /// `spark-env.sh`.
    pub env_script: Option<TextFile>,
    pub environment: BTreeMap<String, String>,
}

impl Installation {
    /// Returns true if the release is known and is older than `version`.
    pub(super) fn is_older_than(&self, version: SparkVersion) -> bool {
        self.release.is_some_and(|release| release < version)
    }

    /// Returns the last assignment to a variable in `spark-env.sh`.
    pub(super) fn script_assignment(&self, name: &str) -> Option<Assignment> {
        last_assignment(&self.env_script.as_ref()?.text, name)
    }

    /// Returns the value of a variable, if `spark-env.sh` sets it to a constant.
    pub(super) fn script_variable(&self, name: &str) -> Option<String> {
        match self.script_assignment(name)? {
            Assignment::Constant(value) => Some(value),
            Assignment::Computed => None,
        }
    }

    /// Returns the value of a variable from `spark-env.sh`, or else from the environment.
    pub(super) fn variable(&self, name: &str) -> Option<String> {
        self.script_variable(name).or_else(|| self.environment.get(name).cloned())
    }
}
