"""Creates a small practice repository, so that lessons on citepack never touch the learner's."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

_FILES = {
    "shop/shipping.py": '''\
FREE_FROM = 50


def shipping_fee(subtotal):
    """Small orders pay a flat fee; large ones ship free."""
    return 0 if subtotal >= FREE_FROM else 5
''',
    "shop/cart.py": """\
from shop.shipping import shipping_fee


def order_total(prices):
    subtotal = sum(prices)
    return subtotal + shipping_fee(subtotal)
""",
    "shop/emails.py": """\
def receipt_subject(number):
    return f"Your receipt for order {number}"
""",
    "tests/test_cart.py": """\
from shop.cart import order_total


def test_small_order():
    assert order_total([10]) == 15
""",
    "tests/test_emails.py": """\
from shop.emails import receipt_subject


def test_subject():
    assert receipt_subject(7).endswith("7")
""",
}


class Shop:
    """A new git repository in a temporary folder."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(
            prefix="shop-", dir=os.environ.get("CITEPACK_KERNEL_TEMP"), ignore_cleanup_errors=True
        )
        self.root = Path(self._folder.name)
        # The learner's own git settings could ask for a signature, or run hooks.
        self._env = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
        self._env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for path, text in _FILES.items():
            self.write(path, text)
        self._git("init", "--quiet")
        self._git("config", "user.name", "Learner")
        self._git("config", "user.email", "learner@example.com")
        self._git("add", "--all")
        self._git("commit", "--quiet", "--message", "Open the shop")

    def __repr__(self) -> str:
        return f"Shop({', '.join(_FILES)})"

    def citepack(self, *arguments: str, stdin: object = None) -> Any:
        """Run `citepack ARGUMENTS --json`, and return what it prints."""
        return json.loads(self._run([*arguments, "--json"], stdin).stdout)

    def show(self, *arguments: str, stdin: object = None) -> None:
        """Run `citepack ARGUMENTS`, and print what a terminal would show."""
        done = self._run([*arguments], stdin)
        status = f"(exit status {done.returncode})\n" if done.returncode else ""
        sys.stdout.write(done.stdout + done.stderr + status)

    def read(self, path: str) -> str:
        return (self.root / path).read_text("utf-8")

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, "utf-8", newline="\n")

    def edit(self, path: str, old: str, new: str) -> None:
        """Change a file as an editor would, without citepack's knowledge."""
        if old not in (text := self.read(path)):
            raise ValueError(f"{path} doesn't contain {old!r}")
        self.write(path, text.replace(old, new))

    def _run(self, arguments: list[str], stdin: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable, "-P", "-m", "citepack", *arguments],
            cwd=self.root,
            env=self._env,
            input=json.dumps(stdin),
            capture_output=True,
            encoding="utf-8",
        )

    def _git(self, *arguments: str) -> None:
        command = ["git", *arguments]
        subprocess.run(command, cwd=self.root, env=self._env, check=True, capture_output=True)
