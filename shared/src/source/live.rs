//! A running ResourceManager, and the configuration of the host that asks it.

use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use super::address::Address;
use super::conf_dir::ConfDir;
use super::http::{Client, Reply};
use super::{Daemon, LocalFile, Options, Part, Properties, Request, Route, Source, Span, Tracer, caller, variable};
use crate::error::{Error, Refused, Result};
use crate::model::Caller;

pub struct Live {
    client: Client,
    address: Address,
    /// Where the address came from, when the user did not type it.
    found_in: Option<String>,
    user: String,
    conf: Option<ConfDir>,
    site: Properties,
    /// Set when the configuration directory describes some other cluster.
    foreign_conf: Option<String>,
}

impl Live {
    pub fn connect(options: &Options, tracer: Tracer) -> Result<Self> {
        let user = caller::name(options.user.as_deref())?;
        let conf = ConfDir::find(options.conf.as_deref())?;
        let site = conf.as_ref().map(|dir| dir.site(&user)).transpose()?.flatten();
        let site_path = conf.as_ref().map(|dir| dir.site_path().display().to_string()).unwrap_or_default();
        let configured = site.as_ref().map(|site| Address::configured(site, &site_path));

        let (addresses, found_in) = match (&options.rm, variable("YARN_RM"), &configured) {
            (Some(typed), ..) => (Address::parse_list(typed, "--rm")?, None),
            (None, Some(set), _) => (Address::parse_list(&set, "YARN_RM")?, Some("YARN_RM".to_owned())),
            (None, None, Some(configured)) => (configured.clone()?, Some(site_path)),
            (None, None, None) => return Err(ConfDir::nothing_found(conf.as_ref())),
        };
        // Edge nodes often reach several clusters, and another one's files would give wrong answers.
        let foreign = |own: &Vec<Address>| !own.iter().any(|own| addresses.iter().any(|asked| asked.resembles(own)));
        let merely_found = conf.as_ref().is_some_and(|dir| !dir.chosen);
        let foreign_conf = configured.and_then(Result::ok).filter(|own| merely_found && foreign(own));
        let foreign_conf = foreign_conf.map(|own| format!("belongs to the cluster at {}", own[0]));

        let client = Client::new(options, &user, tracer)?;
        let address = active(&client, addresses).map_err(|error| with_origin(error, found_in.as_deref()))?;
        let site = site.filter(|_| foreign_conf.is_none()).unwrap_or_default();
        Ok(Self { client, address, found_in, user, conf, site, foreign_conf })
    }

    fn address_of(&self, daemon: &Daemon) -> Result<Address> {
        let Daemon::Other(named) = daemon else { return Ok(self.address.clone()) };
        let scheme = if named.contains("://") {
            ""
        } else if self.address.https {
            "https://"
        } else {
            "http://"
        };
        Address::parse(&format!("{scheme}{named}")).map_err(|why| Error::new(format!("'{named}' is no address: {why}")))
    }
}

impl Source for Live {
    fn origin(&self) -> String {
        self.address.to_string()
    }

    fn describe(&self, request: &Request) -> String {
        let route = request.route();
        format!(
            "{}{}",
            self.address_of(&route.daemon).map(|address| address.to_string()).unwrap_or_default(),
            route.path
        )
    }

    fn ask(&self, request: &Request) -> Result<Vec<u8>> {
        let route = request.route();
        if route.daemon == Daemon::ResourceManager {
            return ask(&self.client, &self.address, request)
                .map_err(|error| with_origin(error, self.found_in.as_deref()));
        }
        let address = self.address_of(&route.daemon)?;
        let reply = self.client.send(&address, &route, None)?;
        if reply.status == 200 { Ok(reply.body) } else { Err(refusal(&address, request, &reply)) }
    }

    fn read_log(&self, daemon: &Daemon, file: &str, span: Span) -> Result<Part> {
        let path: Vec<_> = file.split('/').map(super::route::encoded).collect();
        let route = Route::text(daemon.clone(), format!("/logs/{}", path.join("/")));
        let address = self.address_of(daemon)?;
        let reply = self.client.send(&address, &route, Some(span))?;
        let size = reply.body.len() as u64;
        let number = |position| reply.range.as_deref()?.split([' ', '-', '/']).nth(position)?.parse().ok();
        match (reply.status, span) {
            (206, _) => Ok(Part { start: number(1).unwrap_or(0), size: number(3).unwrap_or(size), bytes: reply.body }),
            (416, _) => Ok(Part { start: number(2).unwrap_or(0), size: number(2).unwrap_or(0), bytes: Vec::new() }),
            (200, Span::Last(length)) => {
                let start = size.saturating_sub(length);
                Ok(Part { bytes: reply.body[start as usize..].to_vec(), start, size })
            }
            (200, Span::From { start, length }) => {
                let (start, end) = (start.min(size), start.saturating_add(length).min(size));
                Ok(Part { bytes: reply.body[start as usize..end as usize].to_vec(), start, size })
            }
            _ => Err(refusal(&address, &Request::LogIndex(daemon.clone()), &reply)),
        }
    }

    fn caller(&self) -> Caller {
        caller::look_up(&self.user)
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }

    fn pause(&self, wanted: Duration) {
        std::thread::sleep(wanted.min(self.client.time_left() / 2));
    }

    fn site(&self) -> Properties {
        self.site.clone()
    }

    fn local_file(&self, name: &str) -> Result<LocalFile> {
        let Some(dir) = &self.conf else { return Ok(LocalFile::Absent) };
        match (&self.foreign_conf, dir.path.join(name)) {
            (None, _) => dir.file(name),
            (Some(reason), file) if file.exists() => {
                Ok(LocalFile::Unusable { path: file.display().to_string(), reason: reason.clone() })
            }
            (Some(_), _) => Ok(LocalFile::Absent),
        }
    }
}

fn with_origin(error: Error, found_in: Option<&str>) -> Error {
    error.tried(found_in.map(|place| format!("the address in {place}")))
}

/// Of several ResourceManagers, the first to say that it is active. The others are not waited for.
fn active(client: &Client, mut addresses: Vec<Address>) -> Result<Address> {
    if addresses.len() == 1 {
        return Ok(addresses.remove(0));
    }
    let (sender, answers) = mpsc::channel();
    for address in addresses {
        let (client, sender) = (client.clone(), sender.clone());
        std::thread::spawn(move || sender.send((ask(&client, &address, &Request::Info), address)).is_ok());
    }
    drop(sender);
    let (mut tried, mut help) = (Vec::new(), None);
    for (answer, address) in answers {
        match answer.map(|body| serde_json::from_slice::<serde_json::Value>(&body).unwrap_or_default()) {
            Ok(info) => match info["clusterInfo"]["haState"].as_str() {
                Some("ACTIVE") => return Ok(address),
                Some(state) => tried.push(format!("{address}: {}", state.to_lowercase())),
                None => tried.push(format!("{address}: not a ResourceManager")),
            },
            Err(error) => {
                tried.push(error.message);
                help = error.help;
            }
        }
    }
    tried.sort();
    Err(Error { help: help.or(none_active().help), ..none_active().tried(tried) })
}

fn none_active() -> Error {
    Error::new("No RM is active")
        .help("a failover may be under way: try again, or ask an admin to check `yarn rmadmin -getAllServiceState`")
}

fn ask(client: &Client, address: &Address, request: &Request) -> Result<Vec<u8>> {
    let mut reply = client.send(address, &request.route(), None)?;
    // A standby points at the active one. Old ones drop the query, so only the origin is taken.
    if reply.status == 307 {
        let location = reply.location.as_deref().ok_or_else(|| none_active().tried([format!("{address}: standby")]))?;
        if let Some(active) = Address::parse(location).ok().filter(|active| active.https || !address.https) {
            reply = client.send(&active, &request.route(), None)?;
        }
    }
    if reply.status == 200 { Ok(reply.body) } else { Err(refusal(address, request, &reply)) }
}

fn refusal(address: &Address, request: &Request, reply: &Reply) -> Error {
    let (url, status) = (format!("{address}{}", request.route().path), reply.status);
    let text = String::from_utf8_lossy(&reply.body[..reply.body.len().min(4096)]);
    let web_ui = "give the address of the ResourceManager's web UI; its port is 8088, or 8090 with TLS";
    let error = match status {
        401 if reply.wants_kerberos => {
            Error::new(format!("{address} requires Kerberos, which this release does not speak"))
                .help("use a ResourceManager or gateway that accepts simple authentication")
        }
        401 | 403 => Error::new(format!("{url} is closed to this user (HTTP {status})"))
            .help("pass --user with a user who may read it, or ask an admin"),
        300..400 => Error::new(format!(
            "{url} redirects to {}",
            reply.location.as_deref().and_then(|to| to.split('?').next()).unwrap_or("nowhere")
        ))
        .help(web_ui),
        _ if text.contains("Hadoop IPC port") => {
            Error::new(format!("{address} is a Hadoop RPC port, not the ResourceManager's web port")).help(web_ui)
        }
        400..500 if *request == Request::Info => Error::new(format!("{address} is not a ResourceManager"))
            .tried([format!("{url}: HTTP {status}")])
            .help(web_ui),
        404 => Error::absent(format!("{url} answered HTTP 404")).help(web_ui),
        _ => Error::new(format!("{url} answered HTTP {status}"))
            .help("try again; if it lasts, the ResourceManager's log has the cause"),
    };
    Error {
        refused: Some(Box::new(Refused { status, location: reply.location.clone(), text: text.into_owned() })),
        ..error
    }
}
