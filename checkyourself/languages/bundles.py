"""The code that is not parsed: a minifier's output, and files too large for memory."""

from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE, PAGE, PYTHON, suffix_of
from checkyourself.project.regex import Regex

# A syntax tree takes some 25 times the memory of its source.
_MAX_SOURCE_BYTES = 16 * 2**20
_SMALLEST_BUNDLE = 20_000
_LONG_LINE = 500
_FEWEST_FUNCTIONS = 50
_MOST_PASTED_LINES = 5
_STRING = Regex(rb""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?""")
# Minifiers leave no space around `=`, after a comma, or before a brace or a module's name.
_WRITTEN_OUT = Regex(rb"""\w = |\) \{|\) => | from ["']|\w\(.*, |^export \w+ """)


def why_unparsed(project: Project, path: str) -> str:
    """Empty unless the file holds code that no syntax tree is made of."""
    text = project.text(path) if suffix_of(path) in (*CODE, *PAGE) else b""
    if len(text) > _MAX_SOURCE_BYTES:
        return f"it is larger than {_MAX_SOURCE_BYTES // 2**20} MB"
    return "it is minified" if suffix_of(path) not in PYTHON and is_minified(text) else ""


def is_minified(text: bytes) -> bool:
    """Whether long lines hold many functions, and are not a few pasted into written code.

    Data does not count, however long its lines are.
    """
    if len(text) < _SMALLEST_BUNDLE or len(text) < 100 * text.count(b"\n"):
        return False
    functions, dense_lines, is_written_out = 0, 0, False
    for line in text.split(b"\n"):
        if len(line) > _LONG_LINE:
            code = _STRING.sub(b"", line)
            found = code.count(b"function") + code.count(b"=>")
            functions, dense_lines = functions + found, dense_lines + (found > 1)
        elif not is_written_out and not line.lstrip().startswith((b"/", b"*")):
            is_written_out = bool(_WRITTEN_OUT.search(line))
        if functions >= _FEWEST_FUNCTIONS and dense_lines > _MOST_PASTED_LINES:
            return True
    return functions >= _FEWEST_FUNCTIONS and not is_written_out
