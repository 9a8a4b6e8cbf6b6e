//! `--save`: writes the selected files, and reports them.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::HumanBytes;
use serde::Serialize;
use yarn_client::lock;
use yarn_client::rest::in_parallel;
use yarn_client::rest::logs::LogFile;
use yarn_collect::ProgressReporter;
use yarn_error::{Error, Result};
use yarn_logs::streaming::ContainerLogs;
use yarn_logs::streaming::save::{self, SaveError};
use yarn_model::{MissingLog, Order};
use yarn_output::console::{Console, Display, Format};
use yarn_output::progress::Progress;
use yarn_output::report::Report;
use yarn_output::screen::{Screen, Tone};
use yarn_output::stream::Stream;
use yarn_output::units::counted;
use yarn_redact::KnownSecrets;

use super::reading::Reading;
use super::record::{LogName, Record, SavedRecord};

struct Download<'a> {
    reading: &'a Reading<'a>,
    logs: &'a ContainerLogs<'a>,
    file: &'a LogFile,
    path: PathBuf,
}

/// Saves the files of all applications. Nothing is written if a file would be overwritten without `overwrite`.
pub fn save_all<'a>(
    readings: &'a [Reading<'a>],
    directory: &Path,
    overwrite: bool,
    display: Display,
) -> Result<Vec<SavedRecord>> {
    let containers: Vec<_> =
        readings.iter().flat_map(|reading| reading.containers.iter().map(move |one| (reading, one))).collect();
    let opened = in_parallel(&containers, |&(reading, container)| Some((reading, reading.open(container)?)));
    let mut downloads = Vec::new();
    for (reading, (logs, files)) in opened.iter().flatten() {
        for file in files {
            downloads.push(Download {
                reading,
                logs,
                file,
                path: save::path_of(directory, logs.container, &file.name),
            });
        }
    }
    if downloads.is_empty() {
        return Ok(Vec::new());
    }
    if !overwrite {
        refuse_existing_files(&downloads)?;
    }
    save::create_directory(directory).map_err(|cause| write_error(directory, &cause))?;

    let progress = Progress::new(display, false);
    let total: u64 = downloads.iter().fold(0, |sum, download| sum.saturating_add(download.file.size));
    progress.start_step(&format!("{} in {}", HumanBytes(total), counted(downloads.len(), "file")));
    let written = AtomicU64::new(0);
    let on_progress = |bytes| progress.set_progress(written.fetch_add(bytes, Ordering::Relaxed) + bytes, total);
    let results = Mutex::new(Ok(Vec::new()));
    in_parallel(downloads, |download| {
        // After a full disk, the other files would fail in the same way.
        if lock(&results).is_err() {
            return;
        }
        let result = download.save(overwrite, &on_progress);
        match (&mut *lock(&results), result) {
            (Ok(records), Ok(record)) => records.extend(record),
            (results @ Ok(_), Err(error)) => *results = Err(error),
            (Err(_), _) => {}
        }
    });
    progress.finish();
    let mut records: Vec<SavedRecord> = std::mem::replace(&mut *lock(&results), Ok(Vec::new()))?;
    records.order_by(|one, other| one.path.cmp(&other.path));
    Ok(records)
}

fn refuse_existing_files(downloads: &[Download]) -> Result<()> {
    let existing: Vec<_> = downloads.iter().filter(|download| download.path.symlink_metadata().is_ok()).collect();
    let Some(first) = existing.first() else { return Ok(()) };
    let others = match existing.len() - 1 {
        0 => String::new(),
        count => format!(" and {}", counted(count, "other file")),
    };
    Err(Error::new(format!("--save would overwrite {}{others}, so nothing was written", first.path.display()))
        .help("give another directory, or pass --force"))
}

fn write_error(path: &Path, cause: &std::io::Error) -> Error {
    Error::new(format!("cannot write {}: {cause}", path.display()))
        .help("check the directory's permissions and free space; the files that were saved before this are complete")
}

impl Download<'_> {
    /// Returns `None` if the file could not be read.
    fn save(&self, overwrite: bool, on_progress: &dyn Fn(u64)) -> Result<Option<SavedRecord>> {
        let Self { reading, logs, file, path } = self;
        let id = logs.container.id;
        let saved = match save::save_file(logs, file, path, overwrite, on_progress) {
            Ok(saved) => saved,
            Err(SaveError::Read(missing)) => {
                reading.add_file_failure(missing);
                return Ok(None);
            }
            Err(SaveError::Write(cause)) if cause.kind() == std::io::ErrorKind::InvalidFilename => {
                let message = format!("{} of {id} was not saved, because its name is too long.", file.name);
                reading.add_file_failure(MissingLog::of_file(id, &file.name, message));
                return Ok(None);
            }
            Err(SaveError::Write(cause)) => return Err(write_error(path, &cause)),
        };
        reading.check_start(logs, file);
        if !saved.is_exact {
            let message = format!(
                "{} of {id} has bytes that are not UTF-8. The log server offers only a web page, which has replaced \
                 them. 'yarn logs' can read the original.",
                file.name
            );
            reading.add_failure(MissingLog::of_file(id, &file.name, message));
        }
        Ok(Some(SavedRecord {
            log: LogName::new(logs.container, &file.name),
            path: path.display().to_string(),
            bytes: saved.bytes,
            complete: saved.is_exact && logs.first_offset(file) == 0,
        }))
    }
}

#[derive(Serialize)]
pub struct SaveReport<'a> {
    pub files: Vec<SavedRecord>,
    pub directory: &'a Path,
    pub is_from_bundle: bool,
}

impl SaveReport<'_> {
    pub fn print(self, display: Display, stream: &Stream) -> Result<()> {
        let console = Console::new(display);
        if !matches!(display.format, Format::Table) {
            console.note(Tone::Doubt, self.about_secrets());
        }
        if !matches!(display.format, Format::Json) {
            return console.answer(&self);
        }
        let redaction = display.redaction(&KnownSecrets::default());
        let mut batch = String::new();
        for file in self.files {
            stream.push_json(&mut batch, &Record::Saved(&SavedRecord { log: file.log.redacted(&redaction), ..file }));
        }
        stream.write(&batch);
        Ok(())
    }

    fn about_secrets(&self) -> &'static str {
        if self.is_from_bundle {
            "The files are as the bundle has them. They were not redacted again; yarn-collect removed the secrets."
        } else {
            "The files are not redacted, and may contain secrets. Only you can read them."
        }
    }
}

impl Report for SaveReport<'_> {
    fn draw(&self, screen: &mut Screen) {
        let bytes = HumanBytes(self.files.iter().map(|file| file.bytes).sum());
        let mut containers: Vec<_> = self.files.iter().map(|file| &file.log.container).collect();
        containers.dedup();
        let text = format!(
            "Saved {} ({bytes}) of {} as {}.",
            counted(self.files.len(), "file"),
            counted(containers.len(), "container"),
            self.directory.join("HOST/CONTAINER/FILE").display()
        );
        screen.paragraph(Tone::Good, &text);
        screen.paragraph(Tone::Plain, self.about_secrets());
    }

    fn tsv(&self) -> Vec<Vec<String>> {
        let row = |cells: &[&str]| cells.iter().map(|&cell| cell.to_owned()).collect();
        let mut rows = vec![row(&[&LogName::TSV[..], &["path", "bytes", "complete"]].concat())];
        for file in &self.files {
            let cells = [file.path.as_str(), &file.bytes.to_string(), &file.complete.to_string()];
            rows.push(row(&[&file.log.cells()[..], &cells].concat()));
        }
        rows
    }
}
