//! Writes container logs to `DIR/HOST/CONTAINER/FILE`, readable by the user alone.

use std::fs::DirBuilder;
use std::io::{self, ErrorKind, Write};
use std::ops::ControlFlow;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use yarn_client::rest::logs::{LogFile, Transfer};
use yarn_model::MissingLog;
use yarn_model::history::Container;

use super::files::ContainerLogs;

const UNKNOWN_HOST: &str = "unknown-host";
const DIRECTORY_MODE: u32 = 0o700;

pub struct Saved {
    pub bytes: u64,
    /// False if a web page has replaced bytes that are not UTF-8.
    pub is_exact: bool,
}

pub enum SaveError {
    Read(MissingLog),
    Write(io::Error),
}

impl From<io::Error> for SaveError {
    fn from(cause: io::Error) -> Self {
        Self::Write(cause)
    }
}

/// Returns the path of a log file below the directory.
pub fn path_of(directory: &Path, container: &Container, name: &str) -> PathBuf {
    let host = container.host.as_deref().unwrap_or(UNKNOWN_HOST);
    directory.join(path_component(host)).join(container.id.to_string()).join(path_component(name))
}

/// Returns a name that is one component of a path. Different names stay different.
fn path_component(name: &str) -> String {
    const UNSAFE: &AsciiSet = &CONTROLS.add(b'/').add(b'\\').add(b'%');
    if name.is_empty() {
        return "%".to_owned();
    }
    if name == "." || name == ".." {
        return name.replace('.', "%2E");
    }
    let mut component = String::new();
    for character in name.chars() {
        if character.is_alphanumeric() {
            component.push(character);
        } else {
            component.extend(utf8_percent_encode(character.encode_utf8(&mut [0; 4]), UNSAFE));
        }
    }
    component
}

/// Downloads a file to a path from [`path_of`]. The file gets its name only when it is complete.
///
/// `on_progress` gets the length of each part that was written.
pub fn save_file(
    logs: &ContainerLogs,
    file: &LogFile,
    path: &Path,
    overwrite: bool,
    on_progress: &dyn Fn(u64),
) -> Result<Saved, SaveError> {
    let container_directory = path.parent().unwrap_or(path);
    create_private_directory(container_directory.parent().unwrap_or(path))?;
    create_private_directory(container_directory)?;
    // A temporary file is readable by its owner alone.
    let mut partial = tempfile::Builder::new().prefix(".partial-").tempfile_in(container_directory)?;

    let mut bytes = 0;
    let mut write_result = Ok(());
    let mut write = |chunk: &[u8]| {
        write_result = partial.write_all(chunk);
        bytes += chunk.len() as u64;
        on_progress(chunk.len() as u64);
        if write_result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let mut transfer = Transfer::new(logs.first_offset(file), &mut write);
    if file.size > 0 {
        logs.read(file, &mut transfer).map_err(SaveError::Read)?;
    }
    let is_exact = transfer.is_exact();
    write_result?;
    let persisted = if overwrite { partial.persist(path) } else { partial.persist_noclobber(path) };
    persisted.map_err(|failure| failure.error)?;
    Ok(Saved { bytes, is_exact })
}

/// Creates the directory of `--save`. One that exists keeps its permissions.
pub fn create_directory(directory: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(DIRECTORY_MODE).create(directory)
}

/// A symbolic link is refused, because it could lead out of the directory of `--save`.
fn create_private_directory(path: &Path) -> io::Result<()> {
    match DirBuilder::new().mode(DIRECTORY_MODE).create(path) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists && path.symlink_metadata()?.is_dir() => Ok(()),
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
            Err(io::Error::other(format!("{} is a file or a symbolic link, and not a directory", path.display())))
        }
        result => result,
    }
}

#[cfg(test)]
mod tests {
    use std::path::{Component, Path};

    use proptest::prelude::*;

    use super::path_component;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(512))]

        #[test]
        fn a_name_is_one_component_and_collides_with_no_other(one in "[./%2E\\\\\0\né\u{202e}]{0,4}", other in "[./%2E]{0,4}") {
            let component = path_component(&one);
            let parts: Vec<_> = Path::new(&component).components().collect();
            prop_assert!(matches!(parts[..], [Component::Normal(_)]), "{component}");
            prop_assert!(!component.contains(['/', '\0', '\n', '\u{202e}']), "{:?}", component);
            prop_assert_eq!(component == path_component(&other), one == other);
        }
    }
}
