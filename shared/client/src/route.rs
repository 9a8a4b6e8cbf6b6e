//! The HTTP form of a typed request: the daemon, the path and the method.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Daemon {
    /// The active ResourceManager.
    ResourceManager,
    /// A NodeManager or a log server, as `scheme://host:port` or `host:port`.
    ///
    /// Without a scheme, the ResourceManager's scheme is used. Behind a gateway, the port decides.
    Other(String),
}

/// The value of the `Accept` header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accept {
    Json,
    Xml,
    /// For log files and web pages, which Hadoop does not send to a client that accepts only JSON.
    Any,
}

/// How much of a body is kept in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Whole,
    /// Only this many bytes at the end, because a daemon may ignore the requested size.
    Last(u64),
}

/// The method and the content of a request that is not a GET.
#[derive(Clone, Debug)]
pub enum Body {
    PostForm(String),
    PostJson(String),
    PutJson(String),
}

impl Body {
    pub fn method(&self) -> &'static str {
        match self {
            Self::PostForm(_) | Self::PostJson(_) => "POST",
            Self::PutJson(_) => "PUT",
        }
    }

    pub fn content_type(&self) -> &'static str {
        match self {
            Self::PostForm(_) => "application/x-www-form-urlencoded",
            Self::PostJson(_) | Self::PutJson(_) => "application/json",
        }
    }

    pub fn text(&self) -> &str {
        let (Self::PostForm(text) | Self::PostJson(text) | Self::PutJson(text)) = self;
        text
    }
}

#[derive(Clone, Debug)]
pub struct Route {
    pub daemon: Daemon,
    /// The path with its query.
    pub path: String,
    pub accept: Accept,
    pub keep: Keep,
    /// Whether the daemon may compress the reply.
    pub allows_gzip: bool,
    /// It is None for a GET.
    pub body: Option<Body>,
    /// True if the request changes the daemon's state. Such a request is never retried.
    pub mutates: bool,
}

impl Route {
    /// Creates a GET for a JSON reply.
    pub fn json(daemon: Daemon, path: impl Into<String>) -> Self {
        Self {
            daemon,
            path: path.into(),
            accept: Accept::Json,
            keep: Keep::Whole,
            allows_gzip: true,
            body: None,
            mutates: false,
        }
    }

    /// Creates a GET for a log file or a web page.
    pub fn text(daemon: Daemon, path: impl Into<String>) -> Self {
        Self { accept: Accept::Any, ..Self::json(daemon, path) }
    }

    /// Creates a GET for a path below the ResourceManager's `/ws/v1/cluster/`.
    pub fn cluster(path: &str) -> Self {
        Self::json(Daemon::ResourceManager, format!("/ws/v1/cluster/{path}"))
    }

    pub fn path_without_query(&self) -> &str {
        self.path.split('?').next().unwrap_or_default()
    }
}

/// Encodes text for use as one path segment or one query value.
pub fn percent_encode(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Builds a reply to `Request::LogIndex` that lists these files.
pub fn index_page<S: AsRef<str>>(names: &[S]) -> Vec<u8> {
    let links = names.iter().map(|name| format!("<a href=\"{}\"></a>\n", percent_encode(name.as_ref())));
    links.collect::<String>().into_bytes()
}
