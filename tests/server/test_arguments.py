"""The argument of each command reaches its handler as it was offered."""

import json

import pytest
from pygls.protocol import default_converter

from cat_lsp.bitext.links import Basis, Side
from cat_lsp.features.fixes.quick_fixes import Action
from cat_lsp.server.actions import arguments

LINK = arguments.LinkReference("file:///a.de.md", 7, "abc")
EXAMPLES = [
    arguments.FixArguments(LINK, Action.RESYNC, Side.SOURCE, "Text", Basis.MACHINE),
    arguments.FixArguments(LINK, Action.CONFIRM),
    arguments.FillGapArguments(LINK),
    arguments.RelinkArguments(LINK.target, "abc", (0, 4), (2, 9)),
    arguments.RemedyArguments(LINK.target, "abc", (0, 4), ""),
    arguments.DismissArguments(LINK, "number"),
    arguments.CopyArguments(LINK),
    arguments.AddTermArguments(LINK, Side.TARGET, (1, 2)),
    arguments.RewriteArguments(LINK, Side.TARGET),
    arguments.RewriteArguments(LINK, Side.SOURCE, (3, 8)),
    arguments.RewordArguments(LINK, Side.TARGET, "Text"),
    arguments.PostEditArguments(LINK),
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.COMMAND)
def test_an_argument_survives_the_protocol(example):
    converter = default_converter()
    (sent,) = json.loads(json.dumps(converter.unstructure(example.action("Title"))))["command"]["arguments"]
    assert repr(converter.structure(sent, type(example))) == repr(example)


def test_the_server_has_a_command_for_each_type(start):
    editor = start()
    for example in EXAMPLES:
        editor.run(default_converter().unstructure(example.action("Title")))
    told = [params["message"] for name, params in editor.received if name == "window/showMessage"]
    assert len(told) == len(EXAMPLES) and all("nothing was edited" in message for message in told)
    assert {type(example) for example in EXAMPLES} == set(arguments.Arguments.__subclasses__())
