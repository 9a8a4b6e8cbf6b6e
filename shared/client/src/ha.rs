//! Finds the active ResourceManager, at the start and after a failover.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use yarn_error::{Error, Result};
use yarn_model::Order;

use super::address::Address;
use super::http::{FailureKind, HttpClient, HttpRequest, RequestError, redirect_loop};
use super::peer::Peer;
use super::request::Request;
use super::router;

const POLL_INTERVAL: Duration = Duration::from_millis(300);
/// How much longer the search waits for the other peers after one peer has failed permanently.
const GRACE_PERIOD: Duration = Duration::from_secs(2);
const MAX_REDIRECTS: usize = 3;

/// The peer that requests go to.
pub struct ActivePeer {
    pub peer: Peer,
    /// Its reply to [`Request::Info`].
    pub info: Result<Vec<u8>>,
}

/// When [`find_active`] gives up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GiveUp {
    /// When every peer has answered or failed once.
    AfterOneRound,
    /// At the timeout. During a failover, no peer is active for some seconds.
    AtTimeout,
}

/// What a peer's reply to `/info` shows.
enum PeerState {
    Active(ActivePeer),
    /// A ResourceManager that is not active, with its HA state in lower case.
    NotActive(String),
    /// A server that answers, but not like a ResourceManager.
    NotResourceManager(ActivePeer),
    Failed(RequestError),
}

impl PeerState {
    fn is_permanent_failure(&self) -> bool {
        matches!(self, Self::Failed(RequestError { kind: FailureKind::Permanent, .. }))
    }
}

/// Polls all peers in parallel, and returns the first that says it is active. It does not wait for the others.
pub fn find_active(client: &HttpClient, peers: &[Peer], give_up: GiveUp) -> Result<ActivePeer> {
    let is_finished = Arc::new(AtomicBool::new(false));
    let replies = start_polling(client, peers, &is_finished);
    let receive = |deadline: Option<Instant>| match deadline {
        Some(deadline) => replies.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
        None => replies.recv().ok(),
    };

    let mut states: Vec<Option<PeerState>> = peers.iter().map(|_| None).collect();
    let mut active = None;
    let mut deadline = None;
    while let Some((index, state)) = receive(deadline) {
        if give_up == GiveUp::AfterOneRound && state.is_permanent_failure() {
            deadline.get_or_insert(Instant::now() + GRACE_PERIOD);
        }
        match state {
            PeerState::Active(found) => active = Some(found),
            PeerState::NotResourceManager(found) if peers.len() == 1 => active = Some(found),
            other => states[index] = Some(other),
        }
        let all_have_answered = states.iter().all(Option::is_some);
        if active.is_some() || (give_up == GiveUp::AfterOneRound && all_have_answered) {
            break;
        }
    }
    is_finished.store(true, Ordering::Relaxed);
    if let Some(active) = active {
        return Ok(active);
    }
    let answers = peers.iter().zip(states).filter_map(|(peer, state)| Some((peer, state?))).collect();
    follow_standby(client, peers, answers)
}

/// Starts a thread for each peer. The thread sends the peer's index and state until `is_finished` is set.
///
/// A standby is polled repeatedly, because it may take over while another peer is not answering.
fn start_polling(
    client: &HttpClient,
    peers: &[Peer],
    is_finished: &Arc<AtomicBool>,
) -> mpsc::Receiver<(usize, PeerState)> {
    let (sender, receiver) = mpsc::channel();
    for index in 0..peers.len() {
        let client = client.clone();
        let sender = sender.clone();
        let is_finished = is_finished.clone();
        let peers = peers.to_vec();
        std::thread::spawn(move || {
            while !is_finished.load(Ordering::Relaxed) {
                let state = fetch_state(&client, &peers[index], &peers, MAX_REDIRECTS);
                let is_final = state.is_permanent_failure();
                if sender.send((index, state)).is_err() || is_final || client.time_left() < 2 * POLL_INTERVAL {
                    break;
                }
                std::thread::sleep(POLL_INTERVAL);
            }
        });
    }
    receiver
}

/// Returns true if the peer says that it is active now.
pub fn is_active(client: &HttpClient, peer: &Peer) -> bool {
    matches!(fetch_state(client, peer, &[], 0), PeerState::Active(_))
}

/// Handles the case that no known peer is active. A standby redirects to the active ResourceManager, even if the
/// user gave only standbys.
fn follow_standby(client: &HttpClient, peers: &[Peer], answers: Vec<(&Peer, PeerState)>) -> Result<ActivePeer> {
    let mut states = Vec::new();
    // If a peer is down, the standby would spend up to 20 s on it, and then report that none is active.
    let all_are_standby = answers.iter().all(|(_, state)| matches!(state, PeerState::NotActive(_)));
    if all_are_standby && let Some((standby, _)) = answers.first() {
        let request = standby.request(Request::Metrics.route());
        if let Err(failure) = client.get(&request)
            && let Some(address) = redirect_target(&request, &failure.error)
        {
            let target = Peer { address, trusted: standby.trusted };
            match fetch_state(client, &target, peers, 0) {
                PeerState::Active(active) => return Ok(active),
                other => states.push((target.address, other)),
            }
        }
    }
    for (peer, state) in answers {
        match state {
            // A malformed reply may come from the active ResourceManager. Parsing it later reports what is wrong.
            PeerState::NotResourceManager(found) if found.info.as_ref().is_ok_and(|body| !is_json(body)) => {
                return Ok(found);
            }
            other => states.push((peer.address.clone(), other)),
        }
    }
    Err(none_active_error(states))
}

fn is_json(body: &[u8]) -> bool {
    serde_json::from_slice::<serde::de::IgnoredAny>(body).is_ok()
}

fn none_active_error(states: Vec<(Address, PeerState)>) -> Error {
    let is_only_peer = states.len() == 1;
    let mut tried = Vec::new();
    let mut help = "check the addresses, and that a ResourceManager is up";
    for (address, state) in states {
        match state {
            // This peer may be the active one, so its error is the more useful message.
            PeerState::Failed(failure) if is_only_peer || failure.kind == FailureKind::Permanent => {
                return failure.error;
            }
            PeerState::Failed(failure) => tried.push(failure.error.message),
            PeerState::NotActive(ha_state) => {
                tried.push(format!("{address}: {ha_state}"));
                help = "a failover may be in progress: try again, or ask an admin to check \
                        `yarn rmadmin -getAllServiceState`";
            }
            PeerState::Active(_) | PeerState::NotResourceManager(_) => {
                tried.push(format!("{address}: not a ResourceManager"));
            }
        }
    }
    tried.order();
    tried.dedup();
    Error::new("No RM is active").tried(tried).help(help)
}

/// Requests a peer's `/info`. A redirect to one of `known` is trusted.
fn fetch_state(client: &HttpClient, peer: &Peer, known: &[Peer], redirects_left: usize) -> PeerState {
    let request = peer.request(Request::Info.route());
    let failure = match client.get(&request) {
        Ok(body) => return parse_state(client, peer, body),
        Err(failure) => failure,
    };
    if let Some(error) = router::detect_from_error(peer, &failure.error) {
        return PeerState::Failed(error.into());
    }
    if let Some(address) = redirect_target(&request, &failure.error) {
        if redirects_left == 0 {
            return PeerState::Failed(redirect_loop(&request));
        }
        let is_upgrade_to_https =
            address.host.eq_ignore_ascii_case(&peer.address.host) && address.https && !peer.address.https;
        let trusted = (peer.trusted && is_upgrade_to_https) || known.iter().any(|known| known.address == address);
        return fetch_state(client, &Peer { address, trusted }, known, redirects_left - 1);
    }
    match failure.error.http_status() {
        _ if is_standby_without_active(&failure.error) => PeerState::NotActive("standby".into()),
        // A proxy that is not Knox may also have a prefix that ends in `/resourcemanager`.
        Some(404) if peer.address.omits_ws => {
            let address = Address { omits_ws: false, ..peer.address.clone() };
            fetch_state(client, &Peer { address, trusted: peer.trusted }, known, redirects_left)
        }
        Some(404 | 405) => PeerState::NotResourceManager(ActivePeer { peer: peer.clone(), info: Err(failure.error) }),
        _ => PeerState::Failed(failure),
    }
}

fn parse_state(client: &HttpClient, peer: &Peer, body: Vec<u8>) -> PeerState {
    let info: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
    if let Some(error) = router::detect_from_info(client, peer, &info) {
        return PeerState::Failed(error.into());
    }
    let found = ActivePeer { peer: peer.clone(), info: Ok(body) };
    match info["clusterInfo"]["haState"].as_str() {
        Some("ACTIVE") => PeerState::Active(found),
        Some(ha_state) => PeerState::NotActive(ha_state.to_lowercase()),
        None => PeerState::NotResourceManager(found),
    }
}

/// Returns the address that a redirect leads to, if it has the same path and does not go from HTTPS to HTTP.
///
/// Only the address is used, because a standby of an old release drops the query.
pub fn redirect_target(request: &HttpRequest, error: &Error) -> Option<Address> {
    let location = error.response.as_ref()?.location.as_deref()?;
    let base = location.strip_suffix(request.route.path_without_query())?;
    if !base.contains("://") {
        return None;
    }
    let address = Address::parse(base).ok()?;
    let is_downgrade = request.address.https && !address.https;
    if is_downgrade { None } else { Some(address) }
}

/// Returns true for the reply of a standby that knows no active ResourceManager: a redirect without a location.
pub fn is_standby_without_active(error: &Error) -> bool {
    error.response.as_ref().is_some_and(|response| response.status == 307 && response.location.is_none())
}
