//! The cases that the recorded jobs do not reach. A healthy job must never count as stalled.

use std::time::Duration;

use yarn_logs::activity::DriverLog;
use yarn_model::AppId;
use yarn_model::progress::{RunningTask, TaskDurations, TaskGroup, Work};

use super::evidence::Evidence;
use super::report::{Progress, StallKind};
use super::verdict::Limits;

fn minutes(count: u64) -> Duration {
    Duration::from_secs(60 * count)
}

/// A stage whose finished and running tasks have taken these minutes.
fn stage(finished: &[u64], running: &[u64]) -> TaskGroup {
    TaskGroup {
        finished: finished.len() as u64,
        durations: TaskDurations::of(finished.iter().copied().map(minutes).collect()),
        running: running.iter().map(|&time| RunningTask { elapsed: minutes(time), ..RunningTask::default() }).collect(),
        running_count: running.len() as u64,
        age: Some(minutes(60)),
        ..TaskGroup::default()
    }
}

fn quiet_for(time: u64, work: Option<Work>) -> Evidence {
    Evidence { work, quiet: Some(minutes(time)), covers_all_logs: true, ..Evidence::default() }
}

fn kind(evidence: &Evidence) -> Option<StallKind> {
    Progress::new(AppId::default(), evidence, Limits::new(None)).unwrap().kind
}

#[test]
fn a_task_is_stalled_only_if_it_stands_out_and_nothing_else_moves() {
    for (groups, quiet, expected) in [
        (vec![stage(&[1, 1, 1], &[6])], 0, Some(StallKind::LongTask)),
        (vec![stage(&[1, 1, 1], &[4])], 4, None),
        (vec![stage(&[1, 1, 30], &[40])], 40, None),
        (vec![stage(&[1; 6], &[30, 1])], 0, None),
        (vec![stage(&[1, 1, 1], &[30]), stage(&[], &[1])], 0, None),
        (vec![stage(&[1, 1, 1], &[30]), stage(&[20], &[15])], 15, None),
        (vec![stage(&[0], &[9, 9, 9])], 9, None),
        (vec![stage(&[], &[30, 30])], 1, None),
        (vec![stage(&[], &[30, 30])], 30, Some(StallKind::Silence)),
        (vec![stage(&[], &[])], 0, Some(StallKind::NoTaskStarts)),
        (vec![stage(&[1], &[])], 0, None),
    ] {
        let description = format!("{groups:?}");
        assert_eq!(kind(&quiet_for(quiet, Some(Work { groups, ..Work::default() }))), expected, "{description}");
    }
}

#[test]
fn an_idle_driver_is_stalled_only_if_it_is_quiet_holds_executors_and_is_not_streaming() {
    let idle =
        |executors| quiet_for(5, Some(Work { idle: Some(minutes(5)), executors: Some(executors), ..Work::default() }));
    assert_eq!(kind(&idle(4)), Some(StallKind::IdleExecutors));
    assert_eq!(kind(&idle(0)), None);
    assert_eq!(kind(&Evidence { driver_quiet: Some(minutes(1)), ..idle(4) }), None);
    assert_eq!(kind(&Evidence { is_streaming: true, ..idle(4) }), None);
}

#[test]
fn silence_counts_only_if_every_log_was_checked() {
    assert_eq!(kind(&quiet_for(10, None)), Some(StallKind::Silence));
    assert_eq!(kind(&quiet_for(9, None)), None);
    assert_eq!(kind(&Evidence { covers_all_logs: false, ..quiet_for(60, None) }), None);
    assert_eq!(kind(&Evidence { is_streaming: true, ..quiet_for(60, None) }), None);
    assert!(Progress::new(AppId::default(), &Evidence::default(), Limits::new(None)).is_none());
}

/// Returns the driver's log in a recorded bundle.
fn recorded_driver_log(bundle: &[u8]) -> DriverLog {
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(bundle));
    let mut entries = archive.entries().unwrap().map(Result::unwrap);
    let log = entries.find(|entry| entry.path().unwrap().to_string_lossy().ends_with("_000001/stderr")).unwrap();
    DriverLog::parse(&std::io::read_to_string(log).unwrap())
}

#[test]
fn without_the_web_ui_the_drivers_log_gives_the_same_verdict() {
    for (state, quiet, expected) in [
        ("working", 0, None),
        ("long-task", 3, Some(StallKind::LongTask)),
        ("idle-driver", 3, Some(StallKind::IdleExecutors)),
        ("streaming", 30, None),
    ] {
        let path = format!("{}/../../tests/bundles/progress/spark-{state}.tar.gz", env!("CARGO_MANIFEST_DIR"));
        let log = recorded_driver_log(&std::fs::read(path).unwrap());
        let work = Work { executors: Some(1), ..log.work(minutes(quiet)).unwrap() };
        let evidence = Evidence { is_from_log: true, is_streaming: log.is_streaming, ..quiet_for(quiet, Some(work)) };
        assert_eq!(kind(&evidence), expected, "{state}");
    }
}
