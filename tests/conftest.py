import os

import pytest
import torch
from hypothesis import settings

from cat_lsp.cli.lsp_client import Client
from cat_models.catalogue.prepare import prepare
from cat_models.tasks import Direction
from support.sample_pair import DE, EN

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=150)
settings.register_profile("long", deadline=None, database=None, max_examples=5000)
settings.load_profile("quick")

# Each core runs its own tests, so a model gets one thread. The many processes that tests start share their bytecode.
torch.set_num_threads(1)
os.environ["OMP_NUM_THREADS"] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

SLOW_FOLDERS = {"editors", "end_to_end", "inference", "models", "training"}
SLOW_FIXTURES = {"start", "warm_editor", "en_de", "en_fr"}


def pytest_collection_modifyitems(items):
    """Marks as slow every test that starts a server or an editor, or loads a model."""
    for item in items:
        if item.path.parent.name in SLOW_FOLDERS or SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def _own_state(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture(scope="session")
def en_de():
    """T5-small, downloaded on first use."""
    return prepare(Direction("en", "de"), "google-t5/t5-small")


@pytest.fixture(scope="session")
def en_fr():
    return prepare(Direction("en", "fr"), "google-t5/t5-small")


@pytest.fixture
def root(tmp_path):
    return tmp_path.resolve()


@pytest.fixture
def write(root):
    def write(name, text):
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def files(write):
    return write("a (1) 中.en.md", EN), write("a (1) 中.de.md", DE)


@pytest.fixture
def start(root):
    """Starts a real server on the test's folder."""
    clients = []

    def start(env=None, **options):
        clients.append(Client(root, env=os.environ | (env or {}), **options))
        return clients[-1]

    yield start
    for client in clients:
        client.__exit__(None, None, None)


@pytest.fixture(scope="module")
def _module_server(tmp_path_factory):
    env = os.environ | {"XDG_STATE_HOME": str(tmp_path_factory.mktemp("state"))}
    with Client(tmp_path_factory.mktemp("server"), env=env) as editor:
        yield editor


@pytest.fixture
def warm_editor(_module_server):
    """A real server that a module's tests share, so that its models load once. Each test has its own project."""
    yield _module_server
    for path in list(_module_server.texts):
        _module_server.close(path)
    _module_server.settle()
    _module_server.received.clear()
