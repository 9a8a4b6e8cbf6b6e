//! Reads the information that the daemons provide only on their web pages.

use html_escape::decode_html_entities;

use super::file::LogFile;

/// Returns each piece of text between the tags of an HTML fragment.
fn text_nodes(html: &str) -> impl Iterator<Item = String> + '_ {
    let texts = html.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    texts.map(|text| decode_html_entities(text).trim().to_owned()).filter(|text| !text.is_empty())
}

/// Returns the text of the table cell after a heading.
pub fn cell_after(html: &str, heading: &str) -> Option<String> {
    let (_, after_heading) = html.split_once(heading)?;
    let (_, from_cell) = after_heading.split_once("<td")?;
    let cell = from_cell.split("</td>").next()?;
    Some(text_nodes(cell).collect::<Vec<_>>().join("\n"))
}

/// Returns the files on a NodeManager's page for a container.
pub fn node_files(html: &str) -> Vec<LogFile> {
    let parse_link = |text: String| {
        let (name, size_with_unit) = text.rsplit_once(" : Total file length is ")?;
        let size = size_with_unit.split(' ').next()?.parse().ok()?;
        Some(LogFile::new(name.to_owned(), size))
    };
    text_nodes(html).filter_map(parse_link).collect()
}

/// Returns the files on a log server's page for a container.
pub fn aggregated_files(html: &str) -> Vec<LogFile> {
    // The page also shows the end of each log, which could contain lines that look like headings.
    let outside_logs = html.split("</pre>").map(|part| part.split("<pre>").next().unwrap_or_default());
    let mut files: Vec<LogFile> = Vec::new();
    for text in outside_logs.flat_map(text_nodes) {
        if let Some(name) = text.strip_prefix("Log Type: ") {
            files.push(LogFile::new(name.to_owned(), 0));
        } else if let Some(size) = text.strip_prefix("Log Length: ")
            && let Some(file) = files.last_mut()
        {
            file.size = size.parse().unwrap_or(0);
        }
    }
    files
}

/// Returns the log on a page. The start of a long page may be missing, including the opening tag.
pub fn log_text(html: &str) -> Option<String> {
    let (before_closing_tag, _) = html.rsplit_once("</pre>")?;
    let text = before_closing_tag.rsplit("<pre>").next()?;
    Some(decode_html_entities(text).into_owned())
}
