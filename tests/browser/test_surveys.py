import json

import pytest

from checkyourself.assess.rows import scan_rows
from checkyourself.project.stack import is_understood
from checkyourself.rules.catalogue import families
from tests.support.projects import project_of


def rows_of(files):
    project = project_of(files)
    surveys = (s for f in families() if f.name in ("browser", "practices") for s in f.surveys)
    seen = [observation for survey in surveys for observation in survey.run(project)]
    return {row.id: row for row in scan_rows(seen, [], [], is_understood(project))}


def manifest(*names):
    return json.dumps({"dependencies": dict.fromkeys(names, "1")})


APP = {
    "package.json": manifest("next", "react", "@supabase/supabase-js", "stripe", "@sentry/nextjs"),
    "app/page.tsx": "export default () => <p />;",
    "app/api/pay/route.ts": "console.log(await fetch(url));",
}


def test_an_app_passes_only_where_rules_examined_something():
    rows = rows_of(APP)

    assert {id for id, row in rows.items() if row.settled} == {"S02", "S03", "S17"}
    assert "1 page or component" in rows["S03"].evidence_reviewed[0]
    assert "1 call to other services" in rows["S16"].evidence_reviewed[0]


def test_missing_evidence_is_named_for_the_stack():
    rows = rows_of(APP)

    assert "Stripe" in rows["S10"].missing_evidence[0]
    assert "Supabase's backups" in rows["S18"].missing_evidence[0]


def test_a_library_lacks_the_surfaces_of_an_app():
    rows = rows_of({"package.json": manifest(), "index.js": "module.exports = 1;"})

    absent = {id for id, row in rows.items() if row.status == "NotApplicable"}
    assert absent == {"S03", "S10", "S16", "S17", "S18"}


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "streamlit", "app.py": "st.title('Hello')"},
        {"package.json": manifest("express"), "app.js": "", "views/home.pug": "h1 Hello"},
    ],
)
def test_an_interface_that_no_rule_reads_is_unknown(files):
    assert rows_of(files)["S03"].status == "Unknown"


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"package.json": manifest("vitest"), "a.test.ts": "test('a', f)"}, "vitest run"),
        ({"package.json": manifest("jest"), "a.js": ""}, "jest-junit"),
        ({"app.py": "", "test_app.py": "def test_a(): ..."}, "pytest --junitxml"),
        ({"main.go": ""}, "gotestsum"),
    ],
)
def test_tests_stay_unknown_until_a_report_is_given(files, command):
    row = rows_of(files)["S11"]

    assert row.status == "Unknown"
    assert command in row.missing_evidence[0]
    assert "--junit junit.xml" in row.missing_evidence[0]


@pytest.mark.parametrize("path", ["src/mail/templates/welcome.hbs", "emails/reset.html"])
def test_mail_templates_are_no_interface(path):
    api = {"package.json": manifest("express"), "server.js": "app.listen(80);"}

    assert rows_of({**api, path: "<p>Hello</p>"})["S03"] == rows_of(api)["S03"]
