"""Puts the operations' messages, which are written for a terminal, into a page's own words."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from nicegui import ui

from citepack.core.errors import CitepackError

_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z`])")
_WHOLE_COMMAND = re.compile(r"`[a-z][^`]* [^`]*`")
_FLAG = re.compile(r"(?<![\w-])--[a-z]")
_RECORD_ID = r"(?:proposal|handoff|fact|draft|pack)_[0-9a-f]{12}"
_DONE_ON_A_PAGE = re.compile(
    r"^See `citepack\s|`citepack\s(?:[a-z -]*list` shows|login|role use|impact --exhaustive)"
)


@dataclass(frozen=True)
class Rewording:
    message: str | None = None
    advice: str | None = None
    control: Callable[[CitepackError], object] | None = None


@dataclass
class _Vocabulary:
    rewordings: dict[str, Rewording] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)


def reword(
    code: str,
    advice: str | None = None,
    *,
    message: str | None = None,
    control: Callable[[CitepackError], object] | None = None,
) -> None:
    """Say how this page shows the errors and diagnostics that have this code.

    `advice` replaces the hint, `message` the message, and `control` draws what mends it.
    """
    _vocabulary().rewordings[code] = Rewording(message, advice, control)


def name_ids(names: Mapping[str, str]) -> None:
    """Say what this page calls some ids or keys, wherever a message cites them."""
    _vocabulary().names.update(names)


def rewording_of(code: str) -> Rewording:
    return _vocabulary().rewordings.get(code, Rewording())


def message_for(code: str, message: str) -> str:
    return _named(rewording_of(code).message or message)


def advice_for(error: CitepackError) -> str:
    advice = rewording_of(error.code).advice
    return for_a_page(error.hint or "") if advice is None else advice


def for_a_page(words: str) -> str:
    """Leave out the sentences that make sense only on a command line."""
    sentences = _SENTENCE_END.split(words)
    return _named(" ".join(one for one in sentences if not _is_for_a_terminal(one)))


def _is_for_a_terminal(sentence: str) -> bool:
    """A whole command stays, since it can be run as it is. A flag has nothing to be added to."""
    return bool(_DONE_ON_A_PAGE.search(sentence) or _FLAG.search(_WHOLE_COMMAND.sub("", sentence)))


def _named(words: str) -> str:
    """Replace ids with names. One stays in a path, in a command, and after its own noun."""

    def name(found: re.Match[str]) -> str:
        command, _, id = found.groups()
        if command or id in names:
            return command or names[id]
        noun, before = id.partition("_")[0], words[: found.start()]
        if before.endswith((f"{noun} ", "id ")):
            return found[0]
        return f"the {noun}" if before and not before.endswith(". ") else f"The {noun}"

    names = _vocabulary().names
    ids = "|".join([*map(re.escape, names), _RECORD_ID])
    return re.sub(rf"(`citepack\s[^`]*`)|(?<![\w/.-])(`?)({ids})\2(?![\w/-]|\.\w)", name, words)


def _vocabulary() -> _Vocabulary:
    vocabulary: _Vocabulary = ui.context.client.storage.setdefault("vocabulary", _Vocabulary())
    return vocabulary
