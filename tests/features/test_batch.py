"""Blocks that come and go, a whole document at a time."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cat_lsp.bitext.links import State
from cat_lsp.checks.drift import drift
from cat_lsp.features.fixes.quick_fixes import fixes
from support.desk import SOURCE, TARGET, Desk

WORDS = {"New thing.": "Neue Sache.", "Other thing.": "Andere Sache.", "Stop": "Halt"}
SOURCE_PAGE, TARGET_PAGE = (
    "# Pump 1\n\nFirst of all 2.\n\n{}Last of all 3.\n",
    "# Pumpe 1\n\nZuerst mal 2.\n\n{}Zum Schluss 3.\n",
)


def german(text):
    for english, translated in WORDS.items():
        text = text.replace(english, translated)
    return text


def check(old_source, new_source, old_target, new_target):
    """In both directions."""
    sources, targets = (old_source, new_source), (old_target, new_target)
    for first in (0, 1):
        desk = Desk(sources[first], targets[first]).set(SOURCE, sources[1 - first])
        assert desk.resync_all(words=WORDS) == targets[1 - first]
        assert desk.states == []


@pytest.mark.parametrize(
    "blocks",
    [
        ":::danger\n\nNew thing.\n\n:::",
        ":::note\nNew thing.\n:::",
        "> [!NOTE]\n> New thing.",
        '<Tab label="b">\n\nNew thing.\n\n</Tab>',
        "## Stop\n\nNew thing.\n\n```sh\nstop\n```\n\nOther thing.",
        "1. New thing.\n\n   ```sh\n   stop\n   ```\n\n2. Other thing.",
        "| Stop | New thing. |\n|---|---|\n| Other thing. | `2` |",
    ],
)
def test_blocks_come_and_go_with_their_code_and_containers(blocks):
    added = blocks + "\n\n"
    check(SOURCE_PAGE.format(""), SOURCE_PAGE.format(added), TARGET_PAGE.format(""), TARGET_PAGE.format(german(added)))


@pytest.mark.parametrize(
    ("old_source", "new_source", "old_target", "new_target"),
    [
        ("1. A 7\n2. B 8\n", "1. A 7\n2. Stop\n3. B 8\n", "1. Ä 7\n2. Ö 8\n", "1. Ä 7\n2. Halt\n3. Ö 8\n"),
        ("1. A 7\n2. B 8\n", "1. Stop\n2. A 7\n3. B 8\n", "1. Ä 7\n2. Ö 8\n", "1. Halt\n2. Ä 7\n3. Ö 8\n"),
        ("1. A 7\n1. B 8\n", "1. A 7\n1. Stop\n1. B 8\n", "1. Ä 7\n1. Ö 8\n", "1. Ä 7\n1. Halt\n1. Ö 8\n"),
        ("- A 7\n- B 8\n", "- A 7\n- Stop\n- B 8\n", "* Ä 7\n* Ö 8\n", "* Ä 7\n* Halt\n* Ö 8\n"),
        ("Do:\n\n- A 7\n", "Do:\n\n- Stop\n- A 7\n", "Tu:\n\n- Ä 7\n", "Tu:\n\n- Halt\n- Ä 7\n"),
        (
            "| A 7 | B 8 |\n|-|-|\n",
            "| A 7 | B 8 |\n|-|-|\n| Stop | New thing. |\n",
            "| Ä 7 | Ö 8 |\n|-|-|\n",
            "| Ä 7 | Ö 8 |\n|-|-|\n| Halt | Neue Sache. |\n",
        ),
    ],
)
def test_lists_and_tables_stay_whole(old_source, new_source, old_target, new_target):
    check(old_source, new_source, old_target, new_target)


def test_a_container_is_replaced_with_both_its_ends():
    old, new = "{{% alert %}}\n\nNew thing.\n\n{{% /alert %}}\n\n", ":::note\n\nNew thing.\n\n:::\n\n"
    check(*map(SOURCE_PAGE.format, (old, new)), *(TARGET_PAGE.format(german(blocks)) for blocks in (old, new)))


def test_a_container_becomes_a_quote():
    old = "{{% alert %}}\n\nNew thing.\n\nOther thing.\n\n{{% /alert %}}\n\n"
    new = "> [!NOTE]\n>\n> New thing.\n>\n> Other thing.\n\n"
    check(*map(SOURCE_PAGE.format, (old, new)), *(TARGET_PAGE.format(german(blocks)) for blocks in (old, new)))


def test_an_item_keeps_its_bullet_while_text_hangs_on_it():
    target = "- Öffne 7.\n\n  Warte dann 8.\n"
    desk = Desk("- Open 7.\n\n  Then wait 8.\n", target).set(SOURCE, "- Then wait 8.\n")
    assert (desk.resync_all(), desk.states) == (target, [State.SOURCE_DELETED])


def test_nested_front_matter_is_left_to_the_user():
    flat, nested = "---\ntitle: {}\n---\n", "---\ntitle: {}\nhero:\n  tagline: {}\n---\n"
    desk = Desk(flat.format("Pump"), flat.format("Pumpe")).set(SOURCE, nested.format("Pump", "Stop"))
    assert (desk.resync_all(words=WORDS), desk.states) == (flat.format("Pumpe"), [State.SOURCE_ADDED])
    desk = Desk(nested.format("Pump", "Stop"), target := nested.format("Pumpe", "Halt")).set(
        SOURCE, flat.format("Pump")
    )
    assert (desk.resync_all(), desk.text(TARGET)) == (target, target)


@pytest.mark.parametrize(
    ("old", "new", "theirs", "expected"),
    [
        ("if a:\n    b()", "if a:\n    c()\n\n    d()", "if a:\n    b()", "if a:\n    c()\n\n    d()"),
        ("# Go\nrun 1", "# Go\nrun 2", "# Los\nrun 1", "# Los\nrun 2"),
        ("# Go\nrun\nend\nx", "# Go\nrun\nend", "# Los\n# jetzt\nrun\nend\nx", "# Los\n# jetzt\nrun\nend"),
        ("a\nb\nc", "a\nb\nnew\nc", "a\n# Meins\nb\nc", "a\n# Meins\nb\nnew\nc"),
    ],
)
def test_a_change_within_code_keeps_the_translators_lines(old, new, theirs, expected):
    page = "Run 1:\n\n```\n{}\n```\n", "Los 1:\r\n\r\n```\r\n{}\r\n```\r\n"
    before, after = (page[1].format(code.replace("\n", "\r\n")) for code in (theirs, expected))
    desk = Desk(page[0].format(old), before).set(SOURCE, page[0].format(new))
    assert desk.states == [State.SOURCE_CHANGED]
    assert (desk.resync_all(), desk.states) == (after, [])
    assert desk.set(TARGET, before).states == [State.SOURCE_CHANGED]


def test_a_line_of_code_that_both_changed_is_left_to_the_user():
    target = "```\nrun 1 # Los\nend\n```\n"
    desk = Desk("```\nrun 1 # Go\nend\n```\n", target).replace(SOURCE, "1", "2")
    assert (desk.resync_all(), desk.states) == (target, [State.SOURCE_CHANGED])
    assert desk.replace(TARGET, "Los", "Auf geht es").save(TARGET).states == [State.SOURCE_CHANGED]
    assert desk.replace(TARGET, "1", "2").save(TARGET).states == []


def test_the_translator_may_change_code():
    assert Desk("```\n# Go\n```\n", "```\n# Go\n```\n").replace(TARGET, "Go", "Los").states == []


@pytest.mark.parametrize(
    "texts",
    [
        ("[a]: /docs/one\n", "[a]: /docs/two\n", "[a]: /de/docs/one\n", "[a]: /de/docs/two\n"),
        ("## Pump 1\n", "### Pump 1\n", "## Pumpe 1\n", "### Pumpe 1\n"),
        ("## Pump {#a}\n", "## Pump {#b}\n", "## Pumpe {#a}\n", "## Pumpe {#b}\n"),
        ("## Pump 1\n", "# Pump 2\n", "## Pumpe 1 {#pump}\n", "# Pumpe 2 {#pump}\n"),
    ],
)
def test_link_definitions_and_headings_follow(texts):
    check(*texts)


@pytest.mark.parametrize(
    "texts",
    [
        ("| A 7 |\n|---|\n| C 9 |\n", "| A 7 | Stop |\n|---|---|\n| C 9 | New thing. |\n"),
        (
            "| A 7 | B 8 |\n| --- | --- |\n| C 9 | D 6 |\n",
            "| Stop | A 7 | B 8 |\n| --- | --- | --- |\n| `x` | C 9 | D 6 |\n",
        ),
    ],
)
def test_a_column_comes_and_goes(texts):
    check(
        *texts,
        *(german(text).replace("A", "Ä").replace("C", "Ç").replace("B", "ß").replace("D", "Ð") for text in texts),
    )


LAYOUTS = {
    "steps": lambda parts: "Do 0:\n\n" + "".join(f"{i}. {part}\n" for i, part in enumerate(parts, 1)),
    "nested": lambda parts: "".join(f"- {part}\n  - `{part[-3:]}`\n" for part in parts),
    "rows": lambda parts: "| `a` | `b` |\n|-|-|\n" + "".join(f"| {part} | `{part[-3:]}` |\n" for part in parts),
    "sections": lambda parts: "\n".join(f"## {part[:-1]}\n\n{part}\n\n```\n{part[-3:]}\n```\n" for part in parts),
    "sentences": lambda parts: " ".join(parts) + "\n",
    "paragraphs": lambda parts: " ".join(parts[:2]) + "\n\n" + " ".join(parts[2:]) + "\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=25)
@given(st.permutations([11, 22, 33, 44]))
def test_what_moved_lands_in_its_place(layout, order):
    def page(sentence, numbers):
        return LAYOUTS[layout]([sentence.format(n) for n in numbers]).replace("Do 0", sentence[:4] + " 0")

    english, german = "Open valve {}.", "Öffne Ventil {}."
    desk = Desk(page(english, sorted(order)), page(german, sorted(order))).set(SOURCE, page(english, order))
    assert bool(desk.pair.moves) == (order != sorted(order))
    if layout == "paragraphs":  # a sentence that keeps its turn may keep its paragraph
        assert desk.resync_all().split() == page(german, order).split()
    else:
        assert desk.resync_all() == page(german, order)
    assert (desk.states, desk.pair.moves) == ([], [])


def test_reordered_steps_are_a_warning_until_either_side_follows():
    steps = "1. Open 11.\n2. Shut 22.\n", "1. Shut 22.\n2. Open 11.\n"
    desk = Desk(steps[0], "1. Öffne 11.\n2. Schließe 22.\n").set(SOURCE, steps[1])
    assert [(mark.code, mark.severity) for mark in drift(desk.pair, TARGET, "a")] == [("out-of-sync", 2)]
    assert drift(desk.set(SOURCE, steps[0]).pair, TARGET, "a") == []
    assert drift(desk.set(SOURCE, steps[1]).set(TARGET, "1. Schließe 22.\n2. Öffne 11.\n").pair, TARGET, "a") == []


def test_new_text_is_wrapped_as_the_document_is():
    source = "The valve opens when the tank is full, and it shuts again when it is empty.\n"
    target = "Das Ventil öffnet, wenn der Tank voll ist, und es schließt wieder,\nwenn er leer ist.\n"
    long = "Ein neuer Satz, der so lang ist, dass er mit `ein Code hier drin` nicht in eine einzige Zeile passt."
    desk = Desk(source, target).set(SOURCE, source[:-1] + " New thing.\n\n> - Other thing.\n")
    assert desk.resync_all(words={"New thing.": long, "Other thing.": long}) == target[:-1] + (
        " Ein neuer Satz, der so lang ist, dass er mit\n`ein Code hier drin` nicht in eine einzige Zeile passt.\n\n"
        "> - Ein neuer Satz, der so lang ist, dass er mit\n"
        ">   `ein Code hier drin` nicht in eine einzige Zeile passt.\n"
    )


def test_a_conflict_prefers_neither_side():
    pages = "Wait 5 minutes. Then open the lid.\n", "Warte 5 Minuten. Öffne dann den Deckel.\n"
    desk = Desk(*pages).replace(TARGET, "Warte", "Harre etwa").replace(TARGET, "Deckel", "roten Verschluss")
    target = desk.set(SOURCE, "Wait 7 minutes.\n").text(TARGET)
    assert [fix for link in desk.drifted for fix in fixes(link) if fix.preferred] == []
    assert ["changed too: " in mark.message for mark in drift(desk.pair, TARGET, "a")] == [True, True]
    assert desk.resync_all() == target


def test_nothing_is_removed_through_an_uncertain_link():
    target = "# Pumpe 1\n\nWarte 5 Minuten, so der Übersetzer, der aus der Praxis viel mehr weiß.\n"
    desk = Desk("# Pump 1\n\nWait 5 minutes.\n", target).set(SOURCE, "# Pump 1\n")
    assert (desk.resync_all(), desk.states) == (target, [State.SOURCE_DELETED])
