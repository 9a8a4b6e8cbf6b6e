//! What the words of a program's own message say about the state of the program.
//!
//! A job's code has no fixed phrases, so nothing that rests on these words alone is certain.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

const MAX_LENGTH: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Error,
    /// The program says that it goes on.
    Recovery,
    Retry,
    /// The program did some of its work.
    Progress,
    /// The program begins to clean up before it exits.
    Shutdown,
    /// A step that programs also take after a failure, such as sending an alert.
    AfterFailure,
    /// The program says that it stops.
    Stop,
}

/// The phrases of each topic, separated by commas.
const PHRASES: [(Topic, &str); 7] = [
    (
        Topic::Error,
        "error,fail,fatal,exception,cannot,can't,could not,couldn't,unable to,not found,no such,denied,invalid,\
         mismatch,missing,refus,abort,unexpected,illegal,unknown,timed out,does not,did not,unsuccessful,killed,\
         not successful,expired,exceed,giving up,too many,too few,corrupt,violat",
    ),
    (
        Topic::Recovery,
        "falling back,fall back,fallback,continuing,carrying on,going on,proceeding,ignoring,ignored,skipping,\
         skipped,disabling,switching to,using default,using the default,without it,non-fatal,not fatal,optional,\
         recovered,ing instead",
    ),
    (Topic::Retry, "retrying,will retry,trying again,retry in"),
    (
        Topic::Progress,
        "processed,processing,loaded,loading,wrote ,written,writing,reading,finished,completed,committed,succe,\
         saved,connected,starting,started,running, done , ok ",
    ),
    (
        Topic::Shutdown,
        "cleanup,clean-up,clean up,cleaning,shutting down,shutdown,teardown,rolling back,rollback,atexit",
    ),
    (
        Topic::AfterFailure,
        "notif,alert,report the,reporting,send the,metrics,unlock,the lock,release,temporary,temp dir,clos,remov,\
         delet,upload the log,uploading log,webhook,slack,e-mail,email",
    ),
    (Topic::Stop, "fatal,refusing,aborting,giving up,cannot continue,not retrying,not continuing,unrecoverable"),
];
const WHOLE_JOB: [&str; 7] = ["job", "pipeline", "application", "run", "program", "workflow", "script"];
const PART_OF_JOB: [&str; 5] = ["step", "task", "stage", "command", "process"];
const ENDINGS: [&str; 4] = ["failed", "aborted", "terminated", "exited"];

#[derive(Clone, Copy, Debug, Default)]
pub struct Wording {
    topics: u8,
    /// The message says that the whole job failed.
    pub says_job_failed: bool,
    /// The message only says that something failed or exits, and gives no reason.
    pub is_summary: bool,
}

impl Wording {
    pub fn of(message: &str) -> Self {
        static TOPICS: LazyLock<Vec<(Topic, &str)>> = LazyLock::new(|| {
            PHRASES.iter().flat_map(|&(topic, phrases)| phrases.split(',').map(move |phrase| (topic, phrase))).collect()
        });
        static AUTOMATON: LazyLock<AhoCorasick> = LazyLock::new(|| {
            AhoCorasick::new(TOPICS.iter().map(|(_, phrase)| phrase)).expect("a few short phrases fit in an automaton")
        });
        let message = format!(" {}", &message[..message.floor_char_boundary(MAX_LENGTH)]).to_ascii_lowercase();
        let mut wording = Self::default();
        for found in AUTOMATON.find_overlapping_iter(&message) {
            wording.topics |= 1 << TOPICS[found.pattern()].0 as u8;
        }
        if message.contains("non-fatal") || message.contains("not fatal") {
            wording.topics &= !(1 << Topic::Stop as u8);
        }
        if wording.has(Topic::Error) || message.contains("exit") {
            wording.read_ending(&message);
        }
        wording
    }

    pub fn has(self, topic: Topic) -> bool {
        self.topics & (1 << topic as u8) != 0
    }

    /// Looks for a statement such as "job orders failed", and for a reason after it.
    fn read_ending(&mut self, message: &str) {
        let words: Vec<&str> = message.split([' ', '.', ',', '!', ':']).filter(|word| !word.is_empty()).collect();
        let ending = words.iter().position(|word| ENDINGS.contains(word));
        let subject = ending.map_or(&[][..], |end| &words[end.saturating_sub(3)..end]);
        self.says_job_failed = subject.iter().any(|word| WHOLE_JOB.contains(word));

        let says_part_failed = subject.iter().any(|word| PART_OF_JOB.contains(word));
        let says_exit =
            ["exiting", "exit code", "exit status", "giving up"].iter().any(|words| message.contains(words));
        let only_announces_end = words.len() <= 2 || self.says_job_failed || says_part_failed || says_exit;
        let after_colon = message.trim_start_matches(" error:").split_once(": ").map_or("", |(_, reason)| reason);
        let has_reason = after_colon.trim().contains(' ') || words.len() > 10;
        self.is_summary = only_announces_end && !has_reason;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_gives_no_reason() {
        for message in ["job failed ", "Step load failed with status 1 ", "Error: exiting ", "giving up after 3 tries "]
        {
            assert!(Wording::of(message).is_summary, "{message}");
        }
        for message in ["job failed: 3 duplicate keys ", "Data quality check failed ", "unknown tariff code ZX9 "] {
            assert!(!Wording::of(message).is_summary, "{message}");
        }
    }
}
