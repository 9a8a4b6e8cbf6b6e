//! A finding as it is shown, in JSON and on screen.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::Order;
use yarn_output::screen::Screen;
use yarn_output::units::certainty;
use yarn_rmlog::{Evidence, Finding, Level, RepeatedMessage, full_logger};

use super::finding_message::message;
use super::format::{TimeFormat, fraction, join_with_and, to_strings, truncated, with_commas};
use crate::report_parts::{finding, json_word, log_findings};

const MAX_MESSAGES_ON_SCREEN: usize = 5;

pub type FindingRow = finding::Finding<Details>;

#[derive(Serialize, JsonSchema)]
pub struct Details {
    /// How often it occurred.
    count: u64,
    first: String,
    last: String,
    containers: Vec<String>,
    queues: Vec<String>,
    /// One of the lines of the log that show it.
    sample: String,
    /// The repeated messages of `log.flood`, largest first.
    messages: Vec<FloodRow>,
    #[serde(skip)]
    interval: String,
}

/// One message that floods the log.
#[derive(Serialize, JsonSchema)]
struct FloodRow {
    message: String,
    logger: String,
    level: String,
    count: u64,
    /// The fraction of the bytes that were read.
    share: f64,
    /// The line for log4j.properties that turns the message off.
    setting: Option<String>,
    /// The first release of each Hadoop branch that no longer logs the message at INFO.
    quiet_since: &'static [&'static str],
    #[serde(skip)]
    is_error: bool,
}

impl FloodRow {
    fn new(flood: &RepeatedMessage, log_bytes: u64) -> Self {
        let next_level = match flood.level {
            Level::Trace | Level::Debug => Some("INFO"),
            Level::Info => Some("WARN"),
            Level::Warn => Some("ERROR"),
            // We do not advise hiding errors.
            Level::Error | Level::Fatal => None,
        };
        let logger = full_logger(&flood.logger);
        Self {
            message: flood.message.to_string(),
            logger: flood.logger.to_string(),
            level: format!("{:?}", flood.level).to_uppercase(),
            count: flood.count,
            share: fraction(flood.bytes, log_bytes),
            setting: logger.zip(next_level).map(|(logger, level)| format!("log4j.logger.{logger}={level}")),
            quiet_since: flood.quiet_since().unwrap_or_default(),
            is_error: flood.level >= Level::Error,
        }
    }

    fn text(&self) -> String {
        let advice = if !self.quiet_since.is_empty() {
            format!(" From Hadoop {}, it is not logged at INFO.", join_with_and(self.quiet_since))
        } else if self.setting.is_some() {
            String::new()
        } else if self.is_error {
            " It is an error, so fix its cause.".to_owned()
        } else {
            format!(" Raise the level of the logger whose name ends in {}.", self.logger)
        };
        let message = truncated(self.message.trim(), 44);
        format!("{:.0}%, {} times: \"{message}\".{advice}", self.share * 100.0, with_commas(self.count))
    }
}

impl FindingRow {
    pub const TSV: &str = "id severity certainty count first last nodes applications message";

    pub fn new(finding: &Finding, log_bytes: u64, times: &TimeFormat) -> Self {
        let floods = if let Evidence::Flood(floods) = &finding.evidence { &floods[..] } else { &[] };
        Self {
            id: log_findings::id(finding.id),
            severity: finding.severity,
            certainty: certainty(finding.certain),
            message: message(finding, log_bytes),
            advice: log_findings::advice(finding.id),
            applications: to_strings(&finding.apps),
            nodes: to_strings(&finding.nodes),
            details: Details {
                count: finding.count,
                first: times.exact(finding.first),
                last: times.exact(finding.last),
                containers: to_strings(&finding.containers),
                queues: to_strings(&finding.queues),
                sample: finding.worst.line.as_deref().unwrap_or_default().to_owned(),
                messages: floods.iter().map(|flood| FloodRow::new(flood, log_bytes)).collect(),
                interval: times.interval(finding.first, finding.last),
            },
        }
    }

    pub fn draw(&self, screen: &mut Screen) {
        let Details { sample, messages, interval, .. } = &self.details;
        self.draw_heading(screen, &format!(", {interval}"));
        if messages.is_empty() {
            let sample = sample.replace("org.apache.hadoop.yarn.server.resourcemanager.", "");
            self.draw_line(screen, &format!("Sample: {}", truncated(&sample, 240)));
        }
        for flood in messages.iter().take(MAX_MESSAGES_ON_SCREEN) {
            self.draw_line(screen, &flood.text());
        }
        if messages.len() > MAX_MESSAGES_ON_SCREEN {
            let hidden = messages.len() - MAX_MESSAGES_ON_SCREEN;
            self.draw_line(screen, &format!("And {hidden} more; -o json lists all."));
        }
        self.draw_line(screen, self.advice);
        for setting in log4j_settings(messages) {
            screen.command(&setting);
        }
        screen.blank();
    }

    pub fn tsv(&self) -> Vec<String> {
        vec![
            self.id.to_owned(),
            json_word(self.severity),
            self.certainty.to_owned(),
            self.details.count.to_string(),
            self.details.first.clone(),
            self.details.last.clone(),
            self.nodes.join(","),
            self.applications.join(","),
            self.message.clone(),
        ]
    }
}

/// Returns the lines for log4j.properties that turn the floods off.
fn log4j_settings(floods: &[FloodRow]) -> Vec<String> {
    let all = floods.iter().filter_map(|flood| flood.setting.clone());
    let (mut debug, mut others): (Vec<_>, Vec<_>) = all.partition(|setting| setting.ends_with("=INFO"));
    debug.order();
    debug.dedup();
    // If three or more loggers write DEBUG, it was probably turned on for their common package. Turn it off there.
    if let [first, _, .., last] = &debug[..] {
        let pairs = first.split('.').zip(last.split('.'));
        let common: Vec<_> = pairs.take_while(|(a, b)| a == b).map(|(part, _)| part).collect();
        if common.len() > ["log4j", "logger", "org"].len() {
            debug = vec![format!("{}=INFO", common.join("."))];
        }
    }
    // If a logger has two lines, the later one applies. The reverse order puts ERROR after WARN.
    others.order_by(|a, b| b.cmp(a));
    others.dedup();
    [debug, others].concat()
}
