//! Compares what `resolve` derives from a scheduler's file with what the real scheduler showed for that file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use yarn_config::from_file::{self, Installation};
use yarn_config::properties::Properties;
use yarn_config::site::SourcedProperties;
use yarn_config::xml::Element;
use yarn_error::{Error, Result};
use yarn_model::{
    Caller, Cluster, DerivedValue, Load, MEMORY, Origin, Queue, ROOT, Resources, SchedulerKind, SettingSource,
};
use yarn_scheduler::test_access::{capacity_am_limit, create_queue, current_value, derived_values};
use yarn_scheduler::{resolve, scheduler_of};

use super::conf::read_conf;
use super::fetch_snapshot::fetch_snapshot;
use super::release::Release;
use crate::{ByteRange, Daemon, FilePart, LocalFile, Request, Source};

/// A recorded ResourceManager. It serves no local files, so a snapshot of it has only what the REST API shows.
#[derive(serde::Deserialize)]
struct Recording {
    name: String,
    replies: BTreeMap<String, String>,
    files: BTreeMap<String, String>,
}

impl Source for Recording {
    fn origin(&self) -> String {
        self.name.clone()
    }

    fn describe(&self, _: &Request) -> String {
        self.name.clone()
    }

    fn fetch(&self, request: &Request) -> Result<Vec<u8>> {
        let name = match request {
            Request::Info => "info",
            Request::Conf => "conf",
            Request::Scheduler => "scheduler",
            Request::Nodes => "nodes",
            Request::Labels => "labels",
            _ => "",
        };
        self.replies.get(name).map(|body| body.clone().into_bytes()).ok_or_else(|| Error::absent("not recorded"))
    }

    fn read_log(&self, _: &Daemon, _: &str, _: ByteRange) -> Result<FilePart> {
        Err(Error::absent("not recorded"))
    }

    fn caller(&self) -> Caller {
        Caller::default()
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }

    fn pause(&self, _: Duration) {}

    fn site(&self) -> Properties {
        Properties::default()
    }

    fn local_file(&self, _: &str) -> Result<LocalFile> {
        Ok(LocalFile::Absent)
    }
}

/// Builds the cluster from the recorded file, `/conf` and nodes. Of `/scheduler` it takes only the names of the queues
/// that were created on first use.
fn resolve_from_file(recording: &Recording, running: &Cluster, release: &str, file: &str) -> Cluster {
    let root = Element::parse(recording.files[file].as_bytes(), file).unwrap();
    let properties = read_conf(recording).unwrap().value;
    let site = SourcedProperties { properties, source: SettingSource::File, is_complete: true };
    let rules = Release::rules_of(release);
    let installation = Installation { rules, types: running.types.clone(), labels: running.labels.clone() };
    let configuration = from_file::configuration(&root, file, &site, installation, |_| Ok(None)).unwrap();
    let mut cluster = resolve(Arc::new(configuration), running.nodes(), Load::default());
    for leaf in running.leaves() {
        let nearest = running.path_to_root(leaf).find_map(|id| cluster.queue_at(&running.queues[id].path)).unwrap();
        if cluster.queues[nearest].path != running.queues[leaf].path {
            cluster = create_queue(&cluster, nearest, &running.queues[leaf].path).0;
        }
    }
    cluster
}

#[derive(Default)]
struct Comparison {
    clusters: usize,
    values: usize,
    differences: Vec<String>,
}

impl Comparison {
    fn compare<T: PartialEq + std::fmt::Debug>(&mut self, place: &str, what: &str, derived: T, shown: T) {
        self.values += 1;
        if derived != shown {
            self.differences.push(format!("{place} {what}: derived {derived:?}, shown {shown:?}"));
        }
    }

    fn compare_clusters(&mut self, name: &str, derived: &Cluster, shown: &Cluster) {
        self.clusters += 1;
        self.compare(name, "queues", derived.queues.len(), shown.queues.len());
        for shown_queue in &shown.queues {
            let queue = &derived.queues[derived.queue_at(&shown_queue.path).unwrap()];
            let place = format!("{name} {}", queue.path);
            self.compare_queues(&place, queue, shown_queue, shown);
            if let Some(maximum) = shown_queue.max_allocation {
                // The Fair Scheduler shows no more than the largest node has.
                let largest_node = shown.node_groups.iter().map(|group| group.total).reduce(Resources::each_max);
                let in_effect = |maximum: Resources| maximum.each_min(largest_node.unwrap_or_default());
                let own = queue.max_allocation.unwrap_or(derived.settings.maximum.likely);
                self.compare(&place, "maximum allocation", in_effect(own), in_effect(maximum));
            }
        }
    }

    /// The scheduler caches an AM limit, and computes it from the resources that other queues left free at that time.
    /// So the limit must equal ours only if no other queue uses the partition.
    fn compare_am_limits(&mut self, name: &str, derived: &Cluster, shown: &Cluster) {
        // Hadoop 2.7 has one AM limit for all partitions together. The model always takes that limit from the reply.
        if !shown.rules.shows_partitions && !shown.labels.is_empty() {
            return;
        }
        for leaf in shown.leaves() {
            let queue = &shown.queues[leaf];
            for (partition, share) in &queue.shares {
                let is_alone = shown.queues[ROOT].share(partition).used == share.used;
                let Some(limit) = share.am_limit else { continue };
                if is_alone && limit[MEMORY] > 0 {
                    let own = capacity_am_limit(derived, derived.queue_at(&queue.path).unwrap(), partition);
                    self.compare(&format!("{name} {}", queue.path), "AM limit", own[MEMORY], limit[MEMORY]);
                }
            }
        }
    }

    fn compare_queues(&mut self, place: &str, derived: &Queue, shown: &Queue, running: &Cluster) {
        let is_created = matches!(derived.origin, Origin::Planned { .. });
        for value in derived_values(shown) {
            // The model does not limit the number of applications in a queue that it has created.
            if !(is_created && matches!(value, DerivedValue::MaxAppsPerUser(_))) {
                self.compare(place, "limit", current_value(derived, &value), value);
            }
        }
        self.compare(place, "leaf", derived.is_leaf, shown.is_leaf);
        self.compare(place, "state", derived.stopped, shown.stopped);
        if running.rules.shows_running_limits {
            self.compare(place, "running applications", derived.max_running, shown.max_running);
        }
        if !shown.is_leaf {
            return;
        }
        if !is_created {
            self.compare(place, "applications", derived.max_apps, shown.max_apps);
        }
        self.compare(place, "user limit factor", derived.user_limit_factor, shown.user_limit_factor);
        self.compare(place, "user limit percent", derived.user_limit_percent, shown.user_limit_percent);
        for (partition, share) in shown.shares.iter().filter(|(_, share)| share.am_fraction.is_some()) {
            self.compare(place, "AM percent", derived.share(partition).am_fraction, share.am_fraction);
        }
    }
}

fn check(release: &str) {
    let path = format!("{}/../../tests/recordings/{release}.jsonl.xz", env!("CARGO_MANIFEST_DIR"));
    let lines = BufReader::new(liblzma::read::XzDecoder::new(File::open(path).unwrap())).lines();
    let mut comparison = Comparison::default();
    for line in lines {
        let recording: Recording = serde_json::from_str(&line.unwrap()).unwrap();
        let snapshot = fetch_snapshot(&recording, &[]).unwrap();
        let running = &snapshot.cluster;
        let Some(file) = scheduler_of(running.scheduler).config_file() else { continue };
        let derived = resolve_from_file(&recording, running, &snapshot.release, file);
        comparison.compare_clusters(&recording.name, &derived, running);
        if running.scheduler == SchedulerKind::Capacity {
            comparison.compare_am_limits(&recording.name, &derived, running);
            // The settings that the REST API shows must give the same limits as the file.
            comparison.compare(&recording.name, "corrections", running.corrections.len(), 0);
        }
    }
    let Comparison { clusters, values, differences } = comparison;
    assert!(clusters >= 100, "only {clusters} clusters were compared");
    assert!(differences.is_empty(), "of {values} values in {clusters} clusters:\n{}", differences.join("\n"));
}

#[test]
fn hadoop_2_7() {
    check("2.7.3");
}

#[test]
fn hadoop_2_10() {
    check("2.10.2");
}

#[test]
fn hadoop_3_1() {
    check("3.1.4");
}

#[test]
fn hadoop_3_2() {
    check("3.2.4");
}

#[test]
fn hadoop_3_3() {
    check("3.3.6");
}

#[test]
fn hadoop_3_4() {
    check("3.4.2");
}

#[test]
fn hadoop_3_5() {
    check("3.5.0");
}
