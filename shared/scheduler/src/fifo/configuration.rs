//! The FIFO Scheduler's configuration, which has no queue settings.

use std::collections::BTreeMap;

use yarn_model::{Calculator, CalculatorSource, Cluster, Configuration, Resources};

use crate::configuration_rules::ConfigurationRules;

pub struct FifoRules;

impl ConfigurationRules for FifoRules {
    fn derive(&self, _configuration: &Configuration, _totals: &BTreeMap<String, Resources>, cluster: &mut Cluster) {
        cluster.rules.limits_running_apps = false;
        cluster.settings.calculator = Some((Calculator::Memory, CalculatorSource::Fixed));
    }
}
