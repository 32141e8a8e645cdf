"""A remote on disk, jobs that check it out as `actions/checkout` does, and the real Action."""

import io
import json
import os
import re
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import unquote

import yaml

from checkyourself.__main__ import main
from tests.support.repos import ROOT, Repo
from tests.support.tokens import make_token

NAME = "acme/shop"
NUMBER = 7
MERGE_REF = f"refs/pull/{NUMBER}/merge"
ZEROS = "0" * 40


def leak(seed=0):
    """A line that is a P0 wherever it is."""
    return f'GITHUB_TOKEN = "{make_token("github-pat", seed)}"\n'


@cache
def metadata():
    return yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))


class Event(NamedTuple):
    name: str
    sha: str
    ref: str
    payload: dict


class Origin(Repo):
    """The repository as the server has it. Commits are made straight in its work tree."""

    @classmethod
    def start(cls, folder, env, *options):
        origin = cls.create(folder / "server" / NAME, env, *options)
        origin.git("config", "uploadpack.allowFilter", "true")
        origin.commit({"README.md": "# Shop\n"})
        return origin

    def tip(self, ref):
        return self.git("rev-parse", ref)

    def pull_request(self, labels=(), base=None, name="pull_request", **payload):
        """Opens `feature` against `main`, with the merge commit that GitHub would make."""
        head, target = self.tip("feature"), self.tip("main")
        tree = self.git("merge-tree", "--write-tree", target, head)
        merge = self.git("commit-tree", tree, "-p", target, "-p", head, "-m", "Merge")
        self.git("update-ref", MERGE_REF, merge)
        pull = {
            "number": NUMBER,
            "head": {"sha": head, "ref": "feature", "repo": {"full_name": NAME}},
            "base": {"sha": base or target, "ref": "main"},
            "labels": [{"name": label} for label in labels],
        }
        if name == "pull_request_target":
            return Event(name, target, "refs/heads/main", {"pull_request": pull})
        return Event(name, merge, MERGE_REF, {"pull_request": pull, **payload})

    def push(self, branch, before):
        ref, after = f"refs/heads/{branch}", self.tip(branch)
        return Event("push", after, ref, {"ref": ref, "before": before, "after": after})

    def event(self, name, branch="main", **payload):
        return Event(name, self.tip(branch), f"refs/heads/{branch}", payload)


class Job:
    """A runner's folders and variables for one event."""

    def __init__(self, origin, event, server=None):
        self.origin, self.event = origin, event
        root = origin.path.parents[2]
        self.folder = root / f"job-{len(list(root.glob('job-*')))}"
        self.workspace = self.folder / "workspace"
        self.workspace.mkdir(parents=True)
        self.server = server

    def checkout(self, commit=None, *, depth=1, path="", sparse=None):
        commit = commit or self.event.sha
        clone = Repo(self.workspace / path, self.origin.env)
        clone.path.mkdir(exist_ok=True)
        clone.git("init", f"--object-format={'sha1' if len(commit) == 40 else 'sha256'}")
        clone.git("config", "maintenance.auto", "false")
        clone.git("remote", "add", "origin", self.origin.path.as_uri())
        options = [f"--depth={depth}"] if depth else []
        options += ["--filter=blob:none"] if sparse else []
        branches = [] if depth else ["+refs/heads/*:refs/remotes/origin/*"]
        clone.git("fetch", *options, "origin", f"+{commit}:refs/remotes/pull/head", *branches)
        if sparse:
            clone.git("sparse-checkout", "set", sparse)
        clone.git("checkout", "--detach", commit)
        self.clone = clone
        return self

    def variables(self, inputs):
        """Also writes the payload, and empties the step's files."""
        payload = {"repository": {"default_branch": "main"}} | self.event.payload
        (self.folder / "event.json").write_text(json.dumps(payload))
        for name in ("output", "summary"):
            (self.folder / name).write_text("")
        values = {name: spec["default"] for name, spec in metadata()["inputs"].items()}
        values["token"] = self.server.token if self.server else ""
        values |= {name.replace("_", "-"): value for name, value in inputs.items()}
        on_disk = self.origin.path.parents[1].as_uri()
        return {
            **metadata()["runs"]["env"],
            **{f"INPUT_{name.upper()}": value for name, value in values.items()},
            "GITHUB_EVENT_NAME": self.event.name,
            "GITHUB_EVENT_PATH": str(self.folder / "event.json"),
            "GITHUB_OUTPUT": str(self.folder / "output"),
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary"),
            "GITHUB_REPOSITORY": NAME,
            "GITHUB_REF": self.event.ref,
            "GITHUB_SHA": self.event.sha,
            "GITHUB_SERVER_URL": self.server.url if self.server else on_disk,
            "GITHUB_API_URL": self.server.api_url if self.server else "",
        }

    def run(self, env=None, **inputs):
        """Calls the program's `main` in this process, which saves starting Python each time."""
        variables = self.origin.env | self.variables(inputs) | (env or {})
        log = io.TextIOWrapper(io.BytesIO())
        with (
            patch.dict(os.environ, variables, clear=True),
            chdir(self.workspace),
            redirect_stdout(log),
            redirect_stderr(log),
        ):
            code = main(["github"])
        return self._step(code, log.buffer.getvalue().decode())

    def step(self, done):
        """What a finished process left."""
        return self._step(done.returncode, done.stdout + done.stderr)

    def _step(self, code, log):
        output, summary = (
            (self.folder / name).read_text(encoding="utf-8") for name in ("output", "summary")
        )
        entries = re.findall(r"(?ms)^([^\n]+)<<(\S+)\n(.*?)\n\2$", output)
        outputs = {name: value for name, _, value in entries}
        return Step(code, log, outputs, summary)


class Command(NamedTuple):
    name: str
    properties: dict
    message: str


class Step(NamedTuple):
    code: int
    log: str
    outputs: dict
    summary: str

    @property
    def verdict(self):
        """The verdict, once it is known to agree with the exit code."""
        verdict = self.outputs.get("verdict")
        assert verdict == ["pass", "block", "error"][self.code], self.log
        return verdict

    def commands(self, name):
        return [command for command in commands_in(self.log) if command.name == name]

    @property
    def blocking(self):
        """The files of the error annotations."""
        return [command.properties.get("file") for command in self.commands("error")]


def commands_in(log):
    """What the runner would obey: `::name` at the start of a line, and `##[name]` anywhere."""
    found = []
    for line in re.split(r"\r\n|\r|\n", log):
        if match := re.fullmatch(r"\s*::([^ :]*) ?(.*?)::(.*)", line):
            pairs = (item.split("=", 1) for item in match[2].split(",") if "=" in item)
            found.append(Command(match[1], {k: unquote(v) for k, v in pairs}, unquote(match[3])))
        found += (Command(name, {}, line) for name in re.findall(r"##\[(.*?)\]", line))
    return found


def run(origin, event, server=None, **inputs):
    """The Action after a default checkout."""
    return Job(origin, event, server).checkout().run(**inputs)
