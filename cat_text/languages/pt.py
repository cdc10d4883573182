"""Portuguese."""

from cat_text.languages.record import Endings, Language, Tags

LANGUAGE = Language(
    "pt",
    "Portuguese",
    tags=Tags(
        names=("português",),
        aliases=("por", "ptbr", "portuguese"),
        home="",
        alias_regions={"ptbr": "BR"},
        variant_words={
            "pt-BR": ("Brazilian", "Brazil", "Brasil", "do Brasil", "brasileiro"),
            "pt-PT": ("European", "Portugal", "de Portugal", "europeu"),
        },
    ),
    common_words="não uma os com para é são você",
    endings=Endings(inflected="s es a as o os oes:ao aes:ao is:l ns:m ar er ir ado ada"),
    negations=r"não nunca jamais nada ninguém nenhum\w* sem nem",
    length_ratio=1.1,
    marian_token=">>por<<",
)
