//! Finds what blocks applications, for `yarn-why` and `yarn-capacity`.

use yarn_client::{Source, rest};
use yarn_model::Snapshot;
use yarn_scheduler::Diagnosis;

/// The expensive steps, a request for each application or a search for fixes, are done for at most this many.
pub const MAX_DETAILED_APPS: usize = 24;

/// Which applications' blacklists are read. Each one costs a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blacklists {
    /// Only those of applications whose first blocker is not certain.
    IfUncertain,
    /// Those first, and then those of the other blocked applications.
    IfBlocked,
}

/// Diagnoses the applications at these positions in the snapshot.
pub fn diagnose_all(
    source: &dyn Source,
    snapshot: &mut Snapshot,
    positions: &[usize],
    blacklists: Blacklists,
) -> Vec<Diagnosis> {
    let mut diagnoses = yarn_scheduler::diagnose_each(&snapshot.cluster, &snapshot.nodes, positions);
    let mut uncertain = Vec::new();
    let mut certain = Vec::new();
    for diagnosis in &diagnoses {
        // Only a registered AM can have a blacklist.
        if !snapshot.cluster.apps[diagnosis.app].registered {
            continue;
        }
        match diagnosis.blockers.first() {
            Some(first) if !first.certain => uncertain.push(diagnosis.app),
            Some(_) if blacklists == Blacklists::IfBlocked => certain.push(diagnosis.app),
            _ => {}
        }
    }
    let apps: Vec<_> = uncertain.into_iter().chain(certain).take(MAX_DETAILED_APPS).collect();
    rest::read_blacklists(source, snapshot, &apps);
    for diagnosis in &mut diagnoses {
        if !snapshot.cluster.apps[diagnosis.app].blacklist.is_empty() {
            *diagnosis = yarn_scheduler::diagnose(&snapshot.cluster, &snapshot.nodes, diagnosis.app);
        }
    }
    diagnoses
}
