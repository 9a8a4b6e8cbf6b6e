//! Finds the verdict for each input of `yarn-exit`.

use std::fs::File;
use std::io::IsTerminal;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::UNIX_EPOCH;

use yarn_client::Source;
use yarn_client::rest::{self, in_parallel};
use yarn_collect::ProgressReporter;
use yarn_error::{Error, Result};
use yarn_failure::Outcome;
use yarn_logs::container_logs::{AppDiagnosis, AppHistory};
use yarn_model::{Gaps, Order};
use yarn_output::console::Console;
use yarn_output::progress::Progress;
use yarn_output::units::counted;

use super::flags::ExitFlags;
use super::input::{AppQuery, Input, STDIN};
use super::later_runs::LaterRuns;
use super::subject::{Subject, TextDiagnosis};
use crate::report_parts::past::SelectionInfo;
use crate::steps::selection::select;

/// Returns the cluster or bundle, and opens it on the first call.
pub type OpenSource<'a> = dyn Fn() -> Result<&'a (dyn Source + 'a)> + 'a;

/// An input after everything that needs no cluster has been done.
struct PreparedInput {
    offline_answer: Option<Subject>,
    query: Option<AppQuery>,
}

pub struct Selected {
    pub subjects: Vec<Subject>,
    pub info: SelectionInfo,
    pub later_runs: LaterRuns,
}

/// Explains the selected applications that did not succeed.
pub fn explain_selection(flags: &ExitFlags, source: &dyn Source) -> Result<Selected> {
    let history = AppHistory::new(source, flags.past.log_server.as_deref());
    let filters = &flags.past.selection;
    let (mut apps, info) = select(filters, &flags.common, false, source, &history)?;
    let later_runs = if filters.until.is_none() && filters.queue.is_none() {
        LaterRuns::new(&apps)
    } else {
        // A job may have run again after the period, or in another queue.
        let since = info.since.map(|since| since.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64);
        LaterRuns::new(&Gaps::default().unpack(rest::history::app_reports(source, since, info.user.as_deref())?))
    };
    apps.retain(|app| app.has_failed() || app.has_unknown_outcome() || app.has_failed_dag());

    let progress = Progress::new(flags.common.display(), false);
    progress.start_step(&format!("Reading {}", counted(apps.len(), "application")));
    let done = AtomicU64::new(0);
    let mut subjects = in_parallel(&apps, |app| {
        let subject = Subject::App(Box::new(history.diagnose(app.clone(), None)));
        // Hundreds of applications take longer than one timeout, although every server answers.
        if subject.as_app().is_some_and(|app| app.diagnosis.gaps.is_empty()) {
            source.reset_timeout();
        }
        progress.set_progress(done.fetch_add(1, Ordering::Relaxed) + 1, apps.len() as u64);
        subject
    });
    progress.finish();
    subjects.retain(|subject| subject.verdict().outcome != Outcome::Succeeded);
    Ok(Selected { subjects, info, later_runs })
}

/// Explains the inputs in order. An input that gets no answer is added to `errors`.
pub fn explain_inputs(
    flags: &ExitFlags,
    console: &Console,
    inputs: Vec<Input>,
    open_source: &OpenSource,
    errors: &mut Vec<(String, Error)>,
) -> Vec<Subject> {
    // Texts are read first, because a pipe may stay open for hours and the timeout starts with the first request.
    let mut prepared = Vec::new();
    for input in inputs {
        match input {
            Input::App(query) => prepared.push(PreparedInput { offline_answer: None, query: Some(query) }),
            Input::ExitCode(code) => {
                let answer = Subject::ExitCode(code, Box::new(yarn_failure::explain_exit_code(code)));
                prepared.push(PreparedInput { offline_answer: Some(answer), query: None });
            }
            Input::File(name) => match explain_file(&name, console) {
                Ok(texts) => {
                    for text in texts {
                        let query = if flags.follow { text.application_to_look_up().map(AppQuery::from) } else { None };
                        prepared.push(PreparedInput { offline_answer: Some(Subject::Text(Box::new(text))), query });
                    }
                }
                Err(error) => errors.push((name, error)),
            },
        }
    }

    let queries: Vec<AppQuery> = prepared.iter().filter_map(|input| input.query).collect();
    let mut results = look_up_all(flags, &queries, open_source).into_iter();
    let mut subjects = Vec::new();
    for PreparedInput { offline_answer, query } in prepared {
        let mut answer = offline_answer;
        if let Some(query) = query
            && let Some(result) = results.next()
        {
            match result {
                Ok(app) => answer = Some(better_answer(answer, app)),
                Err(error) => errors.push((query.id.to_string(), error)),
            }
        }
        subjects.extend(answer);
    }
    subjects
}

/// A text may show more than a cluster whose logs have expired.
fn better_answer(from_text: Option<Subject>, from_cluster: AppDiagnosis) -> Subject {
    match from_text {
        Some(text) if text.verdict().is_better_than(&from_cluster.diagnosis.verdict) => text,
        _ => Subject::App(Box::new(from_cluster)),
    }
}

/// Returns one result for each query.
fn look_up_all(flags: &ExitFlags, queries: &[AppQuery], open_source: &OpenSource) -> Vec<Result<AppDiagnosis>> {
    if queries.is_empty() {
        return Vec::new();
    }
    match open_source() {
        Ok(source) => {
            let history = AppHistory::new(source, flags.past.log_server.as_deref());
            in_parallel(queries, |&query| look_up(&history, query))
        }
        Err(error) => queries.iter().map(|_| Err(error.clone())).collect(),
    }
}

fn look_up(history: &AppHistory, query: AppQuery) -> Result<AppDiagnosis> {
    let id = query.id;
    let app = history.diagnose(history.app_report(id)?, query.attempt_number);
    if let Some(requested) = query.attempt_number
        && app.attempt_number.is_some_and(|found| found != requested)
    {
        let help = format!("'yarn-attempts {id}' lists its attempts");
        return Err(Error::new(format!("{id} has no attempt {requested}")).help(help));
    }
    Ok(app)
}

/// Returns one diagnosis for each application in the file, those that failed first.
fn explain_file(name: &str, console: &Console) -> Result<Vec<TextDiagnosis>> {
    let input = if name == STDIN {
        if std::io::stdin().is_terminal() {
            console.warn("reading from the terminal: paste the text, then press Ctrl-D");
        }
        yarn_failure::read_input(std::io::stdin().lock(), "standard input")?
    } else {
        yarn_failure::read_input(open_file(name)?, name)?
    };
    let is_one_of_several = input.applications.len() > 1;
    let mut diagnoses = Vec::new();
    for application in &input.applications {
        let mut verdict = yarn_failure::explain_texts(&application.texts);
        if input.gap.is_some() {
            verdict.is_certain = false;
        }
        let gap = input.gap.clone();
        diagnoses.push(TextDiagnosis {
            name: name.to_owned(),
            application: application.id,
            is_one_of_several,
            gap,
            verdict,
        });
    }
    diagnoses.order_by_key(|text| {
        (text.verdict.outcome != Outcome::Failed, !text.verdict.is_explained_failure(), !text.verdict.is_failure())
    });
    Ok(diagnoses)
}

fn open_file(name: &str) -> Result<File> {
    if Path::new(name).is_dir() {
        let help = format!("pipe its files in: find {name} -type f -exec cat {{}} + | yarn-exit -");
        return Err(Error::new(format!("{name} is a directory")).help(help));
    }
    File::open(name)
        .map_err(|cause| Error::new(format!("cannot read {name}: {cause}")).help("check the path and its permissions"))
}
