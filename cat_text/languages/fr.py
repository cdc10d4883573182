"""French."""

import re

from cat_text.languages.record import (
    Commands,
    Elision,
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

# The polite ending of a command, and its familiar one. The first that fits counts.
_COMMAND_ENDINGS = {
    "faites": "fais",
    "dites": "dis",
    "soyez": "sois",
    "sachez": "sache",
    "prenez": "prends",
    "mettez": "mets",
    "uisez": "uis",
    "crivez": "cris",
    "suivez": "suis",
    "oyez": "oie",
    "tenez": "tiens",
    "venez": "viens",
    "ndez": "nds",
    "ppelez": "ppelle",
    "jetez": "jette",
    "uyez": "uie",
    "ez": "e",
}
_IRREGULAR = {
    "allez": "va",
    "ayez": "aie",
    "lisez": "lis",
    "relisez": "relis",
    "voyez": "vois",
    "demandez": "demande",
    "assez": "",
    "chez": "",
    "nez": "",
    "veuillez": "",
}


def _familiar_command(word: str, known: WordList | None) -> str:
    form = _IRREGULAR.get(word, with_new_ending(word, _COMMAND_ENDINGS))
    form = re.sub(r"[eé](?=(?:[cglmnrstv]|gl|gr|tr)e\Z)", "è", form)  # insérez, achetez
    if form.endswith("isse") and known and form[:-3] + "r" in known.words:  # choisir
        return form[:-2]
    return form


LANGUAGE = Language(
    "fr",
    "French",
    tags=Tags(
        names=("français",),
        aliases=("fra", "fre", "french", "francais"),
        variant_words={
            "fr-BE": ("Belgian", "Belgium", "Belgique"),
            "fr-CA": ("Canadian", "Canada", "canadien"),
            "fr-CH": ("Swiss", "Switzerland", "Suisse"),
        },
    ),
    common_words="le les et est une des pour dans vous pas du avec nous au",
    ligatures={"œ": r"\b(?:[csvnb]|ch)?(oe)(?=u[rvfdx]|u\b|il\b)"},
    punctuation=Punctuation(quotes=("«»", "‹›"), space_before=":;!?»", space_after="«"),
    sentences=Sentences(abbreviations="Mme|Mlle|MM|env", plain_words="vol"),
    # A capital M is Monsieur.
    elision=Elision(
        words={"[cdjlnstCDJLNS]|m|(?i:(?:jus|lors|puis|quoi)?qu)": "", "[Aa]ujourd": "hui", "[Qq]uelqu": "un"},
        unspaced_after=r"(?<![\w'’])[cdjlmnst]|qu",
        before_vowel=(r"(?i)(?<![\w-])(?:(l)a|([djlmnst]|qu)e) ?\Z", r"\1\2'"),
    ),
    articles="l[ea'’]|une?|cet?|cette",
    endings=Endings(
        inflected="s x e es aux:al aux:ail le les ne nes ve:f ves:f se:x ses:x"
        " er ez ent ons ee ees ant ait era ir it is issez"
    ),
    negations=r"ne n(?=['’]) pas non jamais aucun\w* rien sans ni",
    numbers=Numbers(
        words="zéro une? deux trois quatre cinq six sept huit neuf dix onze douze",
        scales="mill",
        months=r"jan|f[eé][bv]|mars|avr|mai\b|juin|juil|août|sep|oct|nov|d[eé][cz]",
    ),
    address={"vous": ("tu", "te", "toi"), "votre": ("ton", "ta"), "vos": ("tes",)},
    commands=Commands(
        place=r"(?:\A|[,:;.!]|\b(?:et|ou|puis|[Nn]e)\b|\b[Nn]['’])\s*\Z",
        endings=tuple(_COMMAND_ENDINGS.values()),
        familiar=_familiar_command,
    ),
    length_ratio=1.2,
    glossary=GlossaryWords(
        source="terme",
        target="traduction|cible",
        status="statut",
        note="commentaire|remarque",
        forbidden="interdit",
        keep="ne pas traduire",
        yes="oui|vrai",
        no="non|faux",
        languages={"anglais": "en", "allemand": "de"},
    ),
    missing_letters=(
        ("œ", r"_(?=u[vrfdx]|u\b|il|sop|dè)"),
        ("À", r"\b_\b"),
        ("Ç", r"\b_(?=a\b)"),
        ("Ê", r"\b_(?=t[er])"),
        ("ë", r"(?<=[ao])_(?=l(?:le)?\b)|(?<=gu)_(?=s?\b)|(?<=o)_\b"),
        ("ï", "(?<=[aou])_"),
    ),
    is_resync_source=True,
    ghost_text_threshold=0.53,  # French is easier to predict, so it can afford more
)
