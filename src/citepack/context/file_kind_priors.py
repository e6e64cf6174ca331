"""Score penalties for each kind of file (tests, docs...), given what the task asks for.

These are set by judgement and checked on short queries. They can't be fitted: in the fitting
tasks only source files count as answers.
"""

import re

from citepack.context.task.parsing import ParsedTask
from citepack.index.kinds import Kind

_PENALTIES: dict[Kind, float] = {
    "source": 0.0,
    "config": 2.0,
    "example": 4.0,
    "generated": 4.0,
    "vendored": 5.0,
    "docs": 5.0,
    "data": 5.0,
    "test": 6.0,
}
_ASKS_FOR: dict[Kind, str] = {
    "test": r"\b(?:tests?|specs?|flaky|coverage)\b|테스트",
    "docs": r"\b(?:docs?|documentation|documented|readme|guide|tutorial|changelog)\b|문서|가이드",
    "example": r"\b(?:examples?|samples?|demos?|benchmarks?|notebooks?)\b|예제",
    "vendored": r"\b(?:vendor(?:ed)?|third.party)\b",
    "config": r"\b(?:ci|workflows?|docker\w*|makefile|dependenc(?:y|ies)|manifest)\b",
    "data": r"\b(?:translations?|fixtures?|csv)\b|번역",
}
_HOW_TO = (
    r"^(?:how (?:do|can|should) (?:i|we|you)|how to|what (?:is|are)|why)\b"
    r"|방법|어떻게|무엇|사용법|사용 예|이유"
)


def kind_penalties(task: ParsedTask) -> dict[Kind, float]:
    """What to take off each kind's score."""
    title = task.parts.title.lower()
    # A report's title mentions tests or docs in passing; a short request means it.
    is_report = task.is_report
    penalties = {kind: amount * (2 if is_report else 1) for kind, amount in _PENALTIES.items()}
    if not is_report and re.search(_HOW_TO, title):
        penalties["docs"] = 0.0
    for kind, words in _ASKS_FOR.items():
        if re.search(words, title):
            penalties[kind] = penalties[kind] / 2 if is_report else -2.0
    return penalties
