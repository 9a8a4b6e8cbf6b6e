//! `--wait`: polls the cluster until the job should be submitted, or until there is no point in waiting.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use yarn_error::Error;
use yarn_output::console::Console;
use yarn_output::status_line::StatusLine;
use yarn_output::units::age;
use yarn_scheduler::{Fit, Outlook, Verdict};

use super::question::{Answer, Question};
use super::report::{FitReport, WaitEnd, WaitReport};

const FIRST_PAUSE: Duration = Duration::from_secs(2);
const MAX_PAUSE: Duration = Duration::from_secs(30);
/// The pause is at least this many times as long as the last poll took, to protect a slow ResourceManager.
const PAUSE_PER_POLL_TIME: u32 = 5;
/// Give up after this many polls in a row say that the job can never fit. After a failover the nodes register one by
/// one, and for a moment the cluster seems too small.
const POLLS_BEFORE_GIVING_UP: u32 = 3;
const STATUS_INTERVAL: Duration = Duration::from_secs(1);

/// Returns the last report, and whether the job should be submitted.
pub fn until_it_fits(question: &Question, console: &Console, first: Answer, timeout: Duration) -> (FitReport, bool) {
    let start = Instant::now();
    let time_left = || timeout.saturating_sub(start.elapsed());
    let elastic = question.flags.elastic;
    let is_recording = question.flags.common.source().is_recording();
    let mut status = StatusLine::new(question.flags.common.display());
    let mut last = first;
    let mut last_error: Option<Error> = None;
    let mut polls = 1;
    let mut never_in_a_row = 0;
    let mut backoff = FIRST_PAUSE;
    let mut poll_time = Duration::ZERO;

    let end = loop {
        match reason_to_stop(&last.fit, elastic) {
            Some(WaitEnd::Never) if polls > 1 && never_in_a_row < POLLS_BEFORE_GIVING_UP && !time_left().is_zero() => {}
            Some(end) => break end,
            None if is_recording => break WaitEnd::Recording,
            None if time_left().is_zero() => break WaitEnd::Timeout,
            None => {}
        }

        let pause = with_jitter(backoff.max(poll_time * PAUSE_PER_POLL_TIME)).min(time_left());
        let next_poll = Instant::now() + pause;
        while let Some(remaining) = next_poll.checked_duration_since(Instant::now()) {
            let state = match &last_error {
                Some(error) => format!("no answer: {}", error.message),
                None => last.report.status_text(),
            };
            status.show(&format!("waiting, {} left", age(time_left() + STATUS_INTERVAL / 2)), state);
            std::thread::sleep(remaining.min(STATUS_INTERVAL));
        }
        backoff = backoff.mul_f64(1.5).min(MAX_PAUSE);

        let poll_start = Instant::now();
        question.source.reset_timeout();
        match question.ask() {
            Ok(answer) => {
                let is_never = reason_to_stop(&answer.fit, elastic) == Some(WaitEnd::Never);
                never_in_a_row = if is_never { never_in_a_row + 1 } else { 0 };
                last = answer;
                last_error = None;
                poll_time = poll_start.elapsed();
            }
            Err(error) => last_error = Some(error),
        }
        polls += 1;
    };

    status.clear();
    let error = last_error.map(|error| error.message);
    if let Some(error) = &error {
        console.warn(&format!("the last poll failed, so the answer is an earlier one: {error}"));
    }
    let mut report = last.report;
    report.add_wait(WaitReport { ended: end, seconds: start.elapsed().as_secs(), polls, error });
    (report, matches!(end, WaitEnd::Fits | WaitEnd::Unconfirmed | WaitEnd::Grow))
}

fn reason_to_stop(fit: &Fit, elastic: bool) -> Option<WaitEnd> {
    match fit.outlook {
        Outlook::Now => Some(WaitEnd::Fits),
        // Another poll cannot settle the rules that are in doubt, and the submission will.
        _ if fit.now.has_room => Some(WaitEnd::Unconfirmed),
        Outlook::Grow => Some(WaitEnd::Grow),
        Outlook::Never => Some(WaitEnd::Never),
        // Only nodes of another kind could help, and the cluster adds none for a job that is not submitted.
        Outlook::Uncertain if elastic && fit.idle.verdict != Verdict::Maybe && fit.now.verdict != Verdict::Maybe => {
            Some(WaitEnd::Never)
        }
        Outlook::Wait | Outlook::Uncertain => None,
    }
}

/// Adds up to 25% at random, so that jobs which cron started together do not poll and submit together.
fn with_jitter(pause: Duration) -> Duration {
    pause.mul_f64(1.0 + (RandomState::new().hash_one(0) % 250) as f64 / 1000.0)
}
