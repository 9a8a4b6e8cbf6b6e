//! Finds the cells below a heading such as `password`, in a table as Spark, Hive and SQL clients print it.

use std::ops::Range;

use super::cursor::Char;
use super::name::Name;

/// Returns false if the name is not the heading of a column.
pub fn find(name: &Name, found: &mut Vec<Range<usize>>) -> bool {
    let text = name.start.text;
    let mut after = name.end;
    after.skip(Char::is_blank);
    if !after.rest().starts_with(b"|") {
        return false;
    }
    let mut line_start = after.line_end() + 1;
    let mut lines = text.get(line_start..).unwrap_or_default().split_inclusive(|&byte| byte == b'\n');
    let Some(border) = lines.next().filter(|line| line.starts_with(b"+-") || line.starts_with(b"|-")) else {
        return false;
    };
    line_start += border.len();
    let heading_before = text[..name.start.at].iter().rev().take(4096).take_while(|&&byte| byte != b'\n');
    let column = heading_before.filter(|&&byte| byte == b'|').count();
    let mut has_rows = false;
    for row in lines.take_while(|line| line.starts_with(b"|")) {
        has_rows = true;
        let mut cells = row.split(|&byte| byte == b'|');
        let offset: usize = cells.by_ref().take(column).map(|cell| cell.len() + 1).sum();
        if let Some(cell) = cells.next().filter(|cell| name.sensitivity.is_secret_if_assigned(cell.trim_ascii())) {
            let start = line_start + offset + (cell.len() - cell.trim_ascii_start().len());
            found.push(start..start + cell.trim_ascii().len());
        }
        line_start += row.len();
    }
    has_rows
}
