//! Causes in the node that a container ran on, or in the network.

use super::prelude::*;

pub const LOST_NODE: Cause = Cause {
    id: "node.lost",
    headline: "the ResourceManager lost the node that it ran on",
    meaning: "The node left the cluster, and the ResourceManager released its containers (exit code -100). YARN shows the same message for a crash, a reclaimed spot instance, a decommissioned node and an unhealthy node.",
    blame: Blame::Platform,
    retry: Retry::Yes,
    fault_domain: FaultDomain::Node,
    user_can: "Run the job again, and allow more than one attempt.",
    admin_can: "Read the end of the NodeManager's log and of the system log. Use a node label to keep ApplicationMasters off spot nodes.",
    patterns: &[
        root("released on a *lost* node"),
        root("released on a lost node"),
        root("ran on unusable node"),
        root("node state LOST"),
        root("Node Transitioned from RUNNING to LOST"),
    ],
    exit_codes: &[exit_code(-7111, Strength::Root), exit_code(-100, Strength::Hint)],
    examples: &["exited with  exitCode: -100\nFailing this attempt.Diagnostics: Container released on a *lost* node"],
    ..Cause::DEFAULTS
};

pub const CAUSES: &[Cause] = &[
    LOST_NODE,
    Cause {
        id: "node.decommissioned",
        headline: "the node that it ran on was decommissioned",
        meaning: "An admin or an autoscaler removed the node while the container was running. YARN's message is the same as for a lost node. Only the node's state shows the difference.",
        blame: Blame::Operator,
        retry: Retry::Yes,
        fault_domain: FaultDomain::Node,
        user_can: "Run the job again, and allow more than one attempt.",
        admin_can: "Decommission with 'yarn rmadmin -refreshNodes -g SECONDS', which lets containers finish.",
        patterns: &[
            root("node state DECOMMISSIONED"),
            root("as it is now DECOMMISSIONED"),
            root(" to DECOMMISSIONED"),
            root("Executor decommission"),
            root("due to node decommission"),
        ],
        exit_codes: &[possible_exit_code(-100)],
        refines: &["node.lost"],
        examples: &["Container released on a *lost* node\nDeactivating Node worker3:8041 as it is now DECOMMISSIONED"],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "node.disks-unhealthy",
        headline: "the NodeManager marked its disks as bad",
        meaning: "A directory is marked as bad when it fails, or when it is fuller than max-disk-utilization-per-disk-percentage (90 by default). With too few good directories, the node becomes unhealthy and loses its containers.",
        blame: Blame::Operator,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::Node,
        user_can: "Run the job again. If the job itself fills the disk, spread its shuffle and cached data over more nodes, or log less.",
        admin_can: "Free space in yarn.nodemanager.local-dirs and log-dirs on that node, or replace the disk.",
        patterns: &[
            fatal("-dirs are bad"),
            fatal("-dirs turned bad"),
            fatal("-dirs usable space is below"),
            fatal("-dirs have errors"),
            fatal("Most of the disks failed"),
            root("used space above threshold of"),
            fatal("NODE_DISKS_FAILED"),
        ],
        exit_codes: &[exit_code(-101, Strength::Fatal), possible_exit_code(-100)],
        refines: &["node.lost", "node.unhealthy", "node.no-space", "queue.no-nodes"],
        examples: &[
            "1/1 local-dirs usable space is below configured utilization percentage/no more usable space [ /var/lib/hadoop-yarn/local : used space above threshold of 90.0% ]",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "node.unhealthy",
        headline: "the node that it ran on failed its health check",
        meaning: "The node's health script reported an error, so the ResourceManager released its containers.",
        blame: Blame::Operator,
        retry: Retry::Yes,
        fault_domain: FaultDomain::Node,
        user_can: "Run the job again.",
        admin_can: "Fix the problem in the node's health report, which 'yarn-capacity --nodes' shows.",
        patterns: &[root("node state UNHEALTHY")],
        exit_codes: &[possible_exit_code(-100)],
        refines: &["node.lost"],
        examples: &[
            "Container released on a *lost* node\nworker3:8041 node state UNHEALTHY: ERROR no route to the NameNode",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "node.no-space",
        headline: "a local disk was full",
        meaning: "A write to the node's local disk failed. All containers on the node share that space for their shuffle files, spills, caches and logs.",
        blame: Blame::Operator,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Spill less data: use more partitions, look for a skewed key, and do not write temporary files to /tmp.",
        admin_can: "Free or add space (and inodes) under yarn.nodemanager.local-dirs.",
        patterns: &[
            fatal("No space left on device"),
            fatal("There is not enough space on the disk"),
            root("Disk quota exceeded"),
            root("Could not find any valid local directory for"),
            root("No space available in any of the local directories"),
        ],
        exit_codes: &[exit_code(198, Strength::Root).only_in(Framework::OpenPai)],
        examples: &["java.io.IOException: No space left on device", "OSError: [Errno 28] No space left on device"],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "node.open-files",
        headline: "a process had too many files open",
        meaning: "The process reached its limit on file descriptors. Sockets count towards this limit too.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Close streams and connections, and write fewer partitions from one task.",
        admin_can: "Raise nofile (ulimit -n) for the NodeManager, whose containers inherit it.",
        patterns: &[root("Too many open files")],
        examples: &["java.io.FileNotFoundException: /data/1/shuffle_0_3_0.data (Too many open files)"],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "node.nodemanager-fault",
        headline: "the NodeManager itself failed to run the container",
        meaning: "The NodeManager's state store, cgroups, resource handlers or container-executor failed. The job's code did not cause this.",
        blame: Blame::Platform,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::Node,
        user_can: "Run the job again, and report the node's name to an admin.",
        admin_can: "Search that NodeManager's log for the container's ID.",
        patterns: &[
            fatal("ResourceHandlerChain.preStart() failed"),
            root("ResourceHandlerException"),
            root("leveldb.DBException"),
            root("NativeDB$DBException"),
            root("Unable to store application"),
            root("Unable to update store"),
            root("Failed to create cgroup"),
            root("Cannot create yarn cgroup"),
            root("Failed to bootstrap configured resource"),
            root("Failed to initialize container executor"),
            root("Not able to enforce cpu weights"),
            root("Can't open file…cgroup"),
            root("Unable to write to…cgroup"),
            root("Linux Container Executor reached unrecoverable exception"),
            root("container-executor binary should"),
            root("Can't get group information for"),
            root("Configuration file…container-executor.cfg not found"),
            root("NMNotYetReadyException"),
            root("Rejecting new containers as NodeManager"),
            symptom("Could not reacquire container"),
            symptom("Unable to recover container"),
        ],
        exit_codes: &[exit_code(154, Strength::Hint)],
        refines: &["localize.permission-denied"],
        examples: &["exitCode: -1\nFailing this attempt.Diagnostics: ResourceHandlerChain.preStart() failed!"],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "network.port-in-use",
        headline: "a port that it needed was already in use",
        meaning: "A service could not bind to its address. Fixed ports conflict when two containers run on the same node.",
        retry: Retry::Maybe,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Use port 0 or a range of ports.",
        patterns: &[
            root("Address already in use").unless(NOT_A_PORT_CONFLICT),
            root("java.net.BindException").unless(NOT_A_PORT_CONFLICT),
            root("Port in use: "),
            root("on any port in port range"),
            root("PORT_CONFLICT"),
        ],
        exit_codes: &[exit_code(-210, Strength::Root)],
        specific_advice: use_other_port,
        examples: &[
            "Exception in thread \"main\" java.net.BindException: Address already in use",
            "OSError: [Errno 98] Address already in use",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "network.unknown-host",
        headline: "a host name did not resolve",
        meaning: "The name is not in DNS or in /etc/hosts on that node. The name of an HDFS nameservice fails in the same way if hdfs-site.xml is missing.",
        blame: Blame::Operator,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Check the spelling of the name, and check that the job has the cluster's configuration files.",
        admin_can: "Make the name resolve on every node.",
        patterns: &[
            root("UnknownHostException"),
            root("UnresolvedAddressException"),
            root("Name or service not known"),
            root("Temporary failure in name resolution"),
            root("nodename nor servname provided"),
            root("Could not resolve host"),
        ],
        refines: &["network.connect-failed"],
        specific_advice: check_host_name,
        examples: &[
            "java.net.UnknownHostException: warehouse",
            "socket.gaierror: [Errno -2] Name or service not known",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "network.connect-failed",
        headline: "a connection to another process failed",
        meaning: "No process was listening at the address, or the address could not be reached. If the other process was this job's driver or one of its workers, the failure of that process is the real cause.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Check that the service is running and that the address is correct. If the address is 0.0.0.0 or localhost, the cluster's configuration was not loaded, or a host name resolves to the loopback address.",
        admin_can: "Check the firewall between the nodes and that address.",
        patterns: &[
            symptom("Connection refused"),
            symptom("ConnectionRefused"),
            symptom("java.net.ConnectException"),
            symptom("NoRouteToHostException"),
            symptom("No route to host"),
            symptom("Network is unreachable"),
            symptom("ConnectTimeoutException"),
            symptom("connect timed out"),
            symptom("Connection timed out"),
            symptom("Failed to connect to driver"),
            symptom("Cannot receive any reply from"),
            symptom("Could not connect to the leading JobManager"),
            symptom("Communications link failure"),
            hint("Retrying connect to server: …Already tried 9 time"),
            hint("Retrying connect to server: 0.0.0.0"),
            hint("IOException: Failed to connect to"),
        ],
        examples: &[
            "java.net.ConnectException: Call From worker1/10.0.0.1 to 0.0.0.0:8030 failed on connection exception: java.net.ConnectException: Connection refused",
        ],
        ..Cause::DEFAULTS
    },
];

/// After these messages Spark tries the next port, or the problem is the address and not the port.
const NOT_A_PORT_CONFLICT: &[&str] = &[
    "Attempting port",
    "AbstractLifeCycle: FAILED",
    "on a random free port",
    "Cannot assign requested address",
    "Can't assign requested address",
];

fn use_other_port(context: &FailureContext) -> Option<Advice> {
    match context.framework {
        Framework::Spark => Some(Advice::new("Leave the port unset, or raise spark.port.maxRetries to 100.")),
        Framework::Flink => Some(Advice::new("Set rest.bind-port to a range, such as 50100-50200.")),
        _ => None,
    }
}

fn check_host_name(context: &FailureContext) -> Option<Advice> {
    let host = context.word_after("UnknownHostException: ")?;
    // The message may be another exception, or "Invalid host name: ...".
    if host.contains("Exception") || host == "Invalid" {
        return None;
    }
    Some(Advice::new(format!("Run 'getent hosts {host}' on the node.")))
}
