//! Verifies a bundle's archive against its manifest, and reads its files.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use ring::digest::{Context, SHA256};
use yarn_error::Error;

use super::files::Files;
use super::manifest::{CHECKSUMS, FORMAT, MANIFEST, Manifest, SUMMARY};
use super::tar_reader::{ArchiveError, for_each_file};
use crate::lock::lock;

/// How much the first pass keeps in memory. The REST replies come first in an archive, and the logs that do not fit
/// are decompressed again when they are needed.
const FIRST_PASS_CACHE_BYTES: u64 = 32 << 20;
const MAX_MANIFEST_BYTES: u64 = 128 << 20;

/// The decompressed files, by path.
type Cache = BTreeMap<String, Arc<Vec<u8>>>;

struct Checksum {
    size: u64,
    sha256: String,
}

pub struct Archive {
    name: String,
    bytes: Cow<'static, [u8]>,
    cache: Mutex<Cache>,
}

impl Archive {
    /// Verifies every file. `name` is the file name that errors show.
    pub fn open(name: &str, bytes: Cow<'static, [u8]>) -> Result<(Self, Manifest), Error> {
        let (cache, checksums) = first_pass(&bytes).map_err(|error| error.into_error(name))?;
        let Some(manifest_json) = cache.get(MANIFEST) else {
            return Err(ArchiveError::NotABundle(format!("it has no {MANIFEST}")).into_error(name));
        };
        check_format(name, manifest_json)?;
        let manifest = verify(manifest_json, &cache, checksums)
            .map_err(|reason| ArchiveError::Damaged(reason).into_error(name))?;
        Ok((Self { name: name.to_owned(), bytes, cache: Mutex::new(cache) }, manifest))
    }
}

impl Files for Archive {
    fn read(&self, path: &str, range: Range<u64>) -> Result<Vec<u8>, Error> {
        self.preload(&[path])?;
        let content = lock(&self.cache).get(path).cloned().unwrap_or_default();
        Ok(content.get(range.start as usize..range.end as usize).unwrap_or_default().to_vec())
    }

    fn preload(&self, paths: &[&str]) -> Result<(), Error> {
        let mut cache = lock(&self.cache);
        let uncached: BTreeSet<_> = paths.iter().copied().filter(|path| !cache.contains_key(*path)).collect();
        if uncached.is_empty() {
            return Ok(());
        }
        let load = |path: &str, size, content: &mut dyn Read| {
            if uncached.contains(path) {
                let mut bytes = Vec::with_capacity(size as usize);
                content.read_to_end(&mut bytes)?;
                cache.insert(path.to_owned(), Arc::new(bytes));
            }
            Ok(())
        };
        for_each_file(&self.bytes, load).map_err(|error| error.into_error(&self.name))
    }
}

/// Computes the checksum of every file, and caches the files that fit.
fn first_pass(archive: &[u8]) -> Result<(Cache, BTreeMap<String, Checksum>), ArchiveError> {
    let mut cache = Cache::new();
    let mut checksums = BTreeMap::new();
    let mut cache_bytes_left = FIRST_PASS_CACHE_BYTES;
    let mut buffer = vec![0; 64 << 10];
    for_each_file(archive, |path, size, content| {
        let is_needed_to_verify = path == MANIFEST || path == CHECKSUMS;
        if is_needed_to_verify && size > MAX_MANIFEST_BYTES {
            return Err(ArchiveError::TooLarge(format!("{path} has more than {} MiB", MAX_MANIFEST_BYTES >> 20)));
        }
        let should_cache = is_needed_to_verify || size <= cache_bytes_left;
        let mut bytes = Vec::new();
        let mut digest = Context::new(&SHA256);
        let mut bytes_read = 0;
        while let count @ 1.. = content.read(&mut buffer)? {
            digest.update(&buffer[..count]);
            if should_cache {
                bytes.extend_from_slice(&buffer[..count]);
            }
            bytes_read += count as u64;
        }
        if bytes_read < size {
            return Err(ArchiveError::truncated());
        }
        if should_cache {
            cache_bytes_left = cache_bytes_left.saturating_sub(size);
            cache.insert(path.to_owned(), Arc::new(bytes));
        }
        let checksum = Checksum { size, sha256: hex::encode(digest.finish()) };
        if checksums.insert(path.to_owned(), checksum).is_some() {
            return Err(ArchiveError::NotABundle(format!("it contains {path} twice")));
        }
        Ok(())
    })?;
    Ok((cache, checksums))
}

/// Checks the format number before anything else, because a later format may change everything else.
fn check_format(name: &str, manifest_json: &[u8]) -> Result<(), Error> {
    #[derive(serde::Deserialize)]
    struct Version {
        format: u64,
    }
    match serde_json::from_slice(manifest_json) {
        Ok(Version { format: FORMAT }) => Ok(()),
        Ok(Version { format }) if format > FORMAT => {
            Err(Error::new(format!("{name} has the newer format {format}; this release reads format {FORMAT}"))
                .help("upgrade these commands, or read the bundle with tar"))
        }
        _ => Err(ArchiveError::NotABundle(format!("its {MANIFEST} was not written by yarn-collect")).into_error(name)),
    }
}

/// Parses the manifest, and checks that the archive has exactly the files that it lists. The error is the reason.
fn verify(manifest_json: &[u8], cache: &Cache, mut actual: BTreeMap<String, Checksum>) -> Result<Manifest, String> {
    let missing = |path: &str| format!("{path} is missing");
    let altered = |path: &str| format!("{path} was altered: its checksum is not the recorded one");

    // The manifest has no checksum for itself or the summary. Those are in SHA256SUMS.
    let checksum_file = String::from_utf8_lossy(cache.get(CHECKSUMS).ok_or_else(|| missing(CHECKSUMS))?);
    actual.remove(CHECKSUMS);
    for path in [MANIFEST, SUMMARY] {
        let checksum = actual.remove(path).ok_or_else(|| missing(path))?;
        let expected_line = format!("{}  {path}", checksum.sha256);
        if !checksum_file.lines().any(|line| line == expected_line) {
            return Err(altered(path));
        }
    }

    let manifest: Manifest = serde_json::from_slice(manifest_json).map_err(|cause| format!("{MANIFEST}: {cause}"))?;
    for file in manifest.files() {
        let checksum = actual.remove(&file.path).ok_or_else(|| missing(&file.path))?;
        if checksum.size != file.bytes || checksum.sha256 != file.sha256 {
            return Err(altered(&file.path));
        }
    }
    if let Some(path) = actual.keys().next() {
        return Err(format!("{path} was added: the manifest does not list it"));
    }
    Ok(manifest)
}
