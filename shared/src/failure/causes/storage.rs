//! Reading and writing data: HDFS and the shuffle.

use super::words::*;

const REMOTE: Cause = Cause { seat: Seat::Elsewhere, ..USUAL };

#[rustfmt::skip]
pub const CAUSES: &[Cause] = &[
    Cause {
        id: "shuffle.fetch-failed",
        headline: "shuffle data could not be fetched",
        meaning: "The executor or node that held it had died, was too busy, or could not be reached. Why it did is the real cause.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        user_can: "Look for the first worker that was lost before this. More partitions make the blocks smaller.",
        admin_can: "Check the NodeManager on the host that the message names, whose heap serves the shuffle.",
        signs: &[
            symptom("FetchFailedException"), symptom("FetchFailed("), symptom("Missing an output location for shuffle"), symptom("Exceeded MAX_FAILED_UNIQUE_FETCHES"),
            symptom("error in shuffle in "), symptom("Too Many fetch failures"), symptom("Too many fetch failures"), symptom("Too many fetch-failures"), symptom("Shuffle failed with too many fetch"),
        ],
        narrows: &["network.connect-failed"],
        examples: &["org.apache.spark.shuffle.FetchFailedException: Failed to connect to worker3:7337\nCaused by: java.net.ConnectException: Connection refused"],
        ..REMOTE
    },
    Cause {
        id: "hdfs.safe-mode",
        headline: "HDFS was in safe mode and took no writes",
        meaning: "The NameNode is read-only while it starts, while blocks are missing, and when its own disk is nearly full.",
        blame: Blame::Operator,
        retry: Retry::Maybe,
        user_can: "Run 'hdfs dfsadmin -safemode wait', then the job again.",
        admin_can: "Mend the reason that the message gives before leaving safe mode.",
        signs: &[grave("SafeModeException"), grave("Name node is in safe mode")],
        examples: &["SafeModeException: Cannot create directory /user/alice/.staging. Name node is in safe mode."],
        ..REMOTE
    },
    Cause {
        id: "hdfs.quota",
        headline: "an HDFS directory is over its quota",
        meaning: "The space quota counts every replica and a whole block for each open file. The name quota counts files and directories.",
        user_can: "See 'hdfs dfs -count -q -h DIR', and delete files, in .Trash and .staging too.",
        admin_can: "Raise it with 'hdfs dfsadmin -setSpaceQuota' or '-setQuota'.",
        signs: &[grave("SQuotaExceededException"), grave("QuotaByStorageTypeExceededException"), grave("The DiskSpace quota of"), grave("The NameSpace quota")],
        examples: &["NSQuotaExceededException: The NameSpace quota (directories and files) of directory /user/alice is exceeded: quota=100 file count=101"],
        ..REMOTE
    },
    Cause {
        id: "hdfs.permission",
        headline: "HDFS denied the job's user access to a path",
        meaning: "The path's owner, mode or ACL does not give that user the access. Without a home directory the staging files fail on /user.",
        user_can: "Use a path of your own, or ask its owner.",
        admin_can: "Create /user/NAME for a new user, or grant the access.",
        signs: &[root("Permission denied: user="), root("Permission denied. user="), root("Permission denied by sticky bit"), root("RangerAccessControlException"), root("AccessControlException: Permission denied"), root("The ownership on the staging directory")],
        tailor: |scene| Tip::text(format!("{} needs {} on {}.", scene.name_after("user=")?, scene.name_after("access=")?, scene.name_after("inode=")?)),
        examples: &["org.apache.hadoop.security.AccessControlException: Permission denied: user=alice, access=WRITE, inode=\"/user\":hdfs:hadoop:drwxr-xr-x"],
        ..REMOTE
    },
    Cause {
        id: "hdfs.input-missing",
        headline: "an input path does not exist",
        meaning: "The path is wrong, its data has not arrived, or it was replaced while the job ran. A path without a scheme is on the default file system, and a file: path must exist on every node.",
        user_can: "Check the path in the message with 'hdfs dfs -ls'.",
        signs: &[
            root("Input path does not exist"), root("Input Pattern…matches 0 files"), root("Path does not exist: "), root("PATH_NOT_FOUND"), root("InvalidInputException"),
            root("File does not exist: ").unless(&["LeaseExpired", "does not have any open files", "Lease.", "Job Finished in"]), root("FileNotFoundException: File…does not exist").unless(&["LeaseExpired", "Job Finished in"]), root("FileNotFoundException: No such file or directory: s3"),
        ],
        examples: &["org.apache.hadoop.mapred.InvalidInputException: Input path does not exist: file:/srv/data/orders/2026-12-24"],
        ..REMOTE
    },
    Cause {
        id: "hdfs.output-exists",
        headline: "the output path already exists",
        meaning: "Hadoop does not overwrite. On a second attempt the path may be what the first one left, and that attempt's failure is the real one.",
        user_can: "Delete the path, write to a new one, or use the overwrite mode.",
        signs: &[root("Output directory…already exists"), root("mapred.FileAlreadyExistsException"), root("PATH_ALREADY_EXISTS"), root("AnalysisException: …path…already exists"), root("File or directory already exists"), symptom("fs.FileAlreadyExistsException")],
        is_aftermath: true,
        examples: &["org.apache.hadoop.mapred.FileAlreadyExistsException: Output directory file:/srv/data/reports already exists"],
        ..REMOTE
    },
    Cause {
        id: "hdfs.missing-block",
        headline: "no DataNode could supply a block of a file",
        meaning: "Every replica is lost, corrupt, or on a DataNode that this node cannot reach.",
        blame: Blame::Platform,
        retry: Retry::Maybe,
        user_can: "Run 'hdfs fsck PATH -files -blocks -locations'. If the file is healthy, run the job again.",
        admin_can: "Bring the DataNodes back, or restore the file.",
        signs: &[root("BlockMissingException"), root("Could not obtain block"), symptom("No live nodes contain")],
        examples: &["org.apache.hadoop.hdfs.BlockMissingException: Could not obtain block: BP-1:blk_1073741825_1001 file=/data/orders"],
        ..REMOTE
    },
    Cause {
        id: "hdfs.no-datanode",
        headline: "no DataNode could take a block being written",
        meaning: "The DataNodes are down, full, overloaded, or cannot be reached from the writer.",
        blame: Blame::Platform,
        retry: Retry::Maybe,
        user_can: "Run it again later, with fewer files open at once.",
        admin_can: "See 'hdfs dfsadmin -report' for live DataNodes and free space.",
        signs: &[root("could only be replicated to"), root("could only be written to"), root("All datanodes…are bad"), root("Failed to replace a bad datanode"), symptom("Unable to create new block"), symptom("Could not get block locations"), symptom("does not have enough number of replicas")],
        examples: &["File /user/alice/part-0 could only be replicated to 0 nodes instead of minReplication (=1).  There are 0 datanode(s) running"],
        ..REMOTE
    },
];
