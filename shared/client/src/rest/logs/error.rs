//! The reasons why a daemon returns no logs.

use yarn_error::Error;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LogError {
    /// The daemon does not have these logs, or does not have this route.
    NotFound,
    /// The NodeManager has passed the logs on to log aggregation.
    Aggregated,
    /// The application's ACL does not let the caller read the logs.
    Forbidden,
    /// The daemon did not answer, or did not accept the caller's login. The text is the error message.
    Unavailable(String),
}

impl LogError {
    /// Classifies a reply by its text, because Hadoop sends the same errors with status 200 and with status 500.
    pub fn from_body(body: &str) -> Self {
        if body.contains("is not authorized to view") {
            Self::Forbidden
        } else if body.contains("Redirecting to log server") || body.contains("Failed redirect for") {
            Self::Aggregated
        } else {
            Self::NotFound
        }
    }
}

impl From<Error> for LogError {
    fn from(error: Error) -> Self {
        match error.response.as_deref() {
            Some(response) if (300..400).contains(&response.status) => Self::Aggregated,
            Some(response) if response.status == 403 => Self::Forbidden,
            // Hadoop itself sends 503 for logs that it cannot find. Otherwise this is a gateway, or the server is down.
            Some(response) if response.status > 500 && !response.text.contains("RemoteException") => {
                Self::Unavailable(error.message)
            }
            Some(response) if response.status != 401 => Self::from_body(&response.text),
            _ if error.is_absent => Self::NotFound,
            _ => Self::Unavailable(error.message),
        }
    }
}
