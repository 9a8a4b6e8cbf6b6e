//! Reads a file or a stream of any size into the texts that matter.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::section::{HEADINGS, Section, kind_of};
use super::sieve::{self, Excerpt};
use super::text::{Kind, Origin, Text};
use crate::error::{Error, Result};

/// Up to this size every byte is weighed. Of more, only the surroundings of what the catalogue knows.
const WHOLE: usize = 512 << 10;

pub struct Input {
    pub texts: Vec<Text>,
    /// Why the end is missing, if it is.
    pub cut_short: Option<String>,
}

/// Text in UTF-8 or UTF-16, gzipped or not.
pub fn read(stream: impl Read, name: &str) -> Result<Input> {
    let unreadable = |cause: io::Error| {
        Error::new(format!("cannot read {name}: {cause}")).help("give a text file, plain or gzipped")
    };
    let (head, stream) = peek(stream).map_err(unreadable)?;
    let packers = [
        (&b"\xfd7zXZ"[..], "xzcat"),
        (b"BZh9", "bzcat"),
        (b"\x28\xb5\x2f\xfd", "zstdcat"),
        (b"PK\x03\x04", "unzip -p"),
    ];
    if let Some((_, tool)) = packers.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err(Error::new(format!("{name} is compressed, and not with gzip"))
            .help(format!("pipe it in: {tool} FILE | yarn-exit -")));
    }
    let stream: Box<dyn Read> = if head.starts_with(b"\x1f\x8b") {
        Box::new(flate2::read::MultiGzDecoder::new(stream))
    } else {
        Box::new(stream)
    };
    let (head, stream) = peek(stream).map_err(unreadable)?;
    let unmarked = match head[..] {
        [1..=255, 0, 1..=255, 0, ..] => Some(encoding_rs::UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(encoding_rs::UTF_16BE),
        _ => None,
    };
    let decoded = DecodeReaderBytesBuilder::new().encoding(unmarked).utf8_passthru(true).build(stream);
    let input = read_texts(decoded, &Origin { first_line: Some(1), ..Origin::new(Kind::Log, name) });
    match &input.cut_short {
        _ if input.texts.iter().any(|text| !text.flat.is_empty()) => Ok(input),
        Some(cause) => Err(unreadable(io::Error::other(cause.clone()))),
        None => Err(Error::new(format!("{name} is empty"))
            .help("spark-submit and Hadoop's commands write their errors to stderr: put 2>&1 before the pipe")),
    }
}

/// A container's file, or its end.
pub fn read_log(bytes: &[u8], file: &str, origin: Origin) -> Vec<Text> {
    read_texts(bytes, &Origin { kind: kind_of(file), ..origin }).texts
}

fn peek(mut stream: impl Read) -> io::Result<(Vec<u8>, impl BufRead)> {
    let mut head = Vec::new();
    stream.by_ref().take(6).read_to_end(&mut head)?;
    Ok((head.clone(), BufReader::new(io::Cursor::new(head).chain(stream))))
}

fn read_texts(mut stream: impl Read, whole: &Origin) -> Input {
    let mut head = Vec::new();
    let (excerpts, fault) = match stream.by_ref().take(WHOLE as u64).read_to_end(&mut head) {
        Ok(WHOLE) => sieve::sift(io::Cursor::new(head).chain(stream)),
        outcome => (sections(&head), outcome.err()),
    };
    let text = |excerpt: Excerpt| {
        let first_line = whole.first_line.map(|first| first + excerpt.lines_before);
        Text::new(
            Origin { first_line, lines_after: excerpt.lines_after, ..excerpt.section.origin(whole) },
            &excerpt.bytes,
        )
    };
    Input { texts: excerpts.into_iter().map(text).collect(), cut_short: fault.map(|cause| cause.to_string()) }
}

fn sections(bytes: &[u8]) -> Vec<Excerpt> {
    let mut headings: Vec<_> = HEADINGS.iter().flat_map(|heading| memchr::memmem::find_iter(bytes, heading)).collect();
    headings.sort_unstable();
    let mut starts = vec![(0, Section::default())];
    for position in headings {
        starts.extend(starts[starts.len() - 1].1.next(bytes, position).map(|section| (position, section)));
    }
    let ends: Vec<_> = starts.iter().skip(1).map(|(start, _)| *start).chain([bytes.len()]).collect();
    let mut lines = 0;
    let excerpt = |((start, section), end): ((usize, Section), usize)| {
        let lines_before = lines;
        lines += memchr::memchr_iter(b'\n', &bytes[start..end]).count() as u64;
        Excerpt { section, bytes: bytes[start..end].to_vec(), lines_before, lines_after: 0 }
    };
    starts.into_iter().zip(ends).map(excerpt).collect()
}
