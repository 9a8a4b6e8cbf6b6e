//! The steps that several commands share.

pub mod diagnoses;
pub mod ids;
pub mod running_file;
pub mod selection;
pub mod snapshot;
