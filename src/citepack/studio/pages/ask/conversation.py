"""The Ask page's requests and replies. Their tasks keep running while another page is open."""

from collections.abc import Iterator
from threading import Event

from citepack.assistant.control import ApprovalRequest, Control, TaskEvent
from citepack.assistant.messages import Turn
from citepack.assistant.records import CallRecord, PromptSizes
from citepack.context.model import Pack
from citepack.core.errors import CitepackError
from citepack.operations.assistant.ask import AskRequest, AskResult, ask
from citepack.server.errors import UNEXPECTED
from citepack.server.tool_approvals import Approvals
from citepack.studio.page import Visit


class Exchange:
    """A request and what has come of it. The task's thread writes; pages watch `version`."""

    def __init__(self, task: str) -> None:
        self.task = task
        self.version = 0
        self.cancel = Event()
        self.task_id: str | None = None
        self.stage = "context_start"
        self.asked_model = False
        self.pack: Pack | None = None
        self.sizes: PromptSizes | None = None
        self.calls: dict[str, CallRecord] = {}
        self.notices: list[str] = []
        self.question: ApprovalRequest | None = None
        self.result: AskResult | None = None
        self.error: CitepackError | None = None

    @property
    def is_running(self) -> bool:
        return self.result is None and self.error is None

    def record_event(self, event: TaskEvent) -> None:
        self.task_id, self.question = event.task_id, None
        self.pack, self.sizes = event.pack or self.pack, event.sizes or self.sizes
        if event.call:
            self.calls = {**self.calls, event.call.id: event.call}
        elif event.name == "notice":
            self.notices = [*self.notices, event.message]
        else:
            self.stage = event.name
            self.asked_model |= event.name == "model_waiting"
        self.version += 1

    def set_question(self, question: ApprovalRequest | None) -> None:
        self.question = question
        self.version += 1


class Conversation:
    def __init__(self) -> None:
        self.exchanges: list[Exchange] = []
        self.approvals = Approvals()

    @property
    def is_running(self) -> bool:
        return any(exchange.is_running for exchange in self.exchanges)

    def clear(self) -> None:
        for exchange in self.exchanges:
            exchange.cancel.set()
        self.exchanges = []

    async def run(self, visit: Visit, exchange: Exchange) -> None:
        """Run `ask` for `exchange`, which must be the last of `exchanges`."""
        approver = self.approvals.approver(exchange.set_question, exchange.cancel)
        request = AskRequest(
            exchange.task,
            turns=tuple(self._turns()),
            pending_proposal=self._last_proposal(),
            follows=next((one.task_id for one in reversed(self.exchanges) if one.result), None),
            control=Control(exchange.record_event, approver, exchange.cancel),
        )
        try:
            result = await visit.run(ask, request, cancel=exchange.cancel)
            exchange.pack, exchange.result = result.pack or exchange.pack, result
        except CitepackError as error:
            exchange.error = error
        finally:
            exchange.error = UNEXPECTED if exchange.is_running else exchange.error
            exchange.set_question(None)

    def _turns(self) -> Iterator[Turn]:
        for exchange in self.exchanges:
            if (result := exchange.result) and result.status != "no_provider":
                yield Turn("user", exchange.task)
                yield Turn("assistant", "\n".join([result.answer, *result.questions]).strip())

    def _last_proposal(self) -> str | None:
        made = (one.result.proposal for one in reversed(self.exchanges) if one.result)
        return next((proposal.id for proposal in made if proposal), None)
