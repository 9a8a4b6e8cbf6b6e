//! Describes a selection of past applications, and what it may be missing.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use yarn_output::screen::{Screen, Tone};
use yarn_output::units::counted;

pub const NO_IDS: &str = "No application ID was found on standard input.";

/// The filters by which the applications were selected.
#[derive(Clone, Serialize, JsonSchema)]
pub struct SelectionInfo {
    pub user: Option<String>,
    pub queue: Option<String>,
    pub name: Option<String>,
    #[serde(serialize_with = "serialize_time")]
    #[schemars(with = "Option<String>")]
    pub since: Option<SystemTime>,
    #[serde(serialize_with = "serialize_time")]
    #[schemars(with = "Option<String>")]
    pub until: Option<SystemTime>,
    /// The maximum number of finished applications that the ResourceManager keeps.
    pub kept: Option<u64>,
    /// The number of selected applications whose details the caller may not view.
    pub hidden: usize,
    /// The parts of the list of applications that could not be read.
    pub gaps: Vec<String>,
}

fn serialize_time<S: Serializer>(time: &Option<SystemTime>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(rfc3339).serialize(serializer)
}

fn rfc3339(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}

/// Formats milliseconds since 1970 in RFC 3339.
pub fn timestamp(millis: u64) -> String {
    rfc3339(UNIX_EPOCH + Duration::from_millis(millis))
}

/// Draws one line for each gap, with the label on the first.
pub fn draw_gaps(screen: &mut Screen, gaps: &[String]) {
    for (index, gap) in gaps.iter().enumerate() {
        screen.field(if index == 0 { "Not read" } else { "" }, Tone::Doubt, gap);
    }
}

impl SelectionInfo {
    /// Returns the filters as words that follow "applications", such as " of alice since ...".
    pub fn describe_filters(&self) -> String {
        let parts = [
            self.user.as_ref().map(|user| format!(" of {user}")),
            self.queue.as_ref().map(|queue| format!(" in {queue}")),
            self.name.as_ref().map(|name| format!(" with '{name}' in the name")),
            self.since.map(|since| format!(" since {}", rfc3339(since))),
            self.until.map(|until| format!(" until {}", rfc3339(until))),
        ];
        parts.into_iter().flatten().collect()
    }

    /// Returns the sentence to append when nothing was selected. It is empty if all users were included.
    pub fn hint_at_other_users(&self) -> &'static str {
        if self.user.is_some() { " Use --all to include all users." } else { "" }
    }

    /// Draws the reasons why the selection may be incomplete.
    pub fn draw_limits(&self, screen: &mut Screen) {
        let kept = match self.kept {
            Some(kept) => format!("the last {kept}"),
            None => "a limited number of".to_owned(),
        };
        let mut note = format!("The ResourceManager keeps {kept} finished applications, so older ones may be missing.");
        if self.hidden > 0 {
            let hidden = counted(self.hidden, "application");
            note += &format!(
                " It hides the times and containers of {hidden} from this user, so they may have ended at any time."
            );
        }
        screen.field("Note", Tone::Dim, &note);
        draw_gaps(screen, &self.gaps);
    }
}
