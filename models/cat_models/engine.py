"""The models that serve a direction, and which of them answers a task."""

from dataclasses import dataclass
from typing import Any

import torch

from cat_models.bilingual.infill import infill
from cat_models.bilingual.unmix import Unmixer
from cat_models.completion.blend import Completer, SoFar
from cat_models.completion.ghost_text import continue_text
from cat_models.decoder.translator import Translator
from cat_models.resync.ensemble import ResyncEnsemble
from cat_models.tasks import (
    CannotAnswer,
    Complete,
    Continue,
    Infill,
    Judge,
    Locate,
    Resync,
    Task,
    Translate,
    Unmix,
)
from cat_models.translate import locate, translate


@dataclass(frozen=True)
class Engine:
    """The loaded models of one direction."""

    translator: Translator | None
    completer: Completer
    editors: ResyncEnsemble
    unmixer: Unmixer | None
    name: str
    device: str
    news: str = ""  # what the user has not been told yet about the choice of this model

    @property
    def abilities(self) -> list[type[Task[Any]]]:
        """The kinds of task that it answers."""
        found: list[type[Task[Any]]] = [Complete]
        if self.translator:
            found += [Continue, Translate, Resync, Locate, Infill]
        if self.translator and self.editors.edit_mt:
            found.append(Judge)
        if self.unmixer:
            found.append(Unmix)
        return found

    @torch.inference_mode()
    def answer(self, task: Task[Any], so_far: SoFar = lambda found, sure: None) -> list[Any]:
        """Hands a task to the search that answers it. `so_far` may get a rough answer first."""
        if isinstance(task, Complete):
            return self.completer.complete(task, so_far)
        if self.translator is None:
            raise CannotAnswer(f"{self.name} completes words, but does not translate sentences.")
        match task:
            case Continue():
                return continue_text(self.translator, task)
            case Translate():
                return translate(self.translator, task)
            case Resync():
                return self.editors.resync(task)
            case Judge():
                return self.editors.judge(task)
            case Locate():
                return locate(self.translator, task)
            case Infill():
                return infill(self.translator, task)
            case Unmix():
                if self.unmixer is None:
                    raise CannotAnswer("There is no dual decoder for these languages.")
                return self.unmixer.versions(task)
        raise CannotAnswer(f"{self.name} does not know the task {type(task).__name__}.")
