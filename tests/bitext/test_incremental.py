"""What is carried from one key to the next equals what is worked out from scratch."""

import gc
import re
import weakref
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_lsp.bitext import links, order
from cat_lsp.bitext.link_status import is_marked
from cat_lsp.bitext.pair import Pair, in_order
from cat_lsp.bitext.track import tracker
from cat_lsp.checks import drift
from cat_lsp.checks.runner import Checker
from cat_lsp.features.translate.project_style import ProjectStyle
from cat_lsp.formats.document import Document
from cat_lsp.memory.terms.glossary import Glossary
from cat_lsp.text import spliced_sequences
from cat_lsp.text.positions import Lines, Replacement, difference, replaced, separated, stretches
from cat_models.tasks import Direction
from support.desk import SOURCE, TARGET, Desk
from support.message_desk import CatalogDesk

SENTENCES = [
    ("Open valve 1 before you start.", "Öffnen Sie Ventil 1, bevor Sie beginnen."),
    ("Wait 5 minutes.", "Warte 6 Minuten."),
    ("Close the lid after use.", "Schließen Sie danach den Deckel."),
    ("The tank holds 20 litres.", ""),
    ("Close the lid after use.", "Machen Sie den Deckel wieder zu."),
    ("Call 112 in a fire.", "Rufen Sie bei einem Brand 112 an."),
]
GAPS = [" ", "\n\n", " ", "\n\n## ", "\n\n- ", "\n"]
EN, DE = ("".join(both[side] + gap for both, gap in zip(SENTENCES, GAPS, strict=True)) for side in (SOURCE, TARGET))
PASTED = st.sampled_from(["", "x", ". ", "\n\n", " Neu hier. ", *(f"{x}\n\n" for both in SENTENCES for x in both)])
SIDES = st.sampled_from([SOURCE, TARGET])
EDITS = st.lists(st.tuples(SIDES, st.integers(0, 200), st.sampled_from([0, 1, 20, 45]), PASTED), max_size=8)
TEXT = st.text("a\r\n😀", max_size=12)


def edited(edits):
    """Yields the pair before the edits and after each."""
    desk = Desk(EN, DE)
    yield desk.pair
    for side, at, removed, text in edits:
        yield desk.set(side, desk.text(side)[:at] + text + desk.text(side)[at + removed :]).pair


def book(count):
    """Its last sentence has no translation."""
    sources = [f"Valve {i} opens when tank {i} is full." for i in range(count + 1)]
    targets = [f"Ventil {i} öffnet, wenn Tank {i} voll ist." for i in range(count)]
    return Desk(*("\n\n".join(sentences) + "\n\n" for sentences in (sources, targets)))


@given(TEXT, st.lists(st.tuples(st.integers(0, 12), st.integers(0, 3), TEXT), max_size=4))
def test_lines_follow_edits(text, edits):
    lines = Lines(text)
    for at, removed, typed in edits:
        edit = Replacement(min(at, len(text)), min(at + removed, len(text)), typed)
        old, lines, text = lines, lines.edited(edit), replaced(text, [edit])
        assert (lines.text, lines.starts) == (text, Lines(text).starts)
        assert replaced(old.text, [lines.since(old)]) == text


@given(st.lists(st.tuples(st.integers(0, 3000), st.integers(0, 300), TEXT), max_size=6), st.sampled_from([20, 200]))
def test_the_parts_of_an_edit_make_the_same_text(edits, gap):
    old = new = " ".join(map(str, range(800)))
    for at, removed, typed in edits:
        new = new[:at] + typed + new[at + removed :]
    assert replaced(old, separated(old, difference(old, new), gap)) == new


@pytest.mark.parametrize("step", [4, 10, 300, 1000])
def test_evenly_spread_changes_are_found_in_short_stretches(step):
    lines = [
        f"Line {i} of a file in which every line is long enough to hold an anchor. " * (1 + i % 2) + "\n"
        for i in range(3000)
    ]
    old, new = "".join(lines), "".join(f"- {x}" if i % step == 0 else x for i, x in enumerate(lines))
    found = list(stretches(old, new, 5000))
    assert replaced(old, [Replacement(ours.start, ours.stop, new[theirs]) for ours, theirs in found]) == new
    assert max(ours.stop - ours.start for ours, _ in found) < 20_000


def test_changes_far_apart_leave_the_blocks_between_them_alone():
    desk = book(900)
    old = desk.pair.documents[SOURCE]
    new = desk.set(SOURCE, re.sub(r"(tank (3|400|890) is) full", r"\1 empty", old.text)).pair.documents[SOURCE]
    assert [at for at, block in enumerate(new.blocks) if block is not old.blocks[at]] == [3, 400, 890]
    assert new.starts == Document("markdown", "en").edited(new.text).starts
    assert desk.states == [*[links.State.SOURCE_CHANGED] * 3, links.State.MISSING]


@given(st.integers(0, 5000), st.integers(0, 5000), TEXT, TEXT)
def test_common_ends(head, tail, old, new):
    ends = spliced_sequences.common_ends(f"{'.' * head}<{old}({'.' * tail}", f"{'.' * head}>{new}){'.' * tail}")
    assert ends == (head, tail)
    assert spliced_sequences.common_ends("a" * head, "a" * tail) == (min(head, tail), 0)


@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 300), st.none() | st.integers(0, 2)), max_size=6))
def test_an_overlay_is_a_mapping_that_leaves_its_origin_alone(patches):
    versions = [(spliced_sequences.Overlay({0: 0, 1: 1}), {0: 0, 1: 1})]
    for first, count, value in patches:
        changes, (overlay, plain) = dict.fromkeys(range(first, first + count), value), versions[-1]
        versions.append((overlay.patched(changes), {k: v for k, v in (plain | changes).items() if v is not None}))
    for overlay, plain in versions:
        assert dict(overlay) == plain
        assert all((key in overlay, overlay.get(key)) == (key in plain, plain.get(key)) for key in range(700))


@given(EDITS)
def test_lookups_follow_edits(edits):
    for pair in edited(edits):
        assert dict(pair.index) == {link: at for at, link in enumerate(pair.links)}
        assert pair.where(is_marked) == [*filter(is_marked, pair.links)]
        for side, document in zip((SOURCE, TARGET), pair.documents, strict=True):
            assert dict(document.index) == {block: at for at, block in enumerate(document.blocks)}
            assert pair.where(links.has_side, side) == [link for link in pair.links if link.segments[side]]
            for block in document.blocks:
                holders = [link for link in pair.links if any(s.block is block for s in link.segments[side])]
                assert pair.lookup.holding([block]) == holders


@given(EDITS, st.data())
def test_sorting_nearby_equals_sorting_all(edits, data):
    *_, pair = edited(edits)
    some = st.lists(st.sampled_from([x for x in pair.links if any(x.segments)] or [None]), unique=True, max_size=2)
    added = [*filter(None, data.draw(some))]
    moved = [link for link in data.draw(some) if link and link not in added]
    rest = [link for link in pair.links if link not in added + moved]
    for link in moved:
        rest.insert(data.draw(st.integers(0, len(rest))), link)
    found = order.ordered(Pair(pair.documents, tuple(rest)), moved, added)
    assert found.links == in_order(rest + added, pair.documents)


@given(EDITS)
def test_checks_and_habits_follow_edits(edits):
    glossary = Glossary([], Direction("en", "de"))
    checker, habits = Checker(glossary), ProjectStyle("de")
    for pair in edited(edits):
        assert checker.findings(pair) == Checker(glossary).findings(pair)
        assert checker.habits(pair) == Checker(glossary).habits(pair)
        fresh = ProjectStyle("de")
        for each in (habits, fresh):
            each.follow(pair.documents[TARGET].blocks)
        assert sum(habits._words.values(), Counter()) == sum(fresh._words.values(), Counter())
        assert habits._formality == fresh._formality


@given(st.lists(st.tuples(SIDES, st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("xy")))), max_size=5))
def test_messages_are_linked_as_at_first_sight(versions):
    desk = CatalogDesk("json", "{}", "{}")
    for side, messages in versions:
        desk.set("{" + ",\n".join(f'"{key}": "{key}{text}{side}"' for key, text in dict(messages).items()) + "}", side)
        fresh = tracker.align_initial(desk.pair.documents)
        assert [x.segments for x in desk.pair.links if any(x.segments)] == [x.segments for x in fresh.links]


def test_the_most_marks_are_the_first():
    pair = Desk(EN, "").pair
    assert drift.drift(pair, SOURCE, "de", 2) == drift.drift(pair, SOURCE, "de")[:2]


def test_a_key_reads_no_more_links_in_a_book_than_in_a_page(monkeypatch):
    def reads(desk):
        seen = set()
        for at in (desk.text(TARGET).index("Tank 7 "), len(desk.text(TARGET)) + 10):
            keys = desk.type(TARGET, at, "Ventil öffnet")
            for _ in range(4):
                next(keys)
            with monkeypatch.context() as patch:
                patch.setattr(
                    links.Link, "__getattribute__", lambda x, name: seen.add(x) or object.__getattribute__(x, name)
                )
                next(keys)
        return len(seen)

    assert reads(book(300)) == reads(book(20)) > 0


def test_a_key_frees_the_text_before_it_without_the_collector():
    desk = book(5)
    gc.disable()
    try:
        old = [weakref.ref(desk.pair.documents[TARGET].lines) for _ in desk.type(TARGET, 9, "nun ")]
        assert [ref() for ref in old[:-1]] == [None] * 3
    finally:
        gc.enable()


def test_a_document_follows_the_lines_of_its_buffer():
    document = Document("markdown", "de").edited(DE)
    lines = document.lines.edited(Replacement(0, 0, "Neu.\n\n"))
    after = document.following(lines)
    assert after.lines is lines and after.blocks[1:] == document.blocks


def test_an_edit_made_while_a_large_pair_opens_is_followed(start, write):
    write("cat-lsp.toml", 'models = "off"')
    desk = book(1400)
    source, target = (write(name, desk.text(side)) for name, side in (("a.en.md", SOURCE), ("a.de.md", TARGET)))
    editor = start()
    editor.open(source)
    editor.open(target)
    editor.change(source, desk.text(SOURCE).replace("tank 7 is full", "tank 7 is empty"))
    editor.settle()
    counts = {"total": 1401, "in_step": 1399, "needs_review": 0, "out_of_sync": 1, "untranslated": 1, "orphaned": 0}
    assert editor.status()["segments"] == counts
