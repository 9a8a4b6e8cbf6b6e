//! Chooses the authentication headers for each request, and explains why access was denied.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use ureq::http::HeaderMap;
use yarn_error::{Error, Result};

use super::credentials::Credentials;
use super::headers::{AuthHeaders, cookie_user, may_accept_password, offers_scheme, session_cookie};
use super::recipients::Recipients;
use super::{kerberos, netrc};
use crate::address::Address;
use crate::environment::env_var;
use crate::lock::lock;
use crate::options::Options;

const GATEWAY_HELP: &str =
    "set YARN_GATEWAY_USER and YARN_GATEWAY_PASSWORD, or YARN_GATEWAY_TOKEN; or use --credentials FILE or ~/.netrc";
/// A shorter secret is not redacted, because it would match ordinary text.
const MIN_REDACTED_LENGTH: usize = 4;

pub struct Authenticator {
    /// The ResourceManagers or gateways from the flags, the environment and `yarn-site.xml`.
    rm_addresses: Vec<Address>,
    credentials: Option<Credentials>,
    recipients: Recipients,
    /// The hosts from `--kerberos-host`, in the order of `rm_addresses`.
    kerberos_hosts: Vec<String>,
    /// The headers that last answered a challenge, by origin.
    sessions: Mutex<BTreeMap<String, AuthHeaders>>,
    identity: OnceLock<String>,
    /// True if one of `rm_addresses`, or the active ResourceManager, uses HTTPS.
    cluster_uses_https: AtomicBool,
}

/// Why the user's password or token was not sent to an address, and how to have it sent.
pub struct UnsentCredentials {
    pub reason: &'static str,
    pub help: String,
}

impl Authenticator {
    /// `addresses` are the ResourceManagers that are tried first. The `fallbacks` are only used after a failover.
    pub fn new(
        options: &Options,
        addresses: &[Address],
        fallbacks: &[Address],
        recipients: Recipients,
    ) -> Result<Self> {
        let host_list = options.kerberos_host.clone().or_else(|| env_var("YARN_KERBEROS_HOST")).unwrap_or_default();
        let hosts = host_list.split(',').map(str::trim).filter(|host| !host.is_empty());
        let rm_addresses = [addresses, fallbacks].concat();
        Ok(Self {
            // A single host applies to all addresses.
            kerberos_hosts: hosts.cycle().take(addresses.len()).map(str::to_owned).collect(),
            cluster_uses_https: rm_addresses.iter().any(|address| address.https).into(),
            credentials: Credentials::load(options.credentials.as_deref())?,
            rm_addresses,
            recipients,
            sessions: Mutex::default(),
            identity: OnceLock::new(),
        })
    }

    /// Records the address of the active ResourceManager, which a redirect may have changed to HTTPS.
    pub fn record_active_address(&self, active: &Address) {
        self.cluster_uses_https.fetch_or(active.https, Ordering::Relaxed);
    }

    /// Returns the user whom Kerberos or a Knox gateway has authenticated.
    pub fn identity(&self) -> Option<&str> {
        self.identity.get().map(String::as_str)
    }

    /// Returns the headers that a request carries before the daemon has challenged it.
    pub fn initial_headers(&self, address: &Address, trusted: bool) -> AuthHeaders {
        if !trusted {
            return AuthHeaders::default();
        }
        let session = lock(&self.sessions).get(&address.origin()).cloned();
        let headers = match (session, self.credentials_for(address)) {
            (Some(session), _) => session,
            (None, Some(credentials)) if !self.recipients.must_challenge_first(address) => credentials.headers(),
            (None, _) => AuthHeaders::default(),
        };
        self.record_identity(address, &headers);
        headers
    }

    /// Returns the headers that answer an HTTP 401, or None if there is nothing new to send.
    pub fn answer_challenge(
        &self,
        address: &Address,
        challenge: &HeaderMap,
        timeout: Duration,
    ) -> Result<Option<AuthHeaders>> {
        if self.is_downgrade(address) {
            return Ok(None);
        }
        // A password is sent only once, because repeated failures could lock the account.
        let was_sent = self.initial_headers(address, true).authorization.is_some();
        let password = if was_sent { None } else { self.password_for(address, challenge) };
        if !offers_scheme(challenge, "Negotiate") {
            return Ok(password);
        }
        match kerberos::new_token(address, self.kerberos_host(address), timeout) {
            Ok(token) => Ok(Some(AuthHeaders {
                authorization: Some(format!("Negotiate {}", token.base64)),
                user: token.user,
                is_kerberos: true,
                ..AuthHeaders::default()
            })),
            Err(_) if password.is_some() => Ok(password),
            Err(error) => Err(error),
        }
    }

    /// Returns the password or token that may answer a challenge from this address.
    fn password_for(&self, address: &Address, challenge: &HeaderMap) -> Option<AuthHeaders> {
        if let Some(credentials) = self.credentials_for(address)
            && may_accept_password(challenge)
        {
            return Some(credentials.headers());
        }
        if !offers_scheme(challenge, "Basic") || !self.recipients.allows_scheme(address) {
            return None;
        }
        let entry = netrc::look_up(&address.host, self.recipients.is_explicit(address))?;
        Some(Credentials::basic(&entry.login, &entry.password).headers())
    }

    /// Returns Some if the user has a password or token that may not be sent to this address.
    pub fn unsent_credentials(&self, address: &Address) -> Option<UnsentCredentials> {
        if self.recipients.includes(address) {
            return None;
        }
        if self.credentials.is_none() && netrc::look_up(&address.host, true).is_none() {
            return None;
        }
        let reason = if self.recipients.is_explicit(address) {
            "they go over plain HTTP only to an address that is written with http://"
        } else {
            "they go only to an address in --rm or YARN_RM"
        };
        let help = if self.rm_index(address).is_none() {
            "if this address belongs to the cluster, add it to --rm or ~/.netrc".to_owned()
        } else if address.https {
            format!("to send the credentials, pass --rm {address}")
        } else {
            format!("to send the credentials unencrypted, pass --rm {address}")
        };
        Some(UnsentCredentials { reason, help })
    }

    /// Saves the headers that answered a challenge, so that the next request to this origin is not challenged.
    pub fn save_session(&self, address: &Address, mut sent: AuthHeaders, status: u16, response_headers: &HeaderMap) {
        if sent.is_kerberos {
            // A Kerberos token is valid only once, so later requests send the daemon's cookie.
            let cookie = session_cookie(response_headers);
            sent.authorization = None;
            sent.cookie = cookie.map(str::to_owned);
            // The cookie has the name that the daemon really mapped the principal to.
            if let Some(user) = cookie.and_then(cookie_user) {
                sent.user = Some(user.to_owned());
            }
        }
        if status != 401 {
            self.record_identity(address, &sent);
        }
        lock(&self.sessions).insert(address.origin(), sent);
    }

    fn record_identity(&self, address: &Address, headers: &AuthHeaders) {
        // The login of a proxy other than Knox may be one account that all users share.
        if let Some(user) = &headers.user
            && (headers.is_kerberos || address.is_knox())
        {
            self.identity.get_or_init(|| user.clone());
        }
    }

    /// Returns the error for a request to `url` that ended with HTTP 401 or 403.
    pub fn access_error(
        &self,
        address: &Address,
        url: &str,
        trusted: bool,
        status: u16,
        challenge: &HeaderMap,
        body: &str,
    ) -> Error {
        let sent = self.initial_headers(address, trusted);
        match status {
            401 if !trusted => {
                Error::new(format!("{address} asks for credentials; none were sent, because only a redirect named it"))
                    .help("if this address belongs to the cluster, add it to --rm")
            }
            401 if self.is_downgrade(address) => {
                Error::new(format!("{address} asks for credentials, which are not sent from HTTPS to plain HTTP"))
                    .help("ask an admin to turn on TLS for that daemon too")
            }
            _ if sent.is_kerberos && sent.cookie.is_none() && (status == 401 || kerberos::is_token_error(body)) => {
                kerberos::rejected_error(address, self.kerberos_host(address), body)
            }
            401 if sent.authorization.is_some() => {
                Error::new(format!("{address} did not accept the credentials (HTTP 401)"))
                    .help(format!("check that they are correct and have not expired: {GATEWAY_HELP}"))
            }
            401 if may_accept_password(challenge)
                && let Some(UnsentCredentials { reason, help }) = self.unsent_credentials(address) =>
            {
                Error::new(format!("{address} asks for credentials, and none were sent: {reason}")).help(help)
            }
            401 if !offers_scheme(challenge, "PseudoAuth") => {
                Error::new(format!("{address} asks for credentials (HTTP 401)")).help(GATEWAY_HELP)
            }
            _ => match self.identity() {
                Some(user) => {
                    Error::new(format!("{url} denies access to {user} (HTTP {status})")).help("ask an admin for access")
                }
                None => Error::new(format!("{url} denies access to this user (HTTP {status})"))
                    .help("pass --user with a user who may read it, or ask an admin for access"),
            },
        }
    }

    /// Replaces every password, token and cookie in a text that a server sent.
    pub fn redact(&self, text: &str) -> String {
        let sessions = lock(&self.sessions);
        let mut secrets = Vec::new();
        for header in sessions.values().flat_map(|sent| [&sent.authorization, &sent.cookie]).flatten() {
            secrets.push(header.split_once(' ').map_or(header.as_str(), |(_scheme, secret)| secret));
        }
        secrets.extend(self.credentials.iter().flat_map(Credentials::secrets));
        secrets.extend(sessions.values().filter_map(|sent| sent.password.as_deref()));

        let mut text = text.to_owned();
        for secret in secrets {
            if secret.len() >= MIN_REDACTED_LENGTH {
                text = text.replace(secret, "***");
            }
        }
        text
    }

    fn rm_index(&self, address: &Address) -> Option<usize> {
        self.rm_addresses.iter().position(|rm| rm.origin() == address.origin())
    }

    /// Returns the credentials from `--credentials` or the environment, if they may be sent to this address.
    fn credentials_for(&self, address: &Address) -> Option<&Credentials> {
        if self.recipients.includes(address) { self.credentials.as_ref() } else { None }
    }

    /// Returns true for a plain HTTP daemon, other than a known ResourceManager, in a cluster that uses HTTPS.
    fn is_downgrade(&self, address: &Address) -> bool {
        !address.https && self.rm_index(address).is_none() && self.cluster_uses_https.load(Ordering::Relaxed)
    }

    /// Returns the host in the daemon's Kerberos principal, `HTTP/host`.
    fn kerberos_host<'a>(&'a self, address: &'a Address) -> &'a str {
        match self.rm_index(address).and_then(|index| self.kerberos_hosts.get(index)) {
            Some(host) => host,
            None => address.host.trim_matches(['[', ']']),
        }
    }
}
