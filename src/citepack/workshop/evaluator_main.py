"""Calls one evaluator and writes its verdict: `evaluator_main.py JOB NAME VERDICT`.

This runs under the user's own interpreter, so it imports nothing of citepack's.
"""

from __future__ import annotations

import base64
import inspect
import json
import math
import numbers
import os
import sys
import traceback
import types
from collections.abc import Mapping
from typing import Any

_FIELDS = ("passed", "score", "reason")


def _call(job: dict[str, str], name: str) -> Any:
    parts = os.path.splitext(job["path"])[0].split("/")
    module = types.ModuleType(".".join(parts))
    module.__file__, module.__package__ = os.path.abspath(job["path"]), ".".join(parts[:-1])
    sys.modules[module.__name__] = module
    sys.path[:0] = [os.getcwd(), os.path.abspath("src")]
    sys.path.append(os.path.dirname(module.__file__))
    exec(compile(base64.b64decode(job["source"]), job["path"], "exec"), module.__dict__)
    answer = getattr(module, name)(job["request"], job["output"])
    if inspect.iscoroutine(answer):
        import asyncio  # slow to load, and few evaluators need it

        return asyncio.run(answer)
    return answer


def _read(answer: Any) -> dict[str, Any]:
    """Convert an evaluator's result to a verdict.

    Only True passes; other truthy values are errors.
    """
    if isinstance(answer, Mapping):
        passed, score, reason = map(answer.get, _FIELDS)
    elif hasattr(answer, "passed"):
        passed, score, reason = (getattr(answer, field, None) for field in _FIELDS)
    elif isinstance(answer, tuple) and 1 <= len(answer) <= 3:
        passed, score, reason = (*answer, None, None)[:3]
        if isinstance(score, str) and reason is None:
            score, reason = None, score
    else:
        passed, score, reason = answer, None, None
    if type(passed).__name__ not in ("bool", "bool_"):  # NumPy has its own
        raise TypeError(f"it returned {answer!r:.200}, which says neither True nor False")
    if score is not None and not (isinstance(score, numbers.Real) and math.isfinite(score)):
        raise TypeError(f"its score {score!r:.200} is not a finite number")
    return {
        "status": "passed" if passed else "failed",
        "score": None if score is None else float(score),
        "reason": "" if reason is None else str(reason),
    }


def main(job_file: str, name: str, verdict_file: str) -> None:
    with open(job_file, encoding="utf-8") as file:
        job = json.load(file)
    try:
        verdict = _read(_call(job, name))
    except Exception as error:  # noqa: BLE001 - whatever it raises is its verdict
        frames = traceback.extract_tb(error.__traceback__)
        own = [f" ({f.filename}:{f.lineno})" for f in frames if f.filename == job["path"]]
        verdict = {
            "status": "error",
            "reason": f"{type(error).__name__}: {error}{''.join(own[-1:])}",
        }
    with open(verdict_file, "w", encoding="utf-8", errors="replace") as file:
        json.dump({"name": name, **verdict}, file, ensure_ascii=False)
    os._exit(0)  # a thread that it left running must not turn a verdict into a time-out


if __name__ == "__main__":
    main(*sys.argv[1:])
