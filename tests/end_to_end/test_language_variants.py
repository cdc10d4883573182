"""Regional and script variants of a language never supply each other's text."""

import json
from contextlib import closing

import pytest

from cat_lsp.memory.terms.glossary import Term
from cat_lsp.memory.translations import exchange
from cat_lsp.memory.translations.database import Memory
from cat_lsp.project import project_terms
from cat_lsp.project.resources import ProjectResources, file_signature
from cat_lsp.text.locales import locale_of, serving
from cat_models.tasks import Direction
from support.commands import run
from support.repository import Repo
from support.sample_pair import opened

NEW, THEIRS = "Save the file", "Salve o arquivo"
VARIANTS = [
    ("pt-BR", "pt-PT"),
    ("pt_BR", "pt"),
    ("sr-Latn", "sr-Cyrl"),
    ("sr@latin", "sr"),
    ("en-GB", "en-AU"),
    ("zh-CN", "zh-TW"),
    ("zh-HK", "zh-TW"),
    ("es-419", "es"),
    ("es-ES", "es"),
]
BOTH_WAYS = [*VARIANTS, *(both[::-1] for both in VARIANTS)]


def project(root, *tags):
    """The source has a message that no translation has yet."""
    repo = Repo(root).write("cat-lsp.toml", 'models = "off"').write("en.json", '{"a": "Open"}')
    repo.git("init", "-b", "main")
    for tag in tags:
        repo.write(f"{tag}.json", '{"a": "Abra"}')
    return repo.commit().write("en.json", json.dumps({"a": "Open", "b": NEW})).commit()


def supplied(repo, *tags):
    """Those that `sync` gives the new message to."""
    repo.run("sync", "--write")
    return [tag for tag in tags if THEIRS in repo.read(f"{tag}.json")]


def tmx(path, tag):
    path.parent.mkdir(exist_ok=True)
    exchange.write_tmx(path, [("en-US", NEW, tag, THEIRS)])
    return path


def test_locales_have_one_spelling():
    tags = ["pt_br", "ptbr", "sr_RS@latin", "zh_TW", "zh-Hans-HK", "ca@valencia", "German"]
    wanted = ["pt-BR", "pt-BR", "sr-Latn-RS", "zh-hant-TW", "zh-Hans-HK", "ca@valencia", "de"]
    assert list(map(locale_of, tags)) == list(map(locale_of, wanted)) == wanted


@pytest.mark.parametrize(
    ("tags", "locale", "rivals", "wanted"),
    [
        ("de-DE de de-AT", "de", "", "de-DE de"),
        ("es-419", "es", "", ""),
        ("pt-BR", "pt-PT", "", ""),
        ("pt pt-BR", "pt-BR", "", "pt-BR"),
        ("pt", "pt-BR", "", "pt"),
        ("pt", "pt-BR", "pt-PT", ""),
        ("pt-BR", "pt", "", "pt-BR"),
        ("pt-BR pt-PT", "pt", "", ""),
    ],
)
def test_which_tags_serve(tags, locale, rivals, wanted):
    assert serving(tags.split(), locale, rivals.split()) == wanted.split()


@pytest.mark.parametrize(("theirs", "ours"), BOTH_WAYS)
@pytest.mark.parametrize("origin", ["pair", "tmx", "po", "import"])
def test_the_memory_keeps_variants_apart(root, theirs, ours, origin):
    repo = project(root, theirs, ours)
    if origin == "pair":
        repo.write(f"{theirs}.json", json.dumps({"a": "Abra", "b": THEIRS})).commit()
    elif origin == "po":
        repo.write(".cat/old.po", f'msgid ""\nmsgstr "Language: {theirs}\\n"\n\nmsgid "{NEW}"\nmsgstr "{THEIRS}"\n')
    elif origin == "tmx":
        tmx(root / ".cat/old.tmx", theirs)
    else:
        assert repo.run("memory", "import", str(tmx(root / "old.tmx", theirs))).status == 0
    assert supplied(repo, theirs, ours) == [theirs]


@pytest.mark.parametrize(("tag", "header"), [("de", "de_DE"), ("pt-BR", "pt_BR"), ("pt-BR", "pt"), ("zh", "zh_CN")])
def test_one_variant_is_one_memory_and_one_line(root, tag, header):
    repo = project(root, tag)
    repo.write(f"po/{tag}.po", f'msgid ""\nmsgstr "Language: {header}\\n"\n\nmsgid "{NEW}"\nmsgstr "{THEIRS}"\n')
    assert supplied(repo, tag) == [tag]
    assert repo.run("check").out == f"{tag[:2]}: 0 of 2 pairs drifted, 0 findings\n"


def test_rules_name_variants(root):
    rule = '[[pairs]]\nsource = "en.json"\ntarget = "{}.json"\nlanguage = "{}"\n'
    repo = project(root, "rio", "porto")
    repo.write("cat-lsp.toml", 'models = "off"\n' + rule.format("rio", "pt-BR") + rule.format("porto", "pt-PT"))
    tmx(root / ".cat/old.tmx", "pt-BR")
    assert supplied(repo, "rio", "porto") == ["rio"]


def test_check_and_export_tell_variants_apart(root):
    repo = project(root, "pt_BR", "pt-PT", "de-AT")
    assert list(json.loads(repo.run("check", "--format", "json").out)["languages"]) == ["de", "pt-BR", "pt-PT"]
    assert "pt-BR: 1 of 1 pair" in repo.run("check", "pt_BR.json").out
    assert repo.run("memory", "search", "Open", "--languages", "en-pt").out.count("Abra") == 2
    repo.run("memory", "export", "all.tmx", "--languages", "en-pt-BR")
    assert '"pt-BR"' in repo.read("all.tmx") and "pt-PT" not in repo.read("all.tmx")


def stored(root, kind, name, was=""):
    """Fills the project's memory as releases did that knew only languages."""
    with closing(Memory(ProjectResources(root, is_project=True).database)) as memory:
        memory.replace(f"{kind}\ten\tpt\t{name}", Direction("en", "pt"), [(NEW, THEIRS)], was)


def test_an_earlier_import_serves_the_only_variant(root):
    repo = project(root, "pt-BR")
    stored(root, "import", "gone.tmx")
    assert supplied(repo, "pt-BR") == ["pt-BR"]
    assert repo.run("memory", "search", NEW).out.count(THEIRS) == 1
    assert repo.run("memory", "forget", "gone.tmx").status == 0


@pytest.mark.parametrize("ours", ["pt-PT", "pt"])
def test_an_earlier_import_goes_to_the_variant_that_its_file_names(root, ours):
    repo = project(root, "pt-BR", ours)
    stored(root, "import", "old.tmx", file_signature([tmx(root / "old.tmx", "pt-BR")]))
    assert supplied(repo, "pt-BR", ours) == ["pt-BR"]


def test_an_earlier_import_of_unknown_variant_is_kept_and_serves_neither(root):
    repo = project(root, "pt-BR", "pt-PT")
    stored(root, "import", "gone.tmx")
    assert supplied(repo, "pt-BR", "pt-PT") == [] and THEIRS in repo.run("memory", "search", NEW).out


def test_a_pair_that_was_stored_under_its_language_is_moved(root):
    repo = project(root, "pt-BR", "pt").write("pt-BR.json", json.dumps({"a": "Abra", "b": THEIRS})).commit()
    stored(root, "pair", "pt-BR.json")
    assert supplied(repo, "pt") == []


def terms(root, locale, *rivals):
    glossary, faults = project_terms.read(ProjectResources(root, is_project=True), Direction("en", locale), rivals)
    assert not faults
    return [term.target for term in glossary.terms]


SECTION = '<langSet xml:lang="{}"><tig><term>{}</term></tig></langSet>'
TBX = "".join(SECTION.format(*both) for both in (("en", "screen"), ("pt-BR", "tela"), ("pt-PT", "ecrã")))


@pytest.mark.parametrize(
    "files",
    [
        {"terms.csv": "en,pt-BR,pt_PT\nscreen,tela,ecrã\n"},
        {"terms.csv": "English,Portuguese (Brazil),Portuguese (pt-PT)\nscreen,tela,ecrã\n"},
        {"terms.pt-BR.csv": "screen,tela\n", "en-pt_PT.csv": "en,pt\nscreen,ecrã\n"},
        {"terms.tbx": f"<martif><text><body><termEntry>{TBX}</termEntry></body></text></martif>"},
    ],
)
def test_glossaries_keep_variants_apart(root, write, files):
    for name, text in files.items():
        write(f".cat/{name}", text)
    assert (terms(root, "pt-BR", "pt-PT"), terms(root, "pt-PT", "pt-BR")) == (["tela"], ["ecrã"])


def test_a_glossary_for_the_language_is_shared_but_gets_no_variants_term(root, write):
    write(".cat/terms.pt.csv", "en,pt\nvalve,válvula\n")
    project_terms.add(
        ProjectResources(root, is_project=True), Term("screen", "tela"), Direction("en", "pt-BR"), ["pt-PT"]
    )
    assert (terms(root, "pt-BR", "pt-PT"), terms(root, "pt-PT", "pt-BR")) == (["tela", "válvula"], ["válvula"])
    assert terms(root, "pt-BR", "pt") == ["tela"]


def test_a_glossary_between_two_variants(root, write):
    write(".cat/terms.csv", "en-GB,en-US\ncolour,color\n")
    assert terms(root, "en-GB", "en") == ["colour"]


def test_the_editor_keeps_variants_apart(root, start, write):
    repo = project(root, "pt-BR", "pt-PT").write("pt-BR.json", json.dumps({"a": "Abra", "b": THEIRS})).commit()
    for tag in ("pt-BR", "pt-PT"):
        repo.write(f"po/{tag}.po", f'msgid "{NEW}"\nmsgstr ""\n\nmsgid "A document"\nmsgstr "Um arq"\n')
    paths = [root / name for name in ("pt-BR.json", "po/pt-BR.po", "po/pt-PT.po")]
    editor = opened(start(), *paths)

    def offered(path, before):
        at = editor.texts[path].index(before) + len(before)
        return [item["label"] for item in editor.at("completion", path, at)["items"]]

    assert [offered(path, 'msgstr "') for path in paths[1:]] == [[THEIRS], []]
    assert ["arquivo" in offered(path, "Um arq") for path in paths[1:]] == [True, False]


def test_a_second_variant_can_be_started(root, start):
    project(root, "pt-BR")
    beginning = {"uri": (root / "en.json").as_uri(), "languages": "pt-PT"}
    assert run(start(), "cat.newTranslation", beginning) == (root / "pt-PT.json").as_uri()
