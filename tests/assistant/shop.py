"""A small project to ask about, and ways of asking."""

from citepack.assistant.control import ApprovalDecision, Control
from citepack.core.user_settings import user_settings_path
from citepack.operations.assistant.ask import AskRequest, ask
from citepack.operations.assistant.tasks import ShowTask, show_task

SHIPPING = '''\
FREE_FROM = 50


def shipping_fee(total):
    """The fee for delivering an order."""
    return 0 if total >= FREE_FROM else 5
'''
FILES = {
    "shop/shipping.py": SHIPPING,
    "shop/cart.py": (
        "from shop.shipping import shipping_fee\n\n\n"
        "def cart_total(prices):\n    return sum(prices) + shipping_fee(sum(prices))\n"
    ),
    "shop/receipts.py": "def print_receipt(order):\n    print(order)\n",
}
PAGE = """\
---
type: contract
# As the warehouse calls them.
title: Shipping fees
description: When delivery is free.
key_files: [shop/shipping.py]
symbols: [shipping_fee]
generated:
  by: human:test
  at: 2026-01-01T00:00:00Z
---

# Purpose

Small orders pay a fee of 5. We chose a flat fee so that the checkout stays simple.

# Relationships

See [the carrier's terms](https://carrier.example/terms).
"""
TASK = "raise shipping_fee to 7 in shop/shipping.py"


def replacing(old="else 5", new="else 7", path="shop/shipping.py", **more):
    edit = {"op": "replace", "path": path, "old": old, "new": new}
    return {"answer": "The fee is now 7.", "summary": "Raise the fee", "edits": [edit], **more}


def saying(answer="Done."):
    return {"answer": answer, "edits": []}


def write_settings(text):
    """Write the user's settings."""
    user_settings_path().parent.mkdir(parents=True, exist_ok=True)
    user_settings_path().write_text(text, "utf-8")


def asked(repo, task=TASK, *, role=None, **fields):
    controls = {name: fields.pop(name) for name in Control.__struct_fields__ if name in fields}
    return ask(repo.project(role=role), AskRequest(task, control=Control(**controls), **fields))


def last_task(repo):
    return show_task(repo.project(), ShowTask(with_texts=True))


def approving(request):
    return ApprovalDecision(True, "studio")
