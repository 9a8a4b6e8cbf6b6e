//! Causes that only Flink has.

use super::prelude::*;

pub const CAUSES: &[Cause] = &[
    Cause {
        id: "flink.checkpoint-failed",
        headline: "its checkpoints failed",
        meaning: "Checkpoints expired, were declined or could not be stored more often than execution.checkpointing.tolerable-failed-checkpoints allows. Back pressure and growing state are the usual reasons.",
        retry: Retry::Maybe,
        user_can: "Look for the operator that is slowest to acknowledge. Raise execution.checkpointing.timeout, or use unaligned or incremental checkpoints.",
        patterns: &[
            root("Size of the state is larger than the maximum permitted"),
            symptom("Exceeded checkpoint tolerable failure threshold"),
            symptom("Checkpoint expired before completing"),
            symptom("Could not materialize checkpoint"),
            symptom("Could not complete snapshot"),
        ],
        specific_advice: use_file_system_storage,
        examples: &["org.apache.flink.util.FlinkRuntimeException: Exceeded checkpoint tolerable failure threshold."],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "flink.no-slots",
        headline: "it did not get the task slots that it needs",
        meaning: "The job needs as many slots as its parallelism, and they did not arrive within slot.request.timeout. YARN had no room for more TaskManagers, they failed to start, or a limit on slots applies.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::External,
        user_can: "Lower the parallelism or raise taskmanager.numberOfTaskSlots, and check slotmanager.number-of-slots.max. yarn-fit shows how many TaskManagers fit in the queue.",
        patterns: &[
            root("Could not acquire the minimum required resources"),
            root("Could not allocate the required slot"),
            root("Could not allocate all requires slots"),
            root("Slot request bulk is not fulfillable"),
            root("Not enough free slots available"),
            symptom("NoResourceAvailableException"),
        ],
        examples: &[
            "org.apache.flink.runtime.jobmanager.scheduler.NoResourceAvailableException: Could not acquire the minimum required resources.",
        ],
        ..Cause::DEFAULTS
    },
];

fn use_file_system_storage(context: &FailureContext) -> Option<Advice> {
    let text = "The checkpoints go to the JobManager's memory. Set state.checkpoints.dir to a directory on a shared file system.";
    context.contains("memory-backed state").then(|| Advice::new(text).replacing_general_advice())
}
