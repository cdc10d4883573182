"""Language names as people type them, in English or in the language itself: "German", "Português do Brasil"."""

import re
import unicodedata

_LANGUAGES = """
af Afrikaans; am Amharic, አማርኛ; ar Arabic, العربية; az Azerbaijani, Azərbaycanca; be Belarusian, беларуская;
bg Bulgarian, български; bn Bengali, Bangla, বাংলা; bs Bosnian, bosanski; ca Catalan, català; cs Czech, čeština, česky;
cy Welsh, Cymraeg; da Danish, dansk; de German, Deutsch; el Greek, ελληνικά; en English; eo Esperanto;
es Spanish, español, castellano; et Estonian, eesti; eu Basque, euskara; fa Persian, Farsi, فارسی; fi Finnish, suomi;
fil Filipino; fr French, français; ga Irish, Gaeilge; gl Galician, galego; gu Gujarati, ગુજરાતી; he Hebrew, עברית;
hi Hindi, हिन्दी, हिंदी; hr Croatian, hrvatski; hu Hungarian, magyar; hy Armenian, հայերեն;
id Indonesian, Bahasa Indonesia; is Icelandic, íslenska; it Italian, italiano; ja Japanese, 日本語;
ka Georgian, ქართული; kk Kazakh, қазақша; km Khmer, ខ្មែរ; kn Kannada, ಕನ್ನಡ; ko Korean, 한국어; lo Lao, ລາວ;
lt Lithuanian, lietuvių; lv Latvian, latviešu; mk Macedonian, македонски; ml Malayalam, മലയാളം; mn Mongolian, монгол;
mr Marathi, मराठी; ms Malay, Bahasa Melayu; mt Maltese, Malti; my Burmese, မြန်မာ;
nb Bokmål, Norwegian Bokmål, norsk bokmål;
ne Nepali, नेपाली; nl Dutch, Nederlands; nn Nynorsk, Norwegian Nynorsk, norsk nynorsk; no Norwegian, norsk;
pa Punjabi, ਪੰਜਾਬੀ; pl Polish, polski; pt Portuguese, português; ro Romanian, română; ru Russian, русский;
si Sinhala, සිංහල; sk Slovak, slovenčina; sl Slovenian, Slovene, slovenščina; sq Albanian, shqip;
sr Serbian, српски, srpski; sv Swedish, svenska; sw Swahili, Kiswahili; ta Tamil, தமிழ்; te Telugu, తెలుగు; th Thai, ไทย;
tl Tagalog; tr Turkish, Türkçe; uk Ukrainian, українська; ur Urdu, اردو; uz Uzbek, oʻzbekcha; vi Vietnamese, Tiếng Việt;
zh Chinese, Mandarin, 中文, 汉语; zh-CN 简体中文; zh-TW 繁體中文, 正體中文; nl-BE Flemish, Vlaams
"""
# The words that name a region or a script, before or after the language.
_VARIANTS = """
de-AT Austrian, Austria, Österreich; de-CH Swiss, Switzerland, Schweiz; en-AU Australian, Australia;
en-CA Canadian, Canada; en-GB British, UK, United Kingdom; en-US American, US, United States;
es-419 Latin American, Latin America, Latinoamérica; es-ES European, Spain, España; es-MX Mexican, Mexico;
fr-BE Belgian, Belgium, Belgique; fr-CA Canadian, Canada, canadien; fr-CH Swiss, Switzerland, Suisse;
nl-BE Belgian, Belgium, België; pt-BR Brazilian, Brazil, Brasil, do Brasil, brasileiro;
pt-PT European, Portugal, de Portugal, europeu; sr-Cyrl Cyrillic; sr-Latn Latin, latinica;
zh-CN Simplified, China, 简体; zh-HK Hong Kong, 香港; zh-TW Traditional, Taiwan, 繁體, 台灣
"""


def tag_named(name: str) -> str | None:
    """`de` for "German" and `pt-BR` for "Portuguese (Brazil)". None for anything else, a code included."""
    words = _words(name)
    for tag, language in _entries(_LANGUAGES):
        if words == _words(language):
            return tag
        for variant_tag, variant in _entries(_VARIANTS):
            if variant_tag.startswith(f"{tag}-") and words == _words(f"{language} {variant}"):
                return variant_tag
    return None


def _entries(table: str) -> list[tuple[str, str]]:
    """Each tag with each of its names."""
    rows = (row.split(maxsplit=1) for row in table.split(";"))
    return [(tag, name) for tag, names in rows for name in names.split(",")]


def _words(name: str) -> list[str]:
    """A name's words, whatever their order, case and accents."""
    letters = unicodedata.normalize("NFD", name.casefold())
    return sorted(re.findall(r"[^\s(),_-]+", "".join(x for x in letters if not unicodedata.combining(x))))
