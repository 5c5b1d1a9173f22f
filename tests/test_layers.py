import ast
from pathlib import Path

import pytest

import kcx

ROOT = Path(kcx.__file__).parent
LAYERS = ["cli", "notebook", "report", "runner", "models", "papers", "tasks", "data", "methods", "common"]


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path}: use absolute imports"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("kcx."))


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    files = [*ROOT.glob(f"{layer}/**/*.py"), *ROOT.glob(f"{layer}.py")]
    above = LAYERS[: LAYERS.index(layer)]
    assert files
    assert [(path, name) for path in files for name in imported_layers(path) if name in above] == []


def test_every_module_is_in_a_layer():
    found = {path.relative_to(ROOT).parts[0].removesuffix(".py") for path in ROOT.rglob("*.py")}
    assert found - {"__init__", "__main__"} == set(LAYERS)
