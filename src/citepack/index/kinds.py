"""Classifies files as source, test, docs and so on, and decides which aren't worth indexing."""

import re
from typing import Literal

from citepack.index.languages.registry import language_of

Kind = Literal["source", "test", "docs", "example", "vendored", "generated", "config", "data"]
READING_ORDER: tuple[Kind, ...] = (
    "source",
    "config",
    "example",
    "test",
    "docs",
    "data",
    "generated",
    "vendored",
)
"""The order in which a list of places shows them."""

_VENDORED = re.compile(
    r"(?:^|/)(?:_?vendor(?:ed|s)?|third[_-]?party|3rd[_-]?party|node_modules|c?extern(?:als)?"
    r"|site-packages|bower_components)/"
)
_TEST_FOLDER = re.compile(
    r"(?:^|/)(?:tests|__tests__|testdata|test[_-]data|e2e|__mocks__|__snapshots__|[\w.-]+[._-]tests"
    r"|src/(?:test|it|\w+Test)|integration_test)/|^(?:test|testing|specs?)/|/(?:test|spec)/(?!.*\.py$)"
    r"|(?:^|/)\w*Tests/.*\.swift$|\.tftest\.hcl$"
)
_TEST_NAME = re.compile(
    r"^(?:tests?|conftest)\.\w+$|^(?:unit)?test_|[._-](?:tests?|spec)\.\w+$"
    r"|(?:[a-z0-9]Tests?|^Test[A-Z]\w*)\.(?:java|kt|cs|php|swift|scala|hs)$"
    r"|[a-z0-9](?:Spec|Suite)\.(?:swift|scala|hs)$|^Spec\.hs$|\.bats$"
)
_EXAMPLE = re.compile(
    r"(?:^|/)(?:_?examples|samples|demos?|tutorials?|bench(?:es|marks?)?|\w+_bench)/"
    r"|^(?:example|sample|docs?)/"
)
_DOCS_FOLDER = re.compile(r"(?:^|/)(?:docs?|documentation|man)/")
_DOCS_NAME = re.compile(
    r"(?i)\.(?:md|mdx|markdown|rst|adoc|asciidoc|org)$"
    r"|^(?:readme|changelog|changes|news|history|license|copying|authors|contributing)(?:\.txt)?$"
)
_DATA_NAME = re.compile(r"\.(?:pot?|csv|tsv|jsonl|ndjson|log|dat|snap|geojson|xlf|xliff|txt)$")
_CONFIG_NAME = re.compile(
    r"\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|xml|properties|gradle|mod|in|cmake)$|^\.|^[^.]+$"
    r"|^(?:Dockerfile|CMakeLists|requirements|constraints)"
)
_GENERATED_MARK = re.compile(r"(?i)@generated\b|generated\b[^\n]{0,100}\bdo not (?:edit|modify)")
_BUILT = re.compile(r"(?:^|/)dist/.*\.(?:[cm]?js|d\.[cm]?ts|css|html)$")

_LOCK_FILES = frozenset(
    {"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "go.sum"}
)
_SKIPPED_ENDINGS = {
    **dict.fromkeys(["lock", "lockb", "lockfile"], "lock file"),
    "map": "source map",
    "svg": "image",
    # Only the commonest, to save opening them; the content gives away the rest.
    **dict.fromkeys("png jpg jpeg gif ico pdf mo pyc jar zip gz woff woff2 ttf".split(), "binary"),
}
_MINIFIED_LINE = 500


def kind_of(path: str, text: str = "") -> Kind:
    name = path.rpartition("/")[2]
    if _VENDORED.search(path):
        return "vendored"
    language = language_of(path)
    is_code = language is not None and language.is_code
    if _TEST_FOLDER.search(path) or (is_code and _TEST_NAME.search(name)):
        return "test"
    if _DOCS_NAME.search(name) or (name.endswith(".txt") and _DOCS_FOLDER.search(path)):
        return "docs"
    if _GENERATED_MARK.search(text, 0, 400) or _BUILT.search(path):
        return "generated"
    if _EXAMPLE.search(path) or name.endswith(".ipynb"):
        return "example"
    if is_code or text.startswith("#!"):
        return "source"
    if _CONFIG_NAME.search(name):
        return "config"
    return "data" if _DATA_NAME.search(name) else "source"


def is_named_as_test(path: str) -> bool:
    """Whether a file is named as a test, unlike a fixture or a helper among the tests."""
    name = path.rpartition("/")[2]
    return name != "conftest.py" and _TEST_NAME.search(name) is not None


def skip_reason_by_name(path: str) -> str | None:
    name = path.rpartition("/")[2].lower()
    if name in _LOCK_FILES:
        return "lock file"
    if name.endswith((".min.js", ".min.css", ".min.mjs")):
        return "minified"
    return _SKIPPED_ENDINGS.get(name.rpartition(".")[2]) if "." in name else None


def is_minified(path: str, text: str) -> bool:
    """Whether lines are too long for code. Prose and notebooks may have such lines."""
    long_lines = len(text) > _MINIFIED_LINE * (text.count("\n") + 8)
    return long_lines and not path.endswith((".ipynb", ".txt")) and not _DOCS_NAME.search(path)
