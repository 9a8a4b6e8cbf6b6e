//! From an application to the container that failed first, reading only as much as the verdict needs.

use super::Trail;
use super::reading::Logs;
use crate::failure::causes::NONE;
use crate::failure::{self, Kind, Known, Origin, Text, Verdict};
use crate::model::ContainerId;
use crate::model::history::{Attempt, Container, Run};
use crate::rest::history::{self, timeline};
use crate::rest::in_parallel;

/// Of each file. The next is read only while nothing but noise was found.
const TAILS: [u64; 3] = [256 << 10, 4 << 20, 32 << 20];
const MOST_SUSPECTS: usize = 3;
/// When nothing says which worker failed.
const MOST_SEARCHED: usize = 12;
/// A node that was heard from later than this after the failure had come back, so its state is another story.
const SAME_EVENT_MS: u64 = 5 * 60 * 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Diagnostics,
    Logs,
}

/// What one attempt came to.
pub struct Followed {
    pub verdict: Verdict,
    /// Sentences on what could not be read.
    pub gaps: Vec<String>,
}

/// Why an application ended as it did.
pub struct Story {
    pub run: Run,
    pub attempts: Vec<Attempt>,
    /// The one that the verdict is about.
    pub attempt: Option<u32>,
    pub followed: Followed,
}

impl Trail<'_> {
    /// `wanted` is an attempt's number, when the user named one.
    pub fn story(&self, run: Run, wanted: Option<u32>) -> Story {
        let only = run.last_attempt().filter(|last| last.id.number == 1 && run.has_ended());
        let attempts = only.map_or_else(
            || self.attempts(&run).unwrap_or_else(|_| run.last_attempt().into_iter().collect()),
            |only| vec![only],
        );
        let follow = |attempt: Option<&Attempt>| {
            let is_last = attempt.is_none_or(|attempt| attempts.last().is_some_and(|last| last.id == attempt.id));
            (attempt.map(|attempt| attempt.id.number), self.follow(&run, attempt, is_last, Depth::Logs))
        };
        let named = attempts.iter().find(|attempt| Some(attempt.id.number) == wanted);
        let (mut attempt, mut followed) = follow(named.or(attempts.last()));
        let mut first = None;
        let earlier = attempts.first().filter(|_| attempts.len() > 1 && named.is_none());
        let root =
            failure::root_attempt(&followed.verdict, || Some(first.insert(follow(Some(earlier?))).1.verdict.clone()));
        if let Some((verdict, (number, Followed { gaps, .. }))) = root.zip(first) {
            (attempt, followed) = (number, Followed { verdict, gaps });
        }
        Story { run, attempts, attempt, followed }
    }

    /// An application that was turned away has no attempt.
    pub fn follow(&self, run: &Run, attempt: Option<&Attempt>, is_last: bool, depth: Depth) -> Followed {
        let is_unknown = run.is_known_by_logs_alone();
        if is_last && !run.has_failed() && !is_unknown {
            return Followed { verdict: Verdict::of(&NONE), gaps: Vec::new() };
        }
        let master = attempt.and_then(|attempt| attempt.master.as_ref());
        let application_type = Some(&*run.application_type).filter(|_| !is_unknown);
        let known = Known { application_type, has_failed: !is_unknown || !is_last, logs_were_read: false };
        let mut search = Search {
            trail: self,
            run,
            known,
            told: Vec::new(),
            read: Vec::new(),
            unreadable: Vec::new(),
            suspects: Vec::new(),
            gaps: Vec::new(),
        };
        match attempt.filter(|_| !is_last) {
            Some(attempt) => match self.diagnostics(run, attempt) {
                Ok(said) => search.tell(Kind::Diagnostics, format!("the diagnostics of {}", attempt.id), &said),
                Err(why) => search.gaps.push(format!("The diagnostics of {} could not be read: {why}.", attempt.id)),
            },
            None => search.tell(Kind::Diagnostics, format!("the diagnostics of {}", run.id), &run.diagnostics),
        }
        let mut verdict = search.verdict();
        if master.is_none() && !run.is_viewable && !run.is_forgotten && !verdict.is_settled() {
            search.gaps.push(format!("Its logs {}.", self.closed(run)));
        }
        if let Some((attempt, master)) = attempt.zip(master) {
            if depth == Depth::Logs && (!verdict.is_settled() || verdict.lacks_jvm_flags()) {
                verdict = search.logs(attempt, master);
            }
            verdict = search.place(verdict, attempt, master);
        }
        let shortfalls = search.read.iter().flat_map(|(logs, _)| logs.shortfalls()).filter(|_| !verdict.has_root());
        let gaps = search.gaps.iter().cloned().chain(shortfalls).filter(|_| !verdict.certain).collect();
        Followed { verdict, gaps }
    }

    fn diagnostics(&self, run: &Run, attempt: &Attempt) -> Result<String, String> {
        if !run.is_forgotten {
            return history::attempt_diagnostics(self.source, attempt.id).map_err(|error| error.message);
        }
        let told = self.timeline().and_then(|server| timeline::attempts(self.source, &server, run.id).ok());
        let own = told.into_iter().flatten().find(|(other, _)| other.id == attempt.id);
        own.map(|(_, said)| said).ok_or_else(|| "the ResourceManager has forgotten the application".to_owned())
    }
}

/// The evidence on one attempt so far.
struct Search<'a> {
    trail: &'a Trail<'a>,
    run: &'a Run,
    known: Known<'a>,
    told: Vec<Text>,
    read: Vec<(Logs, Vec<Text>)>,
    unreadable: Vec<ContainerId>,
    /// The workers that failed, the first first.
    suspects: Vec<Container>,
    gaps: Vec<String>,
}

impl Search<'_> {
    fn tell(&mut self, kind: Kind, name: String, said: &str) {
        self.told.push(Text::new(Origin::new(kind, name), said.as_bytes()));
    }

    fn verdict(&self) -> Verdict {
        failure::explain(
            &self.told.iter().chain(self.read.iter().flat_map(|(_, texts)| texts)).collect::<Vec<_>>(),
            self.known,
        )
    }

    /// Reads these containers, again where more of them is to be had.
    fn read(&mut self, containers: &[Container], most: u64) {
        let is_wanted =
            |container: &&Container| match self.read.iter().find(|(logs, _)| logs.container.id == container.id) {
                Some((logs, _)) => logs.is_cut(),
                None => !self.unreadable.contains(&container.id),
            };
        let wanted: Vec<_> = containers.iter().filter(is_wanted).collect();
        let with_texts = |logs: Logs| (logs.texts(), logs);
        let outcomes = in_parallel(&wanted, |container| self.trail.read(self.run, container, most).map(with_texts));
        for (container, outcome) in wanted.iter().zip(outcomes) {
            match outcome {
                Ok((texts, logs)) => {
                    match self.read.iter_mut().find(|(earlier, _)| earlier.container.id == logs.container.id) {
                        Some(earlier) => *earlier = (logs, texts),
                        None => self.read.push((logs, texts)),
                    }
                }
                Err(gap) => {
                    self.unreadable.push(container.id);
                    self.gaps.push(gap);
                }
            }
        }
    }

    fn logs(&mut self, attempt: &Attempt, master: &Container) -> Verdict {
        for most in TAILS {
            self.read(std::slice::from_ref(master), most);
            let mut verdict = self.verdict();
            if verdict.is_settled() && !verdict.is_in_worker {
                return verdict;
            }
            self.suspects = self.suspects(attempt, master);
            if !verdict.is_settled() || verdict.lacks_jvm_flags() {
                self.read(&self.suspects.clone(), most);
                verdict = self.verdict();
            }
            if verdict.has_root() {
                return verdict;
            }
            if !self.read.iter().any(|(logs, _)| logs.is_cut()) {
                break;
            }
        }
        // The master reported the failure itself, so it lies in some worker.
        if self.suspects.is_empty() && (self.run.state == "FINISHED" || self.run.is_known_by_logs_alone()) {
            let all = self.trail.containers(self.run).0.into_iter();
            let workers = all.filter(|container| container.id.attempt == attempt.id && container.id != master.id);
            self.read(&workers.take(MOST_SEARCHED).collect::<Vec<_>>(), TAILS[0]);
        }
        self.known.logs_were_read = self.gaps.is_empty() && !self.read.iter().any(|(logs, _)| logs.is_cut());
        self.verdict()
    }

    fn suspects(&mut self, attempt: &Attempt, master: &Container) -> Vec<Container> {
        let (trail, run) = (self.trail, self.run);
        let own_log =
            self.read.iter().find(|(logs, _)| logs.container.id == master.id).map(|(logs, _)| logs.plain_text());
        let (log, task) = (own_log.unwrap_or_default() + &run.diagnostics, failure::failed_task(&run.diagnostics));
        let mut failed = failure::failed_containers(&log, attempt.id, task);
        failed.truncate(MOST_SUSPECTS);
        let mut found = if failed.is_empty() { Vec::new() } else { trail.named_in(&log, attempt.id) };
        let is_placed = |id: &ContainerId| found.iter().any(|named| named.id == *id && named.host.is_some());
        if failed.is_empty() || !failed.iter().all(is_placed) {
            let tries = task
                .zip(trail.job_history())
                .and_then(|(task, server)| history::failed_task_tries(trail.source, &server, run.id, task).ok());
            let ended = trail
                .ended_containers(attempt.id)
                .into_iter()
                .filter(|ended| ended.id != master.id && ended.exit_code.is_some_and(failure::is_failure));
            let mut remembered: Vec<_> = tries.into_iter().flatten().chain(ended).collect();
            remembered.sort_by_key(|container| container.id);
            for container in remembered.into_iter().take(MOST_SUSPECTS) {
                self.tell_of(&container);
                failed.extend((!failed.contains(&container.id)).then_some(container.id));
                found.push(container);
            }
            let is_lost = |id: &ContainerId| !found.iter().any(|named| named.id == *id && named.host.is_some());
            if failed.iter().any(is_lost) {
                found.extend(trail.containers(run).0);
            }
        }
        let suspect = |id: ContainerId| {
            let mut container = Container::new(id, None, None);
            found.iter().filter(|other| other.id == id).for_each(|other| container.complete(other.clone()));
            container
        };
        failed.into_iter().map(suspect).collect()
    }

    /// What a history server remembers of a worker's end.
    fn tell_of(&mut self, container: &Container) {
        let code = container.exit_code.map(|code| format!("\nExit code: {code}")).unwrap_or_default();
        let name = format!("the diagnostics of {}", container.id);
        let origin = Origin {
            container: Some(container.id),
            host: container.host.clone(),
            ..Origin::new(Kind::Diagnostics, name)
        };
        self.told.retain(|text| text.origin.name != origin.name);
        self.told.push(Text::new(origin, (container.diagnostics.clone() + &code).as_bytes()));
    }

    /// Names the container that failed and its host, and asks what became of a node that was lost.
    fn place(&mut self, mut verdict: Verdict, attempt: &Attempt, master: &Container) -> Verdict {
        let named = |id: ContainerId| {
            self.suspects.iter().chain(self.read.iter().map(|(logs, _)| &logs.container)).find(|one| one.id == id)
        };
        let culprit = match verdict.container.filter(|id| *id != master.id && id.attempt == attempt.id) {
            Some(id) => Some(named(id).cloned().unwrap_or_else(|| Container::new(id, None, None))),
            // A task failed, and the container that ran it did not.
            None if verdict.is_in_worker && verdict.host.is_some() => return verdict,
            None if verdict.is_in_worker => self.suspects.first().cloned(),
            None => Some(master.clone()),
        };
        let node = culprit
            .as_ref()
            .filter(|_| verdict.is_of_a_node_that_left())
            .and_then(|culprit| self.trail.node_of(culprit));
        let ended = attempt.finished.unwrap_or(u64::MAX);
        match node.filter(|node| node.state == "UNHEALTHY" || (node.has_left() && node.last_heard < ended.saturating_add(SAME_EVENT_MS))) {
            Some(node) => {
                let said = format!("{} node state {} {}", node.id, node.state, node.health);
                self.tell(Kind::NodeState, "the list of nodes, now".into(), &said);
                self.told.rotate_right(1);
                verdict = self.verdict();
            }
            None => self.gaps.extend(node.map(|node| {
                format!("{} has been back since and is {} now, so whether it was lost, unhealthy or decommissioned no longer shows.", node.host(), node.state)
            })),
        }
        verdict.container = culprit.as_ref().map(|culprit| culprit.id);
        verdict.host = culprit.and_then(|culprit| culprit.host);
        verdict
    }
}
