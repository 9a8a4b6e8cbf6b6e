//! The conversation with `tests/cluster/lab.py`.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;

/// `lab.py`, which writes a line when a cluster stands still and goes on when it reads one.
pub struct Lab {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Lab {
    pub fn start(command: &str, release: &str) -> Self {
        let more = std::env::var("YARN_LAB_ARGS").unwrap_or_default();
        Self::python(["lab.py", command, release].into_iter().chain(more.split_whitespace()))
    }

    pub fn python<'a>(args: impl IntoIterator<Item = &'a str>) -> Self {
        let mut process = Command::new("python3")
            .arg("-B")
            .args(args)
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cluster"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("the live tests need python3, Java 17 and Maven");
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        Self { process, lines }
    }

    pub fn read(&mut self) -> Option<Value> {
        self.lines.next().map(|line| serde_json::from_str(&line.unwrap()).unwrap())
    }

    pub fn reply(&mut self, value: &Value) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{value}").unwrap();
    }

    /// The figures are written past the test runner's capture, so that they show when the test passes.
    pub fn finish(mut self, figures: impl FnOnce() -> String) {
        assert!(self.process.wait().unwrap().success(), "the lab failed");
        std::io::stderr().write_all((figures() + "\n").as_bytes()).unwrap();
    }
}
