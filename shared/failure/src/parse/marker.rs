//! The phrases with which YARN and the frameworks report that something has ended.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::text::Text;

/// What has ended, and how. If an entry has several markers, the one that is last in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// A session or a client starts its next job, so earlier failures belong to other jobs.
    JobStart,
    /// A thread other than the main thread died. Its process may go on.
    Thread,
    Container,
    Task,
    /// Spark gave up one action. The driver may catch that.
    SparkJob,
    /// An uncaught exception ended the process.
    Process,
    JobFailure,
    /// One job succeeded. Its client or session may go on, and fail later.
    JobSuccess,
    /// The ApplicationMaster reports that the whole application succeeded.
    AmSuccess,
}

#[derive(Clone, Copy, Debug)]
pub struct Marker {
    pub scope: Scope,
    pub phrase: &'static str,
    /// Any exception in the entry was thrown while the job's own code ran.
    pub is_about_user_code: bool,
}

impl Marker {
    /// Returns whether the phrase starts a message about a failure, which may have many lines.
    pub fn starts_report(self) -> bool {
        (Scope::Container..=Scope::JobFailure).contains(&self.scope)
    }
}

pub const QUOTED_OUTPUT: &str = "Last 4096 bytes of";
/// MapReduce's client writes this after the job's ID. Any program may write it about one of its steps.
const COMPLETED: &str = " completed successfully";

#[rustfmt::skip]
const PHRASES: [(Scope, bool, &[&str]); 10] = [
    (Scope::AmSuccess, false, &[
        "Final app status: SUCCEEDED", "from COMMITTING to SUCCEEDED", "Application Master completed successfully",
        "Application completed SUCCESSFULLY",
    ]),
    (Scope::JobSuccess, false, &[
        "final status: SUCCEEDED", "Final-State : SUCCEEDED", "Final State: SUCCEEDED", "\"finalStatus\":\"SUCCEEDED\"",
        "Application completed successfully", COMPLETED, "finished with state: SUCCEEDED",
        "DAG completed. FinalState=SUCCEEDED", "from state RUNNING to FINISHED",
    ]),
    (Scope::JobFailure, false, &[
        // YARN
        "AM Container for", "Failing this attempt", "Failing the application", "due to ApplicationMaster for",
        "Failed to submit application", "was killed by user", "Application killed by user", "Final-State : FAILED",
        "Final-State : KILLED", "\"finalStatus\":\"FAILED\"", "\"finalStatus\":\"KILLED\"",
        // Spark
        "Final app status: FAILED", "Final app status: KILLED", "final status: FAILED", "final status: KILLED",
        "(state: FAILED)", "(state: KILLED)", "diagnostics message:", "finished with failed status",
        "User application exited with", "ApplicationMaster: Uncaught exception", "Error initializing SparkContext",
        "Max number of executor failures", "application has already ended", "application has exited unexpectedly",
        // MapReduce and its clients
        "failed with state", "Error starting MRAppMaster", "Task failed task_", "Job failed as tasks failed",
        "from FAIL_ABORT to FAILED", "Job not successful", "Error Launching job", "Encountered IOException running",
        "FAILED: Execution Error", "FAILED: SemanticException", "FAILED: ParseException",
        // Tez, Flink, the distributed shell and OpenPAI
        "finished with state: FAILED", "DAG completed. FinalState=FAILED", "Fatal error occurred in the cluster",
        "Could not start cluster entrypoint", "Diagnostics from YARN", "Application Failure: desired",
        "Diagnostics., total=", "Application Master failed. exiting", "[ExitStatus]: ", "[ExitCustomizedDiagnostics]", "applicationExitCode",
        "ExitDiagnostics",
    ]),
    (Scope::JobFailure, true, &[
        "User class threw exception", "Diagnostic Messages for this Task", "Vertex failed, vertexName",
        "Recovery is suppressed by", "The main method caused an error", "Failing Oozie Launcher",
    ]),
    (Scope::Process, true, &[
        "Exception in thread \"main\"", "Exception in thread \"Driver\"", "finished with the following exception",
        "Exception running child", "Error running child", "SparkUncaughtExceptionHandler:",
        "Fatal error occurred while executing the TaskManager",
    ]),
    (Scope::SparkJob, true, &["Job aborted due to stage failure"]),
    (Scope::Task, true, &[
        "Lost task ", "Exception in task ", "ExecutorLostFailure", "Status : FAILED", "Diagnostics report from",
        " - exited : ", " - failed due to", "AttemptID:", "TaskAttempt 0 failed", "status=FAILED, ",
        "Error while running task", "switched from RUNNING to FAILED", " to FAILED on ",
    ]),
    (Scope::Container, false, &[
        "Lost executor", "iagnostics:", "iagnostics=", "iagnostics =", "Container launch failed",
        "Container exited with", "Container killed", "Container [pid=", "Exception from container-launch",
        "Error launching appattempt", "Container marked as failed", "Container from a bad node", QUOTED_OUTPUT,
    ]),
    (Scope::Thread, false, &["Exception in thread ", "Uncaught exception", "Exception ignored in"]),
    (Scope::JobStart, false, &["Running DAG: ", "Query ID = ", "Submitting job '"]),
];

pub fn all() -> impl Iterator<Item = Marker> {
    PHRASES.into_iter().flat_map(|(scope, is_about_user_code, phrases)| {
        phrases.iter().map(move |&phrase| Marker { scope, phrase, is_about_user_code })
    })
}

/// Returns the markers in the text with their positions, in order.
pub fn find_all(text: &Text) -> Vec<(usize, Marker)> {
    static MARKERS: LazyLock<Vec<Marker>> = LazyLock::new(|| all().collect());
    static AUTOMATON: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let phrases = all().map(|marker| marker.phrase);
        let automaton = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(phrases);
        automaton.expect("a few short phrases fit in an automaton")
    });
    let mut markers = Vec::new();
    for found in AUTOMATON.find_iter(&text.flat) {
        let marker = MARKERS[found.pattern()];
        let position = found.start();
        if marker.phrase != COMPLETED || text.slice(position.saturating_sub(40), position).contains("Job job_") {
            markers.push((position, marker));
        }
    }
    markers
}
