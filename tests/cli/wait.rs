//! `yarn-fit --wait` and `--min`.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use crate::support::replay::{Mock, body_for, intercept, recording};
use crate::support::{Done, Run, yarn_fit};

const BUSY: &str = "3.4.2-capacity-am_share_is_spent";
const FREE: &str = "3.4.2-capacity-bare_call";
const JOB: [&str; 7] = ["--mem", "1g", "--queue", "etl", "--am-mem", "2g", "--assume-allowed"];

/// Serves the next recording at each poll, and keeps serving the last. `None` is a ResourceManager that is down.
fn changing(names: &[Option<&str>]) -> Mock {
    let stages: Vec<_> = names.iter().map(|name| name.map(|name| recording(name).replies)).collect();
    let polls = AtomicUsize::new(0);
    Mock::start(move |request| {
        polls.fetch_add(usize::from(request.url().contains("/info")), Ordering::SeqCst);
        let stage = &stages[polls.load(Ordering::SeqCst).clamp(1, stages.len()) - 1];
        match stage.as_ref().map(|replies| body_for(replies, request.url())) {
            Some(Some(body)) => intercept(request, 200, &[], &body),
            Some(None) => intercept(request, 404, &[], ""),
            None => intercept(request, 503, &[], ""),
        };
    })
}

fn wait(rm: &Mock, job: &[impl AsRef<std::ffi::OsStr>], limit: &str) -> (Done, Value) {
    let done = yarn_fit(job).args(["--rm", &rm.address, "--wait", limit, "-o", "json"]).done();
    let report: Value = serde_json::from_str(&done.stdout).expect(&done.stderr);
    (done, report["wait"].clone())
}

#[test]
fn it_waits_through_an_outage_until_the_job_fits() {
    let (done, waited) = wait(&changing(&[Some(BUSY), None, Some(FREE)]), &JOB, "10m");
    assert_eq!((done.status, waited["ended"].as_str()), (0, Some("fits")), "{}", done.stderr);
    assert!(done.stderr.contains("left: the AM cannot start (queue.am-limit)"), "{}", done.stderr);
}

#[test]
fn a_wait_that_times_out_polls_rarely_and_prints_each_status_once() {
    let (done, waited) = wait(&changing(&[Some(BUSY)]), &JOB, "4s");
    assert_eq!((done.status, waited["ended"].as_str()), (1, Some("timeout")));
    assert!(waited["seconds"].as_u64() >= Some(4) && waited["looks"].as_u64() <= Some(3), "{waited}");
    assert_eq!(done.stderr.lines().count(), 1, "{}", done.stderr);
}

#[test]
fn an_answer_from_before_an_outage_is_marked() {
    let (done, waited) = wait(&changing(&[Some(BUSY), None]), &JOB, "1s");
    assert!(waited["error"].as_str().unwrap().contains("HTTP 503"), "{waited}");
    assert!(done.status == 1 && done.stderr.contains("the answer is an earlier one"), "{}", done.stderr);
}

#[test]
fn it_waits_neither_for_what_never_fits_nor_for_nodes() {
    let recorded = recording("3.4.2-capacity-cluster_grows_for_the_job");
    let elastic = &recorded.question.case.args;
    let fixed: Vec<_> = elastic.iter().filter(|word| *word != "--elastic").cloned().collect();
    for (job, status, ended) in [(elastic, 0, "grow"), (&fixed, 1, "never")] {
        let (done, waited) = wait(&recorded.serve(), job, "1m");
        assert_eq!((done.status, waited["ended"].as_str(), waited["looks"].as_u64()), (status, Some(ended), Some(1)));
    }
}

#[test]
fn min_accepts_a_partial_start() {
    let with = |min| yarn_fit(["--demo", "--queue", "etl", "--mem", "8g", "--count", "10", "--min", min]);
    let report = with("8").json();
    assert!(report["verdict"] == "fits" && report["requested"] == 10 && report["min"] == 8, "{report}");
    let report = with("9").json();
    assert!(report["verdict"] == "partial" && !report["fixes"].to_string().contains("--count"), "{report}");
    assert!(with("11").done().stderr.contains("--min 11 is more than the 10"));
}

#[test]
fn credentials_from_a_pipe_are_used_for_every_poll() {
    let rm = changing(&[Some(BUSY), Some(FREE)]);
    let (pipe, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut writer, b"bob:open sesame\n").unwrap();
    drop(writer);
    let done =
        yarn_fit(JOB).args(["--rm", &rm.address, "--wait", "1m", "--credentials", "/dev/stdin"]).stdin(pipe).done();
    assert_eq!(done.status, 0, "{}", done.stderr);
}
