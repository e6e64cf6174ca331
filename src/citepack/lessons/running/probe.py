"""Runs inside the kernel, to look at the learner's values. It imports only the standard library."""

import ast
import json
import math
import reprlib
import types
from typing import Any

_MAX_VARIABLES = 200
_MAX_CHARS = 600
_NOT_A_LITERAL = object()


def answer(name: str, namespace: dict[str, Any], argument: str) -> None:
    """Publish the result of the function `_NAME` as JSON, bypassing limits and formatters."""
    result = globals()[f"_{name}"](namespace, json.loads(argument))
    shell = namespace["get_ipython"]()
    shell.display_pub.publish({"application/x-citepack": json.dumps(result)})


def _variables(namespace: dict[str, Any], _: None) -> list[dict[str, str]]:
    hidden = namespace["get_ipython"]().user_ns_hidden
    brief = reprlib.Repr()
    brief.maxstring = brief.maxother = 120
    return [
        {"name": name, "type": type(value).__name__, "value": _preview(value, brief)}
        for name, value in list(namespace.items())
        if name[:1] != "_" and name not in hidden and not isinstance(value, types.ModuleType)
    ][:_MAX_VARIABLES]


def _preview(value: Any, brief: reprlib.Repr) -> str:
    shape = getattr(value, "shape", None) if hasattr(type(value), "shape") else None
    if isinstance(shape, tuple) and shape:
        return " × ".join(map(str, shape))
    return "" if isinstance(value, types.FunctionType | type) else brief.repr(value)


def _cases(namespace: dict[str, Any], cases: list[dict[str, str]]) -> dict[str, Any] | None:
    """Run the test cases, and return the first that fails."""
    for index, case in enumerate(cases):
        try:
            value = eval(case["call"], namespace)
            shown = repr(_plain(value))
            passed = not case.get("raises") and _is_expected(value, case.get("expect", ""))
            raised = False
        except Exception as error:  # noqa: BLE001 - the learner's code may raise anything
            shown, raised = f"{type(error).__name__}: {error}", True
            passed = case.get("raises", "") in (kind.__name__ for kind in type(error).__mro__)
        if not passed:
            return {"index": index, "observed": shown[:_MAX_CHARS], "raised": raised}
    return None


def _plain(value: Any) -> Any:
    """Convert NumPy values to Python's, so that no learner has to match `np.int64(3)`."""
    return value.tolist() if type(value).__module__ == "numpy" else value


def _is_expected(value: Any, text: str) -> bool:
    try:
        expected = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        expected = _NOT_A_LITERAL
    if expected is _NOT_A_LITERAL:
        return text == repr(value) or (isinstance(value, str) and text == value)
    return _same(value, expected) or (isinstance(expected, str) and expected == repr(value))


def _same(value: Any, expected: Any) -> bool:
    value = _plain(value)
    if isinstance(expected, bool) or isinstance(value, bool):
        return value is expected
    if isinstance(expected, int | float) and isinstance(value, int | float):
        is_exact = isinstance(expected, int) and isinstance(value, int)
        return value == expected if is_exact else math.isclose(value, expected, abs_tol=1e-12)
    if not isinstance(value, type(expected)):
        return False
    if isinstance(expected, list | tuple):
        return len(value) == len(expected) and all(map(_same, value, expected))
    if isinstance(expected, dict):
        return value.keys() == expected.keys() and all(_same(value[k], expected[k]) for k in value)
    return bool(value == expected)
