//! Reads environment variables.

/// Returns the value of a variable. An empty variable counts as unset, as in Hadoop's scripts.
pub fn env_var(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}
