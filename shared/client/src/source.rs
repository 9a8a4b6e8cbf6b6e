//! The interface that a live cluster and a bundle have in common.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use yarn_config::properties::Properties;
use yarn_config::xml::Element;
use yarn_error::{Error, Result};
use yarn_model::{AppId, Caller, ContainerId, MissingLog};

use super::request::Request;
use super::route::Daemon;

/// Provides everything that an answer may depend on, including the time, the user and local files.
///
/// A command that reads a bundle therefore gives the same answer on every host.
pub trait Source: Sync {
    /// Returns the ResourceManager's address or the bundle's name, for display.
    fn origin(&self) -> String;

    /// Returns the URL of a request, for error messages.
    fn describe(&self, request: &Request) -> String;

    /// Returns the whole body of the reply.
    fn fetch(&self, request: &Request) -> Result<Vec<u8>>;

    /// Passes the body to `read` while it arrives. If the request is retried, `read` is called again from the start.
    fn stream(&self, request: &Request, read: &mut dyn FnMut(&mut dyn Read) -> io::Result<()>) -> Result<()> {
        let body = self.fetch(request)?;
        read(&mut body.as_slice()).map_err(|cause| Error::new(format!("{}: {cause}", self.describe(request))))
    }

    /// Returns true if the ResourceManager may be asked for XML. A bundle stores JSON, and a gateway rewrites replies.
    fn offers_xml(&self) -> bool {
        false
    }

    /// Reads a part of a file below a daemon's `/logs/`.
    fn read_log(&self, daemon: &Daemon, file: &str, range: ByteRange) -> Result<FilePart>;

    /// Returns an application's container logs from a bundle. A live cluster returns None, because its logs are on
    /// the NodeManagers and log servers.
    fn bundled_logs(&self, _app: AppId) -> Option<BundledLogs> {
        None
    }

    /// Returns a sentence for each item that was requested from a bundle and is not in it.
    fn missing_items(&self) -> Vec<String> {
        Vec::new()
    }

    /// Returns true if the replies come from a bundle, and no request reaches a cluster.
    fn is_bundle(&self) -> bool {
        false
    }

    /// Returns true for a bundle that was collected with `--anonymize`.
    fn is_anonymized(&self) -> bool {
        false
    }

    /// Returns the user whom the answer is for, with that user's groups.
    fn caller(&self) -> Caller;

    /// Returns the user whom Kerberos or a gateway authenticated, whatever `--user` says.
    /// It is None under simple authentication.
    fn identity(&self) -> Option<String> {
        None
    }

    /// Restarts the `--timeout` for the following requests.
    fn reset_timeout(&self) {}

    /// A daemon that did not answer is not asked again. A command that runs for a long time calls this to try again.
    fn retry_unresponsive_daemons(&self) {}

    /// Returns the current time, or the time at which a bundle was collected.
    fn now(&self) -> SystemTime;

    /// Waits so that the cluster's state can change. The wait is shortened if the timeout is near.
    fn pause(&self, duration: Duration);

    /// Returns this host's `yarn-site.xml`. It is empty if the file describes another cluster.
    fn site(&self) -> Properties;

    /// Reads a file from Hadoop's configuration directory.
    fn local_file(&self, name: &str) -> Result<LocalFile>;
}

/// The bytes to read from a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteRange {
    From {
        start: u64,
        length: u64,
    },
    /// This many bytes at the end of the file.
    Last(u64),
}

/// The bytes of a [`ByteRange`]. There are fewer than requested if the file ends first.
#[derive(Clone, Debug)]
pub struct FilePart {
    pub bytes: Vec<u8>,
    /// The offset of `bytes` in the file.
    pub start: u64,
    /// The size of the whole file.
    pub size: u64,
}

/// The container logs of one application in a bundle.
#[derive(Clone, Debug, Default)]
pub struct BundledLogs {
    pub files: Vec<BundledLog>,
    /// The logs that could not be collected.
    pub gaps: Vec<MissingLog>,
}

/// One log file of a container in a bundle.
#[derive(Clone, Debug)]
pub struct BundledLog {
    pub host: String,
    pub container: ContainerId,
    pub name: String,
    /// The size of the original file. `bytes` may be only its end.
    pub size: u64,
    pub bytes: Arc<[u8]>,
}

/// A file in Hadoop's configuration directory.
pub enum LocalFile {
    Absent,
    /// The file exists, but the user may not read it, or it belongs to another cluster.
    Unusable {
        path: String,
        reason: String,
    },
    Xml {
        path: String,
        root: Element,
    },
    /// The text of a JSON file.
    Text(String),
}
