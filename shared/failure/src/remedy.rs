//! Finds the remedy that a framework names in its own error message.

use yarn_model::Order;

use super::parse::Entry;

const OPENINGS: [&str; 8] =
    ["You can ", "Consider ", "Please ", "As a workaround", "To avoid ", "To tolerate ", "If necessary ", "Use `"];
/// A remedy names a setting or a function.
const NAMES: [&str; 7] = ["spark.", "hive.", "tez.", "taskmanager.", "PYSPARK_", "`", "CheckpointStorage"];
const MAX_LENGTH: usize = 400;
const MAX_SENTENCES: usize = 2;

pub fn find(entry: &Entry) -> Option<String> {
    let mut positions: Vec<usize> = OPENINGS.iter().flat_map(|opening| entry.positions_of(opening)).collect();
    positions.order();
    let mut sentences: Vec<String> = Vec::new();
    for position in positions {
        let line = entry.text.rest_of_line(position, MAX_LENGTH);
        let sentence = format!("{}.", line.split(". ").next().unwrap_or_default().trim_end_matches('.'));
        let is_new = sentences.iter().all(|earlier| !earlier.contains(&sentence));
        if is_new && NAMES.iter().any(|name| sentence.contains(name)) {
            sentences.push(sentence);
        }
        if sentences.len() == MAX_SENTENCES {
            break;
        }
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}
