//! The user for whom a question is answered.

#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub user: String,
    /// The primary group is first. `None` if they cannot be looked up.
    pub groups: Option<Vec<String>>,
    /// Whether `groups` comes from the ResourceManager's mapping, and not from this host.
    pub groups_from_cluster: bool,
}
