//! Writes the archive. The file appears under its name only when it is complete.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use flate2::Compression;
use flate2::write::GzEncoder;
use ring::digest::{SHA256, digest};
use yarn_client::Changes;
use yarn_client::bundle::{CHECKSUMS, MANIFEST, MAX_FILE_BYTES, MAX_FILES, MAX_TOTAL_BYTES, Manifest, SUMMARY};
use yarn_error::{Error, Result};

use super::cleanup::Cleanup;
use super::progress::ProgressReporter;
use super::staging::{StagingFile, write_error};

/// An allowance for each file's tar headers and its lines in the manifest.
const OVERHEAD_BYTES_PER_FILE: u64 = 4096;

/// Returns the name of a bundle's top directory, which is also the default name of its file.
pub fn bundle_name(kind: &str, time: SystemTime) -> String {
    let timestamp = humantime::format_rfc3339_seconds(time).to_string().replace(['-', ':'], "");
    format!("yarn-{kind}-{timestamp}")
}

pub fn parent_directory(file: &Path) -> &Path {
    match file.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

/// Returns true if both paths lead to the same file, which does not have to exist.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    let directory = |file| parent_directory(file).canonicalize().ok();
    first.file_name() == second.file_name() && directory(first) == directory(second)
}

/// Checks that the file can be written, before any work is done. [`write_atomically`] checks again.
pub fn check_writable(file: &Path, overwrite: bool) -> Result<()> {
    if file.is_dir() || file.file_name().is_none() {
        return Err(Error::new(format!("{} is a directory", file.display())).help("give the name of a file in it"));
    }
    if file == Path::new("-") {
        return Err(Error::new("a bundle is not written to standard output").help("give a file name"));
    }
    if let Ok(metadata) = file.symlink_metadata() {
        let is_special_file = !metadata.is_file() && !metadata.is_symlink();
        if is_special_file || file.starts_with("/dev") {
            let message = format!("{} is not a regular file", file.display());
            return Err(Error::new(message).help("give the name of a new file"));
        }
        if !overwrite {
            return Err(already_exists_error(file));
        }
    }
    let directory = parent_directory(file);
    tempfile::tempfile_in(directory).map_err(|cause| write_error(directory, &cause))?;
    Ok(())
}

fn already_exists_error(file: &Path) -> Error {
    Error::new(format!("{} exists", file.display())).help("give another name, or pass --force to replace it")
}

/// Writes a file with mode 0600 under a temporary name, and then renames it. Returns its size.
pub fn write_atomically(
    file: &Path,
    overwrite: bool,
    cleanup: &Changes<Cleanup>,
    write: impl FnOnce(&File) -> io::Result<()>,
) -> Result<u64> {
    let to_error = |cause: io::Error| match cause.kind() {
        ErrorKind::AlreadyExists => already_exists_error(file),
        _ => write_error(file, &cause),
    };
    let temporary = {
        let _guard = cleanup.delay_cleanup();
        let temporary =
            tempfile::Builder::new().prefix(".yarn-collect-").tempfile_in(parent_directory(file)).map_err(to_error)?;
        cleanup.record(|cleanup| cleanup.partial_files.push(temporary.path().to_owned()));
        temporary
    };
    write(temporary.as_file()).map_err(to_error)?;
    temporary.as_file().sync_all().map_err(to_error)?;

    // A signal must not remove the file during the rename.
    let _guard = cleanup.delay_cleanup();
    let renamed = if overwrite { temporary.persist(file) } else { temporary.persist_noclobber(file) };
    let written = renamed.map_err(|failure| to_error(failure.error))?;
    Ok(written.metadata().map_err(to_error)?.len())
}

/// Fails if the bundle would be too large for the commands to open.
pub fn check_size(manifest: &Manifest) -> Result<()> {
    let total_bytes: u64 = manifest.files().map(|file| file.bytes + OVERHEAD_BYTES_PER_FILE).sum();
    let has_oversized_file = manifest.files().any(|file| file.bytes > MAX_FILE_BYTES);
    if manifest.items.len() >= MAX_FILES / 2 || total_bytes > MAX_TOTAL_BYTES || has_oversized_file {
        return Err(Error::new("the bundle would be larger than the format allows; none was written")
            .help("lower --max-size and --max-daemon-log, or collect fewer applications"));
    }
    Ok(())
}

/// Writes the gzipped tar archive: first the manifest, the summary and the checksums, and then the items.
pub fn write_archive(
    out: &File,
    manifest: &Manifest,
    summary: &str,
    staging: &StagingFile,
    progress: &dyn ProgressReporter,
) -> io::Result<()> {
    let time = humantime::parse_rfc3339(&manifest.time).unwrap_or(UNIX_EPOCH);
    let top_directory = bundle_name(&manifest.kind, time);
    let mtime = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let mut tar = tar::Builder::new(GzEncoder::new(BufWriter::new(out), Compression::default()));
    let mut append = |path: &str, size: u64, content: &mut dyn Read| {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_size(size);
        header.set_mode(0o600);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(mtime);
        tar.append_data(&mut header, format!("{top_directory}/{path}"), content)
    };

    let manifest_json = serde_json::to_string_pretty(manifest)? + "\n";
    let checksums = checksum_file(manifest, &manifest_json, summary);
    for (path, text) in [(MANIFEST, manifest_json.as_str()), (SUMMARY, summary), (CHECKSUMS, &checksums)] {
        append(path, text.len() as u64, &mut text.as_bytes())?;
    }
    let total_bytes = manifest.files().map(|file| file.bytes).sum();
    let mut written_bytes = 0;
    for file in manifest.files() {
        append(&file.path, file.bytes, &mut staging.reader(file))?;
        written_bytes += file.bytes;
        progress.set_progress(written_bytes, total_bytes);
    }
    tar.into_inner()?.finish()?.flush()
}

/// Returns the text of `SHA256SUMS`, in the format of `sha256sum`.
fn checksum_file(manifest: &Manifest, manifest_json: &str, summary: &str) -> String {
    let mut text = String::new();
    for (path, content) in [(MANIFEST, manifest_json), (SUMMARY, summary)] {
        text += &format!("{}  {path}\n", hex::encode(digest(&SHA256, content.as_bytes())));
    }
    for file in manifest.files() {
        text += &format!("{}  {}\n", file.sha256, file.path);
    }
    text
}
