"""Signals from what the task names: symbols, paths and stack frames."""

from collections import defaultdict

from citepack.context.query import Query, Scores
from citepack.context.signals.signal import SignalScores, listed
from citepack.core.markdown import code

NAMED = "named in the task"


def defines_symbol(query: Query) -> SignalScores:
    """Score the files that define the task's names. A name that many define counts for less."""
    files = query.snapshot.files
    shares: defaultdict[str, Scores] = defaultdict(dict)
    for named in (named for named in query.symbols if named.name.as_code):
        rivals = sum(files[path].kind == "source" for path in named.paths)
        for path in named.paths:
            count = rivals if files[path].kind == "source" else len(named.paths)
            shares[path][named.symbol] = named.name.weight / count
    totals = {path: sum(of_file.values()) for path, of_file in shares.items()}
    return SignalScores(
        {path: total / (1 + total) * 2 for path, total in totals.items()},
        lambda path: f"defines {listed(sorted(shares[path], key=lambda s: -shares[path][s]), 3)}",
    )


def surest_symbol(query: Query) -> SignalScores:
    """Score each file by the single best name that it defines, even if that is a plain word."""
    files = query.snapshot.files
    surest: dict[str, tuple[float, str]] = {}
    for named in query.symbols:
        rivals = max(1, sum(files[path].kind == "source" for path in named.paths))
        for path in named.paths:
            count = rivals if files[path].kind == "source" else len(named.paths)
            surest[path] = max(
                surest.get(path, (0.0, "")), (named.name.weight / count**0.5, named.symbol)
            )
    values = {path: value for path, (value, _) in surest.items()}
    return SignalScores(values, lambda path: f"defines {code(surest[path][1])}")


def named_path(query: Query) -> SignalScores:
    values: Scores = {}
    for named in query.named_files:
        values[named.path] = max(values.get(named.path, 0), named.certainty)
    crowd = max(1.0, sum(values.values())) ** 0.5
    return SignalScores({path: value / crowd for path, value in values.items()}, lambda _: NAMED)


def stack_frame(query: Query) -> SignalScores:
    """Score a trace's files: the inner ones more, and each of them more when there are few."""
    files = query.snapshot.files
    values: Scores = {}
    depth = 0.0
    for frame in query.frames:
        if frame.path not in values:
            values[frame.path] = frame.certainty / (1 + depth)
            depth += frame.certainty if files[frame.path].kind == "source" else 0
    values = {path: value + len(values) ** -0.5 for path, value in values.items()}

    def why(path: str) -> str:
        function = next(frame.place.function for frame in query.frames if frame.path == path)
        return f"in the stack trace, at {code(function)}" if function else "in the stack trace"

    return SignalScores(values, why)
