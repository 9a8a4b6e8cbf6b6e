//! What the tests share: running the binary, replaying a recording, and judging an answer.

#![allow(dead_code, reason = "each test binary uses a part")]

pub mod judge;
pub mod replay;

use std::process::{Command, Output};

use serde_json::Value;

/// The built `yarn-fit`, cut off from this host's environment and Hadoop configuration.
pub fn yarn_fit<S: AsRef<std::ffi::OsStr>>(args: impl IntoIterator<Item = S>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-fit"));
    command.env_clear().env("HADOOP_USER_NAME", "alice").args(args);
    command
}

pub struct Done {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub trait Run {
    fn done(&mut self) -> Done;

    /// The JSON answer, checked against the exit status.
    fn json(&mut self) -> Value;
}

impl Run for Command {
    fn done(&mut self) -> Done {
        let Output { status, stdout, stderr } = self.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Done { status: status.code().unwrap(), stdout: text(stdout), stderr: text(stderr) }
    }

    fn json(&mut self) -> Value {
        let done = self.args(["-o", "json"]).done();
        let report: Value = serde_json::from_str(&done.stdout).unwrap_or_else(|_| panic!("{self:?}: {}", done.stderr));
        assert_eq!(done.status, i32::from(report["verdict"] != "fits"), "{self:?}");
        report
    }
}
