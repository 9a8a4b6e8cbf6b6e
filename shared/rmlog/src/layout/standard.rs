//! Parses the layouts that Hadoop distributions ship. This runs for nearly every line, so it must be fast.

use memchr::{memchr_iter, memchr2, memmem};

use super::header::{Header, Layout, is_class_name, split_level};
use super::timestamp;

pub fn parse(line: &[u8]) -> Option<Header<'_>> {
    let (time, has_short_year, rest) = timestamp::numeric(line)?;
    let (level, rest) = split_level(rest.strip_prefix(b" ")?.trim_ascii_start())?;
    let mut rest = rest.strip_prefix(b" ")?.trim_ascii_start();
    let mut layout = if has_short_year { Layout::Console } else { Layout::Apache };
    if rest.first() == Some(&b'[') {
        rest = &rest[memmem::find(rest, b"] ")? + 2..];
        layout = Layout::Threaded;
    }
    let (logger, rest) = rest.split_at(memchr2(b':', b' ', rest)?);
    if !logger.starts_with(b"org.") && !is_class_name(logger) {
        return None;
    }
    let message = match rest {
        [b':', b' ', message @ ..] | [b' ', b'-', b' ', message @ ..] => message,
        [b':'] | [b' ', b'-'] => &[],
        [b' ', b'(', rest @ ..] => {
            let (message, found_layout) = memchr_iter(b')', rest).find_map(|end| match &rest[end + 1..] {
                [b':', b' ', message @ ..] => Some((message, Layout::Threaded)),
                [b' ', b'-', b' ', message @ ..] => Some((message, Layout::Ambari)),
                _ => None,
            })?;
            layout = found_layout;
            message
        }
        _ => return None,
    };
    Some(Header { time, level, layout, logger, message, is_prefixed: false })
}
