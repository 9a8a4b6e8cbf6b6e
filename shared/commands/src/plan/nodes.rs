//! Finds the nodes that `--drain` and `--add-nodes` name.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use yarn_config::check::nearest;
use yarn_config::xml::Element;
use yarn_error::{Error, Result};
use yarn_model::{MEMORY, Node, NodeGroup};
use yarn_output::units::either;

use super::flags::AddedNodes;

const MAX_EXCLUDE_FILE_BYTES: u64 = 16 << 20;

/// A host or a rack.
pub struct Place {
    name: String,
    /// The exclude file that lists it.
    file: Option<String>,
}

/// Replaces each `@FILE` with the hosts in that file.
pub fn places(arguments: &[String]) -> Result<Vec<Place>> {
    let mut places = Vec::new();
    for argument in arguments {
        match argument.strip_prefix('@') {
            Some(path) => {
                places.extend(excluded_hosts(path)?.into_iter().map(|name| Place { name, file: Some(path.to_owned()) }))
            }
            None => places.push(Place { name: argument.clone(), file: None }),
        }
    }
    Ok(places)
}

/// Hadoop's exclude file has names separated by white space, and comments that start with `#`. It may also be XML.
fn excluded_hosts(path: &str) -> Result<Vec<String>> {
    let unreadable = |cause: std::io::Error| {
        Error::new(format!("cannot read {path}: {}", cause.kind()))
            .help("after @, give a file with one host on each line")
    };
    let mut bytes = Vec::new();
    let input = yarn_text_input::open(std::fs::File::open(path).map_err(unreadable)?, path)?;
    input.take(MAX_EXCLUDE_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > MAX_EXCLUDE_FILE_BYTES {
        return Err(Error::new(format!("{path} is larger than 16 MiB")).help("check that it is the exclude file"));
    }
    let text = yarn_text_input::decode(&bytes);
    let hosts: Vec<String> = if text.trim_start().starts_with('<') {
        let root = Element::parse(text.as_bytes(), path).map_err(|error| error.help("correct the exclude file"))?;
        let names = root.children_named("host").filter_map(|host| host.text_of("name"));
        names.flat_map(yarn_config::acl::names).collect()
    } else {
        let words =
            text.split(['\n', '\r']).flat_map(|line| line.split_whitespace().take_while(|word| !word.starts_with('#')));
        words.map(str::to_owned).collect()
    };
    if hosts.is_empty() {
        return Err(Error::new(format!("{path} names no host")).help("add the hosts that would be decommissioned"));
    }
    Ok(hosts)
}

/// Returns the positions of the nodes in these places, and the hosts in exclude files that the cluster does not have.
pub fn drained(places: &[Place], nodes: &[Node]) -> Result<(BTreeSet<usize>, Vec<String>)> {
    let index = NodeIndex::new(nodes);
    let mut positions = BTreeSet::new();
    let mut unknown = Vec::new();
    let mut first_error = None;
    for place in places {
        match index.find(&place.name) {
            Ok(found) => positions.extend(found),
            // An exclude file often still lists hosts that left long ago.
            Err(error) if place.file.is_some() && error.is_absent => {
                unknown.push(place.name.clone());
                first_error.get_or_insert(place);
            }
            Err(error) => return Err(index.with_suggestion(error, &place.name)),
        }
    }
    if let Some(place) = first_error.filter(|_| positions.is_empty()) {
        let file = place.file.as_deref().unwrap_or_default();
        let error = Error::absent(format!("the cluster has none of the hosts in {file}, such as {}", place.name));
        return Err(index.with_suggestion(error, &place.name));
    }
    Ok((positions, unknown))
}

/// Returns empty nodes like the named one, or like the most common usable one.
pub fn added(request: &AddedNodes, nodes: &[Node]) -> Result<NodeGroup> {
    let candidates: Vec<_> = match &request.like_host {
        Some(host) => {
            let index = NodeIndex::new(nodes);
            let found = index.find(host).map_err(|error| index.with_suggestion(error, host))?;
            found.into_iter().map(|position| &nodes[position]).collect()
        }
        None if nodes.iter().any(Node::is_usable) => nodes.iter().filter(|node| node.is_usable()).collect(),
        None => nodes.iter().collect(),
    };
    let mut counts = BTreeMap::<_, u64>::new();
    for node in candidates.into_iter().filter(|node| node.total[MEMORY] > 0) {
        *counts.entry((&node.partition, node.total)).or_default() += 1;
    }
    let Some(((partition, size), _)) =
        counts.into_iter().max_by_key(|((partition, _), count)| (*count, partition.is_empty()))
    else {
        return Err(Error::new("the ResourceManager shows no size for such a node")
            .help("name a running host, as in --add-nodes 4:worker1"));
    };
    Ok(NodeGroup { partition: partition.clone(), total: size, free: size, nodes: request.count })
}

/// The nodes by ID, host and rack, and by the first part of the host's name. Case does not matter.
struct NodeIndex<'a> {
    nodes: &'a [Node],
    by_name: BTreeMap<String, Vec<usize>>,
    by_short_name: BTreeMap<String, Vec<usize>>,
}

impl<'a> NodeIndex<'a> {
    fn new(nodes: &'a [Node]) -> Self {
        let mut index = Self { nodes, by_name: BTreeMap::new(), by_short_name: BTreeMap::new() };
        for (position, node) in nodes.iter().enumerate() {
            for name in [node.id.as_str(), node.id.host(), &node.rack] {
                index.by_name.entry(name.to_lowercase()).or_default().push(position);
            }
            let short_name = node.id.host().split('.').next().unwrap_or_default();
            index.by_short_name.entry(short_name.to_lowercase()).or_default().push(position);
        }
        index
    }

    fn find(&self, name: &str) -> Result<Vec<usize>> {
        let key = name.to_lowercase();
        if let Some(found) = self.by_name.get(key.trim_end_matches('/')) {
            return Ok(found.clone());
        }
        let Some(found) = self.by_short_name.get(&key) else {
            let kind = if name.starts_with('/') { "rack" } else { "host" };
            return Err(Error::absent(format!("the cluster has no {kind} {name}")));
        };
        let hosts: BTreeSet<_> = found.iter().map(|&position| self.nodes[position].id.host().to_owned()).collect();
        if hosts.len() > 1 {
            return Err(
                Error::new(format!("{name} may be {}", either(&Vec::from_iter(hosts)))).help("give the full name")
            );
        }
        Ok(found.clone())
    }

    fn with_suggestion(&self, error: Error, name: &str) -> Error {
        if !error.is_absent {
            return error;
        }
        if std::path::Path::new(name).is_file() {
            return error.help(format!("to read the hosts from that file, write @{name}"));
        }
        match nearest(name, self.by_name.keys().chain(self.by_short_name.keys()).map(String::as_str)) {
            Some(known) => error.help(format!("did you mean {known}? yarn-capacity --nodes lists the nodes")),
            None => error.help("yarn-capacity --nodes lists the nodes"),
        }
    }
}
