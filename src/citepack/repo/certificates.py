"""Telling a public certificate from a private key. Both are saved as `.pem`."""

import binascii
import os
import re

MAX_CERTIFICATE_BYTES = 4 * 1024 * 1024
_SUFFIXES = (".pem", ".crt", ".cer", ".cert", ".csr", ".crl", ".key", ".pub")
_PUBLIC_BLOCK = (
    rb"-----BEGIN ((?:TRUSTED |X509 )?CERTIFICATE|(?:NEW )?CERTIFICATE REQUEST|X509 CRL"
    rb"|(?:RSA )?PUBLIC KEY|(?:DH|DSA|EC) PARAMETERS)-----([A-Za-z0-9+/=\s]*+)-----END \1-----"
)
_SSH_PUBLIC_KEY = (
    rb"(?m)^(?:ssh-|ecdsa-sha2-|sk-)[\w.@-]+ AAAA[A-Za-z0-9+/]++=*+(?=\s|\Z)"
    rb"|^---- BEGIN SSH2 PUBLIC KEY ----\r?\n(?:[\w-]+: .*\n)*+[A-Za-z0-9+/=\s]++"
    rb"---- END SSH2 PUBLIC KEY ----"
)
# Bundles have comments between their blocks. Anything there that could be a key is taken for one.
_KEY_MATERIAL = (
    rb"(?m)-----(?:BEGIN|END)|PRIVATE KEY|Private-(?:Key|Lines)|SECRET-KEY"
    rb"|^[ \t#]*+[A-Za-z0-9+/]{40,}+=*+\r?$"
)
# PKCS #1, PKCS #8 and SEC 1 keys are a DER sequence that opens with the version 0 or 1.
_PRIVATE_KEY_BYTES = rb"(?s)\x30(?:[\x00-\x7f]|\x81.|\x82..)\x02\x01[\x00\x01]|openssh-key-v1"


def may_be_certificate(path: str) -> bool:
    """Whether the file's content, and not its name, decides if it is a credential."""
    *folders, name = path.lower().split("/")
    return name.endswith(_SUFFIXES) and not name.startswith(".env") and ".git" not in folders


def is_public_pem(data: bytes) -> bool:
    """Whether this holds certificates or public keys, and no private key under any label."""
    if len(data) > MAX_CERTIFICATE_BYTES:
        return False
    rest, ssh_keys = re.subn(_SSH_PUBLIC_KEY, b"", data)
    parts = re.split(_PUBLIC_BLOCK, rest)
    between, bodies = parts[::3], parts[2::3]
    return (
        bool(bodies or ssh_keys)
        and not any(re.search(_KEY_MATERIAL, text) for text in between)
        and not any(map(_is_private_key, bodies))
    )


def are_public_versions(path: str, *versions: bytes | None) -> bool:
    """Whether a change to `path` involves nothing but certificates. None is an absent file."""
    return may_be_certificate(path) and all(is_public_pem(v) for v in versions if v is not None)


def is_public_certificate(root: str | os.PathLike[str], path: str) -> bool:
    """Whether the file is on disk and public. One that can't be read isn't."""
    place = os.path.join(root, path)
    if not may_be_certificate(path) or not os.path.isfile(place):
        return False
    try:
        with open(place, "rb") as file:
            return is_public_pem(file.read(MAX_CERTIFICATE_BYTES + 1))
    except OSError:
        return False


def _is_private_key(body: bytes) -> bool:
    """Checks the start of a block, and whatever follows the padding that should have ended it."""
    for encoded in b"".join(body.split()).split(b"="):
        start = encoded[:24]
        if re.match(_PRIVATE_KEY_BYTES, binascii.a2b_base64(start[: len(start) // 4 * 4])):
            return True
    return False
