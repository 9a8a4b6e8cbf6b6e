//! Access to the files of a bundle, whether they are in an archive or are still being collected.

use std::ops::Range;

use yarn_error::Result;

pub trait Files: Send + Sync {
    /// Reads a range of the file with this path in the manifest.
    fn read(&self, path: &str, range: Range<u64>) -> Result<Vec<u8>>;

    /// Loads files that will be read next. An archive can load several files in one pass.
    fn preload(&self, _paths: &[&str]) -> Result<()> {
        Ok(())
    }
}
