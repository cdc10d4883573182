"""Loads a model, or an adapter on one, for a direction."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from cat_models.catalogue import registry
from cat_models.decoder.adapters import Adapter
from cat_models.decoder.kernels import Backend
from cat_models.decoder.layers import Shared
from cat_models.decoder.network import Network
from cat_models.decoder.translator import Reader, Translator
from cat_models.decoder.vocabulary import Vocabulary
from cat_models.families.checkpoints import load_network, read_config
from cat_models.tasks import Direction

_vocabulary = cache(Vocabulary)


def load_reader(folder: Path, direction: Direction) -> Reader:
    prompt = registry.prompt(read_config(folder)["model_type"], direction)
    return Reader(_vocabulary(folder, direction.target), prompt)


def load_translator(
    folder: Path,
    direction: Direction,
    backend: Backend,
    adapter: Adapter | None = None,
    pause: Callable[[], None] = lambda: None,
) -> Translator:
    reader = load_reader(folder, direction)
    return Translator(_network(folder, backend, adapter), reader.vocabulary, reader.prompt, pause)


@cache
def _network(folder: Path, backend: Backend, adapter: Adapter | None) -> Network:
    """One serves several directions."""
    return load_network(folder, backend, adapter, _shared(folder, backend))


@cache
def _shared(folder: Path, backend: Backend) -> Shared:
    return Shared()
