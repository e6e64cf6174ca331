"""The server's loopback socket, and the access tokens for one launch."""

import errno
import os
import secrets
import socket
from contextlib import suppress
from pathlib import Path

from citepack.core.errors import InputError
from citepack.core.files import replace_file

ADDRESS = "127.0.0.1"


class Listener:
    """Connections queue from the moment that this exists, so its URL can be shown at once."""

    def __init__(self, port: int = 0) -> None:
        try:
            self.socket = socket.create_server((ADDRESS, port), backlog=256)
        except OSError as error:
            in_use = error.errno == errno.EADDRINUSE
            cause = "it is in use" if in_use else os.strerror(error.errno or 0)
            raise InputError(
                "port_unavailable",
                f"citepack can't listen on port {port}: {cause}.",
                hint="Choose another with --port, or leave that out to get a free one.",
            ) from error
        self.port: int = self.socket.getsockname()[1]
        self.token = secrets.token_urlsafe(32)
        self._ticket = ""

    @property
    def url(self) -> str:
        return self._url(self.token)

    def single_use_url(self) -> str:
        """Make a one-time URL for a browser's command line, which other users can read."""
        self._ticket = secrets.token_urlsafe(32)
        return self._url(self._ticket)

    def is_token(self, offered: str) -> bool:
        return _same(offered, self.token)

    def spend_ticket(self, offered: str) -> bool:
        valid = bool(self._ticket) and _same(offered, self._ticket)
        if valid:
            self._ticket = ""
        return valid

    def _url(self, token: str) -> str:
        return f"http://{ADDRESS}:{self.port}/?token={token}"


def listen_as_last_time(state_dir: Path) -> Listener:
    """Take this work tree's last port, or else a free one.

    Only on the same port can a tab that stayed open find the studio, and hand over its typing.
    """
    last = state_dir / "studio-port"
    with suppress(FileNotFoundError, ValueError, OverflowError, InputError):
        return Listener(int(last.read_bytes()))
    listener = Listener()
    replace_file(last, b"%d" % listener.port, sync=False)
    return listener


def _same(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), secret.encode())
