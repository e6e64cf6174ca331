"""Keeps what is entered on an inspection tab while the person is on another."""

from collections.abc import Callable
from typing import Any

from citepack.studio.page import Visit
from citepack.studio.unsaved import Control


class _Memory(dict[str, dict[str, Any]]):
    """Each form's values that stay off the disk."""


class FormState:
    """A group of controls. `on_change` is called whenever one of them changes."""

    def __init__(
        self, visit: Visit, name: str, on_change: Callable[[], object] = lambda: None
    ) -> None:
        self._unsaved = visit.unsaved(f"inspection/{name}")
        self.memory = visit.keep(_Memory).setdefault(name, {})
        """What lasts until the studio stops: files, results, and whatever may hold a key."""
        self.values: dict[str, object] = {}
        self._on_change = on_change

    def keep(self, control: Control, name: str = "", *, is_private: bool = False) -> Control:
        """Restore a control's value, and keep its changes. Its name is its label by default."""

        def changed() -> None:
            if is_private:
                self.memory[name] = control.value
            self.set(name, control.value)

        name = name or control.props["label"]
        if is_private:
            control.value = self.memory.get(name, control.value)
        else:
            self._unsaved.keep(control, name)
        self.values[name] = control.value
        return control.on_value_change(changed)

    def set(self, name: str, value: object) -> None:
        self.values[name] = value
        self._on_change()
