//! Tests with layouts as log4j's `PatternLayout` writes them. `tests/logs/` has real output of ten such layouts.

use proptest::prelude::*;

use super::*;
use crate::message_start::MessageFinder;
use crate::time::{LogTime, SECOND};

const LOGGER: &str = "org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl";
const MESSAGES: [&str; 3] = [
    "container_1798200023682_0001_01_000002 Container Transitioned from NEW to ALLOCATED",
    "node-0001.example.com:8041 Node Transitioned from RUNNING to LOST",
    "Accepted application application_1798200023682_0001 from user: alice, in queue: default",
];
const DATES: [&str; 7] = [
    "%F %T,%3f",
    "%FT%T.%3f+0200",
    "%y/%m/%d %T,%3f",
    "%d %b %Y %T,%3f",
    "%Y%m%d %T.%3f",
    "%Y/%m/%d %T.%3f",
    "%FT%T.%6fZ",
];
const THREADS: [&str; 5] = [
    "main",
    "IPC Server handler 3 on default port 8032",
    "SchedulerEventDispatcher:Event Processor",
    "Thread[Thread-12,5,main]",
    "Monitor (ProportionalCapacityPreemptionPolicy)",
];
const PREFIXES: [&str; 5] =
    ["", "logs/rm-1.log.2020-01-01:17:", "rm_1  | ", "Jan 02 03:04:05 rm1 yarn[812]: ", "rm1.example.com "];

fn fields() -> impl Strategy<Value = Vec<&'static str>> {
    let logger = prop::sample::select(vec!["%c", "[%c]", "%c:123", "%c{2}"]);
    let level = prop::sample::select(vec!["WARN", "WARN ", "[WARN]", "[ WARN]"]);
    let date = prop::sample::select(vec!["%d", "[%d]"]);
    let others = prop::sample::subsequence(
        vec!["[%t]", "(%t)", "%t", "handle", "(RMContainerImpl.java:handle(490))", "4711"],
        0..3,
    );
    let all = (logger, level, date, others)
        .prop_map(|(logger, level, date, others)| [vec![logger, level, date], others].concat());
    all.prop_shuffle()
}

proptest! {
    #![proptest_config(yarn_test_support::seeded(2048))]

    #[test]
    fn any_layout_gives_the_same_time_level_and_message(
        milliseconds in 946_684_800_000..4_000_000_000_000_i64,
        fields in fields(),
        between in prop::sample::select(vec![" ", " | ", "|", "\t", " - "]),
        before_message in prop::sample::select(vec![" ", ": ", " - ", " | ", "|", " : ", ":"]),
        (date, thread, prefix, message) in (0..DATES.len(), 0..THREADS.len(), 0..PREFIXES.len(), 0..MESSAGES.len()),
    ) {
        let time = LogTime(milliseconds);
        let header = fields
            .join(between)
            .replace("%c{2}", "rmcontainer.RMContainerImpl")
            .replace("%c", LOGGER)
            .replace("%t", THREADS[thread])
            .replace("%d", &time.civil().strftime(DATES[date]).to_string());
        let line = format!("{}{header}{before_message}{}", PREFIXES[prefix], MESSAGES[message]);
        let mut header = Header::parse_alone(line.as_bytes()).expect(&line);
        prop_assert!(MessageFinder::default().parse(&mut header, line.as_bytes()).is_some(), "{}", line);
        prop_assert_eq!((header.time, header.level), (time, Level::Warn), "{}", line);
        prop_assert_eq!(str::from_utf8(header.message).unwrap(), MESSAGES[message], "{}", line);
        prop_assert!(header.logger.ends_with(b"rmcontainer.RMContainerImpl"), "{}", line);
    }

    #[test]
    fn the_standard_layouts_keep_any_message_whole(seconds in 946_684_800..3_000_000_000_i64, text in "[ -~]{0,30}") {
        let time = LogTime(seconds * SECOND);
        let [long, short] = ["%F %T,000", "%y/%m/%d %T"].map(|form| time.civil().strftime(form).to_string());
        for line in [
            format!("{long} WARN org.a.Bc: {text}"),
            format!("{short} WARN a.Bc: {text}"),
            format!("{long} WARN  a.Bc (Bc.java:run(12)) - {text}"),
            format!("{long} WARN org.a.Bc (Monitor (x):Event Processor): {text}"),
            format!("{long} WARN [IPC handler 3] org.a.Bc: {text}"),
        ] {
            for prefix in ["", "logs/rm-1.log.2020-01-01:17:", "2001-02-03T04:05:06.123456789Z stdout F "] {
                let line = format!("{prefix}{line}");
                let header = Header::parse(line.as_bytes()).unwrap();
                prop_assert_eq!((header.time, header.level, header.message), (time, Level::Warn, text.as_bytes()));
                prop_assert!(header.logger.ends_with(b"a.Bc"));
                prop_assert_eq!(header.is_prefixed, !prefix.is_empty());
            }
        }
    }

    #[test]
    fn a_damaged_line_gives_a_valid_date_or_no_entry(place in 0..50_usize, byte: u8, length in 0..60_usize) {
        let mut line = b"2020-02-28 21:12:27,435 INFO a.Bc (Bc.java:run(12)) - text".to_vec();
        line[place] = byte;
        line.truncate(length);
        prop_assert!(Header::parse(&line).is_none_or(|header| (1970..3000).contains(&header.time.civil().year())));
    }
}

#[test]
fn a_date_whose_day_could_be_its_month_is_not_guessed() {
    for date in ["03/04/2020", "03-04-2020", "03.04.2020"] {
        assert!(Header::parse(format!("{date} 21:12:27,435 INFO a.Bc: text").as_bytes()).is_none(), "{date}");
    }
}
