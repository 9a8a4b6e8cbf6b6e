//! Decides which addresses may be sent a password or a bearer token.

use crate::address::Address;

#[derive(Default)]
pub struct Recipients {
    /// The addresses in `--rm` or `YARN_RM`.
    explicit: Vec<Address>,
    /// The explicit addresses that the user wrote with `http://`.
    written_with_http: Vec<Address>,
    /// The ResourceManagers in `yarn-site.xml`.
    configured: Vec<Address>,
}

impl Recipients {
    /// `list` is the value of `--rm` or `YARN_RM`, and `explicit` are the addresses that were parsed from it.
    pub fn new(list: &str, explicit: &[Address], configured: &[Address]) -> Self {
        Self {
            explicit: explicit.to_vec(),
            written_with_http: Address::written_with_http(list),
            configured: configured.to_vec(),
        }
    }

    /// Returns true if the address is in `--rm` or `YARN_RM`.
    pub fn is_explicit(&self, address: &Address) -> bool {
        contains_origin(&self.explicit, address)
    }

    /// Returns true for HTTPS, and for plain HTTP if the user agreed to it by writing `http://`.
    ///
    /// For a daemon that the cluster lists, `http://` in the cluster's address counts as agreement.
    pub fn allows_scheme(&self, address: &Address) -> bool {
        if address.https {
            true
        } else if self.is_explicit(address) {
            contains_origin(&self.written_with_http, address)
        } else {
            !self.written_with_http.is_empty()
        }
    }

    /// Returns true if a gateway's credentials may be sent to the address.
    pub fn includes(&self, address: &Address) -> bool {
        self.is_explicit(address) && self.allows_scheme(address)
    }

    /// Returns true if the address may be a ResourceManager, which is sent credentials only after it asks for them.
    ///
    /// A ResourceManager with Kerberos writes any other `Authorization` header into its log. A gateway is sent
    /// credentials immediately, because some gateways answer with a sign-in page and not with a challenge.
    pub fn must_challenge_first(&self, address: &Address) -> bool {
        let is_configured = address.prefix.is_empty() && self.configured.iter().any(|rm| rm.is_same_daemon(address));
        is_configured || address.is_default_rm_address()
    }
}

fn contains_origin(addresses: &[Address], address: &Address) -> bool {
    addresses.iter().any(|other| other.origin() == address.origin())
}
