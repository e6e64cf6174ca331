"""Tells whether a page's file has changed in more than its layout and comments."""

from contextlib import suppress

from citepack.core.identity import sha256_hex
from citepack.index.languages.tokens import has_free_layout
from citepack.knowledge.old_anchors import find_version, history_state
from citepack.knowledge.result_cache import CachedResult
from citepack.knowledge.shared_coverage import Hashes
from citepack.knowledge.source_files import SourceFiles
from citepack.knowledge.source_version import SourceVersion
from citepack.repo.read import UnreadableError


def token_hashes(tree: SourceFiles, files: Hashes) -> dict[str, str]:
    """Hash the tokens of each file that still has the given digest, by that digest."""
    found = {digest: _token_hash(tree, path, digest) for path, digest in files.items()}
    return {digest: tokens for digest, tokens in sorted(found.items()) if tokens}


def has_same_tokens(tree: SourceFiles, path: str, old_path: str, digest: str, tokens: str) -> bool:
    """Whether a file has the tokens of an earlier version. If `tokens` is empty, git is asked."""
    today = _token_hash(tree, path, tree.digest(path))
    return bool(today) and today == (tokens or _token_hash_in_history(tree, old_path, digest))


def _token_hash(tree: SourceFiles, path: str, digest: str) -> str:
    if not has_free_layout(path):
        return ""
    key = f"tokens {path}"
    if (answer := tree.cache.answer(key)) and answer.proof == digest:
        return str(answer.value)
    with suppress(UnreadableError):
        if tree.digest(path) == digest:
            tokens = _hash(SourceVersion(path, tree.lines(path)))
            if tree.is_unchanged(path):
                tree.cache.new_results[key] = CachedResult(digest, tokens)
                return tokens
    return ""


def _token_hash_in_history(tree: SourceFiles, path: str, digest: str) -> str:
    key = f"old tokens {digest} {path}"
    answer = tree.cache.answer(key)
    # A search that failed is repeated only once there is other history to search.
    if not answer or not (answer.value or answer.proof == history_state(tree)):
        document = find_version(tree, path, digest)
        answer = CachedResult(history_state(tree), _hash(document) if document else "")
        tree.cache.new_results[key] = answer
    return str(answer.value)


def _hash(document: SourceVersion) -> str:
    lines = document.logical_lines
    return sha256_hex(" ".join(line.key for line in lines).encode())[:32] if lines else ""
