import pytest

from checkyourself.model.coverage import Absent, Examined, Missing
from checkyourself.rules.delivery.surveys import hosting, infrastructure, pipelines
from tests.support.projects import project_of

WORKFLOW = {".github/workflows/ci.yml": "on: push\njobs: {test: {steps: [{run: make}]}}\n"}
NEXT = {"package.json": '{"dependencies": {"next": "15"}}'}
BUCKET = 'resource "aws_s3_bucket" "files" {}\n'


@pytest.mark.parametrize(
    ("survey", "files", "expected"),
    [
        (pipelines, WORKFLOW, [(Examined, "1 workflow,"), (Missing, "`gh api repos/")]),
        (pipelines, NEXT, [(Examined, "1 package,"), (Missing, "A CI workflow")]),
        (pipelines, {".gitlab-ci.yml": ""}, [(Missing, "run of .gitlab-ci.yml")]),
        (hosting, {"Dockerfile": "FROM node"}, [(Examined, "1 Dockerfile,")]),
        (hosting, NEXT | {"Dockerfile.dev": "FROM node"}, [(Missing, "Where the app is hosted")]),
        (hosting, NEXT | {"vercel.json": "{}"}, [(Missing, "`vercel rollback`")]),
        (hosting, {"lib.py": ""}, [(Absent, "No server")]),
        (infrastructure, {"main.tf": BUCKET}, [(Examined, "1 Terraform resource,")]),
        (
            infrastructure,
            {"main.tf": 'resource "linode_firewall" "a" {}\nresource "random_id" "b" {}\n'},
            [(Examined, "2 Terraform resources,"), (Missing, "resources of `linode`, which")],
        ),
        (
            infrastructure,
            {"main.tf": BUCKET + 'module "vpc" {\n source = "acme/vpc/aws"\n}'},
            [(Examined, "1 Terraform resource,"), (Missing, "1 Terraform module from")],
        ),
        (infrastructure, {"main.bicep": ""}, [(Missing, "Bicep")]),
        (infrastructure, {"requirements.txt": "boto3"}, [(Missing, "The app uses AWS")]),
        (infrastructure, NEXT, [(Absent, "No infrastructure code")]),
    ],
)
def test_what_a_survey_says(survey, files, expected):
    said = list(survey.run(project_of(files)))

    assert [type(observation) for observation in said] == [kind for kind, _ in expected]
    for observation, (_, words) in zip(said, expected, strict=True):
        assert words in observation.text
