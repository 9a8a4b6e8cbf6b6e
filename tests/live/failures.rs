//! `yarn-exit` and `yarn-attempts` on jobs that really fail, on real NodeManagers.
//!
//! `cargo test --features live --test live failures::quick` runs the part that CI runs. Without a filter, every run
//! in `tests/cluster/failures/runs.py` is tested. `YARN_LAB_ARGS` is passed to `lab.py`.

use std::io::Write;
use std::process::Command;

use regex_lite::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::support::lab::Lab;
use crate::support::{Run, yarn_attempts, yarn_exit};

#[derive(Deserialize)]
struct Case {
    name: String,
    rm: String,
    conf: String,
    args: Vec<String>,
    truth: Truth,
}

/// The expected answer. It mirrors `Failure` in `tests/cluster/failures/truth.py`.
#[derive(Deserialize)]
struct Truth {
    cause: String,
    also_ok: Vec<String>,
    quote: String,
    exit_code: Option<i64>,
    admits: String,
    secret: String,
    attempts: usize,
    attempt_causes: Vec<String>,
    survived: Vec<String>,
    related: Vec<String>,
    pattern: Option<String>,
    patterns_also_ok: Vec<String>,
    bad_node: Option<String>,
}

impl Case {
    /// Returns the JSON answer, and the screen that a user would see.
    fn ask(&self, program: fn(Vec<String>) -> Command, more: &[&str]) -> (Value, String) {
        let command = || {
            let mut command = program(self.args.clone());
            command.env("HADOOP_USER_NAME", "yarn").args(more);
            command
        };
        (command().json(), command().done().stdout)
    }

    fn explain(&self, source: [&str; 2]) -> Vec<String> {
        let (report, screen) = self.ask(yarn_exit, &source);
        let truth = &self.truth;
        let result = &report["results"][0];
        let cause = result["cause"].as_str().unwrap();
        let admits = Regex::new(&format!("(?i){}", truth.admits)).unwrap();
        let checks = [
            (cause == truth.cause || truth.also_ok.iter().any(|ok| ok == cause), format!("the cause {}", truth.cause)),
            (result["evidence"].to_string().contains(&truth.quote), format!("evidence with {:?}", truth.quote)),
            (truth.exit_code.is_none_or(|code| result["exit_code"] == code), format!("the code {:?}", truth.exit_code)),
            (
                truth.survived.iter().all(|id| result["survived"].to_string().contains(id)),
                format!("{:?}", truth.survived),
            ),
            (admits.is_match(&screen), format!("a reason for the missing logs: {}", truth.admits)),
            self.hides_secret(&report, &screen),
        ];
        failed_checks(checks, &format!("{} {}", self.name, source[0]), &screen)
    }

    fn compare_attempts(&self) -> Vec<String> {
        let truth = &self.truth;
        let mut more = vec!["--containers", "--rm", &self.rm];
        more.extend(truth.related.iter().map(String::as_str));
        let (report, screen) = self.ask(yarn_attempts, &more);
        let mut apps = report["applications"].as_array().unwrap().iter();
        let attempts =
            apps.find(|app| app["id"] == **self.args.last().unwrap()).unwrap()["attempts"].as_array().unwrap();
        let causes: Vec<_> = attempts.iter().map(|attempt| attempt["cause"].as_str().unwrap_or_default()).collect();
        let pattern = report["pattern"].as_str();
        let is_accepted = truth.patterns_also_ok.iter().any(|ok| Some(ok.as_str()) == pattern);
        let node = truth.bad_node.as_deref().filter(|_| pattern == Some("bad-node"));
        let checks = [
            (attempts.len() == truth.attempts, format!("{} attempts", truth.attempts)),
            (truth.attempt_causes.is_empty() || causes == truth.attempt_causes, format!("{:?}", truth.attempt_causes)),
            (pattern == truth.pattern.as_deref() || is_accepted, format!("the pattern {:?}", truth.pattern)),
            (report["node"].as_str() == node, format!("the node {node:?}")),
            self.hides_secret(&report, &screen),
        ];
        failed_checks(checks, &self.name, &screen)
    }

    fn hides_secret(&self, report: &Value, screen: &str) -> (bool, String) {
        let secret = &self.truth.secret;
        (secret.is_empty() || !format!("{report}{screen}").contains(secret), format!("no {secret:?} in the output"))
    }
}

fn failed_checks(checks: impl IntoIterator<Item = (bool, String)>, name: &str, screen: &str) -> Vec<String> {
    let missed = checks.into_iter().filter(|(passed, _)| !passed);
    missed.map(|(_, wanted)| format!("{name}: expected {wanted}, but got\n{screen}")).collect()
}

fn test_run(run: &str) {
    let mut lab = Lab::start("live-failures", run);
    let mut tested = 0;
    let mut wrong = 0;
    while let Some(line) = lab.read() {
        let case: Case = serde_json::from_value(line).unwrap();
        let faults = [case.explain(["--rm", &case.rm]), case.explain(["--conf", &case.conf]), case.compare_attempts()];
        // A run takes minutes, so this prints at once and bypasses the test runner's capture.
        for fault in faults.iter().flatten() {
            std::io::stderr().write_all(format!("{run}/{fault}\n").as_bytes()).unwrap();
        }
        tested += 1;
        wrong += usize::from(faults.iter().any(|found| !found.is_empty()));
        lab.reply(&Value::Null);
    }
    lab.finish(|| {
        let figures = format!("{run}: {} of {tested} jobs explained correctly", tested - wrong);
        assert!(tested > 0 && wrong == 0, "{figures}");
        figures
    });
}

macro_rules! runs {
    ($($name:ident: $run:literal),* $(,)?) => {$(
        #[test]
        fn $name() {
            test_run($run);
        }
    )*};
}

runs! {
    quick_nodes: "quick-nodes",
    quick_history: "quick-history",
    masters: "masters",
    workers: "workers",
    spark_nodes: "spark-nodes",
    spark_history: "spark-history",
    endings: "endings",
    tez: "tez",
    flink: "flink",
    timeline: "timeline",
    expiry_nodes: "expiry-nodes",
    expiry_history: "expiry-history",
    no_shuffle: "no-shuffle",
    hadoop_2_7_nodes: "2.7-nodes",
    hadoop_2_7_history: "2.7-history",
    hadoop_2_7_history_acls: "2.7-history-acls",
    hadoop_2_10_nodes: "2.10-nodes",
    hadoop_2_10_history: "2.10-history",
    hadoop_2_10_timeline: "2.10-timeline",
    hadoop_3_3_history: "3.3-history",
    hadoop_3_5_nodes: "3.5-nodes",
    hadoop_3_5_history: "3.5-history",
}
