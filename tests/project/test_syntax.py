import pytest

from checkyourself.languages.syntax import parse
from tests.support.projects import project_of


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.tsx", '<a href="/?a=1&b=2">Terms & Conditions &amp; {a && b}</a>'),
        ("a.ts", "await db.$queryRaw<{\n  id: string\n}[]>`select 1`"),
        ("a.ts", 'export type * from "./b"'),
        ("a.vue", "<template><p>{{ a }}</p></template>\n<script>const a = 1;</script>"),
    ],
)
def test_valid_code_parses_and_keeps_its_offsets(path, code):
    source = parse(
        project_of(
            {path: f"{code}\n<script>last()</script>" if "vue" in path else f"{code};\nlast()"}
        ),
        path,
    )

    (node,) = source.nodes_at(["last"])
    assert not source.root.has_error
    assert source.text_of(node) == "last"
    assert source.locate(node).line == code.count("\n") + 2
