//! Turns the arguments into applications, each with a selection of its containers.

use yarn_client::Source;
use yarn_error::{Error, Result};
use yarn_logs::container_logs::AppHistory;
use yarn_logs::streaming::{ContainerSelection, Scope};
use yarn_model::history::AppReport;
use yarn_model::{AppId, AttemptId, ContainerId, Order};

use super::flags::TailFlags;
use crate::flags::past::Selection;
use crate::steps::{ids, selection};

pub struct Target {
    pub app: AppReport,
    pub containers: ContainerSelection,
}

/// What the arguments say about one application.
pub struct Requested {
    app: AppId,
    containers: ContainerSelection,
}

/// Reads the arguments without asking the cluster. An argument without an ID is added to `errors`.
pub fn parse(flags: &TailFlags, errors: &mut Vec<(String, Error)>) -> Result<Vec<Requested>> {
    if flags.given.is_empty() && !flags.ids && flags.name.is_none() {
        let help = if flags.common.source().demo {
            "give an ID or the name of a job, such as --name orders-export"
        } else {
            "give an ID such as application_1798203825652_0042, or --name with the name of a job"
        };
        return Err(Error::new("no application was given").help(help));
    }
    let mut requested = Vec::new();
    for app in ids::parse(&flags.given, flags.ids, errors)? {
        let names_app = |argument: &&String| AppId::find_all(argument).any(|id| id == app);
        let arguments: Vec<&str> = flags.given.iter().filter(names_app).map(String::as_str).collect();
        requested.push(Requested { app, containers: container_selection(flags, app, &arguments) });
    }
    for (argument, error) in errors.iter_mut() {
        error.help = Some(format!("an ID looks like application_1798203825652_0042; for a job, use --name {argument}"));
    }
    ids::fail_if_only_error(!requested.is_empty(), errors)?;
    if flags.ids && requested.is_empty() && errors.is_empty() {
        return Err(Error::new("standard input contains no application ID")
            .help("spark-submit and Hadoop's commands print the ID to stderr: put 2>&1 before the pipe"));
    }
    Ok(requested)
}

/// The ID of a container or an attempt narrows the selection, unless another argument or a flag is wider.
fn container_selection(flags: &TailFlags, app: AppId, arguments: &[&str]) -> ContainerSelection {
    let containers_in = |argument| ContainerId::find_all(argument).filter(|id| id.attempt.app == app).collect();
    let containers: Vec<Vec<ContainerId>> = arguments.iter().map(|&argument| containers_in(argument)).collect();
    let mut default_scope = if flags.reads_everything() { Scope::All } else { Scope::LastAm };
    if !containers.is_empty() && containers.iter().all(|ids| !ids.is_empty()) {
        let mut ids = containers.concat();
        ids.order();
        ids.dedup();
        default_scope = Scope::Ids(ids);
    }

    let attempt_in = |argument: &&str| AttemptId::find(argument).filter(|id| id.app == app).map(|id| id.number);
    let attempts: Vec<Option<u32>> = arguments.iter().map(attempt_in).collect();
    let is_one_attempt = attempts.windows(2).all(|pair| pair[0] == pair[1]);
    if !is_one_attempt && default_scope == Scope::LastAm {
        default_scope = Scope::Ams;
    }
    let attempt = flags.attempt.or(attempts.first().copied().flatten().filter(|_| is_one_attempt));
    ContainerSelection { scope: flags.explicit_scope().unwrap_or(default_scope), attempt }
}

/// Asks for each application. One that is unknown, or whose logs the caller may not read, is added to `errors`.
pub fn resolve(
    flags: &TailFlags,
    mut requested: Vec<Requested>,
    source: &dyn Source,
    history: &AppHistory,
    errors: &mut Vec<(String, Error)>,
) -> Result<Vec<Target>> {
    if let Some(name) = &flags.name {
        let app = latest_run(flags, name, source, history)?;
        requested.push(Requested { app, containers: container_selection(flags, app, &[]) });
    }
    let mut targets = Vec::new();
    for Requested { app: id, containers } in requested {
        source.reset_timeout();
        match history.app_report(id) {
            Ok(app) if app.is_access_denied() => {
                let sentences = history.access_denied(&app, &format!("the logs of {id}"));
                errors.push((id.to_string(), Error::new(sentences)));
            }
            Ok(app) => targets.push(Target { app, containers }),
            Err(error) => errors.push((id.to_string(), error)),
        }
    }
    Ok(targets)
}

/// Prefers the exact name, so that `orders` does not select a later run of `orders-backfill`.
fn latest_run(flags: &TailFlags, name: &str, source: &dyn Source, history: &AppHistory) -> Result<AppId> {
    let by_name = Selection { since: None, until: None, queue: None, name: Some(name.to_owned()), all: false };
    let (apps, selected) = selection::select(&by_name, &flags.common, false, source, history)?;
    apps.iter().map(|app| (app.name == name, app.id)).max().map(|(_, id)| id).ok_or_else(|| {
        let of_user = selected.user.map(|user| format!(" of {user}")).unwrap_or_default();
        Error::new(format!("no application{of_user} has '{name}' in its name"))
            .tried(selected.gaps)
            .help("yarn-capacity --by app lists the current applications, and yarn-attempts --all the recent ones")
    })
}
