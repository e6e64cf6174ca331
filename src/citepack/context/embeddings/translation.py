"""Translates each Korean word to the nearest English word in the repository's own names.

The guesses become terms of the task, so every signal, reason and excerpt works on them as usual.
"""

import numpy as np
from msgspec import Struct, structs

from citepack.context.embeddings.encoder import Encoder, Vectors, unit
from citepack.context.embeddings.korean import FUNCTION_WORDS, stems
from citepack.context.task.parsing import ParsedTask
from citepack.index.terms import term_id, word_terms

_LEAST_LIKENESS = 0.25
_FULL_WEIGHT = 2.0


class Guess(Struct, frozen=True):
    korean: str
    english: str
    likeness: float


def guess(korean: list[str], english: list[str], vectors: Vectors, encoder: Encoder) -> list[Guess]:
    """Translate the Korean words, the surest first. `vectors` are those of `english`."""
    # Words that the model hardly knows crowd together, and would be everything's nearest.
    # Taking out what each language's words have in common leaves what they mean.
    spelt = list(dict.fromkeys([*FUNCTION_WORDS, *(s for word in korean for s in stems(word))]))
    encoded = encoder.encode(spelt)
    common = [encoded[: len(FUNCTION_WORDS)].mean(axis=0), vectors.mean(axis=0)]
    basis = np.linalg.qr(np.array(common).T)[0]
    ours, theirs = (unit(side - side @ basis @ basis.T) for side in (encoded, vectors))
    likeness = dict(zip(spelt, ours @ theirs.T, strict=True))
    guesses = []
    for word in korean:
        row = np.max([likeness[stem] for stem in stems(word)], axis=0)
        if row.max() > _LEAST_LIKENESS:
            guesses.append(Guess(word, english[row.argmax()], float(row.max())))
    return sorted(guesses, key=lambda found: -found.likeness)


def with_guesses(task: ParsedTask, guesses: list[Guess]) -> ParsedTask:
    """Add guesses to the task's terms, weighted by similarity. They never replace its own terms."""
    weights, spellings = {}, {}
    for found in guesses:
        term = term_id(word_terms(found.english)[0])
        if term not in task.terms and term not in weights:
            sureness = (found.likeness - _LEAST_LIKENESS) / (1 - _LEAST_LIKENESS)
            weights[term] = round(_FULL_WEIGHT * sureness, 3)
            spellings[term] = f"{found.english} ({found.korean})"
    return structs.replace(
        task,
        terms=task.terms | weights,
        title_terms=task.title_terms | weights,
        prose_terms=task.prose_terms | weights,
        spellings=task.spellings | spellings,
        guesses=tuple(spellings.values()),
    )
