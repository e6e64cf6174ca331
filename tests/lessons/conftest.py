import os
from pathlib import Path

import pytest

from citepack.lessons.operations.kernels import stop_kernels
from citepack.lessons.running.environment import Environment
from tests.lessons.learner import Learner
from tests.studio.fixtures import chromium, launch, open_page  # noqa: F401
from tests.support import missing_part

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


@pytest.fixture
def learner(repo):
    yield Learner(repo)
    stop_kernels()


@pytest.fixture
def with_pandas(monkeypatch):
    monkeypatch.setenv("CITEPACK_LESSONS_ENV", str(_CACHE / "citepack-tests/lessons"))
    if any(package.is_missing for package in Environment().check(["pandas", "matplotlib"])):
        missing_part("the lessons' packages aren't installed: run .ci/parts/lessons.sh")
