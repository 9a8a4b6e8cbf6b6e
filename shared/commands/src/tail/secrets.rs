//! Decides which parts of the logs are searched for secrets, so that their copies can be removed from the output.

use std::collections::BTreeSet;
use std::sync::Mutex;

use yarn_client::lock;
use yarn_logs::streaming::{ContainerLogs, LAUNCH_SCRIPT, Lines};
use yarn_model::ContainerId;
use yarn_output::console::Display;
use yarn_output::log_redaction::LogRedaction;

/// Programs print their settings when they start. Searching all that is not printed would make `--grep` much slower.
const HEAD_BYTES: usize = 1 << 20;

pub struct Secrets {
    pub redaction: LogRedaction,
    /// The containers whose launch script has been read.
    containers: Mutex<BTreeSet<ContainerId>>,
}

impl Secrets {
    pub fn new(display: Display) -> Self {
        Self { redaction: LogRedaction::new(display), containers: Mutex::default() }
    }

    /// The launch script has the container's environment and arguments, which a job may print without their names.
    pub fn learn_launch_script(&self, logs: &ContainerLogs) {
        if let Some(script) = logs.file(LAUNCH_SCRIPT)
            && self.redaction.is_on()
            && lock(&self.containers).insert(logs.container.id)
        {
            self.redaction.learn(&logs.read_part(script, logs.first_offset(script), HEAD_BYTES).unwrap_or_default());
        }
    }

    /// Learns from lines that are not printed, if they are among the first of their file.
    pub fn learn_head(&self, lines: Lines, bytes_seen: &mut usize) {
        if *bytes_seen < HEAD_BYTES {
            self.redaction.learn(lines.text);
            *bytes_seen += lines.new_text().len();
        }
    }
}
