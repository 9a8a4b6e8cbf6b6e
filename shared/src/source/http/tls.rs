//! Whom TLS trusts, and its failures in words.

use std::path::Path;
use std::sync::Arc;

use rustls::CertificateError;
use ureq::Agent;
use ureq::config::Config;
use ureq::tls::{PemItem, RootCerts, TlsConfig};
use ureq::unversioned::transport::{ConnectionDetails, Connector, DefaultConnector, Transport};

use super::resolver::Remembering;
use crate::error::{Error, Result};
use crate::source::{Options, variable};

pub fn config(options: &Options) -> Result<TlsConfig> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is the far smaller C build")]
    let provider = rustls::crypto::ring::default_provider();
    let roots = options.cacert.as_deref().map_or(Ok(RootCerts::PlatformVerifier), roots_in)?;
    let config = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(provider));
    Ok(config.root_certs(roots).disable_verification(options.insecure).build())
}

fn roots_in(path: &Path) -> Result<RootCerts> {
    let unusable = |why: String| {
        Error::new(format!("--cacert {}: {why}", path.display())).help(
            "give a PEM file of certificates; `keytool -list -rfc -keystore FILE` prints a Java trust store as one",
        )
    };
    let bytes = std::fs::read(path).map_err(|cause| unusable(cause.to_string()))?;
    let text = crate::source::decode(&bytes);
    // Certificates get indented on their way through mail and tickets.
    let pem: String = text.split(['\r', '\n']).flat_map(|line| [line.trim(), "\n"]).collect();
    let certificate = |item| if let Ok(PemItem::Certificate(certificate)) = item { Some(certificate) } else { None };
    let certificates: Vec<_> = ureq::tls::parse_pem(pem.as_bytes()).filter_map(certificate).collect();
    if certificates.is_empty() {
        Err(unusable("it holds no certificate".into()))
    } else {
        Ok(RootCerts::new_with_certs(&certificates))
    }
}

pub fn agent(config: Config) -> Agent {
    Agent::with_parts(config, OneTlsConfig::default(), Remembering::default())
}

/// ureq loads the system's roots anew for each request that has a timeout of its own. All ours share one TLS setup.
#[derive(Debug, Default)]
struct OneTlsConfig(DefaultConnector);

impl Connector for OneTlsConfig {
    type Out = Box<dyn Transport>;

    fn connect(
        &self,
        details: &ConnectionDetails,
        _: Option<()>,
    ) -> std::result::Result<Option<Self::Out>, ureq::Error> {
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

pub fn cause(error: &ureq::Error) -> Option<&rustls::Error> {
    match error {
        ureq::Error::Rustls(cause) => Some(cause),
        ureq::Error::Io(cause) => cause.get_ref()?.downcast_ref(),
        _ => None,
    }
}

/// The cause, and the next step.
pub fn explain(cause: &rustls::Error) -> (String, &'static str) {
    let trust = "pass --cacert with the cluster's certificate authority, or --insecure";
    let missing = variable("SSL_CERT_FILE").filter(|path| !Path::new(path).is_file());
    match cause {
        rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer) | rustls::Error::General(_)
            if let Some(path) = missing =>
        {
            (format!("SSL_CERT_FILE is {path}, which is no file"), trust)
        }
        rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer) => {
            ("its certificate is signed by an authority that is not trusted".into(), trust)
        }
        rustls::Error::InvalidCertificate(
            fault @ (CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. }),
        ) => (fault.to_string(), "use a host name that is among the certificate's alternative names, or --insecure"),
        rustls::Error::InvalidCertificate(
            fault @ (CertificateError::ExpiredContext { .. } | CertificateError::NotValidYetContext { .. }),
        ) => (fault.to_string(), "check this host's clock, and ask an admin to renew the certificate"),
        rustls::Error::InvalidCertificate(_) => (cause.to_string(), trust),
        rustls::Error::General(why) if why.contains("No CA certificates") => match variable("SSL_CERT_FILE") {
            Some(path) => (format!("SSL_CERT_FILE is {path}, where there is no certificate"), trust),
            None => ("this host trusts no certificate authority".into(), trust),
        },
        rustls::Error::InvalidMessage(_) => {
            ("HTTPS was spoken to a port that does not speak TLS".into(), "write the address with http://")
        }
        _ => {
            (format!("TLS failed: {cause}"), "the server must offer TLS 1.2 or 1.3, and ask for no client certificate")
        }
    }
}
