"""`cat-lsp sync` moves a translation with its source, and edits nothing on the word of a damaged one."""

import json

import pytest

from support.repository import SOURCE, TARGET, Repo

EN = "# Pump\n\nThe valve opens at night.\n\nThe pump stops on Sunday.\n\n"
EN += "## Care\n\nCheck the oil level 2 times a week.\n"
DE = "# Pumpe\n\nDas Ventil öffnet nachts.\n\nDie Pumpe ruht am Sonntag.\n\n"
DE += "## Pflege\n\nPrüfe den Ölstand 2 Mal pro Woche.\n"
CARE = EN[EN.index("## Care") :]


@pytest.fixture
def repo(root):
    return Repo(root).start(EN, DE)


def synced(root, source, target, changed, name="json"):
    """The target after its source was changed, and what is still marked."""
    repo = Repo(root).start().write(f"en.{name}", source).write(f"de.{name}", target).commit()
    repo.write(f"en.{name}", changed).commit().run("sync", "--write")
    left = repo.drift()
    assert repo.write("other", "").commit().clone(root / "clone").drift() == left
    return repo.read(f"de.{name}"), left


def synced_json(root, *texts):
    target, left = synced(root, *(json.dumps(text, indent=2, ensure_ascii=False) for text in texts))
    return json.loads(target), left


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({"a": "Open it", "c": "Wait 5 days"}, {"a": "Öffnen", "c": "5 Tage warten"}),
        ({"x": {"y": "Wait 7 days"}, "a": "Open it"}, {"x": {"y": "7 Tage warten"}, "a": "Öffnen"}),
        ({"a": "Wait 5 days", "b": "Open it"}, {"a": "5 Tage warten", "b": "Öffnen"}),
    ],
)
def test_a_message_takes_its_translation_to_another_key(root, changed, expected):
    pair = {"a": "Open it", "b": "Wait 5 days"}, {"a": "Öffnen", "b": "5 Tage warten"}
    assert synced_json(root, *pair, changed) == (expected, [])


def test_a_renamed_and_reworded_message_stays_where_no_model_can_follow(root):
    target, left = synced_json(root, {"a": "Save the draft"}, {"a": "Entwurf sichern"}, {"b": "Save the new draft"})
    assert (target, len(left)) == ({"a": "Entwurf sichern"}, 2)


@pytest.mark.parametrize("order", [(1, 2), (0, 2), (2, 0, 1), (1, 0, 2), (0, 1)])
def test_the_elements_of_an_array_move_whole(root, order):
    def plans(names, indices):
        return {"plans": [{"name": names[i], "price": i} for i in indices]}

    ours, theirs = ["Small", "Medium", "Large"], ["Klein", "Mittel", "Groß"]
    found = synced_json(root, plans(ours, range(3)), plans(theirs, range(3)), plans(ours, order))
    assert found == (plans(theirs, order), [])


def test_a_new_element_arrives_as_a_copy_and_stays_marked(root):
    steps = ["Open the lid.", "Pour the water in."], ["Öffne den Deckel.", "Gieße Wasser ein."]
    target, left = synced_json(root, *({"s": x} for x in steps), {"s": ["Put gloves on first.", *steps[0]]})
    assert (target, [new for _, new in left]) == ({"s": ["Put gloves on first.", *steps[1]]}, ["Put gloves on first."])


def srt(texts, start):
    times = (f"00:00:{start + 2 * i:02},000 --> 00:00:{start + 2 * i + 1:02},900" for i in range(len(texts)))
    return "\n".join(f"{i}\n{at}\n{text}\n" for i, (at, text) in enumerate(zip(times, texts, strict=True), 1))


CUES = ["Gate 4 is open.", "We leave in 4 minutes.", "Take your bags."], ["Tor 4 ist auf.", "In 4 Minuten.", "Packt."]


@pytest.mark.parametrize("start", [3, 31])
def test_retimed_cues_take_their_translations_along(root, start):
    found = synced(root, srt(CUES[0], 1), srt(CUES[1], 1), srt(CUES[0], start), "srt")
    assert found == (srt(CUES[1], start), [])


def test_a_translation_with_times_of_its_own(root):
    found = synced(root, srt(CUES[0], 1), srt(CUES[1], 3), srt(CUES[0], 1).replace("in 4", "in 9"), "srt")
    assert found == (srt(CUES[1], 3).replace("In 4", "In 9"), [])


def test_a_cut_cue_goes_and_the_rest_move_up(root):
    target, left = synced(root, srt(CUES[0], 1), srt(CUES[1], 1), srt(CUES[0][1:], 1), "srt")
    assert (target.split("\n", 1)[1].replace("\n3\n", "\n2\n"), left) == (srt(CUES[1][1:], 1).split("\n", 1)[1], [])


def test_a_section_takes_its_translation_to_another_page(repo):
    repo.replace(SOURCE, CARE, "").write("en/care.md", CARE[1:].replace("2", "3")).write("de/care.md", "").commit()
    assert "moved to en/care.md" in repo.run("sync", "--write", TARGET).err and repo.read(TARGET) == DE
    assert "+Prüfe den Ölstand 3" in (diff := repo.run("sync").out) and "-Prüfe den Ölstand 2" in diff
    repo.run("sync", "--write")
    assert repo.read("de/care.md") == "# Pflege\n\nPrüfe den Ölstand 3 Mal pro Woche.\n"
    assert ("Pflege" in repo.read(TARGET), repo.drift()) == (False, [])


def test_a_section_stays_while_its_new_page_has_no_translation(repo):
    result = repo.replace(SOURCE, CARE, "").write("en/care.md", CARE).commit().run("sync", "--write")
    assert (repo.read(TARGET), "moved to en/care.md" in result.err) == (DE, True)


def test_a_section_that_is_gone_goes(repo):
    repo.replace(SOURCE, "\n" + CARE, "").write("en/other.md", "# Care\n").commit().run("sync", "--write")
    assert repo.read(TARGET) == DE[: DE.index("\n## Pflege")]


def test_nothing_goes_where_its_replacement_cannot_be_written(repo):
    old = "The valve opens at night.\n\nThe pump stops on Sunday."
    repo.replace(SOURCE, old, "- Keep children away from all of it").commit().run("sync", "--write")
    assert repo.read(TARGET) == DE


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (EN.replace("The pump", "```sh\nThe pump"), "may not be closed"),
        (EN.replace("The pump", "<!-- TODO\nThe pump"), "may not be closed"),
        (EN.replace("The pump", "```sh\nThe pump") + "\n```\nls\n```\n", "may not be closed"),
        (EN.replace("2 times a week.", "2 times.\n<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> b"), "merge conflict"),
        ("", "empty"),
        ("# Pump\n", "most of its text"),
    ],
)
def test_a_damaged_source_stops_the_edits(repo, source, cause):
    result = repo.write(SOURCE, source).run("sync", "--write")
    assert (repo.read(TARGET), cause in result.err, repo.run("check").status > 0) == (DE, True, True)


def test_a_json_source_that_is_cut_off_stops_the_edits(root):
    repo = (
        Repo(root)
        .start()
        .write("en.json", '{"a": "One", "b": "Two"}')
        .write("de.json", de := '{"a": "Eins", "b": "Zwei"}')
    )
    assert "broken" in repo.commit().write("en.json", '{"a": "One", ').run("sync", "--write").err
    assert repo.read("de.json") == de


def test_a_container_goes_whole_or_not_at_all(root):
    page = "Go on.\n\n{{{{% alert %}}}} {}\n\n{{{{% /alert %}}}}\n"
    repo = Repo(root).start(page.format("Mind the gap."), target := page.format("Achte auf den Spalt."))
    repo.write(SOURCE, "Go on.\n\nMind the wide gap.\n").run("sync", "--write")
    assert repo.read(TARGET) == target


def test_a_link_definition_stays_while_the_translation_uses_it(root):
    repo = Repo(root).start("See [the guide][g] now.\n\n[g]: /g\n", target := "Lies [dies][g] jetzt.\n\n[g]: /g\n")
    repo.write(SOURCE, "See the manual now.\n").run("sync", "--write")
    assert repo.read(TARGET) == target


def test_link_definitions_may_stand_in_any_order(root):
    repo = Repo(root).start("See [a] and [b].\n\n[a]: /a\n[b]: /b\n", "Lies [a] und [b].\n\n[a]: /a\n[b]: /b\n")
    repo.write(SOURCE, "See [a] and [b].\n\n[b]: ../other\n[a]: /a\n").run("sync", "--write")
    assert (repo.read(TARGET), repo.drift()) == ("Lies [a] und [b].\n\n[a]: /a\n[b]: ../other\n", [])


def test_a_quote_goes_without_a_trace(root):
    page = "{}\n\n> {}\n>\n> {}\n\n{}\n"
    source = page.format("Open the lid of the tank.", "Go.", "Wait.", "Fill it with water.")
    repo = Repo(root).start(
        source, page.format("Öffne den Deckel des Tanks.", "Los.", "Warte.", "Fülle ihn mit Wasser.")
    )
    repo.replace(SOURCE, "> Go.\n>\n> Wait.\n\n", "").run("sync", "--write")
    assert repo.read(TARGET) == "Öffne den Deckel des Tanks.\n\nFülle ihn mit Wasser.\n"


@pytest.mark.parametrize(
    "changed",
    [
        {"a": ["lid"], "b": ["water", "start", "stop"]},
        {"a": ["lid"], "b": ["start", "stop"], "c": "water"},
        {"a": [{"n": "stop", "f": ["start", "water"]}, "lid"], "b": ["stop"]},
    ],
)
def test_an_element_takes_its_translation_out_of_its_array(root, changed):
    def worded(data, words):
        text = json.dumps(data)
        for name, word in zip(("lid", "water", "start", "stop"), words, strict=True):
            text = text.replace(f'"{name}"', f'"{word}"')
        return json.loads(text)

    ours, theirs = (
        ["Open the lid", "Pour water", "Press start", "Unplug it"],
        ["Öffnen", "Gießen", "Los", "Stecker raus"],
    )
    before = {"a": ["lid", "water"], "b": ["start", "stop"]}
    target, _ = synced_json(root, worded(before, ours), worded(before, theirs), worded(changed, ours))
    assert all(word in json.dumps(target, ensure_ascii=False) for word in theirs)


def test_plural_forms_with_one_source_keep_their_own_translations(root):
    def forms(key, one, other):
        return {f"{key}_one": one, f"{key}_other": other}

    found = synced_json(root, forms("n", "sheep", "sheep"), forms("n", "Schaf", "Schafe"), forms("s", "sheep", "sheep"))
    assert found == (forms("s", "Schaf", "Schafe"), [])


def test_cues_that_trade_their_texts(root):
    found = synced(root, srt(CUES[0], 1), srt(CUES[1], 1), srt(CUES[0][::-1], 1), "srt")
    assert found == (srt(CUES[1][::-1], 1), [])


def test_messages_stay_while_their_new_file_has_no_translation(root):
    repo = Repo(root).start().write("en/a.json", '{"x": "Go", "y": "Wait a moment"}')
    repo.write("de/a.json", target := '{"x": "Los", "y": "Einen Moment"}').commit()
    repo.write("en/a.json", '{"y": "Wait a moment"}').write("en/b.json", '{"x": "Go"}').run("sync", "--write")
    assert repo.read("de/a.json") == target


def test_a_sentence_that_moved_and_was_reworded_outlasts_every_run(repo):
    sentence = "Check the oil level 2 times a week."
    repo.replace(SOURCE, sentence, long := "For a long life of the motor, it is better to check the oil often.")
    repo.commit().run("confirm", TARGET)
    repo.write("en/b.md", "# Oil\n").write("de/b.md", "# Öl\n").commit().replace(SOURCE, long, "")
    repo.write("en/b.md", "# Oil\n\n" + long.replace("it is better to", "you should"))
    repo.run("sync", "--write"), repo.run("sync", "--write")
    assert "Ölstand" in repo.read(TARGET)


def test_a_sentence_that_comes_back_is_new(repo):
    repo.replace(SOURCE, "The pump stops on Sunday.\n\n", "").commit().run("sync", "--write")
    assert repo.commit().write(SOURCE, EN).commit().drift() == [("", "The pump stops on Sunday.")]


def test_a_footnote_goes_alone(root):
    source = "It is quiet.[^1] It is also cheap.[^2]\n\n[^1]: Measured at night.\n[^2]: Compared with other pumps.\n"
    target = "Sie ist leise.[^1] Sie ist auch billig.[^2]\n\n[^1]: Nachts gemessen.\n[^2]: Im Vergleich zu anderen.\n"
    repo = (
        Repo(root).start(source, target).replace(SOURCE, "[^1] ", " ").replace(SOURCE, "[^1]: Measured at night.\n", "")
    )
    repo.run("sync", "--write")
    assert repo.read(TARGET) == target.replace("[^1] ", " ").replace("[^1]: Nachts gemessen.\n", "")


@pytest.mark.parametrize(
    ("block", "old", "new"),
    [("```python\nif dry:\n    stop()\n    go()\n```", "    go", "go"), (":::tip[Pump 1]\n:::", "tip", "danger")],
)
def test_a_change_outside_a_blocks_text_is_followed(root, block, old, new):
    repo = Repo(root).start(f"{EN}\n{block}\n", target := f"{DE}\n{block.replace('Pump', 'Pumpe')}\n")
    assert len(repo.replace(SOURCE, old, new).drift()) == 1
    repo.run("sync", "--write")
    assert (repo.read(TARGET), repo.drift()) == (target.replace(old, new), [])


def test_a_conflict_in_the_translation_fails_the_check(repo):
    result = repo.replace(TARGET, "## Pflege", "<<<<<<< HEAD\n## Pflege\n=======\n## Wartung\n>>>>>>> b").run("check")
    assert (result.status, "merge conflict" in result.out) == (1, True)
