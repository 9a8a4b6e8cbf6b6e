//! `yarn-capacity`: the queue tree, the findings, and monitoring.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use tiny_http::Response;

use crate::support::replay::{Mock, body_for, recording, reply, stuck_recording};
use crate::support::{Run, steady, yarn_capacity, yarn_fit};

fn demo(flags: &str) -> Command {
    yarn_capacity(["--demo"].into_iter().chain(flags.split_whitespace()))
}

fn findings(rm: &Mock) -> Vec<String> {
    let report = yarn_capacity(["--rm", &rm.address, "--check"]).json();
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| word(&finding["severity"]) + " " + &word(&finding["id"]))
        .collect()
}

#[test]
fn screens() {
    for (name, flags) in
        [("tree", ""), ("queue", "etl"), ("by_size", "--mem 8g"), ("nodes", "--nodes"), ("label", "--label gpu ml")]
    {
        for width in [160, 80] {
            let screen = demo(flags).env("COLUMNS", width.to_string()).done();
            assert!(
                screen.status == 0 && screen.stdout.lines().all(|line| line.chars().count() <= width),
                "{}",
                screen.stdout
            );
        }
        insta::assert_snapshot!(name, steady(&demo(flags).env("COLUMNS", "80").done().stdout));
    }
    insta::assert_snapshot!("json", steady(&format!("{:#}", demo("--label gpu ml").json())));
    insta::assert_snapshot!("tsv", demo("-o tsv").done().stdout);
}

#[test]
fn the_available_containers_of_each_queue_agree_with_yarn_fit() {
    let report = demo("--mem 6g").json();
    let leaves: Vec<_> = report["queues"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|queue| queue["leaf"] == true && queue["path"] != "root.ml")
        .collect();
    assert_eq!(leaves.len(), 5);
    for queue in leaves {
        let fit =
            yarn_fit(["--demo", "--mem", "6g", "--queue", queue["path"].as_str().unwrap(), "--assume-allowed"]).json();
        assert_eq!(queue["available"]["max_containers"], fit["max_containers"], "{}", queue["path"]);
    }
}

#[test]
fn the_check_fails_on_errors_and_can_be_widened_or_narrowed() {
    for (flags, status) in [
        ("", 0),
        ("--check", 1),
        ("--quiet", 1),
        ("--check reports", 0),
        ("--check --ignore user.limit", 1),
        ("--check --ignore user.limit,queue.am-limit", 0),
        ("--ignore user.limit --ignore queue.am-limit --fail-on warning", 1),
        ("--ignore user.limit,queue.am-limit,node.unhealthy --fail-on warning", 0),
        ("--check --ignore user.limt", 2),
        ("elt", 2),
        ("--label cpu", 2),
        ("--watch 0s", 2),
    ] {
        assert_eq!(demo(flags).done().status, status, "{flags}");
    }
}

#[test]
fn findings_on_real_clusters() {
    for (name, expected) in [
        ("nothing_is_wrong", &[][..]),
        ("another_queue_holds_the_cluster", &["error nodes.full", "error queue.starved"]),
        ("vcores_run_out_first", &["warning nodes.full", "warning nodes.stranded"]),
        ("every_node_is_unhealthy_or_lost", &["error queue.no-nodes", "warning node.unhealthy", "warning node.lost"]),
        ("masters_fill_the_queue", &["error queue.deadlock", "warning queue.am-limit"]),
        ("room_in_total_but_on_no_node", &["error nodes.fragmented"]),
    ] {
        let recorded = stuck_recording(&format!("3.4.2-capacity-stuck-{name}"));
        assert_eq!(findings(&recorded.serve()), expected, "{name}");
    }
    assert_eq!(findings(&recording("3.4.2-capacity-parent_is_stopped_while_busy").serve()), ["warning queue.stopped"]);
    assert_eq!(findings(&recording("3.4.2-fair-no_node_has_registered").serve()), ["error queue.no-nodes"]);
}

/// A recorded cluster, with one queue and one node repeated.
#[test]
fn hundreds_of_queues_and_nodes_fit_a_screen() {
    let mut recorded = recording("3.4.2-capacity-bare_call");
    let mut multiply = |reply: &str, list: &str, key: &str| {
        let mut body: Value = serde_json::from_str(&recorded.replies[reply]).unwrap();
        let items = body.pointer_mut(list).unwrap().as_array_mut().unwrap();
        let first = items[0].clone();
        for number in 0..200 {
            items.push(first.clone());
            items.last_mut().unwrap()[key] = format!("copy{number}").into();
        }
        recorded.replies.insert(reply.into(), body.to_string());
    };
    multiply("scheduler", "/scheduler/schedulerInfo/queues/queue/1/queues/queue", "queueName");
    multiply("nodes", "/nodes/node", "id");
    let rm = recorded.serve();
    for (flags, most_lines) in [(None, 55), (Some("--nodes"), 10), (Some("--mem=8g"), 35)] {
        let screen = yarn_capacity(["--rm", &rm.address]).args(flags).env("COLUMNS", "80").done().stdout;
        assert!(
            (4..=most_lines).contains(&screen.lines().count()) && screen.lines().all(|line| line.len() <= 80),
            "{screen}"
        );
    }
    assert!(yarn_capacity(["--rm", &rm.address, "--expand"]).done().stdout.contains("copy199"));
}

#[test]
fn watch_survives_a_failed_refresh_and_ends_when_its_output_is_closed() {
    let replies = recording("3.4.2-capacity-bare_call").replies;
    let polls = AtomicUsize::new(0);
    let rm = Mock::start(move |request| match body_for(&replies, request.url()) {
        Some(body) if !request.url().contains("/info") || !(1..=3).contains(&polls.fetch_add(1, Ordering::SeqCst)) => {
            reply(request, Response::from_string(body))
        }
        _ => reply(request, Response::empty(503)),
    });
    let mut watch = yarn_capacity(["--rm", &rm.address, "--watch", "1s", "-o", "json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let frames: Vec<Value> = BufReader::new(watch.stdout.take().unwrap())
        .lines()
        .take(2)
        .map(|line| serde_json::from_str(&line.unwrap()).unwrap())
        .collect();
    assert_eq!((frames.len(), &frames[1]["queues"][0]["path"]), (2, &"root".into()));
    let ended = watch.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), String::from_utf8_lossy(&ended.stderr).matches("HTTP 503").count()), (Some(0), 1));
}

#[test]
fn hidden_applications_do_not_make_a_cluster_healthy() {
    let mut recorded = stuck_recording("3.4.2-capacity-stuck-am_share_spent");
    recorded.edit("unfinished-apps", |body| body["apps"] = Value::Null);
    assert_eq!(findings(&recorded.serve())[0], "error unknown");
}

#[test]
fn a_likely_blocker_of_a_new_application_is_only_a_warning() {
    for (elapsed_ms, expected) in [(50, "warning queue.am-leak"), (60_000, "error queue.am-leak")] {
        let mut recorded = stuck_recording("2.7.3-fair-stuck-finished_jobs_leak_the_am_share");
        recorded.edit_app(|app| app["elapsedTime"] = elapsed_ms.into());
        assert_eq!(findings(&recorded.serve()), [expected]);
    }
}

#[test]
fn a_long_wait_without_a_visible_cause_is_an_error() {
    let mut recorded = stuck_recording("3.4.2-fair-stuck-master_never_calls_back");
    recorded.edit_app(|app| app["elapsedTime"] = 7_200_000.into());
    assert_eq!(findings(&recorded.serve()), ["warning am.not-registered"]);
    recorded.edit_app(|app| {
        for key in ["runningContainers", "allocatedMB", "allocatedVCores"] {
            app[key] = 0.into();
        }
        app["diagnostics"] = "".into();
        app["resourceRequests"] = json!([{
            "resourceName": "*", "numContainers": 1, "relaxLocality": true,
            "priority": {"priority": 0}, "capability": {"memory": 1024, "vCores": 1}
        }]);
    });
    assert_eq!(findings(&recorded.serve()), ["error unknown"]);
}
