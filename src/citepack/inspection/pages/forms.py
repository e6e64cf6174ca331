"""Form controls that the inspection tabs share, with consent, progress and cancellation."""

from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from inspect import isawaitable

from nicegui import ui
from nicegui.events import MultiUploadEventArguments

from citepack.core.errors import CitepackError, InputError
from citepack.core.text import decode, pluralize
from citepack.core.user_settings import Endpoint, load_user_settings
from citepack.inspection import limits
from citepack.inspection.demo import DEMOS
from citepack.inspection.endpoints import ENVELOPES
from citepack.inspection.lots import Upload
from citepack.inspection.models import Watch
from citepack.inspection.operations.scoring import UploadPreview
from citepack.inspection.pages.form_state import FormState
from citepack.inspection.records import InputText, Thresholds
from citepack.inspection.versioned_json import encode_stored
from citepack.studio.components import (
    Action,
    box,
    button,
    field,
    icon,
    meter,
    show_error,
    shown,
    text,
)
from citepack.studio.dialogs import confirm

_FIELD = "outlined dense stack-label"
_BY_URL = "://"
_PROGRESS_SECONDS = 0.2


def choice(label: str, options: Mapping[str, str], value: str | None = None) -> ui.select:
    titles = {key: shown(title) for key, title in options.items()}
    chosen = value if value in titles else next(iter(titles))
    return ui.select(titles, label=label, value=chosen).props(f"{_FIELD} options-dense")


class Chooser:
    """Chooses among saved things. It is hidden while there are none."""

    def __init__(self, label: str, show: Callable[[str], Awaitable[object]]) -> None:
        self._show = show
        self._shown: str | None = None
        self._select = ui.select({}, label=label, on_change=self._choose)
        self._select.props(f"{_FIELD} options-dense").classes("chooser").set_visibility(False)

    def offer(self, titles: Mapping[str, str], current: str | None) -> None:
        self._shown = current if current in titles else None
        options = {key: shown(title) for key, title in titles.items()}
        self._select.set_options(options, value=self._shown)
        self._select.set_visibility(bool(titles))

    async def _choose(self) -> None:
        if self._select.value not in (None, self._shown):
            await self._show(self._select.value)


class Number:
    def __init__(self, state: FormState, label: str, value: float, step: float = 1) -> None:
        self._label = label
        self._input = state.keep(ui.number(label, value=value, step=step))
        self._input.props(_FIELD).classes("narrow")

    def fraction(self) -> float:
        if self._input.value is None:
            raise InputError("bad_number", f"{self._label} needs a number.")
        return float(self._input.value)

    def whole(self) -> int:
        if not self.fraction().is_integer():
            raise InputError("bad_number", f"{self._label} needs a whole number.")
        return int(self.fraction())


class ThresholdFields:
    def __init__(self, state: FormState, start: Thresholds) -> None:
        self._iou = Number(state, "IoU", start.iou, 0.05)
        self._score = Number(state, "Score", start.score, 0.05)

    def value(self) -> Thresholds:
        return Thresholds(self._iou.fraction(), self._score.fraction())


class ModelFields:
    """Fields to choose a model: a demo, an endpoint from the settings, or a typed URL."""

    def __init__(self, state: FormState, label: str, start: str) -> None:
        options = {name: demo.info.name for name, demo in DEMOS.items()}
        options |= {name: name for name in load_user_settings().inspection.endpoints}
        self._choice = choice(label, options | {_BY_URL: "MLflow endpoint…"}, start)
        with box("inspection-fields more") as more:
            self._url = field("URL", placeholder="http://127.0.0.1:5000/invocations").classes(
                "wide"
            )
            self._name = field("Name and version", placeholder="optional")
            self._envelope = choice("Envelope", {name: name for name in ENVELOPES})
            self._image = field("Image field", "image").classes("narrow")
            self._token = field("Token variable", placeholder="its name, not its value")
        for control in (self._choice, self._name, self._envelope, self._image):
            state.keep(control)
        for entry in (self._url, self._token):
            state.keep(entry, is_private=True)
        more.bind_visibility_from(self._choice, "value", value=_BY_URL)

    def value(self) -> Endpoint | str:
        if self._choice.value != _BY_URL:
            return str(self._choice.value)
        url, token, image, name = (
            (entry.value or "").strip()
            for entry in (self._url, self._token, self._image, self._name)
        )
        return Endpoint(url, token or None, self._envelope.value, image, name or None)


class FileButton:
    """Opens the browser's file chooser, then runs `chosen`."""

    def __init__(
        self, label: str, accept: str, limit: int, chosen: Action, *, multiple: bool = False
    ) -> None:
        self.files: tuple[Upload, ...] = ()
        self._chosen, self._limit = chosen, limit
        self._upload = ui.upload(multiple=multiple, auto_upload=True, on_multi_upload=self._take)
        self._upload.classes("inspection-upload").props["accept"] = accept
        with box("button", tag="button", type="button") as opener:
            icon("upload_file")
            text(label, tag="span")
        # A browser opens its chooser only from the click itself, not after a trip to the server.
        opener.on("click", js_handler=f"() => getElement({self._upload.id}).$refs.qRef.pickFiles()")
        self._upload.on_rejected(self._refuse)

    def _refuse(self) -> None:
        kinds = self._upload.props["accept"]
        show_error(InputError("bad_file", f"A file was left out: this takes {kinds} only."))

    async def _take(self, event: MultiUploadEventArguments) -> None:
        self._upload.reset()
        with self._upload.client.content:
            try:
                if sum(file.size() for file in event.files) > self._limit:
                    raise limits.over("What you chose", self._limit, "input_too_large")
                files = sorted(event.files, key=lambda file: file.name)
                self.files = tuple([Upload(file.name, await file.read()) for file in files])
                if isawaitable(outcome := self._chosen()):
                    await outcome
            except CitepackError as error:
                show_error(error)


class Attachment:
    """A file button that keeps the chosen files, and shows their names."""

    def __init__(
        self, state: FormState, label: str, accept: str, limit: int, *, multiple: bool = False
    ) -> None:
        self._state, self._label = state, label
        with box("cluster"):
            self._button = FileButton(label, accept, limit, self._changed, multiple=multiple)
            self.chosen = box("cluster")
        self._button.files = state.values[label] = state.memory.get(label, ())
        self._show()

    @property
    def files(self) -> tuple[Upload, ...]:
        return self._button.files

    def source(self) -> InputText | None:
        if not self.files:
            return None
        name, decoded = self.files[0].name, decode(self.files[0].data)
        if decoded is None:
            raise InputError("not_text", f"{name} is not text. Give JSON or CSV.")
        return InputText(name, decoded.text)

    def _changed(self) -> None:
        self._state.memory[self._label] = self.files
        self._state.set(self._label, self.files)
        self._show()

    def _show(self) -> None:
        self.chosen.set_visibility(bool(self.files))
        with self.chosen.clear():
            if self.files:
                many = len(self.files) > 1
                text(pluralize(len(self.files), "file") if many else self.files[0].name, "mono")
                button("Clear", self._clear, kind="quiet")

    def _clear(self) -> None:
        self._button.files = ()
        self._changed()


def text_attachment(state: FormState, label: str) -> Attachment:
    return Attachment(state, label, ".json,.jsonl,.csv,.tsv,.txt", limits.MAX_INPUT_BYTES)


class TextOrFile:
    def __init__(self, state: FormState, label: str, example: str) -> None:
        self._label = label
        with box("stack tight inspection-source"):
            self._typed = state.keep(field(label, placeholder=example, lines=True)).classes("mono")
            self._file = text_attachment(state, f"{label} from a file")
        self._typed.bind_visibility_from(self._file.chosen, "visible", value=False)

    def optional(self) -> InputText | None:
        typed = self._typed.value or ""
        return self._file.source() or (InputText(self._label, typed) if typed.strip() else None)

    def required(self) -> InputText:
        if source := self.optional():
            return source
        raise InputError("no_records", f"{self._label} is empty: paste it, or choose a file.")


def download_button(label: str, result: object, name: str) -> None:
    def download() -> None:
        ui.download.content(encode_stored(result), name, "application/json")

    button(label, download, icon_name="download")


async def agreed(preview: UploadPreview, title: str, yes: str = "Send") -> bool:
    return not preview.leaves or await confirm(title, preview.words, yes)


@contextmanager
def watched(place: ui.element) -> Iterator[Watch]:
    """Shows a run's progress in `place`. Leaving the page cancels it too."""
    latest: deque[tuple[int, int]] = deque(maxlen=1)
    watch = Watch(lambda done, total: latest.append((done, total)))

    def redraw() -> None:
        if latest:  # only news is drawn, or a slow browser would never get to Cancel
            done, total = latest.pop()
            status.text = f"{done} of {total} images"
            with bar.clear():
                meter("Progress", [(done, "accent")], total)

    with place, box("cluster inspection-progress") as row:
        status, bar = text("Working…", "muted small"), box("grows")
        button("Cancel the run", watch.cancel)
        timer = ui.timer(_PROGRESS_SECONDS, redraw)
    place.client.on_delete(watch.cancel)
    try:
        yield watch
    finally:
        timer.cancel()
        if not row.is_deleted:
            row.delete()


def switch(options: Mapping[str, str], start: str) -> tuple[ui.toggle, Callable[[str], ui.element]]:
    """Return a toggle, and a function that makes a container shown for one of its options."""
    toggle = ui.toggle(dict(options), value=start).props("no-caps unelevated dense")
    toggle.classes("inspection-switch")

    def only_for(name: str) -> ui.element:
        return box("inspection-case").bind_visibility_from(toggle, "value", value=name)

    return toggle, only_for
