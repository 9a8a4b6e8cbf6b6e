//! Long lists, parsed element by element as the bytes arrive. A reply is then never in memory whole, and the
//! work is done while the ResourceManager still writes.

use std::collections::BTreeMap;
use std::io::{self, Read};

use serde::de::{DeserializeOwned, IgnoredAny};

use super::unreadable;
use super::wire::{Wrapped, push_bounded};
use crate::error::Result;
use crate::source::{Request, Source};

const WINDOW: usize = 128 << 10;

/// The elements of a reply such as `{"nodes": {"node": [...]}}`.
pub fn list<T: DeserializeOwned>(source: &dyn Source, request: Request, outer: &str, inner: &str) -> Result<Vec<T>> {
    let mut parsed = Ok(Vec::new());
    source.stream(&request, &mut |reply| {
        let mut window = Window { reply, bytes: Vec::new(), at: 0, step: WINDOW };
        parsed = window.list(outer, inner)?.map_err(|cause| unreadable(source, &request, &window.bytes, &cause));
        Ok(())
    })?;
    parsed
}

struct Window<'a> {
    reply: &'a mut dyn Read,
    bytes: Vec<u8>,
    /// How many of them have been parsed.
    at: usize,
    step: usize,
}

impl Window<'_> {
    /// False at the end of the reply.
    fn advance(&mut self) -> io::Result<bool> {
        self.bytes.drain(..std::mem::take(&mut self.at));
        // Doubling keeps the work linear when one element is longer than the window.
        let more = self.step.max(self.bytes.len());
        self.bytes.reserve(more);
        Ok(self.reply.take(more as u64).read_to_end(&mut self.bytes)? > 0)
    }

    fn list<T: DeserializeOwned>(&mut self, outer: &str, inner: &str) -> io::Result<serde_json::Result<Vec<T>>> {
        let opening = format!(r#"{{"{outer}":{{"{inner}":["#);
        while self.bytes.len() <= opening.len() && self.advance()? {}
        if !self.bytes.starts_with(format!("{opening}{{").as_bytes()) {
            self.reply.read_to_end(&mut self.bytes)?;
            return Ok(whole(&self.bytes, outer));
        }
        self.at = opening.len();
        let mut elements = Vec::new();
        loop {
            if let Err(cause) = self.element()?.and_then(|element| push_bounded(&mut elements, element)) {
                return Ok(Err(cause));
            }
            while self.bytes[self.at..].trim_ascii_start().is_empty() && self.advance()? {}
            let Some(rest) = self.bytes[self.at..].trim_ascii_start().strip_prefix(b",") else { break };
            self.at = self.bytes.len() - rest.len();
        }
        // What is left must close the list, or the reply was cut off between two elements.
        self.bytes.splice(..self.at, opening.bytes().chain(*b"{}"));
        self.reply.read_to_end(&mut self.bytes)?;
        Ok(serde_json::from_slice(&self.bytes).map(|IgnoredAny| elements))
    }

    fn element<T: DeserializeOwned>(&mut self) -> io::Result<serde_json::Result<T>> {
        loop {
            let rest = &self.bytes[self.at..];
            let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
            let cause = match values.next().unwrap_or_else(|| serde_json::from_slice(b"")) {
                Ok(element) => {
                    self.at += values.byte_offset();
                    return Ok(Ok(element));
                }
                Err(cause) => cause,
            };
            // A number that the window cuts in two looks wrong, and not short.
            let is_wrong = !cause.is_eof() && cause.line() == 1 && cause.column() < rest.len();
            if is_wrong || !self.advance()? {
                return Ok(Err(cause));
            }
        }
    }
}

/// Any other layout: no elements, a lone one without brackets, or white space.
fn whole<T: DeserializeOwned>(bytes: &[u8], outer: &str) -> serde_json::Result<Vec<T>> {
    let mut lists: BTreeMap<String, Wrapped<T>> = serde_json::from_slice(bytes)?;
    match lists.remove(outer) {
        None if !lists.is_empty() => Err(serde::de::Error::custom(format!("it has no '{outer}'"))),
        list => Ok(list.unwrap_or_default().0),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn streamed(text: &str, step: usize) -> Option<Vec<Value>> {
        let mut window = Window { reply: &mut text.as_bytes(), bytes: Vec::new(), at: 0, step };
        window.list("nodes", "node").unwrap().ok()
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

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn the_window_changes_nothing_and_a_cut_always_shows(
            fields in prop::collection::vec(("[\\],}\"é\n]{0,6}", -1e9..1e9_f32), 1..6), step in 1..40_usize, cut in 1..400_usize,
        ) {
            let elements: Vec<_> = fields.iter().map(|(text, number)| json!({"t": text, "n": number, "b": true})).collect();
            let text = json!({"nodes": {"node": elements}}).to_string();
            prop_assert_eq!(streamed(&text, step), Some(whole(text.as_bytes(), "nodes").unwrap()));
            prop_assert_eq!(streamed(&text[..text.floor_char_boundary(text.len().saturating_sub(cut))], step), None);
        }
    }
}
