"""Citations, such as `app.py:3-9,20-31 @070984b0`: lines of a file, and the start of its hash."""

import re
from collections.abc import Iterable, Sequence

from citepack.context.evidence import Evidence
from citepack.core.limits import SHORT_HASH_DIGITS
from citepack.core.markdown import code

_HASH = rf"@([0-9a-fA-F]{{{SHORT_HASH_DIGITS},64}})"
_RANGES = r"(?s)(.+):(\d+(?:-\d+)?(?:,\d+(?:-\d+)?)+)"


def citation_of(excerpts: Sequence[Evidence]) -> str:
    """Cite some excerpts of one file, in Markdown."""
    ranges = ",".join(line_range(one.start_line, one.end_line) for one in excerpts)
    return f"{code(f'{excerpts[0].path}:{ranges}')} @{excerpts[0].sha256[:SHORT_HASH_DIGITS]}"


def line_range(first: int, last: int) -> str:
    return f"{first}-{last}" if first < last else str(first)


def split_hash(target: str) -> tuple[str, str]:
    """Split a target into what it names and its hash. Either may be empty."""
    match = re.fullmatch(f"(?s)(.*){_HASH}", target)
    return (match[1].strip(" `"), match[2].lower()) if match else (target, "")


def single_ranges(targets: Iterable[str]) -> list[str]:
    """Rewrite each target that has several ranges as one target for each. Repeats are dropped."""
    singles = []
    for target in targets:
        place, digits = split_hash(target.strip())
        if match := re.fullmatch(_RANGES, place):
            ending = f"@{digits}" if digits else ""
            singles += [f"{match[1]}:{lines}{ending}" for lines in match[2].split(",")]
        else:
            singles.append(target)
    return list(dict.fromkeys(singles))
