"""Makes the bundle behind `--demo`, with `yarn-collect`, from one ResourceManager.

Two real NodeManagers run jobs that fail. Their heartbeats are then cut off, and simulated nodes of the same names take
the load of demo.py, so that it lands alike each time. The real ones go on serving their logs.
"""

import gzip
import hashlib
import io
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tarfile
import tempfile
import time
from pathlib import Path

import demo
import relay
import web
from client import BATCH, Client
from cluster import Cluster, Settings, host
from hosts import LOG4J, Site, wait, write_script
from real_cluster import NodeManager, common_settings
from releases import CACHE

DEMO = "shared/client/src/bundle/demo.tar.gz"
MASTER = "rm.example.com"
EXPORT = """import json

ORDERS = ['{"id": 7041, "total": 18.5, "currency": "EUR"}', '{"id": 7042, "total": 99.0}']


def convert(order):
    return order["total"] * {"EUR": 1.0, "USD": 0.9}[order["currency"]]


for line in ORDERS:
    print("exported", convert(json.loads(line)))
"""
ROLLUP = """from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
clicks = spark.createDataFrame([("/home", 3), ("/cart", 1)], ["page", "clicks"])
clicks.groupBy("country").sum("clicks").show()
"""
SCORE = """import time

print("loading the features", flush=True)
features = [bytes([shard]) * (100 << 20) for shard in range(13)]
time.sleep(120)
"""


def is_idle(client: Client) -> bool:
    return not web.json_at(f"{client.api}/metrics")["clusterMetrics"]["containersAllocated"]


def run_jobs(client: Client, nodes: list[NodeManager]) -> list[str]:
    export, score = client.script("export.py", EXPORT), client.script("score.py", SCORE)
    apps = [
        client.finished(client.submit("orders-export", f"{BATCH} work 2", "bob", mb=1024, tries=2)),
        client.finished(client.submit("orders-export", f"python3 {export}", "bob", mb=1024, tries=2)),
        client.finished(client.submit("score-model", f"python3 {score}", "carol", mb=1024)),
    ]
    wait(lambda: is_idle(client), "empty nodes")
    # Only the second node has the tool, and it is paused until the first has the job.
    write_script(nodes[1].tools / "geoip-lookup", "echo 'loaded 4 regions'")
    paused = nodes[1].daemons["nodemanager"]
    paused.send_signal(signal.SIGSTOP)
    time.sleep(1)
    enrich = f"PATH=$PATH:$HADOOP_CONF_DIR/../bin geoip-lookup && {BATCH} work 2"
    apps.append(client.submit("geo-enrich", enrich, "alice", mb=1024, tries=2))
    client.placed(apps[-1])
    paused.send_signal(signal.SIGCONT)
    client.finished(apps[-1])
    apps.append(client.finished(client.spark("clicks-rollup", ROLLUP).app()))
    wait(lambda: is_idle(client), "empty nodes")
    time.sleep(3)  # for them to report the applications as done
    return apps


def logging_cluster(logs: Path) -> Cluster:
    """One that logs and serves its log as a stock ResourceManager does."""
    (logs.parent / "log4j.properties").write_text(LOG4J)
    properties = {
        "log4j.configuration": f"file:{logs.parent}/log4j.properties",
        "hadoop.root.logger": "INFO,file",
        "hadoop.log.dir": logs,
        "hadoop.log.file": f"hadoop-yarn-resourcemanager-{MASTER}.log",
        "user.name": "yarn",
        "user.home": "/home/yarn",
    }
    os.environ["JAVA_TOOL_OPTIONS"] = " ".join(f"-D{name}={value}" for name, value in properties.items())
    try:
        return Cluster(demo.RELEASE)
    finally:
        del os.environ["JAVA_TOOL_OPTIONS"]


def record(project: Path) -> None:
    subprocess.run(["cargo", "build", "--bin", "yarn-collect"], cwd=project, check=True)
    with tempfile.TemporaryDirectory() as folder, Site(demo.RELEASE) as site:
        logs, bundle = Path(folder, "logs"), project / "target/demo.tar.gz"
        logs.mkdir()
        with logging_cluster(logs) as cluster:
            addresses = {MASTER: site.address(10)} | {host(index): f"127.1.0.{index + 1}" for index in (1, 2)}
            apps = stage(cluster, site, addresses)
            flags = ["--rm", MASTER, "--conf", "capacity-scheduler.xml", "--user", demo.USER, "--file", str(bundle)]
            command = [str(project / "target/debug/yarn-collect"), "app", *apps, "--activities", "--since=1h", *flags]
            command.append("--force")
            with subprocess.Popen(command, cwd=cluster.conf, env={"HTTP_PROXY": relay.proxy(addresses).address}) as run:
                while run.poll() is None:
                    cluster.settle(1)  # gives the activities something to record
                    time.sleep(0.2)
            if run.returncode:
                raise RuntimeError(f"yarn-collect ended with {run.returncode}")
            java = Path(shutil.which("java") or "java")
            places = {f"{site.folder}/{name}": "/srv/yarn" for name in (*addresses, site.address(9))}
            places |= {str(site.folder): "/opt/hadoop", str(cluster.conf): "/etc/hadoop/conf", folder: "/var/log"}
            places |= {str(java.resolve().parents[1]): "/opt/java", str(CACHE / demo.RELEASE): "/opt/hadoop"}
            (project / DEMO).write_bytes(relocated(bundle, places))
    write_smaller_demos(project / DEMO)


def write_smaller_demos(whole: Path) -> None:
    """Writes the bundles for the commands that read fewer logs."""
    for name, folders in (("with-container-logs", ("daemons/",)), ("without-logs", ("daemons/", "logs/"))):
        whole.with_name(f"demo-{name}.tar.gz").write_bytes(relocated(whole, {}, without=folders))


def stage(cluster: Cluster, site: Site, addresses: dict[str, str]) -> list[str]:
    master, prefix = addresses[MASTER], "yarn.resourcemanager."
    for hosts in (cluster.conf / "hosts", site.folder / "hosts"):
        hosts.write_text(f"{hosts.read_text()}{master} {MASTER}\n")
    config, settings = demo.config(), common_settings(site, master)
    config.site |= {name: value for name, value in common_settings(site, MASTER).items() if name.startswith(prefix)}
    settings["yarn.resource-types"] = config.site["yarn.resource-types"]
    cluster.start(config)
    cluster.url = f"http://{master}:8088"

    heartbeats = relay.Relay(lambda _: (master, 8031))
    own: Settings = {
        f"{prefix}resource-tracker.address": heartbeats.address,
        "yarn.nodemanager.resource.memory-mb": demo.WORKER.mb,
        "yarn.nodemanager.resource.cpu-vcores": demo.WORKER.vcores,
    }
    nodes = [NodeManager(site, addresses[host(index)], settings | own, host(index)) for index in (1, 2)]
    wait(lambda: len(web.listed(web.json_at(f"{cluster.url}/ws/v1/cluster/nodes"), "nodes", "node")) == 2, "the nodes")
    apps = run_jobs(Client(site, settings), nodes)
    heartbeats.flowing.clear()
    time.sleep(1)
    demo.fill(cluster, pause=8)
    return apps


def relocated(bundle: Path, places: dict[str, str], without: tuple[str, ...] = ()) -> bytes:
    """The bundle with this machine's paths and name replaced, and its sizes and checksums to match.

    The files in the folders `without` are left out.
    """
    with tarfile.open(bundle) as archive:
        members = {member.name.split("/", 1)[1]: member for member in archive}
        members = {path: member for path, member in members.items() if not path.startswith(without)}
        files = {path: (archive.extractfile(member) or io.BytesIO()).read() for path, member in members.items()}
    for old, new in places.items():
        files = {path: content.replace(old.encode(), new.encode()) for path, content in files.items()}
    own_name = re.compile(rb"(?<![\w.-])%b(?![\w.-])" % re.escape(socket.gethostname().encode()))
    files = {path: own_name.sub(MASTER.encode(), content) for path, content in files.items()}
    manifest = json.loads(files["manifest.json"])
    manifest["items"] = [item for item in manifest["items"] if "file" not in item or item["file"]["path"] in files]
    for stored in (item["file"] for item in manifest["items"] if "file" in item):
        stored.update(bytes=len(files[stored["path"]]), sha256=hashlib.sha256(files[stored["path"]]).hexdigest())
    files["manifest.json"] = json.dumps(manifest, indent=2).encode() + b"\n"
    sums = (f"{hashlib.sha256(files[path]).hexdigest()}  {path}\n" for path in files if path != "SHA256SUMS")
    files["SHA256SUMS"] = "".join(sums).encode()

    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for path, member in members.items():
            if left := re.search(rb"(yarn-lab|(?<![\w/])%b/).{0,200}" % re.escape(bytes(Path.home())), files[path]):
                raise RuntimeError(f"{path} still holds a path of this machine: {left[0]!r}")
            member.size = len(files[path])
            archive.addfile(member, io.BytesIO(files[path]))
    return gzip.compress(packed.getvalue(), mtime=0)
