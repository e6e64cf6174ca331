"""Orders existing lessons into a path to a goal, and reports what no lesson covers."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import Literal

from msgspec import Struct, structs

from citepack.core.text import pluralize
from citepack.lessons.catalog import LessonEntry
from citepack.lessons.goals import Goal, Level, Topic
from citepack.lessons.matching import LessonHit, Matcher, position

_MAX_FOR_A_TOPIC = 4
_OTHER_LEVEL = {"beginner": "advanced|expert|고급|심화", "advanced": "beginner|basic|입문|기초"}


class Gap(Struct, frozen=True):
    kind: Literal["topic", "prerequisite", "cycle"]
    subject: str
    message: str


class PlanStep(Struct, frozen=True):
    lesson: str
    title: str
    minutes: int
    reason: str
    day: int | None
    """None when the goal names no days, or the lesson was done when it was planned."""
    done: bool
    outcomes: tuple[str, ...]
    packages: tuple[str, ...]


class LearningPlan(Struct, frozen=True):
    goal: str
    domains: list[str]
    days: int | None
    minutes: int
    """The total for the lessons still to do."""
    steps: list[PlanStep]
    gaps: list[Gap]
    notes: list[str]

    def ticked(self, done: Container[str]) -> "LearningPlan":
        """Bring the plan up to date with the finished lessons. Its order and its days stay."""
        steps = [structs.replace(step, done=step.lesson in done) for step in self.steps]
        minutes = sum(step.minutes for step in steps if not step.done)
        return structs.replace(self, steps=steps, minutes=minutes)

    def step_after(self, lesson: str) -> PlanStep | None:
        """Return the next step to do, going back to a skipped one at the end."""
        at = [step.lesson for step in self.steps].index(lesson)
        others = (*self.steps[at + 1 :], *self.steps[:at])
        return next((step for step in others if not step.done), None)


class LessonSelection(Struct):
    """The lessons that a goal asks for, each with why, and the topics that have none."""

    reasons: dict[str, str] = {}
    domains: list[str] = []
    gaps: list[Gap] = []


def choose(goal: Goal, matcher: Matcher) -> LessonSelection:
    choice = LessonSelection()
    default = [[Topic("python", ("python",))]] if goal.level == "beginner" else []
    for clause in goal.clauses or default:
        named = {topic: matcher.named_domains(topic) for topic in clause}
        domains = list(dict.fromkeys(name for names in named.values() for name in names))
        topics = [topic for topic in clause if not named[topic]]
        hits = matcher.hits(topics) if topics else []
        chosen, is_covered = _best(hits, topics, domains or choice.domains)
        if not is_covered:
            subject = " ".join(topic.word for topic in topics)
            choice.gaps.append(Gap("topic", subject, f"No lesson teaches “{subject}”."))
        if is_covered and chosen:
            for hit in chosen:
                reason = f"teaches {' '.join(hit.words)}"
                choice.reasons.setdefault(hit.entry.meta.id, reason)
            domains = [hit.entry.meta.category for hit in chosen]
        else:
            whole = [entry for name in domains for entry in matcher.domains[name]]
            for entry in _at_level(whole, goal.level):
                choice.reasons.setdefault(entry.meta.id, f"part of {entry.meta.category}")
        choice.domains = list(dict.fromkeys([*choice.domains, *domains]))
    return choice


def _best(
    hits: list[LessonHit], topics: list[Topic], domains: list[str]
) -> tuple[list[LessonHit], bool]:
    """Pick lessons of one domain that together cover the topics, and say whether any do."""
    by_domain: defaultdict[str, list[LessonHit]] = defaultdict(list)
    for hit in sorted(hits, key=lambda hit: hit.entry.meta.category not in domains):
        by_domain[hit.entry.meta.category].append(hit)
    for found in by_domain.values():
        chosen = [hit for hit in found[:_MAX_FOR_A_TOPIC] if hit.score == found[0].score]
        for hit in found:
            if set(hit.words).difference(*(other.words for other in chosen)):
                chosen.append(hit)
        if {word for hit in chosen for word in hit.words} == {topic.word for topic in topics}:
            return chosen, True
    return [], not topics


def _at_level(entries: list[LessonEntry], level: Level | None) -> list[LessonEntry]:
    def suits(entry: LessonEntry) -> bool:
        words = f"{entry.meta.difficulty} {entry.meta.category}".lower()
        return not (level and re.search(_OTHER_LEVEL[level], words))

    return list(filter(suits, entries)) or entries


def compose(goal: Goal, matcher: Matcher, done: Container[str]) -> LearningPlan:
    choice = choose(goal, matcher)
    ordering = _Ordering(matcher.entries, choice, done)
    entries = ordering.ordered()
    todo = [entry.meta for entry in entries if entry.meta.id not in done]
    days = _spread([meta.minutes for meta in todo], goal.days) if goal.days else []
    day_of = dict(zip((meta.id for meta in todo), days, strict=False))
    steps = [
        PlanStep(
            meta.id,
            meta.title,
            meta.minutes,
            ordering.reasons[meta.id],
            day_of.get(meta.id),
            meta.id in done,
            meta.outcomes,
            meta.packages,
        )
        for meta in (entry.meta for entry in entries)
    ]
    minutes = sum(meta.minutes for meta in todo)
    gaps = list(dict.fromkeys([*choice.gaps, *ordering.gaps]))
    notes = list(_notes(goal, matcher, len(todo), minutes, bool(steps or gaps)))
    return LearningPlan(goal.text, choice.domains, goal.days, minutes, steps, gaps, notes)


def _notes(goal: Goal, matcher: Matcher, todo: int, minutes: int, found: bool) -> Iterator[str]:
    if not found:
        yield f"The goal names no subject. There are lessons on {', '.join(matcher.domains)}."
    if goal.minutes and minutes > goal.minutes:
        yield f"The path takes about {minutes} minutes, and the goal allows {goal.minutes}."
    if goal.days and 0 < todo < goal.days:
        yield f"The lessons fill {todo} of the {pluralize(goal.days, 'day')}."


def _spread(minutes: Sequence[int], days: int) -> list[int]:
    """Assign the lessons to days in order, with about equal time on each day and none empty."""
    days, total, spent = min(days, len(minutes)), sum(minutes), 0
    assigned: list[int] = []
    for index, length in enumerate(minutes):
        by_time = 1 + int((spent + length / 2) * days / total)
        previous, left = assigned[-1] if assigned else 0, len(minutes) - index - 1
        assigned.append(max(min(by_time, previous + 1), previous, days - left))
        spent += length
    return assigned


class _Ordering:
    """Sorts lessons after their prerequisites, which name an outcome, a lesson or a domain."""

    def __init__(
        self, entries: Sequence[LessonEntry], choice: LessonSelection, done: Container[str]
    ) -> None:
        self._by_id = {entry.meta.id: entry for entry in entries}
        self._done = done
        self._domains = choice.domains
        self.reasons = dict(choice.reasons)
        self.gaps: list[Gap] = []
        self._teachers: defaultdict[str, list[LessonEntry]] = defaultdict(list)
        self._members: defaultdict[str, list[LessonEntry]] = defaultdict(list)
        for entry in entries:
            meta = entry.meta
            self._members[meta.category.casefold()].append(entry)
            for name in (*meta.outcomes, meta.id, meta.id.rpartition("/")[2], meta.title):
                self._teachers[name.casefold()].append(entry)

    def ordered(self) -> list[LessonEntry]:
        wanted = sorted(
            (self._by_id[id] for id in self.reasons),
            key=lambda entry: (self._domains.index(entry.meta.category), position(entry)),
        )
        placed: dict[str, LessonEntry] = {}
        # Depth first, with a stack of our own: a chain of prerequisites can be very long.
        trail: dict[str, Iterator[LessonEntry]] = {"": iter(wanted)}
        while trail:
            current = next(reversed(trail))
            entry = next(trail[current], None)
            if entry is None:
                del trail[current]
                placed |= {current: self._by_id[current]} if current else {}
            elif entry.meta.id in trail:
                self._cycle([*trail], entry.meta.id)
            elif entry.meta.id not in placed:
                self.reasons.setdefault(entry.meta.id, f"needed for {current}")
                trail[entry.meta.id] = self._needs(entry)
        return list(placed.values())

    def _cycle(self, trail: list[str], id: str) -> None:
        circle = " → ".join([*trail[trail.index(id) :], id])
        self.gaps.append(Gap("cycle", id, f"These lessons need each other: {circle}."))

    def _needs(self, entry: LessonEntry) -> Iterator[LessonEntry]:
        meta = entry.meta
        for name in meta.prerequisites if meta.id not in self._done else ():
            key = name.casefold()
            if teachers := [e for e in self._teachers.get(key, ()) if e is not entry]:
                yield min(teachers, key=lambda teacher: self._preference(teacher, entry))
            elif key in self._members and key != meta.category.casefold():
                yield from self._members[key]
            else:
                message = f"{meta.id} needs “{name}”, which no other lesson teaches."
                self.gaps.append(Gap("prerequisite", name, message))

    def _preference(self, teacher: LessonEntry, pupil: LessonEntry) -> tuple[bool, bool]:
        is_elsewhere = teacher.meta.category != pupil.meta.category
        is_counted = teacher.meta.id in self._done or teacher.meta.id in self.reasons
        # An id such as `01` means the one in the same domain.
        return is_elsewhere, not is_counted
