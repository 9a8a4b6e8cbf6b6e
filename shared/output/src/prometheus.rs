//! Metrics in Prometheus's text format, as node_exporter's textfile collector reads it.

use std::collections::BTreeMap;

use super::escape;
use super::redaction::Redaction;

/// Label names with their values.
pub type Labels<'a> = [(&'static str, &'a str)];

/// Gauges, in the order in which they were first added.
#[derive(Default)]
pub struct Metrics {
    gauges: Vec<Gauge>,
}

struct Gauge {
    name: String,
    help: String,
    samples: Vec<(Vec<(&'static str, String)>, i64)>,
}

impl Metrics {
    /// Adds a sample. Samples with the same name and labels are summed, because a repeated series makes the collector
    /// reject the file.
    pub fn add(&mut self, name: &str, help: &str, labels: &Labels, value: i64) {
        let position = self.gauges.iter().position(|gauge| gauge.name == name).unwrap_or_else(|| {
            self.gauges.push(Gauge { name: name.to_owned(), help: help.to_owned(), samples: Vec::new() });
            self.gauges.len() - 1
        });
        let labels = labels.iter().map(|&(label, text)| (label, text.to_owned())).collect();
        self.gauges[position].samples.push((labels, value));
    }

    /// Adds an amount of memory. Prometheus expects it in bytes.
    pub fn add_memory(&mut self, name: &str, help: &str, labels: &Labels, mb: i64) {
        self.add(&format!("{name}_bytes"), help, labels, mb.saturating_mul(1 << 20));
    }

    pub(super) fn to_text(&self, redaction: &Redaction) -> String {
        let mut text = String::new();
        for Gauge { name, help, samples } in &self.gauges {
            text += &format!("# HELP {name} {help}\n# TYPE {name} gauge\n");
            // Redaction can make two different names equal, so the sum is taken after it.
            let mut sums = BTreeMap::<String, i64>::new();
            for (labels, value) in samples {
                let sum = sums.entry(label_set(labels, redaction)).or_default();
                *sum = sum.saturating_add(*value);
            }
            for (labels, value) in sums {
                text += &format!("{name}{labels} {value}\n");
            }
        }
        text
    }
}

fn label_set(labels: &[(&'static str, String)], redaction: &Redaction) -> String {
    if labels.is_empty() {
        return String::new();
    }
    let pair =
        |(label, text): &(&str, String)| format!("{label}=\"{}\"", label_value(&redaction.labelled(label, text)));
    format!("{{{}}}", labels.iter().map(pair).collect::<Vec<_>>().join(","))
}

/// The format has escapes only for a backslash, a quote and a line feed. Other control characters are spelled out.
fn label_value(text: &str) -> String {
    let lines = text.split('\n').map(|line| escape::terminal(line).replace('\\', "\\\\").replace('"', "\\\""));
    lines.collect::<Vec<_>>().join("\\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_escaped_and_equal_series_are_summed() {
        let mut metrics = Metrics::default();
        metrics.add("yarn_apps", "Applications.", &[("user", "a\"} 9\nup{b=\"\\\u{1b}")], 1);
        metrics.add_memory("yarn_memory", "Memory.", &[], 2);
        metrics.add("yarn_apps", "Applications.", &[("user", "password=Xk29!fjq0a")], 2);
        metrics.add("yarn_apps", "Applications.", &[("user", "password=Zq81!bbw7c")], 3);
        let expected = r#"# HELP yarn_apps Applications.
# TYPE yarn_apps gauge
yarn_apps{user="a\"} 9\nup{b=\"\\\\u{1b}"} 1
yarn_apps{user="password=[redacted]"} 5
# HELP yarn_memory_bytes Memory.
# TYPE yarn_memory_bytes gauge
yarn_memory_bytes 2097152
"#;
        assert_eq!(metrics.to_text(&Redaction::default()), expected);
    }
}
