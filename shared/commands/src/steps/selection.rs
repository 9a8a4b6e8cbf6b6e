//! Selects past applications by time, queue, name and user.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use yarn_client::Source;
use yarn_client::rest::{self, history};
use yarn_error::Result;
use yarn_logs::container_logs::AppHistory;
use yarn_model::Gaps;
use yarn_model::history::AppReport;

use super::snapshot::queue_named;
use crate::flags::common::CommonFlags;
use crate::flags::past::Selection;
use crate::flags::values::{Moment, check_interval};
use crate::report_parts::past::SelectionInfo;

const DEFAULT_PERIOD: Duration = Duration::from_secs(24 * 3600);

/// Whose applications are selected.
#[derive(Clone, Copy, PartialEq)]
pub enum UserFilter {
    Everyone,
    Caller,
    /// The caller's if there are any, and otherwise everyone's. A scheduled job often runs under a service account.
    CallerIfAny,
}

impl UserFilter {
    /// `all` is the flag `--all`. With `default_is_everyone`, only `--user` limits the selection to one user.
    pub fn new(common: &CommonFlags, all: bool, default_is_everyone: bool, selects_by_name: bool) -> Self {
        if all {
            Self::Everyone
        } else if common.source().user.is_some() {
            Self::Caller
        } else if default_is_everyone {
            Self::Everyone
        } else if selects_by_name {
            Self::CallerIfAny
        } else {
            Self::Caller
        }
    }

    pub fn is_caller_only(self, caller_has_any: bool) -> bool {
        self == Self::Caller || (self == Self::CallerIfAny && caller_has_any)
    }
}

/// The period in which the selected applications ended.
struct Period {
    since: Option<SystemTime>,
    until: Option<SystemTime>,
}

impl Period {
    fn from_flags(flags: &Selection, now: SystemTime) -> Result<Self> {
        let zone = jiff::tz::TimeZone::system();
        let mut since = flags.since.clone();
        if since.is_none() && flags.until.is_none() && flags.name.is_none() {
            since = Some(Moment::Ago(DEFAULT_PERIOD));
        }
        let since = since.map(|moment| moment.at(now, &zone));
        let until = flags.until.clone().map(|moment| moment.at(now, &zone));
        check_interval(since, until)?;
        Ok(Self { since, until })
    }

    fn includes(&self, app: &AppReport) -> bool {
        match app.finished {
            Some(end) => {
                self.since.is_none_or(|since| end >= millis(since))
                    && self.until.is_none_or(|until| end <= millis(until))
            }
            // The end time of another user's application may be hidden. The ResourceManager has then applied `since`.
            None if app.has_ended() => true,
            None => self.since.is_none() && self.until.is_none(),
        }
    }
}

fn millis(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

/// Returns the selected applications in order of submission, and a description of the selection.
pub fn select(
    flags: &Selection,
    common: &CommonFlags,
    default_is_everyone: bool,
    source: &dyn Source,
    app_history: &AppHistory,
) -> Result<(Vec<AppReport>, SelectionInfo)> {
    let period = Period::from_flags(flags, source.now())?;
    let users = UserFilter::new(common, flags.all, default_is_everyone || flags.queue.is_some(), flags.name.is_some());
    let caller = if users == UserFilter::Everyone { None } else { Some(source.caller().user) };

    let mut gaps = Gaps::default();
    let user_in_request = if users == UserFilter::Caller { caller.as_deref() } else { None };
    let mut apps = gaps.unpack(history::app_reports(source, period.since.map(millis), user_in_request)?);
    apps.retain(|app| period.includes(app));
    if let Some(queue) = &flags.queue {
        let leaf_names = leaf_names_below(source, queue)?;
        apps.retain(|app| leaf_names.contains(&app.queue));
    }
    if let Some(name) = &flags.name {
        apps.retain(|app| app.name.contains(name));
    }
    let user = caller.filter(|caller| users.is_caller_only(apps.iter().any(|app| app.user == *caller)));
    if let Some(user) = &user {
        apps.retain(|app| app.user == *user);
    }
    // A value that could not be read may belong to any of the applications.
    for app in &mut apps {
        app.gaps.casts_doubt |= gaps.casts_doubt;
    }

    let selection = SelectionInfo {
        user,
        queue: flags.queue.clone(),
        name: flags.name.clone(),
        since: period.since,
        until: period.until,
        kept: app_history.conf().parsed("yarn.resourcemanager.max-completed-applications"),
        hidden: apps.iter().filter(|app| !app.is_viewable).count(),
        gaps: gaps.sentences,
    };
    Ok((apps, selection))
}

/// Returns the path and the short name of each leaf queue at or below this queue. An application may show either.
fn leaf_names_below(source: &dyn Source, queue: &str) -> Result<Vec<String>> {
    let snapshot = rest::fetch_queues(source)?;
    let top = queue_named(&snapshot, queue)?;
    let cluster = &snapshot.cluster;
    let mut names = Vec::new();
    for leaf in cluster.leaves().filter(|&leaf| cluster.is_within(leaf, top)) {
        let leaf = &cluster.queues[leaf];
        names.push(leaf.path.clone());
        names.push(leaf.name().to_owned());
    }
    Ok(names)
}
