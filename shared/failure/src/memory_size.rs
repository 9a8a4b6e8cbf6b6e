//! Reads and writes the memory sizes in advice.

/// Converts a number with a unit such as `GB`, `g` or none (bytes) to MB. The result is at least 1.
pub fn parse_mb(number: &str, unit: &str) -> Option<i64> {
    let power_of_1024 = match unit.chars().next() {
        Some(letter) => "BKMGT".find(letter.to_ascii_uppercase())?,
        None => 0,
    };
    // Some locales write a decimal comma.
    let number: f64 = number.replace(',', ".").parse().ok()?;
    let mb = number * 1024_f64.powi(power_of_1024 as i32 - 2);
    if (0.0..1e9).contains(&mb) { Some((mb.round() as i64).max(1)) } else { None }
}

/// Adds a quarter, and rounds up to a round size.
pub fn with_headroom(mb: i64) -> i64 {
    let step = if mb < 2048 { 128 } else { 512 };
    round_up(mb + mb / 4, step)
}

pub fn round_up(mb: i64, step: i64) -> i64 {
    (mb + step - 1) / step * step
}

/// Writes a size as the JVM and Spark accept it, such as `2g` or `640m`.
pub fn with_unit(mb: i64) -> String {
    if mb % 1024 == 0 { format!("{}g", mb / 1024) } else { format!("{mb}m") }
}
