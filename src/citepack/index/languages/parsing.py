"""A file's outline. Text arrives decoded, with `\\n` for every line end."""

from importlib import import_module
from typing import TYPE_CHECKING

from citepack.index.languages.chunking import Chunker
from citepack.index.languages.documents import markdown, notebook, rst, web
from citepack.index.languages.outline import Outline, ParseLimitError
from citepack.index.languages.registry import Language, language_of

if TYPE_CHECKING:
    from citepack.index.languages.syntax import Grammar

__all__ = ["ParseLimitError", "grammar_of", "outline"]

_LOADED = {"html": web.loaded_by_page, "css": web.loaded_by_styles}


def outline(path: str, text: str) -> Outline:
    """What the file defines and imports, and its chunks. May raise `ParseLimitError`."""
    language = language_of(path, text)
    if language and language.grammar:
        # Imported here, as in `calls`, so that tree-sitter loads only for code.
        from citepack.index.languages.definitions import outline_code

        try:
            return outline_code(grammar_of(language, text), text)
        except ParseLimitError:
            if not language.keeps_to_text:
                raise
    family = language.family if language else ""
    if family == "sql":
        from citepack.index.languages import sql  # its patterns are slow to compile

        return sql.outline(text)
    if family == "markdown":
        return markdown.outline(text)
    if family == "rst" or (not family and path.endswith(".txt") and rst.is_likely(text)):
        return rst.outline(text)
    if family == "notebook" and (cells := notebook.outline(text)):
        return cells
    chunker = Chunker(text)
    chunker.add(1, len(chunker.lines))
    loaded = _LOADED[family](text) if family in _LOADED else ()
    return Outline([], chunker.chunks, list(loaded))


def grammar_of(language: Language, text: str) -> "Grammar":
    module, name = language.grammar.split(":")
    if name == "JAVASCRIPT" and "@flow" in text[:2000]:
        name = "TSX"  # Flow's types are close enough to TypeScript's
    grammar: Grammar = getattr(import_module(f"{__package__}.grammars.{module}"), name)
    return grammar
