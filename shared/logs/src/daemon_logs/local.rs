//! A ResourceManager's log in a local file, or on standard input.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use yarn_error::{Error, Result};
use yarn_model::AppId;
use yarn_rmlog::{Content, HOUR, Header, LogTime, MINUTE};
use yarn_text_input::TextInput;

use super::index;
use super::seek::Seeker;
use super::zone::{Zone, ZoneBasis};

/// This many bytes at the start of a file are used to detect its content and its time zone.
const SAMPLE_SIZE: u64 = 1 << 20;
/// This much of a pipe may be kept in memory, to see in which of two equal hours it starts.
const MAX_READ_AHEAD: usize = 16 << 20;
/// Threads write their entries a little out of order.
const MAX_OUT_OF_ORDER: i64 = MINUTE;

pub struct LocalLog {
    pub name: String,
    pub content: Content,
    /// The time of the first entry.
    pub first: Option<LogTime>,
    pub zone: Zone,
    access: Access,
}

enum Access {
    /// A plain file, in which a time can be found by bisection.
    Seekable(PathBuf),
    /// A file that must be read from its start. It is not kept open, because a rotated log may have thousands.
    Sequential(PathBuf),
    /// A pipe, which cannot be opened again.
    Stream(TextInput<'static>),
}

/// Returns the ResourceManager's log files in a directory. Any other path is returned as it is.
pub fn log_files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if path == Path::new("-") || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path).map_err(|cause| read_error(path, &cause))?;
    let names: Vec<_> = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    let mut files = Vec::new();
    for log in index::rotated_logs(&names, "resourcemanager") {
        files.extend(log.compressed.iter().chain(&log.plain).map(|name| path.join(name)));
    }
    if files.is_empty() {
        return Err(Error::new(format!("no file in {} is named like a ResourceManager's log", path.display()))
            .help("pass the log files instead of their directory"));
    }
    Ok(files)
}

fn read_error(path: &Path, cause: &io::Error) -> Error {
    let name = path.display().to_string();
    let help = match cause.kind() {
        ErrorKind::NotFound if AppId::find_all(&name).next().is_some() => {
            format!("for the timeline of that application, pass --app {name}")
        }
        ErrorKind::NotFound if name.contains("://") => format!("to read that ResourceManager's log, pass --rm {name}"),
        ErrorKind::PermissionDenied => "pipe it in from a user who may read it: sudo cat FILE | yarn-schedlog -".into(),
        _ => "check the path, or pass no file to read the log over HTTP".into(),
    };
    Error::new(format!("cannot read {name}: {cause}")).help(help)
}

fn open_file(path: &Path) -> Result<File> {
    File::open(path).map_err(|cause| read_error(path, &cause))
}

impl LocalLog {
    /// Reads the start of the file. It is an error if that is clearly not a ResourceManager's log.
    pub fn open(path: &Path) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".to_owned() } else { path.display().to_string() };
        let is_regular_file = !is_stdin && path.is_file();
        let raw: Box<dyn Read> = if is_stdin { Box::new(io::stdin()) } else { Box::new(open_file(path)?) };
        let mut text = yarn_text_input::open(raw, &name)?;
        let head = text.peek(SAMPLE_SIZE as usize).map_err(|cause| read_error(path, &cause))?;
        let (content, first) = yarn_rmlog::detect_content(&head);
        if !matches!(content, Content::ResourceManager | Content::Unclear(_)) {
            return Err(wrong_content_error(&name, content));
        }

        let mut headers = head.split(|&byte| byte == b'\n').filter_map(Header::parse);
        let access = if !is_regular_file {
            Access::Stream(text)
        } else if text.is_verbatim() && headers.any(|header| !header.is_prefixed) {
            Access::Seekable(path.to_owned())
        } else {
            Access::Sequential(path.to_owned())
        };

        let mut zone = Zone::from_log_text(&head);
        if zone.basis == ZoneBasis::Host && matches!(access, Access::Seekable(_)) {
            let file = open_file(path)?;
            let seeker = seeker(&file, path)?;
            let tail = (seeker.read)(seeker.size.saturating_sub(SAMPLE_SIZE), SAMPLE_SIZE)?;
            zone = Zone::from_log_text(&tail);
        }
        Ok(Self { name, content, first, zone, access })
    }

    /// Returns the UTC time of the first entry. If its local time occurs twice, the file is read up to that hour's end.
    pub fn start_in_utc(&mut self, zone: &Zone) -> Option<LogTime> {
        if let Access::Seekable(path) | Access::Sequential(path) = &self.access
            && let Ok(modified) = fs::metadata(path).and_then(|file| file.modified())
            && LogTime::from_utc(modified) < zone.to_utc(self.first?) + HOUR
        {
            // It was last written before the second occurrence could have begun.
            return Some(zone.to_utc(self.first?));
        }
        let first = self.first?;
        let later_times = std::iter::once_with(|| {
            let text: Box<dyn Read> = match &mut self.access {
                Access::Stream(text) => Box::new(io::Cursor::new(text.peek(MAX_READ_AHEAD).ok()?)),
                Access::Seekable(path) | Access::Sequential(path) => {
                    Box::new(yarn_text_input::open(File::open(path).ok()?, &self.name).ok()?)
                }
            };
            let lines = BufReader::new(text).split(b'\n').map_while(io::Result::ok);
            Some(lines.filter_map(|line| Some(Header::parse_alone(&line)?.time)))
        });
        yarn_rmlog::start_in_utc(&zone.rules, [first].into_iter().chain(later_times.flatten().flatten()))
    }

    /// Returns a reader for the entries of the interval. It may include other entries too.
    pub fn reader(self, since: Option<LogTime>, until: Option<LogTime>) -> Result<TextInput<'static>> {
        match self.access {
            Access::Stream(text) => Ok(text),
            Access::Sequential(path) => yarn_text_input::open(open_file(&path)?, &self.name),
            Access::Seekable(path) => {
                let mut file = open_file(&path)?;
                let range = range_to_read(&seeker(&file, &path)?, since, until)?;
                file.seek(SeekFrom::Start(range.start)).map_err(|cause| read_error(&path, &cause))?;
                Ok(TextInput::plain(file.take(range.end - range.start)))
            }
        }
    }
}

fn seeker<'a>(file: &'a File, path: &'a Path) -> Result<Seeker<'a>> {
    let size = file.metadata().map_err(|cause| read_error(path, &cause))?.len();
    let read = move |start: u64, length: u64| {
        let mut bytes = vec![0; length.min(size.saturating_sub(start)) as usize];
        file.read_exact_at(&mut bytes, start).map_err(|cause| read_error(path, &cause))?;
        Ok(bytes)
    };
    Ok(Seeker { size, read: Box::new(read) })
}

/// Returns the byte range of the interval, or that of the whole file if bisection cannot be trusted.
fn range_to_read(seeker: &Seeker, since: Option<LogTime>, until: Option<LogTime>) -> Result<Range<u64>> {
    let has_interval = since.is_some() || until.is_some();
    if !has_interval || seeker.size <= SAMPLE_SIZE || !is_in_time_order(seeker)? {
        return Ok(0..seeker.size);
    }
    seeker.between(since.map(|time| time - MAX_OUT_OF_ORDER), until.map(|time| time + MAX_OUT_OF_ORDER))
}

/// Samples the file. Returns false if it was joined from parts in the wrong order, or has a long part without times.
fn is_in_time_order(seeker: &Seeker) -> Result<bool> {
    const SAMPLES: u64 = 64;
    let mut times = Vec::new();
    for sample in 0..=SAMPLES {
        let Some(time) = seeker.time_near(seeker.size / SAMPLES * sample)? else { return Ok(false) };
        times.push(time);
    }
    Ok(times.is_sorted_by(|&earlier, &later| earlier <= later + MAX_OUT_OF_ORDER))
}

/// Returns the error for an input that has no line of a ResourceManager's log.
pub fn wrong_content_error(name: &str, content: Content) -> Error {
    let usual_help = "pass a file named like hadoop-yarn-resourcemanager-HOST.log, or no file to read it over HTTP";
    let (description, help) = match content {
        Content::CarriageReturns => {
            return Error::new(format!("the lines of {name} end with a carriage return (CR) alone"))
                .help("convert the line endings: tr '\\r' '\\n' < FILE | yarn-schedlog -");
        }
        Content::Archive => ("a tar archive", "unpack it, or pass a bundle of yarn-collect with --from"),
        Content::OtherLog(description) | Content::Unclear(description) => (description, usual_help),
        Content::ResourceManager => ("another program's log", usual_help),
    };
    Error::new(format!("{name} has no line of a ResourceManager's log; it looks like {description}")).help(help)
}

/// Returns the error for a log whose layout cannot be read. `example` is one of its lines.
pub fn unknown_layout_error(name: &str, example: Option<&str>) -> Error {
    let example = example.map(|line| format!(", such as: {line}")).unwrap_or_default();
    Error::new(format!("most lines of {name} are not understood{example}")).help(
        "each entry needs a level and a date that starts with the year or names the month, and must not be JSON; \
         Hadoop's own log4j layout is %d{ISO8601} %p %c: %m%n",
    )
}
