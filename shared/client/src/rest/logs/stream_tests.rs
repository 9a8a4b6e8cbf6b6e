//! The bytes of a file come out of each form of reply as they went in.

use std::io::{self, BufRead, BufReader};
use std::ops::ControlFlow;

use proptest::prelude::*;

use super::framed::{self, Framed, Parts};
use super::page_stream;
use super::transfer::Transfer;

/// Returns the result, the bytes that were delivered, and the transfer's end if it is not exact.
fn read_with<T>(
    reply: &[u8],
    start: u64,
    read: impl Fn(&mut dyn BufRead, &mut Transfer) -> io::Result<T>,
) -> (io::Result<T>, Vec<u8>, Option<u64>) {
    let mut delivered = Vec::new();
    let mut keep = |bytes: &[u8]| {
        delivered.extend_from_slice(bytes);
        ControlFlow::Continue(())
    };
    let mut transfer = Transfer::new(start, &mut keep);
    let result = read(&mut BufReader::with_capacity(3, reply), &mut transfer);
    let inexact_end = (!transfer.is_exact()).then(|| transfer.end());
    (result, delivered, inexact_end)
}

fn upload(file: &str, last_bytes: usize) -> String {
    let content = &file[file.len().saturating_sub(last_bytes)..];
    let header = "Container: c on n\nLogAggregationType: AGGREGATED\n==\nLogType:f\nLogLastModifiedTime:N/A";
    format!("{header}\nLogLength:{}\nLogContents:\n{content}\nEnd of LogType:f\n***\n\n", file.len())
}

/// Escapes as Hadoop 2 does.
fn page(file: &[u8], start: usize) -> String {
    let escape = |unit: u16| match unit {
        0x3c => "&lt;".to_owned(),
        0x26 => "&amp;".to_owned(),
        0xe9 => "&eacute;".to_owned(),
        0x2329 => "&lang;".to_owned(),
        0x80.. => format!("&#{unit};"),
        _ => char::from(unit as u8).to_string(),
    };
    let text: String = String::from_utf8_lossy(&file[start..]).encode_utf16().map(escape).collect();
    let showing = if start > 0 { format!("<p>Showing {} bytes of</p>", file.len() - start) } else { String::new() };
    format!("<html><p>Log Length: {}</p>{showing}<pre>{text}</pre></html>", file.len())
}

proptest! {
    #![proptest_config(yarn_test_support::seeded(256))]

    #[test]
    fn a_framed_reply_gives_the_bytes_from_the_offset(
        file in "(a|\n|End of LogType:f\n|LogLength:1\nLogContents:\n){1,8}",
        start in 0..60_usize,
        last_bytes in 1..90_usize,
    ) {
        let start = start.min(file.len());
        let read = |body: &mut dyn BufRead, to: &mut Transfer| framed::read(body, Some(last_bytes as u64), Parts::First, to);
        let (result, delivered, _) = read_with(upload(&file, last_bytes).as_bytes(), start as u64, read);
        if start + last_bytes >= file.len() {
            prop_assert_eq!((result.unwrap(), &delivered[..]), (Framed::Read, &file.as_bytes()[start..]));
        } else {
            prop_assert_eq!((result.unwrap(), delivered), (Framed::TooShort(file.len() as u64), Vec::new()));
        }
    }

    #[test]
    fn a_page_gives_the_exact_text(head in "[aé]{0,3}", rest in "(a|\r\n|<pre>|&amp;|é|\u{85}|\u{2329}|😀|\u{fffd}){0,12}") {
        let file = format!("{head}{rest}");
        let read = |body: &mut dyn BufRead, to: &mut Transfer| page_stream::read(body, file.len() as u64, to);
        let (result, delivered, inexact_end) = read_with(page(file.as_bytes(), head.len()).as_bytes(), head.len() as u64, read);
        prop_assert_eq!((result.unwrap(), &delivered[..], inexact_end), (None, rest.as_bytes(), None));
    }
}

#[test]
fn a_page_that_replaced_bytes_still_gives_the_real_end() {
    let file = b"one\n\xff\xfe two\n";
    for start in [0, 4] {
        let (_, _, inexact_end) =
            read_with(page(file, start).as_bytes(), start as u64, |body, to| page_stream::read(body, 11, to));
        assert_eq!(inexact_end, Some(11));
    }
}

#[test]
fn uploads_of_one_name_are_joined_and_an_offset_refers_to_the_listed_one() {
    let reply = upload("first\n", 99) + &upload("the second\n", 99);
    let (_, joined, _) = read_with(reply.as_bytes(), 0, |body, to| framed::read(body, None, Parts::All, to));
    assert_eq!(joined, b"first\nthe second\n");
    let (_, rest, _) =
        read_with(reply.as_bytes(), 4, |body, to| framed::read(body, Some(99), Parts::WithLength(11), to));
    assert_eq!(rest, b"second\n");
}

#[test]
fn a_reply_that_ends_inside_the_file_is_an_error() {
    let reply = upload("0123456789", 99);
    let cut = &reply.as_bytes()[..reply.find("56789").unwrap()];
    assert!(read_with(cut, 0, |body, to| framed::read(body, None, Parts::All, to)).0.is_err());
    assert!(read_with(b"<pre>01234", 0, |body, to| page_stream::read(body, 10, to)).0.is_err());
}
