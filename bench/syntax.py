"""Replay real commits through a proposal's syntax check, whole and with seeded damage.

python -m bench.syntax [--commits 200] [--verbose] LANGUAGE=REPOSITORY ...

Takes the newest commits that add or change a file in the language. Every such file goes through
`check_syntax` as a proposal's would; no proposal is stored. One file of each commit is then cut
at a random character, and has one bracket of its code deleted, doubled or swapped.
Damage can leave a valid file, as a cut in a comment does, so it is counted in two ways.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from subprocess import PIPE, Popen, check_output

from citepack.changes.file_diff import FileDiff
from citepack.changes.records import FileChange
from citepack.changes.syntax import _parser, check_syntax
from citepack.changes.text_file import text_of
from citepack.core.errors import Diagnostic
from citepack.core.limits import MAX_FILE_BYTES
from citepack.index.languages.parsing import ParseLimitError, grammar_of
from citepack.index.languages.registry import language_of
from citepack.index.languages.syntax import ParsedSource
from citepack.operations.changes.proposal_checks import _Parsers

ENDINGS = {
    "python": "py pyi",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "c": "c h",
    "cpp": "cc cpp cxx hpp h",
    "csharp": "cs",
    "ruby": "rb",
    "php": "php",
    "vue": "vue",
    "svelte": "svelte",
    "json": "json",
    "yaml": "yaml yml",
    "toml": "toml",
}
BRACKETS = b"()[]{}"
Change = tuple[str, bytes | None, bytes]


class CachedParsers(_Parsers):
    """The product's parsers. A file's old text comes up again for each kind of damage."""

    syntax_faults = staticmethod(lru_cache(maxsize=256)(_Parsers().syntax_faults))


def commits(repository: str, language: str, count: int) -> Iterator[tuple[str, list[Change]]]:
    git = ["git", "-C", repository]
    patterns = [f"*.{ending}" for ending in ENDINGS[language].split()]
    options = ["--no-merges", "--no-renames", "--diff-filter=AM", "--raw", "--no-abbrev", "-z"]
    log = check_output([*git, "log", f"-{count}", *options, "--format=@%h", "--", *patterns])
    with Popen([*git, "cat-file", "--batch"], stdin=PIPE, stdout=PIPE) as reader:

        def blob(name: bytes) -> bytes | None:
            reader.stdin.write(name + b"\n")
            reader.stdin.flush()
            header = reader.stdout.readline().split()
            return reader.stdout.read(int(header[2]) + 1)[:-1] if header[1] == b"blob" else None

        for entry in log[1:].split(b"\0@"):
            files = re.findall(rb":\d+ 100\d+ (\w+) (\w+) [AM]\0([^\0]+)", entry)
            changes = [(path.decode(), blob(old), blob(new)) for old, new, path in files]
            yield entry[:10].decode(), [change for change in changes if change[2] is not None]


def check(path: str, old: bytes | None, new: bytes) -> Diagnostic | None:
    change = FileChange(path, None if old is None else "old", "new", None, None)
    pair = FileDiff(change, change, {"old": old, "new": new}.__getitem__)
    return next(check_syntax(pair, CachedParsers()), None)


def parser_errors(path: str, data: bytes) -> int:
    """How many errors the file's parser or grammar finds, with no help from the scanner."""
    text = text_of(data) or ""
    if parser := _parser(path):
        return int(parser(data, text) is not None)
    return sum(not fault.is_delimiter for fault in CachedParsers.syntax_faults(path, text) or [])


def code_brackets(path: str, data: bytes, rng: random.Random) -> Iterator[int]:
    """Offsets of brackets in random order, without those that the grammar sees as text."""
    offsets = [found.start() for found in re.finditer(rb"[()\[\]{}]", data)]
    rng.shuffle(offsets)
    language, text = language_of(path), data.decode(errors="replace")
    if not language.is_code:
        text_spans = rb""""(?:\\.|[^"\\])*+"|'[^'\n]*+'|#.*|\$\{\{.*"""
        bare = re.sub(text_spans, lambda found: b" " * len(found[0]), data)
        yield from (offset for offset in offsets if bare[offset] in BRACKETS)
        return
    try:
        root = ParsedSource(grammar_of(language, text), text).root
    except ParseLimitError:
        return
    for offset in offsets:
        if root.descendant_for_byte_range(offset, offset + 1).type == chr(data[offset]):
            yield offset


def damaged(path: str, data: bytes, rng: random.Random) -> Iterator[tuple[str, int, bytes]]:
    cut = rng.randrange(1, len(data))
    yield "cut", cut, data[:cut].decode(errors="ignore").encode()
    at = next(code_brackets(path, data, rng), None)
    if at is not None:
        bracket = data[at : at + 1]
        other = bytes([BRACKETS[(BRACKETS.index(bracket) + 2) % 6]])
        yield "bracket", at, data[:at] + rng.choice([b"", bracket * 2, other]) + data[at + 1 :]


def replay(language: str, repository: str, count: int, verbose: bool) -> Counter[str]:
    total: Counter[str] = Counter()
    for commit, changes in commits(repository, language, count):
        findings = [found for change in changes if (found := check(*change))]
        total.update(commits=1, files=len(changes))
        total.update({found.code for found in findings})
        for found in findings:
            if found.severity == "error" or (verbose and found.code == "syntax_unchecked"):
                print(f"  {found.code} {commit} {found.path}:{found.line} {found.message}")
        rng = random.Random(commit)
        fitting = [change for change in changes if 1 < len(change[2]) <= MAX_FILE_BYTES]
        if not fitting:
            continue
        path, old, new = rng.choice(fitting)
        for kind, at, data in damaged(path, new, rng):
            found = check(path, old, data)
            is_blocked = found is not None and found.severity == "error"
            is_broken = parser_errors(path, data) > parser_errors(path, new)
            total[kind] += 1
            total[f"{kind} blocked"] += is_blocked
            total[f"{kind} broken"] += is_broken
            total[f"{kind} broken blocked"] += is_broken and is_blocked
            if verbose and is_broken and not is_blocked:
                print(f"  {kind} {commit} {path} {data[max(at - 50, 0) : at + 20]!r}")
    return total


def outcomes(total: Counter[str], kind: str) -> str:
    blocked, broken = total[f"{kind} blocked"], total[f"{kind} broken"]
    return (
        f"{total[f'{kind} broken blocked']}/{broken}, "
        f"{blocked}/{total[kind]} = {blocked / max(total[kind], 1):.1%}"
    )


def row(name: str, total: Counter[str]) -> str:
    counts = [total[key] for key in ("commits", "files", "syntax_error", "syntax_doubt")]
    cells = [name, *counts, outcomes(total, "cut"), outcomes(total, "bracket")]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", metavar="LANGUAGE=REPOSITORY")
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--verbose", action="store_true", help="list broken files that pass")
    arguments = parser.parse_args()
    print("Damage blocked: of that which gives a parser more errors, and of all.")
    print("| Language | Commits | Files | Blocked | Warned | Cuts | Brackets |")
    print("|---|---|---|---|---|---|---|")
    everything: Counter[str] = Counter()
    for source in arguments.sources:
        language, _, repository = source.partition("=")
        total = replay(language, repository, arguments.commits, arguments.verbose)
        print(row(language, total), flush=True)
        everything += total
    print(row("all", everything))


if __name__ == "__main__":
    main()
