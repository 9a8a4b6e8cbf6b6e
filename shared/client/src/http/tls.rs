//! The TLS crypto provider, and the messages for TLS errors.

use std::path::Path;
use std::sync::Arc;

use rustls::CertificateError;
use rustls::crypto::CryptoProvider;

use crate::environment::env_var;

const TRUST_HELP: &str = "pass --cacert with the cluster's certificate authority, or --insecure";

pub fn crypto_provider() -> Arc<CryptoProvider> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but its C build is much smaller")]
    Arc::new(rustls::crypto::ring::default_provider())
}

/// `openssl req -x509` marks a self-signed certificate as a CA certificate, which rustls rejects from a server.
pub fn is_self_signed(error: &CertificateError) -> bool {
    let CertificateError::Other(other) = error else { return false };
    matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
}

/// Returns the TLS error that caused a ureq error, if there is one.
pub fn find_tls_error(error: &ureq::Error) -> Option<&rustls::Error> {
    match error {
        ureq::Error::Rustls(cause) => Some(cause),
        ureq::Error::Io(cause) => cause.get_ref()?.downcast_ref(),
        _ => None,
    }
}

/// Returns the cause of a TLS error in words, and what the user can do next.
pub fn explain(error: &rustls::Error) -> (String, &'static str) {
    let cert_file = env_var("SSL_CERT_FILE");
    match error {
        rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer) | rustls::Error::General(_)
            if let Some(path) = &cert_file
                && !Path::new(path).is_file() =>
        {
            (format!("SSL_CERT_FILE is {path}, which is not a file"), TRUST_HELP)
        }
        rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer) => {
            ("its certificate is signed by an authority that is not trusted".into(), TRUST_HELP)
        }
        rustls::Error::InvalidCertificate(
            cause @ (CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. }),
        ) => (cause.to_string(), "use a host name that is among the certificate's alternative names, or --insecure"),
        rustls::Error::InvalidCertificate(
            cause @ (CertificateError::ExpiredContext { .. } | CertificateError::NotValidYetContext { .. }),
        ) => (cause.to_string(), "check this host's clock, and ask an admin to renew the certificate"),
        rustls::Error::InvalidCertificate(cause) if is_self_signed(cause) => {
            ("its certificate is self-signed".into(), "pass --cacert with the server's own certificate, or --insecure")
        }
        rustls::Error::InvalidCertificate(_) => (error.to_string(), TRUST_HELP),
        rustls::Error::General(message) if message.contains("No CA certificates") => match cert_file {
            Some(path) => (format!("SSL_CERT_FILE is {path}, which contains no certificate"), TRUST_HELP),
            None => ("this host trusts no certificate authority".into(), TRUST_HELP),
        },
        rustls::Error::InvalidMessage(_) => {
            ("an HTTPS request was sent to a port that does not use TLS".into(), "write the address with http://")
        }
        _ => (
            format!("TLS failed: {error}"),
            "the server must offer TLS 1.2 or 1.3, and must not require a client certificate",
        ),
    }
}
