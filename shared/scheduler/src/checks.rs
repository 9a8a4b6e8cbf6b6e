//! Runs the rules of the shared limits and of the scheduler's own limits, one step of scheduling at a time.

use std::rc::Rc;

use yarn_model::{Caller, Case, NO_LABEL, NodeGroup, Origin, QueueId, Resources};

use super::assumptions::Unknown;
use super::cache::NodeSpaceKey;
use super::container_request::ContainerRequest;
use super::hidden_running_limit::hidden_running_limit;
use super::interface::{LimitDefinition, Rule, Scenario};
use super::limit::{Limit, LimitId};
use super::limits::SHARED_LIMITS;
use super::limits::common::Hidden;
use super::node_space::{NodeSpace, NodeTotals};
use super::packing::Packing;

impl Scenario<'_> {
    fn definitions(&self) -> impl Iterator<Item = &'static LimitDefinition> {
        SHARED_LIMITS.iter().chain(self.scheduler.limits())
    }

    /// Checks that the user may submit to the leaf queue.
    pub fn authorize(&self, leaf: QueueId, owner: &Caller) -> Result<(), Limit> {
        for definition in self.definitions() {
            if let Rule::Authorization(check) = definition.rule {
                check(self, leaf, owner)?;
            }
        }
        Ok(())
    }

    /// Checks that the leaf queue accepts one more application.
    pub fn admit(&self, leaf: QueueId, owner: &Caller) -> Result<(), Limit> {
        for definition in self.definitions() {
            if let Rule::Admission(check) = definition.rule {
                check(self, leaf, owner)?;
            }
        }
        Ok(())
    }

    /// Checks the size and then the node label of a request.
    pub fn validate_request(&self, leaf: QueueId, size: Resources, label: &str) -> Result<(), Limit> {
        for definition in self.definitions() {
            if let Rule::RequestSize(check) = definition.rule {
                check(self, leaf, size)?;
            }
        }
        for definition in self.definitions() {
            if let Rule::RequestLabel(check) = definition.rule {
                check(self, leaf, label)?;
            }
        }
        Ok(())
    }

    /// Returns the running-app limits whose values are known.
    pub fn known_running_limits(&self, am: &ContainerRequest) -> Vec<Limit> {
        let mut limits = Vec::new();
        for definition in self.definitions() {
            if let Rule::RunningApps(add_limits) = definition.rule {
                add_limits(self, am, &mut limits);
            }
        }
        limits
    }

    /// Returns the known running-app limits and, if none of them blocks, a hidden one that is assumed to.
    pub fn running_limits(&self, am: &ContainerRequest) -> Vec<Limit> {
        let mut limits = self.known_running_limits(am);
        if !limits.iter().any(Limit::blocks) {
            limits.extend(hidden_running_limit(self, am));
        }
        limits
    }

    /// Returns the limits on the resources of ApplicationMasters.
    pub fn am_limits(&self, am: &ContainerRequest) -> Vec<Limit> {
        let mut limits = Vec::new();
        if self.hides_shares_of(am.partition) {
            return limits;
        }
        for definition in self.definitions() {
            if let Rule::AmResources(add_limits) = definition.rule {
                add_limits(self, am, &mut limits);
            }
        }
        limits
    }

    /// Returns every limit on the request's containers. `allowed_nodes` restricts it to some nodes of the partition.
    pub fn container_limits(&self, request: &ContainerRequest, allowed_nodes: Option<&[NodeGroup]>) -> Vec<Limit> {
        let (space, node_limit) = &*self.node_space(request, allowed_nodes);
        // In a partition without nodes every queue's limit is zero too, and explains nothing.
        let has_nodes = !self.total(request.partition).is_none();
        let mut limits = if has_nodes { self.queue_limits(request, space) } else { Vec::new() };
        limits.extend(node_limit.clone());
        limits
    }

    /// Returns the limits of the user and the queues on the request's containers.
    pub fn queue_limits(&self, request: &ContainerRequest, space: &NodeSpace) -> Vec<Limit> {
        let queue = &self.cluster.queues[request.queue];
        let hidden_maximum = |unknown| {
            Limit::new(LimitId::QUEUE_MAX_CAPACITY, Hidden)
                .in_queue(&queue.path)
                .in_partition(request.partition)
                .passing_if(self.assumptions.case(unknown) != Case::Worst)
        };
        if self.hides_shares_of(request.partition) {
            return vec![hidden_maximum(Unknown::LabelShare)];
        }
        let mut limits = Vec::new();
        for definition in self.definitions() {
            if let Rule::Containers(add_limits) = definition.rule {
                add_limits(self, request, space, &mut limits);
            }
        }
        if queue.origin == (Origin::Planned { settings_known: false }) {
            // The hidden template may have any `user-limit-factor`.
            if self.assumptions.case(Unknown::NewQueue) == Case::Best {
                limits.retain(|limit| limit.id != LimitId::USER_LIMIT);
            }
            limits.push(hidden_maximum(Unknown::NewQueue));
        }
        limits
    }

    /// Returns how many of the request's containers fit on the nodes, and the same number as a limit.
    pub fn node_space(
        &self,
        request: &ContainerRequest,
        allowed_nodes: Option<&[NodeGroup]>,
    ) -> Rc<(NodeSpace, Option<Limit>)> {
        let pack = || {
            let mut packing = Packing::on_nodes(self, request.partition, request.size, allowed_nodes);
            if !request.new_am.is_none() {
                packing.place_am(request.new_am);
            }
            (packing.space(), self.node_limit(packing.totals(), request.partition))
        };
        if allowed_nodes.is_some() {
            return Rc::new(pack());
        }
        let key = NodeSpaceKey {
            partition: request.partition.to_owned(),
            size: request.size,
            am: request.new_am,
            minimum_allocation: self.calculator.minimum_allocation,
            reservations: self.cluster.reservations.clone(),
            calculator: self.calculator.kind,
            reserved_nodes: self.assumptions.case(Unknown::ReservedNodes),
            am_node: self.assumptions.case(Unknown::AmNode),
        };
        self.cache.node_space.get_or_compute(key, pack)
    }

    /// Returns the first node limit whose rule matches. The last one, `nodes.full`, always does.
    fn node_limit(&self, totals: NodeTotals, partition: &str) -> Option<Limit> {
        let applies = |definition: &&LimitDefinition| matches!(definition.rule, Rule::Nodes(rule) if rule(&totals));
        let id = self.definitions().find(applies)?.id;
        let containers = totals.containers;
        Some(Limit::new(id, totals).in_partition(partition).allowing(containers))
    }

    /// Returns whether the ResourceManager hides the queues' shares of this partition, as 2.7 does for node labels.
    fn hides_shares_of(&self, partition: &str) -> bool {
        partition != NO_LABEL && !self.cluster.rules.shows_partitions
    }
}
