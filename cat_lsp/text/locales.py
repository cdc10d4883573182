"""Locales: languages with their script and region, as in `pt-BR` and `sr-Latn`.

Models and word forms go by language. Text is reused only within a locale. A locale's *rivals* are the other locales of
its language that the project has.
"""

import re
from collections.abc import Collection, Iterable

from cat_lsp.text.languages import TAG, language_of

_SCRIPTS = {"latn": "Latn", "latin": "Latn", "cyrl": "Cyrl", "cyrillic": "Cyrl"}
# The region that a bare code stands for, where that is not the code itself, as it is in `de-DE`.
_HOMES = dict(
    re.findall(
        r"(\S+):(\w+)",
        """af:ZA am:ET be:BY bn:BD bs:BA ca:ES cs:CZ cy:GB da:DK el:GR en:US et:EE eu:ES fa:IR fil:PH ga:IE gl:ES gu:IN
        he:IL hi:IN hy:AM ja:JP ka:GE kk:KZ km:KH kn:IN ko:KR lo:LA ml:IN mr:IN ms:MY my:MM nb:NO ne:NP nn:NO pa:IN
        si:LK sl:SI sq:AL sr:RS sv:SE sw:KE ta:IN te:IN tl:PH uk:UA ur:PK vi:VN zh:CN zh-hant:TW""",
    )
)
_HOMELESS = ("ar", "pt")  # projects disagree on which region the bare code means
_UNSETTLED = (*_HOMELESS, "sr")  # or on which script


def locale_of(tag: str) -> str:
    """The tag in one spelling: `pt-BR` for `pt_br`, `sr-Latn` for `sr@latin`. An unknown one is put in lower case."""
    language, match = language_of(tag), TAG.fullmatch(tag.lower())
    if not language or not match:
        return tag.lower()
    code, script, region, modifier = match.groups()
    if code == "ptbr":
        region = "br"
    parts = [language]
    if written_in := _SCRIPTS.get(script or modifier):
        parts.append(written_in)
    elif language == "zh" and region in ("tw", "hk", "mo"):
        parts.append("Hans")
    if region:
        parts.append("GB" if region == "uk" else region.upper())
    if modifier and modifier not in (*_SCRIPTS, "euro"):
        return f"{'-'.join(parts)}@{modifier}"
    return "-".join(parts)


def bare(locale: str) -> str:
    """Its language."""
    return language_of(locale) or locale


def shortest(locale: str) -> str:
    """Without a region that goes without saying: `de` for `de-DE`."""
    language = bare(locale)
    if language in _HOMELESS:
        return locale
    name, at, modifier = locale.partition("@")
    return name.removesuffix(f"-{_HOMES.get(language, language.upper())}") + at + modifier


def serving(tags: Iterable[str], locale: str, rivals: Collection[str] = (), *, shared: bool = False) -> list[str]:
    """Those of a file's language tags whose text may be used in `locale`.

    A tag that names no variant serves a locale that has no rival. In a `shared` file it serves all regions.
    """
    language = bare(locale)
    held = {tag: own for tag in tags if bare(own := locale_of(tag)) == language and own not in rivals}
    if exact := [tag for tag, own in held.items() if shortest(own) == shortest(locale)]:
        return exact
    if locale == language:
        is_only_variant = len(set(map(shortest, held.values()))) == 1 and not rivals
        return list(held) if is_only_variant and language in _UNSETTLED else []
    if rivals and (not shared or any(script in locale for script in _SCRIPTS.values())):
        return []
    return [tag for tag, own in held.items() if own == language]


def serving_source(tags: Iterable[str], locale: str, taken: Collection[str] = ()) -> list[str]:
    """The tags under which a file may hold the sources, the best first. `taken` are those of the target.

    Any variant will do, since a source is compared and not copied.
    """
    alike = [tag for tag in tags if bare(locale_of(tag)) == bare(locale) and tag not in taken]
    return sorted(alike, key=lambda tag: shortest(locale_of(tag)) != shortest(locale))
