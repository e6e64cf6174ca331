"""A seeded corpus of files that each hold one fake secret, from the forms in secrets_forms.txt."""

import json
import random
import re
import string
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SPLIT_SEED = 14
FRAGMENT = 5  # this many of a value's characters in a row count as a leak
NAMES = (
    "password, db password, smtp pass, admin passwd, passphrase, secret, client secret, "
    "secret key, api key, access token, auth token, token, private key, signing key"
).split(", ")
WORDS = (
    "amber badger canyon dolphin ember falcon glacier harbor island jungle kettle lantern meadow "
    "nectar orchid pepper quartz raven saddle timber velvet walnut yonder zephyr"
).split()
FOREIGN_WORDS = "größe mañana żółwik пароход 바다거북이 青い空と海 éléphant".split()
WORD_STYLES = ("random", "hex", "digits", "lower", "seasonal", "dots", "dashes", "foreign")
STYLES = (*WORD_STYLES, "spaces", "dollar", "punctuation")


class Form(NamedTuple):
    position: str
    path: str
    values: str
    template: str


class Sample(NamedTuple):
    form: Form
    style: str
    value: str
    text: str

    def leaks_into(self, output: str) -> bool:
        """Whether `output` holds a piece of the value that the rest of the file doesn't."""
        rest = self.text.replace(self.value, "<redacted>")
        starts = range(len(self.value) - FRAGMENT + 1)
        pieces = (self.value[start : start + FRAGMENT] for start in starts)
        return any(piece in output and piece not in rest for piece in pieces)


def all_forms() -> list[Form]:
    text = Path(__file__).with_name("secrets_forms.txt").read_text("utf-8")
    parts = (part.partition("\n") for part in re.split(r"(?m)^== ", text)[1:])
    return [Form._make([*header.split(), template]) for header, _, template in parts]


def split_forms() -> tuple[list[Form], list[Form]]:
    """The forms to work on, and the third that is held out."""
    forms = all_forms()
    random.Random(SPLIT_SEED).shuffle(forms)
    return forms[len(forms) // 3 :], forms[: len(forms) // 3]


def samples(forms: list[Form], seed: int = 0, rounds: int = 1) -> Iterator[Sample]:
    """Each form with a value of each style that it can hold, `rounds` times over."""
    for form in forms:
        rng = random.Random(f"{seed} {form.path}")
        for style in (WORD_STYLES if form.values == "word" else STYLES) * rounds:
            value = _value(style, rng)
            if form.values == "base64":
                value = b64encode(value.encode()[:30]).decode()
            text = _named(form.template, rng.choice(NAMES).split()).replace("@V@", value)
            yield Sample(form, style, value, _notebook(text) if "ipynb" in form.path else text)


def _value(style: str, rng: random.Random) -> str:
    def drawn(alphabet: str) -> str:
        return "".join(rng.choices(alphabet, k=rng.randint(8, 40)))

    words = rng.sample(WORDS, rng.randint(2, 4))
    alphanumeric = string.ascii_letters + string.digits
    return {
        "random": drawn(alphanumeric),
        "hex": drawn("0123456789abcdef"),
        "digits": drawn(string.digits),
        "lower": "".join(words),
        "seasonal": f"{words[0].title()}{rng.randint(1990, 2030)}{rng.choice(['', 'x', '!'])}",
        "dots": ".".join(map(str.title, words)) + rng.choice(["", "42"]),
        "dashes": rng.choice("-_").join(words),
        "foreign": rng.choice(FOREIGN_WORDS) + words[0],
        "spaces": " ".join(words),
        "dollar": "$" + "".join(words).replace("e", "3").replace("o", "0"),
        "punctuation": rng.choice(string.ascii_letters)
        + drawn(alphanumeric + "!#$%()*+,-./:=?@^_~"),
    }[style][:40]


def _named(template: str, words: list[str]) -> str:
    pascal = "".join(map(str.title, words))
    spellings = {
        "NAME": "_".join(words).upper(),
        "name": "_".join(words),
        "kebab": "-".join(words),
        "Pascal": pascal,
        "camel": pascal[0].lower() + pascal[1:],
    }
    return re.sub(f"@({'|'.join(spellings)})@", lambda marker: spellings[marker[1]], template)


def _notebook(source: str) -> str:
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": source.splitlines(True)}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
