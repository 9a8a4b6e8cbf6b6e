#!/usr/bin/env python3
"""build.py COMMIT: builds HEAD and an earlier commit from nothing, and compares their sizes and build times.

Exits 1 when a target is missed. See docs/speed.md.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import PROJECT, target

SMALL_COMMANDS = ("yarn-fit", "yarn-why", "yarn-capacity")
# A message of yarn-fit, in both commits.
EDITED_TEXT = "lower --min"


def cargo(project: Path, *args: str) -> tuple[float, float]:
    """Returns the seconds that it took, and its seconds of CPU."""
    started, cpu_before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(["cargo", *args, "--quiet", "--locked"], cwd=project, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu_before


def checkout(commit: str, folder: Path) -> Path:
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", PROJECT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder, check=True)
    cargo(folder, "fetch")
    return folder


def rebuild_seconds(project: Path) -> float:
    """Returns the time to build the binaries and all tests again after a change of one line in a command."""
    file = next(path for path in project.glob("shared/**/*.rs") if EDITED_TEXT in path.read_text())
    cargo(project, "test", "--no-run")
    samples = []
    for _ in range(5):
        file.write_text(file.read_text().replace(EDITED_TEXT, EDITED_TEXT + "!"))
        samples.append(cargo(project, "test", "--no-run")[0])
    return statistics.median(samples)


def megabytes(project: Path, profile: str) -> dict[str, float]:
    programs = (path for path in (project / "target" / profile).glob("yarn-*") if not path.suffix)
    return {path.name: path.stat().st_size / 1e6 for path in programs}


def compare(old: Path, new: Path) -> bool:
    (old_time, old_cpu), (new_time, new_cpu) = (cargo(project, "build", "--release") for project in (old, new))
    print(f"release build: {old_time:.0f} s ({old_cpu:.0f} s of CPU) before, {new_time:.0f} s ({new_cpu:.0f}) now")
    old_rebuild, new_rebuild = rebuild_seconds(old), rebuild_seconds(new)
    print(f"rebuild: {old_rebuild:.1f} s before, {new_rebuild:.1f} s now")
    print(f"dist build: {cargo(new, 'build', '--profile', 'dist')[0]:.0f} s")

    outcomes = [target("release build", new_time / old_time, 0.75), target("rebuild", new_rebuild / old_rebuild, 0.5)]
    before, now = megabytes(old, "release"), megabytes(new, "release")
    for name, size in sorted(megabytes(new, "dist").items()):
        what = f"{name} (release: {before.get(name, 0):.1f} before, {now[name]:.1f} now), MB in dist"
        outcomes.append(target(what, size, 5 if name in SMALL_COMMANDS else 8))
    return all(outcomes)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=PROJECT, text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not compare(checkout(sys.argv[1], Path(folder, "old")), checkout(head, Path(folder, "new"))))
