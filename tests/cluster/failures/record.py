"""Keeps what the daemons say of each failure, by URL, and what the clients printed."""

import fcntl
import html
import json
import lzma
import re
import shutil
import socket
import sys
from pathlib import Path

import web
from client import Client
from failures import runs
from failures.truth import Failure
from real_cluster import NodeManager, RealCluster
from releases import CACHE, HERE
from web import Json

CASES = HERE.parent / "recordings/failures-more.jsonl.xz"
TEXTS = HERE.parent / "texts"
# The runs of which texts are kept: what their clients printed, and `yarn logs` where logs are aggregated.
WITH_TEXTS = {"quick-history", "workers", "spark-nodes", "spark-history", "2.7-history"}
LISTED_FILE = re.compile(r'(?:"fileName":"|Log Type: )([\w.-]+)')


class Recorder:
    def __init__(self, cluster: RealCluster, failure: Failure) -> None:
        self.cluster, self.app, self.viewer = cluster, failure.app, failure.viewer
        self.replies: dict[str, Json] = {}

    def get(self, url: str, accept: str = "application/json") -> Json:
        """Keeps the reply, those to other `Accept` headers where they matter, and where it redirects to."""
        key = url.partition("?")[0]
        if key in self.replies or not (reply := web.exchange(url, self.viewer, accept)):
            return self.replies.get(key, {})
        self.replies[key] = reply
        if accept == "*/*" and "/ws/" in url:
            strict = web.exchange(url, self.viewer)
            if strict and strict["status"] != reply["status"]:
                reply["if_accept_json_only"] = strict
        elif "MessageBodyWriter not found" in reply["body"]:
            reply["if_accept_xml"] = web.exchange(url, self.viewer, "application/xml")
        if reply.get("location", "").startswith(f"http://{self.cluster.network}."):
            self.get(re.sub(r"user\.name=\w+&?", "", reply["location"]), accept)
        return reply

    def text(self, url: str) -> Json:
        return self.get(url, "*/*")

    def resource_manager(self, client: Client) -> None:
        self.get(f"{self.cluster.url}/conf")
        for part in ("info", "metrics", "nodes", "scheduler"):
            self.get(f"{client.api}/{part}")
        for app in web.listed(web.parsed(self.get(f"{client.api}/apps")), "apps", "app"):
            home = f"{client.api}/apps/{app['id']}"
            self.get(home)
            self.get(f"{home}/appattempts")
            for row in client.attempts(app["id"]):
                attempt = f"{app['id'].replace('application', 'appattempt')}_{row['id']:06}"
                self.get(f"{home}/appattempts/{attempt}")
                self.get(f"{home}/appattempts/{attempt}/containers")
                self.text(f"{self.cluster.url}/cluster/appattempt/{attempt}")

    def application(self, client: Client, app: str) -> None:
        owner = client.app(app)["user"]
        for node in self.cluster.nodes:
            for part in ("info", "apps", "containers", f"apps/{app}"):
                self.get(f"{node.url}/ws/v1/node/{part}")
            self.text(f"{node.url}/logs/userlogs/{app}/")
            for container in node.containers(app):
                self.container(node, app, container, owner)
        if self.cluster.logs == "history":
            self.job_history(app)
        elif self.cluster.logs == "timeline":
            self.timeline(app)

    def container(self, node: NodeManager, app: str, container: str, owner: str) -> None:
        server, is_history = self.cluster.log_server, self.cluster.logs == "history"
        services = [f"{node.url}/ws/v1/node"]
        pages = [f"{node.url}/node/containerlogs/{container}/{owner}"]
        if server:
            services.append(f"{server}/ws/v1/{'history' if is_history else 'applicationhistory'}")
            root = "jobhistory" if is_history else "applicationhistory"
            pages.append(f"{server}/{root}/logs/{node.name}:8041/{container}/{container}/{owner}")
        listings = [self.get(f"{service}/containers/{container}/logs") for service in services]
        listings += map(self.text, pages)
        for other in self.cluster.nodes:
            self.get(f"{other.url}/ws/v1/node/containers/{container}/logs")
        self.get(f"{node.url}/ws/v1/node/containers/{container}")
        self.text(f"{node.url}/logs/userlogs/{app}/{container}/")
        files = {"stdout", "stderr", *node.container_files(app).get(container, [])}
        files.update(name for listing in listings for name in LISTED_FILE.findall(listing.get("body", "")))
        for file in sorted(files - {"directory.info"}):
            self.text(f"{node.url}/logs/userlogs/{app}/{container}/{file}")
            for service in reversed(services):
                self.text(f"{service}/containers/{container}/logs/{file}")
                self.text(f"{service}/containerlogs/{container}/{file}")
            for page in reversed(pages):
                self.text(f"{page}/{file}?start=0")

    def job_history(self, app: str) -> None:
        api = f"{self.cluster.log_server}/ws/v1/history"
        job = f"{api}/mapreduce/jobs/{app.replace('application', 'job')}"
        for url in (f"{api}/info", f"{api}/aggregatedlogs?appid={app}", job, f"{job}/jobattempts"):
            self.get(url)
        for task in web.listed(web.parsed(self.get(f"{job}/tasks")), "tasks", "task"):
            self.get(f"{job}/tasks/{task['id']}/attempts")

    def timeline(self, app: str) -> None:
        home = f"{self.cluster.log_server}/ws/v1/applicationhistory/apps/{app}"
        self.get(home)
        for attempt in web.as_list(web.parsed(self.get(f"{home}/appattempts")).get("appAttempt")):
            url = f"{home}/appattempts/{attempt['appAttemptId']}"
            self.get(url)
            for container in web.as_list(web.parsed(self.get(f"{url}/containers")).get("container")):
                self.get(f"{url}/containers/{container['containerId']}")


def neutral(cluster: RealCluster, text: str) -> str:
    """Renames this machine's folders. The names keep their length, so that the sizes of logs stay true."""
    jdk = Path(shutil.which("java") or "java").resolve().parents[1]
    for real, stem in ((str(cluster.folder), "/srv/hadoop/cluster-"), (str(jdk), "/srv/java/jdk-")):
        made_up = stem.ljust(len(real), "0")[: len(real)]
        for slash in ("/", "\\\\/", "%2F"):  # plain, as JSON within JSON, and in a URL
            text = text.replace(real.replace("/", slash), made_up.replace("/", slash))
    traces = [re.escape(part) for part in (cluster.folder.name, str(CACHE), str(HERE), f"{Path.home()}/")]
    traces.append(rf"(?<![\w.-]){re.escape(socket.gethostname())}(?![\w.-])")
    if found := re.search("|".join(traces), text):
        raise RuntimeError(
            f"this machine shows in a recording: {text[max(found.start() - 100, 0) : found.end() + 100]}"
        )
    return text


def save_texts(scene: str, cluster: RealCluster, client: Client, failure: Failure) -> None:
    cause, quote = failure.client_saw or (failure.cause, failure.quote)
    texts = {failure.launch.program: failure.launch.output()} if failure.launch else {}
    if cluster.log_server and quote:
        texts["yarn-logs"] = client.yarn_logs(failure.app, client.app(failure.app)["user"])
    TEXTS.mkdir(exist_ok=True)
    for program, text in texts.items():
        ending = "" if quote in text else "--without-cause"
        if len(text) < 500_000:
            (TEXTS / f"{cause}--{program}-{cluster.release}-{scene}{ending}.txt").write_text(neutral(cluster, text))


def recorded(run: str, scene: str, cluster: RealCluster, client: Client, failure: Failure) -> str:
    recorder = Recorder(cluster, failure)
    recorder.resource_manager(client)
    for app in (failure.app, *failure.related):
        recorder.application(client, app)
    own = (reply["body"] for url, reply in recorder.replies.items() if failure.app.partition("_")[2] in url)
    if not any(failure.quote in html.unescape(body) for body in own):
        raise RuntimeError(f"{scene} did not fail as it was meant to: {client.app(failure.app)['diagnostics']}")
    if run in WITH_TEXTS:
        save_texts(scene, cluster, client, failure)
    case = runs.describe(f"{run}/{scene}", cluster, client, failure)
    return neutral(cluster, json.dumps(case | {"responses": recorder.replies}))


def replace(run: str, fresh: list[str]) -> None:
    """Keeps the cases of the other runs, which may be recording at the same time."""
    with CASES.open("ab+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        packed = CASES.read_bytes()
        kept: dict[str, list[str]] = {name: [] for name in runs.RUNS}
        for line in lzma.decompress(packed).decode().splitlines() if packed else []:
            kept.get(json.loads(line)["name"].partition("/")[0], []).append(line)
        packed = lzma.compress(
            "".join(f"{line}\n" for lines in (kept | {run: fresh}).values() for line in lines).encode()
        )
        file.truncate(0)
        file.write(packed)


def record(names: list[str]) -> None:
    for run in names:
        replace(run, [recorded(run, *played) for played in runs.play(run)])
        print(f"recorded {run}", file=sys.stderr)
