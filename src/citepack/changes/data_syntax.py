"""Checks JSON, YAML and TOML. An error is certain if no common dialect accepts the text.

The third-party parsers are slow to load and most changes need none, so each is imported on use.
"""

import json
import re
import tomllib
import warnings
from collections.abc import Callable

from citepack.core import jsonc
from citepack.core.code_reader import SyntaxFault
from citepack.core.errors import InputError
from citepack.core.settings_parser import parse_settings
from citepack.core.toml_tables import explain_toml_error

_JSON_STRING = re.compile(r'"(?:\\.|[^"\\\n])*+"?')
_MAX_SECOND_OPINION_CHARS = 200_000  # those parsers are pure Python


def strict_json_fault(_data: bytes, text: str) -> SyntaxFault | None:
    def refuse(word: str) -> None:
        raise json.JSONDecodeError(f"{word} is not a number", text, text.find(word))

    return _json_fault(lambda: json.loads(text, parse_constant=refuse, parse_int=str))


def jsonc_fault(_data: bytes, text: str) -> SyntaxFault | None:
    return _json_fault(lambda: jsonc.JsoncDocument(text))


def json_fault(data: bytes, text: str) -> SyntaxFault | None:
    """Check JSON. Comments, or one value a line, are uncertain errors: many programs allow them."""
    fault = strict_json_fault(data, text)
    if fault is None:
        return None
    if re.search("/[/*]", _JSON_STRING.sub("", text)):
        return jsonc_fault(data, text) or SyntaxFault(fault.line, "Plain JSON has no comments")
    lines = [line for line in text.split("\n") if line.strip()]
    if lines and not any(strict_json_fault(data, line) for line in lines):
        return SyntaxFault(fault.line, "Plain JSON has only one value")
    return fault


def _json_fault(parse: Callable[[], object]) -> SyntaxFault | None:
    try:
        parse()
    except json.JSONDecodeError as error:
        return SyntaxFault(error.lineno, f"JSON: {error.msg.removesuffix(' at')}", is_certain=True)
    except (RecursionError, ValueError):
        return SyntaxFault(1, "JSON: nested too deeply, or a number is too long")
    return None


def yaml_fault(_data: bytes, text: str) -> SyntaxFault | None:
    import yaml

    anchors = set()
    try:
        # Events alone: an application's own tags, such as `!Ref`, are no error.
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                line = event.start_mark.line + 1 if event.start_mark else 1
                message = f"YAML: there is no anchor `{event.anchor}`"
                return SyntaxFault(line, message, is_certain=True)
            anchors.add(getattr(event, "anchor", None))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        return SyntaxFault(line, f"YAML: {error.problem}", is_certain=not _is_yaml_1_2(text))
    except yaml.YAMLError:
        return SyntaxFault(1, "YAML: it holds a control character", is_certain=True)
    return None


def _is_yaml_1_2(text: str) -> bool:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    if len(text) > _MAX_SECOND_OPINION_CHARS:
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            for _ in YAML(typ="safe", pure=True).parse(text):
                pass
    except (YAMLError, AssertionError, ValueError):  # it asserts on a version that it doesn't know
        return False
    return True


def toml_fault(_data: bytes, text: str) -> SyntaxFault | None:
    try:
        tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        message, line = explain_toml_error(error, text.count("\n"))
        return SyntaxFault(line, f"TOML: {message}", is_certain=not _is_toml_1_1(text))
    return None


def _is_toml_1_1(text: str) -> bool:
    import tomlkit

    if len(text) > _MAX_SECOND_OPINION_CHARS:
        return False
    try:
        tomlkit.parse(text).unwrap()
    except (tomlkit.exceptions.TOMLKitError, ValueError, RecursionError):
        return False
    return True


def settings_fault(data: bytes, _text: str) -> SyntaxFault | None:
    try:
        parse_settings(data)
    except InputError as error:
        first = next(iter(error.diagnostics), error)
        return SyntaxFault(getattr(first, "line", 1), first.message, is_certain=True)
    return None
