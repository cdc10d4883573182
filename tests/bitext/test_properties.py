"""What holds for any edits and any text."""

import random
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from formats.test_message_files import CUTS, SAMPLES, WORDS
from support.commands import run
from support.desk import SOURCE, TARGET, Desk
from support.machine_faults import command, with_command
from support.message_desk import CatalogDesk

TYPED = [*"ab .\n\r\té水😀𠮷\u2028\x0b\x85\ufeff", "\r\n", "e\u0301", "👩‍🔧", "\n\n", "# "]
UNITS = {"utf-8": lambda c: len(c.encode()), "utf-16": lambda c: 1 + (ord(c) > 0xFFFF), "utf-32": lambda c: 1}
TEXTS = with_command("texts", "[open_pair.pair.documents[1].text for open_pair in ls.state.pairs.values()]")


@pytest.mark.parametrize("encoding", UNITS)
def test_our_buffer_equals_the_editors(start, files, write, encoding):
    """The positions are worked out here, and not by the code under test."""
    write("cat-lsp.toml", 'models = "off"')
    editor, chance = start(command=command(TEXTS, "serve"), encoding=encoding), random.Random(encoding)
    editor.open(files[1])
    text = editor.texts[files[1]]

    def position(offset):
        lines = re.split(r"\r\n|\r|\n", text[:offset])
        beyond = chance.choice([0, 9]) if text[offset : offset + 1] in "\r\n" else 0
        return {"line": len(lines) - 1, "character": sum(map(UNITS[encoding], lines[-1])) + beyond}

    for version in range(2, 200):
        changes = []
        for _ in range(chance.randint(1, 3)):
            places = [at for at in range(len(text) + 1) if text[at - 1 : at + 1] != "\r\n"]
            first = chance.randrange(len(places))
            a, b = places[first], chance.choice(places[first : first + 6])
            typed, span = (
                "".join(chance.choices(TYPED, k=chance.randrange(5))),
                {"start": position(a), "end": position(b)},
            )
            text = text[:a] + typed + text[b:]
            changes.append({"range": span, "text": typed} if chance.random() < 0.9 else {"text": text})
        document = {"uri": files[1].as_uri(), "version": version}
        editor.notify("textDocument/didChange", textDocument=document, contentChanges=changes)
        assert editor.request("workspace/executeCommand", command="texts", arguments=[]) == [text]
    assert run(editor, "texts") == [text]


@given(st.sampled_from(sorted(SAMPLES)), CUTS)
def test_entries_and_segments_rebuild_a_catalog(format, cuts):
    text = SAMPLES[format]
    for place, length, typed in cuts:
        text = text[: int(place * len(text))] + typed + text[int(place * len(text)) + length :]
    catalog = MessageFile(format, "de").edited(text)
    assert sum(entry.length for entry in catalog.entries) == len(text)
    for message, start in zip(catalog.blocks, catalog.starts, strict=True):
        assert text.startswith(message.raw, start)
        assert "".join("".join(segment.text for segment in message.segments).split()) == "".join(message.value.split())


@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 3), WORDS.map(" ".join))
def test_a_fix_changes_no_other_message(format, index, words):
    desk = CatalogDesk(format, *[SAMPLES[format]] * (1 if format in ("po", "xliff") else 2))
    index %= len(desk.texts)
    before, texts, message = desk.target, desk.texts, desk.pair.links[index].segments[TARGET][0].block
    after = desk.write(index, words)
    assert after.startswith(before.text[: before.start_of(message)]) and after.endswith(
        before.text[before.end_of(message) :]
    )
    texts[index] = texts[index][0], words
    assert desk.texts == texts


FRAMES = ["{}", "10! {} `b` 20!", "## {} {{#a}}", "- 1\n- {}\n  - 2", "> 1.  {}", "| 1 | 2 |\n|-|-|\n| {} | 3 |"]
MARKUP = st.lists(st.sampled_from([*"*_`|<>[]()#-:\\\"'{}", "Das", " ", " ", "水", "😀", "1.", "---", "<b>", "<!--"]))


@given(st.sampled_from([*FRAMES, "---\ntitle: '{}'\nid: 1\n---"]), st.sampled_from(["\n", "\r\n"]), MARKUP.map("".join))
def test_a_fix_changes_no_byte_outside_its_segment(frame, line_end, words):
    """Or else it is refused."""
    page = (frame + "\n\nEnd  *9*.\n").replace("\n", line_end)
    head, tail = page.format("\0").split("\0")
    desk = Desk(page.format("The valve opens now."), page.format("Das Ventil öffnet jetzt."))
    kinds = [block.kind for block in desk.pair.documents[TARGET].blocks]
    try:
        text = desk.replace(SOURCE, "now", "later").fix(text=" ".join(f"Ein {words} Ende.".split()))
    except UnsafeEdit:
        assume(False)
    assert text.startswith(head) and text.endswith(tail)
    assert [block.kind for block in desk.pair.documents[TARGET].blocks] == kinds
