//! Causes in reading and writing data: HDFS and the shuffle.

use super::prelude::*;

/// The defaults of these causes, none of which depends on the node that the job runs on.
const EXTERNAL: Cause = Cause { fault_domain: FaultDomain::External, ..Cause::DEFAULTS };

pub const CAUSES: &[Cause] = &[
    Cause {
        id: "shuffle.fetch-failed",
        headline: "shuffle data could not be fetched",
        meaning: "The executor or node that had the data had failed, was overloaded, or could not be reached. The reason for that is the real cause.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        user_can: "Look for the first worker that was lost before this error. More partitions make the shuffle blocks smaller.",
        admin_can: "Check the NodeManager on the host that the message names. The shuffle service uses its heap.",
        patterns: &[
            symptom("FetchFailedException"),
            symptom("FetchFailed("),
            symptom("Missing an output location for shuffle"),
            symptom("Exceeded MAX_FAILED_UNIQUE_FETCHES"),
            symptom("error in shuffle in "),
            symptom("Too Many fetch failures"),
            symptom("Too many fetch failures"),
            symptom("Too many fetch-failures"),
            symptom("Shuffle failed with too many fetch"),
        ],
        refines: &["network.connect-failed"],
        examples: &[
            "org.apache.spark.shuffle.FetchFailedException: Failed to connect to worker3:7337\nCaused by: java.net.ConnectException: Connection refused",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "hdfs.safe-mode",
        headline: "HDFS was in safe mode and accepted no writes",
        meaning: "The NameNode is read-only while it starts, while blocks are missing, and when its own disk is nearly full.",
        blame: Blame::Operator,
        retry: Retry::Maybe,
        user_can: "Run 'hdfs dfsadmin -safemode wait', and then run the job again.",
        admin_can: "Fix the problem that the message describes before you leave safe mode.",
        patterns: &[fatal("SafeModeException"), fatal("Name node is in safe mode")],
        examples: &["SafeModeException: Cannot create directory /user/alice/.staging. Name node is in safe mode."],
        ..EXTERNAL
    },
    Cause {
        id: "hdfs.quota",
        headline: "an HDFS directory is over its quota",
        meaning: "The space quota counts every replica, and a whole block for each open file. The name quota counts files and directories.",
        user_can: "Check the usage with 'hdfs dfs -count -q -h DIR'. Delete files, including those in .Trash and .staging.",
        admin_can: "Raise the quota with 'hdfs dfsadmin -setSpaceQuota' or '-setQuota'.",
        patterns: &[
            fatal("SQuotaExceededException"),
            fatal("QuotaByStorageTypeExceededException"),
            fatal("The DiskSpace quota of"),
            fatal("The NameSpace quota"),
        ],
        examples: &[
            "NSQuotaExceededException: The NameSpace quota (directories and files) of directory /user/alice is exceeded: quota=100 file count=101",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "hdfs.permission",
        headline: "HDFS denied the job's user access to a path",
        meaning: "The path's owner, mode or ACL does not allow this access. If the user has no home directory, writing the staging files fails with this error on /user.",
        user_can: "Use a path that you own, or ask the path's owner for access.",
        admin_can: "Create /user/NAME for a new user, or grant the access.",
        patterns: &[
            root("Permission denied: user="),
            root("Permission denied. user="),
            root("Permission denied by sticky bit"),
            root("RangerAccessControlException"),
            root("AccessControlException: Permission denied"),
            root("The ownership on the staging directory"),
        ],
        specific_advice: required_access,
        examples: &[
            "org.apache.hadoop.security.AccessControlException: Permission denied: user=alice, access=WRITE, inode=\"/user\":hdfs:hadoop:drwxr-xr-x",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "hdfs.input-missing",
        headline: "an input path does not exist",
        meaning: "The path is wrong, its data has not arrived yet, or it was replaced while the job was running. A path without a scheme is on the default file system. A file: path must exist on every node.",
        user_can: "Check the path in the message with 'hdfs dfs -ls'.",
        patterns: &[
            root("Input path does not exist"),
            root("Input Pattern…matches 0 files"),
            root("Path does not exist: "),
            root("PATH_NOT_FOUND"),
            root("InvalidInputException"),
            root("File does not exist: ").unless(&[
                "LeaseExpired",
                "does not have any open files",
                "Lease.",
                "Job Finished in",
            ]),
            root("FileNotFoundException: File…does not exist").unless(&["LeaseExpired", "Job Finished in"]),
            root("FileNotFoundException: No such file or directory: s3"),
        ],
        examples: &[
            "org.apache.hadoop.mapred.InvalidInputException: Input path does not exist: file:/srv/data/orders/2026-12-24",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "hdfs.output-exists",
        headline: "the output path already exists",
        meaning: "Hadoop does not overwrite output. In a second attempt, the first attempt may have created the path. The failure of the first attempt is then the real cause.",
        user_can: "Delete the path, write to a new one, or use the overwrite mode.",
        patterns: &[
            root("Output directory…already exists"),
            root("mapred.FileAlreadyExistsException"),
            root("PATH_ALREADY_EXISTS"),
            root("AnalysisException: …path…already exists"),
            root("File or directory already exists"),
            symptom("fs.FileAlreadyExistsException"),
        ],
        can_follow_failed_attempt: true,
        examples: &[
            "org.apache.hadoop.mapred.FileAlreadyExistsException: Output directory file:/srv/data/reports already exists",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "hdfs.missing-block",
        headline: "a block of a file could not be read from any DataNode",
        meaning: "Every replica is lost, corrupt, or on a DataNode that this node cannot reach.",
        blame: Blame::Platform,
        retry: Retry::Maybe,
        user_can: "Run 'hdfs fsck PATH -files -blocks -locations'. If the file is healthy, run the job again.",
        admin_can: "Restart the DataNodes, or restore the file.",
        patterns: &[root("BlockMissingException"), root("Could not obtain block"), symptom("No live nodes contain")],
        examples: &[
            "org.apache.hadoop.hdfs.BlockMissingException: Could not obtain block: BP-1:blk_1073741825_1001 file=/data/orders",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "hdfs.no-datanode",
        headline: "a block could not be written to any DataNode",
        meaning: "The DataNodes are down, full or overloaded, or the writer cannot reach them.",
        blame: Blame::Platform,
        retry: Retry::Maybe,
        user_can: "Run the job again later, with fewer files open at the same time.",
        admin_can: "Check the live DataNodes and their free space with 'hdfs dfsadmin -report'.",
        patterns: &[
            root("could only be replicated to"),
            root("could only be written to"),
            root("All datanodes…are bad"),
            root("Failed to replace a bad datanode"),
            symptom("Unable to create new block"),
            symptom("Could not get block locations"),
            symptom("does not have enough number of replicas"),
        ],
        examples: &[
            "File /user/alice/part-0 could only be replicated to 0 nodes instead of minReplication (=1).  There are 0 datanode(s) running",
        ],
        ..EXTERNAL
    },
];

fn required_access(context: &FailureContext) -> Option<Advice> {
    let user = context.word_after("user=")?;
    let access = context.word_after("access=")?;
    let path = context.word_after("inode=")?;
    Some(Advice::new(format!("{user} needs {access} access to {path}.")))
}
