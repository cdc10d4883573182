"""Every request gets an answer, and none leaves anything behind."""

import json
import subprocess

import pytest

from cat_lsp.cli.lsp_client import SERVER
from support.commands import run
from support.machine_faults import command, with_command
from support.sample_pair import edit, opened


@pytest.fixture
def ask(root):
    """Sends bodies as they are, and gives the id and the error code of the next answer."""
    with subprocess.Popen(SERVER, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def ask(*bodies):
            for body in bodies:
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
            server.stdin.flush()
            while True:
                headers = list(iter(lambda: server.stdout.readline().strip(), b""))
                message = json.loads(server.stdout.read(int(headers[0].split()[1])))
                if "method" not in message:
                    return message["id"], message.get("error", {}).get("code")

        ask(request(0, "initialize", capabilities={}))
        yield ask


def request(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def notification(method, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params}


def test_malformed_requests_are_answered(ask):
    status = request(7, "workspace/executeCommand", command="cat.status")
    assert ask(b'{"id": 1, "meth') == ask(b'"\xff"') == (None, -32700)
    assert ask([1]) == (None, -32600)
    assert ask({"id": 2, "method": "shutdown"}) == (2, -32600)
    assert ask(status | {"jsonrpc": "1.0"}) == (7, -32600)
    assert ask(request(3, "textDocument/hover", position="here")) == (3, -32602)
    assert ask(request(4, "workspace/executeCommand", command="cat.next", arguments=[5])) == (4, -32602)
    assert ask(request(5, "no/such")) == (5, -32601)
    assert ask(status) == (7, None)
    assert ask({"jsonrpc": "2.0", "id": 6, "method": "shutdown"}) == (6, None)
    assert ask(status) == (7, -32600)


def test_a_cancelled_command_is_answered(ask, write):
    """It waits for an edit that this client never answers."""
    write("cat-lsp.toml", 'models = "off"')
    source, target = write("a.en.md", "Wait 5 minutes."), write("a.de.md", "Warten Sie 5 Minuten.")
    document = {"uri": source.as_uri(), "languageId": "markdown", "version": 1, "text": "Wait 6 minutes."}
    assert ask(
        notification("textDocument/didOpen", textDocument=document),
        request(1, "workspace/executeCommand", command="cat.resync", arguments=[target.as_uri()]),
        notification("$/cancelRequest", id=1),
    ) == (1, -32800)


def test_nothing_is_kept_of_a_change_a_save_or_a_command(start, files, write):
    write("cat-lsp.toml", 'models = "off"')
    prelude = with_command("kept", "len(ls.protocol._request_futures) + len(ls.work_done_progress.tokens)")
    source, target = files
    editor = opened(start(command=command(prelude, "serve")), *files)
    before = run(editor, "kept")
    for number in range(5, 9):
        edit(editor, source, str(number), str(number + 1))
        editor.save(source)
        run(editor, "cat.resync", target.as_uri())
    assert "9 Minuten" in editor.texts[target] and run(editor, "kept") == before == 1
