//! `yarn-collect`, and every command's `--from`, against recordings.

mod apps;
mod archive;
mod bundles;
mod daemons;
mod privacy;
mod replay;
#[path = "../support/mod.rs"]
mod support;
mod writing;
