"""What was examined of CI, hosting and infrastructure, and what would settle the rest."""

from collections.abc import Iterator

from checkyourself.delivery.containers import (
    compose_files,
    kubernetes_files,
    read_compose,
    read_kubernetes,
)
from checkyourself.delivery.dockerfile import dockerfiles, final_image
from checkyourself.delivery.hosting import cloud_libraries, unread_infrastructure
from checkyourself.delivery.lockfiles import can_be_locked
from checkyourself.delivery.terraform.audit import TYPES
from checkyourself.delivery.terraform.layout import outline, terraform_files
from checkyourself.delivery.workflows import read_workflow, workflow_files
from checkyourself.model.coverage import Absent, Examined, Missing, Observation
from checkyourself.model.wording import listed
from checkyourself.project.facts import Project
from checkyourself.project.manifests import packages
from checkyourself.project.purposes import is_development_image
from checkyourself.project.stack import ci_files, technologies
from checkyourself.rules.checks import survey
from checkyourself.vocabulary.providers import HOST_NOTHING

_CI_RECEIPT = (
    "save it with `gh api repos/{owner}/{repo}/actions/runs/RUN_ID > run.json` (`gh run list` "
    "shows the ids), and pass `--ci-run run.json` to `checkyourself score`"
)
_ROLLBACKS = {
    "Vercel": "`vercel rollback`",
    "Netlify": "publishing an earlier deploy",
    "Cloudflare Workers": "`wrangler rollback`",
    "Fly.io": "`fly deploy --image` with an earlier image",
    "Render": "the Rollback button of an earlier deploy",
    "Railway": "the Rollback action of an earlier deployment",
    "Heroku": "`heroku rollback`",
    "Replit": "redeploying an earlier commit",
}


@survey
def pipelines(project: Project) -> Iterator[Observation]:
    files = [read_workflow(project, path) for path in workflow_files(project)]
    actions = sum(file.is_action for file in files if file.jobs)
    read = {"workflow": sum(bool(file.jobs) for file in files) - actions, "action": actions}
    if counted := _counted(read):
        yield Examined("S12", f"{counted}, for outsiders' text and forks' code")
    if counted := _counted({"package": sum(map(can_be_locked, packages(project)))}):
        yield Examined("S12", f"{counted}, for lock files")
    if any(".github/" in path for path in ci_files(project)):
        yield Missing("S12", f"A successful CI run: {_CI_RECEIPT}")
    elif ci_files(project):
        other = f"A link to a successful run of {ci_files(project)[0]}, in a coverage file"
        yield Missing("S12", f"{other}. For a run on GitHub, {_CI_RECEIPT}")
    else:
        yield Missing("S12", f"A CI workflow, and a successful run of it: {_CI_RECEIPT}")


@survey
def hosting(project: Project) -> Iterator[Observation]:
    images = (final_image(project, path) for path in _in_production(dockerfiles(project)))
    services = (read_compose(project, path) for path in _in_production(compose_files(project)))
    read = {
        "Dockerfile": sum(image is not None for image in images),
        "Compose service": sum(len(file.containers) for file in services),
        "Kubernetes container": _kubernetes_containers(project),
    }
    hosts = [host for host in technologies(project, "hosting") if host in _ROLLBACKS]
    if counted := _counted(read):
        yield Examined("S13", f"{counted}, for root and for access to the host")
    elif hosts:
        how = f"a rollback that you have tried with {_ROLLBACKS[hosts[0]]}"
        yield Missing("S13", f"How a release reaches {hosts[0]}, and {how}")
    elif _is_deployed(project):
        yield Missing("S13", "Where the app is hosted, how it is released, and a tried rollback")
    else:
        yield Absent("S13", "No server, front end, container or hosting settings")


@survey
def infrastructure(project: Project) -> Iterator[Observation]:
    outlines = [outline(project, path) for path in terraform_files(project)]
    resources = sum(len(file.resources) for file in outlines)
    sources = [source for file in outlines for source in file.remote_modules]
    read = {"Terraform resource": resources, "registry module": sum(s in TYPES for s in sources)}
    if terraform := _counted(read):
        yield Examined("S14", f"{terraform}, for public data, open ports and wildcard policies")
    if kubernetes := _counted({"Kubernetes container": _kubernetes_containers(project)}):
        yield Examined("S14", f"{kubernetes}, for access to the host")
    if unread := _counted({"Terraform module": len(set(sources) - TYPES)}):
        yield Missing("S14", f"A review of `terraform plan` for {unread} from other repositories")
    providers = {type.partition("_")[0] for file in outlines for type in file.resources}
    if others := sorted(providers - {type.partition("_")[0] for type in TYPES} - HOST_NOTHING):
        names = listed([f"`{name}`" for name in others])
        yield Missing("S14", f"A review of the resources of {names}, which no rule reads")
    for kind in unread_infrastructure(project):
        yield Missing("S14", f"A review of the {kind} definitions, which no rule reads")
    if terraform or kubernetes or unread or unread_infrastructure(project):
        return
    if clouds := cloud_libraries(project):
        what = "its buckets, firewall rules and access policies"
        yield Missing("S14", f"The app uses {' and '.join(clouds)}: a review of {what}")
    else:
        yield Absent("S14", "No infrastructure code, and no library for AWS, Google Cloud or Azure")


def _in_production(paths: tuple[str, ...]) -> list[str]:
    return [path for path in paths if not is_development_image(path)]


def _kubernetes_containers(project: Project) -> int:
    paths = _in_production(kubernetes_files(project))
    return sum(len(read_kubernetes(project, path).containers) for path in paths)


def _is_deployed(project: Project) -> bool:
    kinds = ("server", "frontend", "hosting", "infra", "database")
    scripts = {name for package in packages(project) for name, _ in package.scripts}
    return (
        any(technologies(project, kind) for kind in kinds)
        or bool(project.named("index.html"))
        or bool(scripts & {"start", "deploy"})
    )


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{n:,} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n)
