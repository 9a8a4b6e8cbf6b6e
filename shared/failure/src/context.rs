//! The text around a failure. Advice takes its numbers and names from it.

use yarn_model::ContainerId;

use super::framework::Framework;
use super::memory_size;
use super::parse::Entry;
use super::settings::{self, ContainerRole, Setting};
use super::text::{Text, TextKind};

const WORKER_PHRASES: [&str; 6] =
    ["Lost task", "Lost executor", "ExecutorLostFailure", "killed by YARN", "_m_0", "TaskManager"];
const REDUCER_PHRASES: [&str; 3] = ["_r_0", ".ReduceTask", "task.reduce."];
const AM_PHRASES: [&str; 3] = ["AM Container for", "User class threw", "MRAppMaster"];
const PYTHON_LIBRARY_PATHS: [&str; 5] = ["-packages/", "pyspark", "py4j", "/lib/python", "<frozen"];
const JAVA_LIBRARY_PACKAGES: [&str; 15] = [
    "java",
    "jdk.",
    "sun.",
    "com.sun.",
    "scala.",
    "org.apache.",
    "py4j.",
    "io.netty.",
    "akka.",
    "com.google.",
    "com.amazon",
    "software.amazon.",
    "com.microsoft.",
    "com.fasterxml.",
    "org.sparkproject.",
];

pub struct FailureContext<'a> {
    pub framework: Framework,
    /// The text from shortly before the evidence to the end of its entry.
    message: &'a str,
    /// The entry up to the evidence.
    before_evidence: &'a str,
    /// The process tree that the NodeManager prints when it kills a container for its memory use.
    process_tree: &'a str,
    /// The innermost exception with its stack frames.
    innermost_trace: &'a str,
    container: Option<ContainerId>,
    role: ContainerRole,
    all_texts: &'a [&'a Text],
}

/// A container's memory use and its limit, in MB.
pub struct MemoryUsage {
    pub used: i64,
    pub limit: i64,
}

impl<'a> FailureContext<'a> {
    /// The evidence is at `position` in `entry`. `container` is the one that failed, if it is known.
    pub fn new(
        framework: Framework,
        all_texts: &'a [&'a Text],
        entry: &Entry<'a>,
        position: usize,
        container: Option<ContainerId>,
        is_in_worker: bool,
    ) -> Self {
        let text = entry.text;
        let message_start = entry.range.start.max(position.saturating_sub(300));
        let message = text.slice(message_start, entry.range.end.min(position + 12_000));
        let before_evidence = text.slice(entry.range.start, position);
        let innermost_start = entry.root_exception().map_or(position, |exception| exception.position);
        let innermost_trace = text.slice(innermost_start, entry.range.end);

        let nearby = text.around(position, 300);
        let mentions =
            |phrases: &[&str]| phrases.iter().any(|phrase| before_evidence.contains(phrase) || nearby.contains(phrase));
        let role = if mentions(&REDUCER_PHRASES) || message.contains(".ReduceTask") {
            ContainerRole::Reducer
        } else if message.contains("ExecutorLauncher") {
            ContainerRole::ClientModeAm
        } else if is_in_worker || (container.is_none() && mentions(&WORKER_PHRASES)) {
            ContainerRole::Worker
        } else if container.is_some() || mentions(&AM_PHRASES) {
            ContainerRole::Am
        } else {
            ContainerRole::Unknown
        };
        let process_tree = process_tree_after(text, position);
        Self { framework, message, before_evidence, innermost_trace, process_tree, container, role, all_texts }
    }

    fn is_in_worker(&self) -> bool {
        matches!(self.role, ContainerRole::Worker | ContainerRole::Reducer)
    }

    /// Returns whether the failure message contains the phrase.
    pub fn contains(&self, phrase: &str) -> bool {
        self.message.contains(phrase)
    }

    /// Returns the name, path or number that follows the phrase.
    pub fn word_after(&self, phrase: &str) -> Option<&'a str> {
        let (_, rest) = self.message.split_once(phrase)?;
        let unquoted = rest.trim_start_matches(['"', '\'']);
        let word = unquoted.split([' ', ',', ';', ':', ')', '>', '"', '\'']).next()?.trim_end_matches('.');
        (1..200).contains(&word.len()).then_some(word)
    }

    pub fn number_after(&self, phrase: &str) -> Option<i64> {
        self.word_after(phrase)?.parse().ok()
    }

    /// Reads the two sizes before the phrase, as in "1.1 GB of 1 GB physical memory used".
    pub fn usage_before(&self, phrase: &str) -> Option<MemoryUsage> {
        let (before, _) = self.message.split_once(phrase)?;
        let words_backwards: Vec<&str> = before.rsplit(' ').skip(1).take(5).collect();
        let [limit_unit, limit, "of", used_unit, used] = words_backwards[..] else { return None };
        let used = memory_size::parse_mb(used, used_unit)?;
        let limit = memory_size::parse_mb(limit, limit_unit)?;
        Some(MemoryUsage { used, limit })
    }

    /// Returns the value in MB of a flag such as `-Xmx` of the JVM that failed.
    pub fn jvm_flag_mb(&self, flag: &str) -> Option<i64> {
        let mut command_lines = vec![self.message, self.process_tree];
        for text in self.all_texts {
            if text.origin.kind == TextKind::Setup && text.origin.container == self.container {
                command_lines.push(&text.flat);
            }
        }
        if self.is_in_worker() {
            command_lines.extend(self.all_texts.iter().filter_map(|text| executor_launch_context(text)));
        }
        command_lines.into_iter().find_map(|command_line| flag_value_mb(command_line, flag))
    }

    /// Returns the innermost Python frame that is not in a library, as in "job.py, line 5".
    pub fn user_python_frame(&self) -> Option<String> {
        let mut innermost = None;
        for frame in self.before_evidence.split("File \"").skip(1) {
            let Some((path, rest)) = frame.split_once("\", line ") else { continue };
            if !PYTHON_LIBRARY_PATHS.iter().any(|library| path.contains(library)) {
                innermost = Some((path, rest));
            }
        }
        let (path, rest) = innermost?;
        let file = path.rsplit('/').next()?;
        let line = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        Some(format!("{file}, line {line}"))
    }

    /// Returns the frames of the innermost Java exception, from the place where it was thrown.
    fn java_frames(&self) -> impl Iterator<Item = &'a str> {
        let candidates = self.innermost_trace.split(" at ").skip(1);
        let frames = candidates.filter_map(|candidate| Some(&candidate[..=candidate.find(')')?]));
        frames.filter(|frame| frame.contains(':') && !frame.contains(' '))
    }

    /// Returns the innermost Java frame that is not in a library.
    pub fn user_java_frame(&self) -> Option<&'a str> {
        self.java_frames().find(|frame| !JAVA_LIBRARY_PACKAGES.iter().any(|package| frame.starts_with(package)))
    }

    /// Returns whether the job's own Java code threw the exception, or called the JDK or Scala function that did.
    pub fn is_thrown_by_user_code(&self) -> bool {
        let is_in_language = |frame: &&str| ["java", "jdk.", "scala."].iter().any(|package| frame.starts_with(package));
        let thrower = self.java_frames().find(|frame| !is_in_language(frame));
        thrower.is_some() && thrower == self.user_java_frame()
    }

    /// Returns the framework's name of a setting for the container that failed.
    pub fn setting_name(&self, setting: Setting) -> Option<&'static str> {
        let may_be_mapper = !matches!(self.role, ContainerRole::Am | ContainerRole::Reducer);
        let is_mapper = may_be_mapper && (self.contains("_m_0") || self.contains("MapTask"));
        let role = if is_mapper { ContainerRole::Mapper } else { self.role };
        settings::name(self.framework, role, setting)
    }

    /// Writes a size in the form that the framework's settings take.
    pub fn format_size(&self, mb: i64) -> String {
        match self.framework {
            Framework::Spark | Framework::Flink => memory_size::with_unit(mb),
            _ => mb.to_string(),
        }
    }
}

fn process_tree_after(text: &Text, position: usize) -> &str {
    match text.slice(position, position + 8000).split_once("Dump of the process-tree") {
        Some((between, process_tree)) if between.len() < 400 => process_tree,
        _ => "",
    }
}

/// Spark's ApplicationMaster logs the command line of its executors.
fn executor_launch_context(text: &Text) -> Option<&str> {
    const TITLE: &str = "executor launch context";
    let start = text.flat.find(TITLE)? + TITLE.len();
    Some(text.slice(start, start + 8000))
}

/// If a flag is repeated, the JVM uses its last value.
fn flag_value_mb(command_line: &str, flag: &str) -> Option<i64> {
    let (_, rest) = command_line.rsplit_once(flag)?;
    let value = rest.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    let unit_start = value.find(char::is_alphabetic).unwrap_or(value.len());
    let (number, unit) = value.split_at(unit_start);
    memory_size::parse_mb(number, unit)
}
