"""Short requests: the places they name, the excerpts they get and their verdicts."""

import pytest

from citepack import CitepackError, Workspace
from citepack.context.render import render
from citepack.context.task.parsing import parse_task

GETTERS = "".join(
    f"def cookie_{name}(app):\n    return app.cookie['{name}']\n\n\n"
    for name in "domain path secure name expiry salt signer prefix".split()
)
SITE = {
    "web/cookies.py": f"import os\n\n\n{GETTERS}def split(a):\n    return a.cookie.partitioned\n",
    "web/config.py": "def load():\n    return 'retries'\n",
    "web/guards.py": "def guard():\n    raise OSError('the wallet was closed before payout')\n",
    "web/정산 내역.py": "def total():\n    return 1\n",
    "web/github.py": "def sign_in():\n    return 'github'\n",
    "jobs/config.py": "def load():\n    return 'retries'\n",
    "jobs/nightly.py": "def sweep():\n    return 'retries'\n",
    "docs/release plan.md": "# Steps\n\nTag it.\n",
    "docs/errors.md": "# The wallet was closed before payout\n\nThe wallet was closed early.\n",
    "Dockerfile": "FROM scratch\n",
    ".editorconfig": "indent = 2\n",
    "deploy/prod.env": "RETRIES=3\n",
}


@pytest.fixture
def site(repo):
    return Workspace(repo.commit(SITE).root)


@pytest.mark.parametrize(
    ("task", "path"),
    [
        ("fix the typo in docs/release plan.md", "docs/release plan.md"),
        ("정산 내역.py에서 합계 고쳐줘", "web/정산 내역.py"),
        ("pin the cookie image in the Dockerfile", "Dockerfile"),
        ("use tabs for cookie code in .editorconfig", ".editorconfig"),
    ],
)
def test_a_path_of_any_shape_is_named(site, task, path):
    pack = site.pack(task)
    assert (pack.files[0].path, pack.files[0].reasons[0]) == (path, "named in the task")
    assert pack.retrieval.actionability != "needs_clarification"


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("./config.py", "jobs/config.py"),
        ("config.py", "jobs/config.py"),
        ("../web/config.py", "web/config.py"),
    ],
)
def test_a_path_may_count_from_the_current_folder(site, written, path):
    pack = Workspace(site.root / "jobs").pack(f"more retries in {written}")
    assert (pack.files[0].path, pack.files[0].reasons[0]) == (path, "named in the task")
    assert pack.task == f"more retries in {written}"


def test_a_named_folder_leads(site):
    files = site.pack("cookie retries in jobs/").files[:2]
    assert {file.path for file in files} == {"jobs/config.py", "jobs/nightly.py"}
    assert files[0].reasons[0] == "in `jobs/`, which the task names"


def test_a_name_that_several_files_have_is_asked_about(site):
    verdict = site.pack("fix config.py").retrieval
    assert verdict.actionability == "needs_clarification"
    assert all(
        f"`{folder}/config.py`" in verdict.suggested_questions[0] for folder in ("web", "jobs")
    )


@pytest.mark.parametrize(
    ("task", "expected", "why"),
    [
        ("the thing is slow", "needs_clarification", "no feature"),
        ("add payout", "needs_review", "One plain word"),
        ("refactor jobs/", "needs_review", "names a place"),
        ("add a Makefile", "ready", "new file"),
        ("web/limits.py: a token bucket", "needs_review", "new file"),
        ("deploy/prod.env has too few retries", "needs_review", "credential file"),
        ("how do I split a cookie in Python?", "needs_review", "general"),
    ],
)
def test_verdicts(site, task, expected, why):
    verdict = site.pack(task).retrieval
    assert verdict.actionability == expected
    assert why in verdict.reason


def test_a_question_is_not_asked_for_its_error_message(site):
    questions = site.pack(
        "where do retries meet a cookie, payout or quota"
    ).retrieval.suggested_questions
    assert questions
    assert not any("error" in question for question in questions)


def test_colour_codes_in_a_pasted_line_change_nothing(site):
    assert site.pack("\x1b[1;31msign_in\x1b[0m fails").files == site.pack("sign_in fails").files


def test_a_word_of_links_can_be_the_subject(site):
    assert site.pack("fix github").retrieval.top_hit == "web/github.py"


def test_a_pasted_message_leads_to_the_code_that_gives_it(site):
    pack = site.pack("OSError: the wallet was closed before payout")
    assert pack.evidence[0].symbol == "guard"


def test_a_question_is_not_padded_with_chunks_that_share_only_a_common_word(site):
    evidence = site.pack("where is the cookie partitioned").evidence
    assert [found.symbol for found in evidence] == ["split"]


def test_a_change_also_gets_the_code_around_its_best_match(site):
    lead, *rest = site.pack("partitioned cookie is lost").evidence
    assert (lead.symbol, lead.more_symbols) == ("split", [])
    assert "def cookie_prefix" in "".join(found.text for found in rest)


def test_a_named_line_brings_its_surroundings_and_not_the_whole_file(repo):
    body = "".join(f"def step_{n}(steps):\n    return steps[{n}]\n\n\n" for n in range(60))
    pack = Workspace(repo.commit({"steps.py": body}).root).pack("fix steps.py:121")
    assert pack.evidence[0].symbol == "step_30"
    assert all(100 < found.start_line < 142 for found in pack.evidence)


def test_the_second_file_gets_an_excerpt_before_the_first_gets_more(repo):
    def module(name, count):
        text = "    '''Encode a decimal ledger.'''\n" + "    rows = sorted(rows)\n" * 8
        return "".join(f"def {name}_{n}(rows):\n{text}\n\n" for n in range(count))

    repo.commit({"front.py": module("front", 9), "back.py": module("back", 8)})
    pack = Workspace(repo.root).pack("encode decimal ledger", budget=2_000)
    assert {found.path for found in pack.evidence} == {"front.py", "back.py"}


def test_the_markdown_leaves_out_the_rankings_long_tail(repo):
    repo.commit({f"part{n}.py": "def tally():\n    return 1\n" for n in range(12)})
    pack = Workspace(repo.root).pack("tally wrong in part3.py")
    assert len(pack.files) == 12
    assert "part3.py" in render(pack) and "part4.py" not in render(pack)


@pytest.mark.slow
def test_a_task_may_begin_with_a_flag(site, repo):
    for command, key in (("pack", "task"), ("search", "query")):
        assert repo.cli(command, "--retries is lost", "--json").json[key] == "--retries is lost"
    assert repo.cli("pack", "retries", "--budgte", "3000").status == 2


@pytest.mark.parametrize("ending", [":4:9", "#L4", "#L4-L4"])
def test_show_takes_a_line_as_other_tools_write_it(site, ending):
    assert site.show(f"web/cookies.py{ending}").text == "def cookie_domain(app):"


def test_show_takes_a_source_id(site):
    whole = site.show("web/config.py")
    assert site.show(whole.source_id) == whole


@pytest.mark.parametrize(
    ("target", "words"), [("web", "a file in it"), ("guards.py", "web/guards")]
)
def test_show_hints_at_what_was_meant(site, target, words):
    with pytest.raises(CitepackError) as caught:
        site.show(target)
    assert words in caught.value.hint


def test_colour_codes_in_a_pasted_report_change_nothing(site):
    report = "It fails\n" + " ".join(f"step{number}" for number in range(100, 130)) + "\nin {}"
    coloured = site.pack(report.format("\x1b[1;31msign_in\x1b[0m"))
    assert coloured.files == site.pack(report.format("sign_in")).files != []


def test_a_frame_in_a_built_file_points_to_its_source(repo):
    repo.commit({"src/plugin/utc/index.js": "export const a = 1\n", "src/cart.ts": "let b = 2\n"})
    for built, source in [("plugin/utc.js", "src/plugin/utc/index.js"), ("cart.js", "src/cart.ts")]:
        task = f"It crashes\n    at diff (/app/node_modules/shop/{built}:1:1941)"
        [first, *_] = Workspace(repo.root).pack(task).files
        assert (first.path, first.reasons[0]) == (source, "in the stack trace, at `diff`")


def test_no_break_spaces_divide_words(site):
    assert site.pack("the\xa0sign_in\xa0fails").files == site.pack("the sign_in fails").files


def test_a_long_line_without_spaces_has_a_title():
    assert parse_task("決済が失敗する" * 60).parts.title == ("決済が失敗する" * 60)[:300]


def test_a_commit_that_only_added_a_test_does_not_put_it_first(repo):
    task = "authorization header is kept on redirect to another host"
    repo.commit({"session.py": "def redirect(host):\n    drop(header='authorization')\n"})
    repo.commit({"other.py": "x = 1\n"}, "Name the host")
    repo.commit({"tests/test_low.py": f"def test_redirect():\n    pass  # {task}\n"}, task)
    assert Workspace(repo.root).pack(task).retrieval.top_hit == "session.py"


def test_a_small_pack_with_a_question_still_lists_files(repo):
    body = "".join(f"    step_{number} = refund(order)\n" for number in range(200))
    repo.commit({f"services/{name}/handler.py": f"def run():\n{body}" for name in "abcdef"})
    for budget in range(2300, 2700, 100):
        text = render(Workspace(repo.root).pack("refund order step", budget=budget))
        assert "## Questions" in text and text.count("/handler.py:") >= 4
