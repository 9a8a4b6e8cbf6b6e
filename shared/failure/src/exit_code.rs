//! Finds exit codes in a text, and says what they mean.

use yarn_model::Order;

use super::framework::Framework;
use super::text::Text;

// These names are those of Hadoop's `ContainerExitStatus`.
pub const ABORTED: i32 = -100;
pub const DISKS_FAILED: i32 = -101;
pub const PREEMPTED: i32 = -102;
pub const KILLED_BY_APPMASTER: i32 = -105;
pub const KILLED_BY_RESOURCEMANAGER: i32 = -106;
pub const KILLED_AFTER_APP_COMPLETION: i32 = -107;

// A shell reports a signal as 128 plus the signal's number.
pub const SIGKILL: i32 = 137;
pub const SIGTERM: i32 = 143;

/// The phrases that come before an exit code.
pub const PHRASES: [&str; 11] = [
    "exitCode",
    "ExitCode",
    "Exit code",
    "exit code",
    "Exit status",
    "exit status",
    "exitStatus",
    "ExitStatus",
    "exited with",
    "failed with code",
    "nonzero status of",
];

/// The process that exited, from the outermost to the innermost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Process {
    /// OpenPAI's framework launcher.
    Launcher,
    /// container-executor, before it started the container.
    ContainerExecutor,
    Container,
    Am,
    UserProgram,
}

/// A place in a text that gives an exit code.
#[derive(Clone, Copy, Debug)]
pub struct ExitMention {
    pub code: i32,
    pub process: Process,
    pub position: usize,
}

/// Returns the exit codes other than zero, in the order of the text.
pub fn find_mentions(text: &Text) -> Vec<ExitMention> {
    let mut mentions = Vec::new();
    for phrase in PHRASES {
        for position in memchr::memmem::find_iter(text.flat.as_bytes(), phrase) {
            mentions.extend(parse_mention(text, position, phrase));
        }
    }
    mentions.order_by_key(|mention| mention.position);
    mentions
}

fn parse_mention(text: &Text, position: usize, phrase: &str) -> Option<ExitMention> {
    let phrase_end = position + phrase.len();
    let code = parse_code(text.slice(phrase_end, phrase_end + 32))?;
    // MapReduce stops the container of every finished task, whether the task succeeded or failed.
    let is_routine_stop = matches!(code, SIGKILL | SIGTERM)
        && text.slice(position.saturating_sub(220), position).contains("killed by the ApplicationMaster");
    if code == 0 || is_routine_stop {
        return None;
    }
    let before = text.slice(position.saturating_sub(90), position);
    Some(ExitMention { code, process: process_that_exited(before, phrase), position })
}

/// Reads the number in a text such as `: 137.` or ` is 143`.
fn parse_code(after_phrase: &str) -> Option<i32> {
    let mut words = after_phrase.split([' ', ':', '=', '"', '\'', '[', ']']);
    let word = words.find(|word| !["", "is", "status", "code"].contains(word))?;
    word.split([',', '.', ')', ';', '}', '\\']).next()?.parse().ok()
}

fn process_that_exited(before: &str, phrase: &str) -> Process {
    let is_launcher_field =
        before.ends_with("application") || (before.ends_with('[') && before.contains("[ExitStatus]: LAUNCHER_"));
    let is_user_program = before.ends_with("User application ") || before.ends_with("subprocess ");
    match phrase {
        "ExitCode" if is_launcher_field => Process::Launcher,
        _ if before.ends_with("initialization failed (") => Process::ContainerExecutor,
        "exitCode" if before.contains("AM Container for") => Process::Am,
        "exited with" | "failed with code" if is_user_program => Process::UserProgram,
        _ => Process::Container,
    }
}

/// Returns whether the framework gives this code a meaning of its own.
pub fn is_defined_by(framework: Framework, code: i32) -> bool {
    let layer = match framework {
        Framework::Spark => "spark",
        Framework::Flink => "flink",
        _ => return false,
    };
    meanings(code).iter().any(|meaning| meaning.layer == layer)
}

/// Returns whether YARN or a signal ended the process.
pub fn is_kill(code: i32) -> bool {
    code <= ABORTED || (129..160).contains(&code)
}

/// Returns whether a worker with this exit code failed. It did not if it was stopped, preempted or lost.
pub fn is_worker_failure(code: i32) -> bool {
    !matches!(
        code,
        0 | ABORTED | PREEMPTED | KILLED_BY_APPMASTER | KILLED_BY_RESOURCEMANAGER | KILLED_AFTER_APP_COMPLETION
    )
}

/// Returns whether the ResourceManager counts an attempt with this exit code towards the maximum number of attempts.
pub fn counts_towards_max_attempts(code: i32) -> bool {
    !matches!(code, ABORTED | DISKS_FAILED | PREEMPTED | KILLED_BY_RESOURCEMANAGER)
}

/// What an exit code means in one layer.
pub struct Meaning {
    pub layer: &'static str,
    pub text: &'static str,
}

/// Returns the meaning of the code in each layer that uses it.
pub fn meanings(code: i32) -> Vec<Meaning> {
    let mut meanings = Vec::new();
    for (layer, codes) in MEANINGS {
        if let Some((_, text)) = codes.iter().find(|(known, _)| *known == code) {
            meanings.push(Meaning { layer, text });
        }
    }
    meanings
}

#[rustfmt::skip]
const MEANINGS: [(&str, &[(i32, &str)]); 7] = [
    ("yarn", &[
        (-1000, "the container never started, usually because localization failed"),
        (-100, "aborted: the container was released by the ApplicationMaster, expired unused, or was on a node that left the cluster"),
        (-101, "too many of the node's disks have failed"),
        (-102, "preempted"),
        (-103, "killed for exceeding the virtual memory limit"),
        (-104, "killed for exceeding the physical memory limit"),
        (-105, "stopped by the ApplicationMaster"),
        (-106, "stopped by the ResourceManager"),
        (-107, "stopped because the application had ended"),
        (-108, "an opportunistic container was killed to free resources"),
        (-109, "killed because its logs grew too large"),
        (-1, "the NodeManager could not launch the container"),
        (154, "the NodeManager restarted and could not find the container's exit code"),
    ]),
    ("signal", &[
        (129, "SIGHUP"),
        (130, "SIGINT, for example from Ctrl-C"),
        (131, "SIGQUIT, for example from a request for a thread dump"),
        (132, "SIGILL, an instruction that this CPU does not support"),
        (134, "SIGABRT, the process aborted"),
        (135, "SIGBUS, an invalid access to mapped memory"),
        (136, "SIGFPE, an arithmetic error"),
        (137, "SIGKILL"),
        (139, "SIGSEGV, an invalid memory access"),
        (141, "SIGPIPE, a write to a closed pipe"),
        (143, "SIGTERM"),
    ]),
    ("shell", &[
        (0, "success"),
        (1, "any error, or an uncaught exception"),
        (2, "wrong usage, or a syntax error"),
        (126, "not executable"),
        (127, "command not found"),
        (255, "exit(-1)"),
    ]),
    ("spark", &[
        (10, "an uncaught exception in the ApplicationMaster"),
        (11, "too many executors failed"),
        (12, "the ApplicationMaster could not reach the ResourceManager"),
        (13, "no SparkContext was created for YARN"),
        (14, "a security error in the ApplicationMaster"),
        (15, "the user class threw an exception"),
        (16, "the ApplicationMaster was shut down before it had a result"),
        (17, "the ApplicationMaster lost its connection to the driver"),
        (50, "an uncaught exception in an executor"),
        (51, "an uncaught exception in an executor, which could not be logged"),
        (52, "an executor ran out of memory"),
        (53, "an executor could not create a local directory"),
        (56, "an executor could not send heartbeats"),
        (101, "the main class was not found"),
    ]),
    ("flink", &[
        (31, "a process failed to initialise"),
        (239, "a fatal uncaught exception (-17)"),
        (163, "the job failed (1443)"),
        (165, "the job's result is unknown (1445)"),
    ]),
    ("container-executor", &[
        (7, "it could not run the launch script"),
        (20, "it could not set up the user's directories"),
        (22, "its binary has the wrong owner or mode"),
        (24, "its configuration file is not valid"),
        (27, "it could not write to a cgroup"),
        (29, "docker run failed"),
        (35, "it could not create the container's directories"),
        (255, "it rejected the user, or could not initialise the user's environment"),
    ]),
    ("launcher", &[
        (177, "OpenPAI has no name for the container's code; the real code follows it in the diagnostics"),
        (182, "OpenPAI's ApplicationMaster was killed by a user"),
        (193, "OpenPAI 0.13 and later: docker run failed"),
        (196, "OpenPAI: the container did not start; from 0.13, Docker ran out of memory"),
        (198, "OpenPAI: too many resyncs; from 0.13, the disk cleaner killed it"),
        (214, "OpenPAI was asked to stop the job"),
        (-7111, "OpenPAI: the node was lost"),
        (-7120, "OpenPAI: preempted"),
        (-7122, "OpenPAI: killed for exceeding the physical memory limit"),
        (-7252, "OpenPAI: not all containers were allocated in time"),
        (-7351, "OpenPAI was asked to stop the job"),
        (-7400, "OpenPAI stopped the task"),
        (-8000, "OpenPAI does not know the reason"),
    ]),
];
