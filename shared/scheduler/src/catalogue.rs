//! Finds a limit's definition by its ID, and words a limit for reports.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use yarn_model::{CollectMap, Snapshot};

use super::access::may_submit_to;
use super::interface::{Counts, LimitDefinition, Rule};
use super::limit::{ExplainContext, Limit, LimitId};
use super::limits::SHARED_LIMITS;
use super::limits::common::OwnReservations;
use super::registry::SCHEDULERS;

static DEFINITIONS: LazyLock<BTreeMap<LimitId, &LimitDefinition>> = LazyLock::new(|| {
    let of_schedulers = SCHEDULERS.iter().flat_map(|scheduler| scheduler.limits());
    of_schedulers.chain(SHARED_LIMITS).map(|definition| (definition.id, definition)).collect_map()
});

/// Returns the definition of every limit, sorted by ID.
pub fn all_limits() -> impl Iterator<Item = &'static LimitDefinition> {
    DEFINITIONS.values().copied()
}

impl LimitId {
    pub fn definition(self) -> &'static LimitDefinition {
        DEFINITIONS.get(&self).copied().unwrap_or(&LimitDefinition::DEFAULT)
    }

    pub fn is_per_user(self) -> bool {
        self.definition().per_user
    }

    /// Returns whether the limit is a lack of space on nodes, which no setting can add.
    pub fn is_about_nodes(self) -> bool {
        matches!(self.definition().rule, Rule::Nodes(_))
    }

    /// Returns whether the limit is a lack of space on nodes that other applications use or have reserved.
    pub fn is_about_busy_nodes(self) -> bool {
        self.is_about_nodes() && self.definition().counts != Counts::Nothing
    }
}

impl Limit {
    /// Returns the limit's name on screen, for an application of `user`.
    pub fn title(&self, user: &str) -> String {
        let title = match self.details_as::<OwnReservations>() {
            Some(_) => OwnReservations::TITLE.to_owned(),
            None => (self.id.definition().title)(self, user),
        };
        if self.partition.is_empty() { title } else { format!("{title} [{}]", self.partition) }
    }

    /// Returns the limit's arithmetic in words.
    pub fn explain(&self, snapshot: &Snapshot) -> String {
        let may_submit_to = |path: &str| may_submit_to(&snapshot.cluster, path, &snapshot.caller);
        self.details.explain(&ExplainContext { limit: self, snapshot, may_submit_to: &may_submit_to })
    }

    /// Returns whether the limit is checked before the application's AM may get a container.
    pub fn is_checked_at_activation(&self) -> bool {
        matches!(self.id.definition().counts, Counts::AmResources | Counts::RunningApps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_limit_has_an_id_and_a_whole_catalogue_entry() {
        for definition in all_limits() {
            let id = definition.id.as_str();
            assert!(!id.is_empty());
            for text in [definition.meaning, definition.user_can, definition.admin_can] {
                assert!(text.starts_with(char::is_uppercase), "{id}: {text:?}");
            }
        }
    }

    #[test]
    fn no_list_has_an_id_twice() {
        for list in SCHEDULERS.iter().map(|scheduler| scheduler.limits()).chain([SHARED_LIMITS]) {
            let ids: std::collections::BTreeSet<_> = list.iter().map(|definition| definition.id).collect();
            assert_eq!(ids.len(), list.len());
        }
    }
}
