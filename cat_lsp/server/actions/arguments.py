"""The argument of each command that a code action runs.

No code action carries an edit. It names the texts that it was made for, which are checked again when it runs.
"""

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import ClassVar

from lsprotocol import types

from cat_lsp.bitext.links import Basis, Link, Side
from cat_lsp.features.fixes.quick_fixes import Action
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench

Span = tuple[int, int]


@dataclass(frozen=True)
class LinkReference:
    """Names a link as it was when an action was offered."""

    target: str  # the URI of the pair's target
    id: int
    digest: str  # of the link's texts

    @staticmethod
    def to(ls: Workbench, open_pair: OpenPair, link: Link) -> "LinkReference":
        return LinkReference(target_uri(ls, open_pair), link.id, digest(*link.texts))


@dataclass(frozen=True)
class Arguments:
    """Holds what one command needs. Each subclass names its command."""

    COMMAND: ClassVar[str]

    def action(self, title: str, kind: str = types.CodeActionKind.QuickFix) -> types.CodeAction:
        """Makes the code action that runs the command."""
        return types.CodeAction(title, kind, command=types.Command(title, self.COMMAND, arguments=[asdict(self)]))


@dataclass(frozen=True)
class FixArguments(Arguments):
    """Asks for one fix of a link."""

    COMMAND = "cat.fix"
    link: LinkReference
    fix: Action
    side: Side = Side.TARGET
    text: str | None = None  # if it is worked out already
    basis: Basis | None = None  # of the baseline that this text leads to


@dataclass(frozen=True)
class FillGapArguments(Arguments):
    """Asks for a copy of a whole run of missing links."""

    COMMAND = "cat.fillGap"
    first: LinkReference


@dataclass(frozen=True)
class RelinkArguments(Arguments):
    """Asks for the segments in a span of each document to be linked."""

    COMMAND = "cat.relink"
    target: str
    digest: str  # of both documents
    source_span: Span
    target_span: Span


@dataclass(frozen=True)
class RemedyArguments(Arguments):
    """Asks for the certain fix of a check, which replaces a span of the target."""

    COMMAND = "cat.remedy"
    target: str
    digest: str  # of the target
    span: Span
    text: str


@dataclass(frozen=True)
class DismissArguments(Arguments):
    """Asks for one check to pass over a link."""

    COMMAND = "cat.dismiss"
    link: LinkReference
    code: str


@dataclass(frozen=True)
class CopyArguments(Arguments):
    """Asks for a link's translation to be copied to the segments with the same source."""

    COMMAND = "cat.copyToIdentical"
    link: LinkReference


@dataclass(frozen=True)
class AddTermArguments(Arguments):
    """Asks for some words of a link to be added to the glossary."""

    COMMAND = "cat.addTerm"
    link: LinkReference
    side: Side
    span: Span  # in that side's text
    text: str | None = None  # their counterpart; without it, the user is asked


@dataclass(frozen=True)
class RewriteArguments(Arguments):
    """Asks for both clean versions of a sentence that mixes the pair's languages."""

    COMMAND = "cat.rewrite"
    link: LinkReference
    side: Side
    foreign: Span | None = None  # the words in the other language, if the user selected them


@dataclass(frozen=True)
class RewordArguments(Arguments):
    """Asks for one side of a link to get another wording."""

    COMMAND = "cat.reword"
    link: LinkReference
    side: Side
    text: str


@dataclass(frozen=True)
class PostEditArguments(Arguments):
    """Asks for a link's target to be edited until it matches its source."""

    COMMAND = "cat.postEdit"
    link: LinkReference


def digest(*texts: str) -> str:
    """Gives a short text that changes when any of these does."""
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:20]


def target_uri(ls: Workbench, open_pair: OpenPair) -> str:
    """Gives the URI by which a command names a pair."""
    return ls.uri(open_pair.pairing.paths[Side.TARGET])
