//! Divides the usage of some queues among their users or their applications.
//!
//! An ACL may hide an application, or only its sizes. The queues' own totals still include it, so the difference is
//! known.

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::time::Duration;

use yarn_model::{App, Cluster, NO_LABEL, Queue, Resources};
use yarn_scheduler::{PartitionSummary, QueueState, scheduler_of};

/// Amounts in one partition.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Allocated to running containers.
    pub used: Resources,
    pub reserved: Resources,
    pub pending: Resources,
    /// Allocated in all other partitions.
    pub used_elsewhere: Resources,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.used += other.used;
        self.reserved += other.reserved;
        self.pending += other.pending;
        self.used_elsewhere += other.used_elsewhere;
    }
}

impl Usage {
    /// Returns no usage if the application's sizes are hidden.
    pub fn of_app(app: &App, partition: &str) -> Self {
        if !app.shows_sizes() {
            return Self::default();
        }
        let used = app.used_in(partition);
        let pending = app.asked_in(partition);
        // A node is reserved only for a pending request.
        let reserved = if pending.is_none() { Resources::NONE } else { app.reserved };
        Self { used, reserved, pending, used_elsewhere: (app.used - used).non_negative() }
    }
}

#[derive(Default)]
pub struct UserUsage {
    /// The part that the caller can see.
    pub usage: Usage,
    pub running_apps: u64,
    pub waiting_apps: u64,
    /// The applications that are not listed, or whose sizes are hidden. `usage.pending` leaves them out.
    pub hidden_apps: u64,
    /// Whether `usage.used` leaves some applications out too.
    pub is_used_incomplete: bool,
    /// The age of the oldest application whose age is shown.
    pub oldest: Option<Duration>,
}

/// The usage that belongs to no row.
#[derive(Default)]
pub struct HiddenUsage {
    pub usage: Usage,
    /// The applications that no row counts.
    pub unlisted_apps: u64,
}

/// The leaf queues of a summary, with their applications.
pub struct Leaves<'a> {
    cluster: &'a Cluster,
    partition: &'a str,
    leaves: Vec<Leaf<'a>>,
}

struct Leaf<'a> {
    queue: &'a Queue,
    state: &'a QueueState,
    /// The listed applications of all partitions.
    apps: Vec<&'a App>,
}

impl<'a> Leaves<'a> {
    pub fn new(cluster: &'a Cluster, summary: &'a PartitionSummary) -> Self {
        let mut apps_by_queue = vec![Vec::new(); cluster.queues.len()];
        for app in cluster.apps.iter().filter(|app| !app.is_placeholder) {
            apps_by_queue[app.queue].push(app);
        }
        let mut leaves = Vec::new();
        for state in summary.queues.iter().filter(|state| cluster.queues[state.id].is_leaf) {
            let apps = std::mem::take(&mut apps_by_queue[state.id]);
            leaves.push(Leaf { queue: &cluster.queues[state.id], state, apps });
        }
        Self { cluster, partition: &summary.partition, leaves }
    }

    /// The default partition lists every application, as the queue tree counts every application there.
    fn includes(&self, app: &App) -> bool {
        let usage = Usage::of_app(app, self.partition);
        self.partition == NO_LABEL || !usage.used.is_none() || !usage.pending.is_none()
    }

    /// Returns the applications, and what is hidden if anything is.
    pub fn by_app(&self) -> (Vec<&'a App>, Option<HiddenUsage>) {
        let mut apps = Vec::new();
        let mut hidden = None;
        for leaf in &self.leaves {
            let mut visible = Usage::default();
            for &app in leaf.apps.iter().filter(|app| self.includes(app)) {
                visible += Usage::of_app(app, self.partition);
                apps.push(app);
            }
            self.add_hidden(&mut hidden, leaf, visible, leaf.apps.len() as u64);
        }
        (apps, hidden)
    }

    /// Returns the users by name, and what is hidden if anything is.
    pub fn by_user(&self) -> (BTreeMap<&'a str, UserUsage>, Option<HiddenUsage>) {
        let mut users = BTreeMap::<&str, UserUsage>::new();
        let mut hidden = None;
        for leaf in &self.leaves {
            let mut apps_by_user = BTreeMap::<&str, Vec<&App>>::new();
            if !self.cluster.apps_complete {
                apps_by_user.extend(leaf.queue.users.iter().map(|user| (user.name.as_str(), Vec::new())));
            }
            for app in &leaf.apps {
                apps_by_user.entry(&app.user).or_default().push(app);
            }
            let mut visible = Usage::default();
            let mut counted_apps = 0;
            for (name, apps) in apps_by_user {
                let in_leaf = self.user_in_leaf(leaf.queue, name, &apps);
                visible += in_leaf.usage;
                counted_apps += (in_leaf.running_apps + in_leaf.waiting_apps).max(apps.len() as u64);
                if in_leaf.running_apps + in_leaf.waiting_apps > 0 {
                    users.entry(name).or_default().add(&in_leaf);
                }
            }
            self.add_hidden(&mut hidden, leaf, visible, counted_apps);
        }
        (users, hidden)
    }

    fn user_in_leaf(&self, queue: &Queue, name: &str, apps: &[&App]) -> UserUsage {
        let mut user = UserUsage::default();
        for app in apps.iter().filter(|app| self.includes(app)) {
            user.usage += Usage::of_app(app, self.partition);
            user.waiting_apps += u64::from(app.wait.is_some());
            user.running_apps += u64::from(app.wait.is_none());
            user.hidden_apps += u64::from(!app.shows_sizes());
            user.oldest = user.oldest.max(app.age);
        }
        user.is_used_incomplete = user.hidden_apps > 0;

        // The Capacity Scheduler shows each user's usage of a queue, whatever the ACLs are.
        let Some(in_queue) = queue.user(name).filter(|_| !self.cluster.apps_complete) else { return user };
        let used_and_reserved = in_queue.used(self.partition);
        let unlisted = (in_queue.active_apps + in_queue.pending_apps).saturating_sub(apps.len() as u64);
        if unlisted > 0 && (self.partition == NO_LABEL || !used_and_reserved.is_none()) {
            let waiting = in_queue.pending_apps.saturating_sub(user.waiting_apps).min(unlisted);
            user.waiting_apps += waiting;
            user.running_apps += unlisted - waiting;
            user.hidden_apps += unlisted;
        }
        if user.hidden_apps > 0 {
            let in_all_partitions: Resources = in_queue.used.values().copied().sum();
            user.usage.used = (used_and_reserved - user.usage.reserved).non_negative();
            user.usage.used_elsewhere = in_all_partitions - used_and_reserved;
            user.is_used_incomplete = false;
        }
        user
    }

    /// Adds the part of a leaf's usage that is not in `visible`.
    ///
    /// The queues and the applications are two replies. If nothing is hidden, a difference between them is only a
    /// container that started or ended in between.
    fn add_hidden(&self, hidden: &mut Option<HiddenUsage>, leaf: &Leaf, visible: Usage, counted_apps: u64) {
        let lists_all_apps = self.cluster.apps_complete || leaf.apps.len() as u64 >= leaf.queue.apps();
        if lists_all_apps && leaf.apps.iter().all(|app| app.shows_sizes()) {
            return;
        }
        let reserved = leaf.queue.share(self.partition).reserved;
        let mut used = leaf.state.used;
        if scheduler_of(self.cluster.scheduler).counts_reservations_as_used() {
            used = used - reserved;
        }
        let hidden = hidden.get_or_insert_default();
        hidden.usage += Usage {
            used: (used - visible.used).non_negative(),
            reserved: (reserved - visible.reserved).non_negative(),
            pending: (leaf.state.pending - visible.pending).non_negative(),
            used_elsewhere: Resources::NONE,
        };
        if self.partition == NO_LABEL {
            hidden.unlisted_apps += leaf.queue.apps().saturating_sub(counted_apps);
        }
    }
}

impl UserUsage {
    fn add(&mut self, other: &Self) {
        self.usage += other.usage;
        self.running_apps += other.running_apps;
        self.waiting_apps += other.waiting_apps;
        self.hidden_apps += other.hidden_apps;
        self.is_used_incomplete |= other.is_used_incomplete;
        self.oldest = self.oldest.max(other.oldest);
    }
}
