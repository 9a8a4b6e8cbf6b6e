//! A container that never got as far as the job's code.

use super::words::*;

/// The NodeManager was fetching the container's files.
const LOCALIZING: &[&str] = &[
    ": -1000",
    "=-1000",
    "FSDownload",
    "Localizer",
    "Failed to download resource",
    "ocalization failed",
    "initialization failed (exitCode",
];
const SHELL: &[&str] = &["bash: ", "sh: ", ": line "];

#[rustfmt::skip]
pub const CAUSES: &[Cause] = &[
    Cause {
        id: "localize.file-missing",
        headline: "a file that the container needs was not there when the node fetched it",
        meaning: "Before a container starts, its node copies the job's jars, files and archives (-1000). A file: path must then exist on that node, and staged files must outlive every attempt.",
        user_can: "Put the file on a shared file system and give its full URL. Check fs.defaultFS on the client, and that the code does not set a local master.",
        signs: &[grave("File does not exist").near(LOCALIZING), grave("FileNotFoundException").near(LOCALIZING).unless(&["Permission denied"]), grave("File … does not exist").near(LOCALIZING),
            root("File does not exist: …/.sparkStaging/"), root("/.sparkStaging/…does not exist"), root("File does not exist: …/.staging/job_"), root("File does not exist: …/.flink/application_")],
        codes: &[may_exit(-1000)],
        narrows: &["hdfs.input-missing"],
        is_aftermath: true,
        examples: &["exitCode: -1000\nFailing this attempt.Diagnostics: File file:/srv/data/incoming/lookup.csv does not exist"],
        ..USUAL
    },
    Cause {
        id: "localize.resource-changed",
        headline: "a file that the container needs was changed after the job was submitted",
        meaning: "The node compares each file's time with the one noted at submission, and refuses a different one (-1000).",
        retry: Retry::Maybe,
        user_can: "Submit again, and give each version of a jar or archive its own path instead of overwriting it.",
        signs: &[grave("changed on src filesystem")],
        codes: &[may_exit(-1000)],
        examples: &["Resource file:/srv/data/incoming/rules.csv changed on src filesystem - expected: \"2026-12-25T12:04:08.000+0000\""],
        ..USUAL
    },
    Cause {
        id: "localize.permission-denied",
        headline: "file permissions kept the node from preparing the container",
        meaning: "The node could not read one of the job's files or make its own directories (-1000). Old usercache directories with the wrong owner do this after Kerberos is switched on.",
        blame: Blame::Operator,
        seat: Seat::Either,
        user_can: "If the path is one of the job's files, make it and the directories above it readable. One of the node's own is for an admin.",
        admin_can: "Check the owner and mode of yarn.nodemanager.local-dirs and log-dirs, and clear usercache for that user.",
        signs: &[
            grave("Permission denied").near(LOCALIZING), grave("create directory…/usercache/…Permission denied"),
            grave("is not publicly accessable"), grave("is not publicly accessible"),
            root("Permissions incorrectly set for dir"), root("Not able to initialize app directories"), root("Not able to initialize app-log directories"),
            root("Not able to initialize user directories"), root("has permission…but needs permission"), root("Couldn't get userdir directory"),
            root("Did not create any app directories"), root("mkdir of…/usercache/…failed"),
        ],
        codes: &[may_exit(-1000)],
        narrows: &["hdfs.permission", "launch.not-executable"],
        examples: &["exitCode: -1000\nDiagnostics: java.io.FileNotFoundException: /srv/data/incoming/keys.csv (Permission denied)"],
        ..USUAL
    },
    Cause {
        id: "account.not-found",
        headline: "the job's user has no account on the node",
        meaning: "On a secure cluster containers run as their user, who must exist on every node.",
        blame: Blame::Operator,
        seat: Seat::Either,
        user_can: "Submit as a user that the nodes know, or ask for an account.",
        admin_can: "Create the account on all nodes, or mend their directory client; 'id USER' must work on each.",
        signs: &[grave("requested yarn user is…User … not found"), grave("main : user is…User … not found"), grave("with output: User … not found"), grave("is not a known user").near(LOCALIZING)],
        codes: &[may_exit(-1000)],
        examples: &["initialization failed (exitCode=255) with output: main : command provided 0\nmain : run as user is dave\nmain : requested yarn user is dave\nUser dave not found"],
        ..USUAL
    },
    Cause {
        id: "account.not-allowed",
        headline: "container-executor refuses to run anything as the job's user",
        meaning: "It turns away root, the accounts in banned.users, and those with a uid below min.user.id.",
        blame: Blame::Operator,
        user_can: "Submit as an ordinary user, not as a system account.",
        admin_can: "In container-executor.cfg on every node, add the user to allowed.system.users or take it from banned.users.",
        signs: &[grave("is not whitelisted and has id"), grave("which is below the minimum allowed"), grave("Requested user…is banned"), grave("Running as root is not allowed")],
        codes: &[may_exit(-1000)],
        examples: &["Requested user hive is not whitelisted and has id 990,which is below the minimum allowed 1000", "Requested user mapred is banned"],
        ..USUAL
    },
    Cause {
        id: "launch.command-not-found",
        headline: "the command names a program that the node does not have",
        meaning: "The shell found no such program (127). A script whose first line names a missing interpreter, or ends in a carriage return, fails in the same way.",
        blame: Blame::Unknown,
        seat: Seat::Either,
        user_can: "Ship the program with the job or give its full path. A container's PATH is not your shell's.",
        admin_can: "Install it on every node.",
        signs: &[
            root("command not found").exit(127), root(": No such file or directory").near(SHELL).exit(127), root(": not found").near(SHELL).exit(127),
            symptom(": command not found"), symptom("bad interpreter: "), symptom("cannot execute: required file not found"),
            root("Cannot run program…error=2,").unless(&["winutils"]), root("error while loading shared libraries").exit(127),
            symptom("is not recognized as an internal or external command"),
        ],
        codes: &[code(127, Symptom)],
        examples: &["Exit code: 127\n/bin/bash: line 1: Rscript-4.3: command not found", "PipeMapRed.waitOutputThreads(): subprocess failed with code 127"],
        ..USUAL
    },
    Cause {
        id: "launch.java-not-found",
        headline: "the node has no java where the container looked for it",
        meaning: "Containers start $JAVA_HOME/bin/java. The path /bin/java means that JAVA_HOME was empty.",
        blame: Blame::Operator,
        seat: Seat::Either,
        user_can: "If the job sets JAVA_HOME, point it at a JDK that every node has.",
        admin_can: "Export JAVA_HOME in hadoop-env.sh on that node, keep it in yarn.nodemanager.env-whitelist, and restart the NodeManager.",
        signs: &[grave("/java: No such file or directory"), grave("java: command not found"), grave("java: not found"), grave("JAVA_HOME is not set"), grave("Cannot run program…/bin/java\"…error=2,")],
        codes: &[may_exit(127)],
        narrows: &["launch.command-not-found"],
        examples: &["Exit code: 127\n/bin/bash: line 1: /opt/java/bin/java: No such file or directory"],
        ..USUAL
    },
    Cause {
        id: "launch.not-executable",
        headline: "the program is there but may not be run",
        meaning: "It lacks the execute bit (126), was built for another system, or lies on a file system mounted noexec.",
        seat: Seat::Either,
        user_can: "Run chmod +x on it before shipping it, or start it through its interpreter. Zip files lose the bit; tar keeps it.",
        signs: &[root(": Permission denied").near(SHELL).exit(126), root("Cannot run program…error=13"), root("cannot execute binary file"), root("Exec format error"), symptom("bash: …: Permission denied")],
        codes: &[code(126, Symptom)],
        examples: &["Exit code: 126\n/bin/bash: line 1: /srv/data/incoming/publish.sh: Permission denied", "java.io.IOException: Cannot run program \"./parse.py\": error=13, Permission denied"],
        ..USUAL
    },
    Cause {
        id: "launch.main-class-not-found",
        headline: "the JVM could not find its main class",
        meaning: "The container's class path lacks the framework or the job. If the 'class' is not a class name, a stray space in the Java options made it one.",
        user_can: "Check the class name, the jar, and the Java options.",
        admin_can: "For a framework's own class, mend yarn.application.classpath or mapreduce.application.classpath.",
        signs: &[grave("Could not find or load main class"), grave("Could not find the main class"), grave("找不到或无法加载主类"), root("Error: Failed to load class"), root("Failed to load main class"), root("Main method not found in class")],
        codes: &[may_exit(1), code(101, Hint).of(Framework::Spark)],
        narrows: &["java.class-not-found"],
        tailor: |scene| Tip::text(match scene.name_after("load main class ").or(scene.name_after("加载主类 "))? {
            name if name.contains(['=', '$', '%']) || name.starts_with('-') => format!("'{name}' is a piece of the Java options: join it to its flag, as in --add-opens=VALUE."),
            name if name.contains(".mapred") => "Set HADOOP_MAPRED_HOME in yarn.app.mapreduce.am.env, mapreduce.map.env and mapreduce.reduce.env.".into(),
            name if name.starts_with("org.apache.spark") => "Check that spark.yarn.jars or spark.yarn.archive holds all of Spark's jars, at the top level.".into(),
            name => format!("Check that {name} is a class in a jar that is shipped with the job."),
        }),
        examples: &["Error: Could not find or load main class com.example.Ledger\nCaused by: java.lang.ClassNotFoundException: com.example.Ledger"],
        ..USUAL
    },
    Cause {
        id: "launch.bad-script",
        headline: "the script that starts the container is not valid shell",
        meaning: "YARN pastes the job's environment and options into launch_container.sh. A ${variable} that nothing replaced, a Windows %VARIABLE% or a stray quote breaks it.",
        user_can: "Look for a stray quote, or a ${variable} that nothing replaced, in the job's command, class path, environment and Java options. From Windows, set mapreduce.app-submission.cross-platform to true.",
        signs: &[
            grave(": bad substitution"), grave("fg: no job control"), root("syntax error near unexpected token"), root("unexpected EOF while looking for matching"),
            root("syntax error: unexpected end of file"), root("launch_container.sh: line…not a valid identifier"), root("{{JAVA_HOME}}/bin/java: "), root("%JAVA_HOME%/bin/java: "),
        ],
        codes: &[may_exit(1)],
        narrows: &["launch.java-not-found", "launch.command-not-found", "launch.main-class-not-found"],
        tailor: |scene| Tip::text(scene.says("${hdp.version}").then_some("Pass -Dhdp.version=VERSION in the job's Java options.")?.into()),
        examples: &["launch_container.sh: line 22: $PWD:/usr/hdp/${hdp.version}/hadoop/lib: bad substitution"],
        ..USUAL
    },
    Cause {
        id: "launch.windows-symlink",
        headline: "the NodeManager's Windows account may not create symbolic links",
        meaning: "YARN links each of a container's files into its directory, and Windows keeps that right for administrators (error 1314).",
        blame: Blame::Operator,
        user_can: "If the cluster is your own, start it from an administrator's prompt.",
        admin_can: "Grant that account 'Create symbolic links' in the local security policy.",
        signs: &[grave("CreateSymbolicLink error"), root("A required privilege is not held by the client")],
        examples: &["ExitCodeException exitCode=1: CreateSymbolicLink error (1314): A required privilege is not held by the client."],
        ..USUAL
    },
    Cause {
        id: "launch.aux-service-missing",
        headline: "the node does not run the shuffle service that the job asks for",
        meaning: "MapReduce, Tez and Spark's external shuffle need a service inside each NodeManager.",
        blame: Blame::Operator,
        seat: Seat::Either,
        user_can: "Give an admin the service's name from the message.",
        tailor: |scene| Tip::text(scene.says("spark_shuffle").then_some("To do without it, set spark.shuffle.service.enabled to false.")?.into()),
        admin_can: "Add the service to yarn.nodemanager.aux-services on every node, and restart the NodeManagers.",
        signs: &[grave("InvalidAuxServiceException"), grave("The auxService:…does not exist"), root("Invalid shuffle port number -1")],
        examples: &["InvalidAuxServiceException: The auxService:spark_shuffle does not exist"],
        ..USUAL
    },
    Cause {
        id: "launch.docker",
        headline: "Docker would not start the container",
        meaning: "The image's name is wrong, it could not be pulled, or container-executor does not trust it or one of its mounts.",
        seat: Seat::Either,
        user_can: "Check YARN_CONTAINER_RUNTIME_DOCKER_IMAGE and the mounts, and that the nodes can pull the image.",
        admin_can: "See docker.trusted.registries and docker.allowed.*-mounts in container-executor.cfg.",
        signs: &[
            grave("is not a proper docker image"), grave("doesn't match docker image name pattern"), root("Error response from daemon").unless(&["No such container"]),
            root("Invalid docker "), root("Error constructing docker command"), root("image: … is not trusted"), root("pull access denied"),
            root("Cannot connect to the Docker daemon"), root("YARN_CONTAINER_RUNTIME_DOCKER_IMAGE not set"), root("Could not invoke docker"),
            root("docker: invalid reference format"), root("Privileged containers are disabled"), root("Disallowed network: "), root("Invalid mount"),
            symptom("Unable to find image '").unless(&["Downloaded newer image"]),
        ],
        codes: &[code(193, Root).of(Framework::PaiRuntime)],
        examples: &["Exit code: 29\nShell error output: Invalid docker rw mount '/etc:/etc', realpath=/etc\nError constructing docker command, docker error code=14"],
        ..USUAL
    },
];
