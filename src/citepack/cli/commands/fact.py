"""`citepack fact`: add, list, confirm and retire facts."""

from typing import get_args

import click

from citepack.cli.groups import Group
from citepack.cli.options import current_project
from citepack.cli.output import describe, emit
from citepack.cli.views.knowledge import note_block, shown_option, source_option, typed_text
from citepack.core.text import one_line
from citepack.core.types import Freshness
from citepack.knowledge.views import FactView
from citepack.operations.knowledge import facts


@click.group("fact", cls=Group)
def command() -> None:
    """Keep facts that are tied to the lines that show them."""


@command.command()
@click.argument("text")
@source_option
@click.option("--key", help="What the fact is about. Facts with one key must agree.")
@shown_option
def add(text: str, sources: tuple[str, ...], key: str | None, shown: tuple[str, ...]) -> None:
    """Write down a fact. `-` reads TEXT from standard input."""
    request = facts.AddFact(typed_text(text), sources, key, shown)
    emit(facts.add_fact(current_project(), request), _block)


@command.command("list")
@click.argument("path", required=False)
@click.option("--freshness", type=click.Choice(get_args(Freshness)), help="Only such facts.")
@click.option("--all", "with_retired", is_flag=True, help="Include retired facts.")
def list_(path: str | None, freshness: Freshness | None, with_retired: bool) -> None:
    """List the facts, or those about PATH, each checked against today's code."""
    request = facts.ListFacts(path, freshness, with_retired)
    emit(facts.list_facts(current_project(), request), _listing)


@command.command()
@click.argument("fact_id", metavar="ID")
def show(fact_id: str) -> None:
    """Show a fact and its history."""
    emit(facts.show_fact(current_project(), facts.ShowFact(fact_id)), _detail)


@command.command()
@click.argument("fact_id", metavar="ID")
@source_option
@shown_option
def confirm(fact_id: str, sources: tuple[str, ...], shown: tuple[str, ...]) -> None:
    """Record that a fact is true of today's code."""
    emit(facts.confirm_fact(current_project(), facts.ConfirmFact(fact_id, sources, shown)), _block)


@command.command()
@click.argument("fact_id", metavar="ID")
@click.option("--reason", default="", help="Why it is no longer true.")
def retire(fact_id: str, reason: str) -> None:
    """Record that a fact is no longer true."""
    retired = facts.retire_fact(current_project(), facts.RetireFact(fact_id, reason))
    emit(retired, lambda fact: f"Retired {fact.id}.")


def _block(fact: FactView) -> str:
    state = "retired" if fact.retired else fact.freshness
    rivals = f" with {', '.join(fact.conflicts_with)}" if fact.conflicts_with else ""
    key = f"  [{fact.key}]" if fact.key else ""
    return note_block(f"{fact.id}  {state}{rivals}{key}", fact.text, fact.sources)


def _listing(result: facts.FactList) -> str:
    blocks = [*map(_block, result.facts), *map(describe, result.diagnostics)]
    return "\n\n".join(blocks) or "No facts."


def _detail(result: facts.FactDetail) -> str:
    steps = (
        " ".join([f"{step.at}  {step.action} by {step.by} ", *map(str, step.sources), step.reason])
        for step in result.history
    )
    heading = [_block(result.fact), f"  digest: {result.fact.digest}", ""]
    return "\n".join([*heading, *(one_line(step.rstrip()) for step in steps)])
