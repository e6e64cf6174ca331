"""Redacts secrets from the assistant's text before it is sent, logged or recorded.

`redact` knows secrets by their shape or position. A command or an MCP server can print one that
has neither, so the values that we can know are looked for as well.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from citepack.core.text import decode, well_formed
from citepack.repo.credentials import is_credential
from citepack.repo.read import UnreadableError, read_bytes
from citepack.repo.redaction import REDACTED, redact

_SECRET_NAME = (
    r"(?i)(?:^|_)(?:\w*key|\w*token|\w*secret\w*|pass|(?<=_)pwd|passphrase|\w*passw\w+"
    r"|credentials?|dsn)(?:_|$)"
)
_ASSIGNMENT = (
    r"(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*"
    r"""(?:"([^"\n]*)"|'([^'\n]*)'|(\S++(?: ++[^\s#]\S*+)*+))"""
)
_ORDINARY = r"[a-z_.]{1,11}|[A-Z_]{1,11}|(?:~|\.{1,2})?/[\w./-]*|\$[A-Z_]+|\$[{(].*"
_SHORTEST = 8


def is_secret_name(name: str) -> bool:
    return re.search(_SECRET_NAME, name) is not None


class Redactor:
    def __init__(self, root: Path) -> None:
        self._known: list[str] = []
        self.learn_named(os.environ)
        for values in _env_files(root):
            self.learn_named(values)

    def learn(self, secrets: Iterable[str]) -> None:
        found = {*self._known, *(secret for secret in secrets if len(secret) >= _SHORTEST)}
        self._known = sorted(found, key=len, reverse=True)

    def learn_named(self, values: Mapping[str, str]) -> None:
        """Remember the values of secret-like names, except ordinary text such as `postgres`."""
        self.learn(
            value
            for name, value in values.items()
            if is_secret_name(name) and not re.fullmatch(_ORDINARY, value)
        )

    def __call__(self, text: str, path: str = "") -> str:
        for secret in self._known:
            text = text.replace(secret, REDACTED)
        return redact(well_formed(text), path)


def _env_files(root: Path) -> Iterator[dict[str, str]]:
    for name in os.listdir(root):
        if ".env" in name and is_credential(name):
            with suppress(UnreadableError):
                decoded = decode(read_bytes(root, name))
                found = re.findall(_ASSIGNMENT, decoded.text if decoded else "")
                yield {key: "".join(spellings) for key, *spellings in found}
