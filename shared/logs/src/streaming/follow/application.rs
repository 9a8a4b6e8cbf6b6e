//! The rounds in which one application is followed.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use yarn_client::Source;
use yarn_client::rest::in_parallel;
use yarn_model::history::{AppReport, Container};
use yarn_model::{AppState, ContainerId};

use super::container::{FollowedContainer, MIN_INTERVAL, Round};
use super::discovery::{Discovery, Found};
use super::options::{FollowOptions, FollowOutput};
use crate::container_logs::AppHistory;
use crate::streaming::containers::Scope;
use crate::streaming::files::AppLogs;

/// The pause between rounds grows by half while nothing happens, up to this.
const MAX_PAUSE: Duration = Duration::from_secs(4);
/// The list of nodes is read again after this time, and daemons that did not answer are tried again.
const REFRESH_INTERVAL: Duration = Duration::from_secs(60);
const REFRESH_INTERVAL_AFTER_FAILURE: Duration = Duration::from_secs(15);

pub struct FollowEnd {
    /// The last report. The application has not ended if only containers that have ended were selected.
    pub app: AppReport,
    pub has_container: bool,
    /// Whether any container had a selected file.
    pub has_read_file: bool,
}

/// Passes each line of the selected logs to the output once. Returns when no more can be written.
pub fn follow<O: FollowOutput>(source: &dyn Source, app: AppReport, options: &FollowOptions, output: &O) -> FollowEnd {
    let mut follower = Follower {
        source,
        options,
        output,
        containers: BTreeMap::new(),
        discovery: Discovery::default(),
        ended_at: None,
        is_rm_unreachable: false,
    };
    let app = follower.run(app);
    FollowEnd {
        app,
        has_container: !follower.containers.is_empty(),
        has_read_file: follower.containers.values().any(FollowedContainer::has_printed_file),
    }
}

struct Follower<'a, O: FollowOutput> {
    source: &'a dyn Source,
    options: &'a FollowOptions<'a>,
    output: &'a O,
    containers: BTreeMap<ContainerId, FollowedContainer<O::Sink>>,
    discovery: Discovery,
    ended_at: Option<Instant>,
    is_rm_unreachable: bool,
}

impl<O: FollowOutput> Follower<'_, O> {
    fn run(&mut self, mut app: AppReport) -> AppReport {
        let mut history = AppHistory::new(self.source, self.options.log_server);
        let mut refreshed_at = Instant::now();
        let mut pause = MIN_INTERVAL;
        let mut is_first = true;
        loop {
            let has_just_ended = app.has_ended() && self.ended_at.is_none();
            if has_just_ended {
                self.ended_at = Some(Instant::now());
            }
            let is_failing = self.containers.values().any(FollowedContainer::is_failing);
            let interval = if is_failing { REFRESH_INTERVAL_AFTER_FAILURE } else { REFRESH_INTERVAL };
            if refreshed_at.elapsed() > interval || has_just_ended {
                history = AppHistory::new(self.source, self.options.log_server);
                self.source.retry_unresponsive_daemons();
                refreshed_at = Instant::now();
            }

            let was_active = self.round(AppLogs { source: self.source, history: &history, app: &app }, is_first);
            if self.is_finished() {
                return app;
            }
            pause = if was_active || app.has_ended() { MIN_INTERVAL } else { (pause * 3 / 2).min(MAX_PAUSE) };
            std::thread::sleep(pause);
            app = self.read_report(&history, app);
            is_first = false;
        }
    }

    /// Returns whether there was a new container or a new line.
    fn round(&mut self, logs: AppLogs, is_first: bool) -> bool {
        let selection = self.options.containers;
        let known: Vec<_> = self.containers.values().map(|followed| followed.container.clone()).collect();
        let known_attempts = self.discovery.ams().len();
        let found = if is_first {
            self.discovery.start(logs, selection)
        } else {
            self.discovery.update(logs, selection, &known)
        };
        self.announce(logs.app, known_attempts, is_first);
        self.add_found(found);

        let round = Round { logs, options: self.options, output: self.output, is_first, ended_at: self.ended_at };
        let is_due =
            |followed: &FollowedContainer<O::Sink>| followed.is_due() || (!followed.is_done && logs.app.has_ended());
        let due: Vec<_> = self.containers.values_mut().filter(|followed| is_due(followed)).collect();
        in_parallel(due, |followed| followed.poll(&round));

        let named: Vec<_> = self.containers.values_mut().flat_map(FollowedContainer::take_named_workers).collect();
        for worker in named.into_iter().filter(|worker| worker.host.is_some()) {
            self.add(worker);
        }
        self.containers.len() > known.len()
            || self.containers.values().any(|followed| followed.was_active && !followed.is_done)
    }

    fn announce(&self, app: &AppReport, known_attempts: usize, is_first: bool) {
        let ams = self.discovery.ams();
        if is_first && ams.is_empty() && !app.has_ended() {
            let id = app.id;
            let state = if app.state == AppState::Unknown { "waiting" } else { app.state.as_str() };
            self.output.note(format!("{id} is {state} and has no container yet. For the reason, run yarn-why {id}"));
        }
        for am in ams.iter().skip(known_attempts).filter(|_| !is_first) {
            let on_host = am.host.as_ref().map(|host| format!(" on {host}")).unwrap_or_default();
            self.output.note(format!("Attempt {} of {} has started{on_host}.", am.id.attempt.number, app.id));
        }
    }

    fn add_found(&mut self, found: Found) {
        for container in found.containers {
            self.add(container);
        }
        for (id, followed) in &mut self.containers {
            followed.is_running = found.running.contains(id);
        }
        for sentence in found.gaps.sentences {
            self.output.gap(sentence);
        }
    }

    fn add(&mut self, container: Container) {
        let id = container.id;
        let followed = self.containers.entry(id).or_insert_with(|| FollowedContainer::new(Container::new(id)));
        followed.container.merge(container);
        followed.names_workers =
            self.options.containers.scope == Scope::All && self.discovery.ams().iter().any(|am| am.id == id);
    }

    fn is_finished(&self) -> bool {
        let selection = self.options.containers;
        let last_attempt = self.discovery.ams().last().map(|am| am.id.attempt.number);
        let is_attempt_over = selection.attempt.is_some_and(|number| Some(number) < last_attempt);
        let has_all_containers = self.ended_at.is_some() || is_attempt_over || matches!(selection.scope, Scope::Ids(_));
        has_all_containers && self.containers.values().all(|followed| followed.is_done)
    }

    /// Returns the new report, or else the last one. The NodeManagers can be read without a ResourceManager.
    fn read_report(&mut self, history: &AppHistory, last: AppReport) -> AppReport {
        self.source.reset_timeout();
        let result = history.app_report(last.id);
        let was_unreachable = std::mem::take(&mut self.is_rm_unreachable);
        match result {
            Ok(app) if !app.is_known_only_from_logs() => {
                if was_unreachable {
                    self.output.note(format!("The ResourceManager at {} answers again.", self.source.origin()));
                }
                app
            }
            Err(error) if !error.is_absent => {
                if !was_unreachable {
                    let reason = error.message;
                    self.output
                        .gap(format!("The state of {} cannot be read ({reason}). It will be tried again.", last.id));
                }
                self.is_rm_unreachable = true;
                last
            }
            // The ResourceManager has restarted without recovery.
            _ => AppReport { is_unknown_to_rm: true, ..last },
        }
    }
}
