"""Parses and validates model endpoints, which come only from the user: URL, JSON or settings."""

import ipaddress
import os
import re
from typing import get_args, get_type_hints
from urllib.parse import SplitResult, quote, urlsplit

import msgspec
from msgspec.structs import replace

from citepack.core.errors import InputError, NotFoundError
from citepack.core.json_text import read_json
from citepack.core.text import well_formed
from citepack.core.user_settings import Endpoint, load_user_settings, user_settings_path
from citepack.inspection.limits import MAX_SECONDS
from citepack.inspection.models import ModelInfo

ENVELOPES: tuple[str, ...] = get_args(get_type_hints(Endpoint)["envelope"])
_CAMEL_CASE = {"tokenEnv": "token_env", "imageField": "image_field"}


def user_endpoint(name: str) -> Endpoint:
    """Look up an endpoint in the user's settings. A repository may name one, not define it."""
    endpoints = load_user_settings().inspection.endpoints
    if name not in endpoints:
        raise NotFoundError(
            "no_such_endpoint",
            f"No endpoint is named {name!r}.",
            hint=f"Give a URL, or add [inspection.endpoints.NAME] to {user_settings_path()}.",
        )
    return replace(endpoints[name], model=endpoints[name].model or name)


def parse_endpoint(text: Endpoint | str) -> Endpoint:
    if isinstance(text, Endpoint):
        return text
    text = well_formed(text).strip()
    if not text.startswith("{"):
        return user_endpoint(text) if re.fullmatch(r"[\w-]*", text) else Endpoint(text)
    document = read_json(text, "The endpoint")
    fields = document if isinstance(document, dict) else {}
    try:
        return msgspec.convert({_CAMEL_CASE.get(k, k): v for k, v in fields.items()}, Endpoint)
    except msgspec.ValidationError as error:
        raise _bad(f"The endpoint is wrong: {error}.") from error


class Destination:
    """An endpoint that has been checked, and is ready to be called."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        url = _split(endpoint.url)
        self.secure = url.scheme == "https"
        self.host = url.hostname or ""
        path = quote(url.path if url.path.strip("/") else "/invocations", safe="/%:@+,;=")
        query = quote(url.query, safe="/%:@+,;=&")
        self.url = url._replace(path=path, query=query, fragment="").geturl()
        # A query can hold a key, so it is sent and never shown or saved.
        self.shown = f"{url.scheme}://{url.netloc}{path}{'?…' if url.query else ''}"
        if not 0 < endpoint.timeout <= MAX_SECONDS:
            raise _bad(f"The time-out must be above 0 and at most {MAX_SECONDS:g} seconds.")
        if endpoint.image_field in ("", "id"):
            raise _bad("The image field needs a name, and `id` is taken.")
        if endpoint.token_env and not (self.secure or self.is_local):
            raise _bad(f"A token goes to {self.host} over https only.")
        self.token()

    @property
    def is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def info(self) -> ModelInfo:
        name = well_formed(self.endpoint.model or self.shown)
        return ModelInfo("endpoint", name, self.shown, self.endpoint.token_env or None)

    def token(self) -> str | None:
        """Read the token.

        The "not set" error omits the variable's name, which may be a pasted token.
        """
        if not (name := self.endpoint.token_env):
            return None
        named = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)
        token = os.environ.get(name, "").strip() if named else ""
        if not token:
            raise InputError(
                "no_token",
                f"The token variable for {self.shown} is not set.",
                hint="Give the variable's name, not its value, and set it before citepack starts.",
            )
        if not re.fullmatch(r"[!-~]+", token):
            raise InputError("bad_token", f"${name} holds characters that no token has.")
        return token


def _split(text: str) -> SplitResult:
    wanted = "The endpoint must be a URL such as http://127.0.0.1:5000/invocations."
    try:
        url = urlsplit(well_formed(text).strip())
        (url.hostname or "").encode("idna")
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError as error:
        raise _bad(wanted) from error
    if "@" in url.netloc:
        raise _bad("Keep credentials out of the URL: name a token variable instead.")
    if not usable or re.search(r"[\x00-\x20\x7f\\]", url.netloc):
        raise _bad(wanted)
    return url


def _bad(message: str) -> InputError:
    return InputError("bad_endpoint", message)
