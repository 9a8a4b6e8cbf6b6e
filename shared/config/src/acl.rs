//! Hadoop's access control lists, which are written `user,user group,group`.

use yarn_model::Acl;

/// Returns an ACL that admits everyone whom any of the lists names.
pub fn union<'a>(lists: impl IntoIterator<Item = &'a str>) -> Acl {
    let mut acl = Acl::default();
    for list in lists {
        let (users, groups) = list.split_once(' ').unwrap_or((list, ""));
        acl.everyone |= users.trim() == "*" || groups.trim() == "*";
        acl.users.extend(names(users));
        acl.groups.extend(names(groups));
    }
    acl
}

/// Returns a queue's ACL. A list that is not set admits everyone on the root queue, and nobody on other queues.
pub fn of_queue(submit: Option<&str>, administer: Option<&str>, is_root: bool) -> Acl {
    let default = if is_root { "*" } else { " " };
    union([submit.unwrap_or(default), administer.unwrap_or(default)])
}

/// Returns the names in a list that is separated by commas.
pub fn names(list: &str) -> impl Iterator<Item = String> {
    list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_space_separates_users_from_groups() {
        let parse = |list| {
            let acl = union([list]);
            (acl.everyone, acl.users.join("+"), acl.groups.join("+"))
        };
        assert_eq!(parse("alice,bob etl, ml"), (false, "alice+bob".into(), "etl+ml".into()));
        assert_eq!(parse("alice, bob"), (false, "alice".into(), "bob".into()));
        assert_eq!(parse(" etl"), (false, String::new(), "etl".into()));
        assert_eq!(parse(" "), (false, String::new(), String::new()));
    }

    #[test]
    fn a_star_admits_everyone_only_if_it_stands_alone() {
        for list in ["*", " *", "alice *"] {
            assert!(union([list]).everyone, "{list}");
        }
        assert!(!union(["alice,*"]).everyone);
    }
}
