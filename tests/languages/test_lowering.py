"""The lowering drops no code, since an effect or a check can hide in any of it."""

import pytest

from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.languages.syntax import CODE, parse
from tests.support.cases import all_cases
from tests.support.lowering import nodes_of
from tests.support.projects import project_of

SCRIPTS = """
console.log(f()); logger.info(`${f()}`);
while (f()) f(); do f(); while (f());
for (let i = f(), j = f(); f(); f()) f(); for (i = f(); ; ) f(); for (const { a = f() } of f()) f();
x = (f(), f(), f()); void f(); -f(); typeof f(); delete f()[f()]; f()[f()]++;
x = { [f()]: f(), [f()]() { f(); }, get a() { f(); }, set a(b) { f(); }, ...f() };
const { [f()]: a = f(), ...b } = f(), [, c = f()] = f();
enum E { A = f(), B } export const enum F { A = f() }
namespace N { export const a = f(); f(); export function b() { f(); } }
@f() export class A extends f() { @f() a = f(); @f() b; static { f(); } [f()]() { f(); } }
class A { get a() { f(); } set a(@f() b = f()) { f(); } @f() c() { f(); } #d = f(); }
x = <A.B a={f()} {...f()} b=<i>{f()}</i>>{f()}<>{f() && <p>{...f()}</p>}</></A.B>;
outer: for (;;) { inner: { f(); break inner; } } with (f()) f();
switch (f()) { case f(): f(); default: f(); case f(): case f(): { f(); } }
try { f(); } catch ({ a = f() }) { f(); } finally { f(); }
function* a(b = f()) { yield f(); yield* f(); return f(), f(); }
export = f();
export default class { a() { f(); } }
x = f()`${f()}`; x = new (f())(f()); x = (f() as A)!; x ||= f(); x = f()?.[f()]?.(f());
"""
PYTHON = """
print(f()); logger.info(f()); f(), f(); f"{f()!r:{f()}}"
while f():|  f()|else:|  f()
for a[f()] in f():|  f()|else:|  f()
x = [f() for a in f() if f() if f() for b in f() if f()], {f(): f() for a in f()}
x = f() < f() < f(), f() not in f(), a[f():f():f()], {f(): f(), **f()}, -f(), (y := f())
assert f(), f(); del a[f()], b[f()]; raise f() from f()
match f(), f():|  case [a, *b] if f(): f()|  case {"a": A(b=1), **c}: f()|  case _: f()
try: f()|except f() as e: f()|except (A, B): f()|else: f()|finally: f()
try: f()|except* A: f()
with f() as a, f(): f()|with (f() as a, f() as b): f()
@f()|class A(f(), metaclass=f()):|  f()|  a = f()|  a = f()|  b: f() = f()|  for c in f(): f()
@f()|async def a(b=f(), *, c: f() = f()):|  yield f()|  await f()|  return lambda d=f(): f()
if f(): f()|elif f(): f()|else: f()
"""
SAMPLES = [("a.tsx", line) for line in SCRIPTS.strip().split("\n")] + [
    ("a.py", line.replace("|", "\n")) for line in PYTHON.strip().split("\n")
]


def dropped_calls(project, path):
    lowered = {(n.start, n.end) for n in nodes_of(project, path) if n.op in (Op.CALL, Op.IMPORT)}
    waiting, dropped = [parse(project, path).root], []
    while waiting:
        node = waiting.pop()
        waiting += node.named_children
        if node.type in ("call", "call_expression", "new_expression"):
            dropped += [] if node.byte_range in lowered else [(node.start_point, node.text)]
    return dropped


def lowered(path, code, op):
    nodes = nodes_of(project_of({path: code}), path)
    return sorted((node for node in nodes if node.op is op), key=lambda node: node.start)


@pytest.mark.parametrize(("path", "code"), SAMPLES)
def test_a_call_is_lowered_wherever_it_stands(path, code):
    project = project_of({path: code + "\n"})

    assert not parse(project, path).root.has_error
    assert dropped_calls(project, path) == []


def test_no_call_in_the_rule_cases_is_dropped():
    for case in all_cases():
        project = project_of(case.templates)
        for path in project.with_suffix(*CODE):
            assert parse(project, path).root.has_error or dropped_calls(project, path) == []


def test_an_element_has_its_component_props_and_children():
    form, field = lowered("a.tsx", '<form a="b" c {...d}>Hi {e}<Field /></form>', Op.ELEMENT)

    assert [(part.op, part.text) for part in form.parts] == [
        (Op.TEXT, "form"),
        (Op.OBJECT, ""),
        (Op.TEXT, "Hi"),
        (Op.NAME, "e"),
        (Op.ELEMENT, "Field"),
    ]
    assert [(p.text, p.parts[0].text) for p in form.parts[1].parts] == [
        ("a", "b"),
        ("c", "true"),
        ("", "d"),
    ]
    assert field.parts[0].op is Op.NAME


def test_a_hole_in_a_pattern_keeps_its_position():
    (pattern,) = lowered("a.ts", "const [, set] = state;", Op.LIST)

    assert [part.text for part in pattern.parts] == ["null", "set"]


def test_a_case_that_only_sometimes_breaks_runs_on():
    code = "switch (a) { case 1: if (b) break; case 2: f(); }"

    assert len(lowered("a.ts", code, Op.CALL)) == 2


def test_a_match_compares_its_subject():
    code = 'match role:\n  case "admin" | Role.OWNER: pass\n  case other: pass\n'

    assert [test.parts[1].text for test in lowered("a.py", code, Op.COMPARE)] == ["admin", "OWNER"]
    assert {node.parts[0].text for node in lowered("a.py", code, Op.DECLARE)} == {"match", "other"}


def test_a_comment_among_imported_names_is_no_name():
    code = 'import { /* old */ a as b, // c\n type d } from "e";'

    assert module_at(project_of({"a.ts": code}), "a.ts").imports == {
        "b": ("e", "a"),
        "d": ("e", "d"),
    }


def test_an_awaited_call_with_type_arguments_calls_its_function():
    (call,) = lowered("a.ts", "const a = await api.get<Row>(b);", Op.CALL)

    assert (call.text, call.parts[0].op, call.parts[0].text) == ("await", Op.MEMBER, "get")


def test_commonjs_passes_a_whole_module_on():
    files = {"a.js": 'module.exports = require("b");', "b.js": 'exports = { ...require("c") };'}

    assert [module_at(project_of(files), path).stars for path in files] == [("b",), ("c",)]


@pytest.mark.parametrize(
    "code",
    ["a.x !== b!.c", "a && b === c!.d.e", "!a!.b", "a + b!.c(d)", "a ?? b![0]", "(a || b)!.c"],
)
def test_a_non_null_assertion_changes_nothing(code):
    def shape(node):
        return node.op, node.text, list(map(shape, node.parts))

    asserted, plain = code, code.replace("!.", ".").replace("![", "[")
    calls = (lowered("a.ts", f"f({one});", Op.CALL) for one in (asserted, plain))

    assert list(map(shape, next(calls))) == list(map(shape, next(calls)))
