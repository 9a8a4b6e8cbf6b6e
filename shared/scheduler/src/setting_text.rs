//! A queue's settings as text, in a form that is the same whether they came from the REST API or from a file.

use std::collections::BTreeSet;
use std::fmt::Display;

use yarn_model::Setting;

#[derive(Default)]
pub struct SettingList(Vec<(String, String)>);

impl SettingList {
    pub fn add(&mut self, name: impl Into<String>, value: impl Display) {
        self.0.push((name.into(), value.to_string()));
    }

    /// Adds the value in effect, unless the queue's own `setting` is unknown.
    pub fn add_if_known<T>(&mut self, name: &str, setting: &Setting<T>, value: Option<impl Display>) {
        if !setting.is_unknown() {
            self.add(name, value.map_or("none".to_owned(), |value| value.to_string()));
        }
    }

    pub fn add_names(&mut self, name: &str, names: &[String]) {
        let sorted: BTreeSet<_> = names.iter().map(String::as_str).collect();
        let text = if sorted.contains("*") { "*".to_owned() } else { Vec::from_iter(sorted).join(",") };
        self.add(name, if text.is_empty() { "none" } else { &text });
    }

    pub fn into_vec(self) -> Vec<(String, String)> {
        self.0
    }
}

/// Four decimals hide the noise of single precision.
pub fn number(value: f32) -> String {
    format!("{value:.4}").trim_end_matches('0').trim_end_matches('.').to_owned()
}
