//! `yarn-attempts` on failures that were recorded on real NodeManagers.

use serde_json::{Value, json};

use crate::support::failures::{failure, failures};
use crate::support::{Run, yarn_attempts};

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|row| &row[key]).collect()
}

#[test]
fn every_recorded_failure_gets_its_pattern_and_each_attempt_its_cause() {
    for failure in failures() {
        let truth = &failure.truth;
        let report = failure.serve().ask(yarn_attempts(&failure.args).args(strings(&truth["related"]))).json();
        let is_accepted = report["pattern"] == truth["pattern"]
            || strings(&truth["patterns_also_ok"]).any(|other| report["pattern"] == other);
        let node = if report["pattern"] == "bad-node" { &truth["bad_node"] } else { &Value::Null };
        assert!(is_accepted && report["node"] == *node, "{}: {truth} but {report}", failure.name);
        let causes = column(&report["applications"][0]["attempts"], "cause");
        assert!(truth["attempts"].as_u64().is_none_or(|attempts| attempts == causes.len() as u64), "{}", failure.name);
        assert!(
            strings(&truth["attempt_causes"]).zip(&causes).all(|(expected, found)| **found == expected),
            "{}: {causes:?}",
            failure.name
        );
    }
}

#[test]
fn screens() {
    let port = regex_lite::Regex::new(r":\d{5}/").unwrap();
    for (title, name, flags) in [
        ("bad_job", "f01", ""),
        ("bad_node_on_2_7", "f89", ""),
        ("containers", "f79", "--containers"),
        ("rejected", "f83", ""),
    ] {
        let failure = failure(name);
        let done = failure
            .serve()
            .ask(yarn_attempts(&failure.args).args(flags.split_whitespace()))
            .env("COLUMNS", "80")
            .done();
        insta::assert_snapshot!(title, port.replace_all(&done.stdout, ":8042/"));
    }
}

#[test]
fn workers_are_found_with_and_without_aggregation() {
    for (name, nodes) in
        [("f79", &["127.0.0.12", "127.0.0.13", "127.0.0.13"][..]), ("f85", &["127.0.0.11", "127.0.0.13"])]
    {
        let failure = failure(name);
        let report = failure.serve().ask(yarn_attempts(&failure.args).arg("--containers")).json();
        let containers = &report["applications"][0]["attempts"][0]["containers"];
        assert_eq!(column(containers, "node"), nodes);
        assert!(
            column(containers, "files").iter().all(|files| column(files, "name").contains(&&json!("stderr"))),
            "{containers}"
        );
    }
}

#[test]
fn a_name_gives_the_history_and_what_changed() {
    let failure = failure("f07");
    let served = failure.serve();
    let name =
        served.ask(&mut yarn_attempts(&failure.args)).json()["applications"][0]["name"].as_str().unwrap().to_owned();
    let report = served.ask(&mut yarn_attempts(["--name", &name])).json();
    assert_eq!(column(&report["applications"], "cause"), ["none", "killed.by-user", "memory.physical-limit"]);
    assert_eq!(
        (&report["changes"]["last_success"], &report["changes"]["first_failure"]),
        (&failure.truth["related"][0], &json!(failure.args[0]))
    );
    assert_eq!(report["selection"]["kept"], 1000);
    insta::assert_snapshot!(served.ask(&mut yarn_attempts(["--name", &name])).env("COLUMNS", "80").done().stdout);
    assert_eq!(served.ask(&mut yarn_attempts(["--name", &name, "--user", "carol"])).json()["applications"], json!([]));
}

#[test]
fn nodes_are_ranked_without_a_request_for_each_application() {
    let served = failure("f05").serve();
    let report = served.ask(&mut yarn_attempts(["--nodes", "--since", "2026-01-01"])).json();
    assert_eq!((&report["pattern"], &report["node"]), (&json!("bad-node"), &json!("127.0.0.12")));
    assert_eq!(
        (column(&report["nodes"], "failed"), column(&report["nodes"], "attempts")),
        ([4, 0, 0].map(Value::from).iter().collect(), [4, 1, 2].map(Value::from).iter().collect())
    );
    // Only one of the six had a second attempt.
    assert_eq!((served.count("/appattempts?"), served.count("/node/")), (1, 0));
}

#[test]
fn no_node_is_blamed_where_jobs_fail_on_all() {
    let report = failure("f23").serve().ask(&mut yarn_attempts(["--nodes", "--since", "2026-01-01"])).json();
    assert!(
        report["pattern"].is_null()
            && column(&report["nodes"], "failed").iter().all(|failed| failed.as_u64() > Some(5)),
        "{report}"
    );
}

#[test]
fn check_counts_a_failed_attempt_of_an_application_that_succeeded() {
    for (name, status) in [("f65", 1), ("f91", 0), ("f83", 1)] {
        let failure = failure(name);
        let run = |flags: &[&str]| failure.serve().ask(yarn_attempts(&failure.args).args(flags)).done().status;
        assert_eq!([run(&[]), run(&["--check"]), run(&["--quiet"])], [0, status, status], "{name}");
    }
}

#[test]
fn a_running_application_has_attempts_left() {
    let served = failure("f47").serve();
    let running = failure("f47").args[0].replace("_0027", "_0018");
    let app = served.ask(&mut yarn_attempts([running])).json()["applications"][0].take();
    assert_eq!(
        (&app["max_attempts"], &app["attempts_left"], &app["attempts"][0]["finished"]),
        (&json!(4), &json!(3), &Value::Null)
    );
}

#[test]
fn the_demo_has_a_bad_job_and_a_bad_node() {
    let pattern = |name| yarn_attempts(["--demo", "--name", name]).json()["pattern"].take();
    assert_eq!(["orders-export", "geo-enrich"].map(pattern), ["bad-job", "bad-node"]);
}
