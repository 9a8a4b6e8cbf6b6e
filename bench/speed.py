#!/usr/bin/env python3
"""Times the release build beside its peers, in one run. Exits 1 when a target is missed. See docs/speed.md."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parents[1]
sys.dont_write_bytecode = True
sys.path.append(str(PROJECT / "tests/cluster"))

from cluster import Config, Size, properties_xml  # noqa: E402
from releases import classpath  # noqa: E402

import big_cluster  # noqa: E402
from big_cluster import Replies, Server  # noqa: E402

BIN = Path(os.environ.get("BIN_DIR", PROJECT / "target/release"))
FIT = "yarn-fit --user alice --queue t0q0 --mem 8g --count 10"
# More than the queue may have, so that every kind of fix is searched for.
FIT_WITH_FIXES = "yarn-fit --user alice --queue t0q0 --mem 8g --count 1000"
Command = list[str]


class Cost(NamedTuple):
    ms: float
    cpu_ms: float
    mib: float

    def __str__(self) -> str:
        return f"{self.ms:.0f} ms, {self.cpu_ms:.0f} ms of CPU, {self.mib:.0f} MiB"


def our_command(line: str, rm: str) -> Command:
    program, *args = line.split()
    return [str(BIN / program), *args, "--rm", rm]


def run(command: Command) -> Cost:
    """GNU time gives the peak memory, since a child of Python would inherit Python's."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            ["time", "-qf%M", "-o", peak.name, *command], stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        # Our commands also exit with 1 when they have an answer.
        highest_valid_status = 1 if command[0].startswith(str(BIN)) else 0
        if process.returncode > highest_valid_status:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed: {errors.read()[-500:]}")
        return Cost(elapsed * 1000, (usage.ru_utime + usage.ru_stime) * 1000, int(peak.read()) / 1024)


def measure(commands: dict[str, Command], rounds: int) -> dict[str, Cost]:
    """Returns the median cost of each command. They run in turn, after one round to warm up."""
    samples = [{name: run(command) for name, command in commands.items()} for _ in range(rounds + 1)][1:]
    return {name: Cost(*map(statistics.median, zip(*(row[name] for row in samples), strict=True))) for name in commands}


def target(what: str, value: float, maximum: float) -> bool:
    print(f"{what}: {value:.3g}, at most {maximum:.3g}{'' if value <= maximum else '  MISSED'}")
    return value <= maximum


def show(costs: dict[str, Cost]) -> None:
    for name, cost in costs.items():
        print(f"{name:12} {cost}")


def live(nodes: int) -> bool:
    with big_cluster.running(nodes) as cluster:
        paths = ["info", "scheduler", "nodes", "get-node-labels", "apps?states=RUNNING,ACCEPTED&queue=t0q0"]
        curl = ["curl", "-sfZ", "--parallel-immediate", "--compressed", "-H", "Accept: application/json"]
        curl += [f"{cluster.url}/conf", *(f"{cluster.url}/ws/v1/cluster/{path}" for path in paths)]
        is_small = nodes < 1000
        tool = ["QueueCLI", "-status", "t0q0"] if is_small else ["NodeCLI", "-list", "-showDetails"]
        yarn = [
            "java",
            f"-Djdk.net.hosts.file={cluster.conf}/hosts",
            "-cp",
            f"{cluster.conf}:{classpath(cluster.release)}",
        ]
        yarn += [f"org.apache.hadoop.yarn.client.cli.{tool[0]}", *tool[1:]]
        commands = {"yarn-fit": our_command(FIT, cluster.url), "curl": curl}
        measure(commands, 100 if is_small else 3)  # warms up the ResourceManager's JIT compiler
        costs = measure(commands | {"yarn": yarn}, 25 if is_small else 9)
        show(costs)
    meets_yarn_target = target(
        "time against yarn", costs["yarn-fit"].ms / costs["yarn"].ms, 1 / (20 if is_small else 1.2)
    )
    return (
        target("time against curl", costs["yarn-fit"].ms / costs["curl"].ms, 1.25 if is_small else 0.75)
        and meets_yarn_target
    )


def formats(nodes: int) -> None:
    """Times the ways in which a ResourceManager lists its nodes."""
    for release in ("2.10.2", "3.3.6", "3.5.0"):
        with big_cluster.with_optimizing_compiler(release) as cluster:
            cluster.start(Config("capacity", {}, {"root.queues": "default", "root.default.capacity": 100}))
            cluster.add_nodes([Size(122880, 32)] * nodes)
            cluster.settle(1)
            curl = ["curl", "-sf", "--compressed", "-H"]
            commands = {
                kind: [*curl, f"Accept: application/{kind}", f"{cluster.url}/ws/v1/cluster/nodes"]
                for kind in ("json", "xml")
            }
            commands["jmx"] = [*curl, "Accept: */*", f"{cluster.url}/jmx?qry=Hadoop:name=RMNMInfo,*"]
            measure(commands, 5)
            print(release)
            show(measure(commands, 9))


def client() -> bool:
    replies = big_cluster.recorded(5000)
    with Server(replies) as server, tempfile.NamedTemporaryFile("w") as bodies:
        print(replies["nodes"], replies["scheduler"], file=bodies, flush=True)
        costs = measure({"yarn-fit": our_command(FIT_WITH_FIXES, server.url), "jq": ["jq", "length", bodies.name]}, 9)
        show(costs)
    meets_jq_target = target("time against jq", costs["yarn-fit"].ms / costs["jq"].ms, 1 / 3)
    return target("MiB", costs["yarn-fit"].mib, 48) and meets_jq_target


def plan() -> bool:
    """Plans a file that changes the weight of a top queue, and so the limits of every queue."""
    replies = big_cluster.recorded(5000)
    running = big_cluster.queue_settings(5000)
    edited = running | {"root.team0.capacity": "3w"}
    is_met = True
    with tempfile.TemporaryDirectory() as conf:
        for name, settings in (("capacity-scheduler.xml", running), ("edited.xml", edited)):
            properties = {f"yarn.scheduler.capacity.{key}": value for key, value in settings.items()}
            Path(conf, name).write_text(properties_xml(properties))
        lines = {"yarn-plan": f"yarn-plan {conf}/edited.xml", "yarn-capacity": "yarn-capacity --check"}
        for title, cluster in (
            ("As recorded", replies),
            ("With pending requests", big_cluster.with_pending_requests(replies)),
        ):
            print(title)
            with Server(cluster) as server:
                costs = measure(
                    {name: our_command(f"{line} --conf {conf}", server.url) for name, line in lines.items()}, 7
                )
            show(costs)
            ratios = [ours / theirs for ours, theirs in zip(*costs.values(), strict=True)]
            is_met &= target("time, CPU or memory against yarn-capacity", max(ratios), 2)
    return is_met


def grows_with_input(title: str, lines: list[str], small: Replies, large: Replies, rounds: int = 5) -> bool:
    """Ten times the input may cost twelve times as much, and a bounded number of requests."""
    print(f"\n{title}")
    is_met = True
    with Server(small) as first, Server(large) as second:
        for line in lines:
            first.requests = second.requests = 0
            before, after = measure(
                {"small": our_command(line, first.url), "large": our_command(line, second.url)}, rounds
            ).values()
            requests = [server.requests // (rounds + 1) for server in (first, second)]
            print(f"{line}\n  {before}, {requests[0]} requests\n  {after}, {requests[1]} requests")
            is_met &= target("  growth", max(after.cpu_ms / before.cpu_ms, after.mib / before.mib), 12)
            is_met &= requests[1] <= 200
    return is_met


def growth() -> bool:
    small = big_cluster.recorded(500)
    large = big_cluster.recorded(5000)
    lines = [FIT_WITH_FIXES, "yarn-why --all", "yarn-capacity --check", "yarn-plan --add-nodes 10"]
    outcomes = []
    for title, load in (
        ("as recorded", dict),
        ("with pending requests", big_cluster.with_pending_requests),
        ("on full and reserved nodes", big_cluster.with_full_nodes),
    ):
        clusters = load(large), big_cluster.multiplied(load(large), 10)
        outcomes.append(grows_with_input(f"5,000 and 50,000 nodes, {title}", lines, *clusters, rounds=3))
    with tempfile.TemporaryDirectory() as folder:
        collect = [f"yarn-collect cluster --force --timeout 5m --file {folder}/bundle.tar.gz"]
        outcomes.append(
            grows_with_input("5,000 and 50,000 nodes", collect, large, big_cluster.multiplied(large, 10), 1)
        )
    outcomes.append(
        grows_with_input(
            "1,000 and 10,000 finished applications",
            ["yarn-exit --all --since 100y", "yarn-attempts --nodes --since 100y", "yarn-size --all --since 100y"],
            big_cluster.with_finished(small, 1000),
            big_cluster.with_finished(small, 10_000),
        )
    )
    return all(outcomes)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["live", "client", "growth", "plan", "formats", "record"])
    parser.add_argument("nodes", type=int, nargs="?", default=20, help="for live, formats and record")
    options = parser.parse_args()
    if options.mode in ("record", "formats"):
        (big_cluster.record if options.mode == "record" else formats)(options.nodes)
        return True
    modes = {"client": client, "growth": growth, "plan": plan}
    return live(options.nodes) if options.mode == "live" else modes[options.mode]()


if __name__ == "__main__":
    sys.exit(not main())
