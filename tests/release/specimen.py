"""A project in which every stored format is in use, as this version writes it.

It is kept as a ZIP, so that no editor, formatter or change of line ends touches it.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from importlib.resources import files
from pathlib import Path
from threading import Event
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZipFile

from citepack.workshop.operations import watchers
from tests.assistant.stand_in import StandIn
from tests.support import Folder, user_environment
from tests.workshop.site import serving

SPECIMENS = Path(__file__).with_name("specimens")
STATE = ".git/citepack"
_CACHES = (
    ".git",
    "index",
    "notes",
    "*.cache",
    "hook-rules.json",
    "*lock",
    "locks",
)

CART = "from shop.fees import delivery_fee\n\n\ndef total():\n    return delivery_fee()\n"
_LESSON = files("citepack.lessons").joinpath("example.yaml").read_text("utf-8")
_FILES = {
    "citepack.toml": """\
version = 1

[sources]
canonical = ["contracts/**"]

[roles.shop]
write = ["shop/**", "index.html", ".citepack/**"]
propose = ["contracts/**"]
approval = ["shop/keys.py"]

[roles.platform]
write = ["contracts/**"]
""",
    "shop/fees.py": "def delivery_fee():\n    return 5\n",
    "shop/cart.py": CART,
    "contracts/order.yaml": "currency: USD\n",
    "index.html": '<p id="fee">Delivery costs 5<script>oops()</script>',
    ".citepack/lessons/first.yaml": f"format: 1\n{_LESSON}  - cites: [shop/fees.py:1-2]\n",
}
_RECIPE = {
    "version": 1,
    "blocks": [{"kind": "read", "paths": ["shop/fees.py"]}, {"kind": "review"}],
}
_DIE_AT_THE_COMMIT_POINT = """
import os, sys
from citepack import Workspace
from citepack.changes.journal import Journal
Journal.commit = lambda *_: os._exit(0)
Workspace().changes.apply(sys.argv[1], yes=True)
"""


def write_specimen(target):
    with tempfile.TemporaryDirectory(prefix="specimen-") as name, StandIn() as model:
        work = Path(name)
        with patch.dict(os.environ, user_environment(work), clear=True):
            project = _Project(work / "project").init().commit(_FILES)
            exports = Folder(work / "exports").root
            project.do("role", "use", "shop")
            _keep_knowledge(project)
            _use_a_linked_work_tree(project, work / "linked")
            _use_the_workshop(project, model, exports)
            _inspect_and_learn(project, exports)
            _change_files(project, exports)
        (project.root / STATE).rename(work / "state")
        target.parent.mkdir(exist_ok=True)
        with ZipFile(target, "w", ZIP_DEFLATED) as archive:
            for folder in ("project", "state", "config/citepack", "exports"):
                for path in sorted((work / folder).rglob("*")):
                    name = path.relative_to(work)
                    left_out = any(fnmatch(p, cache) for p in name.parts for cache in _CACHES)
                    if path.is_file() and not left_out:
                        archive.write(path, name)


def restore(specimen, work):
    """The project, in `work` as its home. `work/state` leads to its local state."""
    shutil.unpack_archive(specimen, work)
    project = Folder(work / "project").init().commit()
    (work / "state").rename(project.root / STATE)
    (work / "state").symlink_to(project.root / STATE)
    return project


class _Project(Folder):
    def do(self, *arguments, stdin=""):
        done = self.cli("--json", *arguments, stdin=stdin)
        assert "error" not in done.json, (arguments, done.out)
        return done.json

    def propose(self, summary, path, content, *options):
        edits = [{"op": "write", "path": path, "content": content}]
        text = json.dumps({"summary": summary, "edits": edits})
        return self.do("propose", "-", *options, stdin=text)


def _keep_knowledge(project):
    source = ("--source", "shop/fees.py:1-2")
    project.do("knowledge", "new", "shop/fees.py", "--title", "Fees", "--yes")
    project.do("knowledge", "confirm", "fees")
    project.do("fact", "add", "Delivery has one flat fee.", *source, "--key", "shop.fee")
    project.do("draft", "add", "The fee ignores weight.", *source)
    project.do("event", "add", "The fee was agreed.", "--path", "shop/fees.py")


def _use_a_linked_work_tree(project, folder):
    """Its records name it, and outlive it."""
    project.git("worktree", "add", "--quiet", "--detach", folder)
    _Project(folder).do("pack", "What does total add up?", "--save")
    project.git("worktree", "remove", folder)


def _use_the_workshop(project, model, exports):
    edit = {"op": "replace", "path": "index.html", "old": "costs 5", "new": "costs 7"}
    model.play({"answer": "It now costs 7.", "summary": "Raise the fee", "edits": [edit]})
    login = ("login", "compatible", "--url", model.url, "--model", "stand-in", "--with-key")
    project.do(*login, stdin="not-a-real-key")
    asked = project.do("ask", "Make delivery cost 7 in index.html")
    project.do("apply", asked["proposal"]["id"], "--yes")
    with serving(project.root) as url:
        condition = {"kind": "text", "selector": "#fee", "value": "costs 7"}
        project.do("browser", "check", url, "-", stdin=json.dumps([condition]))
    project.do("report", "create", asked["task_id"], "-o", exports / "evidence.zip")
    project.do("recipe", "save", "look", "-", stdin=json.dumps(_RECIPE))
    project.do("recipe", "step", project.do("recipe", "run", "look")["id"], "--yes")
    project.do("compare", "start", "Charge by weight", "Charge by distance", "--no-run")
    project.do("watch", "add", "prices", "Review the prices", "--at", "2020-01-31T09:00Z")
    rung = Event()
    watchers.switch_on(project.project(), watchers.SwitchOn(lambda _: rung.set()))
    assert rung.wait(60)
    watchers.switch_off(project.project(), watchers.EmptyRequest())


def _inspect_and_learn(project, exports):
    project.do("inspect", "simulate", "--across", "3", "--defect-rate", "1")
    project.do("inspect", "cases", "add", "kept", "--all-failures")
    project.do("inspect", "cases", "export", "kept", exports / "set.json")
    project.do("inspect", "regress", "kept", "--endpoint", "demo", "--yes")
    project.do("learn", "plan", "python basics", "--save")
    project.do("learn", "confirm", "python-extras/sets")
    project.do("learn", "start", "python-extras/sets", "--print")
    project.do("learn", "run", "difference.exercise", "-", "--yes", stdin="down = {'cache'}")
    project.do("learn", "answer", "difference.quiz", "1")


def _change_files(project, exports):
    (exports / "graph.json").write_text(project.cli("graph", "export").out)
    project.do("graph", "import", exports / "graph.json")
    project.do("install", "claude", "--yes", "--command", "citepack")
    pack = project.do("pack", "Raise delivery_fee", "--save")
    (handoff,) = project.propose("Use won", "contracts/order.yaml", "currency: KRW\n")["handoffs"]
    project.do("handoff", "export", handoff["id"], exports / "handoff.json")
    grounds = ("--pack", pack["id"], "--evidence", pack["evidence"][0]["chunk_id"])
    guarded = project.propose("Add keys", "shop/keys.py", "KEYS = []\n", *grounds)
    project.do("approve", guarded["id"], "--yes")
    cut_short = project.propose("Empty the cart", "shop/cart.py", "")["id"]
    command = [sys.executable, "-c", _DIE_AT_THE_COMMIT_POINT, cut_short]
    subprocess.run(command, cwd=project.root, check=True)
