"""Exports a recording as a test for `@playwright/test` or pytest-playwright."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct, structs

from citepack.repo.redaction import REDACTED
from citepack.workshop.conditions import Condition, expected_url
from citepack.workshop.recording import MAX_ACTIONS, Action, Recording, Target, without_login

Language = Literal["javascript", "python"]


class ExportedTest(Struct, frozen=True):
    file_name: str
    text: str
    actions: int
    variables: list[str]
    """The environment variables from which it reads what was left out."""
    notes: list[str]


class _Dialect(Struct, frozen=True):
    file_name: str
    comment: str
    head: str
    secret_reader: str
    opening: str
    statement: str
    closing: str
    collect_errors: tuple[str, ...]
    no_errors: str
    by_role: str
    dialog: str
    new_tab: str
    popup: tuple[str, ...]
    scroll: str
    shows: str
    url_starts: str
    spell: Callable[[str], str]


_DIALECTS = {
    "javascript": _Dialect(
        "flow.spec.js",
        "// {}",
        'import { expect, test } from "@playwright/test";\n',
        "\nfunction secret(name) {\n"
        "  if (!process.env[name]) throw new Error(`Set ${name} in the environment.`);\n"
        "  return process.env[name];\n}\n",
        '\ntest("the recorded flow", async ({ page }) => {\n',
        "  {};\n",
        "});\n",
        (
            "const errors = []",
            'page.context().on("weberror", (thrown) => errors.push(thrown.error().message))',
            'page.context().on("console", (message) => {\n'
            '    const isFavicon = message.location().url.endsWith("/favicon.ico");\n'
            '    if (message.type() === "error" && !isFavicon) errors.push(message.text());\n  })',
        ),
        "expect(errors).toEqual([])",
        "{}.getByRole({}, {{ name: {}, exact: true }})",
        '{}.once("dialog", (dialog) => dialog.{}({}))',
        "const {} = await page.context().newPage()",
        (
            'const {new}Opens = {tab}.waitForEvent("popup")',
            "{line}",
            "const {new} = await {new}Opens",
        ),
        "await {}.evaluate({})",
        "await expect({}).toContainText({}, {{ useInnerText: true }})",
        "await expect({}).toHaveURL(new RegExp({}))",
        lambda method: method,
    ),
    "python": _Dialect(
        "test_flow.py",
        "# {}",
        "from playwright.sync_api import Page, expect\n",
        "\n\ndef secret(name: str) -> str:\n"
        '    assert os.environ.get(name), f"Set {name} in the environment."\n'
        "    return os.environ[name]\n",
        "\n\ndef test_recorded_flow(page: Page) -> None:\n",
        "    {}\n",
        "",
        (
            "errors = []",
            'page.context.on("weberror", lambda thrown: errors.append(thrown.error.message))',
            'page.context.on(\n        "console",\n'
            '        lambda message: message.type == "error"\n'
            '        and not message.location["url"].endswith("/favicon.ico")\n'
            "        and errors.append(message.text),\n    )",
        ),
        "assert errors == []",
        "{}.get_by_role({}, name={}, exact=True)",
        '{}.once("dialog", lambda dialog: dialog.{}({}))',
        "{} = page.context.new_page()",
        ("with {tab}.expect_popup() as popup:", "    {line}", "{new} = popup.value"),
        '{}.evaluate("{}")',
        "expect({}).to_contain_text({}, use_inner_text=True)",
        "expect({}).to_have_url(re.compile({}))",
        lambda method: re.sub("[A-Z]+", lambda capitals: f"_{capitals[0].lower()}", method),
    ),
}


def safe_actions(recording: Recording, redact_text: Callable[[str], str]) -> list[Action]:
    """Return the actions with every value that contains a secret blanked and marked secret."""

    def safe(action: Action) -> Action:
        if action.kind == "goto":
            is_secret = action.secret or REDACTED in action.value  # as a stored URL may be
            action = structs.replace(action, value=without_login(action.value), secret=is_secret)
        target = action.target
        if target and redact_text(target.name) != target.name:
            target = Target(target.css)
        secret = action.secret or (
            action.kind != "press" and redact_text(action.value) != action.value
        )
        value = "" if secret else action.value
        if action.answer and redact_text(action.answer) != action.answer:
            action = structs.replace(action, answer="", secret_answer=True)
        return structs.replace(action, target=target, secret=secret, value=value)

    return [*map(safe, [Action("goto", value=recording.start_url), *recording.actions])]


def write_test(
    recording: Recording,
    conditions: Sequence[Condition],
    language: Language,
    redact_text: Callable[[str], str],
) -> ExportedTest:
    writer = _Writer(language, redact_text)
    dialect, notes = writer.dialect, _notes(recording, conditions)
    watches = any(condition.kind == "noErrors" for condition in conditions)
    lines = [*dialect.collect_errors] if watches else []
    for action in safe_actions(recording, redact_text):
        lines += writer.action(action)
    if not recording.is_full:
        lines += writer.turn_to(recording.end_tab)
    if not recording.is_full and not any(condition.kind == "url" for condition in conditions):
        conditions = [Condition("url", value=recording.end_url), *conditions]
    for condition in sorted(conditions, key=lambda condition: condition.kind == "noErrors"):
        lines += writer.assertion(condition, recording.end_url)
    if writer.variables:
        notes.append(f"Secrets were left out. Set {', '.join(writer.variables)} to run it.")
    modules = (["os"] if writer.variables else []) + (["re"] if writer.uses_patterns else [])
    imports = "".join(f"import {module}\n" for module in modules) + ("\n" if modules else "")
    remarks = ["A draft recorded with citepack. Read it before you run it.", *notes]
    parts = [
        *(f"{dialect.comment.format(remark)}\n" for remark in remarks),
        imports if language == "python" else "",
        dialect.head,
        dialect.secret_reader if writer.variables else "",
        dialect.opening,
        *map(dialect.statement.format, lines),
        dialect.closing,
    ]
    return ExportedTest(
        dialect.file_name, "".join(parts), len(recording.actions), writer.variables, notes
    )


def _notes(recording: Recording, conditions: Sequence[Condition]) -> list[str]:
    notes = [f"Not recorded: {what}." for what in recording.skipped]
    if recording.is_full:
        notes.append(f"The recording stopped at the limit of {MAX_ACTIONS} actions.")
    if not conditions:
        asserted = "nothing" if recording.is_full else "only the last URL"
        notes.append(f"With no conditions given, it asserts {asserted}.")
    return notes


def _string(text: str) -> str:
    """Quote text as a literal that is valid in both languages, escaping unprintable characters."""
    escaped = (
        json.dumps(char, ensure_ascii=not char.isprintable() and char <= "\uffff")[1:-1]
        for char in text
    )
    return f'"{"".join(escaped)}"'


def _tab_name(number: int) -> str:
    return "page" if number == 1 else f"page{number}"


class _Writer:
    def __init__(self, language: Language, redact_text: Callable[[str], str]) -> None:
        self.dialect = _DIALECTS[language]
        self.variables: list[str] = []
        self.uses_patterns = False
        self._await = "await " if language == "javascript" else ""
        self._redact = redact_text
        self._tab = _tab_name(1)
        self._open_tabs = {self._tab}

    def turn_to(self, tab: int) -> list[str]:
        """Make what follows happen in `tab`, which is opened unless an action has opened it."""
        self._tab = _tab_name(tab)
        is_new = self._tab not in self._open_tabs
        self._open_tabs.add(self._tab)
        return [self.dialect.new_tab.format(self._tab)] if is_new else []

    def action(self, action: Action) -> list[str]:
        lines = self.turn_to(action.tab)
        if action.dialog:
            answer = "" if action.answer is None else _string(action.answer)
            answer = self._secret() if action.secret_answer else answer
            lines.append(self.dialect.dialog.format(self._tab, action.dialog, answer))
        line = self._statement(action)
        if not action.opens_tab:
            return [*lines, line]
        self._open_tabs.add(new := _tab_name(action.opens_tab))
        return lines + [one.format(tab=self._tab, new=new, line=line) for one in self.dialect.popup]

    def _statement(self, action: Action) -> str:
        found = self._locator(action.target) if action.target else self._tab
        if action.kind == "scroll":
            moving = "(area) => area.scrollTo" if action.target else "() => scrollTo"
            line = self.dialect.scroll.format(found, f"{moving}({action.x}, {action.y})")
        elif action.kind == "select":
            line = self._call(found, "selectOption", f"[{', '.join(map(_string, action.options))}]")
        elif action.kind in ("goto", "fill", "press"):
            if action.kind == "press" and not action.target:
                found += ".keyboard"
            argument = self._secret() if action.secret else _string(action.value)
            line = self._call(found, action.kind, argument)
        else:
            line = self._call(found, action.kind)
        return line

    def assertion(self, condition: Condition, url: str) -> list[str]:
        if condition.kind == "noErrors":
            return [self.dialect.no_errors]
        value = condition.value or ""
        if condition.kind == "url":
            wanted = self._redact(without_login(expected_url(value, url)))
            if REDACTED not in wanted:
                return [self._call(f"expect({self._tab})", "toHaveURL", _string(wanted))]
            self.uses_patterns = True
            start = re.sub(r"[.*+?^$(){}|[\]\\]", r"\\\g<0>", wanted.partition(REDACTED)[0])
            return [self.dialect.url_starts.format(self._tab, _string(f"^{start}"))]
        found = self._locator(Target(condition.selector or ""))
        lines = [self._call(f"expect({found})", "toBeVisible")]
        if condition.kind == "text":
            shown = _string(value) if self._redact(value) == value else self._secret()
            lines.append(self.dialect.shows.format(found, shown))
        return lines

    def _call(self, subject: str, method: str, argument: str = "") -> str:
        return f"{self._await}{subject}.{self.dialect.spell(method)}({argument})"

    def _locator(self, target: Target) -> str:
        if not target.role:
            return f"{self._tab}.locator({_string(target.css)})"
        return self.dialect.by_role.format(self._tab, _string(target.role), _string(target.name))

    def _secret(self) -> str:
        self.variables.append(f"TEST_SECRET_{len(self.variables) + 1}")
        return f'secret("{self.variables[-1]}")'
