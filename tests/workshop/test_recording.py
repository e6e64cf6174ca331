import ast
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from citepack.core.errors import RefusedError
from citepack.workshop.input_events import InputEvent
from citepack.workshop.operations import browser as work
from citepack.workshop.operations.browser import ExportDraft, OpenBrowser, StartRecording
from citepack.workshop.operations.checks import CheckRequest, check_conditions
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.recording import Action, Recording, Target
from citepack.workshop.test_export import write_test
from tests.support import CITEPACK, missing_part, need_program
from tests.workshop.kit import eventually, xdotool
from tests.workshop.site import NO_ERRORS, PASSWORD, shows, visible

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
RUNNER = _CACHE / "citepack-tests/playwright-test/node_modules"
AWKWARD = "민아 \"); throw 1 //' `${x}` \\n {0}"


def draft_of(recording, language="javascript"):
    return write_test(recording, [], language, recording.without_secrets)


def test_typed_text_stays_a_string():
    typed = f"{AWKWARD}\n\r\u2028\u202e\0😀"
    recording = Recording("http://localhost/")
    recording.add(Action("fill", Target(css='[name="a\\"b"]'), typed))
    strings = ast.walk(ast.parse(draft_of(recording, "python").text))
    assert typed in [node.value for node in strings if isinstance(node, ast.Constant)]
    (line,) = [line for line in draft_of(recording).text.splitlines() if ".fill(" in line]
    assert json.loads(line.partition(".fill(")[2].removesuffix(");")) == typed


def test_a_recording_stops_at_100_actions_and_says_so():
    recording = Recording("http://localhost/")
    for number in range(130):
        recording.receive({"kind": "click", "target": {"css": f"#b{number}"}})
    draft = draft_of(recording)
    assert (draft.actions, draft.text.count(".click()")) == (100, 100)
    assert "limit of 100 actions" in draft.text


def test_a_password_is_kept_out_wherever_it_turns_up():
    recording = Recording("http://mina:basic-word@localhost/")
    recording.receive({"kind": "fill", "target": {"css": "#name"}, "value": f"oops {PASSWORD}"})
    recording.receive({"kind": "fill", "target": {"css": "#pw"}, "value": PASSWORD, "secret": True})
    echo = {"css": "form > button", "role": "button", "name": f"Use {PASSWORD}"}
    recording.receive({"kind": "click", "target": echo})
    recording.receive({"kind": "fill", "target": {"css": "#pw"}, "value": "", "secret": True})
    recording.stop("http://localhost/in?pw=tr0ub4dor+%263")
    for language in ("javascript", "python"):
        text = draft_of(recording, language).text
        assert "tr0ub" not in text and "basic-word" not in text


def test_a_password_that_is_an_ordinary_word_spoils_no_selector_or_path():
    recording = Recording("http://localhost/admin")
    recording.receive(
        {"kind": "fill", "target": {"css": "#admin"}, "value": "admin", "secret": True}
    )
    text = draft_of(recording).text
    assert 'page.locator("#admin").fill(secret("TEST_SECRET_1"))' in text
    assert 'toHaveURL("http://localhost/admin")' in text


def test_a_python_draft_names_the_secret_that_is_not_set():
    recording = Recording("http://localhost/")
    recording.receive({"kind": "fill", "target": {"css": "#pw"}, "value": PASSWORD, "secret": True})
    exec(draft_of(recording, "python").text, module := {})
    with pytest.raises(AssertionError, match="Set TEST_SECRET_1 in the environment"):
        module["secret"]("TEST_SECRET_1")


def test_recording_needs_consent(shop, project):
    with pytest.raises(RefusedError, match="consent"):
        work.start_recording(project, StartRecording())
    assert shop.cli("browser", "record", "--json").json["error"] == "consent_required"


def run_in_the_real_runner(draft, tmp_path, secrets):
    if not RUNNER.exists():
        missing_part("@playwright/test is not installed; run .ci/parts/playwright-test.sh")
    launch = {"launchOptions": {"executablePath": need_program("chromium")}}
    config = {"use": launch, "timeout": 120_000, "expect": {"timeout": 10_000}}
    folder = tmp_path / "e2e"
    folder.mkdir()
    (folder / "node_modules").symlink_to(RUNNER)
    (folder / "playwright.config.js").write_text(f"module.exports = {json.dumps(config)};")
    (folder / draft.file_name).write_text(draft.text, "utf-8")
    command = [need_program("node"), RUNNER / "@playwright/test/cli.js", "test"]
    ran = subprocess.run(command, cwd=folder, env=os.environ | secrets, capture_output=True)
    assert (ran.returncode, b"1 passed" in ran.stdout) == (0, True), ran.stdout.decode()


def record_a_login(project, url):
    def do(*gesture, **more):
        work.perform_gesture(project, InputEvent(*gesture, **more))

    def click(selector):
        found = check_conditions(project, CheckRequest((visible(selector),)))
        x, y, width, height = found.results[0].box
        do("click", x + width / 2, y + height / 2)

    work.open_browser(project, OpenBrowser(f"{url}/login.html"))
    do("text", text="before consent")
    work.start_recording(project, StartRecording("studio"))
    do("key", text="ControlOrMeta+a")
    do("text", text=AWKWARD)
    click("#word")
    for character in PASSWORD[:5]:
        do("text", text=character)
    click("text=Show")
    click("#word")
    do("key", text="End")
    do("text", text=PASSWORD[5:])
    click("[data-testid=remember]")
    do("key", text="Tab")
    do("key", text="ArrowDown")
    click("text=Erase")
    assert work.browser_frame(project, EmptyRequest()).dialog == "Sure?"
    do("accept")
    do("wheel", 600, 400, amount=5)
    eventually(lambda: "to 0, 5" in work.browser_status(project, EmptyRequest()).actions[-1])
    click("text=Sign in")
    eventually(lambda: "account.html" in work.browser_status(project, EmptyRequest()).url)


@pytest.mark.slow
def test_the_draft_passes_in_the_real_runner_and_fails_when_the_app_does(
    shop, project, url, tmp_path, no_process_left
):
    record_a_login(project, url)
    conditions = (shows("#who", f"Hello, {AWKWARD}"), NO_ERRORS)
    draft = work.export_draft(project, ExportDraft(conditions))
    in_python = work.export_draft(project, ExportDraft(conditions, "python"))
    work.close_browser(project, EmptyRequest())
    assert work.export_draft(project, ExportDraft(conditions)) == draft  # now from its file
    (stored,) = (project.state_dir / "recordings").iterdir()
    for text in (draft.text, in_python.text, stored.read_text("utf-8")):
        assert "tr0ub" not in text and "4dor" not in text and "before consent" not in text
    for expected in (
        'page.getByRole("button", { name: "Sign in", exact: true }).click()',
        'page.locator("[data-testid=\\"remember\\"]").check()',
        'selectOption(["large"])',
        "dialog.accept()",
        "scrollTo(0, 5)",
    ):
        assert expected in draft.text
    assert "area.scrollTo" not in draft.text  # the long name scrolled its field

    secrets = dict.fromkeys(draft.variables, PASSWORD)
    run_in_the_real_runner(draft, tmp_path, secrets)

    exec(in_python.text, module := {})
    with sync_playwright() as playwright, pytest.MonkeyPatch.context() as patch:
        for name in secrets:
            patch.setenv(name, PASSWORD)
        browser = playwright.chromium.launch(executable_path=need_program("chromium"))
        module["test_recorded_flow"](browser.new_page())
        account = (shop.root / "account.html").read_text()
        shop.write({"account.html": f"{account}<script>console.error('Broken')</script>"})
        with pytest.raises(AssertionError):
            module["test_recorded_flow"](browser.new_page())
        browser.close()


@pytest.mark.slow
def test_pickers_a_prompt_and_a_new_tab_are_replayed(project, url, tmp_path):
    def do(*gesture, **more):
        work.perform_gesture(project, InputEvent(*gesture, **more))

    work.open_browser(project, OpenBrowser(f"{url}/booking.html"))
    work.start_recording(project, StartRecording("studio"))
    for x, y, value in ((60, 50, "2"), (194, 110, "2030-02-14")):
        do("click", x, y)
        do("choose", text=value)
    do("click", 60, 170)
    do("accept", text=AWKWARD)
    do("click", 60, 230)
    eventually(lambda: work.browser_status(project, EmptyRequest()).url.endswith("terms.html"))
    assert check_conditions(project, CheckRequest((visible("#agree"),), wait=60)).passed
    do("click", 400, 400)
    work.choose_tab(project, work.ChooseTab(1))
    conditions = (shows("#booked", "Suite on 2030-02-14"), shows("#guest", AWKWARD), NO_ERRORS)
    assert check_conditions(project, CheckRequest(conditions)).passed
    work.start_recording(project, StartRecording("studio"))
    draft = work.export_draft(project, ExportDraft(conditions, earlier=1))
    in_python = work.export_draft(project, ExportDraft(conditions, "python", earlier=1))
    work.close_browser(project, EmptyRequest())
    assert (draft.actions, draft.notes) == (5, [])
    assert 'await page2.locator("#agree").click()' in draft.text
    run_in_the_real_runner(draft, tmp_path, {})
    exec(in_python.text, module := {})
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need_program("chromium"))
        module["test_recorded_flow"](browser.new_context().new_page())
        browser.close()


def test_a_password_given_to_a_prompt_is_left_out():
    recording = Recording("http://localhost/")
    recording.receive({"kind": "click", "target": {"css": "#unlock"}})
    recording.note_dialog("Your password?", True, PASSWORD)
    text = draft_of(recording).text
    assert 'dialog.accept(secret("TEST_SECRET_1"))' in text and "tr0ub" not in text


def pay_in_a_window(shop, *arguments, close=False):
    """Click the page's one button, then press Ctrl+C or close the window."""
    paying = "document.cookie = `user=Mina`; localStorage.paid = 1; document.title = `Paid`"
    shop.write({"pay.html": f"<button style='width: 95vw; height: 95vh' onclick='{paying}'>Pay"})
    options = {"cwd": shop.root, "stderr": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([*CITEPACK, "browser", *arguments], **options) as process:
        try:
            assert b"Ctrl+C" in process.stderr.readline()
            xdotool("mousemove", "400", "400")
            eventually(lambda: xdotool("click", "1", "sleep", "1", "search", "--name", "Paid"))
            if close:
                xdotool("key", "ctrl+w")
                process.wait(60)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        assert process.wait(60) == 0, process.stderr.read()


@pytest.mark.slow
def test_a_login_in_a_window_is_saved_when_it_is_closed(shop, url, no_process_left, screen):
    pay_in_a_window(shop, "login", f"{url}/pay.html", "state.json", close=True)
    state = json.loads((shop.root / "state.json").read_bytes())
    assert [(cookie["name"], cookie["value"]) for cookie in state["cookies"]] == [("user", "Mina")]
    assert state["origins"] == [{"origin": url, "localStorage": [{"name": "paid", "value": "1"}]}]


@pytest.mark.slow
def test_recording_in_a_window_from_the_command_line(shop, url, no_process_left, screen):
    pay_in_a_window(shop, "record", f"{url}/pay.html", "-o", "test_pay.py", "--yes")
    clicked = 'page.get_by_role("button", name="Pay", exact=True).click()'
    assert clicked in (shop.root / "test_pay.py").read_text()
