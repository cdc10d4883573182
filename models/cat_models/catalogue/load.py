"""Loads a model, or an adapter on one, for a direction."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from cat_models.decoder.adapters import Adapter
from cat_models.decoder.kernels import Backend
from cat_models.decoder.layers import Shared
from cat_models.decoder.network import Network
from cat_models.decoder.translator import Reader, Translator
from cat_models.families.checkpoint import family_of, load_network, read_vocabulary
from cat_models.tasks import Direction

_vocabulary = cache(read_vocabulary)


def load_reader(folder: Path, direction: Direction) -> Reader:
    """Loads a model's vocabulary and prompt, without its weights."""
    prompt = family_of(folder).prompt(direction)
    return Reader(_vocabulary(folder, direction.target), prompt)


def load_translator(
    folder: Path,
    direction: Direction,
    backend: Backend,
    adapter: Adapter | None = None,
    pause: Callable[[], None] = lambda: None,
) -> Translator:
    """Loads a model for one direction, with the adapter merged into its weights."""
    reader = load_reader(folder, direction)
    return Translator(_network(folder, backend, adapter), reader.vocabulary, reader.prompt, pause)


@cache
def _network(folder: Path, backend: Backend, adapter: Adapter | None) -> Network:
    """Loads a network once, since it may serve several directions."""
    return load_network(folder, backend, adapter, _shared(folder, backend))


@cache
def _shared(folder: Path, backend: Backend) -> Shared:
    return Shared()
