//! On a cluster with many applications, `yarn-fit` requests only those of some queues. Its answer must not change.

use serde_json::{Value, json};

use crate::support::replay::{Recorded, intercept, recordings};
use crate::support::{Run, yarn_fit};

/// Returns the report, and the numbers of requests for one queue's applications and for all applications.
///
/// Without `supports_filter`, the ResourceManager answers a request for one queue with an empty list.
fn answer(recorded: &Recorded, supports_filter: bool) -> (Value, [usize; 2]) {
    let all: Value = serde_json::from_str(&recorded.replies["unfinished-apps"]).unwrap();
    let rm = recorded.serve_behind(move |request| {
        let Some(queue) = request.url().split('&').find_map(|pair| pair.strip_prefix("queue=")) else {
            return Some(request);
        };
        let apps =
            all["apps"]["app"].as_array().into_iter().flatten().filter(|app| supports_filter && app["queue"] == queue);
        let body = json!({"apps": {"app": apps.collect::<Vec<_>>()}}).to_string();
        intercept(request, 200, &[], &body)
    });
    let mut report = yarn_fit(&recorded.question.case.args).args(["--rm", &rm.address]).json();
    report["cluster"].take();
    (report, [rm.count("queue="), rm.count("RUNNING&user.name")])
}

#[test]
fn the_answer_is_the_same_with_only_the_queues_that_have_pending_requests() {
    let mut filtered_cases = 0;
    let is_random = |recorded: &Recorded| recorded.question.case.name.contains("capacity-random");
    for mut recorded in recordings("3.4.2").filter(is_random) {
        let (expected, _) = answer(&recorded, true);
        recorded.edit("metrics", |metrics| metrics["clusterMetrics"]["appsRunning"] = 101.into());
        let (report, [queue_requests, full_requests]) = answer(&recorded, true);
        assert_eq!((&report, full_requests), (&expected, 0), "{}", recorded.question.case.name);
        if queue_requests > 0 {
            filtered_cases += 1;
            assert_eq!(answer(&recorded, false), (expected, [queue_requests, 1]));
        }
    }
    assert!(filtered_cases > 0);
}
