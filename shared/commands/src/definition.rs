//! What each command says about itself, for completion, man pages, the launcher's plugin and the packages.

use yarn_client::Demo;

/// The values from the cluster or the catalogue that a shell can complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Completion {
    Queues,
    LeafQueues,
    Labels,
    WaitingApps,
    FailedApps,
    RecentApps,
    CatalogueIds,
}

pub struct Definition {
    /// The name of the binary, such as `yarn-fit`.
    pub name: &'static str,
    /// One line for the usage message of Hadoop's `yarn` launcher.
    pub summary: &'static str,
    pub flags: fn() -> clap::Command,
    /// What completes an argument that follows no flag.
    pub arguments: Option<Completion>,
    /// What completes the value of `--queue`.
    pub queues: Completion,
    /// Whether an argument may be a file.
    pub takes_files: bool,
    pub demo: Demo,
    /// Arguments with which it exits 0 under `--demo`. The packages are checked with them.
    pub demo_arguments: &'static str,
    pub files: GeneratedFiles,
}

/// These are built into the binary, so that `--generate` can print them.
pub struct GeneratedFiles {
    pub bash: &'static str,
    pub zsh: &'static str,
    pub fish: &'static str,
    pub man: &'static str,
}

/// Includes the completion scripts and the man page of the command with this name.
macro_rules! generated_files {
    ($name:literal) => {
        $crate::definition::GeneratedFiles {
            bash: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../completions/bash/", $name)),
            zsh: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../completions/zsh/_", $name)),
            fish: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../completions/fish/", $name, ".fish")),
            man: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../man/", $name, ".1")),
        }
    };
}
pub(crate) use generated_files;
