//! Reads the files of an untrusted tar archive, within size limits. Nothing is written to disk.

use std::cell::Cell;
use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;
use tar::EntryType;
use yarn_error::Error;

pub const MAX_FILE_BYTES: u64 = 512 << 20;
pub const MAX_TOTAL_BYTES: u64 = 2 << 30;
pub const MAX_FILES: usize = 200_000;
pub const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
pub const TAR_BLOCK_BYTES: u64 = 512;
/// The limit for the headers between two files, which the tar crate keeps in memory, and for the final padding.
const MAX_OVERHEAD_BYTES: u64 = 1 << 20;
/// A reason may quote a path from the archive, which can be very long.
const MAX_REASON_CHARS: usize = 300;

/// Why an archive cannot be opened. Each variant has the reason in words.
pub enum ArchiveError {
    NotABundle(String),
    Damaged(String),
    TooLarge(String),
}

impl ArchiveError {
    pub fn truncated() -> Self {
        Self::Damaged("it is truncated".into())
    }

    /// Returns the error for the user. `name` is the archive's file name.
    pub fn into_error(self, name: &str) -> Error {
        let (problem, reason, help) = match self {
            Self::NotABundle(reason) => ("is not a bundle", reason, "give the .tar.gz file that yarn-collect wrote"),
            Self::Damaged(reason) => {
                ("is damaged", reason, "ask for the file as yarn-collect wrote it, copied in binary mode")
            }
            Self::TooLarge(reason) => (
                "is larger than a bundle may be",
                reason,
                "yarn-collect does not write such a file; ask for the original file",
            ),
        };
        let reason: String = reason.chars().take(MAX_REASON_CHARS).collect();
        Error::new(format!("{name} {problem}: {reason}")).help(help)
    }
}

impl From<io::Error> for ArchiveError {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::UnexpectedEof => Self::truncated(),
            io::ErrorKind::FileTooLarge => Self::TooLarge("its headers or its padding are too long".into()),
            _ => Self::Damaged(cause.to_string()),
        }
    }
}

pub fn is_tar_header(block: &[u8]) -> bool {
    block.get(257..262) == Some(b"ustar")
}

/// Calls `visit` with each file's path below the top directory, its size and its content.
pub fn for_each_file(
    bytes: &[u8],
    mut visit: impl FnMut(&str, u64, &mut dyn Read) -> Result<(), ArchiveError>,
) -> Result<(), ArchiveError> {
    // Some browsers decompress a download.
    let mut tar: Box<dyn Read> =
        if bytes.starts_with(GZIP_MAGIC) { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) };
    let mut first_block = Vec::new();
    tar.by_ref().take(TAR_BLOCK_BYTES).read_to_end(&mut first_block)?;
    if !is_tar_header(&first_block) {
        let reason = if bytes.is_empty() { "it is empty" } else { "it is not a tar archive" };
        return Err(ArchiveError::NotABundle(reason.into()));
    }

    let allowance = Cell::new(MAX_OVERHEAD_BYTES);
    let reader = LimitedReader { inner: first_block.chain(tar), allowance: &allowance, total_read: 0 };
    let mut archive = tar::Archive::new(reader);
    let mut total_bytes = 0;
    for (index, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let size = entry.size();
        if size > MAX_FILE_BYTES {
            return Err(ArchiveError::TooLarge(format!("{name} has more than {} MiB", MAX_FILE_BYTES >> 20)));
        }
        total_bytes += size + TAR_BLOCK_BYTES;
        // An archive that was packed again also has an entry for each directory.
        if total_bytes > MAX_TOTAL_BYTES || index >= 2 * MAX_FILES {
            let reason = format!("it contains more than {} GiB or {MAX_FILES} files", MAX_TOTAL_BYTES >> 30);
            return Err(ArchiveError::TooLarge(reason));
        }
        allowance.set(size + MAX_OVERHEAD_BYTES);
        if let Some(path) = file_path(&name, entry.header().entry_type())? {
            visit(&path, size, &mut entry)?;
        }
        io::copy(&mut entry, &mut io::sink())?;
        allowance.set(MAX_OVERHEAD_BYTES);
    }
    // Read to the end, where gzip verifies its own checksum.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(())
}

/// Returns an entry's path below the top directory, or None for an entry that is not a file of the bundle.
fn file_path(name: &str, entry_type: EntryType) -> Result<Option<String>, ArchiveError> {
    let segments: Vec<_> = name.split('/').filter(|segment| !segment.is_empty() && *segment != ".").collect();
    if name.starts_with('/') || segments.contains(&"..") {
        return Err(ArchiveError::NotABundle(format!("its entry {name} points outside the archive")));
    }
    let is_macos_metadata = segments.last().is_some_and(|last| last.starts_with("._") || *last == ".DS_Store");
    match entry_type {
        EntryType::Regular if is_macos_metadata => Ok(None),
        EntryType::Regular if segments.len() > 1 => Ok(Some(segments[1..].join("/"))),
        EntryType::Regular => Ok(Some(segments.join("/"))),
        EntryType::Directory | EntryType::XGlobalHeader => Ok(None),
        _ => Err(ArchiveError::NotABundle(format!("its entry {name} is a link or a special file"))),
    }
}

/// Fails with `FileTooLarge` when more than the allowance, or more than a whole bundle, is read.
struct LimitedReader<'a, R> {
    inner: R,
    /// How many more bytes may be read. The caller sets it for each entry.
    allowance: &'a Cell<u64>,
    total_read: u64,
}

impl<R: Read> Read for LimitedReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.total_read += count as u64;
        if count as u64 > self.allowance.get() || self.total_read > MAX_TOTAL_BYTES + MAX_OVERHEAD_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.allowance.set(self.allowance.get() - count as u64);
        // A tar archive consists of whole blocks.
        if count == 0 && !buffer.is_empty() && !self.total_read.is_multiple_of(TAR_BLOCK_BYTES) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(count)
    }
}
