//! Serves a recording of `tests/cluster/lab.py record` on loopback.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use tempfile::TempDir;
use tiny_http::{Header, Request, Response, Server};

use super::judge::{Case, Truth};

#[derive(Deserialize)]
pub struct Recorded {
    #[serde(flatten)]
    pub case: Case,
    pub truth: Truth,
    pub replies: BTreeMap<String, String>,
    pub files: BTreeMap<String, String>,
}

pub fn recordings(release: &str) -> impl Iterator<Item = Recorded> + use<> {
    lines(release).into_iter().map(|line| serde_json::from_str(&line).unwrap())
}

/// `name` is a trial's name without its seed, such as `3.4.2-capacity-bare_call`.
pub fn recording(name: &str) -> Recorded {
    let start = format!(r#"{{"name": "{name}-0""#);
    let lines = lines(name.split('-').next().unwrap());
    serde_json::from_str(lines.iter().find(|line| line.starts_with(&start)).expect(name)).unwrap()
}

fn lines(release: &str) -> Vec<String> {
    let packed = std::fs::read(format!("{}/tests/recordings/{release}.jsonl.xz", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut text = Vec::new();
    lzma_rs::xz_decompress(&mut &packed[..], &mut text).unwrap();
    String::from_utf8(text).unwrap().lines().map(str::to_owned).collect()
}

/// An HTTP server that stops when dropped.
pub struct Mock {
    server: Arc<Server>,
    pub address: String,
    /// The path and query of each request.
    pub asked: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    pub fn start(answer: impl Fn(Request) + Send + Sync + 'static) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let (incoming, asked, answer) = (server.clone(), Arc::<Mutex<Vec<_>>>::default(), Arc::new(answer));
        let log = asked.clone();
        std::thread::spawn(move || {
            for request in incoming.incoming_requests() {
                log.lock().unwrap().push(request.url().to_owned());
                let answer = answer.clone();
                std::thread::spawn(move || answer(request));
            }
        });
        Self { address: server.server_addr().to_string(), server, asked }
    }

    /// Gives every request the same reply.
    pub fn always(status: u16, headers: &[(&str, &str)], body: &str) -> Self {
        let headers: Vec<_> = headers.iter().map(|(name, value)| Header::from_bytes(*name, *value).unwrap()).collect();
        let body = body.to_owned();
        Self::start(move |request| {
            reply(
                request,
                headers
                    .iter()
                    .cloned()
                    .fold(Response::from_string(&body).with_status_code(status), Response::with_header),
            )
        })
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// The client may be gone by now, which is its right.
pub fn reply(request: Request, response: Response<impl std::io::Read>) {
    let _ = request.respond(response);
}

impl Recorded {
    pub fn body_for(replies: &BTreeMap<String, String>, url: &str) -> Option<String> {
        let name = match url.split('?').next()?.rsplit('/').next()? {
            "get-node-labels" => "labels",
            "apps" => "unfinished-apps",
            other => other,
        };
        replies.get(name).cloned()
    }

    pub fn serve(&self) -> Mock {
        let replies = self.replies.clone();
        Mock::start(move |request| match Self::body_for(&replies, request.url()) {
            Some(body) => reply(request, Response::from_string(body)),
            None => reply(request, Response::empty(404)),
        })
    }

    /// A configuration directory with the scheduler's files.
    pub fn conf_dir(&self) -> TempDir {
        let dir = tempfile::tempdir().unwrap();
        self.files.iter().for_each(|(name, text)| std::fs::write(dir.path().join(name), text).unwrap());
        dir
    }
}
