//! Explains why an existing application waits, by checking the limits for its pending requests.

mod causes;
mod deadlock;
mod holders;
mod open_request;
mod waiting_am;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use holders::HoldersCache;
pub use holders::{Holder, Holders, UserHolding};
pub use open_request::{OpenRequest, without_own_reservations};
use yarn_model::{App, Case, Cluster, Node, Order};

use super::assumptions::{Assumptions, Unknown};
use super::interface::Scenario;
use super::limit::{Limit, LimitId};
use super::limits::{am_not_registered, unexplained};
use super::registry::scheduler_of;
use super::scenarios::Scenarios;
use super::usage;

#[derive(Clone, Debug)]
pub struct Diagnosis {
    /// The application's index in `Cluster::apps`.
    pub app: usize,
    /// The limit to lift first, followed by those that would apply next. It is empty if the application is not waiting.
    pub blockers: Vec<Blocker>,
    /// Its position, from 1, among the applications of its queue that wait for an AM, and the number of those.
    pub waiting_position: Option<(usize, usize)>,
    /// Whether AMs use all that it needs, and each of them waits for a worker too.
    pub deadlock: bool,
    pub unknowns: BTreeSet<Unknown>,
}

impl Diagnosis {
    /// Returns the main reason why the application waits.
    pub fn cause(&self) -> Option<LimitId> {
        let first = self.blockers.first()?;
        Some(if self.deadlock { LimitId::QUEUE_DEADLOCK } else { first.limit.id })
    }

    /// Returns a value that is equal for applications that wait for the same limit of the same queue or user.
    pub fn cause_key<'a>(&'a self, cluster: &'a Cluster) -> Option<CauseKey<'a>> {
        let (cause, first) = self.cause().zip(self.blockers.first())?;
        Some(CauseKey {
            cause,
            queue: first.limit.queue.as_deref(),
            partition: &first.limit.partition,
            is_node_restricted: first.nodes_allowed.is_some(),
            user: cause.is_per_user().then_some(&cluster.apps[self.app].user),
        })
    }

    pub fn has_same_cause(&self, other: &Self, cluster: &Cluster) -> bool {
        self.cause_key(cluster).is_some_and(|key| Some(key) == other.cause_key(cluster))
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct CauseKey<'a> {
    cause: LimitId,
    queue: Option<&'a str>,
    partition: &'a str,
    is_node_restricted: bool,
    user: Option<&'a str>,
}

/// A limit that allows an application fewer containers than it asks for.
#[derive(Clone, Debug)]
pub struct Blocker {
    pub limit: Limit,
    /// Whether it does so for every value that the hidden settings could have.
    pub certain: bool,
    /// The index of the request in the application's `asks`.
    pub ask: usize,
    /// How many nodes the request may use, if its hosts or a blacklist restrict that.
    pub nodes_allowed: Option<u64>,
    pub holders: Arc<Holders>,
}

impl Blocker {
    fn new(limit: Limit, certain: bool) -> Self {
        Self { limit, certain, ask: 0, nodes_allowed: None, holders: Arc::default() }
    }
}

/// Diagnoses the application at `index` in `Cluster::apps`.
pub fn diagnose(cluster: &Cluster, nodes: &[Node], index: usize) -> Diagnosis {
    diagnose_each(cluster, nodes, &[index]).remove(0)
}

/// Diagnoses several applications, which is much faster than one at a time.
pub fn diagnose_each(cluster: &Cluster, nodes: &[Node], indexes: &[usize]) -> Vec<Diagnosis> {
    let actual = Scenarios::of(cluster);
    let mut holders = HoldersCache::default();
    // A full cluster has hundreds of applications with reservations, and they all use this one copy.
    let mut copy = Cow::Borrowed(cluster);
    let mut diagnoses = Vec::new();
    for &index in indexes {
        let diagnosis = if cluster.apps[index].reserved.is_none() {
            diagnose_app(&actual, &actual, nodes, index, &mut holders)
        } else {
            usage::while_unreserved(copy.to_mut(), index, |unreserved| {
                diagnose_app(&actual, &actual.sharing_cache(unreserved), nodes, index, &mut holders)
            })
        };
        diagnoses.push(diagnosis);
    }
    diagnoses
}

/// `unreserved` is the `actual` cluster without the application's own reservations.
fn diagnose_app(
    actual: &Scenarios,
    unreserved: &Scenarios,
    nodes: &[Node],
    index: usize,
    holders: &mut HoldersCache,
) -> Diagnosis {
    let cluster = actual.cluster();
    let app = &cluster.apps[index];
    let mut unknowns = BTreeSet::new();
    let mut blockers = Vec::new();
    if let Some(limit) = am_not_registered::detect(app) {
        blockers.push(Blocker::new(limit, true));
    } else if app.needs_containers() || may_have_hidden_requests(cluster, app) {
        blockers = find_blockers(actual, unreserved, nodes, index, &mut unknowns);
    }
    let scenario = actual.under(Assumptions::all(cluster.calculator(), Case::Likely));
    for blocker in &mut blockers {
        blocker.certain &= !cluster.has_skipped_values;
        blocker.holders = holders.get(&scenario, index, &blocker.limit);
    }
    let deadlock = blockers.first().is_some_and(|first| deadlock::are_deadlocked(cluster, nodes, &first.holders));
    Diagnosis { app: index, blockers, waiting_position: waiting_position(&scenario, index), deadlock, unknowns }
}

/// Returns the blockers of all the application's requests, the tightest first and without their holders.
fn find_blockers(
    actual: &Scenarios,
    unreserved: &Scenarios,
    nodes: &[Node],
    index: usize,
    unknowns: &mut BTreeSet<Unknown>,
) -> Vec<Blocker> {
    let cluster = actual.cluster();
    let app = &cluster.apps[index];
    let mut blockers: Vec<Blocker> = Vec::new();
    for ask in 0..app.asks.len() {
        let request = OpenRequest::new(unreserved.cluster(), nodes, index, ask);
        for cause in causes::causes_of(&request, unreserved, actual, unknowns) {
            if blockers.iter().any(|listed| listed.limit.is_same_as(&cause.limit)) {
                continue;
            }
            let certain = cause.certain && !app.has_hidden_sizes() && !cluster.hides_nodes;
            let nodes_allowed = if cause.limit.id.is_about_nodes() { request.allowed_node_count() } else { None };
            blockers.push(Blocker { ask, nodes_allowed, ..Blocker::new(cause.limit, certain) });
        }
    }
    if cluster.hides_nodes && !blockers.is_empty() {
        unknowns.insert(Unknown::Nodes);
    }
    if app.asks.is_empty()
        && let Some(limit) = waiting_am::limit_from_diagnostic(cluster, app)
    {
        blockers.push(Blocker::new(limit, false));
    }
    blockers.order_by_key(|blocker| blocker.limit.allows);
    if let Some(limit) = unexplained::detect(blockers.first().map(|tightest| &tightest.limit)) {
        blockers.insert(0, Blocker::new(limit, false));
    }
    blockers
}

/// Returns whether the application's requests are hidden, and its queue may have pending requests.
fn may_have_hidden_requests(cluster: &Cluster, app: &App) -> bool {
    if app.shows_sizes() {
        return false;
    }
    let queue_has_pending = cluster.queues[app.queue].shares.values().any(|share| !share.pending.is_none());
    queue_has_pending || !scheduler_of(cluster.scheduler).shows_pending_resources(cluster)
}

fn waiting_position(scenario: &Scenario, index: usize) -> Option<(usize, usize)> {
    let apps = &scenario.cluster.apps;
    apps[index].wait?;
    let in_queue = scenario.app_index().by_queue[apps[index].queue].iter();
    let waiting = in_queue.filter(|&&other| apps[other].wait.is_some());
    Some((waiting.clone().filter(|&&other| other <= index).count(), waiting.count()))
}
