"""Holds applications back, hands each to an observer, and applies the fix that it picks as it was printed."""

import copy
import dataclasses
import json
import random
import re
from collections.abc import Iterator
from xml.etree import ElementTree

from cluster import Cluster, Config, Job
from random_clusters import RandomCluster
from releases import at_least
from scenes_stuck import STUCK_SCENES, Stuck, unlimited
from stage import Question, Stage
from trials import ENDLESS, Json, Observe, arguments, trials


def megabytes(text: str) -> int:
    return int(text[:-1]) * (1024 if text.endswith("g") else 1)


def with_arguments(job: Job, args: list[str]) -> Job:
    job, words = dataclasses.replace(job), iter(args)
    for flag in words:
        value = "" if flag == "--no-label" else next(words)
        match flag:
            case "--count":
                job.count = int(value)
            case "--mem":
                job.size = job.size._replace(mb=megabytes(value))
            case "--vcores":
                job.size = job.size._replace(vcores=int(value))
            case "--am-mem":
                job.am = job.am._replace(mb=megabytes(value))
            case "--am-vcores":
                job.am = job.am._replace(vcores=int(value))
            case "--queue":
                job.queue = value
            case "--label" | "--no-label":
                job.label = value
            case _:
                raise ValueError(f"unknown flag {flag}")
    return job


def child(parent: ElementTree.Element, tag: str, name: str = "") -> ElementTree.Element:
    found = next((one for one in parent.findall(tag) if one.get("name", "") == name), None)
    return ElementTree.SubElement(parent, tag, {"name": name} if name else {}) if found is None else found


def with_settings(config: Config, settings: dict[str, str]) -> Config:
    config = copy.deepcopy(config)
    allocations = ElementTree.fromstring(f"<allocations>{config.allocations}</allocations>")
    for name, value in settings.items():
        if in_allocations := re.fullmatch(r"(queue|user)\[(.*)\]\.(\w+)", name):
            kind, path, tag = in_allocations.groups()
            spelled_out = allocations.find("queue[@name='root']") if kind == "queue" else None
            element = allocations if spelled_out is None else spelled_out
            for part in path.split(".")[1:] if kind == "queue" else [path]:
                element = child(element, kind, part)
            child(element, tag).text = value
        elif name.startswith("yarn.scheduler.capacity."):
            config.capacity[name.removeprefix("yarn.scheduler.capacity.")] = value
        else:
            config.site[name] = value
    config.allocations = "".join(ElementTree.tostring(element, encoding="unicode") for element in allocations)
    return config


def kill(cluster: Cluster, app: str) -> None:
    if app:
        cluster.apps.remove(app)
        cluster.call("kill", app)
        cluster.settle()


def prove_for_job(cluster: Cluster, name: str, question: Question, observe: Observe) -> Iterator[Json]:
    """One fix after another for a job that is not submitted, with the cluster put back in between."""
    original = cluster.config
    for number in range(4):
        fix = json.loads(observe(cluster, {"name": name, "args": arguments(question), "number": number}))
        if not fix:
            return
        if "set" in fix:
            cluster.refresh(with_settings(original, fix["set"]))
        app, status = cluster.launch(with_arguments(question.job, fix.get("args", [])), ENDLESS)
        yield dict(status)
        if "set" in fix:  # it comes last, and a maximum allocation cannot be lowered again
            return
        kill(cluster, app)


def prove_for_app(cluster: Cluster, case: Json, stuck: Stuck, observe: Observe) -> Iterator[Json]:
    if not (fix := json.loads(observe(cluster, case))):
        return
    if "set" in fix:
        cluster.refresh(with_settings(cluster.config, fix["set"]))
        yield dict(cluster.status(stuck.app))
    else:
        waited = cluster.status(stuck.app)["state"] == "ACCEPTED"
        kill(cluster, stuck.app)
        yield dict(cluster.launch(with_arguments(stuck.job, fix["args"]), 0 if waited else ENDLESS)[1])


def describe(cluster: Cluster, name: str, stuck: Stuck, blocker: str) -> Json:
    status = cluster.status(stuck.app)
    is_short = status["state"] == "ACCEPTED" or status["granted"] < stuck.job.count
    case: Json = {"name": name, "app": stuck.app, "blocker": blocker, "is_short": is_short}
    return case | {"queue": stuck.queue, "resource": stuck.resource, "deadlock": stuck.deadlock, "traced": stuck.traced}


def staged(cluster: Cluster, seed: int, only: str = "") -> Iterator[tuple[Json, Stuck]]:
    for scene in STUCK_SCENES:
        name = f"{cluster.release}-{scene.scheduler}-stuck-{scene.build.__name__}-{seed}"
        if only in name and at_least(cluster.release, *scene.since) and not at_least(cluster.release, *scene.before):
            stage = Stage(cluster, scene.scheduler, random.Random(name))
            unlimited(stage)
            stuck = scene.build(stage)
            yield describe(cluster, name, stuck, scene.blocker), stuck
            cluster.stop()


def stuck_cases(release: str, observe: Observe) -> Iterator[Json]:
    with Cluster(release) as cluster:
        for case, _ in staged(cluster, 0):
            observe(cluster, case)
            yield case


def run(release: str, first_seed: int, count: int, only: str, observe: Observe) -> Iterator[Json]:
    """Yields what the scheduler granted after each fix."""
    with Cluster(release) as cluster:
        for case, stuck in staged(cluster, first_seed, only):
            yield from prove_for_app(cluster, case, stuck, observe)
        for trial in trials(release, first_seed, 0):
            if only in trial.name and trial.has_fixes:
                yield from prove_for_job(cluster, trial.name, trial.prepare(cluster), observe)
                cluster.stop()
        for seed in range(first_seed, first_seed + count):
            scheduler = "fair" if seed % 3 == 0 else "capacity"
            name = f"{release}-{scheduler}-short-{seed}"
            if only not in name:
                continue
            plan = RandomCluster(random.Random(name), release, scheduler)
            plan.start(cluster)
            job = plan.job()
            job.count = max(2, job.count)
            yield from prove_for_job(cluster, name, Question(job), observe)
            job = dataclasses.replace(plan.job(), count=max(2, plan.total.mb // 2 // job.size.mb), size=job.size)
            app, status = cluster.launch(job, job.count)
            if status["state"] != "REFUSED":
                stuck = Stuck(app, job)
                yield from prove_for_app(cluster, describe(cluster, name, stuck, ""), stuck, observe)
            cluster.stop()
