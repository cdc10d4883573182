import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_lsp.formats.document import Document
from cat_lsp.formats.inline.protected import markup

PIECES = [
    *("\n", "\n", "\n\n", "\n\n", "\r\n", " ", "  ", "    ", "\t", "# ", "- ", "1. ", "> ", "---\n", "===\n", "```\n"),
    *("| a | b |\n", "|-|-|\n", "title: ", "<!--", "-->", "<Tab x='1'>", ":::tip", "!!! note\n", "$$\n", "[a]: b", "`"),
    *("One two. ", "Three", "水箱。", "**", "[x](y)", "∯ ȸ .. ", "\u2028", "\xa0", "import {a} from 'b'", "\\"),
]
DOCUMENT = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
FORMAT = st.sampled_from(["markdown", "mdx", "plain"])


def sentences(text, language="en", format="markdown"):
    document = Document(format, language).edited(text)
    return [segment.text for block in document.blocks if not block.is_opaque for segment in block.segments]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("de", "Er kam u. a. am 4. Juni. |Dann ging er."),
        ("de", "Am 3. Tag kam die sog. Flut. |Es war 2019. |Ende."),
        ("fr", "M. Roy arrive."),
        ("fr", "Il dit : « Viens ! » |Quoi ? |Rien."),
        ("zh", "她问：“走吗？”|我点头。"),
        ("en", "Wait .. no. |Price ∯ is ȸ low."),
        ("en", 'Ask Dr. Smith, e.g. today. |"Why?" she asked. |"Go." |He went.'),
        ("en", "It opens at 1 p.m. |However, ask e.g. The Times, not me. |Dr. He is in the U.S. Senate."),
        ("de", "Das freut mich. |Es gibt z. B. The Times, vgl. Art. 3."),
        ("en", "**Stop.** |Run `a. B` now. |See [one. Two](x). |`c` is next."),
        ("en", "Version 1.2.3 of app.conf is out. |Get it."),
    ],
)
def test_sentences(language, marked):
    assert sentences(marked.replace("|", ""), language) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("format", ["markdown", "plain"])
def test_wrapping_is_not_part_of_a_sentence(format):
    assert sentences("The valve opens\r\n  when full. Then\nit shuts.", format=format) == [
        "The valve opens when full.",
        "Then it shuts.",
    ]
    assert sentences("水箱装\n满了。", "zh", format) == ["水箱装满了。"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\nslug: pump\ntitle: 'A pump'\nweight: 4\n---\nText.", ["A pump", "Text."]),
        ('+++\nslug = "pump"\ntitle = "A pump"\n+++\nText.', ["A pump", "Text."]),
        ("\ufeff---\r\nid: 7\r\n---\r\nText.", ["Text."]),
        ("---\ndescription: >-\n  One long\n  line.\nid: 2\n---\n", ["One long line."]),
        ("## Pump { #pump }\n\nTitle\n=====", ["Pump", "Title"]),
        ("> - One\n>   two.\n> - Three.", ["One two.", "Three."]),
        ("| A | on \\| off |\n|---|---|\n| A | A |", ["A", "on \\| off", "A", "A"]),
        ("Text.\n```\nCode here.\n```\n\n    More code.\n\n<!-- A\n\nB -->\n[a]: b", ["Text."]),
        (":::tip[Try it]\nText.\n:::\n\n/// note\n\nMore.\n\n///", ["Try it", "Text.", "More."]),
        ("!!! note\n\n    Indented prose.\n", ["Indented prose."]),
        ('{{< figure\n src="a.png" >}}\n\n<div\n class="a">\nText.\n</div>', ["Text."]),
    ],
)
def test_markdown(text, expected):
    assert sentences(text) == expected


def test_mdx():
    text = "import {A} from 'a';\n\n<A b={1}>\n    Indented prose.\n\n    ```sh\n    ls\n    ```\n</A>\n\n{/* note */}"
    assert sentences(text, format="mdx") == ["Indented prose."]


def test_plain_text():
    text = "Title\n=====\n\nSteps:\n- one\n- two\n  more\n\nIt was the\n3. Mai."
    assert sentences(text, "de", "plain")[:4] == ["Title", "Steps:", "one", "two more"]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("Run `a.b()` per [notes](x_(1).md?q.r=2)", ["`a.b()`", "[", "](x_(1).md?q.r=2)"]),
        ("{{who}} sent %2$d files, 50% of {n}", ["{{who}}", "%2$d", "{n}"]),
        ("See :func:`~a.b` and ``x`y``.", [":func:`~a.b`", "``x`y``"]),
        ("Click <gui>Open</gui> or B<dpkg> <br/>", ["<gui>", "</gui>", "B<dpkg>", "<br/>"]),
        ("At https://a.org/b_(c), or me@a.org.", ["https://a.org/b_(c)", "me@a.org"]),
        ("snake_case_name, 2 * 3 * 4, [sic], $5 or $6, a < b", []),
        ("**bold** and _thin_", ["**", "**", "_", "_"]),
    ],
)
def test_protected_spans(text, spans):
    assert markup(text) == spans


@given(DOCUMENT, FORMAT)
def test_segments_stand_in_order_on_their_own_text(text, format):
    document, at = Document(format, "en").edited(text), 0
    for block in document.blocks:
        assert "".join("".join(s.text for s in block.segments).split()) == "".join(block.text.split())
        for segment in block.segments:
            start, end = document.span(segment)
            assert at <= start < end
            assert text[start] == segment.text[0] and text[end - 1] == segment.text[-1]
            at = end


@given(DOCUMENT, DOCUMENT, st.lists(st.sampled_from(PIECES), max_size=2).map("".join), DOCUMENT, FORMAT, st.booleans())
def test_parsing_an_edit_equals_parsing_afresh(head, old, new, tail, format, back):
    before, after = (head + old + tail, head + new + tail)[:: -1 if back else 1]
    edited, fresh = Document(format, "en").edited(before).edited(after), Document(format, "en").edited(after)
    assert edited.starts == fresh.starts
    assert [(b.kind, b.raw, b.content) for b in edited.blocks] == [(b.kind, b.raw, b.content) for b in fresh.blocks]


def test_an_edit_leaves_other_blocks_the_same_objects():
    old = Document("markdown", "en").edited("".join(f"Paragraph {i}.\n\n" for i in range(50)))
    new = old.edited(old.text.replace("Paragraph 20.", "Changed."))
    assert [i for i in range(50) if old.blocks[i] is not new.blocks[i]] == [20]


@pytest.mark.parametrize("indent", ["", "  ", "\t"])
def test_a_line_of_tags_ends_a_paragraph_of_mdx_at_any_depth(indent):
    text = f"<A>\n{indent}<B>\n{indent * 2}Some text.\n{indent}</B>\n</A>\n"
    assert [block.text for block in Document("mdx", "en").edited(text).blocks if not block.is_opaque] == ["Some text."]
