//! `yarn-fit --trial` against a real ResourceManager, without the scheduler's file.
//!
//! `cargo test --features live --test live trial::[RELEASE]`. `YARN_LAB_ARGS` reaches `lab.py`.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use serde_json::Value;

use crate::support::bundles::{signal, spawn_for_signals};
use crate::support::judge::{Case, Truth};
use crate::support::lab::Lab;
use crate::support::{Run, yarn_exit, yarn_fit};

/// Returns the trials that the ResourceManager lists.
fn listed_trials(rm: &str) -> Vec<Value> {
    let url = format!("{rm}/ws/v1/cluster/apps?applicationTags=yarn-fit-trial&user.name=yarn");
    let body =
        Command::new("curl").args(["-sS", "--noproxy", "*", "-H", "Accept: application/json", &url]).done().stdout;
    let reply: Value = serde_json::from_str(&body).unwrap();
    reply["apps"]["app"].as_array().cloned().unwrap_or_default()
}

fn assert_none_alive(rm: &str, name: &str) {
    for trial in listed_trials(rm) {
        assert!(trial["state"] == "KILLED" || trial["state"] == "FAILED", "{name}: {trial}");
        assert_eq!(trial["memorySeconds"], 0, "{name}: {trial}");
    }
}

/// Returns what the trial got wrong about the real submission.
fn error_of(report: &Value, truth: &Truth) -> Option<String> {
    let trial = &report["trial"];
    let real = &truth.now;
    // A request that is too large, or has a wrong label, is refused after the queue has accepted the application.
    // The Fair Scheduler's class for that is spelt `SchedulerInvalidResoureRequestException`.
    let is_refused_by_queue = real.state == "REFUSED" && !real.diagnostics.contains("RequestException");
    let is_right = if is_refused_by_queue {
        trial["rejection"].is_string() && report["verdict"] == "refused"
    } else {
        let is_real_queue = |queue: &Value| {
            queue.as_str().is_some_and(|queue| format!(".{queue}").ends_with(&format!(".{}", real.queue)))
        };
        let has_one_queue = report["cluster"]["scheduler"] == "fifo";
        real.state == "REFUSED" || has_one_queue || (is_real_queue(&trial["queue"]) && is_real_queue(&report["queue"]))
    };
    (!is_right || !trial.is_object())
        .then(|| format!("said {} {trial} {}, real {real:?}", report["summary"], report["notes"]))
}

fn every_scene(release: &str) {
    let mut lab = Lab::start("live-fit", release);
    let mut faults = Vec::new();
    let mut false_fits = Vec::new();
    let mut left_in_doubt = Vec::new();
    let mut trials = 0;
    let mut unconfirmed = 0;
    while let Some(standing) = lab.read() {
        let case: Case = serde_json::from_value(standing.clone()).unwrap();
        let rm = standing["rm"].as_str().unwrap();
        let before = yarn_fit(&case.args).args(["--rm", rm]).json();
        let report = yarn_fit(&case.args).args(["--rm", rm, "--trial"]).json();
        assert_none_alive(rm, &case.name);
        lab.reply(&Value::Null);
        let truth: Truth = serde_json::from_value(lab.read().unwrap()).unwrap();

        trials += 1;
        faults.extend(error_of(&report, &truth).map(|error| format!("{}: {error}", case.name)));
        if truth.is_false_fit(&report) {
            false_fits.push(case.name.clone());
        }
        if before["unconfirmed"][0].is_string() {
            unconfirmed += 1;
            if report["verdict"] == "maybe" {
                left_in_doubt.push(format!("{}: {}", case.name, report["summary"]));
            }
        }
    }
    lab.finish(|| {
        let settled = unconfirmed - left_in_doubt.len();
        let figures =
            format!("{release}: {trials} trials, {} wrong; {settled} of {unconfirmed} doubts settled", faults.len());
        let summary = [&[figures][..], &faults, &false_fits, &left_in_doubt].concat().join("\n");
        assert!(faults.is_empty() && false_fits.is_empty(), "{summary}");
        assert!(unconfirmed > 0 && settled * 10 >= unconfirmed * 9, "{summary}");
        summary
    });
}

/// Relays to the ResourceManager, but never answers the first question about the submitted trial. Returns the relay's
/// address, and a receiver that gets a message at that moment.
fn stalling_relay(rm: &str) -> (String, mpsc::Receiver<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let target = rm.trim_start_matches("http://").to_owned();
    let (stalled, receiver) = mpsc::channel();
    let has_stalled = Arc::new(AtomicBool::new(false));
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut server = TcpStream::connect(&target).unwrap();
            let mut replies = server.try_clone().unwrap();
            let mut to_client = client.try_clone().unwrap();
            std::thread::spawn(move || {
                let _ = std::io::copy(&mut replies, &mut to_client);
                to_client.shutdown(Shutdown::Both)
            });
            let stalled = stalled.clone();
            let has_stalled = has_stalled.clone();
            std::thread::spawn(move || {
                let mut request = [0; 8192];
                while let Ok(length @ 1..) = client.read(&mut request) {
                    let is_about_trial = request.starts_with(b"GET /ws/v1/cluster/apps/application_");
                    if is_about_trial && !has_stalled.swap(true, Ordering::SeqCst) {
                        stalled.send(()).unwrap();
                    } else if server.write_all(&request[..length]).is_err() {
                        break;
                    }
                }
            });
        }
    });
    (address, receiver)
}

fn every_way_out(release: &str) {
    let mut lab = Lab::python(["lab.py", "live-fit", release, "--only", "capacity-named_queue_beats"]);
    let standing = lab.read().unwrap();
    let rm = standing["rm"].as_str().unwrap();
    let job = ["--queue", "etl", "--mem", "1g", "--trial"];

    let signals = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
    for (earlier, number) in signals.into_iter().enumerate() {
        let (relay, stalled) = stalling_relay(rm);
        let mut child = spawn_for_signals(yarn_fit(job).args(["--rm", &relay]).stdout(Stdio::null()));
        stalled.recv_timeout(Duration::from_secs(60)).unwrap();
        signal(&child, number);
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(listed_trials(rm).len(), earlier + 1);
        assert_none_alive(rm, "after a signal");
    }

    let (relay, _stalled) = stalling_relay(rm);
    let timed_out = yarn_fit(job).args(["--rm", &relay, "--timeout", "5s"]).json();
    assert!(timed_out["notes"].to_string().contains("The trial showed nothing"), "{timed_out}");
    assert_none_alive(rm, "after a timeout");

    // The AM limit leaves no room for this job, which would fit the idle queue, so the wait polls until it times out.
    let blocker = ["--user", "dave", "--queue", "adhoc", "--mem", "1g", "--am-mem", "8g", "--trial", "--wait", "3s"];
    let before_wait = listed_trials(rm).len();
    let waited = yarn_fit(blocker).args(["--rm", rm]).json();
    assert!(waited["wait"]["looks"].as_u64().unwrap() > 1, "{waited}");
    assert_eq!(listed_trials(rm).len(), before_wait + 1);

    assert!(listed_trials(rm).iter().all(|trial| trial["name"] == "yarn-fit trial"));
    let nightly = yarn_exit(["--rm", rm, "--since", "24h", "--all", "--check"]).json();
    assert_eq!(nightly["results"], serde_json::json!([]));
    lab.reply(&Value::Null);
    lab.read().unwrap();
    lab.finish(|| format!("{release}: no trial was left alive"));
}

macro_rules! releases {
    ($($name:ident: $release:literal),*) => {$(
        mod $name {
            #[test]
            fn every_scene() {
                super::every_scene($release);
            }

            #[test]
            fn every_way_out() {
                super::every_way_out($release);
            }
        }
    )*};
}

releases!(hadoop_2_7: "2.7.3", hadoop_2_10: "2.10.2", hadoop_3_3: "3.3.6", hadoop_3_4: "3.4.2", hadoop_3_5: "3.5.0");
