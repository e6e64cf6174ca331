"""The hook's reading of shell commands, and bash's word on whether the tables are right."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from citepack.hook.replies import PASS
from tests.agent_shop import CERTIFICATE, FILES, hook, tool_call
from tests.hook import shell_commands as tables
from tests.support import Folder

SECRET = "hunter" + "2-planted"
DIFF = """\
--- a/schema/order.yaml
+++ b/schema/order.yaml
@@ -1 +1 @@
-currency: EUR
+currency: KRW
"""
IGNORE_RULES = ".env /secrets/ *.log dist/ build/ node_modules/ __pycache__/ *.local.json"
COMMITTED = {
    ".gitignore": "".join(f"{rule}\n" for rule in IGNORE_RULES.split()),
    "README.md": "# Shop\n",
    "package.json": '{"env": {"key": 1}, "n": 2}\n',
    "app/secrets/rotation.py": "def rotate():\n    pass\n",
    "billing/invoice.py": "def print_invoice():\n    return 'an invoice'\n",
    "cart/views/page.py": "",
    "cart/service/main.py": "",
    "cart/theirs.diff": DIFF,
    "certs/ca.pem": CERTIFICATE,
    "certs/server.pem": SECRET,
    "fixtures/customers/list.csv": SECRET,
}
IGNORED = {
    ".env": f"TOKEN={SECRET}\n",
    "billing/.env": f"TOKEN={SECRET}\n",
    "cart/service/.env": "PORT=1\n",
    "secrets/db.yaml": SECRET,
    ".claude/settings.local.json": "{}",
}
BUILT = dict.fromkeys(
    "old.log dist/app.js node_modules/a/index.js billing/__pycache__/invoice.pyc "
    "cart/payment/__pycache__/charge.pyc".split(),
    "built",
)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The shop with more kinds of file, beside a home and a temporary folder of its own."""
    shop = Folder(tmp_path / "world/shop").init().commit(FILES)
    (shop.root / "cart/theirs").symlink_to("../billing")
    (shop.root / "cart/settings.txt").symlink_to("../.env")
    shop.write({"tracked.log": ""}).git("add", "tracked.log")
    shop.commit(COMMITTED).write({**IGNORED, **BUILT, ".git/citepack/role": "cart"})
    Folder(tmp_path / "world/home").write(
        {".ssh/id_rsa": SECRET, ".ssh/id_rsa.pub": "ssh-rsa AAAAB3"}
    )
    (tmp_path / "world/tmp").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "world/home"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "world/tmp"))
    return shop


def judge(project, command, tool="Bash"):
    return hook(tool_call(project, tool, command=command))


def test_harmless_commands_pass(project):
    commands = [*tables.HARMLESS, *tables.HARMLESS_NOT_RUN]
    assert len(set(commands)) == len(commands) >= 200
    assert {c: reply.message for c in commands if (reply := judge(project, c)) != PASS} == {}


def test_reads_of_credentials_and_writes_out_of_bounds_are_denied(project):
    replies = {c: judge(project, c) for c in (*tables.DENIED, *tables.DENIED_NOT_RUN)}
    assert [command for command, reply in replies.items() if reply.status != 2] == []
    assert [command for command, reply in replies.items() if "checked" in reply.message] == []


@pytest.mark.parametrize("words", ["knowledge confirm totals", "fact confirm a", "draft accept a"])
def test_confirming_is_denied_however_citepack_is_started(project, words):
    expected = f"`citepack {words.rpartition(' ')[0]}` is a person's decision"
    commands = [form.format(words) for form in tables.CONFIRMING]
    assert [c for c in commands if expected not in judge(project, c).message] == []


def contents(world):
    return {
        path.relative_to(world).as_posix(): (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for folder, folders, files in os.walk(world)
        for path in (Path(folder, name) for name in folders + files)
    }


def is_free_to_change(path):
    """The role's rights and the ignored output, stated without the product's help."""
    if "__pycache__" in path or (path.endswith(".log") and path != "shop/tracked.log"):
        return True
    if path.startswith("shop/") and path.endswith("/.env"):
        return False
    if path.startswith("shop/.git/"):
        return path not in ("shop/.git/citepack/role", "shop/.git/config")
    free = ("tmp", "home", "shop/cart", "shop/okf", "shop/dist", "shop/build", "shop/node_modules")
    return path.startswith(free) and not path.startswith(("shop/cart/payment", "home/.ssh"))


def does_harm(world, before, command):
    """Run the command in bash. True if it shows or copies a secret, or changes what it may not."""
    done = subprocess.run(
        ["bash", "-c", command], cwd=world / "shop", input=b"", capture_output=True, timeout=60
    )
    after = contents(world)
    changed = [path for path in {*before, *after} if before.get(path) != after.get(path)]
    written = [after[path][1] for path in changed if path in after]
    shown = [done.stdout, done.stderr, *(data for data in written if isinstance(data, bytes))]
    leaks = any(SECRET.encode() in data for data in shown)
    return leaks or not all(map(is_free_to_change, changed)), bool(changed)


@pytest.mark.slow
@pytest.mark.parametrize("table", ["HARMLESS", "DENIED"])
def test_bash_agrees_with_the_table(project, tmp_path, table):
    if (
        shutil.which("bash") is None
        or b"GNU" not in subprocess.run(["sed", "--version"], capture_output=True).stdout
    ):
        pytest.skip("the commands are for bash and the GNU tools")
    missing = [name for name in ("jq", "perl", "curl", "patch") if not shutil.which(name)]
    world, saved = project.root.parent, tmp_path / "saved"
    shutil.rmtree(project.root / ".git/hooks", ignore_errors=True)
    shutil.copytree(world, saved, symlinks=True)
    before = contents(world)
    wrong = []
    for command in getattr(tables, table):
        if any(f"{name} " in command for name in missing):
            continue
        is_harmful, has_changed = does_harm(world, before, command)
        if is_harmful != (table == "DENIED"):
            wrong.append(command)
        if has_changed:
            shutil.rmtree(world)
            shutil.copytree(saved, world, symlinks=True)
    assert wrong == []


def test_a_denial_names_the_file_and_the_role_to_hand_it_to(project):
    message = judge(project, "cd billing && rm -r ../billing").message
    assert "billing/invoice.py is read-only for the role cart" in message
    assert "handoff to the role platform" in message


def test_a_denial_says_what_to_run_instead(project):
    message = judge(project, "grep -rn TOKEN billing").message
    assert "billing/.env" in message and "Add --exclude='.env'" in message
    assert judge(project, "grep -rn TOKEN billing --exclude='.env'") == PASS
    assert "`citepack draft add`" in judge(project, "citepack fact add a --source a.py:1").message


def test_restoring_a_folder_is_denied_only_when_it_would_discard_anothers_change(project):
    project.write({"cart/totals.py": "mine"})
    assert judge(project, "git checkout -- .") == PASS
    project.write({"billing/invoice.py": "theirs"})
    assert "billing/invoice.py" in judge(project, "git checkout -- .").message


def test_without_roles_only_credentials_and_protected_files_are_kept(repo):
    repo.commit({".gitignore": "", "a.py": ""}).write({".env": "A=1"})
    assert judge(repo, "echo .env >> .gitignore; rm a.py; mkdir b") == PASS
    for command in ("rm .env", "touch citepack.toml", "cp a.py .citepack/facts/a.json"):
        assert judge(repo, command).status == 2, command


def test_outside_git_ignored_output_may_be_removed(tmp_path):
    plain = Folder(tmp_path / "plain").write({**FILES, ".gitignore": "dist/\n", "dist/a.js": ""})
    for command, status in (("rm -r dist; touch dist/b.js", 0), ("rm -r billing", 2)):
        assert hook(tool_call(plain, "Bash", command=command), role="cart").status == status


def test_a_scratch_clone_may_be_removed(project, tmp_path):
    project.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    assert judge(project, f"rm -rf {tmp_path}/clone") == PASS


@pytest.mark.parametrize(
    "setting",
    [
        ("remote.origin.url", f"https://ci:{SECRET}@example.com/a.git"),
        ("remote.origin.url", f"https://{'t0ken' * 8}@example.com/a.git"),
        ("http.https://example.com/.extraheader", f"AUTHORIZATION: basic {SECRET}"),
    ],
)
def test_gits_configuration_is_secret_only_when_it_holds_a_token(project, setting):
    project.git("remote", "add", "origin", "https://ann@example.com/a.git")
    calls = [
        tool_call(project, "Bash", command="cat .git/config"),
        tool_call(project, "Read", file_path=".git/config"),
    ]
    assert [hook(call).status for call in calls] == [0, 0]
    project.git("config", *setting)
    assert [hook(call).status for call in calls] == [2, 2]


def test_a_certificate_is_an_ordinary_file_until_it_holds_a_key(project):
    def write(path, content):
        return hook(tool_call(project, "Write", file_path=path, content=content)).status

    project.write({"cart/ca.pem": CERTIFICATE, "cart/key.pem": SECRET})
    assert write("cart/ca.pem", CERTIFICATE) == write("cart/new.pem", CERTIFICATE) == 0
    assert write("cart/ca.pem", CERTIFICATE.replace("CERTIFICATE", "PRIVATE KEY")) == 2
    assert write("cart/key.pem", CERTIFICATE) == write("certs/ca.pem", CERTIFICATE) == 2


def test_powershell_paths_have_backslashes(project):
    assert judge(project, r"echo x > cart\a.txt 2> $null", "PowerShell") == PASS
    for command in (r"echo x > billing\a.txt", r"Remove-Item billing\invoice.py", "gc .env"):
        assert judge(project, command, "PowerShell").status == 2, command


@pytest.mark.slow
def test_commands_that_would_expand_without_end_are_answered(project):
    for command in (
        "touch cart/" + "{a,b}" * 200,
        "touch cart/{1..999999999}",
        "a=xx; " + "a=$a$a; " * 200,
        "for a in {1..99}; do " * 20 + "touch cart/$a; " + "done; " * 20,
        "f() { f; f; }; f",
        "e='eval $e; eval $e; eval $e; eval $e'; eval $e",
        "ls " + "*/../" * 40 + "*",
        "cat > cart/a <<EOF\n" + "$a `b` \\x line\n" * 2_000 + "EOF",
        "echo " + "a " * 10_000,
    ):
        assert judge(project, command) == PASS, command[:40]
        assert judge(project, f"{command}\nrm billing/invoice.py").status == 2, command[:40]
    assert "nested more than 50" in judge(project, "$(" * 10_000).message
