//! Matches the runs of one job, and advises on all of its roles.

use std::collections::BTreeSet;

use yarn_model::Order;

use super::advice::{Policy, RoleAdvice};
use super::evidence::Evidence;
use super::run::{Coverage, Framework, Run, share};

/// A word of at least this many hexadecimal digits is taken for a generated ID.
const MIN_HEX_ID_LENGTH: usize = 4;
const DATE_WORDS: [&str; 19] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "mon", "tue", "wed", "thu",
    "fri", "sat", "sun",
];

/// What all runs of one job have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct JobKey {
    /// The name, with a `#` for each date, number and generated ID.
    pub name: String,
    pub user: String,
    framework: Framework,
}

impl JobKey {
    pub fn new(name: &str, user: &str, framework: Framework) -> Self {
        Self { name: without_dates_and_numbers(name), user: user.to_owned(), framework }
    }

    /// For pseudonyms, in which only the number tells two jobs apart.
    pub fn with_exact_name(name: &str, user: &str, framework: Framework) -> Self {
        Self { name: name.to_owned(), user: user.to_owned(), framework }
    }

    pub fn of(run: &Run) -> Self {
        Self::new(&run.name, &run.user, run.framework)
    }
}

fn without_dates_and_numbers(name: &str) -> String {
    // A UUID is replaced first, because some of its parts may have no digit.
    let is_uuid_character = |character: char| character.is_ascii_hexdigit() || character == '-';
    let is_uuid =
        |text: &str| text.chars().all(is_uuid_character) && text.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let uuid = (0..name.len()).find_map(|start| name.get(start..start + 36).filter(|text| is_uuid(text)));
    let name = uuid.map_or_else(|| name.to_owned(), |uuid| name.replace(uuid, "0"));

    let has_digit = |text: &str| text.contains(|character: char| character.is_ascii_digit());
    let mut pattern = String::new();
    for token in name.split_inclusive(|character: char| !character.is_alphanumeric()) {
        let word = token.trim_end_matches(|character: char| !character.is_alphanumeric());
        let is_hex = word.len() >= MIN_HEX_ID_LENGTH && word.chars().all(|character| character.is_ascii_hexdigit());
        let is_date_word = has_digit(&name) && DATE_WORDS.contains(&word.to_ascii_lowercase().as_str());
        let word_pattern = if (is_hex && has_digit(word)) || is_date_word { "0" } else { word };
        for character in word_pattern.chars().chain(token[word.len()..].chars()) {
            if !character.is_ascii_digit() {
                pattern.push(character);
                continue;
            }
            // The parts of a date or a time become one mark.
            let before = pattern.trim_end_matches(['-', '_', ':', '/', '.', ' ', 'T', '+']);
            if before.ends_with('#') {
                pattern.truncate(before.len());
            } else {
                pattern.push('#');
            }
        }
    }
    pattern
}

#[derive(Clone, Debug)]
pub struct JobAdvice {
    /// The first run has the job's current sizes.
    pub runs: Vec<Run>,
    pub roles: Vec<RoleAdvice>,
}

/// The first of `runs` that has figures gives the job's current sizes. Returns None if no run has any.
pub fn advise(mut runs: Vec<Run>, policy: &Policy) -> Option<JobAdvice> {
    let position = runs.iter().position(|run| !run.roles.is_empty())?;
    // A later run that failed without leaving figures may have failed for lack of memory.
    for run in runs[..position].iter_mut().filter(|run| run.coverage == Coverage::Failed) {
        run.coverage = Coverage::Partial;
    }
    runs[..=position].rotate_right(1);
    let current = &runs[0];
    let evidence = current.roles.iter().map(|role| Evidence::new(role, current.virtual_ratio, &runs));
    let mut roles: Vec<_> = evidence.map(|evidence| RoleAdvice::new(&evidence, &runs, policy)).collect();
    roles.order_by_key(|role| role.role);
    Some(JobAdvice { runs, roles })
}

impl JobAdvice {
    pub fn current(&self) -> &Run {
        &self.runs[0]
    }

    /// Returns the IDs of the applications whose figures stand behind the advice.
    pub fn run_ids(&self) -> BTreeSet<&str> {
        let with_figures = self.runs.iter().filter(|run| !run.roles.is_empty());
        with_figures.map(|run| run.id.as_str()).collect()
    }

    /// Returns the share of the job's memory that the advice frees, or None if its workers were not measured.
    pub fn wasted_share(&self) -> Option<f64> {
        let has_workers = self.roles.iter().any(|role| !role.role.is_master());
        let mut deciding = self.roles.iter().filter(|role| !has_workers || !role.role.is_master());
        if !deciding.all(RoleAdvice::is_measured) {
            return None;
        }
        let wasted = self.roles.iter().map(|role| role.saving().max(0.0)).sum();
        let allocated = self.roles.iter().map(|role| role.current.total_mb() as f64 * role.seconds_per_run).sum();
        share(wasted, allocated)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn dates_numbers_and_generated_ids_are_set_aside() {
        for (name, expected) in [
            ("orders-2026-03-01T14:30:00", "orders-#"),
            ("orders-20260302", "orders-#"),
            ("report Mar 3 2026", "report #"),
            ("HIVE-0b7e2c1a-face-4c1d-9f00-3d5a8e6f7b21", "HIVE-#"),
            ("load_a3f9c2 (part 12)", "load_# (part #)"),
            ("may-the-feed-decode", "may-the-feed-decode"),
            ("日次集計7", "日次集計#"),
        ] {
            assert_eq!(without_dates_and_numbers(name), expected);
        }
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn any_two_numbers_give_one_job(name in "\\PC{0,40}", first: u32, second: u32) {
            let key = |number| without_dates_and_numbers(&format!("{name} x{number}"));
            prop_assert_eq!(key(first), key(second));
        }
    }
}
