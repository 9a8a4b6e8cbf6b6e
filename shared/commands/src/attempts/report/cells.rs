//! Formats the cells of the tables.

use std::time::Duration;

use yarn_output::screen::Screen;
use yarn_output::units::age;

/// The screen lists this many applications or nodes. JSON and TSV have all of them.
pub const MAX_ROWS: usize = 30;
const MIN_WIDTH_FOR_DOMAINS: usize = 100;

pub fn or_empty(value: &Option<impl ToString>) -> String {
    value.as_ref().map(ToString::to_string).unwrap_or_default()
}

pub fn duration(seconds: Option<u64>) -> String {
    match seconds {
        Some(seconds) => age(Duration::from_secs(seconds)),
        None => "?".to_owned(),
    }
}

/// Returns the host, without its domain if the screen is narrow.
pub fn host(screen: &Screen, host: Option<&str>) -> String {
    let Some(host) = host else { return "-".to_owned() };
    let is_ip_address = !host.contains(char::is_alphabetic);
    match host.split_once('.') {
        Some((name, _)) if !is_ip_address && screen.width() < MIN_WIDTH_FOR_DOMAINS => name.to_owned(),
        _ => host.to_owned(),
    }
}
