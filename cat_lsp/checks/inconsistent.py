"""Finds one source that a file translates in two ways."""

from collections import Counter
from collections.abc import Iterator, Sequence

from cat_lsp.bitext.link_status import is_confirmed_copy
from cat_lsp.bitext.links import Link
from cat_lsp.checks.check import Fault, GroupCheck
from cat_lsp.checks.finding import Severity
from cat_lsp.formats.messages.file_edits import messages_of
from cat_lsp.text.positions import Replacement
from cat_lsp.text.words import canonical, shortened
from cat_text.letters import WORD


def find(links: Sequence[Link]) -> Iterator[Fault]:
    """Yields the links that depart from the commonest wording, or else from the first."""
    wordings = ["".join(WORD.findall(link.texts[1].lower())) for link in links]
    usual = Counter(wordings).most_common(1)[0][0]
    model = links[wordings.index(usual)].texts[1]
    for link, wording in zip(links, wordings, strict=True):
        if wording != usual:
            message = f"The same source is translated elsewhere as: {shortened(model)}"
            yield Fault(message, fix=Replacement(0, len(link.texts[1]), model), link=link)


def _group_of(link: Link) -> str:
    """A word or two may mean several things, and a context or a plural form asks for its own wording."""
    if is_confirmed_copy(link):
        return ""
    messages = messages_of(link.segments[0])
    if len(WORD.findall(link.texts[0])) < 3 or (messages and messages[0].KEY_IS_SOURCE):
        return ""
    return f"{link.kind.rstrip('123456')} {canonical(link.texts[0])}"


CHECK = GroupCheck("inconsistent", "One source is translated in two ways", Severity.INFORMATION, find, _group_of)
