"""What a lesson's author is told about parts that can't be shown or checked."""

from collections.abc import Collection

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

    def unshown(self, node: YamlNode, known: Collection[str]) -> None:
        """Warn of unknown keys that hold something. A flag has nothing to show."""
        for key, value in node.fields.items():
            if key not in known and value and value.value not in ("true", "false"):
                from difflib import get_close_matches

                close = get_close_matches(key, known, 1, 0.75)
                guess = f" Did you mean `{close[0]}`?" if close else ""
                self.warn(
                    "unknown_key", f"`{key}` isn't known, so it isn't shown.{guess}", value.line
                )
