//! Small conversions for the values of reports.

use std::time::Duration;

use yarn_model::App;
use yarn_output::units::age;

/// Returns a partition's node label, or `None` for the default partition.
pub fn label(partition: &str) -> Option<String> {
    (!partition.is_empty()).then(|| partition.to_owned())
}

/// Splits column names at spaces into the header row of a TSV view.
pub fn header(titles: &str) -> Vec<String> {
    titles.split(' ').map(str::to_owned).collect()
}

/// Returns the value as a cell, which is empty for `None`.
pub fn optional_cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Returns an application's age as a cell, or "?" if it is hidden.
pub fn age_cell(seconds: Option<u64>) -> String {
    match seconds {
        Some(seconds) => age(Duration::from_secs(seconds)),
        None => "?".to_owned(),
    }
}

/// Returns YARN's name for the state of an application that the scheduler knows.
pub fn app_state(app: &App) -> &'static str {
    if app.registered { "RUNNING" } else { "ACCEPTED" }
}
