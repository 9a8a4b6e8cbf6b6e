//! Keeps a bundle's items in a temporary file until the archive is written.
//!
//! The file has no name, so it disappears however the process ends.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ring::digest::{Context, SHA256};
use yarn_client::bundle::{Files, Item, StoredFile, key};
use yarn_client::lock;
use yarn_error::{Error, Result};

use super::document;

pub struct StagingFile {
    file: File,
    /// The directory of the file, for error messages.
    directory: PathBuf,
    index: Mutex<Index>,
}

#[derive(Default)]
struct Index {
    items: Vec<Item>,
    /// Where each item's content starts in the file, by its path in the bundle.
    offsets: BTreeMap<String, u64>,
    /// Where the next item's content starts.
    end: u64,
}

impl Index {
    /// Returns `path`, or `path~2`, `path~3` and so on if another item already has it.
    fn unused_path(&self, path: &str) -> String {
        let mut candidate = path.to_owned();
        let mut number = 1;
        while self.offsets.contains_key(&candidate) {
            number += 1;
            candidate = format!("{path}~{number}");
        }
        candidate
    }
}

impl StagingFile {
    /// Creates the file in the bundle's directory, because the system's temporary directory may be in memory.
    pub fn new(directory: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(directory).map_err(|cause| write_error(directory, &cause))?;
        Ok(Self { file, directory: directory.to_owned(), index: Mutex::default() })
    }

    /// Adds an item that has no content, such as a failed request.
    pub fn add_without_file(&self, item: Item) {
        lock(&self.index).items.push(Item { file: None, ..item });
    }

    pub fn add(&self, item: Item, content: &[u8]) -> Result<()> {
        self.add_chunks(item, std::iter::once(Ok(content)))
    }

    /// Adds an item whose content arrives in chunks. It returns an error only if the file cannot be written.
    ///
    /// If a chunk cannot be read, the item is marked as failed and keeps the earlier chunks.
    pub fn add_chunks(&self, mut item: Item, chunks: impl Iterator<Item = Result<impl AsRef<[u8]>>>) -> Result<()> {
        let mut index = lock(&self.index);
        let start = index.end;
        let mut size = 0;
        let mut digest = Context::new(&SHA256);
        let mut extension = "txt";
        for chunk in chunks {
            let chunk = match &chunk {
                Ok(chunk) => chunk.as_ref(),
                Err(error) => {
                    item = item.failed(error);
                    break;
                }
            };
            if size == 0 {
                extension = reply_extension(chunk);
            }
            self.file.write_all_at(chunk, start + size).map_err(|cause| write_error(&self.directory, &cause))?;
            digest.update(chunk);
            size += chunk.len() as u64;
        }
        if size > 0 || item.error.is_none() {
            let path = index.unused_path(&key::path(&item.key, extension));
            index.offsets.insert(path.clone(), start);
            index.end += size;
            item.file = Some(StoredFile { path, bytes: size, sha256: hex::encode(digest.finish()) });
        }
        index.items.push(item);
        Ok(())
    }

    /// Returns the items in the order of the archive. Replies come before logs, so that a reader gets them quickly.
    pub fn items(&self) -> Vec<Item> {
        let mut items = lock(&self.index).items.clone();
        items.sort_by_cached_key(|item| (key::is_text(&item.key), item.key.clone()));
        items
    }

    pub fn reader(&self, stored: &StoredFile) -> impl Read + use<'_> {
        let offset = lock(&self.index).offsets[&stored.path];
        OffsetReader { file: &self.file, offset }.take(stored.bytes)
    }

    pub fn read_all(&self, stored: &StoredFile) -> Result<Vec<u8>> {
        self.read(&stored.path, 0..stored.bytes)
    }
}

impl Files for StagingFile {
    fn read(&self, path: &str, range: Range<u64>) -> Result<Vec<u8>> {
        let offset = lock(&self.index).offsets[path] + range.start;
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.file.read_exact_at(&mut bytes, offset).map_err(|cause| write_error(&self.directory, &cause))?;
        Ok(bytes)
    }
}

/// Reads a shared file without moving the file's own position.
struct OffsetReader<'a> {
    file: &'a File,
    offset: u64,
}

impl Read for OffsetReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}

fn reply_extension(reply: &[u8]) -> &'static str {
    match reply.trim_ascii_start().first() {
        Some(b'<') if document::is_html(reply) => "html",
        Some(b'<') => "xml",
        _ => "json",
    }
}

/// Returns the error for a file or directory that cannot be written.
pub fn write_error(path: &Path, cause: &io::Error) -> Error {
    let help = match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            "free some disk space, lower --max-size, or point --file at another disk"
        }
        _ => "point --file at a directory that you can write to",
    };
    Error::new(format!("cannot write to {}: {cause}; no bundle was written", path.display())).help(help)
}
