import json
import os
from pathlib import Path
from typing import NamedTuple

import jsonschema
import pytest

from checkyourself.interface.dispatch import dispatch
from checkyourself.interface.registry import all_commands
from tests.support.schemas import strict_schema


class Done(NamedTuple):
    code: int
    out: str
    err: str


class Cli:
    """The real command line, in this process. A list or a dict among the words becomes a file."""

    def __init__(self, capsys, folder):
        self._capsys = capsys
        self._folder = folder

    def __call__(self, *words):
        code = dispatch([self._word(word) for word in words])
        return Done(code, *self._capsys.readouterr())

    def json(self, *words, code=0):
        """The JSON result, which must fit a schema that its command declares, key for key."""
        done = self(*words, "--format", "json")
        assert done.code == code, done.out[:2000] + done.err
        command = next(command for command in all_commands() if command.name == words[0])
        kinds = ["error"] if code == 2 else [command.schema, *command.other_schemas]
        data = json.loads(done.out)
        jsonschema.Draft202012Validator({"anyOf": list(map(strict_schema, kinds))}).validate(data)
        return data

    def error(self, *words):
        data = self.json(*words, code=2)
        assert data["code"] != "internal-error", data
        return data["error"]

    def _word(self, word):
        if not isinstance(word, list | dict):
            return str(word)
        path = self._folder / f"given-{len(os.listdir(self._folder))}.json"
        path.write_text(json.dumps(word))
        return str(path)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path, env):
    """Runs in the empty folder `work`."""
    for name in set(os.environ) - set(env):
        monkeypatch.delenv(name)
    for name, value in (env | {"SOURCE_DATE_EPOCH": "1800000000", "COLUMNS": "200"}).items():
        monkeypatch.setenv(name, value)
    for name in ("given", "work"):
        Path(tmp_path, name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return Cli(capsys, tmp_path / "given")
