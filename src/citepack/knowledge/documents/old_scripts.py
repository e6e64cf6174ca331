"""The make targets, just recipes and package scripts that a change took away."""

import re
from collections.abc import Iterator
from functools import partial

from citepack.index.diff.change import Change
from citepack.knowledge.documents import scripts
from citepack.knowledge.documents.inventory import Inventory
from citepack.knowledge.documents.old_names import Line, OldName, fate

_RUNS = {
    "make": r"(?:\bmake|\$\(MAKE\))(?: +(?!-[Cf])[\w=.-]+)*? +",
    "just": r"(?:^|[`$:&;-]) *just +",
    "script": r"(?:\b(?:npm +run(?:-script)?|(?:pnpm|yarn|bun)(?: +run)?)(?: +-[\w-]+)*) +",
}


def old_scripts(change: Change, now: Inventory) -> Iterator[OldName]:
    for file in change.files.values():
        if not (file.old and (kind := scripts.runner_of(file.path))):
            continue
        old, new = (side.sources.text(file.path) for side in (change.before, change.after))
        for name in dict.fromkeys(scripts.own_names(kind, old)):
            offered = now.manifests.get(kind, {}).values()
            if not any(scripts.may_offer(kind, text, name) for text in offered):
                successor = scripts.successor(kind, name, old, new)
                subject = f"The {scripts.NOUNS[kind]} `{name}`, once in `{file.path}`,"
                command = re.compile(rf"{_RUNS[kind]}{re.escape(name)}(?![\w-]|[:.]\w)")
                message = fate(subject, successor)
                yield OldName(name, successor, message, partial(_has_command, command))


def _has_command(command: re.Pattern[str], line: Line) -> bool:
    texts = line.text.split("`")[1::2] if line.is_prose else [line.text]
    return any(map(command.search, texts))
