import pytest

from checkyourself.languages.outline import outline_of
from checkyourself.languages.syntax import parse
from tests.support.projects import project_of

BODY = "  await step(() => { return 1 })\n" * 150


@pytest.mark.parametrize(
    ("code", "set_aside"),
    [
        (f"export async function a<T>({{\n  b,\n}}: {{\n  b: T\n}}) {{\n{BODY}}}\n", True),
        (f"export const a = async (b) => {{\n{BODY}}};\n", True),
        (f"const a = (b) => {{\n{BODY}}}\n", True),
        (f"function a() {{\n{BODY}  const css = `\n}}\n`\n}}\n", False),
        (f"function a() {{\n{BODY}  }}\nfunction c() {{\n}}\n", False),
        (f"const a = async (b) => wrap({{\n  c() {{\n{BODY}  }}\n}})\n", False),
    ],
    ids=["typed", "arrow", "plain arrow", "brace in a template", "indented end", "wrapped"],
)
def test_parts_parse_as_the_whole_file_does(code, set_aside):
    project = project_of({"a.ts": f"import b from './b'\n{code}export const last = 1\n"})
    whole, outline = parse(project, "a.ts"), outline_of(project, "a.ts")

    def spans(root):
        return [(node.type, node.byte_range) for node in root.children]

    assert spans(outline.root) == spans(whole.root)
    assert (outline.root.descendant_count < 100) == set_aside
    for name in whole.nodes_at(["step"]):
        call = name.parent
        assert str(outline.node_at(*call.byte_range)) == str(call)
