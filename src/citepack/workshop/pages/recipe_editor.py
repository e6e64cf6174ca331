"""The form that edits a recipe's blocks."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from nicegui import ui

from citepack.core.errors import CitepackError, InputError
from citepack.core.json_text import read_json
from citepack.studio.components import box, button, empty_state, field, folded, panel, shown, text
from citepack.studio.dialogs import confirm
from citepack.studio.page import Visit
from citepack.workshop.operations import evaluators
from citepack.workshop.operations import recipes as kept
from citepack.workshop.operations.runs import start_run
from citepack.workshop.pages.components import choice, go, icon_button, json_field
from citepack.workshop.parsing import shaped
from citepack.workshop.recipes import TITLES, Block, Recipe

Form = dict[str, Any]

_ORDERS = {"listed": "As chosen", "name": "By name", "finished": "As they finish"}
_ERRORS = {"in_place": "In place", "first": "First", "last": "Last"}
_WORDS = {
    "analyse": ("request", "What to ask the model"),
    "generate": ("request", "What to change; it comes back as a proposal"),
    "review": ("note", "What to look at"),
}


class RecipeEditor:
    def __init__(self, visit: Visit, recipe: Recipe, saved: kept.SavedRecipe | None) -> None:
        self._visit, self._saved = visit, saved
        self._cards: list[_Card] = []
        self._known: dict[str, str] = {}
        self._advice = ""
        with panel(saved.name if saved else "New recipe", saved.path if saved else "") as actions:
            with box("bench-row"):
                self._name = field("Name", saved.name if saved else "", placeholder="fix-checkout")
                self._description = field("Description", recipe.description)
                self._file = field("Evaluation file", recipe.evaluation_file)
                self._file.on("blur", self.find_evaluators, args=[])
            self._blocks = box("blocks", tag="ol")
            advice = "Add blocks below. You approve each one when the recipe runs."
            self._empty = empty_state("account_tree", "No blocks yet", advice)
            with box("cluster", role="group", aria_label="Add a block"):
                for kind, title in TITLES.items():
                    button(title, partial(self._add, {"kind": kind}), icon_name="add")
        with actions:
            if saved:
                button("Delete", self._remove, kind="quiet")
            button("Save", self._save)
            button("Save and run", self._run, kind="primary")
        for block in recipe.blocks:
            self._add(msgspec.to_builtins(block))

    async def find_evaluators(self) -> None:
        try:
            file = await self._visit.run(
                evaluators.list_evaluators, evaluators.FindEvaluators(self._file.value or "")
            )
            self._known = {one.name: one.description for one in file.evaluators}
            self._advice = f"From {file.path}, which is read and not imported."
        except CitepackError as error:
            self._known, self._advice = {}, error.message
        for card in self._cards:
            card.offer(self._known, self._advice)

    def _add(self, form: Form) -> None:
        with self._blocks:
            card = _Card(form, self._move)
        card.offer(self._known, self._advice)
        self._cards.append(card)
        self._renumber()

    def _move(self, card: "_Card", by: int | None) -> None:
        """Move a card by `by` places, or remove it when `by` is None."""
        place = self._cards.index(card)
        self._cards.remove(card)
        if by is None:
            card.element.delete()
        else:
            self._cards.insert(max(0, place + by), card)
            card.element.move(target_index=self._cards.index(card))
        self._renumber()

    def _renumber(self) -> None:
        self._empty.set_visibility(not self._cards)
        for number, card in enumerate(self._cards, 1):
            card.number.text = str(number)

    async def _store(self) -> str:
        recipe = Recipe(
            version=1,
            description=self._description.value or "",
            evaluation_file=(self._file.value or "").strip(),
            blocks=tuple(card.block() for card in self._cards),
        )
        name, old = (self._name.value or "").strip(), self._saved
        replaces = old.sha256 if old and old.name == name else None
        if not (old and replaces and old.recipe == recipe):
            self._saved = await self._visit.run(
                kept.save_recipe, kept.SaveRecipe(name, recipe, replaces)
            )
        return name

    async def _save(self) -> None:
        go("recipes", name=await self._store())

    async def _run(self) -> None:
        run = await self._visit.run(start_run, kept.RecipeName(await self._store()))
        go("recipes", run=run.id)

    async def _remove(self) -> None:
        saved = self._saved
        if saved and await confirm("Delete the recipe?", saved.path, "Delete", danger=True):
            await self._visit.run(kept.remove_recipe, kept.RecipeName(saved.name))
            go("recipes")


class _Card:
    def __init__(self, form: Form, move: Callable[["_Card", int | None], None]) -> None:
        self._kind = form["kind"]
        with box("card stack", tag="li", aria_label=TITLES[self._kind]) as self.element:
            with box("cluster"):
                self.number = text("", "block-number")
                text(TITLES[self._kind], "grows", tag="h3")
                icon_button("Move up", "arrow_upward", partial(move, self, -1))
                icon_button("Move down", "arrow_downward", partial(move, self, 1))
                icon_button("Remove", "close", partial(move, self, None))
            self._settings = self._fields(form)
            self._evaluator_fields(form.get("evaluators") or {})

    def offer(self, known: dict[str, str], advice: str) -> None:
        names = [*dict.fromkeys([*known, *self._names.value])]
        self._names.set_options(names, value=self._names.value)
        described = (f"{name}: {words}" for name, words in known.items() if words)
        self._advice.text = shown("\n".join([*described, advice]))

    def block(self) -> Block:
        source = f"Block {self.number.text}"
        form = {"kind": self._kind, **self._settings()}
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
        if self._kind == "read":
            label = "Files, one on each line (1 to 8; 24 KB each, 48 KB in all)"
            paths = field(label, "\n".join(form.get("paths", ())), lines=True)
            return lambda: {
                "paths": [*filter(None, map(str.strip, (paths.value or "").split("\n")))]
            }
        if self._kind == "verify":
            return self._verify_fields(form)
        key, label = _WORDS[self._kind]
        words = field(label, form.get(key, ""), lines=True)
        return lambda: {key: words.value or ""}

    def _verify_fields(self, form: Form) -> Callable[[], Form]:
        rows = [
            msgspec.json.format(msgspec.json.encode(one), indent=0).decode()
            for one in form.get("conditions", ())
        ]
        conditions = json_field("Conditions", "[" + ",\n ".join(rows) + "]" if rows else "")
        url = field("URL", form.get("url", ""), placeholder="With none, the work browser as it is")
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
