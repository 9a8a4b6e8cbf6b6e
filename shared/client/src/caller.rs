//! Finds the name and the groups of the user whom the answer is for, as this host knows them.

use yarn_error::{Error, Result};
use yarn_model::{Caller, Order};

use super::environment::env_var;

/// Returns the user from `--user` or `HADOOP_USER_NAME`.
pub fn explicit_user(flag: Option<&str>) -> Option<String> {
    flag.map(str::to_owned).or_else(|| env_var("HADOOP_USER_NAME"))
}

/// Returns the explicit user, or else the login name.
pub fn user_name(flag: Option<&str>) -> Result<String> {
    let login_name = || uzers::get_current_username()?.into_string().ok();
    let name = explicit_user(flag).or_else(login_name).or_else(|| env_var("USER"));
    name.ok_or_else(|| Error::new("this process has no user name").help("pass --user, or set HADOOP_USER_NAME"))
}

/// Returns the user with the groups that this host lists for it.
pub fn look_up(user: &str) -> Caller {
    Caller { user: user.to_owned(), groups: local_groups(user), groups_from_cluster: false }
}

/// Returns the user's groups with the primary group first, or None if this host does not know the user.
fn local_groups(user: &str) -> Option<Vec<String>> {
    let account = uzers::get_user_by_name(user)?;
    let mut groups = account.groups()?;
    groups.order_by_key(|group| group.gid() != account.primary_group_id());
    Some(groups.iter().map(|group| group.name().to_string_lossy().into_owned()).collect())
}
