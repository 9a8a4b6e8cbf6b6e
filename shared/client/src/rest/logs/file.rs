//! One log file of a container.

#[derive(Clone, Debug)]
pub struct LogFile {
    pub name: String,
    /// In bytes.
    pub size: u64,
    /// The latest time at which it may have been written, in milliseconds since 1970. Only the REST routes show it.
    pub modified: Option<u64>,
}

impl LogFile {
    pub fn new(name: String, size: u64) -> Self {
        Self { name, size, modified: None }
    }
}
