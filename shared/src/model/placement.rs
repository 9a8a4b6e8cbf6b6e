//! The rules that choose a queue, in one form for both schedulers.

#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub rules: Vec<Rule>,
    /// False when the real rules are out of reach, and `rules` is only Hadoop's default.
    pub known: bool,
    /// Whether the rules also apply to an application that names its queue.
    pub overrides: bool,
    /// Whether a dot in a user's or group's name becomes `_dot_`.
    pub escapes_dots: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub matcher: Matcher,
    pub action: Action,
    /// What happens when the action's queue cannot be used.
    pub fallback: Fallback,
    /// The rule as the configuration has it.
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
    /// `path` may hold `%user`, `%primary_group`, `%secondary_group`, `%specified`, `%application` and `%default`.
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
