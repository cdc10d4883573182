import random

from support.desk import TARGET, Desk

EN = [
    "The pump in Bremen starts at 6 o'clock every morning.",
    "Check `valve.cfg` before you change anything at all in the settings of the device.",
    "Why does Maria need 250 litres?",
    "The warranty from Bosch ends in 2031, unless the housing has been opened by someone else.",
]
DE = [
    "Die Pumpe in Bremen startet jeden Morgen um 6 Uhr.",
    "Prüfen Sie `valve.cfg`, bevor Sie irgendetwas an den Einstellungen des Geräts ändern.",
    "Warum braucht Maria 250 Liter?",
    "Die Garantie von Bosch endet 2031, sofern das Gehäuse nicht von jemand anderem geöffnet wurde.",
]


def test_a_missing_sentence():
    assert Desk(" ".join(EN), " ".join(DE[:1] + DE[2:])).links == list(zip(EN, [DE[0], "", *DE[2:]], strict=True))


def test_an_extra_paragraph():
    links = Desk("\n\n".join(EN), "\n\n".join([*DE[:2], "Anmerkung des Übersetzers.", *DE[2:]])).links
    assert links[2] == ("", "Anmerkung des Übersetzers.")


def test_split_and_merged_sentences():
    one, two = "It rains all day long, and so we stay at home.", "Es regnet den ganzen Tag. Also bleiben wir zu Hause."
    assert Desk(f"{EN[0]} {one} {EN[2]}", f"{DE[0]} {two} {DE[2]}").links[1] == (one, two)
    two, one = "It rains all day long. So we stay at home.", "Es regnet den ganzen Tag, also bleiben wir zu Hause."
    assert Desk(f"{EN[0]} {two} {EN[2]}", f"{DE[0]} {one} {DE[2]}").links[1] == (two, one)


def test_a_whole_paragraph_where_sentences_fail():
    one = "Open the lid, take out the filter, rinse it with water, let it dry, and put it back in its place."
    five = "Öffne den Deckel. Nimm den Filter heraus. Spüle ihn mit Wasser. Lass ihn trocknen. Setze ihn wieder ein."
    assert Desk(f"# Care\n\n{one}\n\n# End", f"# Pflege\n\n{five}\n\n# Ende").links[1] == (one, five)


def test_empty_sides():
    assert Desk(" ".join(EN), "").links == [(sentence, "") for sentence in EN]
    assert Desk("", DE[0]).links == [("", DE[0])]
    assert Desk("", "").links == []


def test_a_half_written_side():
    assert Desk("\n\n".join(EN), f"{DE[0]}\n\nPrüfen").links == list(zip(EN, [DE[0], "Prüfen", "", ""], strict=True))


def test_paragraphs_out_of_order():
    assert Desk("\n\n".join(EN), "\n\n".join([DE[3], DE[0], DE[2], DE[1]])).links == list(zip(EN, DE, strict=True))


def test_paragraphs_typed_out_of_order():
    desk = Desk("\n\n".join(EN), "")
    for i in (3, 0, 2, 1):
        list(desk.type(TARGET, len(desk.text(TARGET)), DE[i] + "\n\n"))
    assert desk.links == list(zip(EN, DE, strict=True))
    assert desk.states == []


def test_a_long_document_with_a_chapter_left_out():
    chance = random.Random(0)
    sizes = [chance.randint(3, 25) for _ in range(1500)]
    source = [f"Item {i} {'word ' * size}ends." for i, size in enumerate(sizes, 1000)]
    target = [f"Punkt {i} {'Worte ' * size}endet." for i, size in enumerate(sizes, 1000)]
    target[400:700] = [""] * 300
    assert Desk("\n\n".join(source), "\n\n".join(target)).links == list(zip(source, target, strict=True))
