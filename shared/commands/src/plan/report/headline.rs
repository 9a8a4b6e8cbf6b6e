//! The first paragraph of the report: the verdicts, and the main effects.

use yarn_config::check::catalogue::MAPPING_SYNTAX;
use yarn_model::Severity;
use yarn_output::screen::Tone;
use yarn_output::units::{counted, memory};
use yarn_scheduler::plan::{ChangeKind, Limits};

use super::finding::FindingRow;
use super::model::{PlanReport, Refresh, Restart};

impl PlanReport {
    pub(super) fn headline(&self) -> (Tone, String) {
        let tone = match self.findings.iter().map(|finding| finding.severity).max() {
            Some(Severity::Error) => Tone::Bad,
            Some(Severity::Warning) => Tone::Doubt,
            None => Tone::Good,
        };
        if self.is_unchanged() {
            let what = if self.edits.is_some() { "nothing" } else { "nothing that the ResourceManager shows" };
            return (tone, format!("This file changes {what}."));
        }
        if self.changes_no_setting() {
            let effects = self.effects().map_or(String::new(), |effects| format!(" {effects}"));
            return (tone, format!("This file changes nothing, but a refresh itself has an effect.{effects}"));
        }
        let sentences = [self.verdicts(), self.drain_sentence(), self.added_sentence(), self.effects()];
        (tone, sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }

    /// Returns whether the file is loaded, and is the only change.
    fn only_loads_file(&self) -> bool {
        let is_loaded = self.refresh != Some(Refresh::Refused) && self.restart == Some(Restart::Starts);
        is_loaded && self.drain.is_none() && self.added_nodes.is_none()
    }

    pub(super) fn changes_no_setting(&self) -> bool {
        self.only_loads_file() && self.edits.as_ref().is_some_and(Vec::is_empty)
    }

    pub(super) fn is_unchanged(&self) -> bool {
        let is_compared_over_rest = self.edits.is_none() && self.envelope.cluster.is_some() && self.only_loads_file();
        (self.changes_no_setting() || is_compared_over_rest) && !self.has_effect()
    }

    fn verdicts(&self) -> Option<String> {
        let is_offline = self.envelope.cluster.is_none();
        let mut text = match (self.refresh?, self.restart?) {
            (Refresh::Accepted, Restart::Starts) => "A refresh would accept this file, and so would a restart.",
            (Refresh::Accepted, Restart::Fails) => "A refresh would accept this file, but the next restart would fail.",
            (Refresh::Refused, Restart::Starts) => "A refresh would refuse this file. A restart would accept it.",
            (Refresh::Refused, Restart::Fails) if self.is_fair => {
                "A refresh would report success and keep the old file, and a restart would fail."
            }
            (Refresh::Refused, Restart::Fails) => "A refresh would refuse this file, and a restart would fail.",
            (Refresh::Unknown, Restart::Starts) if is_offline => {
                "A restart would accept this file. Whether a refresh would depends on the running queues."
            }
            (Refresh::Unknown, Restart::Starts) => "A restart would accept this file, but a refresh may refuse it.",
            (Refresh::Unknown, Restart::Fails) => "A restart with this file would fail.",
        }
        .to_owned();
        let is_unchecked =
            |finding: &&FindingRow| finding.id == MAPPING_SYNTAX.id && finding.severity == Severity::Warning;
        let failures = || self.findings.iter().filter(|one| one.details.fails_refresh || one.details.fails_restart);
        if failures().next().is_some() && failures().all(|finding| finding.certainty != "certain") {
            text += " That is likely, and depends on something that cannot be seen from here.";
        } else if let Some(unchecked) = self.findings.iter().find(is_unchecked) {
            text += &format!(" But {}.", unchecked.message);
        }
        let is_slip = |finding: &&FindingRow| {
            !finding.id.starts_with("drain.") && !finding.details.fails_refresh && finding.certainty == "certain"
        };
        let slips = self.findings.iter().filter(is_slip).count();
        if slips > 0 && self.restart == Some(Restart::Starts) {
            text += &format!(" It does not do what it says in {}.", counted(slips, "place"));
        }
        Some(text)
    }

    fn drain_sentence(&self) -> Option<String> {
        let drain = self.drain.as_ref()?;
        let nodes = counted(drain.nodes.len(), "node");
        if drain.containers == 0 {
            return Some(format!("Draining {nodes} would end no container."));
        }
        let mut text = format!("Draining {nodes} would end {}", counted(drain.containers, "container"));
        if drain.ams > 0 {
            let without_am = self.applications.iter().filter(|app| app.change == ChangeKind::LosesAm);
            text += &format!(", including {}", counted(drain.ams, "AM"));
            let workers: u64 = without_am.map(|app| app.containers - 1).sum();
            if workers > 0 {
                let whose = if drain.ams == 1 { "whose application" } else { "whose applications" };
                text += &format!(", {whose} would also lose {} in all", counted(workers, "worker"));
            }
        }
        text += match (drain.fits, drain.unlisted_containers) {
            (false, _) => ". Not all would run again at once.",
            (true, 0) => ". There is room for them elsewhere.",
            (true, _) => ". The other nodes have that much memory free.",
        };
        if drain.unlisted_containers > 0 {
            let unlisted = counted(drain.unlisted_containers, "container");
            text += &format!(" The applications of {unlisted} are not known.");
        }
        Some(text)
    }

    fn added_sentence(&self) -> Option<String> {
        let added = self.added_nodes.as_ref()?;
        let label = added.label.as_ref().map_or(String::new(), |label| format!(", the label {label}"));
        let list = format!("{}{label}", added.size);
        let list = list.rsplit_once(", ").map_or(list.clone(), |(first, last)| format!("{first} and {last}"));
        Some(format!("{} with {list} would join.", counted(added.count, "node")))
    }

    fn effects(&self) -> Option<String> {
        let mut parts = Vec::new();
        let [starts, grows, preempted] =
            [ChangeKind::Starts, ChangeKind::Grows, ChangeKind::Preempted].map(|kind| self.count(kind));
        if starts > 0 {
            parts.push(format!("{} would start", counted(starts, "waiting application")));
        }
        if grows > 0 {
            parts.push(format!("{} would grow", counted(grows, "running application")));
        }
        if preempted > 0 {
            parts.push(format!("{} would lose containers to preemption", counted(preempted, "application")));
        }
        parts.extend(self.largest_loss());
        let Some((last, others)) = parts.split_last() else {
            return self.added_nodes.as_ref().map(|_| "No application would start or grow.".to_owned());
        };
        let text = if others.is_empty() { last.clone() } else { format!("{}, and {last}", others.join(", ")) };
        let needs_restart = self.refresh == Some(Refresh::Refused) && self.restart == Some(Restart::Starts);
        Some(if needs_restart { format!("Once it is loaded, {text}.") } else { format!("{text}.") })
    }

    fn largest_loss(&self) -> Option<String> {
        let partitions = self
            .queues
            .iter()
            .filter(|queue| queue.leaf)
            .flat_map(|queue| queue.all_partitions().map(move |one| (queue, one)));
        let losses = partitions.filter_map(|(queue, partition)| {
            let (before, after) = partition.before.as_ref().zip(partition.after.as_ref())?;
            let lost_mb = before.share.memory_mb - after.share.memory_mb;
            (lost_mb > 2 && Limits::differ(before.limits.share, after.limits.share)).then_some((
                lost_mb,
                &queue.path,
                &partition.label,
            ))
        });
        let (lost_mb, path, label) = losses.max()?;
        let label = label.as_ref().map_or(String::new(), |label| format!(" for the label {label}"));
        Some(format!("{path} would lose {} of its {}{label}", memory(lost_mb), self.share_name))
    }
}
