//! Faults of the node that a container ran on.

use super::words::*;

#[rustfmt::skip]
pub const LOST_NODE: Cause = Cause {
    id: "node.lost",
    headline: "the ResourceManager lost the node that it ran on",
    meaning: "The node left the cluster and its containers were written off (-100). YARN uses the same words for a crash, a reclaimed spot instance, a decommissioning and a node that turned unhealthy.",
    blame: Blame::Platform,
    retry: Retry::Yes,
    seat: Seat::Node,
    user_can: "Run it again, and allow more than one attempt.",
    admin_can: "Read the end of the NodeManager's log and the system's. Keep application masters off spot nodes with a node label.",
    signs: &[root("released on a *lost* node"), root("released on a lost node"), root("ran on unusable node"), root("node state LOST"), root("Node Transitioned from RUNNING to LOST")],
    codes: &[code(-7111, Root), code(-100, Hint)],
    examples: &["exited with  exitCode: -100\nFailing this attempt.Diagnostics: Container released on a *lost* node"],
    ..USUAL
};

#[rustfmt::skip]
pub const CAUSES: &[Cause] = &[
    LOST_NODE,
    Cause {
        id: "node.decommissioned",
        headline: "the node that it ran on was taken out of service",
        meaning: "An admin or an autoscaler removed the node while the container ran. The text is that of a lost node; the node's state tells them apart.",
        blame: Blame::Operator,
        retry: Retry::Yes,
        seat: Seat::Node,
        user_can: "Run it again, and allow more than one attempt.",
        admin_can: "Decommission with 'yarn rmadmin -refreshNodes -g SECONDS', which lets containers finish.",
        signs: &[root("node state DECOMMISSIONED"), root("as it is now DECOMMISSIONED"), root(" to DECOMMISSIONED"), root("Executor decommission"), root("due to node decommission")],
        codes: &[may_exit(-100)],
        narrows: &["node.lost"],
        examples: &["Container released on a *lost* node\nDeactivating Node worker3:8041 as it is now DECOMMISSIONED"],
        ..USUAL
    },
    Cause {
        id: "node.disks-unhealthy",
        headline: "the NodeManager declared its disks bad",
        meaning: "A directory counts as bad when it fails, or is fuller than max-disk-utilization-per-disk-percentage (90). With too few good ones the node turns unhealthy and loses its containers.",
        blame: Blame::Operator,
        retry: Retry::Maybe,
        seat: Seat::Node,
        user_can: "Run it again. If the job itself fills the disk, spread its shuffle and cache over more nodes, or log less.",
        admin_can: "Free space in yarn.nodemanager.local-dirs and log-dirs on that node, or replace the disk.",
        signs: &[
            grave("-dirs are bad"), grave("-dirs turned bad"), grave("-dirs usable space is below"), grave("-dirs have errors"),
            grave("Most of the disks failed"), root("used space above threshold of"), grave("NODE_DISKS_FAILED"),
        ],
        codes: &[code(-101, Grave), may_exit(-100)],
        narrows: &["node.lost", "node.unhealthy", "node.no-space", "queue.no-nodes"],
        examples: &["1/1 local-dirs usable space is below configured utilization percentage/no more usable space [ /var/lib/hadoop-yarn/local : used space above threshold of 90.0% ]"],
        ..USUAL
    },
    Cause {
        id: "node.unhealthy",
        headline: "the node that it ran on failed its health check",
        meaning: "The node's health script reported an error, so the ResourceManager took its containers away.",
        blame: Blame::Operator,
        retry: Retry::Yes,
        seat: Seat::Node,
        user_can: "Run it again.",
        admin_can: "Act on the health report, which 'yarn-capacity --nodes' shows.",
        signs: &[root("node state UNHEALTHY")],
        codes: &[may_exit(-100)],
        narrows: &["node.lost"],
        examples: &["Container released on a *lost* node\nworker3:8041 node state UNHEALTHY: ERROR no route to the NameNode"],
        ..USUAL
    },
    Cause {
        id: "node.no-space",
        headline: "a local disk was full",
        meaning: "A write to the node's own disk failed. Shuffle files, spills, caches and logs of all its containers share that space.",
        blame: Blame::Operator,
        retry: Retry::Maybe,
        seat: Seat::Either,
        user_can: "Spill less: use more partitions, look for a skewed key, and keep temporary files out of /tmp.",
        admin_can: "Free or add space (and inodes) under yarn.nodemanager.local-dirs.",
        signs: &[
            grave("No space left on device"), grave("There is not enough space on the disk"), root("Disk quota exceeded"),
            root("Could not find any valid local directory for"), root("No space available in any of the local directories"),
        ],
        codes: &[code(198, Root).of(Framework::PaiRuntime)],
        examples: &["java.io.IOException: No space left on device", "OSError: [Errno 28] No space left on device"],
        ..USUAL
    },
    Cause {
        id: "node.open-files",
        headline: "a process had too many files open",
        meaning: "It reached the limit on file descriptors, which sockets count against too.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        seat: Seat::Either,
        user_can: "Close streams and connections, and write fewer partitions from one task.",
        admin_can: "Raise nofile (ulimit -n) for the NodeManager, whose containers inherit it.",
        signs: &[root("Too many open files")],
        examples: &["java.io.FileNotFoundException: /data/1/shuffle_0_3_0.data (Too many open files)"],
        ..USUAL
    },
    Cause {
        id: "node.nodemanager-fault",
        headline: "the NodeManager itself failed to run the container",
        meaning: "Its state store, cgroups, resource handlers or container-executor broke. The job's code had no part in it.",
        blame: Blame::Platform,
        retry: Retry::Maybe,
        seat: Seat::Node,
        user_can: "Run it again, and give an admin the node's name.",
        admin_can: "Search that NodeManager's log for the container's ID.",
        signs: &[
            grave("ResourceHandlerChain.preStart() failed"), root("ResourceHandlerException"),
            root("leveldb.DBException"), root("NativeDB$DBException"), root("Unable to store application"), root("Unable to update store"),
            root("Failed to create cgroup"), root("Cannot create yarn cgroup"), root("Failed to bootstrap configured resource"), root("Failed to initialize container executor"), root("Not able to enforce cpu weights"), root("Can't open file…cgroup"), root("Unable to write to…cgroup"),
            root("Linux Container Executor reached unrecoverable exception"), root("container-executor binary should"),
            root("Can't get group information for"), root("Configuration file…container-executor.cfg not found"),
            root("NMNotYetReadyException"), root("Rejecting new containers as NodeManager"),
            symptom("Could not reacquire container"), symptom("Unable to recover container"),
        ],
        codes: &[code(154, Hint)],
        narrows: &["localize.permission-denied"],
        examples: &["exitCode: -1\nFailing this attempt.Diagnostics: ResourceHandlerChain.preStart() failed!"],
        ..USUAL
    },
    Cause {
        id: "network.port-in-use",
        headline: "a port that it needed was taken",
        meaning: "A service could not bind its address. Fixed ports collide when two containers share a node.",
        retry: Retry::Maybe,
        seat: Seat::Either,
        user_can: "Use port 0 or a range of ports.",
        signs: &[
            root("Address already in use").unless(BINDS_AGAIN), root("java.net.BindException").unless(BINDS_AGAIN),
            root("Port in use: "), root("on any port in port range"), root("PORT_CONFLICT"),
        ],
        codes: &[code(-210, Root)],
        tailor: |scene| match scene.framework {
            Framework::Spark => Tip::text("Leave the port unset, or raise spark.port.maxRetries to 100.".into()),
            Framework::Flink => Tip::text("Set rest.bind-port to a range, such as 50100-50200.".into()),
            _ => None,
        },
        examples: &["Exception in thread \"main\" java.net.BindException: Address already in use", "OSError: [Errno 98] Address already in use"],
        ..USUAL
    },
    Cause {
        id: "network.unknown-host",
        headline: "a host name did not resolve",
        meaning: "DNS or /etc/hosts on that node does not know the name. The name of an HDFS nameservice fails in the same way where hdfs-site.xml is missing.",
        blame: Blame::Operator,
        seat: Seat::Either,
        user_can: "Check the spelling, and that the job has the cluster's configuration files.",
        admin_can: "Make the name resolve on every node.",
        signs: &[
            root("UnknownHostException"), root("UnresolvedAddressException"), root("Name or service not known"),
            root("Temporary failure in name resolution"), root("nodename nor servname provided"), root("Could not resolve host"),
        ],
        narrows: &["network.connect-failed"],
        tailor: |scene| Tip::text(format!("Try 'getent hosts {}' on the node.", scene.name_after("UnknownHostException: ").filter(|name| !name.contains("Exception") && *name != "Invalid")?)),
        examples: &["java.net.UnknownHostException: warehouse", "socket.gaierror: [Errno -2] Name or service not known"],
        ..USUAL
    },
    Cause {
        id: "network.connect-failed",
        headline: "a connection to another process failed",
        meaning: "Nothing listened at the address, or it could not be reached. If the other side was this job's driver or a worker, its death is the real cause.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        seat: Seat::Either,
        user_can: "Check that the service is up and the address is right. 0.0.0.0 or localhost there means that the cluster's configuration was not loaded, or that a host's name resolves to loopback.",
        admin_can: "Check the firewall between the nodes and that address.",
        signs: &[
            symptom("Connection refused"), symptom("ConnectionRefused"), symptom("java.net.ConnectException"), symptom("NoRouteToHostException"),
            symptom("No route to host"), symptom("Network is unreachable"), symptom("ConnectTimeoutException"), symptom("connect timed out"),
            symptom("Connection timed out"), symptom("Failed to connect to driver"), symptom("Communications link failure"),
            hint("Retrying connect to server: …Already tried 9 time"), hint("Retrying connect to server: 0.0.0.0"), hint("IOException: Failed to connect to"),
        ],
        examples: &["java.net.ConnectException: Call From worker1/10.0.0.1 to 0.0.0.0:8030 failed on connection exception: java.net.ConnectException: Connection refused"],
        ..USUAL
    },
];

/// Spark tries the next port by itself. An address that the host lacks is no taken port.
const BINDS_AGAIN: &[&str] = &[
    "Attempting port",
    "AbstractLifeCycle: FAILED",
    "on a random free port",
    "Cannot assign requested address",
    "Can't assign requested address",
];
