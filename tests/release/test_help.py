import pkgutil
import re
import subprocess
import sys

import pytest

from citepack.areas import AREAS
from citepack.cli import commands
from citepack.cli.app import citepack
from citepack.cli.suggestions import _TRIED_FOR, suggest
from tests.release.commands import every_command

CORE_COMMANDS = [module.name for module in pkgutil.iter_modules(commands.__path__)]
AREA_COMMANDS = [name for area in AREAS for name in area.commands]


def listed(text):
    return re.findall(r"^  ([a-z]+)  ", text, re.MULTILINE)


def test_the_first_help_fits_one_screen_and_leads_to_the_rest(repo, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = repo.cli("--help").out
    assert len(text.splitlines()) < 24  # the prompt takes the last line
    assert max(map(len, text.splitlines())) <= 80
    assert listed(text)[:3] == ["pack", "search", "show"]
    assert "`citepack help --all`" in text
    assert repo.cli().out == repo.cli("help").out == text


def test_the_first_help_imports_only_the_commands_that_it_lists():
    script = (
        "import sys; from citepack.cli.app import citepack; "
        "citepack.main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    text = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert set(re.findall(r"citepack\.cli\.commands\.(\w+)", text)) == set(listed(text))
    assert [area.package for area in AREAS if f"citepack.{area.package}" in text] == []


def test_the_whole_help_lists_every_command_once(repo):
    core, _, work_areas = repo.cli("help", "--all").out.partition("Work area")
    assert sorted(listed(core)) == CORE_COMMANDS
    assert listed(work_areas) == AREA_COMMANDS
    assert "--version" in core


@pytest.mark.parametrize("names", [["pack"], ["fact"], ["fact", "add"]])
def test_help_explains_a_command(repo, names):
    assert repo.cli("help", *names).out == repo.cli(*names, "--help").out


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["wiki"], "Did you mean `citepack knowledge`?"),
        (["pack", "more"], "`citepack pack` has no command 'more'."),
        (["--", "--version"], "`citepack` has no command '--version'."),
    ],
)
def test_help_refuses_what_is_no_command(repo, names, message):
    done = repo.cli("help", *names)
    assert done.status == 2
    assert message in done.err


def test_no_summary_is_cut_off_and_every_option_is_explained():
    for context in every_command():
        context.terminal_width = 50
        assert not re.search(r"[a-z,]\.\.\.$", context.get_help(), re.MULTILINE)
        assert context.command.get_short_help_str(limit=100).endswith("."), context.command_path
        options = [one for one in context.command.params if one.param_type_name == "option"]
        assert [one.opts for one in options if not one.help] == [], context.command_path
        assert {"--json", "--role", "-C"} <= {one.opts[0] for one in options}, context.command_path


def test_a_mistyped_command_is_answered_with_the_near_one(repo):
    for typed, meant in ((["pakc"], "pack"), (["fact", "lsit"], "list")):
        done = repo.cli(*typed)
        assert (done.status, f"Did you mean `{meant}`?" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("callers", "graph callers"),
        ("caller", "graph callers"),
        ("wiki", "knowledge"),
        ("remember", "fact add"),
        ("grep", "search"),
        ("usages", "refs"),
        ("references", "refs"),
        ("overview", "outline"),
        ("Revert", "undo"),
        ("why is the total wrong", "pack TASK"),
    ],
)
def test_a_word_that_people_try_points_to_the_command(repo, word, meant):
    done = repo.cli(word, "total")
    assert done.status == 2
    assert f"Did you mean `citepack {meant}`?" in done.err


def test_every_suggestion_is_a_command_and_no_word_has_two_meanings():
    paths = {context.command_path for context in every_command()}
    assert {f"citepack {line}".partition(" --")[0] for line in _TRIED_FOR} <= paths
    words = [*" ".join(_TRIED_FOR.values()).split(), *citepack.list_commands(None)]
    assert len(words) == len(set(words))


@pytest.mark.parametrize("word", ["nonsense", "deploy", "format"])
def test_an_unrelated_word_gets_no_suggestion(word):
    assert suggest(word, citepack.list_commands(None), is_top_level=True) is None


def test_a_command_that_is_not_there_is_never_suggested():
    assert suggest("tutorial", ["pack"], is_top_level=True) is None
    assert suggest("grep", ["add", "search"], is_top_level=False) is None
