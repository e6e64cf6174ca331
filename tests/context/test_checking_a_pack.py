import pytest

from citepack import Workspace

PAY = "def pay_invoice(bill):\n    total = bill.total\n    return total\n"
OTHER = "def unrelated():\n    return 1\n"


@pytest.mark.parametrize(
    ("files", "status", "freshness", "now"),
    [
        ({}, "unchanged", "fresh", "a.py:1-3"),
        ({"a.py": f"{PAY}\n\n{OTHER}"}, "unchanged", "fresh", "a.py:1-3"),
        ({"a.py": PAY.replace("\n", "\r\n")}, "unchanged", "fresh", "a.py:1-3"),
        ({"a.py": f"{OTHER}\n\n{PAY}"}, "moved", "fresh", "a.py:5-7"),
        ({"a.py": None, "b.py": PAY}, "moved", "fresh", "b.py:1-3"),
        ({"a.py": OTHER, "b.py": f"\n{PAY}"}, "moved", "fresh", "b.py:2-4"),
        ({"a.py": PAY.replace("bill.total", "bill.net")}, "changed", "stale", "a.py:1-3"),
        ({"a.py": f"{PAY}    log(total)\n"}, "changed", "stale", "a.py:1-4"),
        ({"a.py": f"@cached\n{PAY}"}, "changed", "stale", "a.py:1-4"),
        ({"a.py": OTHER}, "gone", "missing", "None"),
        ({"a.py": None}, "gone", "missing", "None"),
        ({"a.py": b"\0"}, "unknown", "unknown", "None"),
    ],
)
def test_each_fate_of_an_excerpt(repo, files, status, freshness, now):
    workspace = Workspace(repo.commit({"a.py": PAY, "vendor/twin.py": PAY}).root)
    pack = workspace.pack("pay_invoice", save=True)
    for path, content in files.items():
        repo.write({path: content}) if content else (repo.root / path).unlink()
    report = workspace.check_pack(pack.id)
    first = report.evidence[0]
    assert (first.path, first.status, first.freshness, str(first.now)) == (
        "a.py",
        status,
        freshness,
        now,
    )
    assert report.fresh == (freshness == "fresh")


def test_a_changed_secret_is_not_called_unchanged(repo):
    text = "def connect():\n    return open_db(password='{}')\n"
    workspace = Workspace(repo.commit({"a.py": text.format("tr0ub4dor&3")}).root)
    pack = workspace.pack("connect", save=True)
    repo.write({"a.py": text.format("c0rrect-h0rse")})
    assert workspace.check_pack(pack.id).evidence[0].freshness == "stale"
