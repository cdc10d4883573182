"""The bounds of an untrusted folder."""

from pathlib import Path

from pygls.workspace import Workspace

from cat_lsp.project import project_root
from cat_lsp.server import file_uris


def around(path: Path, workspace: Workspace) -> Path:
    """Finds the editor's folder that holds a file, or else the file's repository or its own folder."""
    uris = [workspace.root_uri or "", *(folder.uri for folder in workspace.folders.values())]
    holding = [folder for uri in uris if uri and (folder := file_uris.path_of(uri)) and path.is_relative_to(folder)]
    return min(holding, default=None) or project_root.root_of(path.parent) or path.parent
