"""Choosing a provider, keeping its credential, and saying which is in use."""

import re
from collections.abc import Callable

import tomlkit
from msgspec import Struct, structs

from citepack.assistant.providers import credentials, factory
from citepack.assistant.providers.credentials import Credential
from citepack.assistant.providers.selection import (
    HOW_TO_ADD,
    OWN_TO_A_PROVIDER,
    Provider,
    assistant_settings,
    key_in_environment,
    provider_of,
    switched,
)
from citepack.core.errors import InputError
from citepack.core.files import replace_file
from citepack.core.text import decode
from citepack.core.user_settings import AssistantSettings, load_user_settings, user_settings_path
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project

_NOT_REVOKED = (
    "The tokens are forgotten here, but ChatGPT didn't confirm that it ended the session. "
    "You can disconnect citepack in its settings."
)


class ShowProvider(Struct, frozen=True):
    pass


class ProviderStatus(Struct, frozen=True):
    provider: str
    ready: bool
    """Whether the provider is fully set up. The service isn't contacted."""
    model: str | None = None
    url: str | None = None
    credential: str | None = None
    """Where it is: `keyring`, `file`, or a variable as `$NAME`."""
    problem: str | None = None
    hint: str | None = None


class Login(Struct, frozen=True):
    provider: str
    model: str | None = None
    url: str | None = None
    read_key: Callable[[bool], str] | None = None
    """Returns an API key, or "". Its argument is true if a key is needed and none is known."""
    show_url: Callable[[str], None] | None = None
    """Receives the URL at which the user signs in with ChatGPT."""


class Logout(Struct, frozen=True):
    provider: str
    url: str | None = None


@operation(Effect.READS)
def provider_status(project: Project, request: ShowProvider) -> ProviderStatus:
    """Report which model `ask` would use, or what is missing."""
    name = "none"
    try:
        settings = assistant_settings()
        name = settings.provider
        return _status(provider_of(settings))
    except InputError as error:
        return ProviderStatus(name, False, problem=error.message, hint=error.hint)


@operation(Effect.WRITES, person_only="login")
def login(project: Project, request: Login) -> ProviderStatus:
    """Make a provider the user's choice, and keep its key or its sign-in."""
    settings = switched(load_user_settings().assistant, request.provider)
    settings = structs.replace(
        settings, model=request.model or settings.model, url=request.url or settings.url
    )
    if provider := provider_of(settings):
        factory.require_ai()
        if credential := _new_credential(provider, request):
            with credentials.locked():
                credentials.save(provider, credential)
    _save_choice(settings)
    return _status(provider)


@operation(Effect.WRITES, person_only="login")
def logout(project: Project, request: Logout) -> ProviderStatus:
    """Forget a provider's key or tokens."""
    settings = switched(load_user_settings().assistant, request.provider)
    url = request.url or settings.url
    if provider := provider_of(structs.replace(settings, model=settings.model or "-", url=url)):
        factory.require_ai()
        with credentials.locked():
            held = credentials.load(provider)
            credentials.forget(provider)
            if held and held.client_id:  # the next sign-in reuses the registration
                kept = Credential("", client_id=held.client_id, host_id=held.host_id)
                credentials.save(provider, kept)
        if held and held.refresh_token:
            from citepack.assistant.providers.sign_in import revoke  # needs the `ai` extra

            if not revoke(provider, held):
                project.notify(_NOT_REVOKED)
    return provider_status(project, ShowProvider())


def _new_credential(provider: Provider, request: Login) -> Credential | None:
    if provider.name == "chatgpt":
        from citepack.assistant.providers.sign_in import sign_in  # needs the `ai` extra

        if request.show_url is None:
            raise factory.no_credential(provider)
        return sign_in(provider, request.show_url)
    is_needed = provider.name in factory.NEEDS_A_CREDENTIAL and not _credential(provider)
    key = factory.checked_key(request.read_key(is_needed).strip()) if request.read_key else ""
    if is_needed and not key:
        raise InputError(
            "no_key",
            f"{provider.label} needs an API key, and none was given.",
            hint=f"Pipe it in with --with-key, or set {provider.key_env}.",
        )
    return Credential(key) if key else None


def _credential(provider: Provider) -> str | None:
    if key_in_environment(provider):
        return f"${provider.key_env}"
    return credentials.stored_in(provider)


def _status(provider: Provider | None) -> ProviderStatus:
    if provider is None:
        return ProviderStatus("none", False, problem="No model is set up.", hint=HOW_TO_ADD)
    status = ProviderStatus(
        provider.name, True, provider.model, provider.url, _credential(provider)
    )
    try:
        factory.require_ai()
        if provider.name in factory.NEEDS_A_CREDENTIAL and not status.credential:
            raise factory.no_credential(provider)
    except InputError as error:
        return structs.replace(status, ready=False, problem=error.message, hint=error.hint)
    return status


def _save_choice(settings: AssistantSettings) -> None:
    """Write the provider to the user's settings, keeping the file's other lines and comments."""
    path = user_settings_path()
    with credentials.locked():
        decoded = decode(path.read_bytes()) if path.exists() else None
        document = tomlkit.parse(re.sub(r"\r(?!\n)", "\n", decoded.text) if decoded else "")
        table = document.setdefault("assistant", tomlkit.table())
        for name in ("provider", *OWN_TO_A_PROVIDER):
            if (value := getattr(settings, name)) is None:
                table.pop(name, None)
            elif table.get(name) != value:
                table[name] = value
        replace_file(path.resolve(), tomlkit.dumps(document).encode(), private=True)
