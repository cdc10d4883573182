"""Features and checks read a sentence with its format's inline syntax, so a product in plain text is no emphasis."""

import asyncio

import pytest

from cat_lsp.bitext.links import Side
from cat_lsp.checks.runner import Checker
from cat_lsp.features.completion import words
from cat_lsp.features.resync.smallest_edit import post_edit
from cat_lsp.formats.document import Document
from cat_lsp.memory.terms.glossary import Glossary
from cat_models.tasks import Direction, Locate, Resync, Translate
from support.desk import Desk, asking

EN, DE = "The red box is 2*3*4 in size.\n", "Die rote Kiste ist 2*3*4 groß.\n"


class Model:
    """Gives one answer to every task, and keeps the tasks."""

    def __init__(self, text):
        self.text, self.tasks = text.strip(), []

    def answer(self, task):
        self.tasks.append(task)
        return [(1, 3)] if isinstance(task, Locate) else [self.text]


@pytest.mark.parametrize(("format", "product"), [("plain", "2*3*4"), ("markdown", "234")])
def test_completion_shows_the_model_the_product(format, product):
    pair = Desk(EN, DE, format=format).pair
    task = words.question(pair, Side.TARGET, DE.index("oß"), None).task
    assert (task.source, task.left) == (f"The red box is {product} in size.", f"Die rote Kiste ist {product} ")
    assert words.opening(pair.links[0]).task.source == task.source


def test_a_translation_keeps_the_product():
    model = Model(DE)
    desk = Desk("Hello there.\n", "Hallo.\n", format="plain").set(Side.SOURCE, f"Hello there.\n\n{EN}")
    assert desk.fix(engine=model) == f"Hallo.\n\n{DE}"
    assert [task.source for task in model.tasks] == [EN.strip()]


def test_emphasis_is_carried_into_a_language_without_spaces():
    desk = Desk("Hello there.\n", "你好。\n", "zh", "plain").set(Side.SOURCE, "Hello there.\n\nIt is *very* hot.\n")
    assert desk.fix(engine=Model("它非常热。")) == "你好。\n\n它*非常*热。\n"


def test_a_resync_keeps_the_product():
    model = Model(DE.replace("rote", "blaue"))
    assert Desk(EN, DE, format="plain").replace(Side.SOURCE, "red", "blue").fix(engine=model).strip() == model.text
    assert model.tasks == [Resync(EN.strip(), EN.replace("red", "blue").strip(), DE.strip())]


def test_a_post_edit_keeps_the_product():
    model, wrong = Model(DE), DE.replace("rote", "blaue").strip()
    assert asyncio.run(post_edit(EN.strip(), wrong, Document("plain", "de"), asking(model))) == model.text
    assert model.tasks == [Translate(EN.strip(), 1), Resync(None, EN.strip(), wrong)]


@pytest.mark.parametrize("product", ["2*5*4", "7*3*4", "2*3*4*5"])
def test_a_changed_factor_is_carried_without_a_model(product):
    assert Desk(EN, DE, format="plain").replace(Side.SOURCE, "2*3*4", product).fix() == DE.replace("2*3*4", product)


@pytest.mark.parametrize(("product", "codes"), [("2*3*4", []), ("2 × 3 × 4", []), ("2*7*4", ["number"])])
def test_the_checks_read_a_product_as_numbers(product, codes):
    pair = Desk(EN, DE.replace("2*3*4", product), format="plain").pair
    assert [finding.code for finding in Checker(Glossary((), Direction("en", "de"))).findings(pair)] == codes
