"""Lays out the Ask page, and redraws its exchanges as their tasks run."""

from functools import partial

from nicegui import background_tasks, ui

from citepack.operations.assistant.providers import ShowProvider, provider_status
from citepack.studio.components import box, button, empty_state, panel, text
from citepack.studio.dialogs import filling, offer_undo
from citepack.studio.earlier_requests import show_earlier_requests
from citepack.studio.model_dialog import set_up_model
from citepack.studio.page import Visit
from citepack.studio.pages.ask.conversation import Conversation, Exchange
from citepack.studio.pages.ask.evidence_panel import show_evidence
from citepack.studio.pages.ask.reply import show_reply
from citepack.studio.remedies import reword_model_errors

_REFRESH_SECONDS = 0.15
# Enter also ends the composition of a Korean or Japanese word, and that must not send.
SEND_ON_ENTER = """(e) => {
    if (e.key !== 'Enter' || e.shiftKey || e.isComposing || e.keyCode === 229) return;
    e.preventDefault();
    emit(e.target.value);
}"""


async def build(visit: Visit) -> None:
    view = _Ask(visit)
    await view.name_model()
    await view.refresh()
    ui.timer(_REFRESH_SECONDS, view.refresh, immediate=False)


class _Ask:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._conversation = visit.keep(Conversation)
        self._drawn: dict[Exchange, tuple[ui.element, int]] = {}
        self._chosen: Exchange | None = None
        self._evidence_of: object = self
        reword_model_errors(self._set_up_model)
        with box("ask"):
            with box("talk"):
                self._log = box("stack", role="log", aria_label="Conversation")
                self._composer()
            self._evidence = box(
                "stack evidence-panel", tag="aside", aria_label="Evidence", tabindex="0"
            )

    def _composer(self) -> None:
        with box("composer"):
            hint = "Name a feature, an error or a file, and what should change"
            self._entry = self._visit.unsaved("ask").keep(ui.textarea(placeholder=hint), "request")
            if (linked := self._visit.query.get("task", "")) not in self._entry.value:
                self._entry.value = f"{self._entry.value}\n\n{linked}".strip()
                ui.navigate.history.replace("/")  # or a reload would add it again
            self._entry.props("borderless dense autogrow autofocus aria-label=Request")
            self._entry.on(
                "keydown", lambda typed: self._send(typed.args), js_handler=SEND_ON_ENTER
            )
            with box("cluster"):
                with box("grows"):
                    self._model = button("", self._set_up_model, kind="quiet", icon_name="tune")
                    self._model.classes("model-choice")
                earlier = partial(show_earlier_requests, self._visit, "ask")
                self._earlier = button("Earlier requests", earlier, kind="quiet")
                self._clear = button("New conversation", self._start_anew, kind="quiet")
                self._stop = button("Stop", self._cancel)
                self._ask = button("Ask", lambda: self._send(self._entry.value), kind="primary")

    async def name_model(self) -> None:
        status = await self._visit.run(provider_status, ShowProvider())
        name = f"{status.model} · {status.provider}" if status.ready else "Set up a model"
        self._model.set_label(name)

    async def _set_up_model(self) -> None:
        await set_up_model(self._visit)
        await self.name_model()

    def _send(self, words: str | None) -> None:
        if self._start((words or "").strip()):
            self._entry.value = ""
            self._entry.update()

    def _start(self, task: str) -> bool:
        if not task or self._conversation.is_running:
            return False
        exchange, self._chosen = Exchange(task), None
        self._conversation.exchanges.append(exchange)
        background_tasks.create(self._conversation.run(self._visit, exchange))
        return True

    def _start_anew(self) -> None:
        def bring_back() -> None:
            self._conversation.exchanges[:0] = earlier

        earlier = self._conversation.exchanges
        self._conversation.clear()
        self._entry.run_method("focus")
        offer_undo("The conversation was cleared.", bring_back)

    def _choose(self, exchange: Exchange) -> None:
        self._chosen = exchange
        ui.run_javascript("citepack.reveal('.evidence-panel')")

    def _cancel(self) -> None:
        for exchange in self._conversation.exchanges:
            exchange.cancel.set()

    async def refresh(self) -> None:
        exchanges, is_running = [*self._conversation.exchanges], self._conversation.is_running
        self._stop.set_visibility(is_running)
        self._ask.set_visibility(not is_running)
        self._earlier.set_visibility(not exchanges)
        self._clear.set_visibility(bool(exchanges) and not is_running)
        for gone in [one for one in self._drawn if one not in exchanges]:
            self._drawn.pop(gone)[0].delete()
        for position, exchange in enumerate(exchanges):
            if exchange not in self._drawn:
                with self._log:
                    self._drawn[exchange] = (box("stack exchange"), -1)
                self._drawn[exchange][0].move(target_index=position)
            place, version = self._drawn[exchange]
            if version != exchange.version:
                self._drawn[exchange] = (place, exchange.version)
                async with filling(place):
                    text(exchange.task, "said")
                    await show_reply(
                        self._visit,
                        self._conversation,
                        exchange,
                        choose=partial(self._choose, exchange),
                        ask_again=partial(self._start, exchange.task),
                    )
                if exchange is exchanges[-1]:
                    ui.run_javascript("citepack.reveal('.exchange:last-child')")
        await self._refresh_evidence(exchanges)

    async def _refresh_evidence(self, exchanges: list[Exchange]) -> None:
        with_pack = [one for one in exchanges if one.pack]
        shown = self._chosen if self._chosen in with_pack else next(reversed(with_pack), None)
        state = shown and shown.pack and (shown, shown.pack.id, shown.asked_model)
        if state == self._evidence_of:
            return
        self._evidence_of = state
        async with filling(self._evidence):
            if shown and shown.pack:
                show_evidence(self._visit, shown.pack, shown.sizes if shown.asked_model else None)
            else:
                with panel():
                    advice = "The files and lines that bear on a request appear here, each cited."
                    empty_state("format_quote", "No evidence yet", advice)
