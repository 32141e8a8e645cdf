"""Runs the engine in this process on a real repository, which is quicker than the command."""

from checkyourself.engine.gate import GateOptions, gate
from checkyourself.source.comparison import against, staged
from checkyourself.source.repository import require_repository
from tests.support.tokens import make_token


def token_line(seed=0, name="GITHUB_TOKEN"):
    return f'{name} = "{make_token("github-pat", seed)}"\n'


def run_gate(repo, base="main", head=None, folder="", **options):
    repository = require_repository(repo.path / folder, repo.env)
    return gate(against(repository, base, head), GateOptions(**options))


def run_hook(repo):
    comparison = staged(require_repository(repo.path, repo.env))
    return gate(comparison, GateOptions(trust_waivers=True, scored=False))


def blocking(result):
    """The paths of the findings that block."""
    paths = [change.finding.path for change in result.diff.regressions]
    assert result.blocked == bool(paths)
    return paths
