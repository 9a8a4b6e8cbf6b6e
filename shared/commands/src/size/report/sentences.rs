//! Puts the advice into words.

use yarn_output::units::{counted, memory};
use yarn_sizing::{Action, Activity, Coverage, Framework, JobAdvice, Kill, Reason, Role, RoleAdvice, Unmeasured};

/// Cores that are used less than this are worth a remark.
const LOW_SHARE: f64 = 0.5;

pub fn role_noun(role: Role) -> &'static str {
    match role {
        Role::Executor => "executor",
        Role::Map => "map task",
        Role::Reduce => "reduce task",
        Role::Worker => "worker",
        Role::Driver => "driver",
        Role::Am => "ApplicationMaster",
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// Answers the question for the role that matters most: one that must grow, or else the one that saves the most.
pub fn summary(name: &str, advice: &JobAdvice) -> String {
    let growing = advice.roles.iter().find(|role| role.action == Action::Grow);
    let shrinking = advice.roles.iter().filter(|role| role.action == Action::Shrink);
    let most_saving = shrinking.max_by(|one, other| one.saving().total_cmp(&other.saving()));
    let Some(role) = growing.or(most_saving).or(advice.roles.first()) else { return String::new() };

    let noun = role_noun(role.role);
    let containers = if role.role.is_master() {
        format!("its {noun}")
    } else if role.count == 0 {
        format!("each {noun}")
    } else if role.count == 1 {
        format!("its one {noun}")
    } else {
        format!("each of {}", counted(role.count, noun))
    };
    let asked = format!("{name} asks for {} for {containers}", memory(role.current.total_mb()));
    let suggested = memory(role.suggested.total_mb());
    let verdict = match role.action {
        Action::Grow if role.suggested == role.current => format!("{asked}, and needs more than the cluster allows."),
        Action::Shrink | Action::Grow => format!("{asked}, and needs about {suggested}."),
        Action::Keep if role.reason == Reason::RightSize => format!("{asked}, which is about right."),
        Action::Keep => format!("{asked}, and should keep that for now."),
        Action::Measure => format!("{asked}, and the measurements do not show how much it needs."),
    };
    let runs = match advice.run_ids().len() {
        1 => "In 1 run".to_owned(),
        count => format!("Over {count} runs"),
    };
    match (role.reason, role.peak_mb, role.heap_peak_mb) {
        (Reason::Killed(Kill::LikelyHeap), ..) => format!("{verdict} It probably ran out of heap."),
        (Reason::Killed(_), ..) => format!("{verdict} It ran out of memory."),
        _ if role.action == Action::Measure => verdict,
        (_, Some(peak_mb), _) => format!("{verdict} {runs} the peak was {}.", memory(peak_mb)),
        (_, None, Some(heap_mb)) => {
            format!("{verdict} {runs} the heap peaked at {}.", memory(heap_mb))
        }
        _ => verdict,
    }
}

/// Returns the stable name of a reason, for JSON.
pub fn reason_id(reason: Reason) -> &'static str {
    match reason {
        Reason::Unused => "unused",
        Reason::UnusedHeap => "unused-heap",
        Reason::RightSize => "right-size",
        Reason::VirtualLimit => "virtual-limit",
        Reason::NearLimit => "near-limit",
        Reason::Killed(_) => "killed",
        Reason::EarlierKill => "other-kill",
        Reason::SuspectedKill => "suspected-kill",
        Reason::Spilled => "spilled",
        Reason::Incomplete(Coverage::Running) => "running",
        Reason::Incomplete(Coverage::Failed) => "failed",
        Reason::Incomplete(_) => "partial",
        Reason::Unmeasured(Unmeasured::NotRecorded) => "not-recorded",
        Reason::Unmeasured(Unmeasured::TooFewSamples) => "too-few-samples",
        Reason::Unmeasured(Unmeasured::ExternalProcesses) => "external-processes",
        Reason::Unmeasured(Unmeasured::Spark2) => "spark-2",
        Reason::Unmeasured(Unmeasured::NoMaximumCounter) => "no-maximum-counter",
        Reason::Unmeasured(Unmeasured::ShortTasks) => "short-tasks",
        Reason::Unmeasured(Unmeasured::NoReports) => "no-reports",
        Reason::Unmeasured(Unmeasured::SilentScript) => "silent-script",
    }
}

pub fn explanation(role: &RoleAdvice, framework: Framework) -> String {
    let mut sentences = vec![reason_sentence(role, framework)];
    let (old, new) = (role.current, role.suggested);
    if old != new && role.request.heap_mb.is_some() {
        sentences.push(format!(
            "The heap {}, and the overhead {}.",
            change(old.heap_mb, new.heap_mb),
            change(old.overhead_mb, new.overhead_mb)
        ));
    } else if old != new {
        sentences.push("Set the size in its framework's own settings, and keep a JVM's -Xmx below it.".to_owned());
    }
    if role.exceeds_maximum {
        sentences.push(
            "It should be larger than yarn.scheduler.maximum-allocation-mb allows, so also give each container less \
             work: fewer cores, or more partitions."
                .to_owned(),
        );
    }
    sentences.join(" ")
}

fn change(old_mb: i64, new_mb: i64) -> String {
    if old_mb == new_mb {
        format!("stays at {}", memory(old_mb))
    } else {
        format!("goes from {} to {}", memory(old_mb), memory(new_mb))
    }
}

fn reason_sentence(role: &RoleAdvice, framework: Framework) -> String {
    let text = match role.reason {
        Reason::Unused if framework == Framework::MapReduce => {
            "The peak is the largest sample, so the true peak may be higher."
        }
        Reason::Unused => "The whole container was measured.",
        Reason::UnusedHeap => "Only the heap was measured.",
        Reason::RightSize => "A smaller container would save little.",
        Reason::VirtualLimit => {
            "A smaller container could exceed its limit on virtual memory (yarn.nodemanager.vmem-check-enabled)."
        }
        Reason::NearLimit => "Its peak leaves less than half of the headroom.",
        Reason::Killed(Kill::Physical { used_mb: used_mb @ 1.., limit_mb }) => {
            return format!(
                "YARN killed it at {} of {}, so it may need more still.",
                memory(used_mb),
                memory(limit_mb)
            );
        }
        Reason::Killed(Kill::LikelyHeap) => {
            "Executors ended with SIGTERM until the job failed, as they do when the heap is full. yarn-exit can confirm that \
             from their logs."
        }
        Reason::Killed(Kill::Heap) => "It ran out of heap, so it may need more still.",
        Reason::Killed(Kill::Virtual { .. }) => {
            "YARN killed it for its virtual memory, whose limit grows with the container."
        }
        Reason::Killed(_) => "It ran out of memory outside the heap, so it may need more still.",
        Reason::EarlierKill => "Nothing shrinks, because a container of this job ran out of memory in a recent run.",
        Reason::SuspectedKill => {
            "Nothing shrinks, because a container failed in a way that a lack of memory can cause. Run yarn-exit to see why."
        }
        Reason::Spilled => "Nothing shrinks, because tasks spilled to disk, and would spill more with less memory.",
        Reason::Incomplete(Coverage::Running) => {
            "Nothing shrinks while it runs, because its peak may be still to come."
        }
        Reason::Incomplete(Coverage::Failed) => {
            "Nothing shrinks until a run succeeds, because a failed run may stop before its peak."
        }
        Reason::Incomplete(_) => "Nothing shrinks, because a part of a run could not be read.",
        Reason::Unmeasured(Unmeasured::NotRecorded) if role.peak_mb.is_some() && role.role != Role::Driver => {
            "A NodeManager sampled it, but the job records nothing of its heap."
        }
        Reason::Unmeasured(unmeasured) => unmeasured_sentence(unmeasured, role.role),
    };
    text.to_owned()
}

fn unmeasured_sentence(unmeasured: Unmeasured, role: Role) -> &'static str {
    match unmeasured {
        Unmeasured::NotRecorded if role == Role::Driver => {
            "Spark records the driver's use only with spark.eventLog.logStageExecutorMetrics=true."
        }
        Unmeasured::NotRecorded => "The job records no figures for it.",
        Unmeasured::TooFewSamples => "There are too few samples to show its peak.",
        Unmeasured::ExternalProcesses => {
            "Spark sampled only the JVM. Python or other processes may run beside it, and use the rest."
        }
        Unmeasured::Spark2 => {
            "Spark 2 records no peaks. Run the job on Spark 3, or ask an admin to keep the NodeManagers' container metrics."
        }
        Unmeasured::NoMaximumCounter => {
            "Before Hadoop 3, MapReduce keeps only a task's last sample, which is not its peak. If an admin keeps the \
             NodeManagers' container metrics, they serve for tasks without a script whose maps and reduces differ in size."
        }
        Unmeasured::ShortTasks => "The tasks were too short to be sampled several times.",
        Unmeasured::NoReports => {
            "A task was sampled only at its end, because mapreduce.task.timeout or progress-report.interval is 0."
        }
        Unmeasured::SilentScript => {
            "No sample includes the script, because a task is sampled only after it reports progress. Make the script \
             write 'reporter:status:running' to stderr every second."
        }
    }
}

/// Returns remarks on idle executors and unused cores. The flags leave these alone, because they change the run time.
pub fn activity(activity: &Activity, vcores: i64) -> Vec<String> {
    let mut remarks = Vec::new();
    if activity.idle_executors > 0 {
        remarks.push(format!(
            "{} of {} never ran a task.",
            activity.idle_executors,
            counted(activity.executors, "executor")
        ));
    }
    let can_be_fewer = activity.executors > 1 || vcores > 1;
    if let Some(busy_share) = activity.busy_share.filter(|share| *share < LOW_SHARE && can_be_fewer) {
        let next_step = if activity.is_dynamic {
            "Try a lower spark.dynamicAllocation.executorIdleTimeout or executorAllocationRatio."
        } else {
            "Try fewer executors or cores, or dynamic allocation."
        };
        remarks.push(format!(
            "Tasks ran on the executors' cores for {} of the time that they were held. {next_step}",
            percent(busy_share)
        ));
    }
    if let Some(cpu_share) = activity.cpu_share.filter(|share| *share < LOW_SHARE && vcores > 1) {
        remarks.push(format!(
            "Running tasks used {} of their cores' CPU time, and waited for the rest.",
            percent(cpu_share)
        ));
    }
    remarks
}
