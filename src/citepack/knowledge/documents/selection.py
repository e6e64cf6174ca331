"""Which documents describe the project as it is today."""

import re

from citepack.index.kinds import kind_of

_PROSE = re.compile(
    r"(?i)\.(?:md|mdx|mdc|markdown|rst)$|(?:^|/)(?:readme(?:\.txt)?|docs?/.*\.txt)$"
)
_PLACE = re.compile(r"(?i)^[^/]+$|^\.github/|(?:^|/)(?:docs?/|documentation/|readme[^/]*$)")
_FOR_AGENTS = re.compile(
    r"(?:^|/)(?:(?:AGENTS?|CLAUDE|GEMINI|QWEN|CONVENTIONS)(?:\.\w+)?\.md"
    r"|\.(?:cursor|windsurf|cline)rules|copilot-instructions\.md|[^/]+\.instructions\.md"
    r"|(?:\.(?:claude|cursor|windsurf|agents)|\.clinerules|llm-context)/.*\.mdc?)$"
)
_FOR_CONTRIBUTORS = re.compile(
    r"(?i)(?:^|/)(?:contribut|hacking|develop(?:ment|ing)\b|architecture|releasing|maintain)"
)
_RECORD = re.compile(
    r"(?i)(?:^|[/_. -])(?:change-?(?:logs?|sets?)|history|news|release[-_ ]?notes?|what-?s[-_]?new"
    r"|migrat(?:e|ing|ion)|upgrad\w+|deprecat\w+|breaking|blog|posts|adrs?|decisions|rfcs?|roadmap"
    r"|todo|plans?|archived?|legacy|versioned|issue_template|licen[cs]e|v?\d+\.(?:\d+|x)"
    r"|spike|phase|prd|\d{4}-\d\d-\d\d)(?![a-z])"
    r"|(?:^|/)(?:releases|changes|proposals|specs|research|old|v\d+)[/.]"
    r"|[-_](?:summary|implementation[-_]status)\.|(?:^|/)pr_"
)
_GENERATED = re.compile(
    r"(?i)@generated|\bdo not (?:edit|modify)(?: this| by hand| manually|[^\w ]| -->|$)"
    r"|\b(?:auto-?|automatically |(?:file|page|document) (?:is|was) |<!-- ?|code )generated",
)


def is_current_document(path: str) -> bool:
    """Whether it is a README, an agent's instructions or a manual, and no record of the past."""
    if not (_FOR_AGENTS.search(path) or (_PROSE.search(path) and _PLACE.search(path))):
        return False
    is_fixture = kind_of(path) == "test" and path.count("/") > 1 and not _FOR_AGENTS.search(path)
    return not (is_fixture or kind_of(path) == "vendored" or is_record_of_the_past(path))


def is_record_of_the_past(path: str) -> bool:
    return _RECORD.search(path) is not None


def is_for_agents(path: str) -> bool:
    return _FOR_AGENTS.search(path) is not None


def is_for_contributors(path: str) -> bool:
    """Whether its readers work in this repository. A user's manual names the user's own files."""
    return bool(_FOR_AGENTS.search(path) or _FOR_CONTRIBUTORS.search(path))


def is_tutorial(path: str) -> bool:
    return re.search(r"(?i)tutorial|intro|quick-?start|getting.?started|how-?to", path) is not None


def is_generated(text: str) -> bool:
    return _GENERATED.search(text, 0, 400) is not None
