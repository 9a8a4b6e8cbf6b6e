//! The HTTP headers of authentication: those that a request sends, and those that a daemon returns.

use ureq::http::HeaderMap;

/// The authentication headers of a request. The type has no `Debug`, so that it cannot end up in a message.
#[derive(Clone, Default)]
pub struct AuthHeaders {
    pub authorization: Option<String>,
    pub cookie: Option<String>,
    /// The user whom these headers authenticate, if that is known.
    pub(super) user: Option<String>,
    pub(super) is_kerberos: bool,
    /// The password in plain text, so that it can be redacted if a server repeats it.
    pub(super) password: Option<String>,
}

fn header_values<'a>(headers: &'a HeaderMap, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok())
}

/// Returns true if a `WWW-Authenticate` header offers this scheme.
pub fn offers_scheme(challenge: &HeaderMap, scheme: &str) -> bool {
    header_values(challenge, "www-authenticate")
        .flat_map(|value| value.split(','))
        .filter_map(|offer| offer.split_whitespace().next())
        .any(|offered| offered.eq_ignore_ascii_case(scheme))
}

/// Returns true unless the challenge is from Hadoop's Kerberos or simple authentication, which accept no password.
///
/// A gateway may accept one without naming any scheme.
pub fn may_accept_password(challenge: &HeaderMap) -> bool {
    let is_from_hadoop = offers_scheme(challenge, "Negotiate") || offers_scheme(challenge, "PseudoAuth");
    !is_from_hadoop || offers_scheme(challenge, "Basic") || offers_scheme(challenge, "Bearer")
}

/// Returns the last `hadoop.auth` cookie that has a value. Hadoop sets an empty one when authentication fails.
pub fn session_cookie(headers: &HeaderMap) -> Option<&str> {
    let is_session = |cookie: &&str| {
        let value = cookie.strip_prefix("hadoop.auth=");
        value.is_some_and(|value| !value.trim_matches('"').is_empty())
    };
    header_values(headers, "set-cookie")
        .filter_map(|header| header.split(';').next())
        .map(str::trim)
        .filter(is_session)
        .last()
}

/// Returns the user name in a `hadoop.auth` cookie.
pub fn cookie_user(cookie: &str) -> Option<&str> {
    let (_, value) = cookie.split_once('=')?;
    let mut fields = value.trim_matches('"').split('&');
    fields.find_map(|field| field.strip_prefix("u=")).filter(|user| !user.is_empty())
}
