"""Removals that need no model."""

import pytest

from citepack.assistant.fast_path.graph_node import remove_node
from citepack.assistant.fast_path.locate import remove_function
from citepack.assistant.fast_path.request import read_removal
from citepack.operations.changes.apply import ApplyRequest, apply
from tests.assistant.shop import asked, saying

GRAPH = """\
def build(graph):
    graph.add_node("plan", plan)
    graph.add_node(
        "audit",  # 감사
        audit,
    )
    graph.add_edge(START, "plan")
    graph.add_edge("plan", "audit")  # always
    graph.add_edge("audit", END)
    return graph
"""
WITHOUT = """\
def build(graph):
    graph.add_node("plan", plan)
    graph.add_edge(START, "plan")
    return graph
"""


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("remove the audit node from app/graph.py", ("node", "audit", "app/graph.py")),
        ("Please delete node `audit` and its edges.", ("node", "audit", None)),
        ("drop the unused function old_fee() in fees.py", ("function", "old_fee", "fees.py")),
        ("app/graph.py에서 audit 노드 삭제해줘", ("node", "audit", "app/graph.py")),
        ("app/graph.py의 audit 노드와 엣지를 제거해 주세요.", ("node", "audit", "app/graph.py")),
        ("audit 노드를 app/graph.py에서 지워줘", ("node", "audit", "app/graph.py")),
        ("안 쓰는 old_fee 함수 없애줘", ("function", "old_fee", None)),
        ("In app/graph.py, remove the audit node", ("node", "audit", "app/graph.py")),
        ("Can you remove the audit node from g.py?", ("node", "audit", "g.py")),
        ("remove the audit node from g.py and its edges", ("node", "audit", "g.py")),
        ("remove the unreferenced top-level function fee", ("function", "fee", None)),
        ("g.py에서 노드 audit을 삭제해 주십시오", ("node", "audit", "g.py")),
        ("g.py의 audit node를 지워줄래?", ("node", "audit", "g.py")),
        ("참조되지 않는 최상위 함수 fee를 지워라", ("function", "fee", None)),
        ("can you not remove the audit node?", None),
        ("audit 노드 삭제해?", None),
        ("don't remove the audit node", None),
        ("remove the audit node and link plan to END", None),
        ("remove the audit node?", None),
        ("remove the logging from the audit node", None),
        ("audit 노드 삭제하지 마", None),
        ("audit 노드를 삭제하고 로그를 추가해줘", None),
    ],
)
def test_only_a_bare_removal_is_recognised(task, expected):
    found = read_removal(task)
    assert (found and (found.kind, found.name, found.path)) == expected
    assert not found or found.in_korean != task.isascii()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (GRAPH, WITHOUT),
        ('g.add_node(audit)\ng.add_edge(start_key="a", end_key="audit")\nx = 1', "x = 1"),
        (
            'g.add_node("a", f).add_node("audit", h).add_edge("a", END)\n',
            'g.add_node("a", f).add_edge("a", END)\n',
        ),
        (
            'g = (\n    Builder()\n    .add_node("a", f)  # first\n'
            '    .add_node("audit", h)  # second\n'
            '    .add_edge("a", "audit")\n    .build()\n)\n',
            'g = (\n    Builder()\n    .add_node("a", f)  # first\n    .build()\n)\n',
        ),
    ],
)
def test_a_node_goes_with_its_edges(before, after):
    assert remove_node(before, "audit").text == after


@pytest.mark.parametrize(
    "more",
    [
        'g.add_node("audit", other)',
        'g.set_entry_point("audit")',
        'g.add_edge(["audit", "plan"], END)',
        'g.add_edge("plan", following)',
        'g.add_conditional_edges("plan", imported_router)',
        'g.add_conditional_edges("plan", route, {"yes": "audit"})',
        'other.add_edge("plan", "audit")',
        'if slow:\n    g.add_edge("plan", "audit")',
        'g.add_edge("plan", "audit"); launch()',
        'edge = g.add_edge("plan", "audit")',
        'def again(g):\n    x = 1\n    g.add_edge("plan", "audit")',
        "def broken(:",
    ],
)
def test_an_uncertain_node_is_left_to_the_model(more):
    assert remove_node(f'g.add_node("audit", audit)\n{more}\n', "audit") is None


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "a.py",
            "x = 1\n\n\n# Why.\ndef old():\n    return old()\n\n\ny = 2\n",
            "x = 1\n\n\ny = 2\n",
        ),
        ("a.py", "x = 1\n\n\nasync def old():\n    pass\n", "x = 1\n"),
        ("a.py", "# Licence\ndef old():\n    pass\n\nx = 1\n", "# Licence\nx = 1\n"),
        (
            "a.go",
            "package a\n\n// old is old.\nfunc old() {\n}\n\nfunc b() {\n}\n",
            "package a\n\nfunc b() {\n}\n",
        ),
        ("a.py", "@app.route('/')\ndef old():\n    pass\n", None),
        ("a.py", "@app.route('/')\n\ndef old():\n    pass\n", None),
        ("a.py", "def old():\n    pass\n\n__all__ = ['old']\n", None),
        ("a.py", "def old():\n    pass\n\nglobals()[name]()\n", None),
        ("a.py", "if new:\n    def old():\n        pass\n", None),
        ("a.py", "class A:\n    def old(self):\n        pass\n", None),
        ("a.js", "function old() {\n} launch();\n", None),
        ("a.js", "launch(); function old() {\n}\n", None),
    ],
)
def test_a_function_goes_only_when_it_stands_alone(path, before, after):
    assert remove_function(path, before, "old") == after


@pytest.mark.parametrize(
    "task", ["remove the audit node from app/graph.py", "app/graph.py에서 audit 노드를 삭제해줘"]
)
def test_the_fast_path_calls_no_model_and_keeps_every_other_byte(repo, model, task):
    head = '# 주문 그래프를 만든다\nPASSWORD = "hunter2hunter2"\n'

    def saved(text):
        return (head + text).replace("\n", "\r\n").encode("cp949")

    repo.commit({"app/graph.py": saved(GRAPH)})
    events = []
    result = asked(repo, task, listener=events.append)
    assert [e.name for e in events] == [
        "context_start",
        "prompt_ready",
        "fast_path_ready",
        "preview_ready",
    ]
    assert result.fast_path and model.requests == [] and "`plan`" in result.answer
    apply(repo.project(), ApplyRequest(result.proposal.id, "flag"))
    assert (repo.root / "app/graph.py").read_bytes() == saved(WITHOUT)


def test_it_works_with_no_provider(shop):
    result = asked(shop, "remove the function print_receipt")
    assert result.proposal.status == "ready" and "-def print_receipt" in result.proposal.diff


@pytest.mark.parametrize("task", ["remove the function shipping_fee", "remove the audit node"])
def test_a_used_or_ambiguous_target_goes_to_the_model(shop, model, task):
    shop.commit({"one/graph.py": GRAPH, "two/graph.py": GRAPH})
    model.play(saying())
    assert not asked(shop, task).fast_path and len(model.requests) == 1
