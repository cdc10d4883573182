"""Links come from what the translator did. `CAT_TYPISTS=1000` tries more pages."""

import os

import pytest

from cat_lsp.assist.complete import question
from desk import SOURCE, TARGET, Desk
from typist import Typist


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
