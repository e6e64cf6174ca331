"""A small project, and the two ways in which a host reaches it."""

import json
import os
from contextlib import ExitStack, contextmanager
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from citepack.hook.entry import Options, respond
from tests.support import CITEPACK

FILES = {
    "citepack.toml": """\
[sources]
never_read = ["fixtures/customers/**"]

[roles.cart]
root = "cart"
write = ["cart/**"]
propose = ["schema/**"]
approval = ["cart/payment/**"]

[roles.platform]
root = "schema"
write = ["schema/**", "billing/**"]
""",
    ".gitignore": ".env\n",
    ".env.example": "TOKEN=\n",
    "cart/__init__.py": "",
    "cart/totals.py": 'def basket_total(prices):\n    """Sum it up."""\n    return sum(prices)\n',
    "cart/test_totals.py": "from cart.totals import basket_total\n\n\n"
    "def test_sum():\n    assert basket_total([1]) == 1\n",
    "cart/payment/charge.py": "def charge_card():\n    return True\n",
    "billing/invoice.py": "def print_invoice():\n    return 'invoice'\n",
    "schema/order.yaml": "currency: EUR\n",
    "fixtures/customers/list.csv": "name\n",
}
CERTIFICATE = "-----BEGIN CERTIFICATE-----\nMIIBszCCAVmgAwIBAgIU\n-----END CERTIFICATE-----\n"
ROUNDING = {
    "op": "replace",
    "path": "cart/totals.py",
    "old": "sum(prices)",
    "new": "round(sum(prices))",
}


def event(folder, name, **fields):
    return {"session_id": "one", "cwd": str(folder.root), "hook_event_name": name, **fields}


def tool_call(folder, tool, **given):
    return event(folder, "PreToolUse", tool_name=tool, tool_input=given)


def hook(payload, **options):
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    return respond(data, Options(**options))


class Connection:
    """The SDK's client, without the `await`s."""

    def __init__(self, portal, client):
        self._portal = portal
        self.client = client

    def __getattr__(self, method):
        return lambda *a, **k: self._portal.call(partial(getattr(self.client, method), *a, **k))

    def call(self, tool, **arguments):
        """The structured result, or the error."""
        reply = self.call_tool(tool, arguments)
        assert reply.is_error == ("error" in reply.structured_content)
        return reply.structured_content


@contextmanager
def serving(folder, *flags, command=(*CITEPACK, "mcp"), **client_options):
    server = StdioServerParameters(
        command=command[0], args=[*command[1:], *flags], cwd=folder.root, env=dict(os.environ)
    )
    with ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal())
        client = Client(server, read_timeout_seconds=200, cache=None, **client_options)
        yield Connection(portal, stack.enter_context(portal.wrap_async_context_manager(client)))


@pytest.fixture
def shop(repo):
    """A project with two roles and some secrets, in which `cart` is pinned."""
    repo.commit(FILES).write({".env": "TOKEN=abc\n", ".git/citepack/role": "cart"})
    return repo
