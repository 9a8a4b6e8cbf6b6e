//! What a collection needs from the commands, which this folder may not import.

use yarn_client::Source;
use yarn_client::bundle::{Finding, Manifest};
use yarn_model::AppId;
use yarn_redact::anonymize::Replacement;

use super::plan::{DiagnosticCommand, Plan};

pub trait CommandRunner {
    /// Runs a command against a source without printing anything, and returns its answer.
    fn run(&self, command: DiagnosticCommand, apps: &[AppId], source: &dyn Source) -> Finding;

    /// Sends the requests with which `yarn-size` measures these applications. Its answer is not part of the summary.
    fn request_usage(&self, apps: &[AppId], plan: &Plan, source: &dyn Source);

    /// Returns the text of `summary.txt`.
    fn summary(&self, manifest: &Manifest) -> String;

    /// Returns the text of the file for `--names-file`.
    fn names_table(&self, replacements: &[Replacement]) -> String;
}
