//! Reads a `capacity` or `maximum-capacity` exactly as strictly as the Capacity Scheduler does.

use yarn_model::{MEMORY, ReleaseRules, Resources, VCORES};

use crate::check::java;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Unset,
    Percent(f32),
    Weight(f32),
    Absolute(Resources),
    /// A list with percentages or weights, such as `[memory=50%,vcores=2w]`.
    Vector,
    /// A list that the scheduler accepts, and in which it finds no memory.
    Ignored,
    /// A form that a later release has.
    Unsupported,
    Invalid,
}

impl Amount {
    pub fn parse(text: Option<&str>, rules: ReleaseRules) -> Self {
        let Some(text) = text else { return Self::Unset };
        // Weights came together with the rule engine for mappings.
        let has_weights = rules.has_mapping_rules;
        if let Some(number) = text.strip_suffix('w').and_then(java::float) {
            return if has_weights { Self::Weight(number) } else { Self::Unsupported };
        }
        let Some(list) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
            return java::float(text).map_or(Self::Invalid, Self::Percent);
        };
        if list.is_empty() || !list.chars().all(|letter| letter.is_ascii_alphanumeric() || "._,-= /%".contains(letter))
        {
            return Self::Invalid;
        }
        if list.split(',').any(|entry| entry.trim_end().ends_with(['%', 'w'])) {
            return if rules.has_capacity_vectors { Self::Vector } else { Self::Unsupported };
        }
        if !rules.keeps_effective_resources {
            return Self::Unsupported;
        }
        absolute(list, rules)
    }

    pub fn absolute(self) -> Option<Resources> {
        match self {
            Self::Absolute(amount) => Some(amount),
            _ => None,
        }
    }

    /// Returns the percentage as a fraction, or `otherwise` for any other form.
    pub fn fraction_or(self, otherwise: f32) -> f32 {
        match self {
            Self::Percent(percent) => percent / 100.0,
            _ => otherwise,
        }
    }

    pub fn is_readable(self) -> bool {
        !matches!(self, Self::Invalid | Self::Unsupported)
    }
}

/// Only memory and vcores are kept. The scheduler skips a name that it does not know.
fn absolute(list: &str, rules: ReleaseRules) -> Amount {
    let mut amount = Resources::NONE;
    for (name, value) in list.trim().split(',').filter_map(|entry| entry.split_once('=')) {
        let resource = match name.trim() {
            "memory" | "memory-mb" => MEMORY,
            "vcores" => VCORES,
            _ => continue,
        };
        let number = value.trim_end_matches(char::is_alphabetic);
        let Some(unit_mb) = unit_in_mb(&value[number.len()..]) else {
            if rules.has_capacity_vectors {
                continue;
            }
            return Amount::Invalid;
        };
        let Ok(number) = number.parse::<i64>() else { return Amount::Invalid };
        amount = amount.with(resource, (number as f64 * unit_mb) as i64);
    }
    if amount[MEMORY] == 0 { Amount::Ignored } else { Amount::Absolute(amount) }
}

/// `G` is a decimal unit, and `m` is a thousandth of a byte.
fn unit_in_mb(unit: &str) -> Option<f64> {
    let bytes = match unit {
        "" => return Some(1.0),
        "p" | "n" | "u" | "m" => 0.0,
        "k" => 1e3,
        "M" => 1e6,
        "G" => 1e9,
        "T" => 1e12,
        "P" => 1e15,
        _ => 1024_f64.powi(["Ki", "Mi", "Gi", "Ti", "Pi"].iter().position(|known| *known == unit)? as i32 + 1),
    };
    Some(bytes / 1024.0 / 1024.0)
}
