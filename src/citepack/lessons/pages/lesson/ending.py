"""Draws the end of a finished lesson, with the way to the next one."""

from citepack.lessons.notebook import SCRATCH
from citepack.lessons.operations.catalog import ListLessons, list_lessons
from citepack.lessons.operations.plans import ListPlans, list_plans
from citepack.lessons.pages.learn.components import LESSON_PAGE
from citepack.lessons.planning import LearningPlan
from citepack.lessons.progress import DONE
from citepack.lessons.views import NotebookView
from citepack.studio.components import box, link, notice, text
from citepack.studio.page import Visit


async def show_ending(visit: Visit, view: NotebookView) -> None:
    progress = view.progress
    if progress.state not in DONE or view.id == SCRATCH:
        return
    plan = await _plan_being_followed(visit, view.id)
    score = f"Mastery: {progress.mastery:.0%}." if progress.graded else "Nothing in it is graded."
    with notice(f"Lesson {progress.state}.", "good", score), box("cluster"):
        if plan is None:
            rows = (await visit.run(list_lessons, ListLessons())).lessons
            same_domain = (row for row in rows if row.category == view.meta.category)
            if following := next((row for row in same_domain if row.state not in DONE), None):
                _next_link(following.title, id=following.id)
        elif step := plan.step_after(view.id):
            _next_link(step.title, id=step.lesson, goal=plan.goal)
        else:
            text(f"That completes your path “{plan.goal}”.", "strong")
        link("All lessons", "/learn", classes="button")


async def _plan_being_followed(visit: Visit, lesson: str) -> LearningPlan | None:
    """Return the plan that the link names, or else the newest that has the lesson."""
    saved = (await visit.run(list_plans, ListPlans())).plans
    having = (plan for plan in saved if any(step.lesson == lesson for step in plan.steps))
    return min(having, key=lambda plan: plan.goal != visit.query.get("goal"), default=None)


def _next_link(title: str, **query: str) -> None:
    link(f"Next: {title}", LESSON_PAGE, classes="button button-primary", **query)
