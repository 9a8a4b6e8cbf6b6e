//! Causes in the job's own code, libraries and settings.

use super::prelude::*;

/// Errors of tools that only submit and monitor a job. Their tracebacks do not explain the job's failure.
const CLIENT_ERRORS: &[&str] = &[
    "Py4J",
    "py4j.",
    "skein.exceptions",
    "DaskYarnError",
    "AirflowException",
    "CalledProcessError",
    "Java gateway process",
    "Cannot execute: ",
];

pub const PYTHON_EXCEPTION: Cause = Cause {
    id: "python.exception",
    headline: "the job's Python code raised an exception",
    meaning: "A Python exception ended the program or a task. A PySpark driver prints the traceback to stdout, and YARN shows only 'exited with status 1'.",
    user_can: "Check the code at the last frame of the traceback, and its input.",
    patterns: &[
        hint("python.PythonException"),
        hint("An exception was thrown from the Python worker"),
        hint("Traceback (most recent call last)").unless(CLIENT_ERRORS),
        hint("SyntaxError: "),
        hint("IndentationError: "),
    ],
    exit_codes: &[possible_exit_code(1), possible_exit_code(13)],
    specific_advice: check_python_frame,
    examples: &[
        "Traceback (most recent call last):\n  File \"/opt/jobs/parse.py\", line 5, in <module>\n    print(order, float(amount))\nValueError: could not convert string to float: 'N/A'",
        "Traceback (most recent call last):\n  File \"triage.py\", line 2, in <module>\n    counts[\"Java heap space\"] += 1\nKeyError: 0",
        "Traceback (most recent call last):\nModuleNotFoundError: No module named 'ujson'\n\nDuring handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\nKeyError: 'apac'",
        "Traceback (most recent call last):\nImportError: cannot import name 'a' from partially initialized module 'b' (most likely due to a circular import)",
    ],
    ..Cause::DEFAULTS
};

pub const APP_EXCEPTION: Cause = Cause {
    id: "app.exception",
    headline: "the job threw an exception",
    meaning: "The job's code threw an exception that matches no more specific cause. The reason may be in the code or in its input.",
    user_can: "Fix the problem that the innermost exception describes.",
    patterns: &[
        wrapper("User class threw exception").unless(&["SparkException", "SparkContext"]),
        hint("Hive Runtime Error while processing"),
    ],
    exit_codes: &[exit_code(15, Strength::Wrapper).only_in(Framework::Spark), possible_exit_code(1)],
    specific_advice: check_java_frame,
    examples: &[
        "ERROR ApplicationMaster: User class threw exception: java.lang.RuntimeException: bad row\n\tat com.example.Job.main(Job.java:9)\nCaused by: java.lang.NumberFormatException: For input string: \"N/A\"",
    ],
    ..Cause::DEFAULTS
};

pub const EXIT_NONZERO: Cause = Cause {
    id: "app.exit-nonzero",
    headline: "the job's own program exited with an error status",
    meaning: "A script or subprocess exited with this status. YARN reports the status, but does not know the reason.",
    user_can: "Read that program's stderr and stdout, and find where it exits with this status.",
    patterns: &[
        hint("subprocess failed with code"),
        wrapper("returned non-zero exit status").unless(&["spark-submit", "'yarn'", "'hadoop'"]),
        wrapper("An error occurred when trying to close the Operator running your custom script"),
        wrapper("Subprocess exited with status"),
        wrapper("Main class [org.apache.oozie.action.hadoop.ShellMain], exit code"),
    ],
    exit_codes: &[possible_exit_code(1)],
    refines: &["killed.by-am"],
    examples: &[
        "User application exited with status 2\nFinal app status: FAILED, exitCode: 13",
        "Container exited with a non-zero exit code 3. Error file: prelaunch.err.",
    ],
    ..Cause::DEFAULTS
};

pub const CAUSES: &[Cause] = &[
    Cause {
        id: "crash.native",
        headline: "a process crashed in native code",
        meaning: "The process aborted (exit code 134) or accessed invalid memory (139 or 135). The cause is more often a C library, a Python extension or a JNI codec than the JVM itself.",
        retry: Retry::Maybe,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Read the 'Problematic frame' in the container's stdout or hs_err file. For Python, set PYTHONFAULTHANDLER=1. Then check that this library's version is compatible with the node.",
        patterns: &[
            fatal("A fatal error has been detected by the Java Runtime"),
            root("SIGSEGV ("),
            root("SIGBUS (0x"),
            root("SIGILL (0x"),
            root("Segmentation fault"),
            root("double free or corruption"),
            root("Assertion `…' failed"),
            root("terminate called after throwing"),
            root("Illegal instruction"),
            root("Fatal Python error: "),
            symptom("Python worker exited unexpectedly (crashed)"),
            symptom("(core dumped)"),
            symptom(": line…Aborted "),
        ],
        exit_codes: &[
            exit_code(134, Strength::Symptom),
            exit_code(139, Strength::Symptom),
            exit_code(135, Strength::Symptom),
            exit_code(132, Strength::Symptom),
            exit_code(136, Strength::Symptom),
        ],
        examples: &[
            "Exit code: 139\n/bin/bash: line 1: 29591 Segmentation fault      /opt/jobs/decode.py",
            "Container exited with a non-zero exit code 134",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "java.class-not-found",
        headline: "a class that it needs is not on the class path",
        meaning: "The jar that contains the class was available at compile time or on the client, but not in the container.",
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Submit that jar with the job, or include its classes in the job's own jar.",
        patterns: &[
            root("ClassNotFoundException"),
            root("NoClassDefFoundError").unless(&["Could not initialize class"]),
            root("Failed to find data source"),
            root("DATA_SOURCE_NOT_FOUND"),
            root("No FileSystem for scheme"),
            root("No suitable driver"),
            root("Cannot load user class"),
            root("Could not find any factory for identifier"),
        ],
        exit_codes: &[possible_exit_code(1)],
        specific_advice: add_jar,
        examples: &[
            "Exception in thread \"main\" java.lang.NoClassDefFoundError: org/postgresql/Driver\nCaused by: java.lang.ClassNotFoundException: org.postgresql.Driver",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "java.library-conflict",
        headline: "it loaded a different version of a library than the one it was built with",
        meaning: "The class exists, but a method or field is missing. Usually the cluster's own Guava, Jackson, Netty, Protobuf or Scala came first on the class path.",
        user_can: "Build against the cluster's version of that library, or shade the library into the job's jar under another package name.",
        patterns: &[
            root("NoSuchMethodError"),
            root("NoSuchFieldError"),
            root("AbstractMethodError"),
            root("IncompatibleClassChangeError"),
            root("java.lang.VerifyError"),
            root("IllegalAccessError").unless(&["does not export"]),
            root("java.lang.LinkageError"),
            root("local class incompatible: stream classdesc"),
            root("Incompatible Jackson version"),
            root("requires Jackson Databind version"),
            root("upgrade to Guava"),
            root("Detected Guava issue"),
            root("signer information does not match"),
            root("tried to access method"),
            root("NoClassDefFoundError: scala/Product$class"),
            root("NoClassDefFoundError: scala/runtime/"),
            root("ClassCastException: cannot assign instance of"),
        ],
        refines: &["java.class-not-found"],
        examples: &[
            "java.lang.NoSuchMethodError: com.google.common.base.Preconditions.checkArgument(ZLjava/lang/String;Ljava/lang/Object;)V",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "java.version-mismatch",
        headline: "the code is not compatible with the node's Java version",
        meaning: "Either the classes were compiled for a newer Java than the node has, or an old library uses internal parts of the JDK that a newer Java no longer allows.",
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Compile for the cluster's Java version, or set JAVA_HOME for the job's containers. If a module is not accessible, add --add-opens MODULE/PACKAGE=ALL-UNNAMED to the Java options.",
        patterns: &[
            fatal("UnsupportedClassVersionError"),
            fatal("Unsupported major.minor version"),
            fatal("compiled by a more recent version of the Java Runtime"),
            root("Unsupported class file major version"),
            root("InaccessibleObjectException"),
            root("module java.base does not"),
            root("Unrecognized option: --add-"),
            root("AppClassLoader cannot be cast to…URLClassLoader"),
            root("NoSuchMethodError: java.nio.ByteBuffer."),
            root("getSubject is supported only"),
            root("getSubject is not supported"),
            root("NoClassDefFoundError: javax/activation/"),
            root("NoClassDefFoundError: javax/xml/bind/"),
        ],
        refines: &["java.library-conflict", "java.class-not-found", "config.invalid", "launch.main-class-not-found"],
        specific_advice: java_versions,
        examples: &[
            "java.lang.UnsupportedClassVersionError: Ledger has been compiled by a more recent version of the Java Runtime (class file version 61.0), this version of the Java Runtime only recognizes class file versions up to 52.0",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "python.interpreter-missing",
        headline: "the job's Python interpreter does not exist on the node",
        meaning: "The interpreter's path exists only on the client, or it points into an archive that was not submitted or was unpacked under another name.",
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Use a Python that every node has, or submit an environment as an archive and use the Python inside it.",
        patterns: &[
            fatal("Cannot run program…python…error=2,"),
            fatal("Cannot run program…Python…error=2,"),
            fatal("python: No such file or directory"),
            fatal("python3: No such file or directory"),
            fatal("python': No such file or directory"),
            fatal("python3': No such file or directory"),
            fatal("python: command not found"),
            fatal("python3: command not found"),
            fatal("/bin/python…: bad interpreter"),
            fatal("/bin/python…: No such file or directory").near(&["bash: ", "env: "]).with_exit_code(127),
        ],
        exit_codes: &[possible_exit_code(127)],
        refines: &["launch.command-not-found"],
        specific_advice: set_pyspark_python,
        examples: &[
            "java.io.IOException: Cannot run program \"./env/bin/python\": error=2, No such file or directory",
            "/usr/bin/env: 'python': No such file or directory",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "python.module-missing",
        headline: "Python could not import a module",
        meaning: "The container uses a different Python environment than the one you tested the job with. A package is missing there, or has a different version.",
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Submit the module or a packed environment with the job.",
        admin_can: "Install the package on every node.",
        patterns: &[
            root("No module named"),
            root("ModuleNotFoundError"),
            root("ImportError: ").unless(&["circular import"]),
        ],
        exit_codes: &[possible_exit_code(1), possible_exit_code(13)],
        specific_advice: add_python_module,
        examples: &[
            "Traceback (most recent call last):\n    import featurelib\nModuleNotFoundError: No module named 'featurelib'",
        ],
        ..Cause::DEFAULTS
    },
    PYTHON_EXCEPTION,
    APP_EXCEPTION,
    EXIT_NONZERO,
    Cause {
        id: "config.invalid",
        headline: "one of its settings is not valid",
        meaning: "The JVM or the framework rejected an option, or two options that contradict each other.",
        user_can: "Correct the setting that the message names.",
        patterns: &[
            fatal("Unrecognized VM option"),
            fatal("Improperly specified VM option"),
            root("Unrecognized option: "),
            fatal("Invalid maximum heap size"),
            fatal("Invalid initial heap size"),
            fatal("Initial heap size set to a larger value"),
            fatal("Incompatible minimum and maximum heap sizes"),
            fatal("Too small initial heap"),
            fatal("Too small maximum heap"),
            fatal("Conflicting collector combinations"),
            fatal("Multiple garbage collectors selected"),
            symptom("Could not create the Java Virtual Machine"),
            root("Error opening zip file or JAR manifest missing"),
            root("IllegalConfigurationException"),
            root("must be at least…Please increase"),
            root("is not allowed to specify max heap"),
            root("Not allowed to specify max heap"),
            root("is not allowed to set Spark options"),
            root("Dynamic allocation of executors requires"),
            root("HADOOP_CONF_DIR or YARN_CONF_DIR must be set"),
            root("Cluster deploy mode is not"),
            root("Could not parse Master URL"),
            root("Master must either be"),
            root("Master must start with"),
            root("Deploy mode must be either"),
            root("A master URL must be set"),
            root("Detected yarn cluster mode, but"),
            root("Detected yarn-cluster mode, but"),
            root("Size must be specified as bytes"),
            root("Time must be specified as seconds"),
            root("The value of spark.…must be"),
            root("requirement failed: initial executor number"),
            root("must not be less than spark.task.cpus"),
            root("cores per executor…has to be >="),
            root("INVALID_CONF_VALUE"),
            root("Invalid \"mapreduce."),
            root("Invalid configuration of tez jars"),
            root("tez.runtime.io.sort.mb…should be larger than"),
            root("Wrong FS: "),
            root("Does not contain a valid host:port authority"),
            root("Can't get Master Kerberos principal"),
            root("Can't get Kerberos realm"),
            root("Invalid Spark URL"),
            root("BindException: …assign requested address"),
            root("(on a random free port)"),
            root("added multiple times to distributed cache").unless(&["WARN"]),
            hint("Cannot initialize Cluster. Please check your configuration"),
        ],
        exit_codes: &[possible_exit_code(1)],
        specific_advice: fix_address,
        examples: &["Unrecognized VM option 'UseConcMarkSweepGC'\nError: Could not create the Java Virtual Machine."],
        ..Cause::DEFAULTS
    },
];

fn check_python_frame(context: &FailureContext) -> Option<Advice> {
    let frame = context.user_python_frame()?;
    Some(Advice::new(format!("Check {frame}, and its input.")).replacing_general_advice())
}

fn check_java_frame(context: &FailureContext) -> Option<Advice> {
    let frame = context.user_java_frame()?;
    Some(Advice::new(format!("Check the code at {frame}, and its input.")).replacing_general_advice())
}

fn add_jar(context: &FailureContext) -> Option<Advice> {
    let phrases = ["ClassNotFoundException: Class ", "ClassNotFoundException: ", "NoClassDefFoundError: "];
    let class = phrases.iter().find_map(|phrase| context.word_after(phrase))?.replace('/', ".");
    if !class.contains('.') {
        return None;
    }
    let how = match context.framework {
        Framework::Spark => "to --jars or --packages",
        Framework::MapReduce => "to -libjars, or with ADD JAR in Hive",
        Framework::Tez => "with ADD JAR, or to tez.aux.uris",
        Framework::Flink => "to Flink's lib directory or the job's jar",
        _ => "to the class path",
    };
    Some(Advice::new(format!("Add the jar that contains {class} {how}.")).replacing_general_advice())
}

fn java_versions(context: &FailureContext) -> Option<Advice> {
    let java_version_after = |phrase: &str| {
        let class_file_version: i64 = context.word_after(phrase)?.split('.').next()?.parse().ok()?;
        // Class file version 52 is Java 8.
        class_file_version.checked_sub(44)
    };
    let needed = java_version_after("(class file version ").or(java_version_after("major.minor version "))?;
    let text = match java_version_after("file versions up to ") {
        Some(actual) => {
            format!("The class needs Java {needed}, but the node runs Java {actual}. Compile with --release {actual}.")
        }
        None => format!("The class needs Java {needed}."),
    };
    Some(Advice::new(text))
}

fn set_pyspark_python(context: &FailureContext) -> Option<Advice> {
    if context.framework != Framework::Spark {
        return None;
    }
    Some(Advice::new(
        "Set spark.pyspark.python, as in --archives env.tar.gz#env --conf spark.pyspark.python=./env/bin/python.",
    ))
}

fn add_python_module(context: &FailureContext) -> Option<Advice> {
    let package = context.word_after("No module named ")?.split('.').next()?;
    let text = match context.framework {
        Framework::Spark => format!("Submit {package} with --py-files, or in an environment with --archives."),
        _ => format!("Submit {package} with the job."),
    };
    Some(Advice::new(text).replacing_general_advice())
}

fn fix_address(context: &FailureContext) -> Option<Advice> {
    if context.contains("assign requested address") || context.contains("random free port") {
        let text = "The bind address does not belong to this host. In Spark, check spark.driver.bindAddress and SPARK_LOCAL_IP.";
        return Some(Advice::new(text));
    }
    if context.word_after("host:port authority: ")?.contains('_') {
        let text =
            "A host name must not contain an underscore. If this is a node's name, an admin must rename the node.";
        return Some(Advice::new(text));
    }
    None
}
