import random
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.memory_lookup import DIRECTION, measure
from cat_lsp.memory.translations.database import Memory, MemoryMatch, MemoryUnusable
from cat_lsp.memory.translations.exchange import pairs_and_faults, read_pairs, write_tmx
from cat_models.tasks import Direction

EN_DE, DE_EN, ZH_EN = Direction("en", "de"), Direction("de", "en"), Direction("zh", "en")
VALVE = "The valve opens when the tank is full.", "Das Ventil öffnet, wenn der Tank voll ist."
TMX = """<?xml version="1.0"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header/><body>
<tu><tuv xml:lang="EN-US"><seg>A <bpt i="1">&lt;b></bpt>b</seg></tuv><tuv lang="de_DE"><seg>Ä</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Stop</seg></tuv><tuv xml:lang="fr"><seg>Arrêt</seg></tuv></tu>
<tu><tuv xml:lang="de"><seg>Los</seg></tuv><tuv xml:lang="en"><seg>Go</seg></tuv></tu>
</body></tmx>
"""
PO = """msgid ""
msgstr "Language: de\\n"

msgid "Go"
msgstr "Los"

#, fuzzy
msgid "{n} seats"
msgstr "Platz ändern"

msgid "Empty"
msgstr ""

#~ msgid "Old"
#~ msgstr "Alt"
"""


def sentences(count):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghiklmnoprstu", k=rng.randint(2, 9))) for _ in range(800)]
    return [" ".join(rng.choices(words, k=rng.randint(3, 20))) for _ in range(count)]


@pytest.fixture
def memory(tmp_path):
    with closing(Memory(tmp_path / "state" / "memory.sqlite")) as memory:
        yield memory


@pytest.fixture(params=[0, 600], ids=["fresh", "indexed"])
def filled(memory, request):
    others = [(text, text.upper()) for text in sentences(request.param)]
    memory.replace("zh.po", ZH_EN, [("水箱装满以后，阀门就会打开。", VALVE[0])])
    memory.replace("a.md", EN_DE, [VALVE, ("100% of \"it\" OR 'x'_", "Alles"), *others])
    return memory


def test_exact_and_fuzzy_matches_have_a_score_and_an_origin(filled):
    filled.replace("b.tmx", EN_DE, [VALVE, (VALVE[0], "Anders.")])
    assert filled.lookup(VALVE[0].replace(" when", "\n  when"), EN_DE) == [
        MemoryMatch(*VALVE, ("a.md", "b.tmx"), 100),
        MemoryMatch(VALVE[0], "Anders.", ("b.tmx",), 100),
    ]
    assert filled.lookup(VALVE[1].replace("voll", "leer"), DE_EN) == [MemoryMatch(*VALVE[::-1], ("a.md", "b.tmx"), 92)]
    assert [match.score for match in filled.lookup("水箱装满以后，阀门就会关闭。", ZH_EN)] == [85]
    assert filled.lookup("Something else entirely.", EN_DE) == filled.lookup(VALVE[0], Direction("en", "fr")) == []


@pytest.mark.parametrize(
    ("phrase", "direction", "count"),
    [
        ("VALVE open", EN_DE, 1),
        ("opens valve", EN_DE, 0),
        ("alve", EN_DE, 0),
        ("ventil", DE_EN, 1),
        ("阀门", ZH_EN, 1),
        ("门阀", ZH_EN, 0),
        ('"it" OR \'x', EN_DE, 1),
        ("%", EN_DE, 0),
        ("valve OR tank", EN_DE, 0),
    ],
)
def test_concordance(filled, phrase, direction, count):
    assert len(filled.concordance(phrase, direction)) == count


def test_an_origin_is_replaced_whole_or_not_at_all(filled, tmp_path):
    (tmp_path / "a.po").write_text(PO + 'msgid "half')
    with pytest.raises(ValueError, match=r"a\.po:16: "):
        filled.replace("a.md", EN_DE, read_pairs(tmp_path / "a.po", "en", "de"))
    assert filled.lookup(VALVE[0], EN_DE) and not filled.lookup("Go", EN_DE)
    assert filled.replace("a.md", EN_DE, [("Go", "Los"), ("", "x"), ("x" * 6000, "y")], "v2") == 1
    assert not filled.lookup(VALVE[0], EN_DE) and not filled.concordance("valve", EN_DE)
    assert filled.concordance("阀门", ZH_EN)
    filled.forget("zh.po")
    assert (filled.origins(), list(filled.units())) == ({"a.md": "v2"}, [("en", "Go", "de", "Los")])


def test_the_index_finds_what_a_full_scan_finds(memory):
    texts, rng = sentences(1500), random.Random(1)
    for part in (0, 1):
        memory.replace(str(part), DIRECTION, [(text, "x") for text in texts[part::2]])
    queries = [" ".join(w if rng.random() < 0.8 else "new" for w in text.split()) for text in texts[:150]]
    figures = measure(memory, queries)
    assert figures["queries with a match"] > 100 and figures["best matches found, %"] == 100


def test_a_reader_is_answered_while_another_connection_writes(filled):
    seen = []

    def pairs():
        yield "Go", "Los"
        with closing(Memory(filled.path)) as reader:
            seen.extend(reader.lookup(VALVE[0], EN_DE) + reader.lookup("Go", EN_DE))

    filled.replace("b", EN_DE, pairs())
    assert [match.target for match in seen] == [VALVE[1]]


def test_a_file_that_is_not_ours_is_refused_and_kept(memory, tmp_path):
    with closing(sqlite3.connect(memory.path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(MemoryUnusable, match="newer"):
        Memory(memory.path)
    (tmp_path / "notes").write_text("My notes. " * 50)
    with pytest.raises(MemoryUnusable, match="not a database"):
        Memory(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "My notes. " * 50


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_tmx_and_po_give_their_finished_pairs(tmp_path, encoding, line_end):
    for name, text in (("a.TMX", TMX), ("a.po", PO)):
        (tmp_path / name).write_text(text, encoding, newline=line_end)
    assert list(read_pairs(tmp_path / "a.TMX", "en", "de")) == [("A <b>b", "Ä"), ("Go", "Los")]
    assert list(read_pairs(tmp_path / "a.po", "en", "de")) == [("Go", "Los")]
    assert list(read_pairs(tmp_path / "a.po", "de", "en")) == [("Los", "Go")]


@pytest.mark.parametrize(
    ("name", "data", "target", "message"),
    [
        ("a.tmx", TMX.replace("Stop", "\x0b").encode(), "de", "5: .*U.000B"),
        ("a.tmx", TMX.replace("Stop", "&b;").replace('dtd"', 'dtd" [<!ENTITY b "x">]').encode(), "de", "5: .*entity"),
        ("a.tmx", TMX[:-15].encode(), "de", "6: .*ends before"),
        ("a.tmx", TMX.encode("latin-1"), "de", "4: .*not UTF-8"),
        ("a.tmx", TMX.encode(), "zh", "1: .*not both en and zh"),
        ("a.tmx", b"", "de", "1: .*no <tmx>"),
        ("a.po", PO.encode(), "fr", "1: .*into de"),
        ("a.doc", b"", "de", "1: .*ends in"),
    ],
)
def test_a_broken_file_is_reported_by_line(tmp_path, name, data, target, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ValueError, match=f"{name}:{message}"):
        list(read_pairs(tmp_path / name, "en", target))


def test_a_broken_unit_spoils_no_other(tmp_path):
    (tmp_path / "a.tmx").write_text(TMX.replace("Arrêt</seg></tuv></tu>", ""))
    first, fault, last = pairs_and_faults(tmp_path / "a.tmx", "en", "de")
    assert (first[1], last[1]) == ("Ä", "Los") and isinstance(fault, ValueError)


TEXT = st.text("a<>&\"']é水😀%\\", min_size=1)


@given(st.lists(st.tuples(TEXT, TEXT), unique=True, max_size=4))
def test_exported_tmx_reads_back(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "export.tmx"
    write_tmx(path, [("en", source, "de", target) for source, target in pairs])
    assert list(read_pairs(path, "en", "de")) == pairs
