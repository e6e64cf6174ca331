import pytest

from citepack.context.chunk_signals import CHUNK_SIGNALS
from citepack.context.ranking import BROAD, CLOSE
from citepack.context.task.mentions import SourceLocation, frames_in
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


def test_every_signal_has_a_weight_and_every_weight_a_signal():
    weights = shipped_weights()
    for part, signals in (
        (weights.shortlist, BROAD),
        (weights.files, BROAD + CLOSE),
        (weights.chunks, CHUNK_SIGNALS),
    ):
        assert list(part) == [signal.__name__ for signal in signals]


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
