"""Cancels a studio's running work once no tab is open, in a comparison's copy only."""

import asyncio
import time

from nicegui import Client, app

from citepack.core.user_settings import load_user_settings
from citepack.studio.page import Launch
from citepack.workshop.project_copies import is_copy

_TICK_SECONDS = 0.5


def cancel_idle_work_of_a_copy(launch: Launch) -> None:
    if not is_copy(launch.projects.launched.root):
        return
    idle_seconds = load_user_settings().workshop.idle_timeout

    async def watch() -> None:
        seen_at = time.monotonic()
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            if any(client.has_socket_connection for client in Client.instances.values()):
                seen_at = time.monotonic()
            elif time.monotonic() - seen_at > idle_seconds:
                for cancel in launch.cancels:
                    cancel.set()

    app.on_startup(watch)
