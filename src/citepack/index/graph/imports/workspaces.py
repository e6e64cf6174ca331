"""The project's own npm packages, and what their `package.json` files offer."""

from functools import cached_property

from citepack.core import globs
from citepack.index.graph.imports.tree import (
    FileTree,
    ManifestTable,
    child,
    folder_of,
    join,
    nearest,
    upwards,
)
from citepack.index.graph.imports.tsconfig import best_match
from citepack.index.import_edges import Confidence

_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_ENTRY_FIELDS = ("source", "module", "main", "types", "typings", "browser")


def split_specifier(specifier: str) -> tuple[str, str]:
    """`@acme/ui/button` is the package `@acme/ui` and its subpath `button`."""
    parts = specifier.split("/")
    size = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:size]), "/".join(parts[size:])


def mapped(mapping: dict[str, ManifestTable], key: str) -> list[str]:
    """What `exports` or `imports` maps a key to, under any condition, with typings last."""
    match = best_match(mapping, key)
    if match is None:
        return []
    targets, waiting = [], [match[0]]
    while waiting:
        value = waiting.pop()
        if value.text:
            targets.append(value.text.replace("*", match[1]))
        waiting += reversed([*value.rows, *value.entries.values()])
    return sorted(targets, key=lambda target: ".d." in target)


class Workspaces:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def manifest(self, folder: str) -> ManifestTable:
        return self._tree.table(child(folder, "package.json"))

    def find(self, path: str, name: str) -> tuple[str, Confidence] | None:
        """The folder of our own package that `name` means in `path`."""
        from_registry = False
        for folder in map(folder_of, self._tree.above(path, "package.json")):
            manifest = self.manifest(folder)
            if manifest["name"].text == name and manifest["exports"]:
                return folder, "resolved"
            for version in filter(None, (manifest[key][name].text for key in _DEPENDENCIES)):
                protocol, _, place = version.partition(":")
                if protocol in ("file", "link", "portal") and self.manifest(join(folder, place)):
                    return join(folder, place), "resolved"
                from_registry = from_registry or protocol != "workspace"
        candidates = self._by_name.get(name, [])
        if members := [folder for folder in candidates if self._is_member(folder)]:
            return nearest(members, path), "resolved"
        return (nearest(candidates, path), "guessed") if candidates and not from_registry else None

    def entries(self, folder: str, subpath: str) -> list[str]:
        """The paths that a package names for a subpath. They may be build output."""
        manifest = self.manifest(folder)
        exports = manifest["exports"].entries
        if not any(key.startswith(".") for key in exports):
            exports = {".": manifest["exports"]}
        targets = mapped(exports, child(".", subpath))
        if not subpath:
            targets += [manifest[field].text for field in _ENTRY_FIELDS if manifest[field].text]
        return [join(folder, target) for target in (*targets, subpath or ".")]

    def paths_for(self, path: str, specifier: str) -> list[str]:
        name, subpath = split_specifier(specifier.rpartition("node_modules/")[2])
        package = self.find(path, name)
        return self.entries(package[0], subpath) if package else []

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for folder in map(folder_of, self._tree.named("package.json")):
            if "node_modules" not in folder.split("/"):
                folders.setdefault(self.manifest(folder)["name"].text, []).append(folder)
        return folders

    def _is_member(self, folder: str) -> bool:
        for root in upwards(folder_of(folder)):
            workspaces = self.manifest(root)["workspaces"]
            patterns = [*workspaces.texts, *workspaces["packages"].texts]
            for name in ("pnpm-workspace.yaml", "lerna.json"):
                if child(root, name) in self._tree.files:
                    patterns += self._tree.table(child(root, name))["packages"].texts
            wanted = [join(root, pattern) for pattern in patterns if pattern[0] != "!"]
            barred = [join(root, pattern[1:]) for pattern in patterns if pattern[0] == "!"]
            if globs.matches(folder, wanted) and not globs.matches(folder, barred):
                return True
        return False
