"""An app's commits and edits as projects that share their facts, and the gate's verdict on two."""

from functools import cache
from pathlib import Path

from checkyourself.assess.diff import diff_of
from checkyourself.engine.checking import enabled_rules
from checkyourself.engine.sides import compare
from checkyourself.model.config import Config
from checkyourself.model.finding import Severity
from checkyourself.project.facts import Project
from checkyourself.source.edited import EditedSnapshot
from checkyourself.source.objects import commit_snapshot
from checkyourself.source.repository import require_repository

RULES = {id for id, rule in enabled_rules(Config(), False).items() if rule.severity <= Severity.P1}


class App:
    def __init__(self, path):
        self.repository = require_repository(Path(path))
        self.git = self.repository.git.run

    @cache  # noqa: B019 (an app lasts as long as the run)
    def _present(self):
        listing = self.git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
        return set(listing.decode().split())

    def at(self, commit, other=None):
        """What a partial copy lacks, such as its largest files, is left out."""
        snapshot = commit_snapshot(self.repository, commit)
        present = self._present()
        snapshot.files = {path: blob for path, blob in snapshot.files.items() if blob in present}
        return Project(snapshot, Config(), other)


def edited(project, edits):
    """Each edit replaces `old`, empty for a new file, with `new`. None deletes the file."""
    texts = {}
    for edit in edits:
        path, old, new = edit["path"], edit["old"].replace("\r", "").encode(), edit["new"]
        text = texts.get(path) or project.text(path)
        if old and text.count(old) != 1:
            raise SystemExit(f"{path} holds the text to replace {text.count(old)} times")
        if new is None:
            texts[path] = None
        else:
            texts[path] = text.replace(old, new.encode()) if old else new.encode()
    return Project(EditedSnapshot(project.snapshot, texts), Config(), project)


def difference(base, head, rules=RULES):
    """The gate's own comparison, without the secrets that only commits between the two hold."""
    return diff_of(compare([head, base], rules, approved=False).pairing, Severity.P1)
