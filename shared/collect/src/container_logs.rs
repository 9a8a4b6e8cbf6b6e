//! Collects the log files of the applications' containers.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use yarn_client::Daemon;
use yarn_client::bundle::{Item, Outcome, key};
use yarn_client::rest::in_parallel;
use yarn_error::{Error, Result};
use yarn_logs::container_logs::AppHistory;
use yarn_model::history::{AppReport, Container};
use yarn_model::{AppId, Order};

use super::scrub;
use super::session::Session;

/// Why some logs could not be listed, by application and message. The value is true if access was denied.
type LogGaps = BTreeMap<(AppId, String), bool>;

/// Stores the logs. Returns the NodeManager of each container, starting with those of the ApplicationMasters.
pub fn collect(session: &Session, app_history: &AppHistory, apps: &[AppReport]) -> Result<Vec<Daemon>> {
    let mut gaps = LogGaps::new();
    let mut containers = Vec::new();
    for app in apps {
        session.source.reset_timeout();
        let (found, unread) = app_history.containers(app);
        containers.extend(found.into_iter().map(|container| (app, container)));
        for message in &unread.sentences {
            gaps.insert((app.id, message.clone()), unread.is_forbidden(message));
        }
    }
    // ApplicationMasters come first, and then the containers that failed.
    containers.order_by_key(|(_, container)| (!is_am(container), container.exit_code.is_none_or(|code| code == 0)));

    let listings = in_parallel(&containers, |(app, container)| {
        session.source.reset_timeout();
        app_history.list_logs(app, container)
    });
    let mut files = Vec::new();
    for ((app, container), listing) in containers.iter().zip(&listings) {
        let missing_logs = match listing {
            Ok(listing) => {
                files.extend(listing.files.iter().map(|file| (*app, container, listing, file)));
                listing.missing.as_slice()
            }
            Err(missing) => std::slice::from_ref(missing),
        };
        for missing in missing_logs {
            gaps.insert((app.id, missing.message.clone()), missing.is_forbidden);
        }
    }
    store_gaps(session, gaps);

    let limits = FileLimits::new(session, files.iter().map(|&(_, container, _, file)| (container, file.size)));
    let started = AtomicU64::new(0);
    let results = in_parallel(&files, |&(app, container, listing, file)| {
        session.progress.set_progress(started.fetch_add(1, Ordering::Relaxed), files.len() as u64);
        session.source.reset_timeout();
        let max_bytes = if is_am(container) { limits.am } else { limits.worker };
        // A size of zero would request the whole file.
        match app_history.read_tail(app, container, listing, &file.name, max_bytes.max(1)) {
            Ok(tail) => store_file(session, container, &file.name, &tail.bytes, tail.size, max_bytes),
            Err(missing) => {
                store_failure(session, log_item(container, &file.name), missing.message, missing.is_forbidden);
                Ok(())
            }
        }
    });
    results.into_iter().collect::<Result<()>>()?;
    Ok(containers.iter().filter_map(|(_, container)| app_history.node_manager_of(container)).collect())
}

fn is_am(container: &Container) -> bool {
    container.id.number == 1
}

/// How many bytes are kept of each file of an ApplicationMaster, and of each file of any other container.
struct FileLimits {
    am: u64,
    worker: u64,
}

impl FileLimits {
    /// Divides the space among files, each given as its container and its size.
    fn new<'a>(session: &Session, files: impl Iterator<Item = (&'a Container, u64)>) -> Self {
        let mut am_sizes = Vec::new();
        let mut worker_sizes = Vec::new();
        for (container, size) in files {
            if is_am(container) {
                am_sizes.push(size);
            } else {
                worker_sizes.push(size);
            }
        }
        // A quarter of the space is left for daemon logs. The AM logs are the most useful, so they get up to three
        // quarters of the rest.
        let budget = session.log_bytes_left() / 4 * 3;
        let max_file_bytes = session.plan.limits.container_log_bytes;
        let am = fair_share(&am_sizes, budget / 4 * 3).min(max_file_bytes);
        let am_total: u64 = am_sizes.iter().map(|&size| size.min(am)).sum();
        let worker = fair_share(&worker_sizes, budget - am_total).min(max_file_bytes);
        Self { am, worker }
    }
}

/// Returns the largest limit per file with which all files fit in the budget.
fn fair_share(sizes: &[u64], mut budget: u64) -> u64 {
    let mut sizes = sizes.to_vec();
    sizes.order();
    for (index, &size) in sizes.iter().enumerate() {
        let share = budget / (sizes.len() - index) as u64;
        if size > share {
            return share;
        }
        budget -= size;
    }
    u64::MAX
}

fn log_item(container: &Container, name: &str) -> Item {
    let host = container.host.as_deref().unwrap_or("unknown");
    Item::new(key::container_log(host, container.id, name), format!("{name} of {} on {host}", container.id))
}

/// Stores `tail`, the end of a file that has `file_size` bytes and of which `max_bytes` were requested.
fn store_file(
    session: &Session,
    container: &Container,
    name: &str,
    tail: &[u8],
    file_size: u64,
    max_bytes: u64,
) -> Result<()> {
    let item = log_item(container, name);
    let reserved = session.reserve_log_bytes(tail.len() as u64);
    let mut kept = &tail[tail.len() - reserved as usize..];
    let has_reached_limit = kept.len() < tail.len() || reserved >= max_bytes;
    if reserved < file_size && has_reached_limit {
        // A partial first line could contain a secret without the name by which it is recognised.
        let first_line_end = memchr::memchr(b'\n', kept).or_else(|| memchr::memchr(b' ', kept));
        kept = &kept[first_line_end.map_or(kept.len(), |end| end + 1)..];
    }
    if let Some(text) = scrub::as_text(kept) {
        return session.staging.add(item.with_dropped_bytes(file_size - kept.len() as u64), &text);
    }
    let reason = format!("{name} of {} was left out: it is not text, so its secrets cannot be removed.", container.id);
    session.staging.add_without_file(item.with_error(Outcome::Unavailable, &Error::new(&reason)));
    session.add_note(reason);
    Ok(())
}

fn store_gaps(session: &Session, gaps: LogGaps) {
    for (index, ((app, message), is_forbidden)) in gaps.into_iter().enumerate() {
        let key = format!("{}{}", key::log_gap_prefix(app), index + 1);
        store_failure(session, Item::new(key, ""), message, is_forbidden);
    }
}

fn store_failure(session: &Session, item: Item, message: String, is_forbidden: bool) {
    let outcome = if is_forbidden { Outcome::Forbidden } else { Outcome::Failed };
    session.staging.add_without_file(item.with_error(outcome, &Error::new(message)));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn the_share_is_the_largest_that_fits(sizes in prop::collection::vec(0..1000_u64, 0..12), budget in 0..4000_u64) {
            let share = super::fair_share(&sizes, budget);
            let kept = |share: u64| sizes.iter().map(|&size| size.min(share)).sum::<u64>();
            prop_assert!(kept(share) <= budget);
            prop_assert!(kept(share) == kept(u64::MAX) || kept(share + 1) > budget);
        }
    }
}
