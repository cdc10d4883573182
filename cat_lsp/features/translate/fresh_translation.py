"""A fresh translation, with the source's code, links and placeholders intact."""

import re
from collections import Counter
from collections.abc import Sequence

from cat_lsp.features.markup.masked_text import Masked, StandIns
from cat_lsp.features.markup.tags import with_tags
from cat_lsp.features.translate.brackets import keeps_brackets, with_closed_brackets, without_stray_spaces
from cat_lsp.features.translate.typography import in_house_style, with_closed_emphasis
from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.protected import has_prose, markup
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.inference.ask import Ask
from cat_lsp.text.signs import signs
from cat_lsp.text.words import joined
from cat_models.tasks import CannotAnswer, Translate
from cat_text.letters import WORD

_BEAM = 5
# What a program reads: a name such as arrow-left or fontSize, a colour, a length, a pattern for dates and times.
_VALUE = re.compile(
    r"""[a-z][a-z\d]*+(?:[-_.:][a-z\d]++|[A-Z][a-z\d]++)++ | [A-Z\d]++(?:_[A-Z\d]++)++ | \#[\dA-Fa-f]{3,8}
    | [\d.]++(?:px|r?em|v[hw])
    | (?=.{0,40}?(?:yy|YY|MM|dd|DD|HH|hh|mm)) (?:(?:y++|Y++|M++|L++|d++|Do|D++|E++|H++|h++|m++|s++|S++|[aAzZ])(?![a-z])
      [-\ ,./:]*+)++""",
    re.VERBOSE,
)
_NUMBERING = re.compile(r"(\d+(?:\.\d+)*)(?:[.):]|(?= [A-Z])) ")  # of a section or a step: `1.`, `3)`, `2.3`
_SHORTCUT = re.compile(r"(?<![\]`])\[[^\[\]^]+\](?![(\[:])")


async def translation(
    sentences: Sequence[str], ask: Ask, document: str = "", *, quick: bool = False, syntax: InlineSyntax = ALL_MARKUP
) -> str:
    """Translates one sentence at a time, since models drop the later ones. `document` shows the translator's style.

    A `quick` translation is the greedy one, where that is sound.
    """
    found = []
    for sentence in sentences:
        greedy = await _numbered(sentence, ask, document, 1, syntax) if quick else None
        if (text := greedy or await _numbered(sentence, ask, document, _BEAM, syntax)) is None:
            raise CannotAnswer("The model found no whole translation that keeps this sentence's code and markup.")
        found.append(text)
    return joined(found)


async def _numbered(text: str, ask: Ask, document: str, beam: int, syntax: InlineSyntax) -> str | None:
    """Where the model drops or damages a leading number, the rest is translated without it."""
    found, number = await _sentence(text, ask, document, beam, syntax), _NUMBERING.match(text)
    if not number or (found and _keeps_number(found, number)):
        return found
    rest = await _sentence(text[number.end() :], ask, document, beam, syntax)
    return number[0] + rest if rest else found


def _keeps_number(found: str, number: re.Match[str]) -> bool:
    """A date may move into the sentence, a quantity may get a decimal comma, and French has a space before a colon."""
    digits = number[1].replace(".", "[.,]")
    sign = re.escape(number[0].removeprefix(number[1]).strip())
    return bool(re.match(rf"{digits}\s?{sign}|.*[^\W\d].*\b{digits}(?!\d)", found))


async def _sentence(text: str, ask: Ask, document: str, beam: int, syntax: InlineSyntax) -> str | None:
    if not has_prose(text, syntax) or _VALUE.fullmatch(text):
        return text
    # `[the guide]` finds its address by its own words, so those stay behind the translated ones.
    text = _SHORTCUT.sub(lambda link: link[0] * (2 if f"{link[0]}:".lower() in document.lower() else 1), text)
    standins = StandIns(text, syntax=syntax)
    source = standins.mask(text)
    answers = await ask(Translate(source.plain, beam))
    for answer in sorted(answers, key=lambda answer: not keeps_brackets(answer, source.plain)):
        found = without_stray_spaces(with_closed_brackets(answer, source.plain), source.plain)
        if _keeps_literals(found, source.plain, standins) and not _is_copy(found, source.plain):
            tags = [tag for tag in source.tags if tag.open != "&shy;"]
            target = await with_tags(Masked(in_house_style(found, "", document)), source, tags, ask)
            written = with_closed_emphasis(standins.unmask(target))
            if Counter(markup(written, syntax)) == Counter(markup(text, syntax)):
                return written
    return None


def _keeps_literals(found: str, source: str, standins: StandIns) -> bool:
    """Whether it has the source's atoms and signs. A percentage, a price or an angle may be put in words."""
    lost = Counter(signs(source)) - Counter(signs(found))
    return standins.counts(found) == standins.counts(source) and set(lost) <= set("%$€£°")


def _is_copy(found: str, source: str) -> bool:
    """A model that is lost repeats its input. Names, and a few words such as a command's, may well stay."""
    words = [word for word in WORD.findall(found) if word.islower()]
    return len(words) >= 6 and sum(map(set(WORD.findall(source)).__contains__, words)) >= 0.85 * len(words)
