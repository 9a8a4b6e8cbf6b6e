//! Compares `yarn-fit -- spark-submit ...` with the real `spark-submit`, on real NodeManagers.
//!
//! `YARN_LAB_ARGS` takes `--only PATTERN` and `--record`.

use serde_json::Value;

use crate::support::lab::Lab;
use crate::support::spark::Line;

#[test]
fn spark_asks_for_and_gets_what_was_predicted() {
    let more = std::env::var("YARN_LAB_ARGS").unwrap_or_default();
    let mut lab = Lab::python(["spark_lines.py"].into_iter().chain(more.split_whitespace()));
    let mut lines = 0;
    while let Some(case) = lab.read() {
        let line: Line = serde_json::from_value(case.clone()).unwrap();
        assert!(line.truth.is_null(), "the prediction comes first");
        let answer = line.ask(&["--rm", case["rm"].as_str().unwrap(), "-o", "json"]);
        lab.reply(&Value::Null);
        line.judge(&answer, &lab.read().expect("the lab failed"));
        lines += 1;
    }
    assert!(lines > 0);
    lab.finish(|| format!("{lines} spark-submit lines agree"));
}
