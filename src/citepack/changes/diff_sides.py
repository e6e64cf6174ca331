"""Both versions of the files in a unified diff, of which the work tree holds one or the other."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from citepack.changes.edits import Create, Delete, Edit, EditError, Hunk, Move, Patch
from citepack.changes.matching import apply_hunks
from citepack.changes.unified_diff import paths_in_header, paths_named_in, read_diff
from citepack.core.errors import InputError
from citepack.core.text import unify_newlines
from citepack.core.types import Omission

_Contents = str | Omission | None
_Tree = dict[str, _Contents]
_WITHOUT_LINES = re.compile(
    r"(?m)^(?:GIT binary patch|Binary files |copy from |(?:index \S+|[a-z ]+ mode) 1[26]0000\r?$)"
)
_NEXT_FILE = r"(?m)^(?=diff --git |--- .*\n\+\+\+ .*\n@@)"
_OPPOSITE = {"+": "-", "-": "+", " ": " "}


class Sides(Struct, frozen=True):
    old: _Tree
    new: _Tree
    moves: dict[str, str]


def sides_of(patch: str, on_disk: Callable[[str], _Contents]) -> Sides:
    """Apply a diff in memory or, for the files that have it already, take it back."""
    sides, readable = Sides({}, {}, {}), []
    for section in re.split(r"(?m)^(?=diff --git )", patch):
        if section.startswith("diff --git ") and _WITHOUT_LINES.search(section):
            old, new = paths_in_header(section)
            for side, path in ((sides.old, old), (sides.new, new)):
                side |= dict.fromkeys(filter(None, (old, new)))
                side |= {path: Omission(path, "the diff doesn't give its text")} if path else {}
        else:
            readable.append(section)
    text = "".join(readable)
    has_more = "diff --git " in text if sides.old else bool(text.strip())
    for edits in _by_file(_read(text) if has_more else []):
        disk = {path: on_disk(path) for edit in edits for path in _paths(edit)}
        before, after = _either_way(edits, disk)
        sides.old.update(before)
        sides.new.update(after)
        moved = [edit for edit in edits if isinstance(edit, Move)]
        if moved and before[moved[0].path] is not None and after[moved[0].path] is None:
            sides.moves[moved[0].path] = moved[-1].to
    return sides


def without_withheld_lines(patch: str, is_withheld: Callable[[str], object]) -> str:
    """Leave only the header of each file that may not be read. The diff needn't be well formed."""
    kept = []
    for section in re.split(_NEXT_FILE, patch):
        header = section.partition("\n@@")[0].partition("\nGIT binary patch")[0]
        kept.append(f"{header}\n" if any(map(is_withheld, paths_named_in(header))) else section)
    return "".join(kept)


def _read(text: str) -> list[Edit]:
    try:
        edits = read_diff(text).edits
    except InputError as error:
        if error.code != "bad_proposal":
            raise
        hint = "As in `git diff | citepack check --diff -`."
        raise InputError("bad_diff", "The input is not a unified diff.", hint=hint) from error
    for path in (path for edit in edits for path in _paths(edit)):
        if {"", ".", ".."}.intersection(path.split("/")):
            raise InputError("bad_diff", f"The diff names {path}, which is no path in the project.")
    return edits


def _paths(edit: Edit) -> tuple[str, ...]:
    return (edit.path, edit.to) if isinstance(edit, Move) else (edit.path,)


def _by_file(edits: list[Edit]) -> list[list[Edit]]:
    """Group the edits of each file, under all its names. A series of commits may have several."""
    groups: dict[str, list[int]] = {}
    for number, edit in enumerate(edits):
        joined = sorted({number, *(n for path in _paths(edit) for n in groups.get(path, ()))})
        groups |= {path: joined for n in joined for path in _paths(edits[n])}
    return [[edits[n] for n in group] for group in dict.fromkeys(map(tuple, groups.values()))]


def _either_way(edits: Sequence[Edit], disk: _Tree) -> tuple[_Tree, _Tree]:
    """Hunks that only add may fit a file that has them, so the longer reading is tried first."""
    hunks = (hunk for edit in edits if isinstance(edit, Patch) for hunk in edit.hunks)
    growth = sum((sign == "+") - (sign == "-") for hunk in hunks for sign, _ in hunk.lines)
    for is_applied in (growth > 0, growth <= 0):
        other = dict(disk)
        try:
            for edit in reversed(edits) if is_applied else edits:
                (_take_back if is_applied else _make)(edit, other)
        except EditError:
            continue
        return (other, disk) if is_applied else (disk, other)
    raise InputError(
        "bad_diff",
        f"{edits[0].path} is neither as the diff finds it nor as the diff leaves it.",
        hint="For commits that aren't checked out, give their range, as in `--diff A..B`.",
    )


def _make(edit: Edit, tree: _Tree) -> None:
    match edit:
        case Create():
            _replace(tree, edit.path, is_there=False, contents=unify_newlines(edit.content))
        case Delete() | Patch(then_delete=True):
            _replace(tree, edit.path, is_there=True, contents=None)
        case Move():
            _move(tree, edit.path, edit.to)
        case Patch():
            _patch(tree, edit.path, edit.hunks)


def _take_back(edit: Edit, tree: _Tree) -> None:
    match edit:
        case Create():
            _replace(tree, edit.path, is_there=True, contents=None)
        case Delete() | Patch(then_delete=True):
            hunks = edit.hunks if isinstance(edit, Patch) else []
            text = "".join(f"{line}\n" for hunk in hunks for _, line in hunk.lines)
            _replace(tree, edit.path, is_there=False, contents=unify_newlines(text))
        case Move():
            _move(tree, edit.to, edit.path)
        case Patch():
            _patch(tree, edit.path, list(_reversed(edit.hunks)))


def _replace(tree: _Tree, path: str, *, is_there: bool, contents: _Contents) -> None:
    if (tree[path] is not None) != is_there:
        raise EditError("not_found", path)
    tree[path] = contents


def _move(tree: _Tree, path: str, to: str) -> None:
    contents = tree[path]
    _replace(tree, path, is_there=True, contents=None)
    moved = Omission(to, contents.reason) if isinstance(contents, Omission) else contents
    _replace(tree, to, is_there=False, contents=moved)


def _patch(tree: _Tree, path: str, hunks: Sequence[Hunk]) -> None:
    text = tree[path]
    patched = apply_hunks(path, text, hunks) if isinstance(text, str) else text
    _replace(tree, path, is_there=True, contents=patched)


def _reversed(hunks: Sequence[Hunk]) -> Iterator[Hunk]:
    growth = 0
    for hunk in hunks:
        start = None if hunk.start is None else hunk.start + growth
        yield Hunk(start, [(_OPPOSITE[sign], line) for sign, line in hunk.lines], None)
        growth += sum((sign == "+") - (sign == "-") for sign, _ in hunk.lines)
