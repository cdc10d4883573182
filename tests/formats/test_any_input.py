"""Whatever a file holds, reading it neither fails nor takes the square of its length, or else it is refused."""

import random
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_lsp.checks import number
from cat_lsp.checks.check import LONGEST, SegmentContext
from cat_lsp.formats.document import Document
from cat_lsp.formats.inline.protected import has_open_markup
from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.formats.prose import verbatim
from cat_lsp.memory.terms import csv_files, tbx
from cat_lsp.memory.terms.glossary import Term
from cat_lsp.memory.translations import tmx
from cat_lsp.project.files import disk
from cat_models.tasks import Direction
from formats.test_message_files import SAMPLES
from memory.test_terms import TBX
from support.fuzzing import PARSERS, failures, processor_time
from support.repository import Repo
from support.sample_pair import marks, messages, opened

EN_DE = Direction("en", "de")
TARGET = '<xliff><trans-unit id="a"><source>a</source><target>{}</target></trans-unit></xliff>'
SYNONYM = '<langSet lang="en"><tig><term>a</term></tig></langSet><langSet lang="de"><tig><term>b</term></tig></langSet>'


def segments(document):
    return [document.span(segment) for block in document.blocks for segment in block.segments]


READERS = {
    "markdown": lambda text: segments(Document("markdown", "de").edited(text)),
    "xliff": lambda text: [message.value for message in MessageFile("xliff", "de").edited(text).blocks],
    "typing": lambda text: [has_open_markup(text)],
    "tmx": lambda text: [*tmx.pairs(text, "en", "de")],
    "tbx": lambda text: [*tbx.terms(text, EN_DE), tbx.adding(text, Term("a", "b"), EN_DE)],
    "sheet": lambda text: [*csv_files.terms(text, EN_DE, ","), csv_files.adding(text, Term("a", "b"), EN_DE, ",")],
}
# A reader, a text with a gap, and what is repeated in the gap. In square time, each takes minutes.
PUMPS = [
    ("markdown", "{}", "[a](b) *c* `d` <e> {f}. " * 2000),
    ("markdown", "# a{}b", " " * 200_000),
    ("markdown", "# a{}b", "{/*" * 30_000),
    ("markdown", "{}a", "." * 300_000),
    ("markdown", "{}", ("> <pre" + " " * 100 + "\n\n") * 5000),
    ("markdown", "{}", "。-… " * 100_000),
    ("typing", "{}>", "<1" * 200_000),
    ("xliff", TARGET, "<ph>" * 100_000),
    ("xliff", TARGET, "<!--" * 100_000),
    ("xliff", TARGET, "<![CDATA[" * 100_000),
    ("xliff", "<unit>{}<segment><source>a</source></segment></unit>", "<segment/>" * 100_000),
    ("tmx", '<tmx><tu><tuv lang="en"><seg>{}</seg></tuv></tu></tmx>', "<a>" * 100_000 + "</a>" * 100_000),
    ("tbx", "<tbx>{}a", " " * 300_000),
    ("tbx", "<tbx><termEntry>{}</termEntry></tbx>", SYNONYM * 5000),
]


@pytest.mark.parametrize(("reader", "frame", "filling"), PUMPS, ids=lambda text: text[:12])
def test_long_repetitions_are_read(reader, frame, filling):
    with processor_time(20):
        assert READERS[reader](frame.replace("{}", filling))


@pytest.mark.parametrize(("count", "merges"), [(100, True), (3000, False)])
def test_a_long_code_block_whose_lines_are_all_translated(count, merges):
    def code(word, last):
        return Document("markdown", "en").edited("```\n" + f"# {word}\n" * count + f"{last}\n```").blocks[0]

    with processor_time(20):
        lines = verbatim.merged(code("say", "x = 1").text, code("say", "x = 2"), code("sag", "x = 1"), lambda *_: None)
    assert lines == (code("sag", "x = 2").raw.split("\n") if merges else None)


def test_a_segment_full_of_numbers_is_checked():
    count = LONGEST // 3
    with processor_time(5):
        assert len([*number.find(SegmentContext("47;" * count, "48;" * count))]) == count


def test_a_message_of_spaces_does_not_end_before_it_starts():
    ((start, end),) = segments(MessageFile("po", "de").edited('msgid "a"\nmsgstr " "\n"\u3000"\n'))
    assert start == end


PIECES = [
    *"<>/\"' \n\r&,;\t|\0\ufeff(中",
    "sep=",
    "en",
    "de",
    "<tmx>",
    "<tu>",
    "</tu>",
    "<tbx>",
    "<termEntry>",
    SYNONYM,
]


@given(st.sampled_from(["tmx", "tbx", "sheet"]), st.lists(st.sampled_from(PIECES)).map("".join))
def test_faults_of_memories_and_glossaries_lie_in_their_text(reader, text):
    for found in READERS[reader](text):
        assert 0 <= getattr(found, "start", 0) <= getattr(found, "end", 0) <= len(text)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Start.\n\n" + "word " * 20_001, 3),
        ("Short. " * 30_000 + "\n\n" + "wrapped words\r\n" * 7000 + "end.", 3),
        ("水" * 100_001, 1),
        ("水" * 100_000, None),
        ("A book with no blank line.\n" * 50_000, None),
        ("- an item\n" * 50_000, None),
        ("| a cell\n" * 50_000, None),
        ("![x](data:image/png;base64," + "Ab+/" * 500_000 + ")", None),
    ],
    ids=range(8),
)
def test_only_a_sentence_that_is_too_long_is_refused(root, text, line):
    (path := root / "a.md").write_bytes(text.encode())
    if line:
        with pytest.raises(disk.Unreadable, match=f"a.md:{line}: This sentence is longer than 100,000"):
            disk.read(path)
    else:
        assert disk.read(path) == text


FRAMES = {
    "a.md": "Start.\n\n{}\n\nEnd.\n",
    "a.txt": "Start.\n\n{}\n",
    "a.json": '{"a": "Start.",\n\n"b": ["x", "{}"]}',
    "a.po": 'msgid "a"\n\nmsgstr "{}"\n',
    "a.xlf": '<xliff>\n<trans-unit id="a">\n<source>{}</source></trans-unit></xliff>',
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\n{}\n",
}


@pytest.mark.parametrize(
    ("name", "piece"),
    [(name, piece) for name in FRAMES for piece in ("a.", "a. ", "Dr. ", "a|", "a?!")]
    + [("a.md", piece) for piece in ('a"', "a<", "1\n", "。", "a,\r\n")],
)
def test_marks_that_end_no_sentence_do_not_get_it_past_the_limit(root, name, piece):
    with processor_time(20), pytest.raises(disk.PastLimit, match=f"{name}:3: This sentence is longer"):
        disk.within_limits(root / name, FRAMES[name].replace("{}", piece * (120_000 // len(piece))))


def test_the_refusal_does_not_parse_all_of_a_huge_sentence(root):
    with processor_time(5), pytest.raises(disk.PastLimit, match="This sentence is longer"):
        disk.within_limits(root / "a.md", "a." * 14_000_000)


@pytest.mark.parametrize(
    ("name", "frame", "piece"),
    [
        ("a.md", "Text.\n\n```js\nx\n\n{}\n```\n", "a.b(c);"),
        ("a.md", 'Text.\n\n<svg><path d="{}"/></svg>\n', "M1.2 3.4"),
        ("a.md", "a|b\n-|-\n{}", "cd|ef\n"),
        ("a.json", '{"a": "b", "c": [{}0]}', "1.5, 2,"),
        ("a.xlf", "<xliff><internal-file>{}</internal-file></xliff>", "Ab1+/=\n"),
    ],
)
def test_long_code_and_data_are_no_sentence(root, name, frame, piece):
    assert disk.within_limits(root / name, frame.replace("{}", piece * 30_000))


def test_a_file_that_is_too_large_is_refused_unread(root, start):
    repo = Repo(root).start()
    with (root / "en/a.md").open("r+b") as file:
        file.truncate(10**10)
    result = repo.run("check")
    assert result.status == 2 and "larger than 30 MB" in result.err
    assert "larger than 30 MB" in messages(opened(start(), root / "de/a.md"))[0]


def test_a_sentence_that_is_too_long_is_refused_in_a_buffer(root, start):
    Repo(root).start()
    editor = opened(start(), target := root / "de/a.md")
    editor.change(target, "Wort " * 30_000)
    editor.settle()
    assert "a.md:1: This sentence is longer" in messages(editor)[0] and not editor.status()["pair"]


@pytest.mark.parametrize(("marker", "most"), [("> ", 100), ("- ", 50)])
def test_what_is_nested_too_deeply_is_marked_and_the_rest_is_read(root, start, marker, most):
    def page(depth):
        return f"{marker * depth}Deep 1.\n\nLast 2.\n"

    for depth, first in ((most, "Deep 1."), (most + 1, f"{marker * (most + 1)}Deep 1.")):
        assert [block.text for block in Document("markdown", "en").edited(page(depth)).blocks] == [first, "Last 2."]
    Repo(root).start(page(1), page(5000))
    assert ("syntax", 1) in marks(opened(start(), root / "de/a.md"), root / "de/a.md")


def test_the_cells_of_a_row_share_its_text():
    first, second, _ = Document("markdown", "en").edited("Text.\n\n|a|b|\n|-|-|\n").blocks[1:]
    assert first.raw is second.raw


def test_half_of_a_surrogate_pair_ends_no_parse():
    assert READERS["markdown"]("See a\ud800. Then go.")[-1][1] == 16


@pytest.mark.parametrize("name", PARSERS)
def test_a_short_fuzz(name):
    page = "---\ntitle: 'A'\nsource_commit: 1234567\n---\n# B {#b}\n\n- See [the `c`](d). Wait 5 min.\n\n|e|f|\n|-|-|\n"
    unit = '<tmx><tu><tuv lang="en"><seg>a</seg></tuv><tuv lang="de"><seg>b</seg></tuv></tu></tmx>'
    sample = (SAMPLES | {"tbx": TBX, "tmx": unit}).get(name, page)
    assert not [*filter(None, islice(failures(name, [sample], random.Random(0), seconds=20), 100))]


@pytest.mark.parametrize(("format", "old", "new"), [("markdown", "A\n\n1.\n   B\n- C", "A\n\n1.\n   B\n- DC")])
def test_what_fuzzing_found(format, old, new):
    PARSERS[format][0](old, new)
