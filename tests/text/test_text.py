import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_lsp.text.languages import guess_language, language_of
from cat_lsp.text.positions import Lines, Replacement, difference, replaced
from cat_lsp.text.words import is_typo_fix, typed_before, word_hunks
from cat_text.letters import untyped

TEXT = st.text("ab ä中𠮷👩\u200d\n\r\u2028\x0c.,", max_size=30)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 20), ("utf-16", 12), ("utf-32", 9)])
def test_columns_after_emoji(encoding, column):
    text = "👩‍🔧 𠮷 Pum"
    assert Lines(text).position(len(text), encoding) == (0, column)
    assert Lines(text).offset(0, column, encoding) == len(text)


def test_only_the_protocols_line_ends_count():
    assert Lines("one\u2028two\x0c\nthree").offset(1, 0, "utf-16") == len("one\u2028two\x0c\n")


def test_places_past_an_end_mean_that_end():
    lines = Lines("中文\r\n")
    assert [lines.offset(*at, "utf-8") for at in ((0, 99), (1, 0), (7, 0))] == [2, 4, 4]


@given(TEXT, st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_positions_round_trip(text, encoding):
    lines = Lines(text)
    for offset in range(len(text) + 1):
        if text[offset - 1 : offset + 1] != "\r\n":
            assert lines.offset(*lines.position(offset, encoding), encoding) == offset


@given(TEXT, TEXT)
def test_differences_rebuild_the_new_text(old, new):
    assert replaced(old, [difference(old, new)]) == new
    assert (
        replaced(old, [Replacement(h.start, h.end, new[h.new_start : h.new_end]) for h in word_hunks(old, new)]) == new
    )


@pytest.mark.parametrize(
    ("old", "new", "typo"),
    [
        ("Das Vetnil öffnet.", "Das Ventil öffnet.", True),
        ("Es öffnet wenn es kann", "Es öffnet, wenn es kann.", True),
        ("Es sind zwei.", "Es sind drei.", False),
        ("Es sind 2.", "Es sind 3.", False),
        ("Es öffnet.", "Es öffnet nicht.", False),
    ],
)
def test_typos(old, new, typo):
    assert is_typo_fix(old, new) is typo


@pytest.mark.parametrize(
    ("text", "pinyin", "typed"),
    [
        ("Die Än", False, "Än"),
        ("l'ea", False, "ea"),
        ("我们xuy", True, "xuy"),
        ("在xi'an", True, "xi'an"),
        ("9月29ri", True, "ri"),
        ("用utf8bian", True, "utf8bian"),
        ("in 3d", False, "3d"),
        ("a ", False, ""),
    ],
)
def test_typed_letters(text, pinyin, typed):
    assert typed_before(text, pinyin=pinyin) == typed


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("anderu", "Änderung"),
        ("coe", "cœur"),
        ("zhuanj", "专家"),
        ("zj", "专家"),
        ("lv", "绿色"),
        ("xi'an", "西安"),
        ("chongz", "重置"),
        ("minglinghang", "命令行"),
    ],
)
def test_letters_that_spell_a_word(typed, word):
    assert untyped(typed, word) == ""


@pytest.mark.parametrize(("typed", "word"), [("Ha", "haben"), ("ä", "alle"), ("zhuanx", "专家")])
def test_letters_that_do_not(typed, word):
    assert untyped(typed, word) is None


def test_language_codes():
    tags = ["de", "de_AT", "zh_CN", "zh-Hans", "zh-TW", "pt-BR", "jp", "docs", "v2", "to"]
    assert list(map(language_of, tags)) == ["de", "de", "zh", "zh", "zh-hant", "pt", "ja", None, None, None]


def test_guessing_a_language():
    texts = ["The pump is on.", "Die Pumpe ist an.", "La pompe est dans le jardin.", "水泵已经启动。", "42"]
    assert list(map(guess_language, texts)) == ["en", "de", "fr", "zh", None]
