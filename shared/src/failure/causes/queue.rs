//! The scheduler turned the job away, or keeps it waiting.

use super::words::*;

const REFUSAL: Cause = Cause { seat: Seat::Elsewhere, ..USUAL };

#[rustfmt::skip]
pub const CAUSES: &[Cause] = &[
    Cause {
        id: "queue.unknown",
        headline: "it was submitted to a queue that does not exist",
        meaning: "The scheduler has no queue of that name. A job that names none goes to 'default', which not every cluster has.",
        user_can: "Name a leaf queue that yarn-capacity lists.",
        signs: &[grave("to unknown queue"), root("queue…doesn't exist").near(&["yarn", "YARN"]), root("The specified queue…does not exist"), root("Unknown queue: ")],
        tailor: other_queue,
        examples: &["Application application_1798200023682_0034 submitted by user alice to unknown queue: analytics"],
        ..REFUSAL
    },
    Cause {
        id: "queue.not-leaf",
        headline: "it was submitted to a parent queue",
        meaning: "A queue with children only divides its share among them.",
        user_can: "Name one of the queues below it; yarn-capacity lists them.",
        signs: &[grave("to non-leaf queue"), grave("is not a leaf queue")],
        tailor: other_queue,
        examples: &["Application application_1798200023682_0035 submitted by user : bob to non-leaf queue : research"],
        ..REFUSAL
    },
    Cause {
        id: "queue.ambiguous",
        headline: "several queues have the name that it was submitted to",
        meaning: "A short name is enough only while it is unique.",
        user_can: "Give the queue's full path, from root.",
        signs: &[grave("to ambiguous queue")],
        tailor: other_queue,
        examples: &["submitted by user alice to ambiguous queue: etl please use full queue path instead."],
        ..REFUSAL
    },
    Cause {
        id: "queue.placement-rejected",
        headline: "the placement rules rejected it",
        meaning: "No rule gave the job a queue, or one that matched says to reject it.",
        user_can: "Name a queue; yarn-fit shows where the rules would put the job.",
        admin_can: "Change the queue mappings or the placement policy.",
        signs: &[grave("rejected by queue placement policy"), grave("has been rejected by a mapping rule"), root("Failed to place application")],
        examples: &["Application rejected by queue placement policy"],
        ..REFUSAL
    },
    Cause {
        id: "queue.acl-denied",
        headline: "its user may not submit to that queue",
        meaning: "Neither the queue's access list nor that of a queue above it names the user or one of their groups.",
        user_can: "Use a queue that is open to you, or ask for access.",
        admin_can: "Add the user or a group to the queue's acl_submit_applications (Capacity) or aclSubmitApps (Fair).",
        signs: &[grave("cannot submit applications to queue"), grave("does not have permission to submit")],
        tailor: other_queue,
        examples: &["org.apache.hadoop.security.AccessControlException: User bob cannot submit applications to queue root.finance"],
        ..REFUSAL
    },
    Cause {
        id: "queue.stopped",
        headline: "its queue is stopped",
        meaning: "A stopped or draining queue lets its applications finish and takes no new ones.",
        blame: Blame::Operator,
        retry: Retry::Maybe,
        user_can: "Use another queue, or wait until this one is started.",
        admin_can: "Set the queue's state to RUNNING and refresh the queues.",
        signs: &[grave("is STOPPED. Cannot accept submission"), grave("is DRAINING. Cannot accept submission")],
        tailor: other_queue,
        examples: &["Queue root.legacy is STOPPED. Cannot accept submission of application: application_1798200023682_0036"],
        ..REFUSAL
    },
    Cause {
        id: "queue.max-applications",
        headline: "its queue already held as many applications as it may",
        meaning: "The count covers running and waiting applications. A queue with no capacity has a limit of zero.",
        blame: Blame::Operator,
        retry: Retry::Yes,
        user_can: "Submit again when some have ended, or use another queue.",
        admin_can: "Raise the queue's maximum-applications, or its capacity.",
        signs: &[grave("already has…cannot accept submission"), grave("Maximum system application limit reached")],
        examples: &["Queue root.etl already has 2 applications from user bob cannot accept submission of application: application_1798200023682_0003"],
        ..REFUSAL
    },
    Cause {
        id: "queue.am-limit",
        headline: "its queue's share for application masters is used up",
        is_waiting: true,
        meaning: "It has not failed by itself: it stays in ACCEPTED until another application of the queue ends, or a client gives up.",
        blame: Blame::Operator,
        retry: Retry::Yes,
        user_can: "Run yarn-why on it, which names the applications that hold the share.",
        admin_can: "Raise the queue's maximum-am-resource-percent (Capacity) or maxAMShare (Fair).",
        signs: &[symptom("AM resource limit exceeded"), symptom("exceeds maximum AM resource allowed"), symptom("exceeds amLimit"), symptom("exceeds userAmLimit"), hint("maximum-am-resource-percent is insufficient")],
        examples: &["Application is added to the scheduler and is not yet activated. Queue's AM resource limit exceeded."],
        ..REFUSAL
    },
    Cause {
        id: "queue.no-nodes",
        headline: "the cluster or partition has no usable node",
        is_waiting: true,
        meaning: "No NodeManager is registered and healthy there, so nothing can start.",
        blame: Blame::Operator,
        retry: Retry::Maybe,
        user_can: "Run 'yarn-capacity --nodes' to see the nodes' states.",
        admin_can: "Start the NodeManagers, or mend what their health reports name.",
        signs: &[symptom("as cluster resource is empty"), symptom("Partition Resource = <memory:0,"), hint("from cluster with 0 NodeManagers")],
        narrows: &["queue.am-limit"],
        examples: &["Application is added to the scheduler and is not yet activated. Skipping AM assignment as cluster resource is empty."],
        ..REFUSAL
    },
    Cause {
        id: "request.over-maximum",
        headline: "it asked for a larger container than the cluster grants",
        meaning: "The largest container is yarn.scheduler.maximum-allocation-mb and -vcores, the queue's own maximum, or the largest node, whichever is least.",
        user_can: "Ask for less memory or fewer vcores per container, overhead included; yarn-fit shows what fits.",
        admin_can: "Raise yarn.scheduler.maximum-allocation-mb or -vcores, if the nodes are large enough.",
        signs: &[
            grave("greater than maximum allowed allocation"), grave("max configured, requested"), grave("is above the max threshold"), grave("is more than the supported max container"),
            grave("is more than the max supported"), grave("The cluster does not have the requested resources for the"), grave("exceeds the maximum number of virtual cores"),
            root("Invalid resource request…maximum allowed allocation"),
        ],
        tailor: |scene| {
            let number = |words: &[&str]| words.iter().find_map(|words| scene.name_after(words)?.parse::<i64>().ok());
            let limit = number(&["maximum allowed allocation=<memory:", "Maximum allowed allocation=<memory:", "maxMemory=", "max threshold (", "maxContainerCapability:<memory:"])?;
            let asked = number(&["Requested resource=<memory:", "requestedMemory=", "ResourceRequest: <memory:"]);
            let text = match asked {
                Some(asked) if asked <= limit => return Tip::text("The memory fits, so ask for fewer vcores or other resources.".into()),
                Some(asked) => format!("It asked for {asked} MB; the most is {limit} MB."),
                None => format!("The most is {limit} MB, for heap and overhead together."),
            };
            Tip::with(text, [("limit_mb", limit)].into_iter().chain(asked.map(|asked| ("requested_mb", asked))).collect())
        },
        examples: &["Invalid resource request, requested memory < 0, or requested memory > max configured, requestedMemory=9216, maxMemory=8192"],
        ..REFUSAL
    },
    Cause {
        id: "request.invalid-label",
        headline: "it asked for a node label that its queue may not use",
        meaning: "The label does not exist, labels are off, or the queue's accessible-node-labels lacks it.",
        user_can: "Leave the label out, or use a queue that may use it.",
        admin_can: "Add the label to the queue's accessible-node-labels, with a capacity.",
        signs: &[grave("InvalidLabelResourceRequestException"), grave("doesn't have permission to access all labels")],
        examples: &["Invalid resource request, queue=etl doesn't have permission to access all labels in resource request."],
        ..REFUSAL
    },
];

fn other_queue(scene: &Scene) -> Option<Tip> {
    Tip::text(format!("The queue is set with {}.", scene.setting(Knob::Queue)?))
}
