"""Application masters that fail by themselves, submitted through REST."""

from client import BATCH, Client
from failures.truth import Failure, Scene
from real_cluster import RealCluster

LEDGER = """import sys
print("reading 3 rows", flush=True)
rates = {"EUR": 1.0}
print(sum(rates[currency] for currency in ("EUR", "EUR", "XTS")))
"""
NOISE = """import sys
for part in range(30_000):
    print(f"INFO cleanup: removed the temporary files of partition {part % 100}, all of them", file=sys.stderr)
"""
RECOVERS = """import logging
try:
    open("cached-rates.json")
except OSError:
    logging.exception("no cached rates, so they are computed again")
for step in range(200):
    logging.warning("step %d is done", step)
"""


def ledger(client: Client) -> str:
    """A command whose traceback goes to stdout, which YARN never copies into the diagnostics."""
    return f"python3 {client.script('ledger.py', LEDGER)} 2>&1"


def script_raises(_: RealCluster, client: Client) -> Failure:
    app = client.submit("ledger", ledger(client), tries=2)
    how = "A Python master raised KeyError on both attempts, and wrote the traceback to stdout."
    causes = ["python.exception"] * 2
    return Failure(app, causes[0], how, "KeyError: 'XTS'", exit_code=1, pattern="bad-job", attempt_causes=causes)


def buried_traceback(_: RealCluster, client: Client) -> Failure:
    job, noise = client.script("ledger.py", LEDGER), client.script("cleanup.py", NOISE)
    wrapper = client.script("wrapper.sh", f"python3 {job}\nstatus=$?\npython3 {noise}\nexit $status\n")
    app = client.submit("ledger-then-cleanup", f"bash {wrapper}")
    how = "A Python master raised KeyError, and its wrapper then wrote 2 MB to the same stderr."
    return Failure(app, "python.exception", how, "KeyError: 'XTS'", exit_code=1)


def buried_heap(_: RealCluster, client: Client) -> Failure:
    noise = f"python3 {client.script('cleanup.py', NOISE)}"
    app = client.submit("index", f"({noise}; {BATCH} fill-heap; {noise}; exit 1) 2>&1")
    how = "A JVM ran out of heap in the middle of 4 MB of stdout."
    return Failure(app, "memory.java-heap", how, "Java heap space", exit_code=1)


def recovers_then_fails(_: RealCluster, client: Client) -> Failure:
    app = client.submit("rates", f"python3 {client.script('rates.py', RECOVERS + 'import fxrates')}")
    how = "A Python master logged an exception that it recovered from, and later imported a missing module."
    return Failure(app, "python.module-missing", how, "No module named 'fxrates'", exit_code=1)


def recovers_and_succeeds(_: RealCluster, client: Client) -> Failure:
    app = client.submit("rates-ok", f"python3 {client.script('rates_ok.py', RECOVERS)} && {BATCH} work 0")
    return Failure(app, "none", "A master logged a traceback, recovered, and succeeded.")


def never_registers(_: RealCluster, client: Client) -> Failure:
    app = client.submit("report", "echo report written")
    how = "A master exited 0 without ever calling the ResourceManager, which YARN counts as a failure."
    return Failure(app, "unknown", how)


def newer_class_file(cluster: RealCluster, client: Client) -> Failure:
    code = bytearray((cluster.folder / "jobs/Batch.class").read_bytes())
    code[7] = 69  # the version of Java 25
    (cluster.data / "Batch.class").write_bytes(code)
    app = client.submit("newer-java", f"$JAVA_HOME/bin/java -Xmx64m -cp {cluster.data} Batch")
    how = "The main class was marked as compiled for Java 25."
    return Failure(app, "java.version-mismatch", how, "UnsupportedClassVersionError", exit_code=1)


def command(name: str, text: str, cause: str, quote: str, how: str, *also_ok: str, code: int = 1) -> Scene:
    def scene(_: RealCluster, client: Client) -> Failure:
        return Failure(client.submit(name, text), cause, how, quote, list(also_ok), exit_code=code)

    scene.__name__ = name
    return scene


def batch_with(flags: str) -> str:
    return BATCH.replace("-Xmx64m", flags)


COMMANDS = [
    command("silent", "exit 7", "app.exit-nonzero", "", "The master exited 7 and wrote nothing.", "unknown", code=7),
    command("direct_buffers", f"{batch_with('-Xmx32m')} fill-buffers", "memory.direct-buffer", "direct buffer memory",
            "A JVM kept allocating direct buffers."),
    command("metaspace", f"{batch_with('-Xmx64m -XX:MaxMetaspaceSize=6m -XX:+ExitOnOutOfMemoryError')} work 0",
            "memory.metaspace", "Metaspace", "A JVM had 6 MB for its classes, and said so on stdout.", code=3),
    command("address_space", f"ulimit -v 3000000; {batch_with('-Xmx4g')} work 0", "memory.native-alloc",
            "Could not reserve enough space", "A JVM could not reserve its heap, and said so on stdout."),
    command("heap_flag", f"{batch_with('-Xmx2gb')} work 0", "config.invalid", "Invalid maximum heap size",
            "The JVM was given -Xmx2gb."),
    command("missing_class", f"{BATCH} load org.postgresql.Driver", "java.class-not-found", "org.postgresql.Driver",
            "A JVM loaded a JDBC driver that is in no jar."),
    command("java_throws", f"{BATCH} parse 12,50", "app.exception", "NumberFormatException",
            "A JVM wrapped a NumberFormatException and let it escape."),
    command("missing_input", f"{BATCH} read /warehouse/orders/day=32", "hdfs.input-missing", "does not exist",
            "A JVM opened a path that does not exist, through Hadoop's file system."),
    command("port_taken", f"{BATCH} listen-twice", "network.port-in-use", "Address already in use",
            "A JVM listened twice on one port."),
    command("port_closed", f"{BATCH} call-closed-port", "network.connect-failed", "Connection refused",
            "A JVM called a port of its own node on which nothing listens."),
    command("disk_full", "head -c 4096 /dev/zero >/dev/full", "node.no-space", "No space left on device",
            "The master wrote to /dev/full."),
    command("unexpanded", "echo ${hdp.version}", "launch.bad-script", "bad substitution",
            "The command held a Hadoop variable that nothing had expanded."),
]  # fmt: skip
