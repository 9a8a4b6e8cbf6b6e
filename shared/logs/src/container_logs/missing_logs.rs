//! Explains why logs could not be read.

use std::time::{Duration, UNIX_EPOCH};

use yarn_client::rest::logs::LogError;
use yarn_model::history::{AppReport, Container};
use yarn_model::{LogAggregationStatus, MissingLog};

use super::app_history::AppHistory;

impl AppHistory<'_> {
    /// Returns a message that says that an ACL does not let the caller view `what`.
    pub fn access_denied(&self, app: &AppReport, what: &str) -> String {
        let caller = self.source.caller().user;
        if app.is_viewable {
            format!(
                "An ACL denies access to {what}. The server may treat {caller} as its anonymous user, usually dr.who."
            )
        } else {
            format!("The application's ACL does not let {caller} view {what}. Ask its owner {} or an admin.", app.user)
        }
    }

    /// Explains why a listed file could not be read.
    pub fn explain_missing_file(
        &self,
        app: &AppReport,
        container: &Container,
        name: &str,
        error: LogError,
    ) -> MissingLog {
        if error != LogError::NotFound {
            return self.explain_missing_logs(app, container, &[error]);
        }
        let id = container.id;
        let message = format!("The logs of {id} are listed, but {name} was not served. The daemon's own log says why.");
        MissingLog::of_file(id, name, message)
    }

    /// Explains why a container's logs could not be read. `errors` has the error of each location that was asked.
    pub(super) fn explain_missing_logs(
        &self,
        app: &AppReport,
        container: &Container,
        errors: &[LogError],
    ) -> MissingLog {
        let id = container.id;
        if errors.contains(&LogError::Forbidden) {
            let message = self.access_denied(app, &format!("the logs of {id}"));
            return MissingLog { is_forbidden: true, ..MissingLog::of_container(id, message) };
        }
        MissingLog::of_container(id, format!("The logs of {id} {}", self.most_likely_reason(app, container, errors)))
    }

    /// Completes the sentence "The logs of CONTAINER ...".
    fn most_likely_reason(&self, app: &AppReport, container: &Container, errors: &[LogError]) -> String {
        let uses_aggregation = self.is_aggregation_enabled()
            || errors.contains(&LogError::Aggregated)
            || app.log_aggregation == LogAggregationStatus::Succeeded;
        let retention_setting = if uses_aggregation {
            "yarn.log-aggregation.retain-seconds"
        } else {
            "yarn.nodemanager.log.retain-seconds"
        };
        if let Some(retention) = self.exceeded_retention(app, retention_setting) {
            let retention = humantime::format_duration(retention);
            return format!("have expired. They are kept for {retention} ({retention_setting}).");
        }
        if let Some(node) = self.node_of(container)
            && node.has_left_cluster()
        {
            return format!("cannot be read. They are on {}, which is {}.", node.host(), node.state);
        }

        let command = format!("yarn logs -applicationId {} | yarn-exit -", app.id);
        let unavailable = errors.iter().find_map(|error| match error {
            LogError::Unavailable(reason) => Some(reason),
            _ => None,
        });
        let is_aggregating =
            matches!(app.log_aggregation, LogAggregationStatus::Running | LogAggregationStatus::NotStart);
        match unavailable {
            Some(reason) if uses_aggregation => format!("could not be read ({reason}). Try '{command}'."),
            Some(reason) => format!("could not be read ({reason})."),
            None if uses_aggregation && is_aggregating => {
                "are no longer on the node, and are not aggregated yet. Try again soon. If they are still missing then, \
                 their aggregation failed."
                    .to_owned()
            }
            None if uses_aggregation => {
                format!("have been aggregated, but no known log server has them. Pass --log-server, or try '{command}'.")
            }
            None if container.host.is_none() => "cannot be read, because its node is not known.".to_owned(),
            None => format!(
                "are not on its node. The container never started, the NodeManager restarted, or the logs have \
                 expired ({retention_setting})."
            ),
        }
    }

    /// Returns the value of the retention setting, if the application ended longer ago than that.
    fn exceeded_retention(&self, app: &AppReport, setting: &str) -> Option<Duration> {
        let retention = Duration::from_secs(self.conf().parsed(setting)?);
        let end = UNIX_EPOCH + Duration::from_millis(app.finished?);
        let age = self.source.now().duration_since(end).ok()?;
        (age > retention).then_some(retention)
    }
}
