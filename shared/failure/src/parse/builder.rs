//! Groups the lines of a text into entries.

use super::entry::{Entry, Traceback};
use super::exception::{self, Exception};
use super::header::Level;
use super::line::{self, AFTER_QUOTED_OUTPUT, CAUSED_BY, Line, LineKind};
use super::marker::Scope;
use crate::text::{Text, TextKind};

/// The message of an exception may have this many lines before its first stack frame.
const MAX_MESSAGE_LINES: usize = 60;
/// YARN copies 4096 bytes of a file. Escapes and prefixes may add to that.
const MAX_QUOTED_LENGTH: usize = 4600;
/// Every Hadoop process starts with this warning, so a stack trace often follows it by chance.
const NATIVE_LIBRARY_WARNING: &str = "Unable to load native-hadoop";
/// Tez puts this before the failure of each attempt of a task.
const TASK_ATTEMPT_FAILED: &str = " failed, info=[";
/// Python prints this before an exception in an exit handler or a destructor.
const EXCEPTION_IGNORED: &str = "Exception ignored in";
/// A function whose name starts with one of these is called after a failure, and is no second try.
const CLEANUP_FUNCTIONS: [&str; 11] =
    ["__exit__", "alert", "clean", "close", "notify", "release", "report", "rollback", "send_", "teardown", "unlock"];
/// The program's own functions are among this many frames at the start of a traceback.
const OWN_FRAMES: usize = 3;

pub fn entries(text: &Text) -> Vec<Entry<'_>> {
    let is_one_message = matches!(text.origin.kind, TextKind::Diagnostics | TextKind::NodeState);
    group(text, &line::split(text), is_one_message)
}

fn group<'a>(text: &'a Text, mut lines: &[Line<'a>], is_one_message: bool) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    while let Some(first) = lines.first() {
        if first.kind == LineKind::Framing {
            lines = &lines[1..];
            continue;
        }
        let mut builder = Builder::new(text, first);
        loop {
            lines = &lines[builder.add(lines)..];
            if lines.is_empty() || !(is_one_message || builder.is_continued_by(lines)) {
                break;
            }
        }
        entries.push(builder.entry);
    }
    entries
}

struct Builder<'a> {
    entry: Entry<'a>,
    /// The start of the first line, up to the level.
    time: &'a str,
    last_kind: LineKind,
    /// The lines are the frames of a Python traceback, which the name of its exception ends.
    is_in_traceback: bool,
    /// The traceback is that of a clean-up, which says nothing about why the program failed.
    is_in_cleanup: bool,
    /// The lines are the text of a framework's message, which goes on until a stack trace or the next entry.
    is_in_report: bool,
    /// A line has started with the name of an exception, or was a stack frame.
    has_stack_trace: bool,
}

impl<'a> Builder<'a> {
    fn new(text: &'a Text, first: &Line<'a>) -> Self {
        let header = if let LineKind::Log(header) = first.kind { Some(header) } else { None };
        let entry = Entry {
            text,
            range: first.range.start..first.range.start,
            headline: first.content[header.map_or(0, |header| header.message_start)..].trim_start(),
            level: header.map(|header| header.level),
            is_from_framework: header.is_some_and(|header| header.is_from_framework),
            is_indented: first.is_indented,
            marker: None,
            is_about_user_code: false,
            exceptions: Vec::new(),
            java_frames: Vec::new(),
            traceback: None,
            last_failure_start: first.range.start,
            ignored: Vec::new(),
            quoted_files: Vec::new(),
        };
        let time = first.time();
        Self {
            entry,
            time,
            last_kind: first.kind,
            is_in_traceback: false,
            is_in_cleanup: false,
            is_in_report: false,
            has_stack_trace: false,
        }
    }

    /// Returns whether the first of these lines belongs to the entry.
    fn is_continued_by(&self, lines: &[Line]) -> bool {
        let line = &lines[0];
        let entry = &self.entry;
        let ends_with_colon = entry.content().ends_with(": ");
        match line.kind {
            LineKind::Log(_) | LineKind::ThreadException | LineKind::Framing => false,
            LineKind::JavaFrame | LineKind::CausedBy | LineKind::QuotedOutput | LineKind::BetweenTracebacks => true,
            LineKind::PythonFrame => self.is_in_traceback,
            LineKind::Traceback => self.introduces_task_traceback() || ends_with_colon || self.logs_traceback(),
            LineKind::Exception => {
                self.is_in_traceback || self.is_in_report || ends_with_colon || self.logs_java_exception()
            }
            LineKind::Plain if self.is_in_traceback => {
                !line.is_sentence() || self.last_kind == LineKind::PythonFrame || python_exception_name(line).is_some()
            }
            LineKind::Plain if line.content.starts_with("Driver stacktrace") => true,
            // A framework's message that has no words on its first line is a block, such as a launch context.
            LineKind::Plain if entry.is_from_framework && (entry.headline.is_empty() || !line.is_sentence()) => true,
            LineKind::Plain if entry.has_trace() || entry.marker.is_some() => {
                self.is_in_report || !line.is_sentence() || leads_to_stack_frame(lines)
            }
            // A JVM that crashes starts each line of its report with #.
            LineKind::Plain if line.content.starts_with('#') => entry.headline.starts_with('#'),
            LineKind::Plain => line.is_indented && !entry.is_indented,
        }
    }

    /// Returns whether a traceback after this is the message of an exception, as for a failed PySpark task.
    fn introduces_task_traceback(&self) -> bool {
        let content = self.entry.content();
        content.ends_with("Exception: ") || content.ends_with("stack trace below. ")
    }

    /// Python's loggers write a traceback below the message. The frameworks' loggers do not.
    fn logs_traceback(&self) -> bool {
        let entry = &self.entry;
        let is_logged = entry.level >= Some(Level::Warning) && !entry.is_from_framework && entry.marker.is_none();
        (is_logged || entry.headline.starts_with(EXCEPTION_IGNORED)) && !entry.has_trace()
    }

    fn logs_java_exception(&self) -> bool {
        let entry = &self.entry;
        let mentions_failure =
            || ["xception", "rror", "ailed", "FAILED"].iter().any(|word| entry.headline.contains(word));
        let is_about_failure = match entry.level {
            Some(Level::Info) => mentions_failure(),
            Some(_) => !entry.headline.starts_with(NATIVE_LIBRARY_WARNING),
            None => entry.marker.is_some(),
        };
        is_about_failure && !self.has_stack_trace
    }

    /// Adds the first line, or more if it starts quoted output. Returns the number of lines that were used.
    fn add(&mut self, lines: &[Line<'a>]) -> usize {
        let line = &lines[0];
        let mut used = 1;
        match line.kind {
            LineKind::Traceback => self.start_traceback(line),
            LineKind::PythonFrame => {
                if !self.is_in_traceback {
                    self.start_traceback(line);
                }
                self.entry.ignored.push(line.range.clone());
            }
            LineKind::JavaFrame => {
                self.entry.java_frames.push(line.range.clone());
                self.add_markers(line);
                self.is_in_traceback = false;
                self.is_in_report = false;
                self.has_stack_trace = true;
            }
            LineKind::QuotedOutput => {
                self.add_markers(line);
                used += self.add_quoted_file(&lines[1..]);
            }
            LineKind::Plain | LineKind::Exception if self.is_in_traceback => self.add_to_traceback(line),
            _ => self.add_message(line),
        }
        self.last_kind = line.kind;
        self.entry.range.end = lines[used - 1].range.end;
        used
    }

    fn add_markers(&mut self, line: &Line) {
        for &marker in &line.markers {
            let scope = self.entry.scope();
            // A task that is cancelled repeats why its job was aborted.
            let is_repetition = scope == Some(Scope::Task) && marker.scope == Scope::SparkJob;
            if Some(marker.scope) > scope && !is_repetition {
                self.entry.marker = Some(marker);
            }
            self.entry.is_about_user_code |= marker.is_about_user_code;
            self.is_in_report |= marker.starts_report();
        }
    }

    fn add_message(&mut self, line: &Line<'a>) {
        self.add_markers(line);
        self.is_in_traceback = false;
        // Spark ends a container's diagnostics with a full stop on a line of its own.
        if line.content == ". " {
            self.is_in_report = false;
        }
        if let Some(offset) = line.content.rfind(TASK_ATTEMPT_FAILED) {
            self.entry.last_failure_start = line.range.start + offset;
        }
        let mut exceptions = exception::find_in_line(line.content, line.range.start);
        let after_introduction = match line.kind {
            LineKind::Exception => Some(line.content),
            LineKind::CausedBy => line.content.strip_prefix(CAUSED_BY).or(line.content.strip_prefix(": ")),
            LineKind::ThreadException => line.content.split_once("\" ").map(|(_, rest)| rest),
            _ => None,
        };
        self.has_stack_trace |= after_introduction.is_some();
        // In these places, a name is that of an exception whatever it ends with.
        if let Some(name) = after_introduction.and_then(exception::leading_name)
            && exceptions.first().is_none_or(|first| first.name != name)
            && (name.contains('.') || exception::is_exception_name(name))
        {
            let is_python = !name.contains('.') && name.ends_with("Error");
            exceptions.insert(0, Exception::new(line.content, line.range.start, name, is_python));
        }
        self.entry.exceptions.extend(exceptions);
    }

    fn start_traceback(&mut self, line: &Line) {
        self.is_in_traceback = true;
        self.is_in_report = false;
        self.entry.is_about_user_code = true;
        if self.introduces_task_traceback() {
            return;
        }
        let frames = self.entry.text.slice(line.range.start, line.range.start + 1000);
        let is_during_handling = self.entry.content().ends_with("another exception occurred: ");
        self.is_in_cleanup |= is_during_handling && calls_cleanup(frames);
        if is_during_handling && !self.is_in_cleanup {
            self.entry.last_failure_start = line.range.start;
        }
        self.entry.traceback = Some(kind_of_traceback(frames));
    }

    fn add_to_traceback(&mut self, line: &Line<'a>) {
        match python_exception_name(line) {
            Some(_) if self.is_in_cleanup => {
                self.is_in_traceback = false;
                self.entry.ignored.push(line.range.clone());
            }
            Some(name) if !exception::is_java_name(name) => {
                self.add_markers(line);
                self.is_in_traceback = false;
                self.is_in_report = false;
                self.has_stack_trace = true;
                self.entry.exceptions.push(Exception::new(line.content, line.range.start, name, true));
                let wrapped = exception::find_in_line(line.content, line.range.start);
                self.entry
                    .exceptions
                    .extend(wrapped.into_iter().filter(|inner| !inner.is_python && inner.name != name));
            }
            Some(_) => self.add_message(line),
            None => self.entry.ignored.push(line.range.clone()),
        }
    }

    /// Returns the number of lines that are the output of the container.
    fn add_quoted_file(&mut self, lines: &[Line<'a>]) -> usize {
        let Some(start) = lines.first().map(|first| first.range.start) else { return 0 };
        // Nothing marks the end of the last file. A container cannot have logged after the report of its exit.
        let is_later = |line: &Line| line.time().len() == self.time.len() && line.time() > self.time;
        let is_quoted =
            |line: &&Line| line.range.start < start + MAX_QUOTED_LENGTH && !ends_quoted_output(line) && !is_later(line);
        let count = lines.iter().take_while(is_quoted).count();
        if count > 0 {
            self.entry.ignored.push(start..lines[count - 1].range.end);
            self.entry.quoted_files.push(group(self.entry.text, &lines[..count], false));
        }
        count
    }
}

fn leads_to_stack_frame(lines: &[Line]) -> bool {
    let next_other = lines.iter().take(MAX_MESSAGE_LINES).find(|line| line.kind != LineKind::Plain);
    next_other
        .is_some_and(|line| matches!(line.kind, LineKind::JavaFrame | LineKind::CausedBy | LineKind::QuotedOutput))
}

/// Returns the name of the exception, if this line ends a traceback and is not source code.
fn python_exception_name<'a>(line: &Line<'a>) -> Option<&'a str> {
    let name = exception::leading_name(line.content)?;
    let has_message = line.content[name.len()..].starts_with(':');
    let is_class = name.contains('.') || name.starts_with(|c: char| c.is_ascii_uppercase());
    (line.kind == LineKind::Exception || (has_message && is_class)).then_some(name)
}

/// Python prints the frames from the handler inwards, so only an uncaught exception is sure to show the top level.
fn kind_of_traceback(frames: &str) -> Traceback {
    let first_frame = frames.split("File \"").nth(1).unwrap_or_default();
    match first_frame.split_once(", in ") {
        Some((_, code)) if code.starts_with("<module> try:") => Traceback::Caught,
        Some((_, code)) if code.starts_with("<module>") || code.starts_with("_run_module_as_main") => {
            Traceback::FromTopLevel
        }
        _ => Traceback::Caught,
    }
}

fn calls_cleanup(frames: &str) -> bool {
    let mut functions = frames.split(", in ").skip(1).take(OWN_FRAMES);
    functions.any(|function| CLEANUP_FUNCTIONS.iter().any(|name| function.starts_with(name)))
}

fn ends_quoted_output(line: &Line) -> bool {
    const CLOSINGS: [&str; 5] = [". Failing", "]], ", "]]]", "], TaskAttempt", ", appMasterHost="];
    let starts_with_any = |phrases: &[&str]| phrases.iter().any(|phrase| line.content.starts_with(phrase));
    matches!(line.kind, LineKind::QuotedOutput | LineKind::Framing)
        || line.content == ". "
        || (line.content.starts_with('[') && line.content.contains("]Container exited"))
        || starts_with_any(&CLOSINGS)
        || starts_with_any(&AFTER_QUOTED_OUTPUT)
}
