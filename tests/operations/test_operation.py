"""What `@operation` declares is enforced for every operation, whatever the adapter."""

import pytest
from msgspec import Struct

from citepack.core.errors import RefusedError
from citepack.mcp.toolsets import TOOLSET_NAMES, load_toolset
from citepack.operations.operation import Effect, always, given_yes, operation, unconfirmed
from citepack.operations.tool import Tool
from tests.agent_shop import hook, tool_call
from tests.release.surface import every_operation

OPERATIONS = {one._run.__name__: one for one in every_operation()}
PERSON_ONLY = [name for name, one in OPERATIONS.items() if one.person_only]


class Request(Struct, frozen=True):
    path: str
    note: str | None = None
    limit: int = 3
    author: str = "person"
    confirmed: str | None = None


def test_a_call_without_its_yes_never_starts(repo):
    ran = []

    @operation(Effect.WRITES, needs_yes=always())
    def delete(project, request: Request) -> None:
        ran.append(request.confirmed)

    with pytest.raises(RefusedError) as refusal:
        delete(repo.project(), Request("a"))
    delete(repo.project(), Request("a", confirmed="terminal"))
    assert (refusal.value.code, ran) == ("confirmation_required", ["terminal"])


def test_a_yes_that_becomes_necessary_during_the_call_is_asked_for(repo):
    refusals = iter([None, unconfirmed("Now it matters.")])

    @operation(Effect.WRITES, needs_yes=lambda *_: next(refusals))
    def install(project, request: Request) -> str:
        return given_yes(request.confirmed)

    with pytest.raises(RefusedError, match="Now it matters"):
        install(repo.project(), Request("a"))


def test_a_write_takes_a_confirmation_only_if_it_declares_that_it_needs_one():
    for name, one in OPERATIONS.items():
        takes_one = "confirmed" in getattr(one.types()[0], "__struct_fields__", ())
        assert bool(one.needs_yes) == (takes_one and one.effect is not Effect.READS), name


@pytest.mark.parametrize("name", PERSON_ONLY)
def test_what_only_a_person_may_do_is_refused_to_an_agent_and_its_shell(name, repo):
    with pytest.raises(RefusedError) as refusal:
        OPERATIONS[name](repo.project(is_agent=True), None)
    assert refusal.value.code == "person_only"
    command = f"citepack {OPERATIONS[name].person_only}"
    assert "person" in hook(tool_call(repo, "Bash", command=command)).message


def test_each_tool_asks_if_its_operation_needs_a_yes():
    for tool in (tool for name in TOOLSET_NAMES for tool in load_toolset(name).tools):
        assert not tool.operation.person_only, tool.name
        assert bool(tool.ask) == bool(tool.operation.needs_yes), tool.name


def test_a_tools_arguments_come_from_the_request_type():
    @operation(Effect.READS)
    def read(project, request: Request) -> Request:
        return request

    tool = Tool("read", read, "Read.", fixed={"author": "model"})
    assert tool.schema()["properties"] == {
        "path": {"type": "string"},
        "note": {"type": "string"},
        "limit": {"type": "integer", "default": 3},
    }
    assert tool.read({"path": "", "note": "", "limit": None}) == Request("", None, 3, "model")
