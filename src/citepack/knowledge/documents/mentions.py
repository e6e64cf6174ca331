"""Finds the paths, links, symbols and scripts that a document names. It looks at no other file."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal
from urllib.parse import unquote

from msgspec import Struct

from citepack.index.languages.documents import markdown, rst

MentionKind = Literal["path", "link", "url", "symbol", "make", "just", "script"]
Tone = Literal["claim", "example", "past"]

_LONGEST_PARAGRAPH = 40
_MAY_NAME = re.compile(r"[`/\]=]|::|\b(?:make|just|npm|pnpm|yarn|bun) ")
_SPAN = re.compile(r"(?::(?P<role>[\w:]{1,20}):)?(?<!`)(`{1,2})(?P<code>[^`]{1,300})\2(?![`_])")
_LINK = re.compile(
    r"\]\(<?((?:[^\s()<>]|\([^\s()]*+\))++)|^ {0,3}\[(?!\^)[^\[\]\n]++\]:[ \t]*+(\S++)$"
    r"|\b(?:href|src)=[\"']([^\"'\n]++)|<([^<>\s`]++)(?<!_)>`_"
    r"|^[ \t]*+\.\. (?:(?:literal)?include|image|figure):: ++([^\s<]++)",
    re.M,
)
GITHUB_URL = re.compile(
    r"https://github\.com/([\w.-]+/[\w.-]+)/(?:blob|tree)/(?:main|master|HEAD)/([\w./@+-]*\w)"
)
_PATH = re.compile(r"(?:\.{1,2}/)*+(?:[\w.@+-]++/)*+[\w.@+-]*+")
_FILE_NAME = re.compile(
    r".\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|kts?|rb|php|cs|swift|[ch]|cc|[ch]pp|exs?|lua|sh|sql|vue"
    r"|mdx?|rst|txt|json|ya?ml|toml|ini|cfg|xml|html|css|proto)$"
)
_SYMBOL = re.compile(r"[@~.]?((?:[A-Za-z_]\w*+(?:\.|::|#|->))*+[A-Za-z_]\w*+)(\(.*\))?")
_COMMAND = re.compile(
    r"(?:^|&&|;)[ \t]*+(?:[$>%] ++)?(?:\w++=\S*+ ++)*+(?:(?P<tool>make|just)(?: ++-j ?\d*+)?"
    r"|(?P<runner>npm|pnpm|yarn|bun)(?P<run> ++run(?:-script)?)?)"
    r" ++(?P<name>\w[\w:.-]*+)(?=$|[\s;])(?![^#\n]{0,200}(?: -[Cfw]\b| --(?:prefix|workspace)))"
)
# A comment, a list or a sentence in a block of code, or a command that makes or removes files.
_NAMES_NO_INPUT = re.compile(r"#|//|\d+\. |[-*] |[A-Z][a-z]+:? |(?:mkdir|touch|mv|rm|tee) ")
_OUTPUT = re.compile(r"(?:>| -o| --out[\w-]*)[ =]*\S+")
_SHELL = frozenset("sh bash shell zsh console shell-session sh-session terminal".split())
_CODE_DIRECTIVE = re.compile(r"\s*\.\. (?:code|code-block|sourcecode|(console))::\s*(\S*)")
_PAST_DIRECTIVE = re.compile(r"\s*\.\. (?:versionchanged|versionremoved|deprecated)::")
_OTHER_ROLES = frozenset("ref doc term option envvar mimetype program kbd math pypi".split())
_ITEM = re.compile(r"\s*(?:[-*+|]|\d+[.)]|#+) ")
_PAST = re.compile(
    r"(?i)\b(?:removed|renamed|deleted|dropped|deprecated|replace[ds]|superseded|no longer|formerly"
    r"|previous(?:ly)?|used to be|legacy|obsolete|older|the old|moved|appeared|was|were"
    r"|historical|prior to|is gone|there is no|(?:does not|doesn't|don't) exist"
    r"|(?:before|until|since) (?:v|version )?\d|included|third.party|provided by)\b"
    r"|^\W*(?:added|introduced|implemented|fixed|changed|created|updated|refactored)\b"
)
_PAST_HEADING = re.compile(
    r"(?i)\b(?:change ?log|history|release notes|what's new|migrati(?:ng|on) (?:from|to|guide)"
    r"|upgrad(?:e|ing)|breaking|deprecat\w+|removed|roadmap|todo|future|planned|proposed|legacy"
    r"|recent (?:changes|updates|fixes|work))\b|^\W*(?:v|version )?\d+\.\d+\.\d"
)
_EXAMPLE = re.compile(
    r"(?i)\b(?:examples?|e\.g|for instance|such as|like|suppose|imagine|say|your|creat\w+|add|new"
    r"|generat\w+|writ(?:es|ten)|outputs?|produce[sd]|saved?"
    r"|optional|named|called|if|any|would|exists?|will be|planned|proposed"
    r"|(?:that|their|other|another) (?:repo|repository|project))\b|\[ \]"
)


class Mention(Struct, frozen=True, array_like=True, gc=False):
    kind: MentionKind
    name: str
    """As written, less a link's fragment, a path's line and a call's arguments.

    A `url` is `OWNER/REPOSITORY:PATH`. A symbol's parts are joined by dots.
    """
    line: int
    tone: Tone
    """Whether the words around it say that it is there, offer an example, or tell of the past."""


class _Block(Struct):
    """A paragraph, a list's item, a table's row or a line of a shell's commands."""

    line: int
    lines: list[str]
    is_shell: bool
    is_past: bool


def find_mentions(path: str, text: str, first: int = 1, last: int | None = None) -> list[Mention]:
    """The mentions on these lines. Of a block of code, only a shell's commands count."""
    lines = text.split("\n")
    last = last or len(lines)
    if not _MAY_NAME.search("\n".join(lines[first - 1 : last])):
        return []
    if lines[last + _LONGEST_PARAGRAPH :]:  # what comes later can't change these lines' meaning
        lines = lines[: last + _LONGEST_PARAGRAPH]
        text = "\n".join(lines)
    found: list[Mention] = []
    for block in _blocks(path, text, lines):
        if block.line <= last and first < block.line + len(block.lines):
            found += _in_block(block)
    return [mention for mention in dict.fromkeys(found) if first <= mention.line <= last]


def line_contexts(path: str, text: str, lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line's kind, such as `prose` or `shell`, and whether its section tells of the past."""
    if path.endswith((".rst", ".txt")):
        kinds, headings = list(_rst_kinds(lines)), rst.headings(text, lines)
    else:
        kinds = list(_markdown_kinds(text, lines))
        prose = [line if kind == "prose" else None for line, kind in zip(lines, kinds, strict=True)]
        headings = markdown.headings(prose)
    starts = {heading.line: heading for heading in headings}
    past_level = 0
    for number, kind in enumerate(kinds, 1):
        if (heading := starts.get(number)) and (not past_level or heading.level <= past_level):
            past_level = heading.level if _PAST_HEADING.search(heading.title) else 0
        yield kind, kind == "past" or past_level > 0


def _blocks(path: str, text: str, lines: list[str]) -> Iterator[_Block]:
    block = None
    for number, (kind, is_past) in enumerate(line_contexts(path, text, lines), 1):
        line = lines[number - 1]
        is_read = kind != "other" and line.strip()
        if block and (not is_read or kind == "shell" or block.is_shell or _ITEM.match(line)):
            yield block
            block = None
        if is_read:
            block = block or _Block(number, [], kind == "shell", is_past)
            block.lines.append(line)
    if block:
        yield block


def _markdown_kinds(text: str, lines: list[str]) -> Iterator[str]:
    language, has_prompts = None, False
    for line, kind in zip(lines, markdown.line_kinds(text, lines), strict=True):
        if kind != "fence":
            yield "prose" if kind == "prose" else "other"
        elif (bare := line.strip(" \t>")).startswith(("```", "~~~")):
            language = bare.strip("`~ ").partition(" ")[0] if language is None else None
            has_prompts = False
            yield "other"
        else:
            has_prompts |= bare.startswith("$ ")
            is_output = has_prompts and not bare.startswith("$ ")
            yield "shell" if (not language or language in _SHELL) and not is_output else "other"


def _rst_kinds(lines: list[str]) -> Iterator[str]:
    inside, margin = "prose", 0
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if inside != "prose" and (indent > margin or indent == len(line)):
            yield "shell" if inside == "other" and line.startswith("$ ", indent) else inside
            continue
        inside, margin = "prose", indent
        if line.startswith("..", indent):
            if code := _CODE_DIRECTIVE.match(line):
                inside = "shell" if code[1] or code[2] in _SHELL else "other"
            elif _PAST_DIRECTIVE.match(line):
                inside = "past"
        elif line.endswith("::"):
            inside = "other"
        yield "prose"


def _in_block(block: _Block) -> Iterator[Mention]:
    text = "\n".join(block.lines)
    if block.is_shell:
        for kind, name in _in_command(text.partition(" #")[0].strip()):
            tone: Tone = "example" if kind == "path" else "claim"  # it may be the command's output
            yield Mention(kind, name, block.line, "past" if block.is_past else tone)
        return
    ends = list(accumulate(len(line) + 1 for line in block.lines))
    named = [(match, *one) for match in _SPAN.finditer(text) for one in _in_span(match)]
    words = _SPAN.sub(lambda match: " " * len(match[0]), text)
    if named:
        is_past = block.is_past or _PAST.search(words)
        tone = "past" if is_past else "example" if _EXAMPLE.search(words) else "claim"
        for span, kind, name in named:
            is_argument = tone == "claim" and kind == "path" and " " in span["code"]
            line = block.line + bisect(ends, span.start())
            yield Mention(kind, name, line, "example" if is_argument else tone)
    # A link is meant to be followed, whatever the sentence says.
    for start, kind, name in _links(words):
        line = block.line + bisect(ends, start)
        yield Mention(kind, name, line, "past" if block.is_past else "claim")


def _links(words: str) -> Iterator[tuple[int, MentionKind, str]]:
    for match in GITHUB_URL.finditer(words):
        yield match.start(), "url", f"{match[1]}:{match[2]}"
    for match in _LINK.finditer(words):
        target = unquote(re.split("[#?]", match[match.lastindex or 0])[0])
        if target and target.isprintable() and not re.search(r"[:{}$*<>|\\\"']|^//|^www\.", target):
            yield match.start(), "link", target


def _in_span(match: re.Match[str]) -> Iterator[tuple[MentionKind, str]]:
    code = " ".join(match["code"].split())
    if match["role"]:
        if match["role"] in _OTHER_ROLES:
            return
        code = code.rpartition("<")[2].removesuffix(">")
    path, _, member = re.sub(r"(?::|#L)\d[\dL:-]*$", "", code).partition("::")
    if _is_path(path):
        if not match.string.startswith("](", match.end()):  # a link is judged by its target
            yield "path", path
        if member.isidentifier():
            yield "symbol", member
    elif symbol := _SYMBOL.fullmatch(code):
        name = re.sub("::|#|->", ".", symbol[1])
        if symbol[2] or has_several_words(name):
            yield "symbol", name  # a plain word in backticks could be anything
    elif " " in code:
        yield from _in_command(code)


def has_several_words(name: str) -> bool:
    return re.search(r"[^\W_][._]+[^\W_]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}", name) is not None


def _in_command(command: str) -> Iterator[tuple[MentionKind, str]]:
    for match in _COMMAND.finditer(command):
        if match["tool"]:
            yield ("make" if match["tool"] == "make" else "just"), match["name"]
        elif match["run"] or (match["runner"] != "npm" and ":" in match["name"]):
            yield "script", match["name"]
    if not _NAMES_NO_INPUT.match(command):
        words = _OUTPUT.sub("", command).split()
        yield from (("path", word) for word in words if "/" in word and _is_path(word))


def _is_path(word: str) -> bool:
    is_shaped = _PATH.fullmatch(word) and word.strip("./") and "..." not in word
    return bool(is_shaped and ("/" in word or _FILE_NAME.search(word)))
