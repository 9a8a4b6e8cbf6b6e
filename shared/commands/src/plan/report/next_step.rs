//! The command to run after reading the plan.

use yarn_config::check::catalogue::STORE_IN_USE;
use yarn_model::Severity;
use yarn_output::escape;

use super::model::{NextStep, PlanReport, Refresh, Restart};

fn step(text: &str, command: impl Into<String>) -> Option<NextStep> {
    Some(NextStep { text: text.to_owned(), command: command.into() })
}

impl PlanReport {
    pub fn choose_next_step(&mut self) {
        let steps = [Self::after_errors, Self::for_file, Self::for_drain, Self::for_added_nodes];
        self.next = steps.into_iter().find_map(|step| step(self));
    }

    /// Nothing that changes the cluster is suggested while there is an error.
    fn after_errors(&self) -> Option<NextStep> {
        let errors = || self.findings.iter().filter(|finding| finding.severity == Severity::Error);
        let Some(error) = errors().find(|finding| finding.id != STORE_IN_USE.id) else {
            errors().next()?;
            return step("To put these changes into the store, see:", "yarn schedulerconf -help");
        };
        let what = if error.id.starts_with("drain.") { "Choose other nodes" } else { "Correct the file" };
        step(&format!("{what}, and plan again. For the rule:"), format!("yarn-plan --explain {}", error.id))
    }

    fn for_file(&self) -> Option<NextStep> {
        let file = escape::shell(self.file.as_deref()?);
        if self.envelope.cluster.is_none() {
            return step("For the effect, run this on a host of the cluster:", format!("yarn-plan {file}"));
        }
        if self.is_unchanged() || self.changes_no_setting() || self.restart != Some(Restart::Starts) {
            return None;
        }
        if self.refresh != Some(Refresh::Accepted) {
            return step(
                "To settle the refresh, add the running file:",
                format!("yarn-plan {file} --before RUNNING_FILE"),
            );
        }
        let has_warnings = self.findings.iter().any(|finding| !finding.id.starts_with("drain."));
        let start = if has_warnings { "Check the warnings. Then put" } else { "Put" };
        let text = if self.is_fair {
            format!("{start} the file on each ResourceManager. It is loaded within seconds, or at once by:")
        } else {
            format!("{start} the file on each ResourceManager, and run:")
        };
        step(&text, "yarn rmadmin -refreshQueues")
    }

    fn for_drain(&self) -> Option<NextStep> {
        let drain = self.drain.as_ref()?;
        if drain.unlisted_containers > 0 && drain.is_from_bundle {
            return step("For a bundle with the lists of containers, run this as an admin:", "yarn-collect scheduler");
        }
        if drain.can_be_graceful {
            let text = "Add the hosts to the exclude file. This gives their containers an hour to end:";
            return step(text, "yarn rmadmin -refreshNodes -g 3600 -server");
        }
        step("Add the hosts to the exclude file. This ends their containers at once:", "yarn rmadmin -refreshNodes")
    }

    fn for_added_nodes(&self) -> Option<NextStep> {
        self.added_nodes.as_ref().filter(|_| self.has_waiting_apps)?;
        step("To see which applications wait for something else than nodes:", "yarn-why --all")
    }
}
