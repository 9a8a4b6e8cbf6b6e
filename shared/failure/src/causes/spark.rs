//! Causes that only Spark has.

use super::prelude::*;

pub const CAUSES: &[Cause] = &[
    Cause {
        id: "spark.no-context",
        headline: "the program did not create a SparkContext on YARN",
        meaning: "In cluster mode, the program must create its SparkContext on YARN within spark.yarn.am.waitTime, or the ApplicationMaster exits with 13. This happens if the code sets a local master, does slow work first, or fails before it creates the context.",
        user_can: "Look for an earlier error in the driver's stdout and stderr. If there is none, remove any setMaster or .master(\"local\") from the code, and create the session first.",
        patterns: &[
            root("User did not initialize spark context"),
            hint("SparkContext did not initialize after waiting"),
            hint("Timed out waiting for SparkContext"),
            hint("Futures timed out after [100000 milliseconds]"),
        ],
        exit_codes: &[exit_code(13, Strength::Wrapper).only_in(Framework::Spark)],
        examples: &[
            "ERROR ApplicationMaster: Uncaught exception: \njava.lang.IllegalStateException: User did not initialize spark context!",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "spark.executor-failures",
        headline: "too many executors failed and Spark stopped the application",
        meaning: "The ApplicationMaster exits with 11 when the number of failed executors reaches spark.executor.maxNumFailures (spark.yarn.max.executor.failures before Spark 3.5). The executors' own logs show why they failed.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        user_can: "Read the stderr and stdout of the first executor that failed. For a job that runs for days, set spark.executor.failuresValidityInterval.",
        patterns: &[
            wrapper("Max number of executor failures"),
            wrapper("Due to executor failures all available nodes are"),
        ],
        exit_codes: &[exit_code(11, Strength::Wrapper).only_in(Framework::Spark)],
        refines: &["app.exit-nonzero"],
        examples: &["Final app status: FAILED, exitCode: 11, (reason: Max number of executor failures (3) reached)"],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "spark.executor-uncaught",
        headline: "a Spark executor exited after an uncaught exception",
        meaning: "One of the executor's own threads threw an exception (exit code 50, or 51 if logging the exception failed too). The exception is at the end of the executor's stderr.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        user_can: "Search that executor's stderr for 'Uncaught exception in thread'.",
        exit_codes: &[
            exit_code(50, Strength::Hint).only_in(Framework::Spark),
            exit_code(51, Strength::Hint).only_in(Framework::Spark),
        ],
        examples: &[
            "Container marked as failed: container_1798200023682_0017_01_000002 on host: worker3. Exit status: 50.",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "spark.result-too-large",
        headline: "the tasks sent the driver more data than it accepts",
        meaning: "A collect, a toPandas or a broadcast join returned more data than spark.driver.maxResultSize allows.",
        user_can: "Write the result to storage instead of collecting it, or raise both spark.driver.maxResultSize and spark.driver.memory.",
        patterns: &[root("is bigger than spark.driver.maxResultSize")],
        examples: &[
            "Job aborted due to stage failure: Total size of serialized results of 9 tasks (1100.2 MiB) is bigger than spark.driver.maxResultSize (1024.0 MiB)",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "spark.executor-lost",
        headline: "its executors went away, and the driver was not told why",
        meaning: "The driver lost its connection to an executor before YARN reported an exit code. Usually the executor ran out of memory or its node left the cluster.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Read the end of that executor's stderr and stdout, and the ApplicationMaster's log, which has YARN's reason.",
        admin_can: "Search the NodeManager's log on that host for the container's ID.",
        patterns: &[
            symptom("Executor Process Lost"),
            symptom(": Slave lost"),
            symptom("Remote RPC client disassociated"),
            symptom("remote Rpc client disassociated"),
            symptom("remote Akka client disassociated"),
            wrapper("ExecutorLostFailure"),
        ],
        examples: &[
            "ExecutorLostFailure (executor 4 exited caused by one of the running tasks) Reason: Executor Process Lost",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "spark.not-serializable",
        headline: "a task uses an object that cannot be sent to the executors",
        meaning: "Spark serializes each function with everything that it refers to. A connection, a lock, a logger or the SparkSession cannot be serialized, and neither can an object that holds one.",
        user_can: "Create that object inside the function, for example once in mapPartitions. If the function is a method, copy the fields that it needs into local variables.",
        patterns: &[
            root("NotSerializableException").unless(&["org.apache.flink"]),
            root("had a not serializable result"),
            root("Could not serialize object"),
            root("PicklingError: "),
            root("cannot pickle ").near(&["pyspark"]),
            root("can't pickle ").near(&["pyspark"]),
            root("attempting to reference SparkContext from"),
            symptom("Task not serializable"),
        ],
        specific_advice: name_unserializable_class,
        examples: &[
            "org.apache.spark.SparkException: Task not serializable\nCaused by: java.io.NotSerializableException: com.example.RateClient",
            "_pickle.PicklingError: Could not serialize object: TypeError: cannot pickle '_thread.lock' object",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "spark.broadcast-timeout",
        headline: "a broadcast join took longer than spark.sql.broadcastTimeout",
        meaning: "The time includes computing the small side of the join, and waiting for executors to do that.",
        retry: Retry::Maybe,
        user_can: "Cache or save the small side before the join, raise spark.sql.broadcastTimeout, or set spark.sql.autoBroadcastJoinThreshold to -1.",
        patterns: &[
            root("Could not execute broadcast in"),
            root("Futures timed out after")
                .near(&["BroadcastExchangeExec.doExecuteBroadcast", "BroadcastHashJoin.doExecute"]),
        ],
        examples: &["org.apache.spark.SparkException: Could not execute broadcast in 300 secs."],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "spark.kryo-buffer",
        headline: "an object is larger than Kryo's buffer",
        meaning: "Kryo serializes each object into one buffer, which spark.kryoserializer.buffer.max limits to 64 MB by default. The object is usually a task's result, a broadcast or one very large record.",
        user_can: "Raise spark.kryoserializer.buffer.max, which must stay below 2048m, or use more partitions so that each result is smaller.",
        patterns: &[
            root("Kryo serialization failed: Buffer overflow"),
            root("KryoException: Buffer overflow"),
            root("KRYO_BUFFER_OVERFLOW"),
        ],
        examples: &[
            "org.apache.spark.SparkException: Kryo serialization failed: Buffer overflow. Available: 0, required: 8388608",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "python.version-mismatch",
        headline: "the driver and the executors run different versions of Python",
        meaning: "PySpark sends pickled code to the executors, so both must have the same minor version of Python.",
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Set spark.pyspark.python and spark.pyspark.driver.python to the same version, or submit one environment for both with --archives.",
        patterns: &[root("has different version…than that in driver"), root("PYTHON_VERSION_MISMATCH")],
        examples: &[
            "RuntimeError: Python in worker has different version 3.9 than that in driver 3.11, PySpark cannot run with different minor versions.",
        ],
        ..Cause::DEFAULTS
    },
];

fn name_unserializable_class(context: &FailureContext) -> Option<Advice> {
    let class = context.word_after("NotSerializableException: ").or(context.word_after("cannot pickle "))?;
    Some(Advice::new(format!("The object is a {class}.")))
}
