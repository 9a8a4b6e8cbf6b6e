//! Reads a gateway's password or token from a file or the environment.
//!
//! No flag takes the secret itself, because every user of a host can see its command lines.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use yarn_error::{Error, Result};
use yarn_text_input::decode;

use super::headers::AuthHeaders;
use crate::environment::env_var;

pub enum Credentials {
    Basic { login: String, password: String, base64: String },
    Bearer(String),
}

impl Credentials {
    /// Reads the file of `--credentials`, or else the `YARN_GATEWAY_*` variables.
    pub fn load(file: Option<&Path>) -> Result<Option<Self>> {
        match file {
            Some(path) => Self::from_file(path).map(Some),
            None => Self::from_environment(),
        }
    }

    fn from_file(path: &Path) -> Result<Self> {
        // A user may have typed the secret itself in place of a file name, so only an existing path is printed.
        let name = if path.exists() { path.display().to_string() } else { "FILE".to_owned() };
        let invalid = |reason: &str| {
            Error::new(format!("--credentials {name}: {reason}"))
                .help("give a file with one line: USER:PASSWORD, or a token")
        };
        let bytes = std::fs::read(path).map_err(|cause| invalid(&cause.to_string()))?;
        Self::parse(&decode(&bytes)).map_err(invalid)
    }

    fn from_environment() -> Result<Option<Self>> {
        if let Some(token) = env_var("YARN_GATEWAY_TOKEN") {
            let invalid = |reason| Error::new(format!("YARN_GATEWAY_TOKEN: {reason}")).help("set it to the token only");
            return Self::bearer(&token).map(Some).map_err(invalid);
        }
        match (env_var("YARN_GATEWAY_USER"), env_var("YARN_GATEWAY_PASSWORD")) {
            (Some(login), Some(password)) => Ok(Some(Self::basic(&login, &password))),
            (None, None) => Ok(None),
            _ => Err(Error::new("only one of YARN_GATEWAY_USER and YARN_GATEWAY_PASSWORD is set")
                .help("set both, or neither")),
        }
    }

    fn parse(text: &str) -> std::result::Result<Self, &'static str> {
        let mut lines = text.split(['\r', '\n']).filter(|line| !line.trim().is_empty());
        let line = lines.next().ok_or("it is empty")?.trim();
        if lines.next().is_some() {
            return Err("it has more than one line");
        }
        match line.split_once(':') {
            Some((login, password)) if !login.starts_with("Bearer ") => Ok(Self::basic(login, password)),
            _ => Self::bearer(line),
        }
    }

    pub fn basic(login: &str, password: &str) -> Self {
        let base64 = BASE64_STANDARD.encode(format!("{login}:{password}"));
        Self::Basic { login: login.to_owned(), password: password.to_owned(), base64 }
    }

    fn bearer(text: &str) -> std::result::Result<Self, &'static str> {
        let token = text.trim().trim_start_matches("Bearer ").trim();
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("a token cannot contain spaces or special characters");
        }
        Ok(Self::Bearer(token.to_owned()))
    }

    pub fn headers(&self) -> AuthHeaders {
        match self {
            Self::Basic { login, password, base64 } => {
                // Knox accepts its own tokens as the password of these two logins, which are not users.
                let is_user = login != "Token" && login != "Passcode";
                AuthHeaders {
                    authorization: Some(format!("Basic {base64}")),
                    user: is_user.then(|| login.clone()),
                    password: Some(password.clone()),
                    ..AuthHeaders::default()
                }
            }
            Self::Bearer(token) => {
                AuthHeaders { authorization: Some(format!("Bearer {token}")), ..AuthHeaders::default() }
            }
        }
    }

    /// Returns each form in which a server could repeat the secret.
    pub fn secrets(&self) -> Vec<&str> {
        match self {
            Self::Basic { password, base64, .. } => vec![base64, password],
            Self::Bearer(token) => vec![token],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_contains_a_login_or_a_token() {
        let header = |text| Credentials::parse(text).map(|credentials| credentials.headers().authorization.unwrap());
        assert_eq!(header("\r\nalice:a b:c \r\n").unwrap(), "Basic YWxpY2U6YSBiOmM=");
        assert_eq!(header("abc.def\n").unwrap(), "Bearer abc.def");
        assert_eq!(header("Bearer a:b").unwrap(), "Bearer a:b");
        for invalid in ["", " \n", "alice\nsecret", "two words"] {
            assert!(header(invalid).is_err(), "{invalid}");
        }
    }
}
