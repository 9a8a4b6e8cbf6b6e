//! `yarn-collect`: writes a bundle, shows one, or lists the kinds of bundle.

pub mod flags;
pub mod report;
mod runner;

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

use flags::{Action, AppFlags, CollectFlags};
use report::{BundleReport, KindsReport};
use runner::QuietRunner;
use yarn_client::Demo;
use yarn_client::bundle::{self, Manifest};
use yarn_collect::{BundleKind, CommandRunner, DiagnosticCommand};
use yarn_error::{Error, Result};
use yarn_model::{AppId, ContainerId};
use yarn_output::console::Console;
use yarn_output::progress::Progress;

use super::definition::{Completion, Definition, generated_files};
use super::flags::values::check_interval;
use super::run::{Status, run};
use super::steps::ids;

pub const DEFINITION: Definition = Definition {
    name: "yarn-collect",
    summary: "save everything that a diagnosis needs in one file",
    flags: <CollectFlags as clap::CommandFactory>::command,
    arguments: None,
    queues: Completion::Queues,
    takes_files: true,
    demo: Demo::WHOLE,
    demo_arguments: "cluster --force --file bundle.tar.gz",
    files: generated_files!("yarn-collect"),
};

/// Runs `yarn-collect`: prints the answer or the error, and returns the exit status.
pub fn yarn_collect(flags: &CollectFlags) -> ExitCode {
    run(&DEFINITION, &flags.common, |console| match &flags.action {
        Some(Action::List) => console.answer(&KindsReport::default()).map(|()| Status::Fine),
        Some(Action::Show { bundle }) => show_bundle(flags, bundle.as_deref(), console),
        Some(action) => write_bundle(flags, action, console),
        None if flags.common.source().is_recording() => show_bundle(flags, None, console),
        None => Err(Error::new("no kind of bundle was given")
            .help("give app ID, scheduler or cluster; `yarn-collect list` shows what each one contains")),
    })
}

fn show_bundle(flags: &CollectFlags, argument: Option<&Path>, console: &Console) -> Result<Status> {
    let options = flags.common.source();
    let file = if options.demo { argument } else { argument.or(options.from.as_deref()) };
    let manifest = match file {
        Some(file) => bundle::read(file)?.manifest,
        None if options.demo => demo_manifest(&QuietRunner::new(flags.common.display()))?,
        None => return Err(Error::new("no bundle was given").help("give its file, or try --demo")),
    };
    let report = match file {
        Some(_) => BundleReport::for_existing(&manifest, file),
        None => BundleReport::for_demo(&manifest),
    };
    console.answer(&report)?;
    Ok(Status::found_if(!manifest.complete))
}

/// Returns the demo's manifest with the answers of this release, in place of those from when it was recorded.
fn demo_manifest(runner: &QuietRunner) -> Result<Manifest> {
    let demo = DEFINITION.demo.open()?;
    let apps: Vec<_> = demo.manifest.applications.iter().flat_map(|id| AppId::find_all(id)).collect();
    // The demo's applications have ended, so yarn-why has nothing to explain.
    let commands = BundleKind::App.commands().iter().filter(|&&command| command != DiagnosticCommand::Why);
    let findings = commands.map(|&command| runner.run(command, &apps, &demo)).collect();
    Ok(Manifest { findings, ..demo.manifest })
}

fn write_bundle(flags: &CollectFlags, action: &Action, console: &Console) -> Result<Status> {
    let apps = match action {
        Action::App(app_flags) => parse_app_ids(app_flags)?,
        _ => Vec::new(),
    };
    let source = yarn_client::open(&flags.common.source(), DEFINITION.demo, console.tracer())?;
    let Some(plan) = action.plan(apps, source.now()) else { return Ok(Status::Fine) };
    check_interval(plan.since, plan.until.or(Some(source.now())))?;

    let display = flags.common.display();
    let assume_yes = matches!(action, Action::App(app_flags) if app_flags.yes);
    let progress = Progress::new(display, assume_yes);
    let collected = yarn_collect::collect(&plan, source.as_ref(), &progress, &QuietRunner::new(display))?;
    let manifest = &collected.manifest;
    console.answer(&BundleReport::for_written(manifest, &plan.file, collected.bytes, &collected.unknown_apps))?;
    for (_, error) in &collected.unknown_apps {
        console.error(error);
    }
    if !collected.unknown_apps.is_empty() {
        return Ok(Status::NoAnswer);
    }
    Ok(Status::found_if(!manifest.complete))
}

/// Returns the applications to collect. A collection is slow, so any bad argument is an error before it starts.
fn parse_app_ids(flags: &AppFlags) -> Result<Vec<AppId>> {
    for argument in flags.thread_dumps.iter().flatten() {
        if ContainerId::find_all(argument).next().is_none() {
            return Err(Error::new(format!("'{argument}' contains no container ID"))
                .help("yarn-attempts ID --containers lists an application's containers"));
        }
    }
    let can_prompt = !flags.ids && std::io::stdin().is_terminal();
    if flags.thread_dumps.is_some() && !flags.yes && !can_prompt {
        return Err(Error::new("--thread-dumps asks before it sends a signal, and there is no terminal to ask on")
            .help("pass --yes if you accept that the signal can kill a process that is not a JVM"));
    }
    let arguments: Vec<_> = flags.id_arguments().cloned().collect();
    let mut errors = Vec::new();
    let ids = ids::parse(&arguments, flags.ids, &mut errors)?;
    let example = "an ID looks like application_1798203825652_0042";
    if let Some((_, error)) = errors.pop() {
        return Err(error.help(example));
    }
    if ids.is_empty() {
        return Err(Error::new("no application ID was given").help(example));
    }
    Ok(ids)
}
