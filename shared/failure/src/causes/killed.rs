//! Causes in which a user, the scheduler or a timeout stopped the job.

use super::prelude::*;

pub const CAUSES: &[Cause] = &[
    Cause {
        id: "timeout.am-liveness",
        headline: "its ApplicationMaster sent no heartbeat and the ResourceManager expired it",
        meaning: "The ResourceManager received no heartbeat within yarn.am.liveness-monitor.expiry-interval-ms. The ApplicationMaster hung, paused for garbage collection, could not reach the ResourceManager, or never registered.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Read the end of the ApplicationMaster's log. If it was busy with garbage collection, give it more memory. Check that it registers before it does any slow work.",
        admin_can: "Check that the node can reach yarn.resourcemanager.scheduler.address.",
        patterns: &[root("ApplicationMaster for attempt…timed out"), root("Expired:appattempt_")],
        refines: &["network.connect-failed"],
        examples: &[
            "failed 1 times due to ApplicationMaster for attempt appattempt_1798200023682_0018_000001 timed out. Failing the application.",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "timeout.app-lifetime",
        headline: "it ran for longer than its lifetime limit, and the ResourceManager killed it",
        meaning: "The limit is the application's own lifetime, or its queue's default-application-lifetime or maximum-application-lifetime. The time counts from submission, and includes waiting.",
        fault_domain: FaultDomain::External,
        user_can: "Use a queue with a longer limit. To extend the lifetime of a running application, run 'yarn application -appId ID -updateLifetime SECONDS'.",
        admin_can: "Raise the queue's maximum-application-lifetime.",
        patterns: &[fatal("has exceeded the lifetime period")],
        refines: &["killed.by-user"],
        examples: &["Application is killed by ResourceManager as it has exceeded the lifetime period."],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "timeout.task",
        headline: "a task showed no progress for too long and was killed",
        meaning: "A task must read input, write output or report its status within the timeout. It does not if it waits for an external service or works on one very large record.",
        retry: Retry::Maybe,
        user_can: "Find where the task hangs in the thread dump at the end of its stdout. If the work is only slow, report progress or raise the timeout.",
        patterns: &[
            root("AttemptID:…Timed out after"),
            root("attempt_…Timed out after"),
            root("failed to report status for"),
            root("Attempt failed because it appears to make no progress"),
            root("taskTimedOut: true"),
            root("taskStuck: true"),
        ],
        exit_codes: &[possible_exit_code(143)],
        specific_advice: raise_task_timeout,
        examples: &[
            "AttemptID:attempt_1798201811162_0002_m_000000_0 Timed out after 600 secs\nContainer killed by the ApplicationMaster.\nContainer killed on request. Exit code is 143",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "timeout.executor-heartbeat",
        headline: "the driver received no heartbeat from an executor",
        meaning: "No heartbeat arrived within spark.network.timeout. Usually the executor's heap was nearly full, and it was busy with garbage collection.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        user_can: "Give the executors more memory, or use smaller partitions. Raise spark.network.timeout only if their logs show no long pauses.",
        patterns: &[
            symptom("Executor heartbeat timed out"),
            symptom("with no recent heartbeats"),
            symptom("Exit as unable to send heartbeats to driver"),
            symptom("Heartbeat of TaskManager with id…timed out"),
        ],
        specific_advice: check_task_manager_pauses,
        exit_codes: &[exit_code(56, Strength::Symptom).only_in(Framework::Spark)],
        refines: &["network.connect-failed", "memory.os-kill"],
        examples: &[
            "ExecutorLostFailure (executor 1 exited caused by one of the running tasks) Reason: Executor heartbeat timed out after 125000 ms",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "killed.by-user",
        headline: "a user killed it",
        meaning: "A person or a tool sent a kill request. Workflow engines, notebooks and interrupted clients also send one, in the name of their user.",
        blame: Blame::None,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::External,
        user_can: "Ask that user, or check the timeouts of the tool that submitted the job.",
        admin_can: "Search the ResourceManager's audit log for 'Kill Application Request' to find the caller.",
        patterns: &[
            fatal("was killed by user"),
            fatal("Application killed by user"),
            fatal("Kill job…received from"),
            fatal("Kill Job received from"),
            root("killed through RM ws api"),
            root("Kill Dag request from"),
            root("Sending client kill from"),
            root("KILLED_BY_USER"),
            root("STOP_FRAMEWORK_REQUESTED"),
            hint("Job received Kill while in"),
        ],
        exit_codes: &[exit_code(-7351, Strength::Root)],
        examples: &[
            "Application application_1798200023682_0033 was killed by user bob at 127.0.0.1",
            "Application killed by user.",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "killed.by-am",
        headline: "its ApplicationMaster stopped the container on purpose",
        meaning: "An ApplicationMaster stops containers that are finished, idle or no longer needed (exit code -105). After one container has failed, it may stop all others. This is not the cause of a failure.",
        blame: Blame::None,
        fault_domain: FaultDomain::External,
        user_can: "If the job failed, look for the container that ended before this one.",
        patterns: &[
            hint("Container killed by the ApplicationMaster").unless(&["Error: ", "Exception"]),
            hint("Container released by application"),
        ],
        exit_codes: &[exit_code(-105, Strength::Hint), possible_exit_code(143), possible_exit_code(-100)],
        refines: &["killed.sigterm", "node.lost", "memory.os-kill"],
        examples: &["Container killed by the ApplicationMaster.\nContainer killed on request. Exit code is 143"],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "killed.sigterm",
        headline: "the process received SIGTERM from an unknown sender",
        meaning: "Signal 15 ended the process (exit code 143, or 16 for Spark's ApplicationMaster). YARN sends this signal whenever it kills a container. A Spark executor sends it to itself when its heap is full. Any other process on the node may send it too.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Look for OutOfMemoryError in the container's stdout, and for a reason in the lines before this one.",
        admin_can: "Search the NodeManager's log for the container's ID.",
        patterns: &[
            symptom("The TaskExecutor is shutting down"),
            hint("RECEIVED SIGNAL TERM"),
            hint("RECEIVED SIGNAL 15"),
            hint("Shutdown hook called before final status was reported"),
        ],
        exit_codes: &[exit_code(143, Strength::Hint), exit_code(16, Strength::Hint).only_in(Framework::Spark)],
        specific_advice: check_task_manager_memory,
        examples: &[
            "Container killed on request. Exit code is 143\nContainer exited with a non-zero exit code 143. \nKilled by external signal",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "killed.preempted",
        headline: "the scheduler preempted its container for another queue",
        meaning: "Its queue was using more than its guaranteed capacity, and another queue needed those resources (exit code -102).",
        blame: Blame::Platform,
        retry: Retry::Yes,
        fault_domain: FaultDomain::External,
        user_can: "Run the job again. Keep it within the queue's guaranteed capacity, or allow more attempts.",
        admin_can: "Raise the queue's capacity, or disable preemption for the queue.",
        patterns: &[
            root("preempted by scheduler"),
            root("on host: …was preempted"),
            root("Container preempted"),
            root("CONTAINER_PREEMPTED"),
            root("to make room for Guaranteed Container"),
        ],
        exit_codes: &[
            exit_code(-102, Strength::Root),
            exit_code(-108, Strength::Root),
            exit_code(-7120, Strength::Root),
        ],
        examples: &["exited with  exitCode: -102\nFailing this attempt.Diagnostics: Container preempted by scheduler"],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "killed.log-limit",
        headline: "a container's logs grew larger than the node allows",
        meaning: "The NodeManager's log monitor killed the container (exit code -109).",
        user_can: "Log less, or rotate the logs.",
        admin_can: "Raise the limits under yarn.nodemanager.container-log-monitor.",
        patterns: &[fatal("is logging beyond the container")],
        exit_codes: &[exit_code(-109, Strength::Fatal)],
        examples: &["Exit status: -109"],
        ..Cause::DEFAULTS
    },
];

fn check_task_manager_memory(context: &FailureContext) -> Option<Advice> {
    let text = "A Flink job can end before YARN reports why it stopped a TaskManager. The usual reason is the container's \
        memory limit, so try a larger taskmanager.memory.jvm-overhead.min.";
    context.contains("TaskExecutor is shutting down").then(|| Advice::new(text).replacing_general_advice())
}

fn check_task_manager_pauses(context: &FailureContext) -> Option<Advice> {
    let text = "Look for long pauses in that TaskManager's log, and raise taskmanager.memory.process.size or heartbeat.timeout.";
    context.contains("Heartbeat of TaskManager").then(|| Advice::new(text).replacing_general_advice())
}

fn raise_task_timeout(context: &FailureContext) -> Option<Advice> {
    let timeout = match context.word_after("Timed out after ") {
        Some(timeout) => timeout,
        None if context.contains("taskTimedOut: true") => context.word_after("task timeout set: ")?,
        None => return None,
    };
    let seconds: i64 = timeout.trim_end_matches('s').parse().ok()?;
    let setting = if context.framework == Framework::Tez { "tez.task.timeout-ms" } else { "mapreduce.task.timeout" };
    let suggested_ms = seconds.saturating_mul(3 * 1000);
    let text =
        format!("The timeout was {seconds} seconds. To allow three times that, set {setting} to {suggested_ms}.");
    Some(Advice::new(text).with_number("timeout_seconds", seconds))
}
