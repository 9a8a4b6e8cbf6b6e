//! Follows the logs of an application until it has ended.
//!
//! Each round reads the application's state, looks for new containers, and polls the containers whose turn it is.

mod application;
mod container;
mod discovery;
mod options;

pub use application::{FollowEnd, follow};
pub use options::{FollowOptions, FollowOutput};
