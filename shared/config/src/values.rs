//! Values that both schedulers' settings have: limits, lists of resources and file names.

use std::str::FromStr;

use yarn_model::{CapacityEntry, ResourceTypes, Resources, UNLIMITED};

/// Trims as Java does. It keeps a no-break space, such as one that was pasted from a web page.
pub fn trim_as_java(text: &str) -> &str {
    text.trim_matches(|letter| letter <= ' ')
}

/// Parses a value as Java does, which also reads `0.5f`, `2d` and `0x10` as numbers, and `TRUE` as true.
pub fn parse_as_java<T: FromStr>(text: &str) -> Option<T> {
    let text = text.trim().to_ascii_lowercase();
    match text.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok()?.to_string().parse().ok(),
        None => text.strip_suffix(['f', 'd']).unwrap_or(&text).parse().ok(),
    }
}

/// Returns a limit on a count. Hadoop writes "no limit" as the largest 32-bit number, or as a negative number.
pub fn count_limit(value: i64) -> Option<u64> {
    if value >= i64::from(i32::MAX) {
        return None;
    }
    u64::try_from(value).ok()
}

/// Returns the last part of a path. A configured path is valid on the ResourceManager's host, and not on this one.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Parses a list such as `[memory=2Gi,vcores=50%]` or `1024 mb, 2 vcores` into one entry for each resource type.
/// A resource that the list does not name gets the amount `missing`.
pub fn resource_entries(text: &str, missing: i64, types: &ResourceTypes) -> Option<Vec<CapacityEntry>> {
    let text = text.trim().trim_start_matches('[').trim_end_matches(']').to_ascii_lowercase();
    // The Fair Scheduler also takes `1024 mb 2 vcores`, without the comma.
    let text =
        if text.contains([',', '=']) { text } else { text.replacen("mb ", "mb,", 1).replacen("vcores ", "vcores,", 1) };
    let mut entries = vec![CapacityEntry::Absolute(missing); ResourceTypes::MOST];
    for part in text.split(',') {
        let (name, value) = match part.split_once('=') {
            Some((name, value)) => (name.trim(), value),
            // The releases of the Fair Scheduler that accept a minus sign skip it.
            None if part.contains("vcore") || part.contains("cpu") => ("vcores", part.trim().trim_start_matches('-')),
            None => ("memory", part.trim().trim_start_matches('-')),
        };
        let entry = resource_entry(value.trim())?;
        if let Some(resource) = types.position(name) {
            entries[resource] = entry;
        }
    }
    Some(entries)
}

/// Parses a maximum allocation. A resource that the list does not name is `UNLIMITED`.
pub fn max_allocation(text: &str, types: &ResourceTypes) -> Option<Resources> {
    let entries = resource_entries(text, UNLIMITED, types)?;
    yarn_model::Capacity::from_entries(entries).absolute()
}

fn resource_entry(text: &str) -> Option<CapacityEntry> {
    let unit_start = text.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(text.len());
    let (number, unit) = text.split_at(unit_start);
    let number: f64 = number.parse().ok()?;
    let multiplier = match unit.trim() {
        unit if unit.starts_with('%') => return Some(CapacityEntry::Percent(number)),
        unit if unit.starts_with('w') => return Some(CapacityEntry::Weight(number)),
        "gi" | "g" | "gb" => 1024.0,
        "ti" | "t" | "tb" => 1024.0 * 1024.0,
        _ => 1.0,
    };
    Some(CapacityEntry::Absolute((number * multiplier) as i64))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use yarn_model::CapacityEntry::{Absolute, Percent, Weight};

    use super::*;

    #[test]
    fn every_spelling_of_a_resource_list() {
        for (text, memory, vcores) in [
            ("[memory=2Gi,vcores=3]", Absolute(2048), Absolute(3)),
            ("[memory-mb=20.0%, vcores=2.0w]", Percent(20.0), Weight(2.0)),
            ("3 vcores, 1024 MB", Absolute(1024), Absolute(3)),
            ("1024 mb 3 vcores", Absolute(1024), Absolute(3)),
            ("3vcores 1024mb", Absolute(1024), Absolute(3)),
            ("50% cpu, 12.5% memory", Percent(12.5), Percent(50.0)),
            ("vcores=3, yarn.io/fpga=1", Absolute(-7), Absolute(3)),
        ] {
            let entries = resource_entries(text, -7, &ResourceTypes::default()).unwrap();
            assert_eq!(entries[..2], [memory, vcores], "{text}");
        }
        assert_eq!(resource_entries("[memory=lots]", 0, &ResourceTypes::default()), None);
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn numbers_are_read_in_each_form_that_java_reads(float in -1e3..1e3_f32, whole in 0..i64::from(i32::MAX)) {
            for suffix in ["", "f", "F", "d", " "] {
                prop_assert_eq!(parse_as_java(&format!("{float}{suffix}")), Some(float));
            }
            for text in [format!("+{whole}"), format!("{whole:#x}"), format!("0X{whole:X}")] {
                prop_assert_eq!(parse_as_java(&text), Some(whole));
            }
        }

        #[test]
        fn amounts_are_read_as_written(memory in 0..1_i64 << 40, vcores in 0..1_i64 << 20) {
            for text in [format!("[memory={memory},vcores={vcores}]"), format!("{memory} mb,{vcores} vcores")] {
                let amounts = max_allocation(&text, &ResourceTypes::default()).unwrap();
                prop_assert_eq!(&amounts.values()[..3], &[memory, vcores, UNLIMITED]);
            }
        }
    }
}
