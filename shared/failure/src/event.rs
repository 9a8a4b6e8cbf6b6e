//! An entry with its meaning: the cause that it shows, and its role in the story of its process.

use std::collections::BTreeSet;

use yarn_redact::find_secrets;

use super::exit_code::{self, ExitMention};
use super::finding::{Finding, Matcher};
use super::parse::marker::Scope;
use super::parse::{Entry, Level};
use super::pattern::Strength;
use super::text::TextKind;
use super::wording::{Topic, Wording};

const MAX_PACKAGE_LENGTH: usize = 80;
/// Lines that every healthy JVM may print.
#[rustfmt::skip]
const NOISE: [&str; 16] = [
    "log4j:", "SLF4J:", "Using Spark's default", "Picked up ", "[Stage ", "Setting default log level",
    "To adjust logging level", "=====", "warnings.warn(", "An illegal reflective", "Illegal reflective",
    "Please consider reporting", "Use --illegal-access", "All illegal access", "A terminally deprecated", "System::set",
];
/// A framework's own work shows that the job went on only if a whole unit of it is complete.
pub const FRAMEWORK_PROGRESS: [&str; 3] = [" finished: ", "Completed checkpoint", "(state: RUNNING)"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    JobStart,
    JobSuccess,
    AmSuccess,
    /// YARN or the framework says that the job failed.
    JobFailure,
    /// A task or a container failed. The job may retry it.
    WorkerFailure,
    /// An exception that nothing caught, to judge by how it was printed.
    Uncaught,
    /// An error that the program itself printed.
    Error,
    /// An error of the framework or of a background thread.
    FrameworkError,
    /// A warning, or an error after which the program says that it goes on.
    Warning,
    Progress,
    Shutdown,
    /// Any other output of the program itself.
    Remark,
    Noise,
}

#[derive(Debug)]
pub struct Event<'a> {
    pub entry: Entry<'a>,
    pub role: Role,
    pub finding: Option<Finding>,
    pub exits: Vec<ExitMention>,
    pub wording: Wording,
    /// The file shows that the job did more work after this, or that the task succeeded later.
    pub is_survived: bool,
    /// The container files whose ends YARN copied into this entry.
    pub quoted_files: Vec<Vec<Event<'a>>>,
}

impl<'a> Event<'a> {
    /// `exits_in_text` are all exit codes in the entry's text, in order.
    pub fn new(mut entry: Entry<'a>, exits_in_text: &[ExitMention], matcher: &Matcher) -> Self {
        let mut quoted_files = Vec::new();
        for entries in std::mem::take(&mut entry.quoted_files) {
            let mut events: Vec<Self> =
                entries.into_iter().map(|entry| Self::new(entry, exits_in_text, matcher)).collect();
            mark_survived(&mut events);
            quoted_files.push(events);
        }
        let first = exits_in_text.partition_point(|exit| exit.position < entry.range.start);
        let in_entry = exits_in_text[first..].iter().take_while(|exit| exit.position < entry.range.end);
        let exits: Vec<ExitMention> = in_entry.filter(|exit| !entry.is_ignored(exit.position)).copied().collect();

        let finding = matcher.find(&entry, &exits);
        let wording = if entry.is_from_framework { Wording::default() } else { Wording::of(own_words(&entry)) };
        let mut event = Self { entry, role: Role::Noise, finding, exits, wording, is_survived: false, quoted_files };
        event.role = event.find_role();
        event
    }

    pub fn strength(&self) -> Option<Strength> {
        self.finding.map(|finding| finding.strength)
    }

    /// Returns whether the entry has a real error message, and not only a sign that something else failed.
    pub fn has_known_error(&self) -> bool {
        self.strength() >= Some(Strength::Symptom)
    }

    /// Returns the position of the words that say most about the entry.
    pub fn key_position(&self) -> usize {
        let entry = &self.entry;
        match self.finding {
            Some(finding) if entry.is_in_java_frame(finding.position) => {
                entry.exception_at(finding.position).map_or(finding.position, |exception| exception.position)
            }
            Some(finding) if finding.strength > Strength::Hint || entry.exceptions.is_empty() => finding.position,
            _ => {
                let exception = entry.root_exception().or(entry.exceptions.last());
                let exit = self.exits.first().map(|exit| exit.position);
                let headline = entry.headline.as_ptr().addr() - entry.text.flat.as_ptr().addr();
                let start = if entry.headline.is_empty() { entry.range.start } else { headline };
                exception.map(|exception| exception.position).or(exit).unwrap_or(start)
            }
        }
    }

    /// Returns the message for a table: from its exception's name without the package, or from its sentence.
    pub fn key_line(&self) -> String {
        let entry = &self.entry;
        let position = self.key_position();
        let quote = entry.text.quote(position).text;
        let words = entry.text.rest_of_line(position, 30);
        let before = &quote[..quote.find(words.trim_end_matches("...")).unwrap_or(0)];
        let class = entry.exception_at(position).and_then(|exception| exception.name.rsplit('.').next());
        let exception_start =
            class.and_then(|class| quote.find(class)).filter(|&start| start < before.len() + MAX_PACKAGE_LENGTH);
        let sentence_start = ["] ", "]", ": "].iter().find_map(|end| Some(before.rfind(end)? + end.len()));
        let start =
            exception_start.or(sentence_start.filter(|_| entry.level.is_some() || entry.marker.is_some())).unwrap_or(0);
        // The name of a secret must stay with its value, or the value could not be redacted.
        let secrets_from = |start: usize| find_secrets(&quote.as_bytes()[start..]).len();
        if secrets_from(start) < secrets_from(0) { quote } else { quote[start..].to_owned() }
    }

    fn find_role(&self) -> Role {
        let entry = &self.entry;
        let origin = &entry.text.origin;
        if origin.kind == TextKind::Diagnostics && entry.range.start == 0 {
            return if origin.container.is_some() { Role::WorkerFailure } else { Role::JobFailure };
        }
        let is_own_trace =
            entry.traceback.is_some() || (entry.level.is_none() && entry.scope() == Some(Scope::SparkJob));
        match entry.scope() {
            Some(Scope::AmSuccess) => Role::AmSuccess,
            Some(Scope::JobSuccess) => Role::JobSuccess,
            Some(Scope::JobFailure) => Role::JobFailure,
            Some(Scope::JobStart) => Role::JobStart,
            Some(Scope::Process) => Role::Uncaught,
            Some(Scope::Thread) => Role::FrameworkError,
            _ if is_own_trace => self.role_of_own_output(),
            Some(Scope::SparkJob) if entry.is_from_framework => Role::FrameworkError,
            Some(Scope::Task | Scope::Container) if self.reports_failure() => Role::WorkerFailure,
            Some(Scope::Task | Scope::Container) => Role::Noise,
            _ if entry.is_from_framework => self.role_of_framework_entry(),
            _ => self.role_of_own_output(),
        }
    }

    /// Frameworks report the diagnostics of containers and tasks that succeeded, too.
    fn reports_failure(&self) -> bool {
        self.finding.is_some()
            || self.entry.has_trace()
            || self.entry.level >= Some(Level::Warning)
            || self.entry.headline.contains("Status : FAILED")
            || !self.quoted_files.is_empty()
            || self.exits.iter().any(|exit| exit_code::is_worker_failure(exit.code))
    }

    fn role_of_framework_entry(&self) -> Role {
        let entry = &self.entry;
        match entry.level {
            Some(Level::Error | Level::Fatal) => Role::FrameworkError,
            _ if entry.has_trace() || self.finding.is_some() => Role::Warning,
            _ if FRAMEWORK_PROGRESS.iter().any(|phrase| entry.headline.contains(phrase)) => Role::Progress,
            _ => Role::Noise,
        }
    }

    fn role_of_own_output(&self) -> Role {
        let entry = &self.entry;
        let has = |topic| self.wording.has(topic);
        let is_python_warning = entry.headline.contains("Warning: ") && !entry.has_trace();
        if is_python_warning || NOISE.iter().any(|start| entry.headline.starts_with(start)) {
            return Role::Noise;
        }
        let goes_on = (has(Topic::Recovery) || has(Topic::Retry)) && !has(Topic::Stop);
        let is_error = match entry.level {
            Some(level) => level >= Level::Error,
            None => entry.has_trace() || self.has_known_error() || has(Topic::Error),
        };
        // A warning about something else may be the last line before an uncaught exception.
        let announces_trace = entry.level >= Some(Level::Error) || has(Topic::Error) || goes_on;
        if entry.starts_at_top_level() && !announces_trace {
            Role::Uncaught
        } else if is_error && !goes_on {
            Role::Error
        } else if entry.has_trace() || self.finding.is_some() || has(Topic::Retry) {
            Role::Warning
        } else if goes_on {
            Role::Progress
        } else if has(Topic::Shutdown) {
            Role::Shutdown
        } else if has(Topic::Progress) && !has(Topic::Error) && !has(Topic::AfterFailure) {
            Role::Progress
        } else if entry.level == Some(Level::Warning) {
            Role::Warning
        } else {
            Role::Remark
        }
    }
}

/// Returns the part of the first line that the program wrote, and that is not the message of an exception.
fn own_words<'a>(entry: &Entry<'a>) -> &'a str {
    let headline = entry.headline;
    if headline.starts_with("Traceback") || headline.starts_with("File \"") {
        return "";
    }
    let exception_start = entry.exceptions.first().and_then(|exception| headline.find(exception.name));
    &headline[..exception_start.unwrap_or(headline.len())]
}

/// Sets `is_survived` on the events of one file.
pub fn mark_survived(events: &mut [Event]) {
    let mut has_gone_on = false;
    let mut finished_tasks = BTreeSet::new();
    for event in events.iter_mut().rev() {
        let headline = event.entry.headline;
        let failed_task = || spark_task(headline, "Lost task ").or(spark_task(headline, "Exception in task "));
        let was_retried =
            event.role == Role::WorkerFailure && failed_task().is_some_and(|task| finished_tasks.contains(&task));
        event.is_survived = has_gone_on || was_retried;
        has_gone_on |= matches!(event.role, Role::Progress | Role::JobSuccess);
        finished_tasks.extend(spark_task(headline, "Finished task "));
    }
}

/// Returns the task's index and its stage in a message such as "Lost task 3.1 in stage 2.0".
fn spark_task<'a>(message: &'a str, start: &str) -> Option<(&'a str, &'a str)> {
    let (index, rest) = message.strip_prefix(start)?.split_once('.')?;
    let (_, stage) = rest.split_once(" in stage ")?;
    Some((index, stage.split('.').next()?))
}
