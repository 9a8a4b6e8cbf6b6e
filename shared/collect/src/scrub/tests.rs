use proptest::prelude::*;
use yarn_redact::REDACTED;

use super::scrubber::{Scanner, Scrubber, as_text};

fn scrubber(anonymize: bool, documents: &[&str], texts: &[&str]) -> Scrubber {
    let mut scanner = Scanner::new(anonymize);
    for document in documents {
        scanner.scan_document(document.as_bytes());
    }
    for text in texts {
        scanner.scan_text(text.as_bytes());
    }
    scanner.into_scrubber()
}

fn document(scrubber: &Scrubber, text: &str) -> String {
    String::from_utf8(scrubber.scrub_document(text.as_bytes())).unwrap().replace('\n', "")
}

#[test]
fn a_secret_setting_is_removed_from_every_form_of_configuration_and_from_the_logs() {
    let forms = [
        r#"{"properties":[{"key":"a.password","value":"§"},{"key":"a.password.file","value":"/x"}]}"#,
        r#"{"property":[{"name":"a.secret.key","value":"§"},{"name":"yarn.scheduler.capacity.root.token","value":"x"}]}"#,
        r#"{"a.token":"§","a.token.lifetime":"600"}"#,
        "<configuration><property><name>a.password</name><value>§</value></property></configuration>",
        r#"<configuration><property name="a.credential" value="§"></property></configuration>"#,
    ];
    for form in forms {
        let text = form.replace('§', "Open Sesame");
        let scrubber = scrubber(false, &[&text], &[]);
        assert_eq!(document(&scrubber, &text), form.replace('§', REDACTED));
        assert_eq!(scrubber.scrub_text("tried Open Sesame twice"), "tried [redacted] twice");
    }
    let plain = scrubber(false, &[r#"{"a.password":"application","a.auth":"KERBEROS"}"#], &[]);
    assert_eq!(plain.scrub_text("the application lacks KERBEROS"), "the application lacks KERBEROS");
}

#[test]
fn a_job_whose_name_contains_a_secret_gets_a_pseudonym_too() {
    let app = r#"{"app":{"name":"load payroll password=x1"}}"#;
    assert_eq!(document(&scrubber(true, &[app], &[]), app), r#"{"app":{"name":"job-01"}}"#);
}

#[test]
fn a_repeated_member_and_a_truncated_character_survive() {
    let text = r#"{"q":{"a":1},"q":{"a":[1.50,null,"x\ud83d password=§"]}}"#;
    let clean = document(&scrubber(false, &[], &[]), text);
    assert_eq!(clean, r#"{"q":{"a":1},"q":{"a":[1.50,null,"x\\ud83d password=[redacted]"]}}"#);
}

const APPS: &str = r#"{"apps":{"app":[
    {"user":"jo.doe","name":"orders, hourly","queue":"root.jo_dot_doe","state":"FAILED"},
    {"user":"yarn","name":"etl","queue":"etl"}, {"user":"alice","name":"Killed"}, {"user":"1000","name":"137"}]}}"#;
const NODES: &str = r#"{"nodes":{"node":[{"id":"w10.acme.io:8041"},{"id":"w1.acme.io:8041"},{"id":"10.1.2.3:8041"}]}}"#;

#[test]
fn names_get_the_same_pseudonym_everywhere() {
    let log = "USER=bob@ACME.IO\tIP=10.9.9.9 fe80::1ff:fe23 /user/alice\\nalice%2Falice malice W1 w1.acme.io:8042 w100 \
               db.acme.io hdfs://lake/x ,name=orders\\, hourly,user=jo.doe Killed 137 etl java.net.URL see wiki.apache.org";
    let scrubber = scrubber(true, &[NODES, APPS], &[log]);
    assert_eq!(
        scrubber.scrub_text(log),
        "USER=user-03@domain-01.invalid\tIP=198.18.100.102 198.18.100.103 /user/user-02\\nuser-02%2Fuser-02 malice host-03 \
         host-03:8042 w100 host-01 hdfs://host-02/x ,name=job-04,user=user-04 Killed 137 etl java.net.URL see wiki.apache.org"
    );
    assert_eq!(
        document(&scrubber, APPS),
        r#"{"apps":{"app":[{"user":"user-04","name":"job-04","queue":"root.user-04","state":"FAILED"},"#.to_owned()
            + r#"{"user":"yarn","name":"job-03","queue":"etl"},{"user":"user-02","name":"job-02"},"#
            + r#"{"user":"user-01","name":"job-01"}]}}"#
    );
}

#[test]
fn a_setting_keeps_its_name_unless_it_contains_a_user_or_a_users_queue() {
    let apps = r#"{"app":{"user":"parallel","queue":"root.parallel_jobs"}}"#;
    let conf = r#"{"yarn.scheduler.capacity.root.parallel_jobs.max-parallel-apps":"2","yarn.scheduler.capacity.user.zoe.max-parallel-apps":"1","yarn.admin.acl":"zoe,max ops"}"#;
    assert_eq!(
        document(&scrubber(true, &[apps, conf], &[]), conf),
        r#"{"yarn.scheduler.capacity.root.user-01_jobs.max-parallel-apps":"2","yarn.scheduler.capacity.user.user-02.max-parallel-apps":"1","yarn.admin.acl":"user-02,max ops"}"#
    );
}

#[test]
fn a_service_a_process_and_a_limit_are_not_users() {
    let log = "spark://YarnAM@w1.acme.io:7078 123456@w1.acme.io maxApplicationsPerUser=100000 PerUser=unlimited on w1";
    let conf = r#"{"hadoop.zk.acl":"world:anyone:rwcda","dfs.namenode.top.num.users":"10"}"#;
    let scrubber = scrubber(true, &[NODES, conf], &[log]);
    assert_eq!(scrubber.scrub_text(log), log.replace("w1.acme.io", "host-01").replace("w1", "host-01"));
    assert!(scrubber.into_replacements().iter().all(|replacement| !replacement.pseudonym.starts_with("user")));
}

#[test]
fn the_host_in_a_principal_is_not_a_user() {
    let log = "USER=yarn/w1.acme.io@ACME.IO for jo.doe@ACME.IO";
    let clean = "USER=yarn/host-01@domain-01.invalid for user-01@domain-01.invalid";
    assert_eq!(scrubber(true, &[NODES], &[log]).scrub_text(log), clean);
}

#[test]
fn a_name_is_replaced_whatever_is_next_to_it() {
    let apps = r#"{"apps":{"app":[{"user":"alice","name":"acme merger-payroll"},{"user":"张三"},{"user":"40417"},{"user":"max"}]}}"#;
    let nodes = r#"{"nodes":{"node":[{"id":"w1.acme.io:8041"},{"id":"hadoop-worker:8041"}]}}"#;
    for (text, clean) in [
        ("‘alice’ on “w1.acme.io”", "‘user-02’ on “host-02”"),
        ("用户alice和张三在w1.acme.io", "用户user-02和user-04在host-02"),
        ("\x1b[32malice\x1b[1;31malice\x1b[malice [malice", "\x1b[32muser-02\x1b[1;31muser-02\x1b[muser-02 [malice"),
        ("1-alice-acme+merger%2Dpayroll-2.jhist", "1-user-02-job-01-2.jhist"),
        (
            "USER=40417 LOGNAME=\"max\" /usercache/40417/ max 40417",
            "USER=user-01 LOGNAME=\"user-03\" /usercache/user-01/ max 40417",
        ),
        ("on hadoop-worker:8041", "on host-01:8041"),
        (
            "BP-1-10.2.3.4-16:blk 10.2.3.4.8020 hdp-2.6.5.0",
            "BP-1-198.18.100.101-16:blk 198.18.100.101.8020 hdp-2.6.5.0",
        ),
        ("/2001:db8:0:0:0:0:1:5:8020", "/198.18.100.101:8020"),
        ("zed%40beta.io", "user-04%40domain-02.invalid"),
    ] {
        assert_eq!(scrubber(true, &[nodes, apps], &[text]).scrub_text(text), clean);
    }
}

#[test]
fn a_user_with_a_dot_or_of_digits_is_replaced_in_the_settings_too() {
    let conf = r#"{"yarn.scheduler.capacity.user.jo.doe.max-parallel-apps":"1","a.user-settings.jo.doe.weight":"2","a.overrides":"404=etl;jo.doe="}"#;
    assert_eq!(
        document(&scrubber(true, &[conf], &[]), conf),
        conf.replace("jo.doe", "user-02").replace("404", "user-01")
    );
}

#[test]
fn only_text_can_be_searched() {
    let utf16: Vec<u8> = "password=x".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(as_text(&utf16).unwrap().as_ref(), b"password=x");
    assert!(as_text(b"\x1b[31mcaf\xe9\x1b[0m\r\n").is_some());
    assert!(as_text(&(0..=255).cycle().take(4096).collect::<Vec<u8>>()).is_none());
}

#[test]
fn names_are_replaced_in_tags_security_settings_and_the_names_of_properties() {
    let app = r#"{"app":{"user":"yarn","applicationTags":"hive_q4close_1,userid=zoe"}}"#;
    let conf = r#"{"yarn.resourcemanager.cluster-id":"acme-prod","dfs.nameservices":"acmens","dfs.ha.namenodes.acmens":"nn1",
        "hadoop.security.group.mapping.ldap.base":"OU=Risk Desk,DC=acmebank,DC=de","yarn.resourcemanager.principal":"rm/_HOST@ACMEREALM",
        "hadoop.security.auth_to_local":"RULE:[1:$1@$0](.*@OLDCO\\.DE)s/@.*//","fs.s3a.bucket.pii.archive.endpoint":"x",
        "fs.azure.account.auth.type.acmelake.dfs.core.windows.net":"OAuth"}"#;
    let log = "SecurityManager: Changing view acls to: yarn,zjohnson\nChanging view acls groups to: risk_desk\n\
               users with modify permissions: Set(yarn, kmeyer); groups with modify permissions: EMPTY\n\
               UnknownHostException: oradb01\nConnection to ledger.partner.io:5432 refused, sftp.supplier.co.uk, kdc01/10.1.1.1\n\
               bound as cn=svc,ou=apps,o=holding applicationTags=hive_q4close_1 spark.hadoop.fs.s3a.bucket.payslips.access.key";
    let scrubber = scrubber(true, &[app, conf], &[log]);
    let all = [document(&scrubber, app), document(&scrubber, conf), scrubber.scrub_text(log)].concat().to_lowercase();
    let names =
        "q4close zoe acme risk oldco pii archive zjohnson kmeyer oradb01 partner supplier kdc01 holding payslips";
    assert_eq!(names.split(' ').filter(|name| all.contains(name)).collect::<Vec<_>>(), [""; 0], "{all}");
    for kept in
        [",userid=user-", "fs.s3a.bucket.name-", ".dfs.core.windows.net\":\"oauth", "acls to: yarn,user-", ": empty"]
    {
        assert!(all.contains(kept), "{kept} in {all}");
    }
}

#[test]
fn files_classes_and_properties_are_not_hosts() {
    let log = "at a.b.Job.run(Job.scala:123) job.py:45 run.sh libx.so yarn.app.mapreduce.am spark.app.id self.de \
               org.apache.hadoop.io yarn.nodemanager.local task.cc:120 hadoop-common-3.4.2.jar:8020";
    assert_eq!(scrubber(true, &[], &[log]).scrub_text(log), log);
}

const SAMPLES: &str = include_str!("../../../../tests/secrets/secrets.txt");

proptest! {
    #![proptest_config(yarn_test_support::seeded(256))]

    #[test]
    fn any_bytes_can_be_scrubbed_and_keep_their_lines(
        parts in prop::collection::vec(prop_oneof![
            prop::sample::select(SAMPLES.split_inclusive(['=', ':', ' ', '"', '\n']).collect::<Vec<_>>())
                .prop_map(|part| part.as_bytes().to_vec()),
            prop::collection::vec(any::<u8>(), 0..3),
        ], 0..12),
    ) {
        let text = [&parts.concat()[..], b"</x>\n\nend of log"].concat();
        let mut scanner = Scanner::new(true);
        scanner.scan_text(&text);
        prop_assert!(scanner.into_scrubber().scrub_document(&text).ends_with(b"\nend of log"));
    }

    #[test]
    fn pseudonyms_are_distinct_and_sort_as_their_hosts_do(hosts in prop::collection::btree_set("n[0-9]{1,3}(\\.x\\.io)?", 1..40)) {
        let mut scanner = Scanner::new(true);
        for host in &hosts {
            scanner.add_node(host);
        }
        let scrubber = scanner.into_scrubber();
        let mut ids: Vec<_> = hosts.iter().map(|host| format!("{host}:8041")).collect();
        ids.sort();
        let replaced: Vec<_> = ids.iter().map(|id| scrubber.scrub_text(id)).collect();
        prop_assert!(replaced.iter().all(|id| id.starts_with("host-")) && replaced.is_sorted_by(|a, b| a < b), "{replaced:?}");
    }
}
