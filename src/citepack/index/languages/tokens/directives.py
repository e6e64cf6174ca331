"""Tells comments for people from directives, which a compiler or another tool obeys."""

import re

_MARKER = r"(?://[/!]?+|/\*[*!]?+|\#++|^[ \t]*\*)[ \t]*"
_DIRECTIVE = re.compile(
    _MARKER
    + r"""(?:
        (?!(?:todo|fixme|note|see|https?):)[a-z][\w.-]*[:=]  # type:, go:build, shellcheck=
      | @(?!(?:param|returns?|throws|exception|see|author|since|example)\b(?!\s*\{))\w
      | [+$][a-zA-Z] | \#?__[A-Z] | :[a-z:] | <(?:reference|amd-|auto-gen) | -\*- | ///\ \w
      | (?i:no(?:qa|sec|lint|sonar|inspection|semgrep)|falls?[ -]?thr|checkstyle|spdx-)
      | (?:es|ts|js|ox|style|kt|deno-)(?:lint|hint) | (?:prettier|biome|clang|dprint|deno)-
      | (?:pragma|istanbul|c8|v8|globals?|exported|ReSharper|IWYU|renovate)\b
      | webpack[A-Z] | LCOV_ | Deprecated: | Code\ generated | (?:Unordered\ o|O)utput:
    )
    | ^//(?:export|extern|line|sys)\b | ^\#! | \bcoding[:=] | \\u000[aAdD]""",
    re.X | re.M,
)
# Go's expected output and Python's script metadata go on in the comments below.
_CONTINUED = re.compile(r"//\s*(?:Unordered o|O)utput:|# /// \w")
_FIXED_LINE = re.compile(r"#!|.*\bcoding[:=]")


def is_directive(comment: str) -> bool:
    return _DIRECTIVE.search(comment) is not None


def continues_below(comment: str) -> bool:
    return _CONTINUED.match(comment) is not None


def depends_on_its_line(comment: str) -> bool:
    """Whether it works only at the top of a file, as a shebang does."""
    return _FIXED_LINE.match(comment) is not None
