"""The dialog that chooses a model and stores its key, as `citepack login` does."""

import asyncio

from nicegui import ui

from citepack.assistant.providers.selection import usual_choice
from citepack.core.errors import InputError
from citepack.operations.assistant.providers import (
    Login,
    ProviderStatus,
    ShowProvider,
    login,
    provider_status,
)
from citepack.studio.components import box, button, dialog, field, link, notice, text, toast
from citepack.studio.dialogs import filling
from citepack.studio.page import Visit

_PROVIDERS = {
    "ollama": "Ollama, on this machine",
    "claude": "Claude, with an API key",
    "openai": "OpenAI, with an API key",
    "chatgpt": "ChatGPT, by signing in",
    "compatible": "Another server with OpenAI's API",
    "none": "No model",
}
_OVERRIDDEN = (
    "It is saved, but the studio was started with CITEPACK_PROVIDER, CITEPACK_MODEL or "
    "CITEPACK_PROVIDER_URL, which comes first. Start it again without that variable."
)


async def set_up_model(visit: Visit) -> None:
    """Show the dialog, and return when it is closed."""
    current = await visit.run(provider_status, ShowProvider())
    with dialog("Choose a model") as window:
        _ModelForm(visit, current, window)
    await window


class _ModelForm:
    def __init__(self, visit: Visit, current: ProviderStatus, window: ui.dialog) -> None:
        self._visit, self._current, self._window = visit, current, window
        text(
            "Requests and their evidence go to it. The choice holds in all your projects.", "muted"
        )
        start = current.provider if current.provider != "none" else "ollama"
        self._provider = ui.select(_PROVIDERS, label="Provider", value=start)
        self._provider.props("outlined dense options-dense autofocus").on_value_change(self._reset)
        self._model, self._url = field("Model"), field("Server's URL")
        self._key = field("API key").props("type=password autocomplete=off")
        self._sign_in, self._outcome = box("stack"), box("stack")
        with box("dialog-actions"):
            button("Cancel", window.close)
            save = button("Use this model", self._save, kind="primary")
        for entry in (self._model, self._url, self._key):
            entry.on("keydown.enter", save.press, args=[])
        self._reset()

    def _reset(self) -> None:
        """Start from the chosen provider's own values: one's key must never go to another's URL."""
        name, current = self._provider.value, self._current
        is_current = name == current.provider
        model, url = usual_choice(name)
        self._model.value = (is_current and current.model) or model
        self._url.value = (is_current and current.url) or url
        self._key.value = ""
        has_key = is_current and current.credential
        self._key.props["placeholder"] = "Leave empty to keep the one in use" if has_key else ""
        self._model.set_visibility(name != "none")
        self._url.set_visibility(name not in ("none", "chatgpt"))
        self._key.set_visibility(name not in ("none", "chatgpt"))

    async def _save(self) -> None:
        def show_url(address: str) -> None:  # on the operation's thread
            loop.call_soon_threadsafe(self._offer_sign_in, address)

        loop, name, key = asyncio.get_running_loop(), self._provider.value, self._key.value or ""
        model, url = (self._model.value or "").strip(), (self._url.value or "").strip()
        if name != self._current.provider:  # a default isn't saved, so that a release can renew it
            usual = usual_choice(name)
            model, url = "" if model == usual[0] else model, "" if url == usual[1] else url
        async with filling(self._outcome):
            if name != "none" and not (self._model.value and self._url.value):
                raise InputError("bad_usage", "Fill in the model and the server's URL.")
            saved = await self._visit.run(login, Login(name, model, url, lambda _: key, show_url))
            used = await self._visit.run(provider_status, ShowProvider())
            if used != saved:
                notice(_OVERRIDDEN, "warn")
            else:
                toast(f"Using {saved.model}." if saved.ready else "No model is used now.")
                self._window.close()
        if not self._sign_in.is_deleted:
            self._sign_in.clear()

    def _offer_sign_in(self, address: str) -> None:
        if not self._sign_in.is_deleted:
            with self._sign_in.clear(), notice("Sign in, and this goes on by itself."):
                link("Open ChatGPT's sign-in page", address).props("target=_blank rel=noreferrer")
