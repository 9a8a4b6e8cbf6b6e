//! Long lists, parsed element by element as the bytes arrive. The whole reply is never in memory, and parsing
//! is done while the ResourceManager is still sending.

use std::collections::BTreeMap;
use std::io::{self, Read};

use serde::de::{DeserializeOwned, IgnoredAny};
use yarn_error::Result;
use yarn_model::Parsed;

use super::json;
use super::reply::{skipped, unreadable};
use super::wire::{Wrapped, push_bounded};
use crate::{Request, Source};

const WINDOW: usize = 128 << 10;

/// What was read, and the paths of what was left out.
type ParseResult<T> = serde_json::Result<(T, Vec<String>)>;

/// Returns the elements of a reply such as `{"nodes": {"node": [...]}}`.
pub fn list<T: DeserializeOwned>(
    source: &dyn Source,
    request: Request,
    outer: &str,
    inner: &str,
) -> Result<Parsed<Vec<T>>> {
    let mut parsed = Ok(Parsed::default());
    source.stream(&request, &mut |reply| {
        parsed = parse_list(source, &request, reply, outer, inner)?;
        Ok(())
    })?;
    parsed
}

/// The same as [`list`], for a reply that has begun to arrive. The outer error is a failure to read it.
pub fn parse_list<T: DeserializeOwned>(
    source: &dyn Source,
    request: &Request,
    reply: &mut dyn Read,
    outer: &str,
    inner: &str,
) -> io::Result<Result<Parsed<Vec<T>>>> {
    let mut window = Window { reply, bytes: Vec::new(), parsed: 0, step: WINDOW };
    Ok(match window.list(outer, inner)? {
        Ok((value, paths)) => Ok(Parsed { value, skipped: skipped(source, request, paths) }),
        Err(cause) => Err(unreadable(source, request, &window.bytes, &cause)),
    })
}

/// The part of a reply that has been received and not yet discarded.
struct Window<'a> {
    reply: &'a mut dyn Read,
    bytes: Vec<u8>,
    /// The number of those bytes that have been parsed.
    parsed: usize,
    step: usize,
}

impl Window<'_> {
    /// Reads more of the reply. Returns false at its end.
    fn advance(&mut self) -> io::Result<bool> {
        self.bytes.drain(..std::mem::take(&mut self.parsed));
        // Doubling keeps the work linear when one element is longer than the window.
        let more = self.step.max(self.bytes.len());
        self.bytes.reserve(more);
        Ok(self.reply.take(more as u64).read_to_end(&mut self.bytes)? > 0)
    }

    fn list<T: DeserializeOwned>(&mut self, outer: &str, inner: &str) -> io::Result<ParseResult<Vec<T>>> {
        let opening = format!(r#"{{"{outer}":{{"{inner}":["#);
        while self.bytes.len() <= opening.len() && self.advance()? {}
        if !self.bytes.starts_with(format!("{opening}{{").as_bytes()) {
            self.reply.read_to_end(&mut self.bytes)?;
            return Ok(parse_whole(&self.bytes, outer));
        }
        self.parsed = opening.len();
        let mut elements = Vec::new();
        let mut left_out = Vec::new();
        for position in 0_usize.. {
            let kept = self.element()?.and_then(|(element, paths)| {
                for path in paths {
                    push_bounded(&mut left_out, format!("{outer}.{inner}[{position}]{path}"))?;
                }
                element.map_or(Ok(()), |element| push_bounded(&mut elements, element))
            });
            if let Err(cause) = kept {
                return Ok(Err(cause));
            }
            while self.bytes[self.parsed..].trim_ascii_start().is_empty() && self.advance()? {}
            let Some(rest) = self.bytes[self.parsed..].trim_ascii_start().strip_prefix(b",") else { break };
            self.parsed = self.bytes.len() - rest.len();
        }
        // What is left must close the list, or the reply was cut off between two elements.
        self.bytes.splice(..self.parsed, opening.bytes().chain(*b"{}"));
        self.reply.read_to_end(&mut self.bytes)?;
        Ok(serde_json::from_slice(&self.bytes).map(|IgnoredAny| (elements, left_out)))
    }

    /// Parses the next element, which is `None` if nothing of it can be read. The paths are relative to the element.
    fn element<T: DeserializeOwned>(&mut self) -> io::Result<ParseResult<Option<T>>> {
        if let Ok((element, length)) = self.peek()? {
            self.parsed += length;
            return Ok(Ok((Some(element), Vec::new())));
        }
        let length = match self.peek()? {
            Ok((IgnoredAny, length)) => length,
            Err(cause) => return Ok(Err(cause)),
        };
        let parsed = json::parse(&self.bytes[self.parsed..][..length]);
        self.parsed += length;
        Ok(Ok(match parsed {
            Ok((element, paths)) => (Some(element), paths.iter().map(|path| format!(".{path}")).collect()),
            Err(_) => (None, vec![String::new()]),
        }))
    }

    /// Returns the next value and its length in bytes, without consuming it.
    fn peek<T: DeserializeOwned>(&mut self) -> io::Result<serde_json::Result<(T, usize)>> {
        loop {
            let rest = &self.bytes[self.parsed..];
            let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
            let next = values.next().unwrap_or_else(|| serde_json::from_slice(b""));
            let length = values.byte_offset();
            // A number that ends at the edge of the window may be incomplete, although the parser does not say so.
            let is_final = match &next {
                Ok(_) => length < rest.len(),
                Err(cause) => !cause.is_eof() && cause.line() == 1 && cause.column() < rest.len(),
            };
            if is_final || !self.advance()? {
                return Ok(next.map(|value| (value, length)));
            }
        }
    }
}

/// Parses a reply with any other layout: no elements, a single element without brackets, or white space.
fn parse_whole<T: DeserializeOwned>(bytes: &[u8], outer: &str) -> ParseResult<Vec<T>> {
    let (mut lists, paths) = json::parse::<BTreeMap<String, Wrapped<T>>>(bytes)?;
    match lists.remove(outer) {
        None if !lists.is_empty() || !paths.is_empty() => Err(serde::de::Error::custom(format!("it has no '{outer}'"))),
        list => Ok((list.unwrap_or_default().0, paths)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn streamed(text: &str, step: usize) -> Option<Vec<Value>> {
        let mut window = Window { reply: &mut text.as_bytes(), bytes: Vec::new(), parsed: 0, step };
        window.list("nodes", "node").unwrap().ok().map(|(elements, _)| elements)
    }

    #[test]
    fn every_layout_of_a_list() {
        for empty in ["{}", r#"{"nodes":null}"#, r#"{"nodes":""}"#, r#"{"nodes":{}}"#, r#"{"nodes":{"node":[]}}"#] {
            assert_eq!(streamed(empty, 4), Some(Vec::new()), "{empty}");
        }
        for one in [
            r#"{"nodes":{"node":{"a":1}}}"#,
            r#"{ "nodes": {"node": [{"a":1}]}}"#,
            r#"{"nodes":{"node":[{"a":1} ],"b":2}}"#,
        ] {
            assert_eq!(streamed(one, 4), Some(vec![json!({"a": 1})]), "{one}");
        }
        for wrong in ["", r#"{"apps":null}"#, r#"{"nodes":{"node":[{},]}}"#, r#"{"nodes":{"node":[{}{}]}}"#] {
            assert_eq!(streamed(wrong, 4), None, "{wrong}");
        }
    }

    #[test]
    fn invalid_elements_are_named_and_the_rest_is_read_with_any_window_size() {
        let text = r#"{"nodes":{"node":[{"a":1},12345,{"a":null,"b":2},null,{"\ud83d":3}]}}"#;
        for step in 1..text.len() {
            let mut window = Window { reply: &mut text.as_bytes(), bytes: Vec::new(), parsed: 0, step };
            let (elements, paths) = window.list::<BTreeMap<String, u8>>("nodes", "node").unwrap().unwrap();
            assert_eq!(json!(elements), json!([{"a": 1}, {"b": 2}, {"\u{fffd}": 3}]));
            assert_eq!(paths, ["nodes.node[1]", "nodes.node[2].a", "nodes.node[3]"]);
        }
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn the_window_size_does_not_matter_and_a_truncated_reply_is_an_error(
            fields in prop::collection::vec(("[\\],}\"é\n]{0,6}", -1e9..1e9_f32), 1..6), step in 1..40_usize, cut in 1..400_usize,
        ) {
            let elements: Vec<_> = fields.iter().map(|(text, number)| json!({"t": text, "n": number, "b": true})).collect();
            let text = json!({"nodes": {"node": elements}}).to_string();
            prop_assert_eq!(streamed(&text, step), Some(parse_whole(text.as_bytes(), "nodes").unwrap().0));
            prop_assert_eq!(streamed(&text[..text.floor_char_boundary(text.len().saturating_sub(cut))], step), None);
        }
    }
}
