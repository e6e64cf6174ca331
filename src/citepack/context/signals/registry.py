"""Every signal. A function's name is its key in `weights.json`."""

from citepack.context.signals import file_priors, history, mentions, references, text
from citepack.context.signals.signal import BroadSignal, CloseSignal

BROAD: tuple[BroadSignal, ...] = (
    text.text,
    text.title,
    text.prose,
    text.path_words,
    text.path_words_in_title,
    text.name_words,
    mentions.defines_symbol,
    mentions.surest_symbol,
    mentions.defines_member,
    mentions.named_path,
    mentions.named_module,
    mentions.named_line,
    mentions.stack_frame,
    mentions.in_short_trace,
    history.similar_commits,
    history.similar_commits_for_title,
    history.closest_commit,
    history.named_commit,
    references.imported_by_matching_test,
    references.changed_with_matching_test,
)
"""Run over the whole repository."""

CLOSE: tuple[CloseSignal, ...] = (
    text.file_name,
    text.foreign_folder,
    text.best_name,
    text.best_chunk,
    text.best_chunk_for_title,
    text.error_text,
    text.title_phrases,
    history.churn,
    history.recently_changed,
    references.named_like_matching_test,
    references.described_by_matching_page,
    references.imported_by_leader,
    references.imports_leader,
    references.beside_leader,
    file_priors.size,
    file_priors.package_front,
    file_priors.not_parsed,
    file_priors.many_imports,
)
"""Run over the shortlist."""

EITHER_WAY = frozenset(
    {
        file_priors.size,
        file_priors.package_front,
        file_priors.not_parsed,
        text.foreign_folder,
        history.churn,
    }
)
"""These may count against a file. The others are reasons for it, so their weights stay positive."""
