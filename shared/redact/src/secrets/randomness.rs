//! Decides whether a word consists of random characters, as a generated key does.

pub const MIN_KEY_LENGTH: usize = 16;

/// For each letter from a to z, the letters that commonly follow it. These pairs make up 97% of those in the names of
/// the classes in a Hadoop installation, and 43% of random pairs.
#[rustfmt::skip]
const COMMON_PAIRS: [&str; 26] = [
    "bcdfgiklmnprstuvxy", "aeijlorsuy", "acehiklmorstuy", "abdefiloprsu", "abcdefghilmnopqrstuvwxy", "aefilorstu", "aeghilnorsu",
    "adeiortu", "abcdefglmnoprstvxz", "aceos", "aeis", "adeilopstuvy", "abeilmopsu", "acdefgijknopstuv", "abcdfgiklmnoprstuvwx",
    "aehiloprstu", "u", "abcdefgikmnoprstuvy", "acefhiklmnopstuy", "acehiloprstuwxy", "abcdefgilmnoprst", "aeio", "aeior", "ceimpt",
    "acmnpst", "ae",
];

/// Returns whether the byte is in the standard or the URL-safe alphabet of Base64.
pub fn is_key_character(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'_' | b'-' | b'~')
}

/// Returns whether a new part starts between two characters: at a capital in camel case, or between letter and digit.
pub fn changes_kind(first: u8, second: u8) -> bool {
    let is_camel_case_boundary = first.is_ascii_lowercase() && second.is_ascii_uppercase();
    is_camel_case_boundary
        || first.is_ascii_digit() && second.is_ascii_alphabetic()
        || first.is_ascii_alphabetic() && second.is_ascii_digit()
}

fn is_common_pair(first: u8, second: u8) -> bool {
    let followers = COMMON_PAIRS[usize::from(first.to_ascii_lowercase() - b'a')];
    followers.as_bytes().contains(&second.to_ascii_lowercase())
}

/// Returns whether the characters are in a random order, unlike those of words, numbers or names in camel case.
/// Hexadecimal does not count: checksums, UUIDs and Flink's job IDs are written in it.
pub fn looks_generated(word: &[u8]) -> bool {
    let word = &word[..word.len() - word.iter().rev().take_while(|&&byte| byte == b'=').count()];
    if word.len() < MIN_KEY_LENGTH || !word.iter().all(|&byte| is_key_character(byte)) {
        return false;
    }
    let mut characters = 0;
    let mut unusual_pairs = 0;
    let mut in_words = 0;
    let mut has_both_cases = false;
    for part in word.split(|byte| !byte.is_ascii_alphanumeric()).filter(|part| !is_hexadecimal(part)) {
        characters += part.len();
        has_both_cases |= part.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            || part.iter().any(u8::is_ascii_lowercase) && part[1..].iter().any(u8::is_ascii_uppercase);
        for piece in part.chunk_by(|&first, &second| !changes_kind(first, second)) {
            let rare_pairs = if piece[0].is_ascii_digit() {
                0
            } else {
                piece.windows(2).filter(|pair| !is_common_pair(pair[0], pair[1])).count()
            };
            unusual_pairs += rare_pairs + 1;
            in_words += word_length(piece);
        }
        unusual_pairs -= 1;
    }
    let min_length = if has_both_cases { MIN_KEY_LENGTH - 2 } else { 20 };
    characters >= min_length && unusual_pairs * 100 >= characters * 38 && in_words * 100 < characters * 55
}

/// Returns how many letters at the end of a piece form a word, such as `File` in `AFile`.
fn word_length(piece: &[u8]) -> usize {
    let lowercase = piece.iter().rev().take_while(|byte| byte.is_ascii_lowercase()).count();
    let word = if lowercase == 0 { piece } else { &piece[piece.len() - piece.len().min(lowercase + 1)..] };
    if word.len() < 3 || !word[0].is_ascii_alphabetic() {
        return 0;
    }
    let rare_pairs = word.windows(2).filter(|pair| !is_common_pair(pair[0], pair[1])).count();
    let vowels = word.iter().filter(|letter| b"aeiouyAEIOUY".contains(letter)).count();
    if rare_pairs <= word.len() / 7 && vowels * 6 >= word.len() { word.len() } else { 0 }
}

fn is_hexadecimal(part: &[u8]) -> bool {
    let digits = part.strip_prefix(b"0x").unwrap_or(part);
    let is_in = |alphabet: &[u8]| digits.iter().all(|byte| byte.is_ascii_digit() || alphabet.contains(byte));
    is_in(b"abcdef") || is_in(b"ABCDEF")
}
