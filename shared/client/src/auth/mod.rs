//! Authenticates with Kerberos, or with a gateway's password or token, and decides which address is sent which.
//!
//! - A password or token goes only to an address that the user gave, or to its host in `.netrc`. It goes over plain
//!   HTTP only if the user wrote `http://`.
//! - A Kerberos token is valid for one host, and goes to any daemon that the cluster lists.
//! - If the cluster uses HTTPS, no credentials go to its other daemons over plain HTTP.

mod authenticator;
mod credentials;
mod gssapi;
mod headers;
mod kerberos;
pub mod netrc;
mod recipients;

pub use authenticator::Authenticator;
pub use headers::AuthHeaders;
pub use recipients::Recipients;
