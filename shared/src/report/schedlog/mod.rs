//! The reports of `yarn-schedlog`.

use super::catalogue::Explanation;

/// What each finding means, for `--explain`.
pub fn explanations() -> Vec<Explanation> {
    Vec::new()
}
