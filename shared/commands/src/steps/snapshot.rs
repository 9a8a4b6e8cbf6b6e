//! Fetches the snapshot of the cluster that `yarn-fit`, `yarn-why` and `yarn-capacity` start from.

use yarn_client::{Demo, Source, rest};
use yarn_error::{Error, Result};
use yarn_model::{Gap, QueueId, Skipped, Snapshot};
use yarn_output::console::Console;

use crate::flags::common::CommonFlags;

/// Returns the source, for further requests, and a snapshot. `resources` are resource types that it must include.
pub fn fetch_snapshot(
    flags: &CommonFlags,
    console: &Console,
    resources: &[&str],
) -> Result<(Box<dyn Source>, Snapshot)> {
    let source = yarn_client::open(&flags.source(), Demo::WITHOUT_LOGS, console.tracer())?;
    let snapshot = with_inferred_settings(flags, rest::fetch_snapshot_with_history(source.as_ref(), resources)?);
    Ok((source, snapshot))
}

/// Adds the settings that the ResourceManager does not show, by inference or from the flags.
pub fn with_inferred_settings(flags: &CommonFlags, mut snapshot: Snapshot) -> Snapshot {
    yarn_scheduler::infer(&mut snapshot.cluster, &snapshot.nodes, flags.calculator());
    snapshot
}

pub fn queue_named(snapshot: &Snapshot, name: &str) -> Result<QueueId> {
    yarn_scheduler::queue_named(&snapshot.cluster, name).map_err(|refusal| {
        let skipped = snapshot.gaps.iter().filter_map(|gap| match gap {
            Gap::Skipped(skipped) => Some(Skipped::sentence(skipped)),
            _ => None,
        });
        Error::new(refusal.explain(snapshot)).tried(skipped).help("yarn-capacity shows every queue")
    })
}

/// Fails if the applications could not be listed, because then it is not known whether any is blocked.
pub fn require_apps(snapshot: &Snapshot) -> Result<()> {
    match snapshot.gaps.iter().find(|gap| matches!(gap, Gap::Apps { .. })) {
        Some(Gap::Apps { reason: Some(reason) }) => {
            Err(Error::new(format!("the applications cannot be listed: {reason}"))
                .help("try again, or pass --user with a user who may list them"))
        }
        _ => Ok(()),
    }
}
