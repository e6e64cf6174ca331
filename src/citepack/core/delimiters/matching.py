"""Pairs opening with closing tokens, along every path through the preprocessor's branches.

Branches often share a bracket: two open one each, or a later one closes what an earlier one
opened. So a file is balanced if each branch lies on some path through it that is balanced.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from citepack.core.delimiters.scanner import CertainError, DelimiterError, Token, UndecidedError

_MAX_PATHS = 64
_MAX_BRANCHES = 20_000


@dataclass(eq=False, slots=True)
class _Stack:
    top: Token
    rest: "_Stack | None"


_Paths = dict[_Stack | None, int]
"""Each possible stack of open tokens, with a bit for every branch on a path that leads to it."""


@dataclass
class _Conditional:
    start: Token
    before: _Paths
    after: _Paths = field(default_factory=dict)
    has_else: bool = False


def match_brackets(tokens: Iterable[Token], *, is_whole: bool = True) -> None:
    """Raise `DelimiterError` unless the tokens are balanced, or begin a balanced file."""
    matcher = _Matcher()
    for token in tokens:
        if token.kind == "open":
            matcher.paths = {_Stack(token, stack): bits for stack, bits in matcher.paths.items()}
        elif token.kind == "close":
            matcher.close(token)
        else:
            matcher.directive(token)
    if is_whole:
        matcher.finish()


class _Matcher:
    def __init__(self) -> None:
        self.paths: _Paths = {None: 0}
        self._conditionals: list[_Conditional] = []
        self._branches: list[Token] = []
        self._optional = 0
        """Bits of the branches that hold an `#error`, and so needn't compile."""

    def close(self, token: Token) -> None:
        remaining: _Paths = {}
        for stack, bits in self.paths.items():
            if stack and stack.top.closer == token.text:
                remaining[stack.rest] = remaining.get(stack.rest, 0) | bits
        if not remaining:
            stack = next(iter(self.paths))
            if stack is None:
                raise DelimiterError(token.offset, f"`{token.text}` closes nothing")
            message = f"`{token.text}` comes where `{stack.top.closer}` is expected"
            raise DelimiterError(token.offset, message)
        self.paths = remaining

    def directive(self, token: Token) -> None:
        if token.kind == "error":
            self._optional |= 1 << len(self._branches) >> 1
            return
        if token.kind == "if":
            self._conditionals.append(_Conditional(token, self.paths))
        elif not self._conditionals:
            raise DelimiterError(token.offset, f"`#{token.kind}` has no `#if`")
        else:
            _merge(self._conditionals[-1].after, self.paths)
        current = self._conditionals[-1]
        current.has_else |= token.kind == "else"
        if token.kind == "endif":
            self.paths = self._conditionals.pop().after
            if not current.has_else:
                _merge(self.paths, current.before)
        else:
            bit = 1 << len(self._branches)
            self._branches.append(token)
            self.paths = {stack: bits | bit for stack, bits in current.before.items()}
        if len(self.paths) > _MAX_PATHS or len(self._branches) > _MAX_BRANCHES:
            raise UndecidedError

    def finish(self) -> None:
        if self._conditionals:
            raise CertainError(self._conditionals[-1].start.offset, "`#if` is never closed")
        covered = self.paths.get(None, 0) | self._optional
        missed = [token for i, token in enumerate(self._branches) if not covered >> i & 1]
        if None in self.paths and not missed:
            return
        if stack := next(filter(None, self.paths), None):
            raise DelimiterError(stack.top.offset, f"`{stack.top.text}` is never closed")
        raise DelimiterError(missed[-1].offset, "The brackets in this branch don't match")


def _merge(target: _Paths, paths: _Paths) -> None:
    for stack, bits in paths.items():
        target[stack] = target.get(stack, 0) | bits
