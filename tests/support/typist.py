"""Translates a page over its copy in random orders and ways, and keeps its own record of the links."""

import random
import re

from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import tracker
from cat_lsp.formats.document import Document
from cat_lsp.project.baselines import local_store
from cat_lsp.text.positions import Replacement
from support.desk import TARGET, Desk

# Nothing but the order of the work tells these apart: they have no names or numbers, and like lengths.
SENTENCES = [
    ("Wash the apples in cold water.", ["Die Äpfel kalt abwaschen.", "Kaltes Wasser nehmen. Die Äpfel damit waschen."]),
    ("Cut the pears into small pieces.", ["Die Birnen klein schneiden.", "Birnen zerteilen, würfeln usw."]),
    ("Serve it with fresh cream.", ["Mit frischer Sahne servieren.", "dazu passt Sahne"]),
    ("Leave the dough to rest.", ["Den Teig ruhen lassen.", "Der Teig muss ruhen! Lange sogar."]),
    ("Do not stir it too often!", ["Nicht zu oft umrühren!", "Wer oft rührt, verdirbt den Brei, sagt man hier."]),
    ("Is the oven hot enough?", ["Ist der Ofen heiß genug?", "„Heiß genug?“"]),
    ("Sprinkle sugar on the top.", ["Zucker darüber streuen.", "Zuckern."]),
    ("Keep the rest in the fridge.", ["Den Rest kühl lagern.", "Reste halten bis zum 3."]),
]
LEADS = [" ", " ", "\n", "\n\n", "\n\n## ", "\n\n- ", "\n\n1. ", "\n\n> "]


class Typist:
    def __init__(self, root, seed):
        self.root, self.random, self.played = root, random.Random(seed), []
        chosen = self.random.sample(SENTENCES, self.random.randint(3, 7))
        self.sources, self.choices = [source for source, _ in chosen], [targets for _, targets in chosen]
        self.leads = [self.random.choice(["", "# ", "---\nweight: 3\n---\n\n"])]
        for _ in chosen[1:]:
            self.leads.append(self.random.choice(LEADS[3:] if "#" in self.leads[-1] else LEADS))
        self.targets = list(self.sources)
        self.desk = Desk(self.page(), self.page())

    def page(self, upto=None):
        parts = "".join(lead + text for lead, text in list(zip(self.leads, self.targets, strict=True))[:upto])
        return parts + ("\n" if upto is None else self.leads[upto])

    def translate(self):
        """Each sentence once, and some of them a second time. Yields the index and the cursor after each key."""
        order = list(range(len(self.sources)))
        order = self.random.choice([order, order[::-1], self.random.sample(order, len(order))])
        for i in order + self.random.sample(order, self.random.randint(0, 2)):
            ways = [self.deleted_and_typed, self.typed_over_a_selection, self.pasted, self.rubbed_out]
            if self.targets[i] == self.sources[i]:
                ways += [self.typed_in_front, self.cleared_with_another]
            way, text = self.random.choice(ways), self.random.choice(self.choices[i])
            self.played.append((way.__name__, i, text))
            for cursor in way(i, len(self.page(i)), text):
                yield i, cursor
                self.maybe_interrupted()
            self.targets[i] = text
            assert self.desk.text(TARGET) == self.page()

    def deleted_and_typed(self, i, at, text):
        self.edit(at, at + len(self.targets[i]), "")
        yield at
        yield from self.typed(at, text)

    def typed_over_a_selection(self, i, at, text):
        self.edit(at, at + len(self.targets[i]), text[0])
        yield from self.typed(at + 1, text[1:])

    def pasted(self, i, at, text):
        self.edit(at, at + len(self.targets[i]), text)
        yield at + len(text)

    def rubbed_out(self, i, at, text):
        for end in range(at + len(self.targets[i]), at, -1):
            self.edit(end - 1, end, "")
        yield from self.typed(at, text)

    def typed_in_front(self, i, at, text):
        yield from self.typed(at, text + " ")
        self.edit(at + len(text), at + len(text) + 1 + len(self.targets[i]), "")

    def cleared_with_another(self, i, at, text):
        """The next copy is deleted first, unless a second sentence would then be taken for its translation."""
        is_copy = i + 1 < len(self.sources) and self.targets[i + 1] == self.sources[i + 1]
        if is_copy and not (self.leads[i + 1] == " " and re.search("[.!] ", text)):
            start = len(self.page(i + 1))
            self.edit(start, start + len(self.targets[i + 1]), "")
            self.targets[i + 1] = ""
        yield from self.deleted_and_typed(i, at, text)

    def typed(self, at, text):
        for key in text:
            self.edit(at, at, key)
            at += 1
            yield at

    def edit(self, start, end, text):
        source, target = self.desk.pair.documents
        self.desk.pair = tracker.edited(self.desk.pair, (source, target.with_edits([Replacement(start, end, text)])))

    def maybe_interrupted(self):
        """By a save, or by a restart."""
        if (chance := self.random.random()) < 0.1:
            self.desk.save(TARGET)
        if chance < 0.02:
            self.played.append("restart")
            paths, texts = (self.root / "a", self.root / "b"), [document.text for document in self.desk.pair.documents]
            local_store.save(*paths, self.desk.pair)
            empty = Document("markdown", "en"), Document("markdown", "de")
            documents = tuple(document.edited(text) for document, text in zip(empty, texts, strict=True))
            self.desk.pair = tracker.resumed(Pair(empty, local_store.load(*paths).links), documents)
