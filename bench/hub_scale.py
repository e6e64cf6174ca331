"""Time `pack --hub` as the hub fills with copies of one repository.

python -m bench.hub_scale REPOSITORY TASKS.jsonl --repo OWNER/NAME --files 100000 1000000

The repository is analysed once, and its documents are uploaded under one name after another.
"""

import argparse
import json
import math
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from msgspec import Raw, msgpack, structs

from bench.hub_server import client_seconds, own_indices, server_seconds, stored_bytes
from bench.tasks import load_tasks
from bench.workspace import sample
from citepack.hub import queries
from citepack.hub.client import Client
from citepack.hub.commit_tree import CommitTree
from citepack.hub.documents import Upload
from citepack.hub.layout import INDEX, Head, packed
from citepack.hub.names import group_index, key_of, own_index

_FIRST = "copy/first"


class Copies:
    def __init__(self, client: Client, repository: Path, per_index: int) -> None:
        self._client = client
        self._per_index = per_index
        blank = Head(id=key_of(_FIRST), repository=key_of(_FIRST), name=_FIRST)
        upload = Upload(CommitTree(repository, ()), blank, set())
        self._actions, self._head = [*upload.actions()], upload.head()
        self._manifest = msgpack.encode(upload.manifest)
        self._attempt = min(upload.sent).partition("-")[0].encode()
        self.count = 0

    @property
    def files(self) -> int:
        return self.count * self._head.files

    @property
    def indices(self) -> int:
        return math.ceil(self.count / self._per_index)

    def add(self) -> None:
        client, name = self._client, f"copy/number{self.count}"
        group, place = divmod(self.count, self._per_index)
        key, index = key_of(name), own_index(client.prefix, name)
        if self._per_index > 1:
            index = group_index(client.prefix, str(group))
        if not place:
            client.request("PUT", [index], INDEX, Raw)
        ids = self._attempt, f"{self.count:0{len(self._attempt)}}".encode()
        keys = key_of(_FIRST).encode(), key.encode()
        client.bulk(index, (one.replace(*ids, 2).replace(*keys, 1) for one in self._actions))
        manifest = packed(Raw(self._manifest.replace(*ids)))
        head = structs.replace(self._head, id=key, repository=key, name=name, manifest=manifest)
        client.request("PUT", [index, "_doc", key], head, Raw)
        queries.refresh(client, index)
        self.count += 1


def hub_notes(task: str, folder: str) -> list[str]:
    """Ask for a pack, and give what the hub couldn't answer."""
    command = [sys.executable, "-P", "-m", "citepack", "-C", folder, "pack", "--hub", "--json", "-"]
    done = subprocess.run(command, input=task.encode(), check=True, capture_output=True)
    return json.loads(done.stdout)["hub"]["notes"]


def pack_costs(client: Client, task: str, folder: str) -> tuple[float, float, float]:
    """The seconds of a whole command, its CPU seconds, and OpenSearch's."""
    before = time.perf_counter(), client_seconds(), server_seconds(client)
    notes = hub_notes(task, folder)
    after = time.perf_counter(), client_seconds(), server_seconds(client)
    if notes:
        raise SystemExit(f"{notes[0]} Raise `timeout` under [hub] if this machine is busy.")
    return after[0] - before[0], after[1] - before[1], after[2] - before[2]


def row(client: Client, copies: Copies, tasks: Sequence[str], warm_up: int) -> str:
    size = stored_bytes(client)
    with TemporaryDirectory() as folder:
        late = sum(bool(hub_notes(task, folder)) for task in tasks[:warm_up])
        print(f"{late} of {warm_up} packs had no whole answer while warming up.", file=sys.stderr)
        costs = [pack_costs(client, task, folder) for task in tasks[warm_up:]]
    cells = " | ".join(f"{median(column):.2f}" for column in zip(*costs, strict=True))
    return f"| {copies.files:,} | {copies.indices} | {size / 1e9:.2f} | {cells} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--repo", required=True, help="ask the tasks about this repository")
    parser.add_argument("--files", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--sample", type=int, default=20, help="how many tasks to time")
    parser.add_argument("--warm-up", type=int, default=10, help="how many others to ask first")
    parser.add_argument("--per-index", type=int, default=1, help="put this many in each group")
    options = parser.parse_args()
    about = [task for task in load_tasks([options.tasks]) if task.repo == options.repo]
    tasks = [task.query for task in sample(about, options.warm_up + options.sample)]
    print("| Files | Indices | GB | Seconds | CPU seconds here | CPU seconds of OpenSearch |")
    print(f"|{'---|' * 6}")
    with own_indices() as client:
        copies = Copies(client, options.repository, options.per_index)
        for files in sorted(options.files):
            while copies.files < files:
                copies.add()
            print(row(client, copies, tasks, options.warm_up), flush=True)


if __name__ == "__main__":
    main()
