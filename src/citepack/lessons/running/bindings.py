"""Runs inside the kernel, to remember which cell bound each name and hide the others' names.

It imports only the standard library, and shares one module there with `probe.py`.
"""

import hashlib
import pickle
import types
from collections.abc import Iterator
from typing import Any

Namespace = dict[str, Any]
_UNBOUND = object()

_history: dict[str, dict[str, tuple[str, Any]]] = {}
"""For each name, the cells that bound it, oldest first, each with its version and the value."""
_seen: Namespace = {}
_watched: dict[str, tuple[Any, bytes | None]] = {}
_spoilt: set[str] = set()
"""The other cells' names that an attempt used, if it changed one's value in place."""


def _record(namespace: Namespace, run: dict[str, Any]) -> None:
    """Note what a run bound or deleted. `names` covers a name bound again to the same object."""
    own = _own(namespace)
    for name in {*own, *_seen}:
        value = own.get(name, _UNBOUND)
        if name in run["names"] or value is not _seen.get(name, _UNBOUND):
            earlier = _history.get(name, {}) if run["keeps_earlier"] else {}
            others = {cell: bound for cell, bound in earlier.items() if cell != run["cell"]}
            _history[name] = others | {run["cell"]: (run["version"], value)}
    _seen.clear()
    _seen.update(own)


def _hide(namespace: Namespace, versions: list[str]) -> list[str]:
    """Leave only what these versions bound. Return the names that the last attempt spoilt."""
    _bind(namespace, set(versions))
    spoilt = sorted(_spoilt)
    _spoilt.clear()
    return spoilt


def _watch(namespace: Namespace, names: list[str]) -> None:
    for name in namespace.keys() & names:
        _watched[name] = namespace[name], _digest(namespace[name])


def _reveal(namespace: Namespace, _: None) -> None:
    """End an attempt: bring back what was hidden, and drop what wasn't recorded."""
    if any(digest is None or digest != _digest(value) for value, digest in _watched.values()):
        _spoilt.update(_watched)
    _watched.clear()
    _bind(namespace, None)


def _defined(namespace: Namespace, names: list[str]) -> list[str]:
    return [name for name in names if name in namespace]


def _bind(namespace: Namespace, versions: set[str] | None) -> None:
    for name in {*_own(namespace), *_history}:
        bound = _history.get(name, {}).values()
        values = [value for version, value in bound if versions is None or version in versions]
        if values and values[-1] is not _UNBOUND:
            namespace[name] = values[-1]
        else:
            namespace.pop(name, None)
    _seen.clear()
    _seen.update(_own(namespace))


def _own(namespace: Namespace) -> Namespace:
    """Leave out the names of Python and IPython."""
    hidden = namespace["get_ipython"]().user_ns_hidden
    return {
        name: value
        for name, value in list(namespace.items())
        if hidden.get(name, _UNBOUND) is not value and not (name[:2] == name[-2:] == "__")
    }


def _digest(value: Any) -> bytes | None:
    """Hash as much of a value as can be pickled. None for an iterator that may get used up."""
    digest = hashlib.sha256()
    try:
        pickle.dump(value, types.SimpleNamespace(write=digest.update), protocol=5)
    except Exception:  # noqa: BLE001 - the learner's objects may raise anything
        if isinstance(value, Iterator):
            return None
    return digest.digest()
