"""The summary, annotations and SARIF. Markdown is read back with GitHub's own parser."""

import json
import os
import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import cmarkgfm
import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checkyourself.engine.scan import scan
from checkyourself.model.access import AccessChange, Shift
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Location, Severity, Status, by_priority
from checkyourself.model.results import LeftOut, Loosening, Omission, Scope
from checkyourself.model.rubric import FLOOR_NOTICE
from checkyourself.render.annotations import annotations
from checkyourself.render.markdown import Site, summary
from checkyourself.render.markdown.text import prose
from checkyourself.render.sarif import sarif_log
from checkyourself.rules.catalogue import all_rules
from tests.support.actions import commands_in, leak
from tests.support.diffs import diff
from tests.support.gates import run_gate
from tests.support.repos import Repo, clean_environment

SITE = Site("https://git.example/acme/shop", "c" * 40, "d" * 40)
PIECES = (
    *"`|\\*_~[]()<>&!#$@:%,. \n\r\t\x1b\u2028\u202e\udcff",
    *("``", "```", "<img src=x>", "</details>", "<!--", "&lt;", "[a](http://x.example)", "---"),
    *("@dev", "#12", "GH-12", "www.x.example", "a@x.example", ":smile:", "$x$", "[^1]", "1."),
    *("\n::error::x", "\r::set-output name=a::b", "##[add-mask]", "%0A", "\n    ", "word"),
)
awkward = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A change to web/ that adds, fixes, keeps and waives a secret, and hides one in history."""
    folder = tmp_path_factory.mktemp("rendering")
    repo = Repo.create(folder / "repo", clean_environment(folder))
    repo.commit({"web/README.md": "# Web\n", "web/kept.py": leak(1), "web/fixed.py": leak(2)})
    repo.change({"web/gone.py": leak(3), "web/fixed.py": None})
    waived = "# checkyourself: ignore[secret-exposed] made up\n" + leak(4)
    repo.commit({"web/gone.py": None, "web/[id] é.py": "\n" + leak(5), "web/waived.py": waived})
    return repo


@pytest.fixture(scope="module")
def result(project):
    return run_gate(project, folder="web", trust_waivers=True)


def with_findings(result, new, old=(), kept=()):
    findings = tuple(sorted([*new, *kept], key=by_priority))
    return result._replace(findings=findings, diff=diff([*old, *kept], findings, Severity.P1))


def finding(name, severity=Severity.P0, **fields):
    made = all_rules()["secret-exposed"].finding(Location.of_line(f"{name}.py", 3), name)
    return made._replace(id=name, severity=severity, **fields)


def saying(result, text):
    """A result that has this text wherever a repository's words can be."""
    at = Location.of_line(text, 3)
    fields = {"title": text, "risk": text, "cause": text, "location": at}
    new, old, kept = ([finding(name, fix=f"{text}\n\n    {text}", **fields)] for name in "abc")
    return with_findings(result, new, old, kept)._replace(
        prefix=f"{text}/",
        base=result.base._replace(ref=text),
        waivers_added=(Loosening("inline", text, text, at),),
        skipped=(Skipped(text, text),),
        scope=Scope(1, 1, 0, (LeftOut(text, Omission.EXCLUDED, changed=True),)),
        notes=(text,),
        access=(AccessChange(Shift.OPENED, text, text, at),),
        reproduce=text,
    )


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.links, self.text, self.outside_code = [], [], "", ""
        self._in_code = False
        options = cmarkgfm.Options.CMARK_OPT_UNSAFE | cmarkgfm.Options.CMARK_OPT_FOOTNOTES
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options))

    def handle_starttag(self, tag, attrs):
        self._in_code = tag == "code"
        self.tags += [] if tag in ("code", "br") else [tag]
        self.links += [value for name, value in attrs if name == "href"]

    def handle_endtag(self, tag):
        self._in_code = False
        self.outside_code += " "

    def handle_data(self, data):
        self.text += data
        self.outside_code += " " if self._in_code else data


def test_the_summary_tells_the_story_in_order(result):
    text = Page(summary(result, SITE)).text
    story = (
        "checkyourself in web: blocked, this change brings 2 P0",
        f"Score {result.base.score.score} → {result.head.score.score}",
        "New findings that block (2)",
        "web/[id] é.py:2",
        "Fixed by this change (1)",
        "web/fixed.py:1",
        "Waivers that this change adds (1)",
        "The score by category",
        "Already there",
        "web/kept.py:1",
        FLOOR_NOTICE,
        result.reproduce,
    )
    positions = [text.index(part) for part in story]
    assert positions == sorted(positions)
    assert text.rstrip().endswith(result.reproduce)


def test_each_link_is_to_a_commit_that_has_the_line(result):
    [history] = (found for found in result.findings if found.commit)
    links = {link.removeprefix(f"{SITE.url}/blob/") for link in Page(summary(result, SITE)).links}
    assert links >= {
        f"{SITE.branch}/web/%5Bid%5D%20%C3%A9.py#L2",
        f"{history.commit}/web/gone.py#L1",
        f"{result.base.commit}/web/fixed.py#L1",
    }


def test_a_long_path_is_broken_into_short_lines(result):
    path = f"supabase/migrations/20250101120000_{'0f3a-' * 8}.sql"
    page = summary(with_findings(result, [finding("a", location=Location(path))]), SITE)
    lines = re.search(r"\| \[`(.*?)`\]", page)[1].split("`<br>`")
    assert "".join(lines) == f"web/{path}:1"
    assert max(map(len, lines)) < 30


def test_findings_with_one_cause_share_a_row(result):
    group = [finding(f"route{n}", cause="`guard` checks nothing.") for n in range(3)]
    text = Page(summary(with_findings(result, group))).text
    assert (text.count("guard checks nothing."), text.count("web/route")) == (1, 3)


def test_a_finding_that_got_worse_is_new_even_if_it_does_not_block(result):
    worse = with_findings(result, [finding("a", Severity.P2)], [finding("a", Severity.P3)])
    assert "New findings that do not block (1)" in summary(worse)
    assert [command.name for command in commands_in(annotations(worse))] == ["warning"]


@pytest.mark.parametrize("most_bytes", [8_000, 65_000, 1_000_000])
def test_the_least_severe_are_cut_to_fit(result, most_bytes):
    new = [finding(f"mild{n}", Severity.P3, risk="é" * 900) for n in range(600)]
    kept = [finding(f"old{n}") for n in range(50)]
    page = summary(
        with_findings(result, [*new, finding("worst")], kept=kept), most_bytes=most_bytes
    )
    assert most_bytes - 3_000 < len(page.encode()) <= most_bytes
    assert "worst.py" in page and "mild0.py" in page and "old0.py" not in page
    assert "50 more did not fit" in page and page.endswith(f"{result.reproduce}\n```\n")


@settings(max_examples=50)
@given(text=awkward)
def test_no_text_adds_markup_a_link_a_mention_or_a_command(result, text):
    markdown = summary(saying(result, f"a{text}"), SITE)
    page, plain = Page(markdown), Page(summary(saying(result, "word"), SITE))
    assert page.tags == plain.tags
    assert all(link.startswith(f"{SITE.url}/blob/") for link in page.links)
    assert not re.search(r"[@#$]|GH-\d|:\w+:", page.outside_code)
    assert commands_in(markdown) == []
    assert [command.name for command in commands_in(annotations(saying(result, text)))] == ["error"]


@given(text=awkward.filter(lambda text: text.isprintable() and not re.search("`|##", text)))
def test_prose_reads_back_as_it_was(text):
    page = Page(prose(text))
    assert page.text.strip() == text.strip()
    assert page.tags == ["p"] * bool(text.strip())


def test_annotations_are_the_new_findings_worst_first(result):
    span = Location("a,b: 100%.py", 3, 5, 3, 9)
    new = [finding("p3", Severity.P3), finding("p2", Severity.P2), finding("p0", location=span)]
    new.append(finding("waived", status=Status.SUPPRESSED))
    commands = commands_in(annotations(with_findings(result, new, kept=[finding("old")])))
    assert [command.name for command in commands] == ["error", "warning", "notice"]
    place = {"file": "web/a,b: 100%.py", "line": "3", "endLine": "3", "col": "5", "endColumn": "9"}
    assert place.items() <= commands[0].properties.items()


def test_sarif_has_every_live_finding_at_a_file_of_the_head(result, project):
    [run] = sarif_log(result)["runs"]
    states = set()
    for entry in run["results"]:
        path = unquote(entry["locations"][0]["physicalLocation"]["artifactLocation"]["uri"])
        assert (project.path / path).is_file()
        assert run["tool"]["driver"]["rules"][entry["ruleIndex"]]["id"] == entry["ruleId"]
        states.add((entry["ruleId"], path, entry["baselineState"]))
    assert {state[1:] for state in states if state[0] == "secret-exposed"} == {
        ("web/[id] é.py", "new"),
        ("web/kept.py", "unchanged"),
        ("web/README.md", "new"),
    }
    assert ("no-tests", "web/README.md", "unchanged") in states
    assert run["automationDetails"]["id"] == "checkyourself/web/"


def test_sarif_fingerprints_survive_a_move_and_tell_copies_apart(repo):
    def fingerprints(files):
        repo.write(files)
        entries = sarif_log(scan(repo.path))["runs"][0]["results"]
        return {str(e["partialFingerprints"]) for e in entries if e["ruleId"] == "secret-exposed"}

    first = fingerprints({"a.py": leak()})
    assert fingerprints({"a.py": None, "b.py": "\n\n" + leak()}) == first
    assert fingerprints({"c.py": leak()}) > first


def test_sarif_of_every_rule_follows_the_schema(result, project):
    if not (specs := os.environ.get("CHECKYOURSELF_SPECS")):
        pytest.skip("CHECKYOURSELF_SPECS is not set")
    schema = json.loads(Path(specs, "sarif-schema-2.1.0.json").read_bytes())
    findings = [rule.finding(None, "")._replace(id=id) for id, rule in all_rules().items()]
    every_rule = with_findings(result, findings)._replace(rules=all_rules())
    for each in (every_rule, saying(result, "".join(PIECES)), scan(project.path)):
        jsonschema.validate(sarif_log(each), schema)
