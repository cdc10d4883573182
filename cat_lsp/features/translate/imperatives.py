"""The familiar form of a command. Models write Klicken Sie and Cliquez, where a project may say Klicke and Clique."""

import re

from cat_lsp.text.lexicon import lexicon

# An English clause that starts with a bare verb, and has no other as "People with a key can" has.
_COMMAND = re.compile(
    r"(?i)(?:\A|[,:;] | and | then | or )(?:please )?"
    r"(?!(?:above|after|against|all|because|before|below|beside|between|if|in|on|next|one|some|tomorrow|when|with)\b)"
    r"[a-z]+(?<![^s]s)(?<!ing)(?<![^e]ed) "
    r"(?:an?|all|any|at|each|for|from|here|in|into|it|more|not|on|out|sure|that|the|them|these|this|to|up|with|your?)\b"
    r"(?!(?<!sure)(?<!that)(?:(?!\b(?:how|if|that|wh[a-z]+|you)\b)[^,.:;])*"
    r"\b(?:are|can|has|have|is|may|must|was|were|will)\b)"
)
_VERB_PLACE = {"de": re.compile(r"(?:\A|[,:;.!]|\b(?:und|oder|[Bb]itte|[Dd]ann))\s*\Z")}
_VERB_PLACE["fr"] = re.compile(r"(?:\A|[,:;.!]|\b(?:et|ou|puis|[Nn]e)\b|\b[Nn]['’])\s*\Z")
# The first rule that fits the word's end counts.
_RULES = {
    "de": "ungen: eiten: ionen: geben:gib nehmen:nimm lesen:lies sehen:sieh helfen:hilf werfen:wirf sprechen:sprich"
    " brechen:brich treffen:triff gessen:giss treten:tritt seien:sei lassen:lass eln:le ern:ere en:e",
    "fr": "faites:fais dites:dis soyez:sois sachez:sache prenez:prends mettez:mets uisez:uis crivez:cris"
    " suivez:suis oyez:oie tenez:tiens venez:viens ndez:nds ppelez:ppelle jetez:jette uyez:uie ez:e",
}
_WHOLE = {"allez": "va", "ayez": "aie", "lisez": "lis", "relisez": "relis", "voyez": "vois", "demandez": "demande"}
_WHOLE |= {"assez": "", "chez": "", "nez": "", "veuillez": ""}


def awaits_command(source: str, left: str, language: str) -> bool:
    place = _VERB_PLACE.get(language)
    return bool(place and place.search(left) and _COMMAND.search(source))


def follows_command(source: str, left: str, language: str) -> bool:
    """Whether the last word of `left` is a familiar command, which has no pronoun after it."""
    before, _, last = left.rstrip().rpartition(" ")
    familiar = {rule.partition(":")[2] for rule in _RULES.get(language, "").split()} - {""}
    return last.lower().endswith(tuple(familiar)) and awaits_command(source, before, language)


def familiar(word: str, language: str) -> str:
    """Empty where the word is no polite command."""
    lower, known = word.lower(), lexicon(language)
    rules = (rule.partition(":")[::2] for rule in _RULES[language].split())
    forms = (new and lower.removesuffix(old) + new for old, new in rules if lower.endswith(old))
    form = _WHOLE.get(lower, next(forms, ""))
    if language == "fr":
        form = re.sub(r"[eé](?=(?:[cglmnrstv]|gl|gr|tr)e\Z)", "è", form)  # insérez, achetez
        form = form[:-2] if form.endswith("isse") and known and form[:-3] + "r" in known.words else form  # choisir
    elif known and known.is_common(form):  # einen, diesen
        return ""
    return form.capitalize() if word[0].isupper() else form
