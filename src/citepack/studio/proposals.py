"""A proposal's status badge, file list and summary card, which several pages draw."""

from citepack.operations.changes.proposal_view import ProposalView
from citepack.studio.components import Tone, badge, box, diagnostics, link, text

_TONES: dict[str, Tone] = {
    "ready": "accent",
    "applied": "good",
    "handoff": "warn",
    "outdated": "warn",
    "handoff accepted": "good",
    "handoff rejected": "bad",
    "blocked": "bad",
}


def standing_badge(standing: str) -> None:
    badge("handed off" if standing == "handoff" else standing, _TONES.get(standing, "neutral"))


def status_badge(view: ProposalView) -> None:
    if view.needs_approval and view.standing == "ready":
        badge("needs approval", "warn")
    else:
        standing_badge(view.standing)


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
        if view.state == "open":
            diagnostics(view.diagnostics)
