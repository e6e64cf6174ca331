"""Which language a path is in. This is the one place where a language is registered."""

import re
from functools import lru_cache

from msgspec import Struct


class Language(Struct, frozen=True):
    name: str
    """Also the tag of a Markdown fence."""
    family: str
    """Languages of one family can import and call each other."""
    is_code: bool
    grammar: str = ""
    """`module:NAME` under `grammars`, for a language whose definitions are parsed."""
    keeps_to_text: bool = False
    """Its scopes come from the text, as stored citations have them. So do its chunks, where the
    parser gives up."""


def _code(name: str, grammar: str = "", family: str = "") -> Language:
    return Language(name, family or name, is_code=True, grammar=grammar)


def _outlined(name: str, grammar: str, family: str = "") -> Language:
    return Language(name, family or name, is_code=True, grammar=grammar, keeps_to_text=True)


def _text(name: str, family: str = "") -> Language:
    return Language(name, family or name, is_code=False)


_SHELL = _outlined("sh", "shell:SHELL")
# Each language with its endings, which begin with a dot, and its whole file names.
_LANGUAGES = {
    _code("python", "python:PYTHON"): ".py .pyi .pyw",
    _code("javascript", "javascript:JAVASCRIPT"): ".js .jsx .mjs .cjs",
    _code("typescript", "javascript:TYPESCRIPT", "javascript"): ".ts .mts .cts",
    _code("tsx", "javascript:TSX", "javascript"): ".tsx",
    _code("go", "go:GO"): ".go",
    _code("rust", "rust:RUST"): ".rs",
    _code("java", "java:JAVA"): ".java",
    _code("kotlin", "kotlin:KOTLIN", "java"): ".kt .kts",
    _code("c", "c:C"): ".c",
    # A `.h` file may be in either language, and the C++ grammar reads both.
    _code("c", "c:CPP"): ".h",
    _code("cpp", "c:CPP", "c"): ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .tpp .inl .cu .cuh",
    _code("csharp", "csharp:CSHARP"): ".cs",
    _code("ruby", "ruby:RUBY"): ".rb .rake .gemspec .ru rakefile gemfile",
    _code("php", "php:PHP"): ".php .phtml",
    _code("vue", "javascript:COMPONENT", "javascript"): ".vue",
    _code("astro", family="javascript"): ".astro",
    _code("svelte", "javascript:COMPONENT", "javascript"): ".svelte",
    _code("cython"): ".pyx .pxd",
    _outlined("dart", "dart:DART"): ".dart",
    _outlined("elixir", "elixir:ELIXIR"): ".ex .exs",
    _code("groovy"): ".groovy .gradle",
    _outlined("haskell", "haskell:HASKELL"): ".hs",
    _outlined("lua", "lua:LUA"): ".lua",
    _code("perl"): ".pl .pm",
    _code("powershell"): ".ps1",
    _code("r"): ".r",
    _outlined("scala", "scala:SCALA", "java"): ".scala",
    _SHELL: ".sh .bash .bats .zsh",
    _code("sql"): ".sql",
    _outlined("swift", "swift:SWIFT"): ".swift",
    _outlined("terraform", "terraform:TERRAFORM"): ".tf .tfvars .tofu",
    _outlined("zig", "zig:ZIG"): ".zig",
    _text("markdown"): ".md .markdown",
    _text("mdx", "markdown"): ".mdx",
    _text("rst"): ".rst .rest",
    _text("json", "notebook"): ".ipynb",
    _text("cmake"): ".cmake cmakelists.txt",
    _text("css"): ".css .scss .less",
    _text("dockerfile"): "dockerfile",
    _text("graphql"): ".graphql .gql",
    _text("html"): ".html .htm",
    _text("ejs", "html"): ".ejs",
    _text("erb", "html"): ".erb .eex .heex",
    _text("handlebars", "html"): ".hbs .handlebars .mustache .gohtml",
    _text("jinja", "html"): ".jinja .jinja2 .j2 .njk .twig .liquid",
    _text("jsp", "html"): ".jsp",
    _text("razor", "html"): ".cshtml .razor",
    _text("ini"): ".ini .cfg",
    _text("json"): ".json .jsonc",
    _text("makefile"): ".mk makefile gnumakefile",
    _text("protobuf"): ".proto",
    _text("toml"): ".toml",
    _text("xml"): ".xml .csproj",
    _text("yaml"): ".yaml .yml",
}
_BY_NAME = {name: language for language, names in _LANGUAGES.items() for name in names.split()}
_SHEBANG = re.compile(r"#!.{0,100}[/ ](?:(?:a|ba|da|k|z)?sh|bats)(?!\S)")
DATA_FORMATS = ("json", "toml", "yaml")
"""The languages whose key paths are parsed."""


def language_of(path: str, text: str = "") -> Language | None:
    """The language of a path with forward slashes. With `text`, a shell script needs no ending."""
    name = path[path.rfind("/") + 1 :].lower()
    language = _BY_NAME.get(name) or _BY_NAME.get(name[name.rfind(".") :])
    return language or (_SHELL if text and _SHEBANG.match(text) else None)


@lru_cache(maxsize=65_536)
def family_of(path: str) -> str:
    """The group of languages whose files can import and call each other. Empty if it isn't code."""
    language = language_of(path)
    return language.family if language and language.is_code else ""


def is_code(path: str) -> bool:
    language = language_of(path)
    return language is not None and language.is_code
