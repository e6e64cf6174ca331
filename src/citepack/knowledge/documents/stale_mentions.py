"""Judges a document's mentions: which name something that the project no longer has?

A name that is merely absent may be an example or another project's. So one is reported only if
history shows that it was here, or if it plainly should be.
"""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from citepack.core.errors import Diagnostic
from citepack.core.types import Span
from citepack.index.kinds import Kind, kind_of
from citepack.index.languages.registry import is_code
from citepack.index.snapshot import Snapshot
from citepack.knowledge.documents import scripts
from citepack.knowledge.documents.cache_file import load_cache, save_cache
from citepack.knowledge.documents.inventory import Inventory, folders_of
from citepack.knowledge.documents.mentions import Mention, find_mentions
from citepack.knowledge.documents.removals import MAX_COMMITS, Removal, Removals
from citepack.knowledge.documents.selection import (
    is_current_document,
    is_for_agents,
    is_for_contributors,
    is_generated,
    is_in_site,
    is_tutorial,
    reads_as_a_record,
)

MAX_DOCUMENTS = 2_000
_PLACEHOLDER = re.compile(
    r"(?i)(?<![a-z])(?:foo|bar|baz|x+|xyz|my\w*|your\w*|some\w*|name|path|new|target|script"
    r"|old|specific|example)(?![a-z])|(?-i:\b[A-Z]\b)"
)
_BUILT = re.compile(r"(?:^|/)(?:build|dist|out|target|node_modules|coverage|_build|\.?venv|\.git)/")
_USUAL_FOLDER = re.compile(
    r"(?:src|lib|app|tests?|spec|docs?|config|scripts|\.github/workflows)/[^/]*$"
)
_DEFINES = r"\b(?:def|class|function|func|fn|const|let|var|type|interface) {0}\b|\b{0}(?: :?=|:) "
_IMPORTS = (
    r"import [^;'\"]{{0,300}}\b{0}\b[^;'\"]{{0,300}} from ['\"]((?:@[\w-]+/)?[\w-]+)"
    r"|from (\w+)[\w.]* import .*\b{0}\b"
)
_PACKAGE = r"from ['\"](@?\w+[-/][\w-]+)['\"]|from (\w+_\w+)[\w.]* import "
_CODE: tuple[Kind, ...] = ("source", "config", "test", "example", "generated", "vendored")
_SCAFFOLDS = re.compile(r"\b(?:npm|pnpm|yarn|bun) (?:init|create)\b|\bnpx |\"scripts\"")
_SHARED_RULES = re.compile(r"(?:^|/)\.[^/]+/(?:skills|agents)/")
_AGENT_RULES = re.compile(r"(?:^|/)\.(?!github/)[^/]+/[^/]+/")


class MentionChecker:
    def __init__(self, snapshot: Snapshot, state: Path, depth: int = MAX_COMMITS) -> None:
        self._snapshot = snapshot
        self._paths = snapshot.contents.paths
        self._has = Inventory(snapshot)
        self._mentions_cache = state / "mentions.cache"
        self._removals = Removals(snapshot.root, snapshot.git, state / "removals.cache", depth)
        self._in_code: dict[str, bool] = {}

    def check_all(self, skipped_folders: tuple[str, ...]) -> tuple[list[Diagnostic], list[str]]:
        """The stale mentions in all documents, and a sentence on each thing that wasn't told."""
        files = self._snapshot.files
        paths = [p for p in self._paths if is_current_document(p)]
        paths = [p for p in paths if not p.startswith(skipped_folders)]
        paths.sort(key=lambda path: (not is_for_contributors(path), path.count("/"), path))
        read = [path for path in paths if path in files][:MAX_DOCUMENTS]
        known = load_cache(self._mentions_cache, dict[str, list[Mention]]) or {}
        keys = {path: f"{files[path].sha256} {path}" for path in read}
        mentions = {k: known[k] if k in known else self._mentions(p) for p, k in keys.items()}
        if mentions.keys() != known.keys():
            save_cache(self._mentions_cache, mentions)
        found = [one for path in read for one in self._stale(path, mentions[keys[path]])]
        notes = []
        # A link such as CLAUDE.md leads to a document that is read under its own name.
        unread = [p for p in paths if p not in keys and not (self._snapshot.root / p).is_symlink()]
        if unread:
            notes.append(f"Documents not read: {len(unread):,}, such as {unread[0]}.")
        if gap := self._removals.gap:
            notes.append(f"{gap} So documents may name more things that are gone.")
        return found, notes

    def check_lines(self, span: Span) -> list[Diagnostic]:
        if not is_current_document(span.path):
            return []
        mentions = self._mentions(span.path, span.start_line, span.end_line)
        return list(self._stale(span.path, mentions))

    def _mentions(self, path: str, first: int = 1, last: int | None = None) -> list[Mention]:
        text = self._snapshot.read(path).text
        if is_generated(text) or reads_as_a_record(path, text):
            return []
        return find_mentions(path, text, first, last)

    def _stale(self, document: str, mentions: list[Mention]) -> Iterator[Diagnostic]:
        judges = {"path": self._path, "link": self._link, "url": self._url, "symbol": self._symbol}
        said = set()
        for mention in mentions:
            judge = judges.get(mention.kind, self._script)
            if mention.tone != "past" and (message := judge(document, mention)):
                if (mention.line, message) not in said:
                    yield Diagnostic("stale_mention", "warning", message, document, mention.line)
                said.add((mention.line, message))

    def _path(self, document: str, mention: Mention) -> str | None:
        name = posixpath.normpath(mention.name)
        if name in self._has.endings or _BUILT.search(f"{name}/"):
            return None
        places = [path for path in (_beside(document, name), name) if not path.startswith("..")]
        message = self._path_that_went(document, mention, places)
        if not message and self._is_expected(document, mention, places):
            message = f"`{mention.name}` doesn't exist."
        if not message or self._is_there(*places):
            return None
        # A manual may name a file that the program reads or writes in its user's project.
        may_be_users = not (is_for_contributors(document) and is_code(name))
        is_users = may_be_users and any(self._has.using(name, ("source",)))
        return None if is_users else message

    def _path_that_went(self, document: str, mention: Mention, places: list[str]) -> str | None:
        name, is_ours = posixpath.normpath(mention.name), is_for_contributors(document)
        is_bare, is_claim = "/" not in name, mention.tone == "claim"
        if is_bare and not is_ours and (is_in_site(document) or not is_claim):
            return None  # in a manual, `setup.py` and `tests/` are the reader's
        home = _home_of(document)
        # Data and settings have the same few names everywhere, and programs make them as they run.
        is_telling = not is_bare or is_code(name)
        for path in self._removals.paths if is_ours and is_claim and is_telling else ():
            is_it = f"/{path}".endswith(f"/{name}") and path.startswith(home) and path[0] != "."
            if is_it and not self._is_there(path):
                return f"`{path}` {self._fate_of_path(path)}."
        for path in places:
            may_be_made = not (is_claim or posixpath.splitext(path)[1])
            if (is_bare and not path.startswith(home)) or may_be_made:
                continue  # another folder's namesake, or a program or folder that the reader makes
            if (removal := self._removal_of(path)) and self._means(document, name, removal):
                return f"`{mention.name}` {self._fate_of_path(path)}."
        return None

    def _is_expected(self, document: str, mention: Mention, places: list[str]) -> bool:
        """Whether a path is plainly one of ours, from the folder that it is in."""
        name = posixpath.normpath(mention.name)
        ending = posixpath.splitext(name)[1]
        if "/" not in name or not _is_plain_claim(document, mention):
            return False
        # Tools keep the reader's own files in hidden folders, and rules there are often generic.
        if name[0] == "." or _AGENT_RULES.search(document):
            return False
        has_siblings = any((posixpath.dirname(p), ending) in self._has.file_types for p in places)
        if not is_for_contributors(document):
            is_readers = _USUAL_FOLDER.match(name) or (ending == ".md" and "/" in document)
            return has_siblings and not is_readers
        is_shaped = ending or mention.name.endswith("/")
        return has_siblings or bool(is_shaped and name.partition("/")[0] in self._has.folders)

    def _link(self, document: str, mention: Mention) -> str | None:
        name = mention.name
        path = posixpath.normpath(name[1:]) if name[0] == "/" else _beside(document, name)
        if path in self._paths or path in self._has.folders or path.startswith(".."):
            return None
        ending = posixpath.splitext(path)[1]
        # A site's generator has its own rules for addresses, and its own folder of images.
        in_site = is_in_site(document) or document.endswith(".mdx")
        if (in_site or name[0] == "/") and (
            ending in ("", ".html")
            or not ending[1:].isalpha()
            or (re.sub(r"^[./]*/", "", name) in self._has.endings and not self._fate_of_path(path))
        ):
            return None
        if is_for_agents(document) and name in self._paths:  # an agent reads it from the root
            return None
        if self._is_there(path, f"{path}.md") or _BUILT.search(path):
            return None
        if fate := self._fate_of_path(path):
            return f"The link's target, `{path}`, {fate}."
        if name[0] == "/" or not (ending or "/" in name or name.isupper()):
            return None
        return f"The link's target, `{path}`, doesn't exist."

    def _url(self, _document: str, mention: Mention) -> str | None:
        repository, _, path = mention.name.partition(":")
        if path in self._paths or not (fate := self._fate_of_path(path)) or self._is_there(path):
            return None
        is_ours = self._has.is_remote(repository)
        return f"The link's target, `{path}`, {fate}." if is_ours else None

    def _symbol(self, document: str, mention: Mention) -> str | None:
        *owners, name = mention.name.split(".")
        if not (removal := self._removals.of("symbol", name)):
            return self._member_of_module(document, mention) if len(owners) > 1 else None
        if not self._is_absent(name):
            return None
        ends = owners[:1] + owners[-1:]
        if not all(self._is_ours(one) or self._removals.of("symbol", one) for one in ends):
            return None
        if self._is_from_elsewhere(document, name) or not self._means(document, name, removal):
            return None
        if self._is_about_a_spin_off(document, removal):
            return None
        is_renamed = removal.renamed_to and not self._is_absent(removal.renamed_to)
        fate = _fate(removal, removal.renamed_to if is_renamed else "")
        return f"`{mention.name}`, once in `{removal.path}`, {fate}."

    def _is_from_elsewhere(self, document: str, name: str) -> bool:
        """Whether its own example defines it, or any document imports it from another package."""
        text = self._snapshot.read(document).text
        others = [path for path in self._snapshot.mentioning(name) if is_current_document(path)]
        examples = "\n".join(self._snapshot.read(path).text for path in others)
        packages = ["".join(groups) for groups in re.findall(_IMPORTS.format(name), examples)]
        manifests = "".join(self._has.manifests.get("script", {}).values())
        return bool(re.search(_DEFINES.format(name), text)) or any(
            not (self._is_ours(package) or f'"name": "{package}"' in manifests)
            for package in packages
        )

    def _is_about_a_spin_off(self, document: str, removal: Removal) -> bool:
        """Whether it imports a package such as `shop-tax`, and the name was once in `tax/`."""
        manifests = "".join(self._has.manifests.get("script", {}).values())
        imported = re.findall(_PACKAGE, self._snapshot.read(document).text)
        places = set(re.findall(r"\w+", posixpath.splitext(removal.path)[0])[1:])
        return any(
            re.split("[-_/]", package)[-1] in places
            for package in {"".join(groups) for groups in imported}
            if not (self._is_ours(package) or f'"name": "{package}"' in manifests)
        )

    def _member_of_module(self, document: str, mention: Mention) -> str | None:
        """Judge `package.module.name`, which says which Python file should hold it."""
        folders, _, name = mention.name.replace(".", "/").rpartition("/")
        if f"{folders}.py" in self._has.endings and _is_plain_claim(document, mention):
            message = f"`{name}` isn't in `{folders}.py`, or in any other code."
            return message if self._is_absent(name) else None
        return None

    def _script(self, document: str, mention: Mention) -> str | None:
        kind, name = mention.kind, mention.name
        manifests = self._has.manifests.get(kind, {})
        if any(scripts.may_offer(kind, text, name) for text in manifests.values()):
            return None
        if name in self._has.endings:  # `make main.o` and `bun run index.ts` name files
            return None
        subject = f"The {scripts.NOUNS[kind]} `{name}`"
        is_ours = is_for_contributors(document) or not is_in_site(document)
        removal = self._removals.of(kind, name)
        is_near = removal and _is_above(removal.path, document) and (is_ours or kind != "script")
        if (
            removal
            and (is_near or is_for_contributors(document))
            and self._means(document, name, removal)
        ):
            new = removal.renamed_to
            is_renamed = any(new in scripts.names_in(kind, text) for text in manifests.values())
            return f"{subject}, once in `{removal.path}`, {_fate(removal, new * is_renamed)}."
        above = [path for path in manifests if _is_above(path, document)]
        is_sure = is_for_contributors(document) or (is_ours and mention.tone == "claim")
        if _SHARED_RULES.search(document):
            return None
        if not above or not is_sure or _PLACEHOLDER.search(name) or "." in name:
            return None
        if not is_for_contributors(document) and _SCAFFOLDS.search(
            self._snapshot.read(document).text
        ):
            return None  # the script is in the project that the reader has just made
        is_configured = kind == "make" and {"CMakeLists.txt", "configure.ac"} & self._paths
        if is_configured or any(scripts.is_open_ended(manifests[path]) for path in above):
            return None
        return f"{subject} isn't in `{max(above, key=len)}`."

    def _means(self, document: str, word: str, removal: Removal) -> bool:
        return is_for_contributors(document) or self._removals.was_named_in(document, word, removal)

    def _removal_of(self, path: str) -> Removal | None:
        return self._removals.paths.get(path) or self._removed_folders.get(path)

    def _fate_of_path(self, path: str) -> str | None:
        """What became of a file or a folder, if history tells."""
        removed = self._removals.paths
        if not (removal := self._removal_of(path)):
            return None
        new, seen = removal.renamed_to, set()
        while new not in self._paths and new in removed and new not in seen:
            seen.add(new)
            new = removed[new].renamed_to
        inside = removal.path.removeprefix(path)
        is_renamed = new in self._paths and new.endswith(inside)
        return _fate(removal, new.removesuffix(inside) if is_renamed else "")

    def _is_there(self, *paths: str) -> bool:
        """Whether any is on the disk, inside a submodule or link, or ignored, as output is."""
        return any(
            os.path.lexists(self._snapshot.root / path)
            or not self._paths.isdisjoint(folders_of(path))
            or self._has.is_ignored(path)
            for path in paths
        )

    def _is_absent(self, name: str) -> bool:
        """Whether no code or configuration has this word, outside its comments."""
        if name not in self._in_code:
            self._in_code[name] = (
                self._is_ours(name)
                or any(self._has.using(name, _CODE))
                or self._may_be_unindexed(name)
            )
        return not self._in_code[name]

    def _may_be_unindexed(self, name: str) -> bool:
        from citepack.index.unindexed import holding  # few packs get here

        return any(kind_of(file.path) == "source" for file in holding(self._snapshot, name))

    def _is_ours(self, name: str) -> bool:
        return (
            name in self._has.endings
            or f"{name}.py" in self._has.endings
            or bool(self._snapshot.defining(name))
        )

    @cached_property
    def _removed_folders(self) -> dict[str, Removal]:
        """The last file to leave each folder."""
        oldest_first = reversed(self._removals.paths.items())
        return {folder: removal for path, removal in oldest_first for folder in folders_of(path)}


def _fate(removal: Removal, renamed_to: str) -> str:
    when = f"in {removal.commit} ({removal.date})" if removal.commit else "since the last commit"
    return f"was renamed {when}, and is now `{renamed_to}`" if renamed_to else f"was removed {when}"


def _is_plain_claim(document: str, mention: Mention) -> bool:
    return mention.tone == "claim" and not (
        is_tutorial(document) or _PLACEHOLDER.search(mention.name)
    )


def _beside(document: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(document), name))


def _home_of(document: str) -> str:
    """The folder that a document is about, ending in `/`, or empty for the whole project."""
    folders = takewhile(lambda part: not re.match(r"\.|docs?$", part), document.split("/")[:-1])
    return "".join(f"{folder}/" for folder in folders)


def _is_above(manifest: str, document: str) -> bool:
    return posixpath.dirname(manifest) in ("", *folders_of(document))
