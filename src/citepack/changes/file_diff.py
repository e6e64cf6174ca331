"""Holds a file's old and new versions and their differences, for previews and diagnostics."""

from collections.abc import Callable, Sequence
from functools import cached_property

from citepack.changes.line_diff import LineDifference, differences
from citepack.changes.records import FileChange
from citepack.changes.text_file import decode_version, lines_with_ends
from citepack.core.text import unify_newlines, unusual_encoding
from citepack.repo.certificates import are_public_versions, may_be_certificate
from citepack.repo.credentials import is_credential
from citepack.repo.redaction import Secret, find_secrets


class FileDiff:
    """A move is one comparison, from the old path's content to the new path's."""

    def __init__(
        self, change: FileChange, source: FileChange, read: Callable[[str], bytes]
    ) -> None:
        self.change = change
        self.source = source
        self.path = change.path
        self.old_data = read(source.before) if source.before else None
        self.new_data = read(change.after) if change.after else None
        old = decode_version(self.old_data)
        new = decode_version(self.new_data, old.encoding if old else None)
        shown = [unusual_encoding(version.encoding) for version in (new, old) if version]
        self.encoding = next(filter(None, shown), None)
        """What the text was read in, unless that is UTF-8."""
        if self._is_private_key():  # no text, so that no preview or message can show it
            old = new = None
        self.binary = old is None or new is None
        self.old_text = unify_newlines(old.text) if old else ""
        self.new_text = unify_newlines(new.text) if new else ""
        self.old_lines = lines_with_ends(self.old_text)
        self.new_lines = lines_with_ends(self.new_text)

    def _is_private_key(self) -> bool:
        return any(
            may_be_certificate(path) and is_credential(path) and not are_public_versions(path, data)
            for path, data in ((self.source.path, self.old_data), (self.path, self.new_data))
        )

    @property
    def public_paths(self) -> list[str]:
        """Those of its paths that hold nothing but certificates, before and after."""
        return [p for p in self.paths if are_public_versions(p, self.old_data, self.new_data)]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys((self.source.path, self.path)))

    @property
    def fits_a_diff(self) -> bool:
        """False for new bytes in a binary file, and where only the line ends change."""
        if self.new_data in (None, self.old_data):
            return True
        return not self.binary and (self.old_data is None or self.old_text != self.new_text)

    @cached_property
    def old_secrets(self) -> set[str]:
        secrets = find_secrets(self.old_text, self.source.path)
        return {self.old_text[found.start : found.end] for found in secrets}

    @cached_property
    def new_secrets(self) -> list[Secret]:
        return find_secrets(self.new_text, self.path)

    @cached_property
    def new_secret_values(self) -> set[str]:
        return {self.new_text[found.start : found.end] for found in self.new_secrets}

    @cached_property
    def differences(self) -> list[LineDifference]:
        return differences(self.old_lines, self.new_lines)


def compare(files: Sequence[FileChange], read: Callable[[str], bytes]) -> list[FileDiff]:
    by_path = {file.path: file for file in files}
    moved_away = {file.moved_from for file in files}
    return [
        FileDiff(file, by_path.get(file.moved_from or "", file), read)
        for file in files
        if file.path not in moved_away
    ]
