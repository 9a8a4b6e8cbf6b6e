//! Causes that stop a container before it runs the job's code.

use super::prelude::*;

/// Phrases that show that the NodeManager was downloading the container's files.
const LOCALIZATION: &[&str] = &[
    ": -1000",
    "=-1000",
    "FSDownload",
    "Localizer",
    "Failed to download resource",
    "ocalization failed",
    "initialization failed (exitCode",
];
/// Phrases that show that spark-submit was uploading the job's files.
const SPARK_UPLOAD: &[&str] = &["yarn.Client.copyFileToRemote", "yarn.Client.prepareLocalResources"];
/// Phrases that show that a message comes from a shell.
const SHELL_ERROR: &[&str] = &["bash: ", "sh: ", ": line "];

pub const CAUSES: &[Cause] = &[
    Cause {
        id: "localize.file-missing",
        headline: "a file that the container needs did not exist when the node tried to download it",
        meaning: "Before a container starts, its node downloads (localizes) the job's jars, files and archives. If that fails, the exit code is -1000. A file: path must exist on that node, and staged files must remain until the last attempt has ended.",
        user_can: "Put the file on a shared file system and use its full URL. Check fs.defaultFS on the client, and check that the code does not set a local master.",
        patterns: &[
            fatal("File does not exist").near(LOCALIZATION),
            fatal("FileNotFoundException").near(LOCALIZATION).unless(&["Permission denied"]),
            fatal("File … does not exist").near(LOCALIZATION),
            root("File does not exist: …/.sparkStaging/"),
            root("/.sparkStaging/…does not exist"),
            root("File does not exist: …/.staging/job_"),
            root("File does not exist: …/.flink/application_"),
            root("FileNotFoundException: File…does not exist").near(SPARK_UPLOAD),
            root("Failed to get main class in JAR with error 'File…does not exist"),
        ],
        exit_codes: &[possible_exit_code(-1000)],
        refines: &["hdfs.input-missing"],
        can_follow_failed_attempt: true,
        examples: &[
            "exitCode: -1000\nFailing this attempt.Diagnostics: File file:/srv/data/incoming/lookup.csv does not exist",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "localize.resource-changed",
        headline: "a file that the container needs was changed after the job was submitted",
        meaning: "The node compares each file's modification time with the time that was recorded at submission. If they differ, the container does not start (exit code -1000).",
        retry: Retry::Maybe,
        user_can: "Submit the job again. Give each version of a jar or archive its own path instead of overwriting it.",
        patterns: &[fatal("changed on src filesystem")],
        exit_codes: &[possible_exit_code(-1000)],
        examples: &[
            "Resource file:/srv/data/incoming/rules.csv changed on src filesystem - expected: \"2026-12-25T12:04:08.000+0000\"",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "localize.permission-denied",
        headline: "file permissions prevented the node from preparing the container",
        meaning: "The node could not read one of the job's files, or could not create its own directories (exit code -1000). After Kerberos is enabled, old usercache directories with the wrong owner often cause this.",
        blame: Blame::Operator,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "If the path is one of the job's files, make the file and its parent directories readable. If it is one of the node's directories, ask an admin.",
        admin_can: "Check the owner and mode of yarn.nodemanager.local-dirs and log-dirs, and clear usercache for that user.",
        patterns: &[
            fatal("Permission denied").near(LOCALIZATION),
            fatal("create directory…/usercache/…Permission denied"),
            fatal("is not publicly accessable"),
            fatal("is not publicly accessible"),
            root("Permissions incorrectly set for dir"),
            root("Not able to initialize app directories"),
            root("Not able to initialize app-log directories"),
            root("Not able to initialize user directories"),
            root("has permission…but needs permission"),
            root("Couldn't get userdir directory"),
            root("Did not create any app directories"),
            root("mkdir of…/usercache/…failed"),
        ],
        exit_codes: &[possible_exit_code(-1000)],
        refines: &["hdfs.permission", "launch.not-executable"],
        examples: &[
            "exitCode: -1000\nDiagnostics: java.io.FileNotFoundException: /srv/data/incoming/keys.csv (Permission denied)",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "account.not-found",
        headline: "the job's user has no account on the node",
        meaning: "On a secure cluster, containers run as the user who submitted the job. That user must exist on every node.",
        blame: Blame::Operator,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Submit as a user who exists on the nodes, or ask an admin for an account.",
        admin_can: "Create the account on all nodes, or repair their LDAP or SSSD client. 'id USER' must work on each node.",
        patterns: &[
            fatal("requested yarn user is…User … not found"),
            fatal("main : user is…User … not found"),
            fatal("with output: User … not found"),
            fatal("is not a known user").near(LOCALIZATION),
        ],
        exit_codes: &[possible_exit_code(-1000)],
        examples: &[
            "initialization failed (exitCode=255) with output: main : command provided 0\nmain : run as user is dave\nmain : requested yarn user is dave\nUser dave not found",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "account.not-allowed",
        headline: "container-executor does not allow the job's user to run containers",
        meaning: "container-executor rejects root, the accounts in banned.users, and accounts with a uid below min.user.id.",
        blame: Blame::Operator,
        user_can: "Submit as an ordinary user, not as a system account.",
        admin_can: "In container-executor.cfg on every node, add the user to allowed.system.users or remove the user from banned.users.",
        patterns: &[
            fatal("is not whitelisted and has id"),
            fatal("which is below the minimum allowed"),
            fatal("Requested user…is banned"),
            fatal("Running as root is not allowed"),
        ],
        exit_codes: &[possible_exit_code(-1000)],
        examples: &[
            "Requested user hive is not whitelisted and has id 990,which is below the minimum allowed 1000",
            "Requested user mapred is banned",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "launch.command-not-found",
        headline: "the container's command was not found on the node",
        meaning: "The shell did not find the program (exit code 127). A script fails in the same way if its first line names a missing interpreter or ends with a carriage return.",
        blame: Blame::Unknown,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Submit the program with the job, or use its full path. A container has a different PATH than your shell.",
        admin_can: "Install the program on every node.",
        patterns: &[
            root("command not found").with_exit_code(127),
            root(": No such file or directory").near(SHELL_ERROR).with_exit_code(127),
            root(": not found").near(SHELL_ERROR).with_exit_code(127),
            symptom(": command not found"),
            symptom("bad interpreter: "),
            symptom("cannot execute: required file not found"),
            root("Cannot run program…error=2,").unless(&["winutils"]),
            root("error while loading shared libraries").with_exit_code(127),
            symptom("is not recognized as an internal or external command"),
        ],
        exit_codes: &[exit_code(127, Strength::Symptom)],
        examples: &[
            "Exit code: 127\n/bin/bash: line 1: Rscript-4.3: command not found",
            "PipeMapRed.waitOutputThreads(): subprocess failed with code 127",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "launch.java-not-found",
        headline: "java was not found at the container's JAVA_HOME",
        meaning: "Containers run $JAVA_HOME/bin/java. If the message shows the path /bin/java, JAVA_HOME was empty.",
        blame: Blame::Operator,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "If the job sets JAVA_HOME, set it to a JDK that every node has.",
        admin_can: "Export JAVA_HOME in hadoop-env.sh on that node, keep it in yarn.nodemanager.env-whitelist, and restart the NodeManager.",
        patterns: &[
            fatal("/java: No such file or directory"),
            fatal("java: command not found"),
            fatal("java: not found"),
            fatal("JAVA_HOME is not set"),
            fatal("Cannot run program…/bin/java\"…error=2,"),
        ],
        exit_codes: &[possible_exit_code(127)],
        refines: &["launch.command-not-found"],
        examples: &["Exit code: 127\n/bin/bash: line 1: /opt/java/bin/java: No such file or directory"],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "launch.not-executable",
        headline: "the program exists but cannot be executed",
        meaning: "The program has no execute permission (exit code 126), was built for another system, or is on a file system that is mounted with noexec.",
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Run chmod +x on the program before you submit it, or start it through its interpreter. A zip file loses the execute permission, and a tar file keeps it.",
        patterns: &[
            root(": Permission denied").near(SHELL_ERROR).with_exit_code(126),
            root("Cannot run program…error=13"),
            root("cannot execute binary file"),
            root("Exec format error"),
            symptom("bash: …: Permission denied"),
        ],
        exit_codes: &[exit_code(126, Strength::Symptom)],
        examples: &[
            "Exit code: 126\n/bin/bash: line 1: /srv/data/incoming/publish.sh: Permission denied",
            "java.io.IOException: Cannot run program \"./parse.py\": error=13, Permission denied",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "launch.main-class-not-found",
        headline: "the JVM could not find its main class",
        meaning: "The framework or the job is missing from the container's class path. If the name in the message is not a class name, an extra space in the Java options made the JVM read an option as the class.",
        user_can: "Check the class name, the jar, and the Java options.",
        admin_can: "If the class belongs to the framework, correct yarn.application.classpath or mapreduce.application.classpath.",
        patterns: &[
            fatal("Could not find or load main class"),
            fatal("Could not find the main class"),
            fatal("找不到或无法加载主类"),
            root("Error: Failed to load class"),
            root("Failed to load main class"),
            root("Main method not found in class"),
        ],
        exit_codes: &[possible_exit_code(1), exit_code(101, Strength::Hint).only_in(Framework::Spark)],
        refines: &["java.class-not-found"],
        specific_advice: fix_main_class,
        examples: &[
            "Error: Could not find or load main class com.example.Ledger\nCaused by: java.lang.ClassNotFoundException: com.example.Ledger",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "launch.bad-script",
        headline: "the container's launch script has a shell error",
        meaning: "YARN copies the job's environment and options into launch_container.sh. An unresolved ${variable}, a Windows %VARIABLE% or an unmatched quote makes the script invalid.",
        user_can: "Look for an unmatched quote or an unresolved ${variable} in the job's command, class path, environment and Java options. If you submit from Windows, set mapreduce.app-submission.cross-platform to true.",
        patterns: &[
            fatal(": bad substitution"),
            fatal("fg: no job control"),
            root("syntax error near unexpected token"),
            root("unexpected EOF while looking for matching"),
            root("syntax error: unexpected end of file"),
            root("launch_container.sh: line…not a valid identifier"),
            root("{{JAVA_HOME}}/bin/java: "),
            root("%JAVA_HOME%/bin/java: "),
        ],
        exit_codes: &[possible_exit_code(1)],
        refines: &["launch.java-not-found", "launch.command-not-found", "launch.main-class-not-found"],
        specific_advice: set_hdp_version,
        examples: &["launch_container.sh: line 22: $PWD:/usr/hdp/${hdp.version}/hadoop/lib: bad substitution"],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "launch.windows-symlink",
        headline: "the NodeManager's Windows account may not create symbolic links",
        meaning: "YARN creates a symbolic link for each of a container's files. By default, Windows allows this only for administrators (error 1314).",
        blame: Blame::Operator,
        user_can: "If you run the cluster yourself, start it from an administrator's command prompt.",
        admin_can: "Grant that account 'Create symbolic links' in the local security policy.",
        patterns: &[fatal("CreateSymbolicLink error"), root("A required privilege is not held by the client")],
        examples: &[
            "ExitCodeException exitCode=1: CreateSymbolicLink error (1314): A required privilege is not held by the client.",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "launch.aux-service-missing",
        headline: "the node does not run the shuffle service that the job needs",
        meaning: "MapReduce, Tez and Spark's external shuffle each need an auxiliary service in every NodeManager.",
        blame: Blame::Operator,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Report the name of the service in the message to an admin.",
        admin_can: "Add the service to yarn.nodemanager.aux-services on every node, and restart the NodeManagers.",
        patterns: &[
            fatal("InvalidAuxServiceException"),
            fatal("The auxService:…does not exist"),
            root("Invalid shuffle port number -1"),
        ],
        specific_advice: disable_shuffle_service,
        examples: &["InvalidAuxServiceException: The auxService:spark_shuffle does not exist"],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "launch.am-webapp",
        headline: "its ApplicationMaster could not start its web server",
        meaning: "MapReduce's ApplicationMaster ignores this error at first, and then fails with a NullPointerException when it registers. With two ResourceManagers, the usual reason is that their web addresses are not configured.",
        blame: Blame::Operator,
        user_can: "Read the exception after 'Webapps failed to start' in the ApplicationMaster's syslog. If it names a class, remove that servlet or Jersey jar from the job.",
        admin_can: "Set yarn.resourcemanager.webapp.address.ID for each ResourceManager in yarn-site.xml.",
        patterns: &[symptom("MRClientService.getHttpPort"), symptom("Webapps failed to start")],
        exit_codes: &[possible_exit_code(1)],
        examples: &[
            "ERROR [main] org.apache.hadoop.mapreduce.v2.app.client.MRClientService: Webapps failed to start. Ignoring for now:",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "launch.docker",
        headline: "Docker could not start the container",
        meaning: "The image name is wrong, the image could not be pulled, or container-executor does not trust the image or one of its mounts.",
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Check YARN_CONTAINER_RUNTIME_DOCKER_IMAGE and the mounts, and check that the nodes can pull the image.",
        admin_can: "Check docker.trusted.registries and docker.allowed.*-mounts in container-executor.cfg.",
        patterns: &[
            fatal("is not a proper docker image"),
            fatal("doesn't match docker image name pattern"),
            root("Error response from daemon").unless(&["No such container"]),
            root("Invalid docker "),
            root("Error constructing docker command"),
            root("image: … is not trusted"),
            root("pull access denied"),
            root("Cannot connect to the Docker daemon"),
            root("YARN_CONTAINER_RUNTIME_DOCKER_IMAGE not set"),
            root("Could not invoke docker"),
            root("docker: invalid reference format"),
            root("Privileged containers are disabled"),
            root("Disallowed network: "),
            root("Invalid mount"),
            symptom("Unable to find image '").unless(&["Downloaded newer image"]),
        ],
        exit_codes: &[exit_code(193, Strength::Root).only_in(Framework::OpenPai)],
        examples: &[
            "Exit code: 29\nShell error output: Invalid docker rw mount '/etc:/etc', realpath=/etc\nError constructing docker command, docker error code=14",
        ],
        ..Cause::DEFAULTS
    },
];

fn fix_main_class(context: &FailureContext) -> Option<Advice> {
    let class = context.word_after("load main class ").or(context.word_after("加载主类 "))?;
    let text = if class.contains(['=', '$', '%']) || class.starts_with('-') {
        format!("'{class}' is a part of the Java options. Join it to its flag, as in --add-opens=VALUE.")
    } else if class.contains(".mapred") {
        "Set HADOOP_MAPRED_HOME in yarn.app.mapreduce.am.env, mapreduce.map.env and mapreduce.reduce.env.".to_owned()
    } else if class.starts_with("org.apache.spark") {
        "Check that spark.yarn.jars or spark.yarn.archive contains all of Spark's jars, at the top level.".to_owned()
    } else {
        format!("Check that {class} is a class in a jar that is submitted with the job.")
    };
    Some(Advice::new(text))
}

fn set_hdp_version(context: &FailureContext) -> Option<Advice> {
    context.contains("${hdp.version}").then(|| Advice::new("Pass -Dhdp.version=VERSION in the job's Java options."))
}

fn disable_shuffle_service(context: &FailureContext) -> Option<Advice> {
    let text = "To run without the service, set spark.shuffle.service.enabled to false.";
    context.contains("spark_shuffle").then(|| Advice::new(text))
}
