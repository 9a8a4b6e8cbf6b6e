//! `yarn-exit` on exit codes, and on text as people save and paste it.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::failures::failure;
use crate::support::{Done, Run, yarn_exit};

const AIRFLOW: &str = "[2026-12-25, 17:25:23 UTC] {spark_submit.py:495} INFO - ";

fn run_on(bytes: &[u8], output: &str) -> Done {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    std::io::Seek::rewind(&mut file).unwrap();
    yarn_exit(["-", "-o", output]).stdin(file).done()
}

fn explained(bytes: impl AsRef<[u8]>) -> Value {
    let done = run_on(bytes.as_ref(), "json");
    serde_json::from_str::<Value>(&done.stdout).expect(&done.stderr)["results"][0].take()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn xz(mut bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    lzma_rs::xz_compress(&mut bytes, &mut packed).unwrap();
    packed
}

fn html(text: &str) -> String {
    text.replace('&', "&amp;").replace('\'', "&#39;").replace('"', "&quot;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Returns the name and the content of each sample. The name starts with the expected cause.
fn texts() -> Vec<(String, String)> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/texts")).unwrap().map(Result::unwrap);
    let text = |file: std::fs::DirEntry| {
        (file.file_name().into_string().unwrap(), std::fs::read_to_string(file.path()).unwrap())
    };
    files.map(text).collect()
}

/// Returns a recorded container log, with the header and footer of the NodeManager's reply.
fn log(case: &str, end: &str) -> String {
    let is_wanted = |url: &String| url.contains("/ws/v1/node/containerlogs/") && url.ends_with(end);
    failure(case).responses.into_iter().find(|(url, reply)| is_wanted(url) && reply.status == 200).unwrap().1.body
}

#[test]
fn client_output_gives_its_cause_in_every_encoding() {
    assert!(texts().len() >= 4);
    for (name, text) in texts() {
        let utf16 = |order: fn(u16) -> [u8; 2], mark: &str| {
            mark.encode_utf16().chain(text.encode_utf16()).flat_map(order).collect::<Vec<_>>()
        };
        let by_line = |form: fn(&str) -> String| text.lines().map(form).collect::<String>().into_bytes();
        for (form, bytes) in [
            ("plain", text.clone().into_bytes()),
            ("gzip", gzipped(text.as_bytes())),
            ("UTF-16", utf16(u16::to_le_bytes, "\u{feff}")),
            ("UTF-16, big-endian", utf16(u16::to_be_bytes, "\u{feff}")),
            ("xz", xz(text.as_bytes())),
            ("Airflow", by_line(|line| format!("{AIRFLOW}{}\n", line.trim()))),
            ("Livy", by_line(|line| format!("26/12/25 17:25:23 INFO LineBufferedStream: {line}\n"))),
            (
                "any relay",
                by_line(|line| format!("2026-12-25 17:25:23,{:03} WARN a.Pipe - {line}\n", line.len() % 999)),
            ),
            ("HTML", html(&text).into_bytes()),
            ("Gson", json!(text).to_string().replace('\'', "\\u0027").replace('=', "\\u003d").into_bytes()),
            ("CRLF", by_line(|line| format!("{line}\r\n"))),
            ("one line", by_line(|line| format!("{line} "))),
            ("mail", by_line(|line| format!("> > {line}\n"))),
            ("colour", by_line(|line| format!("\x1b[31m{}\x1b[0m\n", line.replacen(' ', "\x1b[1m ", 3)))),
            ("JSON", json!({"message": text}).to_string().into_bytes()),
            ("binary around it", [b"\xff\x00\xc3\x28\x80\n", text.as_bytes(), b"\n\xf0\x00"].concat()),
        ] {
            let cause = explained(bytes)["cause"].take();
            let expected = name.split("--").next().unwrap();
            let accepted =
                if name.contains("--without-cause") { ["unknown", "app.exit-nonzero"] } else { [expected; 2] };
            assert!(accepted.iter().any(|id| cause == *id), "{name} as {form}: {cause}");
        }
    }
}

#[test]
fn a_large_log_gives_the_same_cause_and_the_right_line() {
    let noise = log("f49", "000002/stderr");
    let traceback = log("f49", "000001/stdout");
    let before = noise.repeat(3_000_000 / noise.len());
    let small = explained(format!("{noise}{traceback}{noise}"));
    let large = explained(format!("{before}{traceback}{before}"));
    assert_eq!(
        (&large["cause"], &large["evidence"][0]["text"]),
        (&json!("python.exception"), &small["evidence"][0]["text"])
    );
    let line = before.lines().count() + traceback.lines().position(|line| line.starts_with("KeyError")).unwrap() + 1;
    assert_eq!((&large["evidence"][0]["line"], &large["fields"]["node"]), (&json!(line), &json!("127.0.0.11")));
}

#[test]
fn a_large_log_gives_the_same_cause_and_line_with_a_prefix_or_entities() {
    let noise = log("f49", "000002/stderr");
    let before = noise.repeat(600_000 / noise.len());
    let text = format!("{before}{}{before}", log("f49", "000001/stdout"));
    let prefix = "/a/long/path".repeat(20);
    let prefixed: String =
        text.lines().zip(1..).map(|(line, number)| format!("{prefix}:{number}:INFO {line}\n")).collect();
    let key_facts = |text: &str| {
        let result = explained(text);
        json!([result["cause"], result["evidence"][0]["line"], result["fields"]["node"]])
    };
    assert_eq!(key_facts(&text)[0], "python.exception");
    assert_eq!(key_facts(&prefixed), key_facts(&text));
    assert_eq!(key_facts(&html(&text)), key_facts(&text));
}

#[test]
fn compressed_data_in_the_middle_is_a_gap() {
    let text = log("f49", "000001/stdout") + &log("f49", "000001/stderr");
    let result = explained([text.as_bytes(), &gzipped(b"the rest")].concat());
    assert_eq!((&result["cause"], &result["certainty"]), (&json!("python.exception"), &json!("likely")));
    assert!(result["gaps"][0].as_str().unwrap().contains("gzip data in the middle"));
}

#[test]
fn an_error_that_a_job_survived_is_not_its_cause() {
    let killed = log("f31", "000001/stderr");
    let traceback = log("f49", "000001/stdout");
    let kill = killed.lines().find(|line| line.contains("ERROR") && line.contains("killed by YARN")).unwrap();
    let content = traceback.split_once("LogContents:\n").unwrap().1;
    let result = explained(format!("{kill}\n{content}"));
    assert_eq!(result["cause"], "python.exception");
    assert_eq!(result["other_causes"], json!(["memory.physical-limit"]));
    assert_eq!(result["survived"][0]["cause"], "memory.physical-limit");
    assert_eq!(
        explained(format!("{kill}\nINFO ApplicationMaster: Final app status: SUCCEEDED, exitCode: 0"))["cause"],
        "none"
    );
}

#[test]
fn a_second_attempt_that_finds_the_output_of_the_first_is_not_the_cause() {
    let second = log("f51", "000001/stdout").replace("0014_01_", "0013_02_");
    let result = explained(log("f49", "000001/stdout") + &second);
    assert_eq!(
        (&result["cause"], &result["other_causes"]),
        (&json!("python.exception"), &json!(["hdfs.output-exists"]))
    );
    assert_eq!(explained(second)["cause"], "hdfs.output-exists");
}

/// The launcher does not run in the lab, so these follow its documented formats around a recorded failure.
#[test]
fn both_formats_of_openpais_launcher() {
    let failure = failure("f67");
    let app = failure
        .responses
        .iter()
        .find(|(url, _)| url.ends_with(&format!("/cluster/apps/{}", failure.args[0])))
        .unwrap()
        .1;
    let diagnostics =
        serde_json::from_str::<Value>(&app.body).unwrap()["app"]["diagnostics"].as_str().unwrap().to_owned();
    let inner = diagnostics.split_once("Diagnostics: ").unwrap().1.replacen(
        "Exit code: 134\n",
        "Exit code: 134\nException message: gone\nShell output: bye\n",
        1,
    );
    let status = json!({"taskIndex": 2, "taskRoleName": "train", "containerHost": "gpu4", "containerExitCode": 134,
        "taskRetryPolicyState": {"retriedCount": 1, "transientNormalRetriedCount": 2, "unKnownRetriedCount": 1}});
    let rule = "_".repeat(200);
    let text = format!(
        "[ExitStatus]: LAUNCHER_EXIT_STATUS_UNDEFINED\n[ExitCode]: 177\n[ExitDiagnostics]:\nundefined\n[ExitType]: UNKNOWN\n{rule}\n\
         [ExitCustomizedDiagnostics]:\n<Raw>[ExitCode]: 134\n<Raw>[ExitDiagnostics]:\n{inner}\n{rule}\n[train]: [LastCompletedTask]: [TaskStatus]:\n{status:#}\n\
         ContainerLogHttpAddress: http://gpu4:8042/logs\nAppCacheNetworkPath: gpu4:/cache\nContainerLogNetworkPath: gpu4:/logs\n{rule}\n\
         [ApplicationCompletionReason]: [train]: FailedTaskCount 1 has reached MinFailedTaskCount 1.\n"
    );
    for text in [text.replace("<Raw>", ""), text] {
        let result = explained(text);
        assert_eq!(
            (&result["cause"], &result["exit_code"], &result["chain"][0]["layer"]),
            (&json!("crash.native"), &json!(134), &json!("launcher"))
        );
        insta::allow_duplicates!(insta::assert_snapshot!(
            "launcher_fields",
            format!("{:#}", result["fields"]["launcher"])
        ));
    }

    let newer = |code: i32, inner: &str| {
        let diagnostics = json!({"applicationExitCode": code, "applicationExitDescription": "Container failed", "applicationExitDiagnostics": inner,
            "applicationExitType": "UNKNOWN", "applicationExitTriggerTaskRoleName": "train", "applicationExitTriggerTaskIndex": 2});
        explained(format!("<LAUNCHER_AM_DIAGNOSTICS_START>{diagnostics}<LAUNCHER_AM_DIAGNOSTICS_END>"))
    };
    let result = newer(255, &inner);
    let fields = &result["fields"]["launcher"];
    assert_eq!((&result["cause"], &result["exit_code"]), (&json!("crash.native"), &json!(134)));
    assert_eq!(
        (&fields["exit_code"], &fields["task_role"], &fields["task_index"]),
        (&json!(255), &json!("train"), &json!(2))
    );
    assert_eq!(
        [196, -7111, -8000].map(|code| newer(code, "")["cause"].take()),
        ["memory.os-kill", "node.lost", "unknown"]
    );
}

#[test]
fn an_exit_code_alone_is_certain_only_if_it_has_one_meaning() {
    for (code, cause, certainty) in [
        ("-104", "memory.physical-limit", "certain"),
        ("137", "memory.os-kill", "likely"),
        ("143", "killed.sigterm", "likely"),
        ("13", "spark.no-context", "likely"),
        ("0", "none", "certain"),
        ("1", "unknown", "likely"),
        ("-100", "unknown", "likely"),
        ("177", "unknown", "likely"),
    ] {
        let result = yarn_exit([code]).json()["results"][0].take();
        assert_eq!(
            (&result["cause"], &result["certainty"], result["exit_code"].to_string()),
            (&json!(cause), &json!(certainty), code.into())
        );
    }
    let others = yarn_exit(["-100"]).json()["results"][0]["other_causes"].to_string();
    assert!(
        ["node.lost", "node.decommissioned", "node.disks-unhealthy"].iter().all(|id| others.contains(id)),
        "{others}"
    );
}

#[test]
fn input_that_is_not_text_gets_a_clear_error() {
    for (bytes, words) in [
        (&b""[..], "is empty"),
        (b" \r\n\n", "is empty"),
        (b"\xfd7zXZ\0", "cannot read"),
        (b"\x1f\x8b\x08", "is not text"),
        (b"E\0r\0r\0o\0r\0", "UTF-16 without a byte order mark"),
        (b"PK\x03\x04\x14\0\0\0", "zip data"),
    ] {
        let done = run_on(bytes, "table");
        assert!(done.status == 2 && done.stderr.contains(words) && done.stdout.is_empty(), "{}", done.stderr);
    }
    let noise: Vec<_> =
        (0..900_000_u64).map(|number| (number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 29) as u8 | 1).collect();
    assert!(run_on(&noise, "json").stderr.contains("is not text"));
    for (given, words) in
        [("application_1_0001.log", "there is no file"), ("/", "is a directory"), ("what", "is not an application ID")]
    {
        let done = yarn_exit([given]).done();
        assert!(done.status == 2 && done.stderr.contains(words), "{}", done.stderr);
    }
}

#[test]
fn a_truncated_gzip_gives_what_was_read_and_says_so() {
    let packed = gzipped((log("f49", "000001/stdout") + &log("f49", "000001/stderr")).as_bytes());
    let result = explained(&packed[..packed.len() - 200]);
    assert_eq!((&result["cause"], &result["certainty"]), (&json!("python.exception"), &json!("likely")));
    assert!(result["gaps"][0].as_str().unwrap().contains("could not be read"));
}

#[test]
fn control_characters_in_a_log_do_not_reach_the_terminal() {
    let text = log("f49", "000001/stdout").replace("'apac'", "\x1b]0;title\x07\t\u{202e}");
    for output in ["table", "tsv", "json"] {
        let shown = run_on(text.as_bytes(), output).stdout;
        assert!(shown.contains("KeyError") && !shown.contains(['\x1b', '\x07', '\u{202e}']), "{shown}");
    }
}

#[test]
fn one_applications_success_does_not_hide_anothers_failure() {
    let success = "INFO ApplicationMaster: Final app status: SUCCEEDED, exitCode: 0\n";
    let later = log("f55", "000001/stdout").replace("45\n", success);
    assert_eq!(explained(&later)["cause"], "none");
    assert_eq!(explained(log("f49", "000001/stdout") + &later)["cause"], "python.exception");
    for text in [
        "application_1798200023682_0001 final status: SUCCEEDED\napplication_1798200023682_0005 final status: FAILED",
        "application_1798200023682_0001 final status: FAILED\napplication_1798200023682_0005 final status: SUCCEEDED",
        "Job job_1798200023682_0001 completed successfully\nContainer exited with a non-zero exit code 1",
    ] {
        assert_eq!(explained(text)["cause"], "unknown", "{text}");
    }
}

#[test]
fn a_retry_may_help_an_exception_that_reports_a_transient_problem() {
    let traceback = log("f49", "000001/stdout") + &log("f49", "000001/stderr");
    let transient =
        traceback.replace("KeyError: 'apac'", "urllib.error.HTTPError: HTTP Error 503: Service Unavailable");
    assert_eq!([traceback, transient].map(|text| explained(text)["retry"].take()), ["no", "maybe"]);
}

#[test]
fn a_message_after_a_traceback_is_quoted_as_the_other_possible_reason() {
    let answer = |last_line: &str| {
        let traceback = "Traceback (most recent call last):\n  File \"job.py\", line 9, in <module>\nKeyError: 'rates'";
        let heading = "Container: container_1_0001_01_000001 on w1_8041\nLogType:stderr\nLogContents:";
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("{heading}\n{traceback}\n{last_line}\n")).unwrap();
        yarn_exit([file.path().to_str().unwrap()]).json()["results"][0].take()
    };
    let result = answer("no input partitions were found for the day");
    assert_eq!(result["certainty"], "likely");
    assert_eq!(result["evidence"][1]["text"], "no input partitions were found for the day", "{result:#}");
    assert!(result["advice"].to_string().contains("has caught"));
    assert!(!answer("the wrapper ended with exit status 1")["advice"].to_string().contains("has caught"));
}
