"""The titles that fixes have in the menu."""

from cat_lsp.bitext.links import Link
from cat_lsp.features.fixes.quick_fixes import Action, Fix
from cat_lsp.text.words import summary


def title_of(link: Link, fix: Fix, elsewhere: str | None, *, is_alone: bool) -> str:
    """Words a fix. `elsewhere` names the file that it edits, if that is another one.

    `is_alone` is false for one of a run of missing links.
    """
    where = f" in {elsewhere}" if elsewhere else ""
    match fix.action:
        case Action.RESYNC:
            return f"Resync{where}" + (f": {summary(link.texts[fix.side], fix.text, 90)}" if fix.text else "")
        case Action.CONFIRM if link.needs_review:
            return f"Confirm{where.replace(' in', ' for', 1)}"
        case Action.CONFIRM:
            why = ": left out on purpose" if not link.texts[1] else "" if link.texts[0] else ": translator's addition"
            return f"Still correct{why}{where.replace(' in', ' for', 1)}"
        case Action.MERGE:
            return f"Make the same change{where}: {summary(link.texts[fix.side], fix.text or '', 90)}"
        case Action.SHIFT:
            return f"Rearrange this array as its source{where}"
        case Action.RESHAPE if link.kind == "message":
            return f"Move the cues to their source's times{where}"
        case Action.RESHAPE if link.kind in ("code", "title"):
            return f"Change its {'indentation' if link.kind == 'code' else 'kind'} likewise{where}"
        case Action.RESHAPE:
            return f"Change its {'level or anchor' if link.kind.startswith('heading') else 'quoting'} likewise{where}"
        case Action.MOVE:
            return f"Move it to its new place{where}"
        case Action.TRANSLATE | Action.CORRECT | Action.REWORD:
            return f"Translate afresh{where}"
        case Action.INSERT:
            return f"Insert the missing translation{where}"
        case Action.COPY:
            if link.texts[fix.side]:
                return f"Copy the source anew{where}"
            if link.has_prose:
                return f"Insert a copy of the source to overwrite{where}"
            return f"Insert what is missing{where}" if is_alone else f"Insert only this block{where}"
        case Action.REMOVE:
            return "Remove the orphan" + (f" from {elsewhere}" if elsewhere else "")
