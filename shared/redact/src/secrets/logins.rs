//! Finds the password that follows a user name in a URL, a connection string or an SQL statement.

use std::ops::Range;

use super::cursor::{Char, Cursor};
use super::sensitivity::Sensitivity;
use super::shape::{Shape, shape};
use super::{Finder, value};

pub const TRIGGERS: [(&str, Finder); 14] = [
    ("://", in_url),
    (":\\/\\/", in_url),
    ("%3A%2F%2F", in_url),
    ("%253A%252F%252F", in_url),
    ("@", before_host),
    ("jdbc:oracle:", in_oracle_url),
    ("jdbc:", after_jdbc_url),
    ("digest:", in_zookeeper_digest),
    (":5432:", in_pgpass),
    (":5439:", in_pgpass),
    ("identified ", after_identified_by),
    ("bearer ", after_http_scheme),
    ("basic ", after_http_scheme),
    ("negotiate ", after_http_scheme),
];

/// Finds the password in a URL. People leave `/` and `@` in passwords unescaped, so it ends at the last `@`.
/// After a port number, an `@` belongs to the path.
fn in_url(text: &[u8], scheme_end: Range<usize>, found: &mut Vec<Range<usize>>) {
    let depth = Cursor::new(text, scheme_end.start).peek().map_or(0, |colon| colon.url_depth);
    let is_delimiter = |next: Char, delimiters: &[u8]| delimiters.contains(&next.byte) && next.url_depth <= depth;
    let mut cursor = Cursor::new(text, scheme_end.end);
    let user = cursor.skip(|next| !is_delimiter(next, b":/?;, \t\r\n\"'<>"));
    if !cursor.take_text(":") {
        // A token may be given instead of a user name.
        let token = memchr::memchr(b'@', &text[user.clone()]).map(|length| user.start..user.start + length);
        let is_web = text[..scheme_end.start].ends_with(b"https") || text[..scheme_end.start].ends_with(b"http");
        return found.extend(
            token.filter(|token| is_web && matches!(shape(&text[token.clone()]), Shape::Random | Shape::Password)),
        );
    }
    let start = cursor.at;
    let digits = cursor.skip(|next| next.byte.is_ascii_digit()).len();
    if (1..=5).contains(&digits) && cursor.is_at(|next| is_delimiter(next, b"/?;,")) {
        return;
    }
    let mut end = None;
    while cursor.at - start < 1024 && !cursor.take_text("://") {
        let at = cursor.at;
        let Some(next) = cursor.take(|next| !is_delimiter(next, b" \t\r\n\"'")) else { break };
        if is_delimiter(next, b"@") {
            end = Some(at);
        } else if end.is_some() && is_delimiter(next, b"?") {
            break;
        }
    }
    found.extend(
        end.map(|end| start..end).filter(|range| Sensitivity::Certain.is_secret_if_assigned(&text[range.clone()])),
    );
}

/// Finds `etl:PASSWORD@db` and `etl/PASSWORD@db` without a scheme. A Kerberos principal has the same form, and is kept.
fn before_host(text: &[u8], at_sign: Range<usize>, found: &mut Vec<Range<usize>>) {
    let is_in_login = |byte: &&u8| byte.is_ascii_graphic() && !b"\"'`=,([".contains(byte);
    let start = at_sign.start - text[..at_sign.start].iter().rev().take(128).take_while(is_in_login).count();
    let Some(delimiter) = text[start..at_sign.start].iter().position(|byte| b":/".contains(byte)) else { return };
    let password = start + delimiter + 1..at_sign.start;
    let host = &text[at_sign.end..];
    // Java prints an object as its class, `@` and a hash.
    let hash_length = host.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
    let is_object =
        hash_length >= 5 && !host.get(hash_length).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'.');
    let looks_secret = matches!(shape(&text[password.clone()]), Shape::Password | Shape::Random);
    let is_url = text[password.start..].starts_with(b"//");
    let realm = host.split(|byte| !byte.is_ascii_alphanumeric() && !b".-".contains(byte)).next().unwrap_or_default();
    let is_principal =
        text[start + delimiter] == b'/' && realm.contains(&b'.') && !realm.iter().any(u8::is_ascii_lowercase);
    if delimiter > 0 && !is_principal && !is_object && !is_url && (looks_secret || host.starts_with(b"tcp(")) {
        found.push(password);
    }
}

/// `jdbc:oracle:thin:etl/PASSWORD@db`
fn in_oracle_url(text: &[u8], prefix: Range<usize>, found: &mut Vec<Range<usize>>) {
    let url = Cursor::new(text, prefix.end).skip(|next| !next.is_blank() && !next.is_line_break());
    let Some(login_length) = memchr::memrchr(b'@', &text[url.clone()]) else { return };
    let login = url.start..url.start + login_length;
    found.extend(memchr::memchr(b'/', &text[login.clone()]).map(|user| login.start + user + 1..login.end));
}

/// Arguments and settings often follow the order of JDBC's own call: URL, user, password.
fn after_jdbc_url(text: &[u8], prefix: Range<usize>, found: &mut Vec<Range<usize>>) {
    let is_separator = |next: Char| next.is_blank() || next.is_quote() || b",()[]".contains(&next.byte);
    let mut cursor = Cursor::new(text, prefix.end);
    for _ in 0..4 {
        let word = cursor.skip(|next| !is_separator(next) && !next.is_line_break());
        // The value of an option is recognised by the option's name.
        if text[word.clone()].starts_with(b"-") {
            return;
        }
        if word.start > prefix.end && shape(&text[word.clone()]) == Shape::Password {
            found.push(word);
        }
        cursor.skip(is_separator);
    }
}

/// `digest:etl:PASSWORD`
fn in_zookeeper_digest(text: &[u8], prefix: Range<usize>, found: &mut Vec<Range<usize>>) {
    found.extend(after_fields(Cursor::new(text, prefix.end), 1));
}

/// `db:5432:orders:etl:PASSWORD`
fn in_pgpass(text: &[u8], port: Range<usize>, found: &mut Vec<Range<usize>>) {
    found.extend(after_fields(Cursor::new(text, port.end), 2));
}

fn after_fields(mut cursor: Cursor, count: usize) -> Option<Range<usize>> {
    for _ in 0..count {
        let field = cursor.skip(|next| next.is_in_word() || b"*.-".contains(&next.byte));
        if field.is_empty() || !cursor.take_text(":") {
            return None;
        }
    }
    Some(value::read(cursor, 0).range)
}

/// `IDENTIFIED BY PASSWORD`, also with a plugin between the two words.
fn after_identified_by(text: &[u8], keyword: Range<usize>, found: &mut Vec<Range<usize>>) {
    let mut words = value::arguments(Cursor::new(text, keyword.end), 128);
    if !words.by_ref().take(3).any(|word| text[word.range].eq_ignore_ascii_case(b"by")) {
        return;
    }
    let Some(password) = words.next() else { return };
    let is_statement =
        text[keyword.start] == b'I' && text[keyword.start + 1] == b'D' || password.form == value::Form::Quoted;
    if is_statement || Sensitivity::Certain.is_secret_if_nearby(&text[password.range.clone()]) {
        found.push(password.range);
    }
}

/// `Basic dXNlcjpwdw==`
fn after_http_scheme(text: &[u8], scheme: Range<usize>, found: &mut Vec<Range<usize>>) {
    let token =
        Cursor::new(text, scheme.end).skip(|next| next.byte.is_ascii_alphanumeric() || b"+/=".contains(&next.byte));
    let word = &text[token.clone()];
    let is_padded = word.len() >= 8 && word.len().is_multiple_of(4) && word.ends_with(b"=");
    let is_mixed = word.len() >= 10 && shape(word) == Shape::Mixed && !word.contains(&b'=');
    if is_padded || is_mixed || matches!(shape(word), Shape::Password | Shape::Random) {
        found.push(token);
    }
}
