"""Loopback addresses that act as the hosts of a cluster, each with its own files and stock Hadoop daemons."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import releases
from cluster import Settings, properties_xml

T = TypeVar("T")
JVM = [
    "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:CompressedClassSpaceSize=128m",
    "--add-opens=java.base/java.lang=ALL-UNNAMED", "-Dcom.sun.xml.bind.v2.bytecode.ClassTailor.noOptimize=true",
    "-Djava.net.preferIPv4Stack=true", "-Duser.timezone=UTC",
]  # fmt: skip
LOG4J = """hadoop.root.logger=INFO,console
log4j.rootLogger=${hadoop.root.logger}
log4j.logger.http.requests=WARN
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c{2}: %m%n
log4j.appender.file=org.apache.log4j.FileAppender
log4j.appender.file.File=${hadoop.log.dir}/${hadoop.log.file}
log4j.appender.file.layout=org.apache.log4j.PatternLayout
log4j.appender.file.layout.ConversionPattern=%d{ISO8601} %p %c: %m%n
"""
MAIN_CLASSES = {
    "resourcemanager": "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager",
    "nodemanager": "org.apache.hadoop.yarn.server.nodemanager.NodeManager",
    "historyserver": "org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer",
    "timelineserver": "org.apache.hadoop.yarn.server.applicationhistoryservice.ApplicationHistoryServer",
}


def wait(test: Callable[[], T | None], what: str, seconds: float = 180) -> T:
    deadline = time.monotonic() + seconds
    while not (value := test()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.25)
    return value


def write_script(path: Path, body: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/bash\n{body}\n")
    path.chmod(0o755)


def link(source: str | Path, target: str | Path) -> None:
    """Not a symbolic link, which the JVM would resolve and then write into logs."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def family(pid: int) -> list[int]:
    """A process and its descendants, parents first."""
    children: dict[int, list[int]] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            children.setdefault(int(stat.read_text().rpartition(")")[2].split()[1]), []).append(int(stat.parent.name))
    found = [pid]
    for parent in found:
        found += children.get(parent, [])
    return found


def kill_family(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        process.send_signal(signal.SIGSTOP)  # or it could start a child that the list lacks
        for pid in family(process.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        process.wait()


def claim_network() -> tuple[str, socket.socket]:
    """The first three numbers of addresses that no other lab has while the socket is open."""
    for number in range(256):
        claim = socket.socket()
        try:
            claim.bind((f"127.20.{number}.1", 8000))
        except OSError:
            claim.close()
            continue
        return f"127.20.{number}", claim
    raise RuntimeError("no address of 127.20.0.0/16 can be bound")


class Site:
    """What the hosts of one cluster share: a network, a folder, and Hadoop. Leaving it ends all their processes."""

    def __init__(self, release: str) -> None:
        jars, library = releases.jars(release, full=True), releases.loopback_library()
        batch = releases.compiled(releases.HERE / "jobs/Batch.java", jars)
        self.release = release
        self.processes: list[subprocess.Popen[bytes]] = []
        self.network, self.claim = claim_network()
        self.folder = Path(tempfile.mkdtemp(prefix="yarn-lab-")).resolve()
        self.lib, self.data = self.folder / "lib", self.folder / "data"
        shutil.copytree(jars, self.lib, copy_function=link)
        shutil.copytree(batch, self.folder / "jobs")
        link(library, self.folder / "loopback.so")
        self.data.mkdir()
        # A private hosts file keeps the JVMs away from DNS. They read it at each look-up.
        (self.folder / "hosts").write_text("127.0.0.1 localhost\n")

    def __enter__(self) -> Site:
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self.processes):
            kill_family(process)
        self.claim.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def address(self, number: int) -> str:
        return f"{self.network}.{number}"


class Host:
    def __init__(self, site: Site, address: str, settings: Settings, name: str = "") -> None:
        """Without a name it goes by its address, which needs no DNS."""
        self.site, self.address, self.name = site, address, name or address
        self.folder = site.folder / self.name
        self.conf, self.logs, self.tools = self.folder / "conf", self.folder / "logs", self.folder / "bin"
        self.java = self.folder / "jdk/bin/java"
        self.classpath = f"{self.conf}:{site.lib}/*"
        self.daemons: dict[str, subprocess.Popen[bytes]] = {}
        self.env = {
            "PATH": f"{self.tools}:/usr/bin:/bin",
            "HOME": str(self.folder),
            "LANG": "C.UTF-8",
            "MALLOC_ARENA_MAX": "4",
            "JAVA_HOME": str(self.folder / "jdk"),
            "HADOOP_CONF_DIR": str(self.conf),
            "SPARK_LOCAL_IP": address,
            **{f"HADOOP_{part}HOME": str(site.folder) for part in ("", "COMMON_", "YARN_", "MAPRED_")},
        }
        for folder in (self.conf, self.logs, self.tools):
            folder.mkdir(parents=True)
        with (site.folder / "hosts").open("a") as hosts:
            hosts.write(f"{address} {self.name}\n")
        java = shutil.which("java") or "java"
        identity = f"LAB_HOST_NAME={self.name} LAB_HOST_ADDRESS={address} LD_PRELOAD={site.folder}/loopback.so"
        flags = " ".join([*JVM, f"-Djdk.net.hosts.file={site.folder}/hosts", f"-Duser.home={self.folder}"])
        write_script(self.java, f'{identity} exec {java} {flags} -Djava.io.tmpdir={self.folder}/tmp "$@"')
        (self.folder / "tmp").mkdir()
        # The kill of procps 4 misreads how 2.7 names a process group, and containers would survive.
        write_script(self.tools / "kill", 'kill "$@"')
        (self.tools / "python3").symlink_to(
            shutil.which("python3", path="/usr/bin:/bin") or os.path.realpath(sys.executable)
        )
        (self.conf / "log4j.properties").write_text(LOG4J)
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Sorts each setting into the file that Hadoop reads it from. `{host}` stands for this host's folder."""
        homes = {
            "yarn.scheduler.capacity.": "capacity-scheduler.xml",
            "yarn.app.mapreduce.": "mapred-site.xml",
            "mapreduce.": "mapred-site.xml",
            "yarn.": "yarn-site.xml",
            "": "core-site.xml",
        }
        files: dict[str, Settings] = {file: {} for file in homes.values()}
        for name, value in settings.items():
            file = next(file for prefix, file in homes.items() if name.startswith(prefix))
            files[file][name] = str(value).replace("{host}", str(self.folder))
        for file, properties in files.items():
            (self.conf / file).write_text(properties_xml(properties))

    def spawn(self, command: list[str], output: Path, env: dict[str, str]) -> subprocess.Popen[bytes]:
        with output.open("ab") as out:
            process = subprocess.Popen(
                command,
                env=self.env | env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=out,
                start_new_session=True,
            )
        self.site.processes.append(process)
        return process

    def start(self, role: str) -> None:
        """Returns at once, so that daemons start side by side."""
        stem = f"hadoop-yarn-{role}-{self.name}"
        flags = [f"-D{name}.log.dir={self.logs}" for name in ("hadoop", "yarn")]
        flags += ["-Dhadoop.root.logger=INFO,file", f"-Dhadoop.log.file={stem}.log", "-Duser.name=yarn"]
        # Checking Hadoop's bytecode is a good part of a daemon's start.
        flags += ["-Xmx384m", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"]
        command = [str(self.java), *flags, "-cp", self.classpath, MAIN_CLASSES[role]]
        self.daemons[role] = self.spawn(command, self.logs / f"{stem}.out", {"HADOOP_USER_NAME": "yarn"})

    def kill(self, role: str) -> None:
        """As a power cut would: the daemon and its containers get no time to report."""
        kill_family(self.daemons.pop(role))

    def check(self) -> None:
        for role, daemon in self.daemons.items():
            if daemon.poll() is not None:
                ends = [file.read_text(errors="replace")[-3000:] for file in self.logs.glob(f"*-{role}-*")]
                raise RuntimeError("\n".join([f"the {role} of {self.name} has ended:", *ends]))
