"""The packaged extension in code-server, driven through Chromium."""

import json
import os
import re
import signal
import subprocess
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pytest

from .workspace import CATALOGS, CLIENTS, CUT, MIXED, PATIENCE_S, SCHNEIDEN, SERVER, WASCHEN, program, until

EXTENSION = CLIENTS / "vscode"
QUIET_PROFILE = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "chat.disableAIFeatures": True,
    "files.autoSave": "off",  # as on the desktop
}
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class VSCode:
    def __init__(self, page: Any, project: Path, session: int) -> None:
        self.page, self.keys, self.project = page, page.keyboard, project
        self._session = session  # of the processes that code-server started

    def texts(self, selector: str) -> list[str]:
        """From top to bottom, as the editor keeps its rows in any order. In one call, as it replaces them often."""
        script = """selector => [...document.querySelectorAll(selector)]
            .filter(node => node.checkVisibility())
            .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
            .map(node => node.textContent.replaceAll('\\u00a0', ' '))"""
        return self.page.evaluate(script, selector)

    def lines(self, name: str = "") -> list[str]:
        """Ghost text included."""
        editor = f'.monaco-editor[data-uri$="/{name}"]' if name else ".editor-instance"
        return self.texts(f"{editor} .view-line")

    def ghost(self) -> str:
        return "".join(self.texts(".ghost-text-decoration, .ghost-text-decoration-preview, .ghost-text"))

    def popup(self) -> list[str]:
        return self.texts(".suggest-widget.visible .monaco-list-row .label-name")

    def status(self) -> str:
        """The item's text and tooltip."""
        script = "nodes => nodes.filter(node => node.checkVisibility()).map(node => node.ariaLabel).join()"
        return self.page.eval_on_selector_all('.statusbar-item[id$="cat-lsp.pair"]', script)

    def cursor(self) -> str:
        """As in "Ln 3, Col 5 (4 selected)"."""
        return "".join(self.texts('[id="status.editor.selection"]')).strip()

    def context_menu(self) -> str:
        self.press("Shift+F10")
        entries = self.page.locator(".monaco-menu .action-label")
        found = until(entries.all_text_contents)
        self.press("Escape")
        until(entries.count, lambda count: not count)
        return "\n".join(found)

    @contextmanager
    def server_held_up(self) -> Iterator[None]:
        """The server answers nothing until the block ends, as on a busy machine."""
        found = subprocess.check_output(["pgrep", "-s", str(self._session), "-f", f"{SERVER} serve"])
        os.kill(int(found), signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(int(found), signal.SIGCONT)

    def notifications(self) -> str:
        return "\n".join(self.texts(".notification-list-item-message"))

    def wait_for_model(self) -> None:
        """Call it after an edit or a request, as nothing loads before."""
        until(self.status, lambda status: re.search(r" on (cpu|cuda)", status))

    def press(self, *keys: str) -> None:
        for key in keys:
            self.keys.press(key)

    def run(self, command: str) -> None:
        self._pick(">", command)

    def answer(self, title: str, text: str) -> None:
        until(lambda: "".join(self.texts(".quick-input-title")), lambda seen: title in seen)
        self.page.locator(".quick-input-box input").fill(text)
        self.press("Enter")

    def act(self, title: str) -> None:
        rows = ".action-widget .monaco-list-row.action"

        def menu() -> list[str]:
            # VS Code drops the request if the marks change meanwhile, and says "No code actions available".
            if self.texts(".monaco-editor-overlaymessage"):
                self.press("Escape")
                until(lambda: not self.texts(".monaco-editor-overlaymessage"))
                self.press("Control+.")
            return self.texts(rows)

        self.press("Control+.")
        for _ in until(menu, lambda titles: any(seen.startswith(title) for seen in titles)):
            if not self.texts(f"{rows}.focused")[0].startswith(title):
                self.press("ArrowDown")
        self.press("Enter")

    def accept(self, word: str) -> None:
        """From the popup, where a phrase may come before it."""
        words = until(self.popup, lambda words: word in words[:3])
        self.press(*["ArrowDown"] * words.index(word), "Tab")

    def show(self, name: str, *, paired: bool = True) -> None:
        self._pick("", name)
        self.page.wait_for_selector(f'.monaco-editor.focused[data-uri$="/{name}"]')
        until(self.status, lambda status: name in status if paired else not status)

    def _pick(self, prefix: str, text: str) -> None:
        def rows() -> list[str]:
            if not self.texts(".quick-input-box"):  # a tab that opens closes it, and a preview that loads eats the key
                self.page.evaluate("document.activeElement.matches('iframe') && document.activeElement.blur()")
                self.press("F1")
                return []
            script = "(box, text) => box.value === text || (box.value = text, box.dispatchEvent(new Event('input')))"
            self.page.locator(".quick-input-box input").evaluate(script, prefix + text)
            return self.texts(".quick-input-list .focused")

        until(rows, lambda rows: rows and text in rows[0])
        self.press("Enter")


def code_server(home: Path, extensions: Path) -> tuple[list[str], dict[str, str]]:
    command = [program("code-server"), "--config", str(home / "config.yaml"), "--user-data-dir", str(home / "data")]
    path = os.pathsep.join([str(SERVER.parent), os.environ["PATH"]])
    # VSCODE_CLI: as if started from a terminal, so it keeps this PATH and does not ask a login shell for one.
    env = os.environ | {"PATH": path, "VSCODE_CLI": "1", "EXTENSIONS_GALLERY": "{}", "XDG_DATA_HOME": str(home)}
    return [*command, "--extensions-dir", str(extensions)], env


@contextmanager
def serving(home: Path, extensions: Path, flags: list[str]) -> Iterator[tuple[str, int]]:
    """Yields its address and its process id, and ends it with all that it started."""
    command, env = code_server(home, extensions)
    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"]
    log = home / "code-server.log"
    with log.open("w") as out:
        process = subprocess.Popen(
            [*command, "--disable-proxy", *flags], env=env, stdout=out, stderr=out, start_new_session=True
        )
    try:
        listening = re.compile(r"HTTP server listening on http://([\d.:]+)")
        yield listening.findall(until(log.read_text, listening.search))[0], process.pid
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture(scope="module")
def browser() -> Iterator[Any]:
    program("code-server")
    chromium = program("chromium")
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright; `source .ci/editors` installs it")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="module")
def extensions(browser: Any, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with the extension installed, packaged from the sources as they are now."""
    if not (EXTENSION / "node_modules").is_dir():
        pytest.skip("the extension cannot be built before `npm ci` in editor-clients/vscode")
    subprocess.run([program("npm"), "run", "package"], cwd=EXTENSION, check=True)
    home = tmp_path_factory.mktemp("installer")
    command, env = code_server(home, home / "extensions")
    subprocess.run([*command, "--install-extension", str(EXTENSION / "cat-lsp.vsix")], env=env, check=True)
    return home / "extensions"


@contextmanager
def window(
    browser: Any, extensions: Path, project: Path, settings: dict[str, object], *, trusted: bool = True
) -> Iterator[VSCode]:
    """With a fresh profile, on `notes.md`. Leaves a screenshot of its last moment beside the project."""
    home = project.parent
    (home / "data/User").mkdir(parents=True)
    (home / "data/User/settings.json").write_text(json.dumps(QUIET_PROFILE | settings))
    flags, viewport = ["--disable-workspace-trust"] * trusted, {"width": 1200, "height": 640}
    with serving(home, extensions, flags) as (address, pid), browser.new_context(viewport=viewport) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_S * 1000)
        payload = json.dumps([["openFile", f"vscode-remote://{address}{project / 'notes.md'}"]])
        page.goto(f"http://{address}/?{urlencode({'folder': project, 'payload': payload})}")
        page.click(".editor-instance .view-lines")
        try:
            yield VSCode(page, project, pid)
        finally:
            page.screenshot(path=home / "screen.png")


@pytest.fixture(scope="module")
def shared(browser: Any, extensions: Path, shared_project: Path) -> Iterator[VSCode]:
    with window(browser, extensions, shared_project, {}) as editor:
        yield editor


@pytest.fixture
def editor(shared: VSCode, tmp_path: Path) -> Iterator[VSCode]:
    """Leaves a screenshot of the last moment in the test's temporary folder."""
    yield shared
    shared.page.screenshot(path=tmp_path / "screen.png")
    shared.press("Escape", "Escape")
    shared.run("View: Join All Editor Groups")


@pytest.mark.parametrize("name", ["pump.de.md", "page.de.mdx"])
def test_popup_where_tab_accepts_and_enter_breaks_the_line(editor: VSCode, name: str) -> None:
    editor.show(name)
    editor.press("Control+End", "ArrowLeft", "Space")
    editor.wait_for_model()
    editor.press("Control+Space")
    until(editor.popup, lambda words: "Haus" in words)
    editor.press("Escape")
    until(editor.popup, lambda words: not words)
    editor.keys.type("Ha", delay=100)
    until(editor.popup, lambda words: words and all(word.lower().startswith(("ha", "hä")) for word in words[:4]))
    editor.accept("Haus")
    until(editor.lines, lambda lines: lines[-2].startswith("Das Haus"))
    editor.keys.type(" i", delay=100)
    until(editor.popup, lambda words: "ist" in words)
    editor.press("Enter")
    until(editor.lines, lambda lines: lines[-3] == "Das Haus i")
    until(editor.popup, lambda words: not words)


def test_the_popup_has_no_words_of_the_other_language(editor: VSCode) -> None:
    editor.show("quiet.en.md")
    editor.show("quiet.de.md")
    editor.press("Control+End")
    shown = []
    for key in "Die xylopho Trom":
        editor.keys.type(key, delay=100)
        shown += editor.popup()
    until(editor.popup, lambda words: "Trommeln" in words)
    editor.press("Escape")
    assert "xylophones" not in shown


def test_ghost_text_is_accepted_with_tab(editor: VSCode) -> None:
    editor.show("ghost.de.md")
    editor.wait_for_model()
    editor.press("Control+Home", "End", "Space")
    until(editor.ghost, lambda text: text.startswith("Haus"))
    editor.press("Tab", "Control+s")
    until((editor.project / "ghost.de.md").read_text, lambda text: text.startswith("Das Haus"))


def test_pinyin_directly_after_chinese(editor: VSCode) -> None:
    editor.show("expert.zh.md")
    editor.wait_for_model()
    editor.press("Control+Home", "End")
    editor.keys.type("xuy", delay=100)
    until(editor.popup, lambda words: words and words[0].startswith("需要"))
    editor.press("Tab")
    until(editor.lines, lambda lines: lines[0].startswith("我们需要"))


def test_quick_fix_edits_the_other_file(editor: VSCode) -> None:
    editor.show("fix.en.md")
    editor.press("Control+Home", *["Control+ArrowRight"] * 5, "Control+Shift+ArrowLeft")
    editor.keys.insert_text("four")
    editor.wait_for_model()
    until(editor.status, lambda status: "1 stale" in status)
    editor.act("Resync in fix.de.md")
    until(editor.status, lambda status: "0 stale" in status)
    editor.show("fix.de.md")
    until(editor.lines, lambda lines: lines[:1] == ["Prüfen Sie den Filter alle vier Wochen."])


def test_hover_and_counterpart(editor: VSCode) -> None:
    editor.show("pump.de.md")
    editor.press("Control+Home", "Control+k", "Control+i")
    until(lambda: "".join(editor.texts(".monaco-hover")), lambda text: "Check the filter every three weeks" in text)
    editor.press("Escape", "F12")
    editor.page.wait_for_selector('.tab.active[data-resource-name="pump.en.md"]')


def test_bilingual_action_writes_both_files(editor: VSCode) -> None:
    editor.show("mixed.fr.md")
    editor.keys.insert_text(MIXED)
    editor.wait_for_model()
    editor.act("Write it in French here")
    until(editor.lines, lambda lines: lines[0].startswith("Nous devons") and "find" not in lines[0])
    editor.show("mixed.en.md")
    until(editor.lines, lambda lines: "find a solution" in lines[0] and "Nous" not in lines[0])


def test_side_by_side_next_segment_and_review(editor: VSCode) -> None:
    editor.show("long.en.md")
    editor.press("Control+End", "ArrowUp", "ArrowUp", "Control+ArrowRight", "ArrowRight", "7", "Control+Home")
    editor.run("cat-lsp: Open Counterpart")
    until(lambda: editor.lines("long.de.md"), lambda lines: "Warten Sie 100 Minuten." in lines)
    editor.page.wait_for_selector('[data-uri$="/long.de.md"] [class*="TextEditorDecorationType"]')
    editor.run("cat-lsp: Go to Next")
    until(lambda: editor.lines("long.de.md"), lambda lines: "Warten Sie 159 Minuten." in lines)
    editor.run("cat-lsp: Resync Document")
    until(lambda: editor.texts(".monaco-diff-editor .view-line"), lambda lines: "Warten Sie 7159 Minuten." in lines)
    assert "Warten Sie 159 Minuten." in editor.lines("long.de.md")
    editor.page.click('.notification-list-item .monaco-button:text-is("Apply")')
    until(lambda: editor.lines("long.de.md"), lambda lines: "Warten Sie 7159 Minuten." in lines)
    until(lambda: editor.texts(".monaco-diff-editor"), lambda diffs: not diffs)


def test_a_file_becomes_a_pair_that_syncs_live(editor: VSCode) -> None:
    editor.show("guide.md", paired=False)
    editor.run("cat-lsp: Turn into a Two-Way Pair")
    editor.answer("Into which language", "de")
    until(editor.status, lambda status: "guide.de.md" in status)
    editor.run("cat-lsp: Toggle Live Sync")
    until(editor.status, lambda status: "live" in status)
    editor.press("Control+End", "Enter")
    editor.keys.insert_text("The water is cold.")
    until(lambda: editor.lines("guide.de.md"), lambda lines: lines[:1] == ["Das Wasser ist kalt."])
    assert not (editor.project / "guide.de.md").read_text()


def test_a_translation_is_started_over_a_copy(editor: VSCode) -> None:
    editor.show("manual.md", paired=False)
    editor.run("cat-lsp: Translate over a Copy")
    editor.answer("Into which language", "de")
    until(lambda: editor.lines("manual.de.md"), lambda lines: "pump start" in lines)
    until(editor.status, lambda status: "1 confirmed · 1 untranslated" in status)  # its code needs no work
    until(editor.cursor, "Ln 5, Col 23 (22 selected)".__eq__)
    editor.act("Translate afresh")
    until(lambda: editor.lines("manual.de.md"), lambda lines: "Das Haus ist sehr alt." in lines)
    until(editor.status, lambda status: "1 confirmed · 1 to review" in status)
    editor.run("cat-lsp: Confirm Segment")
    until(editor.status, lambda status: "2 confirmed · t5-" in status)
    until(editor.notifications, lambda text: "Nothing is left" in text)
    editor.run("Notifications: Clear All")


def test_the_loop_over_a_copy(editor: VSCode) -> None:
    editor.show("salad.md")
    editor.run("cat-lsp: Translate over a Copy")
    editor.answer("Into which language", "German")  # into the empty file of an earlier attempt
    until(editor.cursor, "Ln 1, Col 22 (19 selected)".__eq__)
    editor.keys.type("Obstsalat")
    editor.press("Control+Enter")
    until(editor.ghost, f" {WASCHEN}".__eq__)
    assert editor.cursor() == "Ln 4, Col 12 (30 selected)"
    editor.page.wait_for_selector('[data-uri$="/salad.md"] [class*="TextEditorDecorationType"]')
    editor.press("Tab", "Control+Enter")
    until(editor.ghost, f" {SCHNEIDEN}".__eq__)
    for rest in (" Birnen klein schneiden.", "Birnen klein schneiden.", " klein schneiden."):
        editor.press("Control+ArrowRight")
        until(editor.ghost, rest.__eq__)
    editor.keys.type(" hacken.")
    editor.press("Control+Enter")
    until(editor.notifications, lambda text: "Nothing is left" in text)
    assert "".join(editor.lines("salad.de.md")) == f"# Obstsalat{WASCHEN} Die Birnen hacken."
    until(editor.status, lambda status: "3 confirmed · t5-" in status)


def test_a_first_key_that_would_wrap_the_copy_replaces_it(editor: VSCode) -> None:
    def go_on(line: int) -> None:
        editor.run("cat-lsp: Go to Next")
        until(editor.cursor, f"Ln {line + 1}, Col 17 (16 selected)".__eq__)

    def saved(line: int) -> str:
        editor.press("Control+s")
        lines = (editor.project / "signs.de.md").read_text().splitlines()
        return lines[line] if line < len(lines) else ""  # the file is empty for a moment while it is saved

    editor.show("signs.de.md")
    editor.press("Control+End")
    for number, keys in enumerate([*'[*`"(_', "**Warte** kurz", "_Warte"]):
        go_on(2 * number)
        editor.keys.type(keys)  # with no pause, so the later keys come before the extension's edit
        until(partial(saved, 2 * number), keys.__eq__)
        assert editor.cursor() == f"Ln {2 * number + 1}, Col {len(keys) + 1}"
    go_on(16)
    dead_key = editor.page.context.new_cdp_session(editor.page)
    dead_key.send("Input.imeSetComposition", {"text": "`", "selectionStart": 1, "selectionEnd": 1})
    editor.keys.insert_text("`")
    until(partial(saved, 16), "`".__eq__)
    editor.press("Control+End", "ArrowUp", "ArrowUp", "Shift+End", "*")  # the user's own selection is still wrapped
    until(partial(saved, 18), "*Wait 19 minutes.*".__eq__)


def test_the_loop_offers_the_code_that_comes_next(editor: VSCode) -> None:
    editor.show("fresh.de.md")
    editor.press("Control+End", "Control+Enter")
    until(editor.ghost, lambda text: "make" in text)
    editor.press("Tab", "Control+s")
    until(
        (editor.project / "fresh.de.md").read_text, lambda text: text.endswith(":\n\n  ```sh\n  make\n    all\n  ```")
    )


def test_confirm_removes_a_flag_and_leaves_the_typist_in_the_next_message(editor: VSCode) -> None:
    editor.show("kitchen.po")
    editor.press("Control+Home", *["ArrowDown"] * 5, "End", "ArrowLeft", "Control+Enter")
    until(editor.ghost, SCHNEIDEN.__eq__)
    editor.press("Control+ArrowRight")
    until(editor.ghost, SCHNEIDEN.removeprefix("Die").__eq__)
    editor.press("Tab")
    until(editor.ghost, lambda text: not text)
    assert editor.lines()[-3:] == [f'msgid "{CUT}"', f'msgstr "{SCHNEIDEN}"', ""] and "#, fuzzy" not in editor.lines()


def test_a_late_answer_is_dropped(editor: VSCode) -> None:
    editor.show("late.de.md")
    editor.press("Control+Home", "End")
    with editor.server_held_up():
        editor.press("Control+Enter", "ArrowLeft", "ArrowLeft")
        until(editor.cursor, "Ln 1, Col 20".__eq__)
    until(editor.status, lambda status: "1 confirmed" in status)
    assert editor.cursor() == "Ln 1, Col 20"


def test_a_copy_is_replaced_however_its_ghost_text_is_accepted(editor: VSCode) -> None:
    editor.show("late.de.md")
    editor.press("Control+End")
    editor.run("cat-lsp: Go to Previous")
    until(editor.ghost, f" {SCHNEIDEN}".__eq__)
    editor.page.locator(".ghost-text-decoration").last.hover()
    editor.page.click('.inlineSuggestionsHints .action-label:has-text("Accept") >> nth=0')
    until(editor.lines, lambda lines: lines[3] == f"cold water. {SCHNEIDEN}")


def test_only_a_paired_file_has_the_menu_entries_and_the_key(editor: VSCode) -> None:
    editor.show("page.de.txt")
    until(editor.context_menu, lambda menu: re.search("(?s)Go to Definition.*Go to References.*Source Action", menu))
    editor.show("alone.txt", paired=False)
    assert not re.search("Go to|Peek|Source Action", editor.context_menu())  # "Refactor..." is VS Code's own
    editor.press("Control+Home", "Control+Enter")
    until(editor.cursor, "Ln 2, Col 1".__eq__)


def test_catalogs_are_paired_and_other_json_is_not(editor: VSCode) -> None:
    for name in CATALOGS:
        editor.show(name)
        assert "en → de" in editor.status()
    editor.show("package.json", paired=False)


def test_file_is_left_as_it_was_until_it_has_a_partner(editor: VSCode) -> None:
    editor.show("notes.md", paired=False)
    editor.press("Control+End")
    editor.keys.type("hous", delay=100)
    until(editor.lines, lambda lines: lines[-1] == "hous")
    assert not editor.popup()
    editor.press("Control+Space")
    until(editor.popup, lambda words: words[:1] == ["house"])
    editor.press("Enter")
    until(editor.lines, lambda lines: lines[-1] == "house")
    (editor.project / "notes.de.md").write_text("Das Haus ist sehr alt.\n")
    until(editor.status, lambda status: "en → de" in status)


def test_untrusted_folder_chooses_neither_program_nor_model(
    browser: Any, extensions: Path, model: None, project: Path
) -> None:
    (project / ".vscode").mkdir()
    (project / ".vscode/settings.json").write_text(json.dumps({"cat-lsp.serverPath": str(project / "absent")}))
    (project / "cat-lsp.toml").write_text('[models]\nen-de = "./their-model"\n')
    settings: dict[str, object] = {"security.workspace.trust.startupPrompt": "never"}
    with window(browser, extensions, project, settings, trusted=False) as editor:
        editor.show("pump.de.md")
        editor.wait_for_model()
        assert "their-model" not in editor.status() + editor.notifications()
        editor.run("Manage Workspace Trust")
        editor.page.click('.workspace-trust-editor .monaco-button:text-is("Trust")')
        until(editor.notifications, lambda text: re.search("cat-lsp: Try again, or name a model.*their-model", text))
        editor.page.click('.notification-list-item .monaco-button:text-is("Try again")')
        until(editor.notifications, lambda text: "their-model" in text)


def test_missing_server_is_named_and_installed(browser: Any, extensions: Path, project: Path) -> None:
    """From a wheel that only starts this server, since the real one would download PyTorch."""
    wheel, about = project.parent / "cat_lsp-0-py3-none-any.whl", "cat_lsp-0.dist-info"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("relay.py", f"import os, sys\ndef main(): os.execv({str(SERVER)!r}, sys.argv)")
        archive.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: cat-lsp\nVersion: 0\n")
        archive.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{about}/entry_points.txt", "[console_scripts]\ncat-lsp = relay:main\n")
        archive.writestr(f"{about}/RECORD", "")
    (machine := project.parent / "data/Machine").mkdir(parents=True)  # where a remote window has such settings
    (machine / "settings.json").write_text(json.dumps({"cat-lsp.serverPath": str(project / "absent")}))
    with window(browser, extensions, project, {}) as editor:
        until(editor.notifications, lambda text: "absent is not" in text and "cat-lsp.serverPath" in text)
        editor.page.click('.notification-list-item .monaco-button:text-is("Show How")')
        until(lambda: editor.texts(".tab"), lambda tabs: any("Preview server.md" in tab for tab in tabs))
        editor.run("cat-lsp: Restart Server")
        editor.page.click('.notification-list-item .monaco-button:text-is("Install…")')
        editor.answer("Install the cat-lsp server", str(wheel))
        until(lambda: list(project.parent.glob("data/User/globalStorage/*/server/bin/cat-lsp")))
        editor.show("pump.de.md")
        editor.run("cat-lsp: Restart Server")
        editor.show("page.de.txt")
