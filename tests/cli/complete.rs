//! `--complete` and `--generate`, which shells and installers call.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::failures::failure;
use crate::support::replay::{Mock, recording};
use crate::support::{Run, by_name, root};

/// Each completion script calls the command that the line starts with.
fn completing(line: &str) -> Command {
    let name = line.split(' ').next().unwrap().trim_start_matches("yarn-");
    by_name(name, ["--complete", line])
}

fn values(line: &str, cache: &std::path::Path) -> Vec<String> {
    let done = completing(line).env("XDG_CACHE_HOME", cache).done();
    assert_eq!((done.status, &*done.stderr), (0, ""));
    done.stdout.lines().map(str::to_owned).collect()
}

/// Retries until there are values. On a busy machine the first Tab may time out, and a later one reads the cache.
fn values_with_retries(line: &str, cache: &std::path::Path) -> Vec<String> {
    (0..200).map(|_| values(line, cache)).find(|found| !found.is_empty()).unwrap_or_default()
}

#[test]
fn values_come_from_the_cluster_on_the_line_and_then_from_a_private_cache() {
    let served = failure("f05").serve();
    let cache = tempfile::tempdir().unwrap();
    let failed = values_with_retries(&format!("yarn-exit --rm {} app", served.rm), cache.path());
    assert_eq!((failed.len(), &*failed[0]), (3, "application_1798200023682_0006\taudit-trail, FAILED, alice"));
    assert_eq!(
        values_with_retries(&format!("yarn-fit --rm={} --queue root.re", served.rm), cache.path()),
        ["root.research.ml\t"]
    );
    assert_eq!(
        values_with_retries(&format!("yarn-capacity --rm {} re", served.rm), cache.path()),
        ["research\troot.research"]
    );

    let rm = served.rm.clone();
    drop(served);
    assert_eq!(values(&format!("yarn-exit --rm {rm} application_1798200023682_0004"), cache.path()).len(), 1);
    let folder = cache.path().join("yarn-tools");
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    assert!(files.chain([folder.clone()]).all(|path| path.metadata().unwrap().permissions().mode() & 0o077 == 0));
}

#[test]
fn an_unreachable_cluster_gives_no_values_and_catalogue_ids_need_no_cluster() {
    let cache = tempfile::tempdir().unwrap();
    let frozen = Mock::start(|_| std::thread::sleep(std::time::Duration::from_secs(60)));
    let dead = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    for rm in [&dead, &frozen.address] {
        assert_eq!(values(&format!("yarn-why --rm {rm} "), cache.path()), [] as [&str; 0]);
    }
    assert_eq!(values("yarn-fit --explain memory.g", cache.path()), ["memory.gc-overhead\t", "memory.gpu\t"]);
}

#[test]
fn each_command_prints_its_own_files() {
    for name in ["fit", "why", "capacity", "exit", "attempts", "schedlog", "collect"] {
        for (what, path) in [("zsh", format!("completions/zsh/_yarn-{name}")), ("man", format!("man/yarn-{name}.1"))] {
            assert_eq!(
                by_name(name, ["--generate", what]).done().stdout,
                std::fs::read_to_string(root().join(path)).unwrap()
            );
        }
    }
}

/// Hadoop's `yarn` script is in no jar, so this does the same: it sources the plugin and calls a subcommand's function.
#[test]
fn the_plugin_lists_and_runs_every_command() {
    let plugin = by_name("why", ["--generate", "plugin"]).done().stdout;
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_yarn-fit")).parent().unwrap();
    let launch = |call: &str| {
        let script = format!(
            "HADOOP_SHELL_EXECNAME=yarn; hadoop_add_subcommand() {{ listed+=\" $1\"; }}\n{plugin}\n{call}; echo started Java"
        );
        Command::new("bash").args(["-c", &script]).env("YARN_TOOLS_BIN", folder).done()
    };
    let listed = launch("echo $listed; exit").stdout;
    assert_eq!(listed.split_whitespace().count(), yarn_commands::COMMANDS.len());
    for name in listed.split_whitespace() {
        assert_eq!(
            launch(&format!("yarn_subcommand_{name} --version")).stdout,
            format!("yarn-{name} {}\n", env!("CARGO_PKG_VERSION"))
        );
    }
    assert_eq!(launch("yarn_subcommand_exit --quiet 137").status, 1);
}

#[test]
fn the_line_is_read_as_the_shell_would() {
    let home = tempfile::tempdir().unwrap();
    let served = failure("f05").serve();
    assert_eq!(
        by_name("collect", ["cluster", "--demo", "--file", "b.tar.gz"]).current_dir(home.path()).done().status,
        0
    );
    let offered = |line: &str| {
        let mut command = completing(line);
        command.env("HOME", home.path()).env("MY_RM", &served.rm).current_dir(home.path());
        (0..200).map(|_| command.done().stdout).find(|found| !found.is_empty()).unwrap_or_default()
    };
    assert!(offered("yarn-fit --from ~/b.tar.gz -q et").starts_with("etl\t"));
    assert!(offered("yarn-exit --rm $MY_RM app").starts_with("application_"));
    assert_eq!(offered("yarn-capacity --ignore user.limit,node.lo"), "user.limit,node.lost\t\n");
    std::fs::write(home.path().join("app.log"), "").unwrap();
    assert_eq!(offered("yarn-exit --rm $MY_RM app"), "");
}

#[test]
fn a_slow_cluster_is_asked_once_and_only_for_its_queues() {
    let cache = tempfile::tempdir().unwrap();
    // The server does not answer while the test holds the write lock.
    let lock = std::sync::Arc::new(std::sync::RwLock::new(()));
    let server_lock = lock.clone();
    let rm =
        recording("3.4.2-capacity-bare_call").serve_behind(move |request| server_lock.read().ok().and(Some(request)));
    let line = format!("yarn-fit --rm {} -q et", rm.address);
    let write_guard = lock.write().unwrap();
    for _ in 0..3 {
        assert_eq!(values(&line, cache.path()), [] as [&str; 0]);
    }
    drop(write_guard);
    assert_eq!(values_with_retries(&line, cache.path()), ["etl\troot.teams.etl"]);
    assert_eq!([rm.count("/scheduler?"), rm.count("/nodes"), rm.count("/apps")], [1, 0, 0]);
}
