//! Why an application failed.
