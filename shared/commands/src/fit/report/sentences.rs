//! The sentences of the answer, around the table of limits.

use yarn_model::{Calculator, CalculatorSource, MEMORY, Resources, Snapshot, VCORES};
use yarn_output::units::{Size, counted, either, memory, ranged};
use yarn_scheduler::{
    Access, AclUncertainty, Check, Fit, Job, Outlook, PlacementEvidence, Prediction, Range, Verdict, scheduler_of,
};

use super::doubts;

/// The flags that affect the report.
#[derive(Clone, Copy, Debug)]
pub struct FitOptions {
    pub nodes: bool,
    pub elastic: bool,
    pub made_trial: bool,
    /// No trial can be made on a bundle.
    pub is_from_bundle: bool,
    /// Whether the user left the AM's size at its default.
    pub has_default_am: bool,
    /// With `--min`, the number of containers that the job asks for. The job's own count is then the minimum.
    pub requested: Option<u64>,
}

/// A labelled paragraph of the screen.
pub struct Paragraph {
    pub label: &'static str,
    pub text: String,
}

pub struct Sentences<'a> {
    pub snapshot: &'a Snapshot,
    pub job: &'a Job,
    pub fit: &'a Fit,
    pub options: FitOptions,
}

/// Returns the checks that decide the prediction.
pub fn binding_checks(prediction: &Prediction) -> impl Iterator<Item = &Check> {
    prediction.likely.checks.iter().filter(|check| check.binding)
}

impl Sentences<'_> {
    fn size(&self, amount: Resources) -> Size {
        Size::new(&self.snapshot.cluster.types, amount)
    }

    pub fn summary(&self) -> String {
        let now = &self.fit.now;
        let count = self.job.count;
        let Range { low, expected, high } = now.workers;
        let room = ranged(now.room);
        let containers = format!("{} ({})", counted(count, "container"), self.size(now.likely.worker));
        let for_user = match &now.queue {
            Some(queue) => format!("for {} in {queue}", self.job.owner.user),
            None => format!("for {}", self.job.owner.user),
        };
        match now.verdict {
            Verdict::Fits if count == 0 => format!("The AM would start now {for_user}, with room for {room} more."),
            Verdict::Fits if self.options.requested.is_some_and(|requested| requested > count) => {
                format!("At least {containers} would start now {for_user}; there is room for {room}.")
            }
            Verdict::Fits if count == 1 => {
                format!("{containers} would start now {for_user}; there is room for {room}.")
            }
            Verdict::Fits => format!("All {containers} would start now {for_user}; there is room for {room}."),
            Verdict::Maybe if now.has_room => {
                let all = match count {
                    0 => "the AM".to_owned(),
                    1 => containers,
                    _ => format!("all {containers}"),
                };
                let doubts = doubts::as_clause(self.snapshot, self.job, now);
                format!("There is room for {all} {for_user}, but {doubts}")
            }
            Verdict::Maybe if now.queue.is_none() => format!(
                "Name a queue. The placement rules cannot be read, and unless they choose a queue, \
                 YARN would reject this job {for_user}: {}",
                self.rejection_reason()
            ),
            Verdict::Maybe if now.access == Some(Access::Uncertain(AclUncertainty::DeniedBefore)) => {
                format!("YARN would most likely reject this job {for_user}: {}", self.rejection_reason())
            }
            Verdict::Maybe => format!(
                "Maybe: {containers} may or may not start now {for_user}; \
                 expect {expected}, at worst {low}, at best {high}."
            ),
            Verdict::Partial if now.room.high == 0 => {
                format!("The AM would start now {for_user}, but none of {containers}.")
            }
            Verdict::Partial => format!("Only {room} of {containers} would start now {for_user}."),
            Verdict::Waits if self.lacks_a_label() => {
                format!("The job would wait {for_user}: every node has a label, and the job has none.")
            }
            Verdict::Waits if high > 0 => {
                format!("The job would most likely wait {for_user}; at best it gets {high} of {containers}.")
            }
            Verdict::Waits => format!("The job would wait {for_user}: its AM cannot start now."),
            Verdict::Refused => {
                let likely = if high > 0 { "most likely " } else { "" };
                format!("YARN would {likely}reject this job {for_user}: {}", self.rejection_reason())
            }
        }
    }

    /// Returns the reason with its final punctuation.
    fn rejection_reason(&self) -> String {
        let check = binding_checks(&self.fit.now).next();
        let reason = check.map(|check| check.limit.explain(self.snapshot)).unwrap_or_default();
        if reason.ends_with('?') { reason } else { reason + "." }
    }

    /// Returns the paragraphs in the order of the screen.
    pub fn paragraphs(&self) -> Vec<Paragraph> {
        let all = [
            ("Outlook", self.outlook()),
            ("Preemption", self.preemption()),
            ("Totals", self.totals()),
            ("Job", Some(self.job())),
        ];
        all.into_iter().filter_map(|(label, text)| Some(Paragraph { label, text: text? })).collect()
    }

    fn outlook(&self) -> Option<String> {
        let idle = &self.fit.idle;
        let elastic = self.options.elastic;
        if self.fit.outlook != Outlook::Now && self.fit.growth.is_some() {
            return self.growth();
        }
        let when_idle = self.result_when_idle();
        let text = match self.fit.outlook {
            Outlook::Now => return None,
            _ if self.fit.now.has_room => return None,
            Outlook::Wait | Outlook::Grow if idle.has_room => {
                let nodes = if elastic { " More nodes would not help." } else { "" };
                format!("Waiting can help: an idle cluster has room for {}.{nodes}", ranged(idle.room))
            }
            Outlook::Wait | Outlook::Grow => {
                "The job fits once other applications have finished and the cluster has grown.".into()
            }
            Outlook::Uncertain if self.lacks_a_label() => {
                "Without a label, the job waits until an unlabelled node joins.".into()
            }
            Outlook::Uncertain if self.fit.needs_missing_nodes => {
                format!("The job needs nodes that are out of service. Without them, on an idle cluster {when_idle}.")
            }
            Outlook::Uncertain if elastic && idle.verdict != Verdict::Maybe => {
                format!("More nodes of the current size may not help: on an idle cluster {when_idle}.")
            }
            Outlook::Uncertain => format!("Waiting may not help: on an idle cluster {when_idle}."),
            Outlook::Never if elastic => {
                format!("Neither waiting nor more nodes will help: on an idle cluster {when_idle}.")
            }
            Outlook::Never => format!("Waiting will not help: even on an idle cluster {when_idle}."),
        };
        Some(text)
    }

    /// Returns whether the job cannot start because it has no label, and every node has one.
    fn lacks_a_label(&self) -> bool {
        let now = &self.fit.now;
        let has_no_label = now.likely.partition.is_empty() || (self.job.has_am() && now.likely.am_partition.is_empty());
        has_no_label
            && now.queue.is_some()
            && now.room.expected == 0
            && self.snapshot.cluster.labels_if_every_node_has_one().is_some()
    }

    /// Returns a clause that says what happens to the job on an idle cluster.
    fn result_when_idle(&self) -> String {
        let idle = &self.fit.idle;
        let mut titles: Vec<_> = binding_checks(idle).map(|check| check.limit.title(&self.job.owner.user)).collect();
        titles.dedup();
        let limits = titles.join(", ");
        match idle.verdict {
            Verdict::Refused => "the job is rejected".to_owned(),
            Verdict::Waits => format!("the AM does not start ({limits})"),
            _ => format!("the job gets {} of {} ({limits})", ranged(idle.room), self.job.count),
        }
    }

    fn growth(&self) -> Option<String> {
        let growth = self.fit.growth.as_ref()?;
        let mut text = format!("The job needs {} ({})", counted(growth.nodes, "more node"), self.size(growth.node));
        if growth.am_nodes > 0 {
            text += &format!(", and {} with the AM's label", growth.am_nodes);
        }
        text += ".";
        if !growth.node_known {
            text += " The size of a node is not known, so the maximum container size is used for it.";
        }
        if self.fit.idle.has_room {
            text += " The job also fits once other applications have finished.";
        }
        Some(text)
    }

    fn preemption(&self) -> Option<String> {
        if self.fit.now.has_room {
            return None;
        }
        let preemption = self.fit.preemption?;
        let share = scheduler_of(self.snapshot.cluster.scheduler).share_name();
        if preemption.memory_mb == 0 {
            return Some(format!("It is enabled, but no other queue has preemptable resources above its {share}."));
        }
        let condition = if preemption.confirmed { "" } else { ", if the allocation file sets a preemption timeout" };
        let gain = match preemption.containers {
            0 => "That would not give the job another container".to_owned(),
            containers => format!("The job could gain at most {} from that", counted(containers, "container")),
        };
        Some(format!(
            "Over time, other applications could lose up to {}{condition}. {gain}.",
            memory(preemption.memory_mb)
        ))
    }

    fn totals(&self) -> Option<String> {
        if self.fit.now.verdict == Verdict::Refused {
            return None;
        }
        let totals = self.fit.totals?;
        let partition = &self.fit.now.likely.partition;
        let place = if !partition.is_empty() {
            format!("Partition {partition}")
        } else if self.snapshot.cluster.labels.is_empty() {
            "The cluster".to_owned()
        } else {
            "The default partition".to_owned()
        };
        let mut text = format!(
            "The job needs {}. {place} has {} free, of {}.",
            self.size(totals.job),
            self.size(totals.free),
            self.size(totals.partition)
        );
        let scheduler = scheduler_of(self.snapshot.cluster.scheduler);
        if let Some(usage) =
            scheduler.describe_queue_usage(totals.used[MEMORY], totals.guarantee[MEMORY], totals.maximum[MEMORY])
        {
            text += &format!(" {usage}");
        }
        Some(text)
    }

    /// Describes the defaults that were used, and how the scheduler rounds the sizes.
    fn job(&self) -> String {
        let job = self.job;
        let now = &self.fit.now;
        let mut sentences = Vec::new();
        if job.has_am() {
            let default = if self.options.has_default_am { " (the default)" } else { "" };
            let label = match now.likely.am_partition.as_str() {
                "" => String::new(),
                label => format!(" on label {label}"),
            };
            sentences.push(format!("The AM is {}{default}{label}.", self.size(now.likely.am)));
        } else {
            sentences.push("The AM runs outside the cluster.".to_owned());
        }
        if let Some(requested) = self.options.requested
            && requested > job.count
        {
            sentences.push(format!("The job asks for {requested} containers, and --min accepts {}.", job.count));
        }
        let rounded_mb = now.likely.worker[MEMORY];
        if rounded_mb != job.memory_mb {
            sentences.push(format!("Each container is rounded up from {} MiB to {rounded_mb} MiB.", job.memory_mb));
        }
        if !now.likely.partition.is_empty() {
            let default = if job.label.is_none() { " (the queue's default)" } else { "" };
            sentences.push(format!("Containers run on label {}{default}.", now.likely.partition));
        }
        if now.queue.is_some() {
            if let Some(rule) = self.placement_rule() {
                sentences.push(format!("The placement rule '{rule}' chooses the queue."));
            } else if let Some(evidence) = now.route.evidence {
                sentences.extend(self.placement_evidence(evidence));
            } else if now.route.rule.is_none() && job.queue.is_none() {
                sentences.push("No queue was named, so the job goes to the default queue.".into());
            }
        }
        sentences.join(" ")
    }

    /// A trial has a paragraph of its own.
    fn placement_evidence(&self, evidence: PlacementEvidence) -> Option<String> {
        let user = &self.job.owner.user;
        match evidence {
            PlacementEvidence::Trial(_) => None,
            PlacementEvidence::Earlier(Some(id)) => Some(format!("The queue has accepted {id} of {user}.")),
            PlacementEvidence::Earlier(None) => Some(format!("{user} already has an application in the queue.")),
            PlacementEvidence::UserQueues => Some("The cluster seems to give each user a queue of their own.".into()),
        }
    }

    /// Returns the rule that chose the queue, unless it is the rule that takes the queue which the job names.
    fn placement_rule(&self) -> Option<&str> {
        self.fit.now.route.rule.as_deref().filter(|&rule| rule != "specified")
    }

    /// Returns the facts that the user might not expect.
    pub fn notes(&self) -> Vec<String> {
        let now = &self.fit.now;
        let mut notes = Vec::new();
        if let Some(queue) = &now.queue {
            if now.creates_queue {
                let mut note = format!("{queue} does not exist; YARN would create it.");
                if !now.route.near.is_empty() {
                    note += &format!(" Did you mean {}?", either(&now.route.near));
                }
                notes.push(note);
            }
            if let Some(named) = &self.job.queue
                && (self.placement_rule().is_some() || now.route.evidence.is_some())
                && !format!(".{queue}").ends_with(&format!(".{named}"))
            {
                notes.push(format!("The placement rules send the job to {queue}, not to '{named}'."));
            }
        }
        if let Some(leaf_name) = &now.route.submit_as {
            notes.push(format!("Submit to '{leaf_name}': this release rejects a full queue path."));
        }
        if self.lacks_a_label()
            && let Some(labels) = self.snapshot.cluster.labels_if_every_node_has_one()
        {
            notes.push(format!("To use the labelled nodes, add --label {}.", either(&labels)));
        }
        if let Some(note) = self.vcores_note() {
            notes.push(note);
        }
        notes
    }

    /// Returns a note if the job's vcores seem to matter, but the scheduler ignores them.
    fn vcores_note(&self) -> Option<String> {
        let now = &self.fit.now;
        if now.calculator != Calculator::Memory || now.verdict == Verdict::Refused {
            return None;
        }
        let effect = if self.fit.totals.is_some_and(|totals| totals.job[VCORES] > totals.free[VCORES]) {
            "the job would use more vcores than are free"
        } else if self.job.vcores > 1 {
            "each container is counted as 1 vcore"
        } else {
            return None;
        };
        let source = match self.snapshot.cluster.settings.calculator {
            Some((_, CalculatorSource::Inferred)) => " (inferred)",
            Some((_, CalculatorSource::Flag)) => " (--calculator)",
            _ => "",
        };
        Some(format!("The scheduler counts memory only{source}, so {effect}."))
    }
}
