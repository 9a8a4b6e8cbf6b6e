//! Turns a response with a redirect or an error status into an error message.

use yarn_error::{Error, ErrorResponse};

use super::request::HttpRequest;
use super::request_error::{FailureKind, RequestError, https_port_error};
use super::response::Response;
use crate::auth::Authenticator;

pub const WEB_UI_HELP: &str = "give the address of the ResourceManager's web UI; its port is 8088, or 8090 with TLS";

pub fn status_error(request: &HttpRequest, response: Response, auth: &Authenticator) -> RequestError {
    let url = request.url();
    let address = &request.address;
    let status = response.status;
    let headers = response.headers.clone();
    let location = response.redirect_location().map(|location| auth.redact(&strip_url_secrets(location)));
    let text = auth.redact(&response.into_excerpt());
    let error = match status {
        401 | 403 => auth.access_error(address, &url, request.trusted, status, &headers, &text),
        300..400 => redirect_error(request, location.as_deref(), auth),
        _ if text.contains("Hadoop IPC port") => {
            Error::new(format!("{address} is a Hadoop RPC port, not the ResourceManager's web port")).help(WEB_UI_HELP)
        }
        400 if !address.https && ["HTTPS", "SSL", "TLS"].iter().any(|word| text.contains(word)) => {
            return https_port_error(address).into();
        }
        404 => Error::absent(format!("{url} answered HTTP 404")).help(WEB_UI_HELP),
        _ => {
            let daemon = if request.is_to_resource_manager() { "ResourceManager" } else { "daemon" };
            Error::new(format!("{url} answered HTTP {status}"))
                .help(format!("try again; if it keeps failing, look for the cause in the {daemon}'s log"))
        }
    };
    let response = Some(Box::new(ErrorResponse { status, location, text }));
    RequestError { kind: failure_kind(request, status), error: Error { response, ..error } }
}

fn failure_kind(request: &HttpRequest, status: u16) -> FailureKind {
    // For an attempt or a container, Hadoop answers 500 or 503 when access is denied or the ID is unknown.
    let is_about_attempt = ["/appattempts/", "/appattempt/"].iter().any(|part| request.route.path.contains(part));
    match status {
        502 | 504 => FailureKind::Transient,
        500 | 503 if request.is_to_resource_manager() && !is_about_attempt => FailureKind::Transient,
        _ => FailureKind::Permanent,
    }
}

fn redirect_error(request: &HttpRequest, location: Option<&str>, auth: &Authenticator) -> Error {
    let url = request.url();
    let Some(location) = location else {
        return Error::new(format!("{url} sent a redirect without a location")).help(WEB_UI_HELP);
    };
    let advice = match auth.unsent_credentials(&request.address) {
        Some(unsent) => unsent.help,
        None => "set YARN_GATEWAY_TOKEN or use the gateway's API address".to_owned(),
    };
    Error::new(format!("{url} redirects to {location}"))
        .help(format!("if that is a sign-in page, {advice}; otherwise check the address"))
}

pub fn redirect_loop(request: &HttpRequest) -> RequestError {
    let message = format!("{} redirects in a loop", request.url());
    Error::damaged(message).help("check the address; a gateway may be waiting for a sign-in").into()
}

/// Removes the query, which may contain a ticket, and the part before an `@`, which may contain a password.
pub fn strip_url_secrets(url: &str) -> String {
    let url = url.split(['?', '#', ';']).next().unwrap_or_default();
    if let Some((scheme, _)) = url.split_once("://")
        && let Some((_, host_and_path)) = url.rsplit_once('@')
    {
        return format!("{scheme}://{host_and_path}");
    }
    url.to_owned()
}
