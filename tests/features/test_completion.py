import pytest

from cat_lsp.features.completion.words import question
from cat_lsp.features.translate.project_style import ProjectStyle
from cat_models.catalogue.prepare import prepare
from cat_models.tasks import Direction
from support.desk import SOURCE, TARGET, Desk

BICYCLES = "We bought two new bicycles yesterday."


def asked(source, marked, *, start="", language="de", straight_on=False, side=TARGET, pinyin=True):
    """`$0` is the cursor."""
    desk = Desk(source, start, language).set(side, marked.replace("$0", ""))
    return question(desk.pair, side, marked.index("$0"), 0 if straight_on else None, pinyin=pinyin)


def offered(engine, source, marked, **options):
    found = asked(source, marked, **options)
    return found.suggestions(ProjectStyle(options.get("language", "de")).ranked(engine.answer(found.task), found.task))


@pytest.mark.parametrize(
    "marked", ["Fah$0", "Wir haben Fah$0", "Fah$0 gekauft.", "Wir Fah$0 gekauft.", "Wir haben gestern zwei neue Fah$0."]
)
def test_all_four_contexts_with_gaps(en_de, marked):
    assert offered(en_de, BICYCLES, marked)[0] == "Fahrräder"


def test_the_next_word_before_any_letter(en_de):
    assert offered(en_de, BICYCLES, "Wir haben gestern zwei $0")[0] == "neue"
    assert offered(en_de, "Thank you very much.", "$0")[0] == "Vielen"


@pytest.mark.parametrize("marked", ["Die Än$0", "Die anderu$0"])
def test_letters_outside_the_vocabulary(en_de, marked):
    assert offered(en_de, "The change costs oil.", marked, straight_on=True)[0] == "Änderung"


def test_a_word_that_is_sure_early_stays_the_first(en_de):
    text, early = "Wir haben gestern zwei neue Fahrräder gekauft.", []
    for end in range(1, len(text)):
        task, rough = asked(BICYCLES, text[:end] + "$0", straight_on=True).task, []
        whole = en_de.answer(task, lambda ranked, sure, rough=rough: rough.append(ranked))
        first = [next(word for word, *_ in ranked if word != task.typed) for ranked in [*rough, whole] if rough]
        assert len(set(first)) <= 1, text[:end]
        early += rough[:1]
    assert len(early) >= 3


@pytest.mark.parametrize("straight_on", [True, False])
def test_the_work_done_ahead_is_of_the_kind_that_the_next_letter_asks(straight_on):
    ahead = asked(BICYCLES, "Wir haben $0", straight_on=straight_on).next_tasks(["gestern", "erst"])
    assert ahead == [asked(BICYCLES, "Wir haben e$0", straight_on=straight_on).task]


def test_french_ligature_and_elision(en_fr):
    assert offered(en_fr, "My heart is heavy.", "Mon c$0", language="fr", straight_on=True)[0] == "cœur"
    assert offered(en_fr, "The water is cold.", "L’e$0", language="fr", straight_on=True)[0] == "eau"


def test_names_and_code_of_the_source(en_de):
    assert "Dvořáková" in offered(en_de, "Ask Mrs Dvořáková.", "Fragen Sie Dv$0")
    assert "`ls -l`" in offered(en_de, "Use `ls -l` here.", "Verwenden Sie $0")


@pytest.mark.parametrize(("typed", "word"), [("xuy", "需要"), ("zj", "专家"), ("zhuanjia", "专家")])
@pytest.mark.parametrize("model", ["table-en-zh.npz", "marian-en-zh"])
def test_pinyin_right_after_chinese(model, typed, word):
    engine = prepare(Direction("en", "zh"), model)
    assert offered(engine, "We need an expert.", f"我们{typed}$0", language="zh")[0] == word
    assert word not in offered(engine, "We need an expert.", f"我们{typed}$0", language="zh", pinyin=False)


def test_a_short_draft_with_its_full_stop_has_a_source():
    source = "The industry has gone as far as paying Ukraine, Honduras and others to challenge the new rules in court."
    assert asked(source, "ukr$0 betreibt.").task.source == source


def test_a_new_sentence_takes_the_next_source():
    source = "# Title\n\nIt rains today. We stay at home.\n\nGood night.\n"
    assert asked(source, "# Titel\n\nEs regnet heute. $0").task.source == "We stay at home."
    assert asked(source, "# Titel\n\nEs regnet heute. W$0").task.source == "We stay at home."
    assert asked(source, "# Titel\n\n$0").task.source == "It rains today."
    assert asked(source, "# $0").task.source == "Title"


@pytest.mark.parametrize(
    "marked",
    [f"Wir ha$0 {BICYCLES}", "Wir ha$0 two new bicycles yesterday.", "Wir ha$0 yesterday.", f"{BICYCLES} Wir ha$0"],
)
def test_leftovers_of_a_copy_are_not_context(marked):
    task = asked(BICYCLES, marked, start=BICYCLES).task
    assert (task.source, task.left, task.right, task.typed) == (BICYCLES, "Wir ", "", "ha")


def test_the_source_completes_from_its_translation():
    task = asked(
        BICYCLES, "We bought two new b$0 yesterday.", start="Wir kauften gestern zwei Räder.", side=SOURCE
    ).task
    assert (task.source, task.left, task.right) == (
        "Wir kauften gestern zwei Räder.",
        "We bought two new ",
        " yesterday.",
    )


@pytest.mark.parametrize(
    "marked",
    [
        "Wir `ha$0` es",
        "Wir `ha$0",
        "Wir [x](ha$0) es",
        "Wir https://a.org/ha$0",
        "```\nha$0\n```",
        "---\nti$0tle: x\n---\n",
        "---\nslug: ha$0\n---\n",
        "# Wir {#ha$0}",
    ],
)
def test_nothing_is_offered_outside_prose(marked):
    assert asked(BICYCLES, marked) is None
