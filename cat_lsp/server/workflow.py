"""The commands that editors build their workflow on."""

from cat_lsp.server import reading
from cat_lsp.server.workbench import Workbench


def register(ls: Workbench) -> None:
    ls.command("cat.status")(reading.status)
