"""The errors that end a model's task early."""

from citepack.core.errors import CitepackError


class ProviderError(CitepackError):
    """The model's service failed, or its reply can't be used."""


class TransientError(ProviderError):
    """The same request may work later. `metadata["retry_after"]` says when, if the service did."""

    retryable = True


class StoppedError(CitepackError):
    """The task was cancelled, or reached a cap."""

    exit_status = 1
