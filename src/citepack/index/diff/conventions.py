"""How each language writes parameters and arguments, and which mismatches it tolerates.

A pattern is searched in one parameter or argument, from which strings and the contents of
brackets have been taken out.
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from citepack.index.languages.registry import language_of

_NEVER = r"(?!)"
_EQUALS = r"(?<![=!<>])=(?![=>])"
_NAME_EQUALS, _NAME_COLON = r"^(\w+)\s*=(?![=>])", r"^(\w+)\s*:(?!:)"


class Convention(Struct, frozen=True):
    name: str = r"(\w+)"
    """Finds a parameter's name."""
    optional: str = _EQUALS
    rest: str = r"\.\.\."
    """A parameter that takes any number of arguments."""
    keyword_rest: str = _NEVER
    keyword_only: str = ""
    """Set where a parameter is given either by name or by position, and never both ways."""
    receiver: str = _NEVER
    """A first parameter that takes what the method is called on."""
    no_parameter: str = _NEVER
    keyword: str = _NEVER
    """Finds the name in an argument that is given by name."""
    spread: str = _NEVER
    """An argument that stands for any number of them."""
    no_argument: str = _NEVER
    tolerates: Literal["", "extra", "any"] = ""
    """Which wrong numbers of arguments are no error."""
    has_trailing_blocks: bool = False
    """A block after the brackets is an argument."""
    gathers_keywords: bool = False
    """A function without named parameters gets the named arguments as one, as in Ruby."""
    inherits_defaults: bool = False
    """An override doesn't repeat the defaults of what it overrides."""
    has_open_overloads: bool = False
    """Another file may add an overload, or an extension that is called in the same way."""
    overrides: Literal["same", "wider", "unchecked"] = "same"
    """What the language demands of an override's parameters."""


_JAVASCRIPT = Convention(
    optional=rf"^[^:]*\?|{_EQUALS}|[:|]\s*void\s*(?:\||$)",
    rest=r"^\.\.\.",
    no_parameter=r"^this\s*:",
    spread=r"^\.\.\.",
    tolerates="any",
    overrides="unchecked",
)
_TYPESCRIPT = replace(_JAVASCRIPT, tolerates="", overrides="wider")
_C = Convention(
    r"(\w+)\W*(?:=|$)",
    no_parameter=r"^void$",
    spread=r"\.\.\.$|__VA_ARGS__",
    has_open_overloads=True,
)
ELIXIR = Convention(optional=r"\\\\", rest=_NEVER)
_CONVENTIONS = {
    "python": Convention(
        rest=r"^\*\s*\w",
        keyword_rest=r"^\*\*",
        keyword=_NAME_EQUALS,
        spread=r"^\*",
        overrides="unchecked",
    ),
    **dict.fromkeys(("javascript", "vue", "svelte"), _JAVASCRIPT),
    **dict.fromkeys(("typescript", "tsx"), _TYPESCRIPT),
    "go": Convention(spread=r"\.\.\.$"),
    "rust": Convention(
        r"(\w+)\s*(?::|$)",
        optional=r"^#",
        receiver=r"^(?:&\s*(?:'\w+\s+)?)?(?:mut\s+)?self\b",
        spread=r"^#|^\.\.$",
    ),
    "java": Convention(r"(\w+)\W*$", no_parameter=r"\bthis$"),
    "kotlin": Convention(
        r"(\w+)\s*:",
        rest=r"\bvararg\b",
        keyword=_NAME_EQUALS,
        spread=r"^\*",
        has_trailing_blocks=True,
        inherits_defaults=True,
        has_open_overloads=True,
    ),
    "scala": Convention(
        r"(\w+)\s*:",
        optional=rf"{_EQUALS}|^(?:implicit|using)\b",
        rest=r"\*$",
        keyword=_NAME_EQUALS,
        spread=r"\*$|^using\b",
        inherits_defaults=True,
        has_open_overloads=True,
    ),
    **dict.fromkeys(("c", "cpp"), _C),
    "csharp": Convention(
        r"(\w+)\s*(?:=|$)",
        rest=r"\bparams\b",
        receiver=r"^this\b",
        keyword=_NAME_COLON,
        no_argument=_NAME_EQUALS,
        has_open_overloads=True,
    ),
    "swift": Convention(
        keyword_only=r"^(?!_\s)",
        keyword=_NAME_COLON,
        has_trailing_blocks=True,
        has_open_overloads=True,
    ),
    "dart": Convention(r"(\w+)\s*(?:\(\)\??)?\s*(?:=|$)", keyword=_NAME_COLON, overrides="wider"),
    "ruby": Convention(
        optional=rf"{_EQUALS}|^\w+:\s*\S",
        rest=r"^\*(?!\*)|^\.\.\.",
        keyword_rest=r"^\*\*",
        keyword_only=r"^\w+:",
        no_parameter=r"^&",
        keyword=_NAME_COLON,
        spread=r"^\*|^\.\.\.|=>|^\"\":",
        no_argument=r"^&",
        gathers_keywords=True,
        overrides="unchecked",
    ),
    "php": Convention(
        r"\$(\w+)", keyword=_NAME_COLON, spread=r"^\.\.\.", tolerates="extra", overrides="wider"
    ),
    "lua": Convention(spread=r"^\.\.\.$|\)$", tolerates="any", overrides="unchecked"),
    "zig": Convention(r"(\w+)\s*:"),
    "elixir": ELIXIR,
}


def convention_of(path: str) -> Convention | None:
    """None for a language whose calls can't be counted, as where functions are curried."""
    language = language_of(path)
    return _CONVENTIONS.get(language.name) if language else None
