import json
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_lsp.bitext.links import Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import message_keys
from cat_lsp.formats.blocks import Segment
from cat_lsp.formats.inline.protected import blanked, markup
from cat_lsp.formats.messages import file_edits, xliff
from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from cat_lsp.text.positions import Replacement, replaced
from support.message_desk import HEADER, CatalogDesk

LONG = "Das Ventil öffnet sich, sobald der Tank voll ist, und es schließt sich wieder, wenn die Pumpe steht."
PO = rf"""{HEADER}#: a.c:1
#, fuzzy, c-format
#| msgid "Open %s"
msgctxt "menu"
msgid "Close %s"
msgstr "%s öffnen"

msgid "%d pear"
msgid_plural "%d pears"
msgstr[0] "%d Birne"

msgid ""
"Say \"stop\".\n"
"Then wait.\n"
msgstr ""

#, fuzzy
#~ msgid "Old"
#~ msgstr "Alt"

msgid "OK"
msgstr "OK"
"""
XLIFF = """<?xml version="1.0"?>
<xliff version="1.2"><file original="a" source-language="en" target-language="de"><body>
  <trans-unit id="1">
    <source><g id="1">Stop</g> <x id="2"/> now &amp; &lt;b&gt;</source>
    <target state="needs-review-translation">Alt &#233;</target>
    <alt-trans alttranstype="previous-version"><source>Old</source><target>Alt</target></alt-trans>
  </trans-unit>
  <!-- <trans-unit id="0"><source>No</source></trans-unit> -->
  <trans-unit id="2">
    <source>Press <ph id="1">&lt;br&gt;</ph> it</source>
  </trans-unit>
  <trans-unit id="3"><source>Go</source><target state="new"/></trans-unit>
  <trans-unit id="4"><source><![CDATA[<i>a</i>]]></source><target><![CDATA[<i>b</i>]]></target></trans-unit>
  <trans-unit id="5" translate="no"><source>Acme</source></trans-unit>
</body></file></xliff>
"""
UNIT = '<unit id="u"><segment state="{}"><source>pump.stop</source><target>{}</target></segment></unit>'
XLIFF2 = f'<xliff version="2.0" srcLang="en" trgLang="de"><file id="f">{UNIT}</file></xliff>'
JSON = '{\n  "a": "Open",\n  "menu": {\n    "b": "Close",\n    "c": "Stop"\n  },\n  "list": ["One", 2, "Two"]\n}\n'
SRT = "1\n00:00:01,000 --> 00:00:02,000\nThe valve\nopens.\n\n2\n00:00:02,000 --> 00:00:04,000\nIt is full.\n"
SAMPLES = {"po": PO, "xliff": XLIFF, "xliff-keys": XLIFF2.format("final", "Halt"), "json": JSON, "srt": SRT}


def test_po_entries_forms_and_baselines():
    desk = CatalogDesk("po", PO)
    assert desk.texts == [
        ("Close %s", "%s öffnen"),
        ("%d pear", "%d Birne"),
        ("%d pears", ""),
        ('Say "stop". Then wait.', ""),
        ("OK", "OK"),
    ]
    assert desk.states == ["SOURCE_CHANGED", "IN_STEP", "MISSING", "MISSING", "IN_STEP"]
    assert desk.pair.links[0].baseline.texts == ("Open %s", "%s öffnen")
    assert desk.target.blocks[0].key == ("menu", "Close %s", "msgstr")
    assert not desk.target.problems


@pytest.mark.parametrize(("forms", "sources"), [(1, ["pears"]), (3, ["pear", "pears", "pears"])])
def test_the_header_counts_the_plural_forms(forms, sources):
    text = HEADER.replace("nplurals=2", f"nplurals={forms}") + 'msgid "pear"\nmsgid_plural "pears"\nmsgstr[0] ""\n'
    assert [source for source, _ in CatalogDesk("po", text).texts] == sources


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_po_edits_change_only_their_own_bytes(line_end):
    desk = CatalogDesk("po", PO.replace("\n", line_end))
    desk.write(0, "%s schließen", fuzzy=False)
    desk.write(2, "%d Birnen")
    desk.write(3, 'Sag "halt". Warte dann.', fuzzy=True)
    expected = (
        PO.replace('fuzzy, c-format\n#| msgid "Open %s"', "c-format")
        .replace("öffnen", "schließen")
        .replace('Birne"\n\n', 'Birne"\nmsgstr[1] "%d Birnen"\n\n#, fuzzy\n')
        .replace('wait.\\n"\nmsgstr ""', 'wait.\\n"\nmsgstr ""\n"Sag \\"halt\\".\\n"\n"Warte dann.\\n"')
    )
    assert desk.target.text == expected.replace("\n", line_end)


@pytest.mark.skipif(not shutil.which("msgcat"), reason="needs gettext")
@pytest.mark.parametrize("options", [[], ["--no-wrap"], ["--width=100"]])
@pytest.mark.parametrize(
    "text", [LONG.replace("Tank", "große Wassertank"), "水箱装满以后，阀门就会打开。" * 6, "Kurz."]
)
def test_po_output_is_what_gettext_writes(options, text):
    def run(*command, text):
        return subprocess.run([*command, "-"], input=text.encode(), capture_output=True, check=True).stdout.decode()

    entries = "".join(f'msgid "Sentence {i}"\nmsgstr "{"sehr " * i}{LONG}"\n\n' for i in range(8))
    written = CatalogDesk("po", run("msgcat", *options, text=HEADER + entries)).write(3, text)
    assert run("msgcat", *options, text=written) == written
    run("msgfmt", "-c", "-o", "/dev/null", text=written)


def test_a_string_wrapped_by_hand_stays_so():
    text = 'msgid "a"\nmsgstr "Das Ventil "\n       "öffnet sich."\n'
    assert CatalogDesk("po", text).write(0, "Das Tor öffnet sich.") == text.replace("Ventil", "Tor")


def test_the_flag_decides_whether_an_entry_is_in_step():
    desk = CatalogDesk("po", PO)
    desk.replace("%s öffnen", "%s auf")
    assert desk.pair.links[0].needs_review
    desk.apply(file_edits.marking(desk.target, desk.target.blocks[0], fuzzy=False))
    desk.replace("%s auf", "%s zumachen")
    assert desk.states[0] == "IN_STEP"
    desk.set(PO)
    assert desk.states[0] == "SOURCE_CHANGED"


def test_plural_forms_share_their_flag():
    desk = CatalogDesk("po", '#, fuzzy\nmsgid "a"\nmsgid_plural "as"\nmsgstr[0] "b"\nmsgstr[1] "bs"\n')
    assert not message_keys.may_clear_flag(desk.pair, desk.pair.links[0])
    desk = CatalogDesk("po", PO)
    assert message_keys.may_clear_flag(desk.pair, desk.pair.links[0])


def test_a_merge_without_the_previous_msgid_keeps_the_known_baseline():
    desk = CatalogDesk("po", 'msgid "Open it"\nmsgstr "Öffne es"\n')
    desk.set('#, fuzzy\nmsgid "Open it now"\nmsgstr "Öffne es"\n')
    assert desk.pair.links[0].baseline.texts == ("Open it", "Öffne es")


def test_the_source_of_a_bilingual_file_is_never_written():
    pair = CatalogDesk("po", PO).pair
    with pytest.raises(UnsafeEdit):
        file_edits.rewriting(pair.documents[0], pair.links[0].segments[0], "Shut %s", None)


def test_xliff_tags_states_and_missing_targets():
    desk = CatalogDesk("xliff", XLIFF)
    assert desk.texts[0] == ('<g id="1">Stop</g> <x id="2"/> now & <b>', "Alt é")
    assert desk.states == ["SOURCE_CHANGED", "MISSING", "MISSING", "IN_STEP"]
    assert desk.pair.links[0].baseline.texts[0] == "Old"
    assert markup(desk.texts[1][0]) == ['<ph id="1">&lt;br&gt;</ph>']
    desk.write(0, '<g id="1">Halt</g> <x id="2"/> jetzt & <b>', fuzzy=False)
    desk.write(1, 'Drück <ph id="1">&lt;br&gt;</ph>', fuzzy=True)
    desk.write(2, "Los", fuzzy=False)
    desk.write(3, "<i>c & d</i>")
    added = '<target state="needs-review-translation">Drück <ph id="1">&lt;br&gt;</ph></target>'
    assert desk.target.text == (
        XLIFF.replace('needs-review-translation">Alt &#233;', 'translated">@')
        .replace("@", '<g id="1">Halt</g> <x id="2"/> jetzt &amp; &lt;b&gt;')
        .replace(" it</source>", f" it</source>\n    {added}")
        .replace('"new"/>', '"translated">Los</target>')
        .replace("<i>b</i>", "<i>c & d</i>")
    )


def test_xliff_2_with_keys_for_sources():
    english, german = XLIFF2.format("final", "Stop it"), XLIFF2.format("initial", "Halt")
    assert xliff.has_keys_for_sources(german) and not xliff.has_keys_for_sources(XLIFF)
    assert xliff.declared_languages(german) == xliff.declared_languages(XLIFF) == ("en", "de")
    desk = CatalogDesk("xliff-keys", english, german)
    assert (desk.texts, desk.states) == ([("Stop it", "Halt")], ["SOURCE_CHANGED"])
    assert desk.write(0, "Halt an", fuzzy=False) == XLIFF2.format("translated", "Halt an")


def test_entities_are_never_expanded():
    doctype = '<!DOCTYPE xliff SYSTEM "none.dtd" [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>'
    desk = CatalogDesk("xliff", doctype + XLIFF2.format("final", "&b;"))
    assert desk.texts == [("pump.stop", "&b;")]
    assert "undefined entity" in desk.target.problems[0].message


def test_json_is_paired_by_key_and_drifts():
    desk = CatalogDesk("json", JSON, '{"list": ["Eins", 2, "Zwei"], "old": "Alt", "a": "Auf \\u00e4"}')
    assert sorted(desk.texts) == [
        ("", "Alt"), ("Close", ""), ("One", "Eins"), ("Open", "Auf ä"), ("Stop", ""), ("Two", "Zwei"),
    ]  # fmt: skip
    desk.replace("Open", "Open now", Side.SOURCE)
    assert desk.states[0] == "SOURCE_CHANGED"
    assert desk.write(0, 'Auf ä "ö"').endswith('"a": "Auf \\u00e4 \\"\\u00f6\\""}')


def test_stored_links_are_recognised_by_their_texts():
    desk = CatalogDesk("json", '{"a": "Open", "b": "Stop"}', '{"a": "Auf", "b": "Halt"}')
    links = tuple(replace(x, segments=tuple((Segment.detached(t, x.kind),) for t in x.texts)) for x in desk.pair.links)
    stored = Pair((MessageFile("json", "en"), MessageFile("json", "de")), links)
    pair = message_keys.edited(stored, (stored.documents[0].edited('{"a": "Open it", "b": "Stop"}'), desk.target))
    assert [link.state.name for link in pair.links] == ["SOURCE_CHANGED", "IN_STEP"]


def test_json_keys_are_added_and_removed_in_the_files_layout():
    desk = CatalogDesk("json", JSON, "")
    for index, text in ((2, "Halt"), (0, "Auf"), (1, "Zu")):
        desk.write(index, text)
    assert desk.target.text == '{\n  "a": "Auf",\n  "menu": {\n    "b": "Zu",\n    "c": "Halt"\n  }\n}\n'
    for index in (2, 0):
        desk.apply(file_edits.removing(desk.target, desk.target.blocks[index]))
    assert desk.target.text == '{\n  "menu": {\n    "b": "Zu"\n  }\n}\n'


def test_subtitles_are_paired_by_time():
    french = "1\n0:00:01.100 --> 0:00:03.900\nLa vanne s'ouvre. Plein.\n\n2\n0:00:09.000 --> 0:00:10.000\nFin.\n"
    desk = CatalogDesk("srt", SRT, french, language="fr")
    assert desk.texts == [("The valve opens. It is full.", "La vanne s'ouvre. Plein."), ("", "Fin.")]
    desk = CatalogDesk("srt", french, SRT)
    assert desk.write(0, "The gate opens. It is empty.") == SRT.replace("valve", "gate").replace("full", "empty")


def test_a_missing_cue_is_added_with_its_times_and_line_breaks():
    desk = CatalogDesk("srt", SRT, "")
    desk.write(1, "Es ist voll.")
    written = desk.write(0, "Das Ventil öffnet.")
    assert written == SRT.replace("The valve\nopens", "Das Ventil\nöffnet").replace("It is full", "Es ist voll")


def test_the_original_below_a_chinese_cue_is_left_alone():
    chinese = SRT.replace("It is", "满了。\nIt is")
    desk = CatalogDesk("srt", SRT, chinese, language="zh")
    assert desk.texts[1] == ("It is full.", "满了。") and desk.states[1:] == ["IN_STEP", "IN_STEP"]
    assert desk.write(1, "空了。") == chinese.replace("满", "空")


@pytest.mark.parametrize(
    ("format", "old", "new", "line", "cause"),
    [
        ("po", 'öffnen"', "öff", 11, "closing quote"),
        ("po", 'öffnen"', 'ö"ffnen"', 11, "Text follows"),
        ("po", "öffnen", r"\q", 11, "escape"),
        ("po", 'msgstr "%s öffnen"', "", 10, "no msgstr"),
        ("po", "msgstr[0]", "msgstr[1]", 15, "takes msgstr[0]"),
        ("xliff", "Alt &#233;", "A & B", 5, "not valid XML"),
        ("xliff", "Alt &#233;", "\x0b", 5, "U+000B"),
        ("xliff", "&#233;</target>", "", 7, "mismatched tag"),
        ("json", 'Close",', "Clo", 4, "closing quote"),
        ("json", 'Close",', 'Close"', 5, "comma"),
        ("json", 'Stop"', 'Stop",', 6, "key"),
        ("srt", "00:00:01,000", "00:00:", 2, "Expected times"),
        ("srt", "valve\n", "valve\n\n", 5, "in no cue"),
    ],
)
def test_a_broken_file_has_a_problem_at_the_place_and_the_rest_works(format, old, new, line, cause):
    whole = MessageFile(format, "de").edited(SAMPLES[format])
    broken = whole.edited(whole.text.replace(old, new, 1))
    assert not whole.problems
    assert broken.lines.number(broken.problems[0].start) + 1 == line and cause in broken.problems[0].message
    assert (broken.blocks[-1].key, broken.blocks[-1].text) == (whole.blocks[-1].key, whole.blocks[-1].text)


def test_a_key_leaves_all_other_messages_and_links_as_they_are():
    desk = CatalogDesk("po", HEADER + "".join(f'msgid "Line {i}"\nmsgstr "Zeile {i}"\n\n' for i in range(50)))
    before = desk.pair
    desk.replace("Zeile 25", "Zeile 25x")
    assert len(set(desk.target.blocks) - set(before.documents[1].blocks)) == 1
    assert len(set(desk.pair.links) - set(before.links)) == 1


@pytest.mark.parametrize(
    ("text", "spans", "prose"),
    [
        ("See :ref:`some words <tut-x>`.", [":ref:`", " <tut-x>`"], "See some words ."),
        ("See `the site <https://a.org>`_ now", ["`", " <https://a.org>`_"], "See the site now"),
        ("Call :func:`len` or `Vec <T>`", [":func:`len`", "`Vec <T>`"], "Call or"),
        ("%lu of %1$s, %name% %2 at 5% done", ["%lu", "%1$s", "%name%", "%2"], "of , at 5% done"),
        (
            "{n, plural, one {# file} other {{who} has}} #1",
            ["{n, plural, one {", "#", "}", " other {", "{who}", "}}"],
            "file has #1",
        ),
    ],
)
def test_roles_and_placeholders_are_protected(text, spans, prose):
    assert (markup(text), " ".join(blanked(text).split())) == (spans, prose)


PIECES = st.sampled_from([*'"\\\n\r<>&{}[],:#1 é', "msgid ", "<!--", "-->", "<unit>", "</trans-unit>", "#~", "\ufeff"])
CUTS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 25), st.lists(PIECES, max_size=3).map("".join)), max_size=5)


@given(st.sampled_from(sorted(SAMPLES)), CUTS)
def test_following_edits_equals_parsing_afresh(format, cuts):
    text = SAMPLES[format]
    desk = CatalogDesk(format, *[text] * (1 if format in ("po", "xliff") else 2))
    for place, length, typed in cuts:
        at = int(place * len(text))
        text = desk.set(text[:at] + typed + text[at + length :])
        edited, fresh = desk.target, MessageFile(format, "de").edited(text)
        assert (edited.starts, edited.problems) == (fresh.starts, fresh.problems)
        assert [(m.key, m.raw, m.value) for m in edited.blocks] == [(m.key, m.raw, m.value) for m in fresh.blocks]
        linked = [segment for link in desk.pair.links for segment in link.segments[1]]
        assert sorted(linked, key=edited.order) == [segment for m in edited.blocks for segment in m.segments]
        assert all(0 <= start <= end <= len(text) for start, end in map(edited.span, linked))


@given(st.sampled_from(sorted(SAMPLES)), CUTS)
def test_changes_that_are_parsed_apart_equal_parsing_afresh(format, cuts):
    text, changes = SAMPLES[format] * 4, []
    for place, length, typed in sorted(cuts):
        if (at := int(place * len(text))) > (changes[-1].end if changes else -1):
            changes.append(Replacement(at, min(at + length, len(text)), typed))
    empty, new = MessageFile(format, "de"), replaced(text, changes)
    edited, fresh = empty.edited(text)._parsed_apart(new, changes), empty.edited(new)
    assert (edited.starts, edited.entry_starts, edited.problems) == (fresh.starts, fresh.entry_starts, fresh.problems)
    assert [(m.key, m.raw, m.value) for m in edited.blocks] == [(m.key, m.raw, m.value) for m in fresh.blocks]


WORDS = st.lists(st.sampled_from([*'"\\<&é😀/', "]]>", "Ventil", "sehr langes Wort", "a<b>", "%s", "\\n"]), min_size=1)


@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 3), WORDS.map(" ".join), WORDS.map(" ".join))
def test_what_is_written_is_read_back(format, index, first, second):
    desk = CatalogDesk(format, *[SAMPLES[format]] * (1 if format in ("po", "xliff") else 2))
    index %= len(desk.texts)
    for text in (first, second):
        written = desk.write(index, text)
        assert desk.texts[index][1] == text and not desk.target.problems
        if format == "json":
            json.loads(written)
        elif format.startswith("xliff"):
            ElementTree.fromstring(written)
