"""A position where a secret may be, with the matching helpers that all rules share."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

from citepack.repo.redaction import values
from citepack.repo.redaction.names import NameKind
from citepack.repo.redaction.secret import Secret, pattern
from citepack.repo.redaction.source import Region, SourceText, Syntax

Span = tuple[int, int]

REACH = 400  # a pattern that is tried after each name stops here, which keeps the scan linear
QUOTED = (
    r'r#+"(?P<rust>.{0,400}?)"#|%[qQ]?[(\[{](?P<ruby>[^)\]}\n]{0,400}+)[)\]}]|\[\[(?P<lua>[^\[\]"\']++)\]\]'
    r"|(?:[bBrRuUfFLNE@$]|[bB][rR]|[rR][bB]|u8|~[sS])?"
    r"(?:(?P<triple>\"\"\"|''')(?P<long>(?s:.*?))(?P=triple)|`(?P<backtick>[^`]*+)`"
    r"""|"(?P<double>(?:[^"\\\n]|\\.)*+)"|'(?P<single>(?:[^'\\\n]|''|\\.)*+)'"""
    r"""|'(?P<raw>[^'\n]*+)'|(?P<escape>\\++["']|&quot;)(?P<escaped>.*?)(?P=escape))"""
)
"""A string literal. The last group that matches is its inside."""

# Where a literal holds more than the secret, the last group is the secret.
_PARTS = (
    r"\$\{[\w.-]++(?::?[-=]|:(?![?+]))(.+)\}\Z",  # ${LOGIN:-default}
    r"\$?\{\{[^{}]{0,200}(?:\b(?:d|default)[ (]++|\|\| ?)(?:\"(.+?)\"|'(.+?)')",
    r"(?:[Bb]earer|Basic|[Tt]oken|Bot|Api-?[Kk]ey|OAuth|SSWS|Splunk) ++(.+)",
)
_SESSION_COOKIE = r"(?i)(?:sess|sid|token|auth|jwt)[\w.-]{0,20}=([^\s;]+)"


class Slot(NamedTuple):
    source: SourceText
    region: Region
    name: str = ""
    kind: NameKind = NameKind.SECRET

    def hide(self, span: Span | None) -> Iterator[Secret]:
        """Yield the secrets in this literal: all of it, a part of it, or none."""
        text, kind = self.source.text, self.kind
        if span and kind is NameKind.COOKIES:
            for cookie in pattern(_SESSION_COOKIE).finditer(text, *span):
                yield from self._replace(kind=NameKind.TOKEN).hide(cookie.span(1))
        elif span:
            if part := pattern("|".join(_PARTS)).match(text, *span):
                span = part.span(part.lastindex or 0)
            elif kind is NameKind.AUTHORIZATION:
                scheme = pattern(r"Digest .*|[A-Z][\w-]++ ++").match(text, *span)
                span, kind = (scheme.end() if scheme else span[0], span[1]), NameKind.TOKEN
            if values.is_secret(self.source, self.name, kind, text[span[0] : span[1]]):
                is_cut = span[1] - span[0] >= REACH - 20  # reading stopped inside a long word
                rest = self.match_all(r"[\w+/=.-]++", span[1]) if is_cut else None
                yield Secret(span[0], (rest or span)[1], "credential")

    def hide_quoted(self, position: int) -> Iterator[Secret]:
        return self.hide(self.quoted(position))

    def quoted(self, position: int) -> Span | None:
        """The inside of the string literal at `position`."""
        return self.match_all(QUOTED, position)

    def match(self, source: str, position: int) -> Span | None:
        """The span of the pattern's last named group, or else of all of it."""
        return self.match_all(source, position, REACH)

    def match_all(self, source: str, position: int, reach: int = sys.maxsize) -> Span | None:
        """`match` for a value of any length. The pattern must not be tried often on one text."""
        end = min(self.region.end, position + reach)
        found = pattern(source).match(self.source.text, position, end)
        return found.span(found.lastgroup or 0) if found else None

    def skip(self, source: str, position: int) -> int:
        """The offset after this pattern, which needn't be there."""
        span = self.match(source, position)
        return span[1] if span else position

    def unsure(self) -> "Slot":
        """The same place, where only a value that looks like a password is hidden."""
        return self if self.kind is NameKind.COOKIES else self._replace(kind=NameKind.MAYBE)

    def sure_if(self, condition: object) -> "Slot":
        return self if condition else self.unsure()

    def read_as(self, syntax: Syntax) -> "Slot":
        return self._replace(region=self.region._replace(syntax=syntax))
