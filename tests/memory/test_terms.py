from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_lsp.memory.terms.glossary import Glossary, Rule, Term
from cat_lsp.memory.terms.glossary_files import adding, parse, read_terms
from cat_lsp.text.positions import replaced
from cat_lsp.text.saved_text import BrokenFile
from cat_models.tasks import Direction
from support.sample_pair import messages, opened

EN_DE = Direction("en", "de")
TERMS = [Term("valve", "Ventil"), Term("valve", "Klappe", Rule.FORBIDDEN), Term("Acme", "Acme", Rule.KEEP)]
CSV = "en,de,status\nvalve,Ventil,\nvalve,Klappe,forbidden\nAcme,,do-not-translate\n"
TBX = """<!DOCTYPE martif SYSTEM "TBXcdv04.dtd"><martif><text><body>
  <termEntry><langSet xml:lang="en"><tig><term>valve</term></tig></langSet>
    <langSet xml:lang="de-DE"><tig><term>Ventil</term></tig><ntig><termGrp><term>Klappe</term>
      <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></termGrp></ntig></langSet></termEntry>
  <termEntry weblate-flags="read-only"><langSet xml:lang="en"><tig><term>Acme</term></tig></langSet></termEntry>
</body></text></martif>
"""
FILES = [
    ("a.csv", CSV),
    ("a.csv", "sep=;\r\n" + CSV.replace(",", ";").replace("\n", "\r\n")),
    ("a.csv", "Our terms, 2024;;\n;;\n" + CSV.replace(",", " ; ")),
    ("a.csv", "No,Deutsch,French,English (US),Forbidden,DNT\n1,Ventil,vanne,valve,Klappe,no\n2,,,Acme,,x"),
    ("a.csv", '"Source","Target","Flags"\n"valve","Ventil"\n\n"valve","Klappe","forbidden"\n"Acme","","read-only"'),
    ("a.tsv", "# Glossary in tab-separated format\n" + CSV.partition("\n")[2].replace(",", "\t")),
    ("a.tbx", TBX),
    ("a.tbx", TBX.replace("martif", "tbx").replace("termEntry", "conceptEntry").replace("langSet", "langSec")),
]


@pytest.mark.parametrize(("name", "text"), FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_glossaries_as_they_are_saved(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_terms(tmp_path / name, EN_DE) == (TERMS, [])


def test_a_glossary_of_another_language_gives_only_its_names():
    assert list(parse(Path("a.csv"), CSV, Direction("en", "fr"))) == TERMS[2:]


def synonyms(*counts):
    """A glossary with an entry on a line for each count."""
    english = '<langSet lang="en"><tig><term>a</term></tig></langSet>'
    entry = f'\n<termEntry>{english}<langSet lang="de">{{}}</langSet></termEntry>'
    entries = (entry.format("".join(f"<tig><term>b{i}</term></tig>" for i in range(count))) for count in counts)
    return f"<tbx>{''.join(entries)}</tbx>".encode()


@pytest.mark.parametrize(
    ("name", "data", "kept", "message"),
    [
        ("a.csv", CSV.replace("Klappe", '"Kla"ppe').encode(), 2, "a.csv:3: A quote"),
        ("a.csv", CSV.replace("Klappe", "Tür").encode("cp1252"), 0, "a.csv:3: This is not UTF-8"),
        ("a.csv", b"valve\npump\n", 0, "a.csv:1: Expected a term and its translation"),
        ("a.tbx", TBX.replace("Acme", "A & B").encode(), 2, "a.tbx:5: This is not valid XML"),
        pytest.param("a.tbx", synonyms(100, 101), 200, "a.tbx:3: This entry has more than 100 terms", id="synonyms"),
    ],
)
def test_a_fault_names_its_line_and_the_rest_is_read(tmp_path, name, data, kept, message):
    (tmp_path / name).write_bytes(data)
    terms, (fault,) = read_terms(tmp_path / name, EN_DE)
    assert len(terms) == kept and message in str(fault)


WORD = st.text("aé,;\"<&水' ", min_size=1).map(lambda text: " ".join(f"x{text}".split()))


@given(st.sampled_from([*FILES, ("a.csv", ""), ("a.tsv", "")]), WORD, WORD, st.sampled_from(Rule))
def test_an_added_term_reads_back_and_nothing_else_changes(file, source, target, rule):
    path, text = Path(file[0]), file[1]
    term = Term(source, source if rule is Rule.KEEP else target, rule)
    (edit,) = adding(path, text, term, EN_DE)
    assert edit.start == edit.end
    assert list(parse(path, replaced(text, [edit]), EN_DE)) == [*TERMS * bool(text), term]
    assert adding(path, replaced(text, [edit]), term, EN_DE) == []


def test_a_term_that_the_file_has_no_column_for_is_refused():
    with pytest.raises(BrokenFile, match="cannot be added"):
        adding(Path("a.csv"), "en,de\n", TERMS[1], EN_DE)


@pytest.mark.parametrize(
    ("listed", "text", "found"),
    [
        (["valve"], "Valves, the valve's seat, a bivalve, `valve`", ["Valves", "valve"]),
        (["library", "stop"], "libraries stopped", ["libraries", "stopped"]),
        (["settings"], "Set the setting", ["setting"]),
        (["valve", "safety valve"], "safety-valves; safety. Valve", ["safety-valves", "Valve"]),
        (["IT", "C++"], "it is IT in C or C++", ["IT", "C++"]),
        (["阀门"], "关闭阀门。", ["阀门"]),
    ],
)
def test_finding_terms(listed, text, found):
    glossary = Glossary([Term(word, "x") for word in listed], EN_DE)
    assert [text[place.start : place.end] for place in glossary.in_source(text)] == found


@pytest.mark.parametrize(
    ("language", "listed", "target", "followed"),
    [
        ("zh", "阀门", "关闭阀门。", True),
        ("zh", "阀门", "关闭门。", False),
        ("de", "Ventil", "mit den Sicherheitsventilen", True),
        ("de", "Hahn", "die Hähne", True),
        ("de", "rotes Ventil", "die roten Ventile", True),
        ("de", "Ventil", "die Klappe", False),
        ("fr", "canal d'eau", "les canaux d’eau", True),
        ("fr", "nœud", "les noeuds", True),
        ("fr", "vanne", "la valve", False),
        ("ru", "заслонка", "у заслонки", True),
    ],
)
def test_following_a_term(language, listed, target, followed):
    glossary = Glossary([Term("valve", listed)], Direction("en", language))
    assert (not glossary.unfollowed("Close the valves.", target)) == followed


def test_a_forbidden_word_counts_only_for_its_source_and_outside_allowed_terms():
    glossary = Glossary([Term("valve", "阀门"), Term("valve", "阀", Rule.FORBIDDEN)], Direction("en", "zh"))
    assert [(place.start, place.end) for place in glossary.forbidden("valves", "阀门和阀")] == [(3, 4)]
    assert not glossary.forbidden("A warlord", "军阀")
    assert glossary.turned().terms == (Term("阀门", "valve"),)


class TestANewTerm:
    ENGLISH, GERMAN = "Please open a pull request today.\n", "Bitte öffnen Sie heute einen Antrag auf Übernahme.\n"

    @pytest.fixture
    def pair(self, write):
        return write("a.en.md", self.ENGLISH), write("a.de.md", self.GERMAN)

    def action(self, editor, path, words):
        start = editor.texts[path].index(words)
        return editor.actions(path, (start, start + len(words)), only=["refactor.term"])[0]

    def test_the_choices_have_whole_phrases(self, start, write, pair, en_de):
        write("cat-lsp.toml", 'source = "en"')
        editor = opened(start(), *pair)
        editor.run(self.action(editor, pair[0], "pull request"))
        (*_, asked) = [params for method, params in editor.received if method == "window/showMessageRequest"]
        assert "Antrag auf Übernahme" in [action["title"] for action in asked["actions"]]

    def test_other_words_are_selected_in_the_counterpart(self, start, write, root, pair):
        write("cat-lsp.toml", 'source = "en"\nmodels = "off"')
        editor = opened(start(), *pair)
        editor.consents = False  # it takes the last choice
        editor.run(self.action(editor, pair[0], "pull request"))
        assert "Select the words for “pull request” in a.de.md" in messages(editor)[-1]
        editor.change(pair[1], self.GERMAN.replace("Antrag auf", "Wunsch nach"))
        editor.run(self.action(editor, pair[1], "Wunsch nach Übernahme"))
        assert "pull request,Wunsch nach Übernahme" in (root / ".cat/terms.de.csv").read_text(encoding="utf-8")
        assert self.action(editor, pair[1], "heute")["title"].startswith("Add")

    def test_a_client_may_give_the_words(self, start, write, root, pair):
        write("cat-lsp.toml", 'source = "en"\nmodels = "off"')
        editor = opened(start(), *pair)
        (order,) = self.action(editor, pair[0], "pull request")["command"]["arguments"]
        editor.execute("cat.addTerm", order | {"text": " Bitte um\nAufnahme "})
        assert "pull request,Bitte um Aufnahme" in (root / ".cat/terms.de.csv").read_text(encoding="utf-8")
