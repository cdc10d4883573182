"""Korean."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "ko",
    "Korean",
    tags=Tags(names=("한국어",), aliases=("kr", "kor", "korean"), home="KR"),
    script="\uac00-\ud7af",
    owns_script=True,
    negations="안 못",
    negations_in_words="않|없|아니|아닙|아닌|마세요|마십시오|말고|못[하합한했]|안 ?[되됩]",
    length_ratio=0.55,
)
