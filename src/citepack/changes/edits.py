"""The edits that a proposal can ask for."""

from msgspec import Struct

from citepack.core.errors import Diagnostic, InputError

MAX_PROPOSAL_BYTES = 32 * 1024 * 1024


class _Edit(Struct, frozen=True, kw_only=True, tag_field="op", forbid_unknown_fields=True):
    path: str
    base_sha256: str | None = None


class Replace(_Edit, frozen=True, tag="replace"):
    old: str
    new: str
    all: bool = False


class Create(_Edit, frozen=True, tag="create"):
    content: str


class Write(_Edit, frozen=True, tag="write"):
    content: str


class Delete(_Edit, frozen=True, tag="delete"):
    pass


class Move(_Edit, frozen=True, tag="move"):
    to: str


class Rename(_Edit, frozen=True, tag="rename"):
    symbol: str
    to: str


class SetEnv(_Edit, frozen=True, tag="set_env"):
    key: str
    value: str


class Hunk(Struct, frozen=True):
    start: int | None
    """Where its old lines begin, counted from 0; None when the header doesn't say."""
    lines: list[tuple[str, str]]
    """Pairs of a sign (space, `-` or `+`) and the text."""
    final_newline: bool | None
    """Whether the file must end with a newline afterwards; None leaves that as it is."""
    scopes: tuple[str, ...] = ()
    """The lines that open its enclosing blocks, outermost first, such as a class and a method."""
    at_end: bool = False
    """Whether its old lines are the last of the file."""


class Patch(_Edit, frozen=True, tag="patch"):
    hunks: list[Hunk]
    then_delete: bool = False


class SearchReplace(_Edit, frozen=True, tag="search_replace"):
    readings: list[Hunk]
    """The block divided at its first `=======` line and, if it has another, at its second."""


class SetExecutable(_Edit, frozen=True, tag="set_executable"):
    executable: bool


class Put(_Edit, frozen=True, tag="put"):
    """Exact bytes. With no `base_sha256`, the file must not exist yet."""

    data: bytes


class Splice(_Edit, frozen=True, tag="splice"):
    pieces: list[tuple[int, str, str]]
    """In order: an offset in the redacted text, what stands there, and what replaces that."""


JsonEdit = Replace | Create | Write | Delete | Move | Rename | SetEnv
Edit = JsonEdit | Patch | SearchReplace | SetExecutable | Put | Splice


class Expansion(Struct, frozen=True):
    """The edits that a `rename` comes to, and warnings about what it leaves."""

    old_name: str
    edits: list[Edit]
    notes: list[Diagnostic]


class ProposalForm(Struct, frozen=True, forbid_unknown_fields=True):
    """The JSON form."""

    edits: list[JsonEdit]
    summary: str = ""
    pack_id: str | None = None
    evidence: tuple[str, ...] = ()


class Submission(Struct, frozen=True):
    edits: list[Edit]
    summary: str = ""
    pack_id: str | None = None
    evidence: tuple[str, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()


class EditError(Exception):
    """One edit can't be made. It blocks its proposal, and the other edits are still tried."""

    def __init__(self, code: str, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.line = line


def patch_error(line: int, cause: str) -> InputError:
    return InputError("bad_diff", f"Line {line} of the patch: {cause}.", metadata={"line": line})
