"""Drafting a wiki page without a model."""

from contextlib import suppress

from msgspec import Struct, json

from citepack.core.errors import InputError, NotFoundError
from citepack.core.text import nfc, well_formed
from citepack.knowledge import scaffold
from citepack.knowledge.bundles import WIKI_FOLDER
from citepack.knowledge.search import covers, is_source
from citepack.knowledge.source_files import SourceFiles
from citepack.knowledge.source_version import SourceVersion
from citepack.operations.changes.proposal_view import ProposalView
from citepack.operations.changes.proposals import ProposeRequest, submit
from citepack.operations.open_knowledge import open_knowledge_base
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.operations.roles import current_boundary
from citepack.repo.read import UnreadableError, withheld

_MAX_FILES_DESCRIBED = 30
_MAX_LINKS = 8


class NewConcept(Struct, frozen=True):
    paths: tuple[str, ...]
    """Files and folders."""
    title: str | None = None
    id: str | None = None
    type: str = "component"
    description: str | None = None


@operation(Effect.PROPOSES)
def new_concept(project: Project, request: NewConcept) -> ProposalView:
    """Propose a page for some files, drafted from their symbols. Nothing is written yet."""
    if not request.paths:
        raise InputError("no_paths", "Name the files or folders that the page is about.")
    with open_knowledge_base(project) as knowledge:
        tree = knowledge.tree
        key_files = list(dict.fromkeys(_key_file(project, tree, typed) for typed in request.paths))
        typed_title = " ".join(well_formed(request.title or "").split())
        title = typed_title or scaffold.default_title(key_files)
        page_id = _page_id(tree, request.id, title)
        documents = _documents(tree, key_files)
        related = [
            concept
            for concept in knowledge.concepts()
            if concept.origin == "project" and any(covers(concept, d.path) for d in documents)
        ]
        plan = scaffold.PagePlan(
            id=page_id,
            type=request.type,
            title=title,
            description=request.description and well_formed(request.description),
            key_files=key_files,
            documents=documents,
            related=related[:_MAX_LINKS],
        )
        edit = {
            "op": "create",
            "path": f"{WIKI_FOLDER}/{page_id}.md",
            "content": scaffold.draft_page(plan),
        }
    text = json.encode({"summary": f"Add a wiki page: {title}", "edits": [edit]}).decode()
    # The outline is made from this very code, so it starts out confirmed against it.
    proposed = ProposeRequest(text, confirm=(edit["path"],))
    return submit(project, proposed, current_boundary(project))


def _key_file(project: Project, tree: SourceFiles, typed: str) -> str:
    path = nfc(project.location.relative(well_formed(typed)))
    key = f"{path}/" if tree.is_folder(path) else path
    if reason := withheld(key, tree.never_read):
        raise UnreadableError(key, reason)
    if not tree.exists(path):
        raise NotFoundError("no_such_file", f"There is no {path}.")
    return key


def _page_id(tree: SourceFiles, typed: str | None, title: str) -> str:
    name = nfc(well_formed(typed or "")).replace("\\", "/").removeprefix(f"{WIKI_FOLDER}/")
    page_id = name.removesuffix(".md") or scaffold.slug(title) or "page"
    parts = page_id.split("/")
    is_reserved = parts[-1].lower() in ("index", "log", "readme")
    if is_reserved and not typed:
        page_id += "-page"
    elif is_reserved or any(p[:1] in ("", ".") for p in parts):
        raise InputError("bad_id", f"{typed} can't be a page's id.")
    if tree.exists(f"{WIKI_FOLDER}/{page_id}.md"):
        hint = "Choose another name with --id or --title."
        raise InputError("page_exists", f"{WIKI_FOLDER}/{page_id}.md exists already.", hint=hint)
    return page_id


def _documents(tree: SourceFiles, key_files: list[str]) -> list[SourceVersion]:
    folders = tuple(key.removeprefix("./") for key in key_files if key.endswith("/"))
    inside = [p for p in tree.files if p.startswith(folders) and is_source(p)] if folders else []
    documents = []
    for path in [*dict.fromkeys(key_files + inside)][:_MAX_FILES_DESCRIBED]:
        with suppress(UnreadableError):  # a folder, or a file with no text to describe
            documents.append(SourceVersion(path, tree.lines(path)))
    return documents
