import codecs

import pytest

from citepack.core import globs
from citepack.core.errors import InputError
from citepack.core.settings_parser import parse_settings

GOOD = '# team\n[roles.shop]\nroot = "shop"\nwrite = [\n  "shop/**",\n]\n\n[roles.lead]\n'


@pytest.mark.parametrize(
    ("addition", "line", "words"),
    [
        ('aproval = ["x"]', 9, "Did you mean `approval`?"),
        ('write = "x/**"', 9, "must be a list of strings"),
        ("write = [1]", 9, "must be a list of strings"),
        ('write = [\n"a/**",\n"!a/keys/**",\n]', 11, "doesn't negate"),
        ("read = ['a\\b']", 9, "separated by `/`"),
        ('read = ["../x"]', 9, "`..`"),
        ('read = ["a/**.py"]', 9, "must stand alone"),
        ('read = ["a/**, b/**"]', 9, "is wrong"),
        ('approval = ["a/** "]', 9, "space at an end"),
        ('handoff_to = "shopp"', 9, "Did you mean `shop`?"),
        ('handoff_to = "a, b"', 9, "one role's name"),
        ('root = "a/*"', 9, "must be a folder"),
        ('test = [""]', 9, "empty string"),
        ("\n[role.x]", 10, "Did you mean `roles`?"),
        ('\n[roles."two words"]', 10, "role name"),
        pytest.param(f"root = {'9' * 5_000}", 9, "digits", id="a very long number"),
        ('root =\u00a0"a"', 9, "no-break space"),
        ("root = \u201ca\u201d", 9, "quotation mark"),
        ("write = [a]", 9, "Invalid value"),
        ("\n[roles.shop]", 10, "twice"),
        ("[policy]\nshared = {a = 1}", 10, "must be a list"),
        ('[sources]\nneverread = ["x"]', 10, "never_read"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_mistake_is_an_error_with_its_line(addition, line, words, newline):
    with pytest.raises(InputError) as caught:
        parse_settings(f"{GOOD}{addition}\n".replace("\n", newline).encode())
    assert caught.value.message.startswith(f"citepack.toml:{line}: ")
    assert words in caught.value.message
    assert caught.value.diagnostics[0].line == line


def test_every_misspelt_key_is_listed():
    with pytest.raises(InputError) as caught:
        parse_settings(b"[roles.a]\nwrit = []\n[roles.b]\nwrit = []\n")
    assert [found.line for found in caught.value.diagnostics] == [2, 4]


@pytest.mark.parametrize("data", [codecs.BOM_UTF8 + GOOD.encode(), GOOD.encode("utf-16")])
def test_files_saved_by_windows_editors_are_read(data):
    assert parse_settings(data).roles["shop"].write == ("shop/**",)


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("a/**", "a/b/c", "ab/c"),
        ("a/*", "a/b", "a/b/c"),
        ("a/auth", "a/auth/login.py", "a/author.py"),
        ("/a/", "a/b", "x/a/b"),
        ("**/x.md", "x.md", "ax.md"),
        ("*.{js,ts}", "a.ts", "a.py"),
        ("app/[id]/*", "app/[id]/p", "app/i/p"),
        ("{{name}}/*", "{{name}}/p", "name/p"),
        ("한글/**", "\u1112\u1161\u11ab\u1100\u1173\u11af/a", "한/a"),
    ],
)
def test_patterns(pattern, inside, outside):
    assert globs.validation_error(pattern) is None
    assert globs.matches(inside, [pattern])
    assert not globs.matches(outside, [pattern])


def test_a_mistake_is_found_among_long_lists_and_texts():
    patterns = "".join(f'  "a/[{number}]/**", # ]\n' for number in range(50))
    text = f'[roles.a]\ndescription = """\nwrit = 1\n[roles.b]\n"""\nwrite = [\n{patterns}]'
    with pytest.raises(InputError, match=r"toml:58: `roles\.a\.writ`"):
        parse_settings(f"{text}\nwrit = 1\n".encode())
