//! Builds one HTTP request, sends it, and receives the response headers.

use std::time::{Duration, Instant};

use ureq::http::request::Builder;
use ureq::http::{self, Request};
use ureq::{Agent, AsSendBody, Proxy};
use yarn_error::Error;

use super::proxy::Proxies;
use super::request::{HttpRequest, Timeouts};
use super::request_error::{RequestError, https_port_error, is_not_http};
use super::response::{RequestTrace, Response};
use super::{agent, tls};
use crate::auth::AuthHeaders;
use crate::options::{Options, Tracer};
use crate::route::{Accept, Body, percent_encode};
use crate::source::ByteRange;

/// The shortest timeout that is passed to ureq.
const MIN_TIMEOUT: Duration = Duration::from_millis(1);
const TLS_PROBE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Sender {
    agent: Agent,
    proxies: Proxies,
    /// The `user.name` query parameter, which simple authentication reads.
    user_parameter: String,
    tracer: Tracer,
}

impl Sender {
    pub fn new(options: &Options, user: &str, tracer: Tracer) -> Result<Self, Error> {
        Ok(Self {
            agent: agent::build(options)?,
            proxies: Proxies::from_environment(),
            user_parameter: format!("user.name={}", percent_encode(user)),
            tracer,
        })
    }

    /// Sends the request to `url`. `trace_url` is the same URL without secrets, for `-v`.
    pub fn send(
        &self,
        request: &HttpRequest,
        url: &str,
        trace_url: &str,
        auth: &AuthHeaders,
        timeouts: Timeouts,
    ) -> Result<Response, RequestError> {
        let proxy = self.proxies.proxy_for(&request.address)?;
        let body = request.route.body.as_ref();
        let method = body.map_or("GET", Body::method);
        let builder = with_headers(Request::builder().method(method).uri(self.with_user(url)), request, auth);

        let trace = RequestTrace::start(&self.tracer, format!("{method} {trace_url}"));
        let deadline = Instant::now() + timeouts.total;
        let result = match body {
            Some(body) => self.run(builder.body(body.text()), proxy.clone(), timeouts),
            None => self.run(builder.body(()), proxy.clone(), timeouts),
        };
        let cause = match result {
            Ok(response) => return Ok(Response::new(response, request, deadline, timeouts.idle, trace)),
            Err(cause) => cause,
        };
        trace.finish(&cause.to_string());
        if is_not_http(&cause) && !request.address.https && self.is_tls_port(request, proxy.clone(), timeouts) {
            return Err(https_port_error(&request.address).into());
        }
        Err(RequestError::while_sending(request, &cause, timeouts, proxy.as_ref()))
    }

    /// Adds `user.name` to a URL, unless a redirect has already kept it.
    fn with_user(&self, url: &str) -> String {
        if url.contains("user.name=") {
            return url.to_owned();
        }
        let separator = if url.contains('?') { '&' } else { '?' };
        format!("{url}{separator}{}", self.user_parameter)
    }

    fn run(
        &self,
        request: http::Result<Request<impl AsSendBody>>,
        proxy: Option<Proxy>,
        timeouts: Timeouts,
    ) -> Result<http::Response<ureq::Body>, ureq::Error> {
        let first_byte = Some(timeouts.first_byte.max(MIN_TIMEOUT));
        let total = if timeouts.idle.is_some() { None } else { Some(timeouts.total.max(MIN_TIMEOUT)) };
        let request = self
            .agent
            .configure_request(request?)
            .proxy(proxy)
            .timeout_global(total)
            .timeout_per_read(timeouts.idle)
            .timeout_resolve(first_byte)
            .timeout_connect(first_byte)
            .timeout_send_request(first_byte)
            .timeout_recv_response(first_byte);
        self.agent.run(request.build())
    }

    /// Returns true if a TLS handshake with the port gets as far as the certificate. Nothing about the user is sent.
    fn is_tls_port(&self, request: &HttpRequest, proxy: Option<Proxy>, timeouts: Timeouts) -> bool {
        let timeout = timeouts.first_byte.min(TLS_PROBE_TIMEOUT);
        let probe = Request::head(format!("https://{}:{}/", request.address.host, request.address.port)).body(());
        match self.run(probe, proxy, Timeouts { total: timeout, first_byte: timeout, idle: None, ..timeouts }) {
            Ok(_) => true,
            Err(cause) => matches!(tls::find_tls_error(&cause), Some(rustls::Error::InvalidCertificate(_))),
        }
    }
}

fn with_headers(mut builder: Builder, request: &HttpRequest, auth: &AuthHeaders) -> Builder {
    let accept = match request.route.accept {
        Accept::Json => "application/json",
        Accept::Xml => "application/xml",
        Accept::Any => "*/*",
    };
    builder = builder.header("Accept", accept);
    if let Some(body) = &request.route.body {
        builder = builder.header("Content-Type", body.content_type());
        // If Hadoop's CSRF protection is on, it rejects the request without this header.
        builder = builder.header("X-XSRF-Header", "yarn-tools");
    }
    if let Some(range) = request.range {
        builder = builder.header("Range", range_header(range));
    }
    // A range must count the bytes of the file, not of its compressed form.
    if request.range.is_some() || !request.route.allows_gzip {
        builder = builder.header("Accept-Encoding", "identity");
    }
    if let Some(authorization) = &auth.authorization {
        builder = builder.header("Authorization", authorization);
    }
    if let Some(cookie) = &auth.cookie {
        builder = builder.header("Cookie", cookie);
    }
    builder
}

/// HTTP cannot express an empty range, so at least one byte is requested.
fn range_header(range: ByteRange) -> String {
    match range {
        ByteRange::Last(length) => format!("bytes=-{}", length.max(1)),
        ByteRange::From { start, length } => format!("bytes={start}-{}", start.saturating_add(length.max(1) - 1)),
    }
}
