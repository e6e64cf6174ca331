"""Finding secrets in text and replacing them, line for line, with `<redacted>`.

A secret is known by its shape (`shapes`) or by its position: after a secret's name
(`assignments`), in a structure that holds secrets (`structures`), or at a fixed place in a URL,
a command or a call (`logins`).
"""

from citepack.repo.redaction.scan import find_secrets, redact
from citepack.repo.redaction.secret import REDACTED, Secret

__all__ = ["REDACTED", "Secret", "find_secrets", "redact"]
