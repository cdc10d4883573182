"""Carries changes of code, addresses, numbers, signs and final punctuation to the other language, with no model."""

import re
from collections import Counter
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from cat_lsp.features.markup.masked_text import StandIns, atoms_of
from cat_lsp.formats.inline.destinations import destinations_in_markup
from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.text.addresses import Address, followed
from cat_lsp.text.positions import Replacement, replaced
from cat_lsp.text.signs import signs
from cat_lsp.text.words import WIDE, Hunk, hunks, trimmed
from cat_text.languages.registry import language_for
from cat_text.letters import UNIT, UNSPACED, WORD

_TOKEN = re.compile(rf"\d+(?:[.,]\d+|[ \xa0\u202f]\d{{3}}\b)*(?![^\W{UNSPACED}])|{UNIT.pattern}")
_FINAL = re.compile(r"[ \xa0\u202f]*([.:;!?…。：；！？]*)\Z")
_WIDE_MARKS = str.maketrans(".:;!?", "。：；！？")
_NARROW_MARKS = str.maketrans("。：；！？", ".:;!?")


@dataclass(frozen=True)
class Carried:
    """A source and its target, after the changes that need no model were made in both."""

    source: str  # the old source, with the changes that were carried
    target: str


def patched(old: str, new: str, theirs: str) -> str:
    """Makes the change from `old` to `new` in the translator's version of `old`, such as a link under /de/."""
    if old == new or (old != theirs and _is_placeholder(old) and _is_placeholder(new) and same_words(old, new)):
        return theirs
    if old == theirs:
        return new
    places = [destinations_in_markup(text) for text in (old, new, theirs)]
    if all(len(found) == 1 for found in places):
        parts = [(text[:a], text[a:b], text[b:]) for text, ((a, b),) in zip((old, new, theirs), places, strict=True)]
        heads, addresses, tails = zip(*parts, strict=True)
        return _merged(*heads) + (followed(*addresses) or _moved_address(*addresses)) + _merged(*tails)
    return _merged(old, new, theirs)


def _moved_address(old: str, new: str, theirs: str) -> str:
    """The translator's is another page, such as a translated article. It stays while the source's page does."""
    if old.partition("#")[0] == new.partition("#")[0] and new.partition("#")[0]:
        return theirs
    return _merged(old, new, theirs) if Address.of(old).site == Address.of(new).site else new


def _merged(old: str, new: str, theirs: str) -> str:
    """Both changes, word by word; `new` where they meet."""
    spans = [m.span() for m in UNIT.finditer(old)], [m.span() for m in UNIT.finditer(new)]
    ours = hunks(old, new, spans)
    local = hunks(old, theirs, (spans[0], [m.span() for m in UNIT.finditer(theirs)]))
    made = {(h.start, h.end, theirs[h.new_start : h.new_end]) for h in local}
    ours = [h for h in ours if (h.start, h.end, new[h.new_start : h.new_end]) not in made]
    if any((a.start < b.end and b.start < a.end) or (a.start, a.end) == (b.start, b.end) for a in ours for b in local):
        return new
    edits = [Replacement(h.start, h.end, new[h.new_start : h.new_end]) for h in ours]
    return replaced(old, [*(Replacement(h.start, h.end, theirs[h.new_start : h.new_end]) for h in local), *edits])


def shared_standins(old_source: str, new_source: str, target: str, syntax: InlineSyntax = ALL_MARKUP) -> StandIns:
    """Gives one name to an atom, its changed form and its localised form, so that a change is carried by renaming."""
    standins = StandIns(old_source, new_source, target, syntax=syntax)
    old, new, theirs = (list(dict.fromkeys(atoms_of(text, syntax))) for text in (old_source, new_source, target))
    localised = _alike([a for a in old if a not in theirs], [a for a in theirs if a not in old + new], 0.3)
    gone = [atom for atom in old if atom not in new]
    changed = _alike(gone, [atom for atom in new if atom not in old], 0.55)
    # Renaming carries nothing to a target that says the atom in words.
    changed = {a: b for a, b in changed.items() if a in theirs or a in localised or b in theirs}
    for atom in old:
        name = standins.name(atom)
        standins.names |= dict.fromkeys([localised.get(atom, atom), changed.get(atom, atom)], name)
        standins.atoms[name] = patched(atom, changed.get(atom, atom), localised.get(atom, atom))
    return standins


def carry(old: str, new: str, target: str, standins: StandIns, language: str) -> Carried:
    """Repeats in the target each change from `old` to `new` that reads the same in every language.

    All three texts are masked.
    """
    old, target = _final_mark(old, new, target, language)
    before, after, theirs = ([m.span() for m in _TOKEN.finditer(text)] for text in (old, new, target))
    on_source: list[Replacement] = []
    on_target: list[Replacement] = []
    for hunk in hunks(old, new, (before, after)):
        hunk = trimmed(old, new, hunk)
        gone, come = old[hunk.start : hunk.end], new[hunk.new_start : hunk.new_end]
        changes_sign = signs(old) != signs(old[: hunk.start] + come + old[hunk.end :])
        if not _is_literal(gone, come, standins, changes_sign=changes_sign):
            continue
        if _is_answered(gone, come, (old, new), target):
            on_source.append(Replacement(hunk.start, hunk.end, come))
            continue
        edit = _repeated(hunk, old, come, before, target, theirs)
        if edit and not any(edit.start < other.end and other.start < edit.end for other in on_target):
            on_source.append(Replacement(hunk.start, hunk.end, come))
            on_target.append(edit)
    edited = replaced(target, on_target)
    if any(edit.start == 0 and not edit.text for edit in on_target) and new[:1].isupper() and edited[:1].islower():
        edited = re.sub(r"\A[^\W\dA-Z_]+\b", lambda word: word[0].capitalize(), edited)
    return Carried(replaced(old, on_source), edited)


def same_words(a: str, b: str) -> bool:
    """Tells whether two texts have the same words and signs.

    Commas, quotes, hyphens and capitals follow each language's own rules. An operator or a sign does not.
    """
    words = rf"{WORD.pattern}|[%$€£=+&/>≤≥−#@§|]|(?<!\w)-(?=\d)|(?<=\d)[-.,:](?=\d)"
    first, second = ("".join(re.findall(words, text.replace("–", "-"))).lower() for text in (a, b))
    return first == second and signs(a) == signs(b)


def _is_placeholder(atom: str) -> bool:
    """Such as <revision range> or POD's I<file-name>, which a translator puts in their own words."""
    return bool(re.fullmatch(r"I?<[a-z]+(?:[ -][a-z]+)*>", atom))


def _alike(ours: list[str], theirs: list[str], least: float) -> dict[str, str]:
    scored = sorted(((Indel.normalized_similarity(a, b), a, b) for a in ours for b in theirs), reverse=True)
    found: dict[str, str] = {}
    for likeness, a, b in scored:
        if likeness >= least and a not in found and b not in found.values():
            found[a] = b
    return found


def _final_mark(old: str, new: str, target: str, language: str) -> tuple[str, str]:
    before, after, theirs = (_FINAL.search(text) for text in (old, new, target))
    assert before and after and theirs
    was, mark, has = (match[1].translate(_NARROW_MARKS) for match in (before, after, theirs))
    if was == mark or has not in (was, mark):
        return old, target
    spaced_marks, space = tuple(language_for(language).punctuation.space_before), ""
    if mark.startswith(spaced_marks):
        space = theirs[0].removesuffix(theirs[1]) if has.startswith(spaced_marks) else "\xa0"
    written = mark.translate(_WIDE_MARKS) if re.search(f"[{WIDE}]", target) and mark != "::" else space + mark
    return old[: before.start()] + after[0], target if has == mark else target[: theirs.start()] + written


def _is_literal(gone: str, come: str, standins: StandIns, *, changes_sign: bool) -> bool:
    """Whether every word that went or came reads the same in all languages."""

    def literal(word: str, other: str) -> bool:
        inside = [standins.atoms[name] for name in standins.pattern.findall(other) if name in standins.atoms]
        spelt_out = any(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", atom) for atom in inside)
        return spelt_out or bool(re.fullmatch(r"\d+|[A-Za-z]+\d\w*|\w*[a-z][A-Z]\w*", word))

    words = [(word, come) for word in WORD.findall(gone)] + [(word, gone) for word in WORD.findall(come)]
    respelt = gone.lower() == come.lower() and re.search(r"\w[A-Z]", come)  # http to HTTP
    return bool(words or changes_sign) and bool(respelt or all(literal(word, other) for word, other in words))


def _is_answered(gone: str, come: str, sources: tuple[str, str], target: str) -> bool:
    """Whether the target has what came, and lacks what went, as often as the new source and not the old one."""
    went, came, had, wanted, has = (
        Counter(_key(token) for token in _TOKEN.findall(text) if WORD.match(token) or signs(f" {token}1"))
        for text in (gone, come, *sources, target)
    )
    return bool(came - went) and all(
        has[token] == wanted[token] != had[token] for token in (came - went) + (went - came)
    )


def _repeated(
    hunk: Hunk,
    old: str,
    come: str,
    ours: list[tuple[int, int]],
    target: str,
    theirs: list[tuple[int, int]],
) -> Replacement | None:
    """The same change in the target, found by the words that it replaces or by a literal beside it."""

    def find(first: int, last: int) -> tuple[int, int] | None:
        keys = [[_key(text[a:b]) for a, b in spans] for text, spans in ((old, ours), (target, theirs))]
        here, there = ([i for i in range(len(k)) if k[i : i + last - first] == keys[0][first:last]] for k in keys)
        if len(here) != 1 or len(there) != 1:  # a language may put equal tokens in another order
            return None
        at = there[0]
        return theirs[at][0], theirs[at + last - first - 1][1]

    inside = [i for i, (start, end) in enumerate(ours) if hunk.start <= start and end <= hunk.end]
    gone = old[hunk.start : hunk.end]
    if inside and (span := find(inside[0], inside[-1] + 1)):
        start, end = span
        if gone[0] == " " and target[start - 1 : start] == " ":
            start -= 1
        if gone[-1] == " " and target[end : end + 1] == " ":
            end += 1
        if not come.strip() and target[end : end + 1] in (",", ".", ")"):
            return Replacement(len(target[:start].rstrip()), end, "")
        return Replacement(start, end, _localised(come, gone.strip(), target[span[0] : span[1]]))
    if inside:
        return None
    previous = sum(end <= hunk.start for _, end in ours) - 1
    for i, side in ((previous, 1), (previous + 1, 0)):
        anchor = old[slice(*ours[i])] if 0 <= i < len(ours) else ""
        if re.search(r"\d|.[A-Z]", anchor) and (span := find(i, i + 1)):
            between = old[ours[i][1] : hunk.start] if side else old[hunk.end : ours[i][0]]
            text = (between + come).rstrip() if side else (come + between).lstrip()
            return Replacement(span[side], span[side], text)
    return None


def _key(token: str) -> str:
    return re.sub(r"\D", "", token) if re.fullmatch(r"[\d.,\s]+", token) and token[0].isdigit() else token


def _localised(number: str, old: str, theirs: str) -> str:
    """Writes a new number with the separators that the translator used for the old one."""
    ours, others = re.findall(r"(?<=\d)\D(?=\d)", old), re.findall(r"(?<=\d)\D(?=\d)", theirs)
    marks = dict(zip(ours, others, strict=False)) if others else dict.fromkeys(ours, "")
    if marks.get(".") == "," or marks.get(",") == ".":
        marks = {".": ",", ",": "."} | marks
    return re.sub(r"(?<=\d)\D(?=\d)", lambda match: marks.get(match[0], match[0]), number)
