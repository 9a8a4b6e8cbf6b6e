//! `yarn-schedlog` on logs that real ResourceManagers wrote.

mod findings;
mod input;
mod logs;
mod over_http;
mod stories;
#[path = "../support/mod.rs"]
mod support;
mod totals;
