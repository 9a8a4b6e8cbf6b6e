//! Replaces the names of users, hosts, jobs and other things that identify a site with pseudonyms.
//!
//! [`Names`] collects the names in a bundle, and [`Pseudonyms`] replaces them.

mod dictionary;
mod hosts;
mod markers;
mod names;
mod pseudonyms;
mod site_names;
mod user_settings;

pub use names::Names;
pub use pseudonyms::{Pseudonyms, Replacement};
