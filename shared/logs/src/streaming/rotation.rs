//! Follows one file name across rotations, which rename `syslog` to `syslog.1`, and that to `syslog.2`.
//!
//! A rotation may happen between any two requests. The cursor therefore recognises its file by content, not by name.

use std::cmp::Reverse;

use yarn_client::rest::logs::LogFile;
use yarn_model::{MissingLog, Order};

use super::cursor::{Advance, Cursor};
use super::file_names::split_rotated;
use super::files::ContainerLogs;
use super::lines::LineSink;

/// This much of the next file is read before the cursor moves there.
const HEAD_BYTES: usize = 256;
/// A search may miss a file that is being renamed, so it is repeated before the file counts as gone.
const SEARCHES: usize = 2;

/// Reads what was written under a name since the last call. Returns whether there was anything.
///
/// `report_gap` gets a sentence for each place where lines may be missing.
pub fn catch_up<S: LineSink>(
    cursor: &mut Cursor<S>,
    logs: &ContainerLogs,
    name: &str,
    report_gap: &dyn Fn(String),
) -> Result<bool, MissingLog> {
    let id = logs.container.id;
    let files = oldest_first(logs, name);
    let Some(newest) = files.last() else { return Ok(false) };
    if cursor.offset() == 0 && files.len() > 1 {
        report_gap(format!("{name} of {id} was rotated before it was read. Its oldest lines may have been deleted."));
        return read_on(cursor, logs, &files).map(|()| true);
    }
    // Where files are rotated, one of the same size may be a new one.
    if files.len() == 1 && newest.size == cursor.offset() {
        return Ok(false);
    }
    if newest.size >= cursor.offset() {
        match cursor.advance(logs, newest)? {
            Advance::NothingNew => return Ok(false),
            Advance::Read => return Ok(true),
            Advance::OtherFile => {}
        }
    }

    for _ in 0..SEARCHES {
        let logs = &logs.of.open(logs.container)?;
        let files = oldest_first(logs, name);
        for (position, file) in files.iter().enumerate().rev() {
            if cursor.is_in(logs, file)? {
                let old_offset = cursor.offset();
                read_on(cursor, logs, &files[position..])?;
                return Ok(cursor.offset() != old_offset);
            }
        }
    }
    cursor.finish(logs);
    report_gap(format!(
        "{name} of {id} was rotated or truncated, and the file that was being read is gone. Lines may be missing here."
    ));
    // A file is deleted when it is the oldest, so all others are unread. Without a check, some might be repeated.
    let first_unread = if cursor.can_recognise_file() { 0 } else { files.len() - 1 };
    cursor.restart(logs, &[]);
    read_on(cursor, logs, &files[first_unread..]).map(|()| true)
}

/// Returns the rotated files of a name that are not empty, and then the current file.
fn oldest_first<'a>(logs: &'a ContainerLogs, name: &str) -> Vec<&'a LogFile> {
    let number = |file: &LogFile| split_rotated(&file.name).filter(|(of, _)| *of == name).map(|(_, number)| number);
    let mut files: Vec<_> = logs.files().iter().filter(|file| file.size > 0 && number(file).is_some()).collect();
    files.order_by_key(|file| Reverse(number(file)));
    files.extend(logs.file(name));
    files
}

/// Reads the rest of the first file, and then the others. After another rotation it stops, and the next call continues.
fn read_on<S: LineSink>(cursor: &mut Cursor<S>, logs: &ContainerLogs, files: &[&LogFile]) -> Result<(), MissingLog> {
    for (position, file) in files.iter().enumerate() {
        if cursor.advance(logs, file)? == Advance::OtherFile {
            break;
        }
        let Some(next) = files.get(position + 1) else { break };
        let head = logs.read_part(next, 0, HEAD_BYTES)?;
        // The oldest file is renamed first. If this one still has its name, the head is that of its successor.
        if head.is_empty() || (cursor.can_recognise_file() && !cursor.is_in(logs, file)?) {
            break;
        }
        cursor.restart(logs, &head);
    }
    Ok(())
}
