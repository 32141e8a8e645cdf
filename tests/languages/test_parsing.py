"""Valid code is always read, and a syntax error costs only its statement."""

import random
import re
from pathlib import Path

import pytest

from checkyourself.languages.bundles import is_minified
from checkyourself.languages.ir import Op, dotted
from checkyourself.languages.lowered import module_at, unreadable_statements
from checkyourself.languages.syntax import CODE, parse
from tests.support.cases import all_cases
from tests.support.lowering import nodes_of
from tests.support.projects import project_of

BLOCKS = re.findall(
    r"(?ms)^```(\w+)\n(.*?)\n```$", Path(__file__).with_name("constructs.md").read_text("utf-8")
)
CONSTRUCTS = [(suffix, code) for suffix, block in BLOCKS for code in block.split("\n\n")]
FILLER = "  step(1);\n" * 500


def calls_in(project, path):
    calls = sorted((n for n in nodes_of(project, path) if n.op is Op.CALL), key=lambda n: n.start)
    return [dotted(call) for call in calls]


def unreadable_in(project, path):
    """The text of each unreadable statement, once the fact and the IR are seen to agree."""
    spans = unreadable_statements(project, path)
    nodes = {(n.start, n.end) for n in nodes_of(project, path) if n.op is Op.UNREADABLE}
    assert nodes == set(spans)
    return [project.text(path)[start:end].decode() for start, end in spans]


@pytest.mark.parametrize(("suffix", "code"), CONSTRUCTS, ids=[code[:50] for _, code in CONSTRUCTS])
def test_valid_code_is_read(suffix, code):
    path = f"a.{suffix}"
    project = project_of({path: f"first();\n{code}\nlast();\n"})

    calls = calls_in(project, path)

    assert unreadable_in(project, path) == []
    assert (calls[0], calls[-1]) == ("first", "last")
    assert calls.count("run") == len(re.findall(r"\brun\(", code))


@pytest.mark.parametrize(("suffix", "block"), BLOCKS, ids=[suffix for suffix, _ in BLOCKS])
def test_all_of_it_is_read_in_one_file(suffix, block):
    assert unreadable_statements(project_of({f"a.{suffix}": block}), f"a.{suffix}") == ()


@pytest.mark.parametrize("arguments", ["Row", "Row[]", "A, B", "Array<{ a: 1 }>", "A | B"])
def test_a_typed_tag_is_a_call_and_no_comparison(arguments):
    project = project_of({"a.ts": f"run(db.query<{arguments}>`a ${{b()}} <i>`, c);"})

    assert calls_in(project, "a.ts") == ["run", "db.query", "b"]


def test_masks_change_no_name_or_string():
    code = 'let a = "R&D \\x41"\nin_stock(using)\nlet b: import("x").T[] = c & d'
    nodes = list(nodes_of(project_of({"a.ts": code}), "a.ts"))

    assert {"R&D \\x41", "in_stock", "using", "&"} <= {node.text for node in nodes}


def test_a_value_that_looks_like_a_type_is_not_masked():
    code = 'f({ a: [g()], b: c ? d : { e: h() } }, i < j(), k > (l)) as import("x").T[];'

    assert calls_in(project_of({"a.ts": code}), "a.ts") == ["f", "g", "h", "j"]


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("a.ts", "before();\n%s\nafter();\n"),
        ("a.ts", "function f() {\n  before();\n  %s\n  after();\n}\n"),
        ("a.ts", f"export async function f() {{\n{FILLER}  before();\n  %s\n  after();\n}}\n"),
        (
            "a.tsx",
            "x = {\n  a: {\n    b: (c) => {\n      before();\n      %s\n    },\n  },\n};\nafter();",
        ),
        (
            "a.js",
            "class A {\n\ta() {"
            "\n\t\tif (b) {\n\t\t\tbefore()\n\t\t\t%s\n\t\t}\n\t\tafter()\n\t}\n}",
        ),
        ("a.ts", "const s = `\n}\n`;\n/*\n{\n*/\nbefore();\n%s\n// A comment.\nafter<T[]>`b`;\n"),
        ("a.vue", "<template><p/></template>\n<script>\n  before();\n  %s\n  after();\n</script>"),
        ("a.py", "before()\n%s\nafter()\n"),
        ("a.PY", "def f():\n    before(1 +  # One.\n2)\n    %s\n    after()\n"),
        (
            "a.py",
            "class A:\n    @b\n    def c(self):\n        before()\n        %s\n        after()\n",
        ),
        ("a.py", 'try:\n    before("""\nx\n""")\nexcept A:\n    %s\nelse:\n    after()\n'),
    ],
    ids=lambda value: value[:20],
)
@pytest.mark.parametrize(
    "broken", ["x = (1 +", "x = = 1", "lost(a b)", 'x = "é', "x = [1, 2)", "^^"]
)
def test_an_error_costs_its_statement(path, template, broken):
    project = project_of({path: template % broken})

    assert unreadable_in(project, path) == [broken]
    assert [call for call in calls_in(project, path) if call != "step"] == ["before", "after"]


@pytest.mark.parametrize(
    ("path", "broken"),
    [
        ("a.ts", "export function f(a: , {\n  lost();\n}"),
        ("a.ts", "function f() {\n  lost();"),
        ("a.ts", "}"),
        ("a.ts", "@Guard(\nexport class A {\n}"),
        ("a.py", "def f(a:\n    lost()"),
        ("a.py", "@guard(a b)\ndef f():\n    lost()"),
    ],
)
def test_a_broken_top_level_statement_is_in_the_module(path, broken):
    project = project_of({path: f"before();\n{broken}\nafter();\n"})

    assert unreadable_in(project, path) == [broken]
    assert [node.op for node in module_at(project, path).body] == [Op.CALL, Op.UNREADABLE, Op.CALL]


def test_each_broken_statement_is_listed():
    code = "function f() {\n  a = ;\n  ok();\n  b = ;\n}\nc = ;\n"

    assert unreadable_in(project_of({"a.ts": code}), "a.ts") == ["a = ;", "b = ;", "c = ;"]


def test_damaged_code_gives_a_tree_with_no_error():
    chance = random.Random(0)
    files = [f for case in all_cases() for f in case.templates.items() if f[0].endswith(CODE)]
    for path, text in chance.sample(files, 300):
        at = chance.randrange(len(text) + 1)
        damaged = text[:at] + chance.choice("(){}<`\"'\n ") + text[at + chance.randrange(9) :]

        assert not parse(project_of({path: damaged}), path).root.has_error


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.vue", "<script setup lang='ts' generic='T extends A<B>'>\nrun(<T>a)\n</script>"),
        ("a.vue", '<script lang="tsx">\nrun(<p>a & b</p>)\n</script>'),
        ("a.vue", "<!-- <script>old(</script> -->\n<script src='a.js' />\n<script>run()</script>"),
        (
            "a.svelte",
            '<script lang="ts">\n$: a = run<T[]>`b`\n</script>\n'
            '<script type="application/ld+json">{"a": 1, "b": 2}</script>',
        ),
        (
            "a.astro",
            '---\nconst a = "<script>";\nreturn run();\n---\n'
            "<script define:vars={{ a: b > 1 }}>a</script>",
        ),
    ],
)
def test_only_the_scripts_of_a_component_are_parsed(path, text):
    project = project_of({path: text})

    assert (unreadable_in(project, path), calls_in(project, path)) == ([], ["run"])


MINIFIED = "function a(b){return b+1}" * 1000
WRITTEN = 'import { db } from "./db";\nexport const GET = () => db.all();\n'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"/*! A licence, (c) = 2024 */\n{MINIFIED}", True),
        (f"{MINIFIED}\n" * 6 + "const shader = `a = b`;", True),
        (WRITTEN + MINIFIED, False),
        (f'{WRITTEN}const logo = "{"A" * 50_000}";', False),
        (f'export default "{"function => " * 5000}"', False),
        (f"export default [{'1,' * 50_000}]", False),
        (WRITTEN + "// An ordinary line.\n" * 60_000, False),
    ],
    ids=["bundle", "bundle with text", "pasted", "logo", "string", "data", "large"],
)
def test_only_a_minifiers_output_is_a_bundle(text, expected):
    assert is_minified(text.encode()) == expected
