"""The form that edits a recipe's blocks."""

from collections.abc import Mapping
from functools import partial

import msgspec
from nicegui import ui

from citepack.core.errors import CitepackError
from citepack.core.identity import new_id
from citepack.studio.components import badge, box, button, empty_state, field, panel
from citepack.studio.dialogs import confirm, confirm_discard, offer_undo
from citepack.studio.page import Visit
from citepack.studio.unsaved import Unsaved
from citepack.studio.wording import reword
from citepack.workshop.operations import evaluators
from citepack.workshop.operations import recipes as kept
from citepack.workshop.operations.runs import start_run
from citepack.workshop.pages.block_card import BlockCard, Form
from citepack.workshop.pages.components import go
from citepack.workshop.recipes import TITLES, Recipe, kind_of


def unsaved_recipe(visit: Visit, query: Mapping[str, str], part: str = "edits") -> Unsaved:
    """Return what is unsaved of the recipe that `query` opens: by name, from a task, or new."""
    return visit.unsaved(f"recipe/{part}/{query.get('name', '')}/{query.get('task', '')}")


async def delete_recipe(visit: Visit, saved: kept.SavedRecipe) -> None:
    if await confirm("Delete the recipe?", saved.path, "Delete", danger=True):
        await visit.run(kept.remove_recipe, kept.RecipeName(saved.name))
        unsaved_recipe(visit, {"name": saved.name}).clear()
        go("recipes")


class RecipeEditor:
    def __init__(
        self, visit: Visit, query: Mapping[str, str], recipe: Recipe, saved: kept.SavedRecipe | None
    ) -> None:
        self._visit, self._form = visit, unsaved_recipe(visit, query)
        # Edits belong to the version that they began from, even if the file has changed since.
        origin = unsaved_recipe(visit, query, "origin")
        began_from = origin.get("saved", kept.SavedRecipe) if self._form else None
        self._saved = began_from if began_from and saved else saved
        if base := began_from or saved:
            origin.put("saved", base)
            recipe = base.recipe or recipe
        self._cards: list[BlockCard] = []
        self._known: dict[str, str] = {}
        self._advice = ""
        self._draw(recipe, base.name if base else "")
        forms = {str(place): msgspec.to_builtins(one) for place, one in enumerate(recipe.blocks)}
        self._saved_order = [(str(place), kind_of(one)) for place, one in enumerate(recipe.blocks)]
        order = self._form.get("order", list[tuple[str, str]])
        for key, kind in self._saved_order if order is None else order:
            self._add(key, forms.get(key, {"kind": kind}))
        self._reordered()
        overwriting = partial(self._save, force=True)
        reword(
            "name_taken",
            "Choose another name.",
            control=lambda _: button("Replace it", overwriting),
        )
        advice = "Your changes are still here. Discard them to see the other version."
        reword("conflict", advice, control=lambda _: button("Save mine over it", overwriting))

    def _draw(self, recipe: Recipe, name: str) -> None:
        saved = self._saved
        with panel(saved.name if saved else "New recipe", saved.path if saved else "") as actions:
            with box("bench-row"):
                self._name = field("Name", name, placeholder="fix-checkout")
                self._description = field("Description", recipe.description)
                self._file = field("Evaluation file", recipe.evaluation_file)
                self._file.on("blur", self.find_evaluators, args=[])
            self._blocks = box("blocks", tag="ol")
            self._removed = box("hidden")  # kept for an undo
            advice = "Add blocks below. You approve each one when the recipe runs."
            self._empty = empty_state("account_tree", "No blocks yet", advice)
            with box("cluster", role="group", aria_label="Add a block"):
                for kind, title in TITLES.items():
                    button(title, partial(self._add_new, kind), icon_name="add")
        with actions:
            with box("cluster") as self._unsaved_mark:
                badge("unsaved changes", "warn")
                button("Discard", self._discard, kind="quiet")
            if saved:
                button("Delete", partial(delete_recipe, self._visit, saved), kind="quiet")
            button("Save", self._save)
            button("Save and run", self._run, kind="primary")
        for control in (self._name, self._description, self._file):
            self._keep(control, "")

    def _keep(self, control: ui.input | ui.select, card: str) -> None:
        name = f"{card}/{control.label}"
        if isinstance(control, ui.select) and control.multiple:  # its options are found later
            control.set_options(
                [*dict.fromkeys([*control.value, *(self._form.get(name, list[str]) or [])])]
            )
        self._form.keep(control, name).on_value_change(self._mark_unsaved)

    def _mark_unsaved(self) -> None:
        self._unsaved_mark.set_visibility(bool(self._form))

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

    def _add_new(self, kind: str) -> None:
        self._add(new_id("block"), {"kind": kind})
        self._reordered()
        self._cards[-1].controls[0].props("autofocus")

    def _add(self, key: str, form: Form) -> None:
        with self._blocks:
            card = BlockCard(key, form, self._move)
        for control in card.controls:
            self._keep(control, key)
        card.offer(self._known, self._advice)
        self._cards.append(card)

    def _move(self, card: BlockCard, by: int | None) -> None:
        """Move a card by `by` places, or remove it when `by` is None."""
        place = self._cards.index(card)
        self._cards.remove(card)
        if by is None:
            card.element.move(self._removed)
            self._reordered()
            offer_undo(f"Removed “{TITLES[card.kind]}”.", partial(self._put, card, place))
        else:
            self._put(card, max(0, place + by))

    def _put(self, card: BlockCard, place: int) -> None:
        self._cards.insert(place, card)
        card.element.move(self._blocks, self._cards.index(card))
        self._reordered()

    def _reordered(self) -> None:
        self._empty.set_visibility(not self._cards)
        for number, card in enumerate(self._cards, 1):
            card.number.text = str(number)
        order = [(card.key, card.kind) for card in self._cards]
        if order == self._saved_order:
            self._form.forget("order")
        else:
            self._form.put("order", order)
        self._mark_unsaved()

    async def _store(self, *, force: bool = False) -> str:
        recipe = Recipe(
            version=1,
            description=self._description.value or "",
            evaluation_file=(self._file.value or "").strip(),
            blocks=tuple(card.block() for card in self._cards),
        )
        name, old = (self._name.value or "").strip(), self._saved
        if not (old and (old.name, old.recipe) == (name, recipe)):
            replaces = old.sha256 if old and not force else None
            wanted = kept.SaveRecipe(name, recipe, replaces, force, old.name if old else None)
            self._saved = await self._visit.run(kept.save_recipe, wanted)
        self._form.clear()
        return name

    async def _save(self, *, force: bool = False) -> None:
        go("recipes", name=await self._store(force=force))

    async def _run(self) -> None:
        run = await self._visit.run(start_run, kept.RecipeName(await self._store()))
        go("recipes", run=run.id)

    async def _discard(self) -> None:
        if await confirm_discard("this version of the recipe"):
            self._form.clear()
            ui.navigate.reload()
