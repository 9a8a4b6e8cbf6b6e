//! The answer of `yarn-exit` for one input.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};
use yarn_failure::causes::{NONE, UNKNOWN};
use yarn_failure::{Blame, Cause, ChainLink, Framework, Outcome, Quote, Retry, Survived, Verdict};
use yarn_logs::container_logs::AppDiagnosis;
use yarn_model::{AppId, AppState, ContainerId, FinalStatus};
use yarn_output::units::certainty;

use super::{advice, summary};
use crate::exit::subject::Subject;
use crate::report_parts::past::timestamp;

/// The answer for one application, exit code or text.
#[derive(Serialize, JsonSchema)]
pub struct Explanation {
    /// The application ID, exit code or file name.
    pub source: String,
    pub summary: String,
    /// It is "unknown" if nothing shows how the job ended, as for a Spark driver in client mode.
    pub outcome: Outcome,
    /// An ID from the catalogue. It is "none" if nothing shows a failure.
    #[schemars(with = "String")]
    pub cause: &'static Cause,
    /// Either "certain" or "likely".
    pub certainty: &'static str,
    /// The exit code of the innermost process that failed.
    pub exit_code: Option<i32>,
    pub blame: Blame,
    /// It is "no" only if the cause is certain.
    pub retry: Retry,
    /// What each layer reported, from the outermost to the innermost.
    pub chain: Vec<ChainLink>,
    pub evidence: Vec<Quote>,
    /// The most specific advice comes first.
    advice: Vec<String>,
    /// The errors after which the process or the job went on.
    pub survived: Vec<Survived>,
    /// Other errors in the evidence, or other possible causes of the exit code.
    #[schemars(with = "Vec<String>")]
    pub other_causes: Vec<&'static Cause>,
    /// What could not be read, and why.
    pub gaps: Vec<String>,
    /// A command that shows more.
    pub next: Option<String>,
    pub fields: Fields,
    #[serde(skip)]
    pub is_certain: bool,
    #[serde(skip)]
    pub key_line: Option<String>,
    /// The input is an exit code without any text.
    #[serde(skip)]
    pub is_exit_code: bool,
    /// The part of `advice` that is for the user.
    #[serde(skip)]
    pub user_advice: String,
}

/// Facts about the application and its failure. Numbers from the advice, such as used_mb, are added as further keys.
#[derive(Default, Serialize, JsonSchema)]
pub struct Fields {
    #[schemars(with = "Option<String>")]
    pub application: Option<AppId>,
    pub name: Option<String>,
    pub user: Option<String>,
    queue: Option<String>,
    #[schemars(with = "Option<String>")]
    state: Option<AppState>,
    #[schemars(with = "Option<String>")]
    final_status: Option<FinalStatus>,
    finished: Option<String>,
    /// The number of the attempt that the answer is about.
    pub attempt: Option<u32>,
    /// How many attempts the application had.
    pub attempts: Option<usize>,
    /// The container that failed.
    #[schemars(with = "Option<String>")]
    pub container: Option<ContainerId>,
    /// The host of the container or task that failed.
    pub node: Option<String>,
    framework: Option<Framework>,
    /// The fields that OpenPAI's launcher added to the diagnostics.
    pub launcher: Option<Map<String, Value>>,
    #[serde(flatten)]
    numbers: BTreeMap<&'static str, i64>,
}

impl Explanation {
    pub fn new(subject: &Subject) -> Self {
        let verdict = subject.verdict();
        let cause = verdict.cause;
        let mut fields = Fields::from_verdict(verdict);
        let (source, gaps) = match subject {
            Subject::App(app) => {
                fields.add_application(app);
                (app.app.id.to_string(), app.diagnosis.gaps.clone())
            }
            Subject::ExitCode(code, _) => (code.to_string(), Vec::new()),
            Subject::Text(text) => {
                fields.application = text.application;
                (text.name.clone(), Vec::from_iter(text.gap.clone()))
            }
        };
        let mut advice = advice::for_user(subject);
        let user_advice = advice.join(" ");
        if !cause.admin_can.is_empty() {
            advice.push(format!("For an admin: {}", cause.admin_can));
        }
        Self {
            source,
            summary: summary::summary(subject),
            outcome: verdict.outcome,
            cause,
            certainty: certainty(verdict.is_certain),
            exit_code: verdict.exit_code,
            blame: cause.blame,
            retry: verdict.retry(),
            chain: verdict.chain.clone(),
            evidence: verdict.evidence.clone(),
            advice,
            survived: verdict.survived.clone(),
            other_causes: verdict.other_causes.clone(),
            gaps,
            next: advice::next_command(subject),
            fields,
            is_certain: verdict.is_certain,
            key_line: verdict.key_line.clone(),
            is_exit_code: matches!(subject, Subject::ExitCode(..)),
            user_advice,
        }
    }

    pub fn is_failure(&self) -> bool {
        *self.cause != NONE
    }

    pub fn is_unknown(&self) -> bool {
        *self.cause == UNKNOWN
    }
}

impl Fields {
    fn from_verdict(verdict: &Verdict) -> Self {
        Self {
            container: verdict.container,
            node: verdict.host.clone(),
            framework: Some(verdict.framework).filter(|framework| *framework != Framework::Unknown),
            launcher: verdict.launcher.clone(),
            numbers: verdict.advice.iter().flat_map(|advice| advice.numbers.iter().copied()).collect(),
            ..Self::default()
        }
    }

    fn add_application(&mut self, diagnosed: &AppDiagnosis) {
        let app = &diagnosed.app;
        let unless_empty = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        self.application = Some(app.id);
        self.name = unless_empty(&app.name);
        self.user = unless_empty(&app.user);
        self.queue = unless_empty(&app.queue);
        self.state = Some(app.state.clone());
        self.final_status = Some(app.final_status.clone());
        self.finished = app.finished.map(timestamp);
        self.attempt = diagnosed.attempt_number;
        // If something could not be read, an empty list does not prove that there was no attempt.
        if !diagnosed.attempts.is_empty() || app.gaps.sentences.is_empty() {
            self.attempts = Some(diagnosed.attempts.len());
        }
    }
}
