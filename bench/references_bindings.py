"""What a language's own tools bind each identifier to. None of this uses citepack.

Go, Java and TypeScript take one pass over a tree, by the programs in `bench/compilers/`. Their
errors are tolerated, since dependencies are missing: an identifier that they can't bind is
reported with no target. Python is in `bench/references_pyright.py`.
"""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

import msgspec

COMPILERS = Path(__file__).with_name("compilers")


class Definition(msgspec.Struct, frozen=True, array_like=True):
    id: str
    path: str
    line: int
    """Where its name is."""
    name: str
    kind: str
    """`function`, `method`, `type`, `constant` or `field`."""
    local: bool
    """Inside a function, or a member of a type that has no name."""


class Occurrence(msgspec.Struct, frozen=True, array_like=True):
    path: str
    line: int
    name: str
    targets: list[str]
    """The ids of what it is bound to, here or in a library. Empty when the tool can't tell."""
    declares: bool


class Bindings(msgspec.Struct):
    files: list[str]
    """Those that the tool checked."""
    definitions: list[Definition]
    occurrences: list[Occurrence]
    overrides: list[tuple[str, str]]
    """The ids of a member, and of one that it overrides or implements."""


def run(command: list[str | Path], tree: Path, stdin: bytes = b"", **environment: str) -> bytes:
    """A program's output. Its errors go to the terminal."""
    env = {**os.environ, **environment}
    return subprocess.run(
        command, cwd=tree, env=env, input=stdin, check=True, stdout=subprocess.PIPE
    ).stdout


def go_bindings(tree: Path, tools: Path) -> Bindings:
    program = tools / "go-bindings"
    build = [tools / "conda/bin/go", "build", "-o", program, "bindings.go"]
    run(build, COMPILERS, GOCACHE=str(tools / "go-cache"), CGO_ENABLED="0")
    goroot = run([tools / "conda/bin/go", "env", "GOROOT"], tools).decode().strip()
    # Go's source importer takes vendored packages of the standard library from `go list`
    # unless modules are off.
    found = run([program], tree, GOROOT=goroot, GO111MODULE="off")
    return msgspec.json.decode(found, type=Bindings)


def java_bindings(tree: Path) -> Bindings:
    command = ["java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xss16m"]
    return msgspec.json.decode(run([*command, COMPILERS / "Bindings.java"], tree), type=Bindings)


def typescript_bindings(tree: Path, tools: Path, paths: Mapping[str, list[str]]) -> Bindings:
    command = ["node", COMPILERS / "bindings.cjs", json.dumps(paths)]
    found = run(command, tree, NODE_PATH=str(tools / "node_modules"))
    return msgspec.json.decode(found, type=Bindings)
