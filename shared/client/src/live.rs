//! The source for a running cluster. It also reads the Hadoop configuration of this host.

use std::io::{self, Read};
use std::time::{Duration, SystemTime};

use yarn_config::properties::Properties;
use yarn_error::{Error, Result};
use yarn_model::Caller;

use super::address::Address;
use super::auth::{Authenticator, Recipients};
use super::caller;
use super::conf_dir::ConfDir;
use super::connection::ClusterConnection;
use super::environment::env_var;
use super::http::{HttpClient, WEB_UI_HELP};
use super::options::{Options, Tracer};
use super::request::Request;
use super::route::{Daemon, Route, percent_encode};
use super::source::{ByteRange, FilePart, LocalFile, Source};

pub struct LiveCluster {
    connection: ClusterConnection,
    /// The variable or file that the address came from. It is None for `--rm`.
    address_source: Option<String>,
    user: String,
    conf_dir: Option<ConfDir>,
    site: Properties,
    /// Set if the configuration directory describes another cluster, to the address of that cluster.
    other_cluster: Option<Address>,
}

impl LiveCluster {
    pub fn connect(options: &Options, tracer: Tracer) -> Result<Self> {
        let user = caller::user_name(options.user.as_deref())?;
        let conf_dir = ConfDir::find(options.conf.as_deref())?;
        let site = match &conf_dir {
            Some(dir) => dir.read_site(&user)?,
            None => None,
        };
        let site_path = conf_dir.as_ref().map(|dir| dir.site_path().display().to_string()).unwrap_or_default();
        let configured = site.as_ref().map(|site| Address::configured(site, &site_path));

        let (addresses, address_source) = match (&options.rm, env_var("YARN_RM"), &configured) {
            (Some(list), ..) => (Address::parse_list(list, "--rm")?, None),
            (None, Some(list), _) => (Address::parse_list(&list, "YARN_RM")?, Some("YARN_RM".to_owned())),
            (None, None, Some(configured)) => (configured.clone()?, Some(site_path)),
            (None, None, None) => return Err(ConfDir::no_address_error(conf_dir.as_ref())),
        };
        let configured = configured.and_then(Result::ok).unwrap_or_default();
        let is_configured = |address: &Address| configured.iter().any(|rm| address.is_same_daemon(rm));
        let fallbacks = if addresses.iter().any(is_configured) { configured.as_slice() } else { &[] };

        let recipients = match options.rm.clone().or_else(|| env_var("YARN_RM")) {
            Some(list) => Recipients::new(&list, &addresses, &configured),
            None => Recipients::default(),
        };
        let auth = Authenticator::new(options, &addresses, fallbacks, recipients)?;
        let client = HttpClient::new(options, &user, auth, tracer)?;
        let connection = ClusterConnection::open(client, &addresses, fallbacks)
            .map_err(|error| add_address_source(error, address_source.as_deref()))?;
        let authenticated_user = connection.client.auth().identity().map(str::to_owned);
        let user = caller::explicit_user(options.user.as_deref()).or(authenticated_user).unwrap_or(user);

        // An edge node often reaches several clusters, and the files of another cluster would give wrong answers.
        let is_from_environment = conf_dir.as_ref().is_some_and(|dir| !dir.is_explicit);
        let is_same_cluster = !fallbacks.is_empty() || is_configured(&connection.active().address);
        let other_cluster = if is_from_environment && !is_same_cluster { configured.first().cloned() } else { None };
        let site = match site {
            Some(site) if other_cluster.is_none() => site,
            _ => Properties::default(),
        };
        Ok(Self { connection, address_source, user, conf_dir, site, other_cluster })
    }

    /// Adds what the user needs to check the ResourceManager's address.
    fn add_context(&self, request: &Request, mut error: Error) -> Error {
        if *request == Request::Info
            && let Some(status @ (404 | 405)) = error.http_status()
        {
            error = Error::new(format!("{} is not a ResourceManager", self.origin()))
                .tried([format!("{}: HTTP {status}", self.describe(request))])
                .help(WEB_UI_HELP);
        }
        if request.route().daemon == Daemon::ResourceManager {
            error = add_address_source(error, self.address_source.as_deref());
        }
        error
    }
}

impl Source for LiveCluster {
    fn origin(&self) -> String {
        self.connection.active().address.to_string()
    }

    fn describe(&self, request: &Request) -> String {
        let route = request.route();
        match self.connection.address_of(&route.daemon) {
            Ok(address) => address.url(&route.path),
            Err(_) => route.path,
        }
    }

    fn fetch(&self, request: &Request) -> Result<Vec<u8>> {
        let route = request.route();
        let keep = route.keep;
        let cached = if *request == Request::Info { self.connection.take_first_info() } else { None };
        let body = cached.unwrap_or_else(|| self.connection.fetch(route, None, &mut |response| response.bytes(keep)));
        body.map_err(|error| self.add_context(request, error))
    }

    fn stream(&self, request: &Request, read: &mut dyn FnMut(&mut dyn Read) -> io::Result<()>) -> Result<()> {
        let result = self.connection.fetch(request.route(), None, &mut |response| read(response));
        result.map_err(|error| self.add_context(request, error))
    }

    fn offers_xml(&self) -> bool {
        self.connection.active().address.prefix.is_empty()
    }

    fn read_log(&self, daemon: &Daemon, file: &str, range: ByteRange) -> Result<FilePart> {
        let segments: Vec<_> = file.split('/').map(percent_encode).collect();
        let route = Route::text(daemon.clone(), format!("/logs/{}", segments.join("/")));
        self.connection.fetch(route, Some(range), &mut |response| response.file_part(range))
    }

    fn identity(&self) -> Option<String> {
        self.connection.client.auth().identity().map(str::to_owned)
    }

    fn reset_timeout(&self) {
        self.connection.client.reset_timeout();
    }

    fn retry_unresponsive_daemons(&self) {
        self.connection.client.retry_unresponsive_daemons();
    }

    fn caller(&self) -> Caller {
        caller::look_up(&self.user)
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }

    fn pause(&self, duration: Duration) {
        std::thread::sleep(duration.min(self.connection.client.time_left() / 2));
    }

    fn site(&self) -> Properties {
        self.site.clone()
    }

    fn local_file(&self, name: &str) -> Result<LocalFile> {
        let Some(dir) = &self.conf_dir else { return Ok(LocalFile::Absent) };
        let Some(other_cluster) = &self.other_cluster else { return dir.read_file(name) };
        let file = dir.path.join(name);
        if !file.exists() {
            return Ok(LocalFile::Absent);
        }
        let reason = format!("belongs to the cluster at {other_cluster}");
        Ok(LocalFile::Unusable { path: file.display().to_string(), reason })
    }
}

fn add_address_source(error: Error, address_source: Option<&str>) -> Error {
    error.tried(address_source.map(|source| format!("the address in {source}")))
}
