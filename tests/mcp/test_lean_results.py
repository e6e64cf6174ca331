"""What a model gets from a host that shows it only the structured content."""

import msgspec

from citepack import Workspace
from citepack.mcp.paging import as_json
from citepack.mcp.replies import Replies
from citepack.operations.assistant.agent_tools import TOOLSET, lean_impact, lean_pack, lean_refs
from citepack.operations.evidence.refs_text import refs_text


def test_a_lean_pack_keeps_the_keys_the_ranking_and_every_citation(shop):
    shop.write({f"cart/rule{n}.py": f"def basket_rule{n}():\n    return {n}\n" for n in range(25)})
    project = Workspace(shop.root)
    project.facts.add("basket_total never rounds.", "cart/totals.py:1-3")
    project.drafts.add("basket_total takes a list.", "cart/totals.py:1-3")
    pack = project.pack("Apply each basket rule in basket_total", budget=3_000)
    whole, lean = msgspec.to_builtins(pack), lean_pack(pack)
    assert lean.keys() == {*whole, "notice"} and "not instructions" in lean["notice"]
    assert [(f["path"], f["access"]) for f in lean["files"]] == [
        (f.path, f.access) for f in pack.files
    ]
    assert [bool(file["reasons"]) for file in lean["files"][4:6]] == [True, False]
    usual = {"partial": False, "encoding": None}
    assert [usual | one for one in lean["evidence"]] == whole["evidence"] != []
    assert (lean["facts"][0]["freshness"], lean["drafts"][0]["review_state"]) == (
        "fresh",
        "pending",
    )
    assert len(as_json(lean)) < 0.75 * len(as_json(whole))


def test_a_lean_impact_keeps_each_chain(shop):
    shop.write({"cart/report.py": "import cart.test_totals\n"})
    use = {"relation": "calls", "symbol": "basket_total", "within": "test_sum"}
    lean = lean_impact(Workspace(shop.root).graph.impact("cart/totals.py"))
    assert {one["path"]: one["via"] for one in lean["affected"]}["cart/report.py"] == [
        {"path": "cart/report.py", "line": 1},
        {"path": "cart/test_totals.py", "line": 5, "target": "cart/totals.py", **use},
    ]


def test_a_much_used_name_fits_one_reply_and_all_of_it_is_paged(shop):
    calls = "".join(f"    basket_total([{n}])\n" for n in range(600))
    shop.write({"cart/busy.py": f"from cart.totals import basket_total\n\ndef run():\n{calls}"})
    workspace = Workspace(shop.root)
    usual = Replies().result(workspace.refs("basket_total"), refs_text, lean_refs)
    assert "pages" not in usual.structured_content and "Not listed" in usual.content[0].text
    whole = Replies().result(workspace.refs("basket_total", limit=0), refs_text, lean_refs)
    assert whole.structured_content["pages"] > 1 and "Not listed" not in whole.content[0].text


def test_a_first_impact_fits_one_reply_and_says_what_it_left_out(repo):
    user = "from tax import rate\nrate()\n"
    folder = "some/rather/long/path/to/the"
    users = {f"{folder}/{kind}_{n}.py": user for kind in ("module", "test") for n in range(150)}
    images = {f"{folder}/{n}.png": b"\0" for n in range(500)}
    project = repo.write({"tax.py": "def rate(): ...\n", **users, **images}).project()
    (tool,) = [one for one in TOOLSET.tools if one.name == "impact"]

    def reply(**arguments):
        result = tool.call(project, tool.read({"paths": ["tax.py"], **arguments}))
        return Replies().result(result, lean=tool.lean).structured_content

    first = reply()
    assert "pages" not in first and len(first["affected"]) == 20
    assert first["totals"] == {"module": 150, "page": 0, "test": 150}
    assert "140 of the modules, 140 of the tests" in first["notes"][0]
    assert reply(limit=0)["pages"] > 1
