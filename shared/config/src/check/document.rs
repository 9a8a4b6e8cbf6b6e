//! Reads the file that is to be checked, and tells a broken scheduler file from a file of another kind.

use std::path::Path;

use yarn_error::{Error, Result};
use yarn_model::SchedulerKind;
use yarn_text_input::decode;

use super::catalogue::MALFORMED_XML;
use super::problem::{Consequence, Problem};
use super::size::require_within_limits;
use crate::capacity::PREFIX;
use crate::properties::definitions;
use crate::size_limits::{self, too_large};
use crate::xml::{Element, Fault, Location, SyntaxError};

/// How Jinja, Go templates and ERB start a placeholder or a statement.
const TEMPLATE_MARKS: [&str; 3] = ["{{", "{%", "<%"];

pub enum Document {
    Parsed {
        root: Element,
        /// Where a `<!DOCTYPE` starts, which not every parser of Hadoop accepts.
        doctype: Option<Location>,
    },
    /// Hadoop cannot read it either.
    Malformed(Problem),
}

impl Document {
    pub fn root(&self) -> Option<&Element> {
        match self {
            Self::Parsed { root, .. } => Some(root),
            Self::Malformed(_) => None,
        }
    }
}

/// Fails if the file cannot be read, is a template, is no scheduler's file, or is beyond a limit.
pub fn read_document(path: &Path) -> Result<Document> {
    let bytes = size_limits::read(path).map_err(|cause| match cause.kind() {
        std::io::ErrorKind::FileTooLarge => too_large(&path.display().to_string()),
        _ => Error::new(format!("cannot read {}: {cause}", path.display()))
            .help("give the path of capacity-scheduler.xml or fair-scheduler.xml"),
    })?;
    parse_document(&bytes, path)
}

/// Does what `read_document` does, with the content of the file at `path`.
pub fn parse_document(bytes: &[u8], path: &Path) -> Result<Document> {
    let name = path.display().to_string();
    let text = decode(bytes);
    if let Some((line, mark)) = first_template_mark(&text) {
        return Err(Error::new(format!("{name} is a template: line {line} has a placeholder that starts with {mark}"))
            .help("render the template, and give the file that the ResourceManager would read"));
    }
    let mut root = match Element::parse_file_with_fault(bytes, path) {
        (_, Some(Fault::RemoteInclude(location, url))) => {
            let message = format!("line {} of {} includes {url}, and no URL is fetched", location.line, location.file);
            return Err(Error::new(message).help("check a copy of the file that includes a download of it instead"));
        }
        (Ok(root), _) => root,
        (Err(error), None) => return Err(error),
        (Err(_), Some(Fault::Syntax(file, _)))
            if *file == name && text.trim_start().starts_with(|first| first != '<') =>
        {
            let error = error_after("", "it does not start with a tag");
            let correction = "If this is an export as JSON or as name=value lines, give the XML file instead.";
            return Ok(Document::Malformed(not_well_formed(&name, error).corrected_by(correction)));
        }
        (Err(_), Some(Fault::Syntax(file, error))) => return Ok(Document::Malformed(not_well_formed(&file, error))),
        (Err(error), Some(Fault::Cycle(location))) => {
            return Ok(Document::Malformed(malformed(error.message, &location).corrected_by("Remove this include.")));
        }
        (Err(error), Some(Fault::MissingInclude(location))) => {
            let correction = "If the ResourceManager has that file, put a copy of it beside this one.";
            return Ok(Document::Malformed(malformed(error.message, &location).corrected_by(correction).uncertain()));
        }
    };
    if let Some(error) = encoding_error(bytes) {
        return Ok(Document::Malformed(not_well_formed(&name, error)));
    }
    if !definitions(&root).is_empty() && root.name != "allocations" {
        // The Capacity Scheduler reads the properties whatever the top element is.
        "configuration".clone_into(&mut root.name);
    } else if root.name != "allocations" && has_fair_queues(&root) {
        let problem =
            malformed(format!("the top element is <{}>, and must be <allocations>", root.name), &root.location);
        return Ok(Document::Malformed(problem.corrected_by("Put everything directly inside <allocations>.")));
    }
    if scheduler_of_file(&root).is_none() {
        return Err(other_kind(&root, &name));
    }
    require_within_limits(&root, &name)?;
    let line = without_comments(&text).lines().position(|line| line.contains("<!DOCTYPE"));
    let doctype = line.map(|line| Location { file: name.as_str().into(), line: line + 1 });
    Ok(Document::Parsed { root, doctype })
}

/// Returns the scheduler that reads such a file, if any does.
pub fn scheduler_of_file(root: &Element) -> Option<SchedulerKind> {
    if root.name == "allocations" {
        return Some(SchedulerKind::Fair);
    }
    let all = definitions(root);
    let is_for_queues = all.iter().any(|definition| definition.name.starts_with(&format!("{PREFIX}root.")));
    let is_for_scheduler = all.iter().all(|definition| definition.name.starts_with(PREFIX));
    (root.name == "configuration" && (is_for_queues || is_for_scheduler)).then_some(SchedulerKind::Capacity)
}

fn malformed(message: String, location: &Location) -> Problem {
    Problem::new(&MALFORMED_XML, Consequence::Refused, message).at(location)
}

fn not_well_formed(file: &str, error: SyntaxError) -> Problem {
    let location = Location { file: file.into(), line: error.line };
    let problem = malformed(format!("the file is not well-formed XML: {}", error.reason), &location);
    Problem { column: Some(error.column), ..problem }
}

fn has_fair_queues(root: &Element) -> bool {
    let is_queue = |element: &Element| matches!(element.name.as_str(), "queue" | "pool" | "allocations");
    is_queue(root) || root.children.iter().any(is_queue)
}

fn other_kind(root: &Element, name: &str) -> Error {
    let message = if root.name == "configuration" {
        let is_for_yarn = definitions(root).iter().any(|definition| definition.name.starts_with("yarn."));
        let kind = if is_for_yarn { "yarn-site.xml" } else { "another of Hadoop's files" };
        format!("{name} configures no queue; it looks like {kind}")
    } else {
        format!("{name} is no scheduler's file: its top element is <{}>", root.name)
    };
    Error::new(message).help("give capacity-scheduler.xml or fair-scheduler.xml")
}

/// Returns the text with each byte of a comment, except the line ends, replaced by a space.
fn without_comments(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find("<!--") {
        let end = rest[start..].find("-->").map_or(rest.len(), |length| start + length);
        result += &rest[..start];
        result.extend(rest[start..end].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        rest = &rest[end..];
    }
    result + rest
}

fn first_template_mark(text: &str) -> Option<(usize, &'static str)> {
    without_comments(text).lines().zip(1..).find_map(|(line, number)| {
        let mark = TEMPLATE_MARKS.into_iter().find(|mark| line.contains(mark))?;
        Some((number, mark))
    })
}

/// Hadoop reads a file as UTF-8 unless it has a byte order mark or declares another encoding.
fn encoding_error(bytes: &[u8]) -> Option<SyntaxError> {
    let valid = String::from_utf8_lossy(&bytes[..std::str::from_utf8(bytes).err()?.valid_up_to()]);
    let declaration = valid.split("?>").next().filter(|start| start.starts_with("<?xml")).unwrap_or_default();
    let declares_other = declaration.contains("encoding") && !declaration.to_ascii_lowercase().contains("utf-8");
    let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    (!declares_other && !is_utf16).then(|| error_after(&valid, "this byte is not UTF-8"))
}

fn error_after(text: &str, reason: &str) -> SyntaxError {
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    SyntaxError { line: text.split('\n').count(), column: last_line.chars().count() + 1, reason: reason.to_owned() }
}
