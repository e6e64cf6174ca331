"""Caches slow results, each with the stamp or hash of its inputs."""

from collections.abc import Callable

from msgspec import Struct

from citepack.core.types import Freshness, Span


class SpanLocation(Struct, frozen=True, array_like=True, gc=False):
    """Where a cited span is today, and its freshness."""

    freshness: Freshness
    path: str
    start_line: int
    end_line: int
    reason: str = ""
    symbol: str | None = None
    """The definition that encloses it there. None when that is its anchor's `symbol`."""
    is_owner_gone: bool = False
    """Whether the definition that held it may have left the file, although it seems `stale`."""

    @property
    def span(self) -> Span:
        return Span(self.path, self.start_line, self.end_line)

    @property
    def may_have_moved(self) -> bool:
        return self.freshness == "missing" or self.is_owner_gone


class CachedResult(Struct, frozen=True, array_like=True, gc=False):
    proof: str
    """The stamp or the hash of what the answer was worked out from."""
    value: str | SpanLocation


class ResultCache:
    """A read-through cache. The owner of the store saves `new_results` to it."""

    def __init__(
        self, read_stored: Callable[[str], CachedResult | None] = lambda _key: None
    ) -> None:
        self._read_stored = read_stored
        self.new_results: dict[str, CachedResult] = {}

    def answer(self, key: str) -> CachedResult | None:
        return self.new_results.get(key) or self._read_stored(key)

    def digest(self, path: str, stamp: int) -> str | None:
        answer = self.answer(f"digest {path}")
        return str(answer.value) if answer and answer.proof == str(stamp) else None

    def keep_digest(self, path: str, stamp: int, digest: str) -> None:
        self.new_results[f"digest {path}"] = CachedResult(str(stamp), digest)

    def place(self, key: str, proof: str | None) -> SpanLocation | None:
        answer = self.answer(key)
        if answer and answer.proof == proof and isinstance(answer.value, SpanLocation):
            return answer.value
        return None
