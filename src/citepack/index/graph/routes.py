"""Route strings in source text: which a file serves, and which it asks for."""

import re

from msgspec import Struct, structs

_VERBS = "get|post|put|patch|delete|head|options|all|any"
_LITERAL = r"""(["'`])((?:https?://|/|\$\{|\{|%s)[^"'`\s]{1,200})\1"""
_PATTERN_LITERAL = r"""(?m)(?:^\s*|\[)(?:re_)?path\(\s*r?(["'])\^?([^"'\s]{1,200}?)\$?\1"""
_METHOD_LITERAL = rf"""(?i)Handle(?:Func)?\((")(?:{_VERBS}) (/[^"\s]{{1,200}})\""""
_SERVES = rf"""(?ix)(?:
      (?:@[\w.]*|\#\[)(?:{_VERBS}|route|websocket|mapping|path)
    | \b(?:app|router|routes?|server|fastify|mux|engine|group|[regs]|v\d|\w+(?:router|group))
        \.(?:{_VERBS})
    | \.(?:route|add_url_rule|add_route|add_api_route|handle|handlefunc|map(?:{_VERBS}))
    | \[(?:route|http(?:{_VERBS}))
    )\(\s*(?:(?:value|path)\s*=\s*)?$
    | \bMethod:\s*http\.\w+,\s*Path:\s*$"""
_PREFIX = r"""(?x)(?:
      \b(?:APIRouter|Blueprint)\([^()]*?prefix\s*=\s*
    | @(?:RequestMapping|Controller|Path)\(\s*(?:(?:value|path)\s*=\s*)?
    | \.(?:Group|WithPrefix|MapGroup)\(\s*
    )["']([^"'\s]+)["']"""
_MOUNTS = r"""(?x)(?:
      \b(?:url_)?prefix\s*[=:]
    | (?:\.(?:use|[Mm]ount|nest|Route|Group|WithPrefix|MapGroup|PathPrefix)|::scope|@Controller)\(
    )\s*$"""
_INCLUDES = r",\s*include\("
# A browser's router has paths too, and asks no server for them.
_TO_A_PAGE = r"""(?x)(?:
      (?:<Route\b[^<>]*\bpath|\s:?to|\brouterLink)=\{?
    | \b(?:(?:router|history)\.(?:push|replace)|navigate)\(
    )$"""
_OF_A_PAGE = r""",\s*(?:name:.*,\s*)?(?:component|element|loadComponent|loadChildren):"""
_PARAMETER = r"\$?\{[^}]*\}|<[^>]*>|\(.*\)|^:\w+\??|%[sdv]|\[[^\]]*\]|^\*\w*"
_BASE = r"api|v\d+|\*"
_EVERY_SERVICE_HAS = ("health", "healthz", "ping", "metrics", "status", "ready", "version", "test")


class RouteString(Struct, frozen=True):
    segments: tuple[str, ...]
    """With `*` for a parameter, and without a host or a leading `/api/v1`."""
    written: str
    line: int
    served: bool
    is_mount: bool = False
    """A prefix for routes that may be declared in another file."""

    @property
    def word(self) -> str:
        """A word that both ends must spell."""
        return max(re.findall(r"\w+", " ".join(self.segments)), key=len, default="")

    @property
    def words(self) -> list[str]:
        """Each that may be the `word` of a route that answers it."""
        return list(dict.fromkeys(re.findall(r"\w{3,}", " ".join(self.segments))))

    def answers(self, request: "RouteString") -> bool:
        return len(self.segments) == len(request.segments) and all(
            ours in ("*", theirs)
            for ours, theirs in zip(self.segments, request.segments, strict=True)
        )

    def begins(self, whole: "RouteString") -> bool:
        return self.answers(structs.replace(whole, segments=whole.segments[: len(self.segments)]))

    def ends(self, whole: "RouteString") -> bool:
        return self.answers(structs.replace(whole, segments=whole.segments[-len(self.segments) :]))

    def below(self, mount: "RouteString") -> "RouteString | None":
        """What follows a prefix. None if that is too plain to look for, as `/{id}` is."""
        return route("/".join(self.segments[len(mount.segments) :]), self.line, served=False)


def route(written: str, line: int, *, served: bool, is_mount: bool = False) -> RouteString | None:
    """Parse a route. None for a string too plain to tell one service from another."""
    text = re.sub(r"^https?://[^/]*|(?<!\()[?#].*", "", written)
    segments = [
        "*" if re.search(_PARAMETER, segment) else segment for segment in text.split("/") if segment
    ]
    while segments and re.fullmatch(_BASE, segments[0]):
        del segments[0]
    found = RouteString(tuple(segments), written, line, served, is_mount)
    return None if len(found.word) < 3 or "/".join(segments) in _EVERY_SERVICE_HAS else found


def routes_in(text: str) -> list[RouteString]:
    found: list[RouteString | None] = []
    prefixes = None
    for pattern in (_LITERAL, _PATTERN_LITERAL, _METHOD_LITERAL):
        line, counted = 1, 0
        for match in re.finditer(pattern, text):
            start, written = match.start(2), match[2]
            line, counted = line + text.count("\n", counted, start), start
            before = text[max(0, start - 80) : start - 1]
            after = text[match.end() : match.end() + 80]
            is_mount = bool(re.search(_MOUNTS, before) or re.match(_INCLUDES, after))
            if is_mount:
                found.append(route(written, line, served=False, is_mount=True))
            if pattern != _LITERAL or re.search(_SERVES, before):
                prefixes = re.findall(_PREFIX, text) if prefixes is None else prefixes
                found += [
                    route(f"{prefix.rstrip('/')}/{written.lstrip('/')}", line, served=True)
                    for prefix in dict.fromkeys(("", *prefixes))
                    if prefix != written
                ]
            elif "/" in written and not is_mount and not _is_page(before, after):
                joined = written.endswith("/") and after[:3].lstrip().startswith("+")
                found.append(route(written + "{}" if joined else written, line, served=False))
    return [one for one in found if one]


def _is_page(before: str, after: str) -> bool:
    return bool(re.search(_TO_A_PAGE, before) or re.match(_OF_A_PAGE, after))
