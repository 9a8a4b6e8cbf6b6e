//! Real recordings with a few values changed. Random bytes would never get past JSON to the scheduler's model.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{LazyLock, Mutex};

use serde_json::Value;
use yarn_commands::{yarn_capacity, yarn_fit, yarn_why};

use crate::flags;

const ODD_VALUES: [&str; 16] = [
    "0",
    "-1",
    "1",
    "2147483647",
    "-2147483648",
    "9223372036854775807",
    "-9223372036854775808",
    "1e300",
    "1e-30",
    "null",
    "true",
    "\"\"",
    "\"NaN\"",
    "\"root\"",
    "\"a.\\u001b.é\"",
    "\"ACCEPTED\"",
];

/// `fuzz/run` unpacks them.
static RECORDINGS: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let text = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/recordings.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
});
static SERVED: Mutex<Value> = Mutex::new(Value::Null);
static ADDRESS: LazyLock<String> = LazyLock::new(serve);

/// Two bytes choose the recording. Each further four choose a reply or file, a value in it, and its replacement.
pub fn run_commands(input: &[u8]) {
    let Some((choice, edits)) = input.split_first_chunk() else { return };
    let mut recording = RECORDINGS[usize::from(u16::from_le_bytes(*choice)) % RECORDINGS.len()].clone();
    for &[part, low, high, value] in edits.as_chunks().0 {
        let names = ["scheduler", "nodes", "unfinished-apps", "metrics", "conf", "labels", "scheduler-overview"];
        let text = match names.get(usize::from(part) % (names.len() + 1)) {
            Some(name) => recording["replies"].get_mut(name),
            None => recording["files"].as_object_mut().and_then(|files| files.values_mut().next()),
        };
        if let Some(Value::String(text)) = text {
            replace(text, u16::from_le_bytes([low, high]).into(), value.into());
        }
    }
    let conf = tempfile::tempdir().unwrap();
    for (name, text) in recording["files"].as_object().into_iter().flatten() {
        std::fs::write(conf.path().join(name), text.as_str().unwrap()).unwrap();
    }
    let job: Vec<_> = recording["args"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let job = if job.is_empty() { vec!["--mem=4g", "--count=20"] } else { job };
    let source = ["--rm", &ADDRESS, "--conf", conf.path().to_str().unwrap()];
    *SERVED.lock().unwrap() = recording["replies"].clone();
    yarn_fit(&flags(&[&job[..], &source].concat()));
    yarn_why(&flags(&[&["--all"][..], &source].concat()));
    yarn_capacity(&flags(&[&["--nodes"][..], &source].concat()));
}

/// Replaces one value with one of `ODD_VALUES`, or with another value from the same text.
fn replace(text: &mut String, which: usize, with: usize) {
    let (opening, closing) = if text.starts_with('<') { (">", &['<'][..]) } else { ("\":", &[',', '}'][..]) };
    let starts = text.match_indices(opening).map(|(at, _)| at + opening.len());
    let plain = starts.filter(|&start| !text[start..].starts_with(['{', '[', '<', '\n']));
    let values: Vec<_> = plain.filter_map(|start| Some(start..start + text[start..].find(closing)?)).collect();
    let Some(old) = which.checked_rem(values.len()) else { return };
    let other = || &text[values[(old + with) % values.len()].clone()];
    let new = if with < 192 { ODD_VALUES[with % ODD_VALUES.len()] } else { other() }.to_owned();
    text.replace_range(values[old].clone(), &new);
}

fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let name = match head.first().and_then(|line| line.split([' ', '?']).nth(1)?.rsplit('/').next()) {
                Some("apps") => "unfinished-apps",
                Some("get-node-labels") => "labels",
                other => other.unwrap_or_default(),
            };
            let reply = match SERVED.lock().unwrap()[name].as_str() {
                Some(body) => format!("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{body}"),
                None => "HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n".to_owned(),
            };
            let _ = stream.write_all(reply.as_bytes());
        }
    });
    address
}
