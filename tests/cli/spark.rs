//! `yarn-fit -- spark-submit ...`. The recording comes from `tests/live/spark.rs`.

use serde_json::{Value, json};

use crate::support::replay::{Recorded, recording, unpacked};
use crate::support::spark::Line;
use crate::support::{Run, yarn_fit};

fn line(words: &str) -> Line {
    Line { spark: "3.5.6".into(), words: words.split(' ').map(str::to_owned).collect(), ..Line::default() }
}

fn on_demo(line: &Line) -> Value {
    let done = line.ask(&["--demo", "-o", "json"]);
    serde_json::from_str(&done.stdout).expect(&done.stderr)
}

#[test]
fn the_prediction_matches_what_real_spark_requested_and_got() {
    let rows = unpacked("spark");
    assert!(rows.len() >= 12);
    for row in rows {
        let recorded: Recorded<Line> = serde_json::from_str(row).unwrap();
        let rm = recorded.serve();
        let line = &recorded.question;
        line.judge(&line.ask(&["--rm", &rm.address, "-o", "json"]), &line.truth);
    }
}

#[test]
fn each_fix_makes_the_job_fit() {
    let dynamic = "-c spark.dynamicAllocation.enabled=true -c spark.dynamicAllocation.minExecutors=11";
    for (options, offered) in [
        ("--queue etl --executor-memory 8g --num-executors 10", "--executor-memory"),
        ("--queue etl --executor-memory 8g --num-executors 10", "--queue"),
        ("--queue etl --executor-memory 2g -c spark.executor.memoryOverhead=6g --num-executors 10", "--conf"),
        (&format!("--queue etl --executor-memory 8g --num-executors 10 {dynamic}"), "--num-executors"),
    ] {
        let report = on_demo(&line(&format!("{options} job.py")));
        let fixes: Vec<_> = report["fixes"].as_array().unwrap().iter().filter(|fix| fix["by"] == "user").collect();
        assert!(fixes.iter().any(|fix| fix["args"][0] == offered), "{report:#}");
        for fix in fixes {
            let args: Vec<_> = fix["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
            let after = on_demo(&line(&format!("{options} {} job.py", args.join(" "))));
            assert_eq!(
                (&after["verdict"], &after["max_containers"]),
                (&json!("fits"), &fix["max_containers"]),
                "{fix}"
            );
        }
    }
}

#[test]
fn the_release_decides_which_settings_count() {
    let words = "-c spark.memory.offHeap.enabled=true -c spark.memory.offHeap.size=1g \
                 -c spark.executor.memoryOverheadFactor=0.5 -c spark.executor.minMemoryOverhead=600 job.py";
    for (release, mb) in [("2.4.8", 1408), ("3.2.0", 2432), ("3.3.0", 2560), ("4.0.0", 2648), ("unknown", 2648)] {
        let report = on_demo(&Line { spark: release.into(), ..line(words) });
        assert_eq!(report["spark"]["executor"]["memory_mb"], mb, "{release}");
        assert_eq!(report["assumptions"].to_string().contains("spark-release"), release == "unknown");
    }
}

#[test]
fn dynamic_allocation_is_predicted_for_its_initial_executors() {
    let line = line("-c spark.dynamicAllocation.enabled=true -c spark.dynamicAllocation.maxExecutors=900 job.py");
    let report = on_demo(&line);
    assert_eq!((&report["verdict"], &report["requested"]), (&json!("fits"), &json!(1)));
    assert_eq!((&report["spark"]["initial_executors"], &report["spark"]["max_executors"]), (&json!(0), &json!(900)));
    assert_eq!(["5", "900", "901"].map(|min| line.ask(&["--demo", "--min", min]).status), [0, 1, 2]);
}

#[test]
fn spark_is_found_by_the_path_and_never_run() {
    use std::os::unix::fs::PermissionsExt;
    let home = tempfile::tempdir().unwrap();
    let files = [
        ("bin/spark-submit", "#!/bin/sh\n: > \"$0.ran\"\n"),
        ("jars/spark-core_2.12-3.5.6.jar", ""),
        ("conf/spark-defaults.conf", "spark.executor.instances 3\r\n"),
    ];
    for (name, text) in files {
        let path = home.path().join(name);
        std::fs::create_dir(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    let words = ["--demo", "--", "spark-submit", "job.py", "--num-executors", "9"];
    let screen = yarn_fit(words).env("PATH", home.path().join("bin")).done().stdout;
    for part in ["The job asks for 3 executors", "does not read --num-executors after job.py", "No master is set"] {
        assert!(screen.contains(part), "{screen}");
    }
    assert!(!home.path().join("bin/spark-submit.ran").exists());
    assert!(yarn_fit(words).done().stdout.contains("Spark was not found"));
}

fn ask_demo(words: &str) -> std::process::Command {
    let mut command = yarn_fit(["--demo", "-o", "json", "--"]);
    command.args(words.split(' '));
    command
}

fn answer_of(command: &mut std::process::Command) -> Value {
    let done = command.done();
    serde_json::from_str(&done.stdout).expect(&done.stderr)
}

#[test]
fn a_line_as_scripts_have_it_gives_the_plain_lines_answer() {
    let options = "--queue etl --executor-memory 6g --num-executors 4";
    let plain = answer_of(&mut ask_demo(&format!("spark-submit {options} job.py")));
    for words in [
        format!("pyspark {options}"),
        format!("spark-shell -i setup.scala {options}"),
        format!("spark-sql -S -e --queue --hiveconf a=b {options} --database sales"),
        format!("nohup /usr/bin/time -v spark3-submit {options} job.py"),
        format!("env A=1 B= spark-submit {options} job.py"),
        "SPARK_EXECUTOR_MEMORY=6g spark-submit --queue etl --num-executors 4 job.py".to_owned(),
    ] {
        let report = answer_of(&mut ask_demo(&words));
        for key in ["container", "queue", "requested", "max_containers"] {
            assert_eq!(report[key], plain[key], "{words}");
        }
    }
    assert_eq!(answer_of(&mut ask_demo("HADOOP_USER_NAME=bob spark-submit job.py"))["user"], "bob");
}

#[test]
fn a_line_that_spark_would_misread_names_the_cause() {
    for (words, cause) in [
        ("spark-submit \u{2013}executor-memory 6g job.py", "typographic dash"),
        ("spark-submit -\u{2013}executor-memory 6g job.py", "typographic dash"),
        ("pyspark \u{2014}executor-memory 6g", "typographic dash"),
        ("spark-submit --conf \u{201c}spark.executor.memory=6g\u{201d} job.py", "typographic quote"),
        ("spark-submit --queue \u{2018}etl\u{2019} job.py", "typographic quote"),
        ("spark-submit --queue\u{a0}etl job.py", "non-breaking"),
        ("spark-shell --deploy-mode cluster", "--deploy-mode client"),
        ("pyspark job.py", "spark-submit"),
        ("env -i spark-submit job.py", "-i of env"),
    ] {
        let done = ask_demo(words).done();
        assert!(done.status == 2 && done.stderr.contains(cause), "{words}: {}", done.stderr);
    }
}

#[test]
fn a_cloudera_parcel_and_emrs_overhead_factor_are_read() {
    let parcel = tempfile::tempdir().unwrap();
    let defaults = "spark.executor.memory 4743M\nspark.yarn.executor.memoryOverheadFactor 0.1875\n";
    for (name, text) in [
        ("bin/spark-submit", ""),
        ("jars/spark-core_2.11-2.4.8.7.1.9.14-2.jar", ""),
        ("lib/spark/conf/spark-defaults.conf", defaults),
    ] {
        let path = parcel.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let report = answer_of(ask_demo("spark-submit job.py").env("PATH", parcel.path().join("bin")));
    assert_eq!(report["spark"]["executor"]["memory_mb"], 5632);
}

#[test]
fn a_full_queue_path_is_refused_where_the_release_takes_only_names() {
    let rm = recording("2.10.2-capacity-bare_call").serve();
    let ask = |queue: &str| line(&format!("--queue {queue} job.py")).ask(&["--rm", &rm.address, "--assume-allowed"]);
    assert_eq!(ask("etl").status, 0);
    let refused = ask("root.teams.etl");
    assert!(refused.status == 1 && refused.stdout.contains("write it as 'etl'"), "{}", refused.stdout);
}

#[test]
fn an_invalid_command_gets_an_error_with_the_cause() {
    for (words, cause) in [
        ("--master local[2] job.py", "would not run on YARN"),
        ("--master yarn-cluster job.py", "--deploy-mode"),
        ("--queue etl", "no application file"),
        ("--queue", "has no value"),
        ("--num-executor 2 job.py", "did you mean --num-executors?"),
        ("--executor-memory 1.5g job.py", "1536m"),
        ("--executor-memory 99999999999p job.py", "--executor-memory"),
        ("--executor-memory 2048 job.py", "give a unit"),
        ("--conf spark.x job.py", "NAME=VALUE"),
        ("-c spark.yarn.queue=${env:Q} job.py", "only Spark can expand"),
        ("-c spark.task.cpus=2 job.py", "--executor-cores 2"),
        ("--properties-file missing job.py", "cannot read Spark's missing"),
        ("-c spark.yarn.executor.resource.yarn.io/gpu=1 job.py", "spark.executor.resource.gpu.amount"),
        ("-c spark.yarn.executor.resource.yarn.io/gpu.amount=1 job.py", "spark.executor.resource.gpu.amount"),
        ("-c spark.yarn.executor.resource.memory.amount=4 job.py", "Spark's own options"),
        ("-c spark.yarn.am.resource.disks=1 job.py", "disks.amount"),
        ("--driver-memory 1.5g job.py", "one letter"),
        ("--driver-memory 4gb job.py", "one letter"),
        ("--driver-memory 4096 job.py", "one letter"),
        ("--proxy-user bob --principal carol job.py", "one of the two"),
        ("--load-spark-defaults job.py", "Spark 3.5 has no option"),
        ("-c spark.executor.extraJavaOptions=-Xmx8g job.py", "remove -Xmx"),
        ("-c spark.executor.extraJavaOptions=-Xms8g job.py", "the JVM would not start"),
        ("--kill x", "submits nothing"),
    ] {
        let done = line(words).ask(&["--demo"]);
        assert!(done.status == 2 && done.stderr.contains(cause), "{words}: {}", done.stderr);
    }
    assert!(line("job.py").ask(&["--demo", "--mem", "1g"]).stderr.contains("cannot be used with"));
    assert!(yarn_fit(["--demo", "--", "ls"]).done().stderr.contains("must start with spark-submit"));
}

#[test]
fn less_obvious_settings_change_the_answer() {
    let job = "--queue root.default --executor-memory 8g --num-executors 10";
    let with = |more: &str| on_demo(&line(&format!("{job} {more}")));
    assert_eq!(with("job.jar")["verdict"], "fits");
    let python = with("-c spark.yarn.isPython=true -c spark.executor.pyspark.memory=8g job.jar");
    assert_eq!(python["spark"]["executor"]["memory_mb"], 17203);
    let excluding = with("-c spark.yarn.exclude.nodes=node-0003.example.com,node-0006.example.com job.jar");
    assert!(excluding["verdict"] == "partial" && excluding["max_containers"]["high"] == 7, "{excluding:#}");
    let hosts: Vec<_> = (1..=6).map(|node| format!("node-000{node}.example.com")).collect();
    let on_one_node = with(&format!("-c spark.yarn.exclude.nodes={} job.jar", hosts[1..].join(",")));
    // Waiting cannot help, but the unhealthy node may come back.
    assert_eq!((&excluding["outlook"], &on_one_node["outlook"]), (&json!("wait"), &json!("uncertain")));
    let pinned = with("--queue etl -c spark.executor.extraJavaOptions=-Xms8g job.jar");
    assert!(pinned["verdict"] == "partial" && !pinned["fixes"].to_string().contains("--executor-memory"));
    let both = Line { spark: "2.4.8".into(), ..line("--master yarn-cluster --deploy-mode client job.py") };
    assert_eq!(both.ask(&["--demo"]).status, 2);
}

#[test]
fn the_environment_and_its_script_name_the_user_and_the_cluster() {
    let scripted =
        |text: &str| Line { spark_files: [("spark-conf/spark-env.sh".into(), text.into())].into(), ..line("job.py") };
    assert_eq!(on_demo(&scripted("export HADOOP_USER_NAME=bob\n"))["user"], "bob");
    assert_eq!(
        on_demo(&Line { env: [("HADOOP_PROXY_USER".into(), "carol".into())].into(), ..line("job.py") })["user"],
        "carol"
    );
    assert!(on_demo(&scripted(". /etc/site.sh\n"))["assumptions"].to_string().contains("spark-env"));
    let by_keytab = on_demo(&line("--principal carol@X --keytab k job.py"));
    assert!(by_keytab["user"] == "carol" && by_keytab["assumptions"].to_string().contains("spark-principal"));

    let rm = recording("3.4.2-capacity-bare_call").serve();
    let elsewhere =
        Line { env: [("YARN_RM".into(), rm.address.clone())].into(), ..scripted("HADOOP_CONF_DIR=/opt/other\n") };
    assert!(elsewhere.ask(&["-o", "json"]).stdout.contains("add --conf /opt/other"));
}
