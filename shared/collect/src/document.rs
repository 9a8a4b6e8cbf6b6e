//! Rewrites each string of a JSON or XML document, and leaves the structure unchanged.

use html_escape::{encode_double_quoted_attribute, encode_text};
use yarn_config::xml::Element;
use yarn_redact::Field;

/// Receives a string and the field that it belongs to, and returns the string to write in its place.
pub type Rewriter<'a> = &'a mut dyn FnMut(Field, &str) -> String;

/// Returns the rewritten document, or None if the bytes are neither JSON nor XML.
pub fn rewrite(bytes: &[u8], rewriter: Rewriter) -> Option<Vec<u8>> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    match text.bytes().next()? {
        b'{' | b'[' if serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() => rewrite_json(text, rewriter),
        b'<' if !is_html(bytes) => Some(write_xml(&Element::parse(bytes, "").ok()?, rewriter)),
        _ => None,
    }
}

pub fn is_html(bytes: &[u8]) -> bool {
    let start = bytes[..bytes.len().min(512)].to_ascii_lowercase();
    memchr::memmem::find(&start, b"<html").is_some()
}

/// A JSON object or array that has been opened and not yet closed.
#[derive(Default)]
struct JsonScope {
    is_object: bool,
    /// The name of the member whose value this object is. The objects in an array use the array's name.
    parent: String,
    /// The name of the member that is being read.
    member: String,
    /// In an object such as `{"key": ..., "value": ...}`, the name of the setting.
    setting: Option<String>,
}

/// Rewrites valid JSON. Each object in an array starts a new line, so that grep is useful.
///
/// It works on the text and not on a parsed value, because some Hadoop releases repeat a member in an object.
fn rewrite_json(text: &str, rewriter: Rewriter) -> Option<Vec<u8>> {
    let bytes = text.as_bytes();
    let mut out = Vec::with_capacity(text.len() + 1024);
    let mut scopes = vec![JsonScope::default()];
    let mut position = 0;
    while let Some(&byte) = bytes.get(position) {
        let scope = scopes.last_mut()?;
        match byte {
            b'"' => {
                let end = closing_quote(bytes, position)?;
                // Java writes half of a surrogate pair where it has truncated a text, and serde rejects that.
                let string: String =
                    serde_json::from_str(&text[position..=end]).unwrap_or_else(|_| text[position + 1..end].to_owned());
                let is_member_name = bytes[end + 1..].trim_ascii_start().starts_with(b":");
                let rewritten = if is_member_name {
                    rewrite_member_name(scope, string, rewriter)
                } else {
                    rewrite_value(scope, string, rewriter)
                };
                serde_json::to_writer(&mut out, &rewritten).ok()?;
                position = end;
            }
            b'{' | b'[' => {
                let is_object = byte == b'{';
                if is_object && !scope.is_object && position > 0 {
                    out.push(b'\n');
                }
                out.push(byte);
                let parent = if is_object { scope.member.clone() } else { scope.parent.clone() };
                let member = scope.member.clone();
                scopes.push(JsonScope { is_object, parent, member, setting: None });
            }
            b'}' | b']' => {
                out.push(byte);
                scopes.pop();
            }
            _ if byte.is_ascii_whitespace() => {}
            _ => out.push(byte),
        }
        position += 1;
    }
    out.push(b'\n');
    Some(out)
}

/// Returns the position of the quote that ends the JSON string that starts at `opening_quote`.
fn closing_quote(bytes: &[u8], opening_quote: usize) -> Option<usize> {
    let mut position = opening_quote + 1;
    loop {
        match bytes.get(position)? {
            b'"' => return Some(position),
            b'\\' => position += 2,
            _ => position += 1,
        }
    }
}

/// A member name with a dot is the name of a setting. Any other name is left as it is.
fn rewrite_member_name(scope: &mut JsonScope, name: String, rewriter: Rewriter) -> String {
    scope.member = name;
    if scope.member.contains('.') { rewriter(Field::SettingName, &scope.member) } else { scope.member.clone() }
}

fn rewrite_value(scope: &mut JsonScope, value: String, rewriter: Rewriter) -> String {
    match (scope.parent.as_str(), scope.member.as_str(), &scope.setting) {
        ("properties" | "entry", "key", _) | ("property", "name" | "key", _) => {
            rewriter(Field::SettingName, scope.setting.insert(value))
        }
        (_, "value", Some(setting)) => rewriter(Field::Setting(setting), &value),
        (_, name, _) if name.contains('.') => rewriter(Field::Setting(name), &value),
        (parent, name, _) => rewriter(Field::Member { parent, name }, &value),
    }
}

/// Writes an XML tree with its strings rewritten. Comments are not kept, because they often contain old passwords.
pub fn write_xml(root: &Element, rewriter: Rewriter) -> Vec<u8> {
    let mut out = String::new();
    write_element(root, Field::Member { parent: "", name: &root.name }, rewriter, &mut out);
    out.into_bytes()
}

fn write_element(element: &Element, field: Field, rewriter: Rewriter, out: &mut String) {
    let setting = match element.name.as_str() {
        "property" => element.text_of("name").or(element.attribute("name")).map(str::trim),
        _ => None,
    };
    let field_of = |name| match (name, setting) {
        ("name", Some(_)) => Field::SettingName,
        ("value", Some(setting)) => Field::Setting(setting),
        _ => Field::Member { parent: &element.name, name },
    };
    *out += &format!("<{}", element.name);
    for (name, value) in &element.attributes {
        *out += &format!(" {name}=\"{}\"", encode_double_quoted_attribute(&rewriter(field_of(name), value)));
    }
    // A bundle's reader takes `<value></value>` in a list of users or labels for one space.
    if element.name == "value" && element.text.is_empty() && element.children.is_empty() {
        *out += "/>";
        return;
    }
    *out += &format!(">{}", encode_text(&rewriter(field, &element.text)));
    // A property stays on one line, so that grep shows its name and its value.
    if !element.children.is_empty() && setting.is_none() {
        out.push('\n');
    }
    for child in &element.children {
        write_element(child, field_of(&child.name), rewriter, out);
    }
    *out += &format!("</{}>", element.name);
    let is_in_property =
        matches!(field, Field::SettingName | Field::Setting(_) | Field::Member { parent: "property", .. });
    if !is_in_property {
        out.push('\n');
    }
}
