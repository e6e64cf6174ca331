"""Identifies the person who approves a change, and checks a change's approvals and waivers."""

import getpass
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from citepack.changes.journal import JournalEntry
from citepack.changes.records import Approval, Waivable
from citepack.core.errors import Diagnostic
from citepack.core.settings import SETTINGS_FILE
from citepack.core.text import well_formed
from citepack.repo.git import GitError, run_git


def identity(root: Path) -> tuple[str, str]:
    """The user's name and email, as git has them. With no name there, the login name."""
    known = {}
    with suppress(GitError):
        listed = run_git(root, "config", "--get-regexp", r"^user\.(name|email)$")
        for line in listed.decode("utf-8", "replace").splitlines():
            key, _, known[key] = line.partition(" ")
    with suppress(OSError, KeyError):
        known.setdefault("user.name", well_formed(getpass.getuser()))
    return known.get("user.name", "unknown"), known.get("user.email", "")


def may_approve(name: str, email: str, approvers: Sequence[str]) -> bool:
    spellings = {form.casefold() for form in (name, email, f"{name} <{email}>")}
    return not approvers or any(approver.casefold() in spellings for approver in approvers)


def granted(approvals: Iterable[Approval], approvers: Sequence[str]) -> list[Approval]:
    """The approvals by people who are still approvers: the list may have changed since."""
    return [
        a for a in approvals if a.kind == "approval" and may_approve(a.name, a.email, approvers)
    ]


def approval_of(
    change: JournalEntry, approvals: Iterable[Approval], approvers: Sequence[str]
) -> Approval | None:
    """Find an approval of exactly this change: the same bytes and mode, before and after."""
    exact = plain_entry(change)
    return next((each for each in granted(approvals, approvers) if exact in each.files), None)


def waiver_needed(finding: Diagnostic) -> Waivable | None:
    """Which waiver lifts this block, if any does."""
    if finding.code == "new_secret" and finding.severity == "error":
        return "secret"
    # A parser may be older than the language. About our own settings file, ours is right.
    return "syntax" if finding.code == "syntax_error" and finding.path != SETTINGS_FILE else None


def waiver_of(
    change: JournalEntry, approvals: Iterable[Approval], what: Waivable
) -> Approval | None:
    """Find a person's waiver of this check for exactly these bytes."""
    waivers = (a for a in approvals if a.kind == "waiver" and what in (a.waives or ["syntax"]))
    waived = ((each, file) for each in waivers for file in each.files)
    wanted = (change.path, change.after)
    return next((each for each, file in waived if (file.path, file.after) == wanted), None)


def plain_entry(change: JournalEntry) -> JournalEntry:
    return JournalEntry(
        change.path, change.before, change.after, change.before_mode, change.after_mode
    )
