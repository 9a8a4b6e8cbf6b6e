//! The output of `yarn-fit`, on the screen and in a pipeline.

use std::io::Write;
use std::process::Stdio;

use tiny_http::{Header, Response};

use crate::support::replay::{Mock, body_for, recording, reply};
use crate::support::{Run, steady, yarn_fit};

fn demo(flags: &str) -> std::process::Command {
    yarn_fit(["--demo"].into_iter().chain(flags.split(' ')))
}

const SHOWN: [(&str, &str); 7] = [
    ("fits", "--mem 4g --count 5"),
    ("partial", "--queue etl --mem 8g --count 10"),
    ("waits", "--queue adhoc --mem 1500m"),
    ("refused", "--queue legacy --mem 200g"),
    ("preemption", "--mem 8g --count 16"),
    ("elastic", "--queue etl --mem 8g --count 14 --elastic"),
    ("nodes", "--queue ml --mem 32g --resource yarn.io/gpu=2 --count 4 --nodes"),
];

#[test]
fn screens() {
    for (name, flags) in SHOWN {
        insta::assert_snapshot!(name, demo(flags).env("COLUMNS", "80").done().stdout, flags);
    }
}

#[test]
fn json_keys() {
    insta::assert_snapshot!(steady(&format!("{:#}", demo(SHOWN[1].1).json())));
}

#[test]
fn every_screen_fits_its_terminal() {
    for width in [80, 100, 160] {
        for (_, flags) in SHOWN {
            let screen = demo(flags).env("COLUMNS", width.to_string()).done().stdout;
            assert!(screen.lines().all(|line| line.chars().count() <= width), "at {width}:\n{screen}");
        }
    }
}

#[test]
fn each_fix_passes_when_its_flags_are_added() {
    let mut tried = 0;
    for (_, flags) in SHOWN {
        for fix in demo(flags).json()["fixes"].as_array().unwrap().iter().filter(|fix| fix["by"] == "user") {
            let again =
                demo(flags).args(fix["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap())).json();
            assert_eq!(
                (&again["verdict"], &again["max_containers"]),
                (&"fits".into(), &fix["max_containers"]),
                "{flags} {fix}"
            );
            tried += 1;
        }
    }
    assert!(tried >= 8, "{tried}");
}

#[test]
fn fixes_are_the_smallest_that_pass() {
    let fixes = demo(SHOWN[1].1).json()["fixes"].take();
    assert_eq!(fixes[1]["args"], serde_json::json!(["--mem", "6g"]));
    assert_eq!(demo(SHOWN[1].1).args(["--mem", "7g"]).json()["verdict"], "partial");
    // The tenth container needs a limit of 1 + 9 x 8 = 73 GiB. Of 57.6 GiB, 1.2 gives 70 and 1.3 gives 75.
    let set = &fixes.as_array().unwrap().last().unwrap()["set"];
    assert_eq!(*set, serde_json::json!({"yarn.scheduler.capacity.root.teams.etl.user-limit-factor": "1.3"}));
}

#[test]
fn tsv_agrees_with_json() {
    let flags = SHOWN[1].1;
    let tsv = demo(flags).args(["-o", "tsv"]).done();
    let range = &demo(flags).json()["max_containers"];
    let row = format!(
        "partial\t10\t{}\t{}\t{}\troot.teams.etl\tuser.limit\tnever",
        range["expected"], range["low"], range["high"]
    );
    assert_eq!(tsv.stdout, format!("verdict\trequested\texpected\tlow\thigh\tqueue\tbinding\toutlook\n{row}\n"));
    let nodes = demo(SHOWN[6].1).args(["-o", "tsv"]).done().stdout;
    assert!(nodes.lines().count() == 10 && nodes.lines().all(|line| line.split('\t').count() == 12), "{nodes}");
}

#[test]
fn colour_only_where_asked_for() {
    let coloured = |command: &mut std::process::Command| command.done().stdout.contains('\x1b');
    assert!(!coloured(&mut demo("--mem 1g")));
    assert!(coloured(&mut demo("--mem 1g --color always")));
    assert!(coloured(demo("--mem 1g").env("CLICOLOR_FORCE", "1")));
    assert!(!coloured(demo("--mem 1g").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")));
    assert!(!coloured(&mut demo("--mem 1g --color always -o json")));
}

#[test]
fn quiet_and_a_closed_pipe_keep_the_status() {
    for (flags, status) in [(SHOWN[0].1, 0), (SHOWN[1].1, 1)] {
        let done = demo(flags).arg("--quiet").done();
        assert_eq!((done.status, done.stdout + &done.stderr), (status, String::new()));
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = demo(flags).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(status), Vec::new()));
    }
}

#[test]
fn a_small_size_without_a_unit_gets_a_warning() {
    let done = demo("--mem 8 -o json").done();
    assert_eq!(done.stderr, "warning: --mem 8 is 8 MB; did you mean 8g?\n");
    assert!(done.stdout.contains(r#""memory_mb": 1024"#));
}

#[test]
fn a_wrong_queue_name_gets_suggestions() {
    assert!(demo("--mem 1g --queue ETL").done().stdout.contains("no queue 'ETL'; did you mean root.teams.etl?"));
    assert!(
        demo("--mem 1g --queue teams")
            .done()
            .stdout
            .contains("choose root.teams.etl, root.teams.adhoc or root.teams.reports")
    );
    for (name, words) in [
        ("3.4.2-capacity-ambiguous_queue", "did you mean root.etl or root.teams.etl?"),
        (
            "3.4.2-fair-short_name_creates_another_queue",
            "root.etl does not exist; YARN would create it. Did you mean root.teams.etl?",
        ),
    ] {
        let recorded = recording(name);
        let screen = yarn_fit(&recorded.question.case.args).args(["--rm", &recorded.serve().address]).done().stdout;
        assert!(screen.contains(words), "{screen}");
    }
}

#[test]
fn an_old_release_gets_a_note_to_use_the_leaf_name() {
    let rm = recording("2.10.2-capacity-bare_call").serve();
    let report = yarn_fit(["--rm", &rm.address, "--mem", "1g", "--queue", "root.teams.etl"]).json();
    assert_eq!(report["notes"][0], "Submit to 'etl': this release rejects a full queue path.");
}

#[test]
fn the_calculator_can_be_overridden() {
    let recorded = recording("3.4.2-capacity-vcores_run_out_first");
    let rm = recorded.serve();
    let common = ["--rm", &rm.address, "--assume-allowed"];
    let ask = |flags: &[&str]| yarn_fit(&recorded.question.case.args).args(common).args(flags).json();
    let inferred = ask(&[]);
    let forced = ask(&["--calculator", "memory"]);
    assert_eq!((&inferred["cluster"]["calculator"], &inferred["container"]["vcores"]), (&"dominant".into(), &8.into()));
    assert_eq!((&forced["cluster"]["calculator"], &forced["container"]["vcores"]), (&"memory".into(), &1.into()));
    assert!(forced["max_containers"]["low"].as_u64() > inferred["max_containers"]["high"].as_u64());
}

#[test]
fn a_cluster_that_grows_is_never_too_small() {
    let recorded = recording("3.4.2-capacity-no_node_has_registered");
    let rm = recorded.serve();
    let ask = |flags: &[&str]| yarn_fit(&recorded.question.case.args).args(["--rm", &rm.address]).args(flags).json();
    assert_eq!(
        (ask(&[])["outlook"].take(), ask(&["--elastic"])["outlook"].take()),
        ("uncertain".into(), "grow".into())
    );
    let huge = demo("--queue etl --mem 8g --count 2000000000 --elastic").json();
    // 8 containers a node, of which the queue's 15% may go to one user.
    assert_eq!(huge["elastic"]["more_nodes"].as_u64().unwrap() / 10_000_000, 166);
}

#[test]
fn text_from_the_cluster_stays_text() {
    let mut recorded = recording("3.4.2-capacity-bare_call_on_the_stock_single_queue");
    let hostile = r"\u001b[2J\t\n\u009b\u202e";
    let nodes = recorded.replies["nodes"].replace("node-0001", hostile).replace("/default-rack", hostile);
    recorded.replies.insert("nodes".into(), nodes);
    let rm = recorded.serve();
    for format in ["table", "tsv", "json"] {
        let stdout = yarn_fit(["--rm", &rm.address, "--mem", "1g", "--nodes", "-o", format]).done().stdout;
        assert!(stdout.contains("[2J\\t\\n") && !stdout.contains(['\x1b', '\u{9b}', '\u{202e}']), "{stdout}");
    }
}

/// After `/info`, no reply is sent until every request has arrived, so asking one after another would time out.
#[test]
fn requests_are_parallel_and_gzipped() {
    let replies = recording("3.4.2-capacity-bare_call_on_the_stock_single_queue").replies;
    // The recording has no reply of its own for the user's applications.
    let requests = replies.len() + 1;
    let all_here = std::sync::Barrier::new(requests - 2);
    let rm = Mock::start(move |request| {
        // Which applications to ask for depends on how many `/metrics` counts.
        if !["/info", "/metrics"].iter().any(|path| request.url().contains(path)) {
            all_here.wait();
        }
        assert!(
            request
                .headers
                .iter()
                .any(|header| header.field.equiv("Accept-Encoding") && header.value.as_str().contains("gzip"))
        );
        let mut compressed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        compressed.write_all(body_for(&replies, request.url()).unwrap().as_bytes()).unwrap();
        reply(
            request,
            Response::from_data(compressed.finish().unwrap())
                .with_header(Header::from_bytes("Content-Encoding", "gzip").unwrap()),
        );
    });
    let done = yarn_fit(["--rm", &rm.address, "--mem", "1g", "-v"]).done();
    assert_eq!((done.status, done.stderr.matches(": 200, ").count()), (0, requests), "{}", done.stderr);
}
