//! XML as an owned tree, with XIncludes spliced in.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::decode;
use crate::error::{Error, Result};

const XINCLUDE: &str = "http://www.w3.org/2001/XInclude";
const DEEPEST: usize = 64;
const MOST_INCLUDES: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct Element {
    pub name: String,
    pub attributes: BTreeMap<String, String>,
    /// Trimmed, except in an access control list, where a leading space means "no users".
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    /// Parses a document that has no place on disk, so its includes count as missing.
    pub fn parse(bytes: &[u8], name: &str) -> Result<Self> {
        Reader::default().document(bytes, name)
    }

    /// Parses the content of the file at `path`.
    pub fn parse_file(bytes: &[u8], path: &Path) -> Result<Self> {
        Reader::default().file(bytes, path)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(|value| value.trim())
    }

    /// The text of the last child of that name, since a later setting replaces an earlier one.
    pub fn text_of(&self, name: &str) -> Option<&str> {
        self.children.iter().rfind(|child| child.name == name).map(|child| child.text.as_str())
    }

    pub fn children_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }
}

fn is_acl(node: roxmltree::Node) -> bool {
    let mut siblings = node.parent().into_iter().flat_map(|property| property.children());
    let names_acl =
        |name: roxmltree::Node| name.has_tag_name("name") && name.text().is_some_and(|name| name.contains(".acl_"));
    // A property has few fields.
    node.tag_name().name().starts_with("acl")
        || (node.has_tag_name("value") && siblings.by_ref().take(16).any(names_acl))
}

#[derive(Default)]
struct Reader {
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
    includes: usize,
}

impl Reader {
    fn file(&mut self, bytes: &[u8], path: &Path) -> Result<Element> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if self.open.iter().any(|open| real(open) == real(path)) {
            return Err(Error::new(format!("{} includes itself", path.display()))
                .help("remove the xi:include that closes the loop"));
        }
        self.open.push(path.to_owned());
        let root = self.document(bytes, &path.display().to_string());
        self.open.pop();
        root
    }

    fn document(&mut self, bytes: &[u8], name: &str) -> Result<Element> {
        let text = decode(bytes);
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = roxmltree::Document::parse_with_options(&text, options).map_err(|error| {
            Error::new(format!("{name} is not well-formed XML: {error}"))
                .help("mend the file, or point --conf at a sound copy")
        })?;
        self.element(document.root_element(), name, 0)
    }

    fn element(&mut self, node: roxmltree::Node, file: &str, depth: usize) -> Result<Element> {
        if depth > DEEPEST || self.open.len() > DEEPEST || self.includes > MOST_INCLUDES {
            return Err(Error::new(format!("{file} nests or includes too much to be Hadoop configuration"))
                .help("check that it is the right file"));
        }
        let mut children = Vec::new();
        for child in node.children().filter(roxmltree::Node::is_element) {
            if child.has_tag_name((XINCLUDE, "include")) {
                children.extend(self.include(child, file, depth)?);
            } else {
                children.push(self.element(child, file, depth + 1)?);
            }
        }
        let text: String = node.children().filter(roxmltree::Node::is_text).filter_map(|part| part.text()).collect();
        Ok(Element {
            name: node.tag_name().name().to_owned(),
            attributes: node
                .attributes()
                .map(|attribute| (attribute.name().to_owned(), attribute.value().to_owned()))
                .collect(),
            text: if is_acl(node) { text } else { text.trim().to_owned() },
            children,
        })
    }

    fn include(&mut self, node: roxmltree::Node, file: &str, depth: usize) -> Result<Vec<Element>> {
        self.includes += 1;
        let href = node.attribute("href").unwrap_or_default().trim();
        let local = href.strip_prefix("file://").or(href.strip_prefix("file:")).unwrap_or(href);
        let target = match self.open.last().and_then(|including| including.parent()) {
            Some(folder) if !local.contains("://") => Ok(folder.join(local)),
            _ => Err(io::Error::other("only local files are included")),
        };
        match target.and_then(|path| Ok((std::fs::read(&path)?, path))) {
            Ok((bytes, path)) => {
                let root = self.file(&bytes, &path)?;
                // The usual pointer, xpointer(/configuration/*), picks what the root holds.
                Ok(if node.has_attribute("xpointer") { root.children } else { vec![root] })
            }
            Err(cause) => match node.children().find(|child| child.has_tag_name((XINCLUDE, "fallback"))) {
                Some(fallback) => Ok(self.element(fallback, file, depth + 1)?.children),
                None => Err(Error::new(format!("{file} includes {href}, which cannot be read: {cause}"))
                    .help("restore that file, or give the xi:include an xi:fallback")),
            },
        }
    }
}
