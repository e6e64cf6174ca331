"""Grades an exercise's result, and words the feedback for the learner."""

import ast
import io
import re
import tokenize
from contextlib import suppress
from itertools import zip_longest

from msgspec import Struct

from citepack.lessons.model import Cell, CellRun, ExerciseCheck, ExerciseVerdict

_BLANK = re.compile(r"(?<![^\W_])_{3,}(?!\w)")
_ADVICE = {
    "NameError": "Check the name's spelling, and that it is set above.",
    "SyntaxError": "Look for an unclosed bracket or quote, or a missing colon, there or above.",
    "IndentationError": "The lines of one block must begin with the same number of spaces.",
    "TypeError": "A value isn't of the kind that the operation needs. Try `type(value)`.",
    "KeyError": "That key or column isn't there. Print the keys to see what is.",
    "IndexError": "Positions count from 0, so the last one is `len(items) - 1`.",
    "AttributeError": "That value has no such attribute. `dir(value)` lists those that it has.",
    "ModuleNotFoundError": "The package isn't installed in the lessons' environment.",
    "StdinNotImplementedError": "A cell can't wait for `input()`. Put the value in the code.",
}


class CaseFailure(Struct, frozen=True):
    index: int
    observed: str
    raised: bool


def _tokens(source: str) -> list[tokenize.TokenInfo]:
    found: list[tokenize.TokenInfo] = []
    with suppress(tokenize.TokenError, SyntaxError):  # running it will say what is wrong
        found.extend(tokenize.generate_tokens(io.StringIO(source).readline))
    return found


def blank_lines(cell: Cell) -> list[int]:
    """List lines with a `___` blank. One in a string counts only on an unchanged starter line."""
    if cell.exercise is None:
        return []
    starter = set(cell.original.split("\n"))
    solution = set(map(str.strip, cell.exercise.solution.split("\n")))
    lines = (
        token.start[0]
        for token in _tokens(cell.source)
        if token.type != tokenize.COMMENT
        and _BLANK.search(token.string)
        and (token.type == tokenize.NAME or token.line.rstrip("\n") in starter)
        and (token.type == tokenize.NAME or token.line.strip() not in solution)
    )
    return list(dict.fromkeys(lines))


def failed(
    message: str, expected: str | None = None, observed: str | None = None
) -> ExerciseVerdict:
    return ExerciseVerdict(outcome="failed", message=message, expected=expected, observed=observed)


def about_blanks(lines: list[int]) -> ExerciseVerdict:
    where = f"{'lines' if len(lines) > 1 else 'line'} {', '.join(map(str, lines))}"
    return failed(f"Replace `___` on {where} with your own code.")


def about_unfinished(step: Cell, run: CellRun | None, names: set[str]) -> ExerciseVerdict:
    """Say why a cell didn't run. `run` is None when `step`, which it needs, wasn't run either."""
    if run:
        why = run.message
    elif blank_lines(step):
        why = "It still has a blank."
    else:
        why = "It was stopped, so it starts again only when you run it."
    needed = ", ".join(f"`{name}`" for name in sorted(names))
    message = f"This cell needs {needed} from a cell above, which didn't finish. {why}"
    return ExerciseVerdict(outcome="failed", message=message, unfinished=step.id)


def about_failure(run: CellRun) -> ExerciseVerdict:
    if run.status == "timeout":
        return failed(f"{run.message} Is there a loop that never ends?")
    if run.status != "error":
        return failed(run.message)
    where = f"Line {run.error_line}" if run.error_line else "The cell"
    return failed(f"{where} raised `{run.error_name}`. {_ADVICE.get(run.error_name, '')}".strip())


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace("'", '"')


def about_patterns(source: str, check: ExerciseCheck) -> ExerciseVerdict | None:
    """Check for the required patterns, ignoring comments, spacing and the kind of quote."""

    code = _squeezed("".join(t.string for t in _tokens(source) if t.type != tokenize.COMMENT))
    lacking = [f"`{pattern}`" for pattern in check.patterns if _squeezed(pattern) not in code]
    return failed(f"The code must use {' and '.join(lacking)}.") if lacking else None


def printed(run: CellRun) -> list[str]:
    """List the accepted readings of a cell's output, the complete one first."""
    text = "".join(output.text for output in run.outputs if output.kind == "stdout")
    value = next((output.text for output in run.outputs if output.kind == "value"), None)
    if value is None:
        return [_trimmed(text)]
    lead = text.removesuffix("\n") + "\n"
    readings = [lead + value, *([text] if text else [])]
    if value[:1] in "'\"":
        with suppress(ValueError, SyntaxError):
            readings.append(f"{lead}{ast.literal_eval(value)}")
    return list(map(_trimmed, readings))


def _trimmed(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")


def about_output(run: CellRun, expected: list[str]) -> ExerciseVerdict | None:
    observed, expected = printed(run), list(map(_trimmed, expected))
    if run.is_cut:
        return failed("The output is too long to be compared.")
    if expected[0] in observed or observed[0] in expected:
        return None
    if not observed[0]:
        return failed("The cell showed nothing. Use `print`, or end on a value.", expected[0], "")
    pairs = enumerate(zip_longest(expected[0].split("\n"), observed[0].split("\n")), 1)
    line = next(number for number, (ours, theirs) in pairs if ours != theirs)
    if expected[0].lower().split() == observed[0].lower().split():
        message = "Nearly: the output differs only in capitals or spacing."
    else:
        message = f"The output differs from line {line}." if line > 1 else "The output differs."
    return failed(message, expected[0], observed[0])


def about_case(check: ExerciseCheck, failure: CaseFailure) -> ExerciseVerdict:
    case = check.cases[failure.index]
    if failure.raised and failure.observed.startswith(f"NameError: name '{case.call}'"):
        return failed(f"The cell doesn't set `{case.call}`.")
    if case.raises:
        message = f"`{case.call}` should raise `{case.raises}`."
    else:
        message = f"`{case.call}` {'raised an error' if failure.raised else 'has another value'}."
    return failed(f"{message} {case.why}".strip(), case.raises or case.expect, failure.observed)


def about_success(check: ExerciseCheck) -> ExerciseVerdict:
    if check.kind == "self":
        return ExerciseVerdict(
            outcome="self_check", message="It ran. Only you can judge the result."
        )
    words = {
        "noError": "It ran without an error.",
        "contains": "It ran, and uses what was asked for.",
        "variable": "The value is right.",
        "cases": "The result holds."
        if len(check.cases) < 2
        else f"All {len(check.cases)} cases hold.",
    }
    return ExerciseVerdict(outcome="passed", message=words.get(check.kind, "The output is right."))


def about_prediction(guess: str, run: CellRun) -> ExerciseVerdict:
    if run.status not in ("ok", "error"):
        return failed(run.message)
    truths = [run.error_name, run.message] if run.error_name else printed(run)
    if _squeezed(guess) in map(_squeezed, truths):
        return ExerciseVerdict(outcome="passed", message="Just as you predicted.")
    return failed("Not what you predicted.")
