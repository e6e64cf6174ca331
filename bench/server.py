"""Twenty clients packing at once, and packs while model calls hang.

python -m bench.server REPOSITORY

The model is a local stand-in that holds every request. Exits 1 when a target is missed.
"""

import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from bench.timing import seconds
from tests.assistant.stand_in import StandIn, Waits
from tests.studio.fixtures import running_studio
from tests.support import Folder

CLIENTS = 20
PACKS_EACH = 5
HUNG_CALLS = 20
ROUNDS = 15
MAX_SLOWDOWN = 1.5
TASKS = [
    "Where are errors turned into a response?",
    "The configuration is not loaded from the environment",
    "Add a command-line option for the log level",
    "A test of the session cookie fails after a redirect",
]


def crowd(studio) -> int:
    """Each client has a connection of its own. Returns how many requests failed."""

    def client(number: int) -> list[tuple[float, bool]]:
        outcomes = []
        with studio.client(headers=studio.api.headers) as http:
            for turn in range(PACKS_EACH):
                start = time.perf_counter()
                reply = http.post("/api/pack", json={"task": TASKS[(number + turn) % len(TASKS)]})
                is_good = reply.status_code == 200 and bool(reply.json()["files"])
                outcomes.append((time.perf_counter() - start, is_good))
        return outcomes

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        outcomes = [one for each in pool.map(client, range(CLIENTS)) for one in each]
    rate = len(outcomes) / (time.perf_counter() - start)
    times, errors = sorted(spent for spent, _ in outcomes), sum(not good for _, good in outcomes)
    print(
        f"{len(outcomes)} packs, {errors} errors, {rate:.1f} a second; "
        f"median {statistics.median(times):.2f} s, slowest {times[-1]:.2f} s"
    )
    return errors


def pack_times(studio) -> list[float]:
    def pack() -> None:
        studio.api.post("/api/pack", json={"task": TASKS[0]}).raise_for_status()

    return [seconds(pack) for _ in range(ROUNDS)]


def beside_hung_calls(studio, model) -> float:
    """How many times as long a pack takes while the model holds its calls."""
    path = studio.api.post("/api/pack", json={"task": TASKS[0]}).json()["files"][0]["path"]
    idle = pack_times(studio)
    with ThreadPoolExecutor(HUNG_CALLS) as pool:
        asked = {"json": {"task": f"Explain {path}"}, "timeout": None}
        chats = [
            pool.submit(studio.api.post, "/api/studio-ai/chat", **asked) for _ in range(HUNG_CALLS)
        ]
        while len(model.requests) < HUNG_CALLS and not any(chat.done() for chat in chats):
            time.sleep(0.05)
        beside = pack_times(studio)
        were_held = not any(chat.done() for chat in chats)
        model.release.set()
    if not (were_held and all("event: preview_ready" in chat.result().text for chat in chats)):
        sys.exit("The model calls didn't hang and then finish, so nothing was measured.")
    alone, hung = statistics.median(idle + pack_times(studio)), statistics.median(beside)
    print(
        f"A pack alone {alone * 1000:.0f} ms; beside {HUNG_CALLS} hung model calls "
        f"{hung * 1000:.0f} ms ({hung / alone:.2f} times)"
    )
    return hung / alone


def main(root: str) -> int:
    with (
        StandIn([Waits({"answer": "Here is how."})]) as model,
        running_studio(Folder(root), env=model.environment()) as studio,
    ):
        print(f"{CLIENTS} clients, from the index as it was found: ", end="")
        errors = crowd(studio)
        print(f"{CLIENTS} clients, warm: ", end="")
        errors += crowd(studio)
        return int(beside_hung_calls(studio, model) > MAX_SLOWDOWN or errors > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
