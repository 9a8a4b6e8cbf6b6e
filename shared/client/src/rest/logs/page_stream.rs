//! Reads a log from a daemon's web page while the page arrives.
//!
//! The daemon decodes the file as UTF-8 and escapes it as HTML. That can be undone, except for bytes that are not UTF-8.

use std::io::{self, BufRead, ErrorKind, Read};

use super::transfer::Transfer;

const MAX_HTML_BYTES: u64 = 256 << 10;
const MAX_ENTITY_BYTES: u64 = 12;
const CHUNK_BYTES: u64 = 64 << 10;

/// Reads a page that shows a file from the transfer's start. Returns the page's HTML if it has no log.
///
/// With rolling aggregation, a page may show several uploads of one name. From offset 0 they are joined. Any other
/// offset refers to the upload that has `listed_size` bytes.
pub fn read(body: &mut dyn BufRead, listed_size: u64, to: &mut Transfer) -> io::Result<Option<String>> {
    let mut has_log = false;
    let mut decoded_end = to.start();
    let mut real_end = to.start();
    let mut has_replaced_bytes = false;
    loop {
        let html = read_to_next_log(body)?;
        if !html.ends_with("<pre>") {
            if !has_log {
                return Ok(Some(html));
            }
            if has_replaced_bytes {
                to.set_inexact_end(real_end);
            }
            return Ok(None);
        }
        let length = number_after(&html, "Log Length: ");
        // A log server separates two uploads with a block that has no heading.
        let is_wanted = match length {
            Some(length) => to.start() == 0 || (length == listed_size && !has_log),
            None => !has_log,
        };
        let block_start = decoded_end;
        let mut has_replacement_character = false;
        while let Some(text) = read_text(body)? {
            if is_wanted {
                has_replacement_character |= text.contains(char::REPLACEMENT_CHARACTER);
                to.deliver(decoded_end, text.as_bytes());
                decoded_end += text.len() as u64;
            }
            if to.is_stopped() {
                return Ok(None);
            }
        }
        if is_wanted {
            // A NodeManager counts characters and not bytes, so it may send more than it says if the file grows.
            let decoded = decoded_end - block_start;
            let announced = number_after(&html, "Showing ").or(length).filter(|_| has_replacement_character);
            has_replaced_bytes |= announced.is_some_and(|bytes| bytes != decoded);
            real_end += announced.unwrap_or(decoded);
            has_log = true;
        }
    }
}

/// Reads up to and including the next `<pre>`, or to the end of the page.
fn read_to_next_log(body: &mut dyn BufRead) -> io::Result<String> {
    let mut html = Vec::new();
    let mut limited = body.take(MAX_HTML_BYTES);
    while !html.ends_with(b"<pre>") && limited.read_until(b'>', &mut html)? > 0 {}
    Ok(String::from_utf8_lossy(&html).into_owned())
}

fn number_after(html: &str, label: &str) -> Option<u64> {
    let (_, rest) = html.rsplit_once(label)?;
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// Returns the next part of a log's text, or `None` at its closing tag.
fn read_text(body: &mut dyn BufRead) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    loop {
        let available = body.fill_buf()?;
        if available.is_empty() {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        // The text ends before a character or an entity starts, so that none is split.
        let is_full = bytes.len() as u64 >= CHUNK_BYTES && !is_continuation(available[0]);
        if available[0] == b'<' || is_full {
            return Ok((!bytes.is_empty()).then(|| String::from_utf8_lossy(&bytes).into_owned()));
        }
        if available[0] == b'&' {
            bytes.extend_from_slice(read_entity(body)?.as_bytes());
            continue;
        }
        let limit = if bytes.len() as u64 >= CHUNK_BYTES { 1 } else { available.len() };
        let count = memchr::memchr2(b'<', b'&', &available[..limit]).unwrap_or(limit);
        bytes.extend_from_slice(&available[..count]);
        body.consume(count);
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// Reads one entity. Hadoop 2 writes a character above U+FFFF as two entities, one for each UTF-16 unit.
fn read_entity(body: &mut dyn BufRead) -> io::Result<String> {
    let entity = read_entity_text(body)?;
    let Some(unit) = utf16_unit(&entity) else { return Ok(html_escape::decode_html_entities(&entity).into_owned()) };
    let mut units = vec![unit];
    if (0xd800..0xdc00).contains(&unit) && body.fill_buf()?.starts_with(b"&") {
        units.extend(utf16_unit(&read_entity_text(body)?));
    }
    Ok(String::from_utf16_lossy(&units))
}

fn read_entity_text(body: &mut dyn BufRead) -> io::Result<String> {
    let mut entity = Vec::new();
    body.take(MAX_ENTITY_BYTES).read_until(b';', &mut entity)?;
    Ok(match &entity[..] {
        // Hadoop means HTML 4, in which these two stand for other characters than in HTML 5.
        b"&lang;" => "&#9001;".to_owned(),
        b"&rang;" => "&#9002;".to_owned(),
        _ => String::from_utf8_lossy(&entity).into_owned(),
    })
}

fn utf16_unit(entity: &str) -> Option<u16> {
    entity.strip_prefix("&#")?.strip_suffix(';')?.parse().ok()
}
