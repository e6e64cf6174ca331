"""Locates a work tree's git directory and our files in it. The hook loads this: `os` only."""

import os

STATE_FOLDER = "citepack"
PINNED_ROLE_FILE = "role"
SANDBOX_FOLDER = "/run/citepack"


def git_dir_of(folder: str) -> str | None:
    """The git directory, when `folder` is the top of a work tree."""
    entry = os.path.join(folder, ".git")
    try:
        if os.path.isfile(entry):  # a linked work tree or a submodule
            with open(entry, "rb") as file:
                pointer = os.fsdecode(file.read()).strip().removeprefix("gitdir: ")
            entry = os.path.realpath(os.path.join(folder, pointer))
        return entry if os.path.isfile(os.path.join(entry, "HEAD")) else None
    except (OSError, ValueError):
        return None


def turn_file(state_folder: str, session: str) -> str:
    """The file that stores the starting state of an agent's turn while the turn lasts."""
    name = "".join(char for char in session if char.isascii() and char.isalnum())
    return os.path.join(state_folder, "turns", f"turn-{name[-100:]}.json")
