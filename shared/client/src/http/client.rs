//! The HTTP client. It keeps the deadline, answers authentication challenges, follows redirects and retries.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use yarn_error::Error;

use super::request::{HttpRequest, Timeouts};
use super::request_error::{FailureKind, RequestError};
use super::response::Response;
use super::sender::Sender;
use super::status_error::{redirect_loop, status_error, strip_url_secrets};
use crate::auth::Authenticator;
use crate::lock::lock;
use crate::options::{Options, Tracer};

const MAX_REDIRECTS: usize = 5;
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(250)];

/// A function that reads the body of a response.
pub type BodyReader<'a, T> = &'a mut dyn FnMut(&mut Response) -> io::Result<T>;

/// All clones of a client share their connections, their cookies and the deadline.
#[derive(Clone)]
pub struct HttpClient {
    shared: Arc<Shared>,
}

struct Shared {
    sender: Sender,
    auth: Authenticator,
    timeout: Duration,
    deadline: Mutex<Instant>,
    /// The daemons that did not answer, by origin. Further requests to them fail immediately.
    unresponsive: Mutex<BTreeMap<String, RequestError>>,
}

impl HttpClient {
    pub fn new(options: &Options, user: &str, auth: Authenticator, tracer: Tracer) -> Result<Self, Error> {
        let shared = Shared {
            sender: Sender::new(options, user, tracer)?,
            auth,
            timeout: options.timeout,
            deadline: Mutex::new(Instant::now() + options.timeout),
            unresponsive: Mutex::default(),
        };
        Ok(Self { shared: Arc::new(shared) })
    }

    pub fn auth(&self) -> &Authenticator {
        &self.shared.auth
    }

    pub fn time_left(&self) -> Duration {
        lock(&self.shared.deadline).saturating_duration_since(Instant::now())
    }

    pub fn reset_timeout(&self) {
        *lock(&self.shared.deadline) = Instant::now() + self.shared.timeout;
    }

    pub fn retry_unresponsive_daemons(&self) {
        lock(&self.shared.unresponsive).clear();
    }

    #[cfg(test)]
    pub fn expire_timeout(&self) {
        *lock(&self.shared.deadline) = Instant::now();
    }

    /// Sends a request with retries, and returns the body.
    pub fn get(&self, request: &HttpRequest) -> Result<Vec<u8>, RequestError> {
        self.with_retries(request, || {
            let response = self.send(request)?;
            self.read_body(request, response, &mut |response| response.bytes(request.route.keep))
        })
    }

    /// Passes the response to `read`, and converts its I/O error.
    pub fn read_body<T>(
        &self,
        request: &HttpRequest,
        mut response: Response,
        read: BodyReader<T>,
    ) -> Result<T, RequestError> {
        read(&mut response)
            .map_err(|cause| RequestError::while_reading(request, cause, self.shared.timeout))
            .inspect_err(|failure| self.remember_if_unresponsive(request, failure))
    }

    /// Calls `attempt` again after a transient failure, unless the request changes the daemon's state.
    pub fn with_retries<T>(
        &self,
        request: &HttpRequest,
        mut attempt: impl FnMut() -> Result<T, RequestError>,
    ) -> Result<T, RequestError> {
        if request.changes_state() {
            return attempt();
        }
        for delay in RETRY_DELAYS {
            match attempt() {
                Err(failure) if failure.kind == FailureKind::Transient && self.timeouts(request).total > 2 * delay => {
                    std::thread::sleep(delay);
                }
                result => return result,
            }
        }
        attempt()
    }

    /// Returns a successful response whose body has not been read yet. It follows redirects within the same origin.
    pub fn send(&self, request: &HttpRequest) -> Result<Response, RequestError> {
        if !request.changes_state()
            && let Some(failure) = lock(&self.shared.unresponsive).get(&request.address.origin())
        {
            return Err(failure.clone());
        }
        let mut url = request.url();
        for _ in 0..=MAX_REDIRECTS {
            let response = self
                .send_authenticated(request, &url)
                .inspect_err(|failure| self.remember_if_unresponsive(request, failure))?;
            if response.is_success(request) {
                return Ok(response);
            }
            match response.redirect_location().and_then(|location| request.address.same_origin_url(location)) {
                Some(next_url) if !request.changes_state() => url = next_url,
                _ => return Err(status_error(request, response, self.auth())),
            }
        }
        Err(redirect_loop(request))
    }

    /// Sends the request, and sends it once more if the daemon answers with a challenge (HTTP 401).
    ///
    /// This is safe for every request, because the daemon has not acted on the first one.
    fn send_authenticated(&self, request: &HttpRequest, url: &str) -> Result<Response, RequestError> {
        let Shared { sender, auth, .. } = &*self.shared;
        let initial = auth.initial_headers(&request.address, request.trusted);
        // The URL of a redirect comes from the server, and may contain secrets.
        let trace_url = if url == request.url() { url.to_owned() } else { auth.redact(&strip_url_secrets(url)) };
        let response = sender.send(request, url, &trace_url, &initial, self.timeouts(request))?;
        if response.status != 401 || !request.trusted {
            return Ok(response);
        }
        let Some(answer) = auth.answer_challenge(&request.address, &response.headers, self.timeouts(request).total)?
        else {
            return Ok(response);
        };
        // Reading the body frees the connection for the second request.
        response.into_excerpt();
        let response = sender.send(request, url, &trace_url, &answer, self.timeouts(request))?;
        auth.save_session(&request.address, answer, response.status, &response.headers);
        Ok(response)
    }

    fn timeouts(&self, request: &HttpRequest) -> Timeouts {
        request.timeouts(self.shared.timeout, self.time_left())
    }

    fn remember_if_unresponsive(&self, request: &HttpRequest, failure: &RequestError) {
        // After the overall deadline has passed, a timeout says nothing about this daemon.
        let had_enough_time = request.range.is_some() || !self.time_left().is_zero();
        if failure.kind == FailureKind::Unresponsive && !request.is_to_resource_manager() && had_enough_time {
            lock(&self.shared.unresponsive).insert(request.address.origin(), failure.clone());
        }
    }
}
