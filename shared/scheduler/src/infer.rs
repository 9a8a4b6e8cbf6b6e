//! Infers the settings that a ResourceManager does not show from what it does show.

use yarn_model::{Calculator, Case, Cluster, Configuration, Node};

use super::assumptions::Assumptions;
use super::interface::Scenario;
use super::registry::{rules_of, scheduler_of};
use super::resolve::resolve_with_knowledge;

/// Resolves the cluster again with the inferred settings. `flag` is the calculator that the user has named, which
/// overrides the evidence.
pub fn infer(cluster: &mut Cluster, nodes: &[Node], flag: Option<Calculator>) {
    let rules = rules_of(cluster.scheduler);
    let mut configuration = Configuration::clone(&cluster.configuration);
    rules.infer_from_limits(cluster, nodes, flag, &mut configuration);
    *cluster = resolve_with_knowledge(cluster, configuration.clone());

    let assumptions = Assumptions::all(cluster.calculator(), Case::Likely);
    let scenario = Scenario::new(scheduler_of(cluster.scheduler), cluster, assumptions);
    rules.infer_from_applications(&scenario, &mut configuration);
    *cluster = resolve_with_knowledge(cluster, configuration);
}
