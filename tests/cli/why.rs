//! `yarn-why`: selecting applications, and the answer.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::replay::{Recorded, stuck_recording};
use crate::support::stuck::Stuck;
use crate::support::{Run, steady, yarn_why};

fn demo(flags: &str) -> Command {
    yarn_why(["--demo"].into_iter().chain(flags.split_whitespace()))
}

/// Returns the ID of a demo application. 6 was killed, 7 needs more containers, 8 has all, and 11 waits for its AM.
fn id(number: u64) -> String {
    let waiting = demo("").json()["applications"][0]["id"].take();
    format!("{}_{number:04}", waiting.as_str().unwrap().rsplit_once('_').unwrap().0)
}

fn names(report: &Value) -> Vec<&str> {
    report["applications"].as_array().unwrap().iter().map(|app| app["name"].as_str().unwrap()).collect()
}

#[test]
fn screens() {
    let with_activities = format!("{} --activities", id(7));
    for (name, flags) in [
        ("own", ""),
        ("grouped", "--all"),
        ("activities", &with_activities),
        ("finished", &id(6)),
        ("not_waiting", &id(8)),
    ] {
        let screen = demo(flags).env("COLUMNS", "80").done().stdout;
        assert!(screen.lines().all(|line| line.chars().count() <= 80), "{screen}");
        insta::assert_snapshot!(name, steady(&screen));
    }
    insta::assert_snapshot!("json", steady(&format!("{:#}", demo(&id(7)).json())));
}

#[test]
fn selection() {
    for (flags, picked) in [
        ("", &["explore-clicks"][..]),
        ("--user bob", &["orders-hourly"]),
        ("--user dave", &[]),
        ("--queue etl", &["orders-hourly"]),
        ("--queue root.teams", &["orders-hourly", "explore-clicks"]),
        ("--queue etl --user carol", &[]),
        ("--name orders", &["orders-hourly"]),
        ("--name orders --user alice", &[]),
        ("--all", &["orders-hourly", "explore-clicks"]),
        ("--all --name click", &["explore-clicks"]),
    ] {
        assert_eq!(names(&demo(flags).json()), picked, "{flags}");
    }
    let done = demo("--queue elt").done();
    assert!(done.status == 2 && done.stderr.contains("did you mean root.teams.etl?"), "{}", done.stderr);
}

#[test]
fn ids_in_any_form_are_answered_once_and_in_order() {
    let waiting = id(11);
    let starved = id(7);
    let container = format!("{}_01_000004", starved.replace("application", "container_e03"));
    let report = demo(&format!(
        "http://rm.invalid:8088/proxy/{waiting}/jobs {container} {}",
        waiting.replace("application", "job")
    ))
    .json();
    assert_eq!(names(&report), ["explore-clicks", "orders-hourly"]);

    let mut child = demo("--ids -o tsv").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let log = [
        format!("INFO Client: report for {starved} (state: RUNNING)\r\n").as_bytes(),
        b"\xff\xfe\n",
        starved.as_bytes(),
    ]
    .concat();
    child.stdin.take().unwrap().write_all(&log).unwrap();
    let rows = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let cells: Vec<_> = rows.lines().skip(1).flat_map(|row| row.split('\t')).collect();
    assert_eq!(
        [&cells[..4], &cells[5..]].concat(),
        [
            &*starved,
            "RUNNING",
            "bob",
            "root.teams.etl",
            "15",
            "20",
            "user.limit",
            "certain",
            "root.teams.etl",
            "orders-hourly",
            "",
            ""
        ]
    );
}

#[test]
fn a_bad_id_does_not_lose_the_others() {
    let report = demo(&format!("junk {} application_1_0001 {} {}", id(11), id(0), id(99))).json();
    assert_eq!(names(&report), ["explore-clicks"]);
    let messages: Vec<_> =
        report["errors"].as_array().unwrap().iter().map(|error| error["message"].as_str().unwrap()).collect();
    let reasons =
        ["contains no application ID", "from another cluster", "has been dropped from memory", "was never submitted"];
    assert!(
        messages.len() == 4 && messages.iter().zip(reasons).all(|(message, reason)| message.contains(reason)),
        "{messages:#?}"
    );
}

#[test]
fn the_am_leak_of_2_7_is_named_with_its_workaround() {
    let recorded = stuck_recording("2.7.3-fair-stuck-finished_jobs_leak_the_am_share");
    let rm = recorded.serve();
    let ask = || yarn_why(["--rm", &rm.address, &recorded.question.app]);
    let app = ask().json()["applications"][0].take();
    assert_eq!(
        (&app["blockers"][0]["id"], &app["blockers"][0]["certainty"]),
        (&json!("queue.am-leak"), &json!("likely"))
    );
    assert_eq!(
        app["fixes"].as_array().unwrap().last().unwrap()["set"],
        json!({"queue[root.teams.etl].maxAMShare": "-1.0"})
    );
    assert!(ask().done().stdout.contains("YARN-3415"));
}

/// No release that shows its used AM resources is known to leak. So this takes a full AM limit, and removes its AMs.
#[test]
fn am_usage_without_ams_is_a_leak_only_if_no_application_is_hidden() {
    for name in ["3.4.2-fair-stuck-am_share_spent", "3.4.2-capacity-stuck-am_share_spent"] {
        let mut recorded = stuck_recording(name);
        let mut apps: Value = serde_json::from_str(&recorded.replies["unfinished-apps"]).unwrap();
        let list = apps["apps"]["app"].as_array_mut().unwrap();
        let running = list.len() - 1;
        list.retain(|app| app["state"] == "ACCEPTED");
        recorded.replies.insert("unfinished-apps".into(), apps.to_string());
        let first_blocker =
            |rm: &str, app: &str| yarn_why(["--rm", rm, app]).json()["applications"][0]["blockers"][0]["id"].take();
        assert_eq!(first_blocker(&recorded.serve().address, &recorded.question.app), "queue.am-limit");

        let queues = recorded.replies.get_mut("scheduler").unwrap();
        for count in ["numActiveApps", "numActiveApplications"] {
            *queues = queues.replace(&format!(r#""{count}":{running}"#), &format!(r#""{count}":0"#));
        }
        *queues = queues.replace(&format!(r#""numApplications":{}"#, running + 1), r#""numApplications":1"#);
        assert_eq!(first_blocker(&recorded.serve().address, &recorded.question.app), "queue.am-leak", "{name}");
    }
}

#[test]
fn a_hidden_limit_is_only_likely_until_the_file_shows_it() {
    for name in ["2.7.3-fair-stuck-user_runs_their_most", "3.4.2-capacity-stuck-user_runs_their_most"] {
        let recorded = stuck_recording(name);
        let rm = recorded.serve();
        let conf = recorded.conf_dir();
        let ask = || yarn_why(["--rm", &rm.address, &recorded.question.app]);
        let first = |mut report: Value| report["applications"][0]["blockers"][0].take();
        let without_file = first(ask().json());
        let with_file = first(ask().arg("--conf").arg(conf.path()).json());
        assert_eq!((&without_file["certainty"], &without_file["limit"]), (&json!("likely"), &Value::Null), "{name}");
        assert_eq!(
            (&with_file["certainty"], &with_file["limit"], &with_file["holders"]),
            (&json!("certain"), &json!(2), &json!(2)),
            "{name}"
        );
    }
}

#[test]
fn activities_are_not_recorded_without_the_flag() {
    let recorded = stuck_recording("3.4.2-capacity-stuck-free_room_is_reserved");
    let rm = recorded.serve();
    assert_eq!(yarn_why(["--rm", &rm.address, "--all"]).done().status, 1);
    assert!(rm.asked.lock().unwrap().iter().all(|url| !url.contains("activities")));
}

#[test]
fn without_the_list_of_applications_there_is_no_answer() {
    let mut recorded = stuck_recording("3.4.2-capacity-stuck-am_share_spent");
    recorded.replies.remove("unfinished-apps");
    let done = yarn_why(["--rm", &recorded.serve().address, "--all"]).done();
    assert!(done.status == 2 && done.stderr.contains("the applications cannot be listed"), "{}", done.stderr);
}

#[test]
fn control_characters_in_a_job_name_are_escaped() {
    let mut recorded = stuck_recording("3.4.2-capacity-stuck-am_share_spent");
    let apps = recorded.replies["unfinished-apps"].replace("-job", r"\u001b[2J\t\n");
    recorded.replies.insert("unfinished-apps".into(), apps);
    let rm = recorded.serve();
    for format in ["table", "tsv"] {
        let stdout = yarn_why(["--rm", &rm.address, "--all", "-o", format]).done().stdout;
        assert!(stdout.contains(r"[2J\t\n") && !stdout.contains('\x1b'), "{stdout}");
    }
}

fn explained(recorded: &Recorded<Stuck>) -> Value {
    yarn_why(["--rm", &recorded.serve().address, &recorded.question.app]).json()["applications"][0].take()
}

#[test]
fn fixes_that_cannot_help_are_left_out() {
    let fixes = |name| explained(&stuck_recording(name))["fixes"].as_array().unwrap().clone();
    assert!(fixes("2.7.3-fair-stuck-user_runs_their_most").iter().all(|fix| fix["by"] == "admin"));
    let starved = fixes("2.10.2-capacity-stuck-leaf_at_its_maximum");
    let only_fewer = |fix: &Value| fix["args"][0] == "--count" && fix["args"][2].is_null();
    assert!(!starved.is_empty() && !starved.iter().any(only_fewer), "{starved:?}");
    let maybe_leaked = fixes("2.7.3-fair-stuck-am_share_spent");
    assert_eq!(maybe_leaked.last().unwrap()["set"], json!({"queue[root.teams.etl].maxAMShare": "-1.0"}));
}

#[test]
fn a_worker_too_large_for_its_queue_is_not_a_deadlock() {
    let mut recorded = stuck_recording("3.4.2-capacity-stuck-masters_fill_the_queue");
    assert_eq!(explained(&recorded)["deadlock"], true);
    recorded.edit_app(|app| {
        for request in app["resourceRequests"].as_array_mut().unwrap() {
            request["capability"] = json!({"memory": 122880, "vCores": 1});
        }
    });
    let app = explained(&recorded);
    assert_eq!((&app["deadlock"], &app["blockers"][0]["allows"]), (&json!(false), &json!(0)), "{app:#}");
}

#[test]
fn an_application_that_never_reaches_the_scheduler_is_blocked() {
    for (elapsed_ms, status, words) in [(50, 0, "only just been submitted"), (7_200_000, 1, "state store")] {
        let mut recorded = stuck_recording("3.4.2-capacity-stuck-nothing_is_wrong");
        recorded.edit_app(|app| {
            app["state"] = "NEW_SAVING".into();
            app["elapsedTime"] = elapsed_ms.into();
        });
        let done = yarn_why(["--rm", &recorded.serve().address, &recorded.question.app]).done();
        assert!(done.status == status && done.stdout.contains(words), "{}", done.stdout);
    }
}
