"""A function's parameters, a call's arguments, and why the two don't fit."""

import re
from collections.abc import Iterable

from msgspec import Struct

from citepack.core.text import pluralize
from citepack.index.diff.brackets import Items
from citepack.index.diff.conventions import Convention


class Parameter(Struct, frozen=True):
    name: str
    is_optional: bool = False
    by_position: bool = True
    by_name: bool = True


class Signature(Struct, frozen=True):
    parameters: tuple[Parameter, ...]
    takes_more: bool = False
    takes_any_keyword: bool = False
    has_receiver: bool = False
    """One more parameter comes first, for what the method is called on."""

    @property
    def positional(self) -> list[Parameter]:
        return [one for one in self.parameters if one.by_position]


class Arguments(Struct, frozen=True):
    count: int
    """Of those that are given by position."""
    keywords: tuple[str, ...] = ()
    is_open: bool = False
    """There may be more, through a spread or a trailing block."""


class Misfit(Struct, frozen=True):
    text: str
    """Completes "The function ...", as in "needs `tax`"."""
    is_tolerated: bool = False


def read_signature(
    items: Items, convention: Convention, *, has_receiver: bool = False
) -> Signature:
    texts = [text for text in items.texts if not re.search(convention.no_parameter, text)]
    if (
        texts
        and not re.search(convention.rest, texts[0])
        and (has_receiver or re.search(convention.receiver, texts[0]))
    ):
        texts, has_receiver = texts[1:], True
    parameters: list[Parameter] = []
    takes_more = takes_any_keyword = False
    section = ""
    for text in texts:
        if text == "/":
            parameters = [Parameter(one.name, one.is_optional, by_name=False) for one in parameters]
        elif re.search(convention.keyword_rest, text):
            takes_any_keyword = True
        elif re.search(convention.rest, text):
            takes_more, section = True, "*"
            takes_any_keyword = takes_any_keyword or not text.startswith("*")  # it may be named too
        elif text in ("*", "{", "["):
            section = text
        else:
            parameters.append(_parameter(text, convention, section))
    return Signature(tuple(parameters), takes_more, takes_any_keyword, has_receiver)


def _parameter(text: str, convention: Convention, section: str) -> Parameter:
    name = re.search(convention.name, text)
    is_optional = bool(re.search(convention.optional, text)) or (
        section in ("{", "[") and not re.search(r"\brequired\b", text)
    )
    is_named = re.search(convention.keyword_only, text) is not None
    word = name[1] if name else ""
    if convention.keyword_only:  # a parameter's own form says how it is given
        return Parameter(word, is_optional, by_position=not is_named, by_name=is_named)
    return Parameter(word, is_optional, by_position=section not in ("*", "{"))


def read_arguments(items: Items, convention: Convention) -> Arguments:
    count, keywords = 0, []
    is_open = items.has_block and convention.has_trailing_blocks
    for text in items.texts:
        if keyword := re.search(convention.keyword, text):
            keywords.append(keyword[1])
        elif re.search(convention.spread, text):
            is_open = True
        elif not re.search(convention.no_argument, text):
            count += 1
    return Arguments(count, tuple(keywords), is_open)


def misfit(signature: Signature, arguments: Arguments, convention: Convention) -> Misfit | None:
    """Why a call doesn't fit, if it doesn't."""
    count, keywords, positional = arguments.count, arguments.keywords, signature.positional
    names = {one.name for one in signature.parameters if one.by_name}
    if keywords and convention.gathers_keywords and not (names or signature.takes_any_keyword):
        count, keywords = count + 1, ()  # Ruby makes a hash of them
    if not signature.takes_any_keyword and (
        unknown := [one for one in keywords if one not in names]
    ):
        return Misfit(f"has no parameter {_listed(unknown, 'or')}")
    if count > len(positional) and not signature.takes_more:
        most = "at most " * any(one.is_optional for one in positional)
        noun = "argument" if len(positional) == len(signature.parameters) else "positional argument"
        return Misfit(
            f"takes {most}{pluralize(len(positional), noun)}, not {count}",
            bool(convention.tolerates),
        )
    if twice := [one.name for one in positional[:count] if one.by_name and one.name in keywords]:
        return Misfit(f"would get {_listed(twice, 'and')} twice")
    required = [one for one in positional if not one.is_optional]
    unfilled = required[count:] if convention.gathers_keywords else positional[count:]
    unfilled += (one for one in signature.parameters if not one.by_position)
    missing = [
        one.name
        for one in unfilled
        if not (one.is_optional or (one.by_name and one.name in keywords))
    ]
    if missing and not arguments.is_open:
        what = _listed(missing, "and") if all(missing) else pluralize(len(missing), "more argument")
        return Misfit(f"needs {what}", convention.tolerates == "any")
    return None


def _listed(names: Iterable[str], conjunction: str) -> str:
    *first, last = (f"`{name}`" for name in names)
    return f"{', '.join(first)} {conjunction} {last}" if first else last
