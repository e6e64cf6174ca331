"""The controls that every page offers where a terminal is told of a flag or a command."""

from functools import partial

from nicegui import ui

from citepack.core.errors import CitepackError
from citepack.operations.changes.held_roles import AskRoles, HeldRoles, held_roles
from citepack.studio.components import Action, box, button, notice
from citepack.studio.model_dialog import set_up_model
from citepack.studio.page import Visit
from citepack.studio.wording import reword, rewording_of

CHOOSE_A_ROLE = "Choose a role in the Role menu."
_MODEL_ERRORS = (
    "no_provider",
    "provider_incomplete",
    "not_logged_in",
    "sign_in_expired",
    "provider_unauthorized",
    "provider_unreachable",
    "no_such_model",
)


async def roles_held(visit: Visit, record: str | None = None) -> HeldRoles:
    return await visit.run(held_roles, AskRoles(record))


def act_as(visit: Visit, role: str) -> None:
    visit.launch.role = role
    ui.navigate.reload()


def act_as_button(visit: Visit, role: str) -> None:
    button(f"Act as {role}", partial(act_as, visit, role), icon_name="swap_horiz")


def reword_common_errors(visit: Visit) -> None:
    def offer_role(error: CitepackError) -> None:
        if isinstance(role := error.metadata.get("role"), str):
            act_as_button(visit, role)

    for code in ("other_role", "outside_boundary", "propose_only"):
        reword(code, control=offer_role)
    reword("no_role", "", message=f"No role applies. {CHOOSE_A_ROLE}")
    reword("unknown_role", CHOOSE_A_ROLE)
    reword("handoff", "“Take my own files” makes a proposal of the rest.")
    reword("approval_required", "", message="This needs an owner's approval, given in Review.")
    reword("stale_evidence", message="These cited lines have changed since.")
    reword("no_key", "Enter it under “API key”.")
    reword_model_errors(partial(set_up_model, visit))


def reword_model_errors(set_up: Action) -> None:
    for code in _MODEL_ERRORS:
        reword(code, control=lambda _: button("Set up a model", set_up, icon_name="tune"))


def no_model_notice(words: str) -> None:
    """Say that a step was left out for want of a model, and offer to set one up."""
    with notice(words), box("cluster"):
        if control := rewording_of("no_provider").control:
            control(CitepackError("no_provider", words))
