//! Creates SPNEGO tokens from the user's ticket cache, and explains Kerberos errors.

use std::sync::mpsc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use yarn_error::{Error, Result};

use super::gssapi::{GssError, Gssapi, KERBEROS, SPNEGO};
use crate::address::Address;

const NO_CREDENTIALS: u32 = 0x7_0000;
const CREDENTIALS_EXPIRED: u32 = 0xb_0000;
/// The library adds the error codes of RFC 4120 to this number.
const PROTOCOL_ERRORS: u32 = 0x96c7_3a00;
const UNKNOWN_SERVICE: u32 = PROTOCOL_ERRORS + 7;
const TICKET_EXPIRED: u32 = PROTOCOL_ERRORS + 32;
const CLOCK_SKEW: u32 = PROTOCOL_ERRORS + 37;

const HOST_NAME_HELP: &str = "use the daemon's full host name, or give that name with --kerberos-host";
const KDC_HELP: &str = "check krb5.conf, and that this host can reach the KDC; Kerberos does not use the proxy";

pub struct Token {
    pub base64: String,
    /// The first component of the principal, which Hadoop uses as the user name by default.
    pub user: Option<String>,
}

/// Creates a token for the principal `HTTP/host`.
pub fn new_token(address: &Address, host: &str, timeout: Duration) -> Result<Token> {
    let kerberos_error = |reason: String| Error::new(format!("{address} requires Kerberos, and {reason}"));
    let gssapi = Gssapi::get().map_err(|libraries| {
        kerberos_error(format!("the library {libraries} cannot be loaded"))
            .help("install libgssapi-krb5-2 (Debian, Ubuntu) or krb5-libs (Red Hat), or set YARN_GSSAPI_LIBRARY")
    })?;
    let service = format!("HTTP@{host}");
    let (sender, receiver) = mpsc::channel();
    // If the KDC does not answer, the library waits longer than --timeout and cannot be interrupted.
    std::thread::spawn(move || {
        // SPNEGO does not report why it failed, but plain Kerberos does.
        let token = gssapi.token(&service, SPNEGO).or_else(|_| gssapi.token(&service, KERBEROS));
        sender.send(token.map(|token| (token, gssapi.principal()))).is_ok()
    });
    match receiver.recv_timeout(timeout) {
        Ok(Ok((token, principal))) => {
            let user = principal.and_then(|principal| principal.split(['/', '@']).next().map(str::to_owned));
            Ok(Token { base64: BASE64_STANDARD.encode(token), user })
        }
        Ok(Err(failure)) => {
            let (reason, help) = explain(&failure, host);
            Err(kerberos_error(reason).tried([format!("HTTP/{host}: {}", failure.text)]).help(help))
        }
        Err(_) => Err(kerberos_error("the KDC did not answer within --timeout".into()).help(KDC_HELP)),
    }
}

/// Returns the cause of an error in words, and what the user can do next.
fn explain(failure: &GssError, host: &str) -> (String, &'static str) {
    match (failure.major, failure.minor) {
        (CREDENTIALS_EXPIRED, _) | (_, TICKET_EXPIRED) => ("your ticket has expired".into(), "run kinit again"),
        (NO_CREDENTIALS, _) => ("you have no ticket".into(), "run kinit; if klist shows a ticket, check KRB5CCNAME"),
        (_, UNKNOWN_SERVICE) => (format!("the KDC knows no principal HTTP/{host}"), HOST_NAME_HELP),
        (_, CLOCK_SKEW) => ("this host's clock is too far from the KDC's".into(), "set the clock, and run kinit again"),
        _ if failure.text.contains("KDC") => ("the KDC cannot be reached".into(), KDC_HELP),
        _ => ("no token could be created".into(), "run kinit again; KRB5_TRACE=/dev/stderr shows each step"),
    }
}

/// Returns true if the body of an HTTP 403 is about the token, and not about the user's permissions.
pub fn is_token_error(body: &str) -> bool {
    ["GSSException", "Kerberos", "AuthenticationException"].iter().any(|word| body.contains(word))
}

/// Returns the error for a token that the daemon did not accept.
pub fn rejected_error(address: &Address, host: &str, body: &str) -> Error {
    let help = if body.contains("Clock skew") { "set this host's clock" } else { HOST_NAME_HELP };
    Error::new(format!("{address} did not accept the Kerberos ticket for HTTP/{host}")).help(help)
}
