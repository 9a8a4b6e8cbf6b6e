//! Files as users save them, files of another kind, and checking without a cluster.

use serde_json::{Value, json};

use super::{Site, property, with};
use crate::support::plan::{finding_ids, items};
use crate::support::{Run, by_name};

const FILE: &str = "capacity-scheduler.xml";

fn site() -> Site {
    Site::named("3.4.2-capacity-swap")
}

fn offline(site: &Site, content: &str, args: &[&str]) -> Value {
    site.write("new.xml", content);
    by_name("plan", ["new.xml", "--offline"]).args(args).current_dir(site.folder.path()).json()
}

#[test]
fn every_fault_is_reported_at_once_with_its_line_and_its_correction() {
    let site = site();
    let settings = [
        ("root.teams.etl.user-limit-factr", "2"),
        ("maximum-am-resource-percent", "20"),
        ("root.teams.etl.state", "PAUSED"),
        ("queue-mappings", "u:bob:elt,carol:etl"),
        ("root.teams.adhoc.max-capacity", "50"),
    ];
    let first_line = site.running(FILE).lines().count();
    let report = site.plan_file(with(site.running(FILE), &settings)).json();
    let found: Vec<_> = items(&report, "findings")
        .map(|finding| {
            (
                finding["id"].as_str().unwrap(),
                finding["line"].as_u64().unwrap() as usize - first_line,
                finding["correction"].as_str().unwrap(),
            )
        })
        .collect();
    assert_eq!(
        found,
        [
            ("config.percent-for-fraction", 1, "For 20%, write 0.2."),
            ("config.queue-state", 2, "Write RUNNING or STOPPED, without spaces around it."),
            ("config.mapping-target", 3, "Did you mean etl?"),
            ("config.mapping-syntax", 3, "Write u:USER:QUEUE or g:GROUP:QUEUE."),
            ("config.unknown-key", 0, "Did you mean user-limit-factor?"),
            ("config.unknown-key", 4, "Did you mean maximum-capacity?"),
        ]
    );
    for id in finding_ids(&report) {
        assert_eq!(by_name("plan", ["--explain", id]).json()["id"], id);
    }
}

#[test]
fn a_warning_fails_the_check_only_on_request_and_a_refusal_cannot_be_ignored() {
    let site = site();
    site.write("slip.xml", with(site.running(FILE), &[("root.teams.user-limit-factor", "2")]));
    site.write("broken.xml", with(site.running(FILE), &[("root.teams.state", "PAUSED")]));
    let status = |args: &[&str]| site.plan(args).done().status;
    assert_eq!(status(&["slip.xml"]), 0);
    assert_eq!(status(&["slip.xml", "--fail-on", "warning"]), 1);
    assert_eq!(status(&["slip.xml", "--fail-on", "warning", "--ignore", "config.no-effect"]), 0);
    assert_eq!(status(&["broken.xml", "--ignore", "config.queue-state"]), 1);
    assert_eq!(status(&["slip.xml", "--ignore", "config.no-efect"]), 2);
}

#[test]
fn broken_xml_has_a_line_a_column_and_the_verdicts() {
    let site = site();
    for (content, line, column) in [
        (&b"<configuration>\n  <property>\n  </configuration>\n"[..], 3, 3),
        (b"<configuration>\n<property/>", 2, 12),
        (b"<configuration>\n<!-- caf\xe9 -->\n</configuration>", 2, 9),
        (b"", 1, 1),
    ] {
        let report = site.plan_file(content).json();
        let finding = &report["findings"][0];
        assert_eq!(
            [&report["refresh"], &report["restart"], &finding["id"]],
            ["refused", "fails", "config.malformed-xml"]
        );
        assert_eq!([&finding["line"], &finding["column"]], [line, column], "{finding}");
    }
}

#[test]
fn a_file_of_another_kind_is_named_as_such() {
    let site = site();
    let yarn_site =
        "<configuration><property><name>yarn.acl.enable</name><value>true</value></property></configuration>";
    for (content, cause) in [
        ("<allocations/>".to_owned(), "is for the fair scheduler, and the cluster runs the capacity scheduler"),
        (yarn_site.to_owned(), "it looks like yarn-site.xml"),
        (site.running(FILE).replace(">60<", ">{{ default_share }}<"), "is a template: line 4"),
        ("<configuration>\n<% @queues.each do |queue| %>".to_owned(), "is a template: line 2"),
        ("<project/>".to_owned(), "its top element is <project>"),
    ] {
        let done = site.plan_file(content).done();
        assert!(done.status == 2 && done.stderr.contains(cause), "{}", done.stderr);
    }
    assert!(site.plan(&["missing.xml"]).done().stderr.contains("cannot read missing.xml"));
}

#[test]
fn marks_line_ends_variables_and_includes_give_the_same_answer() {
    let site = site();
    let clean = site.edited();
    let expected = site.plan_file(clean).json();
    let included = property("root.teams.capacity", "80");
    site.write("teams.xml", format!("<configuration>{included}</configuration>"));
    let include = r#"<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="teams.xml"/>"#;
    let variable = "<property><name>teams.share</name><value>80</value></property><!-- {{ not a template }} -->";
    let variants: [Vec<u8>; 6] = [
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', "\r\n").into(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.replace(&included, include).into(),
        clean.replace(&included, &(property("root.teams.capacity", "${teams.share}") + variable)).into(),
    ];
    for variant in variants {
        let report = site.plan_file(&variant).json();
        for key in ["refresh", "restart", "findings", "queues"] {
            assert_eq!(report[key], expected[key], "{key} of {}", String::from_utf8_lossy(&variant));
        }
    }
}

#[test]
fn a_fault_in_an_included_file_names_that_file() {
    let site = site();
    site.write("more.xml", format!("<configuration>\n{}</configuration>", property("root.default.stat", "RUNNING")));
    let include = r#"<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="more.xml"/></configuration>"#;
    let report = site.plan_file(site.running(FILE).replace("</configuration>", include)).json();
    assert_eq!([&report["findings"][0]["file"], &report["findings"][0]["line"]], [&json!("more.xml"), &json!(2)]);
}

#[test]
fn the_later_duplicate_wins_and_is_a_finding_only_if_it_differs() {
    let site = site();
    let same = site.plan_file(with(site.running(FILE), &[("root.default.capacity", "60")])).json();
    assert_eq!(finding_ids(&same), [""; 0]);
    let other = site.plan_file(with(site.running(FILE), &[("root.default.capacity", "50")])).json();
    assert_eq!(finding_ids(&other), ["config.capacity-sum", "config.duplicate"]);
}

#[test]
fn offline_it_says_which_release_it_assumed_and_what_it_left_out() {
    let site = Site::named("3.4.2-capacity-weights");
    let report = offline(&site, site.edited(), &[]);
    assert_eq!([&report["refresh"], &report["restart"], &report["release"]], ["unknown", "starts", "3.4"]);
    assert_eq!(
        items(&report, "assumptions").map(|one| &one["id"]).collect::<Vec<_>>(),
        ["release", "offline", "allocation"]
    );
    let older = offline(&site, site.edited(), &["--release", "3.3"]);
    assert_eq!(
        [&older["refresh"], &older["restart"], &older["findings"][0]["id"]],
        ["refused", "fails", "config.unsupported"]
    );
    assert_eq!(site.rm.count("/"), 0);
}

#[test]
fn offline_the_earlier_file_stands_for_the_running_queues() {
    for (edit, id) in [("remove", "config.queue-removed"), ("container-shrinks", "config.allocation-shrinks")] {
        let site = Site::named(&format!("3.4.2-capacity-{edit}"));
        site.write("old.xml", site.running(FILE));
        assert_eq!(offline(&site, site.edited(), &[])["refresh"], "unknown");
        let report = offline(&site, site.edited(), &["--before", "old.xml"]);
        assert_eq!([&report["refresh"], &report["findings"][0]["id"]], ["refused", id]);
    }
}

#[test]
fn offline_the_allocation_limits_come_from_yarn_site() {
    let site = site();
    let limits = |minimum| {
        format!(
            "<configuration><property><name>yarn.scheduler.minimum-allocation-mb</name><value>{minimum}</value></property></configuration>"
        )
    };
    let large = with(site.running(FILE), &[("root.default.maximum-allocation-mb", "16384")]);
    assert_eq!(offline(&site, &large, &[])["restart"], "starts");
    for (minimum, file) in [(1024, large.as_str()), (0, site.running(FILE)), (9000, site.running(FILE))] {
        site.write("yarn-site.xml", limits(minimum));
        assert_eq!(finding_ids(&offline(&site, file, &["--conf", "."])), ["config.maximum-allocation"], "{minimum}");
    }
}

#[test]
fn slips_in_acls_and_a_rule_that_is_listed_twice_are_found() {
    let site = site();
    let rules = "<property><name>yarn.scheduler.queue-placement-rules</name><value>user-group,user-group</value></property></configuration>";
    let file = with(site.running(FILE), &[("root.teams.acl_submit_applications", "bob, carol")])
        .replace("</configuration>", rules);
    let mut ids = finding_ids(&offline(&site, &file, &[])).join(" ");
    ids = ids.replace("config.", "");
    assert_eq!(ids, "mapping-syntax acl-syntax acl-not-enforced");
}

#[test]
fn a_cluster_that_cannot_be_reached_is_no_pass() {
    let site = site();
    site.write("new.xml", site.edited());
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let done = by_name("plan", ["new.xml", "--rm", &closed, "--timeout", "1s"]).current_dir(site.folder.path()).done();
    assert_eq!((done.status, done.stdout.as_str()), (2, ""));
}

fn include(href: &str) -> String {
    format!(r#"<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{href}"/>"#)
}

fn variable(name: &str, value: &str) -> String {
    format!("<property><name>{name}</name><value>{value}</value></property>")
}

#[test]
fn a_file_beyond_a_limit_gets_no_verdict() {
    let site = site();
    let megabyte = "x".repeat(1 << 20);
    site.write("part.xml", "<configuration/>");
    site.write("large.xml", format!("<configuration><!--{megabyte}--></configuration>"));
    for level in 0..70 {
        site.write(
            &format!("{level}.xml"),
            format!("<configuration>{}</configuration>", include(&format!("{}.xml", level + 1))),
        );
    }
    let added = |xml: String| site.running(FILE).replace("</configuration>", &format!("{xml}</configuration>"));
    let many_queues: Vec<_> = (0..10_001).map(|number| format!("q{number}")).collect();
    let deep_queues = (0..70).map(|depth| property(&format!("root.default{}.queues", ".q".repeat(depth)), "q"));
    let uses = (0..20).map(|number| variable(&format!("use{number}"), "${large}"));
    for (content, cause) in [
        (added(megabyte.repeat(17)), "more than 16 MiB"),
        (added(include("large.xml").repeat(17)), "more than 16 MiB"),
        (format!("<!DOCTYPE a [<!ENTITY e '{megabyte}'>]>{}", added("&e;".repeat(17))), "more than 16 MiB"),
        (added("<a>".repeat(70) + &"</a>".repeat(70)), "more than 64 deep"),
        (added(include("0.xml")), "more than 64 deep"),
        (added(include("part.xml").repeat(1001)), "more than 1000 includes"),
        (added(property("root.queues", &many_queues.join(","))), "more than 10000 queues"),
        (format!("<allocations>{}</allocations>", "<queue name='q'/>".repeat(10_001)), "more than 10000 queues"),
        (added(deep_queues.collect()), "nests queues more than 64 deep"),
        (
            added(variable("a", "${b}") + &variable("b", "${a}")),
            "in a of new.xml are beyond the limit of 19 substitutions",
        ),
        (added(variable("large", &megabyte) + &uses.collect::<String>()), "16 MiB in all"),
        (added(include("http://127.0.0.1:9/queues.xml")), "no URL is fetched"),
        (added(include(".")), "not a regular file"),
        (format!("<!DOCTYPE a [<!ENTITY e SYSTEM 'part.xml'>]>{}", added("&e;".into())), "an external entity"),
    ] {
        let done = site.plan_file(content).env("COLUMNS", "500").done();
        assert!(done.status == 2 && done.stdout.is_empty() && done.stderr.contains(cause), "{cause}: {}", done.stderr);
    }
}

#[test]
fn a_broken_include_has_its_place_and_a_missing_one_is_only_likely() {
    let site = site();
    site.write("broken.xml", "<configuration>\n<property>\n</configuration>");
    for (href, place, certainty) in [
        ("broken.xml", json!(["broken.xml", 3, 1]), "certain"),
        ("new.xml", json!(["new.xml", 2, null]), "certain"),
        ("absent.xml", json!(["new.xml", 2, null]), "likely"),
    ] {
        let report = site.plan_file(format!("<configuration>\n{}</configuration>", include(href))).json();
        let finding = &report["findings"][0];
        assert_eq!(json!([finding["file"], finding["line"], finding["column"]]), place);
        assert_eq!([&report["restart"], &finding["certainty"]], ["fails", certainty]);
    }
}

#[test]
fn a_class_from_elsewhere_passes_only_if_it_runs_already_or_is_said_to_exist() {
    let site = Site::named("3.4.2-capacity-foreign-policy");
    site.write("old.xml", site.edited());
    let restart = |args: &[&str]| offline(&site, site.edited(), args)["restart"].clone();
    assert_eq!(restart(&[]), "fails");
    assert_eq!([restart(&["--ignore", "config.unknown-class"]), restart(&["--before", "old.xml"])], ["starts"; 2]);
    assert!(site.plan_file(site.edited()).env("COLUMNS", "500").done().stdout.contains("That is likely"));

    let misspelt = ("resource-calculator", "org.apche.hadoop.yarn.util.resource.DominantResourceCalculator");
    let report = offline(&site, &with(site.running(FILE), &[misspelt]), &["--ignore", "config.unknown-class"]);
    assert_eq!([&report["restart"], &report["findings"][0]["certainty"]], ["fails", "certain"]);
}

#[test]
fn queues_without_a_capacity_are_named_once_by_the_sum() {
    let site = site();
    let file = with("<configuration></configuration>", &[("root.queues", "a,b,c"), ("root.a.capacity", "20")]);
    let report = offline(&site, &file, &[]);
    assert_eq!(finding_ids(&report), ["config.capacity-sum"]);
    assert!(report["findings"][0]["message"].as_str().unwrap().ends_with("no capacity is set for b or c"));
}

#[test]
fn a_no_break_space_is_shown() {
    let site = Site::named("3.4.2-fair-no-break-space");
    let report = offline(&site, site.edited(), &[]);
    assert_eq!(report["findings"][0]["message"], "<weight> in root.teams is '2<U+00A0>', which is not a number");
}
