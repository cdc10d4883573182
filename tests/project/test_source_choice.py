"""Which language a file is in, and which file is the source."""

import subprocess
import sys

import pytest

from cat_lsp.project.pairing.partners import pairings
from cat_lsp.project.settings import settings_for
from cat_lsp.text.identification import identify_language
from support.repository import Repo

ENGLISH = "This is a small tool for the garden. It waits 5 minutes and then starts the pump."
TEXTS = {
    "pl": "To jest małe narzędzie do ogrodu. To ono czeka 5 minut, a potem uruchamia pompę, i to wszystko. ",
    "cs": "To je malý nástroj pro zahradu. Počká 5 minut a potom spustí čerpadlo, a to je všechno, co to umí. ",
    "da": "Det er et lille værktøj for haven. Det venter i 5 minutter for at starte pumpen, og så er det færdigt. ",
    "uk": "Це невеликий інструмент для саду. Він чекає 5 хвилин, а потім вмикає насос, і це все. ",
    "fa": "این یک ابزار کوچک برای باغ است. پنج دقیقه صبر می‌کند و سپس پمپ را روشن می‌کند. ",
}


@pytest.fixture
def pairs(root):
    def pairs(name, source_so_far=lambda a, b: None):
        found = pairings(root / name, settings_for(root / name), lambda path: path.read_text("utf-8"), source_so_far)
        return [(*(path.relative_to(root).as_posix() for path in p.paths), *p.locales) for p in found]

    return pairs


@pytest.mark.parametrize("language", TEXTS)
def test_any_language_is_a_translation_or_a_source(write, pairs, language):
    write("a.md", ENGLISH)
    write(f"a.{language}.md", TEXTS[language] * 3)
    write("b.md", TEXTS[language])
    write("b.en.md", ENGLISH)
    assert pairs("a.md") == [("a.md", f"a.{language}.md", "en", language)]
    assert pairs("b.md") == [("b.md", "b.en.md", language, "en")]


def test_little_text_has_no_language():
    assert [identify_language(text) for text in ("", "42", "# Setup\n\n`make all`")] == [None] * 3


def test_the_usual_layouts_load_no_identifier(root):
    repo = Repo(root).write("README.md", ENGLISH).write("short.md", "# Setup").write("short.de.md", "# Aufbau")
    for language, text in TEXTS.items():
        repo.write(f"README.{language}.md", text * 3)
    repo.write("README.fr.md", ENGLISH * 3).write("zh.md", "水泵在花园里。").write("zh.en.md", ENGLISH)
    command = [sys.executable, "-X", "importtime", "-m", "cat_lsp", "check"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert "pl: 0 of 1 pair" in done.stdout and "py3langid" not in done.stderr


@pytest.mark.parametrize(
    ("tags", "settings", "source"),
    [
        ("en en-GB en-AU", "", "en"),
        ("en en-US", 'source = "en"', "en"),
        ("en-US en-GB en-AU", "", "en-US"),
        ("en_US en_GB", 'source = "en"', "en_US"),
        ("en en-GB", 'source = "en-GB"', "en-GB"),
        ("pt pt-BR en", 'source = "pt"', "pt"),
        ("en-GB", "", "en-GB"),
    ],
)
@pytest.mark.parametrize("layout", ["{}.json", "{}/a.md", "a.{}.md"])
def test_the_plainest_variant_is_the_source(write, pairs, tags, settings, source, layout):
    write("cat-lsp.toml", settings)
    for tag in (*tags.split(), "de"):
        write(layout.format(tag), "{}")
    assert [found[0] for found in pairs(layout.format("de"))] == [layout.format(source)]


def test_a_variant_that_was_remembered_as_the_source_gives_way(write, pairs):
    british, *_ = (write(f"{tag}.json", "{}") for tag in ("en-GB", "en", "de"))
    assert pairs("de.json", lambda a, b: british if british in (a, b) else None)[0][0] == "en.json"


@pytest.mark.parametrize(
    ("source", "target"),
    [("en/c.md", "cs/c.md"), ("d.md", "de/d.md"), ("l/a.md", "lang/de/l/a.md"), ("en/p/a.md", "pt-BR/p/a.md")],
)
def test_a_name_that_starts_a_language_folders_name(write, pairs, source, target):
    write(source, ENGLISH)
    write(target, TEXTS["cs"])
    assert [found[:2] for found in pairs(source)] == [found[:2] for found in pairs(target)] == [(source, target)]


def test_a_folders_language_counts_before_a_word_like_one(write, pairs):
    for name in ("fix.md", "fix-it.md"):
        write(f"en/{name}", ENGLISH)
        write(f"pl/{name}", TEXTS["pl"])
    assert pairs("en/fix-it.md") == pairs("pl/fix-it.md") == [("en/fix-it.md", "pl/fix-it.md", "en", "pl")]
