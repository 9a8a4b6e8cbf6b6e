//! The fields of the report. Their names are the documented JSON keys.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_error::Error;
use yarn_model::{AppId, Outcome, Snapshot, Trace};
use yarn_scheduler::{Diagnosis, Fix};

use super::application::{AppRow, ProgressAnswer};
use crate::envelope::Envelope;
use crate::report_parts::{ClusterInfo, cluster_assumptions};

/// What was found out about one application.
pub enum Explanation {
    /// `fixes` and `progress` are `None` if they were not looked for.
    InScheduler {
        diagnosis: Diagnosis,
        fixes: Option<Vec<Fix>>,
        trace: Option<Trace>,
        progress: Option<Box<ProgressAnswer>>,
    },
    /// The application has finished, or has not reached the scheduler yet.
    NotInScheduler(Outcome),
}

impl Explanation {
    pub fn app_id(&self, snapshot: &Snapshot) -> AppId {
        match self {
            Self::InScheduler { diagnosis, .. } => snapshot.cluster.apps[diagnosis.app].id,
            Self::NotInScheduler(outcome) => outcome.id,
        }
    }

    pub fn is_blocked(&self) -> bool {
        match self {
            Self::InScheduler { diagnosis, .. } => !diagnosis.blockers.is_empty(),
            Self::NotInScheduler(outcome) => outcome.is_stalled(),
        }
    }
}

/// The applications that flags have selected.
pub struct Selected {
    /// Such as "of alice in root.etl".
    pub description: String,
    /// Those that are not explained, because they wait for no container.
    pub running: Vec<AppId>,
}

#[derive(Serialize, JsonSchema)]
pub struct WhyReport {
    #[serde(flatten)]
    pub(super) envelope: Envelope,
    pub(super) applications: Vec<AppRow>,
    /// It is `None` if IDs were given.
    #[serde(skip)]
    pub(super) selection: Option<Selected>,
}

impl WhyReport {
    pub fn new(
        snapshot: &Snapshot,
        explanations: &[Explanation],
        errors: &[(String, Error)],
        selection: Option<Selected>,
    ) -> Self {
        let row = |explanation: &Explanation| match explanation {
            Explanation::InScheduler { diagnosis, fixes, trace, progress } => {
                AppRow::in_scheduler(snapshot, diagnosis, fixes.as_deref(), trace.as_ref(), progress.as_deref())
            }
            Explanation::NotInScheduler(outcome) => AppRow::not_in_scheduler(outcome),
        };
        let assumptions = cluster_assumptions::for_cluster(snapshot);
        Self {
            envelope: Envelope::new(ClusterInfo::new(snapshot), assumptions).with_errors(errors),
            applications: explanations.iter().map(row).collect(),
            selection,
        }
    }

    pub fn errors(&self) -> Vec<Error> {
        self.envelope.distinct_errors()
    }
}
