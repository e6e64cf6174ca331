"""One table for each language, in the format of `symbols.table`."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from citepack.index.symbols.table import Table


@cache
def table_for(grammar: str) -> Table | None:
    """The table with the same `module:NAME` as a grammar, if there is one."""
    module, _, name = grammar.partition(":")
    if not module or not find_spec(f"{__name__}.{module}"):
        return None
    return getattr(import_module(f"{__name__}.{module}"), name, None)
