"""Line breaks and a file's declared encoding come through a fix."""

import asyncio
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_lsp.bitext.links import Side
from cat_lsp.features.fixes import quick_fixes
from cat_lsp.features.fixes.batch import Batch, Hazard
from cat_lsp.formats.messages.charsets import UnwritableCharacter
from cat_models.tasks import Locate, Translate
from support.desk import SOURCE, Desk, asking
from support.message_desk import HEADER, CatalogDesk


class Shouter:
    """A model whose translation of a text is that text in capitals, after a mark."""

    def answer(self, task):
        if isinstance(task, Locate):
            return [(0, len(task.target)) for _ in task.spans]
        return [f"Ä{(task.source if isinstance(task, Translate) else task.new_source).upper()}"]


def synced(desk):
    async def work_out(pair, link, fix):
        return await quick_fixes.resolve_fix(desk.pair, link, fix, asking(Shouter()))

    batch = Batch(desk.pair, two_way=False)
    with suppress(Hazard):  # of an emptied source
        asyncio.run(batch.run(work_out))
    return batch.pair


def message(old, new, target):
    desk = CatalogDesk("json", *(json.dumps({"a": "1"} | ({"b": text} if text else {})) for text in (old, target)))
    desk.set(json.dumps({"a": "1", "b": new}), Side.SOURCE)
    pair = synced(desk)
    return pair.documents[Side.TARGET].blocks[-1].value, {link.state.name for link in pair.links}


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("First name\nStreet\nCity", "ÄFIRST NAME\nÄSTREET\nÄCITY"),
        ("red\ngreen\nblue", "ÄRED\nÄGREEN\nÄBLUE"),
        ("Warning\n\nThe file is gone.\n  Try again.", "ÄWARNING\n\nÄTHE FILE IS GONE.\n  ÄTRY AGAIN."),
        ("Size: {n}\nOwner: {who}", "ÄSIZE: {n}\nÄOWNER: {who}"),
        ("Name<br>Street<br/> City", "ÄNAME<br>ÄSTREET<br/> ÄCITY"),
        ("The file is\ngone now.", "ÄTHE FILE IS\nGONE NOW."),
        ("Send it to\nBerlin now.", "ÄSEND IT TO\nBERLIN NOW."),
    ],
)
def test_a_new_message_keeps_its_lines(source, target):
    assert message("", source, "") == (target, {"IN_STEP"})


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("Name\nStreet\nCity\nHome country", "Name\nStraße\nOrt\nÄHOME COUNTRY"),
        ("Name\nPost code\nStreet\nCity", "Name\nÄPOST CODE\nStraße\nOrt"),
        ("Name\nCity", "Name\nOrt"),
        ("Name\nStreet and number\nCity", "Name\nÄSTREET AND NUMBER\nOrt"),
    ],
)
def test_a_changed_message_keeps_its_other_lines(new, expected):
    assert message("Name\nStreet\nCity", new, "Name\nStraße\nOrt") == (expected, {"IN_STEP"})


def test_a_wrapped_cue_is_one_sentence():
    cue = "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n2\n00:00:03,000 --> 00:00:04,000\n{}\n"
    desk = CatalogDesk("srt", cue.format("1", "2").partition("\n\n")[0], cue.format("1", "2").partition("\n\n")[0])
    desk.set(cue.format("1", "Yesterday we saw\nAnna at home."), Side.SOURCE)
    assert synced(desk).documents[Side.TARGET].blocks[-1].value == "ÄYESTERDAY WE SAW\nANNA AT HOME."


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Name  \nStreet", "ÄNAME  \r\nÄSTREET"),
        ("> Name\\\n> Street", "> ÄNAME\\\r\n> ÄSTREET"),
        ("- Name<br>\n  Street", "- ÄNAME<br>\r\n  ÄSTREET"),
        ("It is on.  \nIt is warm.", "ÄIT IS ON.  \r\nÄIT IS WARM."),
        ("It is on.\\\nIt is warm.", "ÄIT IS ON.\\\r\nÄIT IS WARM."),
        ("Roses are\\\nred now.", "ÄROSES ARE\\\r\nRED NOW."),
        ("Name\nStreet", "ÄNAME STREET"),
    ],
)
def test_a_new_paragraph_keeps_its_hard_breaks(source, target):
    desk = Desk("Do 1.\n", "Tu 1.\r\n").set(SOURCE, f"Do 1.\n\n{source}\n")
    assert desk.resync_all(Shouter()) == f"Tu 1.\r\n\r\n{target}\r\n"
    assert desk.states == []


def test_a_paragraph_gains_a_line():
    desk = Desk("> Your name  \n> Your street\n", "> Ihr Name  \n> Ihre Straße\n")
    desk.set(SOURCE, "> Your name  \n> Your street  \n> City\n")
    assert desk.resync_all(Shouter()) == "> Ihr Name  \n> Ihre Straße  \n> ÄCITY\n"


@pytest.mark.parametrize("charset", ["ISO-8859-1", "ASCII", 'ISO-"\n"8859-15'])
def test_a_po_file_in_another_charset_takes_only_ascii(charset):
    desk = CatalogDesk("po", HEADER.replace("UTF-8", charset) + 'msgid "green"\nmsgstr ""\n')
    with pytest.raises(UnwritableCharacter, match=r"“ü”, and the file declares (ISO-8859-1|ASCII)"):
        desk.write(0, "grün")
    assert 'msgstr "gruen"' in desk.write(0, "gruen")


@pytest.mark.parametrize(("encoding", "written"), [("ISO-8859-1", "gr&#252;n"), ("utf-8", "grün")])
def test_xml_in_another_encoding_takes_references(encoding, written):
    unit = '<trans-unit id="a"><source>green</source><target>rot</target></trans-unit>'
    desk = CatalogDesk("xliff", f'<?xml version="1.0" encoding="{encoding}"?><xliff><file>{unit}</file></xliff>')
    assert f"<target>{written}</target>" in desk.write(0, "grün")
    assert desk.texts == [("green", "grün")]


PIECES = ["Name", "red car", "Stop.", "5", "\n", "  \n", "\\\n", "<br>", " ", "**", "[a](/b#c)", "- ", "水", "!=", ":"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)


@given(TEXTS, TEXTS, TEXTS)
def test_any_lines_are_written_or_refused(old, new, target):
    assert message(old, new, target)
    desk = Desk(f"{old}\n\nDo 1.\n", f"{target}\n\nTu 1.\n").set(SOURCE, f"{new}\n\nDo 1.\n")
    assert synced(desk).documents[Side.TARGET].text
