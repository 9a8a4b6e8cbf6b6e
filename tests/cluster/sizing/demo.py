"""Cuts a bundle of `yarn-collect` down to what `yarn-size --demo` reads."""

import gzip
import hashlib
import io
import json
import tarfile

from failures.record import neutral
from releases import HERE
from sizing.cluster import Lab

BUNDLE = HERE.parents[1] / "shared/client/src/bundle/demo-usage.tar.gz"
UNUSED_KEYS = ("log/", "log-gap/", "daemon-log/", "threads/", "attempt", "containers/")


def write(archive: tarfile.TarFile, lab: Lab) -> None:
    names = {lab.cluster.address(10): "rm.example.com", lab.cluster.address(11): "node-0001.example.com"}

    def read(path: str) -> str:
        member = next(member for member in archive if member.name.split("/", 1)[1] == path)
        text = (archive.extractfile(member) or io.BytesIO()).read().decode()
        for address, name in names.items():
            text = text.replace(address, name)
        return text

    manifest = json.loads(read("manifest.json"))
    manifest["items"] = [item for item in manifest["items"] if not item["key"].startswith(UNUSED_KEYS)]
    manifest |= {"findings": [], "notes": [], "applications": []}
    manifest["caller"] = {"user": "alice", "groups": None, "groups_from_cluster": False}
    files = {"summary.txt": b"The jobs behind yarn-size --demo.\n"}
    for stored in (item["file"] for item in manifest["items"] if "file" in item):
        original = stored["path"]
        for address, name in names.items():
            original = original.replace(name, address)
        content = files[stored["path"]] = neutral(lab.cluster, read(original)).encode()
        stored.update(bytes=len(content), sha256=hashlib.sha256(content).hexdigest())
    files = {"manifest.json": neutral(lab.cluster, json.dumps(manifest, indent=2)).encode() + b"\n"} | files
    sums = "".join(f"{hashlib.sha256(content).hexdigest()}  {path}\n" for path, content in files.items())

    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT) as out:
        for path, content in (files | {"SHA256SUMS": sums.encode()}).items():
            member = tarfile.TarInfo(f"yarn-app-demo/{path}")
            member.size = len(content)
            out.addfile(member, io.BytesIO(content))
    BUNDLE.write_bytes(gzip.compress(packed.getvalue(), mtime=0))
