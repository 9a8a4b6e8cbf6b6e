#!/usr/bin/env python3
"""A stock ResourceManager from Maven Central, with simulated nodes. See README.md in this folder."""

import argparse
import gzip
import json
import lzma
import signal
import sys
import time
from pathlib import Path

import demo
import recording
import trials
from cluster import GROUPS, Cluster
from releases import RELEASES
from trials import Json

PROJECT = Path(__file__).resolve().parents[2]


def up(options: argparse.Namespace) -> None:
    with Cluster(options.release) as cluster:
        if options.trial:
            wanted = f"{options.release}-{options.trial}"
            listed = trials.trials(options.release, int(options.trial.rsplit("-", 1)[-1]), 1)
            trial = next((trial for trial in listed if trial.name == wanted), None) or sys.exit(f"no trial {wanted}")
            print("# yarn-fit", *trials.arguments(trial.prepare(cluster)))
        elif options.release == demo.RELEASE:
            demo.start(cluster)
        else:
            trials.random_trial(options.release, "capacity", 0).prepare(cluster)
        print(f"export HADOOP_CONF_DIR={cluster.conf}  # {cluster.url}; Ctrl-C stops it", flush=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            signal.pause()
        except KeyboardInterrupt:
            print()


def live(options: argparse.Namespace) -> None:
    def hand_over(cluster: Cluster, case: Json) -> None:
        print(json.dumps({**case, "rm": cluster.url, "conf": str(cluster.conf)}), flush=True)
        if not sys.stdin.readline():
            sys.exit("the test has gone away")

    listed = [
        trial for trial in trials.trials(options.release, options.seed, options.count) if options.only in trial.name
    ]
    for case in trials.run(options.release, listed, hand_over):
        print(json.dumps(case["truth"]), flush=True)


def record(options: argparse.Namespace) -> None:
    def take(cluster: Cluster, case: Json) -> None:
        case |= {"replies": recording.replies(cluster), "files": recording.files(cluster)}

    for release in options.releases or RELEASES:
        cases = trials.run(release, trials.trials(release, 0, 16), take)
        text = "".join(json.dumps(case) + "\n" for case in cases)
        (PROJECT / f"tests/recordings/{release}.jsonl.xz").write_bytes(lzma.compress(text.encode()))


def record_demo(_: argparse.Namespace) -> None:
    with Cluster(demo.RELEASE) as cluster:
        demo.start(cluster)
        look = {"taken_ms": int(time.time() * 1000), "user": demo.USER, "groups": GROUPS}
        look |= {"replies": recording.replies(cluster), "files": recording.files(cluster)}
    (PROJECT / "shared/src/source/demo.json.gz").write_bytes(gzip.compress(json.dumps(look).encode(), mtime=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    command = commands.add_parser("up", help="keep a busy cluster up until interrupted")
    command.add_argument("release", nargs="?", default=demo.RELEASE)
    command.add_argument("trial", nargs="?", help="a trial's name without the release, such as fair-random-7")
    command.set_defaults(run=up)

    command = commands.add_parser("live", help="serve trials to tests/live.rs over standard input and output")
    command.add_argument("release")
    command.add_argument("--seed", type=int, default=100)
    command.add_argument("--count", type=int, default=24)
    command.add_argument("--only", default="", help="only the trials whose name holds this")
    command.set_defaults(run=live)

    command = commands.add_parser("record", help="make tests/recordings anew")
    command.add_argument("releases", nargs="*")
    command.set_defaults(run=record)

    commands.add_parser("demo", help="make the recording behind --demo anew").set_defaults(run=record_demo)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
