"""Renaming, extracting, commenting, moving and re-exporting change no verdict."""

import shutil
import subprocess
import sys
from random import Random

import pytest

from tests.support.rewrites import REWRITES, cases_of, changed_verdicts, share_of, variants

SEEDS = range(4)
SETTINGS_RULES = ("secret-fallback", "dev-mode-in-production", "env-example-missing")
FAMILIES = {
    "browser": cases_of("browser"),
    "practices": cases_of("practices"),
    "settings": [case for case in cases_of("secrets") if case.rule in SETTINGS_RULES],
}
each_rewrite = pytest.mark.parametrize("rewrite", REWRITES)

PROGRAMS = {
    "main.mjs": {
        "main.mjs": """
import { double, limit as most } from "./numbers.mjs";
const names = ["a", "b"];
let calls = 0;
// Counts as it goes.
function label(name, size = 2) {
  calls += 1;
  const text = `${name}:${double(size)}`;
  return { text, label };
}
export const total = async (list) => {
  const first = list.map((name) => label(name, most).text);
  const later = await Promise.resolve(first.length);
  return { first, later };
};
console.log(await total(names), Object.keys(label("c")), calls);
""",
        "numbers.mjs": "export const limit = 3;\nexport function double(n) { return n * 2; }\n",
    },
    "main.py": {
        "main.py": """
from numerals import double, LIMIT as most
NAMES = ["a", "b"]
# Labels one.
def label(name, size=2):
    text = f"{name}:{double(size)}"
    if size > 2:
        extra = "!"
        text += extra
    return text
class Totals:
    def of(self, names):
        first = label(names[0], size=most)
        return first, len(names)
print(Totals().of(NAMES), label("c"))
""",
        "numerals.py": "LIMIT = 3\ndef double(n):\n    return n * 2\n",
    },
}


@each_rewrite
@pytest.mark.parametrize("family", FAMILIES)
def test_no_verdict_changes(family, rewrite):
    cases = share_of(FAMILIES[family], rewrite)
    changed = [report for case in cases for report in changed_verdicts(case, rewrite, SEEDS)]

    assert not changed, "\n".join(changed)


@pytest.mark.parametrize("rewrite", [name for name in REWRITES if name != "remove comments"])
@pytest.mark.parametrize("family", ["browser", "handlers"])
def test_a_rewrite_applies_to_most_cases(family, rewrite):
    cases = cases_of(family)

    assert sum(bool(variants(case, rewrite, [0])) for case in cases) > len(cases) / 2


def test_comments_are_removed_wherever_a_case_has_them():
    commented = [c for c in FAMILIES["browser"] if any("  // " in t for t in c.files.values())]

    assert commented and all(variants(case, "remove comments", [0]) for case in commented)


@each_rewrite
@pytest.mark.parametrize("main", PROGRAMS)
def test_a_rewritten_program_does_the_same(main, rewrite, tmp_path):
    runtime = sys.executable if main.endswith(".py") else shutil.which("node")
    if runtime is None:
        pytest.skip("Node.js is not installed")

    def output_of(files, folder):
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        return subprocess.run([runtime, main], cwd=folder, capture_output=True, check=True).stdout

    files = PROGRAMS[main]
    expected = output_of(files, tmp_path / "before")
    for seed in range(4):
        changed = REWRITES[rewrite](files, Random(seed))
        assert changed != files
        assert output_of(changed, tmp_path / str(seed)) == expected
