"""Which edits of a translation answer a change of its source, and which changes ask for none."""

import pytest

from cat_lsp.bitext.links import State
from support.desk import SOURCE, TARGET, Desk


def after(source, target, language="de"):
    """`old→new` in brackets is what changes, first in the source and then in the target."""

    def both(text):
        parts = [part.split("→") for part in text.replace("}", "{").split("{")]
        return ["".join(part[at] for part in parts) for at in (0, -1)]

    (old, new), (was, now) = both(source), both(target)
    desk = Desk(old, was, language).set(SOURCE, new).set(TARGET, now).save(TARGET)
    if desk.drifted:
        return "minor" if all(link.is_minor for link in desk.drifted) else "stale"
    return "review" if desk.to_review else "in step"


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Wait {5→7} minutes.", "Warte {5→7} Minuten.", "in step"),
        ("Wait {5→7} minutes.", "Warte 7 Minuten.", "in step"),
        ("Wait {5→7} minutes.", "Warte {5→6} Minuten.", "stale"),
        ("It holds {1,000→2,500} litres.", "Er fasst {1.000→2.500} Liter.", "in step"),
        ("Stop if x {= 4→!= 5} holds.", "Halte an, wenn x = {4→5} gilt.", "stale"),
        ("Ask {Acme→Zenith} for help.", "Bitte {Acme→Zenith} um Hilfe.", "in step"),
        ("See [this]({/a/→/b/}).", "Siehe [dies](/de{/a/→/b/}).", "in step"),
        ("See [this]({/a/→/b/}).", "Siehe [dies](/de/a/).", "stale"),
        ("Copy {`a` to `b`→`b` to `a`}.", "Kopiere `a` {nach→zu} `b`.", "stale"),
        ("Use it to {empty→fill} the tank in the garden.", "Damit den Tank im Garten {leeren→füllen}.", "review"),
        ("The tank is {full→empty}.", "Der Tank ist {voll→leer}.", "review"),
        ("Here you {→must not }use oil.", "Hier {verwenden→nutzen} Sie Öl.", "stale"),
        ("Here you {→must not }use oil.", "Hier {verwenden Sie Öl→dürfen Sie kein Öl verwenden}.", "review"),
        ("You {can→must never} restart Acme {2→3} now.", "Sie können Acme {2→3} jetzt neu starten.", "stale"),
        (
            "The {valve→lid} opens as soon as the big tank is {full→empty}.",
            "{Das Ventil→Der Deckel} öffnet, sobald der große Tank voll ist.",
            "stale",
        ),
        (
            "{Start→Stop} the pump every evening with the large red button.",
            "Starten Sie die {Pumpee→Pumpe} jeden Abend mit dem großen roten {Knopf→Schalter}.",
            "stale",
        ),
        (
            "Open the lid{→ once the motor has cooled down and the light is green}.",
            "Öffne den {Deckel→Verschluss}.",
            "stale",
        ),
    ],
)
def test_each_change_needs_its_own_answer(source, target, expected):
    assert after(source, target) == expected


def test_a_negation_in_japanese():
    assert after("You {can→cannot} stop it.", "{停止→中止}できます。", "ja") == "stale"
    assert after("You {can→cannot} stop it.", "停止でき{ます→ません}。", "ja") == "review"


def test_a_plural_is_minor_for_a_language_that_has_none():
    assert after("Mind the {rule→rules}.", "規則に注意。", "ja") == "minor"


def test_a_change_that_was_made_in_both_languages_leaves_the_other_to_resync():
    desk = Desk("You can restart Acme now.", "Sie können Acme jetzt starten.").replace(SOURCE, "can", "must")
    link = desk.replace(SOURCE, "Acme", "Zenith").replace(TARGET, "Acme", "Zenith").drifted[0]
    assert (link.state, link.baseline.texts[0]) == (State.SOURCE_CHANGED, "You can restart Zenith now.")


@pytest.mark.parametrize(
    "change",
    [
        *("Pick a {colour→color} now.", "You {recieve→receive} it.", "Use {a→an} hour.", "Open {→the }tank now."),
        *("If so{→,} stop.", "Use {markdown→Markdown} here.", "It {can not→can't} run.", "Now {set up→setup} ends."),
        *("It is {very→*very*} hot.", "Type {flush→`flush`} there."),
    ],
)
def test_minor_changes(change):
    assert after(change, "So steht es hier.") == "minor"


@pytest.mark.parametrize(
    "change",
    [
        *("It is {now→not} open.", "Copy it {form→from} here.", "It is {asynchronous→synchronous}."),
        *("Open the {valve→value}.", "Open the {valve→valves}.", "It takes 5 {MB→Mb}.", "It is open{.→?}"),
        *("It has {a →}few faults.", "Open {a→the} tank.", "Ask {Acme→Acne} now.", "It is {not able→notable}."),
        *("Now {encrypt→decrypt} it.", "It is at {5→-5} degrees.", "Use x {<→>} y here."),
        *(
            "It is {1.5→15} wide.",
            "It is {1,500→1.500} wide.",
            "Use x {+→-} y here.",
            "It works {✅→❌}",
            "It is {hot→~~hot~~}.",
        ),
    ],
)
def test_small_changes_that_are_not_minor(change):
    assert after(change, "So steht es hier.") == "stale"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("It is *very* **hot**.", "It is _very_ __hot__."),
        ("It is <b>hot</b>.<br>Wait.", "It is **hot**.<br />Wait."),
        ("Salt &amp; 2 \\* 3.", "Salt & 2 * 3."),
        ("See https://a.example/x now.", "See <https://a.example/x> now."),
        ("See [the guide](/guide) now.", "See [the guide][g] now.\n\n[g]: /guide"),
        ("See [the guide][g] now.\n\n[g]: /guide", "See [the guide](/guide) now."),
        ("Run it.\n\n~~~sh\nls\n~~~\n\n***", "Run it.\n\n```sh\nls\n```\n\n---"),
    ],
)
def test_formatting_is_no_change(old, new):
    target = old.replace("It is", "Es ist").replace("See", "Sieh").replace("Run it", "Los").replace("Salt", "Salz")
    assert Desk(old, target.replace("Wait", "Warte")).set(SOURCE, new).states == []


def test_an_address_that_changes_with_its_style_is_a_change():
    desk = Desk("See [it](/a) now.", "Sieh [es](/a) an.").set(SOURCE, "See [it][g] now.\n\n[g]: /b")
    assert State.SOURCE_CHANGED in desk.states


def test_a_short_copy_is_meant_only_in_a_finished_page():
    source = "# Origin\n\nThe pump comes from the north.\n\nIt is old.\n"
    assert Desk(source, "# Origin\n\nDie Pumpe kommt aus dem Norden.\n\nSie ist alt.\n").states == []
    assert Desk(source, source).states == [State.COPY] * 3
    assert Desk(source, "# Herkunft\n\nDie Pumpe kommt aus dem Norden.\n\nIt is old.\n").states == [State.COPY]


def test_a_copy_follows_its_source():
    desk = Desk("# Tanks\n\nRead [Rain and old gardens](/a).\n", "# Cuves\n\nRead [Rain and old gardens](/a).\n", "fr")
    assert desk.replace(SOURCE, "/a", "/b").resync_all().endswith("gardens](/b).\n")


def test_code_needs_an_answer_for_each_line():
    code = "Run it.\n\n```\nstart --{} 1\nstop --{} 2\n```\n"
    desk = Desk(code.format("a", "b"), code.format("a", "b").replace("Run it", "Los")).set(
        SOURCE, code.format("x", "y")
    )
    assert desk.replace(TARGET, "--a", "--x").save(TARGET).states == [State.SOURCE_CHANGED]
    assert desk.replace(TARGET, "--b", "--y").states == []
