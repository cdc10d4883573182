"""Resync by the models that a direction has."""

from dataclasses import dataclass

from cat_models.edit_levt import edit_levt
from cat_models.edit_mt import EditMT, Tags
from cat_models.resync import resync
from cat_models.splicing import spliced
from cat_models.tasks import CannotAnswer, Judge, Resync
from cat_models.translate import is_sound
from cat_models.translator import Translator


@dataclass(frozen=True)
class Editors:
    translator: Translator | None = None
    edit_mt: Translator | None = None
    edit_levt: Translator | None = None

    def resync(self, task: Resync) -> list[str]:
        if self.translator and task.old_source is not None:
            return resync(self.translator, task)
        if self.edit_levt:
            model, found = self.edit_levt, [edit_levt(self.edit_levt, task.new_source, task.target)]
        elif self.edit_mt:
            model, found = self.edit_mt, [EditMT(self.edit_mt, task.new_source, task.target, task.old_source).edited()]
        else:
            raise CannotAnswer("No model can edit this translation without knowing its old source.")
        texts = [spliced(model, task.target, tokens, task.new_source) for tokens in found]
        return [text for text in (*texts, task.target) if is_sound(text, task.new_source, task.target)]

    def judge(self, task: Judge) -> list[float]:
        if not self.edit_mt:
            raise CannotAnswer("No model can judge this pair.")
        return [EditMT(self.edit_mt, task.source, task.target).tags()[Tags()]]
