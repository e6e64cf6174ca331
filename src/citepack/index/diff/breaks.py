"""What a change broke: uses of what is gone, and calls and overrides that no longer fit."""

from collections.abc import Collection, Iterator

from msgspec import Struct

from citepack.core.errors import Diagnostic
from citepack.core.text import pluralize
from citepack.index.diff.addresses import check_addresses
from citepack.index.diff.change import Change
from citepack.index.diff.conventions import convention_of
from citepack.index.diff.dangling import check_uses
from citepack.index.diff.inquiry import Inquiry
from citepack.index.diff.lost_imports import check_imports
from citepack.index.diff.lost_names import check_lost_names
from citepack.index.diff.lost_routes import check_routes
from citepack.index.diff.mismatches import check_calls
from citepack.index.diff.quoted_paths import check_quoted_paths
from citepack.index.languages.registry import is_code, language_of

_MAX_NAMED = 3


class Breaks(Struct, frozen=True):
    diagnostics: list[Diagnostic]
    """The errors, which are sure, and then the guesses; each by path and line."""
    notes: list[str]
    """What wasn't examined."""


def find_breaks(change: Change) -> Breaks:
    inquiry = Inquiry(change)
    check_imports(inquiry)
    check_uses(inquiry)
    check_lost_names(inquiry)
    check_calls(inquiry)
    check_addresses(inquiry)
    check_quoted_paths(inquiry)
    check_routes(inquiry)
    found = sorted(inquiry.found.values(), key=lambda one: (one.severity, one.path, one.line))
    notes = (*_about_changed_files(inquiry), *_about_other_files(inquiry), *_about_pins(inquiry))
    return Breaks(found, [*notes])


def _about_changed_files(inquiry: Inquiry) -> Iterator[str]:
    change = inquiry.change
    unread: dict[str, list[str]] = {}
    for one in change.unexamined:
        if is_code(one.path):
            unread.setdefault(one.reason, []).append(one.path)
    for reason, paths in unread.items():
        yield f"The change to {_some(paths)} wasn't examined: {reason}."
    code = [path for path in change.files if is_code(path)]
    if unparsed := [
        p for p in code if not getattr(language_of(p), "grammar", "") and not p.endswith(".sql")
    ]:
        yield f"The definitions in {_some(unparsed)} weren't compared: no parser reads them."
    signatures = (
        one.node
        for one in change.symbols
        if one.change == "signature" and one.node.kind == "function"
    )
    if uncounted := {f"`{one.symbol}`" for one in signatures if not convention_of(one.path)}:
        yield f"Calls of {_some(uncounted, 'name')} weren't checked: arguments aren't counted."
    if broken := [path for path in code if _no_longer_parses(inquiry, path)]:
        yield f"{_some(broken)} no longer parses in full, so what it defines is uncertain."


def _no_longer_parses(inquiry: Inquiry, path: str) -> bool:
    new = inquiry.after.files.with_table(path)
    if new is None or not new.root.node.has_error:
        return False
    old = inquiry.before.files.with_table(inquiry.old_paths.get(path, path))
    return old is None or not old.root.node.has_error


def _about_other_files(inquiry: Inquiry) -> Iterator[str]:
    for reason, by_word in inquiry.unexamined.items():
        paths = set().union(*by_word.values())
        names = _some([f"`{word}`" for word in by_word], "name")
        yield f"Uses of {names} in {_some(paths)} weren't examined: {reason}."
    if inquiry.unlisted:
        count, names = (
            sum(inquiry.unlisted.values()),
            _some([f"`{one}`" for one in inquiry.unlisted], "name"),
        )
        yield (
            f"Not listed: {pluralize(count, 'unlikely use')} of {names}, on values of unknown type."
        )


def _about_pins(inquiry: Inquiry) -> Iterator[str]:
    """Mending such a break at once would break a clone that still installs the old release."""

    def folder_of(path: str) -> str:
        return path.removesuffix(inquiry.sources.snapshot.owner(path)[1])

    errors = (one for one in inquiry.found.values() if one.severity == "error")
    broken = {folder_of(one.path): one.path for one in errors if one.path}
    changed = {folder_of(path): path for path in inquiry.change.files if is_code(path)}
    for user in sorted(one.folder for one in inquiry.sources.snapshot.members if one.is_clone):
        others = {one or "./": home for one, home in changed.items() if one != user}
        path = broken.get(user)
        if used := [one for one, home in others.items() if path and inquiry.may_use(path, [home])]:
            yield (
                f"{user or './'} was checked against the code in {_some(used, 'clone')}. "
                "If it pins a release of that code, it breaks only when it upgrades."
            )


def _some(items: Collection[str], noun: str = "file") -> str:
    first = sorted(items)[:_MAX_NAMED]
    more = (
        f" and {pluralize(len(items) - len(first), f'other {noun}')}"
        if len(items) > len(first)
        else ""
    )
    return ", ".join(first) + more
