//! Classifies a value by its characters alone, without the name that it belongs to.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use yarn_model::AppId;

use super::randomness::looks_generated;
use crate::REDACTED;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// An empty value, a boolean, a variable, or a mask such as `****`.
    Placeholder,
    Number,
    /// Letters alone, or several words.
    Word,
    /// A path, an address, a class, a property, a time, or one of YARN's IDs.
    Identifier,
    /// Letters with digits or symbols, such as `hunter2` or `node12`.
    Mixed,
    /// A value that satisfies a typical password policy, such as `Summer2026`.
    Password,
    /// A generated key, a hash or a UUID.
    Random,
}

/// Words that follow "password" or "token" in sentences.
static COMMON_WORDS: LazyLock<BTreeSet<&str>> =
    LazyLock::new(|| include_str!("common_words.txt").split_whitespace().collect());

/// The prefixes of technical terms that contain digits and are not passwords.
#[rustfmt::skip]
const TECHNICAL_TERMS: [&str; 30] = [
    "sha", "aes", "rsa", "md5", "tls", "ssl", "utf", "base64", "x509", "pkcs", "krb", "oauth", "hmac", "ipv", "aws4", "des3", "rc4",
    "http", "scram", "pbkdf", "log4j", "py4j", "slf4j", "hs256", "rs256", "hiveserver2", "sigv4", "ed25519", "ora-", "errorcode",
];

pub fn shape(value: &[u8]) -> Shape {
    let has = |test: fn(&u8) -> bool| value.iter().any(test);
    if is_placeholder(value) {
        Shape::Placeholder
    } else if value.iter().all(|byte| byte.is_ascii_digit() || b".,-".contains(byte)) {
        Shape::Number
    } else if has(u8::is_ascii_whitespace) {
        Shape::Word
    } else if is_hash(value) || looks_generated(value) {
        Shape::Random
    } else if is_identifier(value) {
        Shape::Identifier
    } else if !has(u8::is_ascii_digit) && !trim_final_punctuation(value).iter().any(is_password_symbol) {
        Shape::Word
    } else if is_password(value) {
        Shape::Password
    } else {
        Shape::Mixed
    }
}

/// Returns whether a secret is unusual enough for all its copies to be removed.
///
/// Removing a common word everywhere would damage the log, and a reader could guess the word from the gaps.
pub fn is_distinctive(value: &[u8]) -> bool {
    let is_in_one_case = !value.iter().any(u8::is_ascii_uppercase) || !value[1..].iter().any(u8::is_ascii_lowercase);
    let is_long_enough = match shape(value) {
        Shape::Placeholder | Shape::Number | Shape::Identifier => false,
        Shape::Word if value.iter().any(|byte| byte.is_ascii_digit() || is_password_symbol(byte)) => value.len() >= 8,
        Shape::Word if is_in_one_case => value.len() >= 12,
        Shape::Word => value.len() >= 10,
        Shape::Mixed | Shape::Password | Shape::Random => value.len() >= 6,
    };
    // In source code a variable stands for the secret, as in `password=db_password`.
    let mut words = value.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    is_long_enough && value.len() <= 4096 && !words.all(is_common_word)
}

/// Returns whether the value looks like a host, table or class: `node-0001`, `customer_number`, `LoadOrders`.
pub fn looks_like_name(value: &[u8]) -> bool {
    let is_lowercase = value.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.'));
    is_lowercase && value.iter().any(|byte| b"-_.".contains(byte)) || value.iter().all(u8::is_ascii_alphabetic)
}

pub fn is_common_word(word: &[u8]) -> bool {
    let lower = trim_final_punctuation(word).to_ascii_lowercase();
    str::from_utf8(&lower).is_ok_and(|word| word.split(['_', '-']).all(|part| COMMON_WORDS.contains(part)))
}

/// Returns whether the value is a column's type, as in `password VARCHAR(128)` or `password:string`.
pub fn is_column_type(value: &[u8]) -> bool {
    const TYPES: [&str; 8] = ["string", "stringtype", "varchar", "nvarchar", "char", "binary", "binarytype", "text"];
    let name = value.split(|byte| b"(,>".contains(byte)).next().unwrap_or_default();
    TYPES.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

fn trim_final_punctuation(word: &[u8]) -> &[u8] {
    &word[..word.len() - word.iter().rev().take_while(|byte| b".:!?".contains(byte)).count()]
}

fn is_password_symbol(byte: &u8) -> bool {
    b"!@#$%^&*+~?".contains(byte)
}

fn is_placeholder(value: &[u8]) -> bool {
    const WORDS: [&str; 14] = [
        "true",
        "false",
        "null",
        "none",
        "nil",
        "yes",
        "no",
        "%s",
        "?",
        "hidden",
        "redacted",
        "masked",
        "undefined",
        "empty",
    ];
    let inner = value.trim_ascii();
    let inner = &inner[inner.iter().take_while(|byte| b"*([<{".contains(byte)).count()..];
    let inner = &inner[..inner.len() - inner.iter().rev().take_while(|byte| b"*)]>}.".contains(byte)).count()];
    let is_name = |name: &[u8]| name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte));
    let is_variable = match value {
        [b'$', b'{', name @ .., b'}'] => is_name(name),
        [b'$', name @ ..] => is_name(name) && name.contains(&b'_') && !name.iter().any(u8::is_ascii_lowercase),
        _ => false,
    };
    is_variable
        || inner.iter().all(|byte| b"xX*".contains(byte)) && inner.len() != 1
        || value == REDACTED.as_bytes()
        || WORDS.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(inner))
}

fn is_hash(value: &[u8]) -> bool {
    value.len() >= 16 && value.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-')
}

fn is_identifier(value: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(trim_final_punctuation(value)) else { return false };
    let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-$/:".contains(&byte));
    let is_path = (text.starts_with(['/', '$']) || text.starts_with("./")) && text.contains('/') && is_plain(text);
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_address = text.rsplit_once(':').is_some_and(|(host, port)| is_plain(host) && is_number(port));
    let is_time = text.len() >= 10 && text.bytes().all(|byte| byte.is_ascii_digit() || b"-:.TZ+".contains(&byte));
    // A class, a property, a host, a principal or a file. `Summer.2026` does not match.
    let last_part = text.rsplit_once('.').map(|(_, last)| last);
    let is_dotted = is_plain(&text.replacen('@', "", 1))
        && last_part.is_some_and(|last| last.len() >= 2 && last.starts_with(char::is_alphabetic))
        && (text.matches('.').count() > 1
            || last_part.is_some_and(|last| last.bytes().all(|byte| byte.is_ascii_alphabetic())))
        && !text.split('.').any(|part| looks_generated(part.as_bytes()));
    let is_url = text.split_once("://").is_some_and(|(scheme, _)| is_plain(scheme));
    let is_call = text.split_once(['(', '[']).is_some_and(|(function, _)| function.contains('.') && is_plain(function));
    // As Java's toString() writes it.
    let is_object = text.split_once('{').is_some_and(|(class, fields)| is_plain(class) && fields.contains('='));
    let is_pointer = text
        .strip_prefix("0x")
        .is_some_and(|digits| digits.len() <= 16 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let is_exception = text.ends_with("Exception") || text.ends_with("Error");
    is_column_type(value)
        || is_exception
        || is_call
        || is_object
        || is_pointer
        || is_path
        || is_url
        || is_address
        || is_time
        || is_dotted
        || AppId::find_all(text).next().is_some()
}

fn is_password(value: &[u8]) -> bool {
    let value = value.strip_suffix(b".").unwrap_or(value);
    let has = |test: fn(&u8) -> bool| value.iter().any(test);
    let kinds = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit, is_password_symbol];
    let lower = value.to_ascii_lowercase();
    let is_technical = TECHNICAL_TERMS.iter().any(|term| lower.starts_with(term.as_bytes()))
        || ["exception", "error", "mb", "gb", "ms"].iter().any(|ending| lower.ends_with(ending.as_bytes()));
    let is_compound = has(|byte| b"/=:([<,".contains(byte));
    // A column in one of Spark's plans, as `order_id#14`.
    let is_column = value.contains(&b'#')
        && value.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'#' | b'L'));
    (6..=64).contains(&value.len())
        && !is_column
        && kinds.into_iter().filter(|&kind| has(kind)).count() >= 3
        && !is_technical
        && !is_compound
}
