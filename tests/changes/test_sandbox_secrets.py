"""Real bubblewrap, in a temporary home folder. Every credential is a fake that says plum."""

import json
import os

import pytest

from citepack.changes.secret_variables import blank_secrets, without_secrets
from citepack.core.errors import InputError
from citepack.core.user_settings import user_settings_path
from citepack.operations.changes.sandbox import RunRequest, run
from tests.changes.kit import CERTIFICATE, CLOUD_KEY, PRIVATE_KEY
from tests.support import Folder, need_sandbox

STORES = (
    ".ssh/id_ed25519 .gnupg/private-keys-v1.d/a.key .aws/credentials .azure/msal_token_cache.json "
    ".config/gcloud/credentials.db .kube/config .docker/config.json .git-credentials .netrc "
    ".config/gh/hosts.yml .pypirc .cargo/credentials.toml .gem/credentials .pgpass .vault-token "
    ".local/share/keyrings/login.keyring .password-store/a.gpg .mozilla/firefox/p/logins.json "
    ".config/google-chrome/Default/Cookies .claude/.credentials.json .claude.json .codex/auth.json "
    ".gemini/oauth_creds.json .local/share/opencode/auth.json .bash_history .zsh_history "
    ".local/share/fish/fish_history .psql_history .cache/huggingface/token"
).split()
SETTINGS = {
    ".npmrc": (
        "registry=https://npm.test/\n//npm.test/:_authToken=plum\n",
        "registry=https://npm.test/\n//npm.test/:_authToken=\n",
    ),
    ".gitconfig": (
        '[user]\r\n\tname = Ann\r\n[url "https://plum@git.test/"]\r\n\tinsteadOf = g:\r\n',
        '[user]\r\n\tname = Ann\r\n[url "https://git.test/"]\r\n\tinsteadOf = g:\r\n',
    ),
    ".config/pip/pip.conf": (
        "[global]\nindex-url = https://ann:plum@pip.test/simple\n",
        "[global]\nindex-url = https://pip.test/simple\n",
    ),
    ".m2/settings.xml": ("<a><password>plum</password></a>", "<a><password></password></a>"),
    ".gradle/gradle.properties": ("a.b=2\nnexusPassword=plum pie\n", "a.b=2\nnexusPassword=\n"),
    ".cargo/config.toml": ('[registry]\ntoken = "plum"\n', '[registry]\ntoken = ""\n'),
    ".yarnrc": ('"//npm.test/:_authToken" "plum"\n', '"//npm.test/:_authToken" ""\n'),
    ".curlrc": ('user = "ann:plum"\n', 'user = "ann:"\n'),
    ".zshrc": ("true && export A_TOKEN=plum; B=1\n", "true && export A_TOKEN=; B=1\n"),
    ".config/fish/config.fish": ("set -gx A_TOKEN plum\n", "set -gx A_TOKEN \n"),
    ".bashrc": (
        "export GH_TOKEN='plum' # mine\nexport A_KEY=$(pass a)\nalias l=ls\n",
        "export GH_TOKEN='' # mine\nexport A_KEY=$(pass a)\nalias l=ls\n",
    ),
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    need_sandbox()
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return Folder(tmp_path / "home")


@pytest.fixture
def output(home, repo, capfd):
    def output(script, project=repo, **options):
        capfd.readouterr()
        report = run(project.project(), RunRequest(("sh", "-c", script), **options))
        assert report.guard.violations == []
        return capfd.readouterr().out

    return output


def use_settings(text):
    Folder(user_settings_path().parent).write({"config.toml": text})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, "plum") for name in "AWS_SECRET_ACCESS_KEY GH_TOKEN PGPASSWORD SSHPASS".split()),
        *((name, "plum") for name in "MYSQL_PWD npm_config__authToken GITHUB_PAT apiKey".split()),
        *((name, "plum") for name in "SSH_AUTH_SOCK BW_SESSION TF_TOKEN_app_terraform_io".split()),
        ("DATABASE_URL", "postgres://ann:plum@db/app"),
        ("DB", "Server=db;User Id=ann;Password=plum;"),
        ("JDBC", "jdbc:postgresql://db/app?user=ann&password=plum"),
        ("JAVA_OPTS", "-Xmx1g -Djavax.net.ssl.keyStorePassword=plum"),
        ("CACHE", "redis://:p@db"),
        ("REMOTE", "https://plum@git.test/a"),
        ("ANYTHING", CLOUD_KEY),
        ("SIGNER", PRIVATE_KEY),
    ],
)
def test_a_secret_variable_is_known_by_its_name_or_its_value(name, value):
    assert without_secrets({name: value}) == {}
    assert without_secrets({name: value}, passed=[f"{name[:3]}*"]) == {name: value}


def test_ordinary_variables_stay():
    names = (
        "PWD OLDPWD PATH TOKENIZERS_PARALLELISM GIT_AUTHOR_NAME GIT_CONFIG_KEY_0 KEYTIMEOUT "
        "MAX_OUTPUT_TOKENS PYTHON_KEYRING_BACKEND BYPASS_CACHE MONKEY GIT_ASKPASS JAVA_HOME"
    )
    variables = dict.fromkeys(names.split(), "/opt/some-value")
    variables |= {"DB": "postgres://db/app", "GIT": "ssh://git@git.test/a", "USE_AUTH": "false"}
    assert without_secrets(variables) == variables


def test_a_copy_of_a_secret_goes_and_a_proxy_loses_only_its_login():
    variables = {"A_TOKEN": "plum-and-pear", "COPY": "plum-and-pear", "https_proxy": "http://a:b@p"}
    assert without_secrets(variables) == {"https_proxy": "http://p"}


@pytest.mark.parametrize("name", SETTINGS)
def test_settings_keep_all_but_their_secrets(name):
    real, inside = SETTINGS[name]
    assert blank_secrets(real, name) == inside


@pytest.mark.slow
def test_stores_and_variables_are_hidden_and_named(home, repo, monkeypatch, output):
    home.write(dict.fromkeys(STORES, "plum") | {name: real for name, (real, _) in SETTINGS.items()})
    home.write({"notes.txt": "pear"})
    use_settings('[mcp_servers.a]\ncommand = "a"\n[mcp_servers.a.env]\nA_TOKEN = "plum"\n')
    repo.commit({"a": "a"}).git("remote", "add", "origin", "https://ann:plum@git.test/a")
    monkeypatch.setenv("GH_TOKEN", "plum")
    monkeypatch.setenv("DATABASE_URL", "postgres://ann:plum@db/app")
    script = (
        "grep -rls plum ~ .git /proc/[0-9]*/environ; cat ~/notes.txt; echo;"
        "git status -s && git remote get-url origin;"
        f"grep A_TOKEN {user_settings_path()}"
    )
    assert output(script).split() == ["pear", "https://git.test/a", "A_TOKEN", "=", '""']
    said = []
    project = repo.project()
    project.notify = said.append
    assert {"~/.ssh", "~/.npmrc", "$GH_TOKEN"} <= {*run(project, RunRequest(("true",))).hidden}
    assert "~/.aws" in said[-1] and "$DATABASE_URL" in said[-1] and "plum" not in said[-1]
    assert all((home.root / name).read_text() == "plum" for name in STORES)


@pytest.mark.slow
def test_stores_are_found_through_links_and_variables(home, monkeypatch, output):
    elsewhere = "dots/ssh/id dots/aws xdg/gh/hosts.yml kube/a kube/b gcp.txt keys/work".split()
    home.write(dict.fromkeys(elsewhere, "plum") | {".aws/config": "", "dots/vimrc": "pear"})
    home.write({"dots/ssh/config": "IdentityFile ~/keys/work\n", ".bashrc": ". ~/.local.sh\n"})
    home.write({".local.sh": "export A_TOKEN=plum\n"})
    (home.root / ".ssh").symlink_to("dots/ssh")
    (home.root / ".aws/credentials").symlink_to("../dots/aws")
    (home.root / ".bash_history").symlink_to("/dev/null")
    (home.root / ".netrc").symlink_to("gone")
    link = home.root.with_name(f"{home.root.name}-link")
    link.symlink_to(home.root)
    monkeypatch.setenv("HOME", str(link))
    monkeypatch.setenv("XDG_CONFIG_HOME", f"{link}/xdg")
    monkeypatch.setenv("KUBECONFIG", f"{link}/kube/a:{link}/kube/b")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", f"{link}/gcp.txt")
    monkeypatch.setenv("GNUPGHOME", str(link))
    assert output(f"grep -Rls plum ~/ {home.root}; echo >/dev/null && cat ~/dots/vimrc") == "pear"


@pytest.mark.slow
def test_git_commits_without_the_hidden_signing_key(home, monkeypatch, output):
    monkeypatch.delenv("GIT_CONFIG_GLOBAL")
    home.write({".gitconfig": "[user]\nname = Ann\nemail = a@b\n[commit]\ngpgSign = true\n"})
    script = "git init -q /tmp/a && cd /tmp/a && git commit -qm a --allow-empty"
    assert output(f"{script} && git log --format=%an") == "Ann\n"


@pytest.mark.slow
def test_a_preset_passes_only_that_agents_own(home, monkeypatch, output):
    home.write({".claude/login": "a", ".claude.json": "b", ".codex/auth.json": "c", "cx/auth": "d"})
    monkeypatch.setenv("CODEX_HOME", str(home.root / "cx"))
    for name, value in {"ANTHROPIC_API_KEY": "e", "OPENAI_API_KEY": "f", "GH_TOKEN": "g"}.items():
        monkeypatch.setenv(name, value)
    script = (
        "cat ~/.claude/login ~/.claude.json ~/.codex/auth.json ~/cx/auth 2>/dev/null;"
        "echo $ANTHROPIC_API_KEY$OPENAI_API_KEY$GH_TOKEN"
    )
    assert output(script, presets=("claude",)).split() == ["abe"]
    assert output(script, presets=("codex",)).split() == ["{}", "cdf"]


@pytest.mark.slow
def test_only_the_users_settings_pass_more(home, repo, monkeypatch, output):
    home.write({".ssh/known_hosts": "a", ".ssh/id": "plum", ".aws/credentials": "b", "t": "c"})
    home.write({".cargo/credentials.toml": "plum"})
    monkeypatch.setenv("NPM_TOKEN", "d")
    monkeypatch.setenv("NPM_TOKEN_FILE", str(home.root / "t"))
    monkeypatch.setenv("GH_TOKEN", "plum")
    table = '[sandbox]\nreadable = ["~/.ssh/known_hosts", "~/.aws"]\npass_env = ["NPM_*"]\n'
    use_settings(f'{table}writable = ["~/.cargo"]\n')
    script = "cat ~/.ssh/* ~/.aws/* ~/t ~/.cargo/*; touch ~/.cargo/a && echo $NPM_TOKEN$GH_TOKEN"
    assert output(script) == "abcd\n"
    repo.write({"citepack.toml": table})
    with pytest.raises(InputError, match="sandbox"):
        output("true")


@pytest.mark.slow
def test_a_project_and_programs_inside_a_store_still_work(home, monkeypatch, output):
    home.write({".claude/login": "plum", ".claude/bin/tool": "#!/bin/sh\necho pear\n"})
    (home.root / ".claude/bin/tool").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home.root}/.claude/bin:{os.environ['PATH']}")
    inner = Folder(home.root / ".claude/trees/a").init().commit({"a": "a"})
    assert output("grep -rls plum ~; tool > b; git status -s; cat b", inner) == "?? b\npear\n"


@pytest.mark.slow
def test_source_and_certificates_are_usable_and_data_and_keys_are_not(repo, output):
    hidden = {"app/secrets/db.json": json.dumps("plum"), "tls/both.pem": CERTIFICATE + PRIVATE_KEY}
    repo.commit({"app/secrets/rotation.py": "A = 1\n", "tls/ca.pem": CERTIFICATE, **hidden})
    script = (
        "cat app/secrets/db.json tls/*.pem; echo 'B = 2' > app/secrets/new.py;"
        "mkdir app/secrets/__pycache__; touch app/secrets/__pycache__/new.pyc; cat app/secrets/*.py"
    )
    assert output(script) == f"{CERTIFICATE}B = 2\nA = 1\n"
    report = run(repo.project(), RunRequest(("sh", "-c", "echo a > app/secrets/new.json")))
    assert [violation.path for violation in report.guard.violations] == ["app/secrets/new.json"]
