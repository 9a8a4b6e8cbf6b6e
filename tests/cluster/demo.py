"""The cluster behind `--demo`: busy, with something to see in each queue."""

import time

from cluster import Cluster, Config, Job, Settings, Size
from random_clusters import DOMINANT

RELEASE = "3.4.2"
USER = "alice"
WORKER = Size(65536, 32)


def config() -> Config:
    site: Settings = {
        "yarn.scheduler.maximum-allocation-mb": 49152,
        "yarn.scheduler.maximum-allocation-vcores": 16,
        "yarn.node-labels.enabled": "true",
        "yarn.resource-types": "yarn.io/gpu",
        "yarn.resourcemanager.scheduler.monitor.enable": "true",
        # Preemption is on, and too slow to disturb the recording.
        "yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval": 3_600_000,
    }
    capacity: Settings = {
        "resource-calculator": DOMINANT,
        "queue-mappings": "g:analysts:reports,g:ml:ml",
        "root.queues": "default,teams,ml,legacy",
        "root.default.capacity": 25, "root.default.user-limit-factor": 4,
        "root.teams.capacity": 60, "root.teams.maximum-capacity": 80, "root.teams.queues": "etl,adhoc,reports",
        "root.teams.etl.capacity": 25,
        "root.teams.adhoc.capacity": 15, "root.teams.adhoc.maximum-am-resource-percent": 0.02,
        "root.teams.reports.capacity": 60,
        "root.ml.capacity": 15, "root.ml.default-node-label-expression": "gpu",
        "root.legacy.capacity": 0, "root.legacy.state": "STOPPED",
        "root.accessible-node-labels.gpu.capacity": 100, "root.ml.accessible-node-labels.gpu.capacity": 100,
        **{f"root.{queue}.accessible-node-labels": " " for queue in ("default", "teams", "legacy")},
    }  # fmt: skip
    return Config("capacity", site, capacity)


def start(cluster: Cluster) -> None:
    cluster.start(config())
    fill(cluster)


def fill(cluster: Cluster, pause: float = 0) -> None:
    workers = cluster.add_nodes([WORKER] * 7)
    cluster.make_unhealthy(workers[-1])
    cluster.add_label("gpu", True, cluster.add_nodes([Size(131072, 64, 4)] * 2))
    cluster.run(Job("bob", "etl", count=0, name="orders-compact"))
    cluster.end_all()
    for job in [
        Job("bob", "etl", Size(4096), 20, Size(2048), name="orders-hourly"),
        Job("dave", "default", Size(12288, 2), 15, Size(2048), name="backfill-2019"),
        Job("carol", "ml", Size(32768, 4, 1), 5, Size(4096), name="train-ranker"),
        Job("dave", "adhoc", Size(2048), 1, Size(6144), name="notebook"),
        Job("alice", "adhoc", Size(2048), 2, Size(2048), name="explore-clicks"),
    ]:
        cluster.run(job, keeps_asking=True)
        time.sleep(pause)  # so that the applications differ in age
    cluster.settle()
