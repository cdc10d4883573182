"""What an untrusted folder, the model hub and a spreadsheet get to see."""

import csv
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from cat_lsp.cli.lsp_client import Client
from cat_lsp.memory.terms import glossary_files
from cat_lsp.memory.terms.glossary import Term
from cat_lsp.memory.translations import exchange
from cat_lsp.text.positions import replaced
from cat_models.tasks import Direction
from support.repository import DE, EN, SOURCE, TARGET, Repo
from support.sample_pair import messages, opened

SECRET = "PRIVATE4711"
OFF = 'models = "off"\n'
NEW = "Shut the valve."


@pytest.fixture
def folder(root, write):
    """An untrusted folder, with another client's files beside it."""
    write("other/terms.csv", f"en,de\nvalve,{SECRET}\n")
    write("other/a.md", f"{SECRET}.\n")
    write("other/de.po", f'msgid "{NEW}"\nmsgstr "{SECRET}"\n')
    write("other/settings.toml", f"{SECRET} = 1\n")
    exchange.write_tmx(root / "other/old.tmx", [("en", NEW, "de", SECRET)])
    repo = Repo(root / "folder").write(SOURCE, EN).write(TARGET, DE)
    return repo.write("de.po", f'msgid "{NEW}"\nmsgstr ""\n')


def shown(folder, *, trusted):
    """All that the server says while a user reads the project."""
    with Client(folder.root, env=os.environ | {"HF_HUB_OFFLINE": "1"}, options={"trusted": trusted}) as editor:
        paths = [folder.root / name for name in (SOURCE, "de.po")]
        opened(editor, *paths)
        for _ in range(2):  # the first request wakes the pair
            answers = [editor.at("hover", path, editor.texts[path].index("valve")) for path in paths]
            editor.settle()
        return json.dumps([answers, editor.received]), messages(editor)


@pytest.mark.parametrize(
    ("settings", "links"),
    [
        ('glossaries = ["../other/terms.csv"]', {}),
        ('memory = ["../other/old.tmx"]', {}),
        ('glossaries = ["terms.csv"]', {"terms.csv": "other/terms.csv"}),
        ("", {".cat/old.tmx": "other/old.tmx"}),
        ("", {".cat": "other"}),
        (None, {"cat-lsp.toml": "other/settings.toml"}),
    ],
)
def test_an_untrusted_folder_reads_nothing_outside(folder, root, settings, links):
    if settings is not None:
        folder.write("cat-lsp.toml", OFF + settings)
    for name, to in links.items():
        (folder.root / name).parent.mkdir(exist_ok=True)
        (folder.root / name).symlink_to(root / to)
    said, told = shown(folder, trusted=False)
    assert SECRET not in said and any("not trusted" in message for message in told)
    assert SECRET in shown(folder, trusted=True)[0]


def test_an_untrusted_folder_has_no_partner_outside(folder, root):
    (folder.root / TARGET).unlink()
    (folder.root / TARGET).symlink_to(root / "other/a.md")
    assert SECRET not in shown(folder, trusted=False)[0]


def test_an_untrusted_folder_does_not_index_the_project_around_it(folder, root):
    Repo(root).write("cat-lsp.toml", OFF).git("init", "-b", "main")
    folder.write("cat-lsp.toml", OFF)
    assert SECRET not in shown(folder, trusted=False)[0]
    (folder.root / "cat-lsp.toml").unlink()
    assert SECRET not in shown(folder, trusted=False)[0] and SECRET in shown(folder, trusted=True)[0]


ASK = """
from cat_models.catalogue.prepare import prepare
from cat_models.tasks import Direction
for chosen, answer in (("own/public", False), ("own/x.npz", False), ("own/private", False), ("own/private", True)):
    try:
        prepare(Direction("en", "de"), chosen, lambda name, size: print(name, size) or answer)
    except Exception:
        pass
"""


def test_the_hub_gets_only_the_name_before_consent(root):
    seen = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            seen.append((self.path, self.headers["authorization"], self.headers["user-agent"]))
            self.body = json.dumps({"siblings": [{"rfilename": "model.safetensors"}]}).encode()
            is_weights = self.path.endswith(".safetensors")
            self.send_response(302 if is_weights else 200 if "public" in self.path else 401)
            self.send_header("Content-Length", str(len(self.body)))
            if is_weights:
                self.send_header("X-Linked-Size", "1234")
                self.send_header("Location", "/elsewhere")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        env = {"HF_ENDPOINT": address, "HF_TOKEN": "hf_dummy", "HF_HUB_OFFLINE": "0"}
        env |= dict.fromkeys(("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"), str(root))
        done = subprocess.run([sys.executable, "-c", ASK], env=os.environ | env, capture_output=True, text=True)
        hub.shutdown()
    assert done.stdout.splitlines() == ["own/public 1234", "own/private 0", "own/private 0"], done.stderr
    paths = ["/api/models/own/public", "/own/public/resolve/main/model.safetensors", *["/api/models/own/private"] * 2]
    assert seen[:4] == [(path, None, "cat-lsp") for path in paths]
    assert seen[-1][1] == "Bearer hf_dummy"


@pytest.mark.parametrize("cell", ["=1+1", "+ Zeile", "-x", "@SUM(A1)", "＝1", "'=1", "'tis", "# of rows", "a;=1"])
@pytest.mark.parametrize(("name", "delimiter"), [("terms.csv", ","), ("terms.tsv", "\t")])
def test_a_cell_stays_text_and_is_read_as_it_was_meant(cell, name, delimiter):
    path, term, direction = Path(name), Term(cell, cell + "x", note=cell), Direction("en", "de")
    text = replaced("", glossary_files.adding(path, "", term, direction))
    assert not any(
        x.startswith(tuple("=+-@＝")) for row in csv.reader(text.splitlines(), delimiter=delimiter) for x in row
    )
    assert list(glossary_files.parse(path, text, direction)) == [term]
    assert glossary_files.adding(path, text, term, direction) == []
