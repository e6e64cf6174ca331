"""Parses a curriculum YAML file into a lesson."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath

from msgspec import Struct

from citepack.core.errors import Diagnostic, InputError
from citepack.core.formats import NewerFormatError
from citepack.core.text import decode, unify_newlines
from citepack.core.yaml_nodes import YamlDocument, YamlError, YamlNode
from citepack.knowledge.scaffold import slug
from citepack.lessons.curriculum.blocks import read_blocks
from citepack.lessons.curriculum.diagnostics import LessonDiagnostics
from citepack.lessons.curriculum.tasks import read_check, read_exercise, read_prediction, read_quiz
from citepack.lessons.model import (
    DEFAULT_TIMEOUT,
    MAX_CELLS,
    MAX_TIMEOUT,
    Card,
    Cell,
    Exercise,
    Intro,
    IntroStep,
    Lesson,
    LessonCitation,
    LessonMeta,
)

FORMAT = 1
MAX_BYTES = 2 * 1024 * 1024
_MINUTES_A_SECTION = 4
_SECTION_KEYS = """
    id title name subtitle goal why explanation tips
    cites snippet predict exercise check quiz blocks
"""
_INTRO_KEYS = ("direction", "goal", "description", "benefits", "points", "diagram", "emoji")


class ParsedLesson(Struct, frozen=True):
    lesson: Lesson | None
    """None when the file doesn't load; an error then says why."""
    diagnostics: list[Diagnostic]

    def required(self) -> Lesson:
        if self.lesson is None:
            message = f"{self.diagnostics[0].path} doesn't load."
            raise InputError("bad_lesson", message, diagnostics=self.diagnostics)
        return self.lesson


def read_lesson(path: str, data: bytes) -> ParsedLesson:
    def failure(code: str, message: str, line: int = 1) -> ParsedLesson:
        return ParsedLesson(None, [Diagnostic(code, "error", message, path, line)])

    if len(data) > MAX_BYTES:
        return failure("bad_lesson", f"The file is over {MAX_BYTES // 1024:,} KiB.")
    if (decoded := decode(data)) is None:
        return failure("bad_lesson", "The file isn't text.")
    try:
        document = YamlDocument(
            unify_newlines(decoded.text), "The file", max_depth=40, max_size=4 * MAX_BYTES
        )
    except YamlError as error:
        return failure("bad_yaml", error.message, error.line)
    root = document.root
    if not root.fields.keys() & {"meta", "intro", "sections"}:
        return failure("bad_lesson", "A lesson has `meta`, `intro` or `sections`.", root.line)
    if (version := _number(root.get("format")) or FORMAT) > FORMAT:
        newer = NewerFormatError("The lesson", version, FORMAT).diagnostic(path)
        return failure(newer.code, newer.message, root.get("format").line)

    report = LessonDiagnostics(path)
    for key, line in document.repeated_keys:
        report.warn("passed_over", f"`{key}` is repeated; the last wins.", line)
    for later in document.later_documents[:1]:
        report.warn("passed_over", "Only the first document is read.", later.line)
    report.warn_unknown_keys(root, ("format", "meta", "intro", "sections"))
    cells = tuple(islice(_sections(root.get("sections"), report), MAX_CELLS + 1))
    if len(cells) > MAX_CELLS:
        message = f"The lesson is over the limit of {MAX_CELLS:,} cells. Divide it."
        return failure("bad_lesson", message, cells[-1].line or 1)
    if not cells:
        report.warn("no_sections", "The lesson has no sections.", root.line)
    meta = _meta(report.mapping(root.get("meta"), "meta"), path, cells)
    lesson = Lesson(meta=meta, intro=_intro(root.get("intro"), report), cells=cells)
    return ParsedLesson(lesson, sorted(report.found, key=lambda found: found.line or 0))


def _number(node: YamlNode) -> float | None:
    match = re.match(r"\d{1,9}(\.\d+)?", node.text)
    return float(match[0]) if match else None


def _names(node: YamlNode) -> tuple[str, ...]:
    """Read a list, or a comma-separated line. The comma in `pandas>=2,<4` doesn't separate."""
    if isinstance(node.value, str):
        return tuple(filter(None, re.split(r"\s*,\s*(?![\s<>=!~])", node.text)))
    return node.texts


def _meta(node: YamlNode, path: str, cells: tuple[Cell, ...]) -> LessonMeta:
    name, category = node.get("id").text or PurePath(path).stem, node.get("category").text
    sections = sum(cell.kind == "card" for cell in cells)
    minutes = _number(node.get("estimatedMinutes", "minutes")) or sections * _MINUTES_A_SECTION
    return LessonMeta(
        id=f"{category}/{name}" if category else name,
        title=node.get("title").text or name,
        category=category,
        tags=_names(node.get("tags")),
        packages=_names(node.get("packages")),
        difficulty=node.get("difficulty").text,
        outcomes=_names(node.get("outcomes")),
        prerequisites=_names(node.get("prerequisites")),
        minutes=max(1, round(minutes)),
        order=_number(node.get("order", "day")),
        timeout=min(
            round(_number(node.get("timeoutSeconds")) or 0) or DEFAULT_TIMEOUT, MAX_TIMEOUT
        ),
        runs_in_project=node.get("workdir").text == "project",
    )


def _intro(node: YamlNode, report: LessonDiagnostics) -> Intro:
    def steps(key: str) -> tuple[IntroStep, ...]:
        return tuple(
            IntroStep(
                label=step.get("label", "title").text or step.text, detail=step.get("detail").text
            )
            for step in node.get("diagram").get(key).items
        )

    report.warn_unknown_keys(node, _INTRO_KEYS)
    paragraphs = dict.fromkeys(node.get(key).text for key in ("direction", "goal", "description"))
    return Intro(
        direction="\n\n".join(filter(None, paragraphs)) if node.fields else node.text,
        benefits=tuple(dict.fromkeys(node.get("benefits").texts + node.get("points").texts)),
        steps=steps("steps"),
        runtime=steps("runtime"),
    )


def _sections(node: YamlNode, report: LessonDiagnostics) -> Iterator[Cell]:
    known, taken = _SECTION_KEYS.split(), set[str]()
    named = [("", section) for section in node.items]
    if node.fields and node.fields.keys().isdisjoint(known):  # sections keyed by their ids
        named = list(node.fields.items())
    for number, (key, section) in enumerate(named, 1):
        report.warn_unknown_keys(section, known)
        title = section.get("title", "name").text
        id = stem = slug(section.get("id").text or key or title) or f"section-{number}"
        while id in taken:
            id = f"{stem}-{(number := number + 1)}"
        taken.add(id)
        card = Card(
            title=title or f"Section {len(taken)}",
            subtitle=section.get("subtitle").text,
            goal=section.get("goal").text,
            why=section.get("why").text,
            tips=section.get("tips").texts,
        )
        text = (section.get("explanation") if section.fields else section).text
        yield Cell(id=id, kind="card", text=text, card=card, line=section.line)
        yield from _section_cells(id, section, report)


def _section_cells(id: str, section: YamlNode, report: LessonDiagnostics) -> Iterator[Cell]:
    def each(key: str, name: str) -> Iterator[tuple[str, YamlNode]]:
        for number, node in enumerate(section.get(key).items, 1):
            yield f"{id}.{name}{number if number > 1 else ''}", node

    for cell_id, node in each("cites", "source"):
        yield Cell(id=cell_id, kind="source", citation=_citation(node), line=node.line)
    yield from read_blocks(f"{id}.block", section.get("blocks"), report)
    if snippet := section.get("snippet"):
        code = (snippet.get("code", "content") or snippet).code
        yield Cell(id=f"{id}.example", kind="code", source=code, original=code, line=snippet.line)
    yield from (read_prediction(*one) for one in each("predict", "predict"))
    check = section.get("check")
    yield from (read_exercise(*one, check, report) for one in each("exercise", "exercise"))
    if check and not section.get("exercise"):
        yield _lone_check(f"{id}.check", check, snippet.code, report)
    yield from (read_quiz(*one, report) for one in each("quiz", "quiz"))


def _lone_check(id: str, node: YamlNode, example: str, report: LessonDiagnostics) -> Cell:
    """Convert a check with no exercise: prose to a self-check, others to a check of the example."""
    check = read_check(node, report)
    if check.kind == "self":
        return Cell(id=id, kind="quiz", text="\n\n".join(check.prose), line=node.line)
    exercise = Exercise(stage="modify" if example else "write", check=check)
    return Cell(
        id=id, kind="exercise", source=example, original=example, exercise=exercise, line=node.line
    )


def _citation(node: YamlNode) -> LessonCitation:
    if concept := node.get("concept").text:
        return LessonCitation(kind="concept", target=concept)
    target = (node.get("span", "source") or node).text
    is_span = re.search(r":[\d-]+$", target) or node.get("span", "source")
    return LessonCitation(kind="span" if is_span else "concept", target=target)
