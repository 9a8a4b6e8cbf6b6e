//! Collects a bundle, and looks into it as plain tar would.

use std::collections::BTreeMap;
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Done, Run, yarn_collect};

pub type Files = BTreeMap<String, Vec<u8>>;

pub struct Collected {
    pub done: Done,
    pub file: String,
    pub folder: TempDir,
}

/// The command, which is to write `bundle.tar.gz` into the folder.
pub fn collecting(folder: &Path, args: &[&str]) -> Command {
    let mut command = yarn_collect(args);
    command.current_dir(folder).args(["--file", "bundle.tar.gz"]);
    command
}

pub fn collect(args: &[&str]) -> Collected {
    let folder = tempfile::tempdir().unwrap();
    Collected::from(collecting(folder.path(), args).done(), folder)
}

impl Collected {
    pub fn from(done: Done, folder: TempDir) -> Self {
        Self { done, file: folder.path().join("bundle.tar.gz").display().to_string(), folder }
    }

    #[track_caller]
    pub fn ending(self, status: i32) -> Self {
        assert_eq!(self.done.status, status, "{}{}", self.done.stdout, self.done.stderr);
        self
    }

    pub fn files(&self) -> Files {
        unpack(&std::fs::read(&self.file).unwrap_or_else(|_| panic!("no bundle: {}", self.done.stderr)))
    }

    pub fn manifest(&self) -> Value {
        serde_json::from_slice(&self.files()["manifest.json"]).unwrap()
    }

    /// Those whose keys start so.
    pub fn items(&self, start: &str) -> Vec<Value> {
        let mut items = self.manifest()["items"].as_array().unwrap().clone();
        items.retain(|item| item["key"].as_str().unwrap().starts_with(start));
        items
    }

    pub fn outcomes(&self, start: &str) -> Vec<String> {
        self.items(start).iter().map(|item| item["outcome"].as_str().unwrap().to_owned()).collect()
    }

    /// Of all the items whose keys start so.
    pub fn text(&self, start: &str) -> String {
        let (files, items) = (self.files(), self.items(start));
        items.iter().filter_map(|item| Some(String::from_utf8_lossy(&files[item["file"]["path"].as_str()?]))).collect()
    }

    /// The files whose names or contents hold the text.
    pub fn holding(&self, text: &str) -> Vec<String> {
        let holds = |(path, content): &(String, Vec<u8>)| {
            path.contains(text) || String::from_utf8_lossy(content).contains(text)
        };
        self.files().into_iter().filter(holds).map(|(path, _)| path).collect()
    }
}

/// By the path below the top folder.
pub fn unpack(packed: &[u8]) -> Files {
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(packed));
    let file = |mut entry: tar::Entry<_>| {
        let (path, mut content) = (entry.path().unwrap().components().skip(1).collect::<PathBuf>(), Vec::new());
        entry.read_to_end(&mut content).unwrap();
        (path.display().to_string(), content)
    };
    archive.entries().unwrap().map(|entry| file(entry.unwrap())).collect()
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let names = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// The tests may run under nohup, where a command correctly keeps ignoring SIGHUP.
pub fn spawn_for_signals(command: &mut Command) -> Child {
    let reset_sighup = || {
        // SAFETY: setting a signal's disposition has no preconditions.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_DFL) };
        Ok(())
    };
    // SAFETY: `signal` is async-signal-safe.
    unsafe { command.pre_exec(reset_sighup) }.spawn().unwrap()
}

pub fn signal(child: &Child, signal: i32) {
    // SAFETY: the child has not been waited for, so the ID is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never came about");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// An answer without what says where and when it was read.
pub fn placeless(mut answer: Value, address: &str) -> Value {
    for field in ["source", "time"] {
        answer["cluster"][field].take();
    }
    serde_json::from_str(&answer.to_string().replace(address, "")).unwrap()
}

/// An answer without its sentences and names: its numbers, flags, IDs and verdicts.
pub fn diagnosis(answer: &Value) -> Value {
    const WORDS: [&str; 9] = ["id", "verdict", "certainty", "resource", "severity", "cause", "pattern", "state", "by"];
    match answer {
        Value::Array(items) => items.iter().map(diagnosis).collect(),
        Value::Object(members) => {
            let is_kept = |name: &str, value: &Value| {
                value.as_str().is_none_or(|text| WORDS.contains(&name) && !text.contains(':'))
            };
            let kept = members.iter().filter(|(name, value)| is_kept(name, value) && *name != "set");
            kept.map(|(name, value)| (name.clone(), if value.is_string() { value.clone() } else { diagnosis(value) }))
                .collect()
        }
        Value::String(_) => Value::Null,
        other => other.clone(),
    }
}
