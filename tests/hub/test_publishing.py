"""What `hub publish` sends, and what it never does."""

import pytest

from citepack import CitepackError, Workspace
from citepack.hub import documents
from citepack.hub.queries import tokens_of
from tests.support import Folder

pytestmark = pytest.mark.slow
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
SHOP = {
    "shop/cart.py": "from shop.tax import tax\n\n\ndef total(net):\n    return net + tax(net)\n",
    "shop/tax.py": "def tax(net):\n    return net / 10\n",
    "README.md": "# Shop\n\nIt sells books.\n",
}


def publish(repo, *arguments, **options):
    return Workspace(repo.root).hub.publish(*arguments, **options)


def refusal(call, *arguments, **options):
    with pytest.raises(CitepackError) as caught:
        call(*arguments, **options)
    return caught.value.code


def test_publish_list_and_remove_on_the_command_line(hub):
    repo = hub.repository("Acme/shop", SHOP)
    commit = repo.git("rev-parse", "HEAD")
    done = repo.cli("hub", "publish")
    assert (
        done.out
        == f"Published Acme/shop at {commit[:12]}: 3 files and 0 notes. Sent 3, and deleted 0.\n"
    )
    [listed] = repo.cli("hub", "list", "--json").json["repositories"]
    assert (listed["repository"], listed["commit"], listed["files"]) == ("Acme/shop", commit, 3)
    assert listed["index"] == f"{hub.prefix}-repo-acme+shop"
    assert repo.cli("hub", "remove", "acme/SHOP").status == 0
    assert hub.call("*") == {}
    assert refusal(hub.outsider.hub.remove, "acme/shop") == "no_such_repository"


def test_only_what_is_committed_is_sent(hub):
    repo = hub.repository("acme/shop", SHOP)
    repo.write({"shop/tax.py": "EDITED = 1\n", "staged.py": "STAGED = 1\n"}).git("add", "staged.py")
    repo.write({"untracked.py": "UNTRACKED = 1\n"})
    (repo.root / "README.md").unlink()
    publish(repo)
    assert {hit["_source"]["path"]: hit["_source"]["text"] for hit in hub.documents()} == SHOP


def test_secrets_and_hidden_files_never_reach_the_hub(hub, proxy):
    repo = hub.repository("acme/shop", SHOP | {
        "shop/client.py": f'TOKEN = "{TOKEN}"\n',
        "shop/client.min.js": f'TOKEN = "{TOKEN}"\n',
        ".env": "A=envvalue\n",
        "deploy.pem": "-----BEGIN PRIVATE KEY-----\npemvalue\n-----END PRIVATE KEY-----\n",
        "citepack.toml": '[sources]\nnever_read = ["payroll/**"]\n',
        "payroll/salaries.py": "neverreadvalue = 1\n",
        "shop/.citepackignore": "drafts/\n",
        "shop/drafts/merger.md": "ignoredvalue\n",
        "logo.png": b"\x89PNG\0",
    })  # fmt: skip
    (repo.root / "link.py").symlink_to("payroll/salaries.py")
    repo.commit().write({"citepack.toml": ""})  # an uncommitted edit reveals nothing
    publish(repo)
    seen = proxy.all_sent + hub.everything()
    values = (TOKEN, "envvalue", "pemvalue", "neverreadvalue", "ignoredvalue")
    assert [
        one for one in (*values, ".env", "deploy.pem", "salaries", "merger") if one in seen
    ] == []
    assert not [one for one in tokens_of(TOKEN) if one in seen]
    assert "<redacted>" in seen and "logo.png" in seen


def test_no_hash_on_the_hub_depends_on_a_redacted_value(hub, monkeypatch):
    def files(password):
        page = f'---\ntype: flow\ntitle: Login\n---\n\n    password = "{password}"\n'
        code = f'import os\npassword = "{password}"\n'
        return {"db.py": code, "db.min.js": code, "okf/login.md": page}

    heads, head = [], documents.Upload.head
    monkeypatch.setattr(documents.Upload, "head", lambda u: heads.append(head(u)) or heads[-1])
    repo = hub.repository("acme/shop", SHOP | files("hunter2x9"))
    publish(repo)
    assert publish(repo.commit(files("swordfish7"))).sent == 0
    assert (heads[0].manifest, heads[0].sources) == (heads[-1].manifest, heads[-1].sources)
    monkeypatch.setattr(documents, "source_of", None)  # history says that no file need be read
    repo.git("commit", "--allow-empty", "--message", "Nothing")
    assert publish(repo).sent == 0
    assert (heads[0].manifest, heads[0].sources) == (heads[-1].manifest, heads[-1].sources)


def test_only_what_changed_is_sent_even_from_a_fresh_shallow_clone(hub, proxy, tmp_path):
    repo = hub.published("acme/shop", SHOP)
    repo.commit({"shop/tax.py": "def tax(net):\n    return net / 5\n"})
    repo.git("clone", "--quiet", "--depth=1", repo.root.as_uri(), tmp_path / "ci")
    proxy.requests.clear()
    done = publish(Folder(tmp_path / "ci"), "acme/shop")
    assert (done.sent, done.deleted, done.files) == (1, 1, 3)
    assert "net / 5" in proxy.all_sent and "It sells books" not in proxy.all_sent
    assert hub.paths() == sorted(SHOP) and "net / 10" not in hub.everything()
    assert (publish(repo).sent, hub.paths()) == (0, sorted(SHOP))


@pytest.mark.parametrize(
    "how", ["deleted", "never_read", "ignored", "never_read, uncommitted", "nested, uncommitted"]
)
def test_what_is_deleted_or_newly_hidden_leaves(hub, how):
    repo = hub.published("acme/shop", SHOP)
    if how == "deleted":
        repo.git("rm", "--quiet", "shop/tax.py")
    elif how == "ignored":
        repo.write({".citepackignore": "ta?.py\n"})
    elif "nested" in how:
        repo.write({"shop/.citepackignore": "ta?.py\n"})
    else:
        repo.write({"citepack.toml": '[sources]\nnever_read = ["shop/ta?.py"]\n'})
    publish(repo if "uncommitted" in how else repo.commit())
    assert "shop/tax.py" not in hub.everything() and "net / 10" not in hub.everything()


def test_newer_rules_for_secrets_apply_to_files_that_did_not_change(hub, monkeypatch):
    repo = hub.published("acme/shop", SHOP)
    monkeypatch.setattr(documents, "build_fingerprint", lambda: "a later release")
    monkeypatch.setattr("citepack.repo.read.redact", lambda t, _: t.replace("books", "<redacted>"))
    assert publish(repo).sent == 1
    assert "books" not in hub.everything()


def test_a_document_that_was_lost_is_sent_again(hub):
    repo = hub.published("acme/shop", SHOP)
    hub.call(f"repo-acme%2Bshop/_doc/{hub.documents()[0]['_id']}", "DELETE")
    assert (publish(repo).sent, hub.paths()) == (1, sorted(SHOP))


def test_notes_carry_their_freshness_at_the_commit_and_hide_what_is_hidden(hub):
    page = "---\ntype: flow\ntitle: Tax\nkey_files: [shop/]\n---\nTax is a tenth.\n"
    repo = hub.repository("acme/shop", SHOP | {"okf/tax.md": page, "shop/deal.py": "RATE = 77\n"})
    workspace = Workspace(repo.root)
    workspace.concepts.confirm("tax")
    for text, source in (("Tax is a tenth.", "tax.py:1-2"), ("Totals have tax.", "cart.py:4-5")):
        workspace.facts.add(text, f"shop/{source}")
    workspace.facts.add("The partner pays less.", "shop/deal.py:1")
    repo.commit(
        {"shop/tax.py": "def tax(net):\n    return net / 5\n", "shop/deal.py": "RATE = 78\n"}
    )
    repo.commit({".citepackignore": "de?l.py\n"})
    repo.write({"shop/cart.py": "uncommitted = 1\n"})
    workspace.facts.add("This one is uncommitted.", "shop/cart.py:1")
    publish(repo)
    notes = [hit["_source"] for hit in hub.documents("note")]
    facts = {note["fact"]["text"]: note["fact"]["freshness"] for note in notes if "fact" in note}
    assert facts == {"Tax is a tenth.": "stale", "Totals have tax.": "fresh"}
    assert [note["page"]["status"]["freshness"] for note in notes if "page" in note] == ["stale"]
    assert "RATE" not in hub.everything() and "deal.py" not in hub.everything()


def test_an_older_commit_replaces_a_newer_one_only_by_force(hub):
    repo = hub.repository("acme/shop", SHOP)
    older, newer = repo.git("rev-parse", "HEAD"), publish(repo.commit({"a.py": "a = 1\n"})).commit
    repo.git("checkout", "--quiet", older)
    done = publish(repo)
    assert (done.published, done.commit, hub.commits()) == (False, newer, {"acme/shop": newer})
    assert publish(repo, force=True).published and hub.paths() == sorted(SHOP)


def test_a_shallow_clone_tells_an_older_commit_by_its_date(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    repo = hub.repository("acme/shop", SHOP)
    repo.git("clone", "--quiet", "--depth=1", repo.root.as_uri(), tmp_path / "late")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-02T00:00:00Z")
    publish(repo.commit({"a.py": "a = 1\n"}))
    assert not publish(Folder(tmp_path / "late"), "acme/shop").published


def test_a_group_shares_one_index(hub):
    shop = hub.published("acme/shop", SHOP, group="staff")
    hub.published("acme/stock", {"shelf.py": "SHELVES = 3\n"}, group="staff")
    assert [*hub.call("*")] == [f"{hub.prefix}-group-staff"]
    assert refusal(publish, shop) == refusal(publish, shop, group="other") == "published_elsewhere"
    assert hub.outsider.search("SHELVES", hub=True).hits[0].repository == "acme/stock"
    hub.outsider.hub.remove("acme/shop")
    assert (hub.paths(), len(hub.documents("head"))) == (["shelf.py"], 1)
    assert publish(shop).index == f"{hub.prefix}-repo-acme+shop"


def test_a_publish_touches_only_its_own_index(hub, proxy):
    """As OpenSearch's security plugin would have it, for a role with that one index."""
    own, denied = f"{hub.prefix}-repo-acme", (403, {"error": {"type": "security_exception"}})
    proxy.handle = lambda r: None if r.path.startswith((f"/{own}%2Bshop", "/_mget")) else denied
    repo = hub.published("acme/shop", SHOP)
    assert publish(repo.commit({"a.py": "a = 1\n"})).sent == 1
    assert refusal(publish, repo, "acme/other") == "hub_denied"


def test_a_newer_layout_is_refused_and_left_alone(hub):
    repo = hub.published("acme/shop", SHOP)
    hub.published("acme/stock", {"tax.py": "def tax():\n    pass\n"})
    hub.call("repo-acme%2Bshop/_update/acme%2Bshop?refresh=true", "POST", {"doc": {"version": 99}})
    before = hub.everything()
    assert refusal(publish, repo.commit({"a.py": "a = 1\n"})) == "newer_format"
    assert hub.everything() == before
    found = hub.outsider.refs("tax", hub=True)
    assert [one.repository for one in found.definitions] == ["acme/stock"] and not found.complete
    assert "has format 99, and this citepack reads up to 1" in found.hub.notes[0]
    assert "has format 99" in hub.outsider.hub.list().notes[0]


def test_an_index_that_something_else_made_is_not_written_to(hub):
    hub.call("repo-acme%2Bshop", "PUT")
    assert refusal(publish, hub.repository("acme/shop", SHOP)) == "foreign_index"


def test_there_must_be_a_commit_and_a_name(hub, repo):
    assert refusal(hub.outsider.hub.publish, "acme/shop") == "no_commit"
    assert refusal(publish, repo, "acme/shop") == "no_commit"
    assert refusal(publish, repo.commit(SHOP)) == "no_name"
    for name in (
        "",
        "shop",
        "acme/*",
        "acme/..",
        "acme/a,b",
        "acme/shop\n",
        "acme//shop",
        "a/" * 150,
    ):
        assert refusal(publish, repo, name) == refusal(hub.outsider.hub.remove, name) == "bad_name"
    assert refusal(publish, repo, "acme/shop", group="*") == "bad_name"


@pytest.mark.parametrize("damage", [{"manifest": "AAAA"}, {"graph": "AAAA"}, {"commit": 7}])
def test_a_damaged_head_can_be_published_over_or_removed(hub, damage):
    repo = hub.published("acme/shop", SHOP, group="staff")
    hub.call("group-staff/_update/acme%2Bshop?refresh=true", "POST", {"doc": damage})
    assert publish(repo, group="staff").sent == 3
    assert hub.outsider.refs("tax", hub=True).complete and hub.paths() == sorted(SHOP)
    hub.call("group-staff/_update/acme%2Bshop?refresh=true", "POST", {"doc": damage})
    hub.outsider.hub.remove("acme/shop")
    assert hub.documents() == hub.documents("head") == []


def test_a_path_that_spells_a_secret_stays_behind(hub):
    hub.published("acme/shop", SHOP | {f"cache/{TOKEN}.json": "{}\n", f"{TOKEN}.png": b"\0"})
    assert TOKEN not in hub.everything() and hub.paths() == sorted(SHOP)


@pytest.mark.parametrize("how", ["assume-unchanged", "a filter"])
def test_a_note_is_sent_as_it_was_committed_even_if_git_sees_no_edit(hub, how):
    page = "---\ntype: flow\ntitle: Tax\n---\n{}\n"
    repo = hub.repository("acme/shop", SHOP | {"okf/tax.md": page.format("ciphertext")})
    if how == "a filter":
        repo.commit({".gitattributes": "okf/* filter=crypt\n"})
        repo.git("config", "filter.crypt.clean", "sed s/plain-text/ciphertext/")
    else:
        repo.git("update-index", "--assume-unchanged", "okf/tax.md")
    repo.write({"okf/tax.md": page.format("plain-text")})
    assert not repo.git("status", "--porcelain") and publish(repo).notes == 1
    assert "plain-text" not in hub.everything()
