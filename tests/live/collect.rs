//! `yarn-collect` against real daemons.
//!
//! `cargo test --features live --test live collect::[NAME]`, such as `on_2_7`.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use serde_json::Value;

use crate::support::bundles::{Collected, collect, collecting, diagnosis, names_in, signal, wait_until};
use crate::support::lab::Lab;
use crate::support::{Done, Run, yarn_attempts, yarn_exit, yarn_schedlog};

/// The daemons and jobs of `collecting.py`.
struct Cluster {
    lab: Lab,
    setup: Value,
    release: &'static str,
}

impl Cluster {
    fn get(&self, name: &str) -> &str {
        self.setup[name].as_str().unwrap()
    }

    fn args<'a>(&'a self, user: &'a str, args: &[&'a str]) -> Vec<&'a str> {
        [args, &["--conf", self.get("conf"), "--user", user]].concat()
    }

    fn collect(&self, user: &str, args: &[&str]) -> Collected {
        collect(&self.args(user, &[args, &["--dump-interval=1s"]].concat()))
    }

    /// Sets the scheduler's log level unless `set` is empty, and returns the level.
    fn level(&self, set: &str) -> String {
        let mut stream = std::net::TcpStream::connect(self.get("rm").trim_start_matches("http://")).unwrap();
        let logger = "org.apache.hadoop.yarn.server.resourcemanager.scheduler";
        let set = if set.is_empty() { String::new() } else { format!("&level={set}") };
        write!(stream, "GET /logLevel?user.name=yarn&log={logger}{set} HTTP/1.0\r\n\r\n").unwrap();
        let page = std::io::read_to_string(stream).unwrap().to_uppercase();
        page.split("EFFECTIVE LEVEL: <B>").nth(1).unwrap().split('<').next().unwrap().to_owned()
    }
}

fn app_bundle_replays_and_has_no_secret(cluster: &Cluster) {
    let app = cluster.get("first");
    let other = cluster.get("second");
    let plain = cluster.collect("alice", &["app", app, other]).ending(0);
    let anonymized = cluster.collect("alice", &["app", app, other, "--anonymize"]).ending(0);
    assert_eq!(plain.holding("planted"), [""; 0]);
    assert!(plain.text("log/").contains("ftp://etl:[redacted]@files/in"));
    assert_eq!(plain.outcomes("threads/"), ["ok"; 6]);
    let logs: Vec<_> = plain.items("daemon-log/").iter().map(|log| plain.text(log["key"].as_str().unwrap())).collect();
    assert!(logs.len() == 3 && logs.iter().all(|log| log.contains(app) || log.contains(other)));
    for name in ["planted", "alice", "orders-import", cluster.setup["nodes"][0].as_str().unwrap()] {
        assert_eq!(anonymized.holding(name), [""; 0], "{name}");
    }
    for command in [yarn_exit, yarn_attempts] {
        let ask = |source: &[&str]| diagnosis(&command([app, other]).args(source).json());
        let live = ask(&cluster.args("alice", &[]));
        assert!(live.to_string().contains("python"), "{live}");
        assert_eq!([ask(&["--from", &plain.file]), ask(&["--from", &anonymized.file])], [live.clone(), live]);
    }
}

fn scheduler_bundle_has_its_debug_log(cluster: &Cluster) {
    let bundle = cluster.collect("yarn", &["scheduler", "--activities", "--debug-log=2s"]).ending(0);
    assert_eq!(bundle.holding("planted"), [""; 0]);
    assert_eq!(bundle.outcomes("threads/resourcemanager/"), ["ok"; 3]);
    assert!(bundle.text("debug-log").contains(" DEBUG ") && !bundle.text("daemon-log/").contains(" DEBUG "));
    assert_eq!(bundle.outcomes("bulk-activities"), [if cluster.release >= "3.4" { "ok" } else { "unavailable" }]);
    assert_eq!(yarn_schedlog(["--from", &bundle.file]).json()["totals"]["allocated"], 4);
    assert_eq!(cluster.level(""), "INFO");
}

fn the_level_is_restored_after_ctrl_c(cluster: &Cluster) {
    // The ResourceManager's own dump runs for its full duration, even after Ctrl-C.
    let folder = tempfile::tempdir().unwrap();
    let has_dump = cluster.release != "2.7.3";
    assert_eq!(cluster.level("WARN"), "WARN");
    let args = ["scheduler", "--dump-interval=1ms", "--debug-log", if has_dump { "5s" } else { "10m" }];
    let mut child = collecting(folder.path(), &cluster.args("yarn", &args)).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| cluster.level("") == "DEBUG");
    signal(&child, libc::SIGINT);
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGINT));
    wait_until(|| !has_dump || cluster.level("") != "DEBUG");
    assert_eq!((cluster.level(""), names_in(folder.path())), ("WARN".to_owned(), Vec::new()));
}

fn only_the_callers_own_jvm_is_signalled(cluster: &Cluster) {
    let dump =
        |user, app| cluster.collect(user, &["app", cluster.get(app), "--thread-dumps", "--yes", "--max-nodes=0"]);
    if cluster.release < "3.3" {
        return assert!(dump("alice", "jvm").ending(1).done.stdout.contains("from Hadoop 3.3 on"));
    }
    assert_eq!(dump("bob", "jvm").ending(1).outcomes("container-threads/"), ["forbidden"]);
    let own = dump("alice", "jvm").ending(0);
    assert!(own.done.stderr.contains("SIGQUIT") && own.text("container-threads/").contains("Batch.work"));
    // If bob's signals had been sent, the container's log would have more dumps.
    assert_eq!(["container-threads/", "log/"].map(|key| own.text(key).matches("Full thread dump").count()), [3, 3]);
    let shell = dump("yarn", "sleeper").ending(0);
    assert!(shell.done.stdout.contains("no JVM") && shell.items("container-threads/").is_empty());
}

fn only_the_items_of_a_node_that_dies_meanwhile_are_missing(cluster: &mut Cluster) {
    let folder = tempfile::tempdir().unwrap();
    let nodes = cluster.setup["nodes"].clone();
    let mut command = collecting(
        folder.path(),
        &cluster.args("alice", &["app", cluster.get("first"), cluster.get("second"), "-v", "--quiet"]),
    );
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut trace = BufReader::new(child.stderr.take().unwrap());
    let dying = nodes[0].as_str().unwrap();
    assert!(trace.by_ref().lines().any(|line| line.unwrap().contains(&format!("{dying}:8042/stacks"))));
    cluster.lab.reply(&0.into());
    let stderr = std::io::read_to_string(trace).unwrap();
    let done = Done { status: child.wait().unwrap().code().unwrap(), stdout: String::new(), stderr };
    let bundle = Collected::from(done, folder).ending(1);
    assert_eq!(bundle.outcomes(&format!("threads/{dying}")).last().unwrap(), "failed");
    assert_eq!(bundle.outcomes(&format!("threads/{}", nodes[1].as_str().unwrap())), ["ok"; 3]);

    let later = cluster.collect("alice", &["app", cluster.get("first"), cluster.get("second")]).ending(1);
    assert_eq!(later.outcomes(&format!("daemon-log/{dying}")), ["failed"]);
    assert!(!later.items("log-gap/").is_empty() && later.text("log/").contains("ModuleNotFoundError"));
}

fn check_release(release: &'static str) {
    let mut lab = Lab::python(["collecting.py", release]);
    let mut cluster = Cluster { setup: lab.read().expect("the lab failed"), lab, release };
    app_bundle_replays_and_has_no_secret(&cluster);
    scheduler_bundle_has_its_debug_log(&cluster);
    the_level_is_restored_after_ctrl_c(&cluster);
    only_the_callers_own_jvm_is_signalled(&cluster);
    only_the_items_of_a_node_that_dies_meanwhile_are_missing(&mut cluster);
    cluster.lab.finish(|| format!("{release}: both kinds of bundle are correct"));
}

macro_rules! releases {
    ($($name:ident: $release:literal),*) => {$(
        #[test]
        fn $name() {
            check_release($release);
        }
    )*};
}

releases!(on_2_7: "2.7.3", on_2_10: "2.10.2", on_3_3: "3.3.6", on_3_4: "3.4.2", on_3_5: "3.5.0");
