//! The report of `yarn-collect list`: the kinds of bundle, and the options that collect more.

use serde::Serialize;
use yarn_output::report::{Report, SCHEMA};
use yarn_output::screen::{Screen, Tone};

#[derive(Serialize)]
pub struct KindsReport {
    schema: u32,
    kinds: &'static [Entry],
    options: &'static [Entry],
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    usage: &'static str,
    /// What it collects.
    takes: &'static str,
    /// The permissions that it needs.
    rights: &'static str,
}

const KINDS: [Entry; 3] = [
    Entry {
        name: "app",
        usage: "app ID",
        takes: "The application, its attempts and its containers' logs; the daemons' logs for its lifetime; three \
                thread dumps of its NodeManagers; the memory use of its job's recent runs; the cluster's state and \
                list of applications.",
        rights: "Permission to view the application. The daemons' logs need an admin if \
                 hadoop.security.authorization is on.",
    },
    Entry {
        name: "scheduler",
        usage: "scheduler",
        takes: "The cluster's state; the scheduler's configuration where it can be read; three thread dumps of the \
                ResourceManager, and the last 15 minutes of its log.",
        rights: "No permissions, except that the log needs an admin if hadoop.security.authorization is on.",
    },
    Entry {
        name: "cluster",
        usage: "cluster",
        takes: "Only the cluster's state: queues, nodes, labels, metrics, waiting and running applications, and \
                the configuration.",
        rights: "No permissions.",
    },
];

const OPTIONS: [Entry; 3] = [
    Entry {
        name: "--activities",
        usage: "app ID --activities, scheduler --activities",
        takes: "The Capacity Scheduler's own record of why it skipped applications. This turns the recording on for \
                a few seconds.",
        rights: "No permissions.",
    },
    Entry {
        name: "--debug-log",
        usage: "app ID --debug-log 2m, scheduler --debug-log 2m",
        takes: "The scheduler's DEBUG log for that long. This raises the log level, and then restores it.",
        rights: "An admin.",
    },
    Entry {
        name: "--thread-dumps",
        usage: "app ID --thread-dumps",
        takes: "Three thread dumps of each running JVM container. This sends a signal that can kill other processes, \
                so it asks first.",
        rights: "The application's owner, or a user listed in yarn.admin.acl.",
    },
];

impl Default for KindsReport {
    fn default() -> Self {
        Self { schema: SCHEMA, kinds: &KINDS, options: &OPTIONS }
    }
}

impl Report for KindsReport {
    fn draw(&self, screen: &mut Screen) {
        for entry in self.kinds.iter().chain(self.options) {
            screen.blank();
            screen.paragraph(Tone::Strong, entry.usage);
            screen.labelled("  Collects", Tone::Dim, entry.takes);
            screen.labelled("  Requires", Tone::Dim, entry.rights);
        }
    }

    fn tsv(&self) -> Vec<Vec<String>> {
        let mut rows = vec![["name", "usage", "takes", "rights"]];
        for entry in self.kinds.iter().chain(self.options) {
            rows.push([entry.name, entry.usage, entry.takes, entry.rights]);
        }
        rows.into_iter().map(|row| row.map(String::from).to_vec()).collect()
    }
}
