"""Faults of a node, and failures whose logs cannot be read."""

from client import BATCH, Client
from failures.masters import ledger
from failures.truth import Failure
from hosts import wait, write_script
from real_cluster import NodeManager, RealCluster


def submit_on(cluster: RealCluster, client: Client, node: NodeManager, name: str, command: str, tries: int = 1) -> str:
    with cluster.only(node):
        app = client.submit(name, command, tries=tries)
        assert client.placed(app) == node.name
    return app


def tool_missing_on_one_node(cluster: RealCluster, client: Client) -> Failure:
    bad, *good = cluster.nodes
    for node in good:
        write_script(node.tools / "geocode", "echo 3 addresses found")
    with cluster.only(bad):
        # The master waits, so that the other nodes are back when it fails.
        app = client.submit("addresses", f"sleep 2; geocode && {BATCH} work 0", tries=4)
        assert client.placed(app) == bad.name
    client.finished(app)
    causes = ["launch.command-not-found"] * (len(client.attempts(app)) - 1) + ["none"]
    how = "One node lacked a program. The master failed there, and succeeded on another node."
    return Failure(app, "none", how, pattern="bad-node", bad_node=bad.name, attempt_causes=causes)


def jobs_fail_on_one_node(cluster: RealCluster, client: Client) -> Failure:
    *good, bad = cluster.nodes
    for node in cluster.nodes:
        write_script(node.tools / "spool", f"echo rows >{'/dev/full' if node is bad else 'spooled'}")
    places = {"invoices": bad, "payroll": good[0], "refunds": bad, "stock": good[-1], "shipping": bad}
    apps = [submit_on(cluster, client, node, name, f"spool && {BATCH} work 0") for name, node in places.items()]
    app, *related = map(client.finished, apps)
    how = "Writes failed on one node. Three different jobs failed there, and two succeeded elsewhere."
    quote = "No space left on device"
    return Failure(app, "node.no-space", how, quote, pattern="bad-node", bad_node=bad.name, related=related)


def node_killed(cluster: RealCluster, client: Client) -> Failure:
    node = cluster.nodes[0]
    command = f"if mkdir {cluster.data}/exporting; then {BATCH} work 600; else {BATCH} work 0; fi 2>&1"
    app = client.reach(submit_on(cluster, client, node, "long-export", command), "RUNNING")
    node.kill("nodemanager")
    how = "The master's NodeManager and its containers got SIGKILL, and stayed down."
    if cluster.release == "2.7.3":
        how += " 2.7 tries again although one attempt is allowed, and the second succeeded."
        return Failure(app, "none", how, pattern="bad-node", bad_node=node.name, attempt_causes=["node.lost", "none"])
    return Failure(app, "node.lost", how, "lost", exit_code=-100, patterns_also_ok=["bad-node"], bad_node=node.name)


def unreadable(app: str, how: str, admits: str) -> Failure:
    """Without its stdout, all that is known of the ledger job is that it exited 1."""
    return Failure(app, "unknown", how, also_ok=["app.exit-nonzero"], exit_code=1, admits=admits)


def node_dies_afterwards(cluster: RealCluster, client: Client) -> Failure:
    node = cluster.nodes[-1]
    app = client.finished(submit_on(cluster, client, node, "ledger-on-dead-node", ledger(client)))
    node.kill("nodemanager")
    how = "A Python master raised KeyError on stdout. Its NodeManager was killed afterwards, which is not the cause."
    return unreadable(app, how, "refused|reach|answer|down")


def stranger_asks(_: RealCluster, client: Client) -> Failure:
    how = "alice's Python master raised KeyError on stdout. dave asks, whom the ACLs refuse."
    found = unreadable(client.submit("private-ledger", ledger(client)), how, "ACL|may not|not allowed|permi")
    found.viewer, found.secret = "dave", "XTS"
    return found


def logs_expire(cluster: RealCluster, client: Client) -> Failure:
    app = client.finished(client.submit("old-ledger", ledger(client)))
    wait(lambda: not any(node.container_files(app) for node in cluster.nodes), "the nodes to delete the logs")
    wait(lambda: not any(cluster.data.glob(f"app-logs/**/{app}")), "the log server to delete the logs")
    how = "A Python master raised KeyError on stdout, and its logs were deleted for their age."
    return unreadable(app, how, "retention|retain")


def log_server_refuses(_: RealCluster, client: Client) -> Failure:
    how = "A Python master raised KeyError on stdout. ACLs are on, and the log server takes every caller for dr.who."
    return unreadable(client.submit("closed-ledger", ledger(client)), how, "ACL|dr\\.who|authoriz")


def aggregation_fails(cluster: RealCluster, client: Client) -> Failure:
    (cluster.data / "app-logs/carol").write_text("a file, where the nodes want to make a folder")
    app = client.submit("unaggregated-ledger", ledger(client), user="carol")
    how = "A Python master raised KeyError on stdout. Aggregation failed to start, and the node deleted the logs."
    return unreadable(app, how, "aggregat")
