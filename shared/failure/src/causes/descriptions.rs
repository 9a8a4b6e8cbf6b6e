//! What `--explain` says about each cause. It is copied from the catalogue at compile time, so that a command that reads
//! no logs does not carry the patterns.

use serde::Serialize;

use super::GROUPS;
use crate::cause::{Blame, Cause, Retry};

#[derive(Clone, Copy, Serialize)]
pub struct Description {
    #[serde(skip)]
    pub id: &'static str,
    pub meaning: &'static str,
    pub blame: Blame,
    pub retry: Retry,
    pub user_can: &'static str,
    pub admin_can: &'static str,
    pub looks_like: &'static str,
}

const COUNT: usize = {
    let mut count = 0;
    while nth_cause(count).is_some() {
        count += 1;
    }
    count
};

/// In the order of the manual.
pub static DESCRIPTIONS: [Description; COUNT] = {
    let mut all = [describe(&Cause::DEFAULTS); COUNT];
    let mut index = 0;
    while let Some(cause) = nth_cause(index) {
        all[index] = describe(cause);
        index += 1;
    }
    all
};

const fn nth_cause(mut index: usize) -> Option<&'static Cause> {
    let mut group = 0;
    while group < GROUPS.len() && index >= GROUPS[group].len() {
        index -= GROUPS[group].len();
        group += 1;
    }
    if group < GROUPS.len() { Some(&GROUPS[group][index]) } else { None }
}

const fn describe(cause: &Cause) -> Description {
    let &Cause { id, meaning, blame, retry, user_can, admin_can, examples, .. } = cause;
    let looks_like = if let [first, ..] = examples { first } else { "" };
    Description { id, meaning, blame, retry, user_can, admin_can, looks_like }
}
