//! Asks the history servers for containers that have ended. The ResourceManager lists only running containers.

use yarn_client::rest::history::timeline;
use yarn_client::rest::logs::{self, LogError};
use yarn_model::history::{AppReport, Container};
use yarn_model::{AttemptId, CollectMap, Gaps};

use super::app_history::{AppHistory, optional_list};

impl AppHistory<'_> {
    /// Returns the containers that the timeline server knows, with their exit codes.
    pub fn containers_on_timeline(&self, attempt: AttemptId, gaps: &mut Gaps) -> Vec<Container> {
        let Some(server) = self.timeline_server() else { return Vec::new() };
        let reply = timeline::containers(self.source, &server, attempt);
        optional_list(reply, "The timeline server's list of containers", gaps)
    }

    /// Returns the containers whose logs are in the bundle or have been aggregated.
    pub fn containers_with_stored_logs(&self, app: &AppReport, gaps: &mut Gaps) -> Vec<Container> {
        if let Some(bundled) = self.source.bundled_logs(app.id) {
            let hosts = bundled.files.into_iter().map(|file| (file.container, file.host)).collect_map();
            return hosts.into_iter().map(|(id, host)| Container::on_host(id, Some(host))).collect();
        }
        if !app.has_ended() || app.is_access_denied() || !self.is_aggregation_enabled() {
            return Vec::new();
        }
        // These matter only if no server answers.
        let mut server_gaps = Gaps::default();
        for server in self.rest_log_servers() {
            match logs::containers_on_server(self.source, &server, app.id) {
                Ok(containers) => return gaps.unpack(containers),
                Err(_) if self.is_unconfigured_job_history(&server) => {}
                Err(LogError::Unavailable(reason)) => {
                    server_gaps.add(format!("The list of aggregated logs could not be read ({reason})."));
                }
                Err(LogError::Forbidden) => {
                    server_gaps.add("A log server refused to list the aggregated logs.".to_owned())
                }
                Err(LogError::NotFound | LogError::Aggregated) => {}
            }
        }
        gaps.merge(&server_gaps);
        Vec::new()
    }
}
