//! Decides whether the caller may take thread dumps of an application.
//!
//! The ResourceManager's REST API lets any user signal any container, so the check has to be made here.

use yarn_client::Source;
use yarn_client::rest::read_user_info;
use yarn_config::properties::Properties;
use yarn_error::{Error, Result};
use yarn_model::Caller;
use yarn_model::history::AppReport;

/// Allows the application's owner, the ResourceManager's own user, and those whom `yarn.admin.acl` lists.
pub fn check(source: &dyn Source, conf: &Properties, app: &AppReport, mut caller: Caller) -> Result<()> {
    let user_info = match read_user_info(source) {
        Ok(user_info) => user_info,
        Err(_) if source.identity().is_some() => None,
        Err(error) => {
            return Err(Error::new(format!("cannot identify the caller ({}); no signal was sent", error.message)));
        }
    };
    // If the cluster authenticates its users, the authenticated user counts, whatever `--user` says.
    let authenticated_user = user_info.as_ref().map(|info| info.requested_user.clone()).or(source.identity());
    if let Some(user) = authenticated_user
        && user != caller.user
    {
        caller.user = user;
        caller.groups = None;
    }
    let is_rm_user = user_info.is_some_and(|info| info.rm_login_user == caller.user);
    if caller.user == app.user || is_rm_user || is_listed_admin(conf, &caller) {
        return Ok(());
    }
    Err(Error::new(format!(
        "{} belongs to {}, and yarn.admin.acl does not name {}; no signal was sent",
        app.id, app.user, caller.user
    )))
}

/// Returns true if `yarn.admin.acl` lists the caller or one of the caller's groups. The default, `*`, lists nobody.
fn is_listed_admin(conf: &Properties, caller: &Caller) -> bool {
    let acl = conf.untrimmed("yarn.admin.acl").unwrap_or_default();
    let (users, groups) = acl.split_once(' ').unwrap_or((acl, ""));
    let contains = |list: &str, name: &str| list.split(',').any(|entry| entry.trim() == name && entry != "*");
    contains(users, &caller.user) || caller.groups.iter().flatten().any(|group| contains(groups, group))
}
