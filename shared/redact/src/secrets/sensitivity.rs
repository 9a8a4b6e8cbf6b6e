//! Decides from a name how likely its value is to be a secret.

use super::shape::{Shape, is_common_word, looks_like_name, shape};

/// Every name that [`sensitivity`] accepts contains one of these.
pub const KEYWORDS: [&str; 20] = [
    "pass",
    "pw",
    "psw",
    "secret",
    "token",
    "key",
    "cred",
    "cookie",
    "auth",
    "sig",
    "sas",
    "delegation",
    "jwt",
    "sessionid",
    "session_id",
    "ticket",
    "bearer",
    "crypt",
    "login",
    "connect",
];
pub const TRANSLATIONS: [&str; 9] =
    ["kennwort", "mot de passe", "contraseña", "senha", "пароль", "Пароль", "密码", "パスワード", "비밀번호"];

#[rustfmt::skip]
const PASSWORD_ENDINGS: [&str; 17] = [
    "password", "passwords", "passwd", "passwort", "passphrase", "passcode", "pwd", "pswd", "psw", "secret", "secrets",
    "secretkey", "apikey", "accesskey", "privatekey", "accountkey", "masterkey",
];
const TOKEN_ENDINGS: [&str; 11] = [
    "token",
    "tokens",
    "credential",
    "credentials",
    "cred",
    "creds",
    "cookie",
    "authorization",
    "sessionid",
    "jwt",
    "bearer",
];
#[rustfmt::skip]
const BEFORE_SECRET_KEY: [&str; 15] = [
    "access", "secret", "private", "api", "account", "encryption", "signing", "license", "shared", "master", "subscription", "auth",
    "client", "sas", "storage",
];
#[rustfmt::skip]
const BEFORE_HARMLESS_KEY: [&str; 18] = [
    "idempotency", "primary", "foreign", "partition", "sort", "row", "public", "default", "group", "cache", "object", "join", "record", "output",
    "map", "range", "routing", "s",
];
const NOT_PASSWORDS: [&str; 8] =
    ["bypass", "compass", "surpass", "overpass", "multipass", "onepass", "trespass", "oldpwd"];
/// A name with one of these endings describes a secret, and its value is not itself secret.
#[rustfmt::skip]
const DESCRIPTIONS: [&str; 63] = [
    "file", "files", "path", "dir", "location", "enabled", "enable", "class", "provider", "providers", "impl", "type", "name", "names",
    "alias", "length", "size", "interval", "ms", "secs", "seconds", "count", "timeout", "policy", "endpoint", "manager", "fallback",
    "algorithm", "expiry", "expiration", "lifetime", "mode", "regex", "period", "delay", "exception", "error", "scope", "arn", "url",
    "uri", "kind", "required", "allowed", "method", "format", "renewer", "service", "identifier", "id", "ids", "version", "keys",
    "java", "scala", "py", "jar", "jceks", "factory", "user", "username", "prompt", "source",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sensitivity {
    None,
    /// For example `key`: the value is a secret if it looks like one.
    Possible,
    /// For example `token`: the value is a secret unless it is a number, a path or a common word.
    Likely,
    /// For example `password`: any value is a secret.
    Certain,
}

pub fn sensitivity(name: &str) -> Sensitivity {
    let name = name.trim_start_matches(['-', '$']);
    // The scheduler has no secrets, and a queue may be called anything.
    if name.starts_with("yarn.scheduler.") || name.starts_with("root.") && !name.ends_with(".password") {
        return Sensitivity::None;
    }
    let lower = name.to_ascii_lowercase();
    let words = words(name, &lower);
    let (before, last) = match words[..] {
        [] => return Sensitivity::None,
        [only] => ("", only),
        [.., before, last] => (before, last),
    };
    let has_pair = |first: &str, second: &str| words.windows(2).any(|pair| pair == [first, second]);
    match last {
        // ODBC's password, or the shell's directory.
        "pwd" if name == "PWD" => Sensitivity::Likely,
        "pass" | "pw" if before.is_empty() => Sensitivity::Likely,
        _ if means_password(last) => Sensitivity::Certain,
        "key" if BEFORE_SECRET_KEY.iter().any(|kind| before.ends_with(kind)) => Sensitivity::Certain,
        "info" if has_pair("auth", "user") => Sensitivity::Certain,
        "keys" if BEFORE_SECRET_KEY.contains(&before) => Sensitivity::Likely,
        // In a property or an option it is more often a column, as in `--merge-key`.
        "key" if name.contains(char::is_lowercase) => Sensitivity::Possible,
        "key" | "auth" if !before.is_empty() && !BEFORE_HARMLESS_KEY.contains(&before) => Sensitivity::Likely,
        "sig" | "sas" | "delegation" | "passin" | "passout" => Sensitivity::Likely,
        _ if TOKEN_ENDINGS.iter().any(|ending| last.ends_with(ending)) => Sensitivity::Likely,
        "id" if before == "session" || before == "secret" => Sensitivity::Possible,
        _ if DESCRIPTIONS.contains(&last) => Sensitivity::None,
        _ if words.iter().any(|&word| word == "sas" || means_password(word)) => Sensitivity::Likely,
        _ if BEFORE_SECRET_KEY.iter().any(|kind| has_pair(kind, "key")) => Sensitivity::Likely,
        "signature" | "ticket" | "login" | "connect" | "authenticate" | "authentication" | "encrypt" | "decrypt" => {
            Sensitivity::Possible
        }
        "connection" | "module" if before == "get" || before == "login" => Sensitivity::Possible,
        _ if last.ends_with("key") || last.ends_with("auth") => Sensitivity::Possible,
        _ if words.iter().any(|word| TOKEN_ENDINGS.contains(word) || *word == "key") => Sensitivity::Possible,
        _ => Sensitivity::None,
    }
}

fn means_password(word: &str) -> bool {
    let is_abbreviated = word.ends_with("pass") || word.ends_with("pw");
    (is_abbreviated || PASSWORD_ENDINGS.iter().any(|ending| word.ends_with(ending))) && !NOT_PASSWORDS.contains(&word)
}

/// Returns whether the name belongs to an ID, a checksum or a file, any of which may look like a generated key.
pub fn names_an_id(name: &str) -> bool {
    const ENDINGS: [&str; 15] = [
        "id", "ids", "uuid", "etag", "checksum", "sha", "md", "hash", "digest", "commit", "revision", "file", "node",
        "nodes", "source",
    ];
    let lower = name.to_ascii_lowercase();
    words(name, &lower).last().is_some_and(|last| ENDINGS.contains(last) || last.ends_with("requestid"))
}

/// Splits `lower` at punctuation, at digits, and where `name` starts a word with a capital.
fn words<'a>(name: &str, lower: &'a str) -> Vec<&'a str> {
    let bytes = name.as_bytes();
    let mut words = Vec::new();
    let mut start = 0;
    for end in 1..=bytes.len() {
        let is_camel_case_boundary =
            bytes[end - 1].is_ascii_lowercase() && bytes.get(end).is_some_and(u8::is_ascii_uppercase);
        if !bytes[end - 1].is_ascii_alphabetic() {
            start = end;
        } else if is_camel_case_boundary || !bytes.get(end).is_some_and(u8::is_ascii_alphabetic) {
            words.push(&lower[start..end]);
            start = end;
        }
    }
    words
}

impl Sensitivity {
    /// Returns whether a value that is clearly assigned to such a name is a secret.
    pub fn is_secret_if_assigned(self, value: &[u8]) -> bool {
        match (self, shape(value)) {
            (Self::None, _) | (_, Shape::Placeholder) => false,
            (Self::Certain, _) => true,
            (_, Shape::Random | Shape::Password) => true,
            (Self::Possible, Shape::Mixed) => value.len() >= 8 && value.iter().all(u8::is_ascii_alphanumeric),
            (Self::Possible, _) | (_, Shape::Identifier) => false,
            (Self::Likely, Shape::Number) => value.len() > 9,
            (Self::Likely, _) => !is_common_word(value),
        }
    }

    /// Returns whether a word that is only near such a name is a secret.
    pub fn is_secret_if_nearby(self, value: &[u8]) -> bool {
        match shape(value) {
            Shape::Random | Shape::Password => self >= Self::Likely,
            Shape::Mixed => self == Self::Certain && value.len() >= 6 && !looks_like_name(value),
            _ => false,
        }
    }
}
