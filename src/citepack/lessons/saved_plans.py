"""Stores the plans that the learner follows, one file for each goal."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from citepack.core.files import replace_file
from citepack.core.formats import decode_versioned
from citepack.core.identity import stable_id
from citepack.lessons.planning import LearningPlan

_VERSION = 1


class _Stored(Struct):
    version: int
    plan: LearningPlan


class SavedPlans:
    def __init__(self, shared_dir: Path) -> None:
        self._folder = shared_dir / "plans"

    def _path(self, goal: str) -> Path:
        return self._folder / f"{stable_id('plan', goal.casefold())}.json"

    def newest_first(self) -> list[LearningPlan]:
        """A damaged file is skipped: planning its goal again replaces it."""
        found = []
        for path in self._folder.glob("plan*.json"):
            with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
                stored = decode_versioned(path.read_bytes(), _Stored, _VERSION, str(path))
                found.append((path.stat().st_mtime_ns, stored.plan))
        return [plan for _, plan in sorted(found, key=lambda pair: -pair[0])]

    def save(self, plan: LearningPlan) -> None:
        if plan.steps:
            replace_file(self._path(plan.goal), msgspec.json.encode(_Stored(_VERSION, plan)))

    def remove(self, goal: str) -> None:
        self._path(goal).unlink(missing_ok=True)
