//! Tests the commands against a real ResourceManager.
//!
//! `cargo test --features live --test live scheduler::[RELEASE]`, such as `hadoop_3_4`.
//! `YARN_LAB_ARGS` is passed to `lab.py`.

use serde_json::Value;

use crate::support::judge::{Case, Tally};
use crate::support::lab::Lab;
use crate::support::stuck::Stuck;
use crate::support::{Run, yarn_fit};

fn sources(setup: &Value) -> [[&str; 2]; 2] {
    [["--rm", setup["rm"].as_str().unwrap()], ["--conf", setup["conf"].as_str().unwrap()]]
}

/// Runs `yarn-fit`, then really submits the job and compares.
fn counts(release: &str) {
    let mut lab = Lab::start("live-fit", release);
    let mut tally = Tally::default();
    while let Some(setup) = lab.read() {
        let case: Case = serde_json::from_value(setup.clone()).unwrap();
        let [without_file, with_file] = sources(&setup).map(|source| yarn_fit(&case.args).args(source).json());
        lab.reply(&Value::Null);
        let truth = lab.read().unwrap_or_else(|| panic!("the lab ended during {}", case.name));
        tally.add(&case, &serde_json::from_value(truth).unwrap(), &without_file, &with_file);
    }
    lab.finish(|| format!("{release}: {}", tally.conclude()));
}

/// Diagnoses applications that are blocked, and applies the fixes of `yarn-why` and `yarn-fit` as printed.
fn fixes(release: &str) {
    let mut lab = Lab::start("live-fixes", release);
    let mut faults = Vec::new();
    let mut failed_fixes = Vec::new();
    let mut diagnosed = 0;
    let mut unexplained = 0;
    let mut user_fixes = 0;
    let mut admin_fixes = 0;
    while let Some(setup) = lab.read() {
        // Half of the fixes are found with the scheduler's file, and half without.
        let with_file = setup["name"].as_str().unwrap().len() % 2;
        let (fix, waits) = if setup["app"].is_string() {
            let stuck: Stuck = serde_json::from_value(setup.clone()).unwrap();
            let app = &sources(&setup).map(|source| stuck.examine(&source, &mut faults))[with_file];
            diagnosed += 1;
            unexplained += usize::from(app["blockers"][0]["id"] == "unknown");
            // The admin's fix is the last in the list. For every third application, any of the fixes is applied.
            let fixes = app["fixes"].as_array().unwrap();
            let picked = if diagnosed % 3 == 0 && stuck.blocker != "queue.am-leak" {
                fixes.get(diagnosed / 3 % fixes.len().max(1))
            } else {
                fixes.last()
            };
            (picked.cloned().unwrap_or_default(), app["state"] == "ACCEPTED")
        } else {
            let args: Vec<String> = serde_json::from_value(setup["args"].clone()).unwrap();
            let fixes = yarn_fit(args).arg("--assume-allowed").args(sources(&setup)[with_file]).json()["fixes"].take();
            (fixes[setup["number"].as_u64().unwrap() as usize].clone(), false)
        };
        lab.reply(&fix);
        if fix.is_null() {
            continue;
        }
        let real = lab.read().unwrap_or_else(|| panic!("the lab ended during {setup} with {fix}"));
        if fix["by"] == "admin" {
            admin_fixes += 1;
        } else {
            user_fixes += 1;
        }
        if real["state"] != "RUNNING" || (!waits && real["granted"].as_u64() < fix["max_containers"]["low"].as_u64()) {
            failed_fixes.push(format!("{} {}: promised {fix}, real {real}", setup["name"], setup["app"]));
        }
    }
    lab.finish(|| {
        let all = user_fixes + admin_fixes;
        let figures = format!("{release}: {diagnosed} diagnosed, {} faults, {unexplained} unexplained; {} of {all} fixes worked ({user_fixes} for users, {admin_fixes} for admins)", faults.len(), all - failed_fixes.len());
        let summary = [&[figures][..], &faults, &failed_fixes].concat().join("\n");
        assert!(faults.is_empty() && unexplained * 20 <= diagnosed && all > 0 && failed_fixes.len() * 20 <= all, "{summary}");
        summary
    });
}

macro_rules! releases {
    ($($name:ident: $release:literal),*) => {$(
        mod $name {
            #[test]
            fn counts() {
                super::counts($release);
            }

            #[test]
            fn fixes() {
                super::fixes($release);
            }
        }
    )*};
}

releases!(hadoop_2_7: "2.7.3", hadoop_2_10: "2.10.2", hadoop_3_1: "3.1.4", hadoop_3_2: "3.2.4", hadoop_3_3: "3.3.6", hadoop_3_4: "3.4.2", hadoop_3_5: "3.5.0");
