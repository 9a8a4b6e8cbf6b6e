//! Keeps a cluster's values for a minute, where only this user can read them. The cache may be deleted at any time.

use std::fs::{DirBuilder, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::line::Line;
use super::values::Candidate;

const LIFETIME: Duration = Duration::from_secs(60);
/// These variables select the cluster and the user, together with the flags.
const VARIABLES: [&str; 7] = [
    "YARN_RM",
    "YARN_CONF_DIR",
    "HADOOP_CONF_DIR",
    "HADOOP_HOME",
    "HADOOP_USER_NAME",
    "KRB5CCNAME",
    "YARN_GATEWAY_USER",
];

pub struct Cache(PathBuf);

impl Cache {
    pub fn of(line: &Line) -> Option<Self> {
        let folder = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let base = folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")))?;
        let options = line.common.source();
        let mut key = DefaultHasher::new();
        (line.wanted, format!("{options:?}"), VARIABLES.map(std::env::var_os)).hash(&mut key);
        // A relative path means another file in another directory.
        [options.from, options.conf].map(|path| path?.canonicalize().ok()).hash(&mut key);
        Some(Self(base.join(format!("yarn-tools/{:016x}.json", key.finish()))))
    }

    fn is_fresh(path: &Path) -> bool {
        let Ok(written) = path.metadata().and_then(|file| file.modified()) else { return false };
        written.elapsed().is_ok_and(|age| age < LIFETIME)
    }

    pub fn read(&self) -> Option<Vec<Candidate>> {
        if !Self::is_fresh(&self.0) {
            return None;
        }
        let bytes = std::fs::read(&self.0).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    /// Takes the lock that is held while the values are fetched. If another process has it, waits and returns None.
    pub fn lock(&self) -> std::io::Result<Option<File>> {
        self.folder()?;
        let lock_file = File::options().create(true).append(true).mode(0o600).open(self.0.with_extension("lock"))?;
        lock_file.set_modified(SystemTime::now())?;
        match lock_file.try_lock() {
            Err(TryLockError::WouldBlock) => lock_file.lock_shared().map(|()| None),
            _ => Ok(Some(lock_file)),
        }
    }

    fn folder(&self) -> std::io::Result<&Path> {
        let folder = self.0.parent().unwrap_or(&self.0);
        DirBuilder::new().recursive(true).mode(0o700).create(folder).map(|()| folder)
    }

    /// Stores the values, and deletes the files that have expired.
    pub fn write(&self, candidates: &[Candidate]) -> std::io::Result<()> {
        let folder = self.folder()?;
        let file = tempfile::NamedTempFile::new_in(folder)?;
        serde_json::to_writer(&file, candidates)?;
        file.persist(&self.0)?;
        let mut expired = folder.read_dir()?.flatten().map(|entry| entry.path()).filter(|path| !Self::is_fresh(path));
        expired.try_for_each(std::fs::remove_file)
    }
}
