"""Code, mathematics, tags, signs and links come through a fix."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_lsp.checks import tag
from cat_lsp.checks.check import SegmentContext
from cat_lsp.features.markup.tag_edges import fitted
from cat_lsp.features.resync.smallest_edit import resync
from cat_lsp.features.translate.fresh_translation import translation
from cat_lsp.formats.document import Document
from cat_lsp.formats.inline.protected import markup
from cat_models.tasks import CannotAnswer
from features.test_fixes import check
from support.desk import SOURCE, Desk, asking
from support.fuzzing import processor_time


def shapes(document):
    return [(block.kind, block.raw) for block in document.blocks]


def resynced(old, new, target, *answers):
    """`answers` stand in for the model's."""

    async def ask(task):
        return list(answers)

    return asyncio.run(resync(old, [new], target, Document("markdown", "de"), ask))[0]


@pytest.mark.parametrize(
    "code",
    [
        "{{< highlight python >}}\nfor item in basket:\n\n    print(item)\n{{< /highlight >}}",
        '{{% code lang="sh" %}}\n# show all files\nls -a\n{{% /code %}}',
        "{{< text bash >}}\n$ make all\n{{< /text >}}",
        "{% highlight ruby linenos %}\ndef show\n\n  puts name\nend\n{% endhighlight %}",
        "{%- codeblock lang:js -%}\nlet water\n{%- endcodeblock -%}",
        "{% raw %}\nHello {{ name }} and all\n{% endraw %}",
        "{{< mermaid >}}\ngraph LR\n  pump --> tank\n{{< /mermaid >}}",
        "\\[\nforce = mass\n- drag\n\\]",
        "\\\\[\nforce = mass\n\\\\]",
        "\\begin{align*}\nspeed &= way / time \\\\\n\\begin{cases} one \\end{cases}\n\\end{align*}",
    ],
)
def test_enclosed_code_is_copied(code):
    desk = Desk("Plug it in.\n", "Stecken Sie es ein.\n").set(SOURCE, f"Plug it in.\n\n{code}\n")
    assert desk.resync_all() == f"Stecken Sie es ein.\n\n{code}\n"
    assert desk.states == []


@pytest.mark.parametrize("opening", ['{{< code file="a.py" >}}', "{{< note >}}", "\\begin{theorem}", "{% raw %}"])
def test_other_shortcodes_leave_prose_alone(opening):
    text = f"{opening}\n\nPlug it in.\n\n{{{{< /note >}}}}\n\n\\end{{theorem}}\n\n{{% endraw %}}"
    assert ("paragraph", "Plug it in.") in shapes(Document("markdown", "en").edited(text))


@pytest.mark.parametrize(
    "atom",
    [
        r"\(a = \pi r^2\)",
        r"\(n\)",
        r"\\(speed_0\\)",
        r"\[ mass \times speed \]",
        r"$2x^2 + 1$",
        r"\begin{math}long way\end{math}",
        "{{< highlight go >}}go on{{< /highlight >}}",
        "$t(common.name)",
    ],
)
def test_an_inline_formula_is_one_atom(atom):
    assert markup(f"Take {atom} here.") == [atom]


def test_escaped_brackets_and_prices_are_prose():
    assert markup("Give $2 as `a_b=$c`.") == ["`a_b=$c`"]
    assert markup(r"Rendering \(on the server\) costs $5 or $6.") == [r"\(", r"\)"]


LINES = ["{{< highlight c >}}", "{{< /highlight >}}", "\\begin{a}", "\\end{a}", "\\[", "\\]", "```", "- a", "b", "", ""]


@given(st.lists(st.sampled_from(LINES), min_size=12, max_size=30), st.integers(0, 30), st.sampled_from(LINES))
def test_an_edit_beside_a_delimiter_parses_as_the_whole_text_does(lines, at, line):
    new = "\n\n".join([*lines[:at], line, *lines[at + 1 :]])
    empty = Document("markdown", "en")
    assert shapes(empty.edited("\n\n".join(lines)).edited(new)) == shapes(empty.edited(new))


@pytest.mark.parametrize("piece", ["{{< code ", "{% math %}\n\n", "\\(a=", "\\[\n", "\\begin{a}", "$1=", "$t("])
def test_many_delimiters_are_read_quickly(piece):
    with processor_time(20):
        assert [block.segments for block in Document("markdown", "en").edited(piece * 10_000).blocks]


def test_numbered_tags(en_de):
    text = asyncio.run(translation(["Read <0>the terms</0> first.<1/>"], asking(en_de)))
    assert markup(text) == ["<0>", "</0>", "<1/>"] and "terms" not in text
    assert len([*tag.find(SegmentContext("Read <0>it</0>.", "Lies <1>es</1>."))]) == 1


@pytest.mark.parametrize("value", ["arrow-left", "fontSize", "MMM d, yyyy", "HH:mm", "#ffee00", "MAX_SIZE"])
def test_a_value_for_a_program_is_not_translated(value):
    assert asyncio.run(translation([value], asking(None))) == value


@pytest.mark.parametrize(
    "change",
    [
        *("x ⟦= 4=>!= 5⟧", "x ⟦<=>>⟧ 4", "x ⟦>=>>=⟧ 4", "x ⟦<= 4=>> 5⟧", "x ⟦≤=>≥⟧ 4", "x ⟦+=>-⟧ 4", "x ⟦*=>/⟧ 4"),
        "width ⟦-=>*⟧ height",
        *("x = ⟦=>-⟧4", "x = ⟦=>±⟧4", "x = 4⟦=>%⟧", "x ⟦&&=>||⟧ y", "x = ⟦4 + 1=>5 * 2⟧", "x = 4 ⟦€=>¥⟧"),
    ],
)
def test_a_changed_sign_is_carried(change):
    check(f"The loop stops if {change} holds.", f"Die Schleife endet, wenn {change} gilt.")


@pytest.mark.parametrize(
    ("old", "new", "target", "answer"),
    [
        ("Stop if x = 4.", "Stop if x != 5.", "Halt, wenn x gleich 4 ist.", "Halt, wenn x gleich 5 ist."),
        ("Stop if x <= 4.", "Stop if x < 4.", "Halt bei höchstens 4.", "Halt bei höchstens 4."),
        ("Take b - 4.", "Take b + 4.", "Nimm b minus 4.", "Nimm b minus 4."),
        ("Wait 20 long days.", "Wait 30 days.", "Warte zwanzig lange Tage.", "Warte zwanzig Tage."),
        ("Use 5 pumps here.", "Do not use 6 pumps here.", "Nimm hier 5 Pumpen.", "Nimm hier 6 Pumpen."),
        ("It is not rare at home.", "It is rare at home.", "Ce n'est pas rare ici.", "Ce n Cela est rare ici."),
        ("We use Astro at home.", "We use Astro at work.", "Wir nutzen Astro daheim.", "Wir nutzen es im Büro."),
        ("Good for handle errors.", "Good for handling errors.", "Bon pour gérer cela.", "Bon pour manipuler cela."),
    ],
)
def test_half_a_change_or_a_harmful_one_is_refused(old, new, target, answer):
    with pytest.raises(CannotAnswer):
        resynced(old, new, target, answer)


@pytest.mark.parametrize(
    ("old", "new", "target"),
    [
        ("Wait 5 days.", "Wait 6 days.", "Warte 6 Tage."),
        ("Use `a` and `c`.", "Use `a`, `b` and `c`.", "Nimm `a`, `b` und `c`."),
        ("Run `go run`.", "Run `go run .`.", "Starte `go run .`."),
        ("Stop if x = 4.", "Stop if x != 4.", "Halt, wenn x != 4 ist."),
        ("See the tank.", "See the [tank](/tank/).", "Siehe den [Behälter](/de/tank/)."),
        ("See the tank.", "See the **tank**.", "Siehe den __Behälter__."),
        ("See [it](/a/#one).", "See [it](/b/#one).", "Siehe [dies](/de/b/#eins)."),
        ("See [it](/a/#one).", "See [it](/a/#first).", "Siehe [dies](/de/a/#eins)."),
        ("Give I<filename>.", "Give I<file-name>.", "Gib I<Dateiname> an."),
    ],
)
def test_a_target_that_says_it_already_stays(old, new, target):
    assert resynced(old, new, target) == target


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("/⟦pump=>pumps⟧/", "/de/⟦pump=>pumps⟧/"),
        ("/⟦a=>guides/b⟧/#care", "/de/⟦a=>guides/b⟧/#pflege"),
        ("https://a.example/en/⟦a=>b⟧", "https://a.example/de/⟦a=>b⟧"),
        ("⟦/a/=>https://b.example/a/⟧", "⟦/de/a/=>https://b.example/a/⟧"),
        ("⟦a=>b⟧.md", "⟦a=>b⟧.de.md"),
        ('/⟦a=>b⟧/ "Pump"', '/de/⟦a=>b⟧/ "Pumpe"'),
    ],
)
def test_a_changed_link_stays_localised(source, target):
    check(f"See [the notes]({source}).", f"Siehe [die Notizen]({target}).")


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("[`x`](/valve/)", "[`x`](/de/valve/)"),
        ("[`x`](/tank/#care)", "[`x`](/de/tank/#pflege)"),
        ("[`x`](#tanks)", "[`x`](#behälter)"),
        ("[`x`](https://a.example/en/b)", "[`x`](https://a.example/de/b)"),
        ("[`x`](https://b.example/en/b)", "[`x`](https://b.example/en/b)"),
        ("![](/valve.png)", "![](/valve.png)"),
        ("[`x`](/api/b)", "[`x`](/api/b)"),
        ("[valve]: /valve/", "[valve]: /de/valve/"),
        ('<Card\n  href="/valve/"\n/>', '<Card\n  href="/de/valve/"\n/>'),
        ("```\n[x](/valve/)\n```", "```\n[x](/valve/)\n```"),
    ],
)
def test_a_new_link_is_localised_as_the_others_are(source, target):
    english = "# Tanks\n\nSee [one](/tank/#care), [two](https://a.example/en/a) and [three](/api/a).\n"
    german = "# Behälter\n\nSiehe [eins](/de/tank/#pflege), [zwei](https://a.example/de/a) und [drei](/api/a).\n"
    desk = Desk(english, german).set(SOURCE, f"{english}\n{source}\n")
    assert desk.resync_all() == f"{german}\n{target}\n"
    assert desk.states == []


@pytest.mark.parametrize(
    ("original", "found", "expected"),
    [
        ("existing project", "besoin [d'un projet existant.]", "projet existant"),
        ("the map", "Utilisez [la carte pour] cela", "la carte"),
        ("option", "définissez l['option] ici", "option"),
        ("“Start”", "le guide [« Début] » ici", "« Début »"),
        ("“Start”", "im Abschnitt [„Anfang“.]", "„Anfang“"),
        ("server (SSR)", "le [serveur (SSR).]", "serveur (SSR)"),
    ],
)
def test_a_link_has_the_edges_of_its_original(original, found, expected):
    text = found.replace("[", "").replace("]", "")
    assert text[slice(*fitted(text, found.index("["), found.index("]") - 1, original))] == expected


def test_a_link_to_another_heading_of_the_page_follows():
    source, target = "# Tanks\n\n## Pumps\n\nSee [this](#⟦tanks=>pumps⟧).", "# Behälter\n\n## Pumpen\n\n"
    check(source, target + "Siehe [dies](#⟦behälter=>pumpen⟧).")


def test_a_new_sentence_follows_one_with_the_same_words():
    english, german = "**type:** `int`  \n**default:** `1`\n", "**Typ:** `int`  \n**Vorgabe:** `1`\n"
    desk = Desk(english, german).set(SOURCE, f"{english}\n**type:** `string`  \n**default:** `none`\n")
    assert desk.resync_all() == f"{german}\n**Typ:** `string`  \n**Vorgabe:** `none`\n"


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("⟦=># a.md\n⟧title: A pump\nsize: 1", "⟦=># a.md\n⟧title: Eine Pumpe\nsize: 1"),
        ("// Start it.\n⟦=>\nwait()\n⟧start()", "// Starte sie.\n⟦=>\nwait()\n⟧start()"),
        ("go()\n⟦// Then stop.\nstop()\n=>⟧end()", "go()\n⟦// Dann halt.\nstop()\n=>⟧end()"),
        ("⟦=>if x:\n  ⟧say('Hello')", "⟦=>if x:\n  ⟧say('Hallo')"),
        ("// One long note.\ngo()\nx = ⟦1=>2⟧", "// Eine lange\n// Notiz.\ngo()\nx = ⟦1=>2⟧"),
    ],
)
def test_code_changes_around_translated_lines(source, target):
    check(f"Do 1.\n\n```\n{source}\n```\n", f"Tu 1.\n\n```\n{target}\n```\n")


@pytest.mark.parametrize(
    ("new", "target"),
    [
        ("// Start the pump at once.\ngo()", "// Starte die Pumpe.\ngo()"),
        ("go()\n// Start the pump.", "// Starte die Pumpe.\ngo()"),
        ("// Start the pump.\ngo()\n// Done.", "// Starte die Pumpe.\ngo()\n// Fertig."),
    ],
)
def test_a_translated_comment_is_not_lost_or_doubled(new, target):
    desk = Desk("Do 1.\n\n```\n// Start the pump.\ngo()\n```", f"Tu 1.\n\n```\n{target}\n```")
    text = desk.set(SOURCE, f"Do 1.\n\n```\n{new}\n```").resync_all()
    assert text.count("Starte die Pumpe.\n") == 1 and "Start the" not in text and "Done" not in text


def translated(source, answers):
    """`answers` stand in for the model's, by what it is asked."""

    async def ask(task):
        return answers[task.source]

    return asyncio.run(translation([source], ask))


@pytest.mark.parametrize(
    ("source", "answers", "wanted"),
    [
        ("Wait (if you can).", ["Warte (wenn es geht."], "Warte (wenn es geht)."),
        ("(Wait a bit.)", ["(Warte kurz."], "(Warte kurz.)"),
        ("Wait (a bit) here.", ["Warte (kurz hier.", "Warte (kurz) hier."], "Warte (kurz) hier."),
        ("Wait (a bit).", ["Warte ( kurz ) ."], "Warte (kurz)."),
        ("See [Vite](a.md).", ["Siehe Vite ."], "Siehe [Vite](a.md)."),
        ('Ask "why?"', ['Frage " warum? "'], 'Frage "warum?"'),
        ('Say "yes" or "no".', ["Sag „ja “ oder „nein“."], "Sag „ja“ oder „nein“."),
        ('Say "yes".', ['Sag "ja.', 'Sag "ja".'], 'Sag "ja".'),
        ('Say "yes"!', ["Dites « oui » !"], "Dites « oui » !"),
        ("Use .NET and so on...", ["Nimm .NET und so ..."], "Nimm .NET und so ..."),
        ('Type " - " there.', ['Tippe dort " - ".'], 'Tippe dort " - ".'),
    ],
)
def test_brackets_quotes_and_stops_come_through(source, answers, wanted):
    assert translated(source, {source.replace("[Vite](a.md)", "Vite"): answers}) == wanted


@pytest.mark.parametrize("number", ["1. ", "3) ", "2.3 ", "1.2.3. "])
@pytest.mark.parametrize("answer", ["Installation", "1 Installation"])
def test_a_leading_number_comes_through(number, answer):
    answers = {f"{number}Install": [answer], "Install": ["Installieren"]}
    assert translated(f"{number}Install", answers) == f"{number}Installieren"


@pytest.mark.parametrize(("source", "answer"), [("3. Mai", "May 3"), ("2.5 Million users", "2,5 Millionen Nutzer")])
def test_a_date_or_a_quantity_is_no_numbering(source, answer):
    assert translated(source, {source: [answer]}) == answer
