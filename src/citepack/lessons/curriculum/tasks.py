"""Parses a lesson's exercises, checks, quizzes and predictions."""

import ast
import re

from citepack.core.yaml_nodes import YamlNode
from citepack.lessons.curriculum.diagnostics import LessonDiagnostics
from citepack.lessons.model import Cell, Exercise, ExerciseCheck, Hint, QuizChoice, Stage, TestCase

_EXERCISE_KEYS = ("prompt", "starterCode", "hints", "hint", "solution", "check", "stage")
_PROSE_KEYS = ("description", "noError", "resultCheck", "text", "message")
_CONSTANTS = {"true": "True", "false": "False"}
_STAGES: dict[str, Stage] = {"fill": "fill", "modify": "modify", "write": "write"}


def read_exercise(id: str, node: YamlNode, check: YamlNode, report: LessonDiagnostics) -> Cell:
    """Parse an exercise. Its own check overrides the section's `check`, unless only prose."""
    report.warn_unknown_keys(node, (*_EXERCISE_KEYS, "type", "title", "id"))
    own = node.get("check")
    check = own if own.get("type") or not check else check
    starter, solution = node.get("starterCode").code, node.get("solution").code
    exercise = Exercise(
        stage=_STAGES.get(node.get("stage").text) or _stage(starter),
        check=read_check(check, report),
        hints=_hints(node.get("hints", "hint"), solution),
        solution=solution,
    )
    return Cell(
        id=id,
        kind="exercise",
        text=(node.get("prompt", "title") if node.fields else node).text,
        source=starter,
        original=starter,
        exercise=exercise,
        line=node.line,
    )


def _stage(starter: str) -> Stage:
    code = re.sub("#.*", "", starter).strip()
    if "___" in code:
        return "fill"
    is_stub = re.search(r"^\s*(\.\.\.|pass)$", code, re.MULTILINE)
    return "write" if is_stub or not code else "modify"


def _hints(node: YamlNode, solution: str) -> tuple[Hint, ...]:
    """Map any number of hints to three levels: concept, structure and answer."""
    if node.get("concept", "structure", "answer"):
        concept, structure, answer = (node.get(k).text for k in ("concept", "structure", "answer"))
    else:
        concept, *rest = node.texts or ("",)
        answer = rest.pop() if len(rest) > 1 and not solution else ""
        structure = "\n\n".join(rest)
    hints = (
        Hint(level="concept", text=concept),
        Hint(level="structure", text=structure),
        Hint(level="answer", text=answer, code=solution),
    )
    return tuple(hint for hint in hints if hint.text or hint.code)


def read_check(node: YamlNode, report: LessonDiagnostics) -> ExerciseCheck:
    prose = tuple(filter(None, (node.get(key).text for key in _PROSE_KEYS)))
    if not (prose or node.fields):
        prose = node.texts
    kind = node.get("type").text
    if not kind and not node.get("kind"):
        return ExerciseCheck(kind="self", prose=prose)
    try:
        return _typed_check(kind, node, prose)
    except ValueError as lack:
        report.warn("self_check", f"{lack} It is shown as a self-check.", node.line)
        return ExerciseCheck(kind="self", prose=prose)


def _typed_check(kind: str, node: YamlNode, prose: tuple[str, ...]) -> ExerciseCheck:
    def needed(key: str, *, may_be_empty: bool = False) -> YamlNode:
        found = node.get(key)
        if not (found or (may_be_empty and key in node.fields)):
            raise ValueError(f"A check of type `{kind}` needs `{key}`.")
        return found

    patterns = node.get("requiredPatterns").texts
    match kind:
        case "noError":
            return ExerciseCheck(kind="noError", prose=prose)
        case "outputExact":
            expected = needed("outputExact", may_be_empty=True)
            text = expected.code if isinstance(expected.value, str | None) else _literal(expected)
            return ExerciseCheck(
                kind="outputExact", prose=prose, expected_output=text, patterns=patterns
            )
        case "contains":
            return ExerciseCheck(
                kind="contains", prose=prose, patterns=needed("requiredPatterns").texts
            )
        case "output":
            code = needed("expectedCode").code
            return ExerciseCheck(kind="output", prose=prose, expected_code=code, patterns=patterns)
        case "variable":
            name = needed("variableName").text
            if not name.isidentifier():
                raise ValueError(f"`{name}` isn't the name of a variable.")
            case = TestCase(call=name, expect=_expected(needed("expectedValue", may_be_empty=True)))
            return ExerciseCheck(kind="variable", prose=prose, cases=(case,), patterns=patterns)
        case "cases":
            cases = tuple(map(_case, needed("cases").items))
            return ExerciseCheck(kind="cases", prose=prose, cases=cases, patterns=patterns)
    raise ValueError(f"A check of type `{kind or node.get('kind').text}` can't be run.")


def _case(node: YamlNode) -> TestCase:
    call, raises = node.get("call").text, node.get("raises").text
    if not (call and (raises or "expect" in node.fields)):
        raise ValueError("Each case needs `call`, and `expect` or `raises`.")
    try:
        ast.parse(call, mode="eval")
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(f"The case `{call[:80]}` isn't a Python expression.") from error
    expect = "" if raises else _expected(node.get("expect"))
    return TestCase(call=call, expect=expect, raises=raises, why=node.get("why").text)


def _expected(node: YamlNode) -> str:
    """Return an expected value as Python source, whether written as Python or as YAML."""
    return node.text if node.is_quoted and node.text else _literal(node)


def _literal(node: YamlNode) -> str:
    if isinstance(node.value, list):
        return f"[{', '.join(map(_literal, node.value))}]"
    if isinstance(node.value, dict):
        pairs = (f"{_literal(YamlNode(key))}: {_literal(item)}" for key, item in node.value.items())
        return f"{{{', '.join(pairs)}}}"
    if node.value is None or node.is_quoted:
        return repr(node.value)
    is_python = re.fullmatch(r"True|False|None|-?(0|[1-9]\d*)(\.\d+)?(e-?\d+)?|\(.*\)", node.value)
    return node.value if is_python else _CONSTANTS.get(node.value, repr(node.value))


def read_quiz(id: str, node: YamlNode, report: LessonDiagnostics) -> Cell:
    answer, index = node.get("answer"), node.get("answerIndex", "correctIndex").text
    choices = tuple(
        QuizChoice(
            text=(text := item.get("text").text or item.text),
            correct=item.get("correct").is_true or text == answer.text or str(number) == index,
            why=item.get("why").text,
        )
        for number, item in enumerate(node.get("choices", "options").items)
    )
    explanation = node.get("explanation").text
    if not any(choice.correct for choice in choices):
        explanation = "\n\n".join(filter(None, [answer.text, explanation]))
        if choices:
            message = "No choice is the `answer` or is marked `correct`, so this is a self-check."
            report.warn("self_check", message, node.line)
    question = (node.get("question", "prompt", "title") if node.fields else node).text
    return Cell(
        id=id, kind="quiz", text=question, choices=choices, explanation=explanation, line=node.line
    )


def read_prediction(id: str, node: YamlNode) -> Cell:
    code = (node.get("code") if node.fields else node).code
    return Cell(
        id=id,
        kind="prediction",
        text=node.get("prompt", "question").text or "What will this print?",
        source=code,
        original=code,
        explanation=node.get("explanation").text,
        line=node.line,
    )
