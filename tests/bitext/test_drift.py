import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_lsp.bitext import baseline_rules
from cat_lsp.bitext.links import State
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import tracker
from cat_lsp.formats.document import Document
from cat_lsp.project.baselines import local_store
from support.desk import SOURCE, TARGET, Desk

EN = "# Pump\n\nThe valve opens when the tank is full. Check the filter every week.\n\nCall us if it leaks.\n"
DE = (
    "# Pumpe\n\nDas Ventil öffnet, wenn der Tank voll ist. Prüfen Sie den Filter jede Woche.\n\n"
    "Rufen Sie an, wenn es tropft.\n"
)


@pytest.fixture
def desk():
    return Desk(EN, DE)


@pytest.fixture
def stale(desk):
    return desk.replace(SOURCE, "full", "empty")


def test_a_change_marks_only_its_own_link(stale):
    assert stale.states == [State.SOURCE_CHANGED]
    assert stale.drifted[0].texts[1] == "Das Ventil öffnet, wenn der Tank voll ist."
    assert stale.set(SOURCE, EN).states == []


def test_rewrapping_is_no_change(desk):
    assert desk.replace(SOURCE, "opens when", "opens\nwhen").replace(TARGET, "ist. ", "ist.\n").states == []
    assert Desk("Use Docker.", "请使用Docker运行。", "zh").replace(TARGET, "使用", "使\n用\n").states == []


def test_curling_a_quotation_mark_is_no_change():
    assert Desk("It's on.", "Es ist an.").replace(SOURCE, "'", "’").states == []


def test_polishing_marks_the_other_way(desk):
    assert desk.replace(TARGET, "tropft", "leckt").save(TARGET).states == [State.TARGET_CHANGED]


def test_a_saved_polish_does_not_hide_a_later_change(desk):
    desk.replace(TARGET, "öffnet", "geht auf").save(TARGET).replace(SOURCE, "full", "empty").save(SOURCE).save(TARGET)
    assert desk.states == [State.SOURCE_CHANGED]


def test_an_unsaved_polish_is_no_repair(desk):
    desk.replace(TARGET, "öffnet", "geht auf").replace(SOURCE, "full", "empty").save(SOURCE).save(TARGET)
    assert desk.states == [State.BOTH_CHANGED]


def test_a_repair_by_hand_needs_review_saved_or_not_and_undo_brings_the_mark_back(stale):
    assert (stale.replace(TARGET, "voll", "leer").states, stale.to_review) == ([], 1)
    assert (stale.save(TARGET).states, stale.to_review) == ([], 1)
    assert stale.set(TARGET, DE).states == [State.SOURCE_CHANGED]
    assert stale.replace(TARGET, "voll", "leer").states == []


@pytest.mark.parametrize(("old", "new"), [("öffnet,", "öffnet"), ("Ventil", "Vemtil"), ("tropft", "tropfft")])
def test_a_typo_fix_settles_nothing(stale, old, new):
    assert State.SOURCE_CHANGED in stale.replace(TARGET, old, new).save(TARGET).states


@pytest.mark.parametrize(("old", "new"), [("Das Ventil", "Der Hahn"), ("voll", "*voll*"), ("Tank", "[Tank](a.md)")])
def test_an_unrelated_edit_settles_nothing(stale, old, new):
    assert stale.replace(TARGET, old, new).save(TARGET).states != []


def test_a_repair_has_to_take_the_new_number():
    desk = Desk("Wait 5 minutes.", "Warte 5 Minuten.").replace(SOURCE, "5", "7")
    assert desk.replace(TARGET, "Warte", "Warte bitte").save(TARGET).states == [State.BOTH_CHANGED]
    assert desk.replace(TARGET, "5", "7").save(TARGET).states == []


def test_a_change_of_punctuation_is_repaired_by_one():
    assert Desk("Do this.", "Tu das.").replace(SOURCE, ".", ":").replace(TARGET, ".", ":").save(TARGET).states == []


def test_an_accepted_fix_settles_and_undo_brings_the_mark_back(stale):
    stale.fix(text="Das Ventil öffnet, wenn der Tank leer ist.")
    assert stale.states == []
    assert stale.set(TARGET, DE).states == [State.SOURCE_CHANGED]
    assert stale.set(SOURCE, EN).states == []


def test_still_correct(stale):
    stale.pair = baseline_rules.confirmed(stale.pair, stale.drifted[0])
    assert stale.states == []
    assert stale.replace(SOURCE, "valve", "lid").drifted[0].baseline.texts[0].endswith("empty.")


@pytest.mark.parametrize("before", ["The valve", "Check", "Call", "\nCall"])
def test_a_sentence_typed_into_the_source_is_new(desk, before):
    list(desk.type(SOURCE, EN.index(before), "Wear gloves.\n" if before[0] == "\n" else "Wear gloves. "))
    assert [(link.state, link.texts[0]) for link in desk.drifted] == [(State.SOURCE_ADDED, "Wear gloves.")]


def test_deleting_a_sentence(desk):
    assert desk.replace(SOURCE, " Check the filter every week.", "").states == [State.SOURCE_DELETED]
    assert desk.set(SOURCE, EN).replace(TARGET, "Rufen Sie an, wenn es tropft.", "").states == [State.TARGET_DELETED]


def test_a_rewritten_sentence_keeps_its_link(desk):
    desk.replace(SOURCE, "Check the filter every week.", "Never run it dry!")
    assert [link.texts for link in desk.drifted] == [("Never run it dry!", "Prüfen Sie den Filter jede Woche.")]


def test_moving_a_paragraph_is_no_change(desk):
    desk.replace(SOURCE, "\nCall us if it leaks.\n", "").replace(SOURCE, "# Pump\n", "# Pump\n\nCall us if it leaks.\n")
    assert desk.states == []


def test_pasting_before_deleting_is_a_move_too(desk):
    desk.replace(SOURCE, "# Pump\n", "# Pump\n\nCall us if it leaks.\n")
    assert desk.replace(SOURCE, "week.\n\nCall us if it leaks.", "week.").states == []


def test_splitting_and_merging_sentences(desk):
    assert desk.replace(SOURCE, "opens when", "opens. It does so when").states == [State.SOURCE_CHANGED]
    assert desk.set(SOURCE, EN).replace(SOURCE, "full. Check", "full, so check").states == [State.SOURCE_CHANGED]
    assert desk.set(SOURCE, EN).links == Desk(EN, DE).links


def test_equal_sentences_keep_their_own_links():
    desk = Desk("# One\n\nStop.\n\n# Two\n\nStop.\n", "# Eins\n\nHalt.\n\n# Zwei\n\nStopp.\n")
    desk.set(SOURCE, "# One\n\nGo.\n\n# Two!\n\nStop.\n")
    assert [link.texts for link in desk.drifted] == [("Go.", "Halt."), ("Two!", "Zwei")]


def test_a_first_translation_is_no_change():
    desk = Desk(EN, "")
    for _ in desk.type(TARGET, 0, DE):
        assert set(desk.save(TARGET).states) <= {State.MISSING, State.COPY}  # "Pump" is on the way to "Pumpe"
    assert desk.links == Desk(EN, DE).links
    assert desk.replace(TARGET, "voll", "gefüllt").states == [State.TARGET_CHANGED]


def test_a_half_written_sentence_can_be_finished_later():
    assert Desk(EN, DE[: DE.index(" wenn es")]).set(TARGET, DE).states == []


def test_a_change_to_the_source_of_a_draft_is_marked():
    assert Desk(EN, "").set(TARGET, DE).replace(SOURCE, "full", "empty").states == [State.SOURCE_CHANGED]


def test_a_missing_sentence_typed_in_front_of_another():
    first = "Das Ventil öffnet, wenn der Tank voll ist. "
    desk = Desk(EN, DE.replace(first, ""))
    for _ in desk.type(TARGET, DE.index(first), first):
        assert desk.states == []
    assert desk.links == Desk(EN, DE).links


def test_a_copy_is_untranslated():
    assert Desk(EN, EN).states == [State.COPY] * 4
    assert Desk("`ls -l`\n\n4.2\n", "`ls -l`\n\n4.2\n").states == []


@pytest.mark.parametrize("delete_first", [False, True])
@pytest.mark.parametrize("pasted", [False, True])
def test_a_copy_keeps_its_link_while_it_is_overwritten(delete_first, pasted):
    desk, (old, new) = Desk(EN, "").set(TARGET, EN) if pasted else Desk(EN, EN), Desk(EN, DE).links[1]
    if delete_first:
        desk.replace(TARGET, old, "")
    for cursor in desk.type(TARGET, EN.index(old), new if delete_first else new + " "):
        assert desk.pair.at(TARGET, cursor - 1).texts[0] == old
        assert desk.states == [State.COPY] * 3
    assert desk.set(TARGET, EN.replace(old, new)).links[1] == (old, new)
    assert desk.states == [State.COPY] * 3


def test_a_translation_pasted_over_a_copy():
    assert Desk(EN, EN).set(TARGET, DE).links == Desk(EN, DE).links
    assert Desk(EN, EN).set(TARGET, DE).states == []


def test_a_stale_sentence_that_is_deleted_and_retyped_stays_stale(stale):
    old = stale.drifted[0].texts[1]
    for _ in stale.replace(TARGET, old, "").type(TARGET, DE.index(old), "Das Ven"):
        assert stale.states == [State.BOTH_CHANGED]
    assert stale.set(TARGET, DE).states == [State.SOURCE_CHANGED]


def test_a_save_in_the_middle_of_a_repair_settles_nothing(stale):
    assert stale.replace(TARGET, "voll ", "").save(TARGET).states == [State.BOTH_CHANGED]


def test_a_typo_fix_does_not_settle_a_small_change_of_meaning():
    desk = Desk("It is now open.", "Es ist jetzt ofen.").replace(SOURCE, "now", "not")
    assert desk.replace(TARGET, "ofen", "offen").save(TARGET).states == [State.SOURCE_CHANGED]


def test_a_translation_written_under_the_copy():
    desk, paragraph = Desk(EN, EN), DE.split("\n\n")[1]
    list(desk.type(TARGET, EN.index("\n\nCall"), "\n\n" + paragraph))
    desk.save(TARGET).replace(TARGET, EN.split("\n\n")[1] + "\n\n", "")
    assert (desk.links[1:3], desk.states) == (Desk(EN, DE).links[1:3], [State.COPY] * 2)


def test_a_copy_returns_to_its_source_when_the_draft_under_it_is_deleted():
    assert Desk(EN, EN).replace(TARGET, "leaks.\n", "leaks.\n\nRufen").set(TARGET, EN).states == [State.COPY] * 4


def test_an_open_backtick_does_not_move_a_draft_to_the_next_sentence():
    first, rest = "`a` is a list of origins.", " Defaults to `[]`. Use `x` for any."
    desk = Desk(first + rest, first + rest).replace(TARGET, first, "")
    for _ in desk.type(TARGET, 0, "`a` ist eine Liste."):
        assert desk.pair.at(TARGET, 0).texts[0] == first
    assert desk.states == [State.COPY] * 2


def test_a_wrong_guess_is_revised_when_the_rest_is_written():
    last = DE.index("Rufen")
    desk = Desk(EN, "").set(TARGET, DE[last:]).save(TARGET)
    list(desk.type(TARGET, 0, DE[:last]))
    assert (desk.links, desk.states) == (Desk(EN, DE).links, [])


def test_both_files_replaced_at_once(desk):
    source, target = desk.pair.documents
    texts = "# Other\n\nWholly different text is here.\n", "# Anderes\n\nGanz anderer Text steht hier.\n"
    desk.pair = tracker.edited(desk.pair, (source.edited(texts[0]), target.edited(texts[1])))
    assert (desk.links, desk.save(TARGET).states) == (Desk(*texts).links, [])


def test_baselines_survive_a_restart_and_changes_meanwhile(stale, root):
    local_store.save(root / "a", root / "b", stale.pair)
    empty = Document("markdown", "en"), Document("markdown", "de")
    known = Pair(empty, local_store.load(root / "b", root / "a").with_source(root / "a"))
    source = stale.text(SOURCE).replace("week", "month")
    stale.pair = tracker.resumed(known, (empty[0].edited(source), empty[1].edited(DE)))
    assert [link.baseline.texts[0][-5:] for link in stale.drifted] == ["full.", "week."]


def test_version_1_of_the_store_opens(root):
    path = local_store.location(root / "a", root / "b")
    path.parent.mkdir(parents=True)
    path.write_text(
        '{"version": 1, "source": "a", "target": "b", "links": [{"kind": "paragraph", "seen": [["New."], ["Alt."]], '
        '"baselines": [[["Old.", "Alt."], false, [1, ""]], [["Old.", ""], false, null]], '
        '"drafting": null, "unrepaired": "Alt.", "polished": false}]}'
    )
    assert [link.state for link in local_store.load(root / "a", root / "b").links] == [State.SOURCE_CHANGED]


EDITS = st.lists(
    st.tuples(
        st.sampled_from([SOURCE, TARGET]),
        st.integers(0, 130),
        st.integers(0, 60),
        st.sampled_from(
            ["", "x", ". ", " Neu hier. ", "\n\n", "\n\n- Ein Punkt\n", "\n```\n", EN[8:46], DE[9:51], "# "]
        ),
    ),
    max_size=8,
)


@given(EDITS, st.sampled_from([DE, EN, "", DE[:40]]), st.booleans())
def test_all_text_is_in_exactly_one_link(edits, target, saving):
    desk = Desk(EN, target)
    for side, at, removed, text in edits:
        desk.set(side, desk.text(side)[:at] + text + desk.text(side)[at + removed :])
        if saving:
            desk.save(side)
        for side in (SOURCE, TARGET):
            document = desk.pair.documents[side]
            linked = sorted((s for link in desk.pair.links for s in link.segments[side]), key=document.order)
            assert "".join(s.text for s in linked).replace(" ", "") == "".join(
                block.text for block in document.blocks
            ).replace(" ", "")
        assert len({link.id for link in desk.pair.links}) == len(desk.pair.links)


@given(EDITS)
def test_undoing_every_edit_to_the_source_leaves_no_mark(edits):
    desk, history = Desk(EN, DE), []
    for _, at, removed, text in edits:
        history.append(desk.text(SOURCE))
        desk.set(SOURCE, history[-1][:at] + text + history[-1][at + removed :])
    for text in reversed(history):
        desk.set(SOURCE, text)
    assert desk.states == []
