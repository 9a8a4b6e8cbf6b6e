//! Cuts a text into statements and log entries, and says how much each has to do with the failure.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::text::{Kind, Text};

/// From least to most telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// The program went on for long after it.
    Past,
    /// An INFO or WARN entry near the end.
    Aside,
    /// An error, which the job may have survived.
    Error,
    /// The reason given for the end of the job.
    Final,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    /// The start of a log, or of the piece of one that diagnostics quote.
    Output,
    Entry(Standing),
    /// YARN or a framework says why the job ended.
    Ending,
    /// The same, of an exception that the job's own code threw.
    Thrown,
    Traceback,
    /// One task or container failed.
    Task,
    Container,
}

#[rustfmt::skip]
const MARKERS: [(Opening, &[&str]); 6] = [
    (Opening::Ending, &[
        "AM Container for", "Failing this attempt", "due to ApplicationMaster for", "diagnostics message:", "failed with state", "Final app status: FAILED",
        "Failed to submit application", "Error starting MRAppMaster", "Error initializing SparkContext", "Application Failure: desired", "[ExitCustomizedDiagnostics]",
        "ExitDiagnostics", "Fatal error occurred", "Could not start cluster entrypoint", "Diagnostics from YARN", "Task failed task_", "Encountered IOException running",
    ]),
    (Opening::Thrown, &[
        "User class threw exception", "Job aborted due to stage failure", "Exception in thread \"main\"", "Exception in thread \"Driver\"", "Diagnostic Messages for this Task",
        "Vertex failed, vertexName", "The program finished with the following exception", "Recovery is suppressed by", "Exception running child", "Error running child", "Failing Oozie Launcher",
    ]),
    (Opening::Traceback, &["Traceback (most recent call last)", PYTHON_FRAME]),
    (Opening::Task, &["Lost task ", "Exception in task ", "Status : FAILED", "Diagnostics report from", "switched from RUNNING to FAILED", "TaskAttempt 0 failed", " - exited : "]),
    (Opening::Container, &[
        "iagnostics:", "iagnostics=", "iagnostics =", "Container launch failed", "Container exited with", "Exception from container-launch", "Error launching appattempt",
        "Exception in thread \"", "Uncaught exception", "Container marked as failed", "Container from a bad node",
    ]),
    (Opening::Output, &["Last 4096 bytes of"]),
];
/// It opens a traceback whose first line was not pasted.
const PYTHON_FRAME: &str = ".py\", line ";
pub const SUCCESS: [&str; 6] = [
    "Final app status: SUCCEEDED",
    "final status: SUCCEEDED",
    "Final-State : SUCCEEDED",
    "\"finalStatus\":\"SUCCEEDED\"",
    "Final State: SUCCEEDED",
    "completed successfully",
];
const LEVELS: [(Standing, &[&str]); 2] = [
    (Standing::Aside, &["INFO", "WARN", "WARNING", "DEBUG", "TRACE"]),
    (Standing::Error, &["ERROR", "FATAL", "SEVERE"]),
];
/// More entries than this after a remark or an error, and the job got over it. Spark alone takes 40 to shut down.
const ENTRIES_AFTER_ASIDE: u64 = 25;
const ENTRIES_AFTER_ERROR: u64 = 120;

pub fn markers() -> impl Iterator<Item = &'static str> {
    MARKERS.iter().flat_map(|(_, phrases)| phrases.iter().copied())
}

#[derive(Clone, Copy, Debug)]
pub struct Scope {
    pub start: usize,
    pub end: usize,
    pub opening: Opening,
    pub standing: Standing,
}

impl Scope {
    /// Whether an exception in it is the job's own, however bland its type.
    pub fn is_about_own_code(&self) -> bool {
        matches!(self.opening, Opening::Thrown | Opening::Traceback | Opening::Task)
    }

    fn is_statement(&self) -> bool {
        !matches!(self.opening, Opening::Output | Opening::Entry(_))
    }
}

/// They cover the text, in order.
pub fn scopes(text: &Text) -> Vec<Scope> {
    let (opening, standing) = match text.origin.kind {
        Kind::Diagnostics | Kind::NodeState => (Opening::Ending, Standing::Final),
        Kind::Log | Kind::Setup => (Opening::Output, Standing::Error),
    };
    let mut scopes = vec![Scope { start: 0, end: text.flat.len(), opening, standing }];
    let mut client_saw_failure = false;
    let mut last_traceback: Option<usize> = None;
    for (start, end, opening) in openings(text) {
        let (last, before) = (scopes.len() - 1, text.slice(start.saturating_sub(60), start));
        let current = scopes[last];
        let standing = match opening {
            // Workflow engines put "INFO - " before every line of a job's output.
            Opening::Entry(_)
                if current.is_statement() && text.flat[end..].starts_with(" - ") && start - current.start < 8000 =>
            {
                continue;
            }
            Opening::Entry(standing) => standing,
            Opening::Traceback if current.opening == opening && text.flat[start..].starts_with(PYTHON_FRAME) => {
                continue;
            }
            // A MapReduce client goes on to trip over the output that its failed job did not write.
            Opening::Thrown if client_saw_failure && text.flat[start..].starts_with("Exception in thread") => {
                Standing::Past
            }
            Opening::Task | Opening::Container if current.standing == Standing::Final => continue,
            Opening::Container if current.opening == Opening::Task => continue,
            Opening::Traceback if before.ends_with("Exception: ") || before.ends_with("stack trace below. ") => {
                current.standing.max(Standing::Error)
            }
            Opening::Task | Opening::Container | Opening::Output => Standing::Error,
            Opening::Ending | Opening::Thrown | Opening::Traceback => Standing::Final,
        };
        // A program ends of one traceback. One that it printed earlier was handled, unless it is named as the cause of this one.
        let is_chained = before.ends_with("exception: ") || before.ends_with("Exception: ");
        if opening == Opening::Traceback && !is_chained {
            for earlier in scopes
                .iter_mut()
                .skip(last_traceback.unwrap_or(last + 1))
                .filter(|scope| scope.opening == Opening::Traceback)
            {
                earlier.standing = earlier.standing.min(Standing::Error);
            }
            last_traceback = Some(last + 1);
        }
        client_saw_failure |= text.flat[start..].starts_with("failed with state FAILED");
        scopes[last].end = start;
        scopes.push(Scope { start, end: text.flat.len(), opening, standing });
    }
    age(text, &mut scopes);
    scopes
}

/// Lowers what the program outlived, and what only a worker said: the master decides the job's fate.
fn age(text: &Text, scopes: &mut [Scope]) {
    let mut entries_after = text.origin.lines_after;
    for scope in scopes.iter_mut().rev() {
        let most = if scope.standing == Standing::Aside { ENTRIES_AFTER_ASIDE } else { ENTRIES_AFTER_ERROR };
        let may_be_survived = scope.standing < Standing::Final || scope.opening == Opening::Traceback;
        if may_be_survived && entries_after > most {
            scope.standing = Standing::Past;
        } else if text.origin.is_worker() {
            scope.standing = scope.standing.min(Standing::Error);
        }
        entries_after += u64::from(matches!(scope.opening, Opening::Entry(_)));
    }
}

fn openings(text: &Text) -> impl Iterator<Item = (usize, usize, Opening)> {
    static PHRASES: LazyLock<(AhoCorasick, Vec<Opening>)> = LazyLock::new(|| {
        let levels = LEVELS.map(|(standing, words)| (Opening::Entry(standing), words));
        let all = MARKERS
            .iter()
            .chain(&levels)
            .flat_map(|(opening, phrases)| phrases.iter().map(move |phrase| (phrase, *opening)));
        let (phrases, openings): (Vec<&&str>, _) = all.unzip();
        let automaton = AhoCorasick::builder().match_kind(aho_corasick::MatchKind::LeftmostLongest).build(phrases);
        (automaton.expect("a few short phrases"), openings)
    });
    let bytes = text.flat.as_bytes();
    let all = PHRASES.0.find_iter(bytes).map(|found| (found.start(), found.end(), PHRASES.1[found.pattern()]));
    all.filter(move |&(start, end, opening)| {
        let stands_alone = || {
            let before = start.checked_sub(1).map_or(b' ', |before| bytes[before]);
            b" [|".contains(&before) && bytes.get(end).is_none_or(|after| b" ]:|".contains(after))
        };
        // A node's health report may start with ERROR, and is still one statement.
        text.origin.kind != Kind::NodeState && (!matches!(opening, Opening::Entry(_)) || stands_alone())
    })
}
