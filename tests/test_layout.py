import ast

from tests.helpers import ROOT

ORDER = [
    "support",
    "photos",
    "regions",
    "descriptors",
    "extraction",
    "splits",
    "learning",
    "model",
    "evaluation",
    "report",
    "leaf",
    "grain",
    "ortho",
    "face",
    "web",
    "cli",
]


def test_a_folder_imports_only_from_those_before_it():
    source = ROOT / "src" / "handlens"
    for path in source.glob("*/**/*.py"):
        allowed = ORDER[: ORDER.index(path.relative_to(source).parts[0]) + 1]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("handlens."):
                assert node.module.split(".")[1] in allowed, f"{path} imports {node.module}"
