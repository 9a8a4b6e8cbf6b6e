//! Someone or some timer ended it.

use super::words::*;

#[rustfmt::skip]
pub const CAUSES: &[Cause] = &[
    Cause {
        id: "timeout.am-liveness",
        headline: "its application master went silent and the ResourceManager gave up on it",
        meaning: "No heartbeat came within yarn.am.liveness-monitor.expiry-interval-ms. The master hung, paused for garbage collection, could not reach the ResourceManager, or never registered.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        seat: Seat::Either,
        user_can: "Read the end of the master's log. Give it more memory if it was collecting garbage, and check that it registers before any slow work.",
        admin_can: "Check that the node can reach yarn.resourcemanager.scheduler.address.",
        signs: &[root("ApplicationMaster for attempt…timed out"), root("Expired:appattempt_")],
        narrows: &["network.connect-failed"],
        examples: &["failed 1 times due to ApplicationMaster for attempt appattempt_1798200023682_0018_000001 timed out. Failing the application."],
        ..USUAL
    },
    Cause {
        id: "timeout.app-lifetime",
        headline: "it ran for longer than its lifetime limit, and the ResourceManager killed it",
        meaning: "The limit is the application's own, or its queue's default- or maximum-application-lifetime. It counts from submission, waiting included.",
        seat: Seat::Elsewhere,
        user_can: "Use a queue with a longer limit, or extend a running one with 'yarn application -appId ID -updateLifetime SECONDS'.",
        admin_can: "Raise the queue's maximum-application-lifetime.",
        signs: &[grave("has exceeded the lifetime period")],
        narrows: &["killed.by-user"],
        examples: &["Application is killed by ResourceManager as it has exceeded the lifetime period."],
        ..USUAL
    },
    Cause {
        id: "timeout.task",
        headline: "a task showed no progress for too long and was killed",
        meaning: "A task must read, write or report something within its timeout. One that hangs on an outside service or on one huge record does not.",
        retry: Retry::Maybe,
        user_can: "Find where it hangs in the thread dump at the end of its stdout. If the work is just slow, report progress or raise the timeout.",
        signs: &[root("AttemptID:…Timed out after"), root("attempt_…Timed out after"), root("failed to report status for"), root("Attempt failed because it appears to make no progress"), root("taskTimedOut: true"), root("taskStuck: true")],
        codes: &[may_exit(143)],
        tailor: |scene| {
            let seconds: i64 = scene.name_after("Timed out after ").or(scene.name_after("task timeout set: ").filter(|_| scene.says("taskTimedOut: true")))?.trim_end_matches('s').parse().ok()?;
            let setting = if scene.framework == Framework::Tez { "tez.task.timeout-ms" } else { "mapreduce.task.timeout" };
            let text = format!("The limit was {seconds} seconds. To allow three times that, set {setting} to {}.", seconds.saturating_mul(3000));
            Tip::with(text, vec![("timeout_seconds", seconds)])
        },
        examples: &["AttemptID:attempt_1798201811162_0002_m_000000_0 Timed out after 600 secs\nContainer killed by the ApplicationMaster.\nContainer killed on request. Exit code is 143"],
        ..USUAL
    },
    Cause {
        id: "timeout.executor-heartbeat",
        headline: "the driver stopped hearing from an executor",
        meaning: "No heartbeat came within spark.network.timeout. Most often the executor was collecting garbage in a nearly full heap.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        user_can: "Give executors more memory or smaller partitions. Raise spark.network.timeout only if their logs show no long pauses.",
        signs: &[symptom("Executor heartbeat timed out"), symptom("with no recent heartbeats"), symptom("Exit as unable to send heartbeats to driver"), symptom("Heartbeat of TaskManager with id…timed out")],
        codes: &[code(56, Symptom).of(Framework::Spark)],
        narrows: &["network.connect-failed", "memory.os-kill"],
        examples: &["ExecutorLostFailure (executor 1 exited caused by one of the running tasks) Reason: Executor heartbeat timed out after 125000 ms"],
        ..USUAL
    },
    Cause {
        id: "killed.by-user",
        headline: "someone asked for it to be killed",
        meaning: "A person or a tool sent the kill request. Workflow engines, notebooks and an interrupted client do so in their user's name.",
        blame: Blame::None,
        retry: Retry::Maybe,
        seat: Seat::Elsewhere,
        user_can: "Ask that user, or look at the timeouts of whatever submitted the job.",
        admin_can: "The ResourceManager's audit log has the caller, under 'Kill Application Request'.",
        signs: &[grave("was killed by user"), grave("Application killed by user"), grave("Kill job…received from"), grave("Kill Job received from"), root("killed through RM ws api"), root("Kill Dag request from"), root("Sending client kill from"), root("KILLED_BY_USER"), root("STOP_FRAMEWORK_REQUESTED"), hint("Job received Kill while in")],
        codes: &[code(-7351, Root)],
        examples: &["Application application_1798200023682_0033 was killed by user bob at 127.0.0.1", "Application killed by user."],
        ..USUAL
    },
    Cause {
        id: "killed.by-am",
        headline: "its application master stopped the container on purpose",
        meaning: "Masters stop containers that are done, idle or overtaken, and all the rest once one has failed (-105). It is not the fault.",
        blame: Blame::None,
        seat: Seat::Elsewhere,
        user_can: "If the job failed, look for the container that ended before this one.",
        signs: &[hint("Container killed by the ApplicationMaster").unless(&["Error: ", "Exception"]), hint("Container released by application")],
        codes: &[code(-105, Hint), may_exit(143), may_exit(-100)],
        narrows: &["killed.sigterm", "node.lost", "memory.os-kill"],
        examples: &["Container killed by the ApplicationMaster.\nContainer killed on request. Exit code is 143"],
        ..USUAL
    },
    Cause {
        id: "killed.sigterm",
        headline: "the process was told to terminate, and nothing says by whom",
        meaning: "It ended by signal 15 (143; a Spark master says 16). YARN sends that for every kill, a Spark executor sends it to itself when its heap is full, and so may anything else on the node.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        seat: Seat::Either,
        user_can: "Look for OutOfMemoryError in the container's stdout, and for a reason in the lines before this one.",
        admin_can: "Search the NodeManager's log for the container's ID.",
        signs: &[hint("RECEIVED SIGNAL TERM"), hint("RECEIVED SIGNAL 15"), hint("Shutdown hook called before final status was reported")],
        codes: &[code(143, Hint), code(16, Hint).of(Framework::Spark)],
        examples: &["Container killed on request. Exit code is 143\nContainer exited with a non-zero exit code 143. \nKilled by external signal"],
        ..USUAL
    },
    Cause {
        id: "killed.preempted",
        headline: "the scheduler took its container back for another queue",
        meaning: "Its queue held more than its guarantee, and another queue wanted its own share (-102).",
        blame: Blame::Platform,
        retry: Retry::Yes,
        seat: Seat::Elsewhere,
        user_can: "Run it again, within the queue's guarantee or with more attempts.",
        admin_can: "Raise the queue's capacity, or switch preemption off for it.",
        signs: &[root("preempted by scheduler"), root("on host: …was preempted"), root("Container preempted"), root("CONTAINER_PREEMPTED"), root("to make room for Guaranteed Container")],
        codes: &[code(-102, Root), code(-108, Root), code(-7120, Root)],
        examples: &["exited with  exitCode: -102\nFailing this attempt.Diagnostics: Container preempted by scheduler"],
        ..USUAL
    },
    Cause {
        id: "killed.log-limit",
        headline: "a container wrote more log than the node allows",
        meaning: "The NodeManager's log monitor killed it (-109).",
        user_can: "Log less, or roll the logs.",
        admin_can: "Raise the limits under yarn.nodemanager.container-log-monitor.",
        signs: &[grave("is logging beyond the container")],
        codes: &[code(-109, Grave)],
        examples: &["Exit status: -109"],
        ..USUAL
    },
];
