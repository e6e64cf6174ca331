"""Finds a project's wiki bundles and lists the files in them."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from citepack.core.errors import Diagnostic
from citepack.core.settings import SETTINGS_FILE
from citepack.core.text import nfc, well_formed
from citepack.knowledge.concept import Origin

WIKI_FOLDER = "okf"
FACTS_FOLDER = ".citepack/facts"
BUNDLES_VARIABLE = "CITEPACK_BUNDLES"
GUIDE = "citepack-guide"


class Bundle(Struct, frozen=True):
    name: str
    origin: Origin
    folder: str
    """Absolute."""
    prefix: str | None
    """The folder from the project's root, ending in `/`; None when it lies outside."""

    def shown_path(self, name: str) -> str:
        return f"{self.name}:{name}" if self.prefix is None else self.prefix + name


def own_bundle(root: Path) -> Bundle:
    return Bundle("project", "project", str(root / WIKI_FOLDER), f"{WIKI_FOLDER}/")


def project_bundles(root: Path, listed: Sequence[str]) -> tuple[list[Bundle], list[Diagnostic]]:
    """The bundles that exist, the project's own first, and why any named one isn't read."""
    bundles: list[Bundle] = []
    problems: list[Diagnostic] = []
    for typed in (WIKI_FOLDER, "okf-bundle", *listed):
        name = posixpath.normpath(typed.replace("\\", "/"))
        folder = str(root / name)
        if typed not in listed and not os.path.lexists(folder):
            continue
        if reason := _unusable(root, name):
            message = f"The bundle {typed} isn't read: {reason}."
            problems.append(Diagnostic("bad_bundle", "error", message, SETTINGS_FILE))
        elif name == WIKI_FOLDER:
            bundles.append(own_bundle(root))
        else:
            bundles.append(Bundle(_free_name(name, bundles), "foreign", folder, f"{name}/"))
    for typed in filter(None, os.environ.get(BUNDLES_VARIABLE, "").split(os.pathsep)):
        folder = os.path.realpath(root / os.path.expanduser(typed))
        if os.path.isdir(folder):
            bundles.append(Bundle(_free_name(Path(folder).name, bundles), "foreign", folder, None))
        else:
            message = f"{well_formed(typed)}, in {BUNDLES_VARIABLE}, is not a folder."
            problems.append(Diagnostic("bad_bundle", "error", message))
    first_by_folder = {bundle.folder: bundle for bundle in reversed(bundles)}
    return [bundle for bundle in bundles if first_by_folder[bundle.folder] is bundle], problems


def _unusable(root: Path, name: str) -> str | None:
    """Say why a bundle is refused. A cloned repository must not point at the user's other files."""
    folder = root / name
    if "\0" in name or name == ".":
        return "a bundle is a folder of its own"
    if name.split("/")[0] in ("..", "~") or not folder.is_relative_to(root):
        return f"it is outside the project, so only {BUNDLES_VARIABLE} may name it"
    if Path(os.path.realpath(folder)) != folder:
        return f"it is behind a symbolic link, so only {BUNDLES_VARIABLE} may name it"
    return None if folder.is_dir() else "there is no such folder"


def _free_name(name: str, bundles: Sequence[Bundle]) -> str:
    taken = {"project", "citepack", GUIDE, *(bundle.name for bundle in bundles)}
    name = nfc(well_formed(name))
    numbered = (f"{name}-{number}" for number in range(2, len(taken) + 2))
    return next(choice for choice in (name, *numbered) if choice not in taken)


def packaged_bundles() -> list[Bundle]:
    """citepack's concepts and guide: in the wheel, or at their sources in a checkout."""
    package = Path(__file__).resolve().parent.parent
    concepts, guide = package / "bundles" / "concepts", package / "bundles" / "guide"
    if not guide.is_dir() and package.parent.name == "src":
        concepts, guide = package.parents[1] / WIKI_FOLDER, package.parents[1] / "docs"
    return [
        Bundle(name, "packaged", str(folder), None)
        for name, folder in (("citepack", concepts), (GUIDE, guide))
        if folder.is_dir()
    ]


def is_page(bundle: Bundle, name: str) -> bool:
    """Whether a file is a page. The guide's changelog isn't: it would outrank current docs."""
    if bundle.name == GUIDE and name.lower().startswith("changelog"):
        return False
    return name.lower().endswith(".md") and "/." not in f"/{name}"


def walk(folder: str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Everything under `folder` but hidden entries, by relative name. No link is followed."""
    pending = [(folder, prefix)]
    while pending:
        folder, prefix = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = [entry for entry in listing if entry.name[0] != "."]
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                pending.append((entry.path, f"{prefix}{entry.name}/"))
            else:
                yield prefix + entry.name, entry
