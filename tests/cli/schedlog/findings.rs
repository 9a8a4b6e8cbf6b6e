//! What each finding says, and when it fails a check.

use serde_json::{Value, json};

use super::logs::{REAL_NODES, app, column, finding, log, only, piped, report, retimed, schedlog};
use crate::support::{Run, yarn_why};

fn assert_message_contains(finding: &Value, words: &str) {
    assert!(finding["message"].as_str().unwrap().contains(words), "{words}: {finding:#}");
}

#[test]
fn a_flood_shows_its_share_its_log4j_setting_and_the_releases_without_it() {
    let text = log("3.1.0-capacity-reserved-info");
    let report = report(&text);
    let trying = only(&text, |line| line.contains("Trying to fulfill"));
    let flood = &finding(&report, "log.flood")["messages"][1];
    assert_eq!((&flood["count"], &flood["quiet_since"]), (&json!(4521), &json!(["2.10.1", "3.1.1", "3.2.0"])));
    assert!((flood["share"].as_f64().unwrap() - trying.len() as f64 / text.len() as f64).abs() < 0.001);
    let setting =
        "log4j.logger.org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler=WARN";
    assert_eq!(flood["setting"], setting);

    let short = text.replace("org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.Cap", "capacity.Cap");
    assert!(piped(short, &[]).done().stdout.contains(setting));
    let debug = piped(log("3.3.6-capacity-reserved-debug"), &[]).done().stdout;
    assert_eq!(
        only(&debug, |line| line.contains("log4j.logger")).trim(),
        setting.replace(".capacity.CapacityScheduler=WARN", "=INFO")
    );
    insta::assert_snapshot!("flood", piped(text, &[]).env("COLUMNS", "120").done().stdout);
}

#[test]
fn the_log_of_a_busy_cluster_is_not_a_flood() {
    let text = log("3.3.6-capacity-churn-info");
    let busy: String = (10..15).map(|copy| text.replace("_17982", &format!("_179{copy}"))).collect();
    let report = report(busy);
    assert_eq!(report["totals"]["allocated"], 5 * 611);
    assert!(!column(&report["findings"], "id").contains(&"log.flood"));
}

#[test]
fn a_removed_node_is_named_where_the_release_names_it() {
    let old_report = report(log("3.1.0-capacity-races-info"));
    let new_report = report(log("2.10.2-capacity-races-info"));
    let old = finding(&old_report, "schedule.removed-node");
    let new = finding(&new_report, "schedule.removed-node");
    assert_message_contains(old, "this release does not log which");
    assert_eq!((&old["nodes"], &new["nodes"]), (&json!([]), &json!(["node-0143.example.com:8041"])));
    assert!(new["sample"].as_str().unwrap().ends_with("nodeId=node-0143.example.com:8041"));
}

/// No recording has this race, so its two wordings are put into the line of a similar one.
#[test]
fn a_reservation_of_a_finished_app_is_an_error_if_it_continues() {
    let similar = only(&log("2.10.2-capacity-races-info"), |line| line.contains("on a removed node"));
    let old = format!("{}for a finished app, please double check.", similar.split_once("on a removed").unwrap().0);
    let new = format!("{old} nodeId=node-0143.example.com:8041 container=container_e02_1798218204668_0006_01_000009\n");
    assert_message_contains(finding(&report(old), "schedule.finished-app"), "logs neither the node nor the container");

    let once = report(&new);
    let once = finding(&once, "schedule.finished-app");
    assert_message_contains(once, "container_e02_1798218204668_0006_01_000009 on node-0143.example.com:8041");
    assert_eq!(
        (&once["applications"][0], &once["severity"]),
        (&json!("application_1798218204668_0006"), &json!("warning"))
    );
    let mut seconds = 0..;
    let leaked = retimed(&new.repeat(90), |_| seconds.next().unwrap() * 1000);
    assert_eq!(piped(leaked, &["--check"]).json()["findings"][0]["severity"], "error");
}

#[test]
fn a_reservation_open_for_minutes_is_an_error_even_without_logged_retries() {
    let text = log("3.4.2-capacity-reserved-info");
    let slow = retimed(&text, |ms| ms * 400);
    let ended_report = report(&slow);
    let open_report = report(only(&slow, |line| !line.contains("unreserved")));
    let ended = finding(&ended_report, "reservation.stuck");
    let open = finding(&open_report, "reservation.stuck");
    assert_eq!((&ended["count"], &ended["applications"]), (&json!(3), &json!([app(&text, 2)])));
    assert_message_contains(ended, "run by alice in root.teams.etl");
    assert_eq!([&ended["severity"], &open["severity"], &open["certainty"]], ["warning", "error", "likely"]);
}

#[test]
fn blocked_applications_are_named_by_every_release_of_the_capacity_scheduler() {
    for (name, certainty) in [
        ("2.7.3-capacity-held-info", "certain"),
        ("3.1.0-capacity-held-debug", "certain"),
        ("3.4.2-capacity-held-debug", "certain"),
        ("3.4.2-capacity-held-info", "likely"),
    ] {
        let text = log(name);
        let held = &report(&text)["findings"][0];
        assert_eq!([&held["certainty"], &held["severity"]], [certainty, "warning"], "{name}");
        assert_eq!(held["applications"], json!([app(&text, 3), app(&text, 4)]), "{name}");
        assert_message_contains(held, "1 is still waiting");
    }
    assert_message_contains(
        &report(log("3.4.2-fair-held-debug"))["findings"][0],
        "in root.adhoc; the log does not name the application",
    );
}

#[test]
fn a_long_wait_is_an_error_but_downtime_does_not_count_as_waiting() {
    let text = log("3.4.2-capacity-held-info");
    assert_eq!(report(retimed(&text, |ms| ms * 60))["findings"][0]["severity"], "error");
    let restart = retimed(log(REAL_NODES).lines().next().unwrap(), |_| 7_200_000);
    let restarted = retimed(&text, |ms| ms) + &restart;
    for selection in [&[][..], &["--app", &app(&text, 4)]] {
        assert_eq!(piped(&restarted, selection).json()["findings"][0]["severity"], "warning");
    }
}

#[test]
fn storms_and_flapping_need_their_events_close_together() {
    for (name, id, count, slower) in [
        ("3.5.0-fair-preempted-info", "preemption.storm", 30, 30_000),
        ("3.3.6-capacity-churn-info", "node.flapping", 3, 3_600_000),
    ] {
        let events = only(&log(name), |line| {
            line.contains("container preempted") || line.contains("RUNNING to UNH") || line.contains("UNHEALTHY to")
        });
        assert_eq!(finding(&report(&events), id)["count"], count);
        let mut steps = 0..;
        let apart = report(retimed(&events, |_| steps.next().unwrap() * slower));
        assert!(!column(&apart["findings"], "id").contains(&id), "{name}");
    }
}

#[test]
fn failed_proposals_are_a_finding_only_at_a_high_share() {
    let text = log("3.1.0-capacity-races-info");
    let failed = text.matches("Failed to accept").count();
    let kept = std::cell::Cell::new(0);
    let fewer_accepted = only(&text, |line| {
        kept.set(kept.get() + usize::from(line.contains("proposal accepted")));
        line.contains("Failed to accept") || (line.contains("proposal accepted") && kept.get() <= failed)
    });
    assert_message_contains(
        finding(&report(fewer_accepted), "proposal.failures"),
        "1,281 of 2,562 allocation proposals failed (50%)",
    );
}

#[test]
fn pauses_and_backlogs_have_their_size() {
    let report = report(log("3.3.6-capacity-churn-info"));
    assert_message_contains(finding(&report, "jvm.pause"), "for 11.7s");
    assert_message_contains(finding(&report, "events.backlog"), "1,000 events waited in the dispatcher's queue");
}

#[test]
fn a_gap_is_a_finding_only_during_steady_work() {
    let text = log("2.10.2-capacity-reserved-info");
    let with_gap = |gap: u64, step: u64| {
        let mut entries = 0..;
        let timed =
            retimed(&text, |_| entries.next().map(|entry| entry * step + if entry > 1500 { gap } else { 0 }).unwrap());
        let report = report(timed);
        column(&report["findings"], "id").contains(&"log.silence").then(|| finding(&report, "log.silence").clone())
    };
    assert_message_contains(&with_gap(600_000, 500).unwrap(), "for 10m");
    assert_eq!((with_gap(30_000, 500), with_gap(600_000, 20_000)), (None, None));
}

#[test]
fn a_check_fails_on_errors_and_can_be_widened_and_narrowed() {
    let text = log(REAL_NODES);
    let status = |args: &[&str]| piped(&text, args).done().status;
    assert_eq!([status(&["--check"]), status(&["--fail-on", "warning"])], [0, 1]);
    assert_eq!(status(&["--fail-on", "warning", "--ignore", "node.lost,node.unhealthy"]), 0);
    let slow = retimed(&log("3.4.2-capacity-held-info"), |ms| ms * 60);
    let quiet = piped(&slow, &["--quiet"]).done();
    assert_eq!((quiet.status, &*quiet.stdout, piped(&slow, &[]).done().status), (1, "", 0));
    let rows = piped(&slow, &["--check", "-o", "tsv"]).done().stdout;
    assert!(rows.starts_with("id\tseverity") && rows.contains("\nqueue.am-limit\terror\t"), "{rows}");
    let typo = piped(&text, &["--ignore", "log.flod"]).done();
    assert!(typo.status == 2 && typo.stderr.contains("did you mean log.flood?"), "{}", typo.stderr);
}

#[test]
fn every_finding_of_the_manual_can_be_ignored_and_is_explained_by_every_command() {
    let manual = include_str!("../../../docs/yarn-schedlog.md").split_once("## Findings").unwrap().1;
    let table = only(manual.split_once("## Output").unwrap().0, |line| line.starts_with("| `"));
    let ids: Vec<_> = table.split('`').skip(1).step_by(2).collect();
    assert_eq!(ids.len(), 17);
    assert_eq!(piped(log(REAL_NODES), &["--ignore", &ids.join(",")]).json()["findings"], json!([]));
    for id in ids {
        assert_eq!(schedlog(&["--explain", id]).json()["id"], id);
        assert_eq!(yarn_why(["--explain", id]).json()["id"], id);
    }
}

#[test]
fn a_resourcemanager_that_could_not_start_is_an_error() {
    let failed = log("3.4.2-failed-start");
    assert_eq!(piped(&failed, &["--check"]).done().status, 1);
    for text in [failed.clone(), failed.replace(" ERROR ", " FATAL "), failed.replace("Manager: ", "Manager: [main]: ")]
    {
        let report = report(text);
        let found = finding(&report, "rm.start-failed");
        assert_eq!(found["severity"], "error");
        assert_message_contains(
            found,
            "failed to start once. The cause: java.io.IOException: Illegal capacity sum of 1.2",
        );
    }
    let recovered = report(failed.repeat(2) + &log("3.4.2-capacity-calm-apache"));
    assert_message_contains(finding(&recovered, "rm.start-failed"), "2 times, and became active later");
}

#[test]
fn the_log_of_the_standby_resourcemanager_does_not_end_a_wait() {
    let folder = tempfile::tempdir().unwrap();
    let active = retimed(&log("3.4.2-capacity-held-info"), |ms| ms * 600);
    let peer = retimed(log(REAL_NODES).lines().next().unwrap(), |_| 120_000);
    std::fs::write(folder.path().join("rm1.log"), &active).unwrap();
    std::fs::write(folder.path().join("rm2.log"), &peer).unwrap();
    let both = schedlog(&["rm1.log", "rm2.log"]).current_dir(folder.path()).json();
    assert_eq!(both["findings"], report(&active)["findings"]);
    assert!(both["notes"].to_string().contains("different entries for the same time"), "{both:#}");
}

#[test]
fn a_decommissioned_node_is_not_still_unhealthy() {
    let unhealthy = only(&log(REAL_NODES), |line| line.contains("from RUNNING to UNHEALTHY"));
    assert_message_contains(finding(&report(&unhealthy), "node.unhealthy"), "still");
    let decommissioned =
        report(unhealthy.clone() + &unhealthy.replace("RUNNING to UNHEALTHY", "UNHEALTHY to DECOMMISSIONED"));
    assert!(!finding(&decommissioned, "node.unhealthy")["message"].to_string().contains("still"));
}

#[test]
fn the_limits_of_a_selection_are_noted() {
    let text = log("2.7.3-capacity-held-info");
    assert!(piped(&text, &["--queue", "nosuch", "--check"]).done().stderr.contains("names nosuch"));
    assert!(column(&piped(&text, &["--queue", "root.other.adhoc"]).json()["notes"], "id").contains(&"leaf-names"));
    assert!(piped(&text, &["--since", "2020-01-01", "--check"]).done().stdout.contains("began before --since"));
}

#[test]
fn a_change_of_daylight_saving_time_changes_no_duration_and_no_finding() {
    const HOUR: u64 = 3_600_000;
    let text = log("3.4.2-capacity-held-info");
    let last = report(retimed(&text, |ms| ms))["log"]["last"].as_str().unwrap()[11..19].to_owned();
    let half = last.split(':').fold(0, |sum, part| sum * 60 + part.parse::<u64>().unwrap()) * 500;
    // The clocks of New York change at 02:00, which is put in the middle of the log.
    let on = |day: &str, change: i64| {
        let local = |ms: u64| (2 * HOUR - half + ms).saturating_add_signed(if ms < half { 0 } else { change });
        let moved = retimed(&text, local);
        moved.replace(&moved[..10], day)
    };
    let facts = |text: &str, zone: &str| {
        let report = piped(text, &["--tz", zone]).json();
        let messages = column(&report["findings"], "message").join("\n");
        let asks_for_zone = report["notes"].to_string().contains("jump by an hour");
        (report["totals"]["entries"].as_u64().unwrap(), messages, asks_for_zone)
    };
    let wanted = facts(&on("2026-07-01", 0), "America/New_York");
    assert!(wanted.1.contains("blocked"), "{wanted:?}");
    for (day, change) in [("2026-03-08", HOUR as i64), ("2026-11-01", -(HOUR as i64))] {
        assert_eq!(facts(&on(day, change), "America/New_York"), wanted, "{day}");
        assert!(facts(&on(day, change), "-05:00").2, "{day}");
    }
}

#[test]
fn files_are_read_in_order_wherever_they_start_in_the_repeated_hour() {
    let entry = only(&log("3.4.2-capacity-held-info"), |line| line.contains("Assigned container"));
    let entry = entry.split_inclusive('\n').next().unwrap();
    // One entry a minute from midnight in New York, where 01:00 comes twice.
    let lines = |day: &str, minutes: std::ops::Range<u32>, hour_of: fn(u32) -> u32| -> String {
        minutes.map(|minute| format!("{day} {:02}:{:02}:00{}", hour_of(minute), minute % 60, &entry[19..])).collect()
    };
    let autumn = |minutes| lines("2026-11-01", minutes, |minute| minute / 60 - u32::from(minute >= 120));
    let directory = tempfile::TempDir::new().unwrap();
    let read = |parts: &[String], flags: &[&str]| {
        let mut command = schedlog(&["--tz", "America/New_York"]);
        for (number, part) in parts.iter().enumerate().rev() {
            let file = directory.path().join(number.to_string());
            std::fs::write(&file, part).unwrap();
            command.arg(file);
        }
        let report = command.args(flags).json();
        assert!(!report["notes"].to_string().contains("incomplete"), "{:#}", report["notes"]);
        format!("{} {} {}", report["totals"]["entries"], report["log"]["first"], report["log"]["last"]).replace('"', "")
    };
    let rotated = [autumn(0..100), autumn(100..140), autumn(140..240)];
    assert_eq!(
        read(&rotated, &[]),
        "240 2026-11-01T00:00:00.000-04:00 2026-11-01T02:59:00.000-05:00"
            .replace(".000", &entry[19..23].replace(',', "."))
    );
    assert!(read(&rotated[2..], &[]).contains("T01:20:00") && !read(&rotated[2..], &[]).contains("-04:00"));
    assert!(read(&rotated, &["--since", "2026-11-01T06:00:00Z", "--until", "2026-11-01T06:59:59Z"]).starts_with("60 "));
    assert!(read(&rotated, &["--since", "2026-11-01 01:00", "--until", "2026-11-01 01:59:59"]).starts_with("120 "));
    assert!(read(&[autumn(0..200), autumn(70..240)], &[]).starts_with("240 "));

    // A log that has the skipped hour of spring is not in that zone, so its own times are kept.
    let spring = [lines("2026-03-08", 60..240, |minute| minute / 60)];
    let part = read(&spring, &["--since", "2026-03-08 02:30", "--until", "2026-03-08 03:10:59"]);
    assert!(part.starts_with("41 2026-03-08T02:30") && part.contains("T03:10:00"), "{part}");
}
