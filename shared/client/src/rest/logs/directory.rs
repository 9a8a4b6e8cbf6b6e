//! Parses the page on which Jetty lists a directory.

use percent_encoding::percent_decode_str;

const LINK_START: &str = "<a href=\"";

/// A file or a subdirectory.
pub struct Entry {
    pub name: String,
    pub is_directory: bool,
    /// In bytes. None if the page does not show it.
    pub size: Option<u64>,
}

/// Returns the entries in the order of the page.
pub fn entries(html: &str) -> Vec<Entry> {
    // Jetty 6 writes its tags in upper case, and does not escape the names that it shows. Its links are reliable.
    let mut starts: Vec<usize> = html.to_ascii_lowercase().match_indices(LINK_START).map(|(start, _)| start).collect();
    starts.push(html.len());
    starts.array_windows().filter_map(|&[start, end]| parse_entry(&html[start + LINK_START.len()..end])).collect()
}

/// Parses the text from the address of one link up to the next link.
fn parse_entry(row: &str) -> Option<Entry> {
    let (address, rest) = row.split_once('"')?;
    // The column titles are links that sort the table.
    if address.contains('?') {
        return None;
    }
    let last_segment = address.trim_end_matches('/').rsplit('/').next()?;
    let name = percent_decode_str(last_segment).decode_utf8_lossy().into_owned();
    if name.is_empty() || name == ".." || name.contains('/') {
        return None;
    }
    Some(Entry { name, is_directory: address.ends_with('/'), size: parse_size(rest) })
}

/// Finds a cell such as `1,234 bytes`. The separator of thousands depends on the server's locale.
fn parse_size(cells: &str) -> Option<u64> {
    let (before_unit, _) = cells.rsplit_once(" bytes")?;
    let (_, number) = before_unit.rsplit_once('>')?;
    number.trim().replace([',', '.'], "").parse().ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_jetty_versions_give_names_sizes_and_directories() {
        for page in [
            include_str!("../../../../../tests/logs/index-2.7.3.html"),
            include_str!("../../../../../tests/logs/index-3.4.2.html"),
        ] {
            let (directories, files): (Vec<_>, Vec<_>) =
                super::entries(page).into_iter().partition(|entry| entry.is_directory);
            assert_eq!(directories.iter().map(|entry| &entry.name).collect::<Vec<_>>(), ["userlogs"]);
            assert_eq!(files.len(), 10);
            assert!(files.iter().all(|file| file.size == Some(1234)));
            assert!(files.iter().any(|file| file.name == "a & b.log"));
        }
    }
}
