//! Undoes gzip and UTF-16, whatever the file is called.

use std::io::{self, Cursor, Read};

use encoding_rs::{Decoder, Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

pub type Stream = Box<dyn Read>;

/// Up to `length` bytes, and a stream that starts with them again. A fault comes where it was met.
pub fn peek(mut stream: Stream, length: u64) -> (Vec<u8>, Stream) {
    let mut head = Vec::new();
    let rest: Stream = match stream.by_ref().take(length).read_to_end(&mut head) {
        Ok(read) if (read as u64) < length => Box::new(io::empty()),
        Ok(_) => stream,
        Err(fault) => Box::new(Failing(Some(fault))),
    };
    (head.clone(), Box::new(Cursor::new(head).chain(rest)))
}

/// The text, and whether it is the same bytes.
pub fn decode(stream: Stream) -> (Stream, bool) {
    let (magic, stream) = peek(stream, 3);
    let is_gzip = magic.starts_with(&[0x1f, 0x8b]);
    let (mark, stream) = if is_gzip { peek(Box::new(MultiGzDecoder::new(stream)), 3) } else { (magic, stream) };
    match Encoding::for_bom(&mark) {
        Some(_) => {
            (Box::new(Transcoder { stream, decoder: Some(UTF_8.new_decoder()), text: Cursor::default() }), false)
        }
        None => (stream, !is_gzip),
    }
}

struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

/// Its decoder goes by the byte order mark, which Windows writes.
struct Transcoder {
    stream: Stream,
    decoder: Option<Decoder>,
    text: Cursor<String>,
}

impl Read for Transcoder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.position() == self.text.get_ref().len() as u64
            && let Some(decoder) = &mut self.decoder
        {
            let mut raw = [0; 16 << 10];
            let length = self.stream.read(&mut raw)?;
            let mut text = String::with_capacity(decoder.max_utf8_buffer_length(length).unwrap_or(0));
            let _ = decoder.decode_to_string(&raw[..length], &mut text, length == 0);
            self.text = Cursor::new(text);
            self.decoder.take_if(|_| length == 0);
        }
        self.text.read(buffer)
    }
}
