"""Adds and removes citepack's marked section in an instructions file such as AGENTS.md."""

import re

GUIDE = """\
## citepack

- Start each task with citepack's `pack` tool (or `citepack pack "TASK"`). It finds the files
  that matter, and says which of them your role may write.
- Before you rename a definition or change its signature, `refs NAME` lists every use of it.
  `outline` lists what a file or a folder defines.
- For a file that you may only propose to, send the edit to `propose`: it becomes a handoff to the
  file's owner. Never write such a file from the shell.
- Before you finish, `impact` names the tests to run, and `guard` checks your changes.
- `remember` what you learned that the code doesn't make plain, citing the lines.
- Approving, accepting and choosing the role are for a person."""

_BEGIN, _END = "<!-- citepack:begin -->", "<!-- citepack:end -->"


def add_section(text: str, body: str) -> str:
    block = f"{_BEGIN}\n{body}\n{_END}"
    if span := _section(text):
        return text[: span[0]] + block.replace("\n", _newline(text)) + text[span[1] :]
    return with_block(text, block)


def add_import(text: str, line: str) -> str:
    imported = re.search(r"(?<![^\s])@(?:\./)?AGENTS\.md\b", text)
    return text if imported else add_section(text, line)


def remove_section(text: str) -> str:
    span = _section(text)
    return without_block(text, *span) if span else text


def with_block(text: str, block: str) -> str:
    """Append after a blank line. A file without a final newline stays without one."""
    newline = _newline(text)
    block = block.replace("\n", newline)
    if text and not text.endswith(newline):
        return text + newline * 2 + block
    return (text + newline if text else "") + block + newline


def without_block(text: str, start: int, end: int) -> str:
    """The inverse of `with_block`, wherever the block now stands."""
    before, after = text[:start], text[end:]
    newline = _newline(text)
    if before.endswith(newline * 2):
        before = before.removesuffix(newline if after else newline * 2)
    return before + after.removeprefix(newline)


def _section(text: str) -> tuple[int, int] | None:
    begins, ends = ([*re.finditer(rf"(?<![^\r\n]){mark}", text)] for mark in (_BEGIN, _END))
    if not begins and not ends:
        return None
    if len(begins) != 1 or len(ends) != 1 or begins[0].start() > ends[0].start():
        raise ValueError("its citepack:begin and citepack:end marks don't make one pair")
    return begins[0].start(), ends[0].end()


def _newline(text: str) -> str:
    first = re.search(r"\r\n?|\n", text)
    return first[0] if first else "\n"
