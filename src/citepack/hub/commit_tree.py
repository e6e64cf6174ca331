"""The files of one commit, from git's objects. The work tree can only hide more of them."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from citepack.core import limits
from citepack.core.errors import InputError, LimitError
from citepack.core.paths import folders_above
from citepack.core.settings import SETTINGS_FILE, Settings
from citepack.core.settings_parser import parse_settings
from citepack.core.text import well_formed
from citepack.repo.certificates import may_be_certificate
from citepack.repo.git import GitError, run_git, split_batch, split_paths
from citepack.repo.ignore import IGNORE_FILE, IgnoreRules, patterns_in, read_patterns
from citepack.repo.read import UnreadableError, size_limit, withheld
from citepack.repo.redaction import redact

_BATCH_BYTES = 16_000_000


class CommitTree:
    """HEAD's regular files. `never_read` is the work tree's, and counts beside the commit's own."""

    def __init__(self, root: Path, never_read: Sequence[str]) -> None:
        self.root = root
        self.commit, self.committed_at = _head(root)
        self.blobs = _regular_files(root, self.commit)
        """Each file's object id, by its path."""
        self.settings = Settings()
        if SETTINGS_FILE in self.blobs:
            self.settings = parse_settings(self._whole(SETTINGS_FILE))
        self._never_read = (*self.settings.sources.never_read, *never_read)
        self._ignored = [self._committed_rules(), _rules_on_disk(root, self.blobs)]
        self._secret_names = _holding_secrets(self.blobs)

    def is_hidden(self, path: str) -> bool:
        """Whether not even its name may be sent. A `.pem` file's content decides later."""
        return (
            path in self._secret_names
            or bool(withheld(path, self._never_read, public=may_be_certificate(path)))
            or any(rules.ignores(path) for rules in self._ignored)
        )

    def has_ancestor(self, commit: str) -> bool:
        return _is_ancestor(self.root, commit, self.commit)

    def has_descendant(self, commit: str) -> bool:
        return _is_ancestor(self.root, self.commit, commit)

    def same_as_in(self, commit: str) -> set[str]:
        """The files that another commit has unchanged. Empty if this clone lacks that commit."""
        compare = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", commit, self.commit)
        with suppress(GitError):
            return self.blobs.keys() - split_paths(run_git(self.root, *compare, "--"))
        return set()

    def read(self, paths: Sequence[str], limit: int = 0) -> Iterator[tuple[str, bytes | None]]:
        """Yield each file's bytes, or None if it is too large, without holding many at once."""
        batch: list[str] = []
        held = 0
        for path, size in zip(paths, self._sizes(paths), strict=True):
            if size > (limit or size_limit(path)):
                yield path, None
                continue
            batch.append(path)
            if (held := held + size) > _BATCH_BYTES:
                yield from self._contents(batch)
                batch, held = [], 0
        yield from self._contents(batch)

    def _cat_file(self, option: str, paths: Sequence[str]) -> bytes:
        ids = "\n".join(self.blobs[path] for path in paths)
        return run_git(self.root, "cat-file", option, stdin=ids.encode()) if paths else b""

    def _sizes(self, paths: Sequence[str]) -> Iterator[int]:
        for path, line in zip(
            paths, self._cat_file("--batch-check", paths).splitlines(), strict=True
        ):
            if not (size := line.rpartition(b" ")[2]).isdigit():
                hint = "Publish from a clone that has the commit's files: not a partial one."
                raise GitError("git_failed", f"This clone lacks the content of {path}.", hint=hint)
            yield int(size)

    def _contents(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        return zip(paths, split_batch(self._cat_file("--batch", paths)), strict=True)

    def _whole(self, path: str) -> bytes:
        [(_, data)] = self.read([path])
        if data is None:
            raise UnreadableError(path, "too large")
        return data

    def _committed_rules(self) -> IgnoreRules:
        rules = IgnoreRules()
        for path in self.blobs:
            if path.rpartition("/")[2] == IGNORE_FILE:
                rules.add(path.removesuffix(IGNORE_FILE), patterns_in(self._whole(path), path))
        return rules


def _head(root: Path) -> tuple[str, int]:
    try:
        timestamp, commit = run_git(root, "rev-list", "--timestamp", "-n1", "HEAD", "--").split()
    except GitError as error:
        message = f"There is no commit to publish here. {error.message}"
        raise InputError("no_commit", message, hint=error.hint) from error
    return commit.decode(), int(timestamp)


def _regular_files(root: Path, commit: str) -> dict[str, str]:
    """Links and submodules are left out, and so are names that aren't UTF-8."""
    records = split_paths(run_git(root, "ls-tree", "-r", "-z", "--full-tree", commit))
    if len(records) > limits.MAX_FILES:
        message = f"The commit has {len(records):,} files, and the limit is {limits.MAX_FILES:,}."
        raise LimitError("too_many_files", message)
    entries = (record.partition("\t") for record in records if record.startswith("100"))
    return {
        path: about.rpartition(" ")[2] for about, _, path in entries if well_formed(path) == path
    }


def _rules_on_disk(root: Path, paths: Iterable[str]) -> IgnoreRules:
    """Every ignore file above one of the paths counts, whether git knows of it or not."""
    rules = IgnoreRules()
    holders = {path[: path.rfind("/") + 1] for path in paths}
    for folder in {"", *(f"{above}/" for one in holders for above in folders_above(one))}:
        if os.path.lexists(f"{root}/{folder}{IGNORE_FILE}"):
            rules.add(folder, read_patterns(root, folder + IGNORE_FILE))
    return rules


def _holding_secrets(paths: Collection[str]) -> set[str]:
    """The paths that spell a key or a token. A path can't be redacted, so its file stays behind."""
    plain = [path.replace("\n", " ") for path in paths]
    redacted = redact("\n".join(plain)).split("\n")
    return {path for path, was, now in zip(paths, plain, redacted, strict=True) if was != now}


def _is_ancestor(root: Path, older: str, newer: str) -> bool:
    with suppress(GitError):  # it isn't, or a shallow clone can't tell
        run_git(root, "merge-base", "--is-ancestor", older, newer)
        return True
    return False
