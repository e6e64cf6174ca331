"""UI components that the inspection tabs share, such as a die with its boxes."""

import base64
import json
from collections.abc import Sequence

import msgspec
from nicegui import ui

from citepack.inspection import formatting
from citepack.inspection.evaluation import Evaluation
from citepack.inspection.images import png_size
from citepack.inspection.matching import match
from citepack.inspection.models import ModelInfo
from citepack.inspection.records import Defect, Defects, InputText, Thresholds
from citepack.studio.components import Tone, badge, box, field, figure, table, text
from citepack.studio.unsaved import Unsaved

_MARKS = {
    "truth": "truth",
    "missed": "missed",
    "hit": "right prediction",
    "extra": "false positive",
    "unjudged": "prediction",
    "ignored": "not counted",
}
Marked = list[tuple[str, Defect]]


def marks(truth: Defects | None, predicted: Defects | None, thresholds: Thresholds) -> Marked:
    """Pair each box with its outcome: a key of `_MARKS`."""
    if predicted is None:
        return [("truth", real) for real in truth or ()]
    if truth is None:
        return [("unjudged" if thresholds.admits(p.score) else "ignored", p) for p in predicted]
    matching = match(truth, predicted, thresholds)
    outcomes = {index: "hit" for index, _ in matching.pairs} | dict.fromkeys(
        matching.extra, "extra"
    )
    return [
        *(("missed" if at in matching.missed else "truth", real) for at, real in enumerate(truth)),
        *((outcomes.get(index, "ignored"), output) for index, output in enumerate(predicted)),
    ]


def die_image(png: bytes, name: str, marked: Marked, *, captions: bool = False) -> None:
    width, height = png_size(png, name)
    with box("die-image").style(f"--ratio: {width / height:.4f}"):
        address = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        box(tag="img", alt=f"Die {name}").props["src"] = address
        # A thumbnail has no room for a truth and the prediction on top of it.
        for kind, defect in (mark for mark in marked if captions or mark[0] != "truth"):
            x, y, across, down = defect.box
            place = f"left: {x / width:.3%}; top: {y / height:.3%}; "
            size = f"width: {across / width:.3%}; height: {down / height:.3%}"
            caption = defect.label + ("" if defect.score is None else f" {defect.score:.2f}")
            with box(f"mark mark-{kind}", title=f"{caption}: {_MARKS[kind]}").style(place + size):
                if captions and kind != "truth":
                    text(
                        caption, f"mark-caption {_corner(kind, defect, width, height)}", tag="span"
                    )


def _corner(kind: str, defect: Defect, width: int, height: int) -> str:
    """Place a caption: below a truth box and above a prediction, unless the image ends there."""
    x, y, across, down = defect.box
    below = y < 0.08 * height or (kind == "missed" and y + down < 0.92 * height)
    return ("below" if below else "above") + (" leftward" if x + across / 2 > width / 2 else "")


def marks_legend(kinds: Sequence[str] = ("hit", "extra", "missed")) -> None:
    with box("inspection-legend"):
        for kind in dict.fromkeys(kinds):
            with box("cluster"):
                box(f"swatch mark-{kind}")
                text(_MARKS[kind], tag="span")


def marks_table(marked: Marked) -> None:
    rows = [
        (
            _MARKS[kind],
            one.label,
            "" if one.score is None else f"{one.score:g}",
            formatting.box_text(one),
        )
        for kind, one in marked
    ]
    if rows:
        table(("Box", "Label", "Score", "x, y, width, height"), rows)


def model_badge(model: ModelInfo) -> None:
    if model.kind == "demo":
        badge(model.name, "warn")
    else:
        prefix = "imported: " if model.kind == "imported" else ""
        badge(prefix + formatting.model_text(model), "accent")


def evaluation_figures(result: Evaluation) -> None:
    alarms: dict[str, Tone] = {"False positives": "warn", "False negatives": "bad"}
    with box("figures"):
        for name, value in formatting.measures(result):
            figure(value, name, alarms.get(name, "neutral") if value != "0" else "neutral")


class TruthEditor:
    """Edits an image's truth as JSON. Any edit clears the "Reviewed" checkbox."""

    def __init__(self, truth: Defects | None, unsaved: Unsaved, name: str) -> None:
        lines = [
            f"  {json.dumps(one, ensure_ascii=False)}" for one in msgspec.to_builtins(truth or ())
        ]
        self._start = "[\n" + ",\n".join(lines) + "\n]" if lines else "[]"
        self._known = truth is not None
        self._text = unsaved.keep(field("Truth", self._start, lines=True), name).classes("mono")
        example = '{"label": "particle", "box": [x, y, width, height]}'
        text(f"One entry for each defect: {example}", "muted small")
        self._tick = ui.checkbox("Reviewed: I checked this truth against the image").props(
            "dense size=xs"
        )
        self._text.on_value_change(lambda: self._tick.set_value(False))

    @property
    def reviewed(self) -> bool:
        return bool(self._tick.value)

    @property
    def edited(self) -> bool:
        return not self._known or self._text.value != self._start

    def source(self) -> InputText:
        return InputText("The truth", self._text.value or "")
