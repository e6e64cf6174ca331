"""Seeded edits around a cited line, in generated files of many languages and data formats.

Each file is rendered from a list of owners and their settings, and each edit changes that list or
wraps the cited line. Whether the fact should survive is therefore known from how the edit was made.
"""

import random
import tempfile
from collections import Counter
from pathlib import Path

from msgspec import Struct

from bench.knowledge_layouts import judge_layouts
from bench.tasks import git
from citepack.operations.knowledge.facts import AddFact, ShowFact, add_fact, show_fact
from citepack.operations.project import Project
from citepack.repo.location import locate

WORDS = "retries timeout limit workers depth backoff quota window burst margin".split()
C_COMMENT, IF_FALSE = ("/*", "*/"), ("if (false) {", "}")


class Form(Struct, frozen=True):
    """In the templates, NAME is an owner's name, and KEY and VALUE are a setting's."""

    opens: str
    setting: str
    closes: str = ""
    wrappers: tuple[tuple[str, str], ...] = ()
    """Lines to put above and below a line so that it is no longer live."""
    head: str = ""
    tail: str = ""
    moves: bool = True
    """Whether an owner is a whole definition, which may move to another file."""


FORMS = {
    "function.py": Form("def NAME():", "    KEY = VALUE", "", (('    """', '    """'),)),
    "method.py": Form(
        "class NAME:\n    def run(self):", "        KEY = VALUE", "", (("        '''",) * 2,)
    ),
    "function.js": Form("function NAME() {", "  KEY = VALUE;", "}", (C_COMMENT, ("`", "`;"))),
    "test.ts": Form("it('NAME', () => {", "  KEY(VALUE);", "});", (C_COMMENT, IF_FALSE)),
    "receiver.go": Form(
        "func (r *NAME) Run() {",
        "\tr.KEY = VALUE",
        "}",
        (C_COMMENT, ("if false {", "}"), ("_ = `", "`")),
        "package p",
    ),
    "trait.rs": Form(
        "impl NAME for Job {\n    fn run(&mut self) {",
        "        self.KEY = VALUE;",
        "    }\n}",
        (C_COMMENT, ("if false {", "}")),
    ),
    "overload.java": Form(
        "  void run(NAME input) {", "    KEY = VALUE;", "  }", (C_COMMENT,), "class Job {", "}"
    ),
    "function.c": Form(
        "void NAME(void)\n{", "  KEY = VALUE;", "}", (C_COMMENT, ("#if 0", "#endif"))
    ),
    "method.cs": Form(
        "class NAME\n{\n  void Run()\n  {",
        "    KEY = VALUE;",
        "  }\n}",
        (C_COMMENT, ("#if false", "#endif")),
    ),
    "method.rb": Form(
        "class NAME\n  def run", "    KEY = VALUE", "  end\nend", (("=begin", "=end"),)
    ),
    "function.php": Form("function NAME() {", "  $KEY = VALUE;", "}", (C_COMMENT,), "<?php"),
    "function.kt": Form("fun NAME() {", "  KEY = VALUE", "}", (C_COMMENT, IF_FALSE)),
    "function.sh": Form("NAME() {", "  KEY=VALUE", "}", ((": <<'END'", "END"),), moves=False),
    "function.lua": Form("function NAME()", "  KEY = VALUE", "end", (("--[[", "]]"),), moves=False),
    "keys.yaml": Form("NAME:", "  KEY: VALUE", moves=False),
    "items.yaml": Form("- name: NAME", "  KEY: VALUE", moves=False),
    "documents.yaml": Form("---\nkind: Job\nmetadata:\n  name: NAME", "KEY: VALUE", moves=False),
    "keys.json": Form(
        ' "NAME": {', '  "KEY": VALUE,', '  "on": true\n },', (C_COMMENT,), "{", ' "z": 0\n}', False
    ),
    "items.json": Form(" {", '  "KEY": VALUE,', '  "id": "NAME"\n },', (), "[", " {}\n]", False),
    "tables.toml": Form("[NAME]", "KEY = VALUE", "", (('note = """', '"""'),), moves=False),
    "elements.toml": Form('[[job]]\nname = "NAME"', "KEY = VALUE", moves=False),
    "sections.ini": Form("[NAME]", "KEY = VALUE", moves=False),
    "sections.md": Form(
        "## NAME\n\n### Limits\n",
        "- KEY is VALUE",
        "",
        (("<!--", "-->"), ("```", "```")),
        moves=False,
    ),
}


class Case:
    """One file, in which the first owner's first setting is cited before they are shuffled."""

    def __init__(self, form, number, chance):
        self.form, self.chance = form, chance
        self.names = [f"{word.title()}{number}" for word in chance.sample(WORDS, 6)]
        keys = chance.sample(WORDS, chance.randint(1, 4))
        self.owner, self.other, self.key = *self.names[:2], chance.choice(keys)
        # The owners have the same keys and few values, so equal lines are common.
        self.owners = {
            name: {key: chance.randint(1, 3) for key in keys}
            for name in self.names[: chance.randint(2, 5)]
        }
        self.spare = self.names[-1]
        self.moved, self.wrapper, self.padding, self.is_renamed = {}, None, 0, False
        self.reorder()

    def render(self, owners):
        """The file's text, and the number of the cited setting's line if it is there."""
        lines, cited = [*self.form.head.splitlines(), *[""] * self.padding], None
        for name, settings in owners.items():
            lines += self.form.opens.replace("NAME", name).split("\n")
            for key, value in settings.items():
                line = self.form.setting.replace("KEY", key).replace("VALUE", str(value))
                if (name, key) == (self.owner, self.key):
                    cited = len(lines) + 1
                    lines += [self.wrapper[0], line, self.wrapper[1]] if self.wrapper else [line]
                else:
                    lines.append(line)
            lines += [*self.form.closes.replace("NAME", name).splitlines(), ""]
        return "\n".join([*lines, self.form.tail, ""]), cited

    def reorder(self):
        self.owners = dict(self.chance.sample(list(self.owners.items()), len(self.owners)))

    def pad(self):
        self.padding = self.chance.randint(1, 5)

    def add_twin(self):
        self.owners[self.spare] = dict(self.owners[self.owner])
        self.reorder()

    def edit_other_lines(self):
        for name, settings in self.owners.items():
            settings |= {key: 7 for key in settings if (name, key) != (self.owner, self.key)}

    def rename_file(self):
        self.is_renamed = True
        self.pad()

    def move_to_another_file(self):
        self.moved = {self.owner: self.owners.pop(self.owner)}

    def edit_beside_twin(self):
        self.add_twin()
        self.owners[self.owner][self.key] = 9

    def give_value_to_other(self):
        self.owners[self.other] = dict(self.owners[self.owner])
        self.owners[self.owner][self.key] = 9

    def move_line_to_other(self):
        self.owners[self.other][self.key] = self.owners[self.owner].pop(self.key)
        self.owners[self.owner]["spare"] = 0

    def rename_owner(self):
        self.owners = {self.spare if n == self.owner else n: s for n, s in self.owners.items()}

    def move_under_another_owner(self):
        self.moved = {self.spare: self.owners.pop(self.owner)}

    def make_inert(self):
        self.wrapper = self.chance.choice(self.form.wrappers)


HARMLESS = (
    Case.reorder,
    Case.pad,
    Case.add_twin,
    Case.edit_other_lines,
    Case.rename_file,
    Case.move_to_another_file,
)
BREAKING = (
    Case.edit_beside_twin,
    Case.give_value_to_other,
    Case.move_line_to_other,
    Case.rename_owner,
    Case.move_under_another_owner,
    Case.make_inert,
)


def _applies(edit, form):
    if edit is Case.move_to_another_file:
        return form.moves
    return edit is not Case.make_inert or bool(form.wrappers)


def _mutate_form(name, form, rounds, chance):
    """Yields each edit, whether its fact should be fresh, and whether it is, at the right line."""
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder)
        git(tree, "init", "--quiet")
        project, cases = Project(locate(tree)), {}
        edits = [edit for edit in (*HARMLESS, *BREAKING) if _applies(edit, form)] * rounds
        for number, edit in enumerate(edits):
            case, path = Case(form, number, chance), f"{number}_{name}"
            text, line = case.render(case.owners)
            (tree / path).write_text(text)
            fact = add_fact(project, AddFact(f"Claim {number}.", (f"{path}:{line}",)))
            cases[fact.id] = case, edit, path
        # One at a time, so that no case's new file is taken for another's.
        for id, (case, edit, path) in cases.items():
            original = (tree / path).read_text()
            edit(case)
            (tree / path).unlink()
            files = {f"renamed_{path}" if case.is_renamed else path: case.render(case.owners)}
            files |= {f"new_{path}": case.render(case.moved)} if case.moved else {}
            for file, (text, _) in files.items():
                (tree / file).write_text(text)
            fact = show_fact(project, ShowFact(id)).fact
            places = [f"{file}:{line}-{line}" for file, (_, line) in files.items()]
            is_right_place = edit in BREAKING or str(fact.sources[0]) in places
            yield edit.__name__, edit in HARMLESS, fact.freshness == "fresh", is_right_place
            for file in files:
                (tree / file).unlink()
            (tree / path).write_text(original)


def mutate(rounds, seed):
    """Print the outcome of `rounds` edits of each kind in each form, and return the wrong ones."""
    chance, counts, mistakes = random.Random(seed), Counter(), Counter()
    trials = {name: _mutate_form(name, form, rounds, chance) for name, form in FORMS.items()}
    for name, outcomes in (trials | {"layout": judge_layouts(rounds, chance)}).items():
        for edit, holds, is_fresh, is_right_place in outcomes:
            counts["harmless" if holds else "breaking"] += 1
            if is_fresh and not (holds and is_right_place):
                counts["falsely fresh"] += 1
                mistakes[f"{name} {edit}: fresh"] += 1
            elif holds and not is_fresh:
                counts["falsely stale"] += 1
                mistakes[f"{name} {edit}: not fresh"] += 1
    for mistake, count in mistakes.items():
        print(f"  {mistake} ({count})")
    print(f"Seeded edits in {len(FORMS)} forms of file, and to layout:")
    print(f"  Falsely fresh: {counts['falsely fresh']} of {counts['breaking']:,} (target 0)")
    print(f"  Falsely stale: {counts['falsely stale']} of {counts['harmless']:,}")
    return counts["falsely fresh"]
