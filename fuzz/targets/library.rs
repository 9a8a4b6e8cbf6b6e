//! Calls the parsers that the commands reach only over a network.

use std::time::{Duration, SystemTime};

use yarn_client::history::{LogLocation, Server};
use yarn_client::rest::{history, logs};
use yarn_client::{Address, ByteRange, Daemon, FilePart, LocalFile, Request, Source, netrc};
use yarn_config::properties::Properties;
use yarn_config::xml::Element;
use yarn_error::Result;
use yarn_logs::daemon_logs::DaemonLog;
use yarn_model::{Caller, ContainerId};

/// Parses the input as Hadoop's XML, as a list of addresses and as a `.netrc` file.
pub fn settings(input: &[u8]) {
    let mut site = Properties::default();
    if Element::parse(input, "input").and_then(|root| site.load(&root, "input")).is_ok() {
        site.expand(|_| None);
        let _ = Address::configured(&site, "input");
    }
    let text = String::from_utf8_lossy(input);
    for address in Address::parse_list(&text, "input").into_iter().flatten() {
        let origin = address.origin();
        assert_eq!(Address::parse(&origin).map(|again| again.origin()).as_ref(), Ok(&origin));
    }
    let own = Address::parse("https://rm").expect("it is an address");
    assert!(own.same_origin_url(&text).is_none_or(|url| url.starts_with("https://rm:443/")));
    netrc::find(&text, "rm", true);
}

/// Searches the input for secrets.
pub fn secrets(input: &[u8]) {
    assert!(yarn_redact::find_secrets(input).iter().all(|range| range.end <= input.len()));
}

/// Searches the input for exceptions and errors, as `yarn-tail --errors` does.
pub fn errors(input: &[u8]) {
    yarn_failure::find_errors(&String::from_utf8_lossy(input));
}

/// Parses the input as each reply that a daemon sends about a past application.
pub fn replies(input: &[u8]) {
    let source = &FixedReply(input);
    let node = Daemon::Other("node:1".into());
    let id = ContainerId::parse("container_1_0001_01_000001").expect("it is an ID");
    let app = id.attempt.app;
    let server = Server { daemon: node.clone(), root: "/ws/v1/history".into() };
    let _ =
        (history::app_report(source, app), history::app_reports(source, None, None), history::attempts(source, app));
    let _ = (history::attempt_diagnostics(source, id.attempt), history::nodes(source));
    let _ = (history::running_containers(source, id.attempt), history::timeline::attempts(source, &server, app));
    let _ = (logs::containers_on_node(source, &node, app), logs::containers_on_server(source, &server, app));
    let _ = yarn_client::rest::fetch_snapshot(source, &[]);
    let _ = (yarn_client::rest::read_conf(source), DaemonLog::open(source, &node));
    for location in [
        LogLocation::Node(node.clone()),
        LogLocation::NodePage { node: node.clone(), owner: "a".into() },
        LogLocation::NodeDirectory(node),
        LogLocation::Server(server.clone()),
        LogLocation::ServerPage { server, node: "node:1".into(), owner: "a".into() },
    ] {
        let _ = (logs::list_files(source, &location, id), logs::read_tail(source, &location, id, "stderr", 4096));
    }
}

const INFO: &str = r#"{"clusterInfo":{"id":1,"resourceManagerVersion":"3.4.2","hadoopVersion":"3.4.2"}}"#;

/// A source that returns the same bytes to every request.
struct FixedReply<'a>(&'a [u8]);

impl Source for FixedReply<'_> {
    fn origin(&self) -> String {
        String::new()
    }

    fn describe(&self, _: &Request) -> String {
        String::new()
    }

    /// A snapshot goes on to the other requests only after a valid `/info`.
    fn fetch(&self, request: &Request) -> Result<Vec<u8>> {
        Ok(if *request == Request::Info { INFO.into() } else { self.0.to_vec() })
    }

    fn offers_xml(&self) -> bool {
        true
    }

    fn read_log(&self, _: &Daemon, _: &str, _: ByteRange) -> Result<FilePart> {
        Ok(FilePart { bytes: self.0.to_vec(), start: 0, size: self.0.len() as u64 })
    }

    fn caller(&self) -> Caller {
        Caller::default()
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }

    fn pause(&self, _: Duration) {}

    fn site(&self) -> Properties {
        Properties::default()
    }

    fn local_file(&self, _: &str) -> Result<LocalFile> {
        Ok(LocalFile::Absent)
    }
}
