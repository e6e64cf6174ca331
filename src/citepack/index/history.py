"""Keeping the recent ancestors of HEAD searchable: their messages, and the files they changed."""

import re
from collections.abc import Iterator
from pathlib import Path

from citepack.core.text import truncate_words
from citepack.index.checksummed_table import SINGLE_ROW, encode_checked
from citepack.index.postings import SegmentBuilder
from citepack.index.records import Commit, Field, HistorySummary, KnownCommits
from citepack.index.tables import Tables
from citepack.index.terms import Vocabulary, as_ids, term_id
from citepack.repo.git import run_git
from citepack.repo.redaction import redact

MAX_COMMITS = 10_000
_MAX_FILES = 20  # a wider commit says nothing about any one file
_MESSAGE_CHARS = 2_000
_SUBJECT_CHARS = 100
# Plumbing, so that the user's log settings can't change the output.
_DESCRIBE = (
    *("diff-tree", "--stdin", "-r", "--root", "--always", "--no-renames", "--name-only", "-z"),
    *("--encoding=UTF-8", "--format=%x00%x00%H%x00%B"),
)


def update_history(tables: Tables, root: Path, head: str | None) -> None:
    """Make the stored commits exactly the latest ancestors of `head`. Raises `GitError`."""
    listed = (
        run_git(root, "rev-list", "--no-merges", f"-n{MAX_COMMITS}", head, "--") if head else b""
    )
    shas = listed.decode().split()
    known = tables.known_commits[SINGLE_ROW]
    before = tables.history[SINGLE_ROW]
    lengths = dict(zip(before.documents, before.lengths, strict=True))
    documents = {sha: known.documents[sha] for sha in shas if sha in known.documents}

    segment, vocabulary = SegmentBuilder(), Vocabulary()
    rows = []
    document = known.next_document
    for commit, message in _describe(root, [sha for sha in shas if sha not in documents]):
        terms = as_ids(vocabulary.encode(message if commit.paths else ""))
        segment.add(document, Field.BODY, terms)
        segment.add(document, Field.PATH, map(term_id, commit.paths))
        documents[commit.sha], lengths[document] = document, len(terms)
        rows.append((document, encode_checked(commit)))
        document += 1

    live = [documents[sha] for sha in shas if sha in documents]
    tables.commits.delete(set(before.documents).difference(live))
    tables.commits.put_encoded(rows)
    tables.commit_terms.add(segment.finish())
    tables.commit_terms.compact(set(live))
    tables.known_commits[SINGLE_ROW] = KnownCommits(documents, document)
    commits = dict(zip(sorted(live), tables.commits.get_many(live), strict=True))
    tables.history[SINGLE_ROW] = HistorySummary(
        live, [lengths[document] for document in live], _changes(commits, live)
    )


def _describe(root: Path, shas: list[str]) -> Iterator[tuple[Commit, str]]:
    if not shas:
        return
    output = run_git(root, *_DESCRIBE, stdin="\n".join([*shas, ""]).encode())
    fields = re.split(r"\x00\x00([0-9a-f]{40,64})\x00", output.decode("utf-8", "replace"))[1:]
    described = [rest.partition("\0") for rest in fields[1::2]]
    messages = [redact(message) for message, _, _ in described]
    for sha, message, (_, _, listed) in zip(fields[::2], messages, described, strict=True):
        paths = [path for path in listed.removeprefix("\n").split("\0") if path]
        subject = message.strip().partition("\n")[0]
        if len(subject) > _SUBJECT_CHARS:
            subject = truncate_words(subject, _SUBJECT_CHARS) + " …"
        yield (
            Commit(sha, subject, paths if len(paths) <= _MAX_FILES else []),
            message[:_MESSAGE_CHARS],
        )


def _changes(commits: dict[int, Commit], newest_first: list[int]) -> dict[str, tuple[int, int]]:
    changes: dict[str, tuple[int, int]] = {}
    for age, document in enumerate(newest_first):
        for path in commits[document].paths:
            count, latest = changes.get(path, (0, age))
            changes[path] = (count + 1, latest)
    return changes
