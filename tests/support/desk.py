"""A pair on a desk: the core of the server, with no protocol around it."""

import asyncio

from cat_lsp.bitext import baseline_rules
from cat_lsp.bitext.links import Side, State
from cat_lsp.bitext.track import tracker
from cat_lsp.features.fixes import quick_fixes
from cat_lsp.features.fixes.batch import Batch
from cat_lsp.formats.document import Document
from cat_lsp.inference.ask import no_model
from cat_lsp.services.resync import Resolver
from cat_lsp.text.positions import replaced

SOURCE, TARGET = Side


def asking(engine):
    async def ask(task):
        return engine.answer(task)

    return ask if engine else no_model


class Desk:
    def __init__(self, source, target, language="de", format="markdown"):
        documents = Document(format, "en").edited(source), Document(format, language).edited(target)
        self.pair = tracker.align_initial(documents)

    def text(self, side):
        return self.pair.documents[side].text

    def set(self, side, text):
        document = self.pair.documents[side].edited(text)
        self.pair = tracker.edited(self.pair, side.put(document, self.pair.documents))
        return self

    def replace(self, side, old, new):
        assert old in self.text(side)
        return self.set(side, self.text(side).replace(old, new, 1))

    def type(self, side, at, text):
        """Yields the cursor after each key."""
        for key in text:
            self.set(side, self.text(side)[:at] + key + self.text(side)[at:])
            at += 1
            yield at

    def save(self, side):
        self.pair = baseline_rules.saved(self.pair, side)
        return self

    @property
    def links(self):
        return [link.texts for link in self.pair.links if any(link.texts)]

    @property
    def drifted(self):
        return [link for link in self.pair.links if link.state is not State.IN_STEP]

    @property
    def states(self):
        return [link.state for link in self.drifted]

    @property
    def to_review(self):
        return sum(link.needs_review for link in self.pair.links)

    def resync_all(self, engine=None, words=None):
        """`words` stands in for the memory."""

        async def remembered(texts, into):
            return {text: words[text] for text in texts} if words else {}

        batch = Batch(self.pair, two_way=False)
        asyncio.run(Resolver(remembered, lambda into: asking(engine)).resync_all(batch, {}))
        assert replaced(self.text(TARGET), batch.edits().get(TARGET, [])) == batch.pair.documents[TARGET].text
        self.pair = batch.pair
        return self.text(TARGET)

    def fix(self, action=None, engine=None, text=None):
        """Takes the first drifted link's preferred fix, or the one with that action."""
        link = self.drifted[0]
        fix = next(f for f in quick_fixes.fixes(link) if (f.action == action if action else f.preferred))
        if text is None:
            fix = asyncio.run(quick_fixes.resolve_fix(self.pair, link, fix, asking(engine)))
        else:
            fix = quick_fixes.Fix(fix.action, fix.side, text=text)
        batch = Batch(self.pair, two_way=False)
        batch.choose(link, fix)
        self.pair = batch.pair
        return self.text(fix.side)
