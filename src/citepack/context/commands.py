"""Finds the project's build, test and lint commands, each cited to its line in a manifest."""

import posixpath
import shlex
from collections.abc import Callable, Collection, Iterator, Sequence

from msgspec import Struct

from citepack.context.manifests import READERS, BuildManifest, Purpose
from citepack.index.languages.registry import language_of

MAX_COMMANDS = 5
_NEAR_FILES = 5
_PURPOSES = ("test", "build", "lint")


class ProjectCommand(Struct, frozen=True):
    purpose: Purpose
    command: str
    """For a shell at the project's root: `cd web && npm test`."""
    folder: str
    """The manifest's folder, empty for the root."""
    path: str
    line: int


def find_commands(
    paths: Collection[str], read: Callable[[str], list[str] | None], near: Sequence[str]
) -> list[ProjectCommand]:
    """The commands most likely to check a change to the files in `near`, best first.

    Manifests for those files' languages come first, and among them the nearest.
    """
    near = near[:_NEAR_FILES]
    families = {found.family for found in map(language_of, near) if found and found.is_code}
    present = [
        (folder, name, family, reader)
        for folder in _folders(near)
        for name, (family, reader) in READERS.items()
        if posixpath.join(folder, name) in paths
    ]
    present += [
        (*path.rpartition("/")[::2], *READERS[f"*.{path.rpartition('.')[2]}"])
        for path in _projects(paths, near)
    ]
    present.sort(key=lambda row: bool(row[2] and families) and row[2] not in families)
    chosen: dict[tuple[str, str, Purpose], ProjectCommand] = {}
    for folder, name, family, reader in present:
        path = posixpath.join(folder, name)
        if len(chosen) >= MAX_COMMANDS or not path.isprintable() or not (lines := read(path)):
            continue
        offers = reader(BuildManifest(folder, name, "\n".join(lines), paths))
        for purpose, command, line in sorted(offers, key=lambda row: _PURPOSES.index(row[0])):
            whole = f"cd {_quoted(folder)} && {command}" if folder else command
            # A Makefile's target is the project's own way to run the tools beside it.
            if (folder, "", purpose) not in chosen:
                found = ProjectCommand(purpose, whole, folder, path, line)
                chosen.setdefault((folder, family, purpose), found)
    return [*chosen.values(), *_of_test_files(near, read)][:MAX_COMMANDS]


def _of_test_files(
    near: Sequence[str], read: Callable[[str], list[str] | None]
) -> Iterator[ProjectCommand]:
    """Bats has no manifest, so its command is cited to a test."""
    for path in [path for path in near if path.endswith(".bats") and path.isprintable()][:1]:
        manifest = BuildManifest("", path, "\n".join(read(path) or ()), ())
        for purpose, command, line in manifest.offers(
            r"[ \t]*@test ", test=f"bats {_quoted(path)}"
        ):
            yield ProjectCommand(purpose, command, "", path, line)


def _folders(near: Sequence[str]) -> list[str]:
    """Each file's folders from the nearest outwards, and the root last."""
    folders = []
    for folder in near:
        while folder := folder.rpartition("/")[0]:
            folders.append(folder)
    return [*dict.fromkeys(folders), ""]


def _projects(paths: Collection[str], near: Sequence[str]) -> Iterator[str]:
    """Find the manifests that have no fixed name. A .NET project usually takes its folder's."""
    for folder in _folders(near):
        if (path := f"{folder}/{folder.rpartition('/')[2]}.csproj") in paths:
            yield path
    if any(path.endswith(".hs") for path in near):  # only then is it worth a scan
        packages = {path.rpartition("/")[0]: path for path in paths if path.endswith(".cabal")}
        yield from filter(None, map(packages.get, _folders(near)))


def _quoted(folder: str) -> str:
    return shlex.quote(f"./{folder}" if folder.startswith(("-", "+")) else folder)
