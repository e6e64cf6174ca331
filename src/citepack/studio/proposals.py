"""A proposal's status badge, file list and summary card, which several pages draw."""

from citepack.operations.changes.proposal_view import ProposalView
from citepack.studio.components import Tone, badge, box, diagnostics, link, text

_TONES: dict[str, Tone] = {"ready": "accent", "blocked": "bad", "handoff": "warn"}


def status_badge(view: ProposalView) -> None:
    if view.applied:
        badge("applied", "good")
    elif view.needs_approval and view.status == "ready":
        badge("needs approval", "warn")
    else:
        badge(view.status, _TONES[view.status])


def file_list(view: ProposalView) -> None:
    with box("stack tight"):
        for file in view.files:
            with box("cluster"):
                text(file.path, "mono grows")
                if file.change != "modify":
                    badge(file.change)
                if file.encoding:
                    badge(f"read as {file.encoding}")
                text(f"+{file.added}", "mono added-count")
                text(f"−{file.removed}", "mono removed-count")


def proposal_card(view: ProposalView) -> None:
    with box("card stack"):
        with box("spread"):
            with box("cluster"):
                text("Proposal", "strong")
                status_badge(view)
            link("Review the diff", "/review", classes="button button-primary", id=view.id)
        if view.summary:
            text(view.summary)
        file_list(view)
        diagnostics(view.diagnostics)
