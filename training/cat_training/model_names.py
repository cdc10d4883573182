"""Opens the models that a command line names."""

from dataclasses import dataclass
from pathlib import Path

from cat_models.catalogue import hub, registry
from cat_models.catalogue.load import load_translator
from cat_models.decoder.adapters import Adapter
from cat_models.decoder.kernels import Backend
from cat_models.decoder.translator import Translator
from cat_models.tasks import Direction


@dataclass(frozen=True)
class Named:
    """A model or an adapter that a command line names, with the folder of its base."""

    name: str
    folder: Path
    adapter: Adapter | None

    @staticmethod
    def of(name: str) -> "Named":
        place = registry.located(name)
        adapter = Adapter.open(Path(place)) if place.endswith(".safetensors") else None
        folder = hub.fetched(registry.located(adapter.base) if adapter else place)
        return Named(Path(name).name.removesuffix(".safetensors"), folder, adapter)

    @property
    def tasks(self) -> tuple[str, ...]:
        return self.adapter.tasks if self.adapter else ("translate",)

    def model(self, direction: Direction) -> Translator:
        return load_translator(self.folder, direction, Backend.best(), self.adapter)
