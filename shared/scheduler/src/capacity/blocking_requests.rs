//! Selects the pending requests that may block a request. Ignoring the others keeps a busy cluster fast.

use std::rc::Rc;

use yarn_model::{CollectMap, Order, QueueId, Resources, UNLIMITED, is_same_partition};

use super::queue_tree::{OtherRequest, used_capacity};
use crate::cache::{LeafRequests, RequestId, RequestIndex, RequestIndexKey};
use crate::container_request::{ContainerRequest, MAX_MODELLED_REQUESTS};
use crate::interface::Scenario;

/// Returns the requests that may run out of headroom once `request` has added `added`, sorted by queue.
pub fn blocking_requests<'a>(
    scenario: &Scenario<'a>,
    request: &ContainerRequest,
    added: Resources,
) -> Vec<OtherRequest<'a>> {
    let calculator = &scenario.calculator;
    let apps = &scenario.cluster.apps;
    let key = RequestIndexKey {
        partition: request.partition.to_owned(),
        minimum_allocation: calculator.minimum_allocation,
        calculator: calculator.kind,
    };
    let index = &*scenario.cache.request_index.get_or_compute(key, || index_requests(scenario, request.partition));
    if index.requests.is_empty() {
        return Vec::new();
    }

    let headrooms = Headrooms::new(scenario, index, request, added);
    let exceeds_headroom = |queue: QueueId, size: &Resources, margin: &Resources| {
        calculator.resources().any(|resource| size[resource] + margin[resource] > headrooms.of(queue, resource))
    };
    let size_of = |id: RequestId| &apps[id.app].asks[id.ask].size;
    let blocked_in = |leaf: &LeafRequests, margin: Resources| {
        let queue = leaf.queue;
        let any_is_blocked = exceeds_headroom(queue, &leaf.largest, &margin);
        let candidates = if any_is_blocked { &index.requests[leaf.range.clone()] } else { &[] };
        let of_other_apps = candidates.iter().copied().filter(|id| Some(id.app) != request.app);
        of_other_apps.filter(move |&id| exceeds_headroom(queue, size_of(id), &margin))
    };

    // In the oldest releases a request blocks only its own leaf.
    let near_maximum = headrooms.leaves_near_maximum();
    let others = if scenario.cluster.rules.queue_limit_per_resource { &near_maximum[..] } else { &[] };
    let own = index.positions.get(&request.queue);
    let leaves =
        || own.into_iter().chain(others.iter().filter(|&other| Some(other) != own)).map(|&at| &index.leaves[at]);

    // A blocked request withholds less than its own size, and that can block further requests.
    let mut largest_blocked = None::<Resources>;
    for leaf in leaves() {
        if largest_blocked.is_none_or(|largest| !calculator.fits(leaf.largest, largest)) {
            let sizes = blocked_in(leaf, Resources::NONE).map(|id| *size_of(id));
            largest_blocked = sizes.chain(largest_blocked).reduce(Resources::each_max);
        }
        if largest_blocked.is_some_and(|largest| calculator.fits(index.largest, largest)) {
            break;
        }
    }
    let Some(margin) = largest_blocked else { return Vec::new() };

    let mut blocked: Vec<_> =
        leaves().flat_map(|leaf| blocked_in(leaf, margin)).take(MAX_MODELLED_REQUESTS + 1).collect();
    if blocked.len() > MAX_MODELLED_REQUESTS {
        // Take a sample: the first request of each of the leaves that are served first.
        blocked = leaves().filter_map(|leaf| blocked_in(leaf, margin).next()).take(MAX_MODELLED_REQUESTS / 2).collect();
    }
    blocked.order_by_key(|id| apps[id.app].queue);
    let other_request = |id: RequestId| {
        let app = &apps[id.app];
        OtherRequest { request: ContainerRequest::of(id.app, app, &app.asks[id.ask]), app }
    };
    blocked.into_iter().map(other_request).collect()
}

fn index_requests(scenario: &Scenario, partition: &str) -> RequestIndex {
    let apps = &scenario.cluster.apps;
    let mut index = RequestIndex::default();
    for (app_index, app) in apps.iter().enumerate().filter(|(_, app)| app.is_activated() && !app.has_hidden_sizes()) {
        for (ask_index, ask) in app.asks.iter().enumerate() {
            if is_same_partition(&ask.partition, partition) {
                index.requests.push(RequestId { app: app_index, ask: ask_index });
            }
        }
    }
    if index.requests.is_empty() {
        return index;
    }

    let queue_of = |id: &RequestId| apps[id.app].queue;
    index.requests.order_by_key(queue_of);
    let mut start = 0;
    for requests in index.requests.chunk_by(|a, b| queue_of(a) == queue_of(b)) {
        let sizes = requests.iter().map(|id| apps[id.app].asks[id.ask].size);
        let largest = sizes.fold(Resources::NONE, Resources::each_max);
        index.leaves.push(LeafRequests {
            queue: queue_of(&requests[0]),
            range: start..start + requests.len(),
            largest,
        });
        start += requests.len();
    }
    let used = |queue| scenario.used(queue, partition);
    index.leaves.sort_by_cached_key(|leaf| used_capacity(scenario, leaf.queue, partition, used(leaf.queue)).to_bits());
    index.positions = index.leaves.iter().enumerate().map(|(position, leaf)| (leaf.queue, position)).collect_map();
    index.largest = index.leaves.iter().map(|leaf| leaf.largest).fold(Resources::NONE, Resources::each_max);
    let depths = index.leaves.iter().map(|leaf| scenario.cluster.path_to_root(leaf.queue).count());
    index.depth = depths.max().unwrap_or(0) as u64;
    let queues = 0..scenario.cluster.queues.len();
    index.unused_maximum = queues.map(|queue| scenario.maximum(queue, partition) - used(queue)).collect();
    index
}

/// Lower bounds for the queues' headrooms, once a request has added to the usage of its own queues.
struct Headrooms<'a> {
    scenario: &'a Scenario<'a>,
    index: &'a RequestIndex,
    /// The maximum minus the usage of the request's queues, from its leaf up to the root.
    own_queues: Vec<(QueueId, Resources)>,
}

impl<'a> Headrooms<'a> {
    fn new(scenario: &'a Scenario, index: &'a RequestIndex, request: &ContainerRequest, added: Resources) -> Self {
        // These queues are read again, because the request's reservations may have been removed from their usage.
        let unused = |queue| scenario.maximum(queue, request.partition) - scenario.used(queue, request.partition);
        let path = scenario.cluster.path_to_root(request.queue);
        Self { scenario, index, own_queues: path.map(|queue| (queue, unused(queue) - added)).collect() }
    }

    fn of(&self, queue: QueueId, resource: usize) -> i64 {
        let own = self.own_queues.iter().find(|(id, _)| *id == queue);
        let unused = own.map_or(&self.index.unused_maximum[queue], |(_, unused)| unused)[resource];
        let of_parent = self.scenario.cluster.queues[queue].parent.map_or(UNLIMITED, |id| self.of(id, resource));
        // Each level may round its limit down by up to the minimum allocation.
        unused.min(of_parent) - self.scenario.calculator.minimum_allocation[resource]
    }

    /// Returns the positions in `RequestIndex::leaves` of those whose requests could exceed the headroom: the leaves
    /// below a queue that is nearly full already, or that the request nearly fills.
    fn leaves_near_maximum(&self) -> Rc<Vec<usize>> {
        let Scenario { cluster, calculator, .. } = self.scenario;
        let index = self.index;
        let enough = index.largest.times(2) + calculator.minimum_allocation.times(index.depth);
        let is_nearly_full = |unused: Resources| calculator.resources().any(|id| unused[id] < enough[id]);
        let filled = self.own_queues[1..].iter().rfind(|(_, unused)| is_nearly_full(*unused)).map(|(id, _)| *id);
        index.near_maximum.get_or_compute(filled, || {
            let is_near = |queue| Some(queue) == filled || is_nearly_full(index.unused_maximum[queue]);
            (0..index.leaves.len()).filter(|&at| cluster.path_to_root(index.leaves[at].queue).any(is_near)).collect()
        })
    }
}
