"""Seeded clusters under load, and a seeded job to put to each."""

import random
from dataclasses import dataclass

from cluster import Cluster, Config, Job, Settings, Size
from releases import at_least

HARDWARE = [(12288, 4), (24576, 8), (49152, 16), (57344, 16), (65536, 32), (98304, 24), (122880, 32), (118784, 48)]
USERS = ["alice", "bob", "carol", "dave"]
WORKER_MB = [1024, 1408, 2048, 2432, 4096, 4505, 6144, 8192, 9011, 11264, 16384, 18022, 22528, 33792]
MASTER_MB = [896, 1024, 1408, 1536, 2048, 2432, 4505]
DOMINANT = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
LABEL = "highmem"


@dataclass
class RandomCluster:
    rng: random.Random
    release: str
    scheduler: str
    gpus: bool = False
    asynchronous: bool = False

    def __post_init__(self) -> None:
        rng = self.rng
        kinds = rng.sample(HARDWARE, rng.choice([1, 1, 2, 3]))
        count = rng.choice([2, 3, 4, 5, 6, 8, 10, 12, 16, 24])
        self.nodes = [Size(*rng.choice(kinds), rng.choice([0, 2, 4, 8]) if self.gpus else 0) for _ in range(count)]
        self.total = Size(sum(node.mb for node in self.nodes), sum(node.vcores for node in self.nodes))
        has_partitions = self.scheduler == "capacity" and at_least(self.release, 2, 8)
        self.labelled = has_partitions and count >= 4 and rng.random() < 0.2
        self.largest_mb = rng.choice([max(node.mb for node in self.nodes)] * 4 + [16384])
        self.tree = {"root": ["default", "etl", "adhoc", "ml"][: rng.choice([1, 2, 2, 3, 3, 4])]}
        for name in self.tree["root"][1:]:
            if rng.random() < 0.35:
                parts = ("high", "low", "dev")[: rng.choice([2, 2, 3])]
                self.tree[f"root.{name}"] = [f"{name}_{part}" for part in parts]
        paths = [f"{parent}.{child}" for parent, children in self.tree.items() for child in children]
        self.leaves = [path for path in paths if path not in self.tree]

    def config(self) -> Config:
        site: Settings = {
            "yarn.scheduler.minimum-allocation-mb": self.rng.choice([1024, 1024, 1024, 512, 256, 2048, 32]),
            "yarn.scheduler.maximum-allocation-mb": self.largest_mb,
            "yarn.scheduler.maximum-allocation-vcores": max(node.vcores for node in self.nodes),
            "yarn.node-labels.enabled": str(self.labelled).lower(),
        }
        if self.gpus:
            site["yarn.resource-types"] = "yarn.io/gpu"
        if self.scheduler == "fair" and self.rng.random() < 0.4:
            site["yarn.scheduler.increment-allocation-mb"] = 512
        capacity = self.capacity() if self.scheduler == "capacity" else {}
        allocations = self.allocations() if self.scheduler == "fair" else ""
        return Config(self.scheduler, site, capacity, allocations, self.asynchronous)

    def split_100(self, parts: int) -> list[int]:
        cuts = [0, *sorted(self.rng.sample(range(5, 100, 5), parts - 1)), 100]
        return [cuts[part + 1] - cuts[part] for part in range(parts)]

    def capacity(self) -> Settings:
        rng, modern = self.rng, at_least(self.release, 3, 4)
        modes = ["percent"] * 4 + ["absolute"] * at_least(self.release, 3, 3) + ["weight"] * 2 * modern
        mode = "percent" if self.labelled or self.gpus else rng.choice(modes)
        conf: Settings = {"maximum-am-resource-percent": rng.choice([0.1, 0.1, 0.2, 0.5, 1])}
        if self.gpus or rng.random() < 0.5:
            conf["resource-calculator"] = DOMINANT
        if self.labelled:
            conf[f"root.accessible-node-labels.{LABEL}.capacity"] = 100
        share = {"root": 1.0}
        for parent, children in self.tree.items():
            conf[f"{parent}.queues"] = ",".join(children)
            percents = self.split_100(len(children))
            for child in children:
                path, percent = f"{parent}.{child}", percents.pop()
                share[path] = share[parent] * percent / 100
                ceiling = rng.choice([100, 100, percent, min(100, percent + rng.choice([10, 20, 40]))])
                if mode == "absolute":
                    mb, vcores = int(self.total.mb * share[path]), int(self.total.vcores * share[path])
                    conf[f"{path}.capacity"] = f"[memory={mb},vcores={vcores}]"
                else:
                    conf[f"{path}.capacity"] = f"{percent}w" if mode == "weight" else percent
                    conf[f"{path}.maximum-capacity"] = ceiling
                if self.labelled:
                    conf[f"{path}.accessible-node-labels"] = LABEL
                    conf[f"{path}.accessible-node-labels.{LABEL}.capacity"] = percent
                    conf[f"{path}.accessible-node-labels.{LABEL}.maximum-capacity"] = rng.choice([100, ceiling])
        for leaf in self.leaves:
            conf[f"{leaf}.user-limit-factor"] = rng.choice([1, 1, 1, 0.5, 1.5, 2, 4, 100] + [-1] * modern)
            conf[f"{leaf}.minimum-user-limit-percent"] = rng.choice([100, 100, 100, 50, 25])
            conf[f"{leaf}.ordering-policy"] = rng.choice(["fifo", "fifo", "fair"])
            if rng.random() < 0.06 and modern:
                conf[f"{leaf}.max-parallel-apps"] = rng.choice([1, 2, 3])
        return conf

    def allocations(self) -> str:
        rng = self.rng

        def queue(path: str) -> str:
            body = f"<weight>{rng.choice([1, 1, 2, 3, 5])}</weight>"
            if rng.random() < 0.5:
                part = rng.choice([0.2, 0.3, 0.5, 0.75])
                mb, vcores = int(self.total.mb * part), max(2, int(self.total.vcores * rng.choice([part, 1])))
                body += f"<maxResources>{mb} mb,{vcores} vcores</maxResources>"
            if rng.random() < 0.12:
                body += f"<maxRunningApps>{rng.choice([1, 2, 3, 5])}</maxRunningApps>"
            if path not in self.tree and rng.random() < 0.25:
                body += f"<maxAMShare>{rng.choice([0.1, 0.2, 0.8, -1.0])}</maxAMShare>"
            body += "".join(queue(f"{path}.{child}") for child in self.tree.get(path, ()))
            return f'<queue name="{path.split(".")[-1]}">{body}</queue>'

        policy = f"<defaultQueueSchedulingPolicy>{rng.choice(['fair', 'drf'])}</defaultQueueSchedulingPolicy>"
        return policy + "".join(queue(f"root.{child}") for child in self.tree["root"])

    def job(self) -> Job:
        rng, leaf = self.rng, self.rng.choice(self.leaves)
        largest = max(node.mb for node in self.nodes)
        # Most people know their cluster's maximum.
        ceiling = min(largest * 0.6, self.largest_mb if rng.random() < 0.8 else largest)
        mb = rng.choice([mb for mb in WORKER_MB if largest / 40 <= mb <= ceiling])
        return Job(
            user=rng.choice(USERS),
            queue=leaf if self.scheduler == "fair" else leaf.split(".")[-1],
            size=Size(mb, rng.choice([1, 1, 1, 2, 2, 4]), rng.choice([0, 1, 1, 2]) if self.gpus else 0),
            count=max(1, int(self.total.mb * rng.uniform(0.02, 0.7) / mb)),
            am=Size(rng.choice(MASTER_MB)),
            label=LABEL if self.labelled and rng.random() < 0.4 else "",
        )

    def start(self, cluster: Cluster) -> None:
        rng = self.rng
        cluster.start(self.config(), rng.randrange(1000))
        nodes = cluster.add_nodes(self.nodes)
        if self.labelled:
            cluster.add_label(LABEL, rng.random() < 0.7, nodes[: len(nodes) // 2])
        if len(nodes) > 4 and rng.random() < 0.15:
            cluster.make_unhealthy(nodes[-1])
        jobs = rng.choice([0, 1, 2, 3, 4, 6, 9])
        budget = self.total.mb * rng.choice([0.15, 0.3, 0.5, 0.7, 1.0])
        for _ in range(jobs):
            other = self.job()
            other.count = max(1, int(budget / jobs * rng.uniform(0.3, 1.5) / other.size.mb))
            cluster.run(other, keeps_asking=rng.random() < 0.3)
        cluster.settle()
