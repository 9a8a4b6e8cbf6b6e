//! The rules that choose a queue, in one form for the Capacity and Fair schedulers.

#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub rules: Vec<Rule>,
    /// False if the configured rules cannot be read. `rules` then has only Hadoop's default rules.
    pub known: bool,
    /// Whether the rules also apply to an application that names its queue.
    pub overrides: bool,
    /// Whether a dot in a user's or group's name becomes `_dot_`.
    pub escapes_dots: bool,
}

impl Placement {
    /// Returns whether any rule depends on the application's name.
    pub fn uses_app_names(&self) -> bool {
        self.rules.iter().any(|rule| {
            matches!(rule.matcher, Matcher::AppName(_))
                || matches!(&rule.action, Action::Place { path, .. } if path.contains("%application"))
        })
    }

    /// Turns the name of a user or a group into a queue name.
    pub fn queue_name_for(&self, name: &str) -> String {
        if self.escapes_dots { name.replace('.', "_dot_") } else { name.to_owned() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub matcher: Matcher,
    pub action: Action,
    /// What happens when the action's queue cannot be used.
    pub fallback: Fallback,
    /// The rule as it is written in the configuration.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Matcher {
    Anyone,
    User(String),
    Group(String),
    AppName(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// `path` may contain `%user`, `%primary_group`, `%secondary_group`, `%specified`, `%application` and `%default`.
    Place {
        path: String,
        create: bool,
        create_parent: bool,
    },
    SetDefault(String),
    Reject,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    NextRule,
    DefaultQueue,
    /// Stop, and use the queue that the application named.
    NamedQueue,
    Reject,
}
