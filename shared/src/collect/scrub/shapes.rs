//! Finds the secrets that no name announces: by their own shape, or by their place in a URL or a command.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::assignments::{bare_length, opening_quote, quoted_length};
use super::secret_name::looks_random;

/// No finder looks further than this from its mark.
const REACH: usize = 16 << 10;

/// Takes the text before and after its mark.
type Finder = fn(&[u8], &[u8]) -> Option<Span>;

/// Counted from the end of the mark.
type Span = Range<isize>;

const MARKS: [(&str, Finder); 30] = [
    ("://", url_password),
    ("jdbc:oracle:", oracle_password),
    ("digest:", |_, after| after_colon(after, 0)),
    ("Bearer ", scheme_token),
    ("Basic ", scheme_token),
    ("Negotiate ", scheme_token),
    ("IDENTIFIED BY ", |_, after| Some(word(after, 0))),
    ("identified by '", |_, after| Some(0..quoted_length(line_of(after), "'") as isize)),
    ("PRIVATE KEY-----", private_key),
    ("curl ", |_, after| after_colon(after, option(after, &[" -u ", " --user "])?)),
    ("beeline ", |_, after| Some(word(after, option(after, &[" -p "])?))),
    ("sshpass ", |_, after| Some(word(after, option(after, &[" -p ", " -p"])?))),
    ("mysql ", |_, after| Some(word(after, option(after, &[" -p"])?))),
    ("mysqldump ", |_, after| Some(word(after, option(after, &[" -p"])?))),
    ("AKIA", prefixed::<4, 16>),
    ("ASIA", prefixed::<4, 16>),
    ("AIza", prefixed::<4, 30>),
    ("ya29.", prefixed::<5, 20>),
    ("eyJ", prefixed::<3, 30>),
    ("ghp_", prefixed::<4, 20>),
    ("gho_", prefixed::<4, 20>),
    ("ghs_", prefixed::<4, 20>),
    ("github_pat_", prefixed::<11, 20>),
    ("glpat-", prefixed::<6, 16>),
    ("xox", prefixed::<3, 20>),
    ("sk-", prefixed::<3, 24>),
    ("sk_live_", prefixed::<8, 16>),
    ("dapi", prefixed::<4, 32>),
    ("hf_", prefixed::<3, 30>),
    ("hooks.slack.com/services/", |_, after| Some(word(after, 0))),
];

static MARKED: LazyLock<AhoCorasick> =
    LazyLock::new(|| AhoCorasick::new(MARKS.map(|(mark, _)| mark)).expect("a few short words"));

pub fn find(text: &[u8], found: &mut Vec<Range<usize>>) {
    for mark in MARKED.find_iter(text) {
        let before = &text[mark.start().saturating_sub(REACH)..mark.start()];
        let span = MARKS[mark.pattern().as_usize()].1(before, &text[mark.end()..text.len().min(mark.end() + REACH)]);
        let at = |offset| mark.end().saturating_add_signed(offset);
        found.extend(span.filter(|span| !span.is_empty()).map(|span| at(span.start)..at(span.end)));
    }
}

fn line_of(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr(b'\n', text).unwrap_or(text.len())]
}

/// The quoted or bare word at `start`.
fn word(text: &[u8], start: usize) -> Span {
    let (quote, rest) = opening_quote(&text[start..]);
    let length = quote.map_or_else(|| bare_length(line_of(rest), None), |quote| quoted_length(line_of(rest), quote));
    let start = (text.len() - rest.len()) as isize;
    start..start + length as isize
}

/// The password of the `user:password` at `start`.
fn after_colon(text: &[u8], start: usize) -> Option<Span> {
    let word = word(text, start);
    Some(word.start + 1 + memchr::memchr(b':', &text[word.start as usize..word.end as usize])? as isize..word.end)
}

/// Where the value of one of these options starts, on the command's line. Each starts with a space.
fn option(arguments: &[u8], names: &[&str]) -> Option<usize> {
    let line = [b" ", line_of(arguments)].concat();
    names.iter().find_map(|name| Some(memchr::memmem::find(&line, name.as_bytes())? + name.len() - 1))
}

/// People leave `/` and `@` in passwords unescaped, so the last `@` counts, unless a port shows that a path came first.
fn url_password(before: &[u8], after: &[u8]) -> Option<Span> {
    let url = &after
        [..after.iter().position(|byte| byte.is_ascii_whitespace() || b"\"'<>".contains(byte)).unwrap_or(after.len())];
    let url = &url[..memchr::memmem::find(url, b"://").unwrap_or(url.len())];
    let end = memchr::memrchr(b'@', url)?;
    let Some(colon) = url[..end].iter().position(|byte| b":/?;".contains(byte)) else {
        let is_web = before.ends_with(b"http") || before.ends_with(b"https");
        return (is_web && end >= 16 && looks_random(&url[..end])).then_some(0..end as isize);
    };
    let digits = url[colon + 1..end].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_port = (1..=5).contains(&digits) && b"/?;,".contains(&url[colon + 1 + digits]);
    (url[colon] == b':' && !is_port).then_some(colon as isize + 1..end as isize)
}

/// `jdbc:oracle:thin:scott/tiger@db`
fn oracle_password(_: &[u8], after: &[u8]) -> Option<Span> {
    let address = after.split(u8::is_ascii_whitespace).next()?;
    let login = &address[..memchr::memrchr(b'@', address)?];
    Some(memchr::memchr(b'/', login)? as isize + 1..login.len() as isize)
}

fn token_length(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"._-+/=~".contains(byte)).count()
}

fn scheme_token(_: &[u8], after: &[u8]) -> Option<Span> {
    let token = &after[..token_length(after)];
    (looks_random(token) && !token.starts_with(b"realm=")).then_some(0..token.len() as isize)
}

/// A token whose issuer starts it with a mark of `MARK` bytes.
fn prefixed<const MARK: isize, const SHORTEST: usize>(before: &[u8], after: &[u8]) -> Option<Span> {
    let length = after.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(byte)).count();
    let starts_word = !before.last().is_some_and(u8::is_ascii_alphanumeric) || before.ends_with(b"\\n");
    let longest_run = after[..length].split(|byte| !byte.is_ascii_alphanumeric()).map(<[u8]>::len).max()?;
    (starts_word && length >= SHORTEST && longest_run >= 10).then_some(-MARK..length as isize)
}

/// Each end of a PEM block removes the key's lines next to it, as a cut may have taken the other end.
fn private_key(before: &[u8], after: &[u8]) -> Option<Span> {
    const MARK: usize = "PRIVATE KEY-----".len();
    let dashes = memchr::memmem::rfind(before, b"-----")?;
    let is_body = |line: &&[u8]| token_length(line.trim_ascii()) == line.trim_ascii().len() && !line.starts_with(b"-");
    if before[dashes..].starts_with(b"-----BEGIN") {
        let lines = || after.split_inclusive(|&byte| byte == b'\n').take_while(is_body).map(<[u8]>::len).sum();
        let body = &after[..memchr::memmem::find(after, b"-----END").unwrap_or_else(lines)];
        let start = body.len() - body.trim_ascii_start().len();
        return Some(start as isize..body.trim_ascii_end().len() as isize);
    }
    let lines = before[..dashes].split_inclusive(|&byte| byte == b'\n').rev().take_while(is_body);
    let start = dashes - lines.map(<[u8]>::len).sum::<usize>();
    let from_end = |at: usize| at as isize - (before.len() + MARK) as isize;
    Some(from_end(start)..from_end(start + before[start..dashes].trim_ascii_end().len()))
}
