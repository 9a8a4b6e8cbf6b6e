//! What happened on each attempt of an application.

use super::{Depth, Followed, Trail};
use crate::failure::Try;
use crate::failure::causes::NONE;
use crate::model::history::{Attempt, Container, Run};
use crate::rest::in_parallel;
use crate::rest::logs::LogFile;

/// Of an application with more, only the first few and the last few are followed into their logs.
const MOST_IN_DEPTH: usize = 8;

type Files = Result<Vec<LogFile>, String>;

pub struct Record {
    pub run: Run,
    pub attempts: Vec<(Attempt, Followed)>,
    /// The verdict on an application that had no attempt.
    pub refusal: Option<Followed>,
    /// The most attempts that it may make.
    pub limit: Option<u32>,
    /// Each with its files, or a sentence on why they cannot be had. None unless asked for.
    pub containers: Option<Vec<(Container, Files)>>,
    pub gaps: Vec<String>,
}

impl Trail<'_> {
    /// Unless it is to be `exact`, an application that tells of its only attempt costs no request.
    pub fn record(&self, run: &Run, depth: Depth, exact: bool, with_containers: bool) -> Record {
        let mut gaps = Vec::new();
        let listed =
            if exact || run.was_retried() { self.attempts(run) } else { Ok(run.last_attempt().into_iter().collect()) };
        let listed = listed.unwrap_or_else(|error| {
            gaps.push(format!("The attempts of {} could not be listed ({}).", run.id, error.message));
            run.last_attempt().into_iter().collect()
        });
        let places: Vec<_> = (0..listed.len()).collect();
        let followed = in_parallel(&places, |&place| {
            let is_inner = place.min(listed.len() - 1 - place) >= MOST_IN_DEPTH / 2;
            self.follow(
                run,
                Some(&listed[place]),
                place + 1 == listed.len(),
                if is_inner { Depth::Diagnostics } else { depth },
            )
        });
        let containers = with_containers.then(|| {
            let (found, missing) = self.containers(run);
            gaps.extend(missing);
            let files = in_parallel(&found, |container| self.files(run, container).map(|listing| listing.files));
            found.into_iter().zip(files).collect()
        });
        Record {
            run: run.clone(),
            refusal: (listed.is_empty() && run.has_failed()).then(|| self.follow(run, None, true, Depth::Diagnostics)),
            attempts: listed.into_iter().zip(followed).collect(),
            limit: self.limit(run),
            containers,
            gaps,
        }
    }

    /// Only a failed application's diagnostics show its own limit.
    fn limit(&self, run: &Run) -> Option<u32> {
        let stated = |words: &str| run.diagnostics.split_once(words)?.1.split([')', ';']).next()?.parse::<u32>().ok();
        let own = [stated("global limit ="), stated("local limit is =")].into_iter().flatten().min();
        let of_cluster = || {
            let setting = |name: &str| self.conf().parsed(&format!("yarn.resourcemanager.am.{name}"));
            setting("global.max-attempts").or_else(|| setting("max-attempts"))
        };
        own.or_else(|| (!run.has_ended()).then(of_cluster).flatten())
    }
}

impl Record {
    /// The attempts that have ended on a known host. `by_family` takes names that differ in digits for one job.
    /// `of_masters` counts a master that lived to report its job's failure as having run well.
    pub fn tries(&self, by_family: bool, of_masters: bool) -> impl Iterator<Item = Try> {
        let (run, job) = (&self.run, if by_family { self.run.family() } else { self.run.name.clone() });
        self.attempts.iter().enumerate().filter_map(move |(place, (attempt, followed))| {
            let (is_last, verdict) = (place + 1 == self.attempts.len(), &followed.verdict);
            let masters = attempt.master.as_ref()?.host.clone();
            let ran_well = of_masters && is_last && run.state == "FINISHED";
            let (cause, host) = match verdict.cause {
                _ if is_last && !run.has_ended() => return None,
                _ if ran_well => (&NONE, masters),
                cause if *cause == NONE => (cause, masters),
                cause => (cause, verdict.host.clone()),
            };
            Some(Try {
                app: run.id,
                job: (run.user.clone(), job.clone()),
                host: host?,
                cause,
                exit_code: verdict.exit_code,
            })
        })
    }
}
