"""The one table of tools: called directly, by the assistant, and over MCP."""

import mcp_types as types
import pytest

from citepack.assistant.control import ApprovalDecision, Control
from citepack.assistant.messages import Turn
from citepack.core.errors import InputError, RefusedError
from citepack.lessons.operations.tools.table import TOOLS
from citepack.lessons.operations.tutor import TutorRequest, tutor
from citepack.lessons.records import LessonRecords
from citepack.lessons.tutor_prompt import learning_spec
from citepack.operations.changes.apply import ApplyRequest, apply
from tests.agent_shop import serving
from tests.assistant.stand_in import Calls, StandIn
from tests.lessons.learner import lesson

NAMES = """
    resolve-learning-goal search-curricula compose-master-plan write-curriculum-yaml read-cells
    get-blocks get-variables write-cell cell-call packages-check
    packages-install track-achievement create-guide create-learning-card create-quiz
    create-notebook-exercise
""".split()
GOAL, YAML = "python frozenset", learning_spec().example


def call(learner, name, **arguments):
    tool = next(tool for tool in TOOLS if tool.name == name)
    return tool.call(learner.project, tool.read(arguments))


def test_no_argument_gives_consent_or_reaches_a_folder():
    assert [tool.name for tool in TOOLS] == NAMES
    for tool in TOOLS:
        assert not {"confirmed", "shown", "by", "folders"} & set(tool.schema()["properties"])
        with pytest.raises(InputError):
            tool.read({"confirmed": "flag"})


def test_yaml_is_written_only_for_a_gap_and_through_a_proposal(learner):
    def write(goal, text=YAML):
        return call(learner, "write-curriculum-yaml", goal=goal, yaml=text)

    for goal, text in (
        ("pandas in 3 days", YAML),
        ("zebras", lesson({"title": "A"}, outcomes=["pandas.grouping"])),
        ("zebras", lesson({"title": "A"}, id="time", category="pandas")),
    ):
        with pytest.raises(RefusedError, match="already"):
            write(goal, text)
    with pytest.raises(InputError) as failure:
        write(GOAL, "meta:\n  a: b: c")
    assert failure.value.diagnostics[0].line == 2

    made = write(GOAL, f"```yaml\n{YAML}```")
    assert (made.notebook, made.blocks[1].id) == ("python-extras/sets", "difference.example")
    assert learner.repo.git("status", "--short") == ""
    apply(learner.project, ApplyRequest(made.proposal, "flag"))
    assert (learner.repo.root / ".citepack/lessons/python-extras/sets.yaml").read_text() == YAML
    view = learner.start("sets")
    assert all(cell.needs_approval for cell in view.cells if cell.source)
    assert view.proposal is None


def test_single_cells_are_made_changed_and_deleted(learner):
    check = {"type": "variable", "variableName": "n", "expectedValue": "3"}
    exercise = {"prompt": "Set n.", "starterCode": "n = ___", "solution": "n = 3", "check": check}
    call(learner, "create-learning-card", title="T", explanation="E", example="1", predict="2")
    call(learner, "create-notebook-exercise", title="U", setup="a = 1", exercises=[exercise] * 2)
    (guide,) = call(learner, "create-guide", exercise=exercise, after="cell_1").cells
    call(learner, "create-quiz", question="Q", choices=["no", "1.10"], answer="no")
    (block,) = call(
        learner, "write-cell", action="insert", content="x", kind="text", cell=guide.id
    ).cells
    assert (
        call(learner, "write-cell", action="update", cell=block.id, content="y").cells[0].text
        == "y"
    )
    call(learner, "write-cell", action="delete", cell="cell_2")

    blocks = call(learner, "get-blocks")
    kinds = "card exercise text prediction card code exercise exercise quiz"
    assert ([one.kind for one in blocks.blocks], blocks.progress.graded) == (kinds.split(), 4)
    assert learner.view.cells[-1].choices == ("no", "1.10")
    assert "n = 3" not in repr(call(learner, "read-cells"))
    with pytest.raises(InputError, match="No choice is the `answer`"):
        call(learner, "create-quiz", question="Q", choices=["a", "b"], answer="c")


def test_what_was_stored_with_a_secret_reaches_no_model(learner, monkeypatch):
    # The outline cuts this line inside the value.
    line = f'{"x" * 50}_password = "amberbadger canyondolphin walnut"'
    call(learner, "write-cell", action="insert", content=line)
    assert "amberbadger" in learner.view.cells[0].source
    for name in ("get-blocks", "read-cells"):
        assert "amberbadger" not in repr(call(learner, name))
    with StandIn(["Go on."]) as model:
        model.configure(monkeypatch)
        tutor(learner.project, TutorRequest("And?", (Turn("user", line), Turn("assistant", line))))
    assert "x_password" in model.requests[0].text and "amberbadger" not in model.requests[0].text


def test_an_achievement_must_be_borne_out(learner):
    assert call(learner, "get-blocks", notebook="values").notebook == "python-basics/values"
    for kind in ("completed", "mastery", "repeated_failure"):
        with pytest.raises(RefusedError, match="don't show that"):
            call(learner, "track-achievement", kind=kind)
    for _ in range(3):
        learner.answer("parsing.quiz", 1)
    call(learner, "track-achievement", kind="repeated_failure", note="Mixes up upper.")
    assert [one.kind for one in learner.progress().achievements] == ["note", "repeated_failure"]


@pytest.mark.slow
def test_the_assistant_follows_the_steps_and_its_code_waits_for_approval(
    learner, tmp_path, monkeypatch
):
    marker, asked = tmp_path / "ran", []
    declined = {"action": "insert", "content": f"open({str(marker)!r}, 'w')"}
    example = ("cell-call", {"cell": "difference.example"})
    script = [
        Calls(("resolve-learning-goal", {"goal": GOAL}), ("search-curricula", {"query": GOAL})),
        Calls(("compose-master-plan", {"goal": GOAL})),
        Calls(("write-curriculum-yaml", {"goal": GOAL, "yaml": YAML})),
        Calls(("packages-check", {}), ("packages-install", {})),
        Calls(("write-cell", declined), ("cell-call", {"cell": "cell_1"})),
        Calls(example, example, ("get-variables", {})),
        Calls(
            (
                "write-cell",
                {"action": "update", "cell": "difference.exercise", "content": "down = {'cache'}"},
            )
        ),
        Calls(("track-achievement", {"kind": "completed"})),
        "You passed everything!",
    ]

    def approver(request):
        asked.append(request.subject)
        return ApprovalDecision("open(" not in request.subject, "terminal")

    with StandIn(script) as model:
        model.configure(monkeypatch)
        request = TutorRequest(GOAL, control=Control(approver=approver))
        tutor(learner.project, request)

    assert model.requests[0].tools == NAMES
    assert all(step in model.requests[0].text for step in learning_spec().steps)
    assert ["open(" in subject for subject in asked] == [True, False]
    assert not marker.exists()
    activity = request.activity
    assert [gap.subject for gap in activity.plan.gaps] == ["frozenset"]
    assert (activity.ran, activity.passed) == (["difference.example"], [])
    assert (activity.pending, activity.made[-1]) == (["difference.exercise"], "cell_1")
    assert '"name":"wanted"' in model.requests[-1].text
    assert "not_achieved" in model.requests[-1].text
    (approval,) = LessonRecords(learner.project.records).approvals()
    assert (approval.channel, "wanted =" in approval.subject) == ("terminal", True)


@pytest.mark.slow
def test_over_mcp_a_models_code_needs_the_persons_yes(repo):
    questions = []

    async def agree(_context, params):
        questions.append(params.message)
        return types.ElicitResult(action="accept", content={"confirm": True})

    code = "password = 'hunter2-' + 'very-private'\nprint(f'password = {password!r}')"
    with serving(repo, "--tools", "lessons", "--approve-writes") as server:
        assert [tool.name for tool in server.list_tools().tools] == [*NAMES, "more"]
        assert server.call("compose-master-plan", goal="pandas 3일 과정")["days"] == 3
        server.call("write-cell", action="insert", content=code)
        assert server.call("cell-call", cell="cell_1")["error"] == "approval_required"
        assert server.call("packages-install", packages=["nil"])["error"] == "confirmation_required"
    with serving(repo, "--tools", "lessons", elicitation_callback=agree) as server:
        ran = server.call("cell-call", cell="cell_1", reactive=True)
        assert ran["cell"]["run"]["outputs"][0]["text"] == "password = '<redacted>'\n"
        assert "private" not in repr(server.call("get-variables"))
        assert server.call("cell-call", cell="cell_1")["cell"]["state"] == "ran"
    assert len(questions) == 1
    assert code in questions[0]
