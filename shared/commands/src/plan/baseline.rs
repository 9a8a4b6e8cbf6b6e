//! Reads what the cluster runs now, without mistaking the planned file for it.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use yarn_client::rest::{self, RawSettings};
use yarn_client::{LocalFile, Source, WithReplacedFiles};
use yarn_config::check;
use yarn_error::{Error, Result};
use yarn_model::Snapshot;

use super::flags::PlanFlags;
use super::new_file::read_before;
use crate::steps::running_file::running_file;
use crate::steps::snapshot::with_inferred_settings;

pub struct Baseline {
    pub snapshot: Snapshot,
    pub settings: RawSettings,
    /// The text of every setting in the running file or the store. It is `None` if neither could be read.
    pub written: Option<BTreeMap<String, String>>,
}

pub fn fetch(flags: &PlanFlags, source: &dyn Source) -> Result<Baseline> {
    let before = match &flags.before {
        Some(path) => Some((path.display().to_string(), read_before(path)?)),
        None => None,
    };
    let is_planned = |path: &str| flags.file.as_deref().is_some_and(|file| is_same_file(file, Path::new(path)));
    let local_file = |name: &str| {
        if name.ends_with(".json") {
            return source.local_file(name);
        }
        if let Some((path, root)) = before.clone() {
            return Ok(LocalFile::Xml { path, root });
        }
        Ok(match source.local_file(name) {
            Ok(LocalFile::Xml { path, .. }) if is_planned(&path) && !source.is_bundle() => LocalFile::Absent,
            Ok(file) => file,
            // It may be the planned file, which gets its own verdict.
            Err(error) => {
                LocalFile::Unusable { path: name.to_owned(), reason: format!("has a fault: {}", error.message) }
            }
        })
    };
    let source = WithReplacedFiles { inner: source, local_file: &local_file };
    let (snapshot, settings) = rest::fetch_snapshot_and_settings(&source)?;
    let snapshot = with_inferred_settings(&flags.common, snapshot);
    let written = match (&settings.store, running_file(&source, &snapshot, &settings)) {
        (Some(store), _) => Some(check::store_settings_by_name(store)),
        (None, Some(root)) => Some(check::settings_by_name(&root, &settings.site.properties)),
        (None, None) => None,
    };
    Ok(Baseline { snapshot, settings, written })
}

/// Fails if `--before` is the planned file under any name.
pub fn require_two_files(flags: &PlanFlags) -> Result<()> {
    match (&flags.file, &flags.before) {
        (Some(file), Some(before)) if is_same_file(file, before) => {
            Err(Error::new("--before is the planned file itself")
                .help("give a copy from before the edit, or leave --before out"))
        }
        _ => Ok(()),
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
    identity(one).is_some_and(|one| Some(one) == identity(other))
}
