"""The smallest change to a translation that brings it in step with its changed source."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from cat_lsp.features.markup.masked_text import Masked, StandIns
from cat_lsp.features.markup.tags import retagged
from cat_lsp.features.resync.literal_changes import carry, same_words, shared_standins
from cat_lsp.features.translate import soundness
from cat_lsp.features.translate.fresh_translation import translation
from cat_lsp.features.translate.typography import in_house_style, with_closed_emphasis
from cat_lsp.formats.document import Document
from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.protected import blanked, markup
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.inference.ask import Ask
from cat_lsp.text.words import joined, similarity
from cat_models.tasks import CannotAnswer, Resync
from cat_text.letters import WORD

_REWRITTEN = 0.2  # below this likeness to the old source, nothing of the old translation is worth keeping
_UNRELATED = 0.3  # the same, for the likeness to a fresh translation
_OFFERED = 3


@dataclass(frozen=True)
class MaskedChange:
    """A change of the source, masked, with all that needs no model carried over already."""

    standins: StandIns
    old: Masked
    new: Masked
    target: Masked
    task: Resync

    @staticmethod
    def of(
        old_source: str, new_source: str, target: str, language: str, syntax: InlineSyntax = ALL_MARKUP
    ) -> "MaskedChange":
        standins = shared_standins(old_source, new_source, target, syntax)
        old, new, theirs = (standins.mask(text) for text in (old_source, new_source, target))
        carried = carry(old.plain, new.plain, theirs.plain, standins, language)
        return MaskedChange(standins, old, new, theirs, Resync(carried.source, new.plain, carried.target))

    @property
    def old_source(self) -> str:
        """The old source, with the changes that were carried over."""
        return self.task.old_source or ""

    @property
    def needs_model(self) -> bool:
        return not same_words(self.old_source, self.task.new_source)

    def leaves_meaning_behind(self, plain: str) -> bool:
        """Whether the source now says something else, and `plain` has the old words."""
        before, after = ([*filter(str.isalpha, WORD.findall(text))] for text in (self.task.target, plain))
        return before == after and self.needs_model and soundness.changes_meaning(self.old_source, self.task.new_source)

    def keeps_atoms(self, plain: str) -> bool:
        """Whether `plain` gained and lost the atoms that the source did, and no others."""
        before, after, theirs, now = map(
            self.standins.counts, (self.old_source, self.task.new_source, self.task.target, plain)
        )
        own = theirs - before
        return now in (theirs + after - before, theirs - before + after - (before - theirs) - (own & after))

    def is_sound(self, plain: str) -> bool:
        """Whether `plain` answers the whole change of atoms, signs and numbers, and spoils no other word."""
        texts = [self._literal(text) for text in (self.old_source, self.task.new_source, self.task.target, plain)]
        return (
            self.keeps_atoms(plain)
            and soundness.follows_signs(*texts)
            and soundness.follows_numbers(*texts)
            and soundness.keeps_names(*texts)
            and not soundness.rewords_needlessly(*texts)
            and not soundness.cuts_word(self.task.target, plain)
        )

    def _literal(self, plain: str) -> str:
        return blanked(self.standins.written(plain), "x", self.standins.syntax)


async def resync(old_source: str, new_sentences: list[str], target: str, document: Document, ask: Ask) -> list[str]:
    """Lists versions of `target` that follow the source's change, the best first.

    One is `target` itself where that may still be correct. `document` is the one that `target` is in.
    """
    new_source, syntax = joined(new_sentences), document.rules.inline
    revision = MaskedChange.of(old_source, new_source, target, document.language, syntax)
    if revision.needs_model and similarity(revision.old_source, revision.new.plain) < _REWRITTEN:
        return [await translation(new_sentences, ask, document.text, syntax=syntax)]
    found = await ask(revision.task) if revision.needs_model else [revision.task.target]
    versions: list[str] = []
    for plain in filter(revision.is_sound, found):
        reworded = revision.target.reworded(in_house_style(plain, revision.target.plain, document.text))
        masked = await retagged(reworded, revision.target, revision.old, revision.new, ask)
        text = _with_hard_break(revision.standins.unmask(masked), old_source, new_source)
        if text != target and revision.leaves_meaning_behind(plain):
            break  # this would pass off the change of code, numbers or markup as the whole
        if Counter(markup(text, syntax)) == _expected_markup(masked, revision.standins):
            versions.append(with_closed_emphasis(text) if text != target else text)
        if len(versions) == _OFFERED:
            break
    if not versions:
        raise CannotAnswer(
            "The model found no edit that makes the whole change and keeps this sentence's code and markup."
        )
    return list(dict.fromkeys(versions))


async def post_edit(source: str, target: str, document: Document, ask: Ask) -> str:
    """Edits a target to say what its source does, where no baseline shows what changed."""
    standins = StandIns(source, target, syntax=document.rules.inline)
    original, theirs = standins.mask(source), standins.mask(target)
    with suppress(CannotAnswer):
        fresh = await translation([source], ask, document.text, quick=True, syntax=standins.syntax)
        if similarity(fresh, target) < _UNRELATED:
            return fresh
    for plain in await ask(Resync(None, original.plain, theirs.plain)):
        keeps_atoms = standins.counts(plain) in map(standins.counts, (original.plain, theirs.plain))
        if keeps_atoms and not same_words(plain, theirs.plain):
            return standins.unmask(theirs.reworded(in_house_style(plain, theirs.plain, document.text)))
    raise CannotAnswer("The model found no edit of this sentence.")


def _with_hard_break(text: str, old_source: str, new_source: str) -> str:
    """Follows the backslash that ends a Markdown line."""
    had, has = (source.endswith("\\") and not source.endswith("\\\\") for source in (old_source, new_source))
    if had == has:
        return text
    return text.removesuffix("\\") + ("\\" if has else "")


def _expected_markup(masked: Masked, standins: StandIns) -> Counter[str]:
    names = standins.pattern.findall(masked.plain)
    atoms = [span for name in names for span in markup(standins.written(name), standins.syntax)]
    return Counter([*atoms, *(half for tag in masked.tags if tag.close for half in (tag.open, tag.close))])
