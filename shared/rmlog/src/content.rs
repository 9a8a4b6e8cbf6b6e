//! Detects what kind of file the input is, from its first bytes.

use memchr::memmem;

use super::layout::Header;
use super::lines::{Line, LineClassifier, LineSplitter};
use super::loggers::is_resource_manager;
use super::time::LogTime;

/// A part of a logger's name, and the kind of log that it indicates. An earlier row takes precedence.
const OTHER_LOGS: [(&str, &str); 12] = [
    ("nodemanager.", "a NodeManager's log"),
    ("containermanager.", "a NodeManager's log"),
    ("namenode.", "a NameNode's log"),
    ("datanode.", "a DataNode's log"),
    ("spark.", "a Spark log"),
    ("SparkContext", "a Spark log"),
    ("BlockManager", "a Spark log"),
    ("flink.", "a Flink log"),
    ("hive.", "a Hive log"),
    ("tez.", "a Tez log"),
    ("mapreduce.", "a MapReduce log"),
    ("mapred.", "a MapReduce log"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    ResourceManager,
    OtherLog(&'static str),
    /// Its lines end with a carriage return alone.
    CarriageReturns,
    Archive,
    /// The start has no line of a ResourceManager, but some may follow. The text describes the start.
    Unclear(&'static str),
}

/// Returns the kind of content, and the time of the first entry.
pub fn detect_content(head: &[u8]) -> (Content, Option<LogTime>) {
    let mut classifier = LineClassifier::default();
    let mut first = None;
    let mut other_log = None;
    let mut has_rm_line = false;
    let mut on_line = |line: &[u8], _| {
        if !has_rm_line && let Line::Entry(Header { time, logger, .. }) = classifier.classify(line) {
            first.get_or_insert(time);
            has_rm_line = is_resource_manager(logger);
            let row = OTHER_LOGS.iter().position(|(part, _)| memmem::find(logger, part.as_bytes()).is_some());
            other_log = other_log.into_iter().chain(row).min();
        }
    };
    let mut splitter = LineSplitter::default();
    splitter.feed(head, &mut on_line);
    splitter.finish(&mut on_line);
    let content = match (head.trim_ascii_start(), other_log) {
        _ if head.get(257..262) == Some(b"ustar") => Content::Archive,
        _ if !head.contains(&b'\n') && head.trim_ascii_end().contains(&b'\r') => Content::CarriageReturns,
        _ if has_rm_line => Content::ResourceManager,
        (_, Some(row)) => Content::OtherLog(OTHER_LOGS[row].1),
        _ if first.is_some() => Content::Unclear("another program's log"),
        ([], _) => Content::Unclear("an empty file"),
        ([b'{', ..] | [b'[', b'{' | b'"' | b'\n', ..], _) => Content::Unclear("JSON"),
        ([b'<', ..], _) => Content::Unclear("HTML or XML"),
        _ if head.contains(&0) => Content::Unclear("binary data"),
        _ => Content::Unclear("text without log4j's times and levels"),
    };
    (content, first)
}
