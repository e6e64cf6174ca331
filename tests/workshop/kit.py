"""What the workshop's tests do again and again."""

import os
import subprocess
import time

import psutil

from citepack.workshop.operations.recipes import RecipeName, SaveRecipe, save_recipe
from citepack.workshop.operations.runs import StepRequest, preview_step, run_step, start_run
from citepack.workshop.recipes import Recipe
from tests.support import living, need_program

MARK = "WORKSHOP_TEST_MARK"


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return value


def offspring():
    """Whatever this test has started, even if its parent has gone."""
    marked = (
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get(MARK) == os.environ[MARK]
    )
    return living({*marked, *psutil.Process().children(recursive=True)})


def xdotool(*arguments):
    return subprocess.run([need_program("xdotool"), *arguments], capture_output=True).stdout


def started(project, *blocks, name="flow"):
    save_recipe(project, SaveRecipe(name, Recipe(version=1, blocks=blocks)))
    return start_run(project, RecipeName(name))


def step(project, run, url=None):
    ticket = preview_step(project, StepRequest(run.id, url=url)).ticket
    return run_step(project, StepRequest(run.id, ticket, url, confirmed="terminal"))
