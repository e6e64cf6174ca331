"""Defines an evidence ZIP's `report.json`, and renders it as an HTML page."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from msgspec import Struct

from citepack.assistant.records import CallApproval, TaskStatus, TreeState, Usage
from citepack.changes.records import Approval
from citepack.core.text import pluralize, printable
from citepack.workshop.conditions import Check
from citepack.workshop.evaluators import EvaluatorVerdict

STATEMENTS = (
    "“Finished” says that the model gave an answer, and nothing of whether it is right.",
    "“Passed” covers the listed conditions only, on the page and the tree state named.",
    "Nothing proves that the page's server was running that tree state.",
    "Secrets are redacted in text, but not in pictures.",
)
_STYLE = """
:root { color-scheme: light dark; --line: #8884; }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.55 system-ui, sans-serif;
  overflow-wrap: anywhere; }
h2 { margin-top: 2.5rem; padding-bottom: .3rem; border-bottom: 1px solid var(--line); }
table { width: 100%; margin: .8rem 0; border-collapse: collapse; overflow-wrap: break-word; }
th, td { padding: .3rem 1rem .3rem 0; border-top: 1px solid var(--line); text-align: left;
  vertical-align: top; }
blockquote { margin: .8rem 0; padding-left: 1rem; border-left: 3px solid var(--line);
  white-space: pre-wrap; }
img { max-width: 100%; border: 1px solid var(--line); }
"""


class ChangedPath(Struct, frozen=True):
    path: str
    before_sha256: str | None
    after_sha256: str | None
    how: str
    """`written by a tool`, or the state of its proposal: `open`, `applied` or `undone`."""


class LaterStep(Struct, frozen=True):
    """A try at a step that followed the task in its recipe's run."""

    title: str
    outcome: str
    summary: str
    check: str | None


class TaskReport(Struct, frozen=True, kw_only=True):
    id: str
    created_at: str
    request: str
    status: TaskStatus
    answer: str
    error: str | None
    model: str | None
    usage: Usage
    proposal: str | None
    changed: list[ChangedPath]
    call_approvals: list[CallApproval]
    approvals: list[Approval]
    verdicts: list[EvaluatorVerdict]
    before: TreeState | None
    after: TreeState | None
    checks: list[str]
    """The checks that ran while this task's proposal was applied and unchanged."""
    later_steps: list[LaterStep]
    side: str | None
    """`a` or `b`, when it was done in a comparison's copy and not in the project."""


class ReportedVersion(Struct, frozen=True):
    member: str
    cut: bool


class CheckpointReport(Struct, frozen=True):
    task: str
    path: str
    before: ReportedVersion | None
    after: ReportedVersion | None
    """None where there was no file, or no text of it was kept."""


class Report(Struct, frozen=True, kw_only=True):
    version: int = 1
    created_at: str
    project: str
    tree: TreeState | None
    statements: Sequence[str] = STATEMENTS
    tasks: list[TaskReport]
    cost: float | None
    """An estimate in US dollars; None when a price isn't known."""
    checks: list[Check]
    outdated_checks: list[str]
    """Those whose files have changed since."""
    baselines: list[str]
    checkpoints: list[CheckpointReport]
    omitted: list[str]


def total_cost(usages: Iterable[Usage]) -> float | None:
    costs = [usage.cost for usage in usages]
    return None if None in costs else sum(cost or 0 for cost in costs)


def cost_text(cost: float | None) -> str:
    return "price unknown" if cost is None else f"about ${cost:.4f}"


def tree_text(tree: TreeState | None) -> str:
    if tree is None:
        return "unknown"
    return f"files {tree.sha256[:12]}" + (f" on commit {tree.head[:10]}" if tree.head else "")


def report_page(report: Report) -> str:
    head = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"script-src 'none'; connect-src 'none'\">"
        f"{_tag('title', f'Evidence: {report.project}')}<style>{_STYLE}</style>"
    )
    return "\n".join([head, *_body(report), "</html>\n"])


def _body(report: Report) -> Iterator[str]:
    yield _tag("h1", f"Evidence: {report.project}")
    totals = [pluralize(len(report.tasks), "task"), pluralize(len(report.checks), "check")]
    yield _tag("p", f"{', '.join(totals)}; cost: {cost_text(report.cost)}.")
    yield _tag("p", f"Made at {report.created_at}, with {tree_text(report.tree)}.")
    yield _list(report.statements)
    for task in report.tasks:
        yield from _task(task)
    yield _tag("h2", "Conditions")
    if not report.checks:
        yield _tag("p", "No conditions were checked, so nothing here is verified.")
    for check in report.checks:
        yield _tag("h3", f"{check.id}: {check.summary}")
        yield _tag("p", f"{check.url} ({check.setting}) at {check.created_at}.")
        since = " The files have changed since." if check.id in report.outdated_checks else ""
        yield _tag("p", f"Tree state: {tree_text(check.tree)}.{since}")
        rows = [
            ("passed" if r.passed else "FAILED", r.condition, r.observed) for r in check.results
        ]
        yield _table(("Result", "Condition", "Observed"), rows)
        yield _picture(check.screenshot) or _tag("p", "Its picture isn't included.")
    if report.baselines:
        yield _tag("h2", "Baselines")
        yield from (_tag("h3", member) + _picture(member) for member in report.baselines)
    if report.checkpoints:
        yield _tag("h2", "Checkpoints")
        versions = [(c.path, _version(c.before), _version(c.after)) for c in report.checkpoints]
        yield _table(("File", "Before", "After"), versions)
    if report.omitted:
        yield _tag("h2", "Left out") + _list(report.omitted)


def _task(task: TaskReport) -> Iterator[str]:
    yield _tag("h2", f"{task.id}: {task.status.replace('_', ' ')}")
    yield _tag("blockquote", task.request)
    if task.side:
        yield _tag("p", f"Done in copy {task.side.upper()} of a comparison, not in the project.")
    yield _tag("p", task.error or task.answer)
    yield _tag("p", f"Model: {task.model or 'none'}; cost: {cost_text(task.usage.cost)}.")
    yield _tag("p", f"Checks on its applied change: {', '.join(task.checks) or 'none'}.")
    changed = [
        (c.path, c.how, (c.before_sha256 or "none")[:12], (c.after_sha256 or "none")[:12])
        for c in task.changed
    ]
    yield _table(("Changed path", "State", "Before", "After"), changed)
    approvals = [
        *((a.at, a.name, a.channel, a.subject, a.granted) for a in task.call_approvals),
        *((a.created_at, a.name, a.channel, a.proposal or "a step", True) for a in task.approvals),
    ]
    answers = [(*row[:-1], "yes" if row[-1] else "no") for row in approvals]
    yield _table(("Asked at", "Who", "Through", "For", "Approved"), answers)
    verdicts = [
        (v.name, v.status, "" if v.score is None else v.score, v.reason) for v in task.verdicts
    ]
    yield _table(("Evaluator", "Result", "Score", "Reason"), verdicts)
    steps = [(s.title, s.outcome, s.summary, s.check or "") for s in task.later_steps]
    yield _table(("Later step of its recipe", "Outcome", "Summary", "Check"), steps)


def _version(version: ReportedVersion | None) -> str:
    if version is None:
        return "none"
    return f"{version.member} (cut)" if version.cut else version.member


def _tag(name: str, words: object) -> str:
    return f"<{name}>{escape(printable(str(words)))}</{name}>"


def _list(items: Iterable[str]) -> str:
    return f"<ul>{''.join(_tag('li', item) for item in items)}</ul>"


def _picture(member: str) -> str:
    return f'<img alt="The page" src="{escape(member)}">' if member else ""


def _table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = ["".join(_tag("th", heading) for heading in headings)]
    lines += ["".join(_tag("td", cell) for cell in row) for row in rows]
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>" if rows else ""
