"""Projects held in memory, for tests of facts and rules."""

import hashlib
import tempfile
from pathlib import Path

from checkyourself.engine.advisories import Source, supply
from checkyourself.engine.checking import run_change_checks, run_checks
from checkyourself.engine.settings import valid_config
from checkyourself.model.config import CONFIG_NAMES, Config
from checkyourself.project.change import Change
from checkyourself.project.facts import Project
from checkyourself.rules.catalogue import all_rules
from checkyourself.source.snapshot import Snapshot

EMPTY_RECORD = b'{"id": "A", "affected": []}'


class MemorySnapshot(Snapshot):
    def __init__(self, files):
        super().__init__()
        self.data = {p: d.encode() if isinstance(d, str) else d for p, d in files.items()}
        for path, data in self.data.items():
            self.add(path, hashlib.sha1(data).hexdigest())

    def read(self, path):
        return self.data[path]


def project_of(files, other=None, **settings):
    snapshot = MemorySnapshot(files)
    config = valid_config(snapshot) if CONFIG_NAMES[0] in files else Config()
    project = Project(snapshot, config._replace(**settings), other)
    if config.advisories:  # An export is read from the disk.
        with tempfile.TemporaryDirectory() as folder:
            for path in (path for path in files if path.startswith(config.advisories)):
                Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, path).write_bytes(snapshot.data[path] or EMPTY_RECORD)
            supply([project], Source(Path(folder)))
    return project


def change_of(base, head, **settings):
    after = project_of(head, **settings)
    return Change(project_of(base, after, **settings), after)


def findings_between(base, head, *rules, **settings):
    """The findings of the rules that read both sides."""
    return run_change_checks([change_of(base, head, **settings)], rules or all_rules())


def findings_in(files, *rules, **settings):
    """The findings of the given rules, or of all."""
    return run_checks(project_of(files, **settings), rules or all_rules()).findings
