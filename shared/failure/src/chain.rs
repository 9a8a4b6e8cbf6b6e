//! The chain of messages around a root cause, from the outermost layer to the innermost.

use schemars::JsonSchema;
use serde::Serialize;

use super::event::Event;
use super::exit_code;
use super::follow::{Ending, Lead};
use super::parse::Entry;

/// What one layer reported.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ChainLink {
    /// Such as yarn, spark, java or python.
    pub layer: &'static str,
    pub text: String,
}

/// A message with which one layer reports the failure of an inner layer.
struct Wrapper {
    layer: &'static str,
    phrase: &'static str,
    /// The quote ends before the first of these phrases, or at the end of the line.
    ends: &'static [&'static str],
}

/// From the outermost layer to the innermost.
const WRAPPERS: [Wrapper; 21] = [
    Wrapper { layer: "launcher", phrase: "[ExitStatus]: ", ends: &[" ["] },
    Wrapper { layer: "launcher", phrase: "applicationExitDescription", ends: &["\","] },
    Wrapper { layer: "launcher", phrase: "[ApplicationCompletionReason]: ", ends: &[". "] },
    Wrapper { layer: "launcher", phrase: "Failing Oozie Launcher", ends: &[] },
    Wrapper { layer: "launcher", phrase: "FAILED: Execution Error", ends: &[". "] },
    Wrapper { layer: "yarn", phrase: "AM Container for", ends: &[" Failing", " For more", " due to", " Diagnostics"] },
    Wrapper { layer: "yarn", phrase: "Failed to submit application", ends: &[" : "] },
    Wrapper { layer: "container-executor", phrase: "initialization failed (exitCode", ends: &[" with output"] },
    Wrapper { layer: "container-executor", phrase: "Exception message: ", ends: &[" Shell ", " Stack trace"] },
    Wrapper { layer: "shell", phrase: "Application Failure: desired", ends: &[", diagnostics"] },
    Wrapper { layer: "shell", phrase: "Diagnostics., total=", ends: &[] },
    Wrapper { layer: "spark", phrase: "Max number of executor failures", ends: &[] },
    Wrapper { layer: "spark", phrase: "User application exited with", ends: &[")"] },
    Wrapper { layer: "spark", phrase: "User class threw exception", ends: &[":"] },
    Wrapper { layer: "spark", phrase: "Job aborted due to stage failure", ends: &[", most recent"] },
    Wrapper { layer: "spark", phrase: "ExecutorLostFailure (", ends: &[" Reason"] },
    Wrapper { layer: "mapreduce", phrase: "Task failed task_", ends: &[" Job failed"] },
    Wrapper { layer: "mapreduce", phrase: "subprocess failed with code", ends: &[" at "] },
    Wrapper { layer: "tez", phrase: "Vertex failed, vertexName", ends: &[", diagnostics"] },
    Wrapper { layer: "flink", phrase: "The main method caused an error", ends: &[":"] },
    Wrapper { layer: "flink", phrase: "Recovery is suppressed by", ends: &["("] },
];
/// Of a long chain of exceptions, the outermost one and this many innermost ones are shown.
const MAX_INNER_EXCEPTIONS: usize = 3;

/// `task_report` is the ApplicationMaster's report of the task whose exception the lead repeats.
pub fn build<'a>(
    ending: &Ending<'a>,
    lead: &Lead<'a>,
    task_report: Option<&'a Event<'a>>,
    exit_code: Option<i32>,
) -> Vec<ChainLink> {
    let mut events = vec![lead.event];
    events.extend(lead.path.iter().chain(&ending.statements).copied().chain(task_report));
    let mut links = Vec::new();
    for wrapper in WRAPPERS {
        if let Some(text) = events.iter().find_map(|event| wrapper.quote(&event.entry)) {
            links.push(ChainLink { layer: wrapper.layer, text });
        }
    }
    links.extend(exit_code.and_then(exit_code_link));
    if !lead.finding.is_some_and(|finding| finding.is_exit_code) {
        links.extend(exception_links(&lead.event.entry, lead.event.key_position()));
    }
    links
}

impl Wrapper {
    /// Returns the first occurrence of this message in the entry.
    fn quote(&self, entry: &Entry) -> Option<String> {
        let position = entry.positions_of(self.phrase).next()?;
        let mut line = entry.text.rest_of_line(position, 160);
        let after_phrase = line.get(self.phrase.len()..).unwrap_or_default();
        if let Some(end) = self.ends.iter().filter_map(|end| after_phrase.find(end)).min() {
            line.truncate(self.phrase.len() + end);
        }
        Some(line)
    }
}

/// Explains an exit code that YARN, a signal or the shell set, if it has only one meaning.
fn exit_code_link(code: i32) -> Option<ChainLink> {
    if matches!(code, exit_code::ABORTED | 1..=125 | 255) {
        return None;
    }
    let meanings = exit_code::meanings(code);
    let meaning = meanings.iter().find(|meaning| ["yarn", "signal", "shell"].contains(&meaning.layer))?;
    Some(ChainLink { layer: meaning.layer, text: format!("exit code {code}: {}", meaning.text) })
}

/// Returns the exception that contains the evidence, after the exceptions that wrap it.
fn exception_links(entry: &Entry, position: usize) -> Vec<ChainLink> {
    let Entry { text, exceptions, .. } = entry;
    let innermost =
        exceptions.iter().rposition(|exception| exception.position <= position && position - exception.position < 400);
    // Spark's own links already show an aborted job.
    let adds_something = |&index: &usize| !exceptions[index].message.starts_with(": Job aborted due to");
    let Some(innermost) = innermost.filter(adds_something) else { return Vec::new() };

    let mut links: Vec<ChainLink> = Vec::new();
    for (index, exception) in exceptions[..=innermost].iter().enumerate() {
        // The message of an outer exception repeats the inner one, so only its name is shown.
        let shown =
            if index == innermost { text.rest_of_line(exception.position, 200) } else { exception.name.to_owned() };
        links.retain(|earlier| earlier.text != exception.name);
        links.push(ChainLink { layer: if exception.is_python { "python" } else { "java" }, text: shown });
    }
    if links.len() > MAX_INNER_EXCEPTIONS + 1 {
        links.drain(1..links.len() - MAX_INNER_EXCEPTIONS);
    }
    links
}
