"""Records the user's actions in the work browser. Passwords are kept only to redact them."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Literal
from urllib.parse import quote, quote_plus, unquote_plus, urlsplit

import msgspec
from msgspec import Struct, structs

from citepack.core.text import well_formed
from citepack.repo.redaction import REDACTED

MAX_ACTIONS = 100
CONSENT = (
    "Your clicks, keys and scrolling in this browser will be recorded, with the text that you "
    "type into ordinary fields. Passwords are left out."
)
_SHORTEST_SECRET = 4
_LONGEST_VALUE = 10_000
_SECRET_PARAMETER = r"(?i)([?&#](?:[\w-]*(?:password|passwd|secret|token)|pass|pwd?)=)[^&#\s]+"

ActionKind = Literal[
    "goto",
    "click",
    "dblclick",
    "check",
    "uncheck",
    "fill",
    "select",
    "press",
    "scroll",
    "skipped",
]


class Target(Struct, frozen=True):
    css: str = ""
    role: str = ""
    name: str = ""
    """A role and name survive changes of markup, so they are preferred to `css`."""

    def __str__(self) -> str:
        return f"the {self.role} “{self.name}”" if self.role else self.css


class Action(Struct, frozen=True):
    kind: ActionKind
    target: Target | None = None
    value: str = ""
    options: tuple[str, ...] = ()
    secret: bool = False
    x: int = 0
    y: int = 0
    dialog: Literal["accept", "dismiss"] | None = None
    """The answer to a dialog that this action brought up."""

    def __str__(self) -> str:
        typed = "a secret" if self.secret else f"“{self.value}”"
        return {
            "goto": f"Open {self.value}",
            "dblclick": f"Double-click {self.target}",
            "fill": f"Type {typed} into {self.target}",
            "select": f"Choose {', '.join(self.options)} in {self.target}",
            "press": f"Press {self.value}",
            "scroll": f"Scroll {self.target or 'the page'} to {self.x}, {self.y}",
        }.get(self.kind, f"{self.kind.capitalize()} {self.target}")


def recorder_script() -> str:
    return Path(__file__).with_name("recorder.js").read_text("utf-8")


class Recording:
    def __init__(self, url: str, earlier: "Recording | None" = None) -> None:
        self.start_url = self.end_url = url
        self.is_on = True
        self.is_full = False
        self.actions: list[Action] = []
        self.skipped: Counter[str] = Counter()
        self._secrets: list[tuple[Target | None, str]] = earlier._secrets if earlier else []

    def receive(self, message: object, *, elsewhere: bool = False) -> None:
        """Validate and record a message from the page, which may send anything."""
        try:
            words = well_formed(json.dumps(message, ensure_ascii=False))
            action = msgspec.json.decode(words, type=Action)
        except (TypeError, msgspec.DecodeError):
            return
        if action.secret:
            self._remember_secret(action)
            action = structs.replace(action, value="")
        needs_target = action.kind not in ("press", "scroll", "skipped")
        if action.kind == "goto" or (needs_target and not action.target) or not self.is_on:
            return
        if elsewhere:
            self.skipped["working in a frame or another tab"] += 1
        elif action.kind == "skipped":
            self.skipped["choosing a file"] += 1
        elif len(action.value) > _LONGEST_VALUE:
            self.skipped[f"typing over {_LONGEST_VALUE:,} characters"] += 1
        else:
            self.add(action)

    def add(self, action: Action) -> None:
        if not self.is_on or self.is_full:
            return
        if self.actions and _supersedes(action, self.actions[-1]):
            self.actions[-1] = action
        elif len(self.actions) < MAX_ACTIONS:
            self.actions.append(action)
        else:
            self.is_full = True

    def stop(self, url: str) -> None:
        self.is_on, self.end_url = False, url

    def without_secrets(self, text: str) -> str:
        """Redact typed passwords, but not in a URL's path, where `/admin` gives nothing away."""
        secrets = sorted({secret for _, secret in self._secrets if secret}, key=len, reverse=True)
        path = re.match(r"(?:https?://[^?#\s]*)?", text)
        kept = text[: path.end()] if path else ""
        rest = re.sub(
            r"(?<==)[^&#\s]+",
            lambda match: REDACTED if unquote_plus(match[0]) in secrets else match[0],
            text[len(kept) :],
        )
        for secret in secrets:
            if len(secret) >= _SHORTEST_SECRET or rest == secret:
                for spelling in (secret, quote(secret), quote_plus(secret)):
                    rest = rest.replace(spelling, REDACTED)
        return kept + rest

    def _remember_secret(self, action: Action) -> None:
        """Remember a secret. Each keystroke extends it; a cleared or retyped one stays a secret."""
        if self._secrets:
            target, last = self._secrets[-1]
            if target == action.target and (action.value.startswith(last) or len(last) < 8):
                self._secrets.pop()
        self._secrets = [*self._secrets[-MAX_ACTIONS:], (action.target, action.value)]

    def note_dialog(self, answer: Literal["accept", "dismiss"]) -> None:
        if self.actions and self.is_on and not self.is_full:
            self.actions[-1] = structs.replace(self.actions[-1], dialog=answer)


def without_secret_parameters(text: str) -> str:
    """Redact secret query parameters: a GET form puts its password in the URL."""
    return re.sub(_SECRET_PARAMETER, rf"\g<1>{REDACTED}", text)


def without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def _supersedes(action: Action, last: Action) -> bool:
    repeats = action.kind == last.kind and action.kind in ("fill", "scroll", "select")
    completes = last.kind == "click" and action.kind in ("dblclick", "fill")
    return action.target == last.target and not last.dialog and (repeats or completes)
