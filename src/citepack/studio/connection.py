"""What a page does about large texts and a lost connection. `connection.js` is the other half."""

import json

from nicegui import app, core, ui

from citepack.core.errors import LimitError
from citepack.repo.location import project_key
from citepack.server.app import MAX_MESSAGE_BYTES
from citepack.studio.components import notice, show_error
from citepack.studio.page import Visit

_MAX_TYPED_CHARS = MAX_MESSAGE_BYTES // 8  # JSON takes up to 6 bytes for a character
_TOO_LARGE = LimitError(
    "paste_too_large",
    f"That wasn't pasted: a field holds up to {_MAX_TYPED_CHARS:,} characters.",
    hint="The field still has its earlier text.",
)


def allow_large_messages() -> None:
    core.sio.eio.max_http_buffer_size = MAX_MESSAGE_BYTES
    app.config.socket_io_js_transports = ["websocket"]  # polling would turn them back into text


async def connect(visit: Visit) -> None:
    """Wait for the browser, and take in what was typed there while it was cut off."""
    ui.on("too_large", lambda: show_error(_TOO_LARGE))
    await ui.context.client.connected(timeout=60)
    start = f"citepack.connect('{project_key(visit.project.location)}', {_MAX_TYPED_CHARS})"
    cut_off = await ui.run_javascript(start, timeout=60) or {}
    for key, typed in cut_off.get("typed", {}).items():
        form, name = json.loads(key)
        visit.unsaved(form).put(name, typed)
    if pressed := cut_off.get("pressed"):
        advice = "What you had typed is kept. Check whether it was done, or press it again."
        notice(f"The connection was lost when you pressed “{pressed}”.", "warn", advice)
