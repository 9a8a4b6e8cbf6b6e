//! Servers that misbehave. A command must exit with 2 and name the URL and the cause, and never answer from a partial reply.

use std::io::Write;
use std::net::Shutdown;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::support::replay::{Mock, Recorded, Request, intercept, recording, unpacked};
use crate::support::replies::real_reply;
use crate::support::{Run, yarn_capacity, yarn_fit, yarn_why};

static CLUSTER: LazyLock<Recorded> = LazyLock::new(|| recording("3.4.2-capacity-bare_call"));
/// The paths, and the recording's name for each.
const ENDPOINTS: [(&str, &str); 8] = [
    ("/ws/v1/cluster/info", "info"),
    ("/ws/v1/cluster/nodes", "nodes"),
    ("/ws/v1/cluster/scheduler", "scheduler"),
    ("/ws/v1/cluster/apps", "unfinished-apps"),
    ("/ws/v1/cluster/metrics", "metrics"),
    ("/ws/v1/cluster/get-node-labels", "labels"),
    ("/ws/v1/cluster/scheduler-overview", "scheduler-overview"),
    ("/conf", "conf"),
];
const INFO: &str = ENDPOINTS[0].0;
const NODES: &str = ENDPOINTS[1].0;
const JOB: [&str; 4] = ["--mem", "1g", "--queue", "root.default"];

/// Starts a cluster that is healthy except at one path.
fn broken_at(path: &'static str, fault: impl Fn(Request) -> Option<Request> + Send + Sync + 'static) -> Mock {
    CLUSTER.serve_behind(move |request| match request.url().split('?').next() {
        Some(asked) if asked == path => fault(request),
        _ => Some(request),
    })
}

fn with_body(path: &'static str, body: String) -> Mock {
    broken_at(path, move |request| intercept(request, 200, &[], &body))
}

/// Writes the headers and then the pieces of a body, until they end or the client disconnects.
fn send_raw(request: Request, head: &str, pieces: impl IntoIterator<Item = Vec<u8>>) -> Option<Request> {
    let mut stream = request.into_stream();
    let _ = [head.as_bytes().to_vec()].into_iter().chain(pieces).try_for_each(|piece| stream.write_all(&piece));
    let _ = stream.shutdown(Shutdown::Both);
    None
}

fn slow_bytes() -> impl Iterator<Item = Vec<u8>> {
    std::iter::repeat(b" ".to_vec()).inspect(|_| std::thread::sleep(Duration::from_millis(50)))
}

#[track_caller]
fn assert_error_with_timeout(timeout: &str, rm: &Mock, path: &str, cause: &str) {
    let done = yarn_fit(JOB).args(["--rm", &rm.address, "--timeout", timeout]).done();
    assert_eq!((done.status, done.stdout.as_str()), (2, ""), "{path}: {cause}");
    let words = [&format!("http://{}{path}", rm.address), cause, "help:"];
    assert!(words.iter().all(|word| done.stderr.contains(word)), "{words:?}: {}", done.stderr);
}

#[track_caller]
fn assert_error(rm: &Mock, path: &str, cause: &str) {
    assert_error_with_timeout("2m", rm, path, cause);
}

#[test]
fn a_login_page() {
    for (path, _) in ENDPOINTS.into_iter().filter(|&(path, _)| path != "/conf") {
        assert_error(&with_body(path, "<!DOCTYPE html><html><form>Sign in<br></form>".into()), path, "a web page");
    }
}

#[test]
fn json_that_is_cut_off() {
    for (path, name) in ENDPOINTS {
        let whole = CLUSTER.replies[name].trim_end();
        for length in [whole.len() / 2, whole.len() - 1] {
            assert_error(&with_body(path, whole[..length].to_owned()), path, "its JSON is cut off");
        }
    }
}

#[test]
fn json_without_the_expected_member() {
    for (path, _) in &ENDPOINTS[1..3] {
        assert_error(&with_body(path, r#"{"error": "busy"}"#.into()), path, "is not what a ResourceManager sends");
    }
}

#[test]
fn a_connection_that_breaks_in_a_reply() {
    for head in ["Content-Length: 9000\r\n\r\n{", "Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n"] {
        let rm = broken_at(NODES, move |request| send_raw(request, &format!("HTTP/1.1 200 OK\r\n{head}"), []));
        assert_error(&rm, NODES, "in the middle of its reply");
        assert_eq!(rm.count(NODES), 3);
    }
}

#[test]
fn a_redirect_loop() {
    for path in [INFO, NODES, ENDPOINTS[3].0] {
        assert_error(
            &broken_at(path, move |request| intercept(request, 307, &[("Location", path)], "")),
            path,
            "in a loop",
        );
    }
    // Each of the two hosts points at the other.
    let rm = Mock::start(|request| {
        let host = request.header("Host").unwrap();
        let other = if host.starts_with("localhost") { "127.0.0.1" } else { "localhost" };
        let location = format!("http://{other}:{}{}", host.split_once(':').unwrap().1, request.url());
        intercept(request, 307, &[("Location", &location)], "");
    });
    let done = yarn_fit(JOB).args(["--rm", &rm.address]).done();
    assert!(done.status == 2 && done.stderr.contains("/ws/v1/cluster/info redirects in a loop"), "{}", done.stderr);
}

#[test]
fn an_endless_body() {
    for (path, limit) in [(INFO, "more than 16 MiB"), ("/conf", "more than 16 MiB"), (NODES, "more than 256 MiB")] {
        let rm = broken_at(path, |request| {
            send_raw(request, "HTTP/1.1 200 OK\r\n\r\n", std::iter::repeat(vec![b' '; 1 << 20]))
        });
        assert_error(&rm, path, limit);
    }
}

#[test]
fn a_gzip_bomb() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(&vec![b' '; 1 << 20]).unwrap();
    encoder.flush().unwrap();
    let start = std::mem::take(encoder.get_mut());
    encoder.write_all(&vec![b' '; 1 << 20]).unwrap();
    encoder.flush().unwrap();
    // Each copy of these thousand bytes decompresses to one more MiB.
    let more = std::mem::take(encoder.get_mut());
    let rm = broken_at(INFO, move |request| {
        let pieces = [start.clone()].into_iter().chain(std::iter::repeat_n(more.clone(), 10_000));
        send_raw(request, "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n", pieces)
    });
    assert_error(&rm, INFO, "more than 16 MiB");
    let no_gzip =
        |request| intercept(request, 200, &[("Content-Encoding", "gzip")], "no gzip, and long enough for its header");
    assert_error(&broken_at(NODES, no_gzip), NODES, "a damaged reply");
}

#[test]
fn extremely_deep_nesting() {
    let scheduler = |level: &str, end: &str| {
        format!(r#"{{"scheduler":{{"schedulerInfo":{}{{}}{}}}}}"#, level.repeat(100_000), end.repeat(100_000))
    };
    let path = ENDPOINTS[2].0;
    assert_error(&with_body(path, scheduler(r#"{"queues":{"queue":["#, "]}}")), path, "nested too deeply");
    let fair = scheduler(r#"{"childQueues":"#, "}").replacen("childQueues", "rootQueue", 1);
    assert_error(&with_body(path, fair), path, "nested too deeply");
    assert_error(
        &with_body(NODES, format!(r#"{{"nodes":{{"node":[{{"a":{}"#, "[".repeat(1_000_000))),
        NODES,
        "cut off",
    );
    let xml = format!("<configuration>{}{}</configuration>", "<a>".repeat(100_000), "</a>".repeat(100_000));
    assert_error(&with_body("/conf", xml), "/conf", "more than 64 deep");
}

#[test]
fn the_timeout_applies_to_silent_and_slow_servers() {
    let silent = Mock::start(|_request| std::thread::sleep(Duration::from_secs(600)));
    assert_error_with_timeout("1s", &silent, "", "no answer within 1s");
    let head = Mock::start(|request| drop(send_raw(request, "HTTP/1.1 200 OK\r\nServer: a", slow_bytes())));
    assert_error_with_timeout("1s", &head, "", "no answer within 1s");
    let body = broken_at(NODES, |request| send_raw(request, "HTTP/1.1 200 OK\r\n\r\n", slow_bytes()));
    assert_error_with_timeout("3s", &body, NODES, "did not finish its reply within 3s");
}

#[test]
fn a_reset_or_a_server_error_is_retried() {
    let expected = yarn_fit(JOB).args(["--rm", &CLUSTER.serve().address]).json();
    for path in [INFO, NODES] {
        let attempts = AtomicUsize::new(0);
        let rm = broken_at(path, move |request| match attempts.fetch_add(1, Ordering::Relaxed) {
            0 => send_raw(request, "", []),
            1 => intercept(request, 503, &[], "busy"),
            _ => Some(request),
        });
        assert_eq!(yarn_fit(JOB).args(["--rm", &rm.address]).json()["max_containers"], expected["max_containers"]);
    }
    // After HTTP 500 for the XML, the JSON is tried too.
    for (status, attempts) in [(500, 6), (502, 3), (501, 1), (400, 1)] {
        let rm = broken_at(NODES, move |request| intercept(request, status, &[], ""));
        assert_error(&rm, NODES, &format!("HTTP {status}"));
        assert_eq!(rm.count(NODES), attempts);
    }
}

#[test]
fn a_denied_optional_reply_becomes_an_assumption() {
    let old = recording("2.7.3-capacity-bare_call");
    for (cluster, path, status, id) in [
        (&*CLUSTER, "/conf", 403, "configuration"),
        (&*CLUSTER, "/conf", 200, "configuration"),
        (&*CLUSTER, "/ws/v1/cluster/apps", 403, "hidden-apps"),
        (&old, "/ws/v1/cluster/metrics", 503, "reservations"),
    ] {
        let rm = cluster.serve_behind(move |request| {
            if !request.url().starts_with(path) {
                Some(request)
            } else if (path, status) == ("/conf", 403) {
                real_reply("refusals", "conf").send(request)
            } else {
                intercept(request, status, &[], "<html>No<br>")
            }
        });
        for mut command in [yarn_fit(JOB), yarn_capacity(["--nodes"])] {
            let report = command.args(["--rm", &rm.address]).json();
            let listed = report["assumptions"].as_array().unwrap().iter().find(|assumption| assumption["id"] == id);
            assert!(listed.is_some_and(|assumption| assumption["text"].as_str().unwrap().contains(path)), "{report:#}");
        }
        // Without the applications, "no application is waiting" would be a guess.
        assert_eq!(yarn_why(["--all", "--rm", &rm.address]).done().status == 2, id == "hidden-apps");
    }
}

#[test]
fn without_conf_the_overview_gives_the_container_sizes() {
    for name in ["3.4.2-capacity-bare_call", "3.5.0-capacity-bare_call"] {
        let mut cluster = recording(name);
        cluster.replies.remove("conf");
        let overview = cluster.replies.get_mut("scheduler-overview").unwrap();
        *overview = overview.replace("1024", "1536");
        let report = yarn_fit(JOB).args(["--rm", &cluster.serve().address]).json();
        assert_eq!(report["container"]["memory_mb"], 1536, "{name}");
    }
}

#[test]
fn a_list_of_tiny_elements_is_bounded_too() {
    for opening in [r#"{"apps":{"app":["#, r#"{ "apps": {"app": ["#] {
        assert_error(
            &with_body(ENDPOINTS[3].0, format!("{opening}{}{{}}]}}}}", "{},".repeat(500_000))),
            ENDPOINTS[3].0,
            "more than 500000",
        );
    }
}

#[test]
fn nodes_missing_from_the_list_make_the_answer_uncertain() {
    for kept in [0, 1] {
        let mut cluster = recording("3.4.2-capacity-bare_call");
        cluster.edit("nodes", |reply| reply["nodes"]["node"].as_array_mut().unwrap().truncate(kept));
        let report =
            yarn_fit(["--mem", "8g", "--count", "10", "--queue", "root.default", "--rm", &cluster.serve().address])
                .json();
        assert!(report["verdict"] == "maybe" && report["outlook"] != "never", "{report:#}");
        assert!(report["assumptions"].to_string().contains(r#""id":"nodes""#), "{report:#}");
    }
}

#[test]
fn without_conf_this_hosts_file_supplies_only_what_it_sets() {
    let mut cluster = recording("2.10.2-capacity-bare_call");
    cluster.replies.remove("conf");
    let setting = "<name>yarn.scheduler.maximum-allocation-mb</name><value>16384</value>";
    cluster
        .files
        .insert("yarn-site.xml".into(), format!("<configuration><property>{setting}</property></configuration>"));
    let rm = cluster.serve();
    let dir = cluster.conf_dir();
    for (size, verdict) in [(["2g", "6"], "maybe"), (["12g", "1"], "fits"), (["17g", "1"], "refused")] {
        let job = ["--mem", size[0], "--vcores", size[1], "--queue", "etl", "--rm", &rm.address, "--conf"];
        assert_eq!(yarn_fit(job).arg(dir.path()).json()["verdict"], verdict, "{size:?}");
    }
}

#[test]
fn the_nodes_are_read_as_xml_and_as_json_only_if_that_fails() {
    let line = unpacked("node-lists").iter().find(|line| line.contains("3.4.2 mixed")).unwrap();
    let lists: serde_json::Value = serde_json::from_str(line).unwrap();
    let [json, xml] = ["json", "xml"].map(|format| lists[format].as_str().unwrap().to_owned());
    let nodes_and_requests = |status: u16, reply_to_xml: &str| {
        let (json, reply_to_xml) = (json.clone(), reply_to_xml.to_owned());
        let rm = broken_at(NODES, move |request| match request.header("Accept").unwrap().as_str() {
            "application/xml" => intercept(request, status, &[], &reply_to_xml),
            _ => intercept(request, 200, &[], &json),
        });
        let nodes = yarn_capacity(["--nodes", "--rm", &rm.address]).json()["nodes"].take();
        (nodes, rm.count(NODES))
    };
    let (wanted, requests) = nodes_and_requests(200, &json);
    assert_eq!((wanted.as_array().unwrap().len(), requests), (4, 1));
    assert_eq!(nodes_and_requests(200, &xml), (wanted.clone(), 1));
    let first_node = &xml[..xml.find("</node>").unwrap() + "</node>".len()];
    for (status, reply) in [(200, first_node), (200, &xml.replace(">8192<", ">8 GB<")), (406, ""), (404, "")] {
        assert_eq!(nodes_and_requests(status, reply), (wanted.clone(), 2), "{status} {reply}");
    }
}
