//! Collects thread dumps of the ResourceManager and the NodeManagers.

use yarn_client::bundle::{Item, key};
use yarn_client::rest::in_parallel;
use yarn_client::{Daemon, DaemonRequest, Request, Source};
use yarn_error::{Error, Result};

use super::session::Session;

/// One dump shows where the threads are. Several dumps show which of them are stuck.
pub const DUMP_COUNT: usize = 3;
/// The words with which a JVM starts a thread dump.
pub const JVM_DUMP_HEADING: &str = "Full thread dump";
/// A word in every dump from Hadoop's `/stacks` page.
const STACKS_PAGE_MARKER: &str = "Thread";

struct Dump {
    /// The URL that the dump was requested from.
    url: String,
    content: Result<Vec<u8>>,
}

/// Takes the dumps in rounds. A daemon that fails once is not asked again.
pub fn collect(session: &Session, mut daemons: Vec<Daemon>) -> Result<()> {
    for number in 1..=DUMP_COUNT {
        if number > 1 && !daemons.is_empty() {
            session.progress.set_progress(number as u64 - 1, DUMP_COUNT as u64);
            session.wait(session.plan.dump_interval);
        }
        session.source.reset_timeout();
        let dumps = in_parallel(&daemons, |daemon| take_dump(session.source, daemon));
        let mut succeeded = Vec::new();
        for (daemon, dump) in daemons.into_iter().zip(dumps) {
            let item = Item::new(key::daemon_threads(&daemon, number), dump.url);
            match dump.content {
                Ok(content) => {
                    session.staging.add(item, &content)?;
                    succeeded.push(daemon);
                }
                Err(error) => session.staging.add_without_file(item.failed(&error)),
            }
        }
        daemons = succeeded;
    }
    Ok(())
}

/// Prefers a NodeManager's jstack endpoint, which shows locks and whole stacks. `/stacks` shows only 20 frames.
fn take_dump(source: &dyn Source, daemon: &Daemon) -> Dump {
    if *daemon != Daemon::ResourceManager {
        let dump = fetch_dump(source, DaemonRequest::Jstack(daemon.clone()), JVM_DUMP_HEADING);
        if dump.content.is_ok() {
            return dump;
        }
    }
    fetch_dump(source, DaemonRequest::Stacks(daemon.clone()), STACKS_PAGE_MARKER)
}

/// Fetches a dump. A reply that does not contain `marker` is an error.
fn fetch_dump(source: &dyn Source, request: DaemonRequest, marker: &str) -> Dump {
    let request = Request::Daemon(request);
    let reply = source.fetch(&request);
    let url = source.describe(&request);
    let content = match reply {
        Ok(body) if memchr::memmem::find(&body, marker.as_bytes()).is_none() => {
            Err(Error::new(format!("{url} did not return a thread dump")))
        }
        other => other,
    };
    Dump { url, content }
}
