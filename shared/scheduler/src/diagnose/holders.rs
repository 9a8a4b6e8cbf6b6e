//! Finds the applications that use the resources which a limit counts.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use yarn_model::{App, Cluster, MEMORY, Order, ROOT, Resources, is_same_partition};

use crate::interface::{Counts, Scenario};
use crate::limit::{Limit, LimitId};
use crate::limits::queue_am_leak::is_charged_for_am;

/// An application that uses a part of a limit.
#[derive(Clone, Copy, Debug)]
pub struct Holder {
    /// An index in `Cluster::apps`.
    pub app: usize,
    /// How much of the limit it uses. For an AM limit, that is only its AM.
    pub amount: Resources,
    /// Whether the ResourceManager hides the size from the caller. `amount` must then not be shown.
    pub is_hidden: bool,
}

/// What one user's applications use of a limit.
#[derive(Debug)]
pub struct UserHolding {
    pub user: String,
    pub apps: usize,
    /// `None` if the size of any of the applications is hidden.
    pub amount: Option<Resources>,
}

/// The applications and the users that use a limit, the largest first.
#[derive(Debug, Default)]
pub struct Holders {
    pub apps: Vec<Holder>,
    pub users: Vec<UserHolding>,
    /// Whether the applications are deadlocked, once that has been computed.
    pub(super) is_deadlock: OnceLock<bool>,
}

impl Holders {
    fn new(cluster: &Cluster, apps: Vec<Holder>) -> Self {
        let mut by_user = BTreeMap::new();
        for holder in &apps {
            let user = &cluster.apps[holder.app].user;
            let empty = || UserHolding { user: user.clone(), apps: 0, amount: Some(Resources::NONE) };
            let holding = by_user.entry(user).or_insert_with(empty);
            holding.apps += 1;
            holding.amount = if holder.is_hidden { None } else { holding.amount.map(|sum| sum + holder.amount) };
        }
        let mut users: Vec<_> = by_user.into_values().collect();
        users.order_by_key(|user| Reverse(user.amount));
        Self { apps, users, is_deadlock: OnceLock::new() }
    }
}

/// Applications that wait at the same limit have the same holders, and a full cluster has a thousand of each.
#[derive(Default)]
pub struct HoldersCache(BTreeMap<CacheKey, Arc<Holders>>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CacheKey {
    id: LimitId,
    resource: Option<usize>,
    queue: Option<String>,
    partition: String,
    user: Option<String>,
}

impl HoldersCache {
    /// Returns the holders of a limit that blocks the application at `waiting`.
    pub fn get(&mut self, scenario: &Scenario, waiting: usize, limit: &Limit) -> Arc<Holders> {
        let cluster = scenario.cluster;
        let app = &cluster.apps[waiting];
        let compute = || Arc::new(Holders::new(cluster, holders_of(scenario, waiting, limit)));
        let depends_on_app = match limit.id.definition().counts {
            Counts::RunningApps => true,
            Counts::ReservedResources => !app.reserved.is_none(),
            Counts::Nothing | Counts::AmResources | Counts::UsedResources => false,
        };
        if depends_on_app {
            return compute();
        }
        let key = CacheKey {
            id: limit.id,
            resource: limit.figures().resource,
            queue: limit.queue.clone(),
            partition: limit.partition.clone(),
            user: limit.id.is_per_user().then(|| app.user.clone()),
        };
        self.0.entry(key).or_insert_with(compute).clone()
    }
}

/// Returns the holders of a limit that blocks the application at `waiting`, the largest first.
pub fn holders_of(scenario: &Scenario, waiting: usize, limit: &Limit) -> Vec<Holder> {
    let Scenario { cluster, scheduler, .. } = *scenario;
    let definition = limit.id.definition();
    let queue = limit.queue.as_deref().and_then(|path| cluster.queue_at(path)).unwrap_or(ROOT);
    let user = &cluster.apps[waiting].user;
    let amount_of = |index: usize, app: &App| match definition.counts {
        Counts::AmResources => {
            let is_charged =
                is_charged_for_am(scheduler, app) && is_same_partition(&app.am_partition, &limit.partition);
            is_charged.then(|| app.am.unwrap_or(app.used))
        }
        Counts::RunningApps => {
            let is_runnable = !app.is_held() && (app.wait.is_none() || index < waiting);
            is_runnable.then_some(app.used)
        }
        Counts::ReservedResources => (index != waiting && !app.reserved.is_none()).then_some(app.reserved),
        Counts::UsedResources => Some(app.used_in(&limit.partition)).filter(|used| !used.is_none()),
        Counts::Nothing => None,
    };

    let mut holders = Vec::new();
    let apps = scenario.app_index();
    for &index in if definition.per_user { apps.of_user(user) } else { &apps.by_queue[queue] } {
        let app = &cluster.apps[index];
        if app.is_placeholder || !cluster.is_within(app.queue, queue) {
            continue;
        }
        if let Some(amount) = amount_of(index, app) {
            holders.push(Holder { app: index, amount, is_hidden: !app.shows_sizes() });
        }
    }
    let resource = limit.figures().resource.unwrap_or(MEMORY);
    holders.order_by_key(|holder| Reverse((holder.amount[resource], holder.amount[MEMORY])));
    holders
}
