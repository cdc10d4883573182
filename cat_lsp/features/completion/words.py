"""Completes the word at the cursor, on either side of a pair."""

import re
from dataclasses import dataclass, replace

from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track.leftovers import has_leftover, without_leftovers
from cat_lsp.features.completion.cursor import writing_place
from cat_lsp.features.markup.masked_text import StandIns
from cat_lsp.formats.messages.entries import Message
from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.text.elision import APOSTROPHES
from cat_lsp.text.words import typed_before
from cat_models.tasks import Complete, Continue
from cat_text.languages.registry import language_for
from cat_text.letters import UNIT, UNSPACED, is_unspaced, untyped

_OFFERED = 10


@dataclass(frozen=True)
class CompletionContext:
    """The task that a place in a document sets the model, with what it takes to write the answer there."""

    task: Complete
    standins: StandIns
    link: Link | None = None
    around: tuple[str, str] = ("", "")  # the link's text before the typed letters and after them, unmasked
    message: Message | None = None  # that the cursor is in
    straight_on: bool = True  # the user typed up to this word, and did not jump to it

    def spelt(self, text: str) -> str:
        """Escapes a text as it must be typed here."""
        return self.message.escaped(text) if self.message else text

    def suggestions(self, words: list[str], more: str = "") -> list[str]:
        """Lists the model's words, then the source's names, numbers and code. `more` may follow the first word.

        The typed letters are among them only where they come first, as a finished word.
        """
        typed, atoms = self.task.typed, self.standins.atoms
        names = re.findall(rf"[^\W_{UNSPACED}]+", self.task.source)
        written = self.standins.counts(f"{self.task.left} {self.task.right}")
        spelt = {name: _first_word(atoms[name]) if name in atoms else name for name in names if not written[name]}
        names = [
            name
            for name, letters in spelt.items()
            if (name in atoms or (typed and name != typed and not (name.isalpha() and name.islower())))
            and letters
            and untyped(typed, letters) == ""
        ]
        found: dict[str, str] = {}
        words = words[:1] + [word for word in words[1:] if word != typed]
        for word in [*([words[0] + more] if more else []), *words[: _OFFERED - min(len(names), 2)], *names]:
            used = self.standins.pattern.findall(word)
            if all(name in spelt and name in atoms for name in used) and (not used or not typed or word in names):
                found.setdefault(word.lower(), self.standins.written(word))
        return list(found.values())[:_OFFERED]

    def continuation(self, words: list[str]) -> Continue | None:
        """Makes the task that goes on from the best word.

        More words than one are offered only before a letter is typed, or after an elision.
        """
        task = self.task
        if not words or starts_alike(words[0], task.right):
            return None
        if task.typed and not (task.adjacent and words[0].endswith(APOSTROPHES)):
            return None
        return Continue(task.source, task.left + words[0], task.right)

    def before_letters(self) -> "CompletionContext":
        """Gives what was asked before the first letter of this word."""
        return replace(self, task=replace(self.task, typed="", adjacent=True))

    def first_task(self) -> Complete:
        """Makes a task that does most of the work of any first letter here."""
        return replace(self.task, typed=self.task.typed or "e", adjacent=False)

    def next_tasks(self, words: list[str]) -> list[Complete]:
        """Lists what the next key is likely to ask: the next word, or another letter of this one."""
        task = self.task
        if not task.adjacent:
            return []
        if not self.straight_on:
            return [self.first_task()]
        letters = [word[len(task.typed)] for word in words[1:] if word.startswith(task.typed) and word != task.typed]
        longer = [replace(task, typed=task.typed + letter) for letter in dict.fromkeys(letters) if letter.isascii()]
        return longer[:3]


def question(
    pair: Pair, side: Side, cursor: int, typed_from: int | None, *, pinyin: bool = True
) -> CompletionContext | None:
    """Works out what to ask at the cursor. Gives None where no prose belongs, or nothing is there to translate.

    `typed_from` is where the user began to type on up to the cursor; a word that starts later follows its left context.
    """
    document = pair.documents[side]
    line_start = document.lines.starts[document.lines.number(cursor)]
    before: str | None = document.text[max(line_start - 1, 0) : cursor]
    message = None
    if isinstance(document, MessageFile):
        message = block if isinstance(block := document.block_before(cursor), Message) else None
        before = message.before(cursor - document.start_of(message)) if message else None
    if before is None:
        return None
    typed = typed_before(before, pinyin=pinyin and language_for(document.language).typed_as_pinyin)
    start = cursor - len(typed)
    if not document.text.startswith(typed, start) or not (
        place := writing_place(pair, side, line_start, start, cursor)
    ):
        return None
    link, left, right = place
    original = link.texts[side.other]
    over_copy = link.state is State.COPY or link.over_copy
    if not original or (over_copy and side is Side.SOURCE):
        return None
    if over_copy or has_leftover(link.texts[side], original):
        left, right = (without_leftovers(text, original, over_copy=over_copy) for text in (left, right))
    standins = StandIns(original, left, right, syntax=link.syntax)
    gap = " " if before.removesuffix(typed)[-1:].isspace() else ""
    around = (left.strip() + gap).lstrip(), right.strip()
    source, left, right = (standins.mask(text).plain for text in (original, left, right))
    left = (left.strip() + gap).lstrip()
    straight_on = typed_from is not None and typed_from < start
    task = Complete(source, left, right.rstrip(), typed, straight_on or not typed, pinyin)
    return CompletionContext(task, standins, link, around, message, straight_on)


def next_word(asked: CompletionContext) -> Complete | None:
    """Predicts what will be asked once a space follows the cursor."""
    task = asked.task
    left = (task.left + task.typed).rstrip()
    if not left or is_unspaced(left[-1]):
        return None
    return replace(task, left=left + " ", typed="", adjacent=True)


def opening(link: Link, *, pinyin: bool = True) -> CompletionContext:
    """Predicts what will be asked before the first letter of this link's translation."""
    standins = StandIns(source := link.texts[Side.SOURCE], "", "", syntax=link.syntax)
    return CompletionContext(Complete(standins.mask(source).plain, "", "", "", True, pinyin), standins, link)


def starts_alike(a: str, b: str) -> bool:
    """Tells whether two texts start with the same word or mark, in any case."""
    return UNIT.findall(a.lower())[:1] == UNIT.findall(b.lower())[:1]


def _first_word(atom: str) -> str:
    """What a typist would start a code span or a placeholder with. An address is not typed."""
    return "" if "://" in atom else (re.findall(r"[^\W_]+", re.sub(r"\A:[\w:]+:", "", atom)) or ["?"])[0]
