"""A long-lived process lets go of each version of the index as soon as the next one comes."""

import gc
import weakref

import pytest

from citepack import Workspace
from citepack.index.snapshot import IndexContents

FILES = {
    "shop/__init__.py": "",
    "shop/tax.py": "def rate():\n    return 1\n",
    "shop/cart.py": "from shop.tax import rate\n\n\ndef total():\n    return rate()\n",
    "web/a.ts": "import { b } from './b'\nb()\n",
    "web/b.ts": "export function b() {}\n",
    "okf/tax.md": "---\ntype: component\ntitle: Tax\nkey_files: [shop/tax.py]\n---\nThe rate.\n",
}
USES = {
    "pack": lambda project: project.pack("the tax rate is wrong"),
    "search": lambda project: project.search("rate"),
    "impact": lambda project: project.graph.impact("shop/tax.py", "web/b.ts"),
    "callers": lambda project: project.graph.callers("rate"),
    "callees": lambda project: project.graph.callees("web/a.ts"),
    "path": lambda project: project.graph.path("total", "rate"),
    "propose": lambda project: project.changes.propose(
        '{"edits": [{"op": "replace", "path": "shop/tax.py", "old": "rate", "new": "levy"}]}'
    ),
}


@pytest.mark.parametrize("use", USES)
def test_an_old_catalog_is_freed_without_the_collector(repo, monkeypatch, use):
    alive, create = weakref.WeakSet(), IndexContents.__init__
    monkeypatch.setattr(
        IndexContents, "__init__", lambda self, *given: create(self, *given) or alive.add(self)
    )
    project = Workspace(repo.commit(FILES).root)
    gc.disable()
    try:
        for number in range(3):
            repo.write({"notes.txt": str(number)})
            USES[use](project)
        assert len(alive) == 1
    finally:
        gc.enable()
