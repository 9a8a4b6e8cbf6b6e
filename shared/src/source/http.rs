//! GET requests under one deadline, with failures put into words.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ureq::Agent;
use ureq::tls::{PemItem, RootCerts, TlsConfig};

use super::address::Address;
use super::{Accept, Keep, Options, Route, Span, Tracer};
use crate::error::{Error, Result};

/// After decompression. `/nodes` of 20,000 nodes is about 40 MB.
const LARGEST_REPLY: u64 = 1 << 30;

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    user: String,
    timeout: Duration,
    deadline: Instant,
    tracer: Tracer,
}

pub struct Reply {
    pub status: u16,
    pub location: Option<String>,
    pub range: Option<String>,
    pub wants_kerberos: bool,
    pub body: Vec<u8>,
}

impl Client {
    pub fn new(options: &Options, user: &str, tracer: Tracer) -> Result<Self> {
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is the far smaller C build")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(provider))
            .root_certs(roots(options)?)
            .disable_verification(options.insecure);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(concat!("yarn-tools/", env!("CARGO_PKG_VERSION")));
        let deadline = Instant::now() + options.timeout;
        Ok(Self { agent: config.build().into(), user: user.to_owned(), timeout: options.timeout, deadline, tracer })
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn send(&self, address: &Address, route: &Route, span: Option<Span>) -> Result<Reply> {
        let (url, started) = (format!("{address}{}", route.path), Instant::now());
        let reply = self.fetch(&url, route, span);
        let outcome = reply
            .as_ref()
            .map_or_else(|error| error.to_string(), |reply| format!("{}, {} bytes", reply.status, reply.body.len()));
        (self.tracer)(&format!("GET {url}: {outcome}, {} ms", started.elapsed().as_millis()));
        reply.map_err(|error| self.explain(address, &error))
    }

    fn fetch(&self, url: &str, route: &Route, span: Option<Span>) -> std::result::Result<Reply, ureq::Error> {
        let accept = match route.accept {
            Accept::Json => "application/json",
            Accept::Xml => "application/xml",
            Accept::Any => "*/*",
        };
        let left = Some(self.time_left().max(Duration::from_millis(1)));
        let mut response = match &route.post {
            Some(form) => {
                let request = self.agent.post(url).query("user.name", &self.user).header("Accept", accept);
                request
                    .content_type("application/x-www-form-urlencoded")
                    .config()
                    .timeout_global(left)
                    .build()
                    .send(form)?
            }
            None => {
                let request = self.agent.get(url).query("user.name", &self.user).header("Accept", accept);
                let request = match span {
                    Some(Span::Last(length)) => request.header("Range", format!("bytes=-{length}")),
                    Some(Span::From { start, length }) => {
                        request.header("Range", format!("bytes={start}-{}", start.saturating_add(length.max(1) - 1)))
                    }
                    None => request,
                };
                request.config().timeout_global(left).build().call()?
            }
        };
        let header = |name: &str| response.headers().get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
        let (location, challenge, range) = (header("location"), header("www-authenticate"), header("content-range"));
        let mut body = Vec::new();
        if response.body_mut().as_reader().take(LARGEST_REPLY).read_to_end(&mut body)? as u64 == LARGEST_REPLY {
            return Err(ureq::Error::BodyExceedsLimit(LARGEST_REPLY));
        }
        if let Keep::Last(length) = route.keep {
            body.drain(..body.len().saturating_sub(length as usize));
        }
        let wants_kerberos = challenge.is_some_and(|challenge| challenge.starts_with("Negotiate"));
        Ok(Reply { status: response.status().as_u16(), location, range, wants_kerberos, body })
    }

    fn explain(&self, address: &Address, error: &ureq::Error) -> Error {
        let check = "check the address, and that the ResourceManager is up; its web port is 8088, or 8090 with TLS";
        let tls = |cause: &rustls::Error| match cause {
            rustls::Error::InvalidCertificate(_) => {
                (cause.to_string(), "pass --cacert with the cluster's certificate authority, or --insecure")
            }
            _ => (format!("TLS failed: {cause}"), "if the port speaks plain HTTP, write the address with http://"),
        };
        let (cause, help) = match error {
            ureq::Error::Timeout(_) => (
                format!("no answer within {}", humantime::format_duration(self.timeout)),
                "check the address and the network, or raise --timeout",
            ),
            ureq::Error::HostNotFound => ("the host name does not resolve".into(), check),
            ureq::Error::Protocol(_) => {
                ("the reply is not HTTP".into(), "if the port speaks TLS, write the address with https://")
            }
            ureq::Error::Rustls(cause) => tls(cause),
            ureq::Error::Io(cause) => match (cause.get_ref().and_then(|inner| inner.downcast_ref()), cause.kind()) {
                (Some(inner), _) => tls(inner),
                (None, io::ErrorKind::ConnectionRefused) => ("connection refused".into(), check),
                (None, _) => (cause.to_string(), check),
            },
            other => (other.to_string(), check),
        };
        let bypassed = |proxy: &ureq::Proxy| address.to_string().parse().is_ok_and(|uri| proxy.is_no_proxy(&uri));
        match self.agent.config().proxy().filter(|proxy| !bypassed(proxy)) {
            Some(proxy) => Error::new(format!(
                "cannot reach {address} through the proxy {}:{}: {cause}",
                proxy.host(),
                proxy.port()
            ))
            .help(format!("to go there directly, add {} to NO_PROXY", address.host)),
            None => Error::new(format!("cannot reach {address}: {cause}")).help(help),
        }
    }
}

fn roots(options: &Options) -> Result<RootCerts> {
    let Some(path) = &options.cacert else { return Ok(RootCerts::PlatformVerifier) };
    let unusable = |why: String| {
        Error::new(format!("--cacert {}: {why}", path.display())).help("give a PEM file of one or more certificates")
    };
    let pem = std::fs::read(path).map_err(|cause| unusable(cause.to_string()))?;
    let certificate = |item| if let Ok(PemItem::Certificate(certificate)) = item { Some(certificate) } else { None };
    let certificates: Vec<_> = ureq::tls::parse_pem(&pem).filter_map(certificate).collect();
    if certificates.is_empty() {
        Err(unusable("it holds no certificate".into()))
    } else {
        Ok(RootCerts::new_with_certs(&certificates))
    }
}
