//! Compares the XML reader with the JSON reader, on the same nodes as each release has listed them.

use std::fs::File;
use std::io::BufReader;
use std::sync::LazyLock;

use proptest::prelude::*;
use serde::Deserialize;

use super::{NodeInfo, xml};
use crate::rest::json;
use crate::rest::wire::Wrapped;

#[derive(Deserialize)]
struct Recording {
    name: String,
    json: String,
    xml: String,
}

static RECORDINGS: LazyLock<Vec<Recording>> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/recordings/node-lists.jsonl.xz");
    let lines = liblzma::read::XzDecoder::new(File::open(path).unwrap());
    serde_json::Deserializer::from_reader(BufReader::new(lines)).into_iter().map(Result::unwrap).collect()
});

fn from_json(text: &str) -> Vec<NodeInfo> {
    #[derive(Deserialize)]
    struct Reply {
        nodes: Wrapped<NodeInfo>,
    }
    let (reply, skipped) = json::parse::<Reply>(text.as_bytes()).unwrap();
    assert_eq!(skipped, [""; 0]);
    reply.nodes.0
}

fn from_xml(text: &[u8], step: usize) -> Option<Vec<NodeInfo>> {
    xml::parse(&mut BufReader::with_capacity(step, text)).unwrap()
}

#[test]
fn both_formats_give_the_same_nodes_in_every_release() {
    let mut nodes = Vec::new();
    for recording in &*RECORDINGS {
        // The simulated nodes report no resident memory.
        let resident = "aggregatedContainersPhysicalMemoryMB";
        let json = recording.json.replace(&format!("{resident}\":0"), &format!("{resident}\":77"));
        let xml = recording.xml.replace(&format!("<{resident}>0"), &format!("<{resident}>77"));
        for step in [1, 7, 1 << 16] {
            assert_eq!(from_xml(xml.as_bytes(), step), Some(from_json(&json)), "{}", recording.name);
        }
        nodes.extend(from_json(&json));
    }
    assert!(nodes.iter().any(|node| node.health_report.contains("</node>")));
    assert!(nodes.iter().any(|node| node.node_labels.0 == ["core"]));
    assert!(nodes.iter().any(|node| node.resource_utilization.as_ref().is_some_and(|used| used.resident_mb == 77)));
    assert!(
        nodes.iter().flat_map(|node| &node.available_resource).any(|free| free.others.iter().any(|gpus| gpus.1 == 2))
    );
}

#[test]
fn anything_unexpected_is_left_to_the_json_reader() {
    let xml = &RECORDINGS.last().unwrap().xml;
    for (valid, invalid) in [
        ("<availMemoryMB>8192<", "<availMemoryMB>lots<"),
        ("<availMemoryMB>8192</availMemoryMB>", "<availMemoryMB/>"),
        ("<state>RUNNING</state>", ""),
        ("<vCores>4</vCores>", ""),
        ("/default-rack", "<![CDATA[/default-rack]]>"),
        ("/default-rack", "&rack;"),
        ("nodes>", "html>"),
        ("</nodes>", "</nodes><nodes/>"),
    ] {
        assert!(xml.contains(valid), "{valid}");
        assert_eq!(from_xml(xml.replace(valid, invalid).as_bytes(), 64), None, "{invalid}");
    }
}

proptest! {
    #![proptest_config(yarn_test_support::seeded(256))]

    #[test]
    fn a_truncated_list_is_never_taken_for_a_shorter_one(
        recording: prop::sample::Index, end: prop::sample::Index, is_between_nodes: bool,
    ) {
        let xml = &recording.get(&RECORDINGS).xml;
        let mut end = xml.floor_char_boundary(end.index(xml.len()));
        if is_between_nodes {
            end = xml[..end].rfind("<node>").unwrap_or(end);
        }
        prop_assert_eq!(from_xml(&xml.as_bytes()[..end], 64), None);
    }
}
