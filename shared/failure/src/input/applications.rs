//! Divides a text among the applications that it is about.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use yarn_model::{AppId, Order};

use crate::text::Origin;
use crate::unescape::LINE_BREAKS;

/// An ID directly after one of these is that of the application that the text is about from here on.
pub const INTRODUCTIONS: [&str; 11] = [
    "Submitted application ",
    "Submitting application ",
    "Application report for ",
    "Submitting tokens for job: ",
    "Running job: ",
    "Starting Job = ",
    "ApplicationAttemptId: ",
    "AppMaster for application ",
    "Application-Id : ",
    "due to AM Container for ",
    "\"id\":\"",
];
/// So is an ID directly before one of these.
const STATEMENTS: [&str; 4] =
    [" failed with state", " completed successfully", " final status: ", " was killed by user"];
/// A client writes one of these before it has an ID.
const CLIENT_STARTS: [&str; 6] = [
    "Running Spark version",
    "Unable to load native-hadoop",
    "Connecting to ResourceManager",
    "packageJobJar: ",
    "Query ID = ",
    "Launching Job ",
];

/// A continuous part of an input.
pub struct Part {
    pub origin: Origin,
    pub content: String,
}

/// Returns the parts of each application, in the order of their first appearance. A mere mention of an ID is not an
/// application, unless the text has nothing else.
pub fn divide(parts: Vec<Part>) -> Vec<(Option<AppId>, Vec<Part>)> {
    let mut owned: Vec<(Option<AppId>, Part)> = Vec::new();
    for part in parts {
        let current = owned.last().and_then(|(app, _)| *app);
        match part.origin.container {
            Some(container) => owned.push((Some(container.attempt.app), part)),
            None => owned.extend(split(part, current)),
        }
    }
    let first = owned.iter().find_map(|(app, _)| *app).or_else(|| most_mentioned(owned.iter().map(|(_, part)| part)));
    let mut applications: Vec<(Option<AppId>, Vec<Part>)> = Vec::new();
    let mut indices = BTreeMap::new();
    for (app, part) in owned {
        let app = app.or(first);
        let index = *indices.entry(app).or_insert(applications.len());
        if index == applications.len() {
            applications.push((app, Vec::new()));
        }
        applications[index].1.push(part);
    }
    applications
}

/// Cuts a part wherever it turns to another application. `current` is the application before the part.
fn split(part: Part, mut current: Option<AppId>) -> Vec<(Option<AppId>, Part)> {
    let content = &part.content;
    let mut pieces = Vec::new();
    let mut origin = part.origin.clone();
    let mut start = 0;
    let mut last_claim = 0;
    for (position, app) in claims(content) {
        if current.is_some_and(|current| current != app) {
            let end = start_of_application(content, last_claim, position).max(start);
            let piece = &content[start..end];
            pieces.push((current, Part { origin: origin.clone(), content: piece.to_owned() }));
            origin.first_line = origin.first_line.map(|line| line + piece.matches('\n').count() as u64);
            start = end;
        }
        current = Some(app);
        last_claim = position;
    }
    pieces.push((current, Part { origin, content: content[start..].to_owned() }));
    pieces
}

/// Returns the places that say which application the text is about, in order.
fn claims(content: &str) -> Vec<(usize, AppId)> {
    static PHRASES: LazyLock<AhoCorasick> = LazyLock::new(|| {
        AhoCorasick::new(INTRODUCTIONS.iter().chain(&STATEMENTS)).expect("a few short phrases fit in an automaton")
    });
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let mut claims = Vec::new();
    for found in PHRASES.find_iter(content) {
        let word = if found.pattern().as_usize() < INTRODUCTIONS.len() {
            content[found.end()..].split(is_separator).next()
        } else {
            content[..found.start()].rsplit(is_separator).next()
        };
        claims.extend(word.and_then(|word| AppId::find_all(word).next()).map(|app| (found.start(), app)));
    }
    // `grep -r` starts each line with the path of its log file.
    let mut line_start = 0;
    for line in content.split_inclusive('\n') {
        let first_field = line.split([' ', '\t', ':']).next().unwrap_or_default();
        let is_log_file = first_field.contains("/container_") && !first_field.contains("appcache/");
        if is_log_file && line[first_field.len()..].starts_with(':') {
            claims.extend(AppId::find_all(first_field).next().map(|app| (line_start, app)));
        }
        line_start += line.len();
    }
    claims.order();
    claims
}

/// Returns where the text turns to the application that is named at `claim`.
fn start_of_application(content: &str, last_claim: usize, claim: usize) -> usize {
    let between = &content[last_claim..claim];
    let client_start = CLIENT_STARTS.iter().filter_map(|phrase| between.find(phrase)).min();
    let offset = client_start.unwrap_or(between.len());
    last_claim + between[..offset].rfind(LINE_BREAKS).map_or(offset, |line_break| line_break + 1)
}

fn most_mentioned<'a>(parts: impl Iterator<Item = &'a Part>) -> Option<AppId> {
    let mut counts = BTreeMap::<AppId, usize>::new();
    for app in parts.flat_map(|part| AppId::find_all(&part.content)) {
        *counts.entry(app).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(app, _)| app)
}
