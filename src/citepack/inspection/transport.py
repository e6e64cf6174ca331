"""One POST to a model, bounded in time and size. No redirect is followed and no proxy used."""

import http.client
import json
import re
import socket
import threading
import time
from concurrent.futures import Future, wait
from contextlib import closing, suppress

from msgspec import Struct

from citepack.core.text import well_formed
from citepack.core.version import __version__
from citepack.inspection.endpoints import Destination
from citepack.inspection.limits import MAX_REPLY_BYTES
from citepack.inspection.models import CancelledError, ModelError, NoAnswerError, Watch
from citepack.repo.redaction import redact

_LOOK_EVERY = 0.05  # seconds
_SHORTEST_SECRET = 8  # replacing a shorter token in a good reply would corrupt the reply
_LOCAL_PATH = re.compile(r"(?<![\w:/])(?:[A-Za-z]:\\|/)[^\s'\"/\\]+[/\\][^\s'\"]+")


class EndpointReply(Struct, frozen=True):
    text: str
    seconds: float
    """From connecting to the reply's last byte."""


def post(destination: Destination, body: bytes, watch: Watch) -> EndpointReply:
    """A socket's time-out restarts with each byte, so the deadline is kept from outside."""
    exchange = _Exchange(destination, body)
    threading.Thread(target=exchange.run, daemon=True).start()
    deadline = time.monotonic() + destination.endpoint.timeout
    try:
        while not wait([exchange.result], _LOOK_EVERY).done:
            if watch.cancelled:
                raise CancelledError
            if time.monotonic() > deadline:
                raise exchange.too_slow()
        return exchange.result.result()
    finally:
        exchange.abort()


class _Exchange:
    def __init__(self, destination: Destination, body: bytes) -> None:
        self._to = destination
        self._body = body
        self._token = destination.token()
        self._socket: socket.socket | None = None
        self._aborted = False
        self.result: Future[EndpointReply] = Future()

    def run(self) -> None:
        try:
            self.result.set_result(self._send())
        except ModelError as error:
            self.result.set_exception(error)
        except TimeoutError:
            self.result.set_exception(self.too_slow())
        except (OSError, ValueError, http.client.HTTPException) as error:
            self.result.set_exception(self._broken(error))

    def abort(self) -> None:
        self._aborted = True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def too_slow(self) -> ModelError:
        limit = self._to.endpoint.timeout
        return NoAnswerError("timed_out", f"{self._to.shown} didn't answer within {limit:g} s.")

    def _send(self) -> EndpointReply:
        to = self._to
        headers = {"Content-Type": "application/json", "User-Agent": f"citepack/{__version__}"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        connect = http.client.HTTPSConnection if to.secure else http.client.HTTPConnection
        with closing(connect(to.host, to.port, timeout=to.endpoint.timeout)) as connection:
            start = time.perf_counter()
            connection.connect()
            self._socket = connection.sock
            if self._aborted:
                raise CancelledError
            connection.request("POST", to.target, self._body, headers)
            with connection.getresponse() as response:
                data = self._read(response)
                seconds = time.perf_counter() - start
        if response.status != 200:
            cause = self._scrubbed(_cause(data.decode(errors="replace")))
            raise ModelError(
                "model_error", f"{to.shown} answered {response.status}. {cause}".strip()
            )
        try:
            text = data.decode()
        except UnicodeDecodeError as error:
            raise ModelError("bad_reply", f"The reply of {to.shown} is not UTF-8 text.") from error
        if self._token and len(self._token) >= _SHORTEST_SECRET:
            text = self._without_token(text)
        return EndpointReply(text, seconds)

    def _read(self, response: http.client.HTTPResponse) -> bytes:
        if 300 <= response.status < 400:
            message = f"{self._to.shown} answered {response.status}, and redirects aren't followed."
            raise ModelError("redirected", message)
        announced = response.length or 0
        data = b"" if announced > MAX_REPLY_BYTES else response.read(MAX_REPLY_BYTES + 1)
        if max(announced, len(data)) > MAX_REPLY_BYTES:
            message = f"{self._to.shown} answered {response.status}, with a reply over 1 MiB."
            raise ModelError("reply_too_large", message)
        if len(data) < announced:
            raise http.client.IncompleteRead(data)
        return data

    def _broken(self, error: Exception) -> ModelError:
        if self._socket is None:
            cause = getattr(error, "strerror", None) or error
            return NoAnswerError("unreachable", f"{self._to.shown} can't be reached: {cause}.")
        if isinstance(error, OSError | http.client.IncompleteRead):
            return ModelError("cut_off", f"The reply of {self._to.shown} was cut off.")
        return ModelError("bad_reply", f"The reply of {self._to.shown} is not HTTP.")

    def _without_token(self, text: str) -> str:
        if self._token:
            escaped = json.dumps(self._token)[1:-1]
            for spelling in (self._token, escaped, escaped.replace("/", "\\/")):
                text = text.replace(spelling, "<redacted>")
        return text

    def _scrubbed(self, text: str) -> str:
        """An error is saved as evidence: without the token, or the server's own paths."""
        text = " ".join(redact(well_formed(self._without_token(text))[:4000]).split())
        text = _LOCAL_PATH.sub("<path>", text)
        return text if len(text) <= 300 else f"{text[:299]}…"


def _cause(body: str) -> str:
    """What a model raised ends an older MLflow's trace. Other causes may follow the whole input."""
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        return body
    if not isinstance(error, dict):
        return body
    trace = str(error.get("stack_trace") or "").strip()
    if trace:
        return re.split(r"(?m)^  File .*\n(?:    .*\n)*", trace)[-1]
    return str(error.get("message") or body).rpartition("Error: ")[2]
