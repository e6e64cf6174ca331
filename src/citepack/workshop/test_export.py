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
            'page.on("pageerror", (error) => errors.push(error.message))',
            'page.on("console", (message) => {\n'
            '    const isFavicon = message.location().url.endsWith("/favicon.ico");\n'
            '    if (message.type() === "error" && !isFavicon) errors.push(message.text());\n  })',
        ),
        "expect(errors).toEqual([])",
        "page.getByRole({}, {{ name: {}, exact: true }})",
        'page.once("dialog", (dialog) => dialog.{}())',
        "await {}.evaluate({})",
        "await expect({}).toContainText({}, {{ useInnerText: true }})",
        "await expect(page).toHaveURL(new RegExp({}))",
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
            'page.on("pageerror", lambda error: errors.append(error.message))',
            'page.on(\n        "console",\n        lambda message: message.type == "error"\n'
            '        and not message.location["url"].endswith("/favicon.ico")\n'
            "        and errors.append(message.text),\n    )",
        ),
        "assert errors == []",
        "page.get_by_role({}, name={}, exact=True)",
        'page.once("dialog", lambda dialog: dialog.{}())',
        '{}.evaluate("{}")',
        "expect({}).to_contain_text({}, use_inner_text=True)",
        "expect(page).to_have_url(re.compile({}))",
        lambda method: re.sub("[A-Z]+", lambda capitals: f"_{capitals[0].lower()}", method),
    ),
}


def safe_actions(recording: Recording, redact_text: Callable[[str], str]) -> list[Action]:
    """Return the actions with every value that contains a secret blanked and marked secret."""

    def safe(action: Action) -> Action:
        if action.kind == "goto":
            action = structs.replace(action, value=without_login(action.value))
        target = action.target
        if target and redact_text(target.name) != target.name:
            target = Target(target.css)
        secret = action.secret or (
            action.kind != "press" and redact_text(action.value) != action.value
        )
        value = "" if secret else action.value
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


class _Writer:
    def __init__(self, language: Language, redact_text: Callable[[str], str]) -> None:
        self.dialect = _DIALECTS[language]
        self.variables: list[str] = []
        self.uses_patterns = False
        self._await = "await " if language == "javascript" else ""
        self._redact = redact_text

    def action(self, action: Action) -> list[str]:
        found = self._locator(action.target) if action.target else "page"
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
        return [self.dialect.dialog.format(action.dialog), line] if action.dialog else [line]

    def assertion(self, condition: Condition, url: str) -> list[str]:
        if condition.kind == "noErrors":
            return [self.dialect.no_errors]
        value = condition.value or ""
        if condition.kind == "url":
            wanted = self._redact(without_login(expected_url(value, url)))
            if REDACTED not in wanted:
                return [self._call("expect(page)", "toHaveURL", _string(wanted))]
            self.uses_patterns = True
            start = re.sub(r"[.*+?^$(){}|[\]\\]", r"\\\g<0>", wanted.partition(REDACTED)[0])
            return [self.dialect.url_starts.format(_string(f"^{start}"))]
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
            return f"page.locator({_string(target.css)})"
        return self.dialect.by_role.format(_string(target.role), _string(target.name))

    def _secret(self) -> str:
        self.variables.append(f"TEST_SECRET_{len(self.variables) + 1}")
        return f'secret("{self.variables[-1]}")'
