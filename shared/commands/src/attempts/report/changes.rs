//! Compares a job's last success with the first failure after it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_failure::Blame;
use yarn_logs::container_logs::AttemptHistory;
use yarn_model::history::AppReport;
use yarn_model::{AppId, Order};
use yarn_output::screen::{Screen, Tone};
use yarn_output::units;

/// The differences between a job's last success and the first failure after it.
#[derive(Serialize, JsonSchema)]
pub struct Changes {
    #[schemars(with = "String")]
    last_success: AppId,
    #[schemars(with = "String")]
    first_failure: AppId,
    changed: Vec<Change>,
    /// The names of the properties that are about the same.
    unchanged: Vec<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct Change {
    what: &'static str,
    from: String,
    to: String,
}

impl Changes {
    /// Finds the latest success that a failure follows. Returns None if the applications are not all of one job.
    pub fn find(histories: &[AttemptHistory]) -> Option<Self> {
        let job_name = histories.first()?.app.name_without_digits();
        if histories.iter().any(|history| history.app.name_without_digits() != job_name) {
            return None;
        }
        let mut runs: Vec<&AttemptHistory> =
            histories.iter().filter(|history| history.app.has_succeeded() || is_failure(history)).collect();
        runs.order_by_key(|history| history.app.id);
        let [success, failure] =
            *runs.array_windows().rfind(|[before, after]| !is_failure(before) && is_failure(after))?;

        let good = &success.app;
        let bad = &failure.app;
        let mut changes =
            Self { last_success: good.id, first_failure: bad.id, changed: Vec::new(), unchanged: Vec::new() };
        if let (Some(from), Some(to)) = (last_am_host(success), last_am_host(failure)) {
            changes.compare_texts("node", from, to);
        }
        changes.compare_texts("queue", &good.queue, &bad.queue);
        changes.compare_texts("user", &good.user, &bad.user);
        if let (Some(from), Some(to)) = (average_memory_mb(good), average_memory_mb(bad)) {
            changes.compare_amounts("average memory", from, to, |mb| units::memory(mb as i64));
        }
        if let (Some(from), Some(to)) = (good.duration_ms(), bad.duration_ms()) {
            changes.compare_amounts("duration", from, to, |millis| units::age(Duration::from_millis(millis)));
        }
        Some(changes)
    }

    fn compare_texts(&mut self, what: &'static str, from: &str, to: &str) {
        if from == to {
            self.unchanged.push(what);
        } else {
            self.changed.push(Change { what, from: from.to_owned(), to: to.to_owned() });
        }
    }

    /// A difference of up to a quarter counts as no change.
    fn compare_amounts(&mut self, what: &'static str, from: u64, to: u64, format: fn(u64) -> String) {
        if from.abs_diff(to) > from.min(to) / 4 {
            self.compare_texts(what, &format(from), &format(to));
        } else {
            self.unchanged.push(what);
        }
    }

    pub fn draw(&self, screen: &mut Screen) {
        let changed: Vec<String> = self
            .changed
            .iter()
            .map(|change| format!("{} from {} to {}", change.what, change.from, change.to))
            .collect();
        let changed = if changed.is_empty() { "nothing that YARN shows".to_owned() } else { changed.join("; ") };
        let mut text = format!(
            "Between the last success, {}, and the first failure, {}: {changed}.",
            self.last_success, self.first_failure
        );
        if !self.unchanged.is_empty() {
            text += &format!(" About the same: {}.", self.unchanged.join(", "));
        }
        screen.field("Changed", Tone::Strong, &text);
    }
}

/// A kill by a user is neither a failure nor a success.
fn is_failure(history: &AttemptHistory) -> bool {
    let is_nobodys_fault = history.last_diagnosis().is_some_and(|last| last.verdict.cause.blame == Blame::None);
    history.app.has_failed() && !is_nobodys_fault
}

fn last_am_host(history: &AttemptHistory) -> Option<&str> {
    history.attempts.last()?.attempt.am_host()
}

/// For a finished application, the ResourceManager keeps no container sizes. It keeps only memory times seconds.
fn average_memory_mb(app: &AppReport) -> Option<u64> {
    let mb_millis = app.memory_mb_seconds.checked_mul(1000)?;
    mb_millis.checked_div(app.duration_ms()?).filter(|mb| *mb > 0)
}
