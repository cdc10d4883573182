"""Links come from what the translator did. `CAT_TYPISTS=1000` tries more pages."""

import os

import pytest

from cat_lsp.assist.complete import question
from desk import SOURCE, TARGET, Desk
from typist import Typist


@pytest.mark.parametrize("seed", range(int(os.environ.get("CAT_TYPISTS", 60))))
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
