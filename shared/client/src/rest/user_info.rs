//! `/userinfo`: the user as whom the ResourceManager has authenticated the caller.

use serde::Deserialize;
use yarn_error::Result;

use super::reply::read;
use crate::{DaemonRequest, Request, Source};

/// Both are short names, as in an ACL.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UserInfo {
    pub rm_login_user: String,
    pub requested_user: String,
}

/// Returns `None` on a release that does not have this endpoint.
pub fn read_user_info(source: &dyn Source) -> Result<Option<UserInfo>> {
    match read(source, Request::Daemon(DaemonRequest::Identity)) {
        Err(error) if error.is_absent => Ok(None),
        outcome => outcome.map(|reply| Some(reply.value)),
    }
}
