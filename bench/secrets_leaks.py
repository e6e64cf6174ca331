"""How many generated secrets survive redaction, and what is redacted in real repositories.

python -m bench.secrets_leaks [--seed N]        leaks, by position
python -m bench.secrets_leaks REPOSITORY...     each redaction in its line, to be labelled
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from bench.outline import texts
from bench.secrets_corpus import Form, samples, split_forms
from citepack.index.kinds import is_minified
from citepack.repo.credentials import is_credential
from citepack.repo.redaction import find_secrets, redact

ROUNDS = 5


def report_leaks(title: str, forms: list[Form], seed: int) -> None:
    tried = list(samples(forms, seed, ROUNDS))
    leaks = [one for one in tried if one.leaks_into(redact(one.text, one.form.path))]
    by_form = Counter(f"{one.form.position} {one.form.path}" for one in leaks)
    share = f"{len(leaks)} of {len(tried)} values leak ({len(leaks) / len(tried):.1%})"
    print(f"{title}: {share}, in {len(by_form)} of {len(forms)} forms")
    for form, count in by_form.most_common():
        print(f"  {count:4} {form}")


def report_redactions(root: Path) -> None:
    files = {
        path: text
        for path, text in texts(root).items()
        if not is_credential(path) and not is_minified(path, text)
    }
    started = time.process_time()
    found = [(path, secret) for path, text in files.items() for secret in find_secrets(text, path)]
    seconds = time.process_time() - started
    for path, secret in found:
        text = files[path]
        before = text[max(0, secret.start - 60) : secret.start].rpartition("\n")[2].lstrip()
        line = text.count("\n", 0, secret.start) + 1
        print(f"{path}:{line}: {before}«{text[secret.start : secret.end][:60]}»")
    lines = sum(text.count("\n") for text in files.values())
    print(f"{root.name}: {len(found):,} redactions in {lines:,} lines, {seconds:.2f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for root in given.repositories:
        report_redactions(root)
    if not given.repositories:
        worked_on, held_out = split_forms()
        report_leaks("Worked on", worked_on, given.seed)
        report_leaks("Held out", held_out, given.seed)


if __name__ == "__main__":
    main()
