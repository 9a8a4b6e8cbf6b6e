//! Causes in which the scheduler rejected the job or keeps it waiting.

use super::prelude::*;

/// The defaults of these causes, none of which depends on the node that the job runs on.
const EXTERNAL: Cause = Cause { fault_domain: FaultDomain::External, ..Cause::DEFAULTS };

pub const CAUSES: &[Cause] = &[
    Cause {
        id: "queue.unknown",
        headline: "it was submitted to a queue that does not exist",
        meaning: "The scheduler has no queue with that name. A job that names no queue goes to 'default', which does not exist on every cluster.",
        user_can: "Use a leaf queue that yarn-capacity lists.",
        patterns: &[
            fatal("to unknown queue"),
            root("queue…doesn't exist").near(&["yarn", "YARN"]),
            root("The specified queue…does not exist"),
            root("Unknown queue: "),
        ],
        specific_advice: queue_setting,
        examples: &["Application application_1798200023682_0034 submitted by user alice to unknown queue: analytics"],
        ..EXTERNAL
    },
    Cause {
        id: "queue.not-leaf",
        headline: "it was submitted to a parent queue",
        meaning: "A parent queue only divides its capacity among its child queues. It cannot run applications.",
        user_can: "Use one of the leaf queues below it. yarn-capacity lists them.",
        patterns: &[fatal("to non-leaf queue"), fatal("is not a leaf queue")],
        specific_advice: queue_setting,
        examples: &["Application application_1798200023682_0035 submitted by user : bob to non-leaf queue : research"],
        ..EXTERNAL
    },
    Cause {
        id: "queue.ambiguous",
        headline: "the name of its queue is ambiguous",
        meaning: "Several queues have this short name. A short name works only if it is unique.",
        user_can: "Use the queue's full path, starting with root.",
        patterns: &[fatal("to ambiguous queue")],
        specific_advice: queue_setting,
        examples: &["submitted by user alice to ambiguous queue: etl please use full queue path instead."],
        ..EXTERNAL
    },
    Cause {
        id: "queue.placement-rejected",
        headline: "the placement rules rejected it",
        meaning: "No placement rule assigned a queue to the job, or the rule that matched rejects it.",
        user_can: "Name a queue. yarn-fit shows where the rules would place the job.",
        admin_can: "Change the queue mappings or the placement policy.",
        patterns: &[
            fatal("rejected by queue placement policy"),
            fatal("has been rejected by a mapping rule"),
            root("Failed to place application"),
        ],
        examples: &["Application rejected by queue placement policy"],
        ..EXTERNAL
    },
    Cause {
        id: "queue.acl-denied",
        headline: "its user may not submit to that queue",
        meaning: "The user and the user's groups are not in the ACL of the queue or of any of its parent queues.",
        user_can: "Use a queue that you may submit to, or ask an admin for access.",
        admin_can: "Add the user or a group to the queue's acl_submit_applications (Capacity) or aclSubmitApps (Fair).",
        patterns: &[fatal("cannot submit applications to queue"), fatal("does not have permission to submit")],
        specific_advice: queue_setting,
        examples: &[
            "org.apache.hadoop.security.AccessControlException: User bob cannot submit applications to queue root.finance",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "queue.stopped",
        headline: "its queue is stopped",
        meaning: "A stopped or draining queue lets its applications finish, but accepts no new ones.",
        blame: Blame::Operator,
        retry: Retry::Maybe,
        user_can: "Use another queue, or wait until this one is started.",
        admin_can: "Set the queue's state to RUNNING and refresh the queues.",
        patterns: &[fatal("is STOPPED. Cannot accept submission"), fatal("is DRAINING. Cannot accept submission")],
        specific_advice: queue_setting,
        examples: &[
            "Queue root.legacy is STOPPED. Cannot accept submission of application: application_1798200023682_0036",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "queue.max-applications",
        headline: "its queue already had the maximum number of applications",
        meaning: "The limit counts both running and pending applications. A queue with no capacity has a limit of zero.",
        blame: Blame::Operator,
        retry: Retry::Yes,
        user_can: "Submit the job again when some applications have ended, or use another queue.",
        admin_can: "Raise the queue's maximum-applications, or its capacity.",
        patterns: &[fatal("already has…cannot accept submission"), fatal("Maximum system application limit reached")],
        examples: &[
            "Queue root.etl already has 2 applications from user bob cannot accept submission of application: application_1798200023682_0003",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "queue.am-limit",
        headline: "its queue has reached its AM resource limit",
        meaning: "The application has not failed. It stays in ACCEPTED until another application in the queue ends, or until a client kills it.",
        blame: Blame::Operator,
        retry: Retry::Yes,
        user_can: "Run yarn-why on the application. It lists the applications that use the AM resources.",
        admin_can: "Raise the queue's maximum-am-resource-percent (Capacity) or maxAMShare (Fair).",
        patterns: &[
            symptom("AM resource limit exceeded"),
            symptom("exceeds maximum AM resource allowed"),
            symptom("exceeds amLimit"),
            symptom("exceeds userAmLimit"),
            hint("maximum-am-resource-percent is insufficient"),
        ],
        is_waiting: true,
        examples: &[
            "Application is added to the scheduler and is not yet activated. Queue's AM resource limit exceeded.",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "queue.no-nodes",
        headline: "the cluster or partition has no usable node",
        meaning: "No healthy NodeManager is registered there, so no container can start.",
        blame: Blame::Operator,
        retry: Retry::Maybe,
        user_can: "Run 'yarn-capacity --nodes' to see the nodes' states.",
        admin_can: "Start the NodeManagers, or fix the problems in their health reports.",
        patterns: &[
            symptom("as cluster resource is empty"),
            symptom("Partition Resource = <memory:0,"),
            hint("from cluster with 0 NodeManagers"),
        ],
        refines: &["queue.am-limit"],
        is_waiting: true,
        examples: &[
            "Application is added to the scheduler and is not yet activated. Skipping AM assignment as cluster resource is empty.",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "request.over-maximum",
        headline: "it requested a container that is larger than the maximum allocation",
        meaning: "A container cannot be larger than yarn.scheduler.maximum-allocation-mb and -vcores, the queue's own maximum allocation, or the largest node.",
        user_can: "Request less memory or fewer vcores per container, including overhead. yarn-fit shows what fits.",
        admin_can: "Raise yarn.scheduler.maximum-allocation-mb or -vcores, if the nodes are large enough.",
        patterns: &[
            fatal("greater than maximum allowed allocation"),
            fatal("max configured, requested"),
            fatal("is above the max threshold"),
            fatal("is more than the supported max container"),
            fatal("is more than the max supported"),
            fatal("The cluster does not have the requested resources for the"),
            fatal("exceeds the maximum number of virtual cores"),
            root("Invalid resource request…maximum allowed allocation"),
        ],
        specific_advice: compare_with_maximum,
        examples: &[
            "Invalid resource request, requested memory < 0, or requested memory > max configured, requestedMemory=9216, maxMemory=8192",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "request.invalid-label",
        headline: "it requested a node label that its queue cannot access",
        meaning: "The label does not exist, node labels are disabled, or the label is not in the queue's accessible-node-labels.",
        user_can: "Remove the label from the request, or use a queue that can access it.",
        admin_can: "Add the label to the queue's accessible-node-labels, and give the queue a capacity for it.",
        patterns: &[
            fatal("InvalidLabelResourceRequestException"),
            fatal("doesn't have permission to access all labels"),
        ],
        examples: &[
            "Invalid resource request, queue=etl doesn't have permission to access all labels in resource request.",
        ],
        ..EXTERNAL
    },
];

fn queue_setting(context: &FailureContext) -> Option<Advice> {
    let setting = context.setting_name(Setting::Queue)?;
    Some(Advice::new(format!("The queue is set with {setting}.")))
}

fn compare_with_maximum(context: &FailureContext) -> Option<Advice> {
    let number_after_any = |phrases: &[&str]| phrases.iter().find_map(|phrase| context.number_after(phrase));
    let limit = number_after_any(&[
        "maximum allowed allocation=<memory:",
        "Maximum allowed allocation=<memory:",
        "maxMemory=",
        "max threshold (",
        "maxContainerCapability:<memory:",
    ])?;
    let requested = number_after_any(&["Requested resource=<memory:", "requestedMemory=", "ResourceRequest: <memory:"]);
    let advice = match requested {
        Some(requested) if requested <= limit => {
            Advice::new("The memory fits, so request fewer vcores or other resources.")
        }
        Some(requested) => Advice::new(format!("It requested {requested} MB, and the maximum is {limit} MB."))
            .with_number("limit_mb", limit)
            .with_number("requested_mb", requested),
        None => Advice::new(format!("The maximum is {limit} MB, for heap and overhead together."))
            .with_number("limit_mb", limit),
    };
    Some(advice)
}
