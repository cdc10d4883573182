"""Blocks that come and go, a whole document at a time."""

import pytest

from cat_lsp.bitext.links import State
from desk import SOURCE, TARGET, Desk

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


def test_a_change_within_code_is_no_drift():
    assert Desk("Run:\n```\na\n```\n", "Los:\n```\na\n```\n").replace(SOURCE, "\na\n", "\nb\n").states == []
