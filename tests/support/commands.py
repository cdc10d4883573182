"""Runs the server's commands as an editor's client does."""


def run(editor, command, *arguments):
    answer = editor.request("workspace/executeCommand", command=command, arguments=arguments)
    editor.settle()
    return answer


def place(path, line, character):
    return {"textDocument": {"uri": path.as_uri()}, "position": {"line": line, "character": character}}
