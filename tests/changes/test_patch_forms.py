"""Patches as models write them: `*** Begin Patch`, SEARCH/REPLACE blocks, and fenced diffs."""

import pytest

from citepack.core.errors import InputError
from tests.changes.kit import CLOUD_KEY, applied, codes, proposed

CART = "def shipping(total):\n    if total >= 50:\n        return 0\n    return 5\n"
LOWERED = CART.replace("50", "40")
HUNK = " def shipping(total):\n-    if total >= 50:\n+    if total >= 40:\n         return 0\n"
DIFF = f"--- a/cart.py\n+++ b/cart.py\n@@ -1,3 +1,3 @@\n{HUNK}"
TWINS = (
    "class A:\n    def size(self):\n        return 1\n\n"
    "class B:\n    def size(self):\n        return 1\n\n    def count(self):\n        return 1\n"
)


def patch(body):
    return f"*** Begin Patch\n{body}*** End Patch\n"


def block(old="    if total >= 50:\n", new="    if total >= 40:\n"):
    return f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


def indented(text):
    return "".join(f"   {line}" for line in text.splitlines(keepends=True))


UPDATE = patch(f"*** Update File: cart.py\n@@\n{HUNK}")
FORMS = {
    "fence, then a list": f"Here it is:\n\n```diff\n{DIFF}```\n\n- lowers it\n+ and no more\n---\n",
    "list, then a fence": f"- first\n--- a rule\n\n~~~\n{DIFF}~~~\n",
    "fence in a list": "1. Change it:\n" + indented(f"```diff\n{DIFF}```\n") + "2. Test it.\n",
    "other fences": f"```sh\ncat cart.py\n```\n```diff\n{DIFF}```\n```yaml\n-x\n- y\n```\n",
    "begin patch": UPDATE,
    "begin patch, no @@": UPDATE.replace("@@\n", ""),
    "begin patch, numbered": UPDATE.replace("@@\n", "@@ -1,3 +1,3 @@\n"),
    "begin patch, scope repeated": UPDATE.replace("@@\n", "@@ def shipping(total):\n"),
    "begin patch, here-document": f"apply_patch <<'EOF'\n{UPDATE}EOF\n",
    "begin patch, prose": f"Sure.\n```\n{UPDATE}```\n- lowers it\n",
    "begin patch, indented": indented(UPDATE),
    "block": f"cart.py\n{block()}",
    "block, name above fence": f"Lower it.\n\ncart.py\n```python\n{block()}```\n- done\n",
    "block, name in fence": f"```python\ncart.py\n{block()}```\n",
    "block, name on fence": f"```python:cart.py\n{block()}```\n",
    "block, bold name": f"**File:** `cart.py`\n{block()}",
    "block, heading": f"### cart.py\nThe limit goes down.\n{block()}",
    "block, sentence": f"In `cart.py`, change `shipping`:\n{block()}",
    "block, dashes": "cart.py\n" + block().replace("<", "-").replace(">>>>>>>", "+++++++"),
}


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_makes_the_same_change(repo, form, saved):
    repo.write({"cart.py": CART})
    view = proposed(repo, saved(FORMS[form]))
    assert view.diagnostics == []
    applied(repo, view)
    assert (repo.root / "cart.py").read_bytes() == LOWERED.encode()


def result(repo, files, text):
    repo.write(files)
    view = proposed(repo, text)
    assert codes(view) == []
    applied(repo, view)
    return {path.name: path.read_text() for path in repo.root.iterdir() if path.is_file()}


def test_begin_patch_adds_moves_deletes_and_appends(repo):
    text = patch(
        "*** Add File: new.txt\n+one\n+\n+*** End Patch\n\n*** Delete File: old.txt\n"
        f"*** Update File: cart.py\n*** Move to: basket.py\n@@\n{HUNK}\n@@\n+# end\n"
        "*** Update File: x.txt\n@@\n-x\n+y\n*** End of File\n"
    )
    assert result(repo, {"cart.py": CART, "old.txt": "old\n", "x.txt": "x\nx\n"}, text) == {
        "new.txt": "one\n\n*** End Patch\n",
        "basket.py": f"{LOWERED}# end\n",
        "x.txt": "x\ny\n",
    }


@pytest.mark.parametrize(
    ("scopes", "line"),
    [("@@ class A\n", 3), ("@@ class B:\n@@     def size(self):\n", 7), ("@@ def count\n", 10)],
)
def test_scope_lines_choose_among_equal_places(repo, scopes, line):
    text = patch(f"*** Update File: m.py\n{scopes}-        return 1\n+        return 2\n")
    lines = result(repo, {"m.py": TWINS}, text)["m.py"].split("\n")
    assert [n for n, text in enumerate(lines, 1) if "2" in text] == [line]


def test_blocks_follow_one_another_and_create_files(repo):
    text = (
        f"cart.py\n{block()}\nNext:\n{block('    return 5' + chr(10), '')}"
        f"`my notes.md`\n{block('', 'Notes' + chr(10) + '=======' + chr(10))}"
    )
    assert result(repo, {"cart.py": CART}, text) == {
        "cart.py": LOWERED.replace("    return 5\n", ""),
        "my notes.md": "Notes\n=======\n",
    }


SECOND = block("    return 5\n", "    return 6\n")


@pytest.mark.parametrize(
    ("sentence", "meant"),
    [
        ("Next, stop using `self.total` here:", "cart.py"),
        ("Also change the call to items.sort", "cart.py"),
        ("Then answer with `res.json`, as Node.js does and/or should.", "cart.py"),
        ("Then do as Numba.py does, see https://example.com/fees.html", "cart.py"),
        ("Now make the same change in twin.py:", "twin.py"),
        ("Then update twin.py to match.", "twin.py"),
        ("In `twin.py`, raise `self.fee`:", "twin.py"),
        ("### twin.py\nThis does what cart.py does.", "twin.py"),
    ],
)
def test_only_a_file_in_a_sentence_moves_the_next_block(repo, sentence, meant):
    files = {"cart.py": CART, "twin.py": CART}
    changed = result(repo, files, f"cart.py\n{block()}\n{sentence}\n{SECOND}")
    assert [name for name, text in changed.items() if "return 6" in text] == [meant]


def test_a_block_under_a_doubtful_name_never_goes_to_the_last_file(repo):
    repo.write({"cart.py": CART, "twin.py": CART})
    assert codes(proposed(repo, f"cart.py\n{block()}In `twni.py`:\n{SECOND}")) == ["no_such_file"]
    with pytest.raises(InputError, match=r"Line 8 .* on a line of its own"):
        proposed(repo, f"cart.py\n{block()}Do in `twin.py` what `cart.py` does:\n{SECOND}")


def test_a_sentence_may_name_a_new_file(repo):
    text = "Beside `cart.py`, create fees.py:\n" + block("", "FEE = 5\n")
    assert result(repo, {"cart.py": CART}, text) == {"cart.py": CART, "fees.py": "FEE = 5\n"}


def test_a_block_may_write_a_line_like_its_divider(repo):
    text = "a.rst\n" + block("Intro\n", "Install\n=======\n")
    assert result(repo, {"a.rst": "Intro\ntext\n"}, text) == {"a.rst": "Install\n=======\ntext\n"}


def test_a_block_keeps_a_value_that_it_was_shown_redacted(repo):
    text = "a.py\n" + block('KEY = "<redacted>"\nn = 1\n', 'KEY = "<redacted>"\nn = 2\n')
    before = f'KEY = "{CLOUD_KEY}"\nn = 1\n'
    assert result(repo, {"a.py": before}, text) == {"a.py": before.replace("n = 1", "n = 2")}


def test_a_diff_may_change_fences_and_patch_markers(repo):
    hunk = "@@ -1,3 +1,3 @@\n ```\n-*** Begin Patch\n+<<<<<<< SEARCH\n ```\n"
    text = f"```diff\n--- a/a.md\n+++ b/a.md\n{hunk}```\n\n- renames it\n"
    changed = result(repo, {"a.md": "```\n*** Begin Patch\n```\n"}, text)
    assert changed == {"a.md": "```\n<<<<<<< SEARCH\n```\n"}


def test_several_fenced_diffs_make_one_proposal(repo):
    second = "--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1 @@\n+a\n"
    text = f"```diff\n{DIFF}```\n- then\n```diff\n{second}```"
    assert result(repo, {"cart.py": CART}, text) == {"cart.py": LOWERED, "a.txt": "a\n"}


RETURN = "-        return 1\n+        return 2\n"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("cart.py\n" + block("  if total >= 50:\n"), "not_found"),
        ("cart.py\n" + block("total >= 50\n"), "not_found"),
        ("cart.py\n" + block("", "x = 1\n"), "already_exists"),
        ("m.py\n" + block("        return 1\n"), "ambiguous_match"),
        ("a.rst\n" + block("Install\n=======\n", "Setup\n=====\n"), "ambiguous_match"),
        (UPDATE.replace("-    if", "-   if"), "not_found"),
        (patch(f"*** Update File: m.py\n{RETURN}"), "ambiguous_match"),
        (patch(f"*** Update File: m.py\n@@ class B\n{RETURN}"), "ambiguous_match"),
        (patch(f"*** Update File: m.py\n@@ def size\n{RETURN}"), "ambiguous_match"),
        (patch(f"*** Update File: m.py\n@@ class C\n{RETURN}"), "not_found"),
        (patch("*** Update File: m.py\n@@ class B\n+    x = 1\n"), "not_found"),
        (patch(f"*** Update File: cart.py\n{HUNK}*** End of File\n"), "not_found"),
    ],
)
def test_matching_stays_exact(repo, text, code):
    repo.write({"cart.py": CART, "m.py": TWINS, "a.rst": "Install\n=======\n"})
    assert codes(proposed(repo, text)) == [code]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (UPDATE.replace("*** End Patch\n", ""), 7, "cut short"),
        (UPDATE.replace(" def", "def"), 4, "starts with a space"),
        (patch("*** Add File: a.py\nx = 1\n"), 3, "starts with `\\+`"),
        (patch("*** Update File: a.py\n"), 2, "has no change"),
        (patch("*** Rename File: a.py\n"), 2, "expected"),
        (f"{UPDATE}*** Delete File: a.py\n", 9, "outside"),
        (block(), 1, "name the block's file"),
        ("cart.py\n" + block().replace(">>>>>>> REPLACE\n", ""), 2, "cut short"),
        ("cart.py\n" + block().replace("=======\n", ""), 2, "no `=======`"),
        (f"cart.py\n{block()}x\n=======\ny\n>>>>>>> REPLACE\n", 10, "no `<<<<<<< SEARCH`"),
        (f"Here:\n```diff\n{DIFF}", 2, "cut short"),
        (f"```diff\n{DIFF}```\n+x = 1\n", 10, "in no hunk"),
        (f"```diff\n{DIFF}```\n```diff\n-a\n+b\n```\n", 11, "in no hunk"),
        (f"{UPDATE}{DIFF}", 9, "another form"),
        (f"{DIFF}cart.py\n{block()}", 9, "another form"),
        (f"cart.py\n{block()}{UPDATE}", 7, "another form"),
    ],
)
def test_a_broken_patch_is_refused_with_its_line(repo, text, line, cause):
    with pytest.raises(InputError, match=f"Line {line} .*{cause}"):
        proposed(repo, text)
