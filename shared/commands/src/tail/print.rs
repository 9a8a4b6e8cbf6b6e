//! Prints logs once: their last lines in order, or the matches of a search as they are found.

use yarn_client::rest::in_parallel;
use yarn_client::rest::logs::LogFile;
use yarn_logs::streaming::{ContainerLogs, Cursor, LineSink, Start};
use yarn_model::MissingLog;

use super::printer::Printer;
use super::reading::Reading;

/// The last lines of this many containers are fetched at once.
const BATCH_SIZE: usize = 8;

/// Prints one file after the other.
pub fn in_order<'a>(reading: &'a Reading<'a>, printer: &Printer, last_lines: Option<u64>) {
    for batch in reading.containers.chunks(BATCH_SIZE) {
        let containers: Vec<_> = batch.iter().collect();
        let fetched = in_parallel(&containers, |container| {
            let (logs, files) = reading.open(container)?;
            let starts = find_starts(&logs, &files, printer, last_lines);
            Some((logs, files, starts))
        });
        for (logs, files, starts) in fetched.into_iter().flatten() {
            for (file, start) in files.iter().zip(starts) {
                read_file(reading, &logs, file, start, printer.open(&logs, &file.name));
            }
        }
    }
}

/// Also learns the secrets of all files before the first is printed.
fn find_starts(
    logs: &ContainerLogs,
    files: &[LogFile],
    printer: &Printer,
    last_lines: Option<u64>,
) -> Vec<Result<Start, MissingLog>> {
    std::thread::scope(|threads| {
        threads.spawn(|| printer.secrets.learn_launch_script(logs));
        in_parallel(files, |file| {
            let start = Start::find(logs, file, last_lines)?;
            printer.secrets.redaction.learn(start.fetched_bytes());
            Ok(start)
        })
    })
}

/// Reads several containers at once. `open` returns the sink of a file, and `close` gets it back.
pub fn in_any_order<'a, S: LineSink>(
    reading: &'a Reading<'a>,
    last_lines: Option<u64>,
    open: impl Fn(&ContainerLogs, &str) -> S + Sync,
    close: impl Fn(&ContainerLogs, S) + Sync,
) {
    in_parallel(&reading.containers, |container| {
        let Some((logs, files)) = reading.open(container) else { return };
        for file in &files {
            let start = Start::find(&logs, file, last_lines);
            close(&logs, read_file(reading, &logs, file, start, open(&logs, &file.name)));
        }
    });
}

fn read_file<S: LineSink>(
    reading: &Reading,
    logs: &ContainerLogs,
    file: &LogFile,
    start: Result<Start, MissingLog>,
    sink: S,
) -> S {
    let (sink, result) = match start {
        Ok(start) => {
            if start.is_at_first_line(logs, file) {
                reading.check_start(logs, file);
            }
            Cursor::read_once(logs, file, start, sink)
        }
        Err(missing) => (sink, Err(missing)),
    };
    if let Err(missing) = result {
        reading.add_file_failure(missing);
    }
    sink
}
