//! Recognises the containers and files in the output of `yarn logs`.

use memchr::memmem;
use yarn_model::ContainerId;

use crate::text::{Origin, TextKind};

const SETUP_FILES: [&str; 3] = ["launch_container.sh", "directory.info", "prelaunch.out"];
/// `yarn logs` starts each container and each file with one of these.
pub const HEADINGS: [&str; 2] = ["Container: container_", "LogType:"];
const MAX_HEADING_LENGTH: usize = 300;

/// The container and file that a part of the output belongs to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    container: Option<ContainerId>,
    host: Option<String>,
    file: Option<String>,
    /// The file has ended, so any text here is from another program.
    is_after_file: bool,
}

impl Section {
    /// Returns the section that follows this one, if there is a heading at `position`.
    pub fn next(&self, bytes: &[u8], position: usize) -> Option<Self> {
        let (before, rest) = bytes.split_at(position);
        let heading = String::from_utf8_lossy(&rest[..rest.len().min(MAX_HEADING_LENGTH)]);
        if let Some(after_label) = heading.strip_prefix("LogType:") {
            if before.ends_with(b"End of ") {
                return Some(Self { file: None, is_after_file: true, ..self.clone() });
            }
            // The line break after the name may be escaped.
            let ends_name = |c: char| c.is_whitespace() || c.is_control() || "\\&<".contains(c);
            let file = after_label.split(ends_name).next().map(str::to_owned);
            return Some(Self { file, is_after_file: false, ..self.clone() });
        }
        let container = ContainerId::parse(heading.strip_prefix("Container: ")?)?;
        if !is_underlined(rest) {
            return None;
        }
        Some(Self { container: Some(container), host: host_in_heading(&heading), file: None, is_after_file: false })
    }

    /// Returns the container and the name of the log file, if this section is one.
    pub fn log_file(&self) -> Option<(ContainerId, &str)> {
        let file = self.file.as_deref().filter(|file| !is_setup_file(file))?;
        Some((self.container?, file))
    }

    /// Returns the origin of this section, given that of the whole input.
    pub fn origin(&self, input: &Origin) -> Origin {
        if self.is_after_file {
            return input.clone();
        }
        let name = match (&self.file, self.container) {
            (Some(file), Some(container)) => format!("{file} of {container} in {}", input.name),
            (Some(file), None) => format!("{file} in {}", input.name),
            (None, _) => input.name.clone(),
        };
        Origin {
            kind: self.file.as_deref().map_or(input.kind, kind_of_file),
            name,
            container: self.container.or(input.container),
            host: self.host.clone().or(input.host.clone()),
            ..input.clone()
        }
    }
}

/// Reads a heading of the form "Container: ID on HOST_PORT".
fn host_in_heading(heading: &str) -> Option<String> {
    let mut words = heading.split_whitespace().skip(2);
    if words.next()? != "on" {
        return None;
    }
    let (host, _port) = words.next()?.rsplit_once(['_', ':'])?;
    // Some releases add the time of the upload after the port.
    let has_port = |(_, port): &(&str, &str)| port.parse::<u16>().is_ok_and(|port| port > 1023);
    Some(host.rsplit_once('_').filter(has_port).map_or(host, |(host, _)| host).to_owned())
}

/// Returns whether a line of `=` follows the heading. Each line may have a prefix, and Gson escapes `=`.
fn is_underlined(from_heading: &[u8]) -> bool {
    let has_underline = |text: &[u8]| {
        ["=====", "\\u003d\\u003d"].iter().any(|underline| memmem::find(text, underline.as_bytes()).is_some())
    };
    let first_bytes = |length: usize| &from_heading[..from_heading.len().min(length)];
    let mut next_two_lines = first_bytes(4 * MAX_HEADING_LENGTH).split(|&byte| byte == b'\n').skip(1).take(2);
    has_underline(first_bytes(MAX_HEADING_LENGTH)) || next_two_lines.any(has_underline)
}

/// Returns whether the NodeManager writes this file before the container starts.
pub fn is_setup_file(name: &str) -> bool {
    SETUP_FILES.contains(&name)
}

pub fn kind_of_file(name: &str) -> TextKind {
    if is_setup_file(name) { TextKind::Setup } else { TextKind::Log }
}
