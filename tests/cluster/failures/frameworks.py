"""Failures inside the distributed shell, MapReduce and PySpark, most of them in a worker."""

from client import Client, Launch
from cluster import Settings
from failures.masters import LEDGER
from failures.truth import Failure
from real_cluster import RealCluster

ORDERS = "1001,2\n1002,seven\n"
MAPPER = """import sys
for row in sys.stdin:
    order, items = row.strip().split(",")
    print(order, int(items), sep="\\t")
"""
HOG = "import time\nheld = b'x' * (700 << 20)\ntime.sleep(60)\n"
CONTEXT = "from pyspark import SparkContext\nspark = SparkContext()\n"


def failure(launch: Launch, cause: str, how: str, quote: str, *also_ok: str, retried: bool = False) -> Failure:
    """`retried`: the framework ran the task twice, perhaps on two nodes, within the application's one attempt."""
    patterns = ["bad-job"] if retried else []
    return Failure(launch.app(), cause, how, quote, list(also_ok), patterns_also_ok=patterns, launch=launch)


def shell_worker_raises(_: RealCluster, client: Client) -> Failure:
    launch = client.shell("ledger-workers", f"python3 {client.script('ledger.py', LEDGER)}")
    return failure(launch, "python.exception", "A distributed shell worker raised KeyError.", "KeyError: 'XTS'")


def one_worker_of_three(cluster: RealCluster, client: Client) -> Failure:
    script = f"if mkdir {cluster.data}/first 2>/dev/null; then sleep 3; exec python3 -c 'import geohash'; fi; echo done"
    launch = client.shell("shards", f"bash {client.script('shard.sh', script)}", count=3)
    how = "One of three distributed shell workers imported a missing module, after the others had succeeded."
    return failure(launch, "python.module-missing", how, "No module named 'geohash'")


def mapper_raises(_: RealCluster, client: Client) -> Failure:
    launch = client.streaming("count-items", f"python3 {client.script('items.py', MAPPER)}", ORDERS)
    how = "A streaming mapper in Python raised ValueError on a bad row."
    return failure(launch, "python.exception", how, "ValueError: invalid literal", retried=True)


def mapper_outgrows_container(_: RealCluster, client: Client) -> Failure:
    launch = client.streaming("join-in-memory", f"python3 {client.script('hog.py', HOG)}", ORDERS)
    how = "A streaming mapper held 700 MB in a 512 MB container."
    return failure(launch, "memory.physical-limit", how, "physical memory", retried=True)


def mapper_hangs(_: RealCluster, client: Client) -> Failure:
    settings: Settings = {"mapreduce.task.timeout": 15_000, "mapreduce.task.timeout.check-interval-ms": 1000}
    launch = client.streaming("slow-lookup", "sleep 600", ORDERS, settings=settings | {"mapreduce.map.maxattempts": 1})
    return failure(launch, "timeout.task", "A streaming mapper was silent for longer than 15 s.", "taskTimedOut: true")


def word_count(cluster: RealCluster, client: Client, name: str, settings: Settings) -> Launch:
    source = cluster.data / name
    source.write_text(ORDERS)
    return client.example("wordcount", [str(source), f"{source}.out"], settings=settings)


def sort_buffer_outgrows_heap(cluster: RealCluster, client: Client) -> Failure:
    launch = word_count(cluster, client, "sorted", {"mapreduce.task.io.sort.mb": 400})
    how = "A map task had a sort buffer of 400 MB in a heap of 256 MB."
    return failure(launch, "memory.java-heap", how, "Java heap space", retried=True)


def map_too_large(cluster: RealCluster, client: Client) -> Failure:
    launch = word_count(cluster, client, "large", {"mapreduce.map.memory.mb": 16_384})
    how = "A job asked for maps of 16 GB where 4 GB is the most, and its master killed it."
    return failure(launch, "request.over-maximum", how, "more than the supported max container capability")


def no_shuffle_service(cluster: RealCluster, client: Client) -> Failure:
    launch = word_count(cluster, client, "unshuffled", {})
    how = "No node ran mapreduce_shuffle."
    return failure(launch, "launch.aux-service-missing", how, "mapreduce_shuffle does not exist", retried=True)


def spark_driver_raises(_: RealCluster, client: Client) -> Failure:
    launch = client.spark("spark-ledger", CONTEXT + LEDGER)
    return failure(launch, "python.exception", "A PySpark driver raised KeyError.", "KeyError: 'XTS'")


def spark_task_raises(_: RealCluster, client: Client, mode: str = "cluster") -> Failure:
    launch = client.spark("margins", CONTEXT + "spark.range(2, numSlices=1).map(lambda n: 1 / n).sum()\n", mode=mode)
    return failure(launch, "python.exception", "A PySpark task divided by zero.", "ZeroDivisionError", retried=True)


def spark_client_mode(cluster: RealCluster, client: Client) -> Failure:
    launch = spark_task_raises(cluster, client, "client").launch
    assert launch
    how = "A task of a client-mode PySpark job divided by zero. The driver ended in good order, so YARN saw a success."
    return Failure(launch.app(), "none", how, launch=launch, client_saw=("python.exception", "ZeroDivisionError"))


def spark_import_fails(_: RealCluster, client: Client) -> Failure:
    launch = client.spark("forecast", "import prophet_lite\n" + CONTEXT, settings={"yarn.maxAppAttempts": 2})
    how = "A PySpark driver imported a missing module before it made a SparkContext, on both attempts."
    found = failure(launch, "python.module-missing", how, "No module named 'prophet_lite'")
    found.pattern, found.attempt_causes = "bad-job", [found.cause] * 2
    return found


def spark_python_missing(_: RealCluster, client: Client) -> Failure:
    launch = client.spark("packed", CONTEXT, settings={"pyspark.python": "./environment/bin/python"})
    how = "spark.pyspark.python named an environment that was not shipped."
    return failure(launch, "python.interpreter-missing", how, "./environment/bin/python")


def spark_executor_heap(_: RealCluster, client: Client) -> Failure:
    code = "from pyspark.sql import SparkSession\nspark = SparkSession.builder.getOrCreate()\n"
    code += "spark.range(1, 2, 1, 1).selectExpr('hash(sequence(id, id + 200000000))').collect()\n"
    how = "A Spark executor built an array of 1.6 GB in a heap of 512 MB."
    return failure(client.spark("explode", code), "memory.java-heap", how, "Java heap space", retried=True)
