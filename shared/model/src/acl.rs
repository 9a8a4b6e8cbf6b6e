//! Who may submit to a queue.

/// A queue's own submit and administer ACLs together, since an administrator of a queue may also submit to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Acl {
    pub everyone: bool,
    pub users: Vec<String>,
    pub groups: Vec<String>,
}

/// Whether the ResourceManager checks submissions against the queue ACLs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Enforcement {
    #[default]
    Off,
    On,
    /// The setting cannot be read.
    Unknown,
    /// A plugin such as Ranger decides, by its own policies.
    External,
}
