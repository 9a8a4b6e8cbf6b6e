"""Fetches a Hadoop release from Maven Central, once, and compiles the driver against it."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

DRIVER = Path(__file__).resolve().parent / "Driver.java"
CACHE = Path(os.environ.get("YARN_LAB_CACHE", Path.home() / ".cache/yarn-tools-lab"))
RELEASES = ["2.7.3", "2.10.2", "3.3.6", "3.4.2", "3.5.0"]


def at_least(release: str, major: int, minor: int) -> bool:
    return tuple(map(int, release.split(".")[:2])) >= (major, minor)


def dependency(group: str, artifact: str, details: str) -> str:
    return f"<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>{details}</dependency>"


def pom(release: str) -> str:
    version = f"<version>{release}</version>"
    names = ["common", "yarn-server-resourcemanager", "yarn-client"]
    if at_least(release, 2, 9):
        names.append("yarn-server-timelineservice")  # "provided" in the RM's pom, yet needed to start
    wanted = [dependency("org.apache.hadoop", f"hadoop-{name}", version) for name in names]
    if at_least(release, 3, 3):
        wanted.append(dependency("org.slf4j", "slf4j-reload4j", "<scope>runtime</scope>"))
    elif at_least(release, 3, 0):  # these count on a class that Java 11 dropped
        wanted.append(dependency("javax.activation", "activation", "<version>1.1.1</version>"))
    # Without Hadoop's own version pins Maven picks clashing Jackson and HttpClient jars.
    pins = dependency("org.apache.hadoop", "hadoop-project", f"{version}<type>pom</type><scope>import</scope>")
    return (
        "<project><modelVersion>4.0.0</modelVersion><groupId>lab</groupId><artifactId>lab</artifactId>"
        f"<version>1</version><dependencyManagement><dependencies>{pins}</dependencies></dependencyManagement>"
        f"<dependencies>{''.join(wanted)}</dependencies></project>"
    )


def classpath(release: str) -> str:
    home = CACHE / release
    if not (home / "lib").is_dir():
        home.mkdir(parents=True, exist_ok=True)
        (home / "pom.xml").write_text(pom(release))
        copy = "mvn -q -B dependency:copy-dependencies -DoutputDirectory=lib.partial -DincludeScope=runtime"
        subprocess.run(copy.split(), cwd=home, check=True, stdout=sys.stderr)
        (home / "lib.partial").rename(home / "lib")
    classes = home / f"driver-{hashlib.sha256(DRIVER.read_bytes()).hexdigest()[:12]}"
    if not (classes / "Driver.class").exists():
        # Hadoop's jars name other jars and annotations that are not there, which "path" and "classfile" report.
        lint = ["-Xlint:all,-path,-classfile,-serial", "-Werror", "-proc:none"]
        subprocess.run(["javac", *lint, "-cp", f"{home}/lib/*", "-d", str(classes), str(DRIVER)], check=True)
    return f"{classes}:{home}/lib/*"
