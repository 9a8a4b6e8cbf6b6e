//! `nodes.stranded`: nodes have free memory that cannot be used, because they have no free vcore.

use yarn_model::{Calculator, Cluster, MEMORY, Resources, VCORES};

use crate::interface::LimitDefinition;
use crate::limit::LimitId;

impl LimitId {
    pub const NODES_STRANDED: Self = Self("nodes.stranded");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::NODES_STRANDED,
    meaning: "Nodes have free memory but no free vcore, so that memory cannot be used.",
    user_can: "Ask for fewer vcores for each container.",
    admin_can: "Raise yarn.nodemanager.resource.cpu-vcores, if the processors are in fact idle.",
    ..LimitDefinition::DEFAULT
};

/// Returns whether a node with these `free` resources has the memory for the smallest container, but not the vcores.
pub fn is_stranded(cluster: &Cluster, free: Resources) -> bool {
    let minimum = cluster.settings.minimum.likely;
    cluster.calculator() == Calculator::Dominant && free[VCORES] < minimum[VCORES] && free[MEMORY] >= minimum[MEMORY]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{GIB, TestCluster, gib};

    #[test]
    fn memory_is_stranded_only_if_the_scheduler_counts_vcores() {
        let no_vcores = Resources::new(4 * GIB, 0);
        assert!(is_stranded(&TestCluster::fair().cluster, no_vcores));
        assert!(!is_stranded(&TestCluster::fair().cluster, gib(4)));
        assert!(!is_stranded(&TestCluster::fifo().cluster, no_vcores));
    }
}
