"""Keeps what a person has typed or made and not yet saved, through reloads and restarts."""

from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from nicegui import ui
from nicegui.elements.mixins.value_element import ValueElement

from citepack.core.files import replace_file
from citepack.core.identity import stable_id
from citepack.repo.location import UNSAVED_FOLDER, Location, state_dir
from citepack.server.errors import as_json

Control = TypeVar("Control", bound=ValueElement[Any])
Value = TypeVar("Value")


class Unsaved:
    """The unsaved values of one form, by name, in a private file. True while it holds any."""

    def __init__(self, location: Location, form: str) -> None:
        self._form = form
        self._file = state_dir(location) / UNSAVED_FOLDER / f"{stable_id('form', form)}.json"

    def __bool__(self) -> bool:
        return bool(self._read())

    def keep(self, control: Control, name: str) -> Control:
        """Give a control its unsaved value back, and keep each change. Never use it for a secret.

        The value that the control was made with counts as saved.
        """

        def store() -> None:
            if control.value == saved:
                self.forget(name)
            else:
                self.put(name, control.value)

        saved = control.value
        with suppress(ValueError):  # a choice that is no longer offered
            control.value = self._read().get(name, saved)
        if isinstance(control, ui.select) and not control.multiple:
            control.value = control.value if control.value in control.options else saved
        if isinstance(control, ui.input | ui.codemirror):  # for connection.js
            control.props["data-unsaved"] = as_json([self._form, name]).decode()
        return control.on_value_change(store)

    def get(self, name: str, shape: type[Value]) -> Value | None:
        try:
            return msgspec.convert(self._read()[name], shape)
        except (KeyError, msgspec.ValidationError):  # another version may have written it
            return None

    def put(self, name: str, value: object) -> None:
        """Keep anything that msgspec can encode, such as a request or a result."""
        self._write(self._read() | {name: value})

    def forget(self, name: str) -> None:
        self._write({key: value for key, value in self._read().items() if key != name})

    def clear(self) -> None:
        """Call this once the form is saved, or the person has agreed to discard it."""
        self._write({})

    def _read(self) -> dict[str, Any]:
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=dict[str, Any])
        except (FileNotFoundError, msgspec.DecodeError):
            return {}

    def _write(self, values: dict[str, Any]) -> None:
        if values:
            replace_file(self._file, as_json(values), private=True, sync=False)
        else:
            self._file.unlink(missing_ok=True)
