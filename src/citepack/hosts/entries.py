"""Adds and removes citepack's entries in a host's settings, from a file's text to its new text.

The functions raise `ValueError` for a file that doesn't parse or has another shape. tomlkit is
imported on use, since it is slow to load and `citepack --help` loads this module.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from citepack.core.jsonc import JsoncDocument, Keys
from citepack.hosts.instructions_section import with_block, without_block
from citepack.hosts.launch_command import LaunchCommand
from citepack.hosts.registry import STAGES, Host

_NAME = "citepack"
_NO_VALUE = "only comments"
_OUR_HOOK = rf" hook --host \w+ --event (?:{'|'.join(STAGES)})\b"


def add_server(text: str, host: Host, launch: LaunchCommand) -> str:
    """Add or update the MCP server. What the user added to it, such as `env` or `--role`, stays."""
    if host.server_file.endswith(".toml"):
        return _add_toml_server(text, host, launch)
    document, keys = JsoncDocument(text), (host.servers_key, _NAME)
    kind = {"type": "stdio"} if host.servers_key == "servers" else {}
    for key, value in (kind | _server_fields(document.get(keys), host, launch)).items():
        document.put((*keys, key), value)
    return document.text


def remove_server(text: str, host: Host, kept: Collection[str]) -> str:
    if host.server_file.endswith(".toml"):
        return _remove_toml_server(text, host)
    document = JsoncDocument(text)
    if not _is_our_server(document.get((host.servers_key, _NAME))):
        return text
    document.remove((host.servers_key, _NAME))
    return _pruned(document, [(host.servers_key,)], kept)


def add_hooks(text: str, host: Host, launch: LaunchCommand) -> str:
    document = JsoncDocument(text)
    if host.hook_layout == "versioned" and document.get(()) == {}:
        document.put(("version",), 1)
    for stage, event in zip(STAGES, host.events, strict=True):
        line = launch.hook(host, stage)
        if ours := next(_our_hooks(document, event), None):
            document.put((*ours, "command"), line)
            continue
        entry: dict[str, object] = {"command": line}
        if host.hook_layout != "versioned":
            entry = {"type": "command", **entry}
        if host.hook_layout == "grouped":
            entry = ({"matcher": host.tools} if stage == "tool" else {}) | {"hooks": [entry]}
        others = document.get(("hooks", event))
        document.put(("hooks", event, len(others) if isinstance(others, list) else 0), entry)
    return document.text


def remove_hooks(text: str, host: Host, kept: Collection[str]) -> str:
    document = JsoncDocument(text)
    emptied: list[Keys] = []
    for event in host.events:
        while ours := next(_our_hooks(document, event), None):
            alone = len(ours) > 3 and len(document.get(ours[:-1])) == 1
            document.remove(ours[:3] if alone else ours)
            emptied.append(("hooks", event))
    return _pruned(document, [*emptied, ("hooks",)], kept) if emptied else text


def places_in(text: str, host: Host) -> list[str]:
    """Which of the keys that our entries go under a JSON file has already, for `kept`."""
    document = JsoncDocument(text)
    if not document.had_value:
        return [_NO_VALUE]
    places = [(host.servers_key,), ("version",), ("hooks",), *(("hooks", e) for e in host.events)]
    return [_dotted(keys) for keys in places if document.get(keys) is not None]


def _pruned(document: JsoncDocument, places: list[Keys], kept: Collection[str]) -> str:
    """Remove containers that are now empty, unless they predate the install. `""` is the file."""
    for keys in places:
        if document.is_bare(keys) and _dotted(keys) not in kept:
            document.remove(keys)
    if document.get(()) == {"version": 1} and "version" not in kept:
        document.remove(("version",))
    if _NO_VALUE in kept and document.is_bare(()):
        return document.comments_alone()
    return "" if document.text.strip() == "{}" and "" not in kept else document.text


def _dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))


def _our_hooks(document: JsoncDocument, event: str) -> Iterator[Keys]:
    def entries(keys: Keys) -> Iterator[Keys]:
        found = document.get(keys)
        return ((*keys, index) for index in range(len(found) if isinstance(found, list) else 0))

    for entry in entries(("hooks", event)):
        for keys in (entry, *entries((*entry, "hooks"))):
            if re.search(_OUR_HOOK, str(document.get((*keys, "command")))):
                yield keys


def _is_our_server(entry: object) -> bool:
    arguments = entry.get("args") if isinstance(entry, Mapping) else None
    return isinstance(arguments, list) and "mcp" in arguments


def _server_fields(present: Any, host: Host, launch: LaunchCommand) -> dict[str, object]:
    words = launch.server(host)
    if _is_our_server(present):
        words = [*launch.program, *present["args"][present["args"].index("mcp") :]]
    elif present is not None:
        raise ValueError(f"it has another server named {_NAME}")
    return {"command": words[0], "args": words[1:]}


def _add_toml_server(text: str, host: Host, launch: LaunchCommand) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    servers = document.unwrap().get(host.servers_key, {})
    if not isinstance(servers, dict):
        raise ValueError(f"{host.servers_key} isn't a table")
    fields = _server_fields(servers.get(_NAME), host, launch)
    if _NAME in servers:
        entry: Any = document[host.servers_key]
        entry[_NAME].update({k: v for k, v in fields.items() if servers[_NAME].get(k) != v})
        return tomlkit.dumps(document)
    if isinstance(inline := document.get(host.servers_key), tomlkit.items.InlineTable):
        inline[_NAME] = fields
        return tomlkit.dumps(document)
    added = with_block(text, tomlkit.dumps({host.servers_key: {_NAME: fields}}).strip())
    tomlkit.parse(added)
    return added


def _remove_toml_server(text: str, host: Host) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    expected = document.unwrap()
    servers = expected.get(host.servers_key)
    if not isinstance(servers, dict) or not _is_our_server(servers.pop(_NAME, None)):
        return text
    # tomlkit would take the comments after a table away with it, and they aren't ours.
    table = rf"(?m)^\[{host.servers_key}\.{_NAME}[.\]][^\r\n]*(?:\r?\n[^\[#\r\n][^\r\n]*)*"
    while found := re.search(table, text):
        text = without_block(text, found.start(), found.end())
    try:
        left = tomlkit.parse(text).unwrap()
    except ValueError:
        left = None
    if left is not None and {host.servers_key: {}} | left == expected:
        return text
    parent: Any = document[host.servers_key]
    del parent[_NAME]
    return tomlkit.dumps(document)
