import json
from datetime import date

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from checkyourself.documents.config import read_config
from checkyourself.model.config import Config, Waiver

RULES = ("no-ci", "secret-exposed")
NAME = ".checkyourself.yml"
TEXT = """\
version: 1
fail_on: P2  # Stricter, à la carte
exclude: ["third_party/**"]
rules: {no-ci: off, secret-exposed: P1}
guards: [withWorkspace]
coverage: .checkyourself/coverage.json
suppress:
  - id: secret-exposed
    paths: ["app/**"]
    reason: Public
    status: not-applicable
    expires: 2027-03-01
    reviewed_by: The team
"""
EXPECTED = Config(
    NAME,
    fail_on="P2",
    exclude=("third_party/**",),
    rules={"no-ci": None, "secret-exposed": "P1"},
    guards=("withWorkspace",),
    coverage=".checkyourself/coverage.json",
    suppress=(Waiver("secret-exposed", "Public", ("app/**",), "not-applicable", date(2027, 3, 1)),),
)


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("latin-1"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("P2", "p2").replace("fail_on", "Fail_On").replace("off", '"OFF"').encode(),
    ],
)
def test_a_config_as_people_save_it(data):
    assert read_config(data, NAME, RULES) == (EXPECTED, [])


def test_json_says_the_same():
    data = json.dumps(yaml.safe_load(TEXT), default=str).encode()

    assert read_config(data, "c.json", RULES) == (EXPECTED._replace(path="c.json"), [])


@pytest.mark.parametrize("text", ["", "# Nothing yet\n", "suppress:\nrules:\nexclude:\n"])
def test_an_empty_config_is_the_default(text):
    assert read_config(text.encode(), NAME, RULES) == (Config(NAME), [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exclud: [a]", "Did you mean 'exclude'?"),
        ("rules: {no-cl: off}", "Did you mean 'no-ci'?"),
        ("rules: {no-ci: high}", "rules.no-ci is 'high'"),
        ("suppress: [{id: secret-exposd, reason: r}]", "Did you mean 'secret-exposed'?"),
        ("suppress: [{id: no-ci}]", "suppress[0] has no reason"),
        ("suppress: [{id: no-ci, reason: r, status: fixed}]", "suppress[0].status"),
        ("suppress: [{id: no-ci, reason: r, expires: 01/02/2027}]", "YYYY-MM-DD"),
        ("guards: [a]\nguards: [b]", "appears twice"),
        ("version: 2", "upgrade"),
        ("a: b\n\tc: d", "line 2"),
        ("rules:\n\tno-ci: off", "not tabs"),
        ("version:\xa01\nfail_on: P2", "no-break space"),
        ("```yaml\nversion: 1\n```", "Markdown fence"),
        ("- a", "must be a mapping"),
        ("[" * 10_000, "nests too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_entry_is_named(text, message):
    assert message in read_config(text.encode(), NAME, RULES)[1][0]


def test_a_wrong_entry_costs_no_other_and_never_widens_a_waiver():
    config, problems = read_config(TEXT.replace("paths", "pahts").encode(), NAME, RULES)

    assert (config, len(problems)) == (EXPECTED._replace(suppress=()), 1)


def test_aliases_are_never_expanded():
    levels = "".join(f"  - &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))

    problems = read_config(f"exclude:\n  - &a0 x\n{levels}".encode(), NAME, RULES)[1]

    assert "single value" in problems[0]


words = st.sampled_from([*yaml.safe_load(TEXT), *RULES, "id", "reason", "files", "expires", "off"])
values = st.recursive(
    words | st.none() | st.booleans() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=4),
)


@given(values, st.integers(0, len(TEXT)), st.binary(max_size=4))
def test_any_input_gives_a_config_or_a_message(value, position, noise):
    damaged = TEXT.encode()[:position] + noise + TEXT.encode()[position + 1 :]
    for data, name in ((json.dumps(value).encode(), "c.json"), (damaged, NAME)):
        config, problems = read_config(data, name, RULES)
        assert config.path == name
        assert all(problem.startswith(f"{name}: ") for problem in problems)
