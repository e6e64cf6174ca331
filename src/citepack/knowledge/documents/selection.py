"""Which documents describe the project as it is today."""

import re

from citepack.index.kinds import kind_of

_PROSE = re.compile(
    r"(?i)\.(?:md|mdx|mdc|markdown|rst)$|(?:^|/)(?:readme(?:\.txt)?|docs?/.*\.txt)$"
)
_PLACE = re.compile(r"(?i)^[^/]+$|^\.github/|(?:^|/)(?:docs?/|documentation/|readme[^/]*$)")
_IN_SITE = re.compile(r"(?:^|/)(?:docs?|documentation)/")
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
    r"|(?:^|/)(?:releases|changes|updates|proposals|specs|research|reports"
    r"|investigations|old|v\d+)[/.]"
    r"|[-_](?:summary|implementation[-_]status|fix|fixes|report)\.|(?:^|/)(?:pr_|(?:pr|issue)-?\d)"
)
_STANDING = re.compile(r"(?i)(?:^|/)(?:readme|index|contributing|hacking|security|install)[^/]*$")
_RECORD_TITLE = re.compile(
    r"(?i)\b(?:report|analysis|summary|plan|proposal|retrospective|post-?mortem|audit|findings"
    r"|investigation|assessment|comparison|results|progress|status|tasks|checklist|design doc\w*"
    r"|requirements doc\w*|meeting|session notes|handoff|completed?)\W*(?:$|[:(-] |for |of )"
)
_RECORD_FIELD = re.compile(
    r"(?im)^[>*_ -]*(?:(?:\w+ )?date|created|completed)[*_]*:[*_ \"']*(?:\w+\.? ){0,2}[\d, ]*20\d\d"
    r"|^[>*_ -]*status[*_]*:\W*(?:draft|propos|plan|accept|approv|implement|complet|done"
    r"|in.progress|supersed|archiv|resolv|phase|design)"
)
_TEMPLATE = re.compile(r"(?i)(?:^|[/_.-])template\.\w+$")
_TEMPLATE_FOLDER = re.compile(r"(?i)(?:^|/)(?:[\w-]*templates?|scaffolds?|skeleton|boilerplate)/")
_GENERATED = re.compile(
    r"(?i)@generated|\bdo not (?:edit|modify)(?: this| by hand| manually|[^\w ]| -->|$)"
    r"|\b(?:auto-?|automatically |(?:file|page|document) (?:is|was) |<!-- ?|code )generated",
)


def is_current_document(path: str) -> bool:
    """Whether it is a README, an agent's instructions or a manual, and no record of the past."""
    if not (_FOR_AGENTS.search(path) or (_PROSE.search(path) and _PLACE.search(path))):
        return False
    is_fixture = kind_of(path) == "test" and path.count("/") > 1 and not _FOR_AGENTS.search(path)
    # A template will be read somewhere else. In a site, such a folder is a topic.
    if _TEMPLATE.search(path) or (_TEMPLATE_FOLDER.search(path) and not is_in_site(path)):
        return False
    return not (is_fixture or kind_of(path) == "vendored" or is_record_of_the_past(path))


def is_record_of_the_past(path: str) -> bool:
    return _RECORD.search(path) is not None


def reads_as_a_record(path: str, text: str) -> bool:
    """Whether it opens as a plan or a report does, or is a list of tasks that are ticked off."""
    if is_standing(path):
        return False
    title = re.search(r"(?m)^# (.*)", text[:800])
    is_titled = bool(title and _RECORD_TITLE.search(title[1]) and len(title[1].split()) > 1)
    return is_dated(text) or is_titled or text.count("- [x] ") >= 3


def is_standing(path: str) -> bool:
    """Whether its name says that it is kept up to date, however it opens."""
    return bool(_STANDING.search(path)) or (is_for_agents(path) and path.count("/") < 3)


def is_dated(text: str) -> bool:
    """Whether it opens with a date or a status. A site's front matter dates every page."""
    return _RECORD_FIELD.search(re.sub(r"(?s)\A---\n.*?\n---\n", "", text), 0, 800) is not None


def is_in_site(path: str) -> bool:
    return _IN_SITE.search(path) is not None


def is_for_agents(path: str) -> bool:
    return _FOR_AGENTS.search(path) is not None


def is_for_contributors(path: str) -> bool:
    """Whether its readers work in this repository. A user's manual names the user's own files."""
    return bool(_FOR_AGENTS.search(path) or _FOR_CONTRIBUTORS.search(path))


def is_tutorial(path: str) -> bool:
    return re.search(r"(?i)tutorial|intro|quick-?start|getting.?started|how-?to", path) is not None


def is_generated(text: str) -> bool:
    return _GENERATED.search(text, 0, 400) is not None
