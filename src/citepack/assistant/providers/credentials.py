"""Keys and tokens: in the system's keyring, or else in a file that only the user can read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from citepack.assistant.providers.selection import Provider
from citepack.core.errors import ConflictError, InputError
from citepack.core.files import replace_file
from citepack.core.formats import decode_versioned
from citepack.core.user_settings import user_settings_path

Place = Literal["keyring", "file"]

_FORMAT = 1
_SERVICE = "citepack"
_LOCK_WAIT_SECONDS = 60


class Credential(Struct, frozen=True):
    secret: str
    """An API key, or an access token. Empty after signing out."""
    refresh_token: str = ""
    expires_at: float | None = None
    client_id: str = ""
    host_id: str = ""
    account: str = ""

    def __repr__(self) -> str:
        return "Credential(...)"


class _File(Struct):
    version: int = _FORMAT
    accounts: dict[str, Credential | None] = {}
    """None where the keyring has it, so that a keyring is opened only when it will help."""


def credentials_path() -> Path:
    return user_settings_path().with_name("credentials.json")


def stored_in(provider: Provider) -> Place | None:
    accounts = _read().accounts
    if _account(provider) not in accounts:
        return None
    held = accounts[_account(provider)]
    return "keyring" if held is None else "file" if held.secret else None


def load(provider: Provider) -> Credential | None:
    accounts, account = _read().accounts, _account(provider)
    if accounts.get(account, True) is not None:
        return accounts.get(account)
    import keyring

    try:
        text = keyring.get_password(_SERVICE, account)
        return msgspec.json.decode(text, type=Credential) if text else None
    except (keyring.errors.KeyringError, msgspec.DecodeError) as error:
        raise InputError(
            "keyring_unusable",
            "The system's keyring has the credential, but it couldn't be read.",
            hint=f"Unlock the keyring, or run `citepack login {provider.name}` again.",
        ) from error


def save(provider: Provider, credential: Credential) -> Place:
    """Store a credential. Call this, and `forget`, under `locked`."""
    file, account = _read(), _account(provider)
    in_keyring = bool(credential.secret) and _to_keyring(account, credential)
    file.accounts[account] = None if in_keyring else credential
    _write(file)
    return "keyring" if in_keyring else "file"


def forget(provider: Provider) -> None:
    file, account = _read(), _account(provider)
    if file.accounts.pop(account, True) is None:
        import keyring

        with suppress(keyring.errors.PasswordDeleteError):  # it has gone already
            keyring.delete_password(_SERVICE, account)
    _write(file)


@contextmanager
def locked() -> Iterator[None]:
    """Lock the credentials: a refresh token works once, so two processes must not both use it."""
    credentials_path().parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        with FileLock(credentials_path().with_suffix(".lock"), timeout=_LOCK_WAIT_SECONDS):
            yield
    except Timeout as error:
        raise ConflictError("locked", "Another process is holding the credentials.") from error


def _write(file: _File) -> None:
    replace_file(credentials_path().resolve(), msgspec.json.encode(file), private=True)


def _account(provider: Provider) -> str:
    """Name the account with its URL, so that a key goes only to the server that it is for."""
    return f"{provider.name} {provider.url}"


def _to_keyring(account: str, credential: Credential) -> bool:
    import keyring

    text = msgspec.json.encode(credential).decode()
    if os.name == "nt" and len(text) > 1_200:  # Windows holds 2,560 bytes of UTF-16
        return False
    try:
        keyring.set_password(_SERVICE, account, text)
        return keyring.get_password(_SERVICE, account) == text  # the null backend keeps nothing
    except keyring.errors.KeyringError:
        return False


def _read() -> _File:
    path = credentials_path()
    try:
        return decode_versioned(path.read_bytes(), _File, _FORMAT, str(path))
    except FileNotFoundError:
        return _File()
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(
            "bad_credentials", f"{path} is damaged.", hint="Delete it, and log in again."
        ) from error
