//! `yarn-exit` on failures that were recorded on real NodeManagers.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::failures::{Failure, failure, failures};
use crate::support::replies::real_reply;
use crate::support::{Run, steady, yarn_exit};

fn explained(failure: &Failure) -> Value {
    failure.serve().ask(&mut yarn_exit(&failure.args)).json()["results"][0].take()
}

fn gaps(result: &Value) -> String {
    result["gaps"].to_string()
}

#[test]
fn every_recorded_failure_gets_its_cause_and_exit_code() {
    let mut wrong = Vec::new();
    for failure in failures() {
        let result = explained(failure);
        // Its caught traceback and its last line look like an uncaught exception and a wrapper script's remark.
        if failure.name == "endings/import-then-short-input" {
            assert_eq!(result["certainty"], "likely");
            continue;
        }
        let truth = &failure.truth;
        let has_cause = result["cause"] == truth["cause"]
            || truth["also_ok"].as_array().is_some_and(|others| others.contains(&result["cause"]));
        let has_code = truth["exit_code"].is_null() || result["exit_code"] == truth["exit_code"];
        let has_evidence =
            result["cause"] == "none" || result["cause"] == "unknown" || result["evidence"][0]["source"].is_string();
        let if_expected = |key: &str, test: &dyn Fn(&str) -> bool| {
            truth[key].as_str().filter(|text| !text.is_empty()).is_none_or(test)
        };
        let has_expected_text = if_expected("quote", &|quote| result["evidence"].to_string().contains(quote))
            && if_expected("admits", &|why| {
                regex_lite::Regex::new(&format!("(?i){why}")).unwrap().is_match(&gaps(&result))
            })
            && if_expected("secret", &|secret| !result.to_string().contains(secret));
        let survived = result["survived"].as_array().unwrap();
        let lists_survived = truth["survived"]
            .as_array()
            .into_iter()
            .flatten()
            .all(|id| survived.iter().any(|error| error["cause"] == *id));
        if !(has_cause && has_code && has_evidence && has_expected_text && lists_survived) {
            wrong.push(format!(
                "{}: expected {truth}, found {} {} {} {} {}",
                failure.name,
                result["cause"],
                result["exit_code"],
                result["gaps"],
                result["evidence"],
                result["survived"]
            ));
        }
    }
    assert!(wrong.is_empty() && failures().len() > 46, "{}", wrong.join("\n"));
}

#[test]
fn screens() {
    for (title, name) in [
        ("executor_over_its_limit", "f31"),
        ("streaming_task", "f79"),
        ("unhealthy_node", "f11"),
        ("after_a_retry", "f65"),
    ] {
        let failure = failure(name);
        let done = failure.serve().ask(&mut yarn_exit(&failure.args)).env("COLUMNS", "80").done();
        insta::assert_snapshot!(title, done.stdout);
    }
}

#[test]
fn an_earlier_upload_behind_a_nodes_own_file_is_not_part_of_the_log() {
    let mut failure = failure("masters/missing-class");
    let before = explained(&failure);
    failure.edit([":8042/ws/v1/node/containerlogs/", ""], |body| {
        let error = "Exception in thread \"main\" java.lang.OutOfMemoryError: Metaspace\n\nEnd of LogType";
        let upload = body.replace("Type: LOCAL", "Type: AGGREGATED").replace("End of LogType", error);
        format!("{body}{upload}")
    });
    let after = explained(&failure);
    assert!(after["cause"] == before["cause"] && !after.to_string().contains("etaspace"), "{after}");
}

#[test]
fn advice_has_the_numbers_and_the_frameworks_own_setting() {
    for (name, numbers, advice) in [
        ("f31", [1229, 896, 1536], "Set spark.executor.memoryOverhead to 1g"),
        ("f09", [411, 256, 640], "Set -container_memory to 640"),
        ("f15", [120, 256, 512], "raise vmem-pmem-ratio to 9"),
    ] {
        let result = explained(&failure(name));
        assert_eq!(["used_mb", "limit_mb", "suggested_mb"].map(|key| result["fields"][key].as_i64().unwrap()), numbers);
        assert!(result["advice"][0].as_str().unwrap().contains(advice), "{result}");
    }
}

#[test]
fn no_log_is_requested_if_the_diagnostics_give_the_cause() {
    let failure = failure("f15");
    let served = failure.serve();
    served.ask(&mut yarn_exit(&failure.args)).json();
    assert_eq!((served.count("/ws/v1/cluster/apps/"), served.count("/node/") + served.count("/logs/")), (1, 0));
}

#[test]
fn more_of_a_log_is_read_only_if_its_end_has_no_cause() {
    let mut failure = failure("f49");
    let plain = failure.serve();
    plain.ask(&mut yarn_exit(&failure.args)).json();
    assert_eq!(plain.count("size=-4194304"), 0);

    // A driver's other threads keep printing after its traceback.
    let noise = "45\n".repeat(200_000);
    failure.edit(["/ws/v1/node/containerlogs/", "000001/stdout"], |body| {
        body.replace("End of LogType", &format!("{noise}End of LogType"))
    });
    failure.edit(["/ws/v1/node/containers/", "000001/logs"], |body| {
        body.replace(r#""stdout","fileSize":""#, r#""stdout","fileSize":"600"#)
    });
    let served = failure.serve();
    assert_eq!(served.ask(&mut yarn_exit(&failure.args)).json()["results"][0]["cause"], "python.exception");
    assert!(served.count("stdout?size=-4194304") > 0);
}

#[test]
fn the_raw_directory_is_used_only_if_the_caller_may_view_the_application() {
    let mut failure = failure("f45");
    assert_eq!(explained(&failure)["cause"], "memory.java-heap");

    // The ResourceManager shows a start time of zero to a caller who may not view the application.
    failure.edit(["/ws/v1/cluster/apps/", &failure.args[0].clone()], |body| {
        body.replace(r#""startedTime":"#, r#""startedTime":0,"was":"#)
    });
    let served = failure.serve();
    let result = served.ask(&mut yarn_exit(&failure.args)).json()["results"][0].take();
    assert_eq!(
        (&result["cause"], &result["exit_code"], served.count("/logs/userlogs")),
        (&json!("unknown"), &json!(1), 0)
    );
    assert!(gaps(&result).contains("ACL does not let yarn view the logs"), "{result}");
}

#[test]
fn a_hanging_node_manager_is_asked_once_and_there_is_still_an_answer() {
    let failure = failure("f49");
    let served = failure.serve_unless(|address, request| {
        if address.ends_with(":8042") {
            std::thread::sleep(Duration::from_secs(20));
        }
        Some(request)
    });
    let result = served.ask(&mut yarn_exit(&failure.args)).args(["--timeout", "6s"]).json()["results"][0].take();
    assert_eq!((&result["cause"], &result["certainty"]), (&json!("unknown"), &json!("likely")));
    assert!(gaps(&result).contains("could not be read"), "{result}");
    assert_eq!(served.daemons["127.0.0.11:8042"].count("/"), 1);
}

#[test]
fn an_application_unknown_to_the_resource_manager_is_explained_from_its_aggregated_logs() {
    let failure = failure("f85");
    let served = failure.serve_unless(|_, request| {
        if request.url.contains("/ws/v1/cluster/apps/") {
            real_reply("refusals", "unknown application").send(request)
        } else {
            Some(request)
        }
    });
    let report = served.ask(&mut yarn_exit(&failure.args)).json();
    assert_eq!(report["results"][0]["cause"], "python.exception", "{report}");
}

#[test]
fn an_attempt_id_selects_that_attempt() {
    let failure = failure("f65");
    let attempt = failure.args[0].replace("application", "appattempt") + "_000001";
    let report = failure.serve().ask(&mut yarn_exit([&attempt, &failure.args[0]])).json();
    assert_eq!([0, 1].map(|index| &report["results"][index]["cause"]), ["launch.command-not-found", "none"]);
    assert_eq!(failure.serve().ask(&mut yarn_exit([attempt.replace("_000001", "_000009")])).done().status, 2);
}

#[test]
fn a_selection_is_grouped_by_cause_user_and_node() {
    let served = failure("f05").serve();
    let report = served.ask(&mut yarn_exit(["--all", "--since", "2026-01-01"])).json();
    let first = |kind: &str| {
        (report["groups"][kind][0]["name"].as_str().unwrap(), report["groups"][kind][0]["count"].as_u64().unwrap())
    };
    assert_eq!(
        [first("cause"), first("user"), first("node")],
        [("launch.java-not-found", 3), ("alice", 3), ("127.0.0.12", 3)]
    );
    let screen =
        served.ask(&mut yarn_exit(["--all", "--since", "2026-01-01T00:00:00Z"])).env("COLUMNS", "80").done().stdout;
    insta::assert_snapshot!(steady(&screen));

    let count = |flags: &str| served.ask(&mut yarn_exit(flags.split(' '))).json()["results"].as_array().unwrap().len();
    assert_eq!(count("--since 2026-01-01"), 0);
    assert_eq!(count("--since 2026-01-01 --user alice --name stock"), 1);
    assert_eq!(count("--since 2026-01-01 --queue etl"), 3);
    assert_eq!(count("--since 2026-01-01 --queue research"), 0);
    assert_eq!(count("--all --until 2026-01-01"), 0);
}

#[test]
fn the_highest_status_wins_and_the_others_are_still_answered() {
    let served = failure("f05").serve();
    let failed = failure("f05").args.remove(0);
    let succeeded = failed.replace("_0006", "_0003");
    let unknown = failed.replace("_0006", "_0999");
    let status = |args: &[&str]| served.ask(&mut yarn_exit(args)).done().status;
    assert_eq!(
        [
            status(&[&failed]),
            status(&[&failed, "--check"]),
            status(&[&succeeded, "--check"]),
            status(&[&failed, "--quiet"])
        ],
        [0, 1, 0, 1]
    );
    let report = served.ask(&mut yarn_exit([&unknown, &failed, "137", "nonsense"])).json();
    assert_eq!((report["results"].as_array().unwrap().len(), report["errors"].as_array().unwrap().len()), (2, 2));
    assert!(served.ask(&mut yarn_exit([&unknown])).done().stderr.contains("max-completed-applications"));
}

#[test]
fn follow_asks_the_configured_cluster_and_never_an_address_in_the_text() {
    let failure = failure("f49");
    let served = failure.serve();
    let elsewhere = crate::support::replay::Mock::always(200, &[], "");
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = format!(
        "User application exited with status 1\ntracking URL: http://{}/proxy/{}/\n",
        elsewhere.address, failure.args[0]
    );
    std::fs::write(&file, text).unwrap();

    let offline = served.ask(&mut yarn_exit([file.path()])).json()["results"][0].take();
    assert_eq!((&offline["next"], served.count("/")), (&json!(format!("yarn-exit {}", failure.args[0])), 0));
    let followed = served.ask(yarn_exit([file.path()]).arg("--follow")).json();
    assert_eq!((&followed["results"][0]["cause"], elsewhere.count("/")), (&json!("python.exception"), 0));
    let alone = yarn_exit([file.path()]).arg("--follow").json();
    assert_eq!((&alone["results"][0]["cause"], alone["errors"].as_array().unwrap().len()), (&json!("unknown"), 1));
}

#[test]
fn the_demo_has_failures_to_explain() {
    let report = yarn_exit(["--demo", "--all"]).json();
    let causes: Vec<_> = report["results"].as_array().unwrap().iter().map(|result| &result["cause"]).collect();
    assert_eq!(causes, ["python.exception", "memory.physical-limit", "sql.analysis", "killed.by-user"]);
}

#[test]
fn behind_a_gateway_a_wildcard_log_server_is_on_the_resource_managers_host() {
    let mut failure = failure("f85");
    let job_history = regex_lite::Regex::new(r"127\.[0-9.]+:19888").unwrap();
    failure.edit(["/conf", ""], |body| job_history.replace_all(body, "0.0.0.0:19888").into_owned());
    let rm_host = "127.0.0.77";
    let hostname =
        regex_lite::Regex::new(r#"(yarn\.resourcemanager\.hostname(",\s*"value":\s*"|</name>\s*<value>))[0-9.]+"#)
            .unwrap();
    failure.edit(["/conf", ""], |body| hostname.replace(body, format!("${{1}}{rm_host}")).into_owned());
    let served = failure.serve_unless(|_, mut request| {
        request.url = request.url.trim_start_matches("/gateway/lab/yarn").to_owned();
        Some(request)
    });
    let gateway = format!("http://{}/gateway/lab/yarn", served.rm);
    let trace = yarn_exit(&failure.args).args(["-v", "--user", "yarn", "--rm", &gateway]).done().stderr;
    let requests: Vec<&str> = trace.lines().filter(|line| line.contains("/ws/v1/history/")).collect();
    assert!(!requests.is_empty(), "{trace}");
    assert!(requests.iter().all(|request| request.contains(&format!("GET http://{rm_host}:"))), "{trace}");
}
