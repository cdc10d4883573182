import pkgutil
import re
import subprocess
import sys

import pytest

from cat_lsp.text.language_names import tag_named
from cat_lsp.text.languages import CODES, language_of
from cat_text import languages
from cat_text.languages.registry import BY_CODE, LANGUAGES, any_of, language_for


@pytest.mark.parametrize(
    ("tag", "code"),
    [
        *[("de", "de"), ("de-CH", "de"), ("pt_BR", "pt"), ("sr@latin", "sr"), ("zh-CN", "zh"), ("zh-Hans-TW", "zh")],
        *[("zh-hant", "zh-hant"), ("zh-Hant-CN", "zh-hant"), ("zh_TW", "zh-hant")],
    ],
)
def test_a_tag_finds_its_language(tag, code):
    assert language_for(tag) is BY_CODE[code]


def test_an_unknown_language_gets_the_defaults():
    language = language_for("tlh-QO")
    assert (language.code, language.name, language.length_ratio, language.spaces_words) == ("tlh", "", 1.0, True)


def test_every_language_is_registered_once():
    files = {found.name.replace("_", "-") for found in pkgutil.iter_modules(languages.__path__)}
    assert files - {"named-only", "record", "registry"} <= BY_CODE.keys()
    assert len(BY_CODE) == len(LANGUAGES)


def test_every_language_is_found_by_its_code_and_its_name():
    for code in CODES:
        assert language_of(code) == tag_named(BY_CODE[code].name) == code


def test_a_pool_of_no_patterns_matches_nothing():
    assert re.search(any_of(["", ""]), "text") is None


def test_the_records_import_nothing_from_above():
    script = "import sys, cat_text.languages.registry; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"cat_lsp", "cat_models", "numpy", "pypinyin"}.isdisjoint(loaded)
