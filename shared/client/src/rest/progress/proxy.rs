//! Fetches one reply of a running application.

use std::time::{Duration, UNIX_EPOCH};

use serde::de::DeserializeOwned;
use yarn_error::Result;
use yarn_model::AppId;

use crate::progress::{ProgressRequest, ProxiedReply};
use crate::rest::usage;
use crate::{Daemon, Request, Source};

/// One application behind the web proxy.
pub struct Proxied<'a> {
    pub source: &'a dyn Source,
    pub proxy: Daemon,
    pub app: AppId,
}

impl Proxied<'_> {
    pub(super) fn request(&self, reply: ProxiedReply) -> Request {
        Request::Progress(ProgressRequest::Proxied(self.proxy.clone(), self.app, reply))
    }

    /// A reply must be read whole, because a task that is left out could be the one that makes progress.
    pub(super) fn read<T: DeserializeOwned>(&self, reply: ProxiedReply) -> Result<T> {
        let request = self.request(reply);
        usage::reply::parse(self.source, &request, &self.source.fetch(&request)?)
    }

    /// Returns the time since a moment in milliseconds since 1970.
    pub(super) fn elapsed_since(&self, milliseconds: u64) -> Duration {
        let now = self.source.now().duration_since(UNIX_EPOCH).unwrap_or_default();
        now.saturating_sub(Duration::from_millis(milliseconds))
    }
}
