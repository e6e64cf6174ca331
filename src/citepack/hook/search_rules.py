"""Checks whether a search over folders would print a line of a file that mustn't be read."""

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from itertools import islice

from citepack.hook import git_files
from citepack.hook.file_rules import read_denial
from citepack.hook.project_rules import HookProject
from citepack.hook.shell.git import GREP_VALUED, subcommand
from citepack.hook.shell.model import UNKNOWN, Invocation
from citepack.hook.shell.options import ParsedArguments
from citepack.hook.shell.patterns import expand_braces, walk
from citepack.hook.shell.programs import GREP, RIPGREP

_MAX_ENTRIES = 2000
_MAX_FILES = 50
_MAX_BYTES = 256 * 1024
_NAMES_ONLY = "-l --files-with-matches --files-without-match -c --count -q --quiet --help --version"


def search_denial(project: HookProject, call: Invocation) -> str | None:
    if call.program == "rg":
        found, advice = _ripgrep(project, call), "-g '!{name}'"
    elif call.program != "git":
        found, advice = _grep(project, call), "--exclude='{name}'"
    elif (inner := subcommand(call)) and inner.program == "grep":
        found, advice = _git_grep(project, inner), "the pathspec ':!*{name}'"
    else:
        return None
    if not (paths := [*found]):
        return None
    names = dict.fromkeys(map(os.path.basename, paths))
    shown = project.split_path(paths[0])[1]
    return (
        f"This search would print lines of {shown}, which isn't to be read. "
        f"Add {' '.join(advice.format(name=name) for name in names)}, or search a narrower folder."
    )


def _grep(project: HookProject, call: Invocation) -> Iterator[str]:
    parsed = ParsedArguments(call.arguments, f"{GREP.valued} {GREP.reads}")
    is_recursive = parsed.has("-r -R --recursive --dereference-recursive")
    if parsed.has(f"{_NAMES_ONLY} -L") or not (is_recursive or parsed.value("-d") == "recurse"):
        return
    is_basic = call.program != "egrep" and not parsed.has("-E --extended-regexp -P --perl-regexp")
    prints = _prints(parsed, is_basic=is_basic, is_fixed=call.program == "fgrep")
    included = parsed.values("--include") or ["*"]
    for path, (*folders, name) in _private_files(project, call, _paths(parsed)):
        is_skipped = _any_match([name], parsed.values("--exclude")) or _any_match(
            folders, parsed.values("--exclude-dir")
        )
        if _any_match([name], included) and not is_skipped and prints(path):
            yield path


def _ripgrep(project: HookProject, call: Invocation) -> Iterator[str]:
    parsed = ParsedArguments(call.arguments, f"{RIPGREP.valued} {RIPGREP.reads}")
    if parsed.has(f"{_NAMES_ONLY} --files --count-matches") or (
        call.is_piped and not _paths(parsed)
    ):
        return
    prints = _prints(parsed, is_basic=False)
    globs = [glob for given in parsed.values("-g --glob --iglob") for glob in expand_braces(given)]
    excluded = [glob[1:].removesuffix("/**") for glob in globs if glob[:1] == "!"]
    included = [glob for glob in globs if glob[:1] != "!"]
    excluded += (f"*.{name}" for name in parsed.values("-T --type-not"))
    types = [f"*.{name.replace('yaml', 'y*ml')}" for name in parsed.values("-t --type")]
    unrestricted = len(parsed.values("-u --unrestricted"))
    for path, parts in _private_files(project, call, _paths(parsed)):
        spellings = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
        is_wanted = _any_match([parts[-1], spellings[-1]], included + types or ["*"])
        if not is_wanted or _any_match(parts + spellings, excluded):
            continue
        # A file that a glob names is searched even if it is hidden or ignored. Its folders aren't.
        judged = parts[:-1] if included else parts
        is_hidden = any(part[0] == "." for part in judged)
        if (is_hidden and unrestricted < 2 and not parsed.has("-. --hidden")) or not prints(path):
            continue
        root, relative = project.split_path(os.path.dirname(path) if included else path)
        obeys_rules = judged and not unrestricted and not parsed.has("--no-ignore --no-ignore-vcs")
        if not (root and obeys_rules and relative in git_files.ignored(root, [relative])):
            yield path


def _git_grep(project: HookProject, call: Invocation) -> Iterator[str]:
    parsed = ParsedArguments(call.arguments, GREP_VALUED)
    if parsed.has(f"{_NAMES_ONLY} -L --name-only"):
        return
    prints = _prints(parsed, is_basic=not parsed.has("-E --extended-regexp -P --perl-regexp"))
    pathspecs = [  # the other operands are revisions
        word
        for word in _paths(parsed)
        if UNKNOWN not in word and (re.search(r"^:|\*", word) or os.path.exists(call.resolve(word)))
    ]
    options = ["--cached", "--others"] if parsed.has("--untracked --no-index") else ["--cached"]
    if parsed.has("--untracked --exclude-standard") and not parsed.has("--no-exclude-standard"):
        options.append("--exclude-standard")
    printed = {"/".join(parts): p for p, parts in _private_files(project, call, []) if prints(p)}
    if printed:
        listed = git_files.listed(call.folder, options, pathspecs or ["."])
        yield from (printed[name] for name in listed if name in printed)


def _paths(parsed: ParsedArguments) -> list[str]:
    return parsed.operands[0 if parsed.has("-e --regexp -f --file") else 1 :]


def _any_match(names: list[str], globs: list[str]) -> bool:
    bare = [glob.removeprefix("**/").removeprefix("./").strip("/") for glob in globs]
    return any(fnmatchcase(name, glob) for name in names for glob in bare)


def _private_files(
    project: HookProject, call: Invocation, paths: list[str]
) -> Iterator[tuple[str, list[str]]]:
    """The private files nearest the top of the searched folders, with their paths' parts."""
    tops = [top for top in map(call.resolve, paths or ["."]) if os.path.isdir(top)]
    found = (
        (os.path.join(top, inner), inner.split("/"))
        for top in map(os.path.realpath, tops)
        for above in [project.split_path(top)[1] + "/"]
        for name, entry in islice(walk(top), _MAX_ENTRIES // len(tops))
        for inner in [f"{name}/config" if entry.name == ".git" else name]
        if project.is_private_name((above + inner).removeprefix("./"))
    )
    files = (file for file in found if os.path.isfile(file[0]) and not os.path.islink(file[0]))
    return (file for file in islice(files, _MAX_FILES) if read_denial(project, file[0]))


def _prints(
    parsed: ParsedArguments, *, is_basic: bool, is_fixed: bool = False
) -> Callable[[str], bool]:
    """Tells whether a file has a line that the search selects. When in doubt, any line is."""
    patterns = "\n".join(parsed.values("-e --regexp") or parsed.operands[:1]).split("\n")
    if is_fixed or parsed.has("-F --fixed-strings"):
        patterns = [*map(re.escape, patterns)]
    elif is_basic:  # there, these characters are special only after a backslash
        patterns = [re.sub(r"\\.|[(){}|+?]", _toggle_escape, pattern) for pattern in patterns]
    source = re.sub(r"\\[<>]", r"\\b", "|".join(patterns))
    if parsed.has("-w --word-regexp"):
        source = rf"(?<!\w)(?:{source})(?!\w)"
    # Python has no POSIX classes, and a repeated group can take it for ever.
    is_unclear = UNKNOWN in source or re.search(r"\[:\w+:\]|(?<!\\)\)[*+{]", source)
    if is_unclear or parsed.has("-f --file -v --invert-match --passthru"):
        source = "."
    flags = re.MULTILINE | (re.IGNORECASE if parsed.has("-i --ignore-case -S --smart-case") else 0)

    def prints(path: str) -> bool:
        try:
            with open(path, encoding="utf-8", errors="replace") as file:
                text = file.read(_MAX_BYTES)
            is_shown = "\0" not in text or parsed.has("-a --text")
            return is_shown and re.search(source, text, flags) is not None
        except OSError:  # nor can the search open it
            return False
        except (re.error, OverflowError):
            return True

    return prints


def _toggle_escape(match: re.Match[str]) -> str:
    if len(match[0]) == 1:
        return "\\" + match[0]
    return match[0][1] if match[0][1] in "(){}|+?" else match[0]
