//! A fix, as flags for the user or as settings for an admin.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::report::screen::{Screen, Tone};
use crate::report::units::{counted, memory, ranged};
use crate::schedule::{Change, Fix, Range};

const REFRESH: &str = "yarn rmadmin -refreshQueues";

#[derive(Serialize)]
pub struct FixRow {
    #[serde(flatten)]
    how: How,
    max_containers: Range,
    /// What to know before applying it.
    caution: Option<&'static str>,
    /// The change in words, for those who did not submit with `yarn-fit`'s flags.
    #[serde(skip)]
    words: String,
}

#[derive(Serialize)]
#[serde(tag = "by", rename_all = "lowercase")]
enum How {
    User { args: Vec<String> },
    Admin { set: BTreeMap<String, String>, files: Vec<&'static str>, refresh: &'static str },
}

fn size_argument(mb: i64) -> String {
    if mb % 1024 == 0 { format!("{}g", mb / 1024) } else { format!("{mb}m") }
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

fn words(change: &Change) -> String {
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

/// A name from the cluster may end up in a command that is pasted.
fn for_shell(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

impl FixRow {
    pub fn new(fix: &Fix) -> Self {
        let (how, caution) = if fix.settings.is_empty() {
            let shrinks = fix.changes.iter().any(|change| matches!(change, Change::Memory(_) | Change::AmMemory(_)));
            let caution = shrinks.then_some("A smaller container may run out of memory; lower the heap with it.");
            (How::User { args: fix.changes.iter().flat_map(arguments).collect() }, caution)
        } else {
            let set = fix.settings.iter().map(|setting| (setting.property.clone(), setting.value.clone())).collect();
            let files = fix.settings.iter().map(|setting| setting.file).collect::<std::collections::BTreeSet<_>>();
            let caution = "Ambari and Cloudera Manager overwrite that file; make the change there instead.";
            (How::Admin { set, files: files.into_iter().collect(), refresh: REFRESH }, Some(caution))
        };
        Self {
            how,
            max_containers: fix.containers,
            caution,
            words: fix.changes.iter().map(words).collect::<Vec<_>>().join(" and "),
        }
    }

    /// For a job that is not submitted: its flags, and how many then fit.
    pub fn draw_for_job(screen: &mut Screen, fixes: &[Self]) {
        let flags = |_: &Self, args: &[String]| {
            format!("use {}", args.iter().map(|word| for_shell(word)).collect::<Vec<_>>().join(" "))
        };
        Self::draw_all(screen, fixes, flags, |fix| format!("room for {}", ranged(fix.max_containers)), None);
    }

    /// `wanted` is None for an application that waits for its AM.
    pub fn draw_for_app(screen: &mut Screen, fixes: &[Self], id: &str, wanted: Option<u64>) {
        let result = |fix: &Self| match (wanted, &fix.how) {
            (None, _) => "the AM starts".to_owned(),
            (Some(_), How::User { .. }) => format!("room for {}", ranged(fix.max_containers)),
            (Some(wanted), How::Admin { .. }) => format!("{} of {wanted} run", ranged(fix.max_containers)),
        };
        let first = format!("End it first: yarn application -kill {id}");
        Self::draw_all(screen, fixes, |fix, _| format!("resubmit with {}", fix.words), result, Some(first));
    }

    fn draw_all(
        screen: &mut Screen,
        fixes: &[Self],
        action: impl Fn(&Self, &[String]) -> String,
        result: impl Fn(&Self) -> String,
        first: Option<String>,
    ) {
        let (mut of_user, mut of_admin) = (Vec::new(), Vec::new());
        for fix in fixes {
            match &fix.how {
                How::User { args } => of_user.push(format!(
                    "{}{} ({})",
                    if of_user.is_empty() { "" } else { "or " },
                    action(fix, args),
                    result(fix)
                )),
                How::Admin { set, files, refresh } => {
                    let settings: Vec<_> =
                        set.iter().map(|(property, value)| format!("{property} to {value}")).collect();
                    of_admin.push(format!("set {} ({})", settings.join(" and "), result(fix)));
                    of_admin.push(format!("in {}, then run: {refresh}", files.join(" and ")));
                    of_admin.extend(fix.caution.map(str::to_owned));
                }
            }
        }
        let first = first.filter(|_| !of_user.is_empty());
        of_user.extend(
            fixes
                .iter()
                .filter(|fix| matches!(fix.how, How::User { .. }))
                .find_map(|fix| fix.caution)
                .map(str::to_owned),
        );
        of_user.extend(first);
        for (label, lines) in [("You can", of_user), ("An admin can", of_admin)] {
            lines
                .iter()
                .enumerate()
                .for_each(|(number, line)| screen.field(if number == 0 { label } else { "" }, Tone::Strong, line));
        }
    }
}
