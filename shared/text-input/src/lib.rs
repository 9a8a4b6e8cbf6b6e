//! Opens a user's text, whatever its file is called. Decompresses gzip, bzip2, xz and zstd, and decodes UTF-16.

use std::io::{self, Cursor, ErrorKind, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memmem};
use niffler::Format;
use yarn_error::{Error, Result};

/// The number of bytes from which niffler detects a format.
const MAGIC_LENGTH: usize = 5;
/// This many bytes at the start decide whether the input is text.
const SAMPLE_LENGTH: usize = 8 << 10;
/// Compressed data has a zero byte at most this far after its signature.
const SIGNATURE_REACH: usize = 4 << 10;
/// The same as zstd allows for its window. `xz -9` needs half of it.
const MAX_XZ_MEMORY: u64 = 128 << 20;
const SIGNATURES: [(&str, &[u8]); 5] = [
    ("gzip", b"\x1f\x8b\x08"),
    ("bzip2", b"1AY&SY"),
    ("xz", b"\xfd7zXZ\0"),
    ("zstd", b"\x28\xb5\x2f\xfd"),
    ("zip", b"PK\x03\x04"),
];

type Stream<'a> = Box<dyn Read + 'a>;

/// Reads as UTF-8. Without a byte order mark, the bytes pass unchanged.
pub struct TextInput<'a> {
    stream: Stream<'a>,
    pub is_compressed: bool,
    /// The encoding that its byte order mark names.
    pub marked_encoding: Option<&'static Encoding>,
    /// The format of compressed data within what was read so far, as `cat a.log b.log.gz` leaves it.
    pub embedded_format: Option<&'static str>,
    /// The end of what was read so far, in which a signature may have begun.
    tail: Vec<u8>,
}

/// `name` is for the error, if the input cannot be read or is not text.
pub fn open<'a>(stream: impl Read + 'a, name: &str) -> Result<TextInput<'a>> {
    let unreadable = |cause: io::Error| {
        Error::new(format!("cannot read {name}: {cause}"))
            .help("give a text, plain or compressed with gzip, bzip2, xz or zstd; if it is one, copy it again")
    };
    let (stream, is_compressed) = decompress(Box::new(stream)).map_err(unreadable)?;
    let (mark, stream) = peek(stream, 3).map_err(unreadable)?;
    let marked_encoding = Encoding::for_bom(&mark).map(|(encoding, _)| encoding);
    let decoded = DecodeReaderBytesBuilder::new().encoding(marked_encoding).build(stream);
    let (sample, stream) = peek(Box::new(decoded), SAMPLE_LENGTH).map_err(unreadable)?;
    check_is_text(&sample, name)?;
    Ok(TextInput { stream, is_compressed, marked_encoding, embedded_format: None, tail: Vec::new() })
}

/// For a small file that is in memory already, such as a configuration file.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Returns whether [`open`] would decompress a file that starts with these bytes.
pub fn is_compressed(start: &[u8]) -> bool {
    niffler::sniff(Box::new(start)).is_ok_and(|(_, format)| format != Format::No)
}

/// Fails if the start of these bytes is binary data.
pub fn check_is_text(bytes: &[u8], name: &str) -> Result<()> {
    let sample = &bytes[..bytes.len().min(SAMPLE_LENGTH)];
    if is_binary(sample) { Err(not_text(name, sample)) } else { Ok(()) }
}

fn decompress(stream: Stream) -> io::Result<(Stream, bool)> {
    let (magic, stream) = peek(stream, MAGIC_LENGTH)?;
    if magic.len() < MAGIC_LENGTH {
        return Ok((stream, false));
    }
    let (stream, format) = niffler::sniff(stream).map_err(io::Error::other)?;
    let stream = match format {
        // niffler's own decoder stops after the first of several joined xz files.
        Format::Lzma => {
            let decoder = liblzma::stream::Stream::new_auto_decoder(MAX_XZ_MEMORY, liblzma::stream::CONCATENATED)?;
            Box::new(liblzma::read::XzDecoder::new_stream(stream, decoder))
        }
        _ => niffler::get_reader(stream).map_err(io::Error::other)?.0,
    };
    Ok((stream, format != Format::No))
}

/// Returns up to `length` bytes, and a stream that starts with them again. An error after some bytes is left for
/// the stream's reader, so that the start of a damaged file is not lost.
fn peek(mut stream: Stream, length: usize) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    let rest: Stream = match stream.by_ref().take(length as u64).read_to_end(&mut head) {
        // A terminal would wait for a second Ctrl-D.
        Ok(read) if read < length => Box::new(io::empty()),
        Ok(_) => stream,
        Err(cause) if head.is_empty() => return Err(cause),
        Err(cause) => Box::new(Failing(Some(cause))),
    };
    Ok((head.clone(), Box::new(Cursor::new(head).chain(rest))))
}

struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

/// A tenth of random bytes are control characters. A run counts once, as logrotate's `copytruncate` leaves a long
/// run of zero bytes in a log.
fn is_binary(sample: &[u8]) -> bool {
    let is_control = |byte: u8| byte < b' ' && !b"\x08\t\n\x0b\x0c\r\x1b".contains(&byte);
    let controls = sample.chunk_by(|a, b| a == b).filter(|run| is_control(run[0])).count();
    controls * 20 > sample.len()
}

fn not_text(name: &str, sample: &[u8]) -> Error {
    match compressed_format(sample) {
        Some(format) => Error::new(format!("{name} is not text: it holds {format} data"))
            .help("unpack it, and name each file by itself"),
        None => Error::new(format!("{name} is not text: it is binary data, or UTF-16 without a byte order mark"))
            .help("check that it is the right file, and save it as UTF-8"),
    }
}

fn compressed_format(bytes: &[u8]) -> Option<&'static str> {
    let found = SIGNATURES.iter().find(|(_, signature)| memmem::find(bytes, signature).is_some());
    found.map(|(format, _)| *format)
}

impl<'a> TextInput<'a> {
    /// For a part of a file that `open` has found to be plain text.
    pub fn plain(stream: impl Read + 'a) -> Self {
        let stream = Box::new(stream);
        Self { stream, is_compressed: false, marked_encoding: None, embedded_format: None, tail: Vec::new() }
    }

    /// Whether a position in the text is the same position in its file.
    pub fn is_verbatim(&self) -> bool {
        !self.is_compressed && self.marked_encoding.is_none()
    }

    /// Returns up to `length` bytes, which will be read again.
    pub fn peek(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let stream = std::mem::replace(&mut self.stream, Box::new(io::empty()));
        let (head, stream) = peek(stream, length)?;
        self.stream = stream;
        Ok(head)
    }

    /// Whether this error of reading means that the compressed file is cut short or damaged.
    pub fn is_damage(&self, cause: &io::Error) -> bool {
        self.is_compressed && cause.raw_os_error().is_none() && cause.kind() != ErrorKind::Interrupted
    }

    fn look_for_compressed_data(&mut self, bytes: &[u8]) {
        // Text has no zero bytes, so it needs only this one quick search.
        if memchr(0, bytes).is_some() {
            self.tail.extend_from_slice(bytes);
            self.embedded_format = compressed_format(&self.tail);
        } else {
            self.tail.extend_from_slice(&bytes[bytes.len().saturating_sub(SIGNATURE_REACH)..]);
        }
        self.tail.drain(..self.tail.len().saturating_sub(SIGNATURE_REACH));
    }
}

impl Read for TextInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        if self.embedded_format.is_none() {
            self.look_for_compressed_data(&buffer[..length]);
        }
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;

    use super::*;

    const FORMATS: [(&str, Format); 4] =
        [("gzip", Format::Gzip), ("bzip2", Format::Bzip), ("xz", Format::Lzma), ("zstd", Format::Zstd)];

    fn compressed(bytes: &[u8], format: Format) -> Vec<u8> {
        let mut packed = Vec::new();
        niffler::get_writer(Box::new(&mut packed), format, niffler::Level::One).unwrap().write_all(bytes).unwrap();
        packed
    }

    fn encoded(text: &str, encoding: usize) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match encoding {
            0 => text.into(),
            1 => marked.into(),
            2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(96))]

        #[test]
        fn every_encoding_in_every_format_gives_the_text(
            text in "[a-z é€😀\r\n]{0,40}", encoding in 0..4_usize, format in 0..5_usize, cut in 0..40_usize,
        ) {
            let mut bytes = encoded(&text, encoding);
            if let Some(&(_, format)) = FORMATS.get(format) {
                // Two files, joined with cat.
                let (first, second) = bytes.split_at(cut.min(bytes.len()));
                bytes = [compressed(first, format), compressed(second, format)].concat();
            }
            let mut input = open(&bytes[..], "input").unwrap();
            prop_assert_eq!(io::read_to_string(&mut input).unwrap(), text);
            prop_assert_eq!(input.is_verbatim(), encoding == 0 && format == FORMATS.len());
            prop_assert_eq!(input.embedded_format, None);
        }

        #[test]
        fn compressed_data_within_a_text_is_found(lines in 4000..5000_usize, format in 0..4_usize, step in 1..9000_usize) {
            let (name, format) = FORMATS[format];
            let bytes = ["a line\n".repeat(lines).into_bytes(), compressed(b"another line\n", format)].concat();
            let mut input = open(&bytes[..], "input").unwrap();
            let mut buffer = vec![0; step];
            while input.read(&mut buffer).unwrap() > 0 {}
            prop_assert_eq!(input.embedded_format, Some(name));
        }
    }

    #[test]
    fn a_file_that_is_cut_short_is_an_error_in_every_format() {
        let text: String = (0..60_000).map(|number| format!("line {number}\n")).collect();
        for (name, format) in FORMATS {
            let packed = compressed(text.as_bytes(), format);
            let mut input = open(&packed[..packed.len() * 9 / 10], "input").unwrap();
            let mut start = Vec::new();
            let cause = input.read_to_end(&mut start).unwrap_err();
            assert!(input.is_damage(&cause), "{name}");
            assert!(start.len() > text.len() / 2 && text.as_bytes().starts_with(&start), "{name}");
        }
    }

    #[test]
    fn only_what_is_not_text_is_refused() {
        let refusal = |bytes: &[u8]| open(bytes, "input").err().map(|error| error.message).unwrap_or_default();
        assert!(refusal(&encoded("an error\n", 2)[2..]).contains("UTF-16 without a byte order mark"));
        assert!(refusal(b"PK\x03\x04\x14\0\0\0\x08\0").contains("it holds zip data"));
        assert_eq!(refusal(b"caf\xe9 \x1b[31min Latin-1\x1b[0m\n"), "");
        assert_eq!(refusal(&[&[0; 5000][..], b"after copytruncate\n"].concat()), "");
    }
}
