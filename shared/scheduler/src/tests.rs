//! Properties that hold for any job on any cluster. The counts themselves are judged by real Hadoop, in `tests/`.

use proptest::prelude::*;
use yarn_model::{
    Action, Calculator, Capacity, Cluster, Configuration, Estimate, Fallback, Load, MEMORY, Matcher, NO_LABEL,
    NodeGroup, NodeSet, Placement, QueueConfiguration, ROOT, ReleaseRules, Resources, Rule, SchedulerKind, Setting,
};

use super::*;

/// An idle cluster with one leaf.
fn cluster() -> impl Strategy<Value = Cluster> {
    let node_groups = prop::collection::vec((1..=128_i64, 1..=32_i64, 1..=40_u64), 1..4);
    let scheduler = prop::sample::select(vec![SchedulerKind::Capacity, SchedulerKind::Fair, SchedulerKind::Fifo]);
    let minimum = prop::sample::select(vec![1, 32, 512, 1024]);
    (node_groups, scheduler, minimum, any::<[bool; 2]>(), 0.01..1.0_f32, 0.1..4.0_f32).prop_map(
        |(node_groups, scheduler, minimum, [dominant, modern], part, factor)| {
            let pool = |(gib, vcores, nodes)| {
                let size = Resources::new(gib * 1024, vcores);
                NodeGroup { partition: NO_LABEL.into(), total: size, free: size, nodes }
            };
            let rules = ReleaseRules {
                shows_partitions: modern,
                user_limit_by_usage: modern,
                queue_limit_per_resource: modern,
                fair_tests_ahead: modern,
                ..ReleaseRules::default()
            };
            let placement = Placement { known: true, ..Placement::default() };
            let mut configuration = Configuration { scheduler, rules, placement, ..Configuration::default() };
            configuration.add_queue(QueueConfiguration { path: "root".into(), ..QueueConfiguration::default() });
            let mut leaf = QueueConfiguration {
                path: "root.default".into(),
                parent: Some(ROOT),
                is_leaf: true,
                ..QueueConfiguration::default()
            };
            leaf.settings.user_limit_factor = Setting::changed(factor);
            let percent = |fraction: f32| Setting::changed(Capacity::Percent(f64::from(fraction) * 100.0));
            leaf.settings.partition_mut(NO_LABEL).capacity = percent(part);
            leaf.settings.partition_mut(NO_LABEL).maximum = percent(part.sqrt());
            configuration.add_queue(leaf);
            if scheduler == SchedulerKind::Fair {
                let action = Action::Place { path: "root.default".into(), create: true, create_parent: true };
                let rule =
                    Rule { matcher: Matcher::Anyone, action, fallback: Fallback::NextRule, text: "default".into() };
                configuration.placement.rules.push(rule);
            }
            let settings = &mut configuration.settings;
            settings.minimum_allocation = Setting::changed(Estimate::exact(Resources::new(minimum, 1)));
            settings.increment_allocation = settings.minimum_allocation.clone();
            settings.maximum_allocation = Setting::changed(Estimate::exact(Resources::UNLIMITED));
            settings.calculator = Setting::changed(if dominant { Calculator::Dominant } else { Calculator::Memory });
            let nodes = NodeSet { groups: node_groups.into_iter().map(pool).collect(), ..NodeSet::default() };
            let mut cluster = resolve::resolve(configuration.into(), nodes, Load::default());
            infer(&mut cluster, &[], None);
            cluster
        },
    )
}

fn job() -> impl Strategy<Value = Job> {
    (1..=40_000_i64, 1..=4_i64, 0..=300_u64, 0..=4096_i64).prop_map(|(memory_mb, vcores, count, am_memory_mb)| Job {
        memory_mb,
        vcores,
        count,
        am_memory_mb,
        am_vcores: 1,
        ..Job::default()
    })
}

proptest! {
    #![proptest_config(yarn_test_support::seeded(200))]

    #[test]
    fn the_verdict_follows_from_the_range(cluster in cluster(), job in job()) {
        let now = fit(&cluster, &[], &job, false).now;
        let Range { low, expected, high } = now.workers;
        prop_assert!(low <= expected && expected <= high);
        let as_promised = match now.verdict {
            Verdict::Fits => low >= job.count,
            Verdict::Maybe => job.count <= high && (low < job.count || job.count == 0),
            Verdict::Partial => high < job.count,
            Verdict::Waits | Verdict::Refused => expected == 0 && high < job.count.max(1),
        };
        prop_assert!(as_promised, "{:?} for {:?}", now.verdict, now.workers);
        prop_assert!(low == high || !now.unknowns.is_empty() || !now.doubts.is_empty(), "a range without a reason");
    }

    #[test]
    fn no_more_is_granted_than_the_nodes_hold_and_no_less_than_asked(cluster in cluster(), job in job()) {
        let now = fit(&cluster, &[], &job, false).now;
        prop_assert!(now.likely.worker[MEMORY] >= job.memory_mb);
        prop_assert!(now.likely.worker.times(now.workers.high)[MEMORY] <= cluster.total(NO_LABEL)[MEMORY]);
    }

    #[test]
    fn the_count_asked_for_does_not_change_the_room(cluster in cluster(), job in job()) {
        let room = |count| fit(&cluster, &[], &Job { count, ..job.clone() }, false).now.workers;
        prop_assert_eq!(room(1), room(2_000_000_000));
    }

    #[test]
    fn an_idle_cluster_is_its_own_outlook(cluster in cluster(), job in job()) {
        let fit = fit(&cluster, &[], &job, false);
        prop_assert_eq!(fit.now.workers, fit.idle.workers);
        prop_assert_ne!(fit.outlook, Outlook::Wait);
    }

    #[test]
    fn the_binding_limit_allows_exactly_the_count(cluster in cluster(), job in job()) {
        let now = fit(&cluster, &[], &job, false).now;
        let binding: Vec<_> = now.likely.checks.iter().filter(|check| check.binding).collect();
        prop_assert!(!binding.is_empty() && binding.iter().all(|check| check.limit.allows == now.workers.expected));
    }

    #[test]
    fn earlier_questions_do_not_change_an_answer(cluster in cluster(), jobs in prop::collection::vec(job(), 3)) {
        let predictor = predict::Predictor::new(&cluster);
        // Jobs that differ in one size alone are the ones that could be taken for each other.
        for job in jobs.iter().flat_map(|one| [one.clone(), Job { am_memory_mb: one.am_memory_mb, ..jobs[0].clone() }]) {
            prop_assert_eq!(format!("{:?}", predictor.predict(&job)), format!("{:?}", predict::predict(&cluster, &job)));
        }
    }
}
