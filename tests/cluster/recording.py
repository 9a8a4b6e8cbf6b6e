"""What a read-only client sees of a cluster, in the form that the tests and the demo replay."""

import json
import re

from cluster import Cluster

PATHS = {
    "info": "/ws/v1/cluster/info",
    "conf": "/conf",
    "metrics": "/ws/v1/cluster/metrics",
    "scheduler": "/ws/v1/cluster/scheduler",
    "scheduler-overview": "/ws/v1/cluster/scheduler-overview",
    "nodes": "/ws/v1/cluster/nodes",
    "labels": "/ws/v1/cluster/get-node-labels",
    "unfinished-apps": "/ws/v1/cluster/apps?states=ACCEPTED,RUNNING",
}
# The other thousand settings are Hadoop's defaults and this host's paths.
KEPT = re.compile(
    r"yarn\.(scheduler|resource-types|node-labels|acl|resourcemanager\.(node-labels|scheduler))|hadoop\.user"
)


def is_kept(name: str) -> bool:
    return bool(KEPT.match(name)) and not name.endswith(("path", "dir"))


def trim_conf(body: str) -> str:
    if body.startswith("{"):
        return json.dumps({"properties": [row for row in json.loads(body)["properties"] if is_kept(row["key"])]})
    row = re.compile(r"<property><name>(.*?)</name>.*?</property>\n?", re.DOTALL)
    return row.sub(lambda found: found[0] if is_kept(found[1]) else "", body)


def replies(cluster: Cluster) -> dict[str, str]:
    """By request. One that the release does not answer is left out."""
    answers = {name: cluster.get(path) for name, path in PATHS.items()}
    bodies = {name: reply["body"] for name, reply in answers.items() if reply["status"] == 200}
    return {**bodies, "conf": trim_conf(bodies["conf"])}


def files(cluster: Cluster) -> dict[str, str]:
    return {name: (cluster.conf / name).read_text() for name in ("capacity-scheduler.xml", "fair-scheduler.xml")}
