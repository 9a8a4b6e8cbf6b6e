//! What is followed, and where the lines go.

use std::time::Duration;

use yarn_client::rest::logs::LogFile;

use crate::streaming::containers::ContainerSelection;
use crate::streaming::file_names::FileSelection;
use crate::streaming::files::ContainerLogs;
use crate::streaming::lines::LineSink;

pub struct FollowOptions<'a> {
    pub containers: &'a ContainerSelection,
    pub files: &'a FileSelection,
    /// How many lines are shown of the files that exist at the start. Later files are always read whole.
    pub last_lines: Option<u64>,
    pub log_server: Option<&'a str>,
    /// How long to wait for a quiet container that still runs after its application has ended.
    pub patience: Duration,
}

pub trait FollowOutput: Sync {
    type Sink: LineSink;

    /// Returns the sink for the lines of a file.
    fn open(&self, logs: &ContainerLogs, file: &LogFile) -> Self::Sink;

    /// Says what is happening, such as that an attempt has started.
    fn note(&self, sentence: String);

    /// Says what could not be read.
    fn gap(&self, sentence: String);
}
