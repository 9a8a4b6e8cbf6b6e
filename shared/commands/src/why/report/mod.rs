//! The report of `yarn-why`.

mod activities;
mod application;
mod blocker;
mod model;
mod views;

pub use application::ProgressAnswer;
pub use model::{Explanation, Selected, WhyReport};
