//! A JSON text with a line for each value and each bracket, so that the line of a parser's error names one value.

use serde_json::Value;

pub struct JsonLines(Vec<Line>);

struct Line {
    text: String,
    /// The number of objects and lists around the value.
    depth: usize,
    kind: Kind,
    /// The last part of the value's path, such as `.state` or `[3]`.
    step: String,
}

#[derive(PartialEq)]
enum Kind {
    Scalar,
    OpeningBracket,
    ClosingBracket,
}

impl JsonLines {
    pub fn new(tree: Value) -> Self {
        let mut lines = Self(Vec::new());
        lines.add(tree, String::new(), String::new(), 0);
        lines
    }

    /// `key` is the text before the value: `"state":` in an object, and nothing in a list.
    fn add(&mut self, value: Value, key: String, step: String, depth: usize) {
        let closing = match value {
            Value::Object(members) => {
                self.0.push(Line { text: key + "{", depth, kind: Kind::OpeningBracket, step });
                for (name, member) in members {
                    let step = format!(".{name}");
                    self.add(member, format!("{}:", Value::String(name)), step, depth + 1);
                }
                "}"
            }
            Value::Array(elements) => {
                self.0.push(Line { text: key + "[", depth, kind: Kind::OpeningBracket, step });
                for (index, element) in elements.into_iter().enumerate() {
                    self.add(element, String::new(), format!("[{index}]"), depth + 1);
                }
                "]"
            }
            scalar => return self.0.push(Line { text: format!("{key}{scalar}"), depth, kind: Kind::Scalar, step }),
        };
        self.0.push(Line { text: closing.to_owned(), depth, kind: Kind::ClosingBracket, step: String::new() });
    }

    /// Returns the first `count` lines.
    pub fn text(&self, count: usize) -> Vec<u8> {
        let mut text = Vec::new();
        for (number, line) in self.0.iter().enumerate().take(count) {
            text.extend_from_slice(line.text.as_bytes());
            let is_followed = self.0.get(number + 1).is_some_and(|next| next.kind != Kind::ClosingBracket);
            if is_followed && line.kind != Kind::OpeningBracket {
                text.push(b',');
            }
            text.push(b'\n');
        }
        text
    }

    /// Lines are numbered from 0.
    pub fn is_closing_bracket(&self, number: usize) -> bool {
        self.0.get(number).is_some_and(|line| line.kind == Kind::ClosingBracket)
    }

    /// Removes the value that starts or ends on this line, and returns its path. The outermost value is not removed.
    pub fn remove_value_at(&mut self, number: usize) -> Option<String> {
        let depth = self.0.get(number).map(|line| line.depth).filter(|&depth| depth > 0)?;
        let start_at = |depth| self.0[..=number].iter().rposition(|line| line.starts_value_at(depth));
        let start = start_at(depth)?;
        let length =
            self.0[start..].iter().position(|line| line.depth == depth && line.kind != Kind::OpeningBracket)?;
        let path: String = (1..=depth).filter_map(start_at).map(|start| self.0[start].step.as_str()).collect();
        self.0.drain(start..=start + length);
        Some(path.strip_prefix('.').unwrap_or(&path).to_owned())
    }
}

impl Line {
    fn starts_value_at(&self, depth: usize) -> bool {
        self.depth == depth && self.kind != Kind::ClosingBracket
    }
}
