//! The ResourceManager's log as entries, events and findings.
