//! `request.unknown-resource`: the request names a resource type that the cluster does not have.

use yarn_model::format::either;
use yarn_model::{Cluster, Resources, VCORES};

use super::common::Message;
use crate::interface::LimitDefinition;
use crate::job::Job;
use crate::limit::{Limit, LimitId};

impl LimitId {
    pub const REQUEST_UNKNOWN_RESOURCE: Self = Self("request.unknown-resource");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::REQUEST_UNKNOWN_RESOURCE,
    title: |_, _| "resource name".to_owned(),
    meaning: "The cluster has no resource type of that name.",
    user_can: "Check the name. GPUs are called yarn.io/gpu.",
    admin_can: "Declare the resource type in yarn.resource-types.",
    ..LimitDefinition::DEFAULT
};

/// Returns the size that the job asks for each worker, or rejects a resource type that the cluster does not have.
pub fn worker_size(cluster: &Cluster, job: &Job) -> Result<Resources, Limit> {
    let mut size = Resources::new(job.memory_mb, job.vcores);
    for (name, value) in &job.others {
        let resource = cluster.types.position(name).ok_or_else(|| reject(cluster, name))?;
        size = size.with(resource, *value);
    }
    Ok(size)
}

fn reject(cluster: &Cluster, name: &str) -> Limit {
    let custom_types = &cluster.types.names()[VCORES + 1..];
    let advice = if custom_types.is_empty() {
        "it has only memory and vcores".to_owned()
    } else {
        format!("did you mean {}?", either(custom_types))
    };
    Limit::new(DEFINITION.id, Message(format!("the cluster has no resource '{name}'; {advice}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, job};

    #[test]
    fn the_custom_resource_types_are_suggested() {
        let mut test = TestCluster::capacity();
        test.cluster.types.register("yarn.io/gpu");
        let mut job = job(1);
        job.others = vec![("gpu".into(), 1)];
        let limit = test.limit(&job, DEFINITION.id);
        assert_eq!(test.explain(&limit), "the cluster has no resource 'gpu'; did you mean yarn.io/gpu?");
    }
}
