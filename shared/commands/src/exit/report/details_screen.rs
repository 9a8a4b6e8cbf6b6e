//! The screen for one application, exit code or text.

use serde_json::Value;
use yarn_failure::{Cause, Outcome, Retry};
use yarn_output::screen::{Column, Screen, Tone};

use super::explanation::Explanation;
use crate::report_parts::blame::{outlook, responsibility};
use crate::report_parts::past::draw_gaps;

pub fn draw(screen: &mut Screen, result: &Explanation) {
    let tone = if !result.is_failure() && result.outcome != Outcome::Unknown {
        Tone::Good
    } else if result.is_unknown() || result.outcome == Outcome::Unknown {
        Tone::Doubt
    } else {
        Tone::Bad
    };
    screen.blank();
    screen.paragraph(tone, &result.summary);
    screen.blank();
    if result.is_failure() {
        draw_cause(screen, result);
        draw_location(screen, result);
        draw_evidence(screen, result);
        draw_chain(screen, result);
        draw_launcher_fields(screen, result);
    }
    draw_survived(screen, result);
    draw_other_causes(screen, result);
    screen.blank();
    let admin_advice = if result.is_unknown() { "" } else { result.cause.admin_can };
    screen.advice(&result.user_advice, admin_advice);
    draw_gaps(screen, &result.gaps);
    if let Some(command) = &result.next {
        screen.field("Next", Tone::Strong, command);
    } else if result.is_exit_code && result.is_failure() {
        screen.field("Next", Tone::Strong, "Give yarn-exit the application's ID, or pipe its diagnostics in.");
    }
}

fn draw_cause(screen: &mut Screen, result: &Explanation) {
    if !result.is_unknown() {
        let outlook = if result.cause.retry == Retry::No && !result.is_certain {
            format!("{} A retry is unlikely to help.", responsibility(result.blame))
        } else {
            outlook(result.blame, result.retry)
        };
        let text = format!("{} ({}). {outlook}", result.cause.id, result.certainty);
        screen.field("Cause", Tone::Strong, &text);
    }
}

fn draw_location(screen: &mut Screen, result: &Explanation) {
    let fields = &result.fields;
    let mut parts = Vec::new();
    match (&fields.container, &fields.node) {
        (Some(container), Some(node)) => parts.push(format!("{container} on {node}")),
        (Some(container), None) => parts.push(container.to_string()),
        (None, Some(node)) => parts.push(format!("a task on {node}")),
        (None, None) => {}
    }
    if let (Some(number), Some(total @ 2..)) = (fields.attempt, fields.attempts) {
        parts.push(format!("attempt {number} of {total}"));
    }
    if let Some(code) = result.exit_code
        && !result.is_exit_code
    {
        parts.push(format!("exit code {code}"));
    }
    if !parts.is_empty() {
        screen.field("Failure", Tone::Strong, &parts.join(", "));
    }
}

fn draw_evidence(screen: &mut Screen, result: &Explanation) {
    for (index, quote) in result.evidence.iter().enumerate() {
        screen.field(if index == 0 { "Evidence" } else { "" }, Tone::Strong, &quote.text);
        match quote.line {
            Some(line) => screen.remark(&format!("from line {line} of {}", quote.source)),
            None => screen.remark(&format!("from {}", quote.source)),
        }
    }
}

fn draw_chain(screen: &mut Screen, result: &Explanation) {
    let only_repeats_evidence = result.chain.len() == 1 && !result.evidence.is_empty();
    if result.chain.is_empty() || only_repeats_evidence {
        return;
    }
    let title = if result.is_exit_code { "MEANING" } else { "MESSAGE" };
    let rows = result.chain.iter().map(|link| (Tone::Plain, vec![link.layer.to_owned(), link.text.clone()]));
    screen.blank();
    screen.table(&[Column::word("LAYER"), Column::text(title)], rows.collect());
}

fn draw_launcher_fields(screen: &mut Screen, result: &Explanation) {
    let Some(fields) = &result.fields.launcher else { return };
    let rows = fields.iter().map(|(key, value)| (Tone::Plain, vec![key.replace('_', " "), value_as_text(value)]));
    screen.blank();
    screen.table(&[Column::word("LAUNCHER FIELD"), Column::text("VALUE")], rows.collect());
}

fn value_as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Object(counts) => {
            let counts: Vec<String> = counts.iter().map(|(name, count)| format!("{name} {count}")).collect();
            counts.join(", ")
        }
        other => other.to_string(),
    }
}

fn draw_survived(screen: &mut Screen, result: &Explanation) {
    if result.survived.is_empty() {
        return;
    }
    let rows = result.survived.iter().map(|survived| {
        let first = survived.key_line.clone();
        (Tone::Plain, vec![survived.cause.id.to_owned(), survived.count.to_string(), first])
    });
    screen.blank();
    screen
        .table(&[Column::word("SURVIVED"), Column::number("TIMES"), Column::clipped("FIRST MESSAGE")], rows.collect());
}

fn draw_other_causes(screen: &mut Screen, result: &Explanation) {
    let is_survived = |cause: &Cause| result.survived.iter().any(|survived| survived.cause == cause);
    let causes: Vec<&Cause> = result.other_causes.iter().copied().filter(|cause| !is_survived(cause)).collect();
    if causes.is_empty() {
        return;
    }
    let title = if result.is_exit_code || result.is_unknown() { "POSSIBLE CAUSE" } else { "OTHER ERROR" };
    let rows = causes.iter().map(|cause| (Tone::Plain, vec![cause.id.to_owned(), cause.headline.to_owned()]));
    screen.blank();
    screen.table(&[Column::word(title), Column::text("MEANING")], rows.collect());
}
