"""Lists a project's evaluators without importing them, and runs each in its own process."""

import ast
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from threading import Event
from typing import Literal

import msgspec
from msgspec import Struct, structs

from citepack.core.errors import InputError
from citepack.core.text import well_formed
from citepack.workshop.processes import start_child, stop
from citepack.workshop.recipes import EvaluatorSettings

_LONGEST_REASON = 2_000
_POLL_SECONDS = 0.02


class Evaluator(Struct, frozen=True):
    name: str
    line: int
    description: str = ""


class EvaluatorVerdict(Struct, frozen=True):
    name: str
    status: Literal["passed", "failed", "error", "timed_out"]
    score: float | None = None
    reason: str = ""
    seconds: float = 0


class EvaluatorJob(Struct, frozen=True):
    path: str
    source: bytes
    """The approved bytes. The file isn't read again."""
    request: str
    output: str


def find_evaluators(source: bytes, path: str) -> list[Evaluator]:
    """List the public names that may be callable with a request and an output."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source, path)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise InputError("bad_evaluators", f"{path} is not valid Python: {error}.") from error
    found = {one.name: one for statement in module.body for one in _defined(statement)}
    return [one for one in found.values() if not one.name.startswith("_")]


def _defined(statement: ast.stmt) -> Iterator[Evaluator]:
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            if statement.decorator_list or _takes_two(statement.args):
                summary = (ast.get_docstring(statement) or "").partition("\n")[0]
                yield Evaluator(statement.name, statement.lineno, well_formed(summary))
        case (
            ast.Assign(targets=[ast.Name(id=name)], value=value)
            | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
        ) if isinstance(value, ast.Call | ast.Lambda | ast.Name | ast.Attribute):
            if not name.isupper():
                made_by = value.func if isinstance(value, ast.Call) else None
                yield Evaluator(name, statement.lineno, ast.unparse(made_by) if made_by else "")


def _takes_two(arguments: ast.arguments) -> bool:
    positional = len(arguments.posonlyargs) + len(arguments.args)
    required = positional - len(arguments.defaults)
    fits = required <= 2 and (positional >= 2 or arguments.vararg is not None)
    return fits and None not in arguments.kw_defaults


def evaluate(
    evaluation: EvaluatorSettings,
    job: EvaluatorJob,
    python: str,
    root: Path,
    redact_text: Callable[[str], str],
    cancel: Event,
) -> list[EvaluatorVerdict]:
    """Run the evaluators in parallel. Any processes that they start are killed afterwards."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, ExitStack() as stack:
        folder, script = Path(name), str(Path(__file__).with_name("evaluator_main.py"))
        (folder / "job").write_bytes(msgspec.json.encode(job))
        running: dict[str, subprocess.Popen[bytes]] = {}
        for number, evaluator in enumerate(evaluation.names):
            log = stack.enter_context(open(folder / f"{number}.log", "wb"))
            arguments = [str(folder / "job"), evaluator, str(folder / f"{number}.json")]
            running[evaluator] = start_child(python, script, arguments, root, log)
            stack.callback(stop, running[evaluator])
        started, verdicts = time.monotonic(), []
        while running:
            cancelled, seconds = cancel.wait(_POLL_SECONDS), time.monotonic() - started
            for evaluator, process in [*running.items()]:
                stem = folder / str(evaluation.names.index(evaluator))
                if (status := process.poll()) is not None:
                    found = _verdict(evaluator, stem, status)
                elif cancelled:
                    found = EvaluatorVerdict(evaluator, "error", reason="It was cancelled.")
                elif seconds > evaluation.timeout:
                    late = f"It was stopped after {evaluation.timeout:g} seconds."
                    found = EvaluatorVerdict(evaluator, "timed_out", reason=late)
                else:
                    continue
                del running[evaluator]
                reason = redact_text(found.reason)[:_LONGEST_REASON]
                verdicts.append(structs.replace(found, reason=reason, seconds=round(seconds, 2)))
    return _for_display(verdicts, evaluation)


def _verdict(name: str, stem: Path, status: int) -> EvaluatorVerdict:
    try:
        return msgspec.json.decode(stem.with_suffix(".json").read_bytes(), type=EvaluatorVerdict)
    except (FileNotFoundError, msgspec.DecodeError):
        with open(stem.with_suffix(".log"), "rb") as log:
            log.seek(max(0, log.seek(0, 2) - _LONGEST_REASON // 2))
            printed = log.read().decode(errors="replace").strip()
        reason = f"It exited with {status} and gave no verdict. {printed}"
        return EvaluatorVerdict(name, "error", reason=reason.strip())


def _for_display(
    finished: list[EvaluatorVerdict], evaluation: EvaluatorSettings
) -> list[EvaluatorVerdict]:
    def place(verdict: EvaluatorVerdict) -> tuple[bool, int]:
        broke = verdict.status in ("error", "timed_out")
        group = {"in_place": False, "first": not broke, "last": broke}[evaluation.errors]
        orders = {
            "listed": [*evaluation.names],
            "name": sorted(evaluation.names),
            "finished": [one.name for one in finished],
        }
        return group, orders[evaluation.order].index(verdict.name)

    return sorted(finished, key=place)
