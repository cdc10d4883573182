"""Spanish."""

from cat_text.languages.record import Endings, Language, Numbers, Tags

LANGUAGE = Language(
    "es",
    "Spanish",
    tags=Tags(
        names=("español", "castellano"),
        aliases=("spa", "spanish"),
        variant_words={
            "es-419": ("Latin American", "Latin America", "Latinoamérica"),
            "es-ES": ("European", "Spain", "España"),
            "es-MX": ("Mexican", "Mexico"),
        },
    ),
    common_words="el los las y es una para con por del",
    endings=Endings(inflected="s es a as o os ces:z ar er ir an en ado ada ados adas ido ida ando"),
    negations=r"no nunca jamás nada nadie ning[uú]n\w* sin tampoco ni",
    numbers=Numbers(words="cero un dos tres cuatro cinco seis siete ocho nueve diez", scales="mill"),
    length_ratio=1.15,
)
