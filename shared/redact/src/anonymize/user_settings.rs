//! Recognises the settings and fields that contain user names.

use std::ops::Range;

use crate::Field;

/// Returns true if the field's value is a list that contains user names, such as an ACL.
pub fn lists_users(field: Field) -> bool {
    match field {
        Field::Member { name, .. } => ["accessControlList", "aclSubmitApps", "aclAdministerApps"].contains(&name),
        Field::Setting(name) if name.ends_with(".num.users") || name.ends_with(".max.users") => false,
        Field::Setting(name) => {
            let last = name.rsplit('.').next().unwrap_or(name);
            ["queue-mappings", "overrides", "user", "users", "username", "administrators"].contains(&last)
                || name == "user.name"
                || last.starts_with("acl")
                || last.ends_with("acl")
        }
        Field::SettingName => false,
    }
}

/// Returns which of the dot-separated parts of a setting's name form a user name. A user name may contain dots.
pub fn user_in_setting_name(parts: &[&str]) -> Option<Range<usize>> {
    let keyword_index = match parts {
        ["yarn", "scheduler", "capacity", "user", _, _, ..] => 3,
        _ => parts.windows(3).position(|window| ["user-settings", "proxyuser"].contains(&window[0]))?,
    };
    Some(keyword_index + 1..parts.len() - 1)
}
