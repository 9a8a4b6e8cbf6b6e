//! The options that select a source and say how to connect to it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// The values of the connection flags. Each field is named after its flag.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub demo: bool,
    pub from: Option<PathBuf>,
    pub rm: Option<String>,
    pub conf: Option<PathBuf>,
    pub user: Option<String>,
    pub timeout: Duration,
    pub cacert: Option<PathBuf>,
    pub insecure: bool,
    pub credentials: Option<PathBuf>,
    pub kerberos_host: Option<String>,
}

impl Options {
    /// Returns true if the source is a bundle or the demo, and not a live cluster.
    pub fn is_recording(&self) -> bool {
        self.demo || self.from.is_some()
    }
}

/// Receives one line for each HTTP request, which `-v` prints.
pub type Tracer = Arc<dyn Fn(&str) + Send + Sync>;
