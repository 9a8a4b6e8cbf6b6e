//! Sends each request to its daemon. Requests to the ResourceManager follow a failover.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use yarn_error::{Error, Result};

use super::address::Address;
use super::ha::{self, GiveUp};
use super::http::{BodyReader, FailureKind, HttpClient, HttpRequest, RequestError, Response, StallCheck};
use super::lock::lock;
use super::peer::Peer;
use super::route::{Daemon, Route};
use super::source::ByteRange;

const MAX_FAILOVERS: usize = 3;
/// How long a reply may stall before the other ResourceManagers are asked whether one of them has become active.
const STALL_CHECK_INTERVAL: Duration = Duration::from_secs(2);
/// How long each such check waits for them. A later answer counts in the next check.
const STALL_CHECK_WAIT: Duration = Duration::from_millis(100);

pub struct ClusterConnection {
    pub client: HttpClient,
    /// All known ResourceManagers.
    peers: Vec<Peer>,
    /// Locked during a failover, so that all requests wait for one search for the active ResourceManager.
    active: Mutex<Peer>,
    /// The reply to `/info` from the first search, which saves a request.
    first_info: Mutex<Option<Result<Vec<u8>>>>,
}

impl ClusterConnection {
    /// Finds the active ResourceManager among `addresses`. The `fallbacks` are only used after a failover.
    pub fn open(client: HttpClient, addresses: &[Address], fallbacks: &[Address]) -> Result<Self> {
        let mut peers: Vec<_> = addresses.iter().map(Peer::trusted).collect();
        let active = ha::find_active(&client, &peers, GiveUp::AfterOneRound)?;
        client.auth().record_active_address(&active.peer.address);
        peers.retain(|peer| peer.address.to_string() != active.peer.address.to_string());
        peers.push(active.peer.clone());
        for fallback in fallbacks {
            if !peers.iter().any(|peer| peer.address.is_same_daemon(fallback)) {
                peers.push(Peer::trusted(fallback));
            }
        }
        Ok(Self { client, peers, active: Mutex::new(active.peer), first_info: Mutex::new(Some(active.info)) })
    }

    pub fn active(&self) -> Peer {
        lock(&self.active).clone()
    }

    /// Returns the reply to `/info` that [`Self::open`] received. Later calls return None.
    pub fn take_first_info(&self) -> Option<Result<Vec<u8>>> {
        lock(&self.first_info).take()
    }

    pub fn address_of(&self, daemon: &Daemon) -> Result<Address> {
        let active = self.active().address;
        let Daemon::Other(name) = daemon else { return Ok(active) };
        if *name == active.to_string() {
            return Ok(active);
        }
        let scheme = if name.contains("://") { "" } else { active.scheme_of_daemon(name) };
        Address::parse(&format!("{scheme}{name}")).map_err(|reason| {
            Error::new(format!("the cluster lists a daemon with an invalid address: {reason}"))
                .help("a gateway may hide the nodes' addresses; connect to the ResourceManager directly")
        })
    }

    /// Sends a request and passes the response to `read`. After a retry, `read` is called again.
    pub fn fetch<T>(&self, route: Route, range: Option<ByteRange>, read: BodyReader<T>) -> Result<T> {
        if route.daemon == Daemon::ResourceManager {
            return self.fetch_from_active(route, range, read);
        }
        let address = self.address_of(&route.daemon)?;
        // If the ResourceManager is not trusted, neither are the daemons that it lists.
        let request = HttpRequest { address, route, range, trusted: self.active().trusted };
        let attempt = || self.client.read_body(&request, self.client.send(&request)?, read);
        Ok(self.client.with_retries(&request, attempt)?)
    }

    fn fetch_from_active<T>(&self, route: Route, range: Option<ByteRange>, read: BodyReader<T>) -> Result<T> {
        let mut failovers = 0;
        loop {
            let peer = self.active();
            let request = HttpRequest { range, ..peer.request(route.clone()) };
            let attempt = || self.client.read_body(&request, self.send_with_stall_check(&request)?, read);
            let failure = match self.client.with_retries(&request, attempt) {
                Ok(value) => return Ok(value),
                Err(failure) => failure,
            };
            let redirect = ha::redirect_target(&request, &failure.error);
            let is_standby = redirect.is_some() || ha::is_standby_without_active(&failure.error);
            // A proxy answers 502, 503 or 504 for a ResourceManager that is down.
            let gave_no_reply = failure.error.http_status().is_none_or(|status| status > 501);
            let is_down = failure.kind != FailureKind::Permanent && gave_no_reply && self.peers.len() > 1;
            // A standby has not acted on the request, but a ResourceManager that went down may have.
            let can_fail_over = is_standby || (is_down && !request.changes_state());
            if !can_fail_over || failovers == MAX_FAILOVERS || self.client.time_left().is_zero() {
                return Err(failure.error);
            }
            failovers += 1;
            let has_changed = self.fail_over(&peer, redirect)?;
            if !has_changed && !is_standby && failovers > 1 {
                return Err(failure.error);
            }
        }
    }

    /// Updates the active peer, unless another thread has done so. Returns true if it is no longer `failed`.
    fn fail_over(&self, failed: &Peer, redirect: Option<Address>) -> Result<bool> {
        let mut active = lock(&self.active);
        if *active == *failed {
            *active = self.find_new_active(failed, redirect)?;
        }
        Ok(*active != *failed)
    }

    fn find_new_active(&self, failed: &Peer, redirect: Option<Address>) -> Result<Peer> {
        let mut peers = self.peers.clone();
        // A standby may redirect to a ResourceManager that is not among the known peers.
        if let Some(address) = redirect
            && peers.iter().all(|peer| peer.address != address)
        {
            match ha::find_active(&self.client, std::slice::from_ref(failed), GiveUp::AfterOneRound) {
                Ok(found) if found.peer != *failed => return Ok(found.peer),
                // It says that it is active, but it redirects requests.
                Ok(_) => peers.retain(|peer| peer != failed),
                Err(_) => {}
            }
            peers.push(Peer { address, trusted: false });
        }
        Ok(ha::find_active(&self.client, &peers, GiveUp::AtTimeout)?.peer)
    }

    /// Sends a request, and abandons it if it stalls while another ResourceManager is active.
    ///
    /// A frozen ResourceManager keeps its connections open, so the request would otherwise wait until the timeout.
    fn send_with_stall_check(&self, request: &HttpRequest) -> std::result::Result<Response, RequestError> {
        if self.peers.len() == 1 || request.changes_state() {
            return self.client.send(request);
        }
        let (sender, receiver) = mpsc::channel();
        let client = self.client.clone();
        let thread_request = request.clone();
        std::thread::spawn(move || sender.send(client.send(&thread_request)).is_ok());

        let mut check = self.stall_check(&request.address);
        loop {
            if let Ok(result) = receiver.recv_timeout(check.interval) {
                return result.map(|response| response.with_stall_check(check));
            }
            if (check.should_abandon)() {
                let message = format!("{} does not answer, and another ResourceManager is active", request.address);
                let error = Error::new(message).help("try again");
                return Err(RequestError { kind: FailureKind::Unresponsive, error });
            }
        }
    }

    /// Returns a check for whether a ResourceManager other than `current` is active.
    fn stall_check(&self, current: &Address) -> StallCheck {
        let others: Vec<_> = self.peers.iter().filter(|peer| peer.address != *current).cloned().collect();
        let client = self.client.clone();
        let (sender, receiver) = mpsc::channel();
        let is_another_active = move || {
            for peer in others.clone() {
                let client = client.clone();
                let sender = sender.clone();
                std::thread::spawn(move || {
                    if ha::is_active(&client, &peer) {
                        // The request may have finished in the meantime.
                        let _ = sender.send(());
                    }
                });
            }
            receiver.recv_timeout(STALL_CHECK_WAIT).is_ok()
        };
        StallCheck { interval: STALL_CHECK_INTERVAL, should_abandon: Box::new(is_another_active) }
    }
}
