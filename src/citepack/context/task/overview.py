"""Recognizes a request for an overview, such as "what does this repo do".

Every word must belong to such a request, so "fix the overview page" is an ordinary task.
"""

from citepack.index.snapshot import Snapshot

_MAX_CHARS = 160
_SPACES = str.maketrans(dict.fromkeys('?!,;:"`()', " ") | {"\u2019": "'"})
_OVERVIEWS = frozenset("overview tour orientation onboarding 개요".split())
_SUBJECTS = frozenset(
    "repo repository project codebase code app application library package tool monorepo".split()
)
_QUESTIONS = frozenset(
    """what what's whats explain describe summarize summarise summary tell understand introduce
    introduction intro outline structure structured organized organised architecture layout laid
    walk walkthrough around purpose parts components""".split()
)
_FILLERS = frozenset(
    """a about all an and are at base big brief briefly can could do does doing entire explore
    for general get give help here hi high high-level how i i'd i'm im in is it it's its just
    level like look looking main me my need new of on out overall picture please pls provide quick
    quickly short should show source thanks through to us want we
    where whole work works would you""".split()
)
_POINTERS = frozenset("this the our".split())
_PHRASES = (
    "what is this",
    "what's this",
    "what does this do",
    "what is this about",
    "what am i looking at",
    "where do i start",
    "where should i start",
    "where do i begin",
    "show me around",
)
# Korean joins particles and endings to a word, so these are its beginnings.
_KOREAN_SUBJECTS = ("프로젝트", "저장소", "레포", "리포지토리", "코드베이스")
_KOREAN_QUESTIONS = ("개요", "구조", "설명", "소개", "요약", "뭐", "뭘", "무엇", "무슨", "알려")
_KOREAN_FILLERS = frozenset(
    "이 우리 전체 좀 줘 주세요 해 해줘 하는 하나요 일을 거야 건가요 대해".split()
)


def overview_asked_of(task: str, snapshot: Snapshot) -> str | None:
    """The folder that the task wants an overview of: empty for the project, else ending in `/`."""
    if len(task) > _MAX_CHARS:
        return None
    typed = [word for word in (w.rstrip(".") for w in task.translate(_SPACES).split()) if word]
    words = [word.lower() for word in typed]
    if _is_set_phrase(words) or _is_korean_request(words):
        return ""
    known = (_OVERVIEWS, _SUBJECTS, _QUESTIONS, _FILLERS, _POINTERS)
    others = [word for word in typed if not any(word.lower() in group for group in known)]
    wants_overview = not _OVERVIEWS.isdisjoint(words)
    asks = _QUESTIONS.intersection(words) or ("how" in words and words[-1] in ("work", "works"))
    if len(others) > 1 or not (wants_overview or asks):
        return None
    if others and others[0].lower() == snapshot.root.name.lower():
        # `Flask` may be the project, or a class of it.
        return (
            ""
            if wants_overview or others[0].islower() or not snapshot.defining(others[0])
            else None
        )
    if others:
        folder = others[0].removeprefix("./").rstrip("/") + "/"
        is_folder = wants_overview and any(path.startswith(folder) for path in snapshot.files)
        return folder if is_folder else None
    if _names_the_project(typed):
        return ""
    # "Where is the overview?" asks about a feature of that name.
    return "" if wants_overview and {"what", "how", "where", "is"}.isdisjoint(words) else None


def _is_set_phrase(words: list[str]) -> bool:
    """Whether it is one of the phrases, with nothing around it but words such as "in this repo"."""
    for phrase in _PHRASES:
        before, found, after = f" {' '.join(words)} ".partition(f" {phrase} ")
        if found and set(f"{before} {after}".split()) <= _FILLERS | _POINTERS | _SUBJECTS:
            return True
    return False


def _names_the_project(typed: list[str]) -> bool:
    """Whether it says "this repo" or "project structure". "The Repository" may be a class."""
    for before, word, after in zip(["", *typed], typed, [*typed[1:], ""], strict=False):
        if word.lower() in _SUBJECTS and (
            before.lower() == "this"
            or word.lower() in ("repo", "codebase")
            or (word.islower() and before.lower() in (*_POINTERS, "whole", "entire"))
            or after.lower() in ("overview", "structure", "architecture")
        ):
            return True
    return False


def _is_korean_request(words: list[str]) -> bool:
    meaningful = [word for word in words if word not in _KOREAN_FILLERS]
    return (
        any(word.startswith(_KOREAN_SUBJECTS) for word in meaningful)
        and any(word.startswith(_KOREAN_QUESTIONS) for word in meaningful)
        and all(word.startswith(_KOREAN_SUBJECTS + _KOREAN_QUESTIONS) for word in meaningful)
    )
