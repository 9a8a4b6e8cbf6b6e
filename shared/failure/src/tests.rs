//! Checks the whole catalogue against its own examples.

use proptest::prelude::*;

use super::cause::Cause;
use super::causes;
use super::explain::explain_texts;
use super::input::read_input;

fn examples() -> impl Iterator<Item = (&'static Cause, &'static str)> {
    causes::all().flat_map(|cause| cause.examples.iter().map(move |example| (cause, *example)))
}

fn cause_of(text: &str) -> &'static str {
    explain_texts(&read_input(text.as_bytes(), "test").unwrap().applications[0].texts).cause.id
}

#[test]
fn every_example_gives_its_cause_however_it_was_pasted() {
    let mut wrong = Vec::new();
    for (cause, example) in examples() {
        let forms = [
            example.to_string(),
            example.replace('\n', " "),
            example.replace('\n', "\r\n"),
            format!("> {}", example.replace(' ', "\n> ")),
            serde_json::to_string(example).unwrap(),
            example.replace(' ', "\x1b[0m \x1b[1;31m"),
            html_escape::encode_safe(example).into_owned(),
            html_escape::encode_safe(&serde_json::to_string(example).unwrap()).into_owned(),
            serde_json::to_string(&html_escape::encode_safe(example)).unwrap().replace('&', "\\u0026"),
            example.lines().map(|line| format!("26/12/25 17:25:23 INFO LineBufferedStream: {line}\n")).collect(),
        ];
        for form in forms {
            let found = cause_of(&form);
            if found != cause.id {
                wrong.push(format!("expected {}, found {found}: {form:?}", cause.id));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Generates prefixes of random fields. `#` stands for a number that differs from line to line.
fn prefixes() -> impl Strategy<Value = String> {
    let usual_fields =
        vec!["26/12/25 17:25:#", "[2026-12-25, 17:25:# UTC]", "INFO", "WARN", "[DEBUG]", "ERROR", "#", "{run.py:#}"];
    let field = prop_oneof![
        3 => prop::sample::select(usual_fields).prop_map(String::from),
        1 => "[a-z]{1,4}[._/-][A-Z]{1,3}",
    ];
    let ending = prop::sample::select(vec![": ", " - ", " | ", ":", "\t", "> ", " "]);
    (prop::collection::vec(field, 1..5), ending).prop_map(|(fields, ending)| fields.join(" ") + ending)
}

proptest! {
    #![proptest_config(yarn_test_support::seeded(24))]

    /// The title is needed because, on a single line, a prefix looks like the line's own time and level.
    #[test]
    fn every_example_gives_its_cause_under_any_prefix(prefix in prefixes()) {
        for (cause, example) in examples() {
            let lines = ["Output of the job", ""].into_iter().chain(example.lines());
            let mut text = String::new();
            for (line, number) in lines.zip(18..) {
                text += &format!("{}{line}\n", prefix.replace('#', &number.to_string()));
            }
            prop_assert_eq!(cause_of(&text), cause.id, "{}", text);
        }
    }
}

#[test]
fn every_cause_is_complete_and_refers_only_to_existing_causes() {
    let count = |id: &str| causes::all().filter(|cause| cause.id == id).count();
    for cause in causes::all() {
        let texts = [cause.headline, cause.meaning, cause.user_can];
        assert!(texts.iter().all(|text| !text.is_empty()), "{}", cause.id);
        assert!(!cause.examples.is_empty(), "{}", cause.id);
        assert_eq!(count(cause.id), 1, "{}", cause.id);
        assert!(cause.refines.iter().all(|id| count(id) == 1), "{}", cause.id);
    }
}
