import os
import struct
import sys

import pytest

from citepack.changes.transaction import FileWrite
from citepack.core.errors import ConflictError
from citepack.core.identity import sha256_hex
from citepack.operations.transactions import write_files


def test_creates_replaces_and_deletes_together(repo):
    repo.write({"a.txt": "a", "b.txt": "b"})
    write_files(
        repo.project(),
        [
            FileWrite("a.txt", b"A", sha256_hex(b"a")),
            FileWrite("b.txt", None, sha256_hex(b"b")),
            FileWrite("new/deep/c.txt", b"C", None),
        ],
    )
    assert repo.git("ls-files", "--others").split() == ["a.txt", "new/deep/c.txt"]
    assert (repo.root / "a.txt").read_text() == "A"
    assert not (repo.project().state_dir / "journal").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's extended attributes")
def test_a_replaced_file_keeps_its_acl_and_extended_attributes(repo):
    repo.write({"a.txt": "a"})
    file = repo.root / "a.txt"
    # user::rw-, user:4321:rw-, group::r--, mask::rw-, other::---
    entries = [(1, 6, -1), (2, 6, 4321), (4, 4, -1), (16, 6, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    attributes = {"user.label": b"kept", "system.posix_acl_access": acl}
    for name, value in attributes.items():
        os.setxattr(file, name, value)
    write_files(repo.project(), [FileWrite("a.txt", b"A", sha256_hex(b"a"))])
    assert file.read_text() == "A"
    assert {name: os.getxattr(file, name) for name in attributes} == attributes


def test_one_unexpected_hash_stops_every_write(repo):
    repo.write({"a.txt": "edited"})
    writes = [FileWrite("new/c.txt", b"C", None), FileWrite("a.txt", b"A", sha256_hex(b"a"))]
    with pytest.raises(ConflictError, match=r"a\.txt changed"):
        write_files(repo.project(), writes)
    assert not (repo.root / "new").exists()
