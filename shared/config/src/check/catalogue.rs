//! The catalogue entries of the checks.

use super::problem::Check;

pub static MALFORMED_XML: Check = Check {
    id: "config.malformed-xml",
    meaning: "Hadoop cannot parse the file, or a file that it includes. The Fair Scheduler logs the error and \
        keeps its old queues. The next start of the ResourceManager fails.",
    advice: "Correct the XML at that place.",
};

pub static STORE_IN_USE: Check = Check {
    id: "config.store-in-use",
    meaning: "The Capacity Scheduler keeps its configuration in a store. It refuses refreshQueues, and does not \
        read the file again.",
    advice: "Apply the same changes with yarn schedulerconf, or in the cluster's queue manager.",
};

pub static BAD_VALUE: Check = Check {
    id: "config.bad-value",
    meaning: "A value is not of the setting's type. Hadoop refuses a number that does not parse, and takes the \
        default for a boolean that is neither true nor false.",
    advice: "Write a plain number without a unit or a percent sign, or true or false.",
};

pub static OUT_OF_RANGE: Check = Check {
    id: "config.out-of-range",
    meaning: "A number is outside the range in which the setting has a meaning. Hadoop refuses some of these, and \
        applies others as they are.",
    advice: "Write a value within the range.",
};

pub static UNRESOLVED_VARIABLE: Check = Check {
    id: "config.unresolved-variable",
    meaning: "A value has a ${variable} that neither this file nor the ResourceManager's settings define. Unless \
        the ResourceManager's environment or JVM defines it, Hadoop reads the text as it is.",
    advice: "If the file is a template, render it first. Otherwise define the variable.",
};

pub static UNKNOWN_KEY: Check = Check {
    id: "config.unknown-key",
    meaning: "Hadoop does not have this setting, and ignores it without an error. A vendor's build may have it.",
    advice: "Correct the name, or remove the setting.",
};

pub static UNKNOWN_QUEUE: Check = Check {
    id: "config.unknown-queue",
    meaning: "A setting names a queue that the file does not declare, so Hadoop ignores it. Paths start with root, \
        and their case matters.",
    advice: "Correct the path, add the queue to its parent's list of queues, or remove the setting.",
};

pub static UNSUPPORTED: Check = Check {
    id: "config.unsupported",
    meaning: "The setting or this form of its value needs a later Hadoop release.",
    advice: "Remove it, or write it in a form that this release has.",
};

pub static NO_EFFECT: Check = Check {
    id: "config.no-effect",
    meaning: "Hadoop ignores the setting in this place. For example, a leaf queue does not inherit \
        user-limit-factor from its parent.",
    advice: "Move the setting to the queues that it is meant for, or remove it.",
};

pub static TEMPLATE_NEEDED: Check = Check {
    id: "template.setting-on-parent",
    meaning: "A setting for leaf queues is on a parent that creates its leaves on first use. Those leaves take \
        their settings only from the parent's template.",
    advice: "If the created queues should have the setting, move it into the template.",
};

pub static DUPLICATE: Check = Check {
    id: "config.duplicate",
    meaning: "A setting or a queue appears twice. The later value wins, unless the earlier one is final.",
    advice: "Keep only one of them.",
};

pub static UNKNOWN_CLASS: Check = Check {
    id: "config.unknown-class",
    meaning: "A setting names a Java class that Hadoop does not ship. The ResourceManager fails unless the class \
        is on its class path. It loads the resource calculator only when it starts, so a refresh does not reveal a \
        wrong one.",
    advice: "Correct the name, or make sure that every ResourceManager has the class.",
};

pub static UNKNOWN_POLICY: Check = Check {
    id: "config.unknown-policy",
    meaning: "A queue names an ordering, scheduling, auto-creation or multi-node policy that does not exist. Leaf \
        queues and parent queues have different ordering policies.",
    advice: "Name a policy that this kind of queue has.",
};

pub static NEEDS_RESTART: Check = Check {
    id: "config.needs-restart",
    meaning: "A refresh accepts the new value and keeps the old one. The value takes effect at the next restart or \
        failover.",
    advice: "Plan a restart of the ResourceManager.",
};

pub static QUEUE_TREE: Check = Check {
    id: "config.queue-tree",
    meaning: "The queues do not form a tree that the scheduler accepts. For example, root has no children, a \
        parent is reservable, a name is blank or has a dot, or two leaves have one name on a release before 3.3.",
    advice: "Rename or move the queue.",
};

pub static CAPACITY_SUM: Check = Check {
    id: "config.capacity-sum",
    meaning: "In each partition, the percentages of a parent's children must add up to 100, within 0.05. Under a \
        parent with 0% they must add up to 0. Absolute capacities of children must fit in their parent's.",
    advice: "Change the capacities of the siblings together.",
};

pub static MIXED_MODES: Check = Check {
    id: "config.mixed-modes",
    meaning: "Percentages, weights and absolute amounts cannot be mixed among siblings or among the labels of one \
        queue. An absolute parent needs absolute children, and the reverse. From Hadoop 3.4 on, \
        legacy-queue-mode.enabled=false lifts these rules.",
    advice: "Write all of these capacities in one form.",
};

pub static NO_CAPACITY: Check = Check {
    id: "config.no-capacity",
    meaning: "A queue has no capacity, so it has no guarantee. Releases before 3.1 refuse it. In a labelled \
        partition, a queue has a guarantee only if all its parents have a capacity for that label.",
    advice: "Set the capacity, or write 0 if that is meant.",
};

pub static MAXIMUM_BELOW_CAPACITY: Check = Check {
    id: "config.maximum-below-capacity",
    meaning: "A queue's maximum is below its guarantee, or an absolute maximum is above the parent's. Depending on \
        the release and the form of the values, Hadoop refuses the file or lets one value override the other.",
    advice: "Raise the maximum, or lower the guarantee.",
};

pub static BEYOND_CLUSTER: Check = Check {
    id: "config.beyond-cluster",
    meaning: "The absolute capacities add up to more than the nodes have. The scheduler scales all of them down in \
        proportion.",
    advice: "Lower the capacities, unless the cluster is about to grow.",
};

pub static PERCENT_FOR_FRACTION: Check = Check {
    id: "config.percent-for-fraction",
    meaning: "maximum-am-resource-percent and maxAMShare are fractions from 0 to 1. The Capacity Scheduler reads \
        20 as 2,000%, and the Fair Scheduler as 100%. AMs can then fill the queue, so that no application gets a \
        worker.",
    advice: "Divide the value by 100.",
};

pub static QUEUE_STATE: Check = Check {
    id: "config.queue-state",
    meaning: "A queue's state must be RUNNING or STOPPED, and a queue below a stopped one cannot be RUNNING. \
        Deleting the line that stopped a queue does not start it again.",
    advice: "Write RUNNING or STOPPED, and start the parent together with its children.",
};

pub static QUEUE_REMOVED: Check = Check {
    id: "config.queue-removed",
    meaning: "A refresh removes, renames or moves a queue only if it is stopped. If the same file stops and \
        removes a busy queue, the queue vanishes while its applications still run.",
    advice: "Set the queue's state to STOPPED and refresh. Remove it once its applications have ended.",
};

pub static QUEUE_CONVERTED: Check = Check {
    id: "config.queue-converted",
    meaning: "A refresh turns a leaf into a parent only if it is stopped, or under the Fair Scheduler once it is \
        empty. It never turns auto-create-child-queue on or off for an existing parent.",
    advice: "Stop the queue and refresh first, or create a queue with another name.",
};

pub static MAXIMUM_ALLOCATION: Check = Check {
    id: "config.maximum-allocation",
    meaning: "A queue's largest container may not exceed the cluster's. The cluster's minimum allocation must be \
        positive, and at most its maximum.",
    advice: "Lower the queue's value, or raise the cluster's in yarn-site.xml.",
};

pub static ALLOCATION_SHRINKS: Check = Check {
    id: "config.allocation-shrinks",
    meaning: "A refresh cannot make a leaf queue's largest container smaller, because running applications were \
        told the old size. That includes yarn.scheduler.maximum-allocation-mb, if the scheduler's file sets it.",
    advice: "Keep the old value, or apply the file with a restart.",
};

pub static LIFETIME: Check = Check {
    id: "config.lifetime",
    meaning: "A queue's default application lifetime may not exceed its maximum lifetime, which it may inherit.",
    advice: "Lower default-application-lifetime, or raise maximum-application-lifetime.",
};

pub static LABELS: Check = Check {
    id: "config.labels",
    meaning: "A queue may use only node labels that its parent may use, and its default label must be one of its \
        own. Hadoop accepts a label that does not exist, and rejects the requests for it.",
    advice: "Add the label to accessible-node-labels of the queue and its parents, and to the cluster.",
};

pub static USER_WEIGHT: Check = Check {
    id: "config.user-weight",
    meaning: "A user's weight must be between 0 and 100 divided by the leaf's minimum-user-limit-percent. Leaves \
        inherit weights from their parents.",
    advice: "Lower the weight, or lower minimum-user-limit-percent.",
};

pub static MAPPING_SYNTAX: Check = Check {
    id: "config.mapping-syntax",
    meaning: "A queue mapping, the list of placement rules or a workflow priority cannot be parsed.",
    advice: "Write u:USER:QUEUE or g:GROUP:QUEUE. A JSON rule needs a known type, matches and a known policy.",
};

pub static MAPPING_TARGET: Check = Check {
    id: "config.mapping-target",
    meaning: "A mapping must lead to exactly one leaf queue, or to a parent that creates queues.",
    advice: "Name an existing leaf queue.",
};

pub static TEMPLATE: Check = Check {
    id: "config.template",
    meaning: "The leaf-queue-template of a parent does not fit that parent, or the created queues exceed a \
        guarantee that they may not exceed.",
    advice: "Write the template's capacity in the same form as the parent's, and within it.",
};

pub static ACL_SYNTAX: Check = Check {
    id: "config.acl-syntax",
    meaning: "In an ACL, the first space separates the users from the groups. Each entry of \
        acl_application_max_priority needs a user or a group, and max_priority.",
    advice: "Write the list on one line as user,user group,group, with no space after a comma.",
};

pub static ACL_NOT_ENFORCED: Check = Check {
    id: "config.acl-not-enforced",
    meaning: "Whoever may submit to or administer a parent queue may submit to all queues below it. Both ACLs of \
        root admit everyone by default.",
    advice: "Restrict both ACLs of root and of the other parents.",
};

pub static BAD_AMOUNT: Check = Check {
    id: "config.bad-amount",
    meaning: "The Fair Scheduler cannot read an amount of resources. It needs both memory and vcores, and knows no \
        unit for memory but mb.",
    advice: "Write the amount like 4096 mb, 4 vcores.",
};

pub static POLICY_CONFLICT: Check = Check {
    id: "config.policy-conflict",
    meaning: "Under the Fair Scheduler, fifo is only for leaf queues and cannot be the default, and a queue with \
        drf cannot be below one with fair. The scheduler does not create a queue that breaks these rules.",
    advice: "Give the parent the policy drf.",
};

pub static LEAF_ONLY: Check = Check {
    id: "config.leaf-only",
    meaning: "The Fair Scheduler refuses a reservation or, from Hadoop 3.2 on, maxAMShare on a parent queue.",
    advice: "Move the element to the leaf queues, or use queueMaxAMShareDefault.",
};

pub static PLACEMENT_POLICY: Check = Check {
    id: "config.placement-policy",
    meaning: "Every rule of queuePlacementPolicy needs a known name. The last rule must always place or reject the \
        application, and no earlier rule may do so.",
    advice: "End the list with the rule default or reject, and give the rules before it create=\"false\".",
};

pub static ALL: &[&Check] = &[
    &MALFORMED_XML,
    &STORE_IN_USE,
    &BAD_VALUE,
    &OUT_OF_RANGE,
    &UNRESOLVED_VARIABLE,
    &UNKNOWN_KEY,
    &UNKNOWN_QUEUE,
    &UNSUPPORTED,
    &NO_EFFECT,
    &TEMPLATE_NEEDED,
    &DUPLICATE,
    &UNKNOWN_CLASS,
    &UNKNOWN_POLICY,
    &NEEDS_RESTART,
    &QUEUE_TREE,
    &CAPACITY_SUM,
    &MIXED_MODES,
    &NO_CAPACITY,
    &MAXIMUM_BELOW_CAPACITY,
    &BEYOND_CLUSTER,
    &PERCENT_FOR_FRACTION,
    &QUEUE_STATE,
    &QUEUE_REMOVED,
    &QUEUE_CONVERTED,
    &MAXIMUM_ALLOCATION,
    &ALLOCATION_SHRINKS,
    &LIFETIME,
    &LABELS,
    &USER_WEIGHT,
    &MAPPING_SYNTAX,
    &MAPPING_TARGET,
    &TEMPLATE,
    &ACL_SYNTAX,
    &ACL_NOT_ENFORCED,
    &BAD_AMOUNT,
    &POLICY_CONFLICT,
    &LEAF_ONLY,
    &PLACEMENT_POLICY,
];
