"""Sends one POST to a model, with time and size limits, and no redirects or proxy."""

import asyncio
import json
import os
import re
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import httpx2
from msgspec import Struct

from citepack.core.text import well_formed
from citepack.core.version import __version__
from citepack.inspection.endpoints import Destination
from citepack.inspection.limits import MAX_REPLY_BYTES
from citepack.inspection.models import CancelledError, ModelError, NoAnswerError, Watch
from citepack.repo.redaction import redact

_POLL_SECONDS = 0.05
_SHORTEST_SECRET = 8  # replacing a shorter token in a good reply would corrupt the reply
_LOCAL_PATH = re.compile(r"(?<![\w:/])(?:[A-Za-z]:\\|/)[^\s'\"/\\]+[/\\][^\s'\"]+")


class EndpointReply(Struct, frozen=True):
    text: str
    seconds: float
    """From connecting to the reply's last byte."""


def post(destination: Destination, body: bytes, watch: Watch) -> EndpointReply:
    """Send the request, enforcing the deadline here: httpx's time-outs restart with each byte."""
    exchange = _Exchange(destination, body)
    threading.Thread(target=asyncio.run, args=[exchange.run()], daemon=True).start()
    limit = destination.endpoint.timeout
    deadline = time.monotonic() + limit
    try:
        while not wait([exchange.result], _POLL_SECONDS).done:
            if watch.cancelled:
                raise CancelledError
            if time.monotonic() > deadline:
                message = f"{destination.shown} didn't answer within {limit:g} s."
                raise NoAnswerError("timed_out", message)
        return exchange.result.result().result()
    finally:
        exchange.result.cancel()


class _Exchange:
    def __init__(self, destination: Destination, body: bytes) -> None:
        self._to = destination
        self._body = body
        self._token = destination.token()
        self._started = 0.0
        self.result: Future[asyncio.Task[EndpointReply]] = Future()
        """Cancelling it closes the connection."""

    async def run(self) -> None:
        request_task = asyncio.create_task(self._send())
        either: list[asyncio.Future[Any]] = [request_task, asyncio.wrap_future(self.result)]
        await asyncio.wait(either, return_when=FIRST_COMPLETED)
        if self.result.set_running_or_notify_cancel():
            self.result.set_result(request_task)

    async def _send(self) -> EndpointReply:
        to = self._to
        headers = {
            "Accept-Encoding": "identity",
            "Content-Type": "application/json",
            "User-Agent": f"citepack/{__version__}",
        }
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        response = None
        try:
            request = httpx2.Request(
                "POST",
                to.url,
                headers=headers,
                content=self._body,
                extensions={"trace": self._trace},
            )
            # Unlike a client, a transport knows no proxies or redirects, and logs no URL.
            async with httpx2.AsyncHTTPTransport() as transport:
                response = await transport.handle_async_request(request)
                data = await self._read(response)
                seconds = time.perf_counter() - self._started
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.InvalidURL) as error:
            message = f"{to.shown} can't be reached: {_first_cause(error)}."
            raise NoAnswerError("unreachable", message) from error
        except (httpx2.TransportError, OSError) as error:
            reply = f"The reply of {to.shown}"
            if response is not None or not isinstance(error, httpx2.ProtocolError):
                raise ModelError("cut_off", f"{reply} was cut off.") from error
            if "disconnected" in str(error):  # before the headers ended
                raise ModelError("cut_off", f"{reply} was cut off, or is not HTTP.") from error
            raise ModelError("bad_reply", f"{reply} is not HTTP.") from error
        if response.status_code != 200:
            cause = self._redacted(_cause(data.decode(errors="replace")))
            message = f"{to.shown} answered {response.status_code}. {cause}"
            raise ModelError("model_error", message.strip())
        try:
            text = data.decode()
        except UnicodeDecodeError as error:
            raise ModelError("bad_reply", f"The reply of {to.shown} is not UTF-8 text.") from error
        if self._token and len(self._token) >= _SHORTEST_SECRET:
            text = self._without_token(text)
        return EndpointReply(text, seconds)

    async def _trace(self, event: str, _details: object) -> None:
        """Start the clock on connecting, so that loading the library isn't timed."""
        if event == "connection.connect_tcp.started":
            self._started = time.perf_counter()

    async def _read(self, response: httpx2.Response) -> bytes:
        answered = f"{self._to.shown} answered {response.status_code}"
        if response.is_redirect:
            raise ModelError("redirected", f"{answered}, and redirects aren't followed.")
        too_large = ModelError("reply_too_large", f"{answered}, with a reply over 1 MiB.")
        if int(response.headers.get("Content-Length", 0)) > MAX_REPLY_BYTES:
            raise too_large
        data = bytearray()
        async for chunk in response.aiter_raw():
            data += chunk
            if len(data) > MAX_REPLY_BYTES:
                raise too_large
        return bytes(data)

    def _without_token(self, text: str) -> str:
        if self._token:
            escaped = json.dumps(self._token)[1:-1]
            for spelling in (self._token, escaped, escaped.replace("/", "\\/")):
                text = text.replace(spelling, "<redacted>")
        return text

    def _redacted(self, text: str) -> str:
        """Remove the token and the server's paths from an error, which is saved as evidence."""
        text = " ".join(redact(well_formed(self._without_token(text))[:4000]).split())
        text = _LOCAL_PATH.sub("<path>", text)
        return text if len(text) <= 300 else f"{text[:299]}…"


def _first_cause(error: BaseException) -> str:
    """Return the OS's message, which httpx hides behind "All connection attempts failed"."""
    while cause := error.__cause__ or error.__context__:
        error = cause.exceptions[0] if isinstance(cause, ExceptionGroup) else cause
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno)
    return str(getattr(error, "strerror", None) or error)


def _cause(body: str) -> str:
    """Extract the cause from an error reply.

    It ends an older MLflow's trace, or may follow the whole input.
    """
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
