//! The applications of a cluster by queue and by user, so that a question about one does not pass over the others.

use std::collections::BTreeMap;

use yarn_model::{App, CollectMap, QueueId};

use super::cache::{AppIndex, QueueCounts};
use super::interface::Scenario;
use super::running_apps::running_apps_by_user;

impl AppIndex {
    pub fn of(scenario: &Scenario) -> Self {
        let cluster = scenario.cluster;
        let mut by_user = BTreeMap::<&str, Vec<usize>>::new();
        for (position, app) in cluster.apps.iter().enumerate() {
            by_user.entry(&app.user).or_default().push(position);
        }
        let mut counted = QueueCounts::default();
        for queue in &cluster.queues {
            counted.all += queue.apps();
            counted.pending += queue.pending_apps;
            counted.held += queue.held_apps;
        }
        let running = running_apps_by_user(scenario.scheduler, cluster);
        Self {
            by_queue: cluster.apps_by_queue(),
            by_user: by_user.into_iter().map(|(user, apps)| (user.to_owned(), apps)).collect_map(),
            running_by_user: running.into_iter().map(|(user, count)| (user.to_owned(), count)).collect_map(),
            held: (0..cluster.apps.len()).filter(|&position| cluster.apps[position].is_held()).collect(),
            listed_waiting: cluster.apps.iter().filter(|app| app.wait.is_some()).count() as u64,
            counted,
        }
    }

    pub fn of_user(&self, user: &str) -> &[usize] {
        self.by_user.get(user).map_or(&[], Vec::as_slice)
    }

    /// Returns the number of runnable applications of a user, in all queues.
    pub fn running_of(&self, user: &str) -> u64 {
        self.running_by_user.get(user).copied().unwrap_or(0)
    }
}

impl Scenario<'_> {
    pub fn app_index(&self) -> &AppIndex {
        self.cache.app_index.get_or_init(|| AppIndex::of(self))
    }

    /// Returns the applications in and below a queue.
    pub fn apps_in(&self, queue: QueueId) -> impl Iterator<Item = &App> + Clone {
        self.cluster.apps_at(&self.app_index().by_queue[queue])
    }
}
