//! Reads the start of a log entry: its level and its logger, in any common layout of log4j or Python.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Info,
    Warning,
    Error,
    Fatal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub level: Level,
    /// Hadoop or a framework wrote the entry, and not the job's own code.
    pub is_from_framework: bool,
    /// Where the level starts in the line. The time is before it.
    pub level_start: usize,
    /// Where the message starts in the line.
    pub message_start: usize,
}

/// After a time, the level is one of this many fields.
const MAX_FIELDS_BEFORE_LEVEL: usize = 10;
const SEPARATORS: [char; 6] = [' ', '[', ']', '|', ':', '"'];
/// Spark and Hadoop's clients log only the simple name of a class. These are the endings of those names.
const FRAMEWORK_CLASS_ENDINGS: &str = "Scheduler Manager Master Backend Endpoint Executor Context Allocator Handler \
    Client Utils Impl Info Store Bus Queue Receiver Broadcast Generator Exec Writer Protocol Committer Cleaner Getter \
    Fetcher Factory Server Env UI RDD Runnable Dispatcher Inbox Proxy Provider Submitter Loader System Streamer \
    Tracker Monitor Services Configuration Connector Adapter Logger Strategy Index State Profile Cache";
const FRAMEWORK_LOGGERS: [&str; 9] = [
    "org.apache.",
    "org.eclipse.",
    "org.spark",
    "mapreduce.",
    "mapred.",
    "streaming.",
    "exec.Task",
    "ql.Driver",
    "py4j.",
];

/// Returns the header, if the line starts a log entry.
pub fn parse(line: &str) -> Option<Header> {
    let starts_with_time = line.starts_with(|c: char| c.is_ascii_digit() || "[{\"".contains(c));
    let max_fields = if starts_with_time { MAX_FIELDS_BEFORE_LEVEL } else { 1 };
    let mut fields = line.split(SEPARATORS).filter(|field| !field.is_empty()).take(max_fields);
    let (field, level) = fields.find_map(|field| Some((field, level_named(field)?)))?;
    let level_start = field.as_ptr().addr() - line.as_ptr().addr();
    let level_end = level_start + field.len();

    let (logger, message) = split_logger(&line[level_end..]);
    // Zeppelin names the source file in place of the logger.
    let is_from_framework = is_framework_logger(logger) || logger.starts_with("({");
    // Spark has too many classes to list. In its own layout, only errors are worth telling apart.
    let has_sparks_layout = line.as_bytes().get(2) == Some(&b'/') && logger.contains(char::is_uppercase);
    let is_from_framework = is_from_framework || (has_sparks_layout && level < Level::Error);
    Some(Header { level, is_from_framework, level_start, message_start: line.len() - message.len() })
}

fn level_named(field: &str) -> Option<Level> {
    match field {
        "INFO" | "DEBUG" | "TRACE" => Some(Level::Info),
        "WARN" | "WARNING" => Some(Level::Warning),
        "ERROR" | "SEVERE" => Some(Level::Error),
        "FATAL" | "CRITICAL" => Some(Level::Fatal),
        _ => None,
    }
}

/// Returns the logger, which may be empty, and the message.
fn split_logger(after_level: &str) -> (&str, &str) {
    if let Some(rest) = after_level.strip_prefix(':') {
        // Python's default layout is LEVEL:logger:message.
        return rest.split_once(':').filter(|(logger, _)| !logger.contains(' ')).unwrap_or(("", rest));
    }
    let is_filler = |c: char| " ]|:-".contains(c);
    let mut rest = after_level.trim_start_matches(is_filler);
    if rest.starts_with('[')
        && let Some((_thread, after_thread)) = rest.split_once(']')
    {
        rest = after_thread.trim_start_matches(is_filler);
    }
    let (word, message) = rest.split_once(' ').unwrap_or((rest, ""));
    let is_logger = word.contains([':', '.', '{']) || message.starts_with("- ");
    if is_logger { (word, message) } else { ("", rest) }
}

fn is_framework_logger(logger: &str) -> bool {
    let name = logger.split([':', '|', '$']).next().unwrap_or_default();
    if FRAMEWORK_LOGGERS.iter().any(|package| name.starts_with(package)) {
        return true;
    }
    let class = name.rsplit('.').next().unwrap_or_default();
    let is_users_package = name.starts_with("com.");
    let last_word = &class[class.rfind(|c: char| c.is_ascii_uppercase()).unwrap_or(class.len())..];
    let has_ending = |ending: &str| ending == last_word || (last_word.len() == 1 && class.ends_with(ending));
    !is_users_package && !last_word.is_empty() && FRAMEWORK_CLASS_ENDINGS.split(' ').any(has_ending)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_layouts_give_their_level_writer_and_message() {
        for (line, level, is_from_framework) in [
            ("26/12/29 07:46:46 ERROR ApplicationMaster: the message", Level::Error, true),
            ("2026-12-29 08:22:39,613 INFO etl.Jobs: the message", Level::Info, false),
            ("2026-12-29 08:22:39,613 FATAL [IPC 1] org.apache.hadoop.mapred.Task: the message", Level::Fatal, true),
            ("2026-12-31 07:22:30,795 [WARN] [main] |impl.VertexImpl|: the message", Level::Warning, true),
            ("2026-12-29 08:22:39,613 - orders - CRITICAL - the message", Level::Fatal, false),
            ("WARNING:tiles:the message", Level::Warning, false),
            ("ERROR: the message", Level::Error, false),
        ] {
            let header = parse(line).unwrap();
            let found = (header.level, header.is_from_framework, line[header.message_start..].trim());
            assert_eq!(found, (level, is_from_framework, "the message"), "{line}");
        }
        assert_eq!(parse("there was no ERROR in it"), None);
    }
}
