//! Configures ureq: its connection pool, proxy connectors and TLS.

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::unversioned::transport::{
    ConnectProxyConnector, ConnectionDetails, Connector, RustlsConnector, SocksConnector, TcpConnector,
};
use yarn_error::Error;

use super::cacert::{self, CacertConnector};
use super::resolver::CachingResolver;
use super::tls;
use crate::options::Options;

/// The number of requests that a snapshot sends in parallel.
const CONNECTIONS_PER_HOST: usize = 8;
/// Zeroing larger buffers takes a noticeable part of a short run. A Kerberos token must fit, and Hadoop accepts
/// headers up to this size.
const BUFFER_BYTES: usize = 64 << 10;
/// With single sign-on, Hadoop offers Kerberos only to a user agent that contains java, curl, wget or perl.
const USER_AGENT: &str = concat!("yarn-tools/", env!("CARGO_PKG_VERSION"), " (like curl)");

pub fn build(options: &Options) -> Result<Agent, Error> {
    let cacert = options.cacert.as_deref().map(cacert::client_config).transpose()?;
    let cacert = if options.insecure { None } else { cacert };
    let tls_without_cacert = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(tls::crypto_provider())
        .root_certs(RootCerts::PlatformVerifier)
        .disable_verification(options.insecure)
        .build();
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .input_buffer_size(BUFFER_BYTES)
        .output_buffer_size(BUFFER_BYTES)
        .max_response_header_size(BUFFER_BYTES / 2)
        .max_idle_connections(4 * CONNECTIONS_PER_HOST)
        .max_idle_connections_per_host(CONNECTIONS_PER_HOST)
        .user_agent(USER_AGENT)
        .tls_config(tls_without_cacert)
        .build();
    let connector =
        ().chain(SocksConnector::default())
            .chain(ConnectProxyConnector::default())
            .chain(TcpConnector::default())
            .chain(CacertConnector(cacert))
            .chain(RustlsConnector::default());
    Ok(Agent::with_parts(config, SharedTlsConfig(connector), CachingResolver::default()))
}

/// Makes all requests share one TLS configuration. Otherwise ureq loads the system's root certificates again for
/// each request that has its own timeout.
#[derive(Debug)]
struct SharedTlsConfig<C>(C);

impl<C: Connector> Connector for SharedTlsConfig<C> {
    type Out = C::Out;

    fn connect(&self, details: &ConnectionDetails, _: Option<()>) -> Result<Option<Self::Out>, ureq::Error> {
        let details = ConnectionDetails {
            request_level: false,
            addrs: details.addrs.clone(),
            current_time: details.current_time.clone(),
            run_connector: details.run_connector.clone(),
            register_shutdown: details.register_shutdown.clone(),
            ..*details
        };
        self.0.connect(&details, None)
    }
}
