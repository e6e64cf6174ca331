"""`citepack knowledge`: read, lint, confirm and refresh wiki pages."""

from collections import Counter

import click
from msgspec import structs

from citepack.cli import prompts
from citepack.cli.groups import Group
from citepack.cli.options import current_project
from citepack.cli.output import colour_diff, describe, emit, exit_if
from citepack.cli.views.changes import proposal_text
from citepack.cli.views.knowledge import shown_option
from citepack.core.text import one_line, pluralize
from citepack.knowledge.concept import CONCEPT_TYPES
from citepack.knowledge.coverage import UNCONFIRMED
from citepack.knowledge.findings import some_of
from citepack.operations.changes.apply import ApplyRequest, apply
from citepack.operations.changes.new_concept import NewConcept, new_concept
from citepack.operations.knowledge import concepts
from citepack.operations.knowledge.concepts import ConceptSummary

_MAX_FILES_SHOWN = 15


@click.group("knowledge", cls=Group)
def command() -> None:
    """Read and maintain the project's wiki.

    It also reads other bundles in the Open Knowledge Format (OKF).
    """


@command.command("list")
@click.option("--bundle", metavar="NAME", help="Only this bundle.")
@click.option("--all", "with_packaged", is_flag=True, help="Include citepack's own bundles.")
def list_(bundle: str | None, with_packaged: bool) -> None:
    """List the pages."""
    request = concepts.ListConcepts(bundle, with_packaged)
    emit(concepts.list_concepts(current_project(), request), _listing)


@command.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", default=10, show_default=True, help="How many to list.")
def search(query: tuple[str, ...], limit: int) -> None:
    """Search the project's pages, then citepack's own concepts and guide."""
    request = concepts.SearchConcepts(" ".join(query), limit)
    emit(concepts.search_concepts(current_project(), request), _listing)


@command.command()
@click.argument("concept_id", metavar="ID")
def show(concept_id: str) -> None:
    """Show a page, by its id, BUNDLE:ID or path."""
    emit(concepts.show_concept(current_project(), concepts.ShowConcept(concept_id)), _page)


@command.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
def lint(paths: tuple[str, ...]) -> None:
    """Check okf/ strictly, and other bundles against the specification."""
    report = concepts.lint_wiki(current_project(), concepts.LintWiki(paths))
    emit(report, _findings)
    exit_if(any(found.severity == "error" for found in report.diagnostics))


@command.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
def status(paths: tuple[str, ...]) -> None:
    """Show which files are covered, stale and unindexed."""
    emit(concepts.wiki_status(current_project(), concepts.WikiStatus(paths)), _coverage)


@command.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--all", "every", is_flag=True, help="Every page that names files.")
@shown_option
def confirm(ids: tuple[str, ...], every: bool, shown: tuple[str, ...]) -> None:
    """Record that you checked these pages against today's code."""
    request = concepts.ConfirmConcepts(ids, every, shown)
    emit(concepts.confirm_concepts(current_project(), request), _confirmed)


@command.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--title", help="By default, from the files' names.")
@click.option("--id", "concept_id", metavar="ID", help="The page's name in okf/, without .md.")
@click.option(
    "--type",
    "kind",
    type=click.Choice(CONCEPT_TYPES),
    default="component",
    show_default=True,
    help="What the page describes.",
)
@click.option("--description", help="One sentence.")
@prompts.yes_option
def new(
    paths: tuple[str, ...],
    title: str | None,
    concept_id: str | None,
    kind: str,
    description: str | None,
    yes: bool,
) -> None:
    """Draft a page for some files or folders from their symbols, as a proposal."""
    project = current_project()
    view = new_concept(project, NewConcept(paths, title, concept_id, kind, description))
    if view.status == "ready" and (
        channel := prompts.confirm(yes, lambda: proposal_text(view, next_step=False), "Write it?")
    ):
        result = apply(project, ApplyRequest(view.id, channel))
        written = result.paths[0]
        confirming = f"citepack knowledge confirm {one_line(written)}"
        advice = f"Fill it in, remove `status: draft`, then run `{confirming}`."
        lines = [f"Wrote {one_line(written)}. {advice}", *map(describe, result.diagnostics)]
        emit(structs.replace(view, applied=True), lambda _: "\n".join(lines))
    else:
        emit(view, proposal_text, colour_diff)
        exit_if(view.status != "ready")


@command.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
def refresh(ids: tuple[str, ...]) -> None:
    """Preview updates to stale pages, or to those named. Renamed files need no model."""
    # `citepack --help` loads this module, and the assistant is slow to import.
    from citepack.cli.views.tasks import refresh_text, terminal_control
    from citepack.operations.assistant.refresh import RefreshRequest, refresh_knowledge

    result = refresh_knowledge(current_project(), RefreshRequest(ids, terminal_control()))
    emit(result, refresh_text, colour_diff)
    is_blocked = result.proposal is not None and result.proposal.status != "ready"
    exit_if(is_blocked or any(page.outcome in ("failed", "waiting") for page in result.pages))


def _listing(result: concepts.ConceptList) -> str:
    width = max((len(concept.reference) for concept in result.concepts), default=0)
    rows = [
        one_line(f"{c.reference:{width}}  {c.freshness:7}  {c.title} ({', '.join(_marks(c))})")
        for c in result.concepts
    ]
    advice = _to_confirm([c.reference for c in result.concepts if UNCONFIRMED in c.doubts])
    return "\n".join([*(rows or ["No pages."]), *map(describe, result.diagnostics), *advice])


def _to_confirm(ids: list[str]) -> list[str]:
    if not ids:
        return []
    named = one_line(", ".join(ids[:3])) + (f" and {len(ids) - 3:,} more" if ids[3:] else "")
    return [
        f"Never confirmed: {named}. Until `citepack knowledge confirm ID` ties a page to "
        "today's code, it stays `unknown`, and can't make a pack ready."
    ]


def _marks(concept: ConceptSummary) -> list[str]:
    expiry = [f"stale after {concept.stale_after}"] if concept.stale_after else []
    return concept.reasons or [concept.type or "no type", concept.trust, concept.status, *expiry]


def _page(concept: concepts.ConceptDetail) -> str:
    written = " at ".join(filter(None, (concept.generated_by, concept.generated_at)))
    rows = {
        "page": concept.path,
        "about": concept.description,
        "state": ", ".join(_marks(concept)),
        "freshness": ": ".join(filter(None, (concept.freshness, some_of(concept.doubts, 10)))),
        "digest": concept.digest,
        "generated": written,
        "key files": ", ".join(concept.key_files),
        "symbols": ", ".join(concept.symbols),
        "aliases": ", ".join(concept.aliases),
        "sources": ", ".join(concept.sources),
        "related": ", ".join(concept.related),
        **{
            name: str(concept.metadata.get(name) or "")
            for name in ("confidence", "validation_state", "review_by")
        },
    }
    facts = [one_line(f"  {name}: {value}") for name, value in rows.items() if value]
    return "\n".join([one_line(concept.title), *facts, "", concept.body.rstrip()])


def _findings(report: concepts.LintReport) -> str:
    severities = Counter(found.severity for found in report.diagnostics)
    totals = ", ".join(pluralize(severities[word], word) for word in ("error", "warning"))
    total = f"{pluralize(report.pages, 'page')}: {totals}."
    return "\n".join([*map(describe, report.diagnostics), total, *_to_confirm(report.unconfirmed)])


def _coverage(report: concepts.CoverageReport) -> str:
    counts = {
        "covered": report.covered,
        "stale": report.stale,
        "unconfirmed": report.unconfirmed,
        "unindexed": report.unindexed,
    }
    lines = [
        "Files: " + ", ".join(f"{len(paths):,} {name}" for name, paths in counts.items()) + "."
    ]
    doubtful = [
        c for c in report.concepts if c.doubts and (c.key_files or c.freshness != "unknown")
    ]
    if doubtful:
        lines += ["", "Pages to check, then `citepack knowledge confirm ID`:"]
        lines += (
            one_line(f"  {c.reference}  {c.freshness}: {some_of(c.doubts)}") for c in doubtful
        )
    if report.unindexed:
        lines += ["", "In no page; `citepack knowledge new PATH...` drafts one:"]
        lines += (one_line(f"  {line}") for line in _by_folder(report.unindexed))
    if report.drafts_waiting:
        waiting = pluralize(report.drafts_waiting, "draft")
        lines += ["", f"{waiting} waiting: `citepack draft review`."]
    return "\n".join([*lines, *map(describe, report.diagnostics)])


def _by_folder(paths: list[str]) -> list[str]:
    if len(paths) <= _MAX_FILES_SHOWN:
        return paths
    folders = Counter(path.rpartition("/")[0] or "." for path in paths)
    shown = folders.most_common(_MAX_FILES_SHOWN)
    rest = len(folders) - len(shown)
    lines = [f"{folder}/  {pluralize(count, 'file')}" for folder, count in shown]
    return [*lines, f"and {pluralize(rest, 'more folder')}"] if rest else lines


def _confirmed(result: concepts.ConceptList) -> str:
    lines = [
        f"Confirmed {c.reference}" + (f", but {some_of(c.doubts)}." if c.doubts else ".")
        for c in result.concepts
    ]
    return "\n".join(map(one_line, lines)) or "No page names files."
