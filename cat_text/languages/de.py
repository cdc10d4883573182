"""German."""

from cat_text.languages.record import (
    Commands,
    Endings,
    GlossaryWords,
    Language,
    Numbers,
    Punctuation,
    Sentences,
    Tags,
    WordList,
    with_new_ending,
)

# The polite ending of a command, and its familiar one. The first that fits counts; nouns have none.
_COMMAND_ENDINGS = {
    "ungen": "",
    "eiten": "",
    "ionen": "",
    "geben": "gib",
    "nehmen": "nimm",
    "lesen": "lies",
    "sehen": "sieh",
    "helfen": "hilf",
    "werfen": "wirf",
    "sprechen": "sprich",
    "brechen": "brich",
    "treffen": "triff",
    "gessen": "giss",
    "treten": "tritt",
    "seien": "sei",
    "lassen": "lass",
    "eln": "le",
    "ern": "ere",
    "en": "e",
}


def _familiar_command(word: str, known: WordList | None) -> str:
    form = with_new_ending(word, _COMMAND_ENDINGS)
    if known and known.is_common(form):  # einen, diesen
        return ""
    return form


LANGUAGE = Language(
    "de",
    "German",
    tags=Tags(
        names=("Deutsch",),
        aliases=("deu", "ger", "german", "deutsch"),
        variant_words={"de-AT": ("Austrian", "Austria", "Österreich"), "de-CH": ("Swiss", "Switzerland", "Schweiz")},
    ),
    common_words="der die das und ist nicht mit ein eine zu für sie wir von den",
    capitalises_nouns=True,
    punctuation=Punctuation(quotes=("„“", "‚‘", "»«")),
    sentences=Sentences(
        abbreviations="sog|engl|bspw|ggf|evtl|inkl",
        lead_ins=r"z\.B|B",
        plain_words="mich|mag|Art|Bart",
        before_ordinal=r"[aizv][ou]?m|zur|beim|ins|de[rmns]|die|das|(?:[dsm]?ein|ihr)(?:e[rmns]?)?|jede\w?|und|bis|ab",
    ),
    articles="d(?:e[rmns]|ie|as)|k?ein(?:e[rmns]?)?|diese[rmns]?",
    endings=Endings(inflected="e en er es em ern ens n s se sen ses nen t te ten et st ien en:um en:us en:a"),
    negations=r"nicht nichts nie niemals niemand\w* nirgend\w+ kein\w* ohne weder",
    numbers=Numbers(
        words="null eins? zwei|beide drei vier fünf sechs sieben acht neun zehn elf zwölf",
        scales="tausend|mill|billion|mio|mrd",
        months=r"jan|feb|m[aä]r[czs]|apr|mai\b|jun|jul|aug|sep|okt|nov|dez",
    ),
    address={"Sie": ("du", "dich"), "Ihnen": ("dir",)}
    | {f"Ihr{ending}": (f"dein{ending}",) for ending in ("", "e", "en", "em", "er", "es")},
    commands=Commands(
        place=r"(?:\A|[,:;.!]|\b(?:und|oder|[Bb]itte|[Dd]ann))\s*\Z",
        endings=tuple(filter(None, _COMMAND_ENDINGS.values())),
        familiar=_familiar_command,
        pronoun="Sie",
    ),
    length_ratio=1.18,
    glossary=GlossaryWords(
        source="begriff|quelle",
        target="ubersetzung|ziel",
        note="kommentar|anmerkung",
        forbidden="verboten",
        keep="nicht ubersetzen",
        yes="ja|wahr",
        no="nein|falsch",
        languages={"englisch": "en", "franzosisch": "fr"},
    ),
    missing_letters=(
        ("Ö", r"\b_(?=l(?!t(?:e|lich))|ff|st(?!h|e\b|en\b|chen)|ko|ku|d|rt|se|hr|zi|zd|V)"),
        ("Ä", r"\b_(?=\w)"),
    ),
    is_resync_source=True,
)
