"""Runs the registered hints, which only an editor shows."""

from collections.abc import Mapping

from cat_lsp.bitext.links import Side, Texts
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks import mismatch, registry
from cat_lsp.checks.check import Fault, HintCheck, HintContext
from cat_lsp.checks.finding import Finding
from cat_lsp.checks.mismatch import DOUBTFUL as DOUBTFUL
from cat_lsp.checks.mismatch import is_assumed as is_assumed
from cat_lsp.checks.mismatch import judgement as judgement

MISMATCH = mismatch.CHECK.code


def findings(page: HintContext) -> list[Finding]:
    """Lists the hints for one document of a pair."""
    return [_finding(page, check, fault) for check in registry.of_kind(HintCheck) for fault in check.find(page)]


def mixed(pair: Pair, side: Side) -> list[Finding]:
    return findings(HintContext(pair, side, True, {}))


def mismatches(pair: Pair, verdicts: Mapping[Texts, float]) -> list[Finding]:
    return findings(HintContext(pair, Side.TARGET, False, verdicts))


def _finding(page: HintContext, check: HintCheck, fault: Fault) -> Finding:
    assert fault.link
    span = fault.span or page.pair.place(fault.link, page.side)
    return Finding(check.code, check.severity, fault.message, span, fault.related, link=fault.link)
