"""Cited, current evidence from a repository, for whoever is about to change it.

`__all__` is the public Python interface. Everything else may change between releases.

To read the source, start with `docs/architecture.md`, which follows `pack` and `apply` through the
files. An installed copy prints it with `citepack knowledge show citepack-guide:architecture`.
"""

from citepack.core.version import __version__ as __version__

TYPE_CHECKING = False  # `typing` is slow to import, and the edit hook starts on every tool call
if TYPE_CHECKING:
    from citepack.api import *  # noqa: F403


def __getattr__(name: str) -> object:
    """Load the interface on first use, so that a command imports only what it needs."""
    if name == "__all__" or name[:1].isupper():
        from citepack import api

        return getattr(api, name)
    raise AttributeError(f"module 'citepack' has no attribute {name!r}")


def __dir__() -> list[str]:
    from citepack import api

    return [*api.__all__, "__version__"]
