"""Creates the chat client for a provider, with its credential. Clients need the `ai` extra."""

import re

from citepack.assistant.messages import Chat
from citepack.assistant.providers import credentials
from citepack.assistant.providers.selection import Provider, key_in_environment
from citepack.assistant.redaction import Redactor
from citepack.core.errors import InputError
from citepack.core.extras import require_extra

NEEDS_A_CREDENTIAL = ("claude", "openai", "chatgpt")


def require_ai() -> None:
    require_extra("ai")


def connect(provider: Provider, redactor: Redactor) -> Chat:
    require_ai()
    key = _key(provider)
    redactor.learn([key])
    if provider.name == "ollama":
        from citepack.assistant.providers.ollama import OllamaChat

        return OllamaChat(provider, key)
    from citepack.assistant.providers.hosted import HostedChat

    return HostedChat(provider, key)


def checked_key(key: str) -> str:
    """Reject a key that can't go in a header, before an HTTP library quotes it in an error."""
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError("bad_key", "The key holds a space or a character that no key has.")
    return key


def no_credential(provider: Provider) -> InputError:
    variable = f", or set {provider.key_env}" if provider.key_env else ""
    return InputError(
        "not_logged_in",
        f"There is no credential for {provider.name} at {provider.url}.",
        hint=f"Run `citepack login {provider.name}`{variable}.",
    )


def _key(provider: Provider) -> str:
    if provider.name == "chatgpt":
        from citepack.assistant.providers.sign_in import access_token

        key = access_token(provider)
    elif not (key := key_in_environment(provider)):
        stored = credentials.load(provider)
        key = stored.secret if stored else ""
    if not key and provider.name in NEEDS_A_CREDENTIAL:
        raise no_credential(provider)
    return checked_key(key)
