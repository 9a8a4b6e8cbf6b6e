//! What the checks know besides the file.

use std::collections::BTreeMap;

use yarn_model::{Cluster, ReleaseRules};

use crate::site::SourcedProperties;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub rules: ReleaseRules,
    /// The ResourceManager's own settings, on top of which the Capacity Scheduler reads its file.
    pub site: &'a SourcedProperties,
    /// The cluster that would be refreshed. Without it, the checks that need its queues, nodes or labels are left out.
    pub running: Option<&'a Cluster>,
    /// The `settings_by_name` of the running file, if that is known.
    pub running_settings: Option<&'a BTreeMap<String, String>>,
    /// Returns the text of another file in the same directory, such as the JSON mapping rules.
    pub read_file: &'a dyn Fn(&str) -> Option<String>,
}
