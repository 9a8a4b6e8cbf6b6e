//! The smallest changes that let a job run. Each fix is checked with the model, and kept only if it passes.

mod admin;
mod fix;
mod for_app;
mod for_job;
mod user;
mod values;

pub use fix::{Change, Fix};
pub use for_app::for_app;
pub use for_job::for_job;
