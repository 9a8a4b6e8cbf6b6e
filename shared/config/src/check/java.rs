//! Which texts Java and Hadoop accept as numbers and class names.

use super::catalogue::UNKNOWN_CLASS;
use super::problem::{Check, Consequence, Problem};

/// Parses as `Float.parseFloat` does.
pub fn float(text: &str) -> Option<f32> {
    let text = text.trim_ascii();
    let number = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
    // Rust also reads `inf` and `nan`, which Java spells differently.
    let is_word = number.contains(|letter: char| letter.is_alphabetic() && !matches!(letter, 'e' | 'E'));
    if is_word && !matches!(text.trim_start_matches(['+', '-']), "Infinity" | "NaN") {
        return None;
    }
    number.parse().ok()
}

/// Parses as Hadoop's `Configuration.getLong` does, which also reads hexadecimal numbers.
pub fn long(text: &str) -> Option<i64> {
    let text = text.trim_ascii();
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

/// Parses as Hadoop's `Configuration.getInt` does.
pub fn integer(text: &str) -> Option<i32> {
    long(text)?.try_into().ok()
}

/// A setting whose value is a short name or the name of a class.
pub struct ClassSetting<'a> {
    /// The setting's name, for the message.
    pub name: &'a str,
    pub short_names: &'a [&'a str],
    /// The classes that Hadoop ships, without their package.
    pub classes: &'a [&'a str],
    pub package: &'a str,
    pub check: &'static Check,
    /// What happens if the class cannot be loaded.
    pub consequence: Consequence,
}

impl ClassSetting<'_> {
    pub fn problem_with(&self, value: &str) -> Option<Problem> {
        let classes: Vec<_> = self.classes.iter().map(|class| format!("{}.{class}", self.package)).collect();
        if self.short_names.contains(&value) || classes.iter().any(|class| class == value) {
            return None;
        }
        let name = self.name;
        let class = value.rsplit('.').next().unwrap_or(value);
        let is_misplaced = self.classes.iter().any(|known| known.rsplit('.').next() == Some(class));
        if value.contains('.') && !value.starts_with("org.apache.hadoop.") && !is_misplaced {
            let message = format!("{name} is {value}, a class that is not part of Hadoop");
            let correction = format!("If every ResourceManager has the class, pass --ignore {}.", UNKNOWN_CLASS.id);
            let problem = Problem::new(&UNKNOWN_CLASS, self.consequence, message).corrected_by(correction);
            return Some(Problem { foreign_class: Some(value.to_owned()), ..problem.uncertain() });
        }
        let problem = Problem::new(
            self.check,
            self.consequence,
            format!("{name} is '{value}', which Hadoop does not have for it"),
        );
        if !self.short_names.is_empty() {
            return Some(problem.corrected_by(format!("Write one of these: {}.", self.short_names.join(", "))));
        }
        Some(problem.suggesting(&format!("{}.{class}", self.package), classes.iter().map(String::as_str)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn texts_that_only_rust_reads_are_no_numbers() {
        for text in ["inf", "infinity", "nan", "60%", "1,5", "", "f", "3w", "0.5ff"] {
            assert_eq!(float(text), None, "{text}");
        }
        for text in ["1.0", "1e3", "10f", "2147483648"] {
            assert_eq!(integer(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(128))]

        #[test]
        fn printed_numbers_are_read_again(real in -1e6..1e6_f32, whole in 0..i32::MAX) {
            for text in [format!("{real}"), format!(" {real}f\n"), format!("{real:e}")] {
                prop_assert_eq!(float(&text), Some(real));
            }
            for text in [format!("{whole}"), format!(" +{whole} "), format!("{whole:#x}")] {
                prop_assert_eq!(integer(&text), Some(whole));
            }
        }
    }
}
