//! Fetches an application's attempts and logs, as far as `failure` needs them.

mod containers;
mod follow;
mod places;
mod reading;
mod record;
mod shelves;

use std::sync::OnceLock;

use crate::error::Result;
use crate::model::AppId;
use crate::model::history::{Attempt, Container, NodeNow, Run};
use crate::rest::history::{self, timeline};
use crate::source::{Properties, Source};

pub use follow::{Depth, Followed, Story};
pub use record::Record;

/// One look at a cluster's past. What several applications need is asked for once, and only if needed.
pub struct Trail<'a> {
    source: &'a dyn Source,
    /// A log server that the user named.
    log_server: Option<&'a str>,
    conf: OnceLock<Properties>,
    nodes: OnceLock<Result<Vec<NodeNow>>>,
}

impl<'a> Trail<'a> {
    pub fn new(source: &'a dyn Source, log_server: Option<&'a str>) -> Self {
        Self { source, log_server, conf: OnceLock::new(), nodes: OnceLock::new() }
    }

    /// From the ResourceManager, else from the timeline server, else what its aggregated logs tell.
    pub fn run(&self, id: AppId) -> Result<Run> {
        history::run(self.source, id).or_else(|error| {
            if !error.is_absent {
                return Err(error);
            }
            let only_logs = || {
                let run = Run { id, state: Run::UNKNOWN.into(), is_forgotten: true, ..Run::default() };
                (!self.stored_containers(&run).is_empty()).then_some(run)
            };
            self.timeline()
                .and_then(|server| timeline::run(self.source, &server, id).ok())
                .or_else(only_logs)
                .ok_or(error)
        })
    }

    /// In order. An end that the release does not tell is the next one's start, or the application's end.
    pub fn attempts(&self, run: &Run) -> Result<Vec<Attempt>> {
        let mut attempts =
            if run.is_forgotten { self.remembered_attempts(run) } else { history::attempts(self.source, run.id)? };
        let ends: Vec<_> = attempts.iter().skip(1).map(|next| next.started).chain([run.finished]).collect();
        attempts.iter_mut().zip(ends).for_each(|(attempt, end)| attempt.finished = attempt.finished.or(end));
        Ok(attempts)
    }

    fn remembered_attempts(&self, run: &Run) -> Vec<Attempt> {
        let told = self.timeline().and_then(|server| timeline::attempts(self.source, &server, run.id).ok());
        let mut attempts: Vec<_> = told.into_iter().flatten().map(|(attempt, _)| attempt).collect();
        let ended: Vec<_> = attempts.iter().flat_map(|attempt| self.ended_containers(attempt.id)).collect();
        for master in ended.into_iter().chain(self.stored_containers(run)).filter(|container| container.id.number == 1)
        {
            match attempts.iter_mut().find(|attempt| attempt.id == master.id.attempt) {
                Some(attempt) => attempt.master.get_or_insert(master.clone()).complete(master),
                None => attempts.push(Attempt {
                    id: master.id.attempt,
                    started: None,
                    finished: None,
                    master: Some(master),
                    logs_url: None,
                }),
            }
        }
        attempts.sort_by_key(|attempt| attempt.id);
        attempts
    }

    /// The ResourceManager's configuration, or this host's where that is closed.
    pub fn conf(&self) -> &Properties {
        self.conf.get_or_init(|| crate::rest::read_conf(self.source).unwrap_or_else(|_| self.source.site()))
    }

    fn nodes(&self) -> &[NodeNow] {
        self.nodes.get_or_init(|| history::nodes(self.source)).as_deref().unwrap_or_default()
    }

    /// A NodeManager that restarts on another port leaves its old entry behind, so the ID counts before the host.
    fn node_of(&self, container: &Container) -> Option<&NodeNow> {
        let on_host = self.nodes().iter().filter(|node| Some(node.host()) == container.host.as_deref());
        on_host.min_by_key(|node| (Some(&node.id) != container.node.as_ref(), node.has_left()))
    }
}
