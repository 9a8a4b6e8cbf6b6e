//! Reads a bundle that `yarn-collect` wrote. docs/bundle.md describes the format.

mod archive;
mod files;
pub mod key;
mod manifest;
mod replay;
mod tar_reader;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use archive::Archive;
pub use files::Files;
pub use manifest::{
    CHECKSUMS, FORMAT, Finding, Item, MANIFEST, Manifest, Outcome, SUMMARY, StoredCaller, StoredError, StoredFile,
};
pub use replay::Bundle;
use tar_reader::{ArchiveError, GZIP_MAGIC, TAR_BLOCK_BYTES, is_tar_header};
pub use tar_reader::{MAX_FILE_BYTES, MAX_FILES, MAX_TOTAL_BYTES};
use yarn_error::{Error, Result};

use super::options::Options;
use super::source::Source;

/// The bundle behind `--demo`, with as much of its logs as a command reads, so that its binary carries no more.
/// `tests/cluster/lab.py demo` creates the files.
#[derive(Clone, Copy)]
pub struct Demo(&'static [u8]);

impl Demo {
    pub const WITHOUT_LOGS: Self = Self(include_bytes!("demo-without-logs.tar.gz"));
    pub const WITH_CONTAINER_LOGS: Self = Self(include_bytes!("demo-with-container-logs.tar.gz"));
    pub const WHOLE: Self = Self(include_bytes!("demo.tar.gz"));

    pub fn open(self) -> Result<Bundle> {
        let mut bundle = from_bytes("the built-in demo", Cow::Borrowed(self.0))?;
        bundle.set_origin("the demo cluster");
        Ok(bundle)
    }
}

/// The bundle behind `yarn-size --demo`, whose jobs were measured. `tests/cluster/sizing/record.py` creates it.
const USAGE_DEMO: &[u8] = include_bytes!("demo-usage.tar.gz");

/// Opens the demo or the bundle of `--from`.
pub fn open(options: &Options, demo: Demo) -> Result<Box<dyn Source>> {
    let mut bundle = match &options.from {
        Some(path) if !options.demo => read(path)?,
        _ => demo.open()?,
    };
    if let Some(user) = &options.user {
        bundle.set_user(user);
    }
    Ok(Box::new(bundle))
}

pub fn usage_demo() -> Result<Bundle> {
    let mut bundle = from_bytes("the built-in demo", Cow::Borrowed(USAGE_DEMO))?;
    bundle.set_origin("the demo cluster of yarn-size");
    Ok(bundle)
}

pub fn read(path: &Path) -> Result<Bundle> {
    let name = path.display().to_string();
    if path.is_dir() {
        return Err(ArchiveError::NotABundle("it is a directory".into()).into_error(&name));
    }
    let bytes = read_archive_file(path).map_err(|cause| {
        Error::new(format!("cannot read {name}: {cause}")).help("give the .tar.gz file that yarn-collect wrote")
    })?;
    from_bytes(&name, Cow::Owned(bytes))
}

/// Reads a gzip or tar file. Of any other file it reads only the start, because a device or pipe may never end.
fn read_archive_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(TAR_BLOCK_BYTES).read_to_end(&mut bytes)?;
    if bytes.starts_with(GZIP_MAGIC) || is_tar_header(&bytes) {
        file.take(MAX_TOTAL_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn from_bytes(name: &str, bytes: Cow<'static, [u8]>) -> Result<Bundle> {
    let (archive, manifest) = Archive::open(name, bytes)?;
    Bundle::new(manifest, Arc::new(archive)).map_err(|error| ArchiveError::Damaged(error.message).into_error(name))
}
