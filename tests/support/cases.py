"""Reads rule cases: `tests/cases/FAMILY/RULE.md`, one tiny repository per `##` heading.

A fenced block whose info string is `LANGUAGE PATH` is a file. A line that ends in `<<< P1`
expects a finding of the rule there, and text after the severity must appear in that finding.
A prose line `Expect: P2` expects a finding with no location. A case with neither stays quiet.
`{{token:FORMAT}}` becomes a made-up credential of that format.

The file is `RULE.md`, or `RULE.PART.md`. Files under a `#` heading belong to every case below it.
For a rule that reads both sides of a change, a `diff` block holds both: a line that starts with `-`
is the base's, one with `+` the head's, and the first character of every line is dropped.
"""

import re
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent.parent / "cases"
_PART = re.compile(
    r"^(?P<fence>`{3,})(?P<language>\S*) (?P<path>[^\n]+)\n(?P<body>.*?)^(?P=fence)$"
    r"|^(?P<level>##?) (?P<title>[^\n]+)$"
    r"|^Expect: (?P<severity>P[0-3]) ?(?P<words>[^\n]*)$",
    re.MULTILINE | re.DOTALL,
)
_MARK = re.compile(r" *<<< (P[0-3]) ?((?:(?! <<< ).)*)")
_TOKEN = re.compile(r"\{\{token:([\w-]+)\}\}")


class Expected(NamedTuple):
    path: str
    line: int
    severity: str
    words: str


class Case(NamedTuple):
    rule: str
    title: str
    templates: dict
    expected: list
    # The base's text of each file that the change edits. It is empty for one that it adds.
    before: dict

    @property
    def base(self):
        return {path: text for path, text in (self.files | self.before).items() if text}

    @property
    def files(self):
        return {path: _TOKEN.sub(_made_up, text) for path, text in self.templates.items()}


def _made_up(match):
    from tests.support.tokens import make_token

    return make_token(match[1])


def _side(body, other):
    return "".join(line[1:] or line for line in body.splitlines(True) if line[0] != other)


def read_cases(file):
    rule = file.name.partition(".")[0]
    cases, common = [], Case(rule, "", {}, [], {})
    case = common
    for part in _PART.finditer(file.read_text(encoding="utf-8")):
        if part["level"] == "#":
            case = common = Case(rule, "", {}, [], {})
        elif part["title"]:
            cases.append(case := Case(rule, part["title"], dict(common.templates), [], {}))
        elif part["severity"]:
            case.expected.append(Expected("", 0, part["severity"], part["words"]))
        else:
            _add_file(case, part["path"], part["body"], part["language"] == "diff")
    return cases


def _add_file(case, path, body, is_diff):
    if is_diff:
        case.before[path] = _MARK.sub("", _side(body, "+"))
        body = _side(body, "-")
    for number, line in enumerate(body.split("\n"), 1):
        case.expected.extend(Expected(path, number, *mark) for mark in _MARK.findall(line))
    case.templates[path] = _MARK.sub("", body)
    if is_diff and not body:
        del case.templates[path]


def all_cases():
    return [case for file in sorted(FOLDER.glob("*/*.md")) for case in read_cases(file)]
