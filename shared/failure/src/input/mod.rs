//! Reads a file or stream of any size into texts.

mod applications;
mod excerpt;
mod prefilter;
mod prefix;
mod section;

use std::io::{self, Read};
use std::sync::Arc;

use applications::Part;
use excerpt::{Excerpt, Excerpts};
pub use section::is_setup_file;
use section::{HEADINGS, Section};
use yarn_error::{Error, Result};
use yarn_model::{AppId, Order};
use yarn_redact::Redactor;

use super::text::{Origin, Text, TextKind};
use super::unescape::unescape;

/// An input up to this size is analysed completely. A larger one is first reduced to excerpts.
const MAX_UNFILTERED_INPUT: usize = 2 << 20;
/// The same for one log of a container, of which many may be read at once.
const MAX_UNFILTERED_LOG: usize = 512 << 10;

pub struct Input {
    /// There is at least one.
    pub applications: Vec<ApplicationTexts>,
    /// A sentence about the part that could not be read.
    pub gap: Option<String>,
}

/// The part of an input that is about one application.
pub struct ApplicationTexts {
    /// None if the input names no application.
    pub id: Option<AppId>,
    pub texts: Vec<Text>,
}

/// Reads a user's file or standard input. `name` is shown in quotes and errors.
pub fn read_input(stream: impl Read, name: &str) -> Result<Input> {
    let mut input = yarn_text_input::open(stream, name)?;
    let Excerpts { excerpts, read_error, secrets } = read_excerpts(&mut input, MAX_UNFILTERED_INPUT);
    let file_origin = Origin { first_line: Some(1), ..Origin::new(TextKind::Log, name) };
    let parts = excerpts.iter().map(|excerpt| Part {
        origin: excerpt.origin(&file_origin),
        content: unescape(&String::from_utf8_lossy(&excerpt.bytes)),
    });

    let mut applications = Vec::new();
    // This comes before the prefixes are removed, because a prefix may be a path that contains the ID.
    for (id, parts) in applications::divide(parts.collect()) {
        let (origins, mut contents): (Vec<_>, Vec<_>) =
            parts.into_iter().map(|part| (part.origin, part.content)).unzip();
        prefix::remove(&mut contents);
        let texts = origins.into_iter().zip(contents).map(|(origin, content)| Text::from_unescaped(origin, content));
        applications.push(ApplicationTexts { id, texts: with_secrets(texts.collect(), &secrets) });
    }
    if applications.iter().flat_map(|application| &application.texts).all(|text| text.flat.is_empty()) {
        return Err(match read_error {
            Some(cause) => Error::new(format!("cannot read {name}: {cause}")).help("copy the file again"),
            None => Error::new(format!("{name} is empty"))
                .help("spark-submit and Hadoop's commands write their errors to stderr: put 2>&1 before the pipe"),
        });
    }
    let gap = match (read_error, input.embedded_format) {
        (Some(cause), _) => Some(format!("The end of {name} could not be read: {cause}.")),
        (None, Some(format)) => Some(format!("The {format} data in the middle of {name} was not read.")),
        (None, None) => None,
    };
    Ok(Input { applications, gap })
}

/// Reads one log file of a container, or the end of one.
pub fn read_container_log(bytes: &[u8], file_name: &str, origin: Origin) -> Vec<Text> {
    let file_origin = Origin { kind: section::kind_of_file(file_name), ..origin };
    let Excerpts { excerpts, secrets, .. } = read_excerpts(bytes, MAX_UNFILTERED_LOG);
    let texts = excerpts.iter().map(|excerpt| Text::new(excerpt.origin(&file_origin), &excerpt.bytes));
    with_secrets(texts.collect(), &secrets)
}

fn with_secrets(mut texts: Vec<Text>, secrets: &Arc<Redactor>) -> Vec<Text> {
    for text in &mut texts {
        text.secrets_of_input = Some(secrets.clone());
    }
    texts
}

fn read_excerpts(mut stream: impl Read, max_unfiltered: usize) -> Excerpts {
    let mut head = Vec::new();
    match stream.by_ref().take(max_unfiltered as u64).read_to_end(&mut head) {
        Ok(size) if size == max_unfiltered => prefilter::filter(io::Cursor::new(head).chain(stream)),
        result => Excerpts { excerpts: split_into_sections(&head), read_error: result.err(), secrets: Arc::default() },
    }
}

/// Returns one excerpt for each section.
fn split_into_sections(bytes: &[u8]) -> Vec<Excerpt> {
    let mut headings: Vec<usize> =
        HEADINGS.iter().flat_map(|heading| memchr::memmem::find_iter(bytes, heading)).collect();
    headings.order();

    let mut excerpts = Vec::new();
    let mut section = Section::default();
    let mut start = 0;
    let mut lines_before = 0;
    for heading in headings {
        let Some(next_section) = section.next(bytes, heading) else { continue };
        let content = &bytes[start..heading];
        excerpts.push(Excerpt { section, bytes: content.to_vec(), lines_before });
        lines_before += excerpt::count_lines(content);
        section = next_section;
        start = heading;
    }
    excerpts.push(Excerpt { section, bytes: bytes[start..].to_vec(), lines_before });
    excerpts
}
