"""A preview says what its change would leave undone."""

import json

from tests.changes.kit import ROLES, applied, codes, move, proposed, rename, replace

USER = "from shop.prices import total\n\ntotal(1)\n"
FILES = {
    "shop/prices.py": "def total(net):\n    return net\n",
    "shop/cart.py": USER,
    "stock/count.py": USER,
}


def said(view, code):
    return {one.path: one.message for one in view.diagnostics if one.code == code}


def test_breaks_warn_first_and_name_the_role_to_hand_them_to(repo):
    repo.commit({**FILES, "citepack.toml": ROLES})
    view = proposed(repo, move("shop/prices.py", "shop/sums.py"), role="shop")
    assert (view.status, view.diagnostics[0].code) == ("ready", "dangling_reference")
    breaks = said(view, "dangling_reference")
    assert "role" not in breaks["shop/cart.py"]
    assert "hand it to the role stock" in breaks["stock/count.py"]
    applied(repo, view)
    assert (repo.root / "shop/sums.py").exists()


def test_the_terminal_shows_them_above_the_diff(repo):
    edit = replace("shop/prices.py", "(net)", "(net, tax)")
    done = repo.commit(FILES).cli("propose", "-", stdin=json.dumps({"edits": [edit]}))
    assert done.status == 0
    assert done.out.index("shop/cart.py:3: warning: Would break") < done.out.index("diff --git")


def test_only_the_proposals_own_breaks_count(repo):
    repo.commit(FILES).write({"shop/prices.py": "def other(): ...\n"})
    view = proposed(repo, replace("shop/cart.py", "total(1)", "total(2)"))
    assert "dangling_reference" not in codes(view, "warning")


def test_a_rename_breaks_nothing_and_names_each_mention_once(repo):
    repo.commit({**FILES, "README.md": "Call `total()`.\n"})
    view = proposed(repo, rename("shop/prices.py", "total", "gross"))
    assert codes(view, "warning") == ["unrenamed_mention"]


def test_a_damaged_index_is_rebuilt_on_the_way(repo):
    def after_damage(edit):
        for file in (repo.root / ".git/citepack/index").glob("*.sqlite"):
            file.write_bytes(b"damaged" * 1000)
        return proposed(repo, edit)

    gone = move("shop/prices.py", "shop/sums.py")
    proposed(repo.commit(FILES), gone)
    assert "shop/cart.py" in said(after_damage(gone), "dangling_reference")
    assert after_damage(rename("shop/prices.py", "total", "gross")).status == "ready"
