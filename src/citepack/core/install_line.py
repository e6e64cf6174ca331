"""Builds the command that adds an extra to this installation.

citepack isn't on PyPI, where its name could be a stranger's package. So the line always names
where this copy came from, which installers record in `direct_url.json` (PEP 610).
"""

import json
import os
import shlex
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from importlib.util import find_spec
from urllib.parse import urlsplit
from urllib.request import url2pathname


def install_line(extra: str) -> str:
    wanted = _requirement(_origin(), extra)
    words = [*_installer(), *(wanted or [f".[{extra}]"])]
    line = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
    return line if wanted else f"In a clone of citepack: {line}"


def _installer() -> list[str]:
    """The environments of pipx and uv have no pip of their own."""
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        return ["pipx", "runpip", os.path.basename(sys.prefix), "install"]
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install"]
    if _recorded("INSTALLER") == "uv":
        return ["uv", "pip", "install", "--python", sys.executable]
    return ["pip", "--python", sys.executable, "install"]


def _requirement(origin: dict[str, object], extra: str) -> list[str] | None:
    match origin:
        case {"url": str(url), "vcs_info": {"vcs": vcs, "commit_id": commit}}:
            return [f"citepack[{extra}] @ {vcs}+{url}@{commit}"]
        case {"url": str(url)} if not url.startswith("file:"):
            return [f"citepack[{extra}] @ {url}"]
        case {"url": str(url)} if os.path.exists(path := url2pathname(urlsplit(url).path)):
            editable = origin.get("dir_info") == {"editable": True}
            return ["--editable", f"{path}[{extra}]"] if editable else [f"{path}[{extra}]"]
    return None


def _origin() -> dict[str, object]:
    with suppress(ValueError, TypeError):
        return dict(json.loads(_recorded("direct_url.json")))
    return {}


def _recorded(name: str) -> str:
    with suppress(PackageNotFoundError):
        return (distribution("citepack").read_text(name) or "").strip()
    return ""
