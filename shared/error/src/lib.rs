//! The error type of all commands: why there is no answer, and what the user can do next.

#[derive(Clone, Debug)]
pub struct Error {
    pub message: String,
    /// The addresses, files or settings that were tried, one for each line of output.
    pub tried: Vec<String>,
    /// What the user can do next.
    pub help: Option<String>,
    /// True if the source answered that the requested thing does not exist.
    pub is_absent: bool,
    /// True if a reply arrived, but was truncated, too long or malformed.
    pub is_damaged: bool,
    /// The daemon's HTTP response, if it answered with a status other than success.
    pub response: Option<Box<ErrorResponse>>,
}

/// An HTTP response whose status is a redirect or an error.
#[derive(Clone, Debug)]
pub struct ErrorResponse {
    pub status: u16,
    /// The target of a redirect, without its query and credentials.
    pub location: Option<String>,
    /// The start of the body.
    pub text: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            tried: Vec::new(),
            help: None,
            is_absent: false,
            is_damaged: false,
            response: None,
        }
    }

    /// Creates an error for something that does not exist.
    pub fn absent(message: impl Into<String>) -> Self {
        Self { is_absent: true, ..Self::new(message) }
    }

    /// Creates an error for a reply that is truncated, too long or malformed.
    pub fn damaged(message: impl Into<String>) -> Self {
        Self { is_damaged: true, ..Self::new(message) }
    }

    /// Sets what the user can do next.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Adds to the list of what was tried.
    pub fn tried(mut self, attempts: impl IntoIterator<Item = String>) -> Self {
        self.tried.extend(attempts);
        self
    }

    /// Returns the status of the daemon's HTTP response, if there was one.
    pub fn http_status(&self) -> Option<u16> {
        self.response.as_ref().map(|response| response.status)
    }
}
