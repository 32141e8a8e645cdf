"""Scopes, references and backward queries. `HERE(x)` marks the expression that is asked about."""

import pytest

from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import binding_of
from checkyourself.languages.cursor import root_of
from checkyourself.languages.references import references
from checkyourself.languages.search import calls_named, named
from checkyourself.languages.shapes import argument, conditions_of
from tests.support.projects import project_of


def marked(files):
    project = project_of(files)
    (call,) = (call for path in files for _, call in calls_named(project, path, ["HERE"]))
    return argument(call, 0)


def sources(files):
    return sorted(".".join((origin.code.source, *origin.keys)) for origin in origins(marked(files)))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("const a = 1; { const a = 2; } HERE(a);", ["1"]),
        ("const a = 1; function f() { const a = 2; { HERE(a); } }", ["2"]),
        ("function f() { if (x) { var a = 1; } HERE(a); }", ["1"]),
        ("let a = 1; function f(a) { a = 2; } a = 3; HERE(a);", ["1", "3"]),
        ("let a = ''; a += x; HERE(a);", ["''", "x"]),
        ("const { b: [, a = 1] } = x; HERE(a);", ["1", "x.b.1"]),
        ("const [, a] = [1, 2]; HERE(a);", ["2"]),
        ("for (const a of [1, 2]) HERE(a);", ["1", "2"]),
        ("const a = 1; try {} catch (a) { HERE(a); }", ["a"]),
        ("const a = {}; a.b = 1; a.c = 2; HERE(a.b);", ["1", "{}.b"]),
        ("const f = (a) => a; f(1); HERE(f(2));", ["2"]),
        ("const make = (a) => () => a; make(1); HERE(make(2)());", ["2"]),
        ("function f(a) { HERE(a); } const g = f; g(1); [2].map(f);", ["1", "2"]),
        ("function f(a) { return f(a); } HERE(f(1));", ["f(a)"]),
        ("const A = ({ b }) => HERE(b); <A b={1} />; <A {...c} />;", ["1", "b"]),
        ("const [a, set] = useState(1); set(2); p.then(set); HERE(a);", ["1", "2", "p"]),
        ("class A { b = 1; c() { this.b = 2; HERE(this.b); } }", ["1", "2"]),
        ("enum A { B = 'c' } HERE(A.B);", ["'c'"]),
        ("switch (x) { case 1: const a = 1; default: HERE(process.env.A); }", ["process.env.A"]),
        ("@Module({ a: HERE(1) }) export class A {}", ["1"]),
    ],
)
def test_a_value_is_followed_in_a_script(code, expected):
    assert sources({"a.tsx": code}) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("a = 1\ndef f():\n  a = 2\nHERE(a)", ["1"]),
        ("a = 1\ndef f():\n  global a\n  a = 2\nHERE(a)", ["1", "2"]),
        ("def f():\n  if x:\n    a = 1\n  HERE(a)", ["1"]),
        ("a = 1\nclass A:\n  a = 2\n  def f(self):\n    HERE(a)", ["1"]),
        ("a = 1\nb = [a for a in [2]]\nHERE(a)", ["1"]),
        ("def f(a, b):\n  return b\nHERE(f(b=1, a=2))", ["1"]),
        ("class A:\n  def f(self, a):\n    HERE(a)\nA().f(1)", ["1"]),
    ],
)
def test_a_value_is_followed_in_python(code, expected):
    assert sources({"a.py": code + "\n"}) == expected


@pytest.mark.parametrize(
    "files",
    [
        {"b.ts": 'export { a as b } from "./a";', "c.ts": 'import { b as c } from "./b"; HERE(c);'},
        {"b.ts": 'export * from "./a";', "c.ts": 'import * as b from "./b"; HERE(b.a);'},
        {
            "b.ts": 'import { a } from "./a"; export default a;',
            "c.ts": 'import c from "./b"; HERE(c);',
        },
        {"c.js": 'const { a: c } = require("./a"); HERE(c);'},
        {"c.js": 'const c = require("./a"); HERE(c.a);'},
        {"b.py": "from a import a as b\n", "c.py": "from b import b as c\nHERE(c)\n"},
        {"c.py": "import a as b\nHERE(b.a)\n"},
    ],
)
def test_a_definition_is_followed_both_ways_under_any_name(files):
    is_python = "c.py" in files
    home = "a.py" if is_python else "a.ts"
    files = {home: "a = 1\n" if is_python else "export const a = 1;", **files}
    use = marked(files)
    declared = binding_of(root_of(use.project, home), "a").declared

    assert sources(files) == ["1"]
    assert use in references(declared)


def test_a_word_in_a_comment_or_in_a_longer_name_is_not_found():
    project = project_of({"a.ts": "// key\nf(/* key */ keys, my_key, { key: 1 }, a.key, 'a key');"})

    assert [found.source for found in named(project, "a.ts", ["key"])] == ["key: 1", "a.key"]


def test_conditions_have_their_outcomes():
    code = "function f() { if (a) return; if (b) {} else c || HERE(1); if (d) return; }"

    found = [(c.test.text, c.outcome, c.encloses) for c in conditions_of(marked({"a.ts": code}))]

    assert found == [("c", False, True), ("b", False, True), ("a", False, False)]
