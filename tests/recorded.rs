//! The built `yarn-fit` on recordings of five real releases, judged by what each scheduler then did.

mod support;

use support::judge::Tally;
use support::replay::recordings;
use support::{Run, yarn_fit};

fn replay(release: &str) {
    let mut tally = Tally::default();
    for recorded in recordings(release) {
        let (rm, conf) = (recorded.serve(), recorded.conf_dir());
        let blind = yarn_fit(&recorded.case.args).args(["--rm", &rm.address]).json();
        let informed = yarn_fit(&recorded.case.args).args(["--rm", &rm.address, "--conf"]).arg(conf.path()).json();
        tally.add(&recorded.case, &recorded.truth, &blind, &informed);
    }
    tally.conclude();
}

#[test]
fn hadoop_2_7() {
    replay("2.7.3");
}

#[test]
fn hadoop_2_10() {
    replay("2.10.2");
}

#[test]
fn hadoop_3_3() {
    replay("3.3.6");
}

#[test]
fn hadoop_3_4() {
    replay("3.4.2");
}

#[test]
fn hadoop_3_5() {
    replay("3.5.0");
}

/// Whatever else a locked-down cluster closes, the truth stays in range and the gap is named.
#[test]
fn closed_endpoints_widen_the_range() {
    for release in ["2.10.2", "3.4.2"] {
        for mut recorded in recordings(release).filter(|recorded| !recorded.case.is_scene) {
            recorded.replies.retain(|name, _| ["info", "scheduler", "nodes"].contains(&name.as_str()));
            let report = yarn_fit(&recorded.case.args).args(["--rm", &recorded.serve().address]).json();
            assert!(recorded.truth.is_within(&report["max_containers"]), "{}: {report:#}", recorded.case.name);
            let ids: Vec<_> =
                report["assumptions"].as_array().unwrap().iter().map(|one| one["id"].as_str().unwrap()).collect();
            assert!(ids.contains(&"configuration") && ids.contains(&"hidden-apps"), "{ids:?}");
        }
    }
}
