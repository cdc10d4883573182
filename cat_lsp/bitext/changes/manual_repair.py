"""Whether a translation answers each change of its source. No model is asked, so this goes by what and where."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

from rapidfuzz.distance import OSA, Indel

from cat_lsp.bitext.changes.markup_style import in_one_style
from cat_lsp.bitext.changes.minor import asks, is_minor, meaningful_changes
from cat_lsp.bitext.changes.sentence_diff import (
    Change,
    Token,
    letters,
    literals,
    literals_in_order,
    word_changes,
    words,
)
from cat_lsp.formats.inline.protected import blanked
from cat_lsp.text import negation, signs
from cat_lsp.text.positions import Replacement, replaced
from cat_lsp.text.words import Hunk, word_hunks
from cat_text.letters import is_unspaced

_VERB_LAST = ("ja", "ko", "tr", "hi", "bn", "fa", "ur", "ta", "te", "zh")  # their phrases come in another order
_BEFORE_VERBS = {"", "to", "must", "should", "can", "may", "will", "you", "we", "it", "not", "never", "then", "be"}
_CODE_TOKEN = re.compile(r"\w+|\S")


class Answer(IntEnum):
    """Says how far a translation answers the changes of its source."""

    NONE = 0  # some change has no answer
    SUPPOSED = 1  # each has an edit that may be its answer
    VERIFIED = 2  # each is of numbers, code, addresses or names, and the translation has the new ones


@dataclass(frozen=True)
class RepairLimits:
    """Holds the limits of what counts as a repair.

    Stricter limits mark more repairs as stale; looser ones take more polishing for a repair.
    """

    reach: float = 0.2  # how far an answer may be from its change, as a share of the sentence
    together: float = 0.12  # changes that are closer than this may have one answer
    growth: float = 0.4  # the least share of the source's growth or shrinking that the translation follows
    spare: int = 3  # changed words beyond one for each change, from which the place counts for less
    long: int = 20  # letters by which a source must grow or shrink before that is asked


LIMITS = RepairLimits()


@dataclass(frozen=True)
class Edit:
    """Holds one side of a link, before and after."""

    old: str
    new: str
    language: str


def answer(source: Edit, target: Edit) -> Answer:
    """Judges whether the edit of a target repairs the edit of its source.

    A typo fix, new formatting or an edit at the other end of the sentence is no repair.
    """
    if "\ufffd" in target.old:  # it was in another encoding, so what changed is not known
        return Answer.NONE
    if is_minor(source.old, source.new, source.language, target.language):
        return Answer.VERIFIED if _follows_minor(source, target) else Answer.NONE
    found = _literal_answer(source, target)
    if found is Answer.NONE or not _follows_mood(source, target):
        return Answer.NONE
    asked, given = meaningful_changes(source.old, source.new, source.language), word_changes(target.old, target.new)
    if not asked and literals(source.old) == literals(source.new):  # as when a unit changes its case
        return Answer.NONE if in_one_style(target.old) == in_one_style(target.new) else Answer.SUPPOSED
    asked, given = _without(asked, given, _settled_names(source, target)), _without(given, asked)
    if not asked:
        return found
    if not _follows_length(source, target, asked):
        return Answer.NONE
    if _negations_gained(source) * _negations_gained(target) > 0:  # each language has its own place for one
        asked = [change for change in asked if not _is_negation(change, source.language)]
        given = [change for change in given if not _is_negation(change, target.language)]
    if not any(map(_is_inflection, asked)):
        given = [change for change in given if not _is_typo(change)]
    return Answer.SUPPOSED if _each_has_its_own(_grouped(asked), given, target.language) else Answer.NONE


def answer_in_code(source: Edit, target: Edit) -> Answer:
    """Judges the repair of a block of code.

    What the translator kept of the old code has to go, and the new code has to be there. A comment or a string that was
    translated needs some edit of its own.
    """
    old, new, was, now = (Counter(_CODE_TOKEN.findall(x)) for x in (source.old, source.new, target.old, target.new))
    # The translator's own edits: those that bring in what the source does not have, or take out what it never had.
    is_edited = bool((now - was - new) or (was - now - old))
    found = Answer.VERIFIED
    for hunk in word_hunks(source.old, source.new):
        gone = [x for x in _CODE_TOKEN.findall(source.old[hunk.start : hunk.end]) if new[x] < old[x]]
        come = [x for x in _CODE_TOKEN.findall(source.new[hunk.new_start : hunk.new_end]) if new[x] > old[x]]
        lingering = [x for x in gone if now[x] >= was[x] >= old[x]]
        arrived = [x for x in come if now[x] > was[x] or now[x] == new[x]]
        if not (gone or come) and source.new != target.new:  # only the order is new
            found = min(found, Answer.SUPPOSED if target.old != target.new else Answer.NONE)
        elif lingering and (len(lingering) == len(gone) or len(gone) <= 3):
            return Answer.NONE
        elif len(arrived) < len(come) or not all(was[x] or arrived for x in gone):
            if not is_edited:
                return Answer.NONE
            found = Answer.SUPPOSED
    return found


def partly_answered(source: Edit, target: Edit) -> str | None:
    """Gives the old source with those of its changes that the target made word for word, if it made no others."""
    given = Counter(_swap(target.old[h.start : h.end], target.new[h.new_start : h.new_end]) for h in _hunks(target))
    edits = []
    for hunk in _hunks(source):
        come = source.new[hunk.new_start : hunk.new_end]
        if given[swap := _swap(source.old[hunk.start : hunk.end], come)] > 0:
            given[swap] -= 1
            edits.append(Replacement(hunk.start, hunk.end, come))
    return replaced(source.old, edits) if edits and not +given else None


@lru_cache(maxsize=4096)
def misfit(source: str, target: str, languages: tuple[str, str]) -> int:
    """Counts how many literals, negations and question marks only one of the two has."""
    ours, theirs = (
        Counter(_address(x) if _is_localisable(x) else x for x in literals_in_order(text)) for text in (source, target)
    )
    count = (ours - theirs).total() + (theirs - ours).total() + (asks(source) != asks(target))
    if all(map(negation.is_known, languages)):
        count += _denies(source, languages[0]) != _denies(target, languages[1])
    return count


def _literal_answer(source: Edit, target: Edit) -> Answer:
    old, new, was, now = map(literals, (source.old, source.new, target.old, target.new))
    lost, gained = old - new, new - old
    unquoted = {x for x in lost if x[0] == "`" and x.strip("`") in blanked(source.new)}
    if any(now[x] > new[x] and now[x] >= was[x] for x in lost if x not in unquoted):
        return Answer.NONE  # the old number or code still stands
    if any(x.isdigit() for x in now - was - new) and any(x.isdigit() and not now[x] for x in was & new):
        return Answer.NONE  # a number that was right has gone
    if not lost and not gained:
        if literals_in_order(source.old) == literals_in_order(source.new) or word_changes(source.old, source.new):
            return Answer.VERIFIED
        # Two literals changed places.
        return Answer.NONE if literals_in_order(target.old) == literals_in_order(target.new) else Answer.VERIFIED
    missing = [x for x in gained if now[x] < new[x] and now[x] <= was[x]]
    unseen = [x for x in lost if not was[x]]
    if not missing and (gained or not unseen):
        return Answer.VERIFIED
    # The translator may write a literal in their own way: a translated anchor, or a number as a word.
    own = [x for x in now - was if x not in new]
    rewritten = bool(word_changes(target.old, target.new))
    for literal in missing:
        if (own and unseen) or any(_is_version_of(literal, x) for x in own):
            continue
        if literal[0] == "`" and literal.strip("`") in target.new:
            continue
        if _is_localisable(literal) and any(_address(literal) == _address(x) for x in now) and not unseen:
            continue
        if not (rewritten and _may_be_a_word(literal) and not own):
            return Answer.NONE
    return Answer.SUPPOSED if target.old != target.new else Answer.NONE


def _is_version_of(literal: str, theirs: str) -> bool:
    if _is_localisable(literal) and _is_localisable(theirs):
        return _address(literal) == _address(theirs) or Indel.normalized_similarity(literal, theirs) > 0.5
    has_words = "<" in literal or " " in literal  # a tag's attribute, or a placeholder in code
    return has_words and literal[0] == theirs[0] and re.findall(r"\d+", literal) == re.findall(r"\d+", theirs)


def _is_localisable(literal: str) -> bool:
    return literal[0] == "]"


def _address(link: str) -> str:
    return re.split(r'[#)" ]', link)[0].rstrip("/")


def _may_be_a_word(literal: str) -> bool:
    return (literal.isdigit() and len(literal) <= 2) or bool(signs.SIGN.fullmatch(literal))


def _denies(text: str, language: str) -> bool:
    return negation.count(blanked(text), language) > 0


def _negations_gained(edit: Edit) -> int:
    return negation.count(blanked(edit.new), edit.language) - negation.count(blanked(edit.old), edit.language)


def _is_negation(change: Change, language: str) -> bool:
    return all(negation.count(word.text, language) for word in (*change.gone, *change.come))


def _follows_mood(source: Edit, target: Edit) -> bool:
    """A sentence that becomes a negation or a question, or stops being one, takes its translation along."""
    if asks(source.old) != asks(source.new) and asks(target.old) == asks(target.new) == asks(source.old):
        return False
    if not (negation.is_known(source.language) and negation.is_known(target.language)):
        return True
    old, new = (negation.count(blanked(text), source.language) for text in (source.old, source.new))
    was, now = (negation.count(blanked(text), target.language) for text in (target.old, target.new))
    if new > old:
        return now > was or now >= new
    return new == old or now < was or now <= new


def _follows_minor(source: Edit, target: Edit) -> bool:
    """A minor change asks for nothing, so any edit will do that is not a typo fix of its own."""
    if literals(source.old) != literals(source.new):  # words became code, or code words
        return not literals(source.new) - literals(source.old) - literals(target.new) and target.old != target.new
    if word_changes(source.old, source.new):
        return bool(word_changes(target.old, target.new))
    if re.sub(r"\W", "", source.old) != re.sub(r"\W", "", source.new):  # capitals
        come = [source.new[hunk.new_start : hunk.new_end] for hunk in _hunks(source)]
        return target.old != target.new or all(words in target.new for words in come)
    return target.old != target.new


def _settled_names(source: Edit, target: Edit) -> set[str]:
    """The names that changed in the source, where the target has the new ones and not the old ones."""
    old, new = ({x.text for x in words(text) if x.is_name} for text in (source.old, source.new))
    theirs = {x.text for x in words(target.new)}
    if old - new and new - old and new - old <= theirs and not (old - new) & theirs:
        return old ^ new
    return set()


def _without(changes: list[Change], others: list[Change], settled: set[str] | None = None) -> list[Change]:
    """Without the words that went or came in both languages alike."""

    def shared(run: tuple[Token, ...], theirs: set[str]) -> tuple[Token, ...]:
        known = theirs | (settled or set())
        return tuple(x for x in run if x.text not in known or not (x.is_name or len(x.text) > 3))

    gone, come = {x.text for c in others for x in c.gone}, {x.text for c in others for x in c.come}
    left = []
    for change in changes:
        rest = shared(change.gone, gone), shared(change.come, come)
        anchors = frozenset(x.text for x in {*change.gone, *change.come} - {*rest[0], *rest[1]})
        left.append(replace(change, gone=rest[0], come=rest[1], anchors=anchors))
    return [change for change in left if change.gone or change.come]


def _follows_length(source: Edit, target: Edit, asked: list[Change]) -> bool:
    """Deleting the old words is half of a repair, and one new word is no answer to a new clause."""
    old, new, was = (len(letters(tuple(words(text)))) for text in (source.old, source.new, target.old))
    given, growth = word_changes(target.old, target.new), new - old
    answered = sum(len(letters(c.come if growth > 0 else c.gone)) for c in given) * max(old, 1) / max(was, 1)
    if abs(growth) >= LIMITS.long and answered / abs(growth) < LIMITS.growth:
        return False
    only_deleted = not any(c.come and not letters(c.gone).startswith(letters(c.come)) for c in given)
    return not (only_deleted and growth >= 0 and any(change.come for change in asked))


def _is_inflection(change: Change) -> bool:
    """Words only gained or lost an ending, which a translation may follow with a letter or two."""
    short, long = sorted((letters(change.gone), letters(change.come)), key=len)
    return bool(short) and (long.startswith(short[:-1]) or {short, long} <= {"a", "an", "the", "this", "these"})


def _is_typo(change: Change) -> bool:
    old, new = letters(change.gone), letters(change.come)
    if not old or not new or is_unspaced(old[0]):
        return False
    return OSA.distance(old, new) <= (2 if min(len(old), len(new)) >= 8 else 1)


def _may_be_verb(change: Change) -> bool:
    """Of an English source. German and Dutch may have the verb or its particle anywhere, and write no capital."""
    return len(change.gone) == len(change.come) == 1 and change.lead in _BEFORE_VERBS


def _grouped(changes: list[Change]) -> list[Change]:
    groups = changes[:1]
    for change in changes[1:]:
        last = groups[-1]
        if change.start - last.end <= LIMITS.together:
            gone, come = last.gone + change.gone, last.come + change.come
            groups[-1] = replace(last, gone=gone, come=come, end=change.end, anchors=last.anchors | change.anchors)
        else:
            groups.append(change)
    return groups


def _each_has_its_own(asked: list[Change], given: list[Change], language: str) -> bool:
    """Each changed word of the target can answer one change nearby."""
    room = {}
    for change in given:
        longer = max(change.gone, change.come, key=len)
        room[change] = max(len(longer) // 3, 1) if is_unspaced(longer[0].text[0]) else len(longer)

    def distance(ours: Change, theirs: Change) -> float:
        apart = max(ours.start - theirs.end, theirs.start - ours.end)
        if language.partition("-")[0] in _VERB_LAST:
            apart = min(apart, max(1 - ours.end - theirs.end, theirs.start - 1 + ours.start))
        if (not ours.gone and not theirs.gone) or (not ours.come and not theirs.come):
            return apart / 3  # both only gained words, or only lost some, which says more than the place
        is_verb = (
            language in ("de", "nl") and _may_be_verb(ours) and not any(x.is_name for x in theirs.gone + theirs.come)
        )
        return 0 if is_verb or ours.anchors & theirs.anchors else apart

    # A sentence with more edits than it needed has been worked over, in whatever order its language has.
    is_worked_over = len(given) > len(asked) or (len(asked) == 1 and sum(room.values()) > LIMITS.spare)
    reach = 2.5 * LIMITS.reach if is_worked_over else LIMITS.reach
    for change in asked:
        near = [x for x in given if room[x] and distance(change, x) <= reach]
        if not near:
            return False
        room[min(near, key=lambda x: distance(change, x))] -= 1
    return True


def _hunks(edit: Edit) -> list[Hunk]:
    return word_hunks(edit.old, edit.new)


def _swap(gone: str, come: str) -> tuple[str, str]:
    return gone.strip(), come.strip()
