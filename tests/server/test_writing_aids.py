"""Ghost text, a project's habits, mixed sentences, the hover and other wordings."""

import math
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cat_lsp.features.bilingual import foreign_spans
from cat_lsp.features.hover.render import Row, preview
from cat_lsp.features.translate.project_style import ProjectStyle
from cat_lsp.formats.document import Document
from cat_models.tasks import Complete
from cat_text.seams import assembled
from support.sample_pair import marks, messages, opened

BILINGUAL = "refactor.rewrite.bilingual"
PASSWORD = "You can change your password later.\n"


def typed(editor, path, text):
    editor.change(path, text)
    editor.settle()


def ghost(editor, path, offset):
    found = editor.at("inlineCompletion", path, offset, context={"triggerKind": 2})
    return [item["insertText"] for item in found["items"]]


def labels(editor, path, offset):
    editor.at("completion", path, offset)
    editor.settle()
    return [item["label"] for item in editor.at("completion", path, offset)["items"]]


def hover(editor, path, offset):
    editor.at("hover", path, offset)
    editor.settle()
    return editor.at("hover", path, offset)["contents"]["value"]


def of_kind(editor, path, kind, span=(1, 1)):
    return [action for action in editor.actions(path, span) if action["kind"] == kind]


def test_ghost_text(warm_editor, write):
    write("a.en.txt", PASSWORD)
    editor = opened(warm_editor, target := write("a.fr.txt", ""))
    typed(editor, target, "Vous ")
    labels(editor, target, 5)
    (phrase,) = ghost(editor, target, 5)
    assert phrase.startswith("pouvez ") and labels(editor, target, 5)[:2] == [phrase, "pouvez"]
    typed(editor, target, "Vous pou")
    assert ghost(editor, target, 8) == ["vez"]
    typed(editor, target, "Vous pouvez changer votre mot")
    assert ghost(editor, target, 29) == []
    typed(editor, target, "Vous pouvez changer votre passe plus tard.")
    labels(editor, target, 26)
    assert ghost(editor, target, 26) == ["mot de "]
    assert ghost(editor, target, 7) == ghost(editor, target, 5) == ghost(editor, target, 42) == []


def test_the_popup_and_ghost_text_share_an_answer(warm_editor, write):
    write("a.en.txt", PASSWORD)
    editor = opened(warm_editor, target := write("a.fr.txt", ""))
    typed(editor, target, "V")
    editor.change(target, "Vous pouvez changer votre mo")
    with ThreadPoolExecutor() as pool:
        popup, inline = pool.submit(editor.at, "completion", target, 28), pool.submit(ghost, editor, target, 28)
        assert (popup.result()["items"][0]["label"], inline.result()) == ("mot", ["t"])


def test_an_input_method_turns_pinyin_off(start, write):
    write("cat-lsp.toml", '[models]\nen-zh = "table-en-zh.npz"')
    write("a.en.txt", "We need an expert.\n")
    editor = opened(start(), target := write("a.zh.txt", ""))
    typed(editor, target, "women")
    assert labels(editor, target, 5)[0] == "我们"
    typed(editor, target, "我们")
    typed(editor, target, "我们xuy")
    assert labels(editor, target, 5)[0] == "需要"
    typed(editor, target, "我们急需")
    typed(editor, target, "我们急需zhuanj")
    assert labels(editor, target, 10) == [] and "input method" in messages(editor)[-1]


def ranked(text, found, typed="", language="de", source=PASSWORD):
    habits = ProjectStyle(language)
    habits.follow(Document("plain", language).edited(text).blocks)
    return habits.ranked(
        [(word, score, math.exp(score)) for word, score in found], Complete(source, "Später ", "", typed, adjacent=True)
    )


def test_a_word_of_the_project_ranks_higher():
    found = [("Passwort", -0.3), ("Kennwort", -1.4)]
    assert ranked("", found)[0] == "Passwort"
    assert ranked("Das Kennwort fehlt.", found)[0] == "Kennwort"
    assert ranked("Die Überlaufsicherung fehlt.", [], "uber") == ["Überlaufsicherung"]


def test_the_form_of_address_is_the_projects():
    found = [("Sie", -0.1), ("du", -3.0)]
    assert ranked("Hier kannst du dein Bild sehen. Sie ist da.", found)[0] == "du"
    assert ranked("Hier können Sie Ihr Bild sehen.", [("du", -0.1), ("Sie", -3.0)])[0] == "Sie"
    assert ranked("Tu vois ton image.", [("votre", -0.1), ("le", -2.0)], language="fr")[0] == "ton"


@pytest.mark.parametrize(
    ("language", "source", "left", "polite", "wanted"),
    [
        ("de", "Click the button.", "", "Klicken", "Klicke"),
        ("de", "If it fails, give it a name that is new.", "Wenn es fehlschlägt, ", "geben", "gib"),
        ("de", "Make sure the lid is on.", "", "Stellen", "Stelle"),
        ("de", "Questions are welcome.", "", "Fragen", "Fragen"),
        ("de", "People with a key can enter.", "", "Personen", "Personen"),
        ("de", "Open the doors.", "Öffne die ", "Türen", "Türen"),
        ("fr", "Open it and choose a theme.", "Ouvre-le et ", "choisissez", "choisis"),
        ("fr", "Leave it empty.", "", "Laissez", "Laisse"),
        ("fr", "Insert the card.", "", "Insérez", "Insère"),
        ("fr", "Do not call the function.", "N’", "appelez", "appelle"),
    ],
)
def test_so_is_that_of_a_command(language, source, left, polite, wanted):
    for text, first in (("Du siehst dein Bild. Tu vois ton image.", wanted), ("", polite)):
        habits = ProjectStyle(language)
        habits.follow(Document("plain", language).edited(text).blocks)
        assert habits.ranked([(polite, -0.1, 0.9)], Complete(source, left, "", "", adjacent=True))[0] == first


@pytest.mark.parametrize(
    ("own", "other", "marked"),
    [
        ("en", "fr", "I [rentre à la maison] because I am tired."),
        ("de", "en", "Ich habe gestern [my keys] im Büro vergessen."),
        ("en", "de", "I need the [Schraubenzieher] from your car."),
        ("zh", "en", "我们需要 [the help of] 专家。"),
        ("en", "zh", "We need an [专家] today."),
        ("de", "en", "Er sagte „this is the end“ und rief `print the line` in New York auf."),
        ("fr", "en", "Le Financial Times et The Wall Street Journal en parlent."),
        ("en", "zh", "Zyxxy frobnicates the kubelet."),
    ],
)
def test_foreign_stretches(own, other, marked):
    text = marked.replace("[", "").replace("]", "")
    wanted = [(marked.index("["), marked.index("]") - 1)] if "[" in marked else []
    assert foreign_spans.hinted(text, own, other, "") == wanted


@given(st.text("ab `*_[]()<>!:/\\#é中"), st.integers(0, 2**16))
def test_marked_text_stays_text(text, seed):
    span = sorted(random.Random(seed).choices(range(len(text) + 1), k=2))
    html = MarkdownIt().render(preview([Row("de", text, [span])], markdown=True))
    assert "<a" not in html and "<img" not in html


def test_parts_are_joined_as_their_language_does():
    assert assembled(["Je vois ", " eau."], ["l'"]) == "Je vois l'eau."
    assert assembled(["Je vois la ", "."], ["eau"], "fr") == "Je vois l'eau."
    assert assembled(["I eat a ", "."], ["apple"], "en") == "I eat an apple."
    assert assembled(["我们 ", " 专家"], ["需要"]) == "我们需要专家"
    assert assembled(["We need", "now"], ["help"]) == "We need help now"


class TestMixedSentences:
    MIXED = "Nous devons find a solution avant la fin de la semaine.\n"
    CLEAN = "Nous devons trouver une solution avant la fin de la semaine."

    def test_one_edit_writes_both_documents(self, warm_editor, write):
        write("cat-lsp.toml", 'source = "en"\n[models]\nfr-en = "google/flan-t5-small"')
        source, target = write("a.en.md", ""), write("a.fr.md", "")
        editor = opened(warm_editor, source, target)
        typed(editor, target, self.MIXED)
        assert ("mixed-language", 4) in marks(editor, target)
        assert "Nous devons **trouver une** solution" in hover(editor, target, 3)
        editor.run(*of_kind(editor, target, BILINGUAL))
        assert editor.texts[target] == self.CLEAN + "\n"
        assert "find a solution" in editor.texts[source]
        assert sum(method == "workspace/applyEdit" for method, _ in editor.received) == 1
        assert (marks(editor, source), marks(editor, target)) == ([], [("needs-review", 3)])

    def test_a_counterpart_that_has_the_words_stays(self, warm_editor, write):
        english = "We've got to find a solution by the **weekend**.\n"
        source, target = write("a.en.md", english), write("a.fr.md", "")
        editor = opened(warm_editor, source, target)
        typed(editor, target, self.MIXED.replace("semaine", "**semaine**"))
        editor.run(*of_kind(editor, target, BILINGUAL))
        assert editor.texts[source] == english
        assert editor.texts[target].strip() == self.CLEAN.replace("semaine", "**semaine**")

    def test_a_selection_is_foreign(self, warm_editor, write):
        write("cat-lsp.toml", 'source = "en"\n[models]\nde-en = "google/flan-t5-small"')
        source, target = write("a.en.md", ""), write("a.de.md", "")
        editor = opened(warm_editor, source, target)
        typed(editor, target, "Das Wasser ist heute cold und klar.\n")
        editor.run(*of_kind(editor, target, BILINGUAL, (21, 25)))
        assert editor.texts[target] == "Das Wasser ist heute kalt und klar.\n" and "cold" in editor.texts[source]

    def test_a_clean_pair_is_left_alone(self, warm_editor, write):
        source, target = write("a.en.md", "We have to solve this within the week.\n"), write("a.fr.md", self.CLEAN)
        editor = opened(warm_editor, source, target)
        editor.run(*of_kind(editor, target, BILINGUAL))
        assert editor.texts[target] == self.CLEAN and "Select those" in messages(editor)[-1]

    def test_without_a_dual_decoder(self, warm_editor, write):
        write("cat-lsp.toml", 'source = "en"\n[models]\nen-zh = "marian-en-zh"\nzh-en = "marian-en-zh"')
        source, target = write("a.en.md", ""), write("a.zh.md", "")
        editor = opened(warm_editor, source, target)
        typed(editor, source, "We need a new 政府 today.\n")
        editor.run(*of_kind(editor, source, BILINGUAL))
        assert editor.texts[source] == "We need a new government today.\n"
        assert "政府" in editor.texts[target] and "需要" in editor.texts[target]


def test_the_hover_marks_words_and_proposes_the_edit(warm_editor, write):
    write("cat-lsp.toml", '[models]\nde-en = "google/flan-t5-small"')
    english, german = "The valve opens when the tank is full.\n", "Das Ventil öffnet, wenn der Tank voll ist.\n"
    source, target = write("a.en.md", english), write("a.de.md", german)
    editor = opened(warm_editor, source, target)
    assert "Das **Ventil** öffnet" in hover(editor, source, 5)
    shown = hover(editor, target, german.index("voll"))
    assert "is **full**" in shown and "**Model (de):**" in shown and "**Back (en):**" in shown and "…" not in shown
    typed(editor, source, english.replace("full", "empty"))
    assert "**Proposed (de):** Das Ventil öffnet, wenn der Tank **leer** ist." in hover(editor, target, 0)


def test_the_first_hover_has_its_rows_where_the_cursor_has_rested(warm_editor, write):
    write("cat-lsp.toml", '[models]\nde-en = "google/flan-t5-small"')
    write("a.en.md", "It rains.\n\nWe wait.\n\nNight falls.\n\nWe sleep.\n\nThe tank is full.\n")
    german = "Es regnet.\n\nWir warten.\n\nEs wird Nacht.\n\nWir schlafen.\n\nDer Tank ist voll.\n"
    editor = opened(warm_editor, target := write("a.de.md", german))
    shown = editor.at("hover", target, 4)["contents"]["value"]
    assert "**Model (de):**" in shown and "…" not in shown
    editor.settle()
    editor.execute("cat.cursor", editor.place(target, german.index("Tank")))
    editor.settle()
    shown = editor.at("hover", target, german.index("voll"))["contents"]["value"]
    assert "is **full**" in shown and "**Model (de):**" in shown and "**Back (en):**" in shown and "…" not in shown


def test_leftover_pinyin_is_marked(warm_editor, write):
    write("cat-lsp.toml", 'source = "en"\nmodels = "off"')
    write("a.en.md", "Start the container.\n\nRun sudo with the `name` option in Beijing.\n")
    editor = opened(warm_editor, target := write("a.zh.md", ""))
    typed(editor, target, "启动rongqi。\n\n在 beijing 用 `name` 选项（xuanxiang）运行 sudo 的 page。\n")
    editor.save(target)
    editor.settle()
    (mark,) = [each for each in editor.diagnostics[target] if each["code"] == "pinyin"]
    assert editor.span(target, mark["range"]) == (2, 8)
    typed(editor, target, editor.texts[target].replace("rongqi", "容器"))
    assert ("pinyin", 2) not in marks(editor, target)


def test_other_wordings_fit_the_sentence(warm_editor, write):
    write("a.en.md", PASSWORD)
    editor = opened(warm_editor, target := write("a.fr.md", "Vous pouvez changer votre *mot de passe* plus tard.\n"))
    hover(editor, target, 0)
    actions = {action["title"]: action for action in of_kind(editor, target, "refactor.rewrite.wording", (12, 19))}
    editor.run(actions["Reword: “modifier”"])
    assert editor.texts[target] == "Vous pouvez modifier votre *mot de passe* plus tard.\n"
    assert editor.status()["segments"]["in_step"] == 1


def test_a_pair_with_no_baseline_gets_a_hint_and_a_post_edit(warm_editor, write):
    write("cat-lsp.toml", 'source = "en"\n')
    write("a.en.txt", f"{PASSWORD}\nThe window opens on the left side.\n")
    other = "Les vaches mangent du foin tous les matins dans la grange."
    target = write("a.fr.txt", f"Vous pouvez changer votre mot de passe plus tard.\n\n{other}\n")
    editor = opened(warm_editor, target)
    assert [d["range"]["start"]["line"] for d in editor.diagnostics[target] if d["code"] == "mismatch"] == [2]
    editor.run(next(x for x in editor.actions(target, (60, 60)) if x["title"].startswith("Post-edit")))
    editor.settle()
    assert "vaches" not in editor.texts[target] and "plus tard.\n\nLa fenêtre s'ouvre" in editor.texts[target]
    assert ("mismatch", 4) not in marks(editor, target)
