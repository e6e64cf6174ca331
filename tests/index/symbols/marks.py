"""Projects whose lines say what `references` should make of them.

A line that holds the name ends in a mark such as `@@ call`, with one word for each occurrence: a
reference's kind, with `?` if it is guessed; `def` for the definition; or `no` if it is ruled out.
"""

import re
from textwrap import dedent

from citepack.index.graph.name_lookup import find_nodes
from citepack.operations.evidence.graph import open_graph

_MARK = re.compile(r" +@@ (.*)$")


def references(repo, name, **options):
    with open_graph(repo.project()) as graph:
        return graph.symbols.references(find_nodes(graph, name, str), **options)


def listed(found):
    """The references as `PATH:LINE` and their marks."""
    lines = {}
    for one in found.references:
        is_guess = one.confidence == "guessed" and one.kind != "mention"
        lines.setdefault(f"{one.path}:{one.line}", []).append(one.kind + "?" * is_guess)
    return lines


def check(repo, name, files):
    """Write the files, and require exactly the marked answer."""
    wanted, ruled_out = {}, 0
    for path, text in files.items():
        lines = dedent(text).lstrip("\n").split("\n")
        repo.write({path: "\n".join(_MARK.sub("", line) for line in lines)})
        for number, line in enumerate(lines, 1):
            marks = found[1].split() if (found := _MARK.search(line)) else []
            ruled_out += marks.count("no")
            if uses := [mark for mark in marks if mark not in ("no", "def")]:
                wanted[f"{path}:{number}"] = uses
    found = references(repo, name)
    assert listed(found) == wanted, listed(found)
    assert (found.ruled_out, found.unexamined) == (ruled_out, []), found.ruled_out
