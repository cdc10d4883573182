"""Runs the registered hints, which only an editor shows."""

from cat_lsp.checks import registry
from cat_lsp.checks.check import Fault, HintCheck, HintContext
from cat_lsp.checks.finding import Finding


def findings(page: HintContext) -> list[Finding]:
    """Lists the hints for one document of a pair."""
    return [_finding(page, check, fault) for check in registry.of_kind(HintCheck) for fault in check.find(page)]


def _finding(page: HintContext, check: HintCheck, fault: Fault) -> Finding:
    assert fault.link
    span = fault.span or page.pair.place(fault.link, page.side)
    return Finding(check.code, check.severity, fault.message, span, fault.related, link=fault.link)
