//! A line of `tests/cluster/spark_lines.py`, and the answer to it beside what real Spark did.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Done, Run, yarn_fit};

#[derive(Default, Deserialize)]
pub struct Line {
    pub name: String,
    /// The release.
    pub spark: String,
    pub words: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub spark_files: BTreeMap<String, String>,
    #[serde(default)]
    pub truth: Value,
}

impl Line {
    /// In a folder that holds the line's files, and as much of Spark as tells its release.
    pub fn ask(&self, flags: &[&str]) -> Done {
        let home = tempfile::tempdir().unwrap();
        let jar = (format!("jars/spark-core_2.12-{}.jar", self.spark), String::new());
        for (name, text) in self.spark_files.clone().into_iter().chain([jar]) {
            let path = home.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let mut command = yarn_fit(flags);
        command.args(["--", "spark-submit"]).args(&self.words).current_dir(home.path());
        command.env("SPARK_HOME", home.path()).env("SPARK_CONF_DIR", "spark-conf").envs(&self.env).done()
    }

    pub fn judge(&self, done: &Done, truth: &Value) {
        let context = format!("{}: {truth}\n{}{}", self.name, done.stdout, done.stderr);
        if truth["executor_mb"].is_null() {
            return assert!(done.status == 2 && done.stderr.contains("help:"), "{context}");
        }
        let report: Value = serde_json::from_str(&done.stdout).expect(&context);
        let same = |pointer, wanted: &Value| {
            assert_eq!(report.pointer(pointer).unwrap_or(&Value::Null), wanted, "{pointer} of {context}");
        };
        same("/spark/executor/memory_mb", &truth["executor_mb"]);
        if truth["error"].is_string() {
            return same("/verdict", &json!("refused"));
        }
        same("/spark/executor/vcores", &truth["executor_vcores"]);
        same("/container/resources/yarn.io~1gpu", &truth["executor_gpus"]);
        same("/spark/am/memory_mb", &truth["am_mb"]);
        same("/am_label", &json!(truth["amNodeLabelExpression"].as_str().filter(|label| !label.is_empty())));
        for key in ["/requested", "/user", "/queue"] {
            same(key, &truth[&key[1..]]);
        }
        let number = |value: &Value| value.as_u64().unwrap();
        let (asked, granted) = (number(&truth["requested"]), number(&truth["granted"]));
        assert_eq!(number(&report["max_containers"]["expected"]).min(asked), granted, "{context}");
        assert!(done.status == 1 || granted == asked, "{context}");
        for (key, total) in [("memory_mb", "allocatedMB"), ("vcores", "allocatedVCores")] {
            let held = number(&report["am"][key]) + granted * number(&report["container"][key]);
            assert_eq!(held, number(&truth[total]), "{context}");
        }
    }
}
