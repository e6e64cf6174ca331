"""Languages without types or receivers, in which a name's spelling and place say what it means."""

from importlib import import_module

from citepack.index.symbols.addresses.reader import Reader
from citepack.index.symbols.files import Files

_MODULES = {"elixir": "elixir", "sh": "shell", "sql": "sql", "terraform": "terraform"}


def reader_for(files: Files, path: str) -> Reader | None:
    """None for a file in another language, or one that is too hard to parse."""
    module = _MODULES.get(files.family(path))
    if module is None or (module != "sql" and files.parsed(path) is None):
        return None
    reader: Reader = import_module(f"{__name__}.{module}").Names(files, path)
    return reader
