"""Checks on the output paths that a user names. No file is replaced without `--force`."""

import os
from pathlib import Path

import click

from citepack.core.errors import InputError

force_option = click.option("--force", is_flag=True, help="Replace the file if it exists.")


def output_path(name: str, force: bool) -> Path:
    """Check an output path and create its folder. Call it before the work, to lose none."""
    path = Path(name)
    if path.is_dir():
        raise InputError("bad_path", f"{name} is a folder.")
    if os.path.lexists(path) and not force:
        raise InputError("file_exists", f"{name} exists.", hint="Choose another, or add --force.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def empty_folder(name: str) -> Path:
    path = Path(name)
    path.mkdir(parents=True, exist_ok=True)
    if any(path.iterdir()):
        raise InputError("file_exists", f"{name} isn't empty.", hint="Choose another folder.")
    return path
