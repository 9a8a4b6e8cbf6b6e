//! Exit codes: finding them in a text, and what each layer means by one.

use super::text::Text;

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

/// Whose exit it was, from the outside in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Of {
    Launcher,
    /// container-executor, before the job's program ran.
    Executor,
    Container,
    Master,
    Program,
}

#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub number: i32,
    pub of: Of,
    pub position: usize,
}

/// Those other than zero, in order.
pub fn find(text: &Text) -> Vec<Exit> {
    let mentions = PHRASES.iter().flat_map(|phrase| text.flat.match_indices(phrase));
    let mut exits: Vec<_> = mentions.filter_map(|(position, phrase)| exit_at(text, position, phrase)).collect();
    exits.sort_by_key(|exit| exit.position);
    exits
}

fn exit_at(text: &Text, position: usize, phrase: &str) -> Option<Exit> {
    let end = position + phrase.len();
    let (before, after) = (text.slice(position.saturating_sub(90), position), text.slice(end, end + 32));
    let mut words =
        after.split([' ', ':', '=', '"', '\'', '[', ']']).filter(|word| !["", "is", "status", "code"].contains(word));
    let number =
        words.next()?.split([',', '.', ')', ';', '}', '\\']).next()?.parse().ok().filter(|number| *number != 0)?;
    // MapReduce stops the container of every task that has ended, well or badly.
    if [137, 143].contains(&number)
        && text.slice(position.saturating_sub(220), position).contains("killed by the ApplicationMaster")
    {
        return None;
    }
    let is_launchers =
        before.ends_with("application") || (before.ends_with('[') && before.contains("[ExitStatus]: LAUNCHER_"));
    let of = match phrase {
        "ExitCode" if is_launchers => Of::Launcher,
        _ if before.ends_with("initialization failed (") => Of::Executor,
        "exitCode" if before.contains("AM Container for") => Of::Master,
        "exited with" | "failed with code"
            if before.ends_with("User application ") || before.ends_with("subprocess ") =>
        {
            Of::Program
        }
        _ => Of::Container,
    };
    Some(Exit { number, of, position })
}

/// Whether the process did not choose this code: YARN or a signal ended it.
pub fn is_imposed(number: i32) -> bool {
    number <= -100 || (129..160).contains(&number)
}

/// What the code means to each layer that uses it.
pub fn meanings(number: i32) -> Vec<(&'static str, &'static str)> {
    let own = |(layer, table): &(&'static str, &[(i32, &'static str)])| {
        table.iter().find(|(code, _)| *code == number).map(|(_, meaning)| (*layer, *meaning))
    };
    MEANINGS.iter().filter_map(own).collect()
}

#[rustfmt::skip]
const MEANINGS: [(&str, &[(i32, &str)]); 7] = [
    ("yarn", &[
        (-1000, "it never started, usually because its files could not be fetched"), (-100, "written off: released by the master, unused for too long, or on a node that left"),
        (-101, "too many of the node's disks are bad"), (-102, "preempted"), (-103, "over the virtual memory limit"), (-104, "over the physical memory limit"),
        (-105, "stopped by the application master"), (-106, "stopped by the ResourceManager"), (-107, "stopped because the application had ended"),
        (-108, "an opportunistic container made way"), (-109, "its logs grew too large"), (-1, "the NodeManager could not launch it"), (154, "the NodeManager restarted and found no record of its end"),
    ]),
    ("signal", &[
        (129, "SIGHUP"), (130, "SIGINT, as from Ctrl-C"), (131, "SIGQUIT, as from a request for a thread dump"), (132, "SIGILL, an instruction that this CPU lacks"), (134, "SIGABRT, the process aborted"),
        (135, "SIGBUS, a bad access to mapped memory"), (136, "SIGFPE, an arithmetic fault"), (137, "SIGKILL"), (139, "SIGSEGV, a bad memory access"), (141, "SIGPIPE, its reader went away"), (143, "SIGTERM"),
    ]),
    ("shell", &[(0, "success"), (1, "any error, or an uncaught exception"), (2, "wrong usage, or a syntax error"), (126, "not executable"), (127, "command not found"), (255, "exit(-1)")]),
    ("spark", &[
        (10, "an uncaught exception in the master"), (11, "too many executors failed"), (12, "the master lost touch with the ResourceManager"), (13, "no SparkContext was created for YARN"),
        (14, "a security error in the master"), (15, "the job's class threw an exception"), (16, "the master was shut down before it had a result"), (17, "the master lost the driver"),
        (50, "an uncaught exception in an executor"), (51, "the same, and logging it failed too"), (52, "an executor ran out of memory"), (53, "an executor could not create a local directory"),
        (56, "an executor could not send heartbeats"), (101, "the main class was not found"),
    ]),
    ("flink", &[(31, "a process failed to initialise"), (239, "a fatal uncaught exception (-17)"), (163, "the job failed (1443)"), (165, "the job's result is unknown (1445)")]),
    ("container-executor", &[
        (7, "it could not run the launch script"), (20, "it could not set up the user's directories"), (22, "its own binary has the wrong owner or mode"), (24, "its configuration file is not valid"),
        (27, "it could not write to a cgroup"), (29, "docker run failed"), (35, "it could not create the container's directories"), (255, "it refused the user, or could not prepare for them"),
    ]),
    ("launcher", &[
        (177, "OpenPAI has no name for the container's code; the real one follows it in the diagnostics"), (182, "OpenPAI's master was killed by a user"), (193, "OpenPAI 0.13 and later: docker run failed"),
        (196, "OpenPAI: the container did not start; from 0.13, Docker ran out of memory"), (198, "OpenPAI: too many resyncs; from 0.13, the disk cleaner killed it"), (214, "OpenPAI was asked to stop the job"),
        (-7111, "OpenPAI: the node was lost"), (-7120, "OpenPAI: preempted"), (-7122, "OpenPAI: over the physical memory limit"), (-7252, "OpenPAI: not all containers were granted in time"),
        (-7351, "OpenPAI was asked to stop the job"), (-7400, "OpenPAI stopped the task"), (-8000, "OpenPAI does not know"),
    ]),
];
