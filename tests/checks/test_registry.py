import pkgutil
from importlib import import_module

import pytest

from cat_lsp import checks
from cat_lsp.checks import registry
from cat_lsp.checks.check import Fault, SegmentCheck
from cat_lsp.checks.finding import Severity
from cat_lsp.checks.runner import Checker
from cat_lsp.memory.terms.glossary import Glossary
from cat_lsp.project.settings import SettingsError, settings_for
from cat_lsp.text.positions import Replacement
from cat_models.tasks import Direction
from support.desk import TARGET, Desk


def find(segment):
    at = segment.target.find("!!")
    if at >= 0 and "!!" not in segment.source:
        yield Fault("One exclamation mark is enough.", (at, at + 2), fix=Replacement(at, at + 2, "!"))


SHOUTING = SegmentCheck("shouting", "An exclamation mark is doubled", Severity.INFORMATION, find)


@pytest.fixture
def with_shouting(monkeypatch):
    monkeypatch.setattr(registry, "CHECKS", (SHOUTING,))


def findings(desk, **options):
    return Checker(Glossary([], Direction("en", "de"))).findings(desk.pair, **options)


def test_a_registered_check_is_placed_corrected_and_dismissed(with_shouting):
    desk = Desk("# Pump\n\nStop the pump!\n", "# Pumpe\n\nStoppe die Pumpe!!\n")
    (finding,) = findings(desk)
    assert (finding.code, finding.severity) == ("shouting", Severity.INFORMATION)
    assert (desk.text(TARGET)[slice(*finding.span)], finding.corrected) == ("!!", "Stoppe die Pumpe!")
    assert findings(desk, dismissed={finding.dismissal}) == findings(desk, off={"shouting"}) == []


def test_the_settings_know_a_registered_check(with_shouting, tmp_path):
    (tmp_path / "cat-lsp.toml").write_text("[checks]\nshouting = false\n")
    assert settings_for(tmp_path / "a.md").checks_off == {"shouting"}
    (tmp_path / "cat-lsp.toml").write_text("[checks]\nshuoting = false\n")
    with pytest.raises(SettingsError, match=r":2: unknown key 'shuoting'; did you mean 'shouting'\?"):
        settings_for(tmp_path / "a.md")


def test_every_check_is_registered_once():
    modules = [import_module(f"{checks.__name__}.{found.name}") for found in pkgutil.iter_modules(checks.__path__)]
    assert sorted(registry.codes()) == sorted({module.CHECK.code for module in modules if hasattr(module, "CHECK")})
