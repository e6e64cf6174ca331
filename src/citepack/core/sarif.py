"""Renders diagnostics as a SARIF 2.1.0 log, with all that GitHub's code scanning requires."""

from collections import Counter
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from msgspec import Struct

from citepack.core.errors import Diagnostic
from citepack.core.identity import sha256_hex
from citepack.core.settings import SETTINGS_FILE
from citepack.core.text import well_formed
from citepack.core.version import __version__

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


class Rule(Struct, frozen=True):
    """What a diagnostic's code means, and what to do about it."""

    summary: str
    help: str


def sarif_log(diagnostics: Sequence[Diagnostic], rules: Mapping[str, Rule]) -> dict[str, object]:
    """The log, ready to be encoded as JSON. A code that `rules` lacks is described by its name."""
    codes = sorted({diagnostic.code for diagnostic in diagnostics})
    seen: Counter[str] = Counter()
    results = []
    for diagnostic in diagnostics:
        # No line number goes in, so that a finding keeps its identity when lines move.
        about = well_formed(f"{diagnostic.code}\0{diagnostic.path}\0{diagnostic.message}")
        seen[about] += 1
        fingerprint = f"{sha256_hex(about.encode())[:32]}:{seen[about]}"
        results.append(
            {
                "ruleId": diagnostic.code,
                "ruleIndex": codes.index(diagnostic.code),
                "level": diagnostic.severity,
                "message": {"text": _escape(diagnostic.message)},
                "locations": [_location(diagnostic)],
                "partialFingerprints": {"citepackFinding/v1": fingerprint},
            }
        )
    driver = {
        "name": "citepack",
        "version": __version__,
        "rules": [_describe(code, rules.get(code)) for code in codes],
    }
    return {
        "$schema": _SCHEMA,
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _describe(code: str, rule: Rule | None) -> dict[str, object]:
    rule = rule or Rule(f"{code.replace('_', ' ').capitalize()}.", "See the message.")
    return {
        "id": code,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": f"{rule.summary} {rule.help}"},
        "help": {"text": rule.help},
    }


def _location(diagnostic: Diagnostic) -> dict[str, object]:
    # GitHub rejects a result with no place, so one about the whole project goes on its settings.
    uri = quote(diagnostic.path or SETTINGS_FILE, errors="surrogateescape")
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": diagnostic.line or 1},
        }
    }


def _escape(message: str) -> str:
    """Escape a message, since in SARIF `[text](target)` is a link and `{0}` a placeholder."""
    message = well_formed(message).replace("{", "{{").replace("}", "}}")
    if "](" not in message:
        return message
    return message.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
