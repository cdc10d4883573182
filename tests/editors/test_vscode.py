"""The packaged extension in code-server, with a fresh profile for each test, driven through Chromium."""

import json
import os
import re
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pytest

from .workspace import CLIENTS, PATIENCE_S, SERVER, program, until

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
    def __init__(self, page: Any) -> None:
        self.page, self.keys = page, page.keyboard

    def texts(self, selector: str) -> list[str]:
        """From top to bottom, as the editor keeps its rows in any order."""
        script = """nodes => nodes
            .filter(node => node.checkVisibility())
            .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
            .map(node => node.textContent.replaceAll('\\u00a0', ' '))"""
        return self.page.eval_on_selector_all(selector, script)

    def lines(self) -> list[str]:
        return self.texts(".editor-instance .view-line")

    def popup(self) -> list[str]:
        return self.texts(".suggest-widget.visible .monaco-list-row .label-name")

    def status(self) -> str:
        """The item's text and tooltip."""
        script = "nodes => nodes.filter(node => node.checkVisibility()).map(node => node.ariaLabel).join()"
        return self.page.eval_on_selector_all('.statusbar-item[id$="cat-lsp.pair"]', script)

    def notifications(self) -> str:
        return "\n".join(self.texts(".notification-list-item-message"))

    def wait_for_model(self) -> None:
        """Call it after an edit or a request, as nothing loads before."""
        until(self.status, lambda status: re.search(r" on (cpu|cuda)", status))

    def press(self, *keys: str) -> None:
        for key in keys:
            self.keys.press(key)

    def run(self, command: str) -> None:
        self.press("F1")
        self.page.locator(".quick-input-box input").fill(f">{command}")
        until(lambda: self.texts(".quick-input-list .focused"), lambda rows: rows and command in rows[0])
        self.press("Enter")

    def show(self, name: str) -> None:
        self.page.click(f'.explorer-item[aria-label*="{name}"] >> nth=0')
        self.page.wait_for_selector(f'.tab.active[data-resource-name="{name}"]')
        self.page.click(".editor-instance .view-lines")


def code_server(home: Path, extensions: Path) -> tuple[list[str], dict[str, str]]:
    command = [program("code-server"), "--config", str(home / "config.yaml"), "--user-data-dir", str(home / "data")]
    path = os.pathsep.join([str(SERVER.parent), os.environ["PATH"]])
    # VSCODE_CLI: as if started from a terminal, so it keeps this PATH and does not ask a login shell for one.
    env = os.environ | {"PATH": path, "VSCODE_CLI": "1", "EXTENSIONS_GALLERY": "{}", "XDG_DATA_HOME": str(home)}
    return [*command, "--extensions-dir", str(extensions)], env


@contextmanager
def serving(home: Path, extensions: Path, flags: list[str]) -> Iterator[str]:
    """Yields its address, and ends it with all that it started."""
    command, env = code_server(home, extensions)
    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"]
    log = home / "code-server.log"
    with log.open("w") as out:
        process = subprocess.Popen(
            [*command, "--disable-proxy", *flags], env=env, stdout=out, stderr=out, start_new_session=True
        )
    try:
        listening = re.compile(r"HTTP server listening on http://([\d.:]+)")
        yield listening.findall(until(log.read_text, listening.search))[0]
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


@pytest.fixture
def start(browser: Any, extensions: Path, project: Path) -> Iterator[Callable[..., VSCode]]:
    """Leaves a screenshot of the last moment in the test's temporary folder."""
    home = project.parent

    def start(name: str, settings: dict[str, object] | None = None, *, trusted: bool = True) -> VSCode:
        (home / "data/User").mkdir(parents=True)
        (home / "data/User/settings.json").write_text(json.dumps(QUIET_PROFILE | (settings or {})))
        address = stack.enter_context(serving(home, extensions, ["--disable-workspace-trust"] * trusted))
        page = stack.enter_context(browser.new_context(viewport={"width": 1200, "height": 640})).new_page()
        stack.callback(page.screenshot, path=home / "screen.png")
        page.set_default_timeout(PATIENCE_S * 1000)
        payload = json.dumps([["openFile", f"vscode-remote://{address}{project / name}"]])
        page.goto(f"http://{address}/?{urlencode({'folder': project, 'payload': payload})}")
        page.click(".editor-instance .view-lines")
        return VSCode(page)

    with ExitStack() as stack:
        yield start


@pytest.mark.parametrize("name", ["pump.de.md", "page.de.mdx"])
def test_popup_where_tab_accepts_and_enter_breaks_the_line(
    start: Callable[..., VSCode], model: None, name: str
) -> None:
    editor = start(name)
    until(editor.status)
    editor.press("Control+End", "ArrowLeft", "Space")
    editor.wait_for_model()
    editor.press("Control+Space")
    until(editor.popup, lambda words: words[:1] == ["Haus"])
    editor.press("Escape")
    until(editor.popup, lambda words: not words)
    editor.keys.type("Ha", delay=100)
    until(editor.popup, lambda words: words[:1] == ["Haus"])
    editor.press("Tab")
    until(editor.lines, lambda lines: lines[-2] == "Das Haus")
    editor.keys.type(" i", delay=100)
    until(editor.popup, lambda words: words[:1] == ["ist"])
    editor.press("Enter")
    until(editor.lines, lambda lines: lines[-3:] == ["Das Haus i", "", ""])
    until(editor.popup, lambda words: not words)


def test_pinyin_directly_after_chinese(start: Callable[..., VSCode]) -> None:
    editor = start("expert.zh.md")
    until(editor.status)
    editor.press("Control+Home", "End", "x")
    editor.wait_for_model()
    editor.keys.type("uy", delay=100)
    until(editor.popup, lambda words: words[:1] == ["需要"])
    editor.press("Tab")
    until(editor.lines, lambda lines: lines[0] == "我们需要")


def test_quick_fix_edits_the_other_file(start: Callable[..., VSCode], model: None) -> None:
    editor = start("pump.en.md")
    until(editor.status)
    editor.press("Control+Home", *["Control+ArrowRight"] * 5, "Control+Shift+ArrowLeft")
    editor.keys.insert_text("four")
    editor.wait_for_model()
    until(editor.status, lambda status: "1 out of sync" in status)
    editor.press("Control+.")
    titles = until(lambda: editor.texts(".action-widget .monaco-list-row.action"))
    assert titles[0].startswith("Resync in pump.de.md")
    editor.press("Enter")
    editor.page.click('.tab.dirty[data-resource-name="pump.de.md"]')
    until(editor.lines, lambda lines: lines[:1] == ["Prüfen Sie den Filter alle vier Wochen."])
    until(editor.status, lambda status: "0 out of sync" in status)


def test_hover_counterpart_and_restart(start: Callable[..., VSCode], model: None) -> None:
    editor = start("pump.de.md")
    until(editor.status)
    editor.press("Control+Home", "Control+k", "Control+i")
    until(lambda: "".join(editor.texts(".monaco-hover")), lambda text: "Check the filter every three weeks" in text)
    editor.press("Escape", "F12")
    editor.page.wait_for_selector('.tab.active[data-resource-name="pump.en.md"]')
    editor.wait_for_model()
    editor.run("cat-lsp: Restart Server")
    until(editor.status, lambda status: "No model is loaded" in status)


def test_file_is_left_as_it_was_until_it_has_a_partner(start: Callable[..., VSCode], project: Path) -> None:
    editor = start("pump.de.md")
    until(editor.status)
    editor.show("notes.md")
    until(editor.status, lambda status: not status)
    editor.press("Control+End")
    editor.keys.type("hous", delay=100)
    until(editor.lines, lambda lines: lines[-1] == "hous")
    assert not editor.popup()
    editor.press("Control+Space")
    until(editor.popup, lambda words: words[:1] == ["house"])
    editor.press("Enter")
    until(editor.lines, lambda lines: lines[-1] == "house")
    (project / "notes.de.md").write_text("Das Haus ist sehr alt.\n")
    until(editor.status, lambda status: "en → de" in status)


def test_untrusted_folder_chooses_neither_program_nor_model(
    start: Callable[..., VSCode], model: None, project: Path
) -> None:
    (project / ".vscode").mkdir()
    (project / ".vscode/settings.json").write_text(json.dumps({"cat-lsp.serverPath": str(project / "absent")}))
    (project / "cat-lsp.toml").write_text('[models]\nen-de = "./their-model"\n')
    editor = start("pump.de.md", {"security.workspace.trust.startupPrompt": "never"}, trusted=False)
    editor.wait_for_model()
    assert "their-model" not in editor.status() + editor.notifications()
    editor.run("Manage Workspace Trust")
    editor.page.click('.workspace-trust-editor .monaco-button:text-is("Trust")')
    until(editor.notifications, lambda text: "their-model" in text)


def test_missing_server_is_named_with_the_remedy(start: Callable[..., VSCode], project: Path) -> None:
    editor = start("pump.de.md", {"cat-lsp.serverPath": str(project / "absent")})
    until(editor.notifications, lambda text: "absent is not" in text and "cat-lsp.serverPath" in text)
