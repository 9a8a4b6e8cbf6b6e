//! The summary of a bundle. It is printed after a collection and by `show`, and is stored as `summary.txt`.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_client::bundle::{Item, Manifest, Outcome};
use yarn_error::Error;
use yarn_output::escape;
use yarn_output::report::Report;
use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::{counted, decimal};

use crate::envelope::Envelope;
use crate::report_parts::ClusterInfo;

const MAX_LIST_LINES: usize = 8;
/// How many lines of each answer are printed after a collection. `show` prints all that are stored.
const MAX_BRIEF_FINDING_LINES: usize = 4;
const FOLDERS: [(&str, &str); 5] = [
    ("cluster/", "the ResourceManager's replies"),
    ("conf/", "configuration files"),
    ("logs/", "container logs, by host and container"),
    ("daemons/", "the daemons' logs and thread dumps"),
    ("threads/", "the containers' thread dumps"),
];

#[derive(Serialize, JsonSchema)]
pub struct BundleReport<'a> {
    #[serde(flatten)]
    envelope: Envelope,
    /// The path of the bundle. It is null for the demo.
    file: Option<String>,
    /// The size of the file. It is present only if the bundle has just been written.
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<u64>,
    #[serde(flatten)]
    manifest: &'a Manifest,
    #[serde(skip)]
    is_demo: bool,
}

impl<'a> BundleReport<'a> {
    pub fn for_existing(manifest: &'a Manifest, file: Option<&Path>) -> Self {
        let file = file.map(|file| file.display().to_string());
        let cluster = ClusterInfo {
            source: manifest.source.clone(),
            release: Some(manifest.release.clone()).filter(|release| !release.is_empty()),
            scheduler: None,
            calculator: None,
            time: manifest.time.clone(),
        };
        Self { envelope: Envelope::new(cluster, Vec::new()), file, bytes: None, manifest, is_demo: false }
    }

    pub fn for_demo(manifest: &'a Manifest) -> Self {
        Self { is_demo: true, ..Self::for_existing(manifest, None) }
    }

    pub fn for_written(manifest: &'a Manifest, file: &Path, bytes: u64, unknown_apps: &[(String, Error)]) -> Self {
        let report = Self::for_existing(manifest, Some(file));
        Self { bytes: Some(bytes), envelope: report.envelope.with_errors(unknown_apps), ..report }
    }

    fn missing_items(&self) -> impl Iterator<Item = &Item> {
        self.manifest.items.iter().filter(|item| item.outcome.is_missing())
    }

    fn headline(&self) -> String {
        let subject = match self.manifest.applications.as_slice() {
            [] => format!("the {}", self.manifest.kind),
            [only] => only.clone(),
            several => counted(several.len(), "application"),
        };
        let state = match self.missing_items().count() {
            0 => "complete".to_owned(),
            missing => format!("incomplete: {} missing", counted(missing, "item")),
        };
        match (&self.file, self.bytes) {
            (Some(file), Some(bytes)) => {
                format!("Wrote {file} ({}), a bundle of {subject}. It is {state}.", format_size(bytes))
            }
            _ => format!("A bundle of {subject}. It is {state}."),
        }
    }

    fn draw_findings(&self, screen: &mut Screen) {
        let was_just_written = self.bytes.is_some();
        for finding in &self.manifest.findings {
            screen.blank();
            screen.paragraph(Tone::Dim, &format!("$ {}", finding.command));
            if was_just_written {
                let first_paragraph = finding.lines.iter().take_while(|line| !line.is_empty());
                let lines: Vec<_> = first_paragraph.take(MAX_BRIEF_FINDING_LINES).map(|line| line.trim()).collect();
                screen.labelled(" ", Tone::Plain, &lines.join(" "));
                continue;
            }
            for line in &finding.lines {
                if line.is_empty() {
                    screen.blank();
                } else {
                    screen.labelled(" ", Tone::Plain, line);
                }
            }
        }
    }

    fn draw_contents(&self, screen: &mut Screen) {
        let mut rows = Vec::new();
        for (folder, description) in FOLDERS {
            let files = self.manifest.files().filter(|file| file.path.starts_with(folder));
            let sizes: Vec<_> = files.map(|file| file.bytes).collect();
            if !sizes.is_empty() {
                let total_size = format_size(sizes.iter().sum());
                rows.push((Tone::Plain, vec![folder.into(), sizes.len().to_string(), total_size, description.into()]));
            }
        }
        let columns =
            [Column::word("FOLDER"), Column::number("FILES"), Column::number("SIZE"), Column::text("CONTENTS")];
        screen.table(&columns, rows);
    }

    /// Draws the items that are missing or truncated, and the notes.
    fn draw_gaps(&self, screen: &mut Screen) {
        let describe = |item: &Item| format!("{}: {}", item.key, detail(item));
        draw_list(screen, "Missing", Tone::Bad, self.missing_items().map(describe).collect());

        let truncated = self.manifest.items.iter().filter(|item| item.outcome == Outcome::Cut);
        let mut lines: Vec<_> = truncated.map(describe).collect();
        if !lines.is_empty() {
            let limits: Vec<_> =
                self.manifest.caps.iter().map(|(flag, &bytes)| format!("--{flag} {}", format_size(bytes))).collect();
            lines.insert(0, format!("The limits were {}.", limits.join(", ")));
        }
        draw_list(screen, "Truncated", Tone::Doubt, lines);
        draw_list(screen, "Note", Tone::Doubt, self.manifest.notes.clone());
    }

    /// Draws an example of a command that reads this bundle.
    fn draw_usage(&self, screen: &mut Screen) {
        let flag = if self.is_demo { "--demo" } else { "--from" };
        screen.field("Replay", Tone::Dim, &format!("Every command can read it with {flag}, for example:"));
        let mut command = format!("{} {flag}", self.example_command());
        if !self.is_demo {
            command += &format!(" {}", self.file.as_deref().map_or("BUNDLE".into(), escape::shell));
        }
        screen.command(&command);
    }

    /// Returns the name and the first argument of a command in the summary.
    fn example_command(&self) -> String {
        // A bundle is untrusted, so a command is suggested only if it has no special meaning to a shell.
        let is_safe = |word: &&str| escape::shell(word) == *word && !word.contains('/');
        for finding in &self.manifest.findings {
            let words: Vec<_> = finding.command.split(' ').take(2).collect();
            if finding.command.starts_with("yarn-") && words.iter().all(is_safe) {
                return words.join(" ");
            }
        }
        "yarn-capacity".to_owned()
    }
}

impl Report for BundleReport<'_> {
    fn draw(&self, screen: &mut Screen) {
        let Manifest { source, release, time, caller, complete, anonymized, .. } = self.manifest;
        screen.paragraph(if *complete { Tone::Good } else { Tone::Doubt }, &self.headline());
        self.draw_findings(screen);
        screen.blank();
        self.draw_contents(screen);
        screen.blank();
        self.draw_gaps(screen);
        screen.field("Collected", Tone::Dim, &format!("At {time} by {} from {source}, Hadoop {release}.", caller.user));
        let privacy = if *anonymized {
            "Secrets were removed. Users, hosts, addresses and job names were replaced. The output of jobs can still \
             contain other names and data."
        } else {
            "Secrets were removed. Users, hosts and job names are unchanged; --anonymize replaces them."
        };
        screen.field("Privacy", Tone::Dim, privacy);
        self.draw_usage(screen);
    }

    fn tsv(&self) -> Vec<Vec<String>> {
        let header = ["key", "outcome", "path", "bytes", "sha256", "source", "detail"];
        let mut rows = vec![header.map(String::from).to_vec()];
        for item in &self.manifest.items {
            let outcome = format!("{:?}", item.outcome).to_lowercase();
            let [path, bytes, sha256] = match &item.file {
                Some(file) => [file.path.clone(), file.bytes.to_string(), file.sha256.clone()],
                None => Default::default(),
            };
            rows.push(vec![item.key.clone(), outcome, path, bytes, sha256, item.source.clone(), detail(item)]);
        }
        rows
    }
}

/// Returns why an item is missing or truncated, or an empty string.
fn detail(item: &Item) -> String {
    match (&item.error, item.dropped_bytes) {
        (Some(error), _) => error.message.clone(),
        (None, Some(bytes)) => format!("its first {} were dropped", format_size(bytes)),
        (None, None) => String::new(),
    }
}

fn draw_list(screen: &mut Screen, label: &str, tone: Tone, mut lines: Vec<String>) {
    if lines.len() > MAX_LIST_LINES {
        let omitted = lines.split_off(MAX_LIST_LINES - 1).len();
        lines.push(format!("and {omitted} more; manifest.json lists them all"));
    }
    for (index, line) in lines.iter().enumerate() {
        screen.field(if index == 0 { label } else { "" }, tone, line);
    }
}

fn format_size(bytes: u64) -> String {
    const KIB: u64 = 1 << 10;
    const MIB: u64 = 1 << 20;
    match bytes {
        0..KIB => format!("{bytes} B"),
        KIB..MIB => format!("{} KiB", bytes.div_ceil(KIB)),
        _ => format!("{} MiB", decimal((bytes as f64 * 10.0 / MIB as f64).round() / 10.0)),
    }
}
