//! Finds passwords on the command lines of clients whose options have no name such as `--password`.

use std::ops::Range;

use super::cursor::{Char, Cursor};
use super::sensitivity::Sensitivity;
use super::shape::{Shape, shape};
use super::value::{Form, Value};
use super::{separator, value};

/// How many bytes of a command's arguments are read.
const MAX_DISTANCE: usize = 1024;

/// Where a command takes its password.
#[derive(Clone, Copy)]
enum Password {
    /// The argument after this option, or the rest of the option's own word.
    Option(&'static str),
    /// Only the rest of the option's own word: after `mysql -p` a separate word is the database.
    Attached(&'static str),
    /// What follows the user and this character in an argument.
    AfterUser(u8),
    /// Any argument that looks like a password.
    Positional,
    /// The argument after the URL and the user.
    Third,
    /// What follows the user in the first argument, as in SQL*Plus's `connect etl/PASSWORD`.
    First,
    /// The word after `USING`, as in DB2's `CONNECT TO`.
    Using,
    /// What `echo` pipes into the command.
    Piped,
}

use Password::{AfterUser, Attached, First, Option as After, Piped, Positional, Third, Using};

const COMMANDS: [(&str, Password); 36] = [
    ("mysql", Attached("-p")),
    ("mariadb", Attached("-p")),
    ("7z", Attached("-p")),
    ("beeline", After("-p")),
    ("sshpass", After("-p")),
    ("mongo", After("-p")),
    ("cqlsh", After("-p")),
    ("hdbsql", After("-p")),
    ("docker login", After("-p")),
    ("az login", After("-p")),
    ("sqlcmd", After("-P")),
    ("bcp", After("-P")),
    ("isql", After("-P")),
    ("zip", After("-P")),
    ("redis-cli", After("-a")),
    ("ldap", After("-w")),
    ("vsql", After("-w")),
    ("openssl", After("-k")),
    ("credential create", After("-value")),
    ("credential create", After("-v")),
    ("connect to", Using),
    ("conn", First),
    ("sqlplus", AfterUser(b'/')),
    ("sqlldr", AfterUser(b'/')),
    ("expdp", AfterUser(b'/')),
    ("impdp", AfterUser(b'/')),
    ("smbclient", AfterUser(b'%')),
    ("lftp", AfterUser(b',')),
    (".logon", AfterUser(b',')),
    ("!connect", Third),
    ("isql", Positional),
    ("htpasswd", Positional),
    ("ftp", Positional),
    ("kinit", Piped),
    ("sudo -S", Piped),
    ("-stdin", Piped),
];

/// Scripts of all kinds use these for a password, or for a user with a password.
pub const COMMON_OPTIONS: [&str; 4] = ["-p", "-w", "-u", "-proxy-user"];

pub fn names() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().map(|&(name, _)| name).collect::<std::collections::BTreeSet<_>>().into_iter()
}

pub fn find(text: &[u8], command: Range<usize>, found: &mut Vec<Range<usize>>) {
    let name = &text[command.clone()];
    // `sudo -s` starts a shell, and reads no password.
    if name == b"sudo -s" {
        return;
    }
    let before = Cursor::new(text, command.start).previous();
    if name[0].is_ascii_alphanumeric() && before.is_some_and(|before| before.is_in_word() || before.byte == b'.') {
        return;
    }
    // The name may be longer, as in `mysqldump` and `ldapsearch`.
    let mut cursor = Cursor::new(text, command.end);
    cursor.skip(|next| next.byte.is_ascii_lowercase());
    if !cursor.peek().is_none_or(|next| next.is_blank() || next.is_quote() || next.is_line_break() || next.byte == b',')
    {
        return;
    }
    for &(_, password) in COMMANDS.iter().filter(|(known, _)| known.as_bytes().eq_ignore_ascii_case(name)) {
        let mut arguments = value::arguments(cursor, MAX_DISTANCE);
        let range = match password {
            After(option) => after_option(text, arguments, option, true),
            Attached(option) => after_option(text, arguments, option, false),
            AfterUser(delimiter) => arguments.find_map(|argument| after_user(text, &argument, delimiter)),
            Positional => arguments
                .take(5)
                .map(|argument| argument.range)
                .filter(|range| shape(&text[range.clone()]) == Shape::Password)
                .last(),
            Third => arguments.nth(2).map(|argument| argument.range),
            Piped => piped(text, command.clone()),
            Using => after_using(text, arguments),
            First => arguments
                .next()
                .and_then(|argument| after_user(text, &argument, b'/'))
                .filter(|range| Sensitivity::Certain.is_secret_if_nearby(&text[range.clone()])),
        };
        found.extend(range.filter(|range| Sensitivity::Certain.is_secret_if_assigned(&text[range.clone()])));
    }
}

/// The command is not known here, so the value must look like a password.
pub fn find_after_option(text: &[u8], option: Range<usize>, found: &mut Vec<Range<usize>>) {
    let before = Cursor::new(text, option.start).back_over(|before| before.byte == b'-').previous();
    if before.is_some_and(Char::is_in_word) {
        return;
    }
    let mut cursor = Cursor::new(text, option.end);
    cursor.take_text("ser");
    let Some(value_start) = separator::read(cursor, true) else { return };
    let argument = value::read(value_start.cursor, value_start.url_depth);
    let word = &text[argument.range.clone()];
    let earlier = &text[option.start.saturating_sub(200)..option.start];
    let follows = |words: &[&str]| words.iter().any(|word| memchr::memmem::find(earlier, word.as_bytes()).is_some());
    if matches!(text[option.end - 1], b'u' | b'U' | b'r') {
        let Some(password) = after_user(text, &argument, b':') else { return };
        let is_secret = match shape(&text[password.clone()]) {
            Shape::Number | Shape::Placeholder => false,
            Shape::Word | Shape::Identifier => follows(&["curl", "wget"]),
            Shape::Mixed | Shape::Password | Shape::Random => true,
        };
        if is_secret {
            found.push(password);
        }
    } else if !earlier.trim_ascii_end().ends_with(b"mkdir") {
        let is_login =
            follows(&["-u", "-U", "-n"]) && Sensitivity::Certain.is_secret_if_nearby(word) && !word.contains(&b':');
        if is_login || shape(word) == Shape::Password {
            found.push(argument.range);
        }
    }
}

fn after_option(
    text: &[u8],
    mut arguments: impl Iterator<Item = Value>,
    option: &str,
    may_be_next_argument: bool,
) -> Option<Range<usize>> {
    let is_option = |argument: &Value| {
        let word = &text[argument.range.clone()];
        if option.starts_with('-') {
            word.starts_with(option.as_bytes())
        } else {
            word.eq_ignore_ascii_case(option.as_bytes())
        }
    };
    let argument = arguments.find(is_option)?;
    let rest = argument.range.start + option.len()..argument.range.end;
    match argument.form {
        _ if rest.is_empty() => arguments.next().filter(|_| may_be_next_argument).map(|next| next.range),
        Form::Bare => Some(value::read(Cursor::new(text, rest.start), 0).range),
        _ => Some(rest),
    }
}

/// Returns the password in `etl/PASSWORD@db`, `etl:PASSWORD` and the like.
fn after_user(text: &[u8], argument: &Value, delimiter: u8) -> Option<Range<usize>> {
    let word = &text[argument.range.clone()];
    let user_length = word.iter().position(|&byte| byte == delimiter).filter(|&length| length > 0)?;
    let start = argument.range.start + user_length + 1;
    // `@/scripts/load.sql` and `jdbc:hive2://db` are not logins.
    let is_user = word[..user_length].iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-.=/\\@$".contains(byte));
    if !is_user || !word[0].is_ascii_alphabetic() || word.starts_with(b"jdbc:") || text[start..].starts_with(b"//") {
        return None;
    }
    let mut quoted = Cursor::new(text, start);
    if argument.form == Form::Bare && quoted.take(Char::is_quote).is_some() {
        return Some(value::read(Cursor::new(text, start), 0).range);
    }
    let service = memchr::memrchr(b'@', &text[start..argument.range.end]).filter(|&at| {
        delimiter == b'/' && !text[start + at..argument.range.end].iter().any(|byte| b"#!%*".contains(byte))
    });
    Some(start..service.map_or(argument.range.end, |length| start + length))
}

/// Returns the password in `USER etl USING PASSWORD`.
fn after_using(text: &[u8], arguments: impl Iterator<Item = Value>) -> Option<Range<usize>> {
    let ranges: Vec<_> = arguments.take(10).map(|argument| argument.range).collect();
    let is = |range: &Range<usize>, word: &str| text[range.clone()].eq_ignore_ascii_case(word.as_bytes());
    ranges.windows(4).find(|words| is(&words[0], "user") && is(&words[2], "using")).map(|words| words[3].clone())
}

/// Returns what the command reads from standard input: `echo PASSWORD | kinit` or `kinit <<< PASSWORD`.
fn piped(text: &[u8], command: Range<usize>) -> Option<Range<usize>> {
    let mut arguments = value::arguments(Cursor::new(text, command.end), 200);
    if arguments.any(|argument| &text[argument.range] == b"<<<") {
        return arguments.next().map(|argument| argument.range);
    }
    // With a keytab, kinit reads no password.
    if text[command.end..].starts_with(b" -k") {
        return None;
    }
    let command = command.start;
    let start_of_line = |at: usize| at - text[..at].iter().rev().take(300).take_while(|&&byte| byte != b'\n').count();
    let line_start = start_of_line(command);
    let (line_start, pipe) = match memchr::memrchr(b'|', &text[line_start..command]) {
        Some(pipe) => (line_start, line_start + pipe),
        // Under `set -x` each command of a pipeline has a line of its own.
        None if text[line_start] == b'+' && line_start > 0 => (start_of_line(line_start - 1), line_start - 1),
        None => return None,
    };
    let before_pipe = &text[line_start..pipe];
    let echo = memchr::memmem::rfind(before_pipe, b"echo ").or(memchr::memmem::rfind(before_pipe, b"printf "))?;
    value::arguments(Cursor::new(&text[..pipe], line_start + echo), 300).skip(1).last().map(|argument| argument.range)
}
