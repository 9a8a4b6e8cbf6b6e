//! Who may submit to a queue.

/// One queue's own entries. Those who administer a queue may submit to it too, so both lists are in here.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Acl {
    pub everyone: bool,
    pub users: Vec<String>,
    pub groups: Vec<String>,
}

/// Whether the ResourceManager holds a submission against the queues' lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Enforcement {
    #[default]
    Off,
    On,
    /// The setting cannot be read.
    Unknown,
    /// A plug-in such as Ranger decides, by lists of its own.
    External,
}
