//! The error of a failed request, and the messages for network failures.

use std::io::{self, ErrorKind};
use std::time::Duration;

use humantime::format_duration;
use ureq::{Proxy, ProxyProtocol};
use yarn_error::Error;

use super::request::{HttpRequest, Timeouts};
use super::tls;
use crate::address::Address;

#[derive(Clone, Debug)]
pub struct RequestError {
    pub kind: FailureKind,
    pub error: Error,
}

/// Decides whether a request is retried, and whether another ResourceManager is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// A connection reset or a server error. A retry may succeed.
    Transient,
    /// Nothing listens on the port.
    ConnectionRefused,
    /// A timeout, or another failure that can take long to happen.
    Unresponsive,
    /// A retry would fail in the same way, on any ResourceManager.
    Permanent,
}

impl From<Error> for RequestError {
    fn from(error: Error) -> Self {
        Self { kind: FailureKind::Permanent, error }
    }
}

impl From<RequestError> for Error {
    fn from(failure: RequestError) -> Self {
        failure.error
    }
}

impl RequestError {
    /// Describes a failure that happened before the response headers arrived.
    pub fn while_sending(
        request: &HttpRequest,
        error: &ureq::Error,
        timeouts: Timeouts,
        proxy: Option<&Proxy>,
    ) -> Self {
        let address = &request.address;
        if let Some(tls_error) = tls::find_tls_error(error) {
            let (cause, help) = tls::explain(tls_error);
            return Error::new(format!("cannot reach {address}: {cause}")).help(help).into();
        }
        let (kind, cause) = classify(error, timeouts);
        let error = match proxy {
            Some(proxy) => {
                let help = if proxy.protocol() == ProxyProtocol::Socks5 && is_unknown_host(error) {
                    "write the proxy with socks5h://, so that the proxy resolves the name".to_owned()
                } else {
                    format!("check the proxy; to connect directly, add {} to NO_PROXY", address.host)
                };
                let proxy = format!("{}:{}", proxy.host(), proxy.port());
                Error::new(format!("cannot reach {address} through the proxy {proxy}: {cause}")).help(help)
            }
            None => Error::new(format!("cannot reach {address}: {cause}")).help(connection_help(request, error)),
        };
        Self { kind, error }
    }

    /// Describes a failure that happened while the body was being read.
    pub fn while_reading(request: &HttpRequest, cause: io::Error, timeout: Duration) -> Self {
        let retry_help = "try again; if it keeps failing, check any proxy between this host and the cluster";
        let (kind, cause, help) = match ureq::Error::from(cause) {
            ureq::Error::Timeout(_) => (
                FailureKind::Unresponsive,
                format!("did not finish its reply within {}", format_duration(timeout)),
                "check the network, or raise --timeout",
            ),
            ureq::Error::BodyExceedsLimit(limit) => (
                FailureKind::Permanent,
                format!("sent more than {} MiB, which is the limit for this reply", limit >> 20),
                "check the address, and any proxy between this host and the cluster",
            ),
            ureq::Error::Io(cause) | ureq::Error::Decompress(_, cause) if is_disconnect(cause.kind()) => {
                (FailureKind::Transient, "closed the connection in the middle of its reply".into(), retry_help)
            }
            other => (FailureKind::Permanent, format!("sent a damaged reply: {other}"), retry_help),
        };
        Self { kind, error: Error::damaged(format!("{} {cause}", request.url())).help(help) }
    }
}

/// Returns the kind of a failure to get response headers, and its cause in words.
fn classify(error: &ureq::Error, timeouts: Timeouts) -> (FailureKind, String) {
    match error {
        ureq::Error::Timeout(_) => {
            let waited = if timeouts.first_byte < timeouts.total { timeouts.first_byte } else { timeouts.configured };
            let waited = format_duration(Duration::from_millis(waited.as_millis() as u64));
            (FailureKind::Unresponsive, format!("no answer within {waited}"))
        }
        _ if is_unknown_host(error) => (FailureKind::Unresponsive, "the host name does not resolve".into()),
        _ if is_not_http(error) => (FailureKind::Permanent, "the reply is not HTTP".into()),
        ureq::Error::Io(cause) if cause.kind() == ErrorKind::ConnectionRefused => {
            (FailureKind::ConnectionRefused, "connection refused".into())
        }
        ureq::Error::Io(cause) if is_disconnect(cause.kind()) => {
            (FailureKind::Transient, "it closed the connection without a reply".into())
        }
        ureq::Error::Io(cause) => (FailureKind::Unresponsive, cause.to_string()),
        ureq::Error::ConnectProxyFailed(reason) => (FailureKind::Unresponsive, reason.clone()),
        other => (FailureKind::Permanent, other.to_string()),
    }
}

fn connection_help(request: &HttpRequest, error: &ureq::Error) -> &'static str {
    if matches!(error, ureq::Error::Timeout(_)) {
        "check the address and the network, or raise --timeout"
    } else if is_not_http(error) {
        "if the port uses HTTPS, write the address with https://"
    } else if request.is_to_resource_manager() {
        "check the address, and that the ResourceManager is up; its web port is 8088, or 8090 with TLS"
    } else {
        "check that the daemon is up, and that this host can reach it"
    }
}

/// Returns the error for a plain HTTP request that was sent to an HTTPS port.
pub fn https_port_error(address: &Address) -> Error {
    let with_https = Address { https: true, ..address.clone() };
    Error::new(format!("a plain HTTP request was sent to {}:{}, which is an HTTPS port", address.host, address.port))
        .help(format!("write the address as {with_https}; in yarn-site.xml, yarn.http.policy sets the scheme"))
}

/// Returns true if the reply was not HTTP. That is how a TLS server's answer to a plain request looks.
pub fn is_not_http(error: &ureq::Error) -> bool {
    matches!(error, ureq::Error::Protocol(_))
}

fn is_disconnect(kind: ErrorKind) -> bool {
    matches!(
        kind,
        ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted | ErrorKind::BrokenPipe | ErrorKind::UnexpectedEof
    )
}

fn is_unknown_host(error: &ureq::Error) -> bool {
    match error {
        // The standard library has no `ErrorKind` for this.
        ureq::Error::Io(cause) => cause.to_string().starts_with("failed to lookup address"),
        other => matches!(other, ureq::Error::HostNotFound),
    }
}
