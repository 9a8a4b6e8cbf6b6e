//! Tests of requests to daemons other than the ResourceManager.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use yarn_error::{Error, ErrorResponse};

use super::client::HttpClient;
use super::request::HttpRequest;
use crate::address::Address;
use crate::auth::{Authenticator, Recipients};
use crate::ha::redirect_target;
use crate::options::Options;
use crate::peer::Peer;
use crate::route::{Daemon, Keep, Route};
use crate::source::ByteRange;

struct MockNode {
    /// A request for a log file on this node.
    request: HttpRequest,
    received: Arc<AtomicUsize>,
}

impl MockNode {
    /// Starts a server that calls `respond` for each request.
    fn start(respond: impl Fn(&mut TcpStream) -> io::Result<()> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let received = Arc::new(AtomicUsize::new(0));
        let counter = received.clone();
        let respond = Arc::new(respond);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                counter.fetch_add(1, Ordering::SeqCst);
                // Skip the request headers.
                BufReader::new(&stream).lines().map_while(io::Result::ok).find(String::is_empty);
                let respond = respond.clone();
                std::thread::spawn(move || respond(&mut stream));
            }
        });
        let peer = Peer::trusted(&Address::parse(&address).unwrap());
        Self { request: peer.request(Route::text(Daemon::Other(address), "/logs/a")), received }
    }

    /// Starts a server that always sends this status line, headers and body.
    fn with_response(response: &'static str) -> Self {
        Self::start(move |stream| write!(stream, "HTTP/1.0 {response}"))
    }

    /// Starts a server that sends its body in chunks, five per second.
    fn with_slow_body(chunk_bytes: usize, chunks: usize) -> Self {
        Self::start(move |stream| {
            write!(stream, "HTTP/1.0 200 OK\r\n\r\n")?;
            for _ in 0..chunks {
                std::thread::sleep(Duration::from_millis(200));
                stream.write_all(&vec![b'a'; chunk_bytes])?;
            }
            Ok(())
        })
    }

    fn request_count(&self) -> usize {
        self.received.load(Ordering::SeqCst)
    }
}

fn client(timeout_seconds: u64, rm: &str) -> HttpClient {
    let options = Options { timeout: Duration::from_secs(timeout_seconds), ..Options::default() };
    let auth = Authenticator::new(&options, &[Address::parse(rm).unwrap()], &[], Recipients::default()).unwrap();
    HttpClient::new(&options, "alice", auth, Arc::new(|_| {})).unwrap()
}

fn error_message(client: &HttpClient, node: &MockNode) -> String {
    client.get(&node.request).unwrap_err().error.message
}

#[test]
fn a_gzip_stream_that_decompresses_to_nothing_times_out() {
    let node = MockNode::start(|stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n\x1f\x8b\x08\0\0\0\0\0\0\x03")?;
        loop {
            stream.write_all(b"\0\0\0\xff\xff")?;
            std::thread::sleep(Duration::from_millis(20));
        }
    });
    let message = error_message(&client(1, "rm"), &node);
    assert!(message.contains("within"), "{message}");
}

#[test]
fn a_frozen_node_costs_one_short_timeout() {
    let frozen = MockNode::start(|stream| io::copy(stream, &mut io::sink()).map(|_| ()));
    let client = client(6, "rm");
    for _ in 0..5 {
        assert!(error_message(&client, &frozen).ends_with("no answer within 2s"));
    }
    assert_eq!(frozen.request_count(), 1);
    let healthy = MockNode::with_response("200 OK\r\n\r\nup");
    assert_eq!(client.get(&healthy.request).unwrap(), b"up");
}

#[test]
fn a_request_that_changes_state_is_not_retried() {
    for (mutates, post, expected_requests) in
        [(false, None, 3), (true, None, 1), (false, Some(crate::route::Body::PostJson(String::new())), 1)]
    {
        for response in ["502 Bad Gateway\r\n\r\n", "200 OK\r\nContent-Length: 9\r\n\r\n"] {
            let mut node = MockNode::with_response(response);
            node.request.route.mutates = mutates;
            node.request.route.body = post.clone();
            assert!(client(60, "rm").get(&node.request).is_err());
            assert_eq!(node.request_count(), expected_requests);
        }
    }
}

#[test]
fn a_request_that_changes_state_is_sent_even_after_the_deadline() {
    let client = client(60, "rm");
    let mut node = MockNode::with_slow_body(1, 2);
    client.expire_timeout();
    assert!(client.get(&node.request).is_err());
    node.request.route.mutates = true;
    assert!(client.get(&node.request).is_ok());
}

#[test]
fn a_download_may_exceed_the_timeout_only_while_it_makes_progress() {
    let mut steady = MockNode::with_slow_body(64 << 10, 20);
    steady.request.route.keep = Keep::Last(100);
    assert_eq!(client(3, "rm").get(&steady.request).unwrap().len(), 100);
    let too_slow = MockNode::with_slow_body(1, 10_000);
    assert!(error_message(&client(3, "rm"), &too_slow).ends_with("did not finish its reply within 3s"));
}

#[test]
fn a_range_is_read_whether_or_not_the_server_supports_ranges() {
    let read = |response, range| {
        let client = client(60, "rm");
        let request = HttpRequest { range: Some(range), ..MockNode::with_response(response).request };
        let response = client.send(&request).unwrap();
        let part = client.read_body(&request, response, &mut |response| response.file_part(range)).ok()?;
        Some((String::from_utf8(part.bytes).unwrap(), part.start, part.size))
    };
    let whole_file = "200 OK\r\n\r\nabcdef";
    let middle = ByteRange::From { start: 2, length: 3 };
    assert_eq!(read(whole_file, middle), Some(("cde".into(), 2, 6)));
    assert_eq!(read(whole_file, ByteRange::Last(2)), Some(("ef".into(), 4, 6)));
    assert_eq!(read("206 Partial\r\nContent-Range: bytes 2-4/6\r\n\r\ncde", middle), Some(("cde".into(), 2, 6)));
    assert_eq!(read("416 No\r\nContent-Range: bytes */1\r\n\r\n", middle), Some((String::new(), 1, 1)));
    assert_eq!(read("206 Partial\r\nContent-Range: bytes 0-2/6\r\n\r\nabc", middle), None);
}

#[test]
fn credentials_are_not_sent_over_http_if_the_cluster_uses_https() {
    let node = MockNode::with_response("401 No\r\nWWW-Authenticate: Negotiate\r\n\r\n");
    let message = error_message(&client(60, "https://rm"), &node);
    assert!(message.contains("not sent from HTTPS to plain HTTP"), "{message}");
    assert_eq!(node.request_count(), 1);

    let redirected_to_https = client(60, "http://rm");
    redirected_to_https.auth().record_active_address(&Address::parse("https://rm").unwrap());
    assert_eq!(error_message(&redirected_to_https, &node), message);
}

#[test]
fn a_redirect_from_https_to_http_is_not_followed() {
    let peer = Peer::trusted(&Address::parse("https://rm").unwrap());
    let request = peer.request(Route::json(Daemon::ResourceManager, "/a?b"));
    let target = |location: &str| {
        let response = ErrorResponse { status: 307, location: Some(location.into()), text: String::new() };
        redirect_target(&request, &Error { response: Some(Box::new(response)), ..Error::new("") })
    };
    assert!(target("https://peer/a").is_some());
    assert!(target("http://peer/a").is_none());
}
