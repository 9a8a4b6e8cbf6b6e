"""A cluster of stock daemons: a ResourceManager, NodeManagers that really run containers, and a log server."""

from __future__ import annotations

import contextlib
import re
import signal
import time
from collections.abc import Iterator
from typing import Literal

import web
from cluster import GROUPS, Settings
from hosts import Host, Site, wait
from releases import at_least

# Who serves the logs of finished applications. With a server, they are aggregated.
Logs = Literal["nodes", "history", "timeline"]
LOG_SERVERS = {"history": 19888, "timeline": 8188}
QUEUES = {"default": 20, "etl": 80}


def under(prefix: str, settings: Settings) -> Settings:
    return {prefix + name: value for name, value in settings.items()}


def common_settings(site: Site, master: str) -> Settings:
    """For the daemons and clients of a cluster whose ResourceManager has the address `master` and stock ports."""
    ports = {"": 8032, "scheduler.": 8030, "resource-tracker.": 8031, "admin.": 8033, "webapp.": 8088}
    yarn: Settings = {
        "acl.enable": "true",
        "admin.acl": "yarn",
        "application.classpath": f"$HADOOP_CONF_DIR,{site.lib}/*",
        "scheduler.minimum-allocation-mb": 128,
        "scheduler.maximum-allocation-mb": 4096,
        "resourcemanager.hostname": master,
        **{f"resourcemanager.{name}address": f"{master}:{port}" for name, port in ports.items()},
        "resourcemanager.am.max-attempts": 4,
        "resourcemanager.connect.retry-interval.ms": 500,
        "resourcemanager.nodemanagers.heartbeat-interval-ms": 250,
        # Otherwise a small cluster sends a retry back to the node that failed.
        "resourcemanager.am-scheduling.node-blacklisting-disable-threshold": 0.8,
        "nm.liveness-monitor.expiry-interval-ms": 15_000,
        "app.mapreduce.am.resource.mb": 1024,
        "app.mapreduce.am.command-opts": "-Xmx400m",
        "app.mapreduce.am.scheduler.heartbeat.interval-ms": 250,
    }
    mapreduce: Settings = {
        "framework.name": "yarn",
        "application.classpath": f"{site.lib}/*",
        **{f"{task}.memory.mb": 512 for task in ("map", "reduce")},
        **{f"{task}.java.opts": "-Xmx256m" for task in ("map", "reduce")},
        **{f"{task}.maxattempts": 2 for task in ("map", "reduce")},
        "task.io.sort.mb": 16,
        "job.maps": 1,
        "jobhistory.intermediate-done-dir": site.data / "history/new",
        "jobhistory.done-dir": site.data / "history/done",
    }
    groups = ";".join(f"{user}={','.join(names)}" for user, names in GROUPS.items())
    core: Settings = {
        "fs.defaultFS": "file:///",
        "hadoop.tmp.dir": "{host}/tmp",
        # By default every ResourceManager on the machine shares one directory, and two that start together collide.
        "yarn.node-attribute.fs-store.root-dir": "file://{host}/attributes",
        "hadoop.user.group.static.mapping.overrides": f"dr.who=;{groups}",
    }
    return core | under("yarn.", yarn) | under("mapreduce.", mapreduce)


def queue_settings() -> Settings:
    queues: Settings = {"maximum-am-resource-percent": 1, "root.queues": ",".join(QUEUES)}
    queues["root.acl_administer_queue"] = "yarn"
    queues["root.acl_submit_applications"] = " "
    for name, share in QUEUES.items():
        # Whoever may submit to a queue or administer it may view its applications on some releases.
        rights: Settings = {"acl_submit_applications": "alice,bob,carol,yarn", "acl_administer_queue": "yarn"}
        queues |= under(f"root.{name}.", {"capacity": share, "user-limit-factor": 100, **rights})
    return under("yarn.scheduler.capacity.", queues)


def log_settings(site: Site, master: str, logs: Logs) -> Settings:
    if logs == "nodes":
        return {}
    # A NodeManager that had to make this folder would hand it to yarn, who has no account here, and give up.
    (site.data / "app-logs").mkdir()
    server = f"{master}:{LOG_SERVERS[logs]}"
    pages, service = {
        "history": ("jobhistory/logs", "ws/v1/history"),
        "timeline": ("applicationhistory/logs", "ws/v1/applicationhistory"),
    }[logs]
    settings: Settings = {
        "yarn.log-aggregation-enable": "true",
        "yarn.nodemanager.remote-app-log-dir": site.data / "app-logs",
        "yarn.log.server.url": f"http://{server}/{pages}",
    }
    if at_least(site.release, 3, 3) or (logs == "timeline" and at_least(site.release, 2, 9)):
        settings["yarn.log.server.web-service.url"] = f"http://{server}/{service}"
    if logs == "history":
        addresses: Settings = {"address": f"{master}:10020", "admin.address": f"{master}:10033"}
        return settings | under("mapreduce.jobhistory.", {**addresses, "webapp.address": server})
    timeline: Settings = {
        "enabled": "true",
        "hostname": master,
        "webapp.address": server,
        "generic-application-history.enabled": "true",
        "client.retry-interval-ms": 500,
        "client.max-retries": 240,
    }
    publishers = {f"yarn.{owner}system-metrics-publisher.enabled": "true" for owner in ("", "resourcemanager.")}
    return settings | under("yarn.timeline-service.", timeline) | publishers


class NodeManager(Host):
    """It starts at once, and joins whichever ResourceManager the settings name."""

    def __init__(self, site: Site, address: str, settings: Settings, name: str = "") -> None:
        super().__init__(site, address, {}, name)
        self.url = f"http://{address}:8042"
        own: Settings = {
            "hostname": self.name,
            "address": f"{self.name}:8041",
            "resource.memory-mb": 4096,
            "resource.memory.enforced": "false",  # leaves the limits to the NodeManager's own monitor
            "vmem-check-enabled": "false",
            "container-monitor.interval-ms": 1000,
            "resource-monitor.interval-ms": 1000,
            "disk-health-checker.max-disk-utilization-per-disk-percentage": 100,
            "aux-services": "mapreduce_shuffle",
            "admin-env": f"MALLOC_ARENA_MAX=4,PATH={self.env['PATH']}",
            "env-whitelist": ",".join(self.env),
        }
        self.configure(under("yarn.nodemanager.", own) | settings)
        self.start("nodemanager")

    def logged(self, pattern: str) -> list[str]:
        return re.findall(pattern, (self.logs / f"hadoop-yarn-nodemanager-{self.name}.log").read_text())

    def containers(self, app: str) -> list[str]:
        """All that the node was asked to start, whether or not their logs are left."""
        return self.logged(rf"Start request for (container_{app.removeprefix('application_')}_\w+)")

    def container_files(self, app: str) -> dict[str, list[str]]:
        """The logs on this node's disk, by container."""
        folders = (self.logs / "userlogs" / app).glob("container_*")
        return {folder.name: sorted(file.name for file in folder.glob("*")) for folder in sorted(folders)}


class RealCluster(Site):
    """`with RealCluster(release) as cluster` returns when every node has joined."""

    def __init__(self, release: str, nodes: int = 2, logs: Logs = "nodes", settings: Settings | None = None) -> None:
        super().__init__(release)
        master = self.address(10)
        self.logs, self.node_count, self.url = logs, nodes, f"http://{master}:8088"
        self.log_server = f"http://{master}:{LOG_SERVERS[logs]}" if logs != "nodes" else ""
        self.settings = common_settings(self, master) | queue_settings() | log_settings(self, master, logs)
        self.settings |= settings or {}
        self.master = Host(self, master, self.settings)
        self.nodes: list[NodeManager] = []

    def __enter__(self) -> RealCluster:
        try:
            self.master.start("resourcemanager")
            if self.log_server:
                self.master.start(f"{self.logs}server")
            self.nodes = [NodeManager(self, self.address(11 + i), self.settings) for i in range(self.node_count)]
            wait(self.is_up, "the daemons to start")
        except BaseException:
            self.__exit__()
            raise
        return self

    def is_up(self) -> bool:
        for host in (self.master, *self.nodes):
            host.check()
        pages = [f"{node.url}/ws/v1/node/info" for node in self.nodes]
        if self.log_server:
            pages.append(self.log_server + ("/ws/v1/history/info" if self.logs == "history" else "/ws/v1/timeline"))
        info = web.json_at(f"{self.url}/ws/v1/cluster/info") or {}
        states = self.node_states() if info.get("clusterInfo", {}).get("haState") == "ACTIVE" else {}
        return all(states.get(node.name) == "RUNNING" for node in self.nodes) and all(map(web.json_at, pages))

    def node_states(self) -> dict[str, str]:
        nodes = web.listed(web.json_at(f"{self.url}/ws/v1/cluster/nodes"), "nodes", "node")
        return {node["nodeHostName"]: node["state"] for node in nodes}

    def revive(self, node: NodeManager) -> None:
        node.start("nodemanager")
        wait(self.is_up, f"{node.name} to return")

    @contextlib.contextmanager
    def only(self, node: NodeManager) -> Iterator[None]:
        """Steers containers to one node, by pausing the others. Keep it short, or they count as lost."""
        paused = [other.daemons["nodemanager"] for other in self.nodes if other is not node and other.daemons]
        try:
            for daemon in paused:
                daemon.send_signal(signal.SIGSTOP)
            time.sleep(0.5)  # for heartbeats that are on their way
            yield
        finally:
            for daemon in paused:
                daemon.send_signal(signal.SIGCONT)
