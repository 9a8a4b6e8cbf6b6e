//! The catalogue entries of the findings about a scheduler's file and about drained nodes.

use yarn_config::check::{Check, catalogue};

use super::catalogue::Explanation;

pub static LAST_ATTEMPT: Check = Check {
    id: "drain.last-attempt",
    meaning: "An application would lose its AM in its last attempt. YARN does not count the loss of a node, unless the \
        application is allowed only one attempt. Spark and MapReduce do count it, and delete their staging files when \
        their last attempt is stopped.",
    advice: "Decommission gracefully with yarn rmadmin -refreshNodes -g SECONDS -server, so that the application can end first.",
};

pub static NO_ROOM: Check = Check {
    id: "drain.no-room",
    meaning: "The containers of the drained nodes do not all fit on the other nodes within their queues' limits. They \
        wait until other containers end.",
    advice: "Drain fewer nodes at a time, add nodes first, or wait until the cluster is less busy.",
};

pub static EMPTY_PARTITION: Check = Check {
    id: "drain.empty-partition",
    meaning: "No usable node would be left with a label, or without one. Requests for that partition wait forever.",
    advice: "Keep one of the nodes, or first give its label to another node.",
};

pub static CONTAINER_TOO_LARGE: Check = Check {
    id: "drain.container-too-large",
    meaning: "The largest nodes would be gone, and with them the space for the largest containers. The ResourceManager \
        rejects a request that is larger than every node.",
    advice: "Keep one of the large nodes, or have the applications ask for smaller containers.",
};

pub fn all() -> impl Iterator<Item = &'static Check> {
    catalogue::ALL.iter().copied().chain([&LAST_ATTEMPT, &NO_ROOM, &EMPTY_PARTITION, &CONTAINER_TOO_LARGE])
}

pub fn explanations() -> impl Iterator<Item = Explanation> {
    all().map(|check| Explanation::new(check.id, [check.meaning, "", check.advice]))
}
