"""Counts the negations in a sentence. One that comes or goes turns the meaning round, so a translation must follow."""

import re
from functools import cache

# For each language, its negations: whole words, and then endings and characters that stand inside a word.
_NEGATIONS = {
    "ar": ("لا ليس ليست لم لن ولا ولم ولن بدون دون غير أبدا عدم ألا", ""),
    "bg": ("не няма никога без нито никакв\\w+", ""),
    "ca": ("no mai sense cap ni tampoc", ""),
    "cs": ("ne\\w* nikdy bez žádn\\w+ ani", ""),
    "da": ("ikke aldrig ingen intet uden hverken", ""),
    "de": ("nicht nichts nie niemals niemand\\w* nirgend\\w+ kein\\w* ohne weder", ""),
    "el": ("δεν δε μην μη όχι ποτέ χωρίς ούτε", ""),
    "en": ("not no never none nothing nobody nowhere neither without cannot \\w+n['’]t", ""),
    "es": ("no nunca jamás nada nadie ning[uú]n\\w* sin tampoco ni", ""),
    "fi": ("ei en et emme ette eivät eikä älä älkää koskaan ilman", ""),
    "fr": ("ne n(?=['’]) pas non jamais aucun\\w* rien sans ni", ""),
    "he": ("לא ולא שלא אין ואין אל ללא בלי אינ\\w+", ""),
    "hi": ("", "नहीं|बिना|(?<!\\S)(?:मत|न)(?!\\S)"),
    "hu": ("nem ne sem se soha nincs\\w* nélkül\\w*", ""),
    "id": ("tidak tak bukan jangan belum tanpa", ""),
    "it": ("non no mai nessun\\w* niente nulla senza né", ""),
    "ja": ("", "ない|なかっ|なく|なし|なけれ|ません|ず(?![つれ])|[不無非未]|禁止"),
    "ko": ("안 못", "않|없|아니|아닙|아닌|마세요|마십시오|말고|못[하합한했]|안 ?[되됩]"),
    "nb": ("ikke aldri ingen intet uten verken", ""),
    "nl": ("niet niets nooit geen niemand zonder noch", ""),
    "pl": ("nie\\w* nigdy bez żad\\w+ ani brak", ""),
    "pt": ("não nunca jamais nada ninguém nenhum\\w* sem nem", ""),
    "ro": ("nu niciodată nici\\w* nimic fără", ""),
    "ru": ("не\\w* нет никогда ни без ника\\w+ ничего", ""),
    "sv": ("inte ej aldrig ingen inget inga utan varken", ""),
    "th": ("", "ไม่|ห้าม|อย่า(?!ง)"),
    "uk": ("не\\w* ні ніколи без жодн\\w+ нічого", ""),
    "vi": ("không chưa đừng chẳng", ""),
    "zh": ("", "[不没沒无無未非别別勿]|禁止"),
}


def is_known(language: str) -> bool:
    return _pattern(language) is not None


def count(text: str, language: str) -> int:
    """0 for a language whose negations are not known."""
    pattern = _pattern(language)
    return len(pattern.findall(text)) if pattern else 0


@cache
def _pattern(language: str) -> re.Pattern[str] | None:
    code = language.partition("-")[0]
    if code not in _NEGATIONS:
        return None
    words, parts = _NEGATIONS[code]
    choices = [rf"\b{word}\b" for word in words.split()]
    return re.compile("|".join([*choices, parts] if parts else choices), re.IGNORECASE)
