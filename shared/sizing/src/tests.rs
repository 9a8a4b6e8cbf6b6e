//! The rules of the advice, on runs that differ in one thing, and on random runs.

use proptest::prelude::*;
use yarn_model::history::AppReport;
use yarn_model::{AppId, AppState};

use super::run::{ManagedMemory, RoleRun, Usage};
use super::*;

const POLICY: Policy = Policy { headroom: 0.2, rounding: Rounding::NONE };

/// A complete run whose executors were measured whole.
fn run(heap_mb: i64, overhead_mb: i64, heap_used_mb: i64, overhead_used_mb: i64) -> Run {
    let request = Request {
        memory_mb: heap_mb + overhead_mb,
        heap_mb: Some(heap_mb),
        min_heap_mb: 512,
        min_overhead_mb: 384,
        vcores: 2,
        ..Request::default()
    };
    let usage = Usage {
        container_peak_mb: Some(heap_used_mb + overhead_used_mb),
        heap_used_mb: Some(heap_used_mb),
        overhead_used_mb,
        samples: 100,
        required_samples: 2,
        ..Usage::default()
    };
    let roles = vec![RoleRun { role: Role::Executor, request, usage, count: 4, seconds: 3600.0 }];
    Run { framework: Framework::Spark, coverage: Coverage::Complete, roles, ..Run::default() }
}

fn fat() -> Run {
    run(8192, 1024, 2000, 500)
}

fn with(mut run: Run, change: impl FnOnce(&mut Usage)) -> Run {
    change(&mut run.roles[0].usage);
    run
}

fn advice(runs: &[Run], policy: &Policy) -> RoleAdvice {
    advise(runs.to_vec(), policy).unwrap().roles.remove(0)
}

/// The reason, the heap and the overhead.
fn outcome(runs: &[Run]) -> (Reason, i64, i64) {
    let advice = advice(runs, &POLICY);
    (advice.reason, advice.suggested.heap_mb, advice.suggested.overhead_mb)
}

#[test]
fn heap_and_overhead_each_follow_their_largest_peak_in_any_run() {
    assert_eq!(outcome(&[fat()]), (Reason::Unused, 2432, 640));
    let failed = Run { coverage: Coverage::Failed, ..run(8192, 1024, 3000, 100) };
    assert_eq!(outcome(&[fat(), failed, run(8192, 1024, 100, 800)]), (Reason::Unused, 3648, 960));
}

#[test]
fn an_overhead_that_was_not_measured_stays_with_what_rounding_added_to_it() {
    let heap_only = with(run(8192, 819, 2000, 100), |usage| usage.container_peak_mb = None);
    let rounding = Rounding { minimum_mb: 1024, step_mb: 1024, maximum_mb: 16384 };
    let suggested = advice(&[heap_only], &Policy { rounding, ..POLICY }).suggested;
    assert_eq!((suggested.heap_mb, suggested.overhead_mb), (3072, 1024));
}

#[test]
fn the_heap_leaves_room_for_sparks_managed_memory() {
    let cached = with(fat(), |usage| usage.managed = Some(ManagedMemory { peak_mb: 1800, fraction: 0.6 }));
    assert_eq!(outcome(&[cached]), (Reason::Unused, 4480, 640));
}

#[test]
fn few_samples_get_more_headroom() {
    assert_eq!(outcome(&[with(fat(), |usage| usage.samples = 5)]), (Reason::Unused, 3008, 768));
    let one_sample = with(fat(), |usage| usage.samples = 1);
    assert_eq!(outcome(&[one_sample]), (Reason::Unmeasured(Unmeasured::TooFewSamples), 8192, 1024));
}

#[test]
fn a_heap_that_is_busy_with_garbage_collection_stays() {
    assert_eq!(outcome(&[with(run(8192, 1024, 5000, 500), |usage| usage.gc_share = 0.2)]).1, 8192);
}

#[test]
fn a_run_with_fewer_cores_does_not_justify_a_smaller_container() {
    let mut wider = with(fat(), |usage| usage.unmeasured = Some(Unmeasured::ExternalProcesses));
    assert_eq!(outcome(&[wider.clone(), fat()]).0, Reason::Unused);
    wider.roles[0].request.vcores = 8;
    assert_eq!(outcome(&[wider, fat()]).0, Reason::Unmeasured(Unmeasured::ExternalProcesses));
}

#[test]
fn the_limit_on_virtual_memory_holds_the_container_up() {
    let checked = Run { virtual_ratio: Some(2.1), ..run(4096, 409, 100, 150) };
    assert_eq!(outcome(std::slice::from_ref(&checked)), (Reason::Unused, 512, 832));
    assert_eq!(outcome(&[with(checked, |usage| usage.virtual_overhead_mb = Some(8000))]).0, Reason::VirtualLimit);
}

#[test]
fn a_kill_grows_the_job_only_until_its_size_was_raised() {
    let kill = Kill::Physical { used_mb: 2500, limit_mb: 2432 };
    let killed = with(run(2048, 384, 1500, 300), |usage| usage.kills.push(kill));
    assert_eq!(outcome(std::slice::from_ref(&killed)), (Reason::Killed(kill), 2048, 960));
    assert_eq!(outcome(&[fat(), killed]), (Reason::EarlierKill, 8192, 1024));
}

#[test]
fn a_later_run_that_failed_without_figures_stops_the_shrinking() {
    let failed = Run { coverage: Coverage::Failed, ..Run::default() };
    assert_eq!(outcome(&[fat(), failed.clone()]).0, Reason::Unused);
    assert_eq!(outcome(&[failed, fat()]).0, Reason::Incomplete(Coverage::Partial));
}

#[test]
fn growth_stops_at_the_largest_container() {
    let rounding = Rounding { minimum_mb: 1024, step_mb: 1024, maximum_mb: 12288 };
    let advice = advice(&[with(fat(), |usage| usage.kills.push(Kill::Heap))], &Policy { rounding, ..POLICY });
    assert_eq!((advice.suggested.total_mb(), advice.exceeds_maximum), (12288, true));
}

#[test]
fn the_forgotten_period_ends_with_the_oldest_application_or_the_restart() {
    let app = |cluster, finished| AppReport {
        id: AppId { cluster, number: 1 },
        state: AppState::Finished,
        finished: Some(finished),
        ..AppReport::default()
    };
    let apps = [app(100, 500), app(100, 600)];
    assert_eq!(forgotten_period(&apps, 200, 2, 100), Some(ForgottenPeriod::Evicted { before_ms: Some(500) }));
    assert_eq!(forgotten_period(&apps, 550, 2, 100), None);
    assert_eq!(forgotten_period(&apps, 200, 3, 100), None);
    assert_eq!(forgotten_period(&apps, 50, 3, 100), Some(ForgottenPeriod::Restarted { before_ms: 100 }));
    assert_eq!(forgotten_period(&apps, 50, 3, 400), None);
}

fn any_run() -> impl Strategy<Value = Run> {
    (512..40_000_i64, 384..20_000_i64, 0.0..1.0, 0.0..1.0, 2..50_u64).prop_map(
        |(heap, overhead, heap_use, use_, samples)| {
            let used = |mb: i64, share: f64| (mb as f64 * share) as i64;
            with(run(heap, overhead, used(heap, heap_use), used(overhead, use_)), |usage| usage.samples = samples)
        },
    )
}

fn any_policy() -> impl Strategy<Value = Policy> {
    (0.0..1.0, prop::sample::select(vec![1, 128, 1000, 1024])).prop_map(|(headroom, step_mb)| Policy {
        headroom,
        rounding: Rounding { minimum_mb: step_mb, step_mb, ..Rounding::NONE },
    })
}

proptest! {
    #![proptest_config(yarn_test_support::seeded(512))]

    #[test]
    fn a_new_size_holds_every_peak_with_headroom_and_is_rounded(
        runs in prop::collection::vec(any_run(), 1..4), policy in any_policy(),
    ) {
        let advice = advice(&runs, &policy);
        let (old_mb, new_mb) = (advice.current.total_mb(), advice.suggested.total_mb());
        prop_assert_eq!(policy.rounding.allocated(new_mb), new_mb);
        match advice.action {
            Action::Shrink => prop_assert!(new_mb < old_mb),
            Action::Grow => prop_assert!(new_mb > old_mb),
            Action::Keep | Action::Measure => prop_assert_eq!(advice.suggested, advice.current),
        }
        for usage in runs.iter().map(|run| &run.roles[0].usage).filter(|_| advice.action == Action::Shrink) {
            let needed = |mb: i64| (mb as f64 * (1.0 + policy.headroom)) as i64;
            prop_assert!(new_mb >= needed(usage.container_peak_mb.unwrap()));
            prop_assert!(advice.suggested.overhead_mb >= needed(usage.overhead_used_mb));
            prop_assert!(advice.suggested.heap_mb >= needed(usage.heap_used_mb.unwrap()).min(advice.current.heap_mb));
        }
    }

    #[test]
    fn advice_that_was_followed_is_left_alone(first in any_run(), policy in any_policy()) {
        let first = with(first, |usage| usage.samples = 100);
        let suggested = advice(std::slice::from_ref(&first), &policy).suggested;
        let usage = &first.roles[0].usage;
        let second = run(suggested.heap_mb, suggested.overhead_mb, usage.heap_used_mb.unwrap(), usage.overhead_used_mb);
        prop_assert_eq!(advice(&[second, first], &policy).action, Action::Keep);
    }

    #[test]
    fn nothing_shrinks_after_a_kill_a_spill_or_a_partial_run(
        mut runs in prop::collection::vec(any_run(), 1..4), position: prop::sample::Index, fault in 0..5, policy in any_policy(),
    ) {
        let position = position.index(runs.len());
        let faulty = &mut runs[position];
        match fault {
            0 => faulty.coverage = Coverage::Partial,
            1 => faulty.roles[0].usage.has_spilled = true,
            2 => faulty.roles[0].usage.kills.push(Kill::Suspected),
            3 => faulty.roles[0].usage.kills.push(Kill::Heap),
            _ => faulty.roles[0].usage.kills.push(Kill::Physical { used_mb: 0, limit_mb: 0 }),
        }
        let advice = advice(&runs, &policy);
        prop_assert!(advice.suggested.heap_mb >= advice.current.heap_mb);
        prop_assert!(advice.suggested.total_mb() >= advice.current.total_mb());
        prop_assert!(position > 0 || fault < 3 || advice.suggested.total_mb() > advice.current.total_mb());
    }
}
