"""Builds a type's JSON Schema, in the plain form that models and their hosts accept."""

from collections.abc import Collection
from typing import Any

import msgspec


def inlined_schema(shape: object, without: Collection[str] = ()) -> dict[str, Any]:
    """Build the schema without references or titles, which cost tokens and some hosts refuse.

    `without` names more keywords to drop. `shape` must not contain itself.
    """
    (top,), parts = msgspec.json.schema_components([shape], ref_template="{name}")

    def inline(given: dict[str, Any]) -> dict[str, Any]:
        whole = parts.get(given.get("$ref", ""), {}) | given
        node = {key: whole[key] for key in whole if key not in ("$ref", "title", *without)}
        if "enum" in node and all(isinstance(value, str) for value in node["enum"]):
            node = {"type": "string", **node}
        if "properties" in node:
            node["properties"] = {name: inline(one) for name, one in node["properties"].items()}
        for key in ("items", "additionalProperties", "propertyNames"):
            if isinstance(node.get(key), dict):
                node[key] = inline(node[key])
        for key in node.keys() & {"anyOf", "prefixItems"}:
            node[key] = [*map(inline, node[key])]
        return node

    return inline(top)
