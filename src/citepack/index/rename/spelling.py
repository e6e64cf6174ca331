"""Which names a language allows."""

import keyword
import re

from citepack.index.languages.registry import language_of
from citepack.index.rename.model import RenameError
from citepack.index.symbols.model import Node
from citepack.index.symbols.table import words

_C = """auto break case char const continue default do double else enum extern float for goto if
    inline int long register return short signed sizeof static struct switch typedef union unsigned
    void volatile while"""
_KEYWORDS = {
    "python": frozenset(keyword.kwlist),
    "javascript": words(
        """arguments await break case catch class const continue debugger default delete do else
        enum eval export extends false finally for function if implements import in instanceof
        interface let new null package private protected public return static super switch this
        throw true try typeof undefined var void while with yield"""
    ),
    "go": words(
        """break case chan const continue default defer else fallthrough for func go goto if import
        interface map package range return select struct switch type var _"""
    ),
    "java": words(
        """abstract assert boolean break byte case catch char class const continue default do double
        else enum extends false final finally float for goto if implements import instanceof int
        interface long native new null package private protected public return short static strictfp
        super switch synchronized this throw throws transient true try void volatile while _"""
    ),
    "kotlin": words(
        """as break class continue do else false for fun if in interface is null object package
        return super this throw true try typealias typeof val var when while"""
    ),
    "scala": words(
        """abstract case catch class def do else enum export extends false final finally for given
        if implicit import lazy match new null object override package private protected return
        sealed super then this throw trait true try type val var while with yield _"""
    ),
    "csharp": words(
        """abstract as base bool break byte case catch char checked class const continue decimal
        default delegate do double else enum event explicit extern false finally fixed float for
        foreach goto if implicit in int interface internal is lock long namespace new null object
        operator out override params private protected public readonly ref return sbyte sealed short
        sizeof stackalloc static string struct switch this throw true try typeof uint ulong
        unchecked unsafe ushort using virtual void volatile while"""
    ),
    "rust": words(
        """abstract as async await become box break const continue crate do dyn else enum extern
        false final fn for if impl in let loop macro match mod move mut override priv pub ref return
        self Self static struct super trait true try type typeof unsafe unsized use virtual where
        while yield _"""
    ),
    "c": words(f"{_C} restrict"),
    "cpp": words(
        f"""{_C} alignas alignof and asm bool catch class concept constexpr decltype delete explicit
        export false friend mutable namespace new noexcept not nullptr operator or private protected
        public requires template this throw true try typeid typename using virtual xor"""
    ),
    "ruby": words(
        """alias and begin break case class def do else elsif end ensure false for if in module next
        nil not or redo rescue retry return self super then true undef unless until when while
        yield"""
    ),
    "php": words(
        """abstract and array as break callable case catch class clone const continue declare
        default die do echo else elseif empty eval exit extends final finally fn for foreach
        function global goto if implements include instanceof interface isset list match namespace
        new or print private protected public require return static switch throw trait try unset use
        var while xor yield"""
    ),
    "swift": words(
        """as associatedtype break case catch class continue default defer deinit do else enum
        extension fallthrough false fileprivate for func guard if import in init inout internal is
        let nil operator private protocol public repeat rethrows return self Self static struct
        subscript super switch throw throws true try typealias var where while _"""
    ),
    "dart": words(
        """assert break case catch class const continue default do else enum extends false final
        finally for if in is new null rethrow return super switch this throw true try var void while
        with"""
    ),
    "lua": words(
        """and break do else elseif end false for function goto if in local nil not or repeat return
        then true until while"""
    ),
    "elixir": words("after and catch do else end false fn in nil not or rescue true when"),
    "haskell": words(
        """case class data default deriving do else foreign if import in infix infixl infixr
        instance let module newtype of then type where _"""
    ),
    "zig": words(
        """align and asm break catch comptime const continue defer else enum errdefer error export
        extern fn for if inline opaque or orelse packed pub resume return struct suspend switch test
        try union unreachable var volatile while"""
    ),
    "sh": words("case do done elif else esac fi for function if in select then until while"),
}
_MEMBERS_MAY_BE_KEYWORDS = ("javascript", "php")
_TYPE_KEYWORDS = {
    "javascript": words("any bigint boolean never number object string symbol unknown"),
}
# What a name may hold beside an identifier's characters, by family or language.
_EXTRAS = {
    **dict.fromkeys(("javascript", "java", "dart"), r"\$"),
    **dict.fromkeys(("ruby", "elixir"), r"(?<=\w)[?!]$"),
    **dict.fromkeys(("sh", "terraform"), r"(?<=\w)-"),
    "haskell": r"(?<=[\w'])'",
}
# The language itself looks for these, so giving or taking one changes what runs.
_SPECIAL = {
    "python": r"__\w+__",
    "javascript": "constructor",
    "go": "init|main",
    "php": r"__\w+",
    "ruby": "initialize",
    **dict.fromkeys(("c", "cpp", "java", "kotlin", "rust"), "main"),
}


def check_spelling(node: Node, new: str) -> None:
    """Refuse a name that the definition's language doesn't allow it."""
    language = language_of(node.path)
    name, family = (language.name, language.family) if language else ("sh", "sh")
    key = name if name in _KEYWORDS else family
    is_private = node.name.startswith("#")
    if is_private != new.startswith("#") and key == "javascript":
        raise RenameError("invalid_name", "A rename can't add or remove the `#` of a private name.")
    plain = new.removeprefix("#") if is_private else new
    if not (re.sub(_EXTRAS[key], "_", plain) if key in _EXTRAS else plain).isidentifier():
        raise RenameError("invalid_name", f"{new!r} isn't a name in {name}. Give the bare name.")
    is_member = node.kind in ("method", "field")
    if new in _KEYWORDS.get(key, ()) and not (is_member and key in _MEMBERS_MAY_BE_KEYWORDS):
        raise RenameError("invalid_name", f"`{new}` is a keyword of {name}.")
    if node.kind in ("class", "type") and new in _TYPE_KEYWORDS.get(key, ()):
        raise RenameError("invalid_name", f"`{new}` is a type of {name}'s own.")
    for word in (node.name, new):
        if re.fullmatch(_SPECIAL.get(key, ""), word) and not (is_member and key == "go"):
            raise RenameError("invalid_name", f"`{word}` has a special meaning in {name}.")
