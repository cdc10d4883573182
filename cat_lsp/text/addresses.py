"""The addresses of links, and the parts of them that a translation has its own way."""

import re
from dataclasses import dataclass, replace

from cat_lsp.text.languages import language_of

_PARTS = re.compile(r"((?:\w+:)?//[^/?#]*+)?([^?#]*+)(\?[^#]*+)?(#.*)?", re.DOTALL)
_TAG = r"[a-z]{2}(?:[-_][A-Za-z]{2,4})?"
_FOLDER = re.compile(rf"(?<![^/])({_TAG})(?:/|\Z)")
_SUFFIX = re.compile(rf"[._]({_TAG})(?=\.\w+\Z)")


@dataclass(frozen=True)
class Address:
    """A link's address in parts, with its language set apart from its path."""

    site: str
    path: str  # without its language
    query: str
    anchor: str  # with its #
    language: str = ""  # as it is written: `fr/` for a folder, `.fr` in a file's name
    folder: str = ""  # the start of `path` that stands before a language folder

    @staticmethod
    def of(text: str) -> "Address":
        parts = _PARTS.fullmatch(text)
        assert parts
        site, path, query, anchor = parts.groups("")
        for match in (*_FOLDER.finditer(path), *_SUFFIX.finditer(path)):
            if language_of(match[1]):
                folder = path[: match.start()] if match.re is _FOLDER else ""
                return Address(site, path[: match.start()] + path[match.end() :], query, anchor, match[0], folder)
        return Address(site, path, query, anchor)

    def __str__(self) -> str:
        at = self.path.rfind(".") if self.language.startswith((".", "_")) else len(self.folder)
        return f"{self.site}{self.path[:at]}{self.language}{self.path[at:]}{self.query}{self.anchor}"

    @property
    def page(self) -> tuple[str, str]:
        """What a page's address shares with those of its translations."""
        return self.site, self.path.rstrip("/") or self.path

    @property
    def is_file(self) -> bool:
        """Whether it names an image or a download, which languages often share."""
        return bool(re.search(r"\.(?!(?:mdx?|markdown|html?|php|rst|adoc)\Z)[A-Za-z]\w{1,4}\Z", self.path))

    def in_language_of(self, other: "Address") -> "Address | None":
        """Puts the language in where `other` has it. Gives None if this address has no such place."""
        is_suffix = other.language.startswith((".", "_"))
        fits = "." in self.path.rpartition("/")[2] if is_suffix else self.path.startswith(other.folder)
        if self.site != other.site or not self.path or not fits or self.is_file != other.is_file:
            return None
        if not other.folder and not is_suffix and other.language and self.path.startswith(("/", ".")):
            return None
        language = other.language
        if language and not is_suffix and self.path != other.folder:
            language = language.rstrip("/") + "/"
        return replace(self, language=language, folder=other.folder)


def followed(old: str, new: str, theirs: str) -> str | None:
    """Moves the translator's form of the address `old` to `new`. Gives None where theirs is a form of neither."""
    was, now, own = map(Address.of, (old, new, theirs))
    if own.page not in (was.page, now.page):
        return None
    result = now
    if own.language != was.language:
        result = now.in_language_of(own) or now
    if own.query != was.query and now.query == was.query and now.site == own.site:
        result = replace(result, query=own.query)
    # A translated anchor follows a translated heading, which keeps its words when the source's is reworded.
    is_translated = own.anchor not in ("", was.anchor)
    if is_translated and now.anchor and (own.page == now.page or now.anchor == was.anchor):
        result = replace(result, anchor=own.anchor)
    elif not own.anchor and now.anchor == was.anchor:
        result = replace(result, anchor="")
    return str(result)
