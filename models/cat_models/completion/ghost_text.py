"""The words that follow a text, as far as the model is confident of them."""

import math

from cat_models.decoder.missing_letters import UNKNOWN
from cat_models.decoder.translator import Translator
from cat_models.tasks import Continue
from cat_text.letters import UNIT, WORD

_SURE = math.log(0.5)  # of all the added words together
_MOST_TOKENS = 24


def continue_text(model: Translator, task: Continue) -> list[str]:
    """Writes on greedily, and stops after the last whole word that the model is sure of."""
    tree, vocabulary, tokens = model.tree(task.source), model.vocabulary, model.target_tokens(task.left)
    next_unit = UNIT.findall(task.right.lower())[:1]
    text, word, total = "", "", 0.0
    for _ in range(_MOST_TOKENS):
        log_probs = model.log_probs(tree, [tokens])[0, 0]
        token = int(log_probs.argmax())
        if vocabulary.ends_word[token]:
            if UNIT.findall(word.lower())[:1] == next_unit != []:
                break
            if total + math.log(float(log_probs.exp() @ model.ends_word)) > _SURE:
                text, word = text + word, ""
        total += float(log_probs[token])
        piece = vocabulary.texts[token]
        lengthens_left = not text + word and not vocabulary.ends_word[token] and not task.left.endswith(("'", "’"))
        if total < _SURE or piece in ("", UNKNOWN) or lengthens_left:
            break
        tokens, word = (*tokens, token), word + piece
    text = text.rstrip(" -")
    return [text] if WORD.search(text) or (text and not next_unit) else []
