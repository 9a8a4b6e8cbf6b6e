//! Hadoop's `<configuration>` files as names and values.

use std::collections::{BTreeMap, BTreeSet};

use yarn_error::{Error, Result};
use yarn_model::CollectMap;

use super::size_limits::MAX_BYTES;
use super::values::{parse_as_java, trim_as_java};
use super::xml::{Element, Location};

/// Hadoop fails to read a value that needs this many substitutions.
pub const MAX_SUBSTITUTIONS: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Properties {
    values: BTreeMap<String, String>,
    finals: BTreeSet<String>,
}

/// One `<property>` as it is written.
pub struct Definition<'a> {
    pub name: &'a str,
    pub value: Option<&'a str>,
    pub is_final: bool,
    /// `None` if it is not from a file.
    pub location: Option<&'a Location>,
}

/// Returns the properties at any depth below `element`, in the order of the file.
pub fn definitions(element: &Element) -> Vec<Definition<'_>> {
    if element.name != "property" {
        return element.children.iter().flat_map(definitions).collect();
    }
    // An empty element sets nothing, but an empty attribute does.
    let field = |name| element.text_of(name).filter(|text| !text.is_empty()).or(element.attribute(name));
    let Some(name) = field("name") else { return Vec::new() };
    let location = &element.children_named("name").last().unwrap_or(element).location;
    vec![Definition { name, value: field("value"), is_final: field("final") == Some("true"), location: Some(location) }]
}

impl Properties {
    /// Adds a file's properties. A later one replaces an earlier one, unless that is final.
    pub fn load(&mut self, root: &Element, file: &str) -> Result<()> {
        if root.name != "configuration" {
            let message =
                format!("{file} is not a Hadoop configuration: its root is <{}>, not <configuration>", root.name);
            return Err(Error::new(message).help("check that it is the right file"));
        }
        for definition in definitions(root) {
            self.define(&definition);
        }
        Ok(())
    }

    /// Adds one property. Returns false if it sets no value, because it has none or an earlier one is final.
    pub fn define(&mut self, definition: &Definition) -> bool {
        let value = definition.value.filter(|_| !self.finals.contains(definition.name));
        if let Some(value) = value {
            self.values.insert(definition.name.to_owned(), value.to_owned());
        }
        if definition.is_final {
            self.finals.insert(definition.name.to_owned());
        }
        value.is_some()
    }

    /// Replaces `${name}`, `${env.NAME}` and `${env.NAME:-default}`. A variable without a value stays as written.
    ///
    /// Returns the first property that was left as written, because it needs too many substitutions or bytes.
    pub fn expand(&mut self, environment: impl Fn(&str) -> Option<String>) -> Option<String> {
        let lookup = |name: &str| match name.strip_prefix("env.") {
            Some(reference) => environment_value(reference, &environment),
            None => self.values.get(name).cloned(),
        };
        let mut bytes_left = MAX_BYTES;
        let mut expanded = Vec::new();
        let mut unexpanded = None;
        for (name, value) in self.values.iter().filter(|(_, value)| value.contains("${")) {
            match substitute(value, lookup, &mut bytes_left) {
                Some(value) => expanded.push((name.clone(), value)),
                None => unexpanded = unexpanded.or(Some(name.clone())),
            }
        }
        self.values.extend(expanded);
        unexpanded
    }

    /// Returns the trimmed value. An empty value counts as not set.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(|value| trim_as_java(value)).filter(|value| !value.is_empty())
    }

    pub fn untrimmed(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub fn parsed<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        parse_as_java(self.get(name)?)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)?.to_ascii_lowercase().parse().ok()
    }

    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.get(name).unwrap_or_default().split(',').map(trim_as_java).filter(|item| !item.is_empty())
    }

    /// Returns the properties whose names start with `prefix`, without that prefix.
    pub fn below(&self, prefix: &str) -> Self {
        let from = self.values.range(prefix.to_owned()..);
        from.map_while(|(name, value)| Some((name.strip_prefix(prefix)?.to_owned(), value.clone()))).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values.iter().map(|(name, value)| (name.as_str(), trim_as_java(value)))
    }

    /// Returns every property as a definition that has no place in a file.
    pub fn definitions(&self) -> Vec<Definition<'_>> {
        let values = self.values.iter();
        values.map(|(name, value)| Definition { name, value: Some(value), is_final: false, location: None }).collect()
    }

    /// Adds other properties, which replace those with the same names.
    pub fn override_with(&mut self, other: &Self) {
        self.values.extend(other.values.clone());
    }
}

impl FromIterator<(String, String)> for Properties {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        Self { values: pairs.into_iter().collect_map(), finals: BTreeSet::new() }
    }
}

/// Looks up `NAME`, `NAME-default` or `NAME:-default`. The last form also replaces an empty value.
fn environment_value(reference: &str, environment: impl Fn(&str) -> Option<String>) -> Option<String> {
    let Some((name, default)) = reference.split_once('-') else { return environment(reference) };
    let value = match name.strip_suffix(':') {
        Some(name) => environment(name).filter(|value| !value.is_empty()),
        None => environment(name),
    };
    Some(value.unwrap_or_else(|| default.to_owned()))
}

/// Returns `None` past a limit. Each replacement is taken from `bytes_left`.
fn substitute(written: &str, lookup: impl Fn(&str) -> Option<String>, bytes_left: &mut usize) -> Option<String> {
    let mut value = written.to_owned();
    for _ in 0..MAX_SUBSTITUTIONS {
        // The innermost reference is replaced first, because its value may be part of the name of another.
        let innermost = value.find("${").and_then(|first| {
            let end = first + value[first..].find('}')?;
            Some((value[..end].rfind("${")?, end))
        });
        let Some((start, end)) = innermost else { return Some(value) };
        if *bytes_left == 0 {
            return None;
        }
        let Some(replacement) = lookup(&value[start + 2..end]) else { return Some(value) };
        *bytes_left = bytes_left.saturating_sub(replacement.len());
        if replacement.contains(&value[start..=end]) {
            return Some(written.to_owned());
        }
        value.replace_range(start..=end, &replacement);
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(body: &str) -> Properties {
        let root = Element::parse(format!("<configuration>{body}</configuration>").as_bytes(), "test").unwrap();
        let mut properties = Properties::default();
        properties.load(&root, "test").unwrap();
        properties.expand(|name| {
            [("SET", "yes"), ("EMPTY", "")].iter().find(|pair| pair.0 == name).map(|pair| pair.1.into())
        });
        properties
    }

    fn property(name: &str, value: &str) -> String {
        format!("<property><name>{name}</name><value>{value}</value></property>")
    }

    #[test]
    fn the_last_duplicate_wins_unless_one_is_final() {
        let fixed = "<property><name>b</name><value>1</value><final>true</final></property>";
        let properties =
            read(&[&property("a", "1"), &property("a", "2"), &property("a", ""), fixed, &property("b", "2")].concat());
        assert_eq!((properties.get("a"), properties.get("b")), (Some("2"), Some("1")));
    }

    #[test]
    fn spaces_comments_cdata_and_attributes() {
        let body = property("\n a ", "\n  x<!-- why -->y<![CDATA[<z>]]>\n") + r#"<property name="b" value=" 2 "/>"#;
        assert_eq!((read(&body).get("a"), read(&body).get("b")), (Some("xy<z>"), Some("2")));
    }

    #[test]
    fn values_and_attributes_keep_their_spaces() {
        let earlier = property("a", "earlier");
        for (written, expected) in [
            ("<property><name>a</name><value> admins</value></property>", " admins"),
            ("<property><name>a</name><value> </value></property>", " "),
            ("<property><name>a</name><value/></property>", "earlier"),
            (r#"<property name="a" value=" "/>"#, " "),
            (r#"<property name="a" value=""/>"#, ""),
            (r#"<property name="a" value="1"><value/></property>"#, "1"),
            (r#"<property name=" a" value="1"/>"#, "earlier"),
            (r#"<property name="a"><final> true </final></property><property name="a" value="1"/>"#, "1"),
        ] {
            assert_eq!(read(&format!("{earlier}{written}")).untrimmed("a"), Some(expected), "{written}");
        }
    }

    #[test]
    fn variables() {
        let known = property("host", "rm1") + &property("id", "host") + &property("loop", "${loop}");
        for (written, expected) in [
            ("${host}:8088", "rm1:8088"),
            ("${${id}}", "rm1"),
            ("${env.SET}", "yes"),
            ("${env.EMPTY:-d}/${env.EMPTY-d}/${env.UNSET-d}", "d//d"),
            ("${env.UNSET:-${host}}", "rm1"),
            ("${env.UNSET}", "${env.UNSET}"),
            ("${missing}", "${missing}"),
            ("${loop}", "${loop}"),
        ] {
            assert_eq!(read(&(property("value", written) + &known)).get("value"), Some(expected), "{written}");
        }
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(512))]

        #[test]
        fn substitution_ends_and_is_bounded(value in "[${}aé]{0,16}", replacement in "[${}aé]{0,8}") {
            let mut bytes_left = MAX_BYTES;
            let expanded = substitute(&value, |_| Some(replacement.clone()), &mut bytes_left).unwrap_or_default();
            prop_assert!(expanded.len() <= value.len() + MAX_SUBSTITUTIONS * replacement.len());
            prop_assert_eq!(substitute(&value, |_| None, &mut bytes_left), Some(value));
        }
    }
}
