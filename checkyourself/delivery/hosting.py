"""Signs of cloud infrastructure that no rule reads."""

from checkyourself.languages.files import shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import YAML
from checkyourself.project.stack import dependencies, technologies

_CLOUDFORMATION = Keywords("AWSTemplateFormatVersion", "AWS::Serverless")
_UNREAD_TOOLS = ("AWS CDK", "Pulumi", "Serverless Framework")
_LIBRARY_PREFIXES = {
    "AWS": ("@aws-sdk/", "aws-sdk", "boto3", "aioboto3", "aws-amplify"),
    "Google Cloud": ("@google-cloud/", "google-cloud-"),
    "Azure": ("@azure/storage", "@azure/cosmos", "@azure/functions", "azure-"),
}


@fact
def unread_infrastructure(project: Project) -> tuple[str, ...]:
    files = {
        "CloudFormation": project.containing(_CLOUDFORMATION, YAML),
        "Bicep": project.with_suffix(".bicep"),
        "SST": project.named("sst.config.ts"),
        "Terragrunt": project.named("terragrunt.hcl"),
    }
    tools = (tool for tool in technologies(project, "infra") if tool in _UNREAD_TOOLS)
    return (*tools, *(kind for kind, paths in files.items() if any(shipped(project, paths))))


@fact
def cloud_libraries(project: Project) -> tuple[str, ...]:
    """The clouds whose client libraries the project depends on."""
    return tuple(
        cloud
        for cloud, prefixes in _LIBRARY_PREFIXES.items()
        if any(name.startswith(prefixes) for name in dependencies(project))
    )
