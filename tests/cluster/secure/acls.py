"""Queues with every kind of ACL entry, and who really gets into them."""

from collections.abc import Iterator

from cluster import GROUPS, Cluster, Config, Job, Settings, Size
from web import Json

# By path below the root: who may submit, and who administers.
LISTS = {
    "default": ("*", " "),
    "teams": (" ml", " "),
    "teams.etl": ("bob", " "),
    "teams.adhoc": ("alice, staff", "bob"),  # the space makes staff a group
    "ops": (" ", " analysts"),
    "closed": (" ", " "),
}


def config(scheduler: str, switched_on: bool, root_admins: str) -> Config:
    capacity: Settings = {"root.queues": "default,teams,ops,closed", "root.teams.queues": "etl,adhoc"}
    elements = {}
    for path, (submit, administer) in {"": (" ", root_admins), **LISTS}.items():
        prefix = f"root.{path}." if path else "root."
        capacity |= {f"{prefix}acl_submit_applications": submit, f"{prefix}acl_administer_queue": administer}
        capacity |= {f"{prefix}capacity": 50 if "." in path else 25} if path else {}
        elements[path] = f"<aclSubmitApps>{submit}</aclSubmitApps><aclAdministerApps>{administer}</aclAdministerApps>"

    def queue(path: str, *children: str) -> str:
        return f'<queue name="{path.split(".")[-1] or "root"}">{elements[path]}{"".join(children)}</queue>'

    teams = queue("teams", queue("teams.etl"), queue("teams.adhoc"))
    allocations = queue("", queue("default"), teams, queue("ops"), queue("closed"))
    site: Settings = {"yarn.acl.enable": str(switched_on).lower(), "yarn.admin.acl": "yarn"}
    return Config(scheduler, site, capacity, allocations)


def trials(release: str) -> Iterator[Json]:
    """The cluster stands empty while each trial is looked at."""
    with Cluster(release) as cluster:
        for scheduler in ("capacity", "fair"):
            for switched_on, root_admins in ((True, " "), (False, " "), (True, "*")):
                cluster.start(config(scheduler, switched_on, root_admins))
                cluster.add_nodes([Size(65536, 32)] * 2)
                outcomes = []
                # A switch that is off, or a root that anyone administers, shows on any closed queue.
                for path in sorted(LISTS.keys() - {"teams"}) if switched_on and root_admins == " " else ["closed"]:
                    queue = f"root.{path}" if scheduler == "fair" else path.split(".")[-1]
                    for user in GROUPS:
                        status = cluster.launch(Job(user, queue), 0)[1]
                        outcomes.append({**status, "user": user, "queue": queue})
                        cluster.end_all()
                name = f"{release} {scheduler}, yarn.acl.enable={switched_on}, root admins '{root_admins}'"
                yield {"name": name, "rm": cluster.url, "conf": str(cluster.conf), "outcomes": outcomes}
                cluster.stop()
