//! Parses a reply so that one invalid value does not make the rest unreadable.
//!
//! A valid reply is parsed once, directly into its type. From any other reply, each value that the type rejects is
//! removed and reported.

use std::fmt;

use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::map::Entry;
use serde_json::{Map, Value};

use super::json_lines::JsonLines;
use super::wire::TOO_LONG;

/// Each removal parses the reply again. A reply that needs more removals has a different shape.
const MAX_REMOVALS: usize = 1000;

type Parser<'a> = &'a mut dyn FnMut(&[u8]) -> serde_json::Result<()>;

/// Returns the value, and the paths of what was left out of it, such as `nodes.node[3].state`.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<(T, Vec<String>)> {
    let mut value = None;
    let skipped = parse_with(bytes, &mut |text| {
        value = Some(serde_json::from_slice(text)?);
        Ok(())
    })?;
    Ok((value.expect("the last call of the parser has succeeded"), skipped))
}

/// This is not generic, so that the binaries have one copy of it, and one parser for each type.
fn parse_with(bytes: &[u8], parser: Parser) -> serde_json::Result<Vec<String>> {
    match parser(bytes) {
        Ok(()) => Ok(Vec::new()),
        Err(cause) if cause.is_eof() || cause.to_string().starts_with(TOO_LONG) => Err(cause),
        Err(cause) => {
            let Tree(tree) = serde_json::from_slice(well_formed(bytes).as_bytes())?;
            without_invalid_values(JsonLines::new(tree), parser).ok_or(cause)
        }
    }
}

fn without_invalid_values(mut lines: JsonLines, parser: Parser) -> Option<Vec<String>> {
    let mut skipped: Vec<String> = Vec::new();
    for _ in 0..=MAX_REMOVALS {
        let Err(error) = parser(&lines.text(usize::MAX)) else { return Some(skipped) };
        let mut line = error.line().checked_sub(1)?;
        // The parser may have moved on to the next line before it reported the error.
        let may_have_moved_on = error.column() == 0 || lines.is_closing_bracket(line);
        if may_have_moved_on && parser(&lines.text(line)).is_err_and(|earlier| !earlier.is_eof()) {
            line -= 1;
        }
        let path = lines.remove_value_at(line)?;
        // If a removed member was required, its object is removed next, and only the object is reported.
        skipped.retain(|earlier| !earlier.strip_prefix(&path).is_some_and(|rest| rest.starts_with(['.', '['])));
        skipped.push(path);
    }
    None
}

/// Replaces invalid UTF-8, and the half of a surrogate pair that Java writes where it has truncated a text.
fn well_formed(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let code_unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(text.len());
    let mut rest = &text[..];
    while let Some(start) = rest.find('\\') {
        repaired.push_str(&rest[..start]);
        rest = &rest[start..];
        let length = match (code_unit(rest), rest.get(6..).and_then(code_unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                repaired.push(char::REPLACEMENT_CHARACTER);
                rest = &rest[6..];
                continue;
            }
            _ if rest.starts_with("\\\\") => 2,
            _ => 1,
        };
        repaired.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    repaired + rest
}

/// A JSON value in which a repeated member becomes a list. Jersey writes some lists that way.
struct Tree(Value);

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TreeVisitor).map(Self)
    }
}

struct TreeVisitor;

impl<'de> Visitor<'de> for TreeVisitor {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Value, A::Error> {
        let mut elements = Vec::new();
        while let Some(Tree(element)) = seq.next_element()? {
            super::wire::push_bounded(&mut elements, element)?;
        }
        Ok(Value::Array(elements))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut members = Map::new();
        while let Some((key, Tree(value))) = map.next_entry::<String, _>()? {
            match members.entry(key) {
                Entry::Vacant(first) => {
                    first.insert(value);
                }
                Entry::Occupied(mut earlier) => {
                    let mut elements = as_list(earlier.get_mut().take());
                    elements.extend(as_list(value));
                    earlier.insert(Value::Array(elements));
                }
            }
        }
        Ok(Value::Object(members))
    }
}

fn as_list(value: Value) -> Vec<Value> {
    match value {
        Value::Array(elements) => elements,
        other => vec![other],
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::rest::wire::Lenient;

    #[derive(Debug, Deserialize, PartialEq)]
    struct Element {
        id: u8,
        #[serde(default)]
        name: String,
    }

    #[test]
    fn an_invalid_member_is_dropped_and_so_is_an_element_that_requires_it() {
        let text = br#"[{"id":1,"name":null},{"id":2,"name":"b"},{"id":"x","name":"c"}]"#;
        let (elements, skipped) = parse::<Vec<Element>>(text).unwrap();
        assert_eq!(elements, [Element { id: 1, name: String::new() }, Element { id: 2, name: "b".into() }]);
        assert_eq!(skipped, ["[0].name", "[2]"]);
    }

    #[test]
    fn a_value_that_is_rejected_after_it_was_read_is_the_one_that_is_dropped() {
        #[derive(Debug, Default, Deserialize)]
        #[serde(default)]
        struct Limits {
            first: Lenient,
            last: Lenient,
        }
        for (text, wanted, path) in [
            (r#"[{"first":"x","last":2}]"#, (0.0, 2.0), "[0].first"),
            (r#"[{"first":1,"last":"x"}]"#, (1.0, 0.0), "[0].last"),
            (r#"[{"first":{"a":[1]},"last":2}]"#, (0.0, 2.0), "[0].first"),
            (r#"[{"first":1,"last":{"a":[1]}}]"#, (1.0, 0.0), "[0].last"),
        ] {
            let (limits, skipped) = parse::<Vec<Limits>>(text.as_bytes()).unwrap();
            assert_eq!(((limits[0].first.0, limits[0].last.0), skipped), (wanted, vec![path.to_owned()]), "{text}");
        }
    }

    #[test]
    fn another_shape_is_an_error() {
        assert!(parse::<Element>(br#"{"error":"busy"}"#).is_err());
        assert!(parse::<Vec<u8>>(format!("[{}1]", "null,".repeat(MAX_REMOVALS + 1)).as_bytes()).is_err());
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(512))]

        #[test]
        fn exactly_the_invalid_values_are_dropped(kinds in prop::collection::vec((0..4_usize, 0..5_usize), 0..8)) {
            let invalid = ["-1", "[]", "[[1],2]", "{}", r#"{"a":{"b":1}}"#];
            let (mut texts, mut wanted, mut paths) = (Vec::new(), Vec::new(), Vec::new());
            for (index, &(kind, value)) in kinds.iter().enumerate() {
                let (value, id) = (invalid[value], index as u8);
                let (text, name, path) = match kind {
                    0 => (format!(r#"{{"id":{id},"name":"n"}}"#), Some("n"), None),
                    1 => (format!(r#"{{"id":{id},"name":{value}}}"#), Some(""), Some(format!("[{index}].name"))),
                    2 => (format!(r#"{{"id":{value},"name":"n"}}"#), None, Some(format!("[{index}]"))),
                    _ => (value.to_owned(), None, Some(format!("[{index}]"))),
                };
                // serde also reads a struct from a list of its fields.
                prop_assume!(text != "[[1],2]");
                texts.push(text);
                wanted.extend(name.map(|name| Element { id, name: name.into() }));
                paths.extend(path);
            }
            prop_assert_eq!(parse::<Vec<Element>>(format!("[{}]", texts.join(",")).as_bytes()).unwrap(), (wanted, paths));
        }

        #[test]
        fn any_java_string_is_read(
            units in prop::collection::vec(prop::sample::select(vec![0xD83D_u16, 0xDE00, 0x5C, 0x75, 0xE9]), 0..8),
        ) {
            let escape = |unit: &u16| match unit {
                0x5C => "\\\\".to_owned(),
                0x75 => "ud83d".to_owned(),
                _ => format!("\\u{unit:04x}"),
            };
            let json = format!("\"{}\"", units.iter().map(escape).collect::<String>());
            let wanted = String::from_utf16_lossy(&units).replace('u', "ud83d");
            prop_assert_eq!(parse::<String>(json.as_bytes()).unwrap(), (wanted, Vec::new()));
        }
    }
}
