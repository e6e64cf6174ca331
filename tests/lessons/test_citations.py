import pytest

from citepack.core.errors import InputError, NotFoundError
from citepack.lessons.operations import authoring, catalog
from citepack.operations.changes.apply import ApplyRequest, apply
from citepack.operations.knowledge.check import CheckNotes, check_notes
from citepack.operations.knowledge.concepts import ConfirmConcepts, confirm_concepts
from tests.lessons.learner import lesson
from tests.support import Folder

FEES = 'LIMIT = 50\n\n\ndef fee(total):\n    """Flat."""\n    return 0 if total > LIMIT else 5\n'
PATH = ".citepack/lessons/one.yaml"


def page(title, file, kind="component", body="Words."):
    return (
        f"---\ntype: {kind}\ntitle: {title}\ndescription: About {title}.\n"
        f"key_files: [{file}]\n---\n\n{body}\n"
    )


def findings(repo):
    found = check_notes(repo.project(), CheckNotes()).diagnostics
    return [(one.code, one.severity) for one in found if one.path.startswith(".citepack/lessons")]


def confirm(repo):
    return authoring.confirm_lesson(repo.project(), authoring.ConfirmLesson("team/one"))


def test_a_cited_span_is_live_followed_and_reported_when_it_changes(learner):
    repo = learner.repo.commit({"fees.py": FEES})
    learner.open({"id": "s", "cites": ["fees.py:4-6"]})
    assert findings(repo) == [("unknown_lesson", "warning")]
    confirm(repo)
    repo.write({"fees.py": f"# Moved.\n{FEES}"})
    excerpt = learner.cell("s.source").excerpt
    assert (excerpt.freshness, str(excerpt.span), findings(repo)) == ("fresh", "fees.py:5-7", [])

    repo.write({"fees.py": f"# Moved.\n{FEES.replace('else 5', 'else 7')}"})
    excerpt = learner.cell("s.source").excerpt
    assert (excerpt.freshness, excerpt.text[-6:]) == ("stale", "else 7")
    outcome = repo.cli("check")
    assert outcome.status == 1
    assert f"{PATH}:7: error: The lesson cites fees.py:4-6, which is stale" in outcome.out
    confirm(repo)
    assert (findings(repo), str(learner.cell("s.source").excerpt.span)) == ([], "fees.py:5-7")

    repo.write({"fees.py": "LIMIT = 50\n"})
    assert findings(repo) == [("missing_lesson", "error")]
    with pytest.raises(InputError, match="is lost"):
        confirm(repo)
    repo.write({"fees.py": "".join(f"entirely_new_{n} = {n}\n" for n in range(9))})
    authoring.confirm_lesson(repo.project(), authoring.ConfirmLesson(PATH, as_written=True))
    assert findings(repo) == []


def test_a_committed_lesson_needs_no_confirming(repo, tmp_path):
    repo.commit({"fees.py": FEES, PATH: lesson({"cites": "fees.py:4-6"})})
    assert findings(repo) == []
    repo.commit({"fees.py": FEES.replace("else 5", "else 7")})
    repo.commit({PATH: lesson({"title": "Reworded", "cites": "fees.py:4-6"})})
    assert findings(repo) == [("stale_lesson", "error")]

    repo.git("clone", "--quiet", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    assert findings(Folder(tmp_path / "shallow")) == [("unknown_lesson", "warning")]


def test_a_cited_concept_goes_stale_with_its_code_or_its_text(learner):
    repo = learner.repo.commit({"fees.py": FEES, "okf/fees.md": page("Fees", "fees.py")})
    confirm_concepts(repo.project(), ConfirmConcepts(every=True))
    learner.open({"id": "s", "cites": [{"concept": "fees"}]})
    confirm(repo)
    assert (findings(repo), learner.cell("s.source").excerpt.text.strip()) == ([], "Words.")
    repo.write({"fees.py": FEES + "x = 1\n"})
    assert findings(repo) == [("stale_lesson", "error")]
    repo.write({"fees.py": FEES, "okf/fees.md": page("Fees", "fees.py", body="Other words.")})
    assert learner.cell("s.source").excerpt.reason == "the page has changed"


def test_a_lesson_shows_no_secret_and_nothing_outside_the_project(learner, tmp_path):
    (tmp_path / "outside.txt").write_text("private\n")
    learner.repo.commit({".env": "A=private\n", "c.py": 'password = "hunter2-private-9x"\n'})
    cites = [".env:1", "../outside.txt:1", f"{tmp_path}/outside.txt:1", "c.py:9", "c.py:1"]
    excerpts = [cell.excerpt for cell in learner.open({"cites": cites}).cells[1:]]
    assert [one.freshness for one in excerpts] == ["missing"] * 4 + ["unknown"]
    assert not any("private" in one.text for one in excerpts)


def test_broken_files_fail_the_check(repo):
    repo.commit({"fees.py": FEES, PATH: lesson({"cites": "fees.py:1"})})
    repo.write(
        {".citepack/lessons/one.cites.json": '{"version": 9}', ".citepack/lessons/b.yml": "["}
    )
    assert sorted(findings(repo)) == [("bad_yaml", "error"), ("newer_format", "error")]
    with pytest.raises(InputError, match="format 9"):
        confirm(repo)


def test_an_onboarding_path_is_outlined_from_the_wiki_through_a_proposal(learner):
    def outline():
        return authoring.outline_onboarding(learner.project, authoring.OutlineOnboarding())

    with pytest.raises(NotFoundError, match="no pages"):
        outline()
    repo = learner.repo.commit(
        {
            "fees.py": FEES,
            "shop.py": "def main():\n    pass\n",
            "okf/fees.md": page("Fees", "fees.py"),
            "okf/shop.md": page("Shop", "shop.py", "subsystem", "It charges [fees](fees.md)."),
        }
    )
    confirm_concepts(repo.project(), ConfirmConcepts(every=True))
    made = outline()
    assert not (repo.root / ".citepack/lessons").exists()
    apply(learner.project, ApplyRequest(made.proposal.id, "flag"))

    plan = catalog.compose_plan(learner.project, catalog.GoalRequest("onboarding fees"))
    assert [step.lesson for step in plan.steps] == ["onboarding/shop", "onboarding/fees"]
    cells = learner.start("onboarding/fees").cells
    assert [cell.excerpt.target for cell in cells if cell.excerpt] == ["fees", "fees.py:4-6"]
    assert learner.answer("find-your-way.quiz", 1).state == "passed"
    assert findings(repo) == []
    repo.write({"fees.py": FEES.replace("else 5", "else 7")})
    assert findings(repo) == [("stale_lesson", "error")] * 2
    with pytest.raises(NotFoundError, match="already"):
        outline()
