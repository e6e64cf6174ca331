"""Works out the syntax at each position of a text: code, a string, a comment or settings."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from re import Match
from typing import Literal, NamedTuple

from citepack.repo.redaction.secret import pattern

Syntax = Literal["code", "yaml", "config", "shell", "string", "text"]
"""An unquoted value is a variable in `code`, and a literal in the next four. `text` may be either:
it is prose, a comment, a program's output or a file of unknown type."""

_HASH_COMMENTS = "py pyi pyw python rb ruby rake gemspec pl pm r jl ex exs cr nim nix bzl ps1 psm1"
_TYPES: dict[Syntax, str] = {
    "code": f"{_HASH_COMMENTS} js jsx mjs cjs ts tsx mts cts javascript typescript vue svelte go rs"
    " rust java kt kts kotlin scala groovy gradle cs csharp fs vb swift m mm c h cc cpp cxx hpp hh"
    " php dart lua zig hs ml clj erl sol tf hcl terraform bicep proto graphql prisma sql css scss"
    " less json jsonc json5 jsonl ipynb gemfile rakefile vagrantfile jenkinsfile",
    "yaml": "yml yaml",
    "config": "ini cfg cnf conf properties toml tfvars env service gitconfig http rest caddyfile",
    "shell": "sh bash zsh ksh fish shell bat cmd mk makefile dockerfile containerfile procfile"
    " justfile bashrc zshrc profile bash_profile crontab",
}
_SYNTAX_OF = {name: syntax for syntax, names in _TYPES.items() for name in names.split()}
_TEMPLATE_ENDINGS = r"(?:\.(?:example|sample|template|tmpl|tpl|dist|j2|jinja2?|erb|in|bak|orig))+$"
_TRANSLATIONS = (
    r"(?i)(?:^|/)(?:locales?|i18n|l10n|langs?|languages|translations?|[\w-]+\.lproj)/"
    r"|\.(?:pot?|arb|strings|xliff|xlf|ftl)$|(?:^|/)(?:messages|labels)[\w.-]*\.\w+$"
    r"|(?:^|[/.])(?:ar|cs|da|de|en|es|fi|fr|he|hi|hu|it|ja|ko|nl|pl|pt|ru|sv|th|tr|uk|vi|zh)"
    r"(?:[_-][a-z]{2,4})?\.(?:json|ya?ml|ts|js|toml|properties)$"
)
_FENCE = r"^[ \t]*+```++ ?(\w*+).*\n((?s:.*?))(?:^[ \t]*+```|\Z)"

# Every branch opens with a plain character, which lets the engine skip quickly to the next one.
_CODE_STRINGS = (
    r'"""(?P<long_double>(?:[^"]++|"(?!""))*+)(?:"""|\Z)'
    r"|'''(?P<long_single>(?:[^']++|'(?!''))*+)(?:'''|\Z)"
    r"""|\\.|"(?P<double>(?:[^"\\\n]++|\\.)*+)"|'(?P<single>(?:[^'\\\n]++|\\.)*+)'"""
)
_STRINGS_AND_COMMENTS = {
    "hash": rf"{_CODE_STRINGS}|#(?P<comment>.*)",
    "slash": rf"{_CODE_STRINGS}|`(?P<backtick>[^`]*+)`"
    r"|//(?P<comment>.*)|/\*(?P<block>(?s:.*?))(?:\*/|\Z)",
    # Outside code, a quote that follows a letter is an apostrophe or an inch.
    "other": r"""\\.|"(?<!\w")(?P<double>(?:[^"\\\n]++|\\.)*+)"|'(?<!\w')(?P<single>[^'\n]*+)'"""
    r"|`(?<!``)(?P<span>[^`\n]++)`",
}
_NAME_BYTES = bytes(
    ord(char.lower()) if char.isascii() and (char.isalnum() or char in "_-.") else 32
    for char in map(chr, range(256))
)


class Region(NamedTuple):
    """A stretch of text in one syntax. A value that starts in it ends in it."""

    start: int
    end: int
    syntax: Syntax


class SourceText:
    def __init__(self, text: str, path: str = "") -> None:
        self.text = text
        self.path = path
        self._quoted: list[Match[str]] = []
        # One byte a character, so that offsets agree.
        self.names = text.encode("ascii", "replace").translate(_NAME_BYTES) + b" "
        """The text in lower case, with a space for whatever can't be part of a name."""

    @cached_property
    def file_type(self) -> str:
        name = pattern(_TEMPLATE_ENDINGS).sub("", self.path.rpartition("/")[2].lower())
        first, last = name.lstrip(".").partition(".")[0], name.rpartition(".")[2]
        if last not in _SYNTAX_OF and first in ("dockerfile", "makefile", "env"):
            return first
        if last not in _SYNTAX_OF and (shebang := pattern(r"#!.*[/ ]([a-z]+)").match(self.text)):
            return shebang[1]
        return last

    @cached_property
    def syntax(self) -> Syntax:
        return _SYNTAX_OF.get(self.file_type, "text")

    @cached_property
    def is_translation(self) -> bool:
        return pattern(_TRANSLATIONS).search(self.path) is not None

    @cached_property
    def is_about_parsing(self) -> bool:
        """Here a token is more likely a lexer's than a login's."""
        cues = (b"lexer", b"tokeniz", b"tokenis", b"grammar", b"tokenkind", b"syntaxkind")
        return any(cue in self.names or cue.decode() in self.path.lower() for cue in cues)

    def is_variable(self, word: str) -> bool:
        """Whether `word` is also used in code: assigned to, passed, declared or looped over."""
        return word in self._variables

    @cached_property
    def _variables(self) -> set[str]:
        uses = (
            r"(?:\b(?:for|as|read|local|import|let|const|var|val) |[(,] ?)\$?([A-Za-z_]\w*+)"
            r"|\b([A-Za-z_]\w*+) ?:?="
        )
        return {first or second for first, second in pattern(uses).findall(self.text)}

    def region(self, position: int) -> Region:
        """The string, comment or fenced block at `position`, or else the whole text."""
        if not self._quoted or self._quoted[-1].end() <= position:
            for match in self._remaining_quoted:  # only as far as is needed
                self._quoted.append(match)
                if match.end() > position:
                    break
        index = bisect_right(self._quoted, position, key=Match.end)
        for match in self._quoted[index : index + 1]:
            if (part := match.lastgroup) and match.start(part) <= position < match.end(part):
                return Region(
                    *match.span(part), "string" if part in ("double", "single") else "text"
                )
        index = bisect_right(self._fences, position, key=Match.end)
        for fence in self._fences[index : index + 1]:
            if fence.start(2) <= position:
                return Region(*fence.span(2), _SYNTAX_OF.get(fence[1].lower(), "text"))
        return Region(0, len(self.text), self.syntax)

    def line_before(self, position: int) -> str:
        """What precedes `position` on its line, up to 200 characters."""
        return self.text[max(0, position - 200) : position].rpartition("\n")[2]

    def indented_block(self, position: int) -> tuple[int, int]:
        """The lines after the one at `position` that YAML counts as part of that line's key."""
        before = self.line_before(position)
        depth = min(len(before) - len(before.lstrip(" \t-")), 80)
        deeper = rf"[ \t]{{{depth + 1}}}.*+|[ \t]{{{depth}}}- .*+|[ \t\r]*+$"
        block = pattern(rf".*+((?:\n(?:{deeper}))*+)").match(self.text, position)
        return block.span(1) if block else (position, position)

    @cached_property
    def lower_case_words(self) -> set[str]:
        return set(pattern(r"[a-z]++").findall(self.text))

    @cached_property
    def yaml_anchors(self) -> set[str]:
        return set(pattern(r"&([\w-]++)").findall(self.text))

    @cached_property
    def _remaining_quoted(self) -> Iterator[Match[str]]:
        family = "hash" if self.file_type in _HASH_COMMENTS.split() else "slash"
        scanner = pattern(_STRINGS_AND_COMMENTS[family if self.syntax == "code" else "other"])
        return scanner.finditer(self.text)

    @cached_property
    def _fences(self) -> list[Match[str]]:
        has_fences = self.syntax == "text" and "```" in self.text
        return list(pattern(_FENCE).finditer(self.text)) if has_fences else []
