//! The one error type: a reason why there is no answer, and the next step.

#[derive(Clone, Debug)]
pub struct Error {
    pub message: String,
    /// What was tried, one attempt each.
    pub tried: Vec<String>,
    pub help: Option<String>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), tried: Vec::new(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn tried(mut self, attempts: impl IntoIterator<Item = String>) -> Self {
        self.tried.extend(attempts);
        self
    }
}
