"""Which modules a repository offers, and which it needs, as keys that OpenSearch can match."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from citepack.hub.layout import token
from citepack.index.graph.packages.base import Packages
from citepack.index.graph.packages.repository import ecosystem_of
from citepack.index.import_edges import Resolved
from citepack.index.languages.outline import Import
from citepack.index.terms import term_id

PackagesOf = Callable[[str], Packages]
"""A repository's packages, by ecosystem."""


def module_key(ecosystem: str, module: str) -> str:
    return token(term_id(f"{ecosystem} {module}"))


def offered_by(packages_of: PackagesOf, ecosystems: set[str]) -> set[str]:
    return {module_key(one, module) for one in ecosystems for module in packages_of(one).by_module}


def needed_by(
    packages_of: PackagesOf, path: str, imports: Sequence[Import], resolved: Resolved
) -> Iterator[str]:
    """The modules that a file's imports may name, if its own repository doesn't resolve them."""
    ecosystem, on_line = ecosystem_of(path), Counter(one.line for one in imports)
    inside = {edge.line for edge in resolved.edges if on_line[edge.line] == 1}
    for wanted in imports if ecosystem else ():
        if wanted.line not in inside:
            packages = packages_of(ecosystem)
            modules = packages.modules_of(packages.unaliased(wanted))
            yield from (module_key(ecosystem, module) for module in modules)
