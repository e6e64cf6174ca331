"""Small notes and code for the tests of the wiki and of memory."""

import json

from citepack.operations.knowledge import concepts as knowledge
from citepack.operations.knowledge import facts
from citepack.operations.knowledge.check import CheckNotes, check_notes

ROUTER = """\
import time

RETRIES = 3


class PaymentRouter:
    def route(self, order):
        for provider in self.providers:
            if provider.accepts(order.currency):
                return provider
        raise LookupError(order)

    def pause(self, attempt):
        time.sleep(2**attempt)


def refund(order):
    return order.provider.reverse(order.charge_id)
"""
ROUTE = "pay/router.py:7-11"
CLOUD_KEY = "AKIA" + "Q7ZP4XK2M9TB6WRD"


def page(body="How it works.\n", **front):
    """A page that passes the strict lint. A key set to None is left out."""
    values = {
        "type": "flow",
        "title": "Provider choice",
        "description": "Which provider takes a charge.",
        "generated": {"by": "process:test", "at": "2026-01-05T10:00:00Z"},
        **front,
    }
    lines = [
        f"{k}: {json.dumps(v, ensure_ascii=False)}\n" for k, v in values.items() if v is not None
    ]
    return f"---\n{''.join(lines)}---\n\n{body}"


def add_fact(repo, text="The first willing provider wins.", *sources, key=None):
    return facts.add_fact(repo.project(), facts.AddFact(text, sources or (ROUTE,), key))


def all_facts(repo, **options):
    return facts.list_facts(repo.project(), facts.ListFacts(**options)).facts


def concepts(repo, **options):
    listed = knowledge.list_concepts(repo.project(), knowledge.ListConcepts(**options))
    return {concept.reference: concept for concept in listed.concepts}


def confirm(repo, *ids):
    return knowledge.confirm_concepts(repo.project(), knowledge.ConfirmConcepts(ids, not ids))


def check(repo, *fail_on):
    return check_notes(repo.project(), CheckNotes(fail_on or ("error",)))


def codes(diagnostics):
    return [diagnostic.code for diagnostic in diagnostics]
