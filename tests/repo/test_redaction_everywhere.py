"""Values that only their position gives away reach no output, export or stored file."""

import json

import pytest

from bench.secrets_corpus import all_forms, samples
from tests.agent_shop import serving
from tests.studio.fixtures import running_studio

pytestmark = pytest.mark.slow

PLANTED = {
    "conf/app.yml": "database:\n  host: warehouse\n  password: marmotquince\n",
    "conf/login.yaml": "kind: Secret\nstringData:\n  at: warehouse\n  login: |\n    lemurdamson\n",
    "conf/vars.tf": 'variable "db_password" {\n  # warehouse\n  default = "tapir medlar"\n}\n',
    "app/db.py": 'def connect_warehouse(password="okapisorrel"):\n    return password\n',
    "app/main.py": "from app.db import connect_warehouse\n\nconnect_warehouse()\n",
    "README.md": "# Warehouse password=dingoendive\n\nSee [the code](app/db.py).\n",
}
PIECES = "marmot quince lemur damson tapir medlar okapi sorrel dingo endive gecko fennel".split()
LINES = ("conf/app.yml:3", "conf/login.yaml:5", "conf/vars.tf:3", "app/db.py:1", "README.md:1")
POLICY = '[roles.app]\nwrite = ["app/**", ".citepack/**"]\npropose = ["conf/**"]\n'


@pytest.fixture
def planted(repo):
    message = "Log in to the warehouse with DB_PASSWORD=geckofennel"
    return repo.commit({**PLANTED, "citepack.toml": POLICY}, message)


def leaks(outputs):
    return [(name, piece) for name, text in outputs.items() for piece in PIECES if piece in text]


def replacing(path, old, new):
    return json.dumps({"edits": [{"op": "replace", "path": path, "old": old, "new": new}]})


def test_the_command_line_and_the_files_that_it_writes(planted):
    def said(*arguments, stdin=""):
        outcome = planted.cli(*arguments, stdin=stdin)
        return outcome.out + outcome.err

    hidden = {f"show {line}": said("show", line) for line in LINES}
    hidden["pack"] = said("pack", "warehouse password login", "--json")
    hidden["search"] = said("search", "warehouse", "--json")
    hidden["regex"] = said("search", "--regex", ".", "--limit", "0", "--json")
    for line in LINES:
        said("fact", "add", f"The login is in {line}.", "--source", line)
    facts = [path.read_text() for path in (planted.root / ".citepack/facts").iterdir()]
    assert len(facts) == len(LINES)
    hidden["facts"] = "\n".join(facts)
    hidden["graph"] = said("graph", "export")
    for path in ("conf/app.yml", "conf/login.yaml", "conf/vars.tf"):
        hidden[f"diff {path}"] = said("propose", "-", stdin=replacing(path, "warehouse", "depot"))
    # Taking the name away must not bring the value out.
    hidden["renamed"] = said("propose", "-", stdin=replacing("conf/app.yml", "password", "word"))
    hidden["near"] = said("propose", "-", stdin=replacing("conf/app.yml", "  password: x", "y"))
    edit = replacing("conf/app.yml", "warehouse", "depot")
    proposed = planted.cli("--role", "app", "propose", "-", "--json", stdin=edit).json
    hidden["handoff"] = said("handoff", "export", proposed["handoffs"][0]["id"])
    planted.write({"conf/app.yml": PLANTED["conf/app.yml"].replace("  password", "  db_password")})
    hidden["check"] = said("check", "--json") + said("fact", "list", "--json")
    hidden["impact"] = said("impact", "app/db.py", "--json")

    assert leaks(hidden) == []
    unmarked = {name for name, text in hidden.items() if "<redacted>" not in text}
    assert unmarked <= {"graph", "impact", "check", "search"}
    assert "app/db.py" in hidden["graph"] and "app/db.py" in hidden["search"]
    stored = (planted.root / ".git/citepack").rglob("*.sqlite*")
    assert leaks({path.name: path.read_bytes().decode("latin-1") for path in stored}) == []
    assert "conf/" not in said("search", "marmotquince lemurdamson")


def test_mcp_and_http(planted):
    outputs = {}
    with serving(planted) as mcp:
        for line in LINES:
            outputs[f"mcp {line}"] = str(mcp.call("show", target=line))
        outputs["mcp pack"] = str(mcp.call("pack", task="warehouse password login"))
    with running_studio(planted) as studio:
        for line in LINES:
            outputs[f"http {line}"] = studio.api.get("/api/show", params={"target": line}).text
    assert leaks(outputs) == []
    assert [name for name, text in outputs.items() if "<redacted>" not in text] == []


def test_every_form_through_show(repo):
    chosen = [next(s for s in samples([form]) if s.style == "lower") for form in all_forms()]
    repo.commit({f"forms/{sample.form.path}": sample.text for sample in chosen})
    with serving(repo) as mcp:
        shown = [
            (sample, mcp.call("show", target=f"forms/{sample.form.path}")["text"])
            for sample in chosen
        ]
    assert [
        s.form.path for s, text in shown if s.leaks_into(text) or "<redacted>" not in text
    ] == []
