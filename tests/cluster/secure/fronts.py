"""What may stand in front of a ResourceManager: a stock Knox gateway, and a stock federation Router."""

import secrets
import subprocess
import zipfile
from pathlib import Path

import releases
import web
from cluster import Settings, properties_xml
from hosts import Host, Site, wait
from real_cluster import under
from releases import dependency
from secure.keys import Authority

KNOX = "2.0.0"
KNOX_PARTS = [
    "service-definitions", "service-rm", "provider-security-shiro", "provider-identity-assertion-pseudo",
    "provider-security-authc-anon", "provider-rewrite", "provider-rewrite-func-hostmap-static",
    "provider-rewrite-func-service-registry", "provider-rewrite-func-inbound-query-param",
    "provider-rewrite-step-encrypt-uri", "provider-rewrite-step-secure-query",
]  # fmt: skip
TOPOLOGY = """<topology><gateway>
<provider><role>authentication</role><name>ShiroProvider</name><enabled>true</enabled>
<param><name>users.{user}</name><value>{password}</value></param>
<param><name>urls./**</name><value>authcBasic</value></param></provider>
<provider><role>identity-assertion</role><name>Default</name><enabled>true</enabled></provider>
</gateway>
<service><role>RESOURCEMANAGER</role><url>{rm}/ws</url></service>
<service><role>YARNUI</role><url>{rm}</url></service>
</topology>"""


def knox_jars() -> Path:
    version, group = f"<version>{KNOX}</version>", "org.apache.knox"
    # Its web shell's library is not on Maven Central.
    shell = "<exclusions><exclusion><groupId>org.jetbrains.pty4j</groupId><artifactId>*</artifactId></exclusion></exclusions>"  # noqa: E501
    wanted = [dependency(group, "gateway-server", version + shell)]
    wanted += [dependency(group, f"gateway-{part}", version) for part in KNOX_PARTS]
    pins = dependency(group, "gateway", f"{version}<type>pom</type><scope>import</scope>")
    return releases.fetched(releases.CACHE / f"knox-{KNOX}/lib", releases.project(pins, wanted))


def await_log(process: subprocess.Popen[bytes], log: Path, words: str) -> None:
    wait(lambda: process.poll() is not None or words in log.read_text(errors="replace"), f"'{words}' in {log}", 120)
    if process.poll() is not None:
        raise RuntimeError(log.read_text(errors="replace")[-3000:])


def start_knox(site: Site, authority: Authority, rm: str, user: str) -> tuple[str, str]:
    """The topology's URL, and the user's password."""
    host, jars, password = Host(site, site.address(20), {}), knox_jars(), secrets.token_hex()
    with zipfile.ZipFile(jars / f"gateway-service-definitions-{KNOX}.jar") as jar:
        jar.extractall(host.folder / "data", [name for name in jar.namelist() if name.startswith("services/")])
    gateway: Settings = {"host": host.address, "port": 8443, "dispatch.whitelist": r"^http://127\..*$"}
    files = {
        "conf/gateway-site.xml": properties_xml(under("gateway.", gateway)),
        "conf/topologies/lab.xml": TOPOLOGY.format(user=user, password=password, rm=rm),
        # The one file of its distribution that no jar has.
        "META-INF/services/org.apache.knox.gateway.services.GatewayServices": (
            "org.apache.knox.gateway.services.DefaultGatewayServices"
        ),
    }
    for name, text in files.items():
        (host.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (host.folder / name).write_text(text)
    for name in ("descriptors", "shared-providers"):
        (host.folder / "conf" / name).mkdir()
    # It cannot sign a certificate of its own on Java 17.
    (stores := host.folder / "data/security/keystores").mkdir(parents=True)
    authority.key_store(stores / "gateway.jks", f"IP:{host.address}", "gateway-identity")

    java, log = [str(host.java), f"-DGATEWAY_HOME={host.folder}", "-cp", f"{host.folder}:{jars}/*"], host.logs / "knox"
    master = ["org.apache.knox.gateway.util.KnoxCLI", "create-master", "--master", authority.password]
    host.spawn([*java, *master], log, {}).wait()
    logging = "-Dorg.apache.logging.log4j.level=INFO"
    process = host.spawn([*java, logging, "org.apache.knox.gateway.GatewayServer"], log, {})
    await_log(process, log, "Started gateway")
    return f"https://{host.address}:8443/gateway/lab", password


def start_router(site: Site, rm: str) -> str:
    pom = releases.pom(site.release, full=False).replace("hadoop-yarn-client", "hadoop-yarn-server-router")
    jars, address = releases.fetched(releases.CACHE / site.release / "router/lib", pom), site.address(21)
    router: Settings = {
        "bind-host": address,
        "webapp.address": f"{address}:8089",
        "webapp.interceptor-class.pipeline": "org.apache.hadoop.yarn.server.router.webapp.FederationInterceptorREST",
        "deregister.subcluster.enabled": "false",
    }
    host = Host(site, address, {"yarn.federation.enabled": "true", **under("yarn.router.", router)})
    classes, log = releases.compiled(Path(__file__).with_name("Federation.java"), jars), host.logs / "router"
    command = [str(host.java), "-cp", f"{host.conf}:{classes}:{jars}/*", "Federation", rm.removeprefix("http://")]
    await_log(host.spawn(command, log, {}), log, "Web app cluster started")
    wait(lambda: web.json_at(f"http://{address}:8089/ws/v1/cluster/info"), "the Router's answer", 60)
    return f"http://{address}:8089"
