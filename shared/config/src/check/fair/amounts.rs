//! Reads an amount of resources exactly as strictly as the Fair Scheduler does.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::check::context::Context;

/// A number, and the unit or the percent sign and name that follow it.
static QUANTITY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(-?)(\d+)(?:\.\d*)?\s*(%?)\s*([a-z]*)").expect("the pattern is valid"));

/// Returns why the scheduler refuses the amount, as the rest of a sentence.
pub fn fault(text: &str, context: &Context) -> Option<String> {
    let rules = context.rules.file;
    if text.is_empty() {
        return Some("is empty".to_owned());
    }
    if text.contains('=') {
        if !rules.fair_has_named_resources {
            return Some("has name=value pairs, which this release does not read".to_owned());
        }
        return text.trim_end_matches(',').split(',').find_map(|pair| pair_fault(pair, text.contains('%'), context));
    }
    let text = text.to_ascii_lowercase();
    let is_percent = text.contains('%');
    if is_percent && !rules.fair_has_percentages {
        return Some("is a percentage, which this release does not read".to_owned());
    }
    let parts: Vec<_> = text.trim_end_matches(',').split(',').map(str::trim).collect();
    let is_strict = rules.fair_parses_amounts_strictly;
    if is_percent && parts.len() == 1 {
        let quantity = QUANTITY.captures(parts[0]).filter(|found| &found[3] == "%");
        let is_valid = quantity
            .is_some_and(|found| !is_strict || (&found[0] == parts[0] && found[1].is_empty() && found[4].is_empty()));
        return (!is_valid).then(|| "is neither one percentage nor like 50% memory, 50% cpu".to_owned());
    }
    let units = if is_percent { ["memory", "cpu"] } else { ["mb", "vcores"] };
    units.into_iter().find_map(|unit| {
        let mut quantities = QUANTITY.captures_iter(&text);
        let Some(found) = quantities.find(|found| found[4].starts_with(unit) && (&found[3] == "%") == is_percent)
        else {
            return Some(format!("has no number before '{unit}'"));
        };
        let starts_a_part = parts.len() != 2 || parts.iter().any(|part| part.starts_with(&found[0]));
        if found[2].parse::<i32>().is_err() {
            Some("has a number that is too large".to_owned())
        } else if is_strict && !found[1].is_empty() {
            Some("is negative".to_owned())
        } else if is_strict && !starts_a_part {
            Some(format!("has other text before its {unit}"))
        } else {
            None
        }
    })
}

/// Returns how the scheduler misreads an amount that it accepts, as the rest of a sentence.
pub fn misreading(text: &str) -> Option<&'static str> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let splits_number = text
        .match_indices(',')
        .any(|(comma, _)| text[..comma].ends_with(is_digit) && text[comma + 1..].starts_with(is_digit));
    if text.contains('=') {
        None
    } else if splits_number {
        Some("of which Hadoop reads only the digits after the comma")
    } else {
        text.contains('-').then_some("whose minus sign Hadoop skips")
    }
}

fn pair_fault(pair: &str, is_percent: bool, context: &Context) -> Option<String> {
    let Some((name, value)) = pair.split_once('=') else {
        return Some("mixes name=value pairs with another form".to_owned());
    };
    let (name, value) = (name.trim(), value.trim());
    // Without a cluster, any name with a prefix may be a resource type.
    let is_known = match context.running.filter(|running| !running.node_groups.is_empty()) {
        Some(running) => name != "memory" && running.types.position(name).is_some(),
        None => !["memory", "mb", "cpu", "vcore"].contains(&name),
    };
    if !is_known {
        return Some(format!("names the unknown resource '{name}'; memory is memory-mb"));
    }
    let is_valid = if is_percent {
        value.strip_suffix('%').is_some_and(|number| number.trim().parse::<f64>().is_ok_and(|number| number >= 0.0))
    } else {
        value.parse::<i64>().is_ok_and(|number| number >= 0 || !context.rules.file.fair_parses_amounts_strictly)
    };
    (!is_valid).then(|| "must have only whole numbers or only percentages, none of them negative".to_owned())
}
