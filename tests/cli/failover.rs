//! Finding the active ResourceManager, and staying with it. `tests/live/secure.rs` does the same on a real pair.

use std::io::Write;
use std::net::Shutdown;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde_json::Value;

use crate::support::replay::{Mock, Recorded, Request, intercept, recording};
use crate::support::replies::real_reply;
use crate::support::{Run, yarn_fit};

static CLUSTER: LazyLock<Recorded> = LazyLock::new(|| recording("3.4.2-capacity-bare_call"));
const JOB: [&str; 4] = ["--mem", "1g", "--queue", "root.default"];

/// Answers as a standby. Like Hadoop 2.7, it drops the query from its redirect.
fn answer_as_standby(request: Request, active: Option<&str>) -> Option<Request> {
    let path = request.url().split('?').next().unwrap().to_owned();
    match active {
        _ if path.ends_with("/info") => real_reply("standby", "info").send(request),
        _ if path == "/conf" => Some(request),
        Some(active) => {
            let mut redirect = real_reply("standby", "redirect");
            *redirect.headers.get_mut("Location").unwrap() = format!("http://{active}{path}");
            redirect.send(request)
        }
        None => real_reply("standby", "none active").send(request),
    }
}

fn standby(active: Option<String>) -> Mock {
    CLUSTER.serve_behind(move |request| answer_as_standby(request, active.as_deref()))
}

fn freeze(_: Request) -> Option<Request> {
    std::thread::sleep(Duration::from_secs(600));
    None
}

#[track_caller]
fn answered_by(rm: &Mock, given: &str) -> Value {
    let report = yarn_fit(JOB).args(["--rm", given, "--timeout", "5m"]).json();
    assert_eq!(report["cluster"]["source"], format!("http://{}", rm.address));
    report
}

#[test]
fn a_dead_frozen_or_standby_peer_is_skipped() {
    let active = CLUSTER.serve();
    let frozen = CLUSTER.serve_behind(freeze);
    let idle = standby(None);
    answered_by(&active, &format!("127.0.0.1:1,{},{},{}", frozen.address, idle.address, active.address));
    assert_eq!((active.count("/info"), idle.count("") - idle.count("/info")), (1, 0));
}

#[test]
fn a_standby_alone_is_followed_and_the_query_kept() {
    let active = CLUSTER.serve();
    let standby = standby(Some(active.address.clone()));
    let report = answered_by(&active, &standby.address);
    assert!(!report["assumptions"].to_string().contains("failover"));
    assert_eq!((active.count("/apps?states=ACCEPTED,RUNNING&user.name=alice"), standby.count("")), (1, 2));
}

#[test]
fn no_rm_is_active() {
    let one = standby(None);
    let two = standby(None);
    for given in
        [one.address.clone(), format!("{},{}", one.address, two.address), format!("127.0.0.1:1,{}", one.address)]
    {
        let done = yarn_fit(JOB).args(["--rm", &given]).done();
        assert!(done.status == 2 && done.stderr.starts_with("error: No RM is active\n"), "{}", done.stderr);
        assert!(done.stderr.contains(&format!("{}: standby", one.address)), "{}", done.stderr);
    }
}

/// Runs a failover. The first ResourceManager is active until its nodes are requested, and then calls `after_failover`.
fn assert_failover(names_both: bool, after_failover: fn(Request, &str) -> Option<Request>) {
    let moved = Arc::new(AtomicBool::new(false));
    let has_moved = moved.clone();
    let second = CLUSTER.serve_behind(move |request| {
        if has_moved.load(Ordering::SeqCst) { Some(request) } else { answer_as_standby(request, None) }
    });
    let successor = second.address.clone();
    let first = CLUSTER.serve_behind(move |request| {
        moved.fetch_or(request.url().contains("/nodes"), Ordering::SeqCst);
        if moved.load(Ordering::SeqCst) { after_failover(request, &successor) } else { Some(request) }
    });
    let given = if names_both { format!("{},{}", first.address, second.address) } else { first.address.clone() };
    let report = answered_by(&second, &given);
    assert!(report["assumptions"].to_string().contains(r#""id":"failover""#), "{report:#}");
    // No reply of the first one is used.
    assert!(["/scheduler?", "/nodes", "/apps", "/conf", "/metrics"].iter().all(|path| second.count(path) > 0));
}

#[test]
fn a_failover_in_which_the_first_becomes_standby() {
    assert_failover(false, |request, successor| answer_as_standby(request, Some(successor)));
}

#[test]
fn a_failover_in_which_the_first_knows_no_successor() {
    assert_failover(true, |request, _| answer_as_standby(request, None));
}

#[test]
fn a_failover_in_which_the_first_dies() {
    assert_failover(true, |request, _| request.into_stream().shutdown(Shutdown::Both).ok().and(None));
}

#[test]
fn a_failover_in_which_the_first_freezes() {
    assert_failover(true, |request, _| freeze(request));
}

#[test]
fn a_failover_in_which_the_first_freezes_in_the_middle_of_a_reply() {
    assert_failover(true, |request, _| {
        let mut stream = request.into_stream();
        let _ = stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 9000\r\n\r\n{");
        std::thread::sleep(Duration::from_secs(600));
        None
    });
}

#[test]
fn a_failover_behind_one_proxy() {
    let moved = AtomicBool::new(false);
    let proxy = CLUSTER.serve_behind(move |mut request| {
        moved.fetch_or(request.url.contains("/nodes"), Ordering::SeqCst);
        let is_first = request.url.drain(.."/rm1".len()).as_str() == "/rm1";
        match (is_first, moved.load(Ordering::SeqCst)) {
            (true, true) => intercept(request, 502, &[], ""),
            (false, false) => answer_as_standby(request, None),
            _ => Some(request),
        }
    });
    let report = yarn_fit(JOB).args(["--rm", &format!("http://{0}/rm1,http://{0}/rm2", proxy.address)]).json();
    assert_eq!(report["cluster"]["source"], format!("http://{}/rm2", proxy.address));
}

#[test]
fn the_error_of_one_peer_is_reported_whatever_the_other_does() {
    let idle = standby(None);
    let frozen = CLUSTER.serve_behind(freeze);
    for (peer, status, body, cause) in [
        (&idle, 200, &CLUSTER.replies["info"][..50], "its JSON is cut off"),
        (&idle, 200, "<html>Sign in", "a web page"),
        (&frozen, 401, "", "asks for credentials"),
    ] {
        let rm = Mock::always(status, &[], body);
        let done = yarn_fit(JOB).args(["--rm", &format!("{},{}", peer.address, rm.address), "--timeout", "1h"]).done();
        assert!(
            done.status == 2 && done.stderr.contains(cause) && done.stderr.contains(&rm.address),
            "{}",
            done.stderr
        );
    }
}

#[test]
fn a_federation_router_is_rejected() {
    for (release, help) in [("3.4.2", "the address of sc1"), ("2.10.2", "pass it with --rm")] {
        let router = real_reply("router", release).serve();
        let done = yarn_fit(JOB).args(["--rm", &router.address]).done();
        assert_eq!(done.status, 2);
        assert!(done.stderr.contains("is a federation Router") && done.stderr.contains(help), "{}", done.stderr);
    }
}
