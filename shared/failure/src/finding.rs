//! Matches one entry against the catalogue of causes.

use std::collections::BTreeSet;

use super::cause::Cause;
use super::causes::{self, APP_EXCEPTION, PYTHON_EXCEPTION};
use super::exit_code::{ExitMention, Process};
use super::framework::Framework;
use super::parse::Entry;
use super::pattern::Strength;
use super::pattern_search::{self, PatternMatch};

/// How often a finding may be replaced with one for a more specific cause.
const MAX_REFINEMENTS: usize = 3;

/// The cause that one entry shows.
#[derive(Clone, Copy, Debug)]
pub struct Finding {
    pub cause: &'static Cause,
    pub strength: Strength,
    /// The position of the phrase, exception or exit code in the flat text.
    pub position: usize,
    pub is_exit_code: bool,
    /// Another root cause in the same entry.
    pub rival: Option<&'static Cause>,
}

impl Finding {
    pub fn new(cause: &'static Cause, strength: Strength, position: usize) -> Self {
        Self { cause, strength, position, is_exit_code: false, rival: None }
    }
}

/// The facts about a whole attempt that affect what one entry means.
pub struct Matcher {
    pub framework: Framework,
    /// Every exit code that the attempt's texts mention.
    pub exit_codes: BTreeSet<i32>,
    /// Some text gives the exit code of the user's own program.
    pub has_user_program_exit: bool,
}

impl Matcher {
    /// Returns the cause of the last failure that the entry describes. `exits` are the exit codes in the entry.
    pub fn find(&self, entry: &Entry, exits: &[ExitMention]) -> Option<Finding> {
        let mut all = self.pattern_findings(entry);
        all.extend(exits.iter().filter_map(|exit| self.exit_code_finding(exit)));

        let start = entry.last_failure_start;
        let last = select(entry, &all, start);
        if start == entry.range.start {
            return last;
        }
        let is_explained = last.is_some_and(|finding| finding.strength > Strength::Hint);
        if !is_explained && exits.iter().all(|exit| exit.position < start) {
            return select(entry, &all, entry.range.start);
        }
        // Python also joins two tracebacks if a `finally` block fails, and the first one is then the real cause.
        let handled = all.iter().find(|earlier| earlier.position < start && earlier.strength >= Strength::Symptom);
        let handled = handled.filter(|_| entry.traceback.is_some()).map(|earlier| earlier.cause);
        last.map(|last| Finding { rival: last.rival.or(handled.filter(|cause| *cause != last.cause)), ..last })
    }

    fn pattern_findings(&self, entry: &Entry) -> Vec<Finding> {
        let mut found = Vec::new();
        for PatternMatch { cause, pattern, position } in pattern_search::find_matches(entry) {
            if pattern.exit_code.is_none_or(|code| self.exit_codes.contains(&code)) {
                found.push(Finding::new(cause, pattern.strength, position));
            }
        }
        found
    }

    fn exit_code_finding(&self, exit: &ExitMention) -> Option<Finding> {
        let (cause, strength) = causes::of_exit_code(exit.code, self.framework)?;
        // Spark's ApplicationMaster has its own exit codes, which say less than that of the user's program.
        let is_frameworks_code = (1..=125).contains(&exit.code);
        let hides_user_program = strength == Strength::Wrapper && self.has_user_program_exit;
        if hides_user_program || (is_frameworks_code && exit.process == Process::UserProgram) {
            return None;
        }
        Some(Finding { is_exit_code: true, ..Finding::new(cause, strength, exit.position) })
    }
}

/// Returns the best of the findings from `start` on.
fn select(entry: &Entry, all: &[Finding], start: usize) -> Option<Finding> {
    let mut findings: Vec<Finding> = all.iter().copied().filter(|finding| finding.position >= start).collect();
    if findings.iter().all(|finding| finding.strength < Strength::Symptom) {
        findings.extend(exception_finding(entry).filter(|finding| finding.position >= start));
    }
    // In a chain of exceptions, the innermost one comes last.
    let mut best =
        *findings.iter().max_by_key(|finding| (finding.strength, !finding.is_exit_code, finding.position))?;
    for _ in 0..MAX_REFINEMENTS {
        let is_strong_enough =
            |other: &Finding| best.is_exit_code || other.strength >= best.strength.min(Strength::Root);
        match findings.iter().find(|other| other.cause.refines(best.cause) && is_strong_enough(other)) {
            Some(specific) => best = *specific,
            None => break,
        }
    }
    // The first mention of a cause is the one that has the numbers.
    let is_same = |other: &&Finding| {
        other.cause == best.cause && other.strength == best.strength && other.is_exit_code == best.is_exit_code
    };
    let position = findings.iter().filter(is_same).map(|other| other.position).min()?;
    let is_rival = |other: &&Finding| {
        other.strength >= Strength::Root && other.cause != best.cause && !best.cause.refines(other.cause)
    };
    Some(Finding { position, rival: findings.iter().find(is_rival).map(|other| other.cause), ..best })
}

/// Returns the innermost exception, if the job's own code or data caused it.
fn exception_finding(entry: &Entry) -> Option<Finding> {
    let exception = entry.root_exception()?;
    let is_from_user_code = entry.is_about_user_code || (entry.marker.is_none() && !entry.is_from_framework);
    if exception.is_secondary() || (exception.is_unspecific() && !is_from_user_code) {
        return None;
    }
    let cause = if exception.is_python { &PYTHON_EXCEPTION } else { &APP_EXCEPTION };
    Some(Finding::new(cause, Strength::Generic, exception.position))
}
