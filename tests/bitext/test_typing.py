"""Links come from what the translator did. `CAT_TYPISTS=1000` tries more pages."""

import os
from itertools import permutations

import pytest

from cat_lsp.bitext.links import State
from cat_lsp.bitext.track import tracker
from cat_lsp.features.completion.words import question
from cat_lsp.text.positions import Replacement
from support.desk import SOURCE, TARGET, Desk
from support.typist import Typist


@pytest.mark.parametrize("seed", sorted({973, *range(int(os.environ.get("CAT_TYPISTS", 60)))}))
def test_each_sentence_keeps_the_link_of_what_it_replaced(root, seed):
    typist = Typist(root, seed)
    for i, cursor in typist.translate():
        asked = question(typist.desk.pair, TARGET, cursor, None)
        assert asked is None or asked.link.texts[SOURCE] == typist.sources[i], typist.played
    links = [link for link in typist.desk.links if link[0] in typist.sources or link[1] in typist.targets]
    assert links == list(zip(typist.sources, typist.targets, strict=True)), typist.played


def test_the_first_heading_of_an_empty_file_goes_past_the_front_matter():
    desk = Desk("---\ntitle: Notes\ndescription: About fruit\nweight: 3\n---\n\n# Fruit salad\n\nWash it.\n", "")
    assert question(desk.set(TARGET, "# ").pair, TARGET, 2, None).link.texts[SOURCE] == "Fruit salad"
    for cursor in desk.type(TARGET, 2, "Obstsalat"):
        assert desk.pair.at(TARGET, cursor).texts[SOURCE] == "Fruit salad"


def test_a_long_sentence_that_is_written_as_two_keeps_both():
    long = "Heat the oven well before you begin, since the dough will not rise in a cold one, and then butter the tin."
    desk = Desk(f"{long}\n\nThe cake takes 40 minutes.\n\nLet it cool down on a rack.\n", "")
    first = "Heize den Ofen gut vor, bevor du anfängst, denn in einem kalten Ofen geht der Teig überhaupt nicht auf."
    list(desk.type(TARGET, 0, f"{first} Fette dann die Form.\n\nDer Kuchen braucht 40 Minuten."))
    assert desk.links[:2] == [
        (long, f"{first} Fette dann die Form."),
        ("The cake takes 40 minutes.", "Der Kuchen braucht 40 Minuten."),
    ]


def test_a_copy_is_cut_as_its_source_is():
    desk = Desk(*["The pole is 5 ft. The end is red.\n"] * 2)  # German rules read "ft." as no sentence's end
    desk.set(TARGET, " The end is red.\n")
    list(desk.type(TARGET, 0, "Der Stab ist 5 Fuß lang."))
    assert desk.links == [("The pole is 5 ft.", "Der Stab ist 5 Fuß lang."), ("The end is red.", "The end is red.")]


PAGE = [
    ("# Fruit salad", "# Obstsalat"),
    ("Anyone can make this at home.", "Das gelingt wirklich jedem zu Hause."),
    ("## What you need", "## Was du brauchst"),
    ("Buy ripe pears and a few grapes.", "Kaufe reife Birnen und einige Trauben."),
    ("## How to serve it", "## So wird er angerichtet"),
    ("Add fresh cream on the top.", "Gib frische Sahne darüber."),
]


def written_in_order(order, page=PAGE):
    """Each block is typed in its place in an empty file. Yields the desk and the block's end."""
    desk = Desk("".join(f"{source}\n\n" for source, _ in page), "")
    for count, i in enumerate(order):
        at = sum(len(page[done][1]) + 2 for done in order[:count] if done < i)
        desk.set(TARGET, desk.text(TARGET)[:at] + "\n\n" + desk.text(TARGET)[at:])
        *_, end = desk.type(TARGET, at, page[i][1])
        yield desk, end


@pytest.mark.parametrize("order", list(permutations(range(6)))[::23], ids=str)
def test_blocks_that_are_typed_in_any_order_find_their_sources(order):
    for desk, end in written_in_order(order):
        link = desk.pair.at(TARGET, end)
        assert [side[0].block.kind for side in link.segments] == [link.kind] * 2, desk.links
    assert desk.links == [(source.lstrip("# "), target.lstrip("# ")) for source, target in PAGE]


def test_a_heading_goes_to_a_heading_of_its_level_from_its_first_letter():
    desk = Desk("".join(f"{source}\n\n" for source, _ in PAGE), "").set(TARGET, "## ")
    for cursor in desk.type(TARGET, 3, "Was du brauchst"):
        assert desk.pair.at(TARGET, cursor).texts[SOURCE] == "What you need"


def test_a_false_start_does_not_fix_a_guess():
    desk = Desk("".join(f"{source}\n\n" for source, _ in PAGE), "").set(TARGET, "W").set(TARGET, "")
    list(desk.type(TARGET, 0, "## Was du brauchst"))
    assert [link for link in desk.links if link[1]] == [("What you need", "Was du brauchst")]


def test_a_translation_in_another_order_keeps_the_links_that_its_numbers_give():
    desk = Desk("Wait 15 minutes.\n\nLet it cool down.\n\nBake it at 180 degrees.\n", "")
    list(desk.type(TARGET, 0, "Backe ihn bei 180 Grad.\n\nWarte 15 Minuten."))
    assert [target for _, target in desk.links] == ["Warte 15 Minuten.", "", "Backe ihn bei 180 Grad."]


def edit(desk, start, end, text):
    source, target = desk.pair.documents
    desk.pair = tracker.edited(desk.pair, (source, target.with_edits([Replacement(start, end, text)])))


@pytest.mark.parametrize("is_typed", [True, False], ids=["typed", "opened"])
@pytest.mark.parametrize("is_saved", [True, False], ids=["saved", "unsaved"])
@pytest.mark.parametrize("title", ["Obstsalat", "Ein Salat aus viel frischem Obst."])
@pytest.mark.parametrize("fence", [["\n---\n"], "\n---\n"], ids=["at once", "by key"])
def test_a_field_that_was_rewritten_in_unclosed_front_matter_finds_its_source(is_typed, is_saved, title, fence):
    source, unclosed = (
        "---\ntitle: Fruit salad\n---\n\nWash the apples in cold water.\n",
        "---\ntitle: Salat mit viel Obst und Sahne.",
    )
    desk = Desk(source, "" if is_typed else unclosed)
    if is_typed:
        list(desk.type(TARGET, 0, unclosed))
    edit(desk, unclosed.index("Salat"), len(unclosed), title)
    if is_saved:
        desk.save(TARGET)
    for keys in fence:
        desk.set(TARGET, desk.text(TARGET) + keys)
    assert desk.links == [
        ("---", "---"),
        ("Fruit salad", title),
        ("---", "---"),
        ("Wash the apples in cold water.", ""),
    ]
    assert not is_typed or desk.states == [State.MISSING]


COPIES = ["Wash the apples in cold water.", "Cut the pears.", "Serve it."]


@pytest.mark.parametrize(
    ("there", "after"), [([0], [0, 1]), ([0], [0, 1, 2]), ([0], [0, 2]), ([0, 2], [0, 1, 2]), ([1, 2], [0, 1, 2])]
)
@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_copy_that_is_inserted_beside_another_keeps_its_own_link(there, after, gap):
    desk = Desk(" ".join(COPIES), gap.join(COPIES[i] for i in there))
    desk.set(TARGET, gap.join(COPIES[i] for i in after))
    assert desk.links == [(text, text if i in after else "") for i, text in enumerate(COPIES)]
