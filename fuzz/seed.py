"""Starts each corpus from the real inputs that the tests use."""

import gzip
import hashlib
import json
import lzma
from collections.abc import Iterable
from pathlib import Path

HERE = Path(__file__).resolve().parent
TESTS = HERE.parent / "tests"
CORPUS = HERE / "corpus"
MAX_BYTES = 16384


def seed(kind: str, inputs: Iterable[bytes]) -> None:
    (CORPUS / kind).mkdir(parents=True, exist_ok=True)
    for content in inputs:
        (CORPUS / kind / hashlib.sha256(content).hexdigest()[:16]).write_bytes(content)


def unpacked(pattern: str) -> list[bytes]:
    return [lzma.decompress(file.read_bytes()) for file in sorted(TESTS.glob(pattern))]


def chunks(log: bytes) -> Iterable[bytes]:
    return (log[start : start + MAX_BYTES] for start in range(0, len(log), max(MAX_BYTES, len(log) // 6)))


def one_event_of_each_kind(log: bytes) -> bytes:
    return b"\n".join({line.split(b",", 1)[0]: line for line in log.splitlines()}.values())


clusters = [line for text in unpacked("recordings/[0-9]*.xz") for line in text.splitlines()][::5]
seed("cluster", (number.to_bytes(2, "little") for number in range(len(clusters))))
(CORPUS / "recordings.jsonl").write_bytes(b"\n".join(clusters))

seed("settings", (text.encode() for line in clusters for text in json.loads(line)["files"].values()))
seed("settings", [b'machine rm login a password "b c"\nmacdef x\n\ndefault', b"https://[::1]:8443/gateway/a/yarn,rm:1"])

failures = [json.loads(line) for text in unpacked("recordings/failures*.xz") for line in text.splitlines()]
seed("replies", (json.loads(line)["xml"].encode() for line in unpacked("recordings/node-lists.*")[0].splitlines()))
seed("replies", (reply["body"].encode()[:MAX_BYTES] for case in failures[::3] for reply in case["responses"].values()))
seed("secrets", (line for file in TESTS.glob("secrets/*.txt") for line in file.read_bytes().splitlines()))
seed("failure", (file.read_bytes()[-MAX_BYTES:] for file in TESTS.glob("texts/*")))
seed("errors", (file.read_bytes()[-MAX_BYTES:] for file in TESTS.glob("texts/*")))
seed("events", map(one_event_of_each_kind, unpacked("event_logs/*.xz")))
seed("events", (file.read_bytes()[:MAX_BYTES] for file in TESTS.glob("event_logs/*") if file.is_file()))
seed("scheduler", (text.encode() for line in clusters for text in json.loads(line)["files"].values()))
seed("scheduler", (file.read_bytes() for file in HERE.parent.glob("docs/examples/*.xml")))
seed("log", (chunk for log in unpacked("logs/*.xz") for chunk in chunks(log)))
seed(
    "bundle",
    (
        gzip.decompress(file.read_bytes())
        for file in HERE.parent.glob("[st]*/**/*.tar.gz")
        if "target" not in file.parts
    ),
)
