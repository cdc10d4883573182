"""Opens the models that a command line names."""

from dataclasses import dataclass
from pathlib import Path

from cat_models import catalogue, hub
from cat_models.adapters import Adapter
from cat_models.kernels import Backend
from cat_models.loading import load_translator
from cat_models.tasks import Direction
from cat_models.translator import Translator


@dataclass(frozen=True)
class Named:
    name: str
    folder: Path
    adapter: Adapter | None

    @staticmethod
    def of(name: str) -> "Named":
        place = catalogue.located(name)
        adapter = Adapter.open(Path(place)) if place.endswith(".safetensors") else None
        folder = hub.fetched(catalogue.located(adapter.base) if adapter else place)
        return Named(Path(name).name.removesuffix(".safetensors"), folder, adapter)

    @property
    def tasks(self) -> tuple[str, ...]:
        return self.adapter.tasks if self.adapter else ("translate",)

    def model(self, direction: Direction) -> Translator:
        return load_translator(self.folder, direction, Backend.best(), self.adapter)
