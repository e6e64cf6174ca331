"""Short ways to propose, apply and compare whole trees."""

import base64
import json
import os
import stat
from pathlib import Path

from citepack.operations.changes.apply import ApplyRequest, UndoRequest, apply, undo
from citepack.operations.changes.guard import GuardRequest, guard
from citepack.operations.changes.proposals import ProposeRequest, propose

ROLES = """
[policy]
shared = ["uv.lock"]

[roles.shop]
root = "shop"
write = ["shop/**"]
propose = ["api/**"]
approval = ["shop/login/**"]
approvers = ["test@example.com"]
handoff_to = "lead"

[roles.stock]
root = "stock"
write = ["stock/**"]

[roles.lead]
write = ["api/**"]
"""
TEAM = {
    "citepack.toml": ROLES,
    "uv.lock": "version = 1\n",
    "shop/cart.txt": "one\ntwo\n",
    "shop/login/form.txt": "name\n",
    "stock/count.txt": "3\n",
    "api/orders.txt": "id\ntotal\n",
}
CLOUD_KEY = "AKIA" + "Q7ZP4XKM2WTR9HBN"


def pem(label, start):
    """A block that opens as the real thing does, and is filler after that."""
    body = base64.encodebytes(start + bytes(range(7, 250))).decode()
    return f"-----BEGIN {label}-----\n{body}-----END {label}-----\n"


CERTIFICATE = pem("CERTIFICATE", b"\x30\x82\x03\x01\x30\x82")
PRIVATE_KEY = pem("PRIVATE" + " KEY", b"\x30\x82\x04\xbd\x02\x01\x00")


def tree(root):
    """Every file, link and folder outside `.git`, with its mode and bytes."""
    found = {}
    for folder, names, files in os.walk(root):
        names[:] = [name for name in names if name != ".git"]
        for path in (Path(folder, name) for name in (*names, *files)):
            mode = path.lstat().st_mode
            data = path.read_bytes() if stat.S_ISREG(mode) else None
            found[path.relative_to(root).as_posix()] = (mode, data)
    return found


def replace(path, old, new, **more):
    return {"op": "replace", "path": path, "old": old, "new": new, **more}


def create(path, content="new\n"):
    return {"op": "create", "path": path, "content": content}


def write(path, content):
    return {"op": "write", "path": path, "content": content}


def delete(path):
    return {"op": "delete", "path": path}


def move(path, to):
    return {"op": "move", "path": path, "to": to}


def rename(path, symbol, to):
    return {"op": "rename", "path": path, "symbol": symbol, "to": to}


def set_env(key, value, path=".env"):
    return {"op": "set_env", "path": path, "key": key, "value": value}


def proposed(repo, *edits, role=None, **fields):
    """Edits in the JSON form, or one diff."""
    is_diff = isinstance(edits[0], str)
    text = edits[0] if is_diff else json.dumps({"summary": "Why", "edits": edits, **fields})
    return propose(repo.project(role=role), ProposeRequest(text))


def applied(repo, view):
    return apply(repo.project(role=view.role), ApplyRequest(view.id, "flag"))


def undone(repo, id=None, role=None):
    return undo(repo.project(role=role), UndoRequest(id, "flag"))


def codes(view, severity="error"):
    return [found.code for found in view.diagnostics if found.severity == severity]


def violations(repo, role=None, **request):
    report = guard(repo.project(role=role), GuardRequest(**request))
    return {violation.path: violation.code for violation in report.violations}
