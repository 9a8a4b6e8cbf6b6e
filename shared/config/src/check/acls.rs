//! The slips in ACLs, which both schedulers have in common.

use yarn_model::format::counted;

use super::catalogue::{ACL_NOT_ENFORCED, ACL_SYNTAX};
use super::problem::{Consequence, Problem};
use crate::acl;

/// The first space ends the users, so in `alice, bob` bob is a group.
pub fn syntax_problem(name: &str, list: &str) -> Option<Problem> {
    let (users, groups) = list.split_once(' ')?;
    let first_group = acl::names(groups).next()?;
    let message = if users.ends_with(',') {
        format!("{name} has a space after a comma, so {first_group} is read as a group")
    } else if users.starts_with(['\n', '\r', '\t']) && first_group != "*" {
        format!("{name} starts on a new line, and the indentation makes {first_group} a group")
    } else {
        return None;
    };
    Some(Problem::new(&ACL_SYNTAX, Consequence::Doubtful, message))
}

/// Checks a list like `[user=bob group=ml max_priority=3 default_priority=1][...]`.
pub fn priority_problem(name: &str, list: &str, consequence: Consequence) -> Option<Problem> {
    let entries = list.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
    let fault = entries.filter(|entry| !entry.trim().is_empty()).find_map(priority_fault)?;
    let problem = Problem::new(&ACL_SYNTAX, consequence, format!("{name} has {fault}"));
    Some(problem.corrected_by("Write each entry like [user=bob group=ml max_priority=3 default_priority=1]."))
}

fn priority_fault(entry: &str) -> Option<String> {
    let mut has_members = false;
    let mut has_maximum = false;
    let pairs = entry.trim().split(' ').filter_map(|pair| pair.split_once('='));
    for (key, value) in pairs.filter(|(_, value)| !value.is_empty()) {
        match key.trim().to_ascii_lowercase().as_str() {
            "user" | "group" => has_members = true,
            "max_priority" | "default_priority" if value.parse::<i32>().is_err() => {
                return Some(format!("the priority '{value}', which is not a whole number"));
            }
            "max_priority" => has_maximum = true,
            "default_priority" => {}
            _ => return Some(format!("the unknown key '{key}'")),
        }
    }
    let missing = if has_members { "max_priority" } else { "a user or a group" };
    (!has_members || !has_maximum).then(|| format!("an entry without {missing}"))
}

/// Returns whether a submit ACL is written to keep somebody out.
pub fn restricts(list: &str) -> bool {
    !acl::union([list]).everyone
}

/// `restricted` are the queues whose submit ACL has no effect, because the ACLs of `open` admit everyone.
pub fn not_enforced(restricted: &[&str], open: &str, setting_names: &str) -> Problem {
    let mut queues = restricted[0].to_owned();
    if restricted.len() > 1 {
        queues += &format!(" and {}", counted(restricted.len() - 1, "other queue"));
    }
    let message = format!("the submit ACL of {queues} keeps nobody out, because {open} admits everyone");
    Problem::new(&ACL_NOT_ENFORCED, Consequence::Doubtful, message)
        .in_queue(restricted[0])
        .corrected_by(format!("Set {setting_names} of {open} to a list of names, or to one space for nobody."))
}
