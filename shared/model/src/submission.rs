//! What earlier submissions show of the rules that the ResourceManager hides.

use std::collections::BTreeMap;

use super::app_id::AppId;

/// The application type, and the tag, of the application that `yarn-fit --trial` submits.
pub const TRIAL_TYPE: &str = "yarn-fit-trial";

#[derive(Clone, Debug, Default)]
pub struct Submissions {
    /// The caller's applications in any state, and the unfinished ones of other users.
    pub by_user: BTreeMap<String, UserSubmissions>,
    pub trial: Option<Trial>,
}

#[derive(Clone, Debug, Default)]
pub struct UserSubmissions {
    /// The oldest is first.
    pub list: Vec<Submission>,
    /// The most applications that the user is known to have run at the same time.
    pub most_running: u64,
}

/// An application that a queue has accepted, or that a queue's ACL has denied.
#[derive(Clone, Debug, Default)]
pub struct Submission {
    /// `None` if the queue lists the user, and the application itself was not read.
    pub id: Option<AppId>,
    pub name: String,
    /// The full path, if the queue still exists.
    pub queue: String,
    pub is_denied: bool,
    pub has_succeeded: bool,
}

/// An application that was submitted only to see what the ResourceManager does with it.
#[derive(Clone, Debug)]
pub struct Trial {
    pub app: AppId,
    pub user: String,
    /// The queue that the job names.
    pub requested: Option<String>,
    pub result: TrialResult,
    /// A limit that stopped the trial applies for as long as these numbers have not fallen.
    pub apps_before: AppCounts,
}

#[derive(Clone, Debug)]
pub enum TrialResult {
    Accepted {
        /// The full path.
        queue: String,
        /// Whether it passed the limits on running applications. `None` if that could not be seen.
        is_runnable: Option<bool>,
    },
    /// The ResourceManager's message.
    Rejected(String),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct AppCounts {
    pub running_of_user: u64,
    pub in_cluster: u64,
}

impl Submissions {
    pub fn of(&self, user: &str) -> &[Submission] {
        self.by_user.get(user).map_or(&[], |own| &own.list)
    }

    /// Returns the user's accepted applications, the oldest first.
    pub fn accepted(&self, user: &str) -> impl DoubleEndedIterator<Item = &Submission> + Clone + use<'_> {
        self.of(user).iter().filter(|submission| !submission.is_denied)
    }

    /// Returns the user's latest submission to the queue at `path`.
    pub fn latest_in(&self, user: &str, path: &str) -> Option<&Submission> {
        self.of(user).iter().rfind(|submission| submission.queue == path)
    }

    pub fn most_running(&self, user: &str) -> u64 {
        self.by_user.get(user).map_or(0, |own| own.most_running)
    }

    pub fn trial_of(&self, user: &str) -> Option<&Trial> {
        self.trial.as_ref().filter(|trial| trial.user == user)
    }
}

impl Trial {
    /// Returns the full path of the queue that accepted it.
    pub fn queue(&self) -> Option<&str> {
        match &self.result {
            TrialResult::Accepted { queue, .. } => Some(queue),
            TrialResult::Rejected(_) => None,
        }
    }

    pub fn is_runnable(&self) -> Option<bool> {
        match self.result {
            TrialResult::Accepted { is_runnable, .. } => is_runnable,
            TrialResult::Rejected(_) => None,
        }
    }
}
