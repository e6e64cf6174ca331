"""Chooses which of the user's credential files the sandbox hides, and what replaces them."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from citepack.changes.credential_stores import SETTINGS_FILES, STORES, existing, links_in
from citepack.changes.secret_variables import blank_secrets, is_secret_name
from citepack.core import limits

_SYSTEM_FOLDERS = ("/bin", "/dev", "/lib", "/lib64", "/proc", "/sbin", "/sys", "/usr")
_NEVER_MASKED = ("/etc", "/opt", "/run", "/tmp", "/var/tmp")
_NAMED_KEY_FILE = r"""(?im)(?:^[ \t]*IdentityFile|\bstore +--file)[ \t=]+["']?([~/][^\n"']*)"""
_INCLUDED_FILE = r"""(?m)(?:^[ \t]*path[ \t]*=|(?<!\S)(?:source|\.) )[ \t]*["']?([^\s"';]+)"""


class Mask(NamedTuple):
    path: Path
    """With every link resolved."""
    content: bytes | None
    """What a file holds inside the sandbox. None for a folder, which is empty there."""


def credential_masks(variables: Mapping[str, str], passed: Sequence[Path]) -> list[Mask]:
    """The masks of the credential stores that aren't in `passed`, and of the settings files."""
    settings = _with_included(existing(SETTINGS_FILES, variables))
    stores = [*existing(STORES, variables), *_named_stores(variables, settings)]
    stores = [store for store in stores if not is_within(real_path(store), passed)]
    # Programs are linked into stores too, and hold no secret.
    links = [link for store in stores for link in links_in(store) if not _is_program(link)]
    covered = {path for path in map(real_path, (*stores, *links)) if _may_mask(path)}
    masks = [
        *(Mask(path, _emptied(path)) for path in sorted(covered)),
        *filter(None, (settings_mask(path) for path in settings if path not in covered)),
    ]
    return [
        mask
        for mask in masks
        if covered.isdisjoint(mask.path.parents) and not is_within(mask.path, passed)
    ]


def settings_mask(path: Path) -> Mask | None:
    """A copy of a settings file without its secrets. None when it holds none."""
    text = _read(path)
    blanked = blank_secrets(text, path.name)
    # With the signing key hidden, git could make no commit, even in a test's own repository.
    blanked = re.sub(r"(?im)^([ \t]*gpgsign[ \t]*=[ \t]*)(?:true|yes|on|1)", r"\1false", blanked)
    return None if blanked == text else Mask(path, blanked.encode("latin-1"))


def real_path(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def is_within(path: Path, places: Sequence[Path]) -> bool:
    return any(map(path.is_relative_to, places))


def _named_stores(variables: Mapping[str, str], settings: list[Path]) -> Iterator[Path]:
    """The files that a variable such as `API_TOKEN_FILE`, ssh's settings or git's point to."""
    names = [value for name, value in variables.items() if is_secret_name(name)]
    for path in (*settings, Path("~/.ssh/config").expanduser()):
        names += re.findall(_NAMED_KEY_FILE, _read(path))
    paths = (Path(os.path.expanduser(name.strip())) for name in names if "/" in name)
    return (path for path in paths if os.path.isfile(path) and not _is_program(path))


def _with_included(settings: list[Path]) -> list[Path]:
    """Adds the files of the home folder that these include, as git and shells do."""
    home = real_path(Path.home())
    found = dict.fromkeys(map(real_path, settings))
    for path in settings:
        for name in re.findall(_INCLUDED_FILE, _read(path)):
            included = real_path(
                path.parent / re.sub(r"^(?:~|\$\{?HOME\}?)", lambda _: str(home), name)
            )
            # A library of shell functions, such as nvm's, would be harmed and has no secret.
            if included.is_relative_to(home) and not re.search(r"\(\) *\{", _read(included)):
                found[included] = None
    return [*found]


def _may_mask(path: Path) -> bool:
    """Whether masking is safe: a variable or link may point at `/dev/null` or the home folder."""
    needed = map(real_path, (str(Path.home()), *_NEVER_MASKED))
    is_system = is_within(path, [*map(Path, _SYSTEM_FOLDERS)])
    if is_system and not path.is_relative_to(real_path(Path.home())):
        return False
    if os.path.exists(path / "pyvenv.cfg"):  # `~/.env` may be a virtual environment
        return False
    return not any(place.is_relative_to(path) for place in needed)


def _is_program(path: Path) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.X_OK)):
        return False
    with suppress(OSError), path.open("rb") as file:
        return file.read(4).startswith((b"#!", b"\x7fELF"))
    return False


def _emptied(path: Path) -> bytes | None:
    if os.path.isdir(path):
        return None
    return b"{}\n" if path.suffix == ".json" else b""


def _read(path: Path) -> str:
    """Read a file as Latin-1, which preserves every byte. Empty if unreadable or too large."""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= limits.MAX_FILE_BYTES:
            return path.read_bytes().decode("latin-1")
    return ""
