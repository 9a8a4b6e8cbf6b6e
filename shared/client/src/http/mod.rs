//! Sends one HTTP request to one daemon, with timeouts, authentication, redirects and retries.

mod agent;
mod background_reader;
mod cacert;
mod client;
mod proxy;
mod request;
mod request_error;
mod resolver;
mod response;
mod sender;
mod status_error;
#[cfg(test)]
mod tests;
mod tls;

pub use client::{BodyReader, HttpClient};
pub use request::HttpRequest;
pub use request_error::{FailureKind, RequestError};
pub use response::{Response, StallCheck};
pub use status_error::{WEB_UI_HELP, redirect_loop};
