"""Collects warnings about the parts of a lesson that can't be shown or checked."""

from collections.abc import Collection
from difflib import get_close_matches

from citepack.core.errors import Diagnostic
from citepack.core.yaml_nodes import YamlNode


class LessonDiagnostics:
    def __init__(self, path: str) -> None:
        self._path = path
        self.found: list[Diagnostic] = []

    def warn(self, code: str, message: str, line: int) -> None:
        self.found.append(Diagnostic(code, "warning", message, self._path, line))

    def mapping(self, node: YamlNode, name: str) -> YamlNode:
        if node and not node.fields:
            self.warn(
                "bad_field", f"`{name}` should be `key: value` lines; it is ignored.", node.line
            )
        return node

    def warn_unknown_keys(self, node: YamlNode, known: Collection[str]) -> None:
        """Warn of unknown keys that have content. Boolean flags are ignored."""
        for key, value in node.fields.items():
            if key not in known and value and value.value not in ("true", "false"):
                close = get_close_matches(key, known, 1, 0.75)
                guess = f" Did you mean `{close[0]}`?" if close else ""
                self.warn(
                    "unknown_key", f"`{key}` isn't known, so it isn't shown.{guess}", value.line
                )
