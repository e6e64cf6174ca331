"""What parsing a file yields. Lines count from 1, both ends included."""

from msgspec import Struct

from citepack.core.errors import LimitError


class ParseLimitError(LimitError):
    """The file would stall the parser."""

    def __init__(self) -> None:
        super().__init__("parse_limit", "The file takes too long to parse.")


class Definition(Struct, frozen=True, array_like=True, gc=False):
    """A named function, method, class, type or constant."""

    name: str
    """Qualified with dots by what encloses it in the file: `QuerySet.bulk_create`.

    Namespaces of C++, C# and PHP are left out, as Java's packages are. Overloads share a name.
    A block with a title is named after its call: `describe("Cart").it("adds an item")`.
    """
    kind: str
    """`function`, `method`, `class`, `type`, `constant` or `module`."""
    start_line: int
    """Includes its decorators, attributes and the comment above it."""
    end_line: int
    signature_start: int
    signature_end: int


class Chunk(Struct, frozen=True, array_like=True, gc=False):
    """A run of lines that is searched and cited as one. A file's chunks never overlap."""

    start_line: int
    end_line: int
    symbol: str
    """The definition or heading that these lines belong to, or empty."""
    kind: str
    """That definition's kind, or `section`, `cell` or `lines`."""


class Import(Struct, frozen=True, array_like=True):
    """One module that a file asks for, as the file spells it.

    Python `from ..a import b as c` is `("..a", (("b", "c"),))`, and `import a.b as c` is
    `("a.b", (("", "c"),))`: an empty name stands for the module itself, and `*` for all it offers.

    Python      import a.b               ("a.b", (("", ""),))
                from . import *          (".", (("*", "*"),))
    JavaScript  import a, {b} from "m"   ("m", (("default", "a"), ("b", "b")))
                import * as a from "m"   ("m", (("", "a"),)), as is `a = require("m")`
                {b: c} = require("m")    ("m", (("b", "c"),)), as is `c = require("m").b`
                import "m"               ("m", ()), as are a bare `require` and `import()`
                export * from "m"        ("m", (("*", "*"),)), kind `export`
    Go          import c "a/b"           ("a/b", (("", "c"),)); without an alias `("", "")`
    Rust        use a::b::{self, c}      ("a", (("b", "b"),)) and ("a::b", (("c", "c"),))
                use a as b               ("a", (("", "b"),)), as is `extern crate a as b`
                mod a;                   ("a", ()), kind `mod`; inside `mod b {}` it is "b::a"
                #[path = "x.rs"] mod a;  ("x.rs", (("", "a"),)), kind `mod`
    Java        import a.b.C             ("a.b", (("C", "C"),)), as in Kotlin
                import static a.C.*      ("a.C", (("*", "*"),))
    C           #include "a.h"           ("a.h", (("*", "*"),)); `<a.h>` keeps its brackets
    C#          using A.B                ("A.B", (("*", "*"),)); `global using` is kind `global`
                using D = A.C            ("A", (("C", "D"),)); `using static A.C` has ("C", "*")
    PHP         use A\\B\\C as D         ("A.B", (("C", "D"),))
                require __DIR__ . "/a"   ("./a", ()), as is Ruby's `require_relative "a"`
    HTML        <script src="a.js?v=1">  ("a.js", ()), kind `asset`, as is CSS's `@import`
    Dart        import "a.dart"          ("a.dart", (("*", "*"),)), as in Swift; `part` exports
    Elixir      A.B.f()                  ("A.B", ()), where the file first mentions that module
    Haskell     import A as B (c)        ("A", (("", "B."), ("c", "c")))
    Shell       . "$DIR/a.sh"            ("$/a.sh", (("*", "*"),)), kind `source`
    Terraform   module "m" {source="./a" ("./a", (("", "m"),))
    Markdown    [x](../a%20b.md#top)     ("../a%20b.md", ()), kind `link`
                [[Page#top|label]]       ("Page", (("wiki", ""),)), kind `link`
    reST        :doc:`/ref/a`            ("/ref/a", (("doc", ""),)), as is a toctree's entry
                .. include:: ../a.txt    ("../a.txt", ()), as is a relative hyperlink

    Rust's `self` and `super` are relative to the file, also inside an inline module.
    """

    module: str
    names: tuple[tuple[str, str], ...]
    """Pairs of the name in that module and the name that it gets here."""
    line: int
    kind: str = "import"
    """`import`; `export` for a re-export; `mod` for Rust's `mod x;`; `link` in a document."""


class Outline(Struct, frozen=True):
    definitions: list[Definition]
    chunks: list[Chunk]
    imports: list[Import]
    package: str = ""
    """The package that the file declares, or its namespaces with spaces between them."""
