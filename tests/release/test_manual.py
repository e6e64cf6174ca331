"""The manual agrees with the product."""

import re
import shlex
import shutil
import subprocess
import tomllib

import click
import pytest

from citepack.cli.app import citepack
from citepack.core.settings import Settings
from citepack.core.settings_parser import parse_settings
from citepack.core.toml_tables import read_tables
from citepack.core.user_settings import UserSettings
from tests.release import manual
from tests.release.manual import PAGES, ROOT
from tests.support import CITEPACK, Folder, need_program, need_sandbox

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def complaint(arguments, *, is_whole):
    """What click has against it. Nothing is run."""
    command, context, name = citepack, None, "citepack"
    try:
        while True:
            context = command.make_context(
                name,
                [*arguments],
                context,
                allow_interspersed_args=not isinstance(command, click.Group),
            )
            arguments = [*context._protected_args, *context.args]
            if not (isinstance(command, click.Group) and arguments):
                return None
            name, command, arguments = command.resolve_command(context, arguments)
    except (click.exceptions.Exit, click.exceptions.NoArgsIsHelpError):
        return None
    except click.UsageError as error:
        message = error.format_message()
        is_placeholder = re.search(r"'([A-Z_]+|\.\.\.)'( is not|\.$)", message)
        is_cut = isinstance(error, click.MissingParameter | click.BadOptionUsage)
        return None if (not is_whole if is_cut else is_placeholder) else message


def complaints(lines, *, are_whole):
    found = (
        (line, complaint(arguments, is_whole=are_whole))
        for line in lines
        for arguments in manual.argument_lists(line)
    )
    return [(line, message) for line, message in found if message]


def test_a_wrong_command_line_would_be_noticed():
    wrong = ["pak x", "pack x --bugdet 3", "pack", "fact list | shew ID", "guard --format xml"]
    assert len(complaints([f"citepack {line}" for line in wrong], are_whole=True)) == len(wrong)
    assert len([line for page in PAGES for line in manual.command_lines(page)]) > 80


@every_page
def test_its_commands_parse(page):
    assert complaints(manual.command_lines(page), are_whole=True) == []
    assert complaints(manual.mentioned_commands(page), are_whole=False) == []


def test_the_commands_that_messages_recommend_parse():
    texts = [path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py")]
    lines = {line for text in texts for line in re.findall(r'`(citepack [^`"{\n]+)`', text)}
    assert len(lines) > 30
    assert complaints(sorted(lines), are_whole=False) == []


@every_page
def test_its_links_resolve(page):
    for file, anchor in manual.links(page):
        assert file.exists()
        assert not anchor or anchor in manual.anchors(file)


SOURCE = ROOT / "src/citepack"
READERS_FILES = r"(app|shop|orders)/.*|(__init__|conftest|noxfile)\.py"
"""Python files in the reader's own project."""


def is_our_path(text):
    """A Python file, or a path in one of our folders. One with capitals has a placeholder."""
    first, slash, _ = text.partition("/")
    is_in_our_folder = slash and (first in ("tests", "bench") or (SOURCE / first).is_dir())
    is_ours = is_in_our_folder or text.endswith(".py") or text.startswith("src/citepack/")
    is_path = re.fullmatch(r"[a-z_][-a-z0-9_./]+(/|\.[a-z]+)", text)  # a route has neither ending
    return is_path and is_ours and not re.fullmatch(READERS_FILES, text)


@pytest.mark.parametrize("page", [*PAGES, *sorted(ROOT.glob("okf/*.md"))], ids=lambda p: p.name)
def test_the_source_paths_that_it_names_exist(page):
    spans = (token.content for token in manual.tokens(page) if token.type == "code_inline")
    paths = filter(is_our_path, spans)
    assert [one for one in paths if not ((SOURCE / one).exists() or (ROOT / one).exists())] == []


def test_a_source_path_is_told_from_an_example():
    ours = ["context/moved.py", "moved/file.py", "index/moved/", "tests/moved/", "moved.py"]
    assert [*filter(is_our_path, [*ours, "secrets/", "AREA/routes.py", "conftest.py"])] == ours


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert set(others) - {file for file, _ in manual.links(readme)} == set()


@every_page
def test_its_settings_load(page):
    for text in (block.content for block in manual.blocks(page) if block.info == "toml"):
        if tomllib.loads(text).keys() <= set(Settings.__struct_fields__):
            assert parse_settings(text.encode()) != Settings()
        else:
            assert read_tables(text.encode(), page.name, UserSettings, lambda _: ())


SHOP = {
    "src/shop/tax.py": "class Tax:\n    def rate(self):\n        return 0.1\n",
    "src/shop/cart.py": "from shop.tax import Tax\n\n\nclass Cart:\n    def total(self):\n"
    "        return Tax().rate()\n\n\ndef checkout():\n    return Cart().total()\n",
    "shop/tax.py": "RATE = 0.1\n",
    "pay/router.py": "".join(f"def attempt_{n}():\n    return {n}\n" for n in range(8)),
    "src/pay/fallback.py": "def fall_back():\n    return 1\n",
    "CLAUDE.md": "Be brief.\n",
    "report.txt": "shipping_fee is wrong\n",
    "change.json": '{"edits": [{"op": "create", "path": "orders/new.py", "content": ""}]}',
}
RUN = {
    "README.md": "pack",
    "docs/install.md": "doctor",
    "docs/pack.md": "pack|search|show|check",
    "docs/graph.md": "impact|graph (?!import)",
    "docs/memory.md": "fact|event|draft (?!review)|check",
    "docs/wiki.md": "knowledge",
    "docs/changes.md": r"propose|review(?! ID)|apply|undo",
    "docs/roles.md": "role",
    "docs/agents.md": "install|uninstall",
    "docs/sandbox.md": "run --no-network",
    "docs/inspection.md": r"inspect (simulate *(#|$)|cases add failures --all|regress failures)",
    "docs/lessons.md": "learn plan",
}
"""Which of a page's lines need no model, server or person. The walkthrough has its own test."""


@pytest.mark.slow
@pytest.mark.parametrize("page", RUN)
def test_its_examples_run(page, tmp_path):
    if page == "docs/sandbox.md":
        need_sandbox()
    shop = Folder(shutil.copytree(ROOT / "examples/bookshop", tmp_path / "shop")).init()
    with (shop.root / "citepack.toml").open("a") as settings:
        settings.write('[roles.cart]\nwrite = ["src/shop/**"]\n')
    shop.commit(SHOP).write({".git/citepack/role": "orders"})
    lines = [
        line
        for line in manual.command_lines(ROOT / page)
        if re.match(f"citepack ({RUN[page]})", line)
    ]
    assert lines
    said = ""
    for line in lines:
        script = f'citepack() {{ {shlex.join(CITEPACK)} "$@"; }}\n{filled_in(line, said)}'
        done = subprocess.run(
            [need_program("bash"), "-c", script],
            cwd=shop.root,
            input="",
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        said += done.stdout


def filled_in(line, said):
    """As a reader types it: the first form, no optional part, the latest id, and a yes."""
    line = re.sub(r" +#.*| \| .*| \[.*?\]", "", line).replace("CHUNK_ID", "pay/router.py:1-2")
    if re.search(r"\bID\b", line):
        line = re.sub(r"\bID\b", re.findall(r"\b[a-z]+_[0-9a-f]{12}\b", said)[-1], line)
    asks = re.match("citepack (apply|undo|install|uninstall|knowledge new)", line)
    return f"{line} --yes" if asks else line
