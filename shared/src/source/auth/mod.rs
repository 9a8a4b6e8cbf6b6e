//! Proving who asks: Kerberos, or a gateway's password or token. It also decides who may be sent which.
//!
//! A password or token goes only to the addresses that the user gave, or to the host that `.netrc` names it for.
//! A Kerberos token is good for one host, and goes to any that the cluster names. Nothing goes out over HTTP once
//! the cluster was reached over HTTPS.

mod credentials;
mod gssapi;
mod kerberos;
pub mod netrc;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use ureq::http::HeaderMap;

use super::address::Address;
use super::http::Call;
use super::{Options, locked, variable};
use crate::error::{Error, Result};
use credentials::Credentials;

const GATEWAY_HELP: &str =
    "set YARN_GATEWAY_USER and YARN_GATEWAY_PASSWORD, or YARN_GATEWAY_TOKEN; or use --credentials FILE or ~/.netrc";

/// What a request carries. It has no `Debug`, so that it cannot end up in a message.
#[derive(Clone, Default)]
pub struct Proof {
    pub authorization: Option<String>,
    pub cookie: Option<String>,
    /// Who it shows the caller to be, where that is known.
    user: Option<String>,
    is_kerberos: bool,
    /// As a server may echo it.
    password: Option<String>,
}

pub struct Auth {
    /// The ResourceManagers or gateways of the flags, the environment and `yarn-site.xml`.
    given: Vec<Address>,
    credentials: Option<Credentials>,
    /// The Kerberos service's host for the first of `given`, where it is not their own.
    service_hosts: Vec<String>,
    /// What each origin accepted, or was last offered.
    sessions: Mutex<BTreeMap<String, Proof>>,
    identity: OnceLock<String>,
    /// Whether any of `given`, or where it led, speaks HTTPS.
    is_secured: AtomicBool,
}

impl Auth {
    /// The first `asked` of `given` are those that the run starts with.
    pub fn new(options: &Options, given: Vec<Address>, asked: usize) -> Result<Self> {
        let hosts = options.kerberos_host.clone().or_else(|| variable("YARN_KERBEROS_HOST")).unwrap_or_default();
        let hosts = hosts.split(',').map(str::trim).filter(|host| !host.is_empty());
        let service_hosts = hosts.cycle().take(asked).map(str::to_owned).collect();
        let credentials = Credentials::given(options.credentials.as_deref())?;
        let is_secured = given.iter().any(|given| given.https).into();
        Ok(Self {
            given,
            is_secured,
            credentials,
            service_hosts,
            sessions: Mutex::default(),
            identity: OnceLock::new(),
        })
    }

    pub fn reached(&self, active: &Address) {
        self.is_secured.fetch_or(active.https, Ordering::Relaxed);
    }

    /// The user whom Kerberos or a Knox gateway has recognised.
    pub fn identity(&self) -> Option<&str> {
        self.identity.get().map(String::as_str)
    }

    /// What a request carries before it is challenged.
    pub fn offer(&self, address: &Address, trusted: bool) -> Proof {
        let session = locked(&self.sessions).get(&address.origin()).cloned();
        let offer = session.or_else(|| self.given_credentials(address).map(Credentials::proof));
        let offer = offer.filter(|_| trusted).unwrap_or_default();
        self.recognise(address, &offer);
        offer
    }

    /// What meets a 401, if anything does that was not offered already.
    pub fn answer(&self, address: &Address, challenge: &HeaderMap, within: Duration) -> Result<Option<Proof>> {
        if self.is_downgrade(address) {
            return Ok(None);
        }
        let is_first = self.offer(address, true).authorization.is_none();
        let stored = (is_first && offers(challenge, "Basic"))
            .then(|| netrc::look_up(&address.host, self.position(address).is_some()))
            .flatten();
        let stored = stored.map(|(login, password)| Credentials::basic(&login, &password).proof());
        if !offers(challenge, "Negotiate") {
            return Ok(stored);
        }
        match kerberos::token(address, self.service_host(address), within) {
            Ok(token) => {
                let authorization = Some(format!("Negotiate {}", token.encoded));
                Ok(Some(Proof { authorization, user: token.user, is_kerberos: true, ..Proof::default() }))
            }
            Err(error) => stored.map(Some).ok_or(error),
        }
    }

    /// Keeps what spares the next request its challenge. A Kerberos token is good once, so its cookie stands in.
    pub fn remember(&self, address: &Address, mut proof: Proof, status: u16, headers: &HeaderMap) {
        if proof.is_kerberos {
            proof.authorization = None;
            proof.cookie = values(headers, "set-cookie").filter_map(session_cookie).last().map(str::to_owned);
            // The daemon's own mapping of the principal beats the guess.
            proof.user = proof.cookie.as_deref().and_then(cookie_user).map(str::to_owned).or(proof.user);
        }
        if status != 401 {
            self.recognise(address, &proof);
        }
        locked(&self.sessions).insert(address.origin(), proof);
    }

    fn recognise(&self, address: &Address, proof: &Proof) {
        // Another proxy's login may be one account for everybody.
        if let Some(user) = proof.user.as_ref().filter(|_| proof.is_kerberos || address.is_knox()) {
            self.identity.get_or_init(|| user.clone());
        }
    }

    /// Why a 401 or 403 was the last word.
    pub fn refusal(&self, call: &Call, status: u16, challenge: &HeaderMap, text: &str) -> Error {
        let (address, url) = (&call.address, call.url());
        let sent = self.offer(address, call.trusted);
        let (message, help) = match status {
            401 if !call.trusted => (
                format!("{address} asks for credentials, and gets none: only a redirect named it"),
                "if it is the cluster's, name it in --rm".to_owned(),
            ),
            401 if self.is_downgrade(address) => (
                format!("{address} asks for credentials, which are not sent from HTTPS to plain HTTP"),
                "ask an admin to turn TLS on there too".to_owned(),
            ),
            _ if sent.is_kerberos && sent.cookie.is_none() && (status == 401 || kerberos::is_blamed(text)) => {
                return kerberos::rejected(address, self.service_host(address), text);
            }
            401 if sent.authorization.is_some() => (
                format!("{address} did not accept the credentials (HTTP 401)"),
                format!("check them, and whether they have expired: {GATEWAY_HELP}"),
            ),
            401 if self.credentials.is_some() => (
                format!("{address} asks for credentials, and those that were given are for {}", self.given[0]),
                "if it is the cluster's, name it in --rm or in ~/.netrc".to_owned(),
            ),
            401 if !offers(challenge, "PseudoAuth") => {
                (format!("{address} asks for credentials (HTTP 401)"), GATEWAY_HELP.to_owned())
            }
            _ => match self.identity() {
                Some(user) => (format!("{url} is closed to {user} (HTTP {status})"), "ask an admin".to_owned()),
                None => (
                    format!("{url} is closed to this user (HTTP {status})"),
                    "pass --user with a user who may read it, or ask an admin".to_owned(),
                ),
            },
        };
        Error::new(message).help(help)
    }

    /// The text without any secret that a server may have echoed.
    pub fn conceal(&self, text: &str) -> String {
        let sessions = locked(&self.sessions);
        let sent = sessions.values().flat_map(|proof| [&proof.authorization, &proof.cookie]).flatten();
        let sent = sent.map(|value| value.split_once(' ').map_or(value.as_str(), |(_scheme, secret)| secret));
        let given = self.credentials.iter().flat_map(Credentials::secrets);
        sent.chain(given)
            .chain(sessions.values().filter_map(|proof| proof.password.as_deref()))
            .filter(|secret| secret.len() > 3)
            .fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }

    fn position(&self, address: &Address) -> Option<usize> {
        self.given.iter().position(|given| given.origin() == address.origin())
    }

    fn given_credentials(&self, address: &Address) -> Option<&Credentials> {
        self.position(address).and(self.credentials.as_ref())
    }

    fn is_downgrade(&self, address: &Address) -> bool {
        !address.https && self.position(address).is_none() && self.is_secured.load(Ordering::Relaxed)
    }

    fn service_host<'a>(&'a self, address: &'a Address) -> &'a str {
        let named = self.position(address).and_then(|at| self.service_hosts.get(at));
        named.map_or(address.host.trim_matches(['[', ']']), String::as_str)
    }
}

fn values<'a>(headers: &'a HeaderMap, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok())
}

fn offers(challenge: &HeaderMap, scheme: &str) -> bool {
    let mut parts = values(challenge, "www-authenticate").flat_map(|value| value.split(','));
    parts.any(|part| part.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case(scheme)))
}

/// A failure sets an empty one.
fn session_cookie(header: &str) -> Option<&str> {
    let cookie = header.split(';').next()?.trim();
    (!cookie.strip_prefix("hadoop.auth=")?.trim_matches('"').is_empty()).then_some(cookie)
}

fn cookie_user(cookie: &str) -> Option<&str> {
    let fields = cookie.split_once('=')?.1.trim_matches('"');
    fields.split('&').find_map(|field| field.strip_prefix("u=")).filter(|user| !user.is_empty())
}
