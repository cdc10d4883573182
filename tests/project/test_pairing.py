import pytest

from cat_lsp.project.pairing.partners import pairings
from cat_lsp.project.settings import SettingsError, settings_for

ENGLISH, GERMAN = "The pump is in the garden.", "Die Pumpe ist im Garten."


@pytest.fixture
def pairs(root):
    def pairs(name):
        found = pairings(root / name, settings_for(root / name), lambda path: path.read_text())
        return [(*(path.relative_to(root).as_posix() for path in p.paths), "-".join(p.languages)) for p in found]

    return pairs


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("a.en.md", "a.de.md", "de"),
        ("a.en.txt", "a.pt-BR.txt", "pt"),
        ("README.md", "README-de.md", "de"),
        ("README.md", "README.zh-cn.md", "zh"),
        ("README.md", "README_zh_CN.md", "zh"),
        ("README.md", "README-zh-Hant.md", "zh-hant"),
        ("how-to.md", "how-to-fr.md", "fr"),
        ("content/en/docs/a.md", "content/zh-CN/docs/a.md", "zh"),
        ("docs/guide/a.md", "docs/zh/guide/a.md", "zh"),
        ("spec/v2.0.0.md", "lang/de/spec/v2.0.0.md", "de"),
        ("pages/common/a.md", "pages.de/common/a.md", "de"),
        ("docs/a.mdx", "i18n/fr/docusaurus-plugin-content-docs/current/a.mdx", "fr"),
        ("blog/a.md", "i18n/fr/docusaurus-plugin-content-blog/a.md", "fr"),
        ("docs/en/a.md", "docs/de/a.mdx", "de"),
        ("en.md", "de.md", "de"),
        ("README.md", "README_fr_fr.md", "fr"),
        ("README.md", "README-es-419.md", "es"),
    ],
)
def test_layouts_pair_from_both_sides(write, pairs, source, target, language):
    write(source, ENGLISH)
    write(target, GERMAN)
    assert pairs(source) == pairs(target) == [(source, target, f"en-{language}")]


@pytest.mark.parametrize(
    "names", [["README.md"], ["fix.md", "fix-it.md"], ["a.md", "a-old.md"], ["a.en.py", "a.de.py"]]
)
def test_files_without_a_partner(write, pairs, names):
    for name, text in zip(names, [ENGLISH, "This is about something else, and that is all."], strict=False):
        write(name, text)
    assert [pairs(name) for name in names] == [[]] * len(names)


def test_one_source_has_several_targets(write, pairs):
    for language in ("de", "en", "fr"):
        write(f"a.{language}.md", ENGLISH)
    assert pairs("a.en.md") == [("a.en.md", "a.de.md", "en-de"), ("a.en.md", "a.fr.md", "en-fr")]
    assert pairs("a.fr.md") == [("a.en.md", "a.fr.md", "en-fr")]


def test_pages_that_are_named_like_languages(write, pairs):
    for name in ("pages/tr.md", "pages/nl.md", "pages.de/tr.md", "pages.de/nl.md"):
        write(name, GERMAN if ".de" in name else ENGLISH)
    assert pairs("pages.de/tr.md") == [("pages/tr.md", "pages.de/tr.md", "en-de")]


def test_english_pages_about_two_countries(write, pairs):
    write("tax-de.md", "This is the rate that you pay in Germany on all of it. " * 3)
    write("tax-fr.md", "France has other rules for firms, and they are listed with care below. " * 3)
    assert pairs("tax-de.md") == []


def test_a_link_to_the_source_is_no_translation(write, pairs, root):
    (root / "a.de.md").symlink_to(write("a.en.md", ENGLISH))
    assert pairs("a.en.md") == []


def test_the_file_with_text_is_the_source(write, pairs):
    write("a.de.md", GERMAN)
    write("a.en.md", "\n")
    assert pairs("a.en.md") == [("a.de.md", "a.en.md", "de-en")]


def test_an_unmarked_source_need_not_be_english(write, pairs):
    write("README.md", "水泵在花园里。")
    write("README.en.md", ENGLISH)
    assert pairs("README.en.md") == [("README.md", "README.en.md", "zh-en")]


def test_settings_name_the_source(write, pairs):
    write("cat-lsp.toml", '\ufeffsource = "de"\r\n')
    write("a.en.md", ENGLISH)
    write("a.de.md", "")
    assert pairs("a.en.md") == [("a.de.md", "a.en.md", "de-en")]


def test_settings_pair_across_folders(write, pairs):
    write("cat-lsp.toml", '[[pairs]]\nsource = "handbook/{path}"\ntarget = "out/{lang}-text/{path}"\n')
    write("handbook/a/b.md", ENGLISH)
    write("out/de-text/a/b.md", GERMAN)
    assert (
        pairs("handbook/a/b.md") == pairs("out/de-text/a/b.md") == [("handbook/a/b.md", "out/de-text/a/b.md", "en-de")]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('sorce = "de"', "did you mean 'source'"),
        ("source = 3", "must be a string"),
        ('source = "de', "cat-lsp.toml"),
        ("version = 2", "newer cat-lsp"),
        ('models = "no"', "models must be"),
        ('[[pairs]]\nsource = "../{path}"\ntarget = "{lang}/{path}"', "must stay inside"),
    ],
)
def test_bad_settings_are_named(write, pairs, text, message):
    write("cat-lsp.toml", text)
    with pytest.raises(SettingsError, match=message):
        pairs("a.md")
