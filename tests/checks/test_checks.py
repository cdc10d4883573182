from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_lsp.checks.runner import Checker
from cat_lsp.memory.terms.glossary import Glossary, Rule, Term
from cat_models.tasks import Direction
from support.desk import Desk
from support.message_desk import HEADER, CatalogDesk

TERMS = [Term("valve", "Ventil"), Term("valve", "Klappe", Rule.FORBIDDEN), Term("Smart Tank", "Smart Tank", Rule.KEEP)]


def findings(desk, **options):
    return Checker(Glossary(TERMS, Direction("en", "de"))).findings(desk.pair, **options)


def po(*pairs):
    quoted = ([text.replace('"', '\\"') for text in pair] for pair in pairs)
    return CatalogDesk("po", "".join(f'msgid "{source}"\nmsgstr "{target}"\n\n' for source, target in quoted))


@pytest.mark.parametrize(
    ("source", "target", "code", "marked", "corrected"),
    [
        ("{n} seats", "{m} Plätze", "placeholder", "{m}", "{n} Plätze"),
        ("%s sent %s", "%s sandte", "placeholder", "%s sandte", None),
        ("%s has %d", "%d hat %s", "placeholder", "%d hat %s", None),
        ("Hello", "Hallo {{ name }}", "placeholder", "{{ name }}", None),
        ("Done\\n", "Fertig", "placeholder", "Fertig", "Fertig"),
        ("Wait. Up to 25 bar.", "Warte. Bis 20 bar.", "number", "20", "Warte. Bis 25 bar."),
        ("Use 3 pumps", "Nimm 5 Pumpen", "number", "5", "Nimm 3 Pumpen"),
        ("Port 8443", "Der Port", "number", "Der Port", None),
        ("Run `stop()`", "Ruf `halt()` auf", "code-span", "`halt()`", "Ruf `stop()` auf"),
        ("See [it](a.md)", "Siehe [es](b.md)", "link", "](b.md)", "Siehe [es](a.md)"),
        ("See [it](a.md)", "Siehe [es] (a.md)", "link", "Siehe [es] (a.md)", None),
        ('<g id="1">Go</g> <x id="2"/>', '<g id="1">Los</g>', "tag", r"<g id=\"1\">Los</g>", None),
        ("The valves", "Die Hähne", "term", "Die Hähne", None),
        ("A valve", "Eine Klappe", "term", "Klappe", "Eine Ventil"),
        ("Two valves", "Zwei Klappen", "term", "Klappen", None),
        ("A Smart Tank", "Ein kluger Tank", "term", "Ein kluger Tank", None),
        ("Go. It is in the old box.", "Los. It is in the old box.", "source-text", "It is in the old box.", None),
    ],
)
def test_faults(source, target, code, marked, corrected):
    desk = po((source, target))
    (finding,) = findings(desk)
    assert (finding.code, desk.target.text[slice(*finding.span)], finding.corrected) == (code, marked, corrected)
    if corrected:
        desk.write(0, corrected)
        assert not findings(desk)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("1,234.5 litres in 3 tanks", "1\xa0234,5 Liter in drei Tanks"),
        ("On March 15, 2024 at 5:30 pm", "Am 15.03.2024 um 17:30"),
        ("On 2024-03-15", "Am 15. März 2024"),
        ("In March 2024, 2.5 million", "2024 年 3 月，250 万"),
        ("%s has %d", "%2$d hat %1$s"),
        ("80 feet deep in the 1950s", "25 Meter tief in den 50ern"),
        ("<Unnamed> in `%s`, %d x %d, Rename%1", "<Unbenannt> in ‚%s‘, %dx%d, Umbenennen %1"),
        (":mod:`the sites<a.b>`", ":mod:`die Seiten <a.b>`"),
        ("{n, plural, one {# file} other {# files}}", "{n, plural, other {# 个文件}}"),
        (
            "[a](/guide/#pump) [b](https://en.wikipedia.org/wiki/Pump)",
            "[a](/de/guide/#pumpe) [b](https://de.wikipedia.org/)",
        ),
        ("An :term:`iterable`", "Ein :term:`Iterierbares <iterable>`"),
        ("`cp {{file}} <dir>`", "`cp {{Datei}} <Ordner>`"),
        ("Use the API", 'Nimm die <abbr title="Schnittstelle">API</abbr>'),
        ("The safety valves", "Die Sicherheitsventile"),
        ("for item in the_list: print(item) and so on", "for item in the_list: print(item) and so on"),
    ],
)
def test_what_is_no_fault(source, target):
    assert findings(po((source, target))) == []


def test_a_plural_form_may_leave_out_its_number():
    entry = 'msgid "%d file of %(who)s"\nmsgid_plural "%d files of %(who)s"\nmsgstr[0] "Eine Datei von {}"\n'
    assert not findings(CatalogDesk("po", HEADER + entry.format("%(who)s")))
    assert findings(CatalogDesk("po", HEADER + entry.format("wem")))


def test_fuzzy_entries_are_not_checked():
    assert not findings(CatalogDesk("po", '#, fuzzy\nmsgid "{n} seats"\nmsgstr "Platz ändern"\n'))


def test_a_difference_is_a_habit_once_the_project_repeats_it():
    first, second = ("Run `cp file`", "Nimm `cp datei`"), ("Run `rm folder`", "Nimm `rm ordner`")
    habits = Checker(Glossary([], Direction("en", "de"))).habits(po(second).pair)
    assert len(findings(po(first), elsewhere=Counter())) == 1
    assert findings(po(first, second)) == findings(po(first), elsewhere=habits) == []
    assert len(findings(po(first, second, ("Run `rm -r a`", "Nimm `rm -f a`")))) == 1


def test_what_moved_to_the_next_sentence_is_not_missing():
    source = "Start the pump with `go` now. Then wait for the water to come."
    assert not findings(Desk(source, "Starte jetzt die Pumpe. Warte nach `go`, bis das Wasser kommt."))
    assert findings(Desk(source, "Starte jetzt die Pumpe. Warte danach, bis das Wasser kommt."))


def test_one_source_in_two_ways_can_be_turned_off_or_dismissed():
    source = '{"a": "Start the pump", "b": "Start the pump", "c": "Start the pump"}'
    desk = CatalogDesk("json", source, '{"a": "Pumpe an", "b": "Pumpe starten", "c": "Pumpe starten"}')
    (finding,) = findings(desk)
    assert (finding.code, finding.owner, finding.corrected) == ("inconsistent", desk.pair.links[0], "Pumpe starten")
    assert findings(desk, off={"inconsistent"}) == findings(desk, dismissed={finding.dismissal}) == []


PIECES = [
    *"`{}[]<>%:. 1水",
    "%s",
    "{a}",
    "](a)",
    "`b c`",
    "<i>",
    "<q>",
    ":ref:`a <b>`",
    "12,5",
    " valve ",
    "{n, plural, a {",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@given(TEXT, TEXT)
def test_marks_stay_in_their_message_and_a_copy_has_no_faults_of_markup(source, target):
    desk = po((source, target))
    for finding in findings(desk):
        start, end = finding.span
        assert desk.target.text.rindex('msgstr "') + 8 <= start <= end <= desk.target.text.rindex('"')
    assert {finding.code for finding in findings(po((source, source)))} <= {"term"}
