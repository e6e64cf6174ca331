"""The routes for the assistant: chat, refreshing the wiki, and the records of tasks."""

import asyncio
from functools import partial
from threading import Event

from msgspec import Struct, structs
from starlette.responses import Response

from citepack.assistant.control import Control
from citepack.operations.assistant import tasks
from citepack.operations.assistant.providers import provider_status
from citepack.operations.assistant.refresh import RefreshRequest, RefreshResult, refresh_knowledge
from citepack.operations.assistant.summarize import SummarizedPack, SummarizeRequest, summarize
from citepack.operations.evidence.pack import PackRequest, pack
from citepack.operations.operation import client_fields
from citepack.server.chat import ChatRequest, chat
from citepack.server.routing import Route, RouteCall, get, json_response, post
from citepack.server.tool_approvals import Approvals


class ApprovalAnswer(Struct, frozen=True, forbid_unknown_fields=True):
    task_id: str
    call_id: str
    granted: bool


def routes() -> list[Route]:
    approvals = Approvals()

    async def decide(call: RouteCall) -> Response:
        approvals.decide(**structs.asdict(call.arguments))
        return json_response(call.arguments)

    return [
        Route(
            "POST",
            "/api/studio-ai/chat",
            "From a request to an answer or a preview, as server-sent events.",
            ChatRequest,
            None,
            partial(chat, approvals=approvals),
            ("text/event-stream",),
        ),
        Route(
            "POST",
            "/api/studio-ai/tool-approval",
            "Allow or decline the tool call that a chat is waiting on.",
            ApprovalAnswer,
            ApprovalAnswer,
            decide,
        ),
        Route(
            "POST",
            "/api/studio-ai/knowledge/refresh",
            "Preview the model's updates to stale pages.",
            client_fields(RefreshRequest, "control"),
            RefreshResult,
            _refresh,
        ),
        Route(
            "POST",
            "/api/studio-ai/summarize",
            "A pack, with the model's summary of it as an unreviewed draft.",
            client_fields(PackRequest),
            SummarizedPack,
            _summarize,
        ),
        get("/api/studio-ai/provider", provider_status),
        get("/api/task/list", tasks.list_tasks),
        get("/api/task/show", tasks.show_task),
        post("/api/task/cancel", tasks.cancel_task),
    ]


async def _summarize(call: RouteCall) -> Response:
    found = await call.projects.run(pack, PackRequest(**structs.asdict(call.arguments)), call.role)
    return json_response(await call.projects.run(summarize, SummarizeRequest(found), call.role))


async def _refresh(call: RouteCall) -> Response:
    cancel = Event()
    request = RefreshRequest(**structs.asdict(call.arguments), control=Control(cancel=cancel))
    hang_up = asyncio.ensure_future(call.http.receive())  # the body is read, so nothing else comes
    hang_up.add_done_callback(lambda _: cancel.set())
    try:
        result = await call.projects.run(refresh_knowledge, request, call.role, cancel=cancel)
    finally:
        hang_up.cancel()
    return json_response(result)
