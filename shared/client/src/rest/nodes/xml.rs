//! `/nodes` as XML, parsed as it arrives.

use std::io::{self, BufRead};
use std::str::FromStr;
use std::sync::Arc;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{NodeInfo, Utilization};
use crate::rest::wire::{Amount, List, MAX_ELEMENTS, is_other_resource};

enum Failure {
    Reading(Arc<io::Error>),
    Unexpected,
}

impl From<quick_xml::Error> for Failure {
    fn from(error: quick_xml::Error) -> Self {
        match error {
            quick_xml::Error::Io(cause) => Self::Reading(cause),
            _ => Self::Unexpected,
        }
    }
}

type Result<T> = std::result::Result<T, Failure>;

/// Returns `None` unless the reply is a complete list in which every value is valid.
pub fn parse(reply: &mut dyn BufRead) -> io::Result<Option<Vec<NodeInfo>>> {
    let mut reader = Reader::from_reader(reply);
    reader.config_mut().expand_empty_elements = true;
    match (Parser { reader, buffer: Vec::new() }).document() {
        Ok(nodes) => Ok(Some(nodes)),
        Err(Failure::Unexpected) => Ok(None),
        Err(Failure::Reading(cause)) => Err(Arc::try_unwrap(cause).unwrap_or_else(io::Error::other)),
    }
}

struct Parser<'a> {
    reader: Reader<&'a mut dyn BufRead>,
    buffer: Vec<u8>,
}

impl Parser<'_> {
    fn document(&mut self) -> Result<Vec<NodeInfo>> {
        let mut nodes = None;
        let mut buffer = Vec::new();
        loop {
            match self.reader.read_event_into(&mut buffer)? {
                Event::Decl(_) => {}
                Event::Text(text) if text.trim().is_empty() => {}
                Event::Start(tag) if tag.name().0 == "nodes" && nodes.is_none() => nodes = Some(self.nodes()?),
                Event::Eof => return nodes.ok_or(Failure::Unexpected),
                _ => return Err(Failure::Unexpected),
            }
        }
    }

    fn nodes(&mut self) -> Result<Vec<NodeInfo>> {
        let mut nodes = Vec::new();
        self.for_each_child(&mut |parser, tag| match tag.name().0 {
            "node" if nodes.len() < MAX_ELEMENTS => parser.node().map(|node| nodes.push(node)),
            _ => Err(Failure::Unexpected),
        })?;
        Ok(nodes)
    }

    fn node(&mut self) -> Result<NodeInfo> {
        let mut node = NodeInfo {
            id: String::new().into(),
            state: String::new().into(),
            rack: String::new(),
            health_report: String::new(),
            node_labels: List::default(),
            num_containers: 0,
            used_memory: 0,
            free_memory: 0,
            used_virtual_cores: 0,
            available_virtual_cores: 0,
            used_resource: None,
            available_resource: None,
            total_resource: None,
            resource_utilization: None,
        };
        self.for_each_child(&mut |parser, tag| {
            match tag.name().0 {
                "id" => node.id = parser.text(tag)?.into(),
                "state" => node.state = parser.text(tag)?.into(),
                "rack" => node.rack = parser.text(tag)?,
                "healthReport" => node.health_report = parser.text(tag)?,
                "nodeLabels" if node.node_labels.0.is_empty() => node.node_labels.0.push(parser.text(tag)?),
                "numContainers" => node.num_containers = parser.number(tag)?,
                "usedMemoryMB" => node.used_memory = parser.number(tag)?,
                "availMemoryMB" => node.free_memory = parser.number(tag)?,
                "usedVirtualCores" => node.used_virtual_cores = parser.number(tag)?,
                "availableVirtualCores" => node.available_virtual_cores = parser.number(tag)?,
                "usedResource" => node.used_resource = Some(parser.amount()?),
                "availableResource" => node.available_resource = Some(parser.amount()?),
                "totalResource" => node.total_resource = Some(parser.amount()?),
                "resourceUtilization" => node.resource_utilization = Some(parser.utilization()?),
                _ => parser.skip(tag)?,
            }
            Ok(())
        })?;
        if node.id.as_str().is_empty() || node.state.as_str().is_empty() {
            return Err(Failure::Unexpected);
        }
        Ok(node)
    }

    fn utilization(&mut self) -> Result<Utilization> {
        let mut resident_mb = 0;
        self.for_each_child(&mut |parser, tag| match tag.name().0 {
            "aggregatedContainersPhysicalMemoryMB" => parser.number(tag).map(|mb| resident_mb = mb),
            _ => parser.skip(tag),
        })?;
        Ok(Utilization { resident_mb })
    }

    fn amount(&mut self) -> Result<Amount> {
        let (mut memory, mut vcores, mut others) = (None, None, Vec::new());
        self.for_each_child(&mut |parser, tag| match tag.name().0 {
            "memory" => parser.number(tag).map(|mb| memory = Some(mb)),
            "vCores" => parser.number(tag).map(|count| vcores = Some(count)),
            "resourceInformations" => parser.for_each_child(&mut |parser, _| {
                others.extend(Some(parser.resource()?).filter(|(name, _)| is_other_resource(name)));
                Ok(())
            }),
            _ => parser.skip(tag),
        })?;
        let (memory, vcores) = memory.zip(vcores).ok_or(Failure::Unexpected)?;
        Ok(Amount { memory, vcores, others })
    }

    fn resource(&mut self) -> Result<(String, i64)> {
        let (mut name, mut value) = (None, None);
        self.for_each_child(&mut |parser, tag| match tag.name().0 {
            "name" => parser.text(tag).map(|text| name = Some(text)),
            "value" => parser.number(tag).map(|number| value = Some(number)),
            _ => parser.skip(tag),
        })?;
        name.zip(value).ok_or(Failure::Unexpected)
    }

    /// Reads up to the end of the current element. `read_child` must read up to the end of the child.
    fn for_each_child(&mut self, read_child: &mut dyn FnMut(&mut Self, &BytesStart) -> Result<()>) -> Result<()> {
        let mut buffer = Vec::with_capacity(64);
        loop {
            buffer.clear();
            match self.reader.read_event_into(&mut buffer)? {
                Event::Start(tag) => read_child(self, &tag)?,
                Event::End(_) => return Ok(()),
                Event::Text(text) if text.trim().is_empty() => {}
                _ => return Err(Failure::Unexpected),
            }
        }
    }

    fn text(&mut self, tag: &BytesStart) -> Result<String> {
        self.buffer.clear();
        let raw = self.reader.read_text_into(tag.name(), &mut self.buffer)?;
        match quick_xml::escape::unescape(&raw) {
            Ok(text) if !raw.contains('<') => Ok(text.into_owned()),
            _ => Err(Failure::Unexpected),
        }
    }

    fn number(&mut self, tag: &BytesStart) -> Result<i64> {
        self.buffer.clear();
        i64::from_str(&self.reader.read_text_into(tag.name(), &mut self.buffer)?).map_err(|_| Failure::Unexpected)
    }

    fn skip(&mut self, tag: &BytesStart) -> Result<()> {
        self.reader.read_to_end_into(tag.name(), &mut self.buffer)?;
        Ok(())
    }
}
