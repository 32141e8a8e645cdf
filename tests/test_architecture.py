"""The shape of the code, where import-linter's contracts cannot say it."""

import ast
import re
from pathlib import Path

import grimp
import pytest

import checkyourself

RULES = Path(checkyourself.__file__).parent / "rules"
MATCHERS = {"Words", "whole", "ending", "containing"}
# These families judge what the analysis of code has found, and read no text themselves.
OF_CODE = ("access", "browser", "handlers", "practices")
MOST_WORDS = 5
MOST_IN_A_CIRCLE = 10


def words_of(node):
    """The plain words that a literal lists, or that a string is split into."""
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        items = [item.value for item in node.elts if isinstance(item, ast.Constant)]
    elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Constant):
        items = node.value.value.split() if node.attr == "split" else []
    else:
        items = []
    return [item for item in items if re.fullmatch(r"[a-z][a-z_-]*", str(item))]


def word_lists(source):
    """The lines that hold one."""
    return [
        node.lineno
        for node in ast.walk(ast.parse(source))
        if len(words_of(node)) > MOST_WORDS
        or (isinstance(node, ast.Call) and getattr(node.func, "id", "") in MATCHERS)
    ]


def circles(imports):
    """Each set of modules that all reach each other."""

    def reached_from(module):
        found = list(imports[module])
        seen = set(found)
        for one in found:
            found += imports[one] - seen
            seen |= imports[one]
        return seen

    reach = {module: reached_from(module) for module in imports}
    return {frozenset(m for m in reach[module] if module in reach[m]) for module in imports}


@pytest.mark.parametrize(
    "source",
    ['is_x = Words("a b")', 'X = "a b c d e f".split()', 'X = ("a", "b", "c", "d", "e", "f")'],
)
def test_a_word_list_is_told_in_each_of_its_forms(source):
    assert word_lists(source) == [1]


def test_no_rule_holds_a_word_list():
    found = {path: word_lists(path.read_text("utf-8")) for path in RULES.rglob("*.py")}

    assert len(found) > 40
    assert {path: lines for path, lines in found.items() if lines} == {}


@pytest.mark.parametrize("family", OF_CODE)
def test_no_rule_about_code_matches_source_text(family):
    paths = sorted((RULES / family).glob("*.py"))
    matching = re.compile(r"\bRegex\(|^import re2?$", re.MULTILINE)

    assert paths
    assert [path.name for path in paths if matching.search(path.read_text("utf-8"))] == []


def test_a_circle_is_found():
    assert frozenset("abc") in circles({"a": {"b"}, "b": {"c"}, "c": {"a", "d"}, "d": set()})


def test_no_import_circle_is_large():
    graph = grimp.build_graph("checkyourself", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}

    assert [sorted(one) for one in circles(imports) if len(one) > MOST_IN_A_CIRCLE] == []
