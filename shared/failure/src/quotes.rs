//! Chooses the lines that tell why a job failed.

use super::attempt_logs::AttemptLogs;
use super::event::Event;
use super::follow::Lead;
use super::parse::exception::Exception;
use super::pattern::Strength;
use super::text::Quote;

const MAX_QUOTES: usize = 3;
/// A message with one of these names a file, a table or a host.
const NAME_PHRASES: [&str; 9] = [":/", " /", "'/", "\"/", " table ", " Table ", " file ", " host ", " column "];

/// Returns the lead's own line first, and then the lines that add to it.
pub fn of_lead(logs: &AttemptLogs, lead: &Lead) -> Vec<Quote> {
    let event = lead.event;
    let entry = &event.entry;
    let mut places = vec![(event, event.key_position())];
    places.extend(entry.root_exception().filter(|root| !root.is_secondary()).map(|root| (event, root.position)));
    let key_line = entry.text.quote(event.key_position()).text;
    if key_line.ends_with([':', '\\']) {
        let next_line = entry.text.line_starts.iter().find(|line| line.position > event.key_position());
        places.extend(
            next_line
                .filter(|line| line.position < entry.range.end && !entry.is_in_java_frame(line.position))
                .map(|line| (event, line.position)),
        );
    }
    if !NAME_PHRASES.iter().any(|phrase| key_line.contains(phrase)) {
        places.extend(entry.exceptions.iter().rfind(|link| names_something(link)).map(|link| (event, link.position)));
    }
    let is_about_error = |other: &&&Event| lead.is_open() || other.has_known_error() || other.finding.is_none();
    places.extend(lead.alternatives.iter().filter(is_about_error).map(|&other| (other, other.key_position())));

    if let Some(finding) = lead.finding.filter(|finding| finding.strength != Strength::Generic) {
        let supports = |other: &&Event| {
            let has_same_cause = other.finding.is_some_and(|other| {
                !other.is_exit_code && (other.cause == finding.cause || finding.cause.refines(other.cause))
            });
            has_same_cause && other.has_known_error() && !other.is_survived
        };
        let supporting = lead.path.iter().copied().chain(logs.events()).filter(supports);
        let phrase_of =
            |event: &Event| event.finding.map(|finding| event.entry.text.rest_of_line(finding.position, 30));
        let names_exception = |other: &Event| entry.exceptions.is_empty() && !other.entry.exceptions.is_empty();
        let mut adding = supporting.filter(|other| phrase_of(other) != phrase_of(event) || names_exception(other));
        places.extend(adding.next().map(|other| (other, other.key_position())));
    }

    let mut quotes: Vec<Quote> = Vec::new();
    for (event, position) in places {
        let text = event.entry.text;
        let exception = event.entry.exception_at(position).filter(|exception| position - exception.position < 60);
        let words = text.rest_of_line(exception.map_or(position, |exception| exception.position), 200);
        let is_shown = quotes.iter().any(|earlier| earlier.text.contains(words.trim_end_matches("...")));
        let quote = text.quote(position);
        if !is_shown && quotes.len() < MAX_QUOTES && quotes.iter().all(|earlier| !earlier.is_same_line(&quote)) {
            quotes.push(quote);
        }
    }
    quotes
}

fn names_something(exception: &Exception) -> bool {
    // The message of an outer exception often ends with the whole message of the inner one.
    let own_message = exception.message.split("Exception").next().unwrap_or_default();
    NAME_PHRASES.iter().any(|phrase| own_message.contains(phrase))
}
