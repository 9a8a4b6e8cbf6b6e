//! The catalogue entries of the limits, as `--explain` shows them.

use serde::Serialize;
use yarn_error::{Error, Result};
use yarn_output::report::SCHEMA;
use yarn_output::units::either;
use yarn_scheduler::{LimitId, all_limits};

/// How similar a known ID must be to a mistyped one to be suggested.
const MIN_SIMILARITY: f64 = 0.7;

/// What an ID means, and what a user and an admin can do about it.
#[derive(Serialize)]
pub struct Explanation {
    schema: u32,
    pub id: &'static str,
    meaning: &'static str,
    user_can: &'static str,
    admin_can: &'static str,
}

impl Explanation {
    pub fn new(id: &'static str, [meaning, user_can, admin_can]: [&'static str; 3]) -> Self {
        Self { schema: SCHEMA, id, meaning, user_can, admin_can }
    }

    /// Returns the meaning, the advice for the user and the advice for an admin.
    pub fn texts(&self) -> [&'static str; 3] {
        [self.meaning, self.user_can, self.admin_can]
    }
}

/// Returns the entry of every limit, sorted by ID.
pub fn explanations() -> impl Iterator<Item = Explanation> {
    all_limits().map(|limit| Explanation::new(limit.id.as_str(), [limit.meaning, limit.user_can, limit.admin_can]))
}

/// Returns what the application's owner can do about a limit, and what an admin can do.
pub fn advice(limit: LimitId) -> (&'static str, &'static str) {
    let definition = limit.definition();
    (definition.user_can, definition.admin_can)
}

/// Returns the limit with this ID, or an error that suggests similar IDs.
pub fn find(id: &str) -> Result<LimitId> {
    let ids = || all_limits().map(|limit| limit.id);
    ids().find(|known| known.as_str() == id).ok_or_else(|| no_such("no limit", id, ids().map(LimitId::as_str)))
}

/// Returns the error for an ID that is not among `known`. `subject` starts the message, as in "no limit".
pub fn no_such(subject: &str, id: &str, known: impl Iterator<Item = &'static str>) -> Error {
    let is_similar =
        |known: &&str| known.contains(id) || strsim::normalized_damerau_levenshtein(known, id) > MIN_SIMILARITY;
    let similar: Vec<_> = known.filter(is_similar).map(str::to_owned).collect();
    let help = if similar.is_empty() {
        "--explain all lists the IDs".to_owned()
    } else {
        format!("did you mean {}?", either(&similar))
    };
    Error::new(format!("{subject} has the ID '{id}'")).help(help)
}
