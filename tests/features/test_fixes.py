import asyncio
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_lsp.bitext.links import State
from cat_lsp.checks.runner import page_findings
from cat_lsp.features.fixes.quick_fixes import Action
from cat_lsp.features.resync.smallest_edit import post_edit
from cat_lsp.features.translate.fresh_translation import translation
from cat_lsp.formats.document import Document
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from cat_lsp.text.positions import replaced
from cat_models.tasks import CannotAnswer, Resync, Translate
from support.desk import SOURCE, TARGET, Desk, asking


def check(source, target, language="de", engine=None, format="markdown"):
    """`⟦old=>new⟧` marks the change in the source, and the fix that is expected in the target."""

    def version(text, which):
        head, *parts = text.split("⟦")
        return head + "".join(part.split("⟧")[0].split("=>")[which] + part.split("⟧")[1] for part in parts)

    desk = Desk(version(source, 0), version(target, 0), language, format).set(SOURCE, version(source, 1))
    assert desk.fix(engine=engine) == version(target, 1)
    assert desk.states == []


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Wait ⟦5=>10⟧ minutes.", "Warten Sie ⟦5=>10⟧\nMinuten."),
        ("It weighs ⟦1.5=>2.25⟧ kg.", "Es wiegt ⟦1,5=>2,25⟧ kg."),
        ("Run `⟦a.b()=>quit⟧` now.", "Rufen Sie jetzt `⟦a.b()=>quit⟧` auf."),
        ("See [notes](/docs/⟦a=>b⟧.md).", "Siehe [Notizen](/de/docs/⟦a=>b⟧.md)."),
        ("Use ⟦=>**⟧Docker⟦=>**⟧ here.", "Nutzen Sie hier ⟦=>**⟧Docker⟦=>**⟧."),
        ("Do ⟦*=>⟧not⟦*=>⟧ stop.", "Halten Sie ⟦*=>⟧nicht⟦*=>⟧ an."),
        ("Pass ⟦=>`⟧None⟦=>`⟧ to it.", "Übergeben Sie ⟦=>`⟧None⟦=>`⟧ daran."),
        ("Send an ⟦http=>HTTP⟧ request.", "Senden Sie eine ⟦http=>HTTP⟧-Anfrage."),
        ("⟦`a`: =>⟧Shown in the list.", "⟦`a`: wird=>Wird⟧ in der Liste gezeigt."),
        ("If SQLite ⟦3.6 =>⟧fails, stop.", "Versagt SQLite⟦ 3.6=>⟧, halten Sie an."),
        ("Press <b>⟦F1=>F2⟧</b><b>Tab</b> now.", "Drücken Sie <b>⟦F1=>F2⟧</b><b>Tab</b>."),
        ("Give a <commit⟦ =>-⟧range> in ⟦5=>6⟧ lines.", "Geben Sie in ⟦5=>6⟧ Zeilen einen <bereich-von-commits> an."),
        ("Do it like this⟦.=>:⟧", "Machen Sie es so⟦.=>:⟧"),
        ("Use `a`⟦=>, `b`⟧ and `c`.", "Nutzen Sie `a`⟦=>, `b`⟧ und `c`."),
        ("| A | B |\n|-|-|\n| on \\| off ⟦2=>3⟧ | x |", "| A1 | B1 |\n|-|-|\n| an \\| aus ⟦2=>3⟧ | x |"),
    ],
)
def test_changes_that_need_no_model(source, target):
    check(source.replace("| x", "| 7").replace("A | B", "One | Two"), target.replace("| x", "| 7"))


def test_a_wrapped_chinese_line_gains_no_space():
    check("The tank holds ⟦5=>8⟧ litres of water.", "水箱装\n了⟦5=>8⟧升\n水。", "zh")


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (
            "The valve opens when the tank is ⟦full=>empty⟧.",
            "Das Ventil  öffnet, wenn\r\nder Tank ⟦voll=>leer⟧ ist.\r\n",
        ),
        ("> Wait ⟦three weeks=>two days⟧.", "> Warten Sie ⟦drei\n> Wochen=>zwei\n> Tage⟧."),
        ("The change costs ⟦little=>much⟧ oil.", "Die Änderung kostet ⟦wenig=>viel⟧\xa0Öl."),
        (
            "Run `a.b()` per [the ⟦old=>new⟧ notes](x_(1).md?q.r=2).",
            "Führen Sie `a.b()` gemäß [den ⟦alten=>neuen⟧ Notizen](x_(1).md?q.r=2) aus.",
        ),
        (
            "---\nslug: pump\ntitle: The ⟦small=>new⟧ pump\n---\n",
            "\ufeff---\r\nslug: pump\r\ntitle: Die ⟦kleine=>neue⟧ Pumpe\r\n---\r\n",
        ),
    ],
)
def test_the_model_changes_only_what_changed(en_de, source, target):
    check(source, target, engine=en_de)


def test_letters_outside_the_vocabulary_are_kept_and_written(en_fr):
    check("My ⟦brother=>sister⟧ is here.", "⟦Mon frère=>Ma sœur⟧ est là.", "fr", en_fr)


def test_a_word_that_becomes_the_first_can_be_kept(en_fr):
    task = Resync("This option lists all the files.", "Lists all the files.", "Cette option énumère tous les fichiers.")
    assert "Énumère tous les fichiers." in en_fr.answer(task)[:3]


def test_a_repeated_number_is_not_guessed_at():
    with pytest.raises(CannotAnswer):
        check("Run it ⟦5=>6⟧ times in 5 weeks.", "Führen Sie es in 5 Wochen ⟦5=>6⟧ Mal aus.")


def test_a_shortcut_link_keeps_its_address(en_de):
    source = "See [the guide] for more.\n\n[the guide]: http://a.example\n"
    assert re.search(r"\w\]\[the guide\]", Desk(source, source).fix(Action.TRANSLATE, en_de))


def test_without_a_model_a_change_of_words_gets_no_edit():
    with pytest.raises(CannotAnswer):
        check("Wait ⟦5 minutes=>10 hours⟧.", "Warte ⟦5 Minuten=>10 Stunden⟧.")


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("One 1.⟦=> New.⟧ Two 2.", "Eins 1.⟦=> Neu.⟧ Zwei 2."),
        ("⟦=>New. ⟧One 1.", "⟦=>Neu. ⟧Eins 1."),
        ("> One 1.⟦=>\n> New.⟧", "> Eins 1.⟦=>\n> Neu.⟧"),
        ("One 1.\n\n⟦=>## New. {#new}\n\n⟧Two 2.\n", "Eins 1.\r\n\r\n⟦=>## Neu. {#new}\r\n\r\n⟧Zwei 2.\r\n"),
        ("⟦=>New.\n\n⟧One 1.\n", "---\nid: 1\n---⟦=>\n\nNeu.⟧\n\nEins 1.\n"),
        ("- One 1.\n⟦=>- New.\n⟧- Two 2.\n", "- Eins 1.\n⟦=>- Neu.\n⟧- Zwei 2.\n"),
        ("One 1.\n```\nls\n```\n⟦=>\nNew.\n⟧", "Eins 1.\n```\nls\n```\n⟦=>\nNeu.\n⟧"),
        ("---\ntitle: One 1\n⟦=>summary: New.\n⟧---\n", "---\ntitle: Eins 1\n⟦=>summary: Neu.\n⟧---\n"),
        ("| One 1 | Two 2 |\n|-|-|\n| 3 | ⟦=>New.⟧ |", "| Eins 1 | Zwei 2 |\n|-|-|\n| 3 | ⟦=>Neu.⟧ |"),
    ],
)
def test_a_new_sentence_lands_in_its_place_and_can_be_removed(source, target):
    old_source, new_source = (source.replace("⟦=>", "").replace("⟧", ""), source.split("⟦")[0] + source.split("⟧")[1])[
        ::-1
    ]
    old_target, new_target = target.split("⟦")[0] + target.split("⟧")[1], target.replace("⟦=>", "").replace("⟧", "")
    desk = Desk(old_source, old_target).set(SOURCE, new_source)
    assert desk.fix(text="Neu.") == new_target
    assert desk.states == []
    desk = Desk(new_source, new_target).set(SOURCE, old_source)
    assert desk.fix() == old_target
    assert desk.states == []
    assert desk.set(TARGET, new_target).states == [State.SOURCE_DELETED]


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("Run `a.b()` as the [notes](x_(1).md?q.r=2) say.", ["`a.b()`", "[", "](x_(1).md?q.r=2)"]),
        ("{{who}} sent %2$d files 🎉.", ["{{who}}", "%2$d", "🎉"]),
    ],
)
def test_a_fresh_translation_keeps_protected_spans(en_de, source, kept):
    text = Desk(source, source).fix(Action.TRANSLATE, en_de)
    assert text != source
    assert [text.count(span) for span in kept] == [1] * len(kept)


def test_a_link_goes_around_the_words_that_translate_it(en_de):
    source = "Please read [the manual](a.md) before you start."
    assert "[das Handbuch](a.md)" in Desk(source, "").fix(Action.INSERT, en_de)


def test_trivial_text_is_copied_without_a_model():
    assert Desk("4.2\n", "").fix(Action.COPY) == "4.2\n"
    assert asyncio.run(translation(["***", "4.2", ""], asking(None))) == "*** 4.2"


def test_five_sentences_are_translated_one_by_one(en_de):
    sentences = [f"Room {n} is on the left." for n in range(11, 16)]
    text = asyncio.run(translation(sentences, asking(en_de)))
    assert re.findall(r"\d+", text) == ["11", "12", "13", "14", "15"]


def test_a_long_sentence_is_whole_or_not_offered(en_de):
    clauses = [f"the valve in room {n} opens when its tank is full" for n in range(11, 22)]
    text = en_de.answer(Translate(", and ".join(clauses) + "."))[0]
    assert re.findall(r"\d+", text) == [str(n) for n in range(11, 22)]
    assert all("21" in text for text in en_de.answer(Translate(" and ".join(clauses) + ".")))


def test_a_sentence_too_long_for_the_model_is_refused(en_de):
    with pytest.raises(CannotAnswer, match="too long"):
        Desk("The pump and " * 300 + "more.", "").fix(Action.INSERT, en_de)


@pytest.mark.parametrize(
    "target", ["La fenêtre s’ouvre à gauche, et les vaches mangent du foin.", "Les vaches mangent du foin le matin."]
)
def test_a_post_edit_needs_no_baseline(en_fr, target):
    text = asyncio.run(post_edit("The window opens on the left.", target, Document("plain", "fr"), asking(en_fr)))
    assert re.fullmatch("La fenêtre s.ouvre (à|sur la) gauche.", text)


def test_the_source_repeated_is_no_translation():
    async def ask(task):
        return ["Create a archive and write it to a file:", "Erstelle ein Archiv und schreibe es in eine Datei:"]

    assert asyncio.run(translation(["Create an archive and write it to a file:"], ask)).startswith("Erstelle")


def test_a_front_matter_value_is_quoted_where_it_must_be():
    desk = Desk("---\ntitle: Pump\n---\n", "---\ntitle: Pumpe\n---\n").replace(SOURCE, "Pump", "Pump care")
    assert desk.fix(text="Pumpe: Pflege") == "---\ntitle: 'Pumpe: Pflege'\n---\n"


def test_an_edit_that_would_change_the_structure_is_refused():
    with pytest.raises(UnsafeEdit):
        Desk("One thing.", "Eine Sache.").replace(SOURCE, "One", "A").fix(text="# Eine Sache.")


@given(st.lists(st.sampled_from(["Das", "neue", "Ventil,", "öffnet", "水箱", "sich"]), min_size=1, max_size=8))
def test_a_fix_changes_nothing_outside_its_segment(words):
    head, tail = "# Titel 1\r\n\r\n> Davor  2. ", " Danach\r\n> 4.\r\n"
    desk = Desk(
        "# Title 1\n\n> Before 2. The valve opens now. After 4.\n", f"{head}Das Ventil\r\n> öffnet jetzt.{tail}"
    )
    sentence = " ".join(["Ein", *words, "Ende."])
    text = desk.replace(SOURCE, "now", "later").fix(text=sentence)
    assert text.startswith(head) and text.endswith(tail)
    assert text[len(head) : -len(tail)].replace("\r\n> ", " ") == sentence


def remedied(desk):
    return replaced(desk.text(TARGET), [finding.remedy[1] for finding in page_findings(desk.pair)])


def test_bold_that_ends_in_chinese_punctuation():
    assert remedied(Desk("**Note:** please save", "**注意：**请保存", "zh")) == "**注意**：请保存"
    assert page_findings(Desk("**Note:** please save", "**注意：** 请保存", "zh").pair) == []


def test_a_translated_heading_breaks_its_anchor():
    source = "## Pump\n\nSee [x](#pump).\n"
    assert remedied(Desk(source, "## Pumpe\n\nSiehe [x](#pump).\n")) == "## Pumpe\n\nSiehe [x](#pumpe).\n"
    for target in ("## Pumpe\n\nSiehe [x](#pumpe).\n", "## Pumpe {#pump}\n\nSiehe [x](#pump).\n"):
        assert page_findings(Desk(source, target).pair) == []
