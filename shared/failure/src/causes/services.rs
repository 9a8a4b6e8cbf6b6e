//! Causes in the services that a job uses: object stores, the metastore, Kafka and the ResourceManager.

use super::prelude::*;

/// The defaults of these causes, none of which depends on the node that the job runs on.
const EXTERNAL: Cause = Cause { fault_domain: FaultDomain::External, ..Cause::DEFAULTS };

pub const RM_RESTART: Cause = Cause {
    id: "platform.rm-restart",
    headline: "the ResourceManager restarted or failed over, and lost the application",
    meaning: "Without recovery, a ResourceManager forgets all applications when it restarts. It then rejects their ApplicationMasters, and the nodes kill their containers.",
    blame: Blame::Platform,
    retry: Retry::Yes,
    user_can: "Check whether the job's output is complete, and submit the job again if it is not.",
    admin_can: "Set yarn.resourcemanager.recovery.enabled, and read the ResourceManager's log to find why it stopped.",
    patterns: &[
        symptom("doesn't exist in RM"),
        symptom("doesn't exist in ApplicationMasterService cache"),
        symptom("Resource Manager doesn't recognize AttemptId"),
        symptom("Failed on local exception: java.io.EOFException…:8030"),
        symptom("End of File Exception between…:8030"),
    ],
    refines: &["network.connect-failed"],
    examples: &[
        "org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException: Application with id 'application_1798200023682_0003' doesn't exist in RM.",
    ],
    ..EXTERNAL
};

pub const CAUSES: &[Cause] = &[
    Cause {
        id: "storage.access-denied",
        headline: "an object store refused its credentials or its request",
        meaning: "S3, ABFS or GCS answered 401 or 403, or the job had no credentials for it. Containers use the node's role or the job's configuration, and not the credentials of your shell.",
        user_can: "Check which identity the containers use, and that it may list and read or write that path. If the data is encrypted, it also needs the key.",
        admin_can: "Grant that identity the access in the bucket's policy or the account's roles.",
        patterns: &[
            root("Service: Amazon S3; Status Code: 403"),
            root("Service: S3, Status Code: 403"),
            root("AccessDeniedException: s3"),
            root("AccessDeniedException: Operation failed"),
            root("An error occurred (AccessDenied)"),
            root("InvalidAccessKeyId"),
            root("SignatureDoesNotMatch"),
            root("The provided token has expired"),
            root("NoAuthWithAWSException"),
            root("Unable to load AWS credentials"),
            root("NoCredentialsError"),
            root("This request is not authorized to perform this operation"),
            root("Server failed to authenticate the request"),
            root("AuthorizationPermissionMismatch"),
            root("Invalid configuration value detected for fs.azure.account.key"),
            root("does not have storage."),
            root("GoogleJsonResponseException: 403"),
        ],
        examples: &[
            "com.amazonaws.services.s3.model.AmazonS3Exception: Forbidden (Service: Amazon S3; Status Code: 403; Error Code: 403 Forbidden)",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "hive.metastore",
        headline: "it could not use the Hive metastore",
        meaning: "The metastore is down or cannot be reached, or its version differs from the client's. Without hive-site.xml, a job tries to create a local Derby metastore, and fails in the same way.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        user_can: "Check that the job has hive-site.xml with hive.metastore.uris. For 'Invalid method name', set spark.sql.hive.metastore.version and spark.sql.hive.metastore.jars.",
        admin_can: "Check that the metastore runs, and that the nodes can reach its port.",
        patterns: &[
            symptom("Unable to instantiate…MetaStoreClient"),
            symptom("Could not connect to meta store"),
            symptom("Failed to connect to the MetaStore Server"),
            root("TApplicationException: Invalid method name"),
            root("Version information not found in metastore").unless(&["WARN"]),
            root("Hive Schema version…does not match"),
            root("Another instance of Derby may have already booted"),
        ],
        refines: &["network.connect-failed", "sql.analysis"],
        examples: &[
            "java.lang.RuntimeException: Unable to instantiate org.apache.hadoop.hive.ql.metadata.SessionHiveMetaStoreClient\nCaused by: java.net.ConnectException: Connection refused",
        ],
        ..EXTERNAL
    },
    Cause {
        id: "external.kafka",
        headline: "Kafka refused its request, or did not answer in time",
        meaning: "A broker could not be reached, denied access to a topic, no longer had the requested offsets, or fenced the producer because its transaction had expired.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        user_can: "Check bootstrap.servers, the topic and its ACLs from a node. If offsets are out of range, retention has deleted data that the job had not read. If the producer was fenced, raise transaction.timeout.ms.",
        patterns: &[
            root("kafka.common.errors."),
            root("OffsetOutOfRangeException"),
            root("consumer.CommitFailedException"),
            root("Some data may have been lost because they are not available in Kafka"),
            root("No resolvable bootstrap urls"),
            root("NoBrokersAvailable"),
            symptom("Failed to construct kafka"),
            symptom("Failed to send data to Kafka"),
        ],
        examples: &[
            "org.apache.kafka.common.errors.TimeoutException: Topic orders not present in metadata after 60000 ms.",
        ],
        ..EXTERNAL
    },
    RM_RESTART,
];
