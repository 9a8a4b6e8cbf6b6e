//! Groups failures by cause, user and node.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::Order;

use super::explanation::Explanation;

/// The failures, grouped by what they have in common. The largest group comes first.
#[derive(Serialize, JsonSchema)]
pub struct Groups {
    pub cause: Vec<Group>,
    pub user: Vec<Group>,
    pub node: Vec<Group>,
}

#[derive(Serialize, JsonSchema)]
pub struct Group {
    /// The cause, user or node.
    pub name: String,
    pub count: usize,
    /// The source of each result in the group.
    sources: Vec<String>,
}

impl Groups {
    pub fn new<'a>(results: impl IntoIterator<Item = &'a Explanation>) -> Self {
        let failures: Vec<&Explanation> = results.into_iter().filter(|result| result.is_failure()).collect();
        Self {
            cause: group_by(&failures, |failure| Some(failure.cause.id)),
            user: group_by(&failures, |failure| failure.fields.user.as_deref()),
            node: group_by(&failures, |failure| failure.fields.node.as_deref()),
        }
    }
}

fn group_by(failures: &[&Explanation], key: fn(&Explanation) -> Option<&str>) -> Vec<Group> {
    let mut sources_by_name = BTreeMap::<&str, Vec<String>>::new();
    for failure in failures {
        if let Some(name) = key(failure) {
            sources_by_name.entry(name).or_default().push(failure.source.clone());
        }
    }
    let mut groups = Vec::new();
    for (name, sources) in sources_by_name {
        groups.push(Group { name: name.to_owned(), count: sources.len(), sources });
    }
    groups.order_by_key(|group| Reverse(group.count));
    groups
}
