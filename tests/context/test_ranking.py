import pytest

from citepack import Workspace
from citepack.context.chunk_signals import CHUNK_SIGNALS
from citepack.context.file_kind_priors import kind_penalties
from citepack.context.ranking import BROAD, CLOSE
from citepack.context.task.mentions import SourceLocation, frames_in
from citepack.context.task.parsing import parse_task
from citepack.context.task.segments import split_parts
from citepack.context.weights import shipped_weights
from citepack.index.kinds import kind_of
from citepack.index.terms import terms


@pytest.mark.parametrize(
    ("task", "path", "reason"),
    [
        ("issue_refund rounds wrongly", "shop/refunds.py", "defines `issue_refund`"),
        ("round the refund amount in shop/ledger.py", "shop/ledger.py", "named in the task"),
        ("shop.shipping is slow", "shop/shipping.py", "is the module of `shop.shipping`"),
        ("parcel tariff is too high", "shop/shipping.py", "parcel"),
        ("ValueError: cannot give back more than the 30 paid", "shop/refunds.py", "give"),
        (
            'Crash\n  File "/srv/shop/ledger.py", line 2, in post_entry\n',
            "shop/ledger.py",
            "`post_entry`",
        ),
        ("how do I roll out a release?", "docs/deploy.md", "release"),
        ("the refund test is flaky", "tests/test_refunds.py", "refund"),
    ],
)
def test_the_best_file_and_why(shop, task, path, reason):
    top = shop.pack(task).files[0]
    assert top.path == path
    assert reason in "; ".join(top.reasons)


def test_a_similar_commit_finds_a_file_that_lacks_the_words(shop, repo):
    repo.commit({"shop/ledger.py": "def post_entry(o, a):\n    return 0\n"}, "Stop double booking")
    top = shop.pack("double booking again").files[0]
    assert top.path == "shop/ledger.py"
    assert top.reasons[0].endswith("`Stop double booking`")


def test_a_matching_test_points_to_the_source_that_it_imports(shop, repo):
    test = "from shop.shipping import parcel_tariff\n\n\ndef test_oversize_surcharge():\n    pass\n"
    repo.write({"tests/test_bulky.py": test})
    [found] = [
        file for file in shop.pack("oversize surcharge").files if file.path.startswith("shop")
    ]
    assert found.path == "shop/shipping.py"
    assert found.reasons[0].startswith("imported by `tests/test_bulky.py`")


def test_a_reason_claims_only_the_part_of_a_name_that_is_there(shop):
    [ledger] = [file for file in shop.pack("entry_xylophone").files if "ledger" in file.path]
    assert "`entry`" in " ".join(ledger.reasons)
    assert "xylophone" not in " ".join(ledger.reasons)


@pytest.mark.parametrize("style", ["report", "request", "question"])
def test_every_signal_has_a_weight_and_every_weight_a_signal(style):
    blend = shipped_weights()[style]
    for part, signals in (
        (blend.shortlist, BROAD),
        (blend.files, BROAD + CLOSE),
        (blend.chunks, CHUNK_SIGNALS),
    ):
        assert list(part) == [signal.__name__ for signal in signals]


def test_a_name_may_shorten_a_word_of_the_question(repo):
    def method(name):
        return (
            f"def rebuild_{name}(request):\n"
            "    # After a redirect the Authorization header is for another host.\n"
            "    request.headers.pop('Authorization')\n\n\n"
        )

    repo.commit({"sessions.py": method("proxies") + method("auth") + method("cookies")})
    question = "where is the Authorization header dropped on redirect?"
    assert Workspace(repo.root).search(question).hits[0].symbol == "rebuild_auth"


@pytest.mark.parametrize("name", ["rate-limiter", "rate_limiter", "RateLimiter", "ratelimiter"])
def test_a_files_name_counts_however_its_words_are_joined(repo, name):
    text = "// The rate limiter.\nexport const allow = 1\n"
    repo.commit({f"src/{name}.ts": text, "src/app.ts": text, "src/limiter-log.ts": text})
    top = Workspace(repo.root).pack("how does the rate limiter work").files[0]
    assert top.path == f"src/{name}.ts"
    assert f"is named `{name}`" in top.reasons


def test_words_are_found_where_code_joins_them(repo):
    repo.commit({"pool.py": "keepalive = 30\n", "cache.py": "def keep(entry):\n    return entry\n"})
    workspace = Workspace(repo.root)
    pack = workspace.pack("keep alive")
    assert "has `keep alive` as one word" in {f.path: f.reasons for f in pack.files}["pool.py"]
    assert pack.retrieval.actionability != "needs_clarification"
    assert "pool.py" in [hit.path for hit in workspace.search("keep alive").hits]


@pytest.mark.parametrize("status", ["503", "http.StatusServiceUnavailable", "SERVICE_UNAVAILABLE"])
def test_a_number_that_the_code_has_is_a_word_like_any_other(repo, status):
    repo.commit(
        {"shed.py": f"def shed():\n    return {status}\n", "ok.py": "def ok():\n    return 200\n"}
    )
    verdict = Workspace(repo.root).pack("fix the 503").retrieval
    assert (verdict.top_hit, verdict.actionability) == ("shed.py", "needs_review")


def test_a_number_that_the_code_lacks_is_not_a_missing_feature(shop):
    assert shop.pack("issue_refund loses 4711 cents").retrieval.confidence == "high"


@pytest.mark.parametrize("name", ["settle", "settle_up", "Settlement"])
def test_a_definition_comes_before_its_callers(repo, name):
    calls = f"    if rows:\n        {name}(rows)\n" * 8
    definition = f"{'class' if name.istitle() else 'def'} {name}(Base):\n    pass\n"
    repo.commit(
        {
            f"{name}_job.py": f"def nightly(rows):\n{calls}",
            "books.py": f"def close(rows):\n{calls}\n\n{definition}",
        }
    )
    first = Workspace(repo.root).search(name).hits[0]
    assert (first.path, first.symbol) == ("books.py", name)


def test_a_search_lists_other_files_before_one_files_further_matches(repo):
    many = "".join(f"def tally_{name}(votes):\n    return votes\n\n\n" for name in "abcdefgh")
    repo.commit({"tally.py": many, "poll.py": "def close(votes):\n    return tally(votes)\n"})
    assert "poll.py" in [
        hit.path for hit in Workspace(repo.root).search("tally votes", limit=3).hits
    ]


@pytest.mark.parametrize(
    ("task", "kind", "is_asked_for"),
    [
        ("unit tests for the redis lock", "test", True),
        ("the refund test fails", "test", True),
        ("add a test case for refunds", "test", True),
        ("test runner hangs", "test", False),
        ("how the runner collects tests", "test", False),
        ("bump the yaml dependency", "config", True),
        ("dependency injection", "config", False),
        ("docs on proxies", "docs", True),
        ("documentation generator crashes", "docs", False),
    ],
)
def test_a_kind_of_file_is_asked_for_only_as_the_subject(task, kind, is_asked_for):
    assert (kind_penalties(parse_task(task))[kind] < 0) == is_asked_for


@pytest.mark.parametrize(
    ("task", "style", "is_lookup"),
    [
        ("refunds lose cents", "request", False),
        ("where are refunds rounded?", "request", True),
        ("how do refunds work", "question", True),
        ("RefundDesk", "question", True),
        ('Crash\n  File "shop/ledger.py", line 2, in post_entry', "report", False),
    ],
)
def test_a_tasks_style(task, style, is_lookup):
    parsed = parse_task(task)
    assert (parsed.style, parsed.is_lookup) == (style, is_lookup)


def test_identifiers_are_split_and_stemmed():
    assert (
        terms("HTTPServer parse_requests")
        == "httpserver http server parserequest pars request".split()
    )
    assert terms("parsing URLs") == terms("parse url")


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ('  File "C:\\app\\a.py", line 3, in run', SourceLocation("C:/app/a.py", 3, "run")),
        ("src/a.py:3: in run", SourceLocation("src/a.py", 3, "run")),
        ("File ~/src/a.py:3, in Job.run(self)", SourceLocation("~/src/a.py", 3, "run")),
        ("    at Job.run (/app/a.js:3:9)", SourceLocation("/app/a.js", 3, "run")),
        ("\tat com.acme.Job.run(Job.java:3)", SourceLocation("com/acme/Job.java", 3, "run")),
        ("\t/app/job.go:3 +0x1d", SourceLocation("/app/job.go", 3)),
        ("thread 'main' panicked at src/job.rs:3:9:", SourceLocation("src/job.rs", 3)),
    ],
)
def test_stack_frames_of_each_language(line, place):
    assert frames_in(line) == [place]


def test_a_forms_own_text_is_dropped():
    parts = split_parts(
        "Title\n### Steps\n<!-- be\nbrief -->\nIt breaks.\n"
        "- [x] I searched\nnumpy: 1.2\n```\nf(x)\n```"
    )
    assert (parts.title, parts.prose.strip(), parts.code) == ("Title", "It breaks.", "f(x)")


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("pkg/test/client.py", "source"),
        ("pkg/latest.py", "source"),
        ("src/main/java/com/example/App.java", "source"),
        ("src/test/java/AppTest.java", "test"),
        ("a/b_test.go", "test"),
        ("a/b.spec.ts", "test"),
        ("docs/ref/a.txt", "docs"),
        ("examples/a.rs", "example"),
        ("third_party/a.c", "vendored"),
        (".github/workflows/ci.yml", "config"),
        ("locale/ko.po", "data"),
    ],
)
def test_a_files_kind(path, kind):
    assert kind_of(path) == kind
