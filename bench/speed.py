"""Time citepack beside its peers: first, warm, after an edit, in a new work tree, and as a server.

    python -m bench.speed REPOSITORY [--semble PROGRAM] [--codegraph PROGRAM] [--scale 10]

It works in temporary clones, so the repository is left as it is. It needs `rg` on the PATH, and
Linux for the memory.
"""

import argparse
import compileall
import itertools
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import citepack
from bench.peers import Semble
from bench.tasks import git
from bench.timing import medians, process, seconds

TASK = "bulk_create loses primary keys on conflict"
_ROUNDS = 11
_RG = ["rg", "--line-number", "bulk_create", "."]
_WARM_UP_CALLS = 8


def pack_command(task: str) -> list[str]:
    return [sys.executable, "-P", "-m", "citepack", "pack", task]


def peak_megabytes(tree: Path, task: str) -> float:
    """The most resident memory that a first pack and all its child processes held at once."""
    forget_index(tree)
    running = subprocess.Popen(pack_command(task), cwd=tree, stdout=subprocess.DEVNULL)
    peak = 0
    while running.poll() is None:
        peak = max(peak, _resident_pages(running.pid))
        time.sleep(0.01)
    return peak * os.sysconf("SC_PAGE_SIZE") / 1e6


def _resident_pages(pid: int) -> int:
    with suppress(OSError):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        return own + sum(_resident_pages(int(child)) for child in children)
    return 0


def forget_index(tree: Path) -> None:
    shutil.rmtree(tree / ".git/citepack", ignore_errors=True)


def editor(tree: Path) -> Callable[[], None]:
    """Appends a line to a file that is larger than nine in ten."""
    sources = sorted(
        git(tree, "ls-files", "*.py").split("\n"), key=lambda p: (tree / p).stat().st_size
    )
    path, count = tree / sources[len(sources) * 9 // 10], itertools.count()

    def edit() -> None:
        with path.open("a") as file:
            file.write(f"\nedited_{next(count)} = True\n")

    return edit


def multiplied(tree: Path, copies: int) -> Path:
    """The tree many times over, with its history. Each copy's longer words are its own."""
    large = tree.with_name("large")
    git(tree.parent, "clone", "--quiet", "--shared", str(tree), large.name)
    for copy, path in itertools.product(
        range(1, copies), git(tree, "ls-files", "-z").split("\0")[:-1]
    ):
        if (tree / path).is_file():
            target = large / f"copy{copy}" / path
            target.parent.mkdir(parents=True, exist_ok=True)
            suffix = b"q" + bytes([ord("a") + copy])
            data = re.sub(rb"\b[a-z]+_[a-z_]+\b", rb"\g<0>" + suffix, (tree / path).read_bytes())
            target.write_bytes(data + b"\n# " + suffix + b"\n")
    git(large, "add", "--all", "--force")
    git(
        large,
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@example.com",
        "-c",
        "gc.auto=0",
        "commit",
        "--quiet",
        "--message=Copy",
    )
    return large


def settle(tree: Path) -> None:
    """Git reads a file again for as long as its index is no newer than the file."""
    time.sleep(1.1)
    git(tree, "status")


def report(label: str, times: dict[str, float]) -> None:
    (name, ours), *others = times.items()
    ratios = (f"{other} {took:.3f} s ({took / ours:.2f} times as long)" for other, took in others)
    print(f"{label}: {'; '.join([f'{name} {ours:.3f} s', *ratios])}", flush=True)


@contextmanager
def running_server(tree: Path) -> Iterator[Callable[[], None]]:
    """An action that asks a warmed MCP server for a pack.

    Each call has a new task, since a process keeps the rows that it has decoded.
    """
    subjects = itertools.cycle(git(tree, "log", "-100", "--skip=1", "--format=%s").split("\n"))
    arguments = ["-P", "-m", "citepack", "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, cwd=tree)
    with start_blocking_portal() as loop, loop.wrap_async_context_manager(Client(server)) as client:

        def pack() -> None:
            reply = loop.call(client.call_tool, "pack", {"task": next(subjects)})
            assert not reply.is_error, reply.content

        for _ in range(_WARM_UP_CALLS):
            pack()
            time.sleep(1)
        yield pack


def new_work_tree(tree: Path, task: str) -> None:
    """A linked work tree's first pack, against a warm one in the main work tree."""
    linked, first, warm = tree.with_name("linked"), [], []
    for _ in range(5):
        git(tree, "worktree", "add", "--quiet", "--detach", str(linked))
        first.append(seconds(process(pack_command(task), linked)))
        git(tree, "worktree", "remove", "--force", str(linked))
        warm.append(seconds(process(pack_command(task), tree)))
    times = {"citepack": statistics.median(first), "a warm pack": statistics.median(warm)}
    report("First pack in a new work tree", times)


def compare(tree: Path, task: str, semble: Semble | None, codegraph: Path | None) -> None:
    first = {"citepack": process(pack_command(task), tree)}
    if semble:
        first["Semble"] = process(semble.command(task), tree, semble.environment)
    warm, edited = dict(first), dict(first)
    if codegraph:
        (tree / ".git/info").mkdir(exist_ok=True)
        (tree / ".git/info/exclude").write_text(".codegraph/\n")
        init, sync, explore = (
            process([codegraph, *arguments], tree, {"DO_NOT_TRACK": "1"})
            for arguments in (["init", "--yes"], ["sync"], ["explore", task])
        )
        first["CodeGraph"], warm["CodeGraph"] = (lambda: (init(), explore())), explore
        edited["CodeGraph"] = lambda: (sync(), explore())

    def forget_all() -> None:
        forget_index(tree)
        for cache in (tree.with_name("semble"), tree / ".codegraph"):
            shutil.rmtree(cache, ignore_errors=True)

    report("First pack", medians(first, 3, forget_all))
    print(f"Peak memory of a first pack: {peak_megabytes(tree, task):.0f} MB")
    report("Warm pack", medians({**warm, "rg": process(_RG, tree)}, _ROUNDS))
    new_work_tree(tree, task)
    with running_server(tree) as pack:
        tools = {"rg": process(_RG, tree), "git status": process(["git", "status"], tree)}
        report("Warm pack in the server", medians({"citepack": pack, **tools}, 3 * _ROUNDS))
    report("Pack after an edit", medians(edited, 5, editor(tree)))


def scale(tree: Path, task: str, copies: int) -> None:
    large = multiplied(tree, copies)
    settle(large)
    print(f"The large tree has {len(git(large, 'ls-files').splitlines()):,} files.")
    packs = {
        "one copy": process(pack_command(task), tree),
        f"{copies} copies": process(pack_command(task), large),
    }
    forget_index(tree)
    report("First pack", {name: seconds(action) for name, action in packs.items()})
    report("Warm pack", medians(packs, 5))
    with running_server(tree) as one, running_server(large) as many:
        servers = dict(zip(packs, (one, many), strict=True))
        report("Warm pack in the server", medians(servers, 3 * _ROUNDS))
    print(f"Peak memory of a first pack: {peak_megabytes(large, task):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a checkout of a Python project")
    parser.add_argument("--semble", type=Path, help="the `semble` program")
    parser.add_argument("--codegraph", type=Path, help="the `codegraph` program")
    parser.add_argument("--task", default=TASK)
    parser.add_argument("--scale", type=int, help="instead, compare with this many copies")
    options = parser.parse_args()
    compileall.compile_dir(Path(citepack.__file__).parent, quiet=1)  # as an installation would
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder, "tree")
        git(options.repository, "clone", "--quiet", "--shared", ".", str(tree))
        settle(tree)
        if options.scale:
            scale(tree, options.task, options.scale)
        else:
            peer = options.semble and Semble(options.semble.absolute(), Path(folder, "semble"))
            compare(tree, options.task, peer, options.codegraph and options.codegraph.absolute())


if __name__ == "__main__":
    main()
