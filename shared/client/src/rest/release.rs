//! `/info`, and what the Hadoop version implies. This is the only place that compares release numbers.

use serde::Deserialize;
use yarn_error::{Error, Result};
use yarn_model::{FileRules, ReleaseRules};

use super::reply::unreadable;
use crate::{Request, Source, WEB_UI_HELP};

/// A major and a minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32, pub u32);

const TESTED: [Release; 7] =
    [Release(2, 7), Release(2, 10), Release(3, 1), Release(3, 2), Release(3, 3), Release(3, 4), Release(3, 5)];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    cluster_info: Info,
}

#[derive(Deserialize)]
pub struct Info {
    pub id: u64,
    #[serde(rename = "resourceManagerVersion")]
    pub version: String,
}

/// Reads `/info`. Success also proves that the source is a ResourceManager.
pub fn read(source: &dyn Source) -> Result<Info> {
    let body = source.fetch(&Request::Info)?;
    serde_json::from_slice::<Reply>(&body).map(|reply| reply.cluster_info).map_err(|cause| {
        let sign_in = "if it is a sign-in page, set YARN_GATEWAY_TOKEN or use the gateway's address for programs; \
                       otherwise give the address of the ResourceManager's web UI";
        let (found, help) = match body.trim_ascii_start().first() {
            Some(b'<') => ("a web page", sign_in),
            Some(b'{' | b'[') if !cause.is_data() => return unreadable(source, &Request::Info, &body, &cause),
            Some(b'{' | b'[') => ("other JSON", WEB_UI_HELP),
            Some(_) => ("plain text", WEB_UI_HELP),
            None => ("nothing", WEB_UI_HELP),
        };
        Error::new(format!("{} is not a ResourceManager", source.origin()))
            .tried([format!("{}: answered with {found}", source.describe(&Request::Info))])
            .help(help)
    })
}

impl Release {
    /// Vendors append to the Apache number, as in `3.1.1.7.1.9.0-387`. An unreadable version counts as newest.
    pub fn parse(version: &str) -> Self {
        let mut numbers = version.split(|c: char| !c.is_ascii_digit()).map(str::parse);
        match (numbers.next(), numbers.next()) {
            (Some(Ok(major)), Some(Ok(minor))) => Self(major, minor),
            _ => Self(u32::MAX, 0),
        }
    }

    /// Returns false for a vendor's build, which has more than three numbers and may schedule like any later release.
    pub fn is_tested(version: &str) -> bool {
        TESTED.contains(&Self::parse(version)) && !is_vendor_build(version)
    }

    /// Returns the rules that follow from the version. The replies and the scheduler's file may correct them.
    pub fn rules_of(version: &str) -> ReleaseRules {
        let mut rules = Self::parse(version).apache_rules();
        if is_vendor_build(version) {
            rules.is_vendor_build = true;
            // A limit that the build may have is safer to assume than its absence.
            rules.limits_running_apps |= Self::parse(version) >= Self(3, 0);
        }
        rules
    }

    fn file_rules(self) -> FileRules {
        FileRules {
            has_app_ordering: self >= Self(2, 8),
            has_queue_ordering: self >= Self(2, 9),
            has_lifetimes: self >= Self(2, 9),
            sums_only_existing_labels: self < Self(2, 8),
            tracks_graceful_decommissioning: self >= Self(2, 9),
            has_workflow_priorities: self >= Self(2, 10),
            has_multi_node_policies: self >= Self(3, 2),
            removes_queues: self >= Self(2, 9),
            stops_and_removes_at_once: self >= Self(3, 1),
            stops_and_splits_at_once: self >= Self(3, 2),
            fair_refuses_marked_parent: self < Self(2, 8),
            fair_has_percentages: self >= Self(2, 9),
            fair_checks_policies: self >= Self(2, 9),
            fair_has_named_resources: self >= Self(3, 2),
            fair_refuses_parent_am_share: self >= Self(3, 2),
            fair_parses_amounts_strictly: self >= Self(3, 3),
            fair_has_parent_rules: self >= Self(3, 3),
            fair_refuses_doctype: self >= Self(3, 3),
        }
    }

    fn apache_rules(self) -> ReleaseRules {
        ReleaseRules {
            is_vendor_build: false,
            file: self.file_rules(),
            activates_during_refresh: self < Self(3, 4),
            counts_lost_single_attempt: self >= Self(2, 10),
            fair_has_child_maximum: self >= Self(2, 8),
            reservation_stalls_many_nodes: self >= Self(3, 1) && self < Self(3, 4),
            shows_partitions: self >= Self(2, 8),
            user_limit_by_usage: self >= Self(2, 8),
            has_user_weights: self >= Self(2, 8),
            uncaps_empty_guarantee: self >= Self(3, 4),
            am_limit_per_resource: self >= Self(3, 3),
            queue_limit_per_resource: self >= Self(2, 8),
            exact_leaf_maximum: self >= Self(3, 4),
            blocks_per_resource: self >= Self(3, 4),
            trades_on_labels: self == Self(2, 10) || self >= Self(3, 3),
            takes_full_paths: self >= Self(3, 3),
            limits_running_apps: self >= Self(3, 3),
            shows_running_limits: self >= Self(3, 4),
            maps_named_leaf: self < Self(3, 4),
            managed_leaves_uncounted: self >= Self(3, 4),
            fair_tests_ahead: self >= Self(2, 8),
            leaks_am_share: self < Self(2, 8),
            refreshes_max_allocation: self >= Self(3, 3),
            fair_refuses_zero_maximum: self >= Self(3, 2),
            acls_have_a_switch: self >= Self(2, 8),
            keeps_effective_resources: self >= Self(3, 1),
            has_capacity_vectors: self >= Self(3, 4),
            max_apps_from_any_partition: self >= Self(3, 4),
            inherits_stopped_state: self >= Self(2, 9),
            managed_leaves_use_defaults: self >= Self(3, 4),
            managed_leaves_have_default_maximum: self < Self(3, 3),
            has_absolute_templates: self >= Self(3, 4),
            has_global_user_limits: self >= Self(3, 4),
            has_mapping_rules: self >= Self(3, 4),
            drops_failed_mappings: self == Self(3, 3),
            has_default_am_label: self >= Self(3, 4),
            enforces_queue_max_allocation: self >= Self(2, 8),
            inherits_max_allocation: self >= Self(3, 3),
            fair_has_max_allocation: self >= Self(3, 2),
            fair_omits_default_queue: self >= Self(3, 4),
        }
    }
}

fn is_vendor_build(version: &str) -> bool {
    version.split(['.', '-']).count() != 3
}
