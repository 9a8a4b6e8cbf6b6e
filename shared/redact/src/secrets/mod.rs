//! Finds secrets in text: after a name such as `password`, in a login, and by their own format.

mod after_name;
mod commands;
mod cursor;
mod keys;
mod logins;
mod name;
mod nearby;
mod randomness;
mod sensitivity;
mod separator;
mod shape;
mod table;
#[cfg(test)]
mod tests;
mod value;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
pub use sensitivity::names_an_id;
pub use shape::{is_distinctive, looks_like_name};

use super::REDACTED;

/// Examines the text around one occurrence of its trigger word, and adds the ranges of the secrets there.
type Finder = fn(&[u8], Range<usize>, &mut Vec<Range<usize>>);

/// One pass over a text finds the triggers of all finders.
static TRIGGERS: LazyLock<(AhoCorasick, Vec<Finder>)> = LazyLock::new(|| {
    let mut triggers: Vec<(&str, Finder)> = Vec::new();
    triggers.extend(sensitivity::KEYWORDS.map(|keyword| (keyword, after_name::find as Finder)));
    triggers.extend(sensitivity::TRANSLATIONS.map(|word| (word, after_name::find_after_translation as Finder)));
    triggers.extend(commands::names().map(|name| (name, commands::find as Finder)));
    triggers.extend(commands::COMMON_OPTIONS.map(|option| (option, commands::find_after_option as Finder)));
    triggers.extend(logins::TRIGGERS);
    triggers.extend(keys::TRIGGERS);
    let search = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(aho_corasick::AhoCorasickKind::DFA))
        .build(triggers.iter().map(|(trigger, _)| trigger))
        .expect("a few short words");
    (search, triggers.into_iter().map(|(_, finder)| finder).collect())
});

/// Returns the ranges of all secrets. They may overlap, and are not sorted.
pub fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut ranges = find_by_context(text);
    keys::find_generated(text, &mut ranges);
    ranges
}

/// Returns the secrets that are recognised by the text around them, whatever they look like.
pub fn find_by_context(text: &[u8]) -> Vec<Range<usize>> {
    // A trigger inside a secret is skipped. Otherwise the time would grow with the square of the line's length.
    const END_MARGIN: usize = 100;
    let (search, finders) = &*TRIGGERS;
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for trigger in search.find_overlapping_iter(text) {
        let is_inside = |range: &Range<usize>| range.start <= trigger.start() && trigger.end() + END_MARGIN < range.end;
        if !ranges.last().is_some_and(is_inside) {
            run_finder(finders[trigger.pattern().as_usize()], text, trigger.range(), &mut ranges);
        }
    }
    // The text may be redacted already, because a bundle can be made from another bundle.
    ranges.retain(|range| range.len() > REDACTED.len() || !text[range.start..].starts_with(REDACTED.as_bytes()));
    ranges.retain(|range| !range.is_empty());
    ranges
}

/// Runs a finder on the text near its trigger, which keeps the time linear. If a secret may continue beyond that
/// part, runs the finder again on the whole text.
fn run_finder(finder: Finder, text: &[u8], trigger: Range<usize>, ranges: &mut Vec<Range<usize>>) {
    const MAX_DISTANCE: usize = 1200;
    /// A line of a table or of a PEM block may be truncated at the end of that part.
    const MAX_LINE_LENGTH: usize = 400;
    let count = ranges.len();
    let end = text.len().min(trigger.end + MAX_DISTANCE);
    finder(&text[..end], trigger.clone(), ranges);
    if end < text.len() && ranges[count..].iter().any(|range| range.end + MAX_LINE_LENGTH >= end) {
        ranges.truncate(count);
        finder(text, trigger, ranges);
    }
}

pub fn is_secret_setting(name: &str, value: &str) -> bool {
    sensitivity::sensitivity(name).is_secret_if_assigned(value.trim().as_bytes())
}

/// Returns whether all of a value would be removed even without a name.
pub fn is_generated(value: &[u8]) -> bool {
    let mut ranges = Vec::new();
    keys::find_generated(value, &mut ranges);
    ranges.contains(&(0..value.len()))
}
