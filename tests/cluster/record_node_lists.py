"""Records tests/recordings/node-lists.jsonl.xz: each release's list of nodes at one moment, as JSON and as XML.

Usage: record_node_lists.py
"""

import json
import lzma

import web
from cluster import Cluster, Config, Job, Settings, Size, host
from releases import HERE, RELEASES, at_least
from web import Json

# A health script may print anything.
HEALTH_REPORT = "ERROR <disk> \"/d1\" & '/d2' \x1b[31mfailed\x1b[0m: é 😀 &amp; ]]> </node> "


def both_formats(name: str, url: str) -> Json:
    case = {"name": name}
    for kind in ("json", "xml"):
        reply = web.exchange(f"{url}/ws/v1/cluster/nodes", accept=f"application/{kind}")
        assert reply and kind in reply["type"], reply
        case[kind] = reply["body"]
    return case


def simulated_nodes(release: str) -> list[Json]:
    """No nodes, one node, and then nodes that are busy, labelled, unhealthy and lost. From Hadoop 3 they have GPUs."""
    gpus = 2 if at_least(release, 3, 0) else 0
    site: Settings = {"yarn.node-labels.enabled": "true"}
    queues: Settings = {"root.queues": "default", "root.default.capacity": 100}
    if gpus:
        site["yarn.resource-types"] = "yarn.io/gpu"
        queues["resource-calculator"] = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
    with Cluster(release) as cluster:
        cluster.start(Config("capacity", site, queues))
        cases = [both_formats(f"{release} empty", cluster.url)]
        cluster.add_nodes([Size(16384, 8, gpus)])
        cluster.run(Job(queue="default", size=Size(2048), count=3))
        cases.append(both_formats(f"{release} one", cluster.url))
        labelled, unhealthy, lost = cluster.add_nodes([Size(8192, 4)] * 3)
        cluster.add_label("core", True, [labelled])
        cluster.call("health", host(unhealthy), HEALTH_REPORT)
        cluster.call("lose", host(lost))
        cluster.settle()
        return [*cases, both_formats(f"{release} mixed", cluster.url)]


if __name__ == "__main__":
    lines = "".join(json.dumps(case) + "\n" for release in RELEASES for case in simulated_nodes(release))
    (HERE.parent / "recordings/node-lists.jsonl.xz").write_bytes(lzma.compress(lines.encode()))
