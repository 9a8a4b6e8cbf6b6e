"""Scenes in which one application is held back by one known limit."""

from collections.abc import Callable
from dataclasses import dataclass

from cluster import Job, Size, host
from random_clusters import DOMINANT
from stage import Stage

USERS = ["alice", "bob", "carol", "dave"]


@dataclass
class Stuck:
    app: str
    job: Job
    queue: str = ""  # the end of the path of the queue whose limit binds
    resource: str = ""
    deadlock: bool = False
    traced: bool = False  # whether the scheduler's trace must name a reserved node


@dataclass
class StuckScene:
    build: Callable[[Stage], Stuck]
    blocker: str
    scheduler: str
    since: tuple[int, int]
    before: tuple[int, int]


STUCK_SCENES: list[StuckScene] = []
Build = Callable[[Stage], Stuck]


def stuck(
    blocker: str, schedulers: str, since: tuple[int, int] = (2, 7), before: tuple[int, int] = (9, 0)
) -> Callable[[Build], Build]:
    def register(build: Build) -> Build:
        STUCK_SCENES.extend(StuckScene(build, blocker, scheduler, since, before) for scheduler in schedulers.split())
        return build

    return register


def unlimited(s: Stage) -> None:
    s.capacity["maximum-am-resource-percent"] = 1
    s.capacity.update({f"root.{leaf}.user-limit-factor": 100 for leaf in ("default", "teams.etl", "teams.adhoc")})


def submit(s: Stage, size: Size, count: int, am: int = 1024, user: str = "alice", queue: str = "etl") -> Stuck:
    job = Job(user, s.queue(queue), size, count, Size(am), name=f"{user}-job")
    return Stuck(s.cluster.launch(job, count)[0], job)


def until_stuck(s: Stage, users: list[str], am: int) -> Stuck:
    launched = (submit(s, Size(1024), 0, am, user) for user in users * 200)
    return next(one for one in launched if s.cluster.status(one.app)["state"] == "ACCEPTED")


@stuck("queue.am-limit", "capacity fair")
def am_share_spent(s: Stage) -> Stuck:
    s.capacity["root.teams.etl.maximum-am-resource-percent"] = 0.05
    s.fair["etl"] = "<maxAMShare>0.05</maxAMShare>"
    s.start(loaded=False)
    return until_stuck(s, USERS, s.rng.choice([2048, 3072]))


@stuck("queue.am-limit", "capacity fair")
def am_share_spent_by_hidden_apps(s: Stage) -> Stuck:
    s.site.update({"yarn.acl.enable": "true", "yarn.admin.acl": "yarn"})
    s.site["yarn.webapp.filter-entity-list-by-user"] = s.rng.choice(["true", "false"])
    s.capacity.update({"root.acl_administer_queue": " ", "root.teams.etl.maximum-am-resource-percent": 0.05})
    s.fair.update({"etl": "<maxAMShare>0.05</maxAMShare>", "root": "<aclAdministerApps> </aclAdministerApps>"})
    s.start(loaded=False)
    s.cluster.call("kill", until_stuck(s, USERS[1:], 2048).app)
    return submit(s, Size(1024), 0, 2048)


@stuck("user.am-limit", "capacity")
def user_am_share_spent(s: Stage) -> Stuck:
    s.capacity.update({"root.teams.etl.maximum-am-resource-percent": 0.2, "root.teams.etl.user-limit-factor": 1})
    s.start()
    return until_stuck(s, ["alice"], 2048)


@stuck("user.limit", "capacity")
def user_limit_on_an_idle_cluster(s: Stage) -> Stuck:
    s.capacity["root.teams.etl.user-limit-factor"] = 1
    s.start()
    return submit(s, Size(4096), s.total_mb // 2 // 4096)


@stuck("user.limit", "capacity")
def own_job_blocks_the_next(s: Stage) -> Stuck:
    s.capacity["root.teams.etl.user-limit-factor"] = 1
    s.start()
    s.run("alice", "etl", Size(4096), 60)
    return submit(s, Size(1024), 0)


@stuck("queue.max-capacity", "capacity fair")
def leaf_at_its_maximum(s: Stage) -> Stuck:
    s.capacity["root.teams.etl.maximum-capacity"] = 75
    s.capacity["root.teams.maximum-capacity"] = 70
    s.fair["etl"] = f"<maxResources>{s.total_mb // 2} mb,900 vcores</maxResources>"
    s.start(loaded=False)
    found = submit(s, Size(4096), s.total_mb * 6 // 10 // 4096)
    found.queue = "etl"
    return found


@stuck("queue.max-capacity", "capacity fair")
def sibling_fills_the_parent(s: Stage) -> Stuck:
    s.capacity["root.teams.maximum-capacity"] = 50
    s.fair["teams"] = f"<maxResources>{s.total_mb // 2} mb,900 vcores</maxResources>"
    s.start(loaded=False)
    s.run("bob", "adhoc", Size(4096), int(s.total_mb * 0.42) // 4096)
    found = submit(s, Size(4096), 14)
    found.queue = "teams"
    return found


@stuck("queue.max-capacity", "capacity fair")
def masters_fill_the_queue(s: Stage) -> Stuck:
    s.capacity.update({"root.teams.maximum-capacity": 50})
    s.fair["teams"] = f"<maxResources>{s.total_mb // 2} mb,900 vcores</maxResources>"
    s.fair["etl"] = "<maxAMShare>-1.0</maxAMShare>"
    s.start(loaded=False)
    masters = [submit(s, Size(8192), 0, s.node.mb // 4, USERS[n % 4]) for n in range(s.nodes * 2)]
    for master in masters:
        s.cluster.call("ask", master.app, Size(8192), 1, "")
    s.cluster.settle()
    last = masters[-1]
    last.job.count, last.deadlock = 1, True
    if s.is_fair and not s.at_least(2, 8):  # overshoots its maximum by one, so the first master got its worker
        last.deadlock = False
    return last


@stuck("nodes.full", "capacity fair fifo")
def another_queue_holds_the_cluster(s: Stage) -> Stuck:
    s.start(loaded=False)
    submit(s, Size(4096), s.total_mb // 4096 - 1, 4096, "bob", "default")
    found = submit(s, Size(1024), 0)
    found.resource = "memory"
    return found


@stuck("nodes.full", "capacity fair")
def vcores_run_out_first(s: Stage) -> Stuck:
    s.capacity["resource-calculator"] = DOMINANT
    s.start(loaded=False)
    job = Job(queue=s.queue("default"), size=Size(1024, 8), count=s.nodes * 5, am=Size(1024, 8))
    return Stuck(s.cluster.launch(job, job.count)[0], job, resource="vcores")


@stuck("nodes.fragmented", "capacity fair fifo")
def room_in_total_but_on_no_node(s: Stage) -> Stuck:
    s.start(loaded=False)
    s.run("bob", "default", Size(s.node.mb * 5 // 8), s.nodes)
    return submit(s, Size(s.node.mb // 2), 2)


@stuck("nodes.reserved", "capacity")
def free_room_is_reserved(s: Stage) -> Stuck:
    s.start(nodes=1, loaded=False)
    s.run("bob", "default", Size(s.node.mb * 5 // 8), 1)
    greedy = submit(s, Size(1024), 0, user="carol", queue="adhoc")
    s.cluster.add_nodes([Size(s.node.mb // 4, 32)])  # too small for either job that follows
    s.cluster.call("ask", greedy.app, Size(s.node.mb // 2), 1, "")
    s.cluster.settle()
    found = submit(s, Size(1024), 0, s.node.mb * 9 // 32)
    found.traced = s.at_least(2, 9)
    return found


@stuck("nodes.full", "capacity fair")
def request_is_tied_to_one_host(s: Stage) -> Stuck:
    s.start(loaded=False)
    found = submit(s, Size(8192), 0, 8192)
    found.job.count = s.node.mb // 8192 + 2
    s.cluster.call("ask-on", found.app, Size(8192), found.job.count, host(2))
    s.cluster.settle(12)
    return found


@stuck("queue.no-nodes", "capacity fair")
def every_node_is_blacklisted(s: Stage) -> Stuck:
    s.start()
    found = submit(s, Size(2048), 0)
    found.job.count = 3
    s.cluster.call("blacklist", found.app, ",".join(host(index) for index in range(1, s.nodes + 1)))
    s.cluster.call("ask", found.app, Size(2048), 3, "")
    s.cluster.settle()
    return found


@stuck("nodes.too-small", "capacity", since=(2, 8))
def partition_has_only_small_nodes(s: Stage) -> Stuck:
    s.share_label("edge", {"root.default": 100})
    s.start()
    s.add_labelled("edge", Size(8192, 8), 3)
    job = Job(size=Size(12288), count=1, label="edge")
    return Stuck(s.cluster.launch(job, 1)[0], job)


@stuck("queue.no-nodes", "capacity fair")
def every_node_is_unhealthy_or_lost(s: Stage) -> Stuck:
    s.start(loaded=False)
    s.cluster.call("lose", host(1))
    for index in range(2, s.nodes + 1):
        s.cluster.make_unhealthy(index)
    return submit(s, Size(1024), 0)


@stuck("queue.max-running", "fair")
@stuck("queue.max-running", "capacity", since=(3, 3))
def parent_runs_its_most(s: Stage) -> Stuck:
    most = s.rng.randint(1, 3)
    s.capacity["root.teams.max-parallel-apps"] = most
    s.fair["teams"] = f"<maxRunningApps>{most}</maxRunningApps>"
    s.start(loaded=False)
    for user in USERS[1 : most + 1]:
        s.run(user, "adhoc", Size(1024), 1)
    found = submit(s, Size(1024), 0)
    found.queue = "teams" if s.is_fair or s.at_least(3, 4) else ""
    return found


@stuck("user.max-running", "fair")
@stuck("user.max-running", "capacity", since=(3, 4))
def user_runs_their_most(s: Stage) -> Stuck:
    s.capacity["user.alice.max-parallel-apps"] = 2
    s.fair["top"] = '<user name="alice"><maxRunningApps>2</maxRunningApps></user>'
    s.start(loaded=False)
    for user, queue in (("alice", "default"), ("alice", "adhoc"), ("bob", "etl")):
        s.run(user, queue, Size(1024), 1)
    return submit(s, Size(1024), 0)


@stuck("queue.am-leak", "fair", before=(2, 8))
def finished_jobs_leak_the_am_share(s: Stage) -> Stuck:
    """YARN-3415: a job that exits with a request still open is charged for one more AM, for ever."""
    s.start(loaded=False)
    while s.cluster.status((found := submit(s, Size(1024), 0, user=s.rng.choice(USERS))).app)["state"] == "RUNNING":
        s.cluster.call("ask", found.app, Size(s.rng.choice([6144, 12288])), 1, "")
        s.cluster.call("finish", found.app)
    return found


@stuck("am.not-registered", "capacity fair fifo")
def master_never_calls_back(s: Stage) -> Stuck:
    s.start()
    job = Job(queue=s.queue("etl"), count=0, registers=False)
    return Stuck(s.cluster.launch(job, 0)[0], job)


@stuck("none", "capacity fair fifo")
def nothing_is_wrong(s: Stage) -> Stuck:
    s.start()
    return submit(s, Size(4096), 3)
