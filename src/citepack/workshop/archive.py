"""Writes an evidence ZIP with a manifest of hashes, and verifies a ZIP against its manifest."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Mapping
from io import BytesIO
from typing import Literal

from msgspec import Struct

from citepack.core.errors import InputError, LimitError
from citepack.core.identity import sha256_hex
from citepack.core.text import pluralize
from citepack.workshop.parsing import MAX_FORM_BYTES, pretty, read_versioned

MANIFEST = "manifest.json"
MAX_ZIP_BYTES = 16 * 2**20
_MAX_UNPACKED_BYTES = 256 * 2**20
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


class ArchiveManifest(Struct, frozen=True):
    version: Literal[1]
    sha256: dict[str, str]


class Fault(Struct, frozen=True):
    member: str
    problem: Literal["changed", "missing", "added", "repeated", "damaged"]


class Verification(Struct, frozen=True):
    intact: bool
    members: int
    fingerprint: str
    """The manifest's own hash. Whoever can change a member can change the manifest too."""
    faults: list[Fault]
    fingerprint_matches: bool | None = None
    """None when no fingerprint was given."""

    @property
    def findings(self) -> list[str]:
        """A sentence on the members, and one on the fingerprint if one was given."""
        altered = [f"{one.problem}: {one.member}" for one in self.faults if one != _OTHER_MANIFEST]
        lines = altered or [f"All {pluralize(self.members, 'member')} match the manifest."]
        if self.fingerprint_matches is False:
            return [
                "The fingerprint doesn't match: this is another ZIP, or an altered one.",
                *altered,
            ]
        return [*lines, "The fingerprint matches."] if self.fingerprint_matches else lines


_OTHER_MANIFEST = Fault(MANIFEST, "changed")


def write_archive(members: Mapping[str, bytes]) -> tuple[bytes, str]:
    """Return the ZIP's bytes and its fingerprint."""
    hashes = {name: sha256_hex(data) for name, data in members.items()}
    manifest = pretty(ArchiveManifest(1, hashes)).encode()
    with zipfile.ZipFile(output := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {**members, MANIFEST: manifest}.items():
            archive.writestr(name, data)
    if output.tell() > MAX_ZIP_BYTES:
        raise LimitError(
            "report_too_large",
            f"The report would take {output.tell() / 2**20:.1f} MiB, and the limit is 16 MiB.",
            hint="Leave out the captures or the baselines, or choose fewer tasks.",
        )
    return output.getvalue(), sha256_hex(manifest)


def verify_archive(data: bytes, fingerprint: str | None = None) -> Verification:
    if len(data) > MAX_ZIP_BYTES:
        raise LimitError("report_too_large", "This is over 16 MiB, which no report is.")
    try:
        archive = zipfile.ZipFile(BytesIO(data))
        files = [member for member in archive.infolist() if not member.is_dir()]
        if sum(member.file_size for member in files) > _MAX_UNPACKED_BYTES:
            raise LimitError("report_too_large", "This ZIP unpacks to over the limit of 256 MiB.")
        # zipfile doesn't bound what the other methods unpack to.
        if any(member.compress_type not in _METHODS for member in files):
            raise InputError("not_a_report", "This ZIP is compressed in a way that no report is.")
        if archive.getinfo(MANIFEST).file_size > MAX_FORM_BYTES:
            raise LimitError("report_too_large", f"Its {MANIFEST} is larger than any report's.")
        manifest = archive.read(MANIFEST)
    except KeyError:
        raise InputError("not_a_report", f"This ZIP has no {MANIFEST} at its top.") from None
    except _DAMAGED as error:
        raise InputError("not_a_report", f"This can't be read as a ZIP: {error}.") from error
    expected = read_versioned(manifest.decode(errors="replace"), ArchiveManifest, MANIFEST).sha256
    counts = Counter(member.filename for member in files)
    faults = [Fault(name, "missing") for name in expected if name not in counts]
    matches = None if fingerprint is None else _digest_in(fingerprint) == sha256_hex(manifest)
    if matches is False:
        faults.append(_OTHER_MANIFEST)
    for name, count in counts.items():
        if count > 1:
            faults.append(Fault(name, "repeated"))
        elif name in expected:
            faults += _faults_of(archive, name, expected[name])
        elif name != MANIFEST:
            faults.append(Fault(name, "added"))
    return Verification(not faults, len(expected), sha256_hex(manifest), faults, matches)


def _digest_in(pasted: str) -> str:
    """Take the digest out of what was copied with it, such as its label or a line break."""
    digest = re.search(r"\b(?:[0-9a-f]\s*){63}[0-9a-f]\b", pasted.lower())
    return "".join(digest[0].split()) if digest else ""


def _faults_of(archive: zipfile.ZipFile, name: str, sha256: str) -> list[Fault]:
    try:
        return [] if sha256_hex(archive.read(name)) == sha256 else [Fault(name, "changed")]
    except _DAMAGED:
        return [Fault(name, "damaged")]
