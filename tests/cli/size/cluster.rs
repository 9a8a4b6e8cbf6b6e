//! Applications by their ID: finding the server that has their figures, and what to say when there is none.

use serde_json::{Value, json};

use super::recorded::{advice, args, id_of, log_path, recording, role};
use crate::support::failures::{Failure, Served};
use crate::support::replay::{Mock, intercept};
use crate::support::{Done, Run, yarn_size};

fn job(recording: &Failure, name: &str) -> Value {
    recording.serve().ask(&mut yarn_size([id_of(recording, name)])).json()["jobs"][0].take()
}

/// As on a cluster with Hadoop's defaults, where the NodeManagers have long dropped the figures.
fn without_node_metrics(mut recording: Failure) -> Failure {
    recording.edit(["/jmx", ""], |_| r#"{"beans":[]}"#.to_owned());
    recording
}

fn history_server(served: &Served) -> &Mock {
    served.daemons.iter().find(|(address, _)| address.ends_with(":18080")).unwrap().1
}

#[test]
fn every_framework_gets_a_size_above_the_peak_that_the_node_manager_saw() {
    let recording = recording("finished");
    for (name, role_name, action, source) in [
        ("orders-hourly-0900", "executor", "shrink", "the Spark History Server"),
        ("session-lists", "executor", "grow", "the Spark History Server"),
        ("price-lookup", "map", "shrink", "the JobHistory server"),
        ("image-hashes", "map", "grow", "the JobHistory server"),
        ("daily-count", "map", "measure", "the JobHistory server"),
        ("ledger-sync", "am", "shrink", "the NodeManagers"),
        ("geo-udf", "executor", "measure", "the NodeManagers"),
    ] {
        let job = job(&recording, name);
        let role = role(&job, role_name);
        let true_peak_mb = recording.truth[name]["peak_mb"].as_i64().unwrap();
        let (actual_action, _, suggested_mb) = advice(role);
        assert_eq!(actual_action, action, "{name}");
        assert!(suggested_mb * 10 >= true_peak_mb * 12 && suggested_mb % 256 == 0, "{name}: {suggested_mb}");
        assert!((role["peak_mb"].as_i64().unwrap() - true_peak_mb).abs() * 20 <= true_peak_mb, "{name}: {role}");
        assert!(job["sources"].as_array().unwrap().contains(&json!(source)), "{name}");
    }
}

#[test]
fn an_id_brings_in_the_other_runs_of_its_job() {
    let recording = recording("finished");
    let id = id_of(&recording, "orders-hourly-1000");
    let ask = |runs| recording.serve().ask(&mut yarn_size([&id, "--runs", runs])).json()["jobs"][0].take();
    let (alone, together) = (ask("1"), ask("10"));
    assert_eq!((&alone["runs"], &together["runs"], &together["id"]), (&json!(1), &json!(2), &json!(id)));
    assert!(role(&alone, "executor")["peak_mb"].as_i64() < role(&together, "executor")["peak_mb"].as_i64());
}

#[test]
fn the_count_that_would_start_is_that_of_yarn_fit() {
    let recording = recording("finished");
    let job = job(&recording, "orders-hourly-0900");
    for (when, size) in [("before", "container_mb"), ("after", "suggested_mb")] {
        let (mem, am_mem) = (role(&job, "executor")[size].to_string(), role(&job, "driver")[size].to_string());
        let flags = ["--queue", "etl", "--user", "alice", "--mem", &mem, "--am-mem", &am_mem, "--assume-allowed"];
        let fit = recording.serve().ask(&mut crate::support::yarn_fit(flags)).json();
        assert_eq!(job["fit"][when], fit["max_containers"]);
    }
    assert!(job["fit"]["after"]["expected"].as_u64() > job["fit"]["before"]["expected"].as_u64());
}

#[test]
fn a_running_application_is_read_through_the_proxy_and_does_not_shrink() {
    let job = job(&recording("running"), "feature-stream");
    assert_eq!(
        (&job["sources"], advice(role(&job, "executor"))),
        (&json!(["the Spark driver"]), ("keep", "running", 4608))
    );
    assert!(role(&job, "executor")["peak_mb"].as_i64() > Some(300));
}

#[test]
fn pyspark_without_the_process_tree_or_node_metrics_is_not_measured() {
    let job = job(&without_node_metrics(recording("finished")), "geo-udf");
    assert_eq!(advice(role(&job, "executor")), ("measure", "external-processes", 4608));
}

#[test]
fn node_metrics_show_the_python_that_spark_did_not_sample() {
    let mut recording = recording("finished");
    // Spark then has enough samples of the heap.
    let heartbeat = r#""sparkProperties" : [ [ "spark.executor.heartbeatInterval", "2s" ], "#;
    recording.edit(["/environment", ""], |body| body.replace(r#""sparkProperties" : [ "#, heartbeat));
    let job = job(&recording, "geo-udf");
    assert_eq!(advice(role(&job, "executor")), ("shrink", "unused", 2048));
}

#[test]
fn stages_that_spark_no_longer_lists_may_have_spilled() {
    let mut recording = recording("finished");
    recording.edit(["/stages", "_0001/"], |body| body.replace(r#""stageId" : 0"#, r#""stageId" : 1000"#));
    let job = job(&recording, "orders-hourly-0900");
    assert_eq!(advice(role(&job, "executor")), ("keep", "partial", 9216));
    assert!(job["gaps"][0].as_str().unwrap().contains("Give its event log"), "{job}");
}

fn edit_json(recording: &mut Failure, parts: [&str; 2], edit: impl Fn(&mut Value)) {
    recording.edit(parts, |body| {
        let mut reply = body.parse().unwrap();
        edit(&mut reply);
        reply.to_string()
    });
}

fn only_run(recording: &Failure, name: &str) -> Value {
    recording.serve().ask(&mut yarn_size([&id_of(recording, name), "--runs", "1"])).json()["jobs"][0].take()
}

/// A stage's peak includes the driver's.
fn with_large_driver() -> Failure {
    let mut recording = recording("finished");
    let heap = json!(20_i64 << 30);
    edit_json(&mut recording, ["_0001/", "/stages"], |stages| {
        stages[0]["peakExecutorMetrics"]["JVMHeapMemory"] = heap.clone()
    });
    edit_json(&mut recording, ["_0001/", "/allexecutors"], |all| {
        all[2]["peakMemoryMetrics"]["JVMHeapMemory"] = heap.clone()
    });
    recording
}

#[test]
fn an_executor_that_never_registered_is_not_a_missing_one() {
    let mut recording = with_large_driver();
    edit_json(&mut recording, ["_0001/", "/allexecutors"], |all| all[1]["id"] = json!("7"));
    let job = only_run(&recording, "orders-hourly-0900");
    assert_eq!((&role(&job, "executor")["heap_peak_mb"], &job["gaps"]), (&json!(96), &json!([])));
}

#[test]
fn executors_that_spark_no_longer_lists_count_by_their_stages() {
    let without_first = |mut recording: Failure| {
        edit_json(&mut recording, ["_0001/", "/allexecutors"], |all| drop(all.as_array_mut().unwrap().remove(0)));
        only_run(&recording, "orders-hourly-0900")
    };
    let (whole, job) = (only_run(&recording("finished"), "orders-hourly-0900"), without_first(recording("finished")));
    assert_eq!(role(&job, "executor")["heap_peak_mb"], 96);
    let ratio = job["saved_gib_hours"].as_f64().unwrap() / whole["saved_gib_hours"].as_f64().unwrap();
    assert!((0.75..1.25).contains(&ratio), "{ratio}");

    let job = without_first(with_large_driver());
    assert_eq!(advice(role(&job, "executor")), ("keep", "partial", 9216));
    assert_eq!(role(&job, "executor")["heap_peak_mb"], 89);
}

/// Spark 3.0 ignores `status=failed`, and a speculative task that was killed has a message too.
#[test]
fn a_killed_task_does_not_stand_for_a_failed_one_that_was_not_read() {
    let mut recording = recording("finished");
    edit_json(&mut recording, ["_0001/", "/stages"], |stages| stages[0]["numFailedTasks"] = json!(1));
    let (url, reply) = recording.responses.iter().find(|(url, _)| url.contains("/taskList")).unwrap();
    recording.responses.insert(url.replace("_0003/", "_0001/"), reply.clone());
    for (status, message, reason) in [
        ("FAILED", "java.io.IOException", "unused"),
        ("KILLED", "another attempt succeeded", "partial"),
        ("FAILED", "TaskCommitDenied (Driver denied task commit) for job: 0", "partial"),
    ] {
        let task = json!([{"executorId": "1", "status": status, "errorMessage": message}]);
        recording.edit(["_0001/", "/taskList"], |_| task.to_string());
        assert_eq!(role(&only_run(&recording, "orders-hourly-0900"), "executor")["reason"], reason, "{message}");
    }
}

#[test]
fn pyspark_is_recognised_if_the_program_chose_its_master() {
    let mut recording = without_node_metrics(recording("finished"));
    recording.edit(["/environment", ""], |body| body.replace("spark.yarn.isPython", "spark.unused"));
    assert_eq!(role(&job(&recording, "geo-udf"), "executor")["reason"], "external-processes");
}

#[test]
fn node_managers_that_cannot_be_read_are_not_said_to_have_no_figures() {
    let mut recording = recording("finished");
    recording.responses.retain(|url, _| !url.contains(":8042/"));
    let done = recording.serve().ask(&mut yarn_size([id_of(&recording, "ledger-sync")])).done();
    assert!(done.status == 2 && done.stderr.contains("no NodeManager could be asked"), "{}", done.stderr);
}

#[test]
fn a_peak_that_cannot_be_parsed_is_not_left_out_silently() {
    let mut recording = without_node_metrics(recording("finished"));
    recording.edit(["/allexecutors", ""], |body| body.replacen(r#""JVMHeapMemory" : "#, r#""JVMHeapMemory" : 0."#, 1));
    let done = recording.serve().ask(&mut yarn_size([id_of(&recording, "orders-hourly-0900")])).done();
    assert!(done.status == 2 && done.stderr.contains("JVMHeapMemory"), "{}", done.stderr);
}

#[test]
fn a_killed_application_master_grows_on_its_diagnostics_alone() {
    let demo = crate::support::yarn_exit(["--demo", "--all", "--name", "score-model"]).json();
    let id = demo["results"][0]["source"].as_str().unwrap();
    let job = yarn_size(["--demo", id]).json()["jobs"][0].take();
    assert_eq!(advice(role(&job, "am")), ("grow", "killed", 2048));
}

#[test]
fn a_killed_driver_without_a_history_gets_its_flags_from_the_command_line_in_the_kill() {
    let recording = recording("driver-killed");
    let job = job(&without_node_metrics(recording), "model-scoring");
    assert_eq!(args(&job), "--driver-memory 512m --conf spark.driver.memoryOverhead=1g");
}

#[test]
fn a_heap_that_shrinks_on_the_history_server_alone_is_assumed_to_serve_no_pipe() {
    let mut recording = without_node_metrics(recording("finished"));
    let id = id_of(&recording, "clicks-sort");
    let assumes = |recording: &Failure, input: &str| {
        let report = recording.serve().ask(&mut yarn_size([input])).json();
        let reason = role(&report["jobs"][0], "executor")["reason"].clone();
        (reason, report["assumptions"].to_string().contains("external-programs"))
    };
    assert_eq!(assumes(&recording, log_path("clicks-sort.xz").to_str().unwrap()), (json!("unused-heap"), false));
    // The job was written in Python. Without these settings it looks like one in Scala.
    recording.edit(["/environment", ""], |body| body.replace("isPython", "isOther").replace("spark.serializer.o", "x"));
    assert_eq!(assumes(&recording, &id), (json!("unused-heap"), true));
}

#[test]
fn the_cluster_says_whether_the_application_of_an_event_log_succeeded() {
    let mut recording = recording("finished");
    let ask = |recording: &Failure| {
        let report = recording.serve().ask(&mut yarn_size([log_path("clicks-sort.xz")])).json();
        role(&report["jobs"][0], "executor")["reason"].clone()
    };
    assert_eq!(ask(&recording), "unused-heap");
    recording
        .edit(["/cluster/apps/", ""], |body| body.replace(r#""finalStatus":"SUCCEEDED""#, r#""finalStatus":"FAILED""#));
    assert_eq!(ask(&recording), "failed");
}

/// The tracking URL leads to `address`, and the History Server is still where it was recorded.
fn with_tracking_url(address: &str) -> (Served, String) {
    let mut recording = without_node_metrics(recording("finished"));
    for reply in recording.responses.values_mut() {
        if let Some((_, path)) = reply.location.as_ref().and_then(|location| location.split_once("/history/")) {
            reply.location = Some(format!("http://{address}/history/{path}"));
        }
    }
    (recording.serve(), id_of(&recording, "orders-hourly-0900"))
}

#[test]
fn a_tracking_url_on_a_host_that_nothing_names_is_not_contacted() {
    let stranger = Mock::start_on("127.0.0.77", |request| drop(intercept(request, 200, &[], "{}")));
    let master = recording("finished").responses.keys().next().unwrap().split(':').nth(1).unwrap().to_owned();
    for address in [stranger.address.clone(), format!("{}/x:{master}", stranger.address)] {
        let (served, id) = with_tracking_url(&address);
        let done = served.ask(&mut yarn_size([&id])).done();
        assert!(done.status == 2 && done.stderr.contains("a host that no configuration names"), "{}", done.stderr);
    }
    assert_eq!(stranger.count(""), 0);
}

#[test]
fn the_flag_and_sparks_settings_name_the_history_server() {
    let stranger = Mock::start_on("127.0.0.77", |request| drop(intercept(request, 200, &[], "{}")));
    let (served, id) = with_tracking_url(&stranger.address);
    let address = &history_server(&served).address;
    let by_flag = served.ask(&mut yarn_size([&id, "--history-server", address])).json();
    assert_eq!(by_flag["jobs"][0]["runs"], 2);

    let folder = tempfile::tempdir().unwrap();
    let port = address.rsplit(':').next().unwrap();
    let setting = format!("spark.yarn.historyServer.address ${{hadoopconf-yarn.resourcemanager.hostname}}:{port}\n");
    std::fs::write(folder.path().join("spark-defaults.conf"), setting).unwrap();
    assert_eq!(served.ask(yarn_size([&id]).env("SPARK_CONF_DIR", folder.path())).json()["jobs"], by_flag["jobs"]);
    assert_eq!(stranger.count(""), 0);
}

#[test]
fn a_history_server_that_is_down_refuses_or_has_forgotten_is_named_with_the_next_step() {
    let recording = without_node_metrics(recording("finished"));
    let served = recording.serve();
    let ask = |address: &str| -> Done {
        served.ask(&mut yarn_size([&id_of(&recording, "orders-hourly-0900"), "--history-server", address])).done()
    };
    let closed_port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    for (done, cause, next_step) in [
        (ask(&closed_port), "is down or cannot be reached", "--history-server"),
        (ask(&Mock::always(403, &[], "").address), "refuses to show", "spark.ui.view.acls"),
        (ask(&Mock::always(404, &[], "").address), "does not know application_", "spark.history.fs.cleaner.maxAge"),
    ] {
        assert!(done.status == 2 && done.stderr.contains(cause) && done.stderr.contains(next_step), "{}", done.stderr);
    }
}

#[test]
fn the_history_server_may_know_what_the_resource_manager_has_forgotten() {
    let mut recording = recording("finished");
    let id = id_of(&recording, "orders-hourly-0900");
    recording.responses.retain(|url, _| !(url.contains(":8088/") && url.contains(&id)));
    let served = recording.serve();
    let report = served.ask(&mut yarn_size([&id])).json();
    assert_eq!(
        (&report["jobs"][0]["name"], &report["jobs"][0]["roles"][0]["action"]),
        (&json!("orders-hourly-0900"), &json!("shrink"))
    );
}
