"""Records the user's actions in the work browser. Passwords are kept only to redact them."""

import json
import re
import time
from collections import Counter
from copy import copy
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
_ASKS_FOR_SECRET = r"(?i)pass(word|code|phrase)|secret|token|\b(pin|otp|cvc|cvv)\b"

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
    answer: str | None = None
    """What was typed into that dialog, if it was a `prompt()`."""
    secret_answer: bool = False
    tab: int = 1
    """Tabs are numbered as the recording meets them."""
    opens_tab: int | None = None

    def __str__(self) -> str:
        typed = "a secret" if self.secret else f"“{self.value}”"
        words = {
            "goto": f"Open {self.value}",
            "dblclick": f"Double-click {self.target}",
            "fill": f"Type {typed} into {self.target}",
            "select": f"Choose {', '.join(self.options)} in {self.target}",
            "press": f"Press {self.value}",
            "scroll": f"Scroll {self.target or 'the page'} to {self.x}, {self.y}",
        }.get(self.kind, f"{self.kind.capitalize()} {self.target}")
        if self.answer is not None:
            words += ", and answer " + ("a secret" if self.secret_answer else f"“{self.answer}”")
        if self.opens_tab:
            words += f", which opens tab {self.opens_tab}"
        return words if self.tab == 1 else f"In tab {self.tab}: {words}"


def recorder_script() -> str:
    return Path(__file__).with_name("recorder.js").read_text("utf-8")


class Recording:
    def __init__(self, url: str, earlier: "Recording | None" = None, tab: object = None) -> None:
        self.id = str(time.time_ns())
        self.start_url = self.end_url = url
        self.end_tab = 1
        self._tabs = [tab]
        self.is_on = True
        self.is_full = False
        self.actions: list[Action] = []
        self.skipped: Counter[str] = Counter()
        self._secrets: list[tuple[Target | None, str]] = earlier._secrets if earlier else []

    def receive(self, message: object, tab: int = 1, *, in_frame: bool = False) -> None:
        """Validate and record a message from the page, which may send anything."""
        try:
            words = well_formed(json.dumps(message, ensure_ascii=False))
            action = structs.replace(
                msgspec.json.decode(words, type=Action), tab=tab, opens_tab=None
            )
        except (TypeError, msgspec.DecodeError):
            return
        if action.secret:
            self._remember_secret(action)
            action = structs.replace(action, value="")
        needs_target = action.kind not in ("press", "scroll", "skipped")
        if action.kind == "goto" or (needs_target and not action.target) or not self.is_on:
            return
        if in_frame:
            self.skipped["working in a frame"] += 1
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

    def tab_number(self, tab: object, url: str) -> int:
        """Number a tab. One that no recorded action opened is opened by its URL."""
        if tab not in self._tabs:
            self._tabs.append(tab)
            self.add(Action("goto", value=url, tab=len(self._tabs)))
        return self._tabs.index(tab) + 1

    def note_popup(self, opener: object, tab: object) -> None:
        last = self._last_action()
        if (
            last
            and self._tabs[last.tab - 1] is opener
            and not last.opens_tab
            and tab not in self._tabs
        ):
            self._tabs.append(tab)
            self.actions[-1] = structs.replace(last, opens_tab=len(self._tabs))

    def note_dialog(self, question: str, accepted: bool, answer: str | None) -> None:
        is_secret = bool(answer and re.search(_ASKS_FOR_SECRET, question))
        if answer and is_secret:
            self._remember_secret(Action("fill", Target(question), answer))
        last = self._last_action()
        if last and not last.dialog:
            self.actions[-1] = structs.replace(
                last,
                dialog="accept" if accepted else "dismiss",
                answer="" if is_secret else answer,
                secret_answer=is_secret,
            )
        elif self.is_on and accepted:  # a test dismisses the dialogs that it doesn't expect
            self.skipped["the answer to a dialog that no action of its own brought up"] += 1

    def stop(self, url: str, tab: object = None) -> None:
        if tab is not None and not self.is_full:
            self.end_tab = self.tab_number(tab, url)
        self.is_on, self.end_url = False, url

    def so_far(self, url: str, tab: object) -> "Recording":
        """Return a copy that is stopped at `url` in `tab`."""
        stopped = copy(self)
        stopped.actions, stopped._tabs = [*self.actions], [*self._tabs]
        stopped.stop(url, tab)
        return stopped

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

    def _last_action(self) -> Action | None:
        return self.actions[-1] if self.actions and self.is_on and not self.is_full else None


def without_secret_parameters(text: str) -> str:
    """Redact secret query parameters: a GET form puts its password in the URL."""
    return re.sub(_SECRET_PARAMETER, rf"\g<1>{REDACTED}", text)


def without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def _supersedes(action: Action, last: Action) -> bool:
    repeats = action.kind == last.kind and action.kind in ("fill", "scroll", "select")
    completes = last.kind == "click" and action.kind in ("dblclick", "fill")
    is_same_place = (action.target, action.tab) == (last.target, last.tab)
    reloads = action.kind == "goto" and action == last
    return reloads or (
        is_same_place and not (last.dialog or last.opens_tab) and (repeats or completes)
    )
