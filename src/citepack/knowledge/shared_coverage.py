"""`.citepack/coverage.json`, in which version 0.1 kept the records of all pages.

It is read for each page that has no record of its own, and never written. Splitting it up would
make any two branches that did so conflict, and deleting it would conflict with every older branch.
"""

from contextlib import suppress
from functools import cached_property

import msgspec
from msgspec import Struct

from citepack.core.errors import Diagnostic
from citepack.knowledge.json_files import Content, JsonFormat
from citepack.knowledge.result_cache import CachedResult
from citepack.knowledge.source_files import SourceFiles
from citepack.repo.git import GitError, run_git
from citepack.repo.read import MISSING, UnreadableError, read_bytes

COVERAGE_FILE = ".citepack/coverage.json"
_MAX_BYTES = 64 * 1024 * 1024
_MAX_MERGES = 50
_CACHE_KEY = "coverage in merges"

Hashes = dict[str, str]
"""Digests by path."""


class CoverageFile(Struct, frozen=True):
    version: int
    concepts: dict[str, Hashes] = {}


_FILE = JsonFormat(
    CoverageFile, 1, "bad_coverage", "Take either side, then confirm the pages that aren't fresh."
)


def read_json_file(
    tree: SourceFiles, path: str, kind: JsonFormat[Content]
) -> Content | Diagnostic | None:
    """Parse a committed JSON file, or return None when there is no such file."""
    try:
        return kind.read(path, read_bytes(tree.location.root, path, _MAX_BYTES))
    except UnreadableError as error:
        return None if error.reason == MISSING else kind.fault(path, error.message)


class SharedCoverage:
    def __init__(self, tree: SourceFiles) -> None:
        self._tree = tree

    @cached_property
    def _file(self) -> CoverageFile | Diagnostic | None:
        return read_json_file(self._tree, COVERAGE_FILE, _FILE)

    @property
    def pages(self) -> dict[str, Hashes]:
        """The file hashes that are recorded for each page's reference."""
        return self._file.concepts if isinstance(self._file, CoverageFile) else {}

    @property
    def problem(self) -> Diagnostic | None:
        return self._file if isinstance(self._file, Diagnostic) else None

    def lost_in_a_merge(self, reference: str) -> Hashes | None:
        """Find a page's entry on the side of a conflicted merge that was discarded."""
        return self._merged.get(reference)

    @cached_property
    def _merged(self) -> dict[str, Hashes]:
        """The entries in recent merges, cached until the next commit or merge: history is slow."""
        tree = self._tree
        if self._file is None or not tree.location.git_dir:
            return {}
        with suppress(GitError):  # as before the first commit
            heads = self._git("rev-list", "--no-walk", "--ignore-missing", "HEAD", "MERGE_HEAD")
            proof, answer = " ".join(heads), tree.cache.answer(_CACHE_KEY)
            if not answer or answer.proof != proof:
                found = msgspec.json.encode(self._entries_in_merges(heads)).decode()
                answer = tree.cache.new_results[_CACHE_KEY] = CachedResult(proof, found)
            return msgspec.json.decode(str(answer.value), type=dict[str, Hashes])
        return {}

    def _entries_in_merges(self, heads: list[str]) -> dict[str, Hashes]:
        merges = ("--full-history", "--merges", "--parents", f"--max-count={_MAX_MERGES}")
        commits = [*heads, *self._git("rev-list", *merges, *heads, "--", COVERAGE_FILE)]
        entries: dict[str, Hashes] = {}
        for commit in dict.fromkeys(commits):  # the newest first
            with suppress(GitError):  # that side has no such file
                blob = f"{commit}:./{COVERAGE_FILE}"
                data = run_git(self._tree.location.root, "cat-file", "blob", blob)
                if isinstance(version := _FILE.read(COVERAGE_FILE, data), CoverageFile):
                    entries = version.concepts | entries
        return entries

    def _git(self, *arguments: str) -> list[str]:
        return run_git(self._tree.location.root, *arguments).decode().split()
