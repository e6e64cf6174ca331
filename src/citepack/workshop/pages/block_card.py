"""The card that edits one block of a recipe."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from nicegui import ui

from citepack.core.errors import InputError
from citepack.core.json_text import read_json
from citepack.studio.components import box, field, folded, shown, text
from citepack.workshop.pages.components import choice, focus, icon_button, json_field
from citepack.workshop.parsing import shaped
from citepack.workshop.recipes import TITLES, Block

Form = dict[str, Any]

_ORDERS = {"listed": "As chosen", "name": "By name", "finished": "As they finish"}
_ERRORS = {"in_place": "In place", "first": "First", "last": "Last"}
_WORDS = {
    "analyse": ("request", "What to ask the model"),
    "generate": ("request", "What to change; it comes back as a proposal"),
    "review": ("note", "What to look at"),
}


class BlockCard:
    def __init__(
        self, key: str, form: Form, move: Callable[["BlockCard", int | None], None]
    ) -> None:
        def mover(label: str, icon_name: str, by: int) -> None:
            def pressed() -> None:
                move(self, by)
                focus(made)  # a moved element loses the keyboard

            made = icon_button(label, icon_name, pressed).classes("repeats")

        self.key, self.kind = key, form["kind"]
        with box("card stack", tag="li", aria_label=TITLES[self.kind]) as self.element:
            with box("cluster"):
                self.number = text("", "block-number")
                text(TITLES[self.kind], "grows", tag="h3")
                mover("Move up", "arrow_upward", -1)
                mover("Move down", "arrow_downward", 1)
                icon_button("Remove", "close", partial(move, self, None))
            self._settings = self._fields(form)
            self._evaluator_fields(form.get("evaluators") or {})

    @property
    def controls(self) -> list[ui.input | ui.select]:
        return [one for one in self.element.descendants() if isinstance(one, ui.input | ui.select)]

    def offer(self, known: dict[str, str], advice: str) -> None:
        names = [*dict.fromkeys([*known, *self._names.value])]
        self._names.set_options(names, value=self._names.value)
        described = (f"{name}: {words}" for name, words in known.items() if words)
        self._advice.text = shown("\n".join([*described, advice]))

    def block(self) -> Block:
        source = f"Block {self.number.text}"
        form = {"kind": self.kind, **self._settings()}
        if self._names.value:
            form["evaluators"] = {
                "names": self._names.value,
                "timeout": _number(self._timeout, source),
                "order": self._order.value,
                "errors": self._errors.value,
            }
        block: Block = shaped(form, Block, source)  # type: ignore[arg-type]
        return block

    def _fields(self, form: Form) -> Callable[[], Form]:
        if self.kind == "read":
            label = "Files, one on each line (1 to 8; 24 KB each, 48 KB in all)"
            paths = field(label, "\n".join(form.get("paths", ())), lines=True)
            return lambda: {
                "paths": [*filter(None, map(str.strip, (paths.value or "").split("\n")))]
            }
        if self.kind == "verify":
            return self._verify_fields(form)
        key, label = _WORDS[self.kind]
        words = field(label, form.get(key, ""), lines=True)
        return lambda: {key: words.value or ""}

    def _verify_fields(self, form: Form) -> Callable[[], Form]:
        rows = [
            msgspec.json.format(msgspec.json.encode(one), indent=0).decode()
            for one in form.get("conditions", ())
        ]
        conditions = json_field("Conditions", "[" + ",\n ".join(rows) + "]" if rows else "")
        url = field("URL", form.get("url", ""), placeholder="With none, the work browser's page")
        gate = form.get("gate") or {}
        with folded("Inspection gate", opened=bool(gate)), box("bench-row"):
            name = field("Regression set", gate.get("set", ""))
            endpoint = field("Endpoint's name", gate.get("endpoint", ""))
            fp = field("False positives allowed", str(gate.get("max_fp", 0)))
            fn = field("False negatives allowed", str(gate.get("max_fn", 0)))

        def read() -> Form:
            source = f"Block {self.number.text}"
            typed = (conditions.value or "").strip() or "[]"
            found = {
                "conditions": read_json(typed, source, strict=False),
                "url": (url.value or "").strip() or None,
            }
            if name.value:
                allowed = {"max_fp": _number(fp, source), "max_fn": _number(fn, source)}
                found["gate"] = {"set": name.value, "endpoint": endpoint.value, **allowed}
            return found

        return read

    def _evaluator_fields(self, chosen: Form) -> None:
        names = [*chosen.get("names", ())]
        with folded("Evaluators", opened=bool(chosen)):
            self._names = ui.select(names, label="Evaluators to run", value=names, multiple=True)
            self._names.props("outlined dense options-dense stack-label")
            self._advice = text("", "muted small lines")
            with box("bench-row"):
                self._timeout = field("Time-out in seconds", f"{chosen.get('timeout', 30):g}")
                self._order = choice("Order of results", _ORDERS, chosen.get("order", "listed"))
                self._errors = choice("Errors", _ERRORS, chosen.get("errors", "in_place"))


def _number(entry: ui.input, source: str) -> float:
    try:
        number = float(entry.value or "")
    except ValueError:
        raise InputError("bad_form", f"{source}: “{entry.label}” takes a number.") from None
    return int(number) if number.is_integer() else number
