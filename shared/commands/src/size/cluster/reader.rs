//! Reads the figures of one application from every source that may have them.

use std::sync::OnceLock;

use yarn_client::Source;
use yarn_client::rest::{history, usage};
use yarn_error::{Error, Result};
use yarn_logs::container_logs::AppHistory;
use yarn_model::history::AppReport;
use yarn_model::{AppId, AttemptId};
use yarn_sizing::sources::diagnostics::add_master_kill;
use yarn_sizing::sources::{VIRTUAL_CHECK, VIRTUAL_RATIO, containers, virtual_ratio};
use yarn_sizing::{Coverage, Framework, Kill, Role, Run};

use super::history_server::SparkServers;
use super::nodes::NodeMetrics;
use crate::size::spark_run;

/// Of how many attempts before the last one the diagnostics are read.
const MAX_EARLIER_ATTEMPTS: u32 = 3;
const KEEP_NODE_METRICS: &str = "by default a NodeManager shows a container's use only for 10 s after its end; an admin \
    can set period-ms and a long unregister-delay-ms below yarn.nodemanager.container-metrics";

pub struct RunReader<'a> {
    pub source: &'a dyn Source,
    pub app_history: AppHistory<'a>,
    history_server: Option<&'a str>,
    usual_history_server: OnceLock<Option<String>>,
    nodes: NodeMetrics,
}

/// What is known of one application.
pub struct AppRuns {
    /// One run for each attempt that has figures, the last one first. Without any figures, it is one run without roles.
    pub runs: Vec<Run>,
    /// Why the application's own source has no figures.
    pub error: Option<Error>,
}

impl<'a> RunReader<'a> {
    pub fn new(source: &'a dyn Source, log_server: Option<&'a str>, history_server: Option<&'a str>) -> Self {
        let app_history = AppHistory::new(source, log_server);
        Self {
            source,
            app_history,
            history_server,
            usual_history_server: OnceLock::new(),
            nodes: NodeMetrics::default(),
        }
    }

    pub fn read(&self, app: &AppReport) -> AppRuns {
        self.source.reset_timeout();
        let framework = Framework::from_application_type(&app.application_type);
        let figures = match framework {
            Framework::Spark => self.read_spark(app.id, app.has_ended()),
            Framework::MapReduce if app.has_ended() => self.read_mapreduce(app.id),
            Framework::MapReduce => {
                Err(Error::new(format!("{} is still running, so the JobHistory server has no counters yet", app.id))
                    .help("run yarn-size again when it has ended"))
            }
            Framework::Other => {
                Err(Error::new(format!("the NodeManagers have no figures for the containers of {}", app.id))
                    .help(KEEP_NODE_METRICS))
            }
        };
        let mut error = figures.as_ref().err().cloned();
        let mut runs = figures.unwrap_or_default();
        if runs.is_empty() {
            runs.push(Run { coverage: Coverage::Complete, ..Run::default() });
        }
        for run in &mut runs {
            run.id = app.id.to_string();
            run.name.clone_from(&app.name);
            run.user.clone_from(&app.user);
            run.queue = Some(app.queue.clone());
            run.framework = framework;
        }

        self.source.reset_timeout();
        let last = &mut runs[0];
        let from_nodes = self.add_node_metrics(app, last);
        if framework == Framework::Other {
            let unread = from_nodes.err().map(|error| self.node_error(app.id, error));
            error = unread.or(error.filter(|_| last.roles.is_empty()));
        }
        self.add_outcome(app, last);
        // The NodeManagers do not show a spill, which the source that could not be read would have.
        if error.is_some() && !last.roles.is_empty() && last.coverage == Coverage::Complete {
            last.coverage = Coverage::Partial;
        }
        AppRuns { runs, error }
    }

    /// Completes a run from an event log, if this cluster knows its application.
    ///
    /// A driver that is killed between two jobs ends its log just as one that succeeds.
    pub fn look_up_outcome(&self, run: &mut Run) {
        let Some(id) = AppId::find_all(&run.id).next() else { return };
        if let Ok(app) = history::app_report(self.source, id) {
            self.add_outcome(&app, run);
        }
    }

    /// Reads an application that the ResourceManager has forgotten. `not_found` is the error that says so.
    pub fn read_forgotten(&self, id: AppId, not_found: Error) -> Result<Vec<Run>> {
        let spark_error = match self.read_spark(id, true) {
            Ok(runs) => return Ok(runs),
            Err(error) => error,
        };
        self.read_mapreduce(id).map_err(|mapreduce_error| {
            let mut tried = vec![spark_error.message, mapreduce_error.message];
            tried.dedup();
            let error = not_found.tried(tried);
            error.help("check the ID; for an old Spark application, pass --history-server or give its event log")
        })
    }

    fn read_spark(&self, id: AppId, has_ended: bool) -> Result<Vec<Run>> {
        let servers = SparkServers {
            source: self.source,
            conf: self.app_history.conf(),
            flag: self.history_server,
            usual_address: &self.usual_history_server,
        };
        let from_history_server = || {
            let attempts = usage::spark_attempts(self.source, &servers.history_server(id)?, id);
            let attempts = attempts.map_err(|error| history_server_error(id, error))?;
            attempts.into_iter().map(|attempt| spark_run::to_run(attempt, "the Spark History Server")).collect()
        };
        if has_ended {
            return from_history_server();
        }
        match usage::spark_attempts(self.source, &servers.driver(id), id) {
            Ok(attempts) => {
                attempts.into_iter().map(|attempt| spark_run::to_run(attempt, "the Spark driver")).collect()
            }
            Err(error) if self.source.is_bundle() => Err(error),
            Err(driver_error) => from_history_server().map_err(|error: Error| {
                Error::new(format!("the driver of {id} does not answer through the web proxy"))
                    .tried([driver_error.message, error.message])
                    .help("it may not have started, or spark.ui.enabled is false; try later, or give its event log")
            }),
        }
    }

    fn read_mapreduce(&self, id: AppId) -> Result<Vec<Run>> {
        let Some(server) = self.app_history.job_history_server() else {
            return Err(
                Error::new(format!("no JobHistory server is known for {id}")).help("name it with --log-server URL")
            );
        };
        let job = usage::mapreduce_job(self.source, &server, id).map_err(|error| job_history_error(id, error))?;
        Ok(vec![Run { sources: vec!["the JobHistory server"], ..job.into_run(id.to_string()) }])
    }

    fn node_error(&self, id: AppId, error: Error) -> Error {
        if self.source.is_bundle() {
            return error.help(format!("collect one with `yarn-collect app {id}`"));
        }
        let error = Error::new(format!("no NodeManager could be asked about {id}")).tried([error.message]);
        error.help("run yarn-size on a host that may read the NodeManagers' /jmx page")
    }

    fn add_node_metrics(&self, app: &AppReport, run: &mut Run) -> Result<()> {
        let mut workers = run.roles.iter().filter(|role| !role.role.is_master());
        if !run.roles.is_empty() && workers.all(|role| role.usage.container_peak_mb.is_some()) {
            return Ok(());
        }
        let metrics = self.nodes.of_app(self.source, &self.app_history, app)?;
        if metrics.is_empty() {
            return Ok(());
        }
        let is_complete = containers::are_complete(&metrics, app.memory_mb_seconds);
        run.sources.push("the NodeManagers");
        if !run.roles.is_empty() {
            containers::add_peaks(run, &metrics, is_complete);
            return Ok(());
        }
        let conf = self.app_history.conf();
        run.roles = containers::roles(&metrics);
        run.virtual_ratio = virtual_ratio(conf.get(VIRTUAL_CHECK), conf.get(VIRTUAL_RATIO));
        if !is_complete && app.has_ended() {
            run.coverage = Coverage::Partial;
            run.gaps.push(format!("The figures of some containers are missing: {KEEP_NODE_METRICS}."));
        }
        Ok(())
    }

    /// Adds what only the ResourceManager knows: how the application ended, and why its ApplicationMasters did.
    fn add_outcome(&self, app: &AppReport, run: &mut Run) {
        add_master_kill(run, &app.diagnostics);
        let last_attempt = app.am_container.as_ref().map_or(1, |am| am.id.attempt.number);
        for number in (1..last_attempt).rev().take(MAX_EARLIER_ATTEMPTS as usize) {
            let diagnostics = history::attempt_diagnostics(self.source, AttemptId { app: app.id, number });
            add_master_kill(run, &diagnostics.unwrap_or_default());
        }

        let is_client_mode =
            run.framework == Framework::Spark && run.roles.iter().all(|role| role.role != Role::Driver);
        run.has_known_outcome = !is_client_mode;
        let has_kills = run.roles.iter().any(|role| !role.usage.kills.is_empty());
        if !app.has_ended() {
            run.coverage = Coverage::Running;
        } else if !has_kills && Kill::find(&app.diagnostics).is_some() {
            run.coverage = Coverage::Partial;
            run.gaps.push(format!("Its diagnostics mention a lack of memory. See: yarn-exit {}", app.id));
        } else if app.has_failed() && run.coverage == Coverage::Complete {
            run.coverage = Coverage::Failed;
            run.activity = None;
        } else if run.coverage == Coverage::Partial && run.gaps.is_empty() && !has_kills {
            run.gaps.push(
                "Its event log has no end: it was cut off, or the History Server has not read all of it yet.".into(),
            );
        }
    }
}

fn history_server_error(id: AppId, error: Error) -> Error {
    let (message, help) = match error.http_status() {
        Some(404) => (
            format!("the Spark History Server does not know {id}"),
            "if it has just ended, try again in a minute; otherwise it ran without spark.eventLog.enabled, or its event \
             log was deleted after spark.history.fs.cleaner.maxAge",
        ),
        Some(403) => (
            format!("the Spark History Server refuses to show {id}"),
            "ask its owner to add you to spark.ui.view.acls, or give its event log",
        ),
        None if error.message.starts_with("cannot reach") => (
            "the Spark History Server is down or cannot be reached".to_owned(),
            "if it is busy loading a large log, raise --timeout; otherwise name another with --history-server, or give \
             the application's event log",
        ),
        _ => return error,
    };
    Error::new(message).tried([error.message]).help(help)
}

fn job_history_error(id: AppId, error: Error) -> Error {
    let text = error.response.as_ref().map_or("", |response| &response.text);
    let (message, help) = match error.http_status() {
        // Hadoop turns its own 401 for a job's ACL into 500 or 503.
        Some(401 | 500 | 503) if text.contains("WebApplicationException") => (
            format!("the JobHistory server refuses to show {id}"),
            "add yourself to mapreduce.job.acl-view-job for the next run; a server without authentication takes every \
             caller for dr.who",
        ),
        Some(404) => (
            format!("the JobHistory server does not know {id}"),
            "if it has just ended, try again in a minute; otherwise its ApplicationMaster failed before it wrote the \
             history, or that was deleted after mapreduce.jobhistory.max-age-ms",
        ),
        None if error.message.starts_with("cannot reach") => (
            "the JobHistory server is down or cannot be reached".to_owned(),
            "try again, or name another with --log-server",
        ),
        _ => return error,
    };
    Error::new(message).tried([error.message]).help(help)
}
