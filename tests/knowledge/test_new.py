import re

import pytest

from citepack.core.errors import InputError
from citepack.operations.changes.apply import ApplyRequest, apply
from citepack.operations.changes.new_concept import NewConcept, new_concept
from tests.knowledge.pages import check, concepts, page


@pytest.mark.slow
def test_a_page_is_proposed_and_written_only_when_asked(shop):
    proposed = shop.cli("knowledge", "new", "pay/router.py", "--json")
    assert (proposed.status, proposed.json["status"]) == (0, "ready")
    assert shop.git("status", "--porcelain") == ""

    assert shop.cli("knowledge", "new", "pay/router.py", "--yes").out.startswith(
        "Wrote okf/router.md."
    )
    text = (shop.root / "okf/router.md").read_text()
    assert re.findall("^# (.*)", text, re.M) == [
        "Purpose", "Key files", "Runtime behavior", "Relationships", "Codegen notes",
    ]  # fmt: skip
    assert "timestamp" not in text and "`def refund(order)`" in text
    concept = concepts(shop)["router"]
    assert (concept.freshness, concept.status) == ("fresh", "draft")
    assert concept.generated_by.startswith("citepack/")
    assert {"PaymentRouter", "refund"} <= set(concept.symbols)
    assert check(shop, "warning").passed


@pytest.mark.parametrize(
    ("request_", "name"),
    [
        (NewConcept(("pay", "cart.py"), "결제: Fix #12", type="flow"), "결제-fix-12"),
        (NewConcept((".",), id="okf/deep/all.md"), "deep/all"),
        (NewConcept(("log.py",)), "log-page"),
        (NewConcept((".env.example", "a, b #1.png")), "env"),
    ],
)
def test_every_drafted_page_passes_the_lint(shop, request_, name):
    shop.write({"log.py": "", ".env.example": "A=1\n", "a, b #1.png": b"\0\1"})
    project = shop.write({"okf/my cart.md": page(title="Cart [x]", key_files="cart.py")}).project()
    view = new_concept(project, request_)
    assert [found.code for found in view.diagnostics] == ["confirms_page"]
    apply(project, ApplyRequest(view.id, "flag"))
    assert concepts(shop)[name].freshness == "fresh"
    assert ("my%20cart.md" in view.diff) == (request_.paths[-1] in ("cart.py", "."))


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        (NewConcept(("nothing.py",)), "no_such_file"),
        (NewConcept((".env",)), "unreadable_file"),
        (NewConcept(("cart.py",)), "page_exists"),
        (NewConcept(("cart.py",), id="../escape"), "bad_id"),
        (NewConcept(("cart.py",), id="index"), "bad_id"),
    ],
)
def test_bad_requests(shop, request_, code):
    with pytest.raises(InputError) as raised:
        new_concept(shop.write({".env": "A=1", "okf/cart.md": page()}).project(), request_)
    assert raised.value.code == code
