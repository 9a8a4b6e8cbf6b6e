//! XML as an owned tree.
//!
//! In a `<configuration>`, includes are inserted as Hadoop's `Configuration` does it from 2.9 on, which is not quite
//! XInclude. The Fair Scheduler reads its allocation file with another parser, which follows no include.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use yarn_error::{Error, Result};
use yarn_model::CollectMap;
use yarn_text_input::decode;

use super::size_limits::{self, MAX_BYTES, MAX_DEPTH, MAX_INCLUDES, entity_bytes, exceeded, too_large};
use super::values::trim_as_java;

#[derive(Clone, Debug, Default)]
pub struct Element {
    pub name: String,
    pub attributes: BTreeMap<String, String>,
    /// The text is trimmed, except where Hadoop keeps the spaces. In an ACL, a leading space means "no users".
    pub text: String,
    pub children: Vec<Element>,
    pub location: Location,
}

/// Where an element starts. The file may be an included one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub file: Arc<str>,
    /// Lines are numbered from 1.
    pub line: usize,
}

/// Why a text is not well-formed XML, and where.
pub struct SyntaxError {
    pub line: usize,
    pub column: usize,
    pub reason: String,
}

/// What is wrong with a file or with one that it includes.
pub enum Fault {
    Syntax(Arc<str>, SyntaxError),
    /// The include at this place names a file that does not exist here.
    MissingInclude(Location),
    /// The include at this place leads back to its own file.
    Cycle(Location),
    /// Hadoop would fetch this URL. If the include has a fallback, that was read instead.
    RemoteInclude(Location, String),
}

fn syntax_error(text: &str, error: &roxmltree::Error) -> SyntaxError {
    use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
    let position = error.pos();
    let reason = error.to_string().replace(&format!(" at {position}"), "");
    if matches!(error, UnclosedRootNode | UnexpectedEndOfStream) {
        // The parser gives no position for these.
        let column = text.lines().last().unwrap_or_default().chars().count() + 1;
        return SyntaxError { line: text.lines().count().max(1), column, reason };
    }
    SyntaxError { line: position.row as usize, column: position.col as usize, reason }
}

fn parse_text(text: &str) -> std::result::Result<roxmltree::Document<'_>, roxmltree::Error> {
    roxmltree::Document::parse_with_options(text, roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() })
}

/// Finds the line of a position in one document. The parser's own method reads the text from its start each time.
struct Lines {
    file: Arc<str>,
    ends: Vec<usize>,
}

impl Lines {
    fn location_of(&self, node: roxmltree::Node) -> Location {
        let line = self.ends.partition_point(|&end| end < node.range().start) + 1;
        Location { file: self.file.clone(), line }
    }
}

impl Element {
    /// Parses a document that is not a file, so its includes count as missing.
    pub fn parse(bytes: &[u8], name: &str) -> Result<Self> {
        Reader::default().document(bytes, name, 0)
    }

    /// Parses the content of the file at `path`.
    pub fn parse_file(bytes: &[u8], path: &Path) -> Result<Self> {
        Self::parse_file_with_fault(bytes, path).0
    }

    /// An error without a fault is one that Hadoop may not have, such as a limit or a missing permission.
    pub fn parse_file_with_fault(bytes: &[u8], path: &Path) -> (Result<Self>, Option<Fault>) {
        let mut reader = Reader::default();
        (reader.file(bytes, path, 0), reader.fault)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(String::as_str)
    }

    /// Returns the text of the last child of that name, since a later setting replaces an earlier one.
    pub fn text_of(&self, name: &str) -> Option<&str> {
        self.children.iter().rfind(|child| child.name == name).map(|child| child.text.as_str())
    }

    pub fn children_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }
}

fn has_external_entity(text: &str) -> bool {
    let is_external = |declaration: &str| matches!(declaration.split_whitespace().nth(1), Some("SYSTEM" | "PUBLIC"));
    text.split("<!ENTITY").skip(1).any(is_external)
}

fn keeps_spaces(name: &str) -> bool {
    name == "value" || name == "final" || name.starts_with("acl")
}

/// Hadoop ignores the namespace.
fn is_named(node: roxmltree::Node, name: &str) -> bool {
    node.is_element() && node.tag_name().name() == name
}

/// Returns the `href`, if the node is an include.
fn included_by<'a>(node: roxmltree::Node<'a, '_>) -> Option<&'a str> {
    let href = node.attributes().find(|attribute| attribute.name() == "href")?;
    is_named(node, "include").then(|| href.value())
}

fn read_in(folder: Option<&Path>, href: &str) -> io::Result<(Vec<u8>, PathBuf)> {
    let local = href.strip_prefix("file://").or(href.strip_prefix("file:")).unwrap_or(href);
    let Some(folder) = folder.filter(|_| !local.contains("://")) else {
        return Err(io::Error::new(io::ErrorKind::Unsupported, "only local files are included"));
    };
    let path = folder.join(local);
    // Opening a pipe would wait for its writer.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((size_limits::read(&path)?, path))
}

#[derive(Default)]
struct Reader {
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
    includes: usize,
    /// The size of all that was read from files, and of what entities add.
    bytes: usize,
    follows_includes: bool,
    fault: Option<Fault>,
}

impl Reader {
    fn file(&mut self, bytes: &[u8], path: &Path, depth: usize) -> Result<Element> {
        self.open.push(path.to_owned());
        self.bytes += bytes.len();
        let root = self.document(bytes, &path.display().to_string(), depth);
        self.open.pop();
        root
    }

    fn document(&mut self, bytes: &[u8], name: &str, depth: usize) -> Result<Element> {
        // XML also ends a line at a carriage return, but the parser counts only line feeds.
        let text = decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
        self.bytes = self.bytes.saturating_add(entity_bytes(&text));
        if self.bytes > MAX_BYTES {
            return Err(too_large(&self.top_name(name)));
        }
        let document = parse_text(&text).map_err(|error| {
            if matches!(error, roxmltree::Error::UnknownEntityReference(..)) && has_external_entity(&text) {
                return Error::new(format!("{name} uses an external entity, which is not read: {error}"))
                    .help("include that file with xi:include");
            }
            self.fault = Some(Fault::Syntax(name.into(), syntax_error(&text, &error)));
            Error::new(format!("{name} is not well-formed XML: {error}"))
                .help("correct the file, or point --conf at a valid copy")
        })?;
        // Hadoop reads the properties of a file whatever its top element is.
        let top = document.root_element();
        self.follows_includes |= is_named(top, "configuration") || top.children().any(|one| is_named(one, "property"));
        let lines = Lines { file: name.into(), ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect() };
        self.element(top, &lines, depth)
    }

    fn element(&mut self, node: roxmltree::Node, lines: &Lines, depth: usize) -> Result<Element> {
        if depth > MAX_DEPTH {
            return Err(exceeded(
                &self.top_name(&lines.file),
                &format!("nests elements or includes more than {MAX_DEPTH} deep"),
            ));
        }
        let mut children = Vec::new();
        for child in node.children().filter(roxmltree::Node::is_element) {
            match included_by(child) {
                Some(href) if self.follows_includes => children.extend(self.include(child, href, lines, depth)?),
                _ => children.push(self.element(child, lines, depth + 1)?),
            }
        }
        let text: String = node.children().filter(roxmltree::Node::is_text).filter_map(|part| part.text()).collect();
        Ok(Element {
            name: node.tag_name().name().to_owned(),
            attributes: node
                .attributes()
                .map(|attribute| (attribute.name().to_owned(), attribute.value().to_owned()))
                .collect_map(),
            text: if keeps_spaces(node.tag_name().name()) { text } else { trim_as_java(&text).to_owned() },
            children,
            location: lines.location_of(node),
        })
    }

    fn include(&mut self, node: roxmltree::Node, href: &str, lines: &Lines, depth: usize) -> Result<Vec<Element>> {
        let location = lines.location_of(node);
        self.count_include(&location)?;
        let fallback = node.children().find(|child| is_named(*child, "fallback"));
        let mut found = read_in(self.top_folder(), href);
        let kind = |found: &io::Result<_>| found.as_ref().err().map(io::Error::kind);
        if kind(&found) == Some(io::ErrorKind::NotFound) && fallback.is_none() {
            // Only a release before 2.9 starts with such a file, and it looks beside the including one.
            found = read_in(self.open.last().and_then(|including| including.parent()), href);
        }
        match kind(&found) {
            Some(io::ErrorKind::FileTooLarge) => return Err(too_large(&self.top_name(&location.file))),
            Some(io::ErrorKind::Unsupported) => self.fault = Some(Fault::RemoteInclude(location.clone(), href.into())),
            Some(io::ErrorKind::NotFound) if fallback.is_none() => {
                self.fault = Some(Fault::MissingInclude(location.clone()));
            }
            _ => {}
        }
        let (bytes, path) = match (found, fallback) {
            (Ok(found), _) => found,
            (Err(_), Some(fallback)) => return Ok(self.element(fallback, lines, depth + 1)?.children),
            (Err(cause), None) => {
                return Err(Error::new(format!("{} includes {href}, which cannot be read: {cause}", location.file))
                    .help("restore that file, or give the xi:include an xi:fallback"));
            }
        };
        let root = self.included_file(&bytes, &path, &location, depth)?;
        // The usual pointer, xpointer(/configuration/*), selects the children of the root element.
        let mut elements = if node.has_attribute("xpointer") { root.children } else { vec![root] };
        // Hadoop skips the properties of a fallback that is not needed, but still follows its includes.
        for href in fallback.iter().flat_map(|fallback| fallback.descendants()).filter_map(included_by) {
            self.count_include(&location)?;
            if let Ok((bytes, path)) = read_in(self.top_folder(), href) {
                elements.push(self.included_file(&bytes, &path, &location, depth)?);
            }
        }
        Ok(elements)
    }

    fn count_include(&mut self, location: &Location) -> Result<()> {
        self.includes += 1;
        if self.includes > MAX_INCLUDES {
            return Err(exceeded(&self.top_name(&location.file), &format!("has more than {MAX_INCLUDES} includes")));
        }
        Ok(())
    }

    fn included_file(&mut self, bytes: &[u8], path: &Path, location: &Location, depth: usize) -> Result<Element> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if self.open.iter().any(|open| real(open) == real(path)) {
            self.fault = Some(Fault::Cycle(location.clone()));
            return Err(Error::new(format!("{} includes itself", path.display()))
                .help("remove the xi:include that causes the cycle"));
        }
        self.file(bytes, path, depth + 1)
    }

    /// Returns the name of the outermost file, or `otherwise` if the document is no file.
    fn top_name(&self, otherwise: &str) -> String {
        self.open.first().map_or(otherwise.to_owned(), |path| path.display().to_string())
    }

    /// Hadoop finds an include on its class path, so a nested one is relative to the configuration directory too.
    fn top_folder(&self) -> Option<&Path> {
        self.open.first()?.parent()
    }
}
