//! One of the addresses at which the active ResourceManager may be.

use super::address::Address;
use super::http::HttpRequest;
use super::route::Route;

#[derive(Clone, PartialEq)]
pub struct Peer {
    pub address: Address,
    /// True if the address comes from the user or the cluster. Only a trusted address is sent credentials.
    pub trusted: bool,
}

impl Peer {
    pub fn trusted(address: &Address) -> Self {
        Self { address: address.clone(), trusted: true }
    }

    /// Creates a request to this peer.
    pub fn request(&self, route: Route) -> HttpRequest {
        HttpRequest { address: self.address.clone(), route, range: None, trusted: self.trusted }
    }
}
