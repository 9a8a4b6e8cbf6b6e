//! No command prints a secret from the text that it quotes.

use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::schedlog::logs::{log, piped};
use crate::support::bundles::{collect, placeless};
use crate::support::failures::{failure, failures};
use crate::support::replay::stuck_recordings;
use crate::support::{Run, by_name, yarn_exit};

const FORMATS: [&str; 3] = ["table", "json", "tsv"];

/// Returns the command's standard output and standard error, in every format.
fn printed(command: impl Fn() -> Command) -> String {
    let outputs = FORMATS.map(|format| command().args(["-o", format]).done());
    outputs.into_iter().map(|done| done.stdout + &done.stderr).collect()
}

fn explain(text: &str, flags: &[&str]) -> Command {
    let mut file = tempfile::tempfile().unwrap();
    std::io::Write::write_all(&mut file, text.as_bytes()).unwrap();
    std::io::Seek::rewind(&mut file).unwrap();
    let mut command = yarn_exit(flags);
    command.arg("-").stdin(file);
    command
}

fn traceback(message: &str) -> String {
    format!("Traceback (most recent call last):\n  File \"job.py\", line 9, in <module>\nValueError: {message}\n")
}

#[test]
fn a_quoted_password_is_redacted_without_show_secrets() {
    let text = traceback("no driver for jdbc:postgresql://db/x?user=etl&password=Madeup2026");
    let hidden = printed(|| explain(&text, &[]));
    assert!(!hidden.contains("Madeup2026"), "{hidden}");
    for format in FORMATS {
        let quoted = |flags: &[&str]| explain(&text, flags).args(["-o", format]).done().stdout;
        assert!(quoted(&[]).contains("user=etl&password=[redacted]"), "{format}");
        assert!(quoted(&["--show-secrets"]).contains("user=etl&password=Madeup2026"), "{format}");
    }
}

#[test]
fn a_quoted_secret_is_redacted_if_its_name_is_on_another_line() {
    let text = "export DB_PASSWORD=Madeup2026\n".to_owned() + &traceback("invalid literal for int(): 'Madeup2026'");
    let output = printed(|| explain(&text, &[]));
    assert!(output.contains("int(): '[redacted]'") && !output.contains("Madeup2026"), "{output}");
}

#[test]
fn a_quoted_secret_is_redacted_if_its_name_is_in_a_part_of_a_large_log_that_is_not_kept() {
    let rows = |megabytes: usize| "loaded another hundred rows\n".repeat(megabytes * 37_500);
    for (megabytes, original) in [(2, "mysql -u etl -pMadeup2026 sales"), (35, "export DB_PASSWORD=Madeup2026")] {
        let end = traceback("invalid literal for int(): 'Madeup2026'");
        let output = explain(&format!("{}{original}\n{}{end}", rows(megabytes), rows(1)), &[]).done().stdout;
        assert!(output.contains("int(): '[redacted]'") && !output.contains("Madeup2026"), "{output}");
    }
}

#[test]
fn a_flood_of_tokens_does_not_keep_a_password_from_being_remembered() {
    let line = |number| format!("request token=Tk{number:06}aB9xQ7mZ2pL5vN8cR4wY6hJ3kD1fG0sT took its usual time\n");
    let tokens: String = (0..32_000).map(line).collect();
    let rows = "loaded another hundred rows\n".repeat(4000);
    let end = traceback("invalid literal for int(): 'Madeup2026'");
    let output = explain(&format!("{tokens}export DB_PASSWORD=Madeup2026\n{rows}{end}"), &[]).done().stdout;
    assert!(output.contains("int(): '[redacted]'") && !output.contains("Madeup2026"), "{output}");
}

#[test]
fn a_quoted_secret_is_redacted_if_its_name_is_in_the_log_of_an_earlier_attempt() {
    let log = |attempt: u8, content: &str| {
        format!("Container: container_1_0001_0{attempt}_000001 on w1_8041\nLogType:stderr\nLogContents:\n{content}\n")
    };
    let text = log(1, "export DB_PASSWORD=Madeup2026") + &log(2, &traceback("invalid literal for int(): 'Madeup2026'"));
    let output = printed(|| explain(&text, &[]));
    assert!(output.contains("int(): '[redacted]'") && !output.contains("Madeup2026"), "{output}");
}

#[test]
fn a_quote_that_starts_in_mid_line_never_starts_between_a_name_and_its_secret() {
    for padding in 110..145 {
        let text = format!("{} run --password sunshine {} Java heap space\n", "a ".repeat(100), "z".repeat(padding));
        let answer = explain(&text, &[]).done().stdout;
        assert!(answer.contains("Java heap space") && !answer.contains("shine"), "{answer}");
    }
}

#[test]
fn a_bundle_contains_no_secret_even_with_show_secrets() {
    let mut recorded = failure("quick-history/script-raises");
    recorded.edit(["/apps/", &recorded.args[0].clone()], |body| {
        body.replace("\"diagnostics\":\"", "\"diagnostics\":\"password=Madeup2026 ")
    });
    let served = recorded.serve();
    let bundle = collect(&[
        "app",
        &recorded.args[0],
        "--rm",
        &served.rm,
        "-u",
        "yarn",
        "--show-secrets",
        "--dump-interval",
        "1ms",
    ]);
    assert_eq!(bundle.holding("Madeup2026"), [""; 0]);
    assert!(!bundle.holding("password=[redacted]").is_empty());
}

#[test]
fn redaction_changes_no_answer_about_a_recorded_failure_and_no_entry_of_the_catalogue() {
    for recorded in failures() {
        let served = recorded.serve();
        let answer = |flags: &[&str]| placeless(served.ask(yarn_exit(&recorded.args).args(flags)).json(), &served.rm);
        assert_eq!(answer(&[]), answer(&["--show-secrets"]), "{}", recorded.name);
    }
    let catalogue = |flags: &[&str]| yarn_exit(["--explain", "all", "-o", "tsv"]).args(flags).done().stdout;
    assert_eq!(catalogue(&[]), catalogue(&["--show-secrets"]));
}

#[test]
fn a_job_named_as_a_formula_is_text_in_tsv() {
    let mut recorded = stuck_recordings("3.4.2").next().unwrap();
    recorded.edit_app(|app| app["name"] = "=HYPERLINK(A1)".into());
    let rm = recorded.serve();
    let table = by_name("why", [&recorded.question.app, "--rm", &rm.address, "-o", "tsv"]).done().stdout;
    assert!(table.lines().nth(1).unwrap().contains("\t\\=HYPERLINK(A1)\t"), "{table}");
}

/// Returns each command's output with `planted` in a job's name, diagnostics, a node's report, a log and an argument.
fn outputs_with(planted: &str, flags: &[&str]) -> Vec<(&'static str, String)> {
    let in_json = serde_json::to_string(planted).unwrap();
    let in_json = &in_json[1..in_json.len() - 1];
    let mut stuck = stuck_recordings("3.4.2").next().unwrap();
    stuck.edit_app(|app| {
        app["name"] = planted.into();
        app["diagnostics"] = planted.into();
    });
    stuck.edit("nodes", |body| {
        body["nodes"]["node"][0]["state"] = "UNHEALTHY".into();
        body["nodes"]["node"][0]["healthReport"] = planted.into();
    });
    let rm = stuck.serve();
    let mut failed = failure("quick-history/script-raises");
    let id = failed.args[0].clone();
    failed.edit(["/apps/", &id], |body| body.replace("\"name\":\"", &format!("\"name\":\"{in_json} ")));
    let served = failed.serve();
    let rm_log = log("3.4.2-real-nodes").replace("with details: ", &format!("with details: {planted} "));

    let run = |name: &str, args: &[&str]| printed(|| by_name(name, args.iter().chain(flags)));
    let bundle = collect(&["cluster", "--rm", &rm.address]);
    let stored: String = bundle.files().into_values().map(|file| String::from_utf8(file).unwrap()).collect();
    vec![
        ("yarn-why", run("why", &[&stuck.question.app, "--rm", &rm.address])),
        ("yarn-capacity", run("capacity", &["--nodes", "--rm", &rm.address])),
        ("yarn-fit", run("fit", &["--nodes", "--mem", "1g", "--rm", &rm.address])),
        ("yarn-exit", run("exit", &[&id, "-u", "yarn", "--rm", &served.rm])),
        ("yarn-exit on text", printed(|| explain(&traceback(planted), flags))),
        ("yarn-attempts", run("attempts", &[&id, "-u", "yarn", "--rm", &served.rm])),
        ("yarn-schedlog", printed(|| piped(&rm_log, &[&["--node", "127.0.0.13"], flags].concat()))),
        ("an error", yarn_exit([planted]).args(flags).done().stderr),
        ("yarn-collect", bundle.done.stdout + &stored),
    ]
}

#[test]
fn every_command_quotes_the_text_in_which_a_secret_is_planted() {
    for (command, output) in outputs_with("password=Madeup2026", &["--show-secrets"]) {
        assert_eq!(output.contains("Madeup2026"), command != "yarn-collect", "{command}: {output}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(8088), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn a_planted_secret_is_in_no_output(
        name in "(db[._]|--|)(password|PASSWD|Pwd|secret|apiKey|access\\.key)",
        name_quote in "[\"']?",
        separator in prop::sample::select(&["=", " = ", ": ", " -> ", ", ", " ", "%3D"][..]),
        value_quote in "[\"']?",
        secret in "[A-Z][g-z]{5}[0-9]{4}",
    ) {
        let planted = format!("load {name_quote}{name}{name_quote}{separator}{value_quote}{secret}{value_quote} now");
        for (command, output) in outputs_with(&planted, &[]) {
            prop_assert!(!output.contains(&secret), "{} printed {}", command, planted);
        }
    }
}
