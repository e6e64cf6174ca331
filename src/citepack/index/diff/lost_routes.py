"""Clients that still request a route, or call an rpc, that a change took away."""

import re
from collections.abc import Callable

from citepack.index.diff.change import Change, EditedFile
from citepack.index.diff.inquiry import DANGLING, Inquiry
from citepack.index.graph.routes import RouteString
from citepack.index.graph.services import CONTRACT_SUFFIXES, Contract, ContractName, read_contract


def check_routes(inquiry: Inquiry) -> None:
    """These are always guesses, since a server that isn't in the workspace may answer."""
    change = inquiry.change
    for path, file in change.files.items():
        if file.old is None or change.before.sources.is_test(path):
            continue
        old, new = _offers(change, file)
        routes = {one.segments for one in new.routes}
        for route in (one for one in old.routes if one.segments not in routes):
            if path.endswith(CONTRACT_SUFFIXES) or not _may_be_mounted(change, path, route):
                _check_requests(inquiry, path, route)
        if path.endswith(".proto"):
            names = {one.written for one in new.names}
            for rpc in (one for one in old.names if one.is_operation and one.written not in names):
                _check_calls(inquiry, path, rpc)


def _offers(change: Change, file: EditedFile) -> list[Contract]:
    """What a contract declares or a server's code serves, before the change and after it."""
    if file.path.endswith(CONTRACT_SUFFIXES):
        texts = (file.old or "", file.new or "")
        return [read_contract(file.path, text) or Contract([], []) for text in texts]
    sides = (change.before, change.after)
    return [Contract([], side.services.served_by(file.path)) for side in sides]


def _may_be_mounted(change: Change, home: str, lost: RouteString) -> bool:
    """Whether a route may now be a prefix in one place, and `/` or `/{id}` in another.

    A prefix that `home` had already says nothing, since the lost route was one of those under it.
    """
    earlier = {one.segments for one in change.before.services.mounts_in(home)}
    rests = (
        lost.below(mount)
        for path, mount in change.after.services.mounts_over(lost, home)
        if path != home or mount.segments not in earlier
    )
    return any(rest is None or _may_be_mounted(change, home, rest) for rest in rests)


def _check_requests(inquiry: Inquiry, home: str, lost: RouteString) -> None:
    change, services = inquiry.change, inquiry.change.after.services
    is_contract = home.endswith(CONTRACT_SUFFIXES)
    message = f"The route `{lost.written}` is gone from {home}."
    for path, request in services.requests_for(lost):
        if not change.before.services.answers(home, lost, request):
            continue

        def declares(contract: Contract, request: RouteString = request) -> bool:
            return any(one.answers(request) for one in contract.routes)

        # A contract that outlives its handler serves nothing.
        if services.is_served(request) or (is_contract and _is_declared(change, home, declares)):
            continue
        # A new line there may declare it in another way, or test that it is gone.
        may_know = path == home or inquiry.sources.is_test(path)
        if not may_know or inquiry.earlier_line(path, request.line):
            inquiry.report(DANGLING, path, request.line, message, "only the path ties them")


def _check_calls(inquiry: Inquiry, home: str, lost: ContractName) -> None:
    change = inquiry.change
    if _is_declared(change, home, lambda c: any(n.written == lost.written for n in c.names)):
        return
    message = f"The rpc `{lost.written}` is gone from {home}."
    for word in lost.spellings:
        member = re.compile(rf"(?:\.|->){word}\b")
        for path in inquiry.sources.mentioning(word):
            was_client = word in change.before.services.names_in(inquiry.old_paths.get(path, path))
            if was_client and inquiry.sources.files[path].kind != "generated":
                for number, line in enumerate(change.after.services.code(path).split("\n"), 1):
                    if member.search(line):
                        inquiry.report(DANGLING, path, number, message, "only the name ties them")


def _is_declared(change: Change, home: str, declares: Callable[[Contract], bool]) -> bool:
    """Whether any contract still has what `home` lost, apart from outdated copies of `home`."""
    before, after = change.before.services, change.after.services
    outdated = {
        path
        for path, contract in before.contracts.items()
        if path != home and before.are_same(path, home) and declares(contract)
    }
    return any(declares(one) for path, one in after.contracts.items() if path not in outdated)
