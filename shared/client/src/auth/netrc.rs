//! Reads `~/.netrc`, or the file that `NETRC` points to.

use std::path::PathBuf;

use yarn_text_input::decode;

use crate::environment::env_var;

#[cfg_attr(test, derive(Debug, PartialEq, Eq))]
pub struct Login {
    pub login: String,
    pub password: String,
}

#[derive(Default)]
struct Entry {
    /// None for the `default` entry.
    machine: Option<String>,
    login: Option<String>,
    password: Option<String>,
}

/// Returns the login for a host from the user's file. The `default` entry is used only if `use_default` is set.
pub fn look_up(host: &str, use_default: bool) -> Option<Login> {
    let path = match env_var("NETRC") {
        Some(path) => PathBuf::from(path),
        None => PathBuf::from(env_var("HOME")?).join(".netrc"),
    };
    let bytes = std::fs::read(path).ok()?;
    find(&decode(&bytes), host, use_default)
}

/// Returns the login for a host from the text of a file.
pub fn find(text: &str, host: &str, use_default: bool) -> Option<Login> {
    let entries = parse(text)?;
    let is_for_host = |entry: &&Entry| entry.machine.as_ref().is_some_and(|machine| machine.eq_ignore_ascii_case(host));
    let entry = match entries.iter().find(is_for_host) {
        Some(entry) => entry,
        None if use_default => entries.iter().find(|entry| entry.machine.is_none())?,
        None => return None,
    };
    Some(Login { login: entry.login.clone()?, password: entry.password.clone()? })
}

fn parse(text: &str) -> Option<Vec<Entry>> {
    let mut rest = text;
    let mut entries = Vec::<Entry>::new();
    while let Some(keyword) = next_token(&mut rest) {
        match (keyword.as_str(), entries.last_mut()) {
            ("machine", _) => entries.push(Entry { machine: Some(next_token(&mut rest)?), ..Entry::default() }),
            ("default", _) => entries.push(Entry::default()),
            ("login", Some(entry)) => entry.login = next_token(&mut rest),
            ("password", Some(entry)) => entry.password = next_token(&mut rest),
            ("account", _) => {
                next_token(&mut rest);
            }
            // A macro ends at the next empty line.
            ("macdef", _) => {
                let lines = rest.split_inclusive('\n').take_while(|line| !line.trim().is_empty());
                rest = &rest[lines.map(str::len).sum()..];
            }
            (comment, _) if comment.starts_with('#') => rest = rest.trim_start_matches(|c| c != '\n' && c != '\r'),
            _ => {}
        }
    }
    Some(entries)
}

/// Removes the next token from `rest` and returns it. A token may be in double quotes, with backslash escapes.
fn next_token(rest: &mut &str) -> Option<String> {
    *rest = rest.trim_start();
    if rest.is_empty() {
        return None;
    }
    let Some(quoted) = rest.strip_prefix('"') else {
        let (token, after) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
        *rest = after;
        return Some(token.to_owned());
    };
    let mut token = String::new();
    let mut characters = quoted.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => break,
            '\\' => token.extend(characters.next()),
            _ => token.push(character),
        }
    }
    *rest = characters.as_str();
    Some(token)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const FILE: &str = "# machine gate login old password gone\r\ndefault login any password body\n\
        macdef init\nmachine gate login macro password text\n\n\
        machine other login bob password default\nmachine Gate\n  login alice account x password \"#a \\\"b\"\n";

    fn login(login: &str, password: &str) -> Option<Login> {
        Some(Login { login: login.to_owned(), password: password.to_owned() })
    }

    #[test]
    fn a_host_gets_its_own_entry_and_the_default_only_if_allowed() {
        assert_eq!(find(FILE, "gate", true), login("alice", "#a \"b"));
        assert_eq!(find(FILE, "other", false), login("bob", "default"));
        assert_eq!(find(FILE, "unlisted", true), login("any", "body"));
        assert_eq!(find(FILE, "unlisted", false), None);
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn any_quoted_password_is_read_unchanged(password in "\\PC{0,12}") {
            let quoted = password.replace('\\', "\\\\").replace('"', "\\\"");
            let text = format!("machine a login b password \"{quoted}\" machine c login d password e");
            prop_assert_eq!(find(&text, "a", false), login("b", &password));
        }
    }
}
