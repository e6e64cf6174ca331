"""A small shop with three roles, a wiki, facts and drafts, some of them stale."""

import json
import os
from contextlib import ExitStack, contextmanager
from threading import Event
from typing import NamedTuple

import pytest

from citepack.operations.changes import proposals
from citepack.operations.knowledge import concepts, drafts, facts
from tests.assistant.stand_in import StandIn
from tests.knowledge.pages import page
from tests.studio.fixtures import Studio, running_studio
from tests.support import Folder

ROUTER = '''\
"""Choosing a provider for a charge."""

from contracts.payment import Charge, Declined
from payments.providers import PROVIDERS
from payments.retry import with_retries


class PaymentRouter:
    def __init__(self, providers=PROVIDERS):
        self.providers = providers

    def charge(self, charge: Charge) -> str:
        """Try each provider that takes the currency, in order."""
        for provider in self.providers:
            if charge.currency in provider.currencies:
                return with_retries(lambda: provider.capture(charge))
        raise Declined(f"Nobody takes {charge.currency}")
'''
RETRY = '''\
"""Trying a provider again after a time-out."""

import time

ATTEMPTS = 3


def with_retries(capture):
    for attempt in range(ATTEMPTS - 1):
        try:
            return capture()
        except TimeoutError:
            time.sleep(2**attempt)
    return capture()
'''
FILES = {
    "citepack.toml": """\
[roles.payments]
write = ["payments/**"]
propose = ["contracts/**"]
approval = ["payments/refunds.py"]

[roles.storefront]
write = ["storefront/**"]

[roles.platform]
write = ["contracts/**"]
""",
    "contracts/__init__.py": "",
    "contracts/money.py": "def to_minor_units(amount):\n    return round(amount * 100)\n",
    "contracts/payment.py": """\
from dataclasses import dataclass

from contracts.money import to_minor_units


class Declined(Exception):
    pass


@dataclass
class Charge:
    amount: float
    currency: str

    def minor_units(self):
        return to_minor_units(self.amount)
""",
    "payments/router.py": ROUTER,
    "payments/retry.py": RETRY,
    "payments/providers.py": """\
from payments.ledger import record


class Provider:
    def __init__(self, name, currencies):
        self.name, self.currencies = name, currencies

    def capture(self, charge):
        return record(self.name, charge.minor_units())


PROVIDERS = [Provider("card", {"EUR", "USD"}), Provider("bank", {"EUR", "KRW"})]
""",
    "payments/ledger.py": """\
ENTRIES = []


def record(provider, minor_units):
    ENTRIES.append((provider, minor_units))
    return f"entry-{len(ENTRIES)}"
""",
    "payments/refunds.py": """\
from payments.ledger import record

REFUND_DAYS = 30


def refund(order):
    if order.age_in_days > REFUND_DAYS:
        raise ValueError("Too late for a refund")
    return record(order.provider, -order.minor_units)
""",
    "payments/test_router.py": """\
from contracts.payment import Charge
from payments.router import PaymentRouter


def test_a_charge_reaches_the_ledger():
    assert PaymentRouter().charge(Charge(12.5, "EUR")).startswith("entry-")
""",
    "storefront/cart.py": """\
from contracts.money import to_minor_units


def total(lines):
    return sum(to_minor_units(line.price) for line in lines) / 100
""",
    "storefront/checkout.py": """\
from contracts.payment import Charge
from payments.router import PaymentRouter
from storefront.cart import total


def check_out(lines, currency):
    return PaymentRouter().charge(Charge(total(lines), currency))
""",
    "storefront/orders.py": """\
from payments.refunds import refund


def cancel(order):
    return refund(order)
""",
    "storefront/app.py": """\
from storefront.checkout import check_out
from storefront.orders import cancel

ACTIONS = {"checkout": check_out, "cancel": cancel}
""",
    "okf/refunds.md": page(
        "## Purpose\n\nAn order can be refunded for **30 days**.\n",
        title="Refund window",
        description="How long an order can be refunded, and what the ledger records.",
        key_files=["payments/refunds.py"],
    ),
    "okf/routing.md": page(
        "## Purpose\n\nThe first provider that takes the currency gets the charge.\n",
        title="Payment routing",
        description="Which provider takes a charge, and what happens on a time-out.",
        key_files=["payments/router.py", "payments/retry.py", "payments/providers.py"],
        symbols=["PaymentRouter"],
    ),
}
FALL_BACK = {
    "op": "replace",
    "path": "payments/router.py",
    "old": """\
                return with_retries(lambda: provider.capture(charge))
        raise Declined(f"Nobody takes {charge.currency}")
""",
    "new": """\
                try:
                    return with_retries(lambda: provider.capture(charge))
                except TimeoutError:
                    continue
        raise Declined(f"Nobody could take {charge.currency}")
""",
}
TASK = "PaymentRouter should fall back to the next provider in payments/router.py"
REPLY = {"answer": "It falls back now.", "summary": "Fall back", "edits": [FALL_BACK]}
ADD_KEY = {
    "op": "replace",
    "path": "contracts/payment.py",
    "old": "    currency: str\n",
    "new": '    currency: str\n    idempotency_key: str = ""\n',
}


def propose(folder, summary, *edits, role="payments"):
    text = json.dumps({"summary": summary, "edits": edits})
    return proposals.propose(folder.project(role=role), proposals.ProposeRequest(text))


def open_shop(folder):
    folder.commit(FILES, "Take payments")
    project = folder.project(role="payments")
    concepts.confirm_concepts(project, concepts.ConfirmConcepts(every=True))
    for text, source in [
        ("A refund is possible for 30 days.", "payments/refunds.py:3-9"),
        ("The ledger holds amounts in minor units.", "payments/ledger.py:4-6"),
    ]:
        facts.add_fact(project, facts.AddFact(text, (source,)))
    said = "The storefront rounds each line before it adds them up."
    drafts.add_draft(project, drafts.AddDraft(said, ("storefront/cart.py:4-5",), "agent"))
    folder.commit(message="Write down how payments work")
    shorter = FILES["payments/refunds.py"].replace("= 30", "= 14")
    return folder.commit({"payments/refunds.py": shorter}, "Shorten the refund window")


class Served(NamedTuple):
    folder: Folder
    studio: Studio
    model: StandIn


@contextmanager
def served_shop(root, *, with_model=True):
    """For a fixture that outlives one test, and so starts before `isolated_user`."""
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as environment:
            for name in [name for name in os.environ if name.startswith(("GIT_", "CITEPACK_"))]:
                environment.delenv(name)
            (root / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
            environment.setenv("GIT_CONFIG_GLOBAL", str(root / "gitconfig"))
            environment.setenv("GIT_CONFIG_NOSYSTEM", "1")
            environment.setenv("XDG_CONFIG_HOME", str(root / "config"))
            environment.setenv("XDG_DATA_HOME", str(root / "data"))
            environment.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
            folder = open_shop(Folder(root / "shop").init())
            model = stack.enter_context(StandIn([{"answer": "It is in the router."}]))
            env = model.environment() if with_model else {}
            studio = stack.enter_context(running_studio(folder, "--role", "payments", env=env))
        yield Served(folder, studio, model)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with served_shop(tmp_path_factory.mktemp("served")) as served:
        yield served


@pytest.fixture
def shop(served):
    """The module's one server, with its files and its model put back."""
    served.folder.git("reset", "--hard", "--quiet")
    served.folder.git("clean", "-dfq")
    served.model.release.set()
    served.model.waiting, served.model.release = Event(), Event()
    served.model.requests.clear()
    return served
