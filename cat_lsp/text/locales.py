"""Locales: languages with their script and region, as in `pt-BR` and `sr-Latn`.

Models and word forms go by language. Text is reused only within a locale. A locale's *rivals* are the other locales of
its language that the project has.
"""

from collections.abc import Collection, Iterable

from cat_lsp.text.languages import TAG, language_of
from cat_text.languages.registry import language_for

_SCRIPTS = {"latn": "Latn", "latin": "Latn", "cyrl": "Cyrl", "cyrillic": "Cyrl"}


def locale_of(tag: str) -> str:
    """Spells a tag in one way: `pt-BR` for `pt_br`, `sr-Latn` for `sr@latin`. An unknown one is put in lower case."""
    language, match = language_of(tag), TAG.fullmatch(tag.lower())
    if not language or not match:
        return tag.lower()
    code, script, region, modifier = match.groups()
    tags = language_for(language).tags
    region = tags.alias_regions.get(code, region)
    parts = [language]
    if written_in := _SCRIPTS.get(script or modifier):
        parts.append(written_in)
    elif region and language_of(f"{language}-{region}") != language:  # the region alone would mean another script
        parts.append(tags.script)
    if region:
        parts.append("GB" if region == "uk" else region.upper())
    if modifier and modifier not in (*_SCRIPTS, "euro"):
        return f"{'-'.join(parts)}@{modifier}"
    return "-".join(parts)


def bare(locale: str) -> str:
    """Gives the language of a locale: `pt` for `pt-BR`."""
    return language_of(locale) or locale


def shortest(locale: str) -> str:
    """Drops a region that goes without saying: `de` for `de-DE`."""
    language = bare(locale)
    home = language_for(language).tags.home
    if home == "":
        return locale
    name, at, modifier = locale.partition("@")
    return name.removesuffix(f"-{home or language.upper()}") + at + modifier


def serving(tags: Iterable[str], locale: str, rivals: Collection[str] = (), *, shared: bool = False) -> list[str]:
    """Picks those of a file's language tags whose text may be used in `locale`.

    A tag that names no variant serves a locale that has no rival. In a `shared` file it serves all regions.
    """
    language = bare(locale)
    held = {tag: own for tag in tags if bare(own := locale_of(tag)) == language and own not in rivals}
    if exact := [tag for tag, own in held.items() if shortest(own) == shortest(locale)]:
        return exact
    if locale == language:
        is_only_variant = len(set(map(shortest, held.values()))) == 1 and not rivals
        own_tags = language_for(language).tags
        is_unsettled = own_tags.home == "" or not own_tags.has_usual_script
        return list(held) if is_only_variant and is_unsettled else []
    if rivals and (not shared or any(script in locale for script in _SCRIPTS.values())):
        return []
    return [tag for tag, own in held.items() if own == language]


def serving_source(tags: Iterable[str], locale: str, taken: Collection[str] = ()) -> list[str]:
    """Picks the tags under which a file may hold the sources, the best first. `taken` are those of the target.

    Any variant will do, since a source is compared and not copied.
    """
    alike = [tag for tag in tags if bare(locale_of(tag)) == bare(locale) and tag not in taken]
    return sorted(alike, key=lambda tag: shortest(locale_of(tag)) != shortest(locale))
