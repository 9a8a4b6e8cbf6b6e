//! The fields of the report. Their names are the documented JSON keys.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_logs::daemon_logs::ZoneBasis;
use yarn_model::{Order, SchedulerKind};
use yarn_rmlog::{
    ContainerCounts, Event, Interval, LogTime, Outcome, Selection, SkipReason, Summary, Totals, Weighted,
};

use super::events::skip_name;
use super::finding::FindingRow;
use super::format::TimeFormat;
use super::input::{Input, Note};
use super::timeline::TimelineReport;
use crate::envelope::Envelope;
use crate::report_parts::ClusterInfo;

const MAX_BUSIEST: usize = 20;

#[derive(Serialize, JsonSchema)]
pub struct SchedlogReport {
    #[serde(flatten)]
    pub(super) envelope: Envelope<Option<ClusterInfo>>,
    pub(super) log: LogInfo,
    pub(super) totals: Totals,
    pub(super) activity: Option<Activity>,
    /// The 20 busiest queues.
    pub(super) queues: Vec<BusiestRow>,
    /// The 20 busiest applications.
    pub(super) applications: Vec<BusiestRow>,
    /// The 20 busiest nodes.
    pub(super) nodes: Vec<BusiestRow>,
    /// The queues that the scheduler skipped.
    pub(super) skips: Vec<SkipRow>,
    /// The last 200 state changes of the nodes and the ResourceManager, except nodes that joined the cluster.
    pub(super) changes: Vec<ChangeRow>,
    /// The timeline for `--app` or `--node`.
    pub(super) timeline: Option<TimelineReport>,
    pub(super) findings: Vec<FindingRow>,
    /// What was not read, or what this log cannot show.
    pub(super) notes: Vec<Note>,
    #[serde(skip)]
    pub(super) display: DisplayData,
}

/// The data that only the table view needs.
pub(super) struct DisplayData {
    pub is_check: bool,
    pub selection: Selection,
    pub times: TimeFormat,
    pub span: Option<Interval>,
    pub log_start: Option<LogTime>,
    pub longest_silence: Option<Interval>,
    pub nodes_joined: u64,
    pub expects_proposals: bool,
}

/// What was read.
#[derive(Serialize, JsonSchema)]
pub(super) struct LogInfo {
    /// The cluster or bundle that the files belong to. It is null for local files.
    pub source: Option<String>,
    pub files: Vec<String>,
    /// The time of the first entry that was read.
    first: Option<String>,
    /// The time of the last entry that was read.
    last: Option<String>,
    pub zone: String,
    pub zone_from: ZoneBasis,
    pub release: Option<String>,
    pub scheduler: Option<SchedulerKind>,
}

/// The number of entries and of allocated containers in each step of time.
#[derive(Serialize, JsonSchema)]
pub(super) struct Activity {
    start: String,
    pub step_ms: i64,
    pub entries: Vec<u64>,
    pub allocated: Vec<u64>,
}

/// The containers of one queue, application or node.
#[derive(Serialize, JsonSchema)]
pub(super) struct BusiestRow {
    #[serde(flatten)]
    pub subject: Subject,
    pub allocated: u64,
    pub reserved: u64,
    pub preempted: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    queue: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Subject {
    /// The ID of an application or a node.
    Id(String),
    /// A queue as the log names it, which may be without its path.
    Name(String),
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SkipRow {
    pub queue: String,
    /// Either `no-access` or `no-demand`.
    reason: &'static str,
    /// The partition's node label. It is null for the default partition.
    pub label: Option<String>,
    pub count: u64,
    #[serde(skip)]
    pub skip_reason: SkipReason,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ChangeRow {
    time: String,
    /// The node's ID. It is null for the ResourceManager.
    pub node: Option<String>,
    pub state: String,
    #[serde(skip)]
    pub log_time: LogTime,
}

impl SchedlogReport {
    pub fn new(mut outcome: Outcome, selection: &Selection, input: Input, is_check: bool) -> Self {
        let span = outcome.span;
        let times = TimeFormat::new(input.zone.clone(), span);
        let activity = span.map(|span| Activity::new(&mut outcome.summary, span, &times));
        let summary = &outcome.summary;
        let totals = &summary.totals;
        let end = span.unwrap_or_default().last;
        let release = outcome.release.as_deref().map(str::to_owned);
        let cluster = input.origin.clone().zip(input.time).map(|(origin, time)| ClusterInfo {
            scheduler: outcome.scheduler.map(|scheduler| scheduler.kind),
            ..ClusterInfo::without_queues(origin, release.clone(), time)
        });
        let timeline = outcome.timeline.as_ref();
        Self {
            envelope: Envelope::new(cluster, input.assumptions()).with_errors(&input.errors),
            totals: totals.clone(),
            activity,
            queues: busiest(&summary.queues.all, |queue| Subject::Name(queue.to_string())),
            applications: busiest(&summary.apps.all, |app| Subject::Id(app.to_string())),
            nodes: busiest(&summary.nodes.all, |node| Subject::Id(node.to_string())),
            skips: skips(summary),
            changes: summary.changes.iter().map(|event| ChangeRow::new(event, &times)).collect(),
            timeline: timeline.map(|timeline| TimelineReport::new(timeline, selection, totals, end, &times)),
            findings: outcome.findings.iter().map(|finding| FindingRow::new(finding, totals.bytes, &times)).collect(),
            notes: input.notes(&outcome, selection),
            log: LogInfo {
                source: input.origin,
                files: input.files,
                first: span.map(|span| times.exact(span.first)),
                last: span.map(|span| times.exact(span.last)),
                zone: input.zone.name(),
                zone_from: input.zone.basis,
                release,
                scheduler: outcome.scheduler.map(|scheduler| scheduler.kind),
            },
            display: DisplayData {
                is_check,
                selection: selection.clone(),
                times,
                span,
                log_start: input.log_start,
                longest_silence: outcome.longest_silence,
                nodes_joined: summary.joined,
                expects_proposals: outcome.scheduler_makes_proposals(),
            },
        }
    }
}

impl Activity {
    fn new(summary: &mut Summary, span: Interval, times: &TimeFormat) -> Self {
        let (start, entries) = summary.entries.series(span.first, span.last);
        let (_, allocated) = summary.allocations.series(span.first, span.last);
        Self { start: times.exact(start), step_ms: summary.entries.step, entries, allocated }
    }
}

impl ChangeRow {
    fn new(event: &Event, times: &TimeFormat) -> Self {
        Self {
            time: times.exact(event.time),
            node: event.node.as_deref().map(str::to_owned),
            state: event.state().to_owned(),
            log_time: event.time,
        }
    }
}

fn busiest<'a, K: Ord + 'a>(
    all: impl IntoIterator<Item = (&'a K, &'a ContainerCounts)>,
    subject: impl Fn(&K) -> Subject,
) -> Vec<BusiestRow> {
    let mut all: Vec<_> = all.into_iter().collect();
    all.order_by_key(|&(key, counts)| (Reverse(counts.weight()), key));
    let row = |(key, counts): (&K, &ContainerCounts)| BusiestRow {
        subject: subject(key),
        allocated: counts.allocated,
        reserved: counts.reserved,
        preempted: counts.preempted,
        user: counts.user.as_deref().map(str::to_owned),
        queue: counts.queue.as_deref().map(str::to_owned),
    };
    all.into_iter().take(MAX_BUSIEST).map(row).collect()
}

/// Returns the skipped queues. Those without access come first, because only they can be a configuration mistake.
fn skips(summary: &Summary) -> Vec<SkipRow> {
    let mut skips: Vec<_> = summary.skips.all.iter().collect();
    skips.order_by_key(|&(skipped, &count)| (skipped.reason, Reverse(count), skipped));
    let rows = skips.into_iter().map(|(skipped, &count)| SkipRow {
        queue: skipped.queue.to_string(),
        reason: skip_name(skipped.reason),
        label: skipped.partition.as_deref().map(str::to_owned),
        count,
        skip_reason: skipped.reason,
    });
    rows.collect()
}
