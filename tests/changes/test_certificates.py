"""Source is source in any folder, and a certificate is public unless a key lies beside it."""

import msgspec
import pytest

from citepack import Workspace
from citepack.core.errors import CitepackError
from citepack.operations.changes.handoffs import HandoffRequest, accept_handoff
from citepack.repo.certificates import is_public_pem
from citepack.repo.credentials import is_credential
from tests.changes.kit import (
    CERTIFICATE,
    PRIVATE_KEY,
    applied,
    codes,
    create,
    delete,
    move,
    proposed,
    replace,
    write,
)

KEY_LINE = PRIVATE_KEY.splitlines()[1]
SSH_KEY = (
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8gISIjJCUm me@host\n"
)
WITH_A_KEY = [
    SSH_KEY + PRIVATE_KEY,
    SSH_KEY + KEY_LINE,
    PRIVATE_KEY,
    CERTIFICATE + PRIVATE_KEY,
    CERTIFICATE + PRIVATE_KEY.replace("PRIVATE KEY", "CERTIFICATE"),
    CERTIFICATE + KEY_LINE,
    PRIVATE_KEY[:100] + CERTIFICATE,
]


@pytest.mark.parametrize(
    "path",
    "app/secrets/rotation.py pkg/Secrets/vault.go .docker/Dockerfile .docker/start.sh .aws/cdk.ts "
    "packages/secrets/package.json src/secrets/deep/Store.java modules/secrets/main.tf".split(),
)
def test_source_in_any_folder(path):
    assert not is_credential(path)


@pytest.mark.parametrize(
    "path",
    "secrets/db secrets/prod.yaml secrets/notes.md secrets/.env.py secrets/a.tfvars "
    ".docker/config.json .kube/config .ssh/work .git/hooks/a.py secrets/a.py.key".split(),
)
def test_data_in_those_folders(path):
    assert is_credential(path)


@pytest.mark.parametrize(
    "text",
    [
        CERTIFICATE,
        "\ufeff" + CERTIFICATE.replace("\n", "\r\n").rstrip(),
        f"# Issuer: CN=A\nA\n====\n{CERTIFICATE}\nPrivate Key Usage Period:\n{CERTIFICATE}",
        CERTIFICATE.replace("CERTIFICATE", "PUBLIC KEY"),
        SSH_KEY,
        CERTIFICATE.replace(
            "-----BEGIN CERTIFICATE-----", "---- BEGIN SSH2 PUBLIC KEY ----\nComment: a"
        ).replace("-----END CERTIFICATE-----", "---- END SSH2 PUBLIC KEY ----"),
    ],
)
def test_public_files(text):
    assert is_public_pem(text.encode())


@pytest.mark.parametrize("text", [*WITH_A_KEY, "", "plum"])
def test_all_else_is_a_credential(text):
    assert not is_public_pem(text.encode())


def test_the_index_follows_a_files_content(repo):
    def indexed():
        with repo.project().snapshot() as snapshot:
            return set(snapshot.files)

    repo.write({"secrets/a.py": "a = 1\n", "secrets/a.json": "1", "ca.pem": CERTIFICATE})
    assert indexed() == {"secrets/a.py", "ca.pem"}
    repo.write({"ca.pem": CERTIFICATE + PRIVATE_KEY})
    assert indexed() == {"secrets/a.py"}
    with pytest.raises(CitepackError, match="credential file"):
        repo.project().read("ca.pem")
    repo.write({"ca.pem": CERTIFICATE})
    assert indexed() == {"secrets/a.py", "ca.pem"}


def test_a_certificate_is_added_renewed_moved_and_deleted(repo):
    for edit in (
        create("ca.pem", CERTIFICATE),
        write("ca.pem", CERTIFICATE * 2),
        move("ca.pem", "secrets/ca.crt"),
        delete("secrets/ca.crt"),
    ):
        view = proposed(repo, edit)
        assert (view.status, view.files[0].access) == ("ready", "write")
        applied(repo, view)


@pytest.mark.parametrize("path", ["tests/id_rsa.pub", ".ssh/deploy.pub", "secrets/host.key.pub"])
def test_a_public_ssh_key_is_an_ordinary_file_until_it_holds_a_private_one(repo, path):
    applied(repo, proposed(repo, create(path, SSH_KEY)))
    assert Workspace(repo.root).show(f"{path}:1").text == SSH_KEY.strip()
    assert "credential_path" in codes(proposed(repo, write(path, PRIVATE_KEY)))
    repo.write({path: PRIVATE_KEY})
    with pytest.raises(CitepackError, match="credential file"):
        repo.project().read(path)


def test_a_certificate_is_handed_off(team):
    (notice,) = proposed(team, create("api/ca.pem", CERTIFICATE), role="shop").handoffs
    assert accept_handoff(team.project(role="lead"), HandoffRequest(notice.id)).status == "ready"


@pytest.mark.parametrize("text", WITH_A_KEY)
def test_no_proposal_shows_or_adds_a_private_key(repo, text):
    repo.write({"ca.pem": CERTIFICATE, "key.pem": text, "plain.txt": text})
    for edit in (
        create("new.pem", text),
        write("ca.pem", text),
        move("plain.txt", "new.pem"),
        write("key.pem", CERTIFICATE),
        replace("key.pem", KEY_LINE[:30] + "?", ""),
        move("key.pem", "secrets/key.py"),
        delete("key.pem"),
    ):
        view = proposed(repo, edit)
        assert (codes(view), view.waivable) == (["credential_path"], False)
        assert KEY_LINE not in msgspec.json.encode(view).decode()
