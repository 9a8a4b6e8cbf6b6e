//! The settings of a queue that the Capacity Scheduler would create on first use.

use yarn_model::{
    Capacity, Cluster, DEFAULT_MAX_ALLOCATION_MB, DEFAULT_MAX_ALLOCATION_VCORES, MEMORY, NO_LABEL, QueueId,
    QueueSettings, Resources, Setting,
};

use super::queue_am_limit::DEFAULT_AM_PERCENT;
use crate::configuration_rules::NewQueue;

pub fn new_queue(cluster: &Cluster, creator: QueueId, parent: QueueId, is_leaf: bool) -> NewQueue {
    let creation = cluster.configuration.queues[creator].auto_creation.as_ref();
    // A template applies one level down. The REST API does not show the templates for deeper levels.
    let mut template = None;
    if parent == creator && is_leaf {
        template = creation.and_then(|creation| creation.template.as_ref());
    }
    let mut settings = template.cloned().unwrap_or_default();
    // Releases differ in how they limit the number of applications in a created queue.
    let accepts_none = accepts_no_application(cluster, &settings);
    settings.max_apps = if accepts_none { Setting::inferred(Some(0)) } else { Setting::Unknown };
    if creation.is_some_and(|creation| creation.managed) {
        set_managed_capacities(&mut settings, cluster, parent);
        if has_default_maximum(cluster, parent) {
            let maximum = Resources::new(DEFAULT_MAX_ALLOCATION_MB, DEFAULT_MAX_ALLOCATION_VCORES);
            let of_template = settings.max_allocation.get().unwrap_or(maximum);
            settings.max_allocation = Setting::inferred(of_template.each_min(maximum));
        }
        if !cluster.rules.managed_leaves_use_defaults {
            default_to(&mut settings.partition_mut(NO_LABEL).am_fraction, DEFAULT_AM_PERCENT);
            default_to(&mut settings.max_running, None);
        }
    } else {
        set_dynamic_defaults(&mut settings, cluster, parent);
    }
    NewQueue { settings, settings_known: template.is_some() }
}

/// A vendor's build may have the later behavior, so there only an existing leaf shows it.
fn has_default_maximum(cluster: &Cluster, parent: QueueId) -> bool {
    let mut maximums = cluster.queues[parent].children.iter().filter_map(|&child| cluster.queues[child].max_allocation);
    cluster.rules.managed_leaves_have_default_maximum
        && (!cluster.rules.is_vendor_build || maximums.any(|maximum| maximum[MEMORY] == DEFAULT_MAX_ALLOCATION_MB))
}

/// An older release takes an amount in a template for 0%, and gives the leaf that part of `maximum-applications`.
fn accepts_no_application(cluster: &Cluster, template: &QueueSettings) -> bool {
    !cluster.rules.has_absolute_templates
        && matches!(template.partition(NO_LABEL).capacity.value(), Some(Capacity::Absolute(_)))
        && template.max_apps.or(&cluster.configuration.queue_defaults.max_apps).value().is_none()
}

/// The leaf of a managed parent starts without a guarantee if its siblings have used up the parent's.
fn set_managed_capacities(settings: &mut QueueSettings, cluster: &Cluster, parent: QueueId) {
    let parent = &cluster.queues[parent];
    for (partition, share) in &parent.shares {
        let capacity = &mut settings.partition_mut(partition).capacity;
        let (wanted, zero) = match capacity.value() {
            Some(Capacity::Absolute(amount)) => {
                let of_parent = share.guarantee.unwrap_or_default()[MEMORY].max(1);
                (amount[MEMORY] as f32 / of_parent as f32, Capacity::Absolute(Resources::NONE))
            }
            Some(Capacity::Percent(percent)) => (*percent as f32 / 100.0, Capacity::Percent(0.0)),
            Some(Capacity::Weight(_) | Capacity::Vector(_)) | None => continue,
        };
        let siblings = parent.children.iter().map(|&child| cluster.queues[child].share(partition));
        let taken: f32 = siblings.map(|sibling| sibling.guarantee_fraction).sum();
        if taken + wanted * share.guarantee_fraction > share.guarantee_fraction + 1e-4 {
            *capacity = Setting::inferred(zero);
        }
    }
}

/// Unless the template says otherwise, a dynamic queue has the weight 1, and neither a user limit nor an AM limit.
fn set_dynamic_defaults(settings: &mut QueueSettings, cluster: &Cluster, parent: QueueId) {
    for partition in cluster.queues[parent].shares.keys() {
        default_to(&mut settings.partition_mut(partition).capacity, Capacity::Weight(1.0));
    }
    default_to(&mut settings.partition_mut(NO_LABEL).am_fraction, 1.0);
    default_to(&mut settings.user_limit_factor, -1.0);
}

fn default_to<T>(setting: &mut Setting<T>, value: T) {
    if setting.value().is_none() {
        *setting = Setting::inferred(value);
    }
}
