//! A fix: other flags for the user, or other settings for an admin.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::{CollectMap, size_argument};
use yarn_output::escape;
use yarn_output::screen::{Screen, Tone};
use yarn_output::units::{counted, memory};
use yarn_scheduler::{Change, Fix, Range};

const REFRESH: &str = "yarn rmadmin -refreshQueues";

#[derive(Serialize, JsonSchema)]
pub struct FixRow {
    #[serde(flatten)]
    action: Action,
    /// How many containers fit after the fix. `low` is 0 if any rule is unconfirmed.
    max_containers: Range,
    /// The IDs of the rules that could not be checked, and could still stop the job.
    unconfirmed: Vec<&'static str>,
    /// The range if the job passes those rules.
    #[serde(skip)]
    room: Range,
    /// What to know before applying it.
    caution: Option<&'static str>,
    /// The change in words, for an application that was not submitted with the flags of `yarn-fit`.
    #[serde(skip)]
    description: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "by", rename_all = "lowercase")]
enum Action {
    /// The user adds these arguments.
    User { args: Vec<String> },
    /// An admin sets these properties in these files, and runs the `refresh` command.
    Admin { set: BTreeMap<String, String>, files: Vec<&'static str>, refresh: &'static str },
}

fn arguments(change: &Change) -> Vec<String> {
    let (flag, value) = match change {
        Change::Count(count) => ("--count", count.to_string()),
        Change::Memory(mb) => ("--mem", size_argument(*mb)),
        Change::Vcores(vcores) => ("--vcores", vcores.to_string()),
        Change::AmMemory(mb) => ("--am-mem", size_argument(*mb)),
        Change::AmVcores(vcores) => ("--am-vcores", vcores.to_string()),
        Change::Queue(name) => ("--queue", name.clone()),
        Change::Label(Some(label)) => ("--label", label.clone()),
        Change::Label(None) => return vec!["--no-label".into()],
    };
    vec![flag.into(), value]
}

fn describe(change: &Change) -> String {
    match change {
        Change::Count(count) => format!("only {}", counted(count, "container")),
        Change::Memory(mb) => format!("containers of {}", memory(*mb)),
        Change::Vcores(vcores) => format!("containers of {}", counted(vcores, "vcore")),
        Change::AmMemory(mb) => format!("an AM of {}", memory(*mb)),
        Change::AmVcores(vcores) => format!("an AM of {}", counted(vcores, "vcore")),
        Change::Queue(name) => format!("the queue {name}"),
        Change::Label(Some(label)) => format!("the label {label}"),
        Change::Label(None) => "no label".into(),
    }
}

impl FixRow {
    pub fn new(fix: &Fix) -> Self {
        let action;
        let mut caution = None;
        if fix.settings.is_empty() {
            action = Action::User { args: fix.changes.iter().flat_map(arguments).collect() };
            if fix.changes.iter().any(|change| matches!(change, Change::Memory(_) | Change::AmMemory(_))) {
                caution = Some("A smaller container may run out of memory. Lower the heap size too.");
            }
        } else {
            let set =
                fix.settings.iter().map(|setting| (setting.property.clone(), setting.value.clone())).collect_map();
            let files: BTreeSet<_> = fix.settings.iter().map(|setting| setting.file).collect();
            action = Action::Admin { set, files: files.into_iter().collect(), refresh: REFRESH };
            caution = Some("If Ambari or Cloudera Manager manages that file, make the change there.");
        }
        let changes: Vec<_> = fix.changes.iter().map(describe).collect();
        let low = if fix.unconfirmed.is_empty() { fix.containers.low } else { 0 };
        Self {
            action,
            max_containers: Range { low, ..fix.containers },
            unconfirmed: fix.unconfirmed.iter().map(|id| id.as_str()).collect(),
            room: fix.containers,
            caution,
            description: changes.join(" and "),
        }
    }

    /// Returns a user's fix with options of `spark-submit` in place of our flags.
    pub fn for_spark(fix: &Fix, args: Vec<String>) -> Self {
        let mut row = Self::new(fix);
        row.action = Action::User { args };
        if row.caution.is_some() {
            row.caution = Some("A smaller container may run out of memory.");
        }
        row
    }

    /// Draws the fixes for a job that is not submitted yet. `verb` comes before the flags.
    pub fn draw_for_job(screen: &mut Screen, fixes: &[Self], verb: &str) {
        let result = |fix: &Self| format!("room for {}{}", low_to_high(fix.room), fix.condition());
        let mut options = Vec::new();
        for fix in fixes {
            if let Action::User { args } = &fix.action {
                let words: Vec<_> = args.iter().map(|word| escape::shell(word)).collect();
                options.push(format!("{verb} {} ({})", words.join(" "), result(fix)));
            }
        }
        draw_user_options(screen, &options);
        draw_user_caution(screen, fixes);
        draw_admin_fixes(screen, fixes, result);
    }

    /// Draws the fixes for a submitted application. `requested` is `None` if it is waiting for its AM.
    pub fn draw_for_app(screen: &mut Screen, fixes: &[Self], id: &str, requested: Option<u64>) {
        let result = |fix: &Self| match requested {
            None => format!("the AM starts{}", fix.condition()),
            Some(_) if fix.is_by_user() => format!("room for {}{}", low_to_high(fix.room), fix.condition()),
            Some(requested) => format!("{} of {requested} containers run", low_to_high(fix.room)),
        };
        let user_fixes = fixes.iter().filter(|fix| fix.is_by_user());
        let options: Vec<_> =
            user_fixes.map(|fix| format!("resubmit with {} ({})", fix.description, result(fix))).collect();
        draw_user_options(screen, &options);
        if !options.is_empty() {
            screen.field("", Tone::Plain, "Before you resubmit, kill the application:");
            screen.command(&format!("yarn application -kill {id}"));
        }
        draw_user_caution(screen, fixes);
        draw_admin_fixes(screen, fixes, result);
    }

    fn condition(&self) -> &'static str {
        if self.unconfirmed.is_empty() { "" } else { ", if the queue admits the job" }
    }

    /// Only a smaller container gives a user's fix a caution.
    pub fn lowers_memory(&self) -> bool {
        self.is_by_user() && self.caution.is_some()
    }

    fn is_by_user(&self) -> bool {
        matches!(self.action, Action::User { .. })
    }
}

fn draw_user_options(screen: &mut Screen, options: &[String]) {
    let Some((first, others)) = options.split_first() else { return };
    screen.field("You can", Tone::Strong, first);
    for option in others {
        screen.field("", Tone::Strong, &format!("or {option}"));
    }
}

fn draw_user_caution(screen: &mut Screen, fixes: &[FixRow]) {
    if let Some(caution) = fixes.iter().filter(|fix| fix.is_by_user()).find_map(|fix| fix.caution) {
        screen.field("", Tone::Plain, caution);
    }
}

/// `result` describes the effect of a fix.
fn draw_admin_fixes(screen: &mut Screen, fixes: &[FixRow], result: impl Fn(&FixRow) -> String) {
    for fix in fixes {
        let Action::Admin { set, files, refresh } = &fix.action else { continue };
        let text = format!("set this in {} and refresh ({})", files.join(" and "), result(fix));
        screen.field("An admin can", Tone::Strong, &text);
        let mut lines: Vec<_> = set.iter().map(|(property, value)| format!("{property}={value}")).collect();
        lines.push(refresh.to_string());
        screen.commands(&lines);
        if files.iter().any(|file| file.ends_with("-scheduler.xml")) {
            screen.field("", Tone::Plain, "Before the refresh, yarn-plan FILE shows what else the edit changes.");
        }
        if let Some(caution) = fix.caution {
            screen.field("", Tone::Plain, caution);
        }
    }
}

/// Returns "10", or "10 to 11".
fn low_to_high(range: Range) -> String {
    if range.low == range.high { range.low.to_string() } else { format!("{} to {}", range.low, range.high) }
}
