//! Runs `yarn-fit` against a real ResourceManager, then really submits the job and compares.
//!
//! `cargo test --features live --test live [RELEASE]`, such as `3_4`. `YARN_LAB_ARGS` reaches `lab.py live`.

mod support;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde::Deserialize;
use support::judge::{Case, Tally};
use support::{Run, yarn_fit};

#[derive(Deserialize)]
struct Standing {
    #[serde(flatten)]
    case: Case,
    rm: String,
    conf: String,
}

fn compare(release: &str) {
    let mut lab = Command::new("python3")
        .args(["-B", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cluster/lab.py"), "live", release])
        .args(std::env::var("YARN_LAB_ARGS").unwrap_or_default().split_whitespace())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("the live tests need python3, Java 17 and Maven");
    let (mut go_on, mut lines) = (lab.stdin.take().unwrap(), BufReader::new(lab.stdout.take().unwrap()).lines());
    let mut tally = Tally::default();
    while let Some(line) = lines.next() {
        let Standing { case, rm, conf } = serde_json::from_str(&line.unwrap()).unwrap();
        let blind = yarn_fit(&case.args).args(["--rm", &rm]).json();
        let informed = yarn_fit(&case.args).env("HADOOP_CONF_DIR", conf).json();
        writeln!(go_on).unwrap();
        let truth = lines.next().unwrap_or_else(|| panic!("the lab ended during {}", case.name)).unwrap();
        tally.add(&case, &serde_json::from_str(&truth).unwrap(), &blind, &informed);
    }
    assert!(lab.wait().unwrap().success(), "the lab failed");
    // Written past the test runner's capture, so that the figures show when the test passes.
    std::io::stderr().write_all(format!("{release}: {}\n", tally.conclude()).as_bytes()).unwrap();
}

#[test]
fn hadoop_2_7() {
    compare("2.7.3");
}

#[test]
fn hadoop_2_10() {
    compare("2.10.2");
}

#[test]
fn hadoop_3_3() {
    compare("3.3.6");
}

#[test]
fn hadoop_3_4() {
    compare("3.4.2");
}

#[test]
fn hadoop_3_5() {
    compare("3.5.0");
}
