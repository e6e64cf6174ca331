"""The repositories that references are measured on, and private copies of them."""

import argparse
import shutil
import subprocess
from pathlib import Path

import msgspec

from bench.tasks import git

LANGUAGES = ("python", "typescript", "go", "java")


class Repository(msgspec.Struct, frozen=True):
    language: str
    set: str
    """`dev` may be looked at while changing the resolver. `held-out` is only ever scored."""
    name: str
    commit: str
    parts: tuple[str, ...] = ()
    """The files and folders that every tool is given, where that isn't all of it."""
    paths: dict[str, list[str]] = {}
    """TypeScript's option of that name, standing in for an installed workspace."""
    draws: int = 50
    """Of each sort of name. A small repository gives fewer, and its partner more."""

    @property
    def folder(self) -> str:
        return self.name.replace("/", "+")


REPOSITORIES = (
    Repository("python", "dev", "pallets/flask", "2ac89889f4cc"),
    Repository("python", "dev", "encode/httpx", "ae1b9f66238f"),
    Repository("python", "held-out", "pallets/click", "2c8cd3ac958a"),
    Repository("python", "held-out", "aio-libs/aiohttp", "495e778360d1"),
    Repository(
        "typescript",
        "dev",
        "darkreader/darkreader",
        "58ef40406a37",
        ("package.json", "src", "tests"),
        {"@plus/*": ["src/stubs/*"]},
    ),
    Repository(
        "typescript",
        "dev",
        "trpc/trpc",
        "340811ba5320",
        ("package.json", "pnpm-workspace.yaml", "packages/server", "packages/client"),
        {
            "@trpc/server": ["packages/server/src"],
            "@trpc/server/*": ["packages/server/src/*"],
            "@trpc/client": ["packages/client/src"],
            "@trpc/client/*": ["packages/client/src/*"],
        },
    ),
    Repository("typescript", "held-out", "honojs/hono", "28a9c128912d", ("package.json", "src")),
    Repository(
        "typescript",
        "held-out",
        "immerjs/immer",
        "061c2425e1c9",
        ("package.json", "src", "__tests__"),
    ),
    Repository("go", "dev", "spf13/cobra", "adbc8813901b", draws=30),
    Repository(
        "go",
        "dev",
        "zeromicro/go-zero",
        "11f21098ddd9",
        ("go.mod", "core", "internal", "rest"),
        draws=70,
    ),
    Repository("go", "held-out", "go-chi/chi", "735ae2b87f8c"),
    Repository("go", "held-out", "etcd-io/bbolt", "4e65d8fd8c1f"),
    Repository("java", "dev", "google/gson", "9835b6f90192"),
    Repository("java", "dev", "FasterXML/jackson-core", "b367da1c30a2"),
    Repository("java", "held-out", "jhy/jsoup", "46b620860af9"),
    Repository("java", "held-out", "apache/commons-lang", "d15939ef46f0"),
)


def add_repository_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("set", choices=("dev", "held-out"))
    parser.add_argument("--clones", type=Path, required=True, help="a folder of OWNER+NAME clones")
    parser.add_argument("--truth", type=Path, required=True, help="a folder of truth files")
    parser.add_argument("--work", type=Path, required=True, help="a folder for copies")
    parser.add_argument("--tools", type=Path, required=True, help="see docs/benchmarks.md")
    parser.add_argument("--language", choices=LANGUAGES, action="append")
    parser.add_argument("--repository", default="", help="only those whose name holds this")


def chosen(options: argparse.Namespace) -> list[Repository]:
    repositories = [
        each
        for each in REPOSITORIES
        if each.set == options.set
        and each.language in (options.language or LANGUAGES)
        and options.repository in each.name
    ]
    if not repositories:
        raise SystemExit(f"No {options.set} repository fits --language and --repository.")
    return repositories


def copy_of(repository: Repository, clones: Path, work: Path) -> Path:
    """Its parts as a repository of one commit under `work`, made once. Indexes stay in the copy."""
    clone, tree = clones / repository.folder, work.resolve() / repository.folder
    if not tree.exists():
        if not clone.is_dir():
            raise SystemExit(f"{clone} is missing: clone {repository.name} there.")
        partial = tree.with_name(f"{tree.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        git(partial, "init", "--quiet")
        (partial / ".git/objects/info/alternates").write_text(f"{objects}\n")
        git(partial, "checkout", repository.commit, "--", *(repository.parts or ["."]))
        identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.com")
        git(partial, *identity, "commit", "--quiet", "--message=Copy")
        partial.rename(tree)
    return tree


def word_lines(name: str, tree: Path, tools: Path, *options: str) -> list[tuple[str, int]]:
    """The lines that `rg -nw` finds."""
    command = [
        tools / "conda/bin/rg",
        "--no-config",
        "-nwF",
        "--null",
        "--glob=!.git",
        *options,
        "--",
        name,
        ".",
    ]
    done = subprocess.run(command, cwd=tree, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    if done.returncode > 1:  # 1 is for no match
        done.check_returncode()
    rows = (row.split(b"\0", 1) for row in done.stdout.split(b"\n")[:-1])
    return sorted(
        (row[0].decode().removeprefix("./"), int(row[1].partition(b":")[0]))
        for row in rows
        if len(row) == 2
    )
