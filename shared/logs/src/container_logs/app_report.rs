//! Finds an application on whichever server still knows it.

use yarn_client::history::Server;
use yarn_client::rest::history::{self, timeline};
use yarn_error::{Error, Result};
use yarn_model::history::AppReport;
use yarn_model::{AppId, Gaps};

use super::app_history::AppHistory;

impl AppHistory<'_> {
    /// Asks the ResourceManager, then the timeline server, and then looks for aggregated logs.
    pub fn app_report(&self, id: AppId) -> Result<AppReport> {
        let not_found = match history::app_report(self.source, id) {
            Err(error) if error.is_absent => error,
            result => return result,
        };

        let mut gaps = Gaps::default();
        match self.timeline_server() {
            Some(server) => match self.app_report_from_timeline(&server, id) {
                Ok(app) => return Ok(app),
                Err(error) if error.is_absent => {}
                Err(error) => gaps.add(format!("The timeline server could not be read ({}).", error.message)),
            },
            None => gaps.merge(self.conf_gaps()),
        }

        let app = AppReport { id, is_unknown_to_rm: true, ..AppReport::default() };
        if !self.containers_with_stored_logs(&app, &mut gaps).is_empty() {
            return Ok(AppReport { gaps, ..app });
        }
        if gaps.sentences.is_empty() {
            return Err(not_found);
        }
        let message = format!("{}. {}", not_found.message, gaps.sentences.join(" ").trim_end_matches('.'));
        Err(Error { message, ..not_found })
    }

    fn app_report_from_timeline(&self, server: &Server, id: AppId) -> Result<AppReport> {
        let mut app = timeline::app_report(self.source, server, id)?;
        let mut details = app.timeline.take().unwrap_or_default();
        match timeline::attempts(self.source, server, id) {
            Ok(attempts) => details.attempts = app.gaps.unpack(attempts),
            Err(error) if error.response.as_ref().is_some_and(|response| response.status == 403) => {
                details.is_access_denied = true;
                let gap = self.access_denied(&app, "its diagnostics and attempts on the timeline server");
                app.gaps.add_forbidden(gap);
            }
            Err(error) => app.gaps.add(format!("The timeline server did not list its attempts ({}).", error.message)),
        }
        app.timeline = Some(details);
        Ok(app)
    }
}
