"""The Korean words of a task that are worth translating. This needs no model."""

import re

from citepack.context.query import Query
from citepack.context.task.stopwords import VAGUE
from citepack.index.records import Field
from citepack.index.terms import term_id, word_terms

FUNCTION_WORDS = """
    그 이 저 것 수 등 때 좀 더 또 를 은 는 에서 으로 하고 하는 있는 있어 없는 어디야 뭐야 왜 어떻게
    그리고 하지만 합니다 해요 했다 인가요 싶어요 주세요 있나요 되는 같은 대한 그냥 정말 여기 거기
    """.split()
"""They mean next to nothing, so what their vectors share is only that they are Korean."""

_ASKING = r"어디|어느|어떤|무엇|궁금|알려|찾아줘|보여줘|부분|코드|함수|로직|구현|기능|방법"
_MAX_WORDS = 40


def foreign_words(query: Query) -> list[str]:
    """Return the Korean words to translate: none if the source (its comments, say) has half."""
    parts = query.task.parts
    words = [
        word
        for word in dict.fromkeys(re.findall("[가-힣]{2,}", f"{parts.title} {parts.prose}"))
        if word not in FUNCTION_WORDS and word not in VAGUE and not re.match(_ASKING, word)
    ][:_MAX_WORDS]
    foreign = [word for word in words if not _in_source(query, word)]
    return foreign if 2 * len(foreign) > len(words) else []


def _in_source(query: Query, word: str) -> bool:
    documents = query.snapshot.contents.documents
    holders = query.fields[Field.BODY].strengths.get(term_id(word_terms(word)[0]), ())
    return any(documents[number].kind == "source" for number in holders)


def stems(word: str) -> list[str]:
    """Return a word's prefixes. One is its stem, since particles and endings follow that."""
    return [word[:length] for length in range(2, min(len(word), 8) + 1)]
