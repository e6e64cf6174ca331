"""The conversation about learning. With no model, a goal is answered with a plan."""

from collections.abc import Iterator

from citepack.assistant.control import Control
from citepack.assistant.messages import Turn
from citepack.core.errors import CitepackError
from citepack.lessons.operations.catalog import GoalRequest, compose_plan
from citepack.lessons.operations.tutor import Activity, TutorRequest, tutor
from citepack.server.errors import UNEXPECTED
from citepack.studio.page import Visit
from citepack.studio.pages.ask.conversation import Conversation, Exchange


class LearnerQuestion(Exchange):
    def __init__(self, task: str, *, with_model: bool) -> None:
        super().__init__(task)
        self.with_model = with_model
        self.activity = Activity()
        self.answer: str | None = None

    @property
    def is_running(self) -> bool:
        return self.answer is None and self.error is None


class LearningConversation(Conversation):
    @property
    def questions(self) -> list[LearnerQuestion]:
        return [one for one in self.exchanges if isinstance(one, LearnerQuestion)]

    async def put(self, visit: Visit, question: LearnerQuestion) -> None:
        try:
            if question.with_model:
                approver = self.approvals.approver(question.pose, question.cancel)
                control = Control(question.hear, approver, question.cancel)
                request = TutorRequest(question.task, (*self._said(),), control, question.activity)
                question.answer = (await visit.run(tutor, request, cancel=question.cancel)).answer
            else:
                question.activity.plan = await visit.run(compose_plan, GoalRequest(question.task))
                question.answer = ""
        except CitepackError as error:
            question.error = error
        finally:
            question.error = UNEXPECTED if question.is_running else question.error
            question.pose(None)

    def _said(self) -> Iterator[Turn]:
        for question in self.questions:
            if question.answer:
                yield from (Turn("user", question.task), Turn("assistant", question.answer))
