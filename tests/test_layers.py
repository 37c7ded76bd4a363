"""Imports run one way, in the order that docs/contributing.md gives."""

import graphlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "akaike"
SOURCES = [path for path in PACKAGE.rglob("*.p*") if path.suffix in (".py", ".pyx", ".pxd", ".pxi")]
IMPORT = re.compile(r"^( *)from akaike([\w.]*) c?import (\w+(?:, \w+)*|\()", re.MULTILINE)
ANNOTATIONS_ONLY = re.compile(r"^if TYPE_CHECKING:\n(?:(?: .*)?\n)*", re.MULTILINE)

pytestmark = pytest.mark.skipif(not SOURCES, reason="needs the source tree")


def layers():
    page = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\|.*?\|(.*?)\|", page.split("\n## ")[1], re.MULTILINE)
    return re.findall(r"`(\w+)", " ".join(rows))


def name_of(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts)


def imports():
    """Each module, one that it imports, and whether it does so only on use."""
    for path in SOURCES:
        text = ANNOTATIONS_ONLY.sub("", path.read_text(encoding="utf-8"))
        for indent, module, names in IMPORT.findall(text):
            for target in [module[1:]] if module else names.split(", "):
                yield name_of(path), target, bool(indent)


def top(module):
    return module.partition(".")[0]


def test_the_page_lists_every_module():
    assert sorted(layers()) == sorted({top(name_of(path)) for path in SOURCES})


def test_imports_run_down_the_layers():
    depth = layers().index
    upward = [
        (source, target)
        for source, target, on_use in imports()
        if depth(top(target)) < depth(top(source)) and not (on_use and top(target) == "_plots")
    ]
    assert upward == []


def test_no_cycle_within_a_layer():
    graph = graphlib.TopologicalSorter()
    for source, target, _ in imports():
        if top(source) == top(target) and source != target:
            graph.add(source, target)
    graph.prepare()
