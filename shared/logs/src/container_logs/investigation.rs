//! Finds the cause of one attempt's failure. It reads only as many logs as the verdict needs.

use yarn_client::rest::{history, in_parallel};
use yarn_failure::causes::{LOST_NODE, NONE};
use yarn_failure::{KnownFacts, Origin, Outcome, Text, TextKind, Verdict};
use yarn_model::history::{AppReport, Attempt, Container};
use yarn_model::{AppState, ContainerId, Gaps, NodeState, Order};

use super::app_history::{AppHistory, optional_list};
use super::failure_logs::FailureLogs;

/// How much of the end of each file is read. The next size is used only if no root cause has been found.
const TAIL_SIZES: [u64; 3] = [256 << 10, 4 << 20, 32 << 20];
const MAX_FAILED_WORKERS: usize = 3;
/// This many workers are read if nothing shows which worker failed.
const MAX_WORKERS_TO_SEARCH: usize = 12;
/// A node that sent a health update more than this long after the failure had rejoined the cluster.
const MAX_NODE_UPDATE_DELAY_MS: u64 = 5 * 60 * 1000;

/// What to read in order to explain an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Diagnostics,
    /// The logs of an attempt that failed.
    Logs,
    /// Also the ApplicationMaster's log of an attempt that succeeded, for the errors that it survived.
    AllLogs,
}

/// The verdict on one attempt, and what it is based on.
pub struct Diagnosis {
    pub verdict: Verdict,
    /// Sentences about what could not be read.
    pub gaps: Vec<String>,
    /// All logs that were needed were read completely.
    pub logs_were_read: bool,
}

impl AppHistory<'_> {
    /// Explains one attempt. `attempt` is None if the application has none, for example because it was rejected.
    pub(super) fn diagnose_attempt(
        &self,
        app: &AppReport,
        attempt: Option<&Attempt>,
        is_last: bool,
        depth: Depth,
    ) -> Diagnosis {
        let has_not_failed = is_last && !app.has_failed() && !app.has_unknown_outcome();
        if has_not_failed && (depth != Depth::AllLogs || !app.has_succeeded()) {
            let mut verdict = Verdict::new(&NONE);
            verdict.outcome = match app.has_ended() {
                false => Outcome::Running,
                true if app.has_succeeded() => Outcome::Succeeded,
                true => Outcome::Unknown,
            };
            verdict.is_certain = !app.gaps.casts_doubt;
            return Diagnosis { verdict, gaps: app.gaps.sentences.clone(), logs_were_read: false };
        }
        let mut investigation = Investigation::new(self, app, attempt, is_last);
        match attempt {
            _ if investigation.facts.outcome == Some(Outcome::Succeeded) => {}
            Some(attempt) if !is_last => investigation.add_attempt_diagnostics(attempt),
            _ if investigation.facts.outcome.is_none() && app.diagnostics.is_empty() => {}
            _ => investigation.add_diagnostics(&app.id, &app.diagnostics),
        }
        let mut verdict = investigation.verdict();
        if let Some(attempt) = attempt
            && let Some(am) = &attempt.am_container
        {
            // An ApplicationMaster that reported the end itself has a log of the whole job.
            if depth != Depth::Diagnostics && (needs_more_logs(&verdict) || app.state == AppState::Finished) {
                verdict = investigation.search_logs(am);
            }
            if verdict.is_failure() {
                verdict = investigation.locate_failure(verdict, attempt, am);
            }
        } else if !verdict.is_conclusive() && !has_not_failed {
            investigation.explain_missing_am();
        }
        if is_last && app.was_lost() && verdict.outcome != Outcome::Succeeded && !verdict.is_explained_failure() {
            verdict = verdict.lost_in_restart();
        }

        let gaps = investigation.all_gaps(&verdict);
        // If the application has no recorded end, an error in its logs may not be what ended it.
        if gaps.casts_doubt || (is_last && app.was_lost()) {
            verdict.is_certain = false;
        }
        Diagnosis { verdict, gaps: gaps.sentences, logs_were_read: investigation.facts.logs_were_read }
    }
}

fn needs_more_logs(verdict: &Verdict) -> bool {
    !verdict.is_conclusive() || verdict.needs_jvm_flags()
}

/// Everything that has been read about one attempt so far.
struct Investigation<'a> {
    history: &'a AppHistory<'a>,
    app: &'a AppReport,
    facts: KnownFacts<'a>,
    /// The texts that are not logs: diagnostics and the state of a node.
    messages: Vec<Text>,
    read: Vec<ReadContainer>,
    unreadable: Vec<ContainerId>,
    /// The workers that failed, earliest first.
    failed_workers: Vec<Container>,
    /// The diagnostics and logs that could not be read.
    text_gaps: Gaps,
    /// The lists of attempts, containers and nodes that could not be read.
    list_gaps: Gaps,
}

struct ReadContainer {
    logs: FailureLogs,
    texts: Vec<Text>,
}

impl<'a> Investigation<'a> {
    fn new(history: &'a AppHistory<'a>, app: &'a AppReport, attempt: Option<&Attempt>, is_last_attempt: bool) -> Self {
        let all_dags_failed = app.has_failed_dag() && app.diagnostics.contains("successfulDAGs=0");
        let outcome = if app.has_failed() || !is_last_attempt || all_dags_failed {
            Some(Outcome::Failed)
        } else {
            app.has_succeeded().then_some(Outcome::Succeeded)
        };
        let facts = KnownFacts {
            application_type: Some(app.application_type.as_str()).filter(|name| !name.is_empty()),
            outcome,
            am_container: attempt.and_then(|attempt| Some(attempt.am_container.as_ref()?.id)),
            logs_were_read: false,
        };
        Self {
            history,
            app,
            facts,
            messages: Vec::new(),
            read: Vec::new(),
            unreadable: Vec::new(),
            failed_workers: Vec::new(),
            text_gaps: Gaps::default(),
            list_gaps: app.gaps.clone(),
        }
    }

    fn verdict(&self) -> Verdict {
        let logs = self.read.iter().flat_map(|container| &container.texts);
        let texts: Vec<&Text> = self.messages.iter().chain(logs).collect();
        yarn_failure::explain_attempt(&texts, self.facts)
    }

    fn add_diagnostics(&mut self, id: &dyn std::fmt::Display, diagnostics: &str) {
        let origin = Origin::new(TextKind::Diagnostics, format!("the diagnostics of {id}"));
        self.messages.push(Text::new(origin, diagnostics.as_bytes()));
    }

    fn add_attempt_diagnostics(&mut self, attempt: &Attempt) {
        let id = attempt.id;
        match self.history.attempt_diagnostics(self.app, attempt) {
            Ok(diagnostics) => self.add_diagnostics(&id, &diagnostics),
            Err(error) => self.text_gaps.add(format!("The diagnostics of {id} could not be read: {}.", error.message)),
        }
    }

    /// Adds the diagnostics and the exit code that a history server has for a worker.
    fn add_worker_diagnostics(&mut self, worker: &Container) {
        let mut diagnostics = worker.diagnostics.clone();
        if let Some(code) = worker.exit_code {
            diagnostics += &format!("\nExit code: {code}");
        }
        let origin = Origin {
            container: Some(worker.id),
            host: worker.host.clone(),
            ..Origin::new(TextKind::Diagnostics, format!("the diagnostics of {}", worker.id))
        };
        self.messages.retain(|text| text.origin.container != Some(worker.id));
        self.messages.push(Text::new(origin, diagnostics.as_bytes()));
    }

    fn explain_missing_am(&mut self) {
        if self.app.is_access_denied() {
            self.text_gaps.add_forbidden(self.history.access_denied(self.app, "its logs"));
        } else if self.app.is_unknown_to_rm {
            self.text_gaps.add("No server lists any of its containers, so no log was read.".to_owned());
        }
    }

    fn logs_of(&self, id: ContainerId) -> Option<&FailureLogs> {
        self.read.iter().map(|container| &container.logs).find(|logs| logs.container.id == id)
    }

    /// Reads the logs of these containers, unless they have been read completely or cannot be read.
    fn read_logs(&mut self, containers: &[Container], max_bytes: u64) {
        let has_unread_logs = |container: &&Container| match self.logs_of(container.id) {
            Some(logs) => logs.is_truncated(),
            None => !self.unreadable.contains(&container.id),
        };
        let containers: Vec<&Container> = containers.iter().filter(has_unread_logs).collect();
        let results = in_parallel(&containers, |container| {
            let logs = self.history.read_failure_logs(self.app, container, max_bytes);
            logs.map(|logs| ReadContainer { texts: logs.texts(), logs })
        });
        for (container, result) in containers.iter().zip(results) {
            match result {
                Ok(read) => match self.read.iter_mut().find(|earlier| earlier.logs.container.id == container.id) {
                    Some(earlier) => *earlier = read,
                    None => self.read.push(read),
                },
                Err(missing) => {
                    self.unreadable.push(container.id);
                    self.text_gaps.add_missing_log(&missing);
                }
            }
        }
    }

    /// Reads the logs of the ApplicationMaster and then of the failed workers, until a root cause is found.
    fn search_logs(&mut self, am: &Container) -> Verdict {
        // The errors that a job survived may be anywhere in its log.
        let has_succeeded = self.facts.outcome == Some(Outcome::Succeeded);
        let mut verdict = Verdict::new(&NONE);
        for max_bytes in TAIL_SIZES.into_iter().skip(usize::from(has_succeeded)) {
            self.read_logs(std::slice::from_ref(am), max_bytes);
            verdict = self.verdict();
            if verdict.outcome == Outcome::Succeeded || (has_succeeded && !verdict.is_failure()) {
                return verdict;
            }
            if let Some(named) = verdict.failed_workers.clone() {
                self.failed_workers = self.find_failed_workers(am, named, needs_more_logs(&verdict));
                if needs_more_logs(&verdict) {
                    self.read_logs(&self.failed_workers.clone(), max_bytes);
                    verdict = self.verdict();
                }
            }
            if verdict.has_root_cause() {
                return verdict;
            }
            if !self.read.iter().any(|container| container.logs.is_truncated()) {
                break;
            }
        }
        // In the state FINISHED the ApplicationMaster reported the failure itself, so the cause may be in some worker.
        let has_reported_failure = self.app.state == AppState::Finished && verdict.exit_code.is_none();
        let may_be_in_worker =
            verdict.failed_workers.is_some() || has_reported_failure || self.app.has_unknown_outcome();
        if self.failed_workers.is_empty() && may_be_in_worker {
            self.read_first_workers(am);
        }
        let is_complete = |read: &ReadContainer| !read.logs.is_truncated() && read.logs.gaps.sentences.is_empty();
        self.facts.logs_were_read = self.text_gaps.sentences.is_empty() && self.read.iter().all(is_complete);
        self.verdict()
    }

    fn read_first_workers(&mut self, am: &Container) {
        let mut workers = self.all_containers();
        workers.retain(|container| container.id.attempt == am.id.attempt && container.id != am.id);
        let count = workers.len();
        if count > MAX_WORKERS_TO_SEARCH {
            self.list_gaps
                .add(format!("Only the logs of the first {MAX_WORKERS_TO_SEARCH} of {count} workers were read."));
            workers.truncate(MAX_WORKERS_TO_SEARCH);
        }
        self.read_logs(&workers, TAIL_SIZES[0]);
    }

    fn all_containers(&mut self) -> Vec<Container> {
        let (containers, gaps) = self.history.containers(self.app);
        self.list_gaps.merge(&gaps);
        containers
    }

    /// Adds the hosts to the workers that failed. More servers are asked only while a worker or its host is unknown.
    fn find_failed_workers(
        &mut self,
        am: &Container,
        mut failed: Vec<ContainerId>,
        needs_reason: bool,
    ) -> Vec<Container> {
        let attempt = am.id.attempt;
        let am_log = self.logs_of(am.id).map(FailureLogs::plain_text).unwrap_or_default() + &self.app.diagnostics;
        let failed_task = yarn_failure::failed_task(&self.app.diagnostics);
        let is_unnamed = failed.is_empty();

        let mut reports = Vec::new();
        if !failed.is_empty() {
            reports = self.history.workers_named_in(&am_log, attempt);
            self.list_gaps.merge(self.history.node_gaps());
        }
        if needs_reason && (is_unnamed || !all_hosts_are_known(&failed, &reports)) {
            for worker in self.failed_workers_on_history_servers(am, failed_task) {
                self.add_worker_diagnostics(&worker);
                if is_unnamed && !failed.contains(&worker.id) {
                    failed.push(worker.id);
                }
                reports.push(worker);
            }
            if !all_hosts_are_known(&failed, &reports) {
                reports.extend(self.all_containers());
            }
        }
        failed.into_iter().map(|id| merge_reports(id, &reports)).collect()
    }

    fn failed_workers_on_history_servers(&mut self, am: &Container, failed_task: Option<&str>) -> Vec<Container> {
        let mut workers = Vec::new();
        if let Some(task) = failed_task
            && let Some(server) = self.history.job_history_server()
        {
            let reply = history::failed_task_attempts(self.history.source, &server, self.app.id, task);
            workers = optional_list(reply, "The JobHistory server's list of task attempts", &mut self.list_gaps);
        }
        for container in self.history.containers_on_timeline(am.id.attempt, &mut self.list_gaps) {
            if container.id != am.id && container.exit_code.is_some_and(yarn_failure::is_worker_failure) {
                workers.push(container);
            }
        }
        workers.order_by_key(|worker| worker.id);
        workers.truncate(MAX_FAILED_WORKERS);
        workers
    }

    /// Sets the container and the host of the failure. If the node was lost, its current state refines the cause.
    fn locate_failure(&mut self, mut verdict: Verdict, attempt: &Attempt, am: &Container) -> Verdict {
        let container = match verdict.container {
            Some(id) if id != am.id && id.attempt == attempt.id => Some(self.known_container(id)),
            // A task failed on a known host, but nothing names its container.
            _ if verdict.is_in_worker && verdict.host.is_some() => return verdict,
            _ if verdict.is_in_worker => self.failed_workers.first().cloned(),
            _ => Some(am.clone()),
        };
        if *verdict.cause == LOST_NODE {
            self.list_gaps.merge(self.history.node_gaps());
            if let Some(container) = &container {
                self.add_node_state(container, attempt);
                verdict = self.verdict();
            }
        }
        verdict.container = container.as_ref().map(|container| container.id);
        verdict.host = container.and_then(|container| container.host).or(verdict.host);
        verdict
    }

    fn known_container(&self, id: ContainerId) -> Container {
        let failed_worker = self.failed_workers.iter().find(|worker| worker.id == id);
        let read = self.logs_of(id).map(|logs| &logs.container);
        failed_worker.or(read).cloned().unwrap_or_else(|| Container::new(id))
    }

    /// Adds the current state of the container's node as evidence, unless the node has rejoined since the failure.
    fn add_node_state(&mut self, container: &Container, attempt: &Attempt) {
        let Some(node) = self.history.node_of(container) else { return };
        let failure_time = attempt.finished.unwrap_or(u64::MAX);
        let has_not_rejoined =
            node.has_left_cluster() && node.last_health_update < failure_time.saturating_add(MAX_NODE_UPDATE_DELAY_MS);
        if node.state == NodeState::Unhealthy || has_not_rejoined {
            let origin = Origin::new(TextKind::NodeState, "the current list of nodes");
            let message = format!("{} node state {} {}", node.id, node.state, node.health_report);
            self.messages.insert(0, Text::new(origin, message.as_bytes()));
        } else {
            self.text_gaps.add(format!(
                "{} has rejoined the cluster since the failure and is now {}. Its state no longer shows whether it \
                 was lost, unhealthy or decommissioned.",
                node.host(),
                node.state
            ));
        }
    }

    /// Returns the gaps that matter for this verdict.
    fn all_gaps(&self, verdict: &Verdict) -> Gaps {
        let mut gaps = self.list_gaps.clone();
        if !self.unreadable.is_empty() {
            gaps.merge(self.history.conf_gaps());
        }
        gaps.merge(&self.text_gaps);
        for ReadContainer { logs, .. } in &self.read {
            gaps.merge(&logs.gaps);
            if let Some(missing) = &logs.missing_launch_script
                && verdict.needs_jvm_flags()
            {
                gaps.add_missing_log(missing);
            }
            if verdict.outcome == Outcome::Succeeded {
                gaps.merge(&logs.unread_start_gaps());
            } else if !verdict.has_root_cause() && !verdict.is_certain {
                gaps.merge(&logs.truncation_gaps());
            }
        }
        gaps
    }
}

fn all_hosts_are_known(ids: &[ContainerId], reports: &[Container]) -> bool {
    ids.iter().all(|&id| reports.iter().any(|report| report.id == id && report.host.is_some()))
}

fn merge_reports(id: ContainerId, reports: &[Container]) -> Container {
    let mut container = Container::new(id);
    for report in reports.iter().filter(|report| report.id == id) {
        container.merge(report.clone());
    }
    container
}
