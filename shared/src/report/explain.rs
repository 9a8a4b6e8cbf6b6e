//! `--explain`: one vocabulary of limits, causes and findings.

use serde::Serialize;

use super::catalogue::{self, Explanation};
use super::exit::outlook;
use super::parts::header;
use super::screen::{Screen, Tone};
use super::{Report, schedlog};
use crate::error::Result;
use crate::failure::{Blame, Retry, causes};

/// An ID may name both a state of the cluster and the cause of a failure.
#[derive(Serialize)]
pub struct Explained {
    #[serde(flatten)]
    first: Explanation,
    #[serde(skip_serializing_if = "Option::is_none")]
    as_a_cause: Option<AsCause>,
}

#[derive(Serialize)]
struct AsCause {
    meaning: &'static str,
    blame: Blame,
    retry: Retry,
    user_can: &'static str,
    admin_can: &'static str,
    looks_like: &'static str,
}

/// Each once, in the order of the catalogues.
pub fn explanations() -> Vec<Explanation> {
    let of_causes =
        causes::all().map(|cause| Explanation::new(cause.id, [cause.meaning, cause.user_can, cause.admin_can]));
    let mut seen = std::collections::BTreeSet::new();
    catalogue::explanations()
        .chain(schedlog::explanations())
        .chain(of_causes)
        .filter(|one| seen.insert(one.id))
        .collect()
}

pub fn explain(id: &str) -> Result<Explained> {
    let mut all = explanations();
    let Some(position) = all.iter().position(|one| one.id == id) else {
        return Err(catalogue::no_such("no limit, cause or finding", id, all.iter().map(|one| one.id)));
    };
    let as_a_cause = causes::all().find(|cause| cause.id == id).map(|cause| AsCause {
        meaning: cause.meaning,
        blame: cause.blame,
        retry: cause.retry,
        user_can: cause.user_can,
        admin_can: cause.admin_can,
        looks_like: cause.examples.first().copied().unwrap_or_default(),
    });
    Ok(Explained { first: all.swap_remove(position), as_a_cause })
}

impl Report for Explained {
    fn draw(&self, screen: &mut Screen) {
        let part = |screen: &mut Screen, [meaning, user_can, admin_can]: [&str; 3]| {
            screen.paragraph(Tone::Plain, meaning);
            screen.blank();
            let advice = [("You can", user_can), ("An admin can", admin_can)];
            advice
                .iter()
                .filter(|(_, text)| !text.is_empty())
                .for_each(|(label, text)| screen.field(label, Tone::Strong, text));
        };
        screen.paragraph(Tone::Strong, self.first.id);
        part(screen, self.first.texts());
        let Some(cause) = &self.as_a_cause else { return };
        if cause.meaning != self.first.texts()[0] {
            screen.blank();
            screen.paragraph(Tone::Strong, "As the cause of a failure");
            part(screen, [cause.meaning, cause.user_can, cause.admin_can]);
        }
        screen.field("Outlook", Tone::Strong, &outlook(cause.blame, cause.retry));
        for (number, line) in cause.looks_like.lines().enumerate() {
            screen.field(if number == 0 { "Looks like" } else { "" }, Tone::Strong, line.trim());
        }
    }

    fn tsv(&self) -> Vec<Vec<String>> {
        vec![
            header("id meaning user_can admin_can"),
            [self.first.id].into_iter().chain(self.first.texts()).map(str::to_owned).collect(),
        ]
    }
}
