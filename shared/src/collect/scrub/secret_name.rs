//! Whether a name says that its value is a secret.

/// Every name that [`secrecy`] accepts holds one of these.
pub const HINTS: [&str; 14] = [
    "pass",
    "pw",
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
    "session",
    "ticket",
];

const CERTAIN_ENDINGS: [&str; 10] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "secretkey",
    "apikey",
    "accesskey",
    "privatekey",
    "storepass",
    "keypass",
];
const LIKELY_ENDINGS: [&str; 9] =
    ["token", "credential", "credentials", "creds", "cookie", "authorization", "sessionid", "jwt", "sas"];
const SECRET_KEYS: [&str; 9] =
    ["access", "secret", "private", "api", "account", "encryption", "signing", "license", "shared"];
const OPEN_KEYS: [&str; 9] = ["primary", "foreign", "partition", "sort", "row", "public", "default", "group", "cache"];
/// A name that ends so describes a secret, and is none.
const ABOUT: [&str; 30] = [
    "file",
    "path",
    "dir",
    "location",
    "enabled",
    "enable",
    "class",
    "provider",
    "impl",
    "type",
    "name",
    "alias",
    "length",
    "size",
    "interval",
    "ms",
    "secs",
    "count",
    "timeout",
    "policy",
    "endpoint",
    "manager",
    "fallback",
    "algorithm",
    "expiry",
    "lifetime",
    "mode",
    "regex",
    "period",
    "delay",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    None,
    /// If the value looks random.
    Possible,
    /// Unless it is a word of a sentence.
    Likely,
    Certain,
}

pub fn secrecy(name: &str) -> Secrecy {
    // The scheduler has no secrets, and a queue may be called anything.
    if name.starts_with("yarn.scheduler.") {
        return Secrecy::None;
    }
    let words = words(name);
    let (before, last) = match &words[..] {
        [] => return Secrecy::None,
        [only] => ("", only.as_str()),
        [.., before, last] => (before.as_str(), last.as_str()),
    };
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    let has_pair = |first, second| words.windows(2).any(|pair| pair[0] == first && pair[1] == second);
    match last {
        _ if ends_in(&CERTAIN_ENDINGS) => Secrecy::Certain,
        // ODBC's password, or the shell's directory.
        "pwd" if name == "PWD" => Secrecy::Likely,
        "pwd" => Secrecy::Certain,
        "pass" | "pw" if !before.is_empty() => Secrecy::Certain,
        "key" if SECRET_KEYS.contains(&before) => Secrecy::Certain,
        "key" if !before.is_empty() && !OPEN_KEYS.contains(&before) => Secrecy::Likely,
        "sig" | "pass" | "delegation" => Secrecy::Likely,
        "auth" if !before.is_empty() => Secrecy::Likely,
        _ if ends_in(&LIKELY_ENDINGS) => Secrecy::Likely,
        _ if ABOUT.contains(&last) => Secrecy::None,
        _ if words.iter().any(|word| word == "sas" || CERTAIN_ENDINGS.contains(&word.as_str())) => Secrecy::Likely,
        _ if SECRET_KEYS.iter().any(|kind| has_pair(*kind, "key")) => Secrecy::Likely,
        "key" | "auth" | "signature" | "ticket" | "pw" => Secrecy::Possible,
        _ if words.iter().any(|word| word == "token" || word == "credentials") => Secrecy::Possible,
        _ => Secrecy::None,
    }
}

/// In lower case, split at punctuation, digits and camel humps.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for c in name.chars() {
        if c.is_ascii_alphabetic() {
            if !previous.is_ascii_alphabetic() || (previous.is_ascii_lowercase() && c.is_ascii_uppercase()) {
                words.push(String::new());
            }
            words.last_mut().into_iter().for_each(|word| word.push(c.to_ascii_lowercase()));
        }
        previous = c;
    }
    words
}

impl Secrecy {
    pub fn covers(self, value: &[u8]) -> bool {
        const BLANKS: [&str; 9] = ["", "true", "false", "null", "none", "yes", "no", "<redacted>", super::REDACTED];
        let value = value.trim_ascii();
        let is_reference = value.starts_with(b"${") && value.ends_with(b"}") && !value.contains(&b'-');
        if is_reference || BLANKS.iter().any(|blank| blank.as_bytes().eq_ignore_ascii_case(value)) {
            return false;
        }
        match self {
            Self::None => false,
            Self::Possible => looks_random(value),
            Self::Likely if value.starts_with(b"/") && !value.contains(&b'+') && !value.contains(&b'=') => false,
            Self::Likely => value.len() > 9 || !value.iter().all(u8::is_ascii_digit),
            Self::Certain => true,
        }
    }
}

/// Not a word, a class, a path or one of YARN's IDs.
pub fn looks_random(value: &[u8]) -> bool {
    let has = |test: fn(&u8) -> bool| value.iter().any(test);
    let is_known = [&b"/"[..], b"org.", b"com.", b"java"].iter().any(|start| value.starts_with(start))
        || crate::model::AppId::find_all(&String::from_utf8_lossy(value)).next().is_some();
    let is_mixed = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
    !is_known && !has(u8::is_ascii_whitespace) && value.len() >= 10 && (is_mixed || value.ends_with(b"="))
}
