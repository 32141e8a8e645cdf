"""The completion scripts, by pressing Tab in the real shells, with no Python on PATH."""

import shutil

import pytest

from tests.support.systems import needs_shell
from tests.support.terminals import Terminal

CASES = {
    "checkyourself ga": "gate",
    "checkyourself -q --color never comple": "completions",
    "checkyourself --color al": "always",
    "checkyourself --dee": "--deep",
    "checkyourself diagnostic --dee": "--deep",
    "checkyourself websi": "website",
    "checkyourself gate --sta": "--staged",
    "checkyourself -v gate --verb": "--verbose",
    "checkyourself gate --fail-on ne": "never",
    "checkyourself gate --format=sa": "--format=sarif",
    "checkyourself gate --base rele": "release/one",
    "checkyourself gate --staged websi": "website",
    "checkyourself gate --findi": "--findi",
    "checkyourself score --findings websi": "website",
    "checkyourself score --findings my": "my findings.json",
    "checkyourself completions fi": "fish",
    "checkyourself describe back": "backlog",
}

# In place of the command, a function that prints the last word that the shell gave it.
STAND_IN = 'checkyourself() { for last; do :; done; printf "<%s>%s\\n" "$last" end; }'
STARTS = {
    "bash": (["--norc", "-i"], "source script"),
    "zsh": (["-f", "-i"], "autoload compinit; compinit -uD; source ./script"),
    "zsh-fpath": (["-f", "-i"], "fpath=($PWD/functions $fpath); autoload compinit; compinit -uD"),
}


@pytest.fixture
def prepare(repo, tmp_path):
    def prepare(shell):
        needs_shell()
        if not shutil.which(shell):
            pytest.skip(f"needs {shell}")
        script = repo.cli("completions", shell).stdout
        repo.write({"script": script, "functions/_checkyourself": script})
        repo.write({"website/a": "", "my findings.json": ""})
        repo.git("branch", "release/one")
        repo.git("branch", "x$(>planted)")
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/git").symlink_to(shutil.which("git"))
        repo.env["PATH"] = str(tmp_path / "bin")
        return shutil.which(shell)

    return prepare


@pytest.mark.parametrize("setup", STARTS)
def test_tab_in_bash_and_zsh(repo, prepare, setup):
    options, load = STARTS[setup]
    with Terminal([prepare(setup.split("-")[0]), *options], repo.path, repo.env) as terminal:

        def completed(line):
            terminal.type(f"{line}\t\n")
            return terminal.read_until(">end").rpartition("<")[2].rstrip("/")

        terminal.type(f"{STAND_IN}; {load}; checkyourself ready\n")
        terminal.read_until("<ready>end")
        assert {line: completed(line) for line in CASES} == CASES
        assert completed("checkyourself gate --base x") == "x$(>planted)"
    assert not (repo.path / "planted").exists()


def test_tab_in_fish(repo, prepare):
    asks = "".join(f"complete -C '{line}'; echo ---\n" for line in CASES)
    done = repo.run(prepare("fish"), "--no-config", "-c", f"source script\n{asks}")
    assert done.stderr == ""
    for (line, expected), answer in zip(CASES.items(), done.stdout.split("---\n"), strict=False):
        offers = [offer.split("\t")[0].rstrip("/") for offer in answer.splitlines()]
        assert offers[:1] == ([] if line.endswith(expected) else [expected]), line
    assert done.stdout.count("---") == len(CASES)
