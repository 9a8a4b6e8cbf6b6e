//! The job's own code, libraries and settings.

use super::words::*;

/// Tools that only submit and watch a job. Their own tracebacks say nothing of it.
const WATCHERS: &[&str] = &[
    "Py4J",
    "py4j.",
    "skein.exceptions",
    "DaskYarnError",
    "AirflowException",
    "CalledProcessError",
    "Java gateway process",
    "Cannot execute: ",
];

#[rustfmt::skip]
pub const PYTHON_EXCEPTION: Cause = Cause {
    id: "python.exception",
    headline: "the job's Python code raised an error",
    meaning: "A traceback ended the program or a task. A PySpark driver prints it to stdout, and YARN shows only 'exited with status 1'.",
    user_can: "Mend the code or the data at the traceback's last frame.",
    signs: &[hint("python.PythonException"), hint("An exception was thrown from the Python worker"), hint("Traceback (most recent call last)").unless(WATCHERS), hint("SyntaxError: "), hint("IndentationError: ")],
    codes: &[may_exit(1), may_exit(13)],
    tailor: |scene| Tip::alone(format!("Mend the code at {}, or the data that it met.", scene.python_frame()?), Vec::new()),
    examples: &[
        "Traceback (most recent call last):\n  File \"/opt/jobs/parse.py\", line 5, in <module>\n    print(order, float(amount))\nValueError: could not convert string to float: 'N/A'",
        "Traceback (most recent call last):\n  File \"triage.py\", line 2, in <module>\n    counts[\"Java heap space\"] += 1\nKeyError: 0",
        "Traceback (most recent call last):\nModuleNotFoundError: No module named 'ujson'\n\nDuring handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\nKeyError: 'apac'",
        "Traceback (most recent call last):\nImportError: cannot import name 'a' from partially initialized module 'b' (most likely due to a circular import)",
    ],
    ..USUAL
};

#[rustfmt::skip]
pub const APP_EXCEPTION: Cause = Cause {
    id: "app.exception",
    headline: "the job threw an exception",
    meaning: "Its code or its data raised an exception that none of the narrower causes covers.",
    user_can: "Mend what the innermost exception names.",
    signs: &[wrapper("User class threw exception").unless(&["SparkException", "SparkContext"]), hint("Hive Runtime Error while processing")],
    codes: &[code(15, Wrapper).of(Framework::Spark), may_exit(1)],
    tailor: |scene| Tip::alone(format!("Mend the code at {}, or the data that it met.", scene.own_java_frame()?), Vec::new()),
    examples: &["ERROR ApplicationMaster: User class threw exception: java.lang.RuntimeException: bad row\n\tat com.example.Job.main(Job.java:9)\nCaused by: java.lang.NumberFormatException: For input string: \"N/A\""],
    ..USUAL
};

#[rustfmt::skip]
pub const EXIT_NONZERO: Cause = Cause {
    id: "app.exit-nonzero",
    headline: "the job's own program exited with an error status",
    meaning: "A script or subprocess chose that status. YARN passes it on and knows no more.",
    user_can: "Read that program's stderr and stdout, and see where it exits with this status.",
    signs: &[
        hint("subprocess failed with code"), wrapper("returned non-zero exit status").unless(&["spark-submit", "'yarn'", "'hadoop'"]),
        wrapper("An error occurred when trying to close the Operator running your custom script"), wrapper("Subprocess exited with status"), wrapper("Main class [org.apache.oozie.action.hadoop.ShellMain], exit code"),
    ],
    codes: &[may_exit(1)],
    narrows: &["killed.by-am"],
    examples: &["User application exited with status 2\nFinal app status: FAILED, exitCode: 13", "Container exited with a non-zero exit code 3. Error file: prelaunch.err."],
    ..USUAL
};

#[rustfmt::skip]
pub const CAUSES: &[Cause] = &[
    Cause {
        id: "crash.native",
        headline: "a process crashed in native code",
        meaning: "It aborted (134) or touched memory that is not its own (139, 135). Look to a C library, a Python extension or a JNI codec before the JVM itself.",
        retry: Retry::Maybe,
        seat: Seat::Either,
        user_can: "Read the 'Problematic frame' in the container's stdout or hs_err file, or set PYTHONFAULTHANDLER=1. Then check that library's version against the node.",
        signs: &[
            grave("A fatal error has been detected by the Java Runtime"), root("SIGSEGV ("), root("SIGBUS (0x"), root("SIGILL (0x"), root("Segmentation fault"),
            root("double free or corruption"), root("Assertion `…' failed"), root("terminate called after throwing"), root("Illegal instruction"),
            symptom("(core dumped)"), symptom("bash: line…Aborted "),
        ],
        codes: &[code(134, Symptom), code(139, Symptom), code(135, Symptom), code(132, Symptom), code(136, Symptom)],
        examples: &["Exit code: 139\n/bin/bash: line 1: 29591 Segmentation fault      /opt/jobs/decode.py", "Container exited with a non-zero exit code 134"],
        ..USUAL
    },
    Cause {
        id: "java.class-not-found",
        headline: "a class that it needs is not on the class path",
        meaning: "The jar that holds the class was there at compile time or on the client, but not in the container.",
        seat: Seat::Either,
        user_can: "Ship the jar with the job, or build it into the job's own.",
        signs: &[
            root("ClassNotFoundException"), root("NoClassDefFoundError").unless(&["Could not initialize class"]), root("Failed to find data source"), root("DATA_SOURCE_NOT_FOUND"),
            root("No FileSystem for scheme"), root("No suitable driver"), root("Cannot load user class"), root("Could not find any factory for identifier"),
        ],
        codes: &[may_exit(1)],
        tailor: |scene| {
            let class = scene.name_after("ClassNotFoundException: Class ").or(scene.name_after("ClassNotFoundException: ")).or(scene.name_after("NoClassDefFoundError: "));
            let class = class.filter(|name| name.contains(['.', '/']))?.replace('/', ".");
            let way = match scene.framework {
                Framework::Spark => " to --jars or --packages",
                Framework::MapReduce => " to -libjars, or with ADD JAR in Hive",
                Framework::Tez => " with ADD JAR, or to tez.aux.uris",
                Framework::Flink => " to Flink's lib directory or the job's jar",
                _ => " to the class path",
            };
            Tip::alone(format!("Add the jar that holds {class}{way}."), Vec::new())
        },
        examples: &["Exception in thread \"main\" java.lang.NoClassDefFoundError: org/postgresql/Driver\nCaused by: java.lang.ClassNotFoundException: org.postgresql.Driver"],
        ..USUAL
    },
    Cause {
        id: "java.library-conflict",
        headline: "it loaded another version of a library than it was built with",
        meaning: "The class is there, but lacks a method or field. The cluster's own Guava, Jackson, Netty, Protobuf or Scala usually came first on the class path.",
        user_can: "Build against the cluster's version of that library, or shade it into the job's jar under another package.",
        signs: &[
            root("NoSuchMethodError"), root("NoSuchFieldError"), root("AbstractMethodError"), root("IncompatibleClassChangeError"), root("java.lang.VerifyError"),
            root("IllegalAccessError").unless(&["does not export"]), root("java.lang.LinkageError"), root("local class incompatible: stream classdesc"),
            root("Incompatible Jackson version"), root("requires Jackson Databind version"), root("upgrade to Guava"), root("Detected Guava issue"),
            root("signer information does not match"), root("tried to access method"), root("NoClassDefFoundError: scala/Product$class"),
        ],
        narrows: &["java.class-not-found"],
        examples: &["java.lang.NoSuchMethodError: com.google.common.base.Preconditions.checkArgument(ZLjava/lang/String;Ljava/lang/Object;)V"],
        ..USUAL
    },
    Cause {
        id: "java.version-mismatch",
        headline: "the code and the node's Java are of different versions",
        meaning: "Either the classes were compiled for a newer Java than the node has, or an old library reaches into parts of the JDK that a new Java has closed.",
        seat: Seat::Either,
        user_can: "Compile for the cluster's Java, or set JAVA_HOME for the job's containers. For a closed module, add --add-opens MODULE/PACKAGE=ALL-UNNAMED to the Java options.",
        signs: &[
            grave("UnsupportedClassVersionError"), grave("Unsupported major.minor version"), grave("compiled by a more recent version of the Java Runtime"),
            root("Unsupported class file major version"), root("InaccessibleObjectException"), root("module java.base does not"), root("Unrecognized option: --add-"),
            root("AppClassLoader cannot be cast to…URLClassLoader"), root("NoSuchMethodError: java.nio.ByteBuffer."), root("getSubject is supported only"), root("getSubject is not supported"),
            root("NoClassDefFoundError: javax/activation/"), root("NoClassDefFoundError: javax/xml/bind/"),
        ],
        narrows: &["java.library-conflict", "java.class-not-found", "config.invalid", "launch.main-class-not-found"],
        tailor: |scene| {
            // Class file 52 is Java 8.
            let java = |words| scene.name_after(words)?.split('.').next()?.parse::<i64>().ok()?.checked_sub(44);
            let (built, runs) = (java("(class file version ").or(java("major.minor version "))?, java("file versions up to "));
            Tip::text(format!("The class needs Java {built}{}.", runs.map(|runs| format!(" and the node runs {runs}: compile with --release {runs}")).unwrap_or_default()))
        },
        examples: &["java.lang.UnsupportedClassVersionError: Ledger has been compiled by a more recent version of the Java Runtime (class file version 61.0), this version of the Java Runtime only recognizes class file versions up to 52.0"],
        ..USUAL
    },
    Cause {
        id: "python.interpreter-missing",
        headline: "the Python that the job names is not on the node",
        meaning: "The interpreter's path is that of the client, or of an archive that was not shipped or was unpacked under another name.",
        seat: Seat::Either,
        user_can: "Name a Python that every node has, or ship an environment as an archive and point at the Python inside it.",
        signs: &[
            grave("Cannot run program…python…error=2,"), grave("Cannot run program…Python…error=2,"),
            grave("python: No such file or directory"), grave("python3: No such file or directory"), grave("python': No such file or directory"), grave("python3': No such file or directory"),
            grave("python: command not found"), grave("python3: command not found"), grave("/bin/python…: bad interpreter"), grave("/bin/python…: No such file or directory").near(&["bash: ", "env: "]).exit(127),
        ],
        codes: &[may_exit(127)],
        narrows: &["launch.command-not-found"],
        tailor: |scene| Tip::text((scene.framework == Framework::Spark).then_some("Set spark.pyspark.python, as in --archives env.tar.gz#env --conf spark.pyspark.python=./env/bin/python.")?.into()),
        examples: &["java.io.IOException: Cannot run program \"./env/bin/python\": error=2, No such file or directory", "/usr/bin/env: 'python': No such file or directory"],
        ..USUAL
    },
    Cause {
        id: "python.module-missing",
        headline: "Python could not import a module",
        meaning: "The Python in the container is not the one that you tried the job with, and lacks a package or has another version of it.",
        seat: Seat::Either,
        user_can: "Ship the module or a packed environment with the job.",
        admin_can: "Install the package on every node.",
        signs: &[root("No module named"), root("ModuleNotFoundError"), root("ImportError: ").unless(&["circular import"])],
        codes: &[may_exit(1), may_exit(13)],
        tailor: |scene| {
            let way = if scene.framework == Framework::Spark { " with --py-files, or in an environment with --archives" } else { " with the job" };
            Tip::alone(format!("Ship {}{way}.", scene.name_after("No module named ")?.split('.').next()?), Vec::new())
        },
        examples: &["Traceback (most recent call last):\n    import featurelib\nModuleNotFoundError: No module named 'featurelib'"],
        ..USUAL
    },
    PYTHON_EXCEPTION,
    APP_EXCEPTION,
    EXIT_NONZERO,
    Cause {
        id: "config.invalid",
        headline: "one of its settings is not valid",
        meaning: "The JVM or the framework refused an option, or two that contradict each other.",
        user_can: "Mend the setting that the message names.",
        signs: &[
            grave("Unrecognized VM option"), grave("Improperly specified VM option"), root("Unrecognized option: "), grave("Invalid maximum heap size"), grave("Invalid initial heap size"),
            grave("Initial heap size set to a larger value"), grave("Incompatible minimum and maximum heap sizes"), grave("Too small initial heap"), grave("Too small maximum heap"),
            grave("Conflicting collector combinations"), grave("Multiple garbage collectors selected"), symptom("Could not create the Java Virtual Machine"), root("Error opening zip file or JAR manifest missing"),
            root("IllegalConfigurationException"), root("must be at least…Please increase"), root("is not allowed to specify max heap"), root("Not allowed to specify max heap"), root("is not allowed to set Spark options"),
            root("Dynamic allocation of executors requires"), root("HADOOP_CONF_DIR or YARN_CONF_DIR must be set"), root("Cluster deploy mode is not"), root("Could not parse Master URL"), root("Master must either be"), root("Master must start with"), root("Deploy mode must be either"),
            root("A master URL must be set"), root("Detected yarn cluster mode, but"), root("Detected yarn-cluster mode, but"), root("Size must be specified as bytes"), root("Time must be specified as seconds"),
            root("The value of spark.…must be"), root("requirement failed: initial executor number"), root("must not be less than spark.task.cpus"), root("cores per executor…has to be >="), root("INVALID_CONF_VALUE"),
            root("Invalid \"mapreduce."), root("Invalid configuration of tez jars"), root("tez.runtime.io.sort.mb…should be larger than"), root("Wrong FS: "), root("Does not contain a valid host:port authority"),
            root("Can't get Master Kerberos principal"), root("Can't get Kerberos realm"), root("Invalid Spark URL"), root("BindException: …assign requested address"), root("(on a random free port)"),
            root("has different version…than that in driver"), root("PYTHON_VERSION_MISMATCH"), root("added multiple times to distributed cache").unless(&["WARN"]),
            hint("Cannot initialize Cluster. Please check your configuration"),
        ],
        codes: &[may_exit(1)],
        tailor: |scene| Tip::text(match () {
            () if scene.says("assign requested address") || scene.says("random free port") => "The address to listen on is not this host's; in Spark see spark.driver.bindAddress and SPARK_LOCAL_IP.",
            () if scene.name_after("host:port authority: ")?.contains('_') => "A host name may not hold an underscore; if it is a node's, an admin must rename it.",
            () => return None,
        }.into()),
        examples: &["Unrecognized VM option 'UseConcMarkSweepGC'\nError: Could not create the Java Virtual Machine."],
        ..USUAL
    },
    Cause {
        id: "spark.no-context",
        headline: "Spark's application master never got a SparkContext for YARN",
        meaning: "In cluster mode the program must create its context on YARN within spark.yarn.am.waitTime (13). It does not if the code sets a local master, does slow work first, or fails before that line.",
        user_can: "Read the driver's stdout and stderr for an earlier error. If there is none, take any setMaster or .master(\"local\") out of the code, and create the session first.",
        signs: &[root("User did not initialize spark context"), symptom("SparkContext did not initialize after waiting"), hint("Timed out waiting for SparkContext"), hint("Futures timed out after [100000 milliseconds]")],
        codes: &[code(13, Wrapper).of(Framework::Spark)],
        examples: &["ERROR ApplicationMaster: Uncaught exception: \njava.lang.IllegalStateException: User did not initialize spark context!"],
        ..USUAL
    },
    Cause {
        id: "spark.executor-failures",
        headline: "so many executors failed that Spark gave up",
        meaning: "The application master stops at spark.executor.maxNumFailures (11; spark.yarn.max.executor.failures before 3.5). Why they failed is in their own logs.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        user_can: "Read the stderr and stdout of the first executor that failed. For a job that runs for days, set spark.executor.failuresValidityInterval.",
        signs: &[wrapper("Max number of executor failures"), wrapper("Due to executor failures all available nodes are")],
        codes: &[code(11, Wrapper).of(Framework::Spark)],
        narrows: &["app.exit-nonzero"],
        examples: &["Final app status: FAILED, exitCode: 11, (reason: Max number of executor failures (3) reached)"],
        ..USUAL
    },
    Cause {
        id: "spark.executor-uncaught",
        headline: "a Spark executor died of an exception that nothing caught",
        meaning: "One of the executor's own threads threw (50, or 51 if logging that failed too). The exception is at the end of its stderr.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        user_can: "Search that executor's stderr for 'Uncaught exception in thread'.",
        codes: &[code(50, Hint).of(Framework::Spark), code(51, Hint).of(Framework::Spark)],
        examples: &["Container marked as failed: container_1798200023682_0017_01_000002 on host: worker3. Exit status: 50."],
        ..USUAL
    },
    Cause {
        id: "spark.result-too-large",
        headline: "the tasks sent the driver more data than it accepts",
        meaning: "A collect, a toPandas or a broadcast join brought back more than spark.driver.maxResultSize.",
        user_can: "Write the result out instead of collecting it, or raise spark.driver.maxResultSize and spark.driver.memory together.",
        signs: &[root("is bigger than spark.driver.maxResultSize")],
        examples: &["Job aborted due to stage failure: Total size of serialized results of 9 tasks (1100.2 MiB) is bigger than spark.driver.maxResultSize (1024.0 MiB)"],
        ..USUAL
    },
];
