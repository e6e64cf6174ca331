"""Bringing in the `meaning` extra. A task that can't gain from it loads none of it."""

from typing import TYPE_CHECKING

from citepack.context.query import Query
from citepack.context.ranking import Ranking
from citepack.context.verdict import judge
from citepack.operations.project import Project

if TYPE_CHECKING:
    from citepack.context.notes.pack_notes import PackNotes


def with_meaning(project: Project, ranking: Ranking, notes: "PackNotes | None" = None) -> Ranking:
    """Ranked again with guesses at the task's Korean words, if the user has chosen a model."""
    query = ranking.query
    if query.task.text.isascii():
        return ranking
    from citepack.context.embeddings.korean import foreign_words
    from citepack.core.user_settings import meaning_model

    korean = foreign_words(query)
    if not korean or not (model := meaning_model()):
        return ranking
    if (notes.verdict if notes else judge)(ranking).actionability == "ready":
        return ranking
    from citepack.core.extras import require_extra

    require_extra("meaning")
    from citepack.context.embeddings.encoder import load_encoder
    from citepack.context.embeddings.model_files import model_folder
    from citepack.context.embeddings.translation import guess, with_guesses
    from citepack.context.embeddings.vocabulary import vectors_of, words_of

    if not (english := words_of(query.snapshot)):
        return ranking
    encoder = load_encoder(model_folder(model, project.notify))
    vectors = vectors_of(english, encoder, project.state_dir / "meaning.cache", project.notify)
    task = with_guesses(query.task, guess(korean, english, vectors, encoder))
    return Ranking(Query(query.snapshot, task), ranking.weights, ranking.favoured, ranking.excluded)
