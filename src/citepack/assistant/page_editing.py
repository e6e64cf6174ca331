"""Applies a model's edits to a wiki page, refusing those that lose links or most of its text."""

import io
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from citepack.assistant.replies import Judged, PageEdit, fault
from citepack.core.errors import Diagnostic
from citepack.core.identity import now
from citepack.core.version import __version__
from citepack.core.yaml_nodes import YamlError
from citepack.knowledge.front_matter import BLOCK, read_front_matter

_LINK = r"\[\[([^\[\]|\n]+)[^\[\]\n]*\]\]|\]\(<?([^\s)>]+)|(https?://[^\s<>)\]]*[\w/])"
_LEAST_SHARE_KEPT = 0.5
_SHORT_PAGE_CHARS = 400


def front_matter_of(page: str) -> str:
    match = BLOCK.match(page)
    return match[0] if match else ""


def with_new_names(page: str, renamed: Mapping[str, str]) -> str:
    """Replace renamed paths throughout a page: in its front matter, its text and its links."""
    if not renamed:
        return page
    paths = (
        re.escape(old) + ("" if old.endswith("/") else r"(?![\w/-]|\.\w)")
        for old in sorted(renamed, key=len, reverse=True)
    )
    pattern = rf"(?<![\w.-])(?<![\w-]/)(?:{'|'.join(paths)})"
    return re.sub(pattern, lambda old: renamed[old[0]], page, flags=re.ASCII)


def edit_page(page: str, edits: Sequence[PageEdit], gone: Sequence[str]) -> Judged[str]:
    """Apply the edits and update `generated`. Only links to files in `gone` may be dropped."""
    text, faults = page, []
    for edit in edits:
        count = text.count(edit.old) if edit.old else 0
        if count == 1:
            text = text.replace(edit.old, edit.new)
        else:
            message = f"`old` must occur once in the page, not {count} times: {edit.old[:200]!r}"
            faults.append(fault("no_unique_match", message))
    if faults:
        return Judged(None, faults)
    faults = _lost_content(page, text, gone)
    return Judged(None, faults) if faults else Judged(stamped(text))


def _lost_content(before: str, after: str, gone: Sequence[str]) -> list[Diagnostic]:
    lost = sorted(_links(before) - _links(after))
    faults = [
        fault("lost_link", f"Keep the link to {link}.")
        for link in lost
        if not link.partition("#")[0].endswith(tuple(gone))
    ]
    if after.count("[...]") > before.count("[...]"):
        faults.append(fault("placeholder", "`[...]` isn't part of the page. Don't write it."))
    if len(before) > _SHORT_PAGE_CHARS and len(after) < len(before) * _LEAST_SHARE_KEPT:
        faults.append(fault("lost_text", "That drops most of the page. Keep what is still true."))
    return faults


def _links(text: str) -> set[str]:
    return {"".join(groups) for groups in re.findall(_LINK, text)}


def stamped(page: str) -> str:
    """Update the page's `generated` field, leaving all other lines as they were typed."""
    try:
        front = read_front_matter(page)
    except YamlError:
        front = None
    if front is None:
        return page  # the lint will say so
    lines = page.split("\n")
    closing = front_matter_of(page).rstrip("\n").count("\n")
    starts = {line - 1: key for key, line in front.key_lines.items()}
    old = [
        number
        for start, end in pairwise([*sorted(starts), closing])
        if starts[start] in ("generated", "timestamp")
        for number in range(start, min(end, closing))
        if lines[number][:1] not in ("", "#")
    ]
    place = old[0] if old else closing
    rest = (line for number, line in enumerate(lines[place:], place) if number not in old)
    return "\n".join([*lines[:place], _new_stamp("\n".join(lines[n] for n in old)), *rest])


def _new_stamp(old: str) -> str:
    """Write a new `generated` field, keeping the old one's style and its other keys."""
    yaml, written = YAML(), io.StringIO()
    try:
        values = yaml.load(old)
    except (YAMLError, ValueError):  # the second for a date such as 2026-13-45
        values = None
    generated = values.get("generated") if isinstance(values, dict) else None
    generated = generated if isinstance(generated, dict) else {}
    generated.update({"by": f"citepack/{__version__}", "at": now()})
    yaml.dump({"generated": generated}, written)
    return written.getvalue().rstrip("\n")
