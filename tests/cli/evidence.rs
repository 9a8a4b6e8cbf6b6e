//! What `yarn-fit` concludes from history, the scheduler's store and its file, and what it says it cannot confirm.

use serde_json::{Value, json};

use crate::support::bundles::collect;
use crate::support::replay::{Recorded, intercept, recording, recordings};
use crate::support::{Run, yarn_exit, yarn_fit};

fn ask(recorded: &Recorded, flags: &[&str]) -> Value {
    yarn_fit(&recorded.question.case.args).args(["--rm", &recorded.serve().address]).args(flags).json()
}

fn without_history(name: &str) -> Recorded {
    let mut recorded = recording(name);
    recorded.replies.remove("user-apps");
    recorded
}

#[test]
fn without_an_earlier_job_the_first_sentence_says_what_is_in_doubt() {
    let recorded = without_history("3.4.2-fair-earlier_job_was_admitted");
    let report = ask(&recorded, &[]);
    assert_eq!(report["verdict"], "maybe");
    assert_eq!(report["unconfirmed"], json!(["queue.placement-rejected", "queue.acl-denied"]));
    assert_eq!(report["max_containers"]["low"], 0);

    let screen = yarn_fit(&recorded.question.case.args).args(["--rm", &recorded.serve().address]).done().stdout;
    let lines: Vec<_> = screen.lines().collect();
    assert!(lines[0].starts_with("There is room for all 2 containers"), "{screen}");
    assert!(lines[0].contains("it is not confirmed that YARN will put the job there"), "{screen}");
    assert_eq!(lines[1], "To settle it  add --trial, or --conf DIR with fair-scheduler.xml, or --assume-allowed");

    let assumed = ask(&recorded, &["--assume-allowed"]);
    assert_eq!((&assumed["verdict"], &assumed["unconfirmed"]), (&json!("fits"), &json!([])));
}

#[test]
fn assuming_does_not_overrule_an_acl_that_is_shown() {
    let report = ask(&recording("3.4.2-capacity-earlier_job_was_in_another_queue"), &["--assume-allowed"]);
    assert_eq!(report["verdict"], "refused");
}

#[test]
fn a_wait_ends_with_0_when_only_doubts_are_left() {
    let recorded = without_history("3.4.2-fair-earlier_job_was_admitted");
    let rm = recorded.serve();
    let done = yarn_fit(&recorded.question.case.args).args(["--rm", &rm.address, "--wait", "1h", "-o", "json"]).done();
    let report: Value = serde_json::from_str(&done.stdout).unwrap();
    assert_eq!((done.status, &report["verdict"]), (0, &json!("maybe")));
    assert_eq!((&report["wait"]["ended"], &report["wait"]["looks"]), (&json!("unconfirmed"), &json!(1)));
}

#[test]
fn history_is_one_bounded_request_and_nothing_is_submitted() {
    let recorded = recording("3.4.2-capacity-earlier_job_was_admitted");
    let rm = recorded.serve();
    yarn_fit(&recorded.question.case.args).args(["--rm", &rm.address]).json();
    assert_eq!(rm.count("/apps?user=alice&limit="), 1);
    assert_eq!((rm.count("new-application"), rm.count("scheduler-conf")), (0, 0));
}

#[test]
fn a_bundle_keeps_the_history_and_the_store() {
    for name in ["3.4.2-fair-earlier_job_was_admitted", "3.4.2-capacity-store_shows_an_overriding_mapping"] {
        let recorded = recording(name);
        let bundle = collect(&["cluster", "--rm", &recorded.serve().address]);
        let report = yarn_fit(&recorded.question.case.args).args(["--from", &bundle.file]).json();
        assert_eq!((&report["verdict"], &report["queue"]), (&json!("fits"), &ask(&recorded, &[])["queue"]), "{name}");

        let anonymized = collect(&["cluster", "--anonymize", "--rm", &recorded.serve().address]);
        assert_eq!(anonymized.holding("alice"), [""; 0], "{name}");
    }
}

#[test]
fn a_trial_that_the_cluster_forbids_leaves_the_doubt() {
    let recorded = without_history("3.4.2-fair-earlier_job_was_admitted");
    let rm = recorded.serve_behind(|request| {
        if request.url().contains("new-application") { intercept(request, 403, &[], "") } else { Some(request) }
    });
    let report = yarn_fit(&recorded.question.case.args).args(["--rm", &rm.address, "--trial"]).json();
    assert_eq!((&report["verdict"], &report["trial"]), (&json!("maybe"), &Value::Null));
    assert!(report["notes"][0].as_str().unwrap().starts_with("The trial showed nothing"), "{report}");
    assert_eq!(yarn_fit(["--demo", "--mem", "1g", "--trial"]).done().status, 2);
}

#[test]
fn a_killed_trial_is_in_no_selection() {
    let nightly_status = |application_type: &str| {
        let mut recorded = recording("3.4.2-capacity-earlier_job_was_admitted");
        recorded.replies.insert("unfinished-apps".into(), recorded.replies["user-apps"].clone());
        recorded.edit("unfinished-apps", |body| {
            let app = &mut body["apps"]["app"][0];
            app["state"] = "KILLED".into();
            app["finalStatus"] = "KILLED".into();
            app["applicationType"] = application_type.into();
        });
        yarn_exit(["--rm", &recorded.serve().address, "--since", "100years", "--all", "--check"]).done().status
    };
    assert_eq!((nightly_status("YARN"), nightly_status("yarn-fit-trial")), (1, 0));
}

fn why_file_is_not_used(recorded: &Recorded) -> Option<String> {
    let report = ask(recorded, &["--conf", recorded.conf_dir().path().to_str().unwrap()]);
    let mut texts = report["assumptions"].as_array().unwrap().iter().map(|one| one["text"].as_str().unwrap());
    texts.find_map(|text| Some(text.split_once("It is out of date: ")?.1.to_owned()))
}

#[test]
fn a_file_that_differs_in_any_value_that_rest_shows_is_set_aside() {
    for (property, value, named) in [
        ("root.teams.etl.capacity", "74", "capacity of root.teams.etl"),
        ("root.teams.maximum-capacity", "90", "maximum-capacity of root.teams"),
        ("maximum-am-resource-percent", "0.3", "maximum-am-resource-percent of"),
        ("root.teams.etl.user-limit-factor", "2", "user-limit-factor of root.teams.etl"),
        ("root.teams.etl.minimum-user-limit-percent", "50", "minimum-user-limit-percent of root.teams.etl"),
        ("root.teams.etl.state", "STOPPED", "state of root.teams.etl"),
        ("root.teams.etl.acl_submit_applications", "bob", "the ACL of root.teams.etl"),
        ("root.teams.etl.maximum-allocation-mb", "4096", "the maximum allocation of root.teams.etl"),
        ("root.teams.etl.ordering-policy", "fair", "ordering-policy of root.teams.etl"),
        ("root.teams.etl.maximum-applications", "7", "maximum-applications of root.teams.etl"),
        ("root.teams.max-parallel-apps", "7", "max-parallel-apps of root.teams"),
        ("root.teams.etl.default-application-priority", "7", "default-application-priority of root.teams.etl"),
        ("root.teams.adhoc.user-settings.dave.weight", "0.5", "a user's weight of root.teams.adhoc"),
    ] {
        let mut recorded = recording("3.4.2-capacity-bare_call");
        let added =
            format!("<property><name>yarn.scheduler.capacity.{property}</name><value>{value}</value></property>");
        let file = recorded.files.get_mut("capacity-scheduler.xml").unwrap();
        *file = file.replace("</configuration>", &format!("{added}</configuration>"));
        let reason = why_file_is_not_used(&recorded).unwrap_or_default();
        assert!(reason.starts_with(named), "{property}: {reason}");
    }
    for (element, named) in [
        ("<maxResources>4096 mb,4 vcores</maxResources>", "maxResources"),
        ("<minResources>4096 mb,4 vcores</minResources>", "minResources"),
        ("<schedulingPolicy>fifo</schedulingPolicy>", "schedulingPolicy"),
        ("<maxContainerAllocation>4096 mb,4 vcores</maxContainerAllocation>", "maxContainerAllocation"),
    ] {
        let mut recorded = recording("3.4.2-fair-bare_call");
        let file = recorded.files.get_mut("fair-scheduler.xml").unwrap();
        *file = file.replace(r#"<queue name="etl">"#, &format!(r#"<queue name="etl">{element}"#));
        let reason = why_file_is_not_used(&recorded).unwrap_or_default();
        assert!(reason.starts_with(&format!("{named} of root.teams.etl")), "{element}: {reason}");
    }
}

#[test]
fn a_vendors_build_has_the_features_that_its_file_uses() {
    let mut recorded = recordings("3.3.6").find(|one| one.question.case.name.contains("capacity-bare_call-")).unwrap();
    let rules = r#"{"rules":[{"type":"user","matches":"*","policy":"custom","customPlacement":"root.teams.adhoc"}]}"#;
    let added: String = [("mapping-rule-format", "json"), ("mapping-rule-json", rules)]
        .map(|(name, value)| {
            format!("<property><name>yarn.scheduler.capacity.{name}</name><value>{value}</value></property>")
        })
        .concat();
    let file = recorded.files.get_mut("capacity-scheduler.xml").unwrap();
    *file = file.replace("</configuration>", &format!("{added}</configuration>"));
    let queue =
        |recorded: &Recorded| ask(recorded, &["--conf", recorded.conf_dir().path().to_str().unwrap()])["queue"].take();
    assert_eq!(queue(&recorded), "root.default");
    recorded.edit("info", |body| body["clusterInfo"]["resourceManagerVersion"] = "3.1.1.7.1.9.0-387".into());
    assert_eq!(queue(&recorded), "root.teams.adhoc");
}

#[test]
fn a_cluster_whose_nodes_all_have_a_label_says_so() {
    let mut recorded = recording("3.4.2-capacity-am_has_its_own_label");
    recorded.edit("nodes", |body| {
        body["nodes"]["node"].as_array_mut().unwrap().retain(|node| node["nodeLabels"][0].is_string());
    });
    recorded.replies.remove("metrics");
    let rm = recorded.serve();
    let fit = yarn_fit(["--rm", &rm.address, "--queue", "etl", "--mem", "1g"]).done().stdout;
    assert!(fit.contains("every node has a label") && fit.contains("add --label core"), "{fit}");
    let capacity = crate::support::yarn_capacity(["--rm", &rm.address]).done().stdout;
    assert!(capacity.lines().next().unwrap().contains("pass --label core"), "{capacity}");
}

#[test]
fn a_sure_answer_lists_the_bounds_that_it_assumes_for_hidden_settings() {
    let recorded = recording("2.10.2-capacity-bare_call");
    let (rm, conf) = (recorded.serve(), recorded.conf_dir());
    let bounds = |flags: &[&str]| {
        let report = yarn_fit(["--rm", &rm.address, "-u", "erin", "-q", "default", "-m", "1g"]).args(flags).json();
        let assumptions = report["assumptions"].as_array().unwrap().iter();
        let ids: Vec<_> = assumptions.filter(|one| one["widens_range"] == false).map(|one| &one["id"]).collect();
        ["queue-allocation", "user-weight"].map(|id| ids.contains(&&json!(id)))
    };
    assert_eq!(bounds(&[]), [true, true]);
    assert_eq!(bounds(&["--conf", conf.path().to_str().unwrap()]), [false, false]);
}
