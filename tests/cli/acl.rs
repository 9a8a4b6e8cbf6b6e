//! Queue ACLs in `yarn-fit`. `tests/live/secure.rs` holds the rules against real submissions.

use serde_json::{Value, json};

use crate::support::bundles::collect;
use crate::support::replay::{Recorded, recording};
use crate::support::{Run, yarn_fit};

/// A real reply, with these lists of who may submit. No other queue admits anybody.
fn cluster(lists: &[(&str, &str)], settings: &[(&str, &str)]) -> Recorded {
    fn set(queue: &mut Value, lists: &[(&str, &str)]) {
        let own = lists.iter().find(|(path, _)| queue["queuePath"] == *path).map_or(" ", |(_, list)| list);
        for acl in queue["queueAcls"]["queueAcl"].as_array_mut().unwrap() {
            acl["accessControlList"] = if acl["accessType"] == "SUBMIT_APP" { own } else { " " }.into();
        }
        let children = queue.pointer_mut("/queues/queue").and_then(Value::as_array_mut);
        children.into_iter().flatten().for_each(|child| set(child, lists));
    }
    let mut recorded = recording("3.4.2-capacity-bare_call");
    recorded.edit("scheduler", |reply| set(&mut reply["scheduler"]["schedulerInfo"], lists));
    let acls = lists.iter().chain(&[("root", " ")]).flat_map(|(path, list)| {
        [("submit_applications", *list), ("administer_queue", " ")].map(|(name, value)| {
            format!("<property><name>yarn.scheduler.capacity.{path}.acl_{name}</name><value>{value}</value></property>")
        })
    });
    let file = recorded.files.get_mut("capacity-scheduler.xml").unwrap();
    *file = file.replace("</configuration>", &(acls.collect::<String>() + "</configuration>"));
    recorded.edit("conf", |reply| {
        let settings = [&[("yarn.acl.enable", "true")], settings].concat();
        reply["properties"]
            .as_array_mut()
            .unwrap()
            .extend(settings.iter().map(|(key, value)| json!({"key": key, "value": value})));
    });
    recorded
}

fn ask(cluster: &Recorded, user: &str, queue: &str) -> Value {
    // The file settles the placement rules, so that only the ACLs are in question.
    let (rm, dir) = (cluster.serve(), cluster.conf_dir());
    yarn_fit(["--mem", "1g", "--user", user, "--queue", queue, "--rm", &rm.address, "--conf"]).arg(dir.path()).json()
}

fn assumes(report: &Value, id: &str) -> bool {
    report["assumptions"].as_array().unwrap().iter().any(|assumption| assumption["id"] == id)
}

#[test]
fn a_closed_queue_refuses_and_is_never_suggested() {
    let cluster = cluster(&[("root.teams", " ml"), ("root.teams.etl", "alice")], &[]);
    assert_eq!(ask(&cluster, "alice", "etl")["verdict"], "fits");
    assert_eq!(ask(&cluster, "carol", "etl")["verdict"], "fits");

    let report = ask(&cluster, "alice", "adhoc");
    assert_eq!((&report["verdict"], &report["limits"][0]["id"]), (&"refused".into(), &"queue.acl-denied".into()));
    let fixes: Vec<_> = report["fixes"].as_array().unwrap().iter().map(|fix| &fix["args"]).collect();
    assert_eq!(fixes, [&json!(["--queue", "etl"])]);
    assert!(ask(&cluster, "alice", "teams")["summary"].as_str().unwrap().ends_with("choose root.teams.etl."));
    assert_eq!(ask(&cluster, "bob", "etl")["fixes"], json!([]));
}

#[test]
fn what_cannot_be_told_is_said() {
    let lists = [("root.teams.etl", " ml")];
    let stranger = ask(&cluster(&lists, &[]), "nobody-here", "etl");
    assert!(stranger["verdict"] == "maybe" && assumes(&stranger, "acls"), "{stranger:#}");
    // Every host knows root, and none has it in the group ml.
    let local = ask(&cluster(&lists, &[]), "root", "etl");
    assert!(local["verdict"] == "refused" && assumes(&local, "groups"), "{local:#}");

    let ldap = [("hadoop.security.group.mapping", "org.apache.hadoop.security.LdapGroupsMapping")];
    assert_eq!(ask(&cluster(&lists, &ldap), "root", "etl")["verdict"], "maybe");

    let ranger =
        [("yarn.authorization-provider", "org.apache.ranger.authorization.yarn.authorizer.RangerYarnAuthorizer")];
    let external = ask(&cluster(&lists, &ranger), "alice", "etl");
    assert!(external["verdict"] == "maybe" && assumes(&external, "acls"), "{external:#}");

    let mut closed = cluster(&[], &[]);
    closed.replies.remove("conf");
    assert_eq!(ask(&closed, "alice", "etl")["verdict"], "maybe");
    let off = "<configuration><property><name>yarn.acl.enable</name><value>false</value></property></configuration>";
    closed.files = [("yarn-site.xml".into(), off.into())].into();
    let (rm, dir) = (closed.serve(), closed.conf_dir());
    assert_eq!(
        yarn_fit(["-m", "1g", "-q", "etl", "--rm", &rm.address, "--conf"]).arg(dir.path()).json()["verdict"],
        "maybe"
    );
    let mut unshown = recording("2.10.2-capacity-bare_call");
    unshown.replies.remove("conf");
    let without_file = yarn_fit(["-m", "1g", "-q", "etl", "--rm", &unshown.serve().address]).json();
    assert!(assumes(&without_file, "acls"), "{without_file:#}");
    assert_eq!(ask(&cluster(&[], &[("yarn.acl.enable", "false")]), "alice", "etl")["verdict"], "fits");
}

#[test]
fn the_allocation_file_gives_what_the_fair_scheduler_hides() {
    let mut recorded = recording("3.4.2-fair-am_share_is_spent");
    let file = recorded.files.get_mut("fair-scheduler.xml").unwrap();
    let root =
        r#"<queue name="root"><aclSubmitApps> bob,ml</aclSubmitApps><aclAdministerApps> </aclAdministerApps></queue>"#;
    *file = file.replace("</allocations>", &format!("{root}</allocations>"));
    let (rm, dir) = (recorded.serve(), recorded.conf_dir());
    for (user, verdict) in [("carol", "fits"), ("bob", "refused")] {
        let job = ["--mem", "1g", "--queue", "root.default", "--user", user, "--rm", &rm.address, "--conf"];
        assert_eq!(yarn_fit(job).arg(dir.path()).json()["verdict"], verdict, "{user}");
    }
}

#[test]
fn the_spaces_of_an_acl_count_however_it_is_written() {
    let mut recorded = recording("2.10.2-capacity-bare_call");
    recorded.replies.insert("conf".into(), cluster(&[], &[]).replies["conf"].clone());
    let (rm, dir) = (recorded.serve(), recorded.conf_dir());
    for form in [
        "<property><name>KEY</name><value>LIST</value></property>",
        r#"<property name="KEY" value="LIST"/>"#,
        r#"<property name="KEY"><value>LIST</value></property>"#,
        r#"<property><name>list</name><value>LIST</value></property><property name="KEY" value="${list}"/>"#,
    ] {
        for (list, verdict) in [(" ", "refused"), (" alice", "refused"), ("alice ", "fits")] {
            let acls = ["submit_applications", "administer_queue"].map(|name| {
                form.replace("KEY", &format!("yarn.scheduler.capacity.root.acl_{name}")).replace("LIST", list)
            });
            let file = recorded.files["capacity-scheduler.xml"]
                .replace("</configuration>", &(acls.concat() + "</configuration>"));
            std::fs::write(dir.path().join("capacity-scheduler.xml"), file).unwrap();
            let report = yarn_fit(["-m", "1g", "-q", "etl", "--rm", &rm.address, "--conf"]).arg(dir.path()).json();
            assert_eq!(report["verdict"], verdict, "{form} with '{list}'");
        }
    }
}

#[test]
fn a_bundle_keeps_an_empty_acl_apart_from_one_of_a_space() {
    for (list, verdict) in [(" ", "refused"), ("", "fits")] {
        let mut recorded = recording("2.10.2-capacity-bare_call");
        recorded.replies.insert("conf".into(), cluster(&[], &[]).replies["conf"].clone());
        let acls = ["submit_applications", "administer_queue"].map(|name| {
            format!("<property><name>yarn.scheduler.capacity.root.acl_{name}</name><value>{list}</value></property>")
        });
        let file = recorded.files.get_mut("capacity-scheduler.xml").unwrap();
        *file = file.replace("</configuration>", &(acls.concat() + "</configuration>"));
        let (rm, dir) = (recorded.serve(), recorded.conf_dir());
        let bundle = collect(&["cluster", "--rm", &rm.address, "--conf", dir.path().to_str().unwrap()]);
        assert_eq!(yarn_fit(["-m", "1g", "-q", "etl", "--from", &bundle.file]).json()["verdict"], verdict, "'{list}'");
    }
}

#[test]
fn the_fair_scheduler_follows_no_include() {
    let mut recorded = recording("3.4.2-fair-am_share_is_spent");
    let include = |href| format!(r#"<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{href}"/>"#);
    let file = recorded.files.get_mut("fair-scheduler.xml").unwrap();
    *file = file.replace("</allocations>", &(include("closed.xml") + &include("absent.xml") + "</allocations>"));
    let closed =
        r#"<queue name="root"><aclSubmitApps> </aclSubmitApps><aclAdministerApps> </aclAdministerApps></queue>"#;
    recorded.files.insert("closed.xml".into(), closed.into());
    let (rm, dir) = (recorded.serve(), recorded.conf_dir());
    let report = yarn_fit(["-m", "1g", "-q", "root.default", "--rm", &rm.address, "--conf"]).arg(dir.path()).json();
    assert_eq!(report["verdict"], "fits");
    assert!(report["assumptions"].to_string().contains("fair-scheduler.xml is current"), "{report:#}");
}
