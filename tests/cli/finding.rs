//! Finding the ResourceManager and the scheduler's files.

use std::path::Path;

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::support::replay::{Mock, recording};
use crate::support::{Run, yarn_fit};

const JOB: [&str; 4] = ["--mem", "8g", "--count", "10"];
const MAPPED: &str = "3.4.2-capacity-mapped_by_user";
const WEB: &str = "yarn.resourcemanager.webapp.address";

fn property(name: &str, value: &str) -> String {
    format!("<property><name>{name}</name><value>{value}</value></property>")
}

fn configuration(body: &str) -> String {
    format!(r#"<configuration xmlns:xi="http://www.w3.org/2001/XInclude">{body}</configuration>"#)
}

fn write(dir: &Path, name: &str, content: impl AsRef<[u8]>) {
    std::fs::create_dir_all(dir.join(name).parent().unwrap()).unwrap();
    std::fs::write(dir.join(name), content).unwrap();
}

fn site(body: &str) -> TempDir {
    let dir = tempdir().unwrap();
    write(dir.path(), "yarn-site.xml", configuration(body));
    dir
}

fn source(report: Value) -> String {
    report["cluster"]["source"].as_str().unwrap().replace("http://", "")
}

fn error(dir: &TempDir) -> String {
    let done = yarn_fit(JOB).arg("--conf").arg(dir.path()).done();
    assert_eq!((done.status, done.stdout.as_str()), (2, ""));
    assert!(done.stderr.contains("help:"), "{}", done.stderr);
    done.stderr
}

#[test]
fn each_source_overrides_the_ones_after_it() {
    let recorded = recording(MAPPED);
    let rms: Vec<_> = (0..6).map(|_| recorded.serve()).collect();
    let dirs: Vec<_> = rms.iter().map(|rm| site(&property(WEB, &rm.address))).collect();
    write(dirs[5].path(), "etc/hadoop/yarn-site.xml", configuration(&property(WEB, &rms[5].address)));
    let dir = |position: usize| dirs[position].path().to_str().unwrap();
    let sources = [
        ("--rm", &*rms[0].address),
        ("YARN_RM", &rms[1].address),
        ("--conf", dir(2)),
        ("YARN_CONF_DIR", dir(3)),
        ("HADOOP_CONF_DIR", dir(4)),
        ("HADOOP_HOME", dir(5)),
    ];
    for first in 0..sources.len() {
        let mut command = yarn_fit(JOB);
        for &(name, value) in &sources[first..] {
            if name.starts_with("--") {
                command.args([name, value])
            } else {
                command.env(name, value)
            };
        }
        assert_eq!(source(command.json()), rms[first].address);
        assert_eq!(source(yarn_fit(JOB).args(["--demo", "--rm", &rms[0].address]).json()), "the demo cluster");
    }
}

#[test]
fn a_directory_without_yarn_site_is_skipped() {
    let rm = recording(MAPPED).serve();
    let empty = tempdir().unwrap();
    let dir = site(&property(WEB, &rm.address));
    let report =
        yarn_fit(JOB).env("YARN_RM", "").env("YARN_CONF_DIR", empty.path()).env("HADOOP_CONF_DIR", dir.path()).json();
    assert_eq!(source(report), rm.address);
}

#[test]
fn reads_variables_includes_and_encodings_in_xml() {
    let rm = recording(MAPPED).serve();
    let port = rm.address.rsplit(':').next().unwrap();
    let dir = tempdir().unwrap();
    let fixed = format!(
        "<property><name> {WEB} </name><value>\n  0.0.0.0:${{web.port}}\n</value><final>true</final></property>"
    );
    let body = [
        &property(WEB, "127.0.0.1:1"),
        r#"<xi:include href="parts/web.xml"/>"#,
        &format!(
            r#"<xi:include href="absent.xml"><xi:fallback>{}</xi:fallback></xi:include>"#,
            property("yarn.resourcemanager.hostname", "${env.RM_HOST}")
        ),
        &property(WEB, "127.0.0.1:2"),
    ];
    let text =
        format!("\u{feff}<?xml version=\"1.0\"?>\r\n<!DOCTYPE configuration>\r\n{}", configuration(&body.concat()));
    write(dir.path(), "core-site.xml", configuration(&property("web.port", port)));
    write(dir.path(), "parts/web.xml", configuration(r#"<xi:include href="parts/nested.xml"/>"#));
    write(dir.path(), "parts/nested.xml", configuration(&fixed));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        write(dir.path(), "yarn-site.xml", bytes);
        assert_eq!(
            source(yarn_fit(JOB).env("HADOOP_CONF_DIR", dir.path()).env("RM_HOST", "127.0.0.1").json()),
            rm.address
        );
    }
}

#[test]
fn includes_are_found_as_hadoop_finds_them() {
    let rm = recording(MAPPED).serve();
    let right = configuration(&property(WEB, &rm.address));
    let wrong = property(WEB, "127.0.0.1:1");
    let include =
        |href: &str, fallback: &str| format!(r#"<include href="{href}"><fallback>{fallback}</fallback></include>"#);
    let nested = r#"<xi:include href="more/all.xml"/>"#;
    for (top, inner) in [
        (r#"<x:include xmlns:x="http://www.w3.org/2003/XInclude" href="rm.xml"/>"#, ""),
        (&include("rm.xml", &wrong), ""),
        (&include("absent.xml", r#"<include href="rm.xml"/>"#), ""),
        (&include("more/rm.xml", r#"<include href="rm.xml"/>"#), ""),
        (r#"<xi:include href="rm.xml"/><xi:include/>"#, ""),
        (nested, r#"<xi:include href="rm.xml"/>"#),
        (nested, &include("beside.xml", &property(WEB, &rm.address))),
        // Only Hadoop before 2.9 starts with this.
        (nested, r#"<xi:include href="old.xml"/>"#),
    ] {
        let dir = site(&format!("{wrong}{top}"));
        write(dir.path(), "rm.xml", &right);
        write(dir.path(), "more/all.xml", configuration(inner));
        write(dir.path(), "more/rm.xml", configuration(&wrong));
        write(dir.path(), "more/beside.xml", configuration(&wrong));
        write(dir.path(), "more/old.xml", &right);
        assert_eq!(source(yarn_fit(JOB).arg("--conf").arg(dir.path()).json()), rm.address, "{top} {inner}");
    }
}

#[test]
fn broken_configuration_names_the_file_and_the_cause() {
    for (body, cause) in [
        ("<property><name>a</name>", "is not well-formed XML"),
        (r#"<xi:include href="gone.xml"/>"#, "includes gone.xml, which cannot be read"),
        (r#"<xi:include href="./yarn-site.xml"/>"#, "includes itself"),
        (r#"<xi:include href="http://127.0.0.1:1/x.xml"/>"#, "only local files"),
        (&property(WEB, "${env.UNSET}:8088"), "a variable in it has no value"),
        (&property(WEB, "rm:web"), "not a host or host:port"),
    ] {
        let stderr = error(&site(body));
        assert!(stderr.contains("yarn-site.xml") && stderr.contains(cause), "{stderr}");
    }
    assert!(error(&tempdir().unwrap()).contains("yarn-site.xml does not exist"));
    assert!(
        yarn_fit(JOB).args(["--conf", "/no/such/place"]).done().stderr.contains("/no/such/place is not a directory")
    );

    let rm = recording(MAPPED).serve();
    let dir = site(&property(WEB, &rm.address));
    write(dir.path(), "capacity-scheduler.xml", "<allocations/>");
    assert!(error(&dir).contains("capacity-scheduler.xml is not a Hadoop configuration"));
}

#[test]
fn of_an_ha_pair_the_active_one_is_asked() {
    let rm = recording(MAPPED).serve();
    let frozen = Mock::start(|_request| std::thread::sleep(std::time::Duration::from_secs(60)));
    let ha = [
        ("ha.enabled", "true"),
        ("ha.rm-ids", "a, b"),
        ("webapp.address.a", &frozen.address),
        ("webapp.address.b", &rm.address),
    ];
    let dir = site(&ha.map(|(name, value)| property(&format!("yarn.resourcemanager.{name}"), value)).concat());
    assert_eq!(source(yarn_fit(JOB).arg("--conf").arg(dir.path()).json()), rm.address);
}

#[test]
fn a_browser_url_is_accepted_and_the_user_is_sent() {
    let rm = recording(MAPPED).serve();
    let url = format!("http://{}/cluster/scheduler?openQueues=Queue:%20default#x", rm.address);
    assert_eq!(source(yarn_fit(JOB).args(["--rm", &url, "--user", "a b&c"]).json()), rm.address);
    let asked = rm.asked.lock().unwrap();
    assert!(asked.len() >= 3 && asked.iter().all(|url| url.ends_with("user.name=a%20b%26c")), "{asked:?}");
}

#[test]
fn the_schedulers_file_decides_the_queue_only_if_it_belongs_to_the_cluster() {
    let recorded = recording(MAPPED);
    let rm = recorded.serve();
    let dir = recorded.conf_dir();
    let fit = || yarn_fit(JOB).args(["--rm", &rm.address]).env("HADOOP_CONF_DIR", dir.path()).json();
    let assert_file_ignored = |report: Value, reason: &str| {
        assert_eq!((&report["queue"], &report["verdict"]), (&"root.default".into(), &"maybe".into()));
        assert!(report["assumptions"].to_string().contains(reason), "{report:#}");
    };
    assert_eq!(fit()["queue"], "root.teams.adhoc");
    assert!(fit()["assumptions"].to_string().contains("capacity-scheduler.xml is current"));

    write(dir.path(), "yarn-site.xml", configuration(&property(WEB, "127.0.0.1:1")));
    assert_file_ignored(fit(), "belongs to the cluster at http://127.0.0.1:1");

    write(dir.path(), "yarn-site.xml", configuration(&property(WEB, &rm.address)));
    write(
        dir.path(),
        "capacity-scheduler.xml",
        recorded.files["capacity-scheduler.xml"].replace("etl,adhoc", "etl,adhoc,gone"),
    );
    assert_file_ignored(fit(), "the cluster has no queue root.teams.gone");
}

/// An empty allocation file would otherwise replace the real share with the default.
#[test]
fn a_stale_allocation_file_does_not_overrule_the_scheduler() {
    for (name, verdict) in
        [("3.4.2-fair-am_share_is_spent", "waits"), ("3.4.2-fair-sibling_fills_the_parent", "partial")]
    {
        let recorded = recording(name);
        let rm = recorded.serve();
        let dir = tempdir().unwrap();
        write(dir.path(), "fair-scheduler.xml", "<allocations/>");
        let job = [
            "--queue",
            "root.teams.etl",
            "--mem",
            "2g",
            "--am-mem",
            "2g",
            "--count",
            "90",
            "--rm",
            &rm.address,
            "--conf",
        ];
        let report = yarn_fit(job).arg(dir.path()).json();
        assert_eq!(report["verdict"], verdict, "{name}");
        assert_eq!(
            report["assumptions"].to_string().contains("maxResources of root.teams differs from the cluster's"),
            verdict == "partial"
        );
    }
}
