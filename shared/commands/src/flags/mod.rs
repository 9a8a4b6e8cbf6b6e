//! The flags that several commands share.

pub mod check;
pub mod common;
pub mod past;
pub mod values;
