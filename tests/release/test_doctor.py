import json
import shlex
import sys

import pytest

from citepack.core import install_line
from citepack.core.user_settings import user_settings_path
from citepack.operations.setup.doctor import Diagnose, diagnose


def parts(repo):
    return {part.name: part for part in diagnose(repo.project(), Diagnose()).parts}


def test_a_missing_part_has_a_purpose_and_a_fix_and_is_no_fault(repo, monkeypatch, tmp_path):
    (tmp_path / "apt").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "numpy", None)
    found = parts(repo)
    missing = [name for name, part in found.items() if part.status == "missing"]
    assert missing == ["git", "bubblewrap", "chromium", "inspection", "meaning", "model"]
    assert found["git"].fix == "sudo apt install git"
    assert "[inspection]" in found["inspection"].fix
    assert diagnose(repo.project(), Diagnose()).passed


def test_whatever_is_broken_is_named_with_its_cause(repo, monkeypatch):
    repo.write({"citepack.toml": "[role.a]\n"})
    repo.project().records.path.write_text("not a database, " * 100)
    monkeypatch.setenv("CITEPACK_BROWSER", "/no/such/chrome")
    monkeypatch.setenv("CITEPACK_PROVIDER", "ollama")
    done = repo.cli("doctor", "--json")
    broken = {p["name"]: p["detail"] for p in done.json["parts"] if p["status"] == "broken"}
    assert (done.status, [*broken]) == (1, ["chromium", "project", "records", "model"])
    assert "Did you mean `roles`?" in broken["project"]
    assert "/no/such/chrome" in broken["chromium"]
    user_settings_path().parent.mkdir(parents=True)
    user_settings_path().write_text("[assistant]\nprovider = 3\n")
    assert "config.toml:2" in parts(repo)["user"].detail


def test_the_report_for_a_person(repo):
    done = repo.cli("doctor")
    assert done.status == 0
    assert "  missing  model       For `ask`" in done.out
    assert "  ok       git " in done.out


@pytest.mark.parametrize(
    ("origin", "wanted"),
    [
        ({"url": "HERE", "dir_info": {}}, ["HERE[ai]"]),
        ({"url": "HERE", "dir_info": {"editable": True}}, ["--editable", "HERE[ai]"]),
        ({"url": "https://example.com/c.whl"}, ["citepack[ai] @ https://example.com/c.whl"]),
        (
            {"url": "https://example.com/c", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            ["citepack[ai] @ git+https://example.com/c@abc"],
        ),
        ({"url": "file:///since/deleted.whl"}, [".[ai]"]),
        (None, [".[ai]"]),
    ],
)
def test_the_install_line_names_where_this_copy_came_from(origin, wanted, tmp_path, monkeypatch):
    clone = tmp_path / "my clone"
    metadata = clone / "citepack-1.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: citepack\nVersion: 1\n")
    (metadata / "direct_url.json").write_text(json.dumps(origin).replace("HERE", clone.as_uri()))
    monkeypatch.syspath_prepend(clone)
    words = shlex.split(install_line.install_line("ai"))
    assert words[words.index("install") + 1 :] == [w.replace("HERE", str(clone)) for w in wanted]
