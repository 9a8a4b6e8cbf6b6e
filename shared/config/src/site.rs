//! The ResourceManager's own settings, from `/conf` or from `yarn-site.xml`.

use yarn_model::{
    Configuration, DEFAULT_MAX_ALLOCATION_MB, DEFAULT_MAX_ALLOCATION_VCORES, Estimate, MEMORY, ResourceTypes,
    Resources, Setting, SettingSource, VCORES,
};

use super::acl;
use super::properties::Properties;

/// Properties, and where they were read.
#[derive(Clone, Debug)]
pub struct SourcedProperties {
    pub properties: Properties,
    pub source: SettingSource,
    /// Whether a property that is missing here is known not to be set.
    pub is_complete: bool,
}

impl SourcedProperties {
    /// Wraps a value that was read from these properties, or was not found in them.
    pub fn setting<T>(&self, value: Option<T>) -> Setting<T> {
        match value {
            Some(value) => Setting::Set(value, self.source),
            None if self.is_complete => Setting::Default,
            None => Setting::Unknown,
        }
    }

    pub fn parsed<T: std::str::FromStr>(&self, name: &str) -> Setting<T> {
        self.setting(self.properties.parsed(name))
    }

    pub fn flag(&self, name: &str) -> Setting<bool> {
        self.setting(self.properties.flag(name))
    }

    /// Returns the properties whose names start with `prefix`, without that prefix.
    pub fn below(&self, prefix: &str) -> Self {
        Self { properties: self.properties.below(prefix), source: self.source, is_complete: self.is_complete }
    }
}

/// What a running cluster shows of its minimum, maximum and increment allocation, apart from `/conf`.
#[derive(Default)]
pub struct AllocationEvidence {
    pub reported_minimum: Option<Resources>,
    pub reported_maximum: Option<Resources>,
    /// Amounts of memory that the scheduler has rounded to the minimum or increment allocation.
    pub rounded_memory: Vec<i64>,
    pub largest_node: Resources,
}

/// Sets the settings that all schedulers take from `yarn-site.xml`.
pub fn merge_into(configuration: &mut Configuration, site: &SourcedProperties, evidence: &AllocationEvidence) {
    merge_allocations(configuration, site, evidence);
    let properties = &site.properties;
    let settings = &mut configuration.settings;

    settings.acls_enabled = site.flag("yarn.acl.enable");
    let authorizer = properties.get("yarn.authorization-provider");
    settings.has_external_authorizer =
        site.setting(authorizer.map(|class| !class.ends_with(".ConfiguredYarnAuthorizer")));
    let group_mapping = properties.get("hadoop.security.group.mapping");
    settings.has_own_groups = site.setting(group_mapping.map(|class| !class.contains("Unix")));

    settings.max_app_priority = site.parsed("yarn.cluster.max-application-priority");

    settings.labels_enabled = site.flag("yarn.node-labels.enabled");
    if !settings.labels_enabled.is_on() && !configuration.labels.is_empty() {
        settings.labels_enabled = Setting::inferred(true);
    }
    // EMR has its own property for the AM's label, also on older releases.
    let mut am_label = properties.get("yarn.node-labels.am.default-node-label-expression");
    settings.ams_borrow = Setting::Default;
    if configuration.rules.has_default_am_label {
        am_label = properties.get("yarn.resourcemanager.node-labels.am.default-node-label-expression").or(am_label);
        settings.ams_borrow = site.flag("yarn.resourcemanager.node-labels.am.allow-non-exclusive-allocation");
    }
    settings.am_label = site.setting(am_label.map(str::to_owned));
}

/// Returns a user's groups if the static mapping lists the user. Its form is `alice=a,b;bob=`.
pub fn static_groups(site: &SourcedProperties, user: &str) -> Option<Vec<String>> {
    let mappings = site.properties.get("hadoop.user.group.static.mapping.overrides")?;
    let mut pairs = mappings.split(';').filter_map(|mapping| mapping.split_once('='));
    let (_, groups) = pairs.find(|(name, _)| name.trim() == user)?;
    Some(acl::names(groups).collect())
}

fn merge_allocations(configuration: &mut Configuration, site: &SourcedProperties, evidence: &AllocationEvidence) {
    let types = &configuration.types;
    let settings = &mut configuration.settings;
    let reported = |amount: Resources| Setting::Set(Estimate::exact(amount), SettingSource::Rest);

    let default_step = Resources::new(1024, 1);
    let possible_steps = possible_steps(&evidence.rounded_memory);
    // `resource-types.xml` may also set the minimum, and `/conf` does not show that file.
    settings.minimum_allocation = match evidence.reported_minimum {
        Some(minimum) => reported(minimum),
        None => allocation(site, types, "minimum", default_step, possible_steps),
    };
    settings.increment_allocation = allocation(site, types, "increment", default_step, possible_steps);

    let default_maximum =
        Resources::UNLIMITED.with(MEMORY, DEFAULT_MAX_ALLOCATION_MB).with(VCORES, DEFAULT_MAX_ALLOCATION_VCORES);
    let possible_maximums = Estimate {
        worst: default_maximum,
        likely: evidence
            .largest_node
            .each_max(Resources::new(DEFAULT_MAX_ALLOCATION_MB, DEFAULT_MAX_ALLOCATION_VCORES)),
        best: Resources::UNLIMITED,
    };
    settings.maximum_allocation = match evidence.reported_maximum {
        Some(maximum) if !site.is_complete => reported(maximum),
        _ => allocation(site, types, "maximum", default_maximum, possible_maximums),
    };
}

/// Returns the minimum, maximum or increment allocation, as `which` says. A resource that no property sets has the
/// `default`, or one of the `possible` values if the properties are incomplete.
fn allocation(
    site: &SourcedProperties,
    types: &ResourceTypes,
    which: &str,
    default: Resources,
    possible: Estimate<Resources>,
) -> Setting<Estimate<Resources>> {
    let mut amount = if site.is_complete { Estimate::exact(default) } else { possible };
    for resource in 0..types.count() {
        let Some(value) = configured_allocation(&site.properties, types, which, resource) else { continue };
        for case in [&mut amount.worst, &mut amount.likely, &mut amount.best] {
            *case = case.with(resource, value.max(0));
        }
    }
    if site.is_complete { Setting::Set(amount, site.source) } else { Setting::inferred(amount) }
}

fn configured_allocation(properties: &Properties, types: &ResourceTypes, which: &str, resource: usize) -> Option<i64> {
    let name = if resource == MEMORY { "memory-mb" } else { &types.names()[resource] };
    let by_type = properties.get(&format!("yarn.resource-types.{name}.{which}-allocation"));
    if let Some(value) = by_type.and_then(|text| value_with_unit(text, resource)) {
        return Some(value);
    }
    match resource {
        MEMORY => properties.parsed(&format!("yarn.scheduler.{which}-allocation-mb")),
        VCORES => properties.parsed(&format!("yarn.scheduler.{which}-allocation-vcores")),
        _ => None,
    }
}

/// Parses a number with an optional unit. The unit matters for memory only.
fn value_with_unit(text: &str, resource: usize) -> Option<i64> {
    let unit_start = text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len());
    let (number, unit) = text.split_at(unit_start);
    let multiplier = if resource == MEMORY && unit.trim() == "Gi" { 1024 } else { 1 };
    number.parse::<i64>().ok()?.checked_mul(multiplier)
}

/// Estimates a rounding step that no setting shows. The step divides every amount that was rounded to it.
fn possible_steps(rounded_memory: &[i64]) -> Estimate<Resources> {
    let common_divisor = rounded_memory.iter().fold(0, |divisor, &memory| gcd(divisor, memory.max(0)));
    let step = |largest| Resources::new(gcd(common_divisor, largest), 1);
    Estimate { worst: step(4096), likely: step(1024), best: step(1) }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
