//! The answer for one application.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::{App, FinalStatus, Outcome, Skipped, Snapshot, Trace};
use yarn_output::units::{age, counted};
use yarn_scheduler::{Diagnosis, Fix, LimitId};

use super::activities::Activities;
use super::blocker::BlockerRow;
use crate::report_parts::cluster_assumptions::{UNREADABLE, for_unknown};
use crate::report_parts::columns::app_state;
use crate::report_parts::{Assumption, FixRow};
use crate::why::progress::Progress;

/// The progress of a running application, and what could not be read for it.
pub struct ProgressAnswer {
    pub progress: Option<Progress>,
    pub gaps: Vec<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct AppRow {
    pub id: String,
    pub name: String,
    pub user: String,
    pub queue: String,
    pub state: String,
    /// This is set once the application has finished.
    final_status: Option<String>,
    /// The first sentence of the screen.
    pub summary: String,
    /// The time since submission. It is null if the user may not view the application.
    pub age_seconds: Option<u64>,
    /// The containers other than the AM. It is null without a running AM, or if the user may not view the application.
    pub containers: Option<Containers>,
    pub place_in_line: Option<Position>,
    /// Whether AMs use all the resources, and each of them waits for another container.
    pub deadlock: bool,
    /// The limits that block the application. The one to fix first comes first.
    pub blockers: Vec<BlockerRow>,
    pub fixes: Vec<FixRow>,
    /// In a long list, fixes are searched only for the first application with each cause.
    fixes_searched: bool,
    /// Whether a running application is making progress. It is null if that was not read, or could not be read.
    pub progress: Option<Progress>,
    /// The ResourceManager's diagnostics message.
    pub diagnostics: String,
    pub activities: Option<Activities>,
    pub assumptions: Vec<Assumption>,
    #[serde(skip)]
    pub is_am_registered: bool,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Containers {
    pub started: u64,
    pub requested: u64,
}

/// The position, by submission time, among the queue's applications that wait for an AM.
#[derive(Serialize, JsonSchema)]
pub struct Position {
    pub place: usize,
    pub of: usize,
}

impl AppRow {
    pub fn not_in_scheduler(outcome: &Outcome) -> Self {
        let mut row = Self {
            id: outcome.id.to_string(),
            name: outcome.name.clone(),
            user: outcome.user.clone(),
            queue: outcome.queue.clone(),
            state: outcome.state.to_string(),
            summary: outcome_summary(outcome),
            diagnostics: outcome.diagnostics.trim().to_owned(),
            ..Self::default()
        };
        if outcome.has_ended() && outcome.final_status != FinalStatus::Unknown {
            row.final_status = Some(outcome.final_status.to_string());
        }
        if !outcome.skipped.is_empty() {
            row.assumptions.push(Assumption::assumed(UNREADABLE, Skipped::sentence(&outcome.skipped)));
        }
        row
    }

    pub fn in_scheduler(
        snapshot: &Snapshot,
        diagnosis: &Diagnosis,
        fixes: Option<&[Fix]>,
        trace: Option<&Trace>,
        progress: Option<&ProgressAnswer>,
    ) -> Self {
        let app = &snapshot.cluster.apps[diagnosis.app];
        let mut row = Self {
            id: app.id.to_string(),
            name: app.name.clone(),
            user: app.user.clone(),
            queue: snapshot.cluster.queues[app.queue].path.clone(),
            state: app_state(app).into(),
            age_seconds: app.age.map(|age| age.as_secs()),
            place_in_line: diagnosis.waiting_position.map(|(place, of)| Position { place, of }),
            deadlock: diagnosis.deadlock,
            blockers: diagnosis.blockers.iter().map(|blocker| BlockerRow::new(blocker, app, snapshot)).collect(),
            fixes: fixes.unwrap_or_default().iter().map(FixRow::new).collect(),
            fixes_searched: fixes.is_some(),
            diagnostics: app.diagnostics.clone(),
            activities: trace.map(Activities::new),
            assumptions: assumptions(snapshot, diagnosis, app),
            is_am_registered: app.registered,
            ..Self::default()
        };
        if app.registered && !app.details_hidden {
            let pending: u64 = app.asks.iter().map(|ask| ask.count).sum();
            row.containers = Some(Containers { started: app.workers(), requested: app.workers() + pending });
        }
        if let Some(ProgressAnswer { progress, gaps }) = progress {
            row.progress.clone_from(progress);
            if !gaps.is_empty() {
                let effect = if progress.is_some() { "is judged from incomplete evidence" } else { "is not known" };
                row.assumptions
                    .push(Assumption::unknown("progress", format!("Its progress {effect}. {}", gaps.join(" "))));
            }
        }
        row.summary = row.summarize(app, snapshot.cluster.has_skipped_values);
        row
    }

    fn summarize(&self, app: &App, has_unreadable_values: bool) -> String {
        let subject = format!("{} ({}) of {} in {}", self.id, self.name, self.user, self.queue);
        let Some(first) = self.blockers.first() else {
            let likely = if has_unreadable_values { "likely " } else { "" };
            let running = match self.containers {
                Some(containers) => format!("runs {} and ", counted(containers.started, "container")),
                None => String::new(),
            };
            if let Some(stall) = self.progress.as_ref().and_then(Progress::headline) {
                return format!("{subject} {stall}. It is {likely}not blocked by the scheduler.");
            }
            return format!("{subject} is {likely}not blocked. It {running}has no pending requests.");
        };
        let waiting = match app.age {
            Some(waited) => format!("has waited {}", age(waited)),
            None => "is waiting".to_owned(),
        };
        let cause = match first.limit_id {
            LimitId::AM_NOT_REGISTERED => {
                return format!("{subject} {waiting}. Its AM has a container, but has not registered.");
            }
            LimitId::UNEXPLAINED if app.details_hidden => "This user cannot see whether anything blocks it".to_owned(),
            LimitId::UNEXPLAINED if app.has_constraint() => "Its placement constraint likely blocks it".to_owned(),
            LimitId::UNEXPLAINED => "No visible limit blocks it".to_owned(),
            _ if first.is_certain => format!("Blocked by: {} ({})", first.row.title, first.row.id),
            _ => format!("Likely blocked by: {} ({})", first.row.title, first.row.id),
        };
        match self.containers {
            Some(Containers { started, requested }) => {
                format!("{subject} has {started} of {}. {cause}.", counted(requested, "container"))
            }
            None if app.registered => format!("{subject} is running. {cause}."),
            None => format!("{subject} {waiting} for its AM. {cause}."),
        }
    }
}

fn outcome_summary(outcome: &Outcome) -> String {
    let Outcome { id, name, state, final_status, .. } = outcome;
    let subject = format!("{id} ({name})");
    if !outcome.has_ended() {
        return match outcome.age {
            Some(waited) if outcome.is_stalled() => format!(
                "{subject} is still {state} after {}, and has not reached the scheduler. \
                 An admin can check the ResourceManager's state store and token renewer.",
                age(waited)
            ),
            Some(_) => format!("{subject} has only just been submitted ({state}). Run the command again in a moment."),
            None => {
                format!("{subject} is {state} and has not reached the scheduler. Its age is hidden from this user.")
            }
        };
    }
    match final_status {
        FinalStatus::Succeeded => {
            format!("{subject} has finished and succeeded. For its failed attempts, if any: yarn-exit {id}")
        }
        FinalStatus::Unknown => format!("{subject} has finished, so it is not waiting."),
        status => format!("{subject} has finished as {status}, so it is not waiting. For the cause: yarn-exit {id}"),
    }
}

fn assumptions(snapshot: &Snapshot, diagnosis: &Diagnosis, app: &App) -> Vec<Assumption> {
    let mut all: Vec<_> = diagnosis.unknowns.iter().map(|&unknown| for_unknown(unknown, snapshot)).collect();
    if app.details_hidden {
        let text =
            format!("{} may not view this application, so its sizes and requests are hidden.", snapshot.caller.user);
        all.push(Assumption::assumed("blanked-app", text).settled_by("--user with its owner".to_owned()));
    } else if app.is_just_submitted() && diagnosis.blockers.first().is_some_and(|first| !first.certain) {
        let text = "The application is blocked, and is not just waiting for the next node heartbeat.";
        all.push(Assumption::assumed("just-submitted", text));
    }
    if app.has_constraint() {
        let text = "A request has a placement constraint. That is not modelled, and may exclude nodes that have room.";
        all.push(Assumption::unknown("placement-constraint", text));
    }
    all
}
