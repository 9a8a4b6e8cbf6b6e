//! Caches DNS lookups. Without a cache, ureq starts a thread to look up the host for every request.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;

use crate::lock::lock;

/// How long a lookup is reused. It is short, because a failover may move a name to another host.
const TIME_TO_LIVE: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub struct CachingResolver {
    /// The lookups by scheme, host and port.
    cache: Mutex<BTreeMap<String, Lookup>>,
}

#[derive(Debug)]
struct Lookup {
    time: Instant,
    addresses: ResolvedSocketAddrs,
}

impl Resolver for CachingResolver {
    fn resolve(&self, uri: &Uri, config: &Config, timeout: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let key = format!("{:?} {:?}", uri.scheme_str(), uri.authority());
        if let Some(lookup) = lock(&self.cache).get(&key)
            && lookup.time.elapsed() < TIME_TO_LIVE
        {
            return Ok(lookup.addresses.clone());
        }
        let addresses = DefaultResolver::default().resolve(uri, config, timeout)?;
        lock(&self.cache).insert(key, Lookup { time: Instant::now(), addresses: addresses.clone() });
        Ok(addresses)
    }
}
