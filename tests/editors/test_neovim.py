"""The plugin in headless Neovim, with only its folder on the runtimepath."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from .workspace import CATALOGS, CLIENTS, CUT, MIXED, SCHNEIDEN, SERVER, WASCHEN, program, until

pynvim = pytest.importorskip("pynvim")

STATUS = """
local client = vim.lsp.get_clients({ name = 'cat_lsp', bufnr = 0 })[1]
local params = { command = 'cat.status', arguments = { vim.uri_from_bufnr(0) } }
return client and (client:request_sync('workspace/executeCommand', params, 5000, 0) or {}).result or vim.empty_dict()
"""
# The built-in menu blocks the test's connection until it is answered.
RECORDED_MENU = "vim.ui.select = function(items, options, choose) _G.menu = { items, options, choose } end"
KEYS = """
vim.keymap.set({ 'n', 'i', 's' }, '<C-CR>', '<Plug>(cat-confirm)')
vim.keymap.set({ 'n', 'i', 's' }, '<C-Down>', '<Plug>(cat-next)')
vim.keymap.set({ 'i', 's' }, '<C-Right>', '<Plug>(cat-accept-word)')
"""


class Neovim:
    def __init__(self, executable: str, project: Path, init: str) -> None:
        flags = ["--clean", "-n", "--embed", "--headless", "--cmd", f"lua {RECORDED_MENU} {init}"]
        path = f"lua vim.opt.runtimepath:prepend([[{CLIENTS / 'neovim'}]])"
        with pytest.MonkeyPatch.context() as patch:
            if not (CLIENTS.parent / ".venv").exists():
                patch.setenv("PATH", str(SERVER.parent), prepend=os.pathsep)
            patch.chdir(project)
            self.nvim, self.project = pynvim.attach("child", argv=[executable, *flags, "--cmd", path]), project
        self.lua = self.nvim.exec_lua
        self.lua(KEYS)

    def open(self, name: str, *, paired: bool = True) -> None:
        self.nvim.command(f"edit {self.nvim.call('fnameescape', str(self.project / name))}")
        until(self.paired, lambda seen: seen is paired)

    def paired(self) -> bool | None:
        return self.lua("return vim.b.cat_lsp_paired")

    def wait_for_model(self) -> None:
        """Call it after an edit or a request, as nothing loads before."""
        until(lambda: self.lua(STATUS), lambda status: status.get("model") and status["idle"])

    def type(self, letters: str) -> None:
        for letter in letters:
            expected = self.nvim.call("col", "$") + 1
            self.nvim.input(letter)
            until(lambda: self.nvim.call("col", "$"), expected.__eq__)
            until(lambda: self.lua(STATUS), lambda status: status["idle"])

    def popup(self) -> list[str]:
        about = self.nvim.call("complete_info", ["pum_visible", "items"])
        return [item["word"] for item in about["items"]] if about["pum_visible"] else []

    def menu(self) -> list[str]:
        return self.lua("return menu and vim.tbl_map(menu[2].format_item, menu[1]) or {}")

    def choose(self, index: int) -> None:
        self.lua("local n = ... + 1; menu[3](menu[1][n], n)", index)

    def lines(self, name: str) -> list[str]:
        return self.nvim.call("getbufline", str(self.project / name), 1, "$")

    def floating_text(self) -> str:
        floats = [window for window in self.nvim.call("getwininfo") if self.nvim.call("win_gettype", window["winid"])]
        return "\n".join(line for window in floats for line in self.nvim.call("getbufline", window["bufnr"], 1, "$"))

    def local_settings(self) -> dict[str, Any]:
        options = {name: self.nvim.eval(f"&l:{name}") for name in ("completeopt", "omnifunc", "tagfunc")}
        keys = {"K": "n", "gd": "n", "<Tab>": "i"}
        return options | {key: self.nvim.call("maparg", key, mode) for key, mode in keys.items()}

    def marks(self, namespace: str, name: str) -> list[list[Any]]:
        buffer, number = self.nvim.call("bufnr", str(self.project / name)), self.nvim.api.create_namespace(namespace)
        return self.nvim.api.buf_get_extmarks(buffer, number, 0, -1, {"details": True}) if buffer > 0 else []

    def ghost(self) -> str:
        return "".join(
            mark[3]["virt_text"][0][0] for mark in self.marks("cat-lsp.ghost", self.nvim.current.buffer.name)
        )

    def selected(self) -> str:
        """In Select mode."""
        return self.nvim.eval("mode() ==# 's' ? join(getregion(getpos('v'), getpos('.'))) : ''")

    def status_line(self) -> str:
        return self.lua("return require('cat-lsp').status()")

    def act(self, title: str) -> None:
        self.nvim.input("gra")
        titles = until(self.menu)
        self.choose(next(index for index, seen in enumerate(titles) if seen.startswith(title)))

    def quit(self) -> None:
        self.nvim.input("<Esc>")
        said = self.messages()
        with suppress(EOFError):
            self.nvim.quit()
        self.nvim.close()
        assert not re.search(r"E\d+:|[Ee]rror|stack traceback", said)

    def messages(self) -> str:
        return self.nvim.call("execute", "messages")


@pytest.fixture(scope="session")
def executable() -> str:
    return program("nvim")


@pytest.fixture
def start(executable: str, project: Path) -> Iterator[Callable[..., Neovim]]:
    started: list[Neovim] = []

    def start(init: str = "") -> Neovim:
        started.append(Neovim(executable, project, init))
        return started[-1]

    yield start
    for editor in started:
        editor.quit()


@pytest.fixture(scope="module")
def shared(executable: str, shared_project: Path) -> Iterator[Neovim]:
    editor = Neovim(executable, shared_project, "")
    yield editor
    editor.quit()


@pytest.fixture
def editor(shared: Neovim) -> Neovim:
    shared.nvim.input("<Esc>")
    until(lambda: shared.nvim.call("mode"), "n".__eq__)
    shared.nvim.command("lua menu = nil")
    shared.nvim.command("silent tabonly! | silent only! | enew")
    return shared


def test_popup_completes_a_word(editor: Neovim) -> None:
    editor.open("pump.de.md")
    editor.nvim.input("GA ")
    editor.wait_for_model()
    editor.type("Ha")
    until(editor.popup, lambda words: words and words[0].startswith("Haus"))
    assert editor.nvim.current.line == "Das Ha"
    assert not editor.floating_text()
    editor.nvim.input("<C-n>" * (editor.popup().index("Haus") + 1) + "<Tab>")
    until(lambda: editor.nvim.current.line, "Das Haus".__eq__)
    editor.nvim.input(" <C-x><C-o>")
    until(editor.popup, lambda words: words and words[0].startswith("ist"))


def test_ghost_text_is_accepted_with_tab(editor: Neovim) -> None:
    editor.open("ghost.de.md")
    editor.wait_for_model()
    editor.nvim.input("A ")
    until(editor.ghost, lambda text: text.startswith("Haus"))
    editor.type("H")
    rest = until(editor.ghost, lambda text: text.startswith("aus"))
    until(editor.popup)
    editor.nvim.input("<Tab>!")  # at once, as keys arrive from a fast typist on a busy machine
    until(lambda: editor.nvim.current.line, lambda line: re.fullmatch(r"Das Haus( [a-z]+)*\.?!", line))
    assert editor.nvim.current.line.startswith(f"Das H{rest[:3]}") and not editor.popup()
    editor.nvim.input("<Esc>I<Tab>")
    until(lambda: editor.nvim.current.line, lambda line: re.match(r"\s+Das", line))


def test_pinyin_directly_after_chinese_once_the_model_has_shown_progress(editor: Neovim) -> None:
    editor.open("expert.zh.md")
    until(editor.floating_text, lambda text: "cat-lsp: " in text)
    editor.wait_for_model()
    editor.nvim.input("A")
    editor.type("xuy")
    words = until(editor.popup, lambda words: "需要" in words)
    editor.nvim.input("<C-n>" * (words.index("需要") + 1) + "<C-y>")
    until(lambda: editor.nvim.current.line, "我们需要".__eq__)


def test_quick_fix_edits_the_other_file(editor: Neovim) -> None:
    editor.open("fix.en.md")
    editor.nvim.command("1s/three/four/")
    editor.wait_for_model()
    until(editor.status_line, lambda text: text.startswith("en→de 0 confirmed · 1 stale · t5-"))
    editor.act("Resync in fix.de.md")
    until(lambda: editor.lines("fix.de.md"), ["Prüfen Sie den Filter alle vier Wochen."].__eq__)
    until(editor.messages, lambda text: "edited fix.de.md" in text)


def test_bilingual_action_writes_both_files(editor: Neovim) -> None:
    editor.open("mixed.fr.md")
    editor.nvim.current.line = MIXED
    editor.wait_for_model()
    editor.act("Write it in French here")
    until(lambda: "".join(editor.lines("mixed.en.md")), lambda text: "find a solution" in text and "Nous" not in text)
    assert editor.nvim.current.line.startswith("Nous devons") and "find" not in editor.nvim.current.line


def test_side_by_side_next_segment_and_review(editor: Neovim) -> None:
    editor.open("long.en.md")
    editor.nvim.command("%s/150/750/ | 1 | nmap ]s <Plug>(cat-next)")
    editor.nvim.command("Cat counterpart")
    until(lambda: editor.marks("cat-lsp.counterpart", "long.de.md"))
    editor.nvim.input("]s")
    until(lambda: editor.marks("cat-lsp.counterpart", "long.de.md"), lambda marks: [m[1] for m in marks] == [100])
    assert editor.nvim.current.line == "Wait 750 minutes." and editor.nvim.eval("line('w0', win_getid(2))") > 70
    for key, wanted in (("q", "Warten Sie 150 Minuten."), ("<CR>", "Warten Sie 750 Minuten.")):
        editor.nvim.command("Cat resync")
        until(lambda: editor.nvim.eval("&diff"))
        assert editor.nvim.current.buffer[100] == "Warten Sie 750 Minuten."
        editor.nvim.input(key)
        until(lambda: editor.nvim.eval("tabpagenr('$')"), lambda count: count == 1)
        until(lambda: editor.lines("long.de.md")[100], wanted.__eq__)
        assert not editor.nvim.eval("&diff")


def test_an_unnamed_buffer_becomes_a_pair_that_syncs_live(editor: Neovim) -> None:
    editor.lua("vim.ui.input = function(_, answer) answer('letter.md') end")
    editor.nvim.command("Cat pair de")
    until(editor.paired)
    editor.nvim.command("Cat live")
    until(editor.status_line, lambda text: "live" in text)
    editor.nvim.input("iThe water is cold.")
    until(lambda: editor.lines("letter.de.md"), lambda lines: "Das Wasser ist kalt." in lines)
    assert editor.nvim.call("mode") == "i" and not (editor.project / "letter.de.md").read_text()


def test_a_translation_is_started(editor: Neovim) -> None:
    editor.open("guide.md", paired=False)
    editor.nvim.command("Cat translate de")
    until(lambda: editor.nvim.current.buffer.name, lambda name: name.endswith("guide.de.md"))
    until(editor.status_line, lambda text: text.startswith("en→de 0 confirmed · 1 untranslated"))


def test_a_translation_is_started_over_a_copy(editor: Neovim) -> None:
    editor.open("manual.md", paired=False)
    editor.nvim.command("Cat copy de")
    until(lambda: editor.lines("manual.de.md"), editor.lines("manual.md").__eq__)
    until(editor.selected, "The house is very old.".__eq__)
    editor.nvim.input("<Esc>")
    editor.act("Translate afresh")
    until(lambda: editor.lines("manual.de.md")[4], "Das Haus ist sehr alt.".__eq__)
    until(editor.status_line, lambda text: text.startswith("en→de 1 confirmed · 1 to review"))
    editor.nvim.command("Cat confirm")
    until(editor.status_line, lambda text: text.startswith("en→de 2 confirmed · t5-"))
    until(editor.messages, lambda text: "nothing is left" in text)


def test_the_loop_over_a_copy(editor: Neovim) -> None:
    editor.open("salad.md")
    editor.nvim.command("Cat copy German")  # into the empty file of an earlier attempt
    until(editor.selected, "Fruit salad for all".__eq__)
    editor.nvim.input("Obstsalat für alle<C-CR>")
    until(editor.selected, "Wash the apples in cold water.".__eq__)
    until(lambda: editor.marks("cat-lsp.counterpart", "salad.md"), lambda marks: [m[1:3] for m in marks] == [[2, 0]])
    until(editor.ghost, f" {WASCHEN}".__eq__)
    editor.nvim.input("<Tab><C-CR>")
    until(editor.selected, CUT.__eq__)
    until(editor.ghost, f" {SCHNEIDEN}".__eq__)
    editor.nvim.input("<C-Right><C-Right>")
    until(editor.ghost, " klein schneiden.".__eq__)
    editor.nvim.input(" würfeln.<C-CR>")
    until(editor.floating_text, lambda text: "nothing is left" in text)
    assert editor.lines("salad.de.md") == ["# Obstsalat für alle", "", f"{WASCHEN} Die Birnen würfeln."]
    until(editor.status_line, lambda text: text.startswith("en→de 3 confirmed · t5-"))


def test_confirm_removes_a_flag_and_leaves_the_typist_in_the_next_message(editor: Neovim) -> None:
    editor.open("kitchen.po")
    editor.nvim.input("6G$i<C-CR>")
    until(editor.ghost, SCHNEIDEN.__eq__)
    editor.nvim.input("<C-Right><Tab>")
    until(lambda: editor.nvim.current.line, f'msgstr "{SCHNEIDEN}"'.__eq__)
    assert "#, fuzzy" not in editor.lines("kitchen.po")


def test_a_late_answer_is_dropped(editor: Neovim) -> None:
    editor.open("late.de.md")
    for keys, mode in (("<C-Down>l", "n"), ("A<C-CR>!", "i")):  # the last key is there before the answer
        editor.nvim.input(keys)
        until(lambda: editor.lua(STATUS), lambda status: status["idle"])
        assert editor.nvim.eval("[line('.'), mode()]") == [1, mode]
    editor.nvim.input("<C-Down>")
    until(editor.selected, "Wash the apples in cold water.".__eq__)
    editor.nvim.input("<C-Down>")
    until(editor.selected, CUT.__eq__)


def test_popup_in_a_po_file(editor: Neovim) -> None:
    editor.open("de.po")
    editor.wait_for_model()
    editor.nvim.input("G$iDas ")
    until(lambda: editor.nvim.current.line, 'msgstr "Das "'.__eq__)
    editor.type("Ha")
    until(editor.popup, lambda words: words and words[0].startswith("Haus"))


def test_hover_and_counterpart(editor: Neovim) -> None:
    editor.open("pump.de.md")
    editor.nvim.input("ggK")
    until(editor.floating_text, lambda text: "Check the filter every three weeks" in text)
    editor.nvim.input("Ggd")
    until(lambda: editor.nvim.current.line, "The house is very old.".__eq__)
    until(editor.paired, lambda paired: paired is True)  # the server attaches to the new buffer a moment later
    editor.nvim.input("gg<C-]>")
    until(lambda: editor.nvim.current.line, lambda line: line.startswith("Prüfen"))


def test_stale_sentence_shows_its_message(start: Callable[..., Neovim], project: Path) -> None:
    (project / "cat-lsp.toml").write_text('models = "off"')
    editor = start()
    editor.open("pump.en.md")
    editor.nvim.command("1s/three/four/")
    editor.open("pump.de.md")
    marks = "return vim.inspect(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true, type = 'virt_text' }))"
    until(lambda: editor.lua(marks), lambda text: "“three” → “four” in pump.en.md" in text)
    assert not editor.lua("return vim.diagnostic.config().virtual_text")


def test_one_server_for_every_format(start: Callable[..., Neovim]) -> None:
    editor = start()
    for name in ("pump.de.md", "page.de.mdx", "page.de.txt", *CATALOGS):
        editor.open(name)
    editor.open("package.json", paired=False)
    assert not editor.status_line()
    assert editor.lua("return #vim.lsp.get_clients()") == 1


def test_file_is_left_as_it_was_until_it_has_a_partner(start: Callable[..., Neovim], project: Path) -> None:
    without = start("vim.g.loaded_cat_lsp = true")
    without.nvim.command(f"edit {project / 'notes.md'}")
    editor = start()
    editor.open("notes.md", paired=False)
    assert editor.local_settings() == without.local_settings()

    (project / "notes.de.md").write_text("Das Haus ist sehr alt.\n")
    editor.nvim.command("write")
    until(editor.paired)
    assert all(editor.local_settings().values())
    assert editor.nvim.eval("&g:completeopt") == without.nvim.eval("&g:completeopt")

    (project / "notes.de.md").unlink()
    editor.nvim.command("write")
    until(editor.paired, lambda paired: paired is False)
    assert editor.local_settings() == without.local_settings()


def test_set_up_survives_a_reload_and_a_restart(start: Callable[..., Neovim]) -> None:
    editor = start()
    editor.open("expert.zh.md")
    editor.open("expert.zh.md")
    assert all(editor.local_settings().values())
    editor.nvim.command("Cat restart")
    until(lambda: editor.lua("return (vim.lsp.get_clients()[1] or {}).id"), lambda number: number == 2)
    until(editor.paired)
    assert all(editor.local_settings().values())


def test_question_waits_until_typing_ends(start: Callable[..., Neovim]) -> None:
    editor = start()
    editor.open("pump.de.md")
    editor.nvim.input("A")
    until(lambda: editor.nvim.call("mode"), "i".__eq__)
    editor.lua("""
        local client, method = vim.lsp.get_clients()[1], 'window/showMessageRequest'
        local params = { type = 3, message = 'Download?', actions = { { title = 'Download' } } }
        coroutine.wrap(function() answer = client.handlers[method](nil, params, { client_id = client.id }) end)()
    """)
    assert "press Esc" in editor.floating_text()
    assert not editor.menu()
    editor.nvim.input("<Esc>")
    until(editor.menu, ["Download"].__eq__)
    editor.choose(0)
    until(lambda: editor.lua("return answer"), lambda answer: answer == {"title": "Download"})


def test_no_model_is_told_with_the_remedy_first_and_can_be_tried_again(
    start: Callable[..., Neovim], project: Path
) -> None:
    (project / "cat-lsp.toml").write_text('[models]\nen-de = "./absent"')
    editor = start()
    editor.open("pump.de.md")
    until(editor.menu, ["Try again"].__eq__)
    assert editor.lua("return menu[2].prompt").startswith("cat-lsp: Try again, or name a model")
    editor.lua("local shown = menu; menu = nil; shown[3](shown[1][1])")
    until(editor.menu, ["Try again"].__eq__)


def test_the_mouse_menu_has_no_dead_entry(editor: Neovim) -> None:
    for name, paired in (("alone.txt", False), ("page.de.txt", True)):
        editor.open(name, paired=paired)
        editor.nvim.command("doautocmd MenuPopup n")
        assert editor.nvim.call("menu_info", "PopUp.Go to definition", "n")["enabled"] == paired


def test_health_lists_the_pair(start: Callable[..., Neovim]) -> None:
    editor = start()
    editor.open("pump.de.md")
    editor.nvim.command("checkhealth cat-lsp")
    report = until(lambda: "\n".join(editor.nvim.current.buffer), lambda text: "pump.de.md" in text)
    assert "ERROR" not in report


def test_missing_server_is_named_with_the_remedy(start: Callable[..., Neovim], project: Path) -> None:
    editor = start(f"vim.g.cat_lsp = {{ server = [[{project / 'absent'}]] }}")
    editor.nvim.command(f"edit {project / 'pump.de.md'}")
    until(editor.messages, lambda text: "absent` was not found" in text and "vim.g.cat_lsp" in text)
