//! The command to run after an answer.

use yarn_model::size_argument;
use yarn_output::escape;
use yarn_output::screen::{Screen, Tone};
use yarn_sizing::{Coverage, JobAdvice, Kill, Reason, Run};

use crate::report_parts::past::SelectionInfo;
use crate::size::flags::GroupBy;

/// The width of a field's label.
const LABEL_WIDTH: usize = 14;

/// `caller` is the user who asks the cluster.
pub fn for_job(advice: &JobAdvice, caller: &str) -> Option<String> {
    unexplained_run(advice).map(|run| format!("yarn-exit {}", escape::shell(&run.id))).or_else(|| fit(advice, caller))
}

/// Returns a run whose failure decides the advice, and whose logs would say more.
fn unexplained_run(advice: &JobAdvice) -> Option<&Run> {
    let has_reason = |reason| advice.roles.iter().any(|role| role.reason == reason);
    if has_reason(Reason::SuspectedKill) || has_reason(Reason::Killed(Kill::LikelyHeap)) {
        return advice.runs.iter().find(|run| run.roles.iter().any(|role| !role.usage.kills.is_empty()));
    }
    let is_explained = advice.roles.iter().any(|role| matches!(role.reason, Reason::Killed(_)));
    Some(advice.current()).filter(|run| run.coverage == Coverage::Failed && !is_explained)
}

/// Asks whether the job would start with its new sizes.
fn fit(advice: &JobAdvice, caller: &str) -> Option<String> {
    let run = advice.current();
    let changed = advice.roles.iter().find(|role| role.suggested != role.current)?;
    let worker = [changed].into_iter().chain(&advice.roles).find(|role| !role.role.is_master())?;
    let master = advice.roles.iter().find(|role| role.role.is_master());
    let options = [
        ("-q", run.queue.clone()),
        ("-u", Some(run.user.clone()).filter(|user| user != caller)),
        ("-n", Some(worker.count.max(1).to_string())),
        ("-m", Some(size_argument(worker.suggested.total_mb()))),
        ("--vcores", Some(worker.request.vcores).filter(|vcores| *vcores > 1).map(|vcores| vcores.to_string())),
        ("--label", worker.request.label.clone()),
        ("--am-mem", master.map(|master| size_argument(master.suggested.total_mb()))),
    ];
    Some(command_line("yarn-fit", &options))
}

/// Leads from a user or a queue to its jobs, and from a job to its advice.
pub fn for_group(name: &str, latest: &str, by: GroupBy, selection: &SelectionInfo) -> String {
    let (user, queue) = match by {
        GroupBy::Name => return format!("yarn-size {latest}"),
        GroupBy::User => (Some(name.to_owned()), selection.queue.clone()),
        GroupBy::Queue => (selection.user.clone(), Some(name.to_owned())),
    };
    let time = |time| humantime::format_rfc3339_seconds(time).to_string();
    let options = [
        ("--user", user),
        ("--queue", queue),
        ("--name", selection.name.clone()),
        ("--since", selection.since.map(time)),
        ("--until", selection.until.map(time)),
    ];
    command_line("yarn-size", &options)
}

fn command_line(program: &str, options: &[(&str, Option<String>)]) -> String {
    let words = options.iter().filter_map(|(flag, value)| Some(format!(" {flag} {}", escape::shell(value.as_ref()?))));
    program.to_owned() + &words.collect::<String>()
}

/// A command that is too long for the line is not wrapped, so that it can be pasted.
pub fn draw(screen: &mut Screen, command: Option<&str>) {
    match command {
        Some(command) if LABEL_WIDTH + command.len() > screen.width() => {
            screen.field("Next", Tone::Strong, "run:");
            screen.command(command);
        }
        Some(command) => screen.field("Next", Tone::Strong, command),
        None => {}
    }
}
