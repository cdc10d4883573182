"""Catalogs on a desk: one bilingual file, or a file for each language."""

from cat_lsp.bitext.links import Side
from cat_lsp.bitext.track import message_keys
from cat_lsp.formats.messages import file_edits
from cat_lsp.formats.messages.file_edits import messages_of
from cat_lsp.formats.messages.message_file import MessageFile, bilingual
from cat_lsp.text.positions import replaced

HEADER = """msgid ""
msgstr ""
"Content-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\\n"

"""


class CatalogDesk:
    def __init__(self, format, *texts, language="de"):
        self.one_file = len(texts) == 1
        empty = (
            bilingual(format, "en", language) if self.one_file else (MessageFile(format, x) for x in ("en", language))
        )
        self.pair = message_keys.align_initial(tuple(c.edited(text) for c, text in zip(empty, texts * 2, strict=False)))

    @property
    def target(self):
        return self.pair.documents[Side.TARGET]

    @property
    def texts(self):
        return [link.texts for link in self.pair.links if any(link.texts)]

    @property
    def states(self):
        return [link.state.name for link in self.pair.links if any(link.texts)]

    def set(self, text, side=Side.TARGET):
        catalogs = (
            c.edited(text) if self.one_file or s is side else c for s, c in zip(Side, self.pair.documents, strict=True)
        )
        self.pair = message_keys.edited(self.pair, tuple(catalogs))
        return text

    def replace(self, old, new, side=Side.TARGET):
        assert old in self.pair.documents[side].text
        return self.set(self.pair.documents[side].text.replace(old, new, 1), side)

    def apply(self, edits):
        return self.set(replaced(self.target.text, edits))

    def write(self, index, text, fuzzy=None):
        sources, targets = self.pair.links[index].segments
        original = messages_of(sources)[0]
        if targets:
            return self.apply(file_edits.rewriting(self.target, targets, text, original, fuzzy=fuzzy))
        before = self.pair.neighbour(self.pair.links[index], Side.TARGET, -1)
        after = before.segments[Side.TARGET][-1].block if before else None
        return self.apply(file_edits.inserting(self.target, after, original, text))
