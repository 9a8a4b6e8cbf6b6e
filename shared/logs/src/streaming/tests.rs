//! Lines and matches do not depend on the pieces in which a file arrives.

use proptest::prelude::*;

use super::file_names::is_main_log;
use super::lines::{LineBuffer, Lines, MAX_LINE_BYTES};
use super::search::{Search, SelectedLine};

/// The number of a line, its text, and whether it is only context.
type Printed = (Option<u64>, String, bool);

fn feed(text: &str, piece: usize, skip: u64, mut search: Option<Search>) -> Vec<Printed> {
    let mut printed = Vec::new();
    let context = search.as_ref().map_or(0, Search::context);
    let mut accept = |lines: Lines| {
        let selected = search.as_mut().map_or_else(|| SelectedLine::all(lines), |search| search.select(lines));
        for line in selected {
            printed.push((line.number, String::from_utf8_lossy(&lines.text[line.range]).into_owned(), line.is_context));
        }
    };
    let mut buffer = LineBuffer::new(Some(1), skip);
    for bytes in text.as_bytes().chunks(piece) {
        buffer.push(bytes, context, &mut accept);
    }
    buffer.finish(&mut accept);
    printed
}

proptest! {
    #![proptest_config(yarn_test_support::seeded(512))]

    #[test]
    fn every_line_after_the_skipped_ones_arrives_once(text in "[aé\n]{0,40}", piece in 1..20_usize, skip in 0..5_u64) {
        let lines = (1..).zip(text.lines()).skip(skip as usize);
        let expected: Vec<Printed> = lines.map(|(number, line)| (Some(number), line.to_owned(), false)).collect();
        prop_assert_eq!(feed(&text, piece, skip, None), expected);
    }

    #[test]
    fn a_search_selects_what_a_search_in_each_line_would(
        text in "[abc \n\n]{0,60}",
        pattern in prop::sample::select(&["a", "^b", "c$", r"a\s+b", "[^a]*c", "^$", "", r"\bab"]),
        context in 0..3_usize,
        piece in 1..30_usize,
        skip in 0..3_u64,
    ) {
        let regex = regex::Regex::new(pattern).unwrap();
        let lines: Vec<_> = (1..).zip(text.lines()).skip(skip as usize).collect();
        let is_near_match = |number: u64| {
            lines.iter().any(|(other, line)| regex.is_match(line) && number.abs_diff(*other) <= context as u64)
        };
        let near = lines.iter().filter(|(number, _)| is_near_match(*number));
        let expected: Vec<Printed> = near.map(|&(number, line)| (Some(number), line.to_owned(), !regex.is_match(line))).collect();
        prop_assert_eq!(feed(&text, piece, skip, Some(Search::new(pattern, false, context).unwrap())), expected);
    }
}

#[test]
fn a_very_long_line_is_split_between_words_and_keeps_its_number() {
    let long = "password=abcdefg ".repeat(MAX_LINE_BYTES / 6);
    let printed = feed(&format!("{long}\nnext"), 64 << 10, 0, None);
    let (last, parts) = printed.split_last().unwrap();
    assert_eq!(*last, (Some(2), "next".to_owned(), false));
    assert!(parts.len() == 3 && parts.iter().all(|(number, part, _)| *number == Some(1) && part.ends_with(' ')));
    assert!(parts.iter().map(|(_, part, _)| part.as_str()).collect::<String>() == long);
}

#[test]
fn each_frameworks_current_logs_are_main_logs() {
    for name in ["stdout", "AppMaster.stderr", "syslog", "syslog_dag_1_0001_1", "jobmanager.log", "prelaunch.err"] {
        assert!(is_main_log(name), "{name}");
    }
    for name in ["prelaunch.out", "launch_container.sh", "directory.info", "syslog.1", "gc.log", "stderr.gz"] {
        assert!(!is_main_log(name), "{name}");
    }
}
