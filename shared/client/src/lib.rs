//! Fetches data from a live cluster or from a bundle. Both answer the same typed requests, through [`Source`].

mod address;
mod auth;
pub mod bundle;
mod caller;
mod conf_dir;
mod connection;
mod daemon;
mod environment;
mod ha;
pub mod history;
mod http;
mod live;
mod lock;
mod log_stream;
mod options;
mod peer;
pub mod progress;
mod replaced_files;
mod request;
pub mod rest;
mod route;
mod router;
mod signals;
mod source;
mod trial;
pub mod usage;
mod web_proxy;

#[cfg(fuzzing)]
pub use address::Address;
pub use address::may_hide_scheme;
#[cfg(fuzzing)]
pub use auth::netrc;
pub use bundle::Demo;
pub use caller::look_up as look_up_user;
pub use conf_dir::ConfDir;
pub use daemon::{DaemonRequest, LogLevel};
pub use http::WEB_UI_HELP;
pub use lock::lock;
pub use options::{Options, Tracer};
pub use replaced_files::WithReplacedFiles;
pub use request::Request;
pub use route::{Daemon, index_page, percent_encode};
pub use signals::{Changes, run_with_cleanup};
pub use source::{BundledLog, BundledLogs, ByteRange, FilePart, LocalFile, Source};
pub use trial::TrialRequest;
pub use web_proxy::web_proxy;
use yarn_error::Result;

/// Opens the bundle, or connects to the cluster, that the options select.
pub fn open(options: &Options, demo: Demo, tracer: Tracer) -> Result<Box<dyn Source>> {
    if options.is_recording() {
        return bundle::open(options, demo);
    }
    Ok(Box::new(live::LiveCluster::connect(options, tracer)?))
}
