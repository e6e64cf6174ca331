"""Parses completion conditions, and decides whether a page's observed state meets them."""

import re
from collections.abc import Sequence
from typing import Literal
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from citepack.assistant.records import TreeState
from citepack.core.errors import InputError
from citepack.core.json_text import read_json
from citepack.core.text import nfc, pluralize
from citepack.store.tables import Record, Table
from citepack.workshop.parsing import require_count, shaped

MAX_CONDITIONS = 12
MAX_ERRORS = 100
MAX_CHECKS = 200
SCOPE = "Only the listed conditions were checked."
_LONGEST_FIELD = 2_000
_SHOWN_CHARS = 300
_FIELDS = {"visible": ["selector"], "text": ["selector", "value"], "url": ["value"], "noErrors": []}
_FORM = (
    'Write a list, as [{"kind": "text", "selector": "#total", "value": "$42"}]. '
    f"The kinds are {', '.join(_FIELDS)}."
)
_HIDDEN = {
    "style": "hidden",
    "empty": "it has no size",
    "transparent": "transparent",
    "off_screen": "off screen",
    "clipped": "cut off by a box around it",
    "scrolled": "scrolled out of view in its list",
    "covered": "covered by {cover}",
}

Kind = Literal["visible", "text", "url", "noErrors"]
ErrorKind = Literal["console_error", "page_exception", "failed_request", "http_error"]
Box = tuple[int, int, int, int]


class Condition(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    kind: Kind
    selector: str | None = None
    value: str | None = None

    def __str__(self) -> str:
        return {
            "visible": f"{self.selector} is visible",
            "text": f"{self.selector} shows “{self.value}”",
            "url": f"the URL is {self.value}",
            "noErrors": "the browser has reported no errors",
        }[self.kind]


class BrowserError(Record, frozen=True):
    kind: ErrorKind
    text: str
    page: str
    place: str = ""
    """A script's line, or a stack."""


class ElementState(Struct, frozen=True):
    """What a selector found."""

    count: int
    hidden: str | None = None
    """Why it can't be seen: a key of `_HIDDEN`."""
    text: str = ""
    box: Box | None = None
    fault: str = ""
    cover: str = ""
    """What lies over all of it."""


class ConditionResult(Struct, frozen=True):
    kind: Kind
    passed: bool
    observed: str
    selector: str | None = None
    value: str | None = None
    screenshot: str = ""
    """A PNG of its element, outlined; or the whole page's, when it has no element to show."""
    box: Box | None = None
    """The element's x, y, width and height on the page."""

    @property
    def condition(self) -> Condition:
        return Condition(self.kind, self.selector, self.value)


class Freshness(Struct, frozen=True):
    """How a page came to be current: by a new load, or by proof that it needed none."""

    is_loaded: bool = True
    reason: str | None = None
    """Why a page that a person had worked in wasn't kept."""


class Check(Record, frozen=True):
    url: str
    passed: bool
    results: list[ConditionResult]
    screenshot: str
    """The PNG of the whole page, taken as the conditions were judged."""
    browser: Literal["work browser", "fresh page", "saved state"]
    tree: TreeState | None
    """The project's files at the time. Nothing proves that the server was running them."""
    proposals: list[str]
    """Applied proposals whose files were unchanged since the apply."""
    scope: str = SCOPE
    fresh_load: bool | None = None
    """False when the page was judged as a person left it, since all that it loaded was the same."""
    reload_reason: str | None = None
    """Why a page that a person had worked in was loaded afresh."""

    @property
    def setting(self) -> str:
        loads = {True: ", loaded afresh", False: ", as you left it"}
        is_told = self.browser == "work browser" and self.fresh_load is not None
        return self.browser + (loads[bool(self.fresh_load)] if is_told else "")

    @property
    def summary(self) -> str:
        met = sum(result.passed for result in self.results)
        return f"{met} of {pluralize(len(self.results), 'condition')} passed."


CHECKS = Table("checks", Check, "citepack browser checks")
BROWSER_ERRORS = Table("browser_errors", BrowserError, "citepack browser errors")


def read_conditions(text: str, source: str = "The list of conditions") -> list[Condition]:
    return checked(shaped(read_json(text, source, strict=False), list[Condition], source, _FORM))


def checked(conditions: Sequence[Condition]) -> list[Condition]:
    """Validate conditions. A field that its kind ignores is an error: it would seem checked."""
    require_count(len(conditions), MAX_CONDITIONS, "conditions")
    for number, condition in enumerate(conditions, 1):
        for name, given in (("selector", condition.selector), ("value", condition.value)):
            if name not in _FIELDS[condition.kind]:
                fault = given is not None and f"takes no `{name}`"
            elif not (given or "").strip():
                fault = f"needs a `{name}` that isn't empty"
            else:
                fault = len(given or "") > _LONGEST_FIELD and (
                    f"has a `{name}` over the limit of {_LONGEST_FIELD:,} characters"
                )
            if fault:
                raise InputError("bad_condition", f"Condition {number} ({condition.kind}) {fault}.")
        if condition.kind == "url":
            expected_url(condition.value or "", "http://localhost/")
    return [*conditions]


def web_address(typed: str) -> str:
    """Validate an http or https URL, adding `http://` to forms such as `localhost:3000`."""
    url = typed.strip()
    if re.match(r"(?:localhost|[\d.]+|\[[\d:]+\]|[\w.-]+(?=:\d))(?::\d+)?(?:[/?#]|$)", url):
        url = f"http://{url}"
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise InputError(
        "bad_url", f"{typed!r} is not an http or https URL.", hint="As in http://localhost:3000/."
    )


def expected_url(value: str, current: str) -> str:
    """Resolve `value`, which may be a path on the current page's origin, to a full URL."""
    value = value.strip()
    if value.startswith("/"):
        scheme, host, *_ = urlsplit(current)
        return f"{scheme}://{host}{value}"
    return web_address(value)


def judge(
    condition: Condition, seen: ElementState, url: str, errors: Sequence[BrowserError]
) -> ConditionResult:
    if condition.kind == "url":
        passed = _comparable(expected_url(condition.value or "", url)) == _comparable(url)
        observed = url
    elif condition.kind == "noErrors":
        passed, observed = not errors, "No errors."
        if errors:
            observed = f"{pluralize(len(errors), 'error')}; the last: {_cut(errors[-1].text)}"
    else:
        passed, observed = _judge_element(condition, seen)
    return ConditionResult(
        condition.kind, passed, observed, condition.selector, condition.value, box=seen.box
    )


def _judge_element(condition: Condition, seen: ElementState) -> tuple[bool, str]:
    if seen.fault:
        return False, f"The selector is not valid: {seen.fault}"
    if seen.count == 0:
        return False, "No element matches the selector."
    if seen.count > 1:
        return False, f"The selector matches {seen.count:,} elements; it must match exactly one."
    if seen.hidden:
        return False, f"The element is there, but {_HIDDEN[seen.hidden].format(cover=seen.cover)}."
    if condition.kind == "visible" and seen.cover:
        return True, f"The element is shown, but under {seen.cover}, which may let it through."
    if condition.kind == "visible":
        return True, f"The element is visible{'' if seen.box else ' once scrolled to'}."
    text = _plain(seen.text)
    found = text.find(_plain(condition.value or ""))
    start = max(0, found - _SHOWN_CHARS // 3)
    shown = f"…{_cut(text[start:])}" if start else _cut(text)
    return found >= 0, shown or "The element shows no text."


def _plain(text: str) -> str:
    return " ".join(nfc(text).replace("\u200b", "").replace("\xad", "").split())


def _cut(text: str) -> str:
    return f"{text[:_SHOWN_CHARS]}…" if len(text) > _SHOWN_CHARS else text


def _comparable(url: str) -> tuple[object, ...]:
    parts = urlsplit(url)
    port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
    rest = (parts.path or "/", parts.query, parts.fragment)
    return parts.scheme, parts.hostname, port, *(nfc(unquote(part)) for part in rest)
