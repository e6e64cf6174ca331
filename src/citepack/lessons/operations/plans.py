"""Saves the plans that the learner follows, and lists them with today's progress."""

from msgspec import Struct

from citepack.lessons.goals import read_goal
from citepack.lessons.operations.catalog import GoalRequest, compose_plan
from citepack.lessons.planning import LearningPlan
from citepack.lessons.records import LessonRecords
from citepack.lessons.saved_plans import SavedPlans
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project


class ListPlans(Struct, frozen=True):
    pass


class RemovePlan(Struct, frozen=True):
    goal: str


class PlanList(Struct, frozen=True):
    plans: list[LearningPlan]


@operation(Effect.PROPOSES)
def save_plan(project: Project, request: GoalRequest) -> LearningPlan:
    """Plan a path to a goal, and keep it if it has any lessons."""
    plan = compose_plan(project, request)
    SavedPlans(project.shared_dir).save(plan)
    return plan


@operation(Effect.READS)
def list_plans(project: Project, request: ListPlans) -> PlanList:
    """List the saved plans, newest first, with the finished lessons ticked."""
    done = LessonRecords(project.records).done()
    return PlanList([plan.ticked(done) for plan in SavedPlans(project.shared_dir).newest_first()])


@operation(Effect.PROPOSES)
def remove_plan(project: Project, request: RemovePlan) -> PlanList:
    """Forget a goal's plan, and list the others. The lessons' progress is kept."""
    SavedPlans(project.shared_dir).remove(read_goal(request.goal).text)
    return list_plans(project, ListPlans())
